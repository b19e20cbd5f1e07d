//! One package of the user's, and the special builds that the commands make of it.
//!
//! Each build sets a variable that the package's build script reads through facc-build.

use super::cargo::{self, BuildLog};
use super::reports::Library;
use crate::system::files;
use anyhow::{Context, Result, anyhow, bail, ensure};
use cargo_metadata::{Artifact, BuildScript, PackageId};
use clap::Args;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Which package is built, and how.
#[derive(Args)]
pub struct Selection {
    /// The package whose build script calls FACC [default: that of the current folder]
    #[arg(long, short, value_name = "NAME")]
    package: Option<String>,
    /// The Cargo.toml of the package or its workspace
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Features to build it with
    #[arg(long, short = 'F')]
    features: Vec<String>,
    /// Build it without its default features
    #[arg(long)]
    no_default_features: bool,
    /// The profile to build it in [default: release, and for `freeze` also dev]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
}

impl Selection {
    /// Selects the package of this manifest, with the default of every other option.
    pub fn of(manifest: &Path) -> Selection {
        Selection {
            package: None,
            manifest_path: Some(manifest.into()),
            features: Vec::new(),
            no_default_features: false,
            profile: None,
        }
    }

    fn profile(&self) -> &str {
        self.profile.as_deref().unwrap_or("release")
    }

    /// The profiles that `freeze` covers.
    pub fn profiles(&self) -> Vec<&str> {
        match &self.profile {
            Some(profile) => vec![profile],
            None => vec!["release", "dev"],
        }
    }
}

pub struct Package<'a> {
    pub name: String,
    pub manifest: PathBuf,
    /// Where the commands keep their own results.
    pub results: PathBuf,
    id: PackageId,
    can_be_published: bool,
    /// The name that the package gives its dependency on `facc-build`, if it has one.
    facc_build_name: Option<String>,
    selection: &'a Selection,
}

/// A build that has a harness for each accelerated function, and all that is needed to link one.
pub struct HarnessBuild {
    /// The transforms. There is at least one of these or of the loops.
    pub functions: Vec<Function>,
    pub loops: Vec<Function>,
    /// The rlib of `facc-runtime`.
    pub runtime: PathBuf,
    runtime_features: Vec<String>,
    pub is_optimised: bool,
    /// The values of rustc's `-L`, for all crates.
    pub search_paths: BTreeSet<String>,
    /// The values of rustc's `-l`, for this package.
    pub libraries: Vec<String>,
}

/// An accelerated C function, or a loop in one.
pub struct Function {
    pub library: String,
    pub name: String,
    pub is_sum: bool,
    /// Its file and line, if it is a loop, or if another accelerated function of the library has its name.
    pub place: Option<String>,
    /// What the build has found it to compute.
    pub convention: String,
    /// The object file that calls the function and its adapter. For a loop, the program that times both.
    pub harness: PathBuf,
}

impl Package<'_> {
    pub fn find(selection: &Selection) -> Result<Package<'_>> {
        let manifest = selection.manifest_path.as_deref();
        let nearest = cargo::nearest_manifest(manifest)?;
        let metadata = cargo::metadata(manifest)?;

        let mut members = metadata.packages.iter();
        let found = match &selection.package {
            Some(name) => members.find(|member| member.name == name),
            None => members.find(|member| member.manifest_path == nearest),
        };
        let Some(member) = found else {
            let wanted = match &selection.package {
                Some(name) => format!("`{name}`"),
                None => "of its own".into(),
            };
            let members = metadata.packages.iter();
            let names: Vec<&str> = members.map(|member| member.name.as_str()).collect();
            bail!(
                "{} has no package {wanted}\nhelp: pass --package with one of: {}",
                nearest.display(),
                names.join(", ")
            );
        };

        Ok(Package {
            name: member.name.to_string(),
            manifest: member.manifest_path.clone().into(),
            results: cargo::results_folder(&metadata),
            id: member.id.clone(),
            can_be_published: member.publish != Some(Vec::new()),
            facc_build_name: facc_build_name(member),
            selection,
        })
    }

    /// Has the build script freeze its adapters. Returns the folder in `OUT_DIR` of each of its libraries.
    pub fn freeze(&self, target: Option<&str>, profile: &str) -> Result<Vec<PathBuf>> {
        let mut command = self.command("check", profile);
        if let Some(facc_build) = &self.facc_build_name {
            command.arg(format!("--features={facc_build}/synthesis"));
        }
        if let Some(target) = target {
            command.arg(format!("--target={target}"));
        }
        let log = self.run(command.env("FACC_FREEZE", &self.name))?;

        // The script tells the attribute where each library's routes are, which is in the library's folder.
        let mut folders = Vec::new();
        for script in self.own_scripts(&log) {
            for (variable, value) in &script.env {
                if variable.starts_with("FACC_ROUTES_")
                    && let Some(folder) = Path::new(value).parent()
                {
                    folders.push(folder.into());
                }
            }
        }

        ensure!(!folders.is_empty(), self.does_not_call_facc());
        Ok(folders)
    }

    /// Whether `cargo publish` would leave this file out. False if Cargo cannot tell.
    pub fn leaves_out(&self, file: &Path) -> bool {
        if !self.can_be_published {
            return false;
        }
        let mut command = cargo::command(
            &["package", "--list", "--allow-dirty"],
            Some(&self.manifest),
        );
        command
            .arg(format!("--package={}", self.id))
            .stderr(Stdio::null());
        match command.output() {
            Ok(output) if output.status.success() => {
                let listed = String::from_utf8_lossy(&output.stdout);
                !listed
                    .lines()
                    .any(|name| self.manifest.with_file_name(name) == file)
            }
            _ => false,
        }
    }

    /// Builds the package with the original functions, and a timer in each.
    pub fn build_for_profiler(&self) -> Result<()> {
        self.run(
            self.command("build", self.selection.profile())
                .env("FACC_PROFILE", &self.name),
        )?;
        Ok(())
    }

    /// Builds the package with harnesses, and with the plans that the tuning file has now.
    pub fn build_with_harnesses(&self) -> Result<HarnessBuild> {
        let mut command = self.command("build", self.selection.profile());
        // Under link-time optimisation an rlib holds no machine code for the racer to link.
        let profile = self.selection.profile();
        command.arg(format!("--config=profile.{profile}.lto=false"));
        let log = self.run(command.env("FACC_TUNER", "1"))?;

        let script = self.own_scripts(&log).next();
        let mut artifacts = log.artifacts.iter();
        let runtime = artifacts.rfind(|artifact| artifact.target.name == "facc_runtime");
        let (Some(script), Some(runtime)) = (script, runtime) else {
            return Err(self.does_not_call_facc());
        };
        let folder = script.out_dir.as_std_path().join("facc");
        ensure!(folder.is_dir(), self.does_not_call_facc());
        self.check_version(runtime)?;

        let functions = functions_with_harnesses(&folder);
        ensure!(
            !functions.is_empty(),
            "`{}` has no accelerated function\nhelp: `cargo facc report` says why",
            self.name
        );

        let (loops, functions) = functions.into_iter().partition(|it| it.is_sum);
        Ok(HarnessBuild {
            functions,
            loops,
            runtime: rlib(runtime).context("Cargo made no rlib of facc-runtime")?,
            runtime_features: runtime.features.clone(),
            is_optimised: runtime.profile.opt_level != "0",
            search_paths: search_paths(&log),
            libraries: script.linked_libs.iter().map(ToString::to_string).collect(),
        })
    }

    fn command(&self, verb: &str, profile: &str) -> Command {
        let arguments = [verb, "--message-format=json-render-diagnostics"];
        let mut command = cargo::command(&arguments, Some(&self.manifest));
        command.arg(format!("--profile={profile}"));
        command.arg(format!("--package={}", self.id));

        for features in &self.selection.features {
            command.arg(format!("--features={features}"));
        }
        if self.selection.no_default_features {
            command.arg("--no-default-features");
        }
        command
    }

    fn run(&self, command: &mut Command) -> Result<BuildLog> {
        let name = &self.name;
        let failure = format!("`{name}` does not build\nhelp: correct the error above");
        cargo::build(command, &failure)
    }

    fn own_scripts<'l>(&self, log: &'l BuildLog) -> impl Iterator<Item = &'l BuildScript> {
        let scripts = log.scripts.iter();
        scripts.filter(|script| script.package_id == self.id)
    }

    fn does_not_call_facc(&self) -> anyhow::Error {
        anyhow!(
            "the build script of `{}` does not call FACC\n\
             help: pass --package with the package whose build script does",
            self.name
        )
    }

    /// The layout of a harness is not stable between releases.
    fn check_version(&self, runtime: &Artifact) -> Result<()> {
        let used = version_of(&runtime.package_id);
        let version = env!("CARGO_PKG_VERSION");
        ensure!(
            used == version,
            "`{}` uses FACC {used}, and this program is {version}\n\
             help: cargo install cargo-facc --version {used}",
            self.name
        );
        Ok(())
    }
}

impl HarnessBuild {
    /// Whether `facc-runtime` was built with this feature.
    pub fn has_feature(&self, name: &str) -> bool {
        self.runtime_features.iter().any(|feature| feature == name)
    }

    /// The back end that is linked beside FACC's own kernels. FFTW takes priority over rustfft.
    pub fn other_back_end(&self) -> Option<&'static str> {
        let names = ["fftw", "rustfft"];
        names.into_iter().find(|name| self.has_feature(name))
    }
}

impl Function {
    /// How a message names it.
    pub fn label(&self) -> String {
        match &self.place {
            Some(place) => format!("`{}` ({place}) of library {}", self.name, self.library),
            None => format!("`{}` of library {}", self.name, self.library),
        }
    }
}

fn facc_build_name(package: &cargo_metadata::Package) -> Option<String> {
    let mut dependencies = package.dependencies.iter();
    let dependency = dependencies.find(|dependency| dependency.name == "facc-build")?;
    Some(
        dependency
            .rename
            .as_ref()
            .unwrap_or(&dependency.name)
            .clone(),
    )
}

/// An id ends in `#name@version`, or in `#version` if the name is that of the folder.
fn version_of(id: &PackageId) -> &str {
    id.repr.rsplit(['@', '#']).next().unwrap_or_default()
}

fn rlib(artifact: &Artifact) -> Option<PathBuf> {
    let mut files = artifact.filenames.iter();
    let file = files.find(|file| file.extension() == Some("rlib"))?;
    Some(file.into())
}

fn search_paths(log: &BuildLog) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for rlib in log.artifacts.iter().filter_map(rlib) {
        if let Some(folder) = rlib.parent() {
            paths.insert(format!("dependency={}", folder.display()));
        }
    }
    for script in &log.scripts {
        paths.extend(script.linked_paths.iter().map(ToString::to_string));
    }
    paths
}

/// The accelerated functions of each library in the folder. A harness lies beside its adapter.
fn functions_with_harnesses(folder: &Path) -> Vec<Function> {
    let mut functions = Vec::new();
    for library_folder in files::list(folder) {
        let Some(library) = Library::read(&library_folder.join("report.json")) else {
            continue;
        };
        for entry in library.entries() {
            let Some(adapter) = &entry.function.adapter else {
                continue;
            };
            let harness = if entry.function.is_sum {
                adapter.with_extension("timer")
            } else {
                adapter.with_extension("").with_extension("harness.o")
            };
            if harness.exists() {
                functions.push(Function {
                    library: library.name.clone(),
                    name: entry.function.name.clone(),
                    is_sum: entry.function.is_sum,
                    place: entry.place_among_namesakes(),
                    convention: entry.function.convention.clone().unwrap_or_default(),
                    harness,
                });
            }
        }
    }
    functions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_read_from_both_forms_of_an_id() {
        for repr in [
            "path+file:///a/facc-runtime#0.1.1",
            "path+file:///a/b#facc-runtime@0.1.1",
        ] {
            assert_eq!(version_of(&PackageId { repr: repr.into() }), "0.1.1");
        }
    }
}
