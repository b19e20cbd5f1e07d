//! The circumstances of a build, and the only code that reads environment variables. `clippy.toml` enforces that.
//!
//! A build script gets its [`Environment`] from Cargo's variables. Any other program fills one in itself.

#![allow(
    clippy::disallowed_methods,
    reason = "this is the one module that may read the environment"
)]

use crate::config::Purpose;
use crate::error::{BuildError, Fault};
use crate::text;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fmt};

/// Where a build happens, for which target, and with which tools.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "synthesis", derive(serde::Serialize, serde::Deserialize))]
pub struct Environment {
    pub caller: Caller,
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub out_dir: PathBuf,
    /// The folder of the package's `Cargo.toml`.
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub manifest_dir: PathBuf,
    pub package: Package,
    /// Whether the target differs from the machine that builds.
    pub cross: bool,
    /// The target's triple.
    pub target: String,
    pub cfg: TargetCfg,
    /// Whether the target has no operating system.
    pub is_bare: bool,
    /// The setting that switches acceleration off, if one does.
    pub off: Option<Off>,
    /// Set if a command of `cargo facc` started this build through Cargo. It overrides the builder's purpose.
    pub purpose: Option<Purpose>,
    /// Where the ranker's trainer wants its examples.
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub graphs: Option<PathBuf>,
    /// The command that Cargo runs the target's programs with.
    pub runner: Option<String>,
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub clang: OsString,
    /// The host's C compiler, in a cross build.
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub host_cc: OsString,
    /// How many jobs may run at once.
    pub jobs: usize,
    pub runtime: Runtime,
}

/// Who has asked for the build.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "synthesis", derive(serde::Serialize, serde::Deserialize))]
pub enum Caller {
    /// Cargo says how C is compiled, and reads the directives that FACC prints.
    BuildScript,
    /// Another program, such as `cargo facc scan`. FACC prints nothing.
    Program(CompilerSettings),
}

/// How the user's C is compiled outside a build script. The `cc` crate still honours `CC`, `CFLAGS` and their like.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "synthesis", derive(serde::Serialize, serde::Deserialize))]
pub struct CompilerSettings {
    pub opt_level: u32,
    /// Takes the place of the C compiler that `cc` would find.
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub c_compiler: Option<PathBuf>,
}

/// The package whose library is built. The adapters' symbols are derived from it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "synthesis", derive(serde::Serialize, serde::Deserialize))]
pub struct Package {
    pub name: String,
    pub version: String,
    /// The features that are on.
    pub features: Vec<String>,
}

/// The values of Rust's `cfg(target_…)` keys that decide how C lays out its types, and which vectors it may use.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "synthesis", derive(serde::Serialize, serde::Deserialize))]
pub struct TargetCfg {
    pub arch: String,
    pub os: String,
    pub endian: String,
    pub pointer_width: String,
    /// A list with commas, such as `fxsr,sse,sse2`.
    pub features: String,
}

/// A setting that switches acceleration off.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "synthesis", derive(serde::Serialize, serde::Deserialize))]
pub enum Off {
    ByUser,
    ByDocsRs,
}

impl fmt::Display for Off {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Off::ByUser => "FACC=off",
            Off::ByDocsRs => "DOCS_RS",
        })
    }
}

/// The runtime that the program will link. The `facc` crate tells a build script about it.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
#[cfg_attr(feature = "synthesis", derive(serde::Serialize, serde::Deserialize))]
pub struct Runtime {
    /// The folder of `facc.h`.
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub include: PathBuf,
    /// The runtime's C as a static library. Its generated headers lie beside it.
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub archive: PathBuf,
    /// The back end that the features select, such as `native+rustfft`.
    pub backend: String,
    /// The kernels that this back end uses beside FACC's own in this profile, such as `rustfft` or `none`.
    pub kernels: String,
    /// Whether adapters count their calls.
    pub stats: bool,
    /// The description of the board that a feature selects.
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub board: Option<PathBuf>,
    /// Whether the engine's model is to stand in for the device.
    pub model: bool,
    /// Why its C could not be built, if it could not.
    pub failure: Option<String>,
}

impl Environment {
    /// Reads what Cargo tells a build script, and has Cargo watch the variables that the user may set.
    pub fn of_build_script() -> Result<Environment, BuildError> {
        let out_dir = from_cargo("OUT_DIR")?.into();
        let target = from_cargo("TARGET")?;
        let off = off_switch()?;
        let package = Package {
            name: from_cargo("CARGO_PKG_NAME")?,
            version: from_cargo("CARGO_PKG_VERSION")?,
            features: features(),
        };
        let cfg = TargetCfg::from_cargo();
        let jobs = env::var("NUM_JOBS").unwrap_or_default();

        // clang-sys reads this one itself.
        watched("LIBCLANG_PATH");

        Ok(Environment {
            caller: Caller::BuildScript,
            out_dir,
            manifest_dir: env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into(),
            cross: from_cargo("HOST")? != target,
            is_bare: cfg.os == "none",
            cfg,
            runner: watched(&runner_variable(&target)).and_then(|runner| runner.into_string().ok()),
            target,
            off,
            purpose: purpose_of(&package),
            package,
            graphs: env::var_os("FACC_GRAPHS").map(PathBuf::from),
            clang: watched("CLANG_PATH").unwrap_or("clang".into()),
            host_cc: watched("HOST_CC").unwrap_or("cc".into()),
            jobs: jobs.parse().unwrap_or(1),
            runtime: Runtime::from_cargo()?,
        })
    }

    /// For a program that builds for the machine that it runs on, whose triple is `target`.
    ///
    /// Nothing of Cargo's is read, and `FACC=off` has no effect. The C is compiled with `-O1`, one job at a time.
    pub fn of_program(
        package: &str,
        target: &str,
        out_dir: &Path,
        runtime: Runtime,
    ) -> Environment {
        Environment {
            caller: Caller::Program(CompilerSettings {
                opt_level: 1,
                c_compiler: None,
            }),
            out_dir: out_dir.into(),
            manifest_dir: out_dir.into(),
            package: Package {
                name: package.into(),
                version: "0".into(),
                features: Vec::new(),
            },
            cross: false,
            target: target.into(),
            cfg: TargetCfg::of_this_program(),
            is_bare: false,
            off: None,
            purpose: None,
            graphs: env::var_os("FACC_GRAPHS").map(PathBuf::from),
            runner: env::var(runner_variable(target)).ok(),
            clang: env::var_os("CLANG_PATH").unwrap_or("clang".into()),
            host_cc: env::var_os("HOST_CC").unwrap_or("cc".into()),
            jobs: 1,
            runtime,
        }
    }

    /// Whether Cargo reads this process's standard output.
    pub fn is_build_script(&self) -> bool {
        self.caller == Caller::BuildScript
    }

    pub fn is_apple(&self) -> bool {
        self.target.contains("-apple-")
    }
}

impl TargetCfg {
    fn from_cargo() -> TargetCfg {
        TargetCfg {
            arch: env::var("CARGO_CFG_TARGET_ARCH").unwrap_or_default(),
            os: env::var("CARGO_CFG_TARGET_OS").unwrap_or_default(),
            endian: env::var("CARGO_CFG_TARGET_ENDIAN").unwrap_or_default(),
            pointer_width: env::var("CARGO_CFG_TARGET_POINTER_WIDTH").unwrap_or_default(),
            features: env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default(),
        }
    }

    fn of_this_program() -> TargetCfg {
        let endian = if cfg!(target_endian = "big") {
            "big"
        } else {
            "little"
        };
        TargetCfg {
            arch: env::consts::ARCH.into(),
            os: env::consts::OS.into(),
            endian: endian.into(),
            pointer_width: usize::BITS.to_string(),
            features: String::new(),
        }
    }
}

impl Runtime {
    fn from_cargo() -> Result<Runtime, Fault> {
        let board = from_facc("BOARD").ok().filter(|path| !path.is_empty());
        Ok(Runtime {
            include: from_facc("INCLUDE")?.into(),
            archive: from_facc("ARCHIVE")?.into(),
            backend: from_facc("BACKEND")?,
            kernels: from_facc("KERNELS")?,
            stats: from_facc("STATS")? == "true",
            board: board.map(PathBuf::from),
            model: from_facc("MODEL").unwrap_or_default() == "true",
            failure: from_facc("FAILURE").ok().filter(|why| !why.is_empty()),
        })
    }
}

/// Reads a variable that Cargo sets for every build script.
fn from_cargo(name: &'static str) -> Result<String, Fault> {
    env::var(name).map_err(|_| Fault::NotABuildScript(name))
}

fn features() -> Vec<String> {
    let list = env::var("CARGO_CFG_FEATURE").unwrap_or_default();
    list.split_terminator(',').map(String::from).collect()
}

/// Reads a value that the build script of `facc`, or of `facc-runtime`, hands to those of its dependents.
fn from_facc(key: &str) -> Result<String, Fault> {
    env::var(format!("DEP_FACC2_{key}"))
        .or(env::var(format!("DEP_FACC_RUNTIME2_{key}")))
        .map_err(|_| Fault::NoRuntime)
}

/// Reads a variable that the user may set, and has Cargo watch it.
fn watched(name: &str) -> Option<OsString> {
    println!("cargo:rerun-if-env-changed={name}");
    env::var_os(name)
}

fn runner_variable(target: &str) -> String {
    format!(
        "CARGO_TARGET_{}_RUNNER",
        text::identifier(target).to_uppercase()
    )
}

fn off_switch() -> Result<Option<Off>, Fault> {
    let switch = watched("FACC").unwrap_or_default();
    let is_docs_rs = watched("DOCS_RS").is_some();
    match switch.to_string_lossy().to_lowercase().as_str() {
        "off" => Ok(Some(Off::ByUser)),
        "" | "on" if is_docs_rs => Ok(Some(Off::ByDocsRs)),
        "" | "on" => Ok(None),
        other => Err(Fault::Switch(other.into())),
    }
}

/// Freezing and profiling concern one package, and tuning all of them.
fn purpose_of(package: &Package) -> Option<Purpose> {
    let frozen_package = watched("FACC_FREEZE");
    let profiled_package = watched("FACC_PROFILE");
    let tuner = watched("FACC_TUNER");

    let this_package = Some(OsString::from(&package.name));
    if frozen_package == this_package {
        Some(Purpose::Freeze)
    } else if profiled_package == this_package {
        Some(Purpose::Profile)
    } else if tuner == Some("1".into()) {
        Some(Purpose::Tune)
    } else {
        None
    }
}

/// The folders in which Microsoft's compiler looks for standard headers.
pub fn msvc_include_path() -> Option<OsString> {
    env::var_os("INCLUDE")
}

/// All the variables that a child process would inherit now.
pub fn all_variables() -> Vec<(OsString, OsString)> {
    env::vars_os().collect()
}

/// Tells whether the variable is set, and removes it, so that no child process inherits it.
///
/// # Safety
///
/// No other thread may use the environment meanwhile.
pub unsafe fn take_flag(name: &str) -> bool {
    if env::var_os(name).is_none() {
        return false;
    }
    // SAFETY: the caller has made sure that no other thread uses the environment.
    unsafe { env::remove_var(name) };
    true
}
