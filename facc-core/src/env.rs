//! The only reader of the environment.

use crate::config::Purpose;
use crate::error::{BuildError, Fault};
use crate::text;
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

/// What the `facc` crate told this build script about the runtime that the program will link.
#[derive(Clone, Debug, Hash)]
pub struct Runtime {
    pub include: PathBuf,
    pub archive: PathBuf,
    /// The feature that was selected, and the kernels that it comes to in this profile.
    pub backend: String,
    pub kernels: String,
    pub stats: bool,
    /// The description of the board that a feature selects, and whether its model is to stand in for it.
    pub board: Option<PathBuf>,
    pub model: bool,
}

#[derive(Clone, Debug)]
pub struct Environment {
    pub out_dir: PathBuf,
    /// The folder of the package's `Cargo.toml`.
    pub manifest_dir: PathBuf,
    /// Name and version.
    pub package: (String, String),
    pub cross: bool,
    pub target: String,
    /// Whether the target has no operating system.
    pub is_bare: bool,
    /// The setting that switches acceleration off, if one does.
    pub off: Option<&'static str>,
    /// Set if a command of `cargo facc` started this build.
    pub purpose: Option<Purpose>,
    /// Where the ranker's trainer wants its examples.
    pub graphs: Option<PathBuf>,
    /// What Cargo is told to run the target's programs with.
    pub runner: Option<String>,
    pub clang: OsString,
    /// The host's C compiler, in a cross build.
    pub host_cc: OsString,
    pub jobs: usize,
    pub runtime: Runtime,
}

/// Reads a variable that the user may set, and has Cargo watch it.
fn watched(name: &str) -> Option<OsString> {
    println!("cargo:rerun-if-env-changed={name}");
    env::var_os(name)
}

/// Freezing and profiling concern one package, and tuning all of them.
fn purpose(package: &str) -> Option<Purpose> {
    let [freezes, profiles, tunes] = ["FACC_FREEZE", "FACC_PROFILE", "FACC_TUNER"].map(watched);
    if freezes.is_some_and(|name| name == package) {
        Some(Purpose::Freeze)
    } else if profiles.is_some_and(|name| name == package) {
        Some(Purpose::Profile)
    } else if tunes.is_some_and(|value| value == "1") {
        Some(Purpose::Tune)
    } else {
        None
    }
}

impl Environment {
    pub fn read() -> Result<Environment, BuildError> {
        let cargo = |name: &'static str| env::var(name).map_err(|_| Fault::NotABuildScript(name));
        let dependency =
            |key: &str| env::var(format!("DEP_FACC2_{key}")).map_err(|_| Fault::NoRuntime);
        let (out_dir, target) = (cargo("OUT_DIR")?.into(), cargo("TARGET")?);
        let switch = watched("FACC").map(|value| value.to_string_lossy().to_lowercase());
        let docs = watched("DOCS_RS").map(|_| "DOCS_RS");
        let off = match switch.as_deref() {
            None | Some("" | "on") => docs,
            Some("off") => Some("FACC=off"),
            Some(other) => return Err(Fault::Switch(other.into()).into()),
        };
        watched("LIBCLANG_PATH");
        Ok(Environment {
            out_dir,
            manifest_dir: env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into(),
            package: (cargo("CARGO_PKG_NAME")?, cargo("CARGO_PKG_VERSION")?),
            cross: cargo("HOST")? != target,
            is_bare: cargo("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "none"),
            runner: watched(&format!(
                "CARGO_TARGET_{}_RUNNER",
                text::identifier(&target).to_uppercase()
            ))
            .and_then(|runner| runner.into_string().ok()),
            target,
            off,
            purpose: purpose(&cargo("CARGO_PKG_NAME")?),
            graphs: env::var_os("FACC_GRAPHS").map(PathBuf::from),
            clang: watched("CLANG_PATH").unwrap_or_else(|| "clang".into()),
            host_cc: watched("HOST_CC").unwrap_or_else(|| "cc".into()),
            jobs: cargo("NUM_JOBS")
                .ok()
                .and_then(|jobs| jobs.parse().ok())
                .unwrap_or(1),
            runtime: Runtime {
                include: dependency("INCLUDE")?.into(),
                archive: dependency("ARCHIVE")?.into(),
                backend: dependency("BACKEND")?,
                kernels: dependency("KERNELS")?,
                stats: dependency("STATS")? == "true",
                board: dependency("BOARD")
                    .ok()
                    .filter(|path| !path.is_empty())
                    .map(PathBuf::from),
                model: dependency("MODEL").is_ok_and(|model| model == "true"),
            },
        })
    }
}
