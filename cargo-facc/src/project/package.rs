//! The user's package, as Cargo describes and builds it.

use crate::commands::cli::Selection;
use crate::project::cargo::{self, cargo, items, messages, text};
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, process::Command};

pub struct Package<'a> {
    pub name: String,
    pub manifest: PathBuf,
    /// Where the commands keep their own results.
    pub results: PathBuf,
    id: String,
    /// What it calls its dependency on `facc-build`.
    builder: Option<String>,
    selection: &'a Selection,
}

/// What a build for the tuner leaves.
pub struct Build {
    /// Each that is accelerated. There is at least one.
    pub functions: Vec<Function>,
    /// The rlib of `facc-runtime`, and its features.
    pub runtime: PathBuf,
    pub features: Vec<String>,
    pub is_optimised: bool,
    /// The values of rustc's `-L` for all crates, and of its `-l` for the package.
    pub search_paths: BTreeSet<String>,
    pub libraries: Vec<String>,
}

pub struct Function {
    pub library: String,
    pub name: String,
    /// The object that calls it and its adapter.
    pub harness: PathBuf,
}

impl Package<'_> {
    pub fn find(selection: &Selection) -> Result<Package<'_>> {
        let manifest = selection.manifest_path.as_deref();
        let (nearest, workspace) = (
            cargo::ask(&["locate-project"], manifest)?,
            cargo::workspace(manifest)?,
        );
        let members = items(&workspace["packages"]);
        let is_wanted = |member: &&Value| match &selection.package {
            Some(name) => member["name"] == *name,
            None => member["manifest_path"] == nearest["root"],
        };
        let Some(member) = members.clone().find(is_wanted) else {
            let lack = selection
                .package
                .as_ref()
                .map_or("of its own".into(), |name| format!("`{name}`"));
            let names = members
                .map(|member| text(&member["name"]))
                .collect::<Vec<_>>()
                .join(", ");
            bail!(
                "{} has no package {lack}\nhelp: pass --package with one of: {names}",
                text(&nearest["root"])
            );
        };
        let (name, id) = (text(&member["name"]), text(&member["id"]));
        let builder =
            items(&member["dependencies"]).find(|dependency| dependency["name"] == "facc-build");
        let builder = builder.map(|dependency| {
            dependency["rename"]
                .as_str()
                .unwrap_or("facc-build")
                .to_owned()
        });
        let results = Path::new(&text(&workspace["target_directory"])).join("facc");
        Ok(Package {
            name,
            results,
            manifest: text(&member["manifest_path"]).into(),
            id,
            builder,
            selection,
        })
    }

    fn command(&self, verb: &str) -> Command {
        let Selection {
            features,
            no_default_features,
            profile,
            ..
        } = self.selection;
        let mut command = cargo(
            &[verb, "--message-format=json-render-diagnostics"],
            Some(&self.manifest),
        );
        command.args([
            format!("--profile={profile}"),
            format!("--package={}", self.id),
        ]);
        command.args(
            features
                .iter()
                .map(|features| format!("--features={features}")),
        );
        command.args(no_default_features.then_some("--no-default-features"));
        command
    }

    /// Has the build script freeze its adapters, and gives the folder of each of its libraries in OUT_DIR.
    pub fn freeze(&self, target: Option<&str>) -> Result<Vec<PathBuf>> {
        let (name, mut command) = (&self.name, self.command("check"));
        command.args(
            self.builder
                .iter()
                .map(|builder| format!("--features={builder}/synthesis")),
        );
        command
            .args(target.map(|target| format!("--target={target}")))
            .env("FACC_FREEZE", name);
        let messages = messages(
            &mut command,
            &format!("`{name}` does not build\nhelp: correct the error above"),
        )?;
        let scripts = messages
            .iter()
            .filter(|it| it["reason"] == "build-script-executed" && it["package_id"] == self.id);
        let routes = scripts
            .flat_map(|script| items(&script["env"]))
            .filter(|pair| text(&pair[0]).starts_with("FACC_ROUTES_"));
        let folders: Vec<PathBuf> = routes
            .filter_map(|pair| Some(Path::new(pair[1].as_str()?).parent()?.into()))
            .collect();
        ensure!(
            !folders.is_empty(),
            "the build script of `{name}` does not call FACC\nhelp: pass --package with the package whose build script does"
        );
        Ok(folders)
    }

    pub fn build_for_profiler(&self) -> Result<()> {
        let failure = format!(
            "`{}` does not build\nhelp: correct the error above",
            self.name
        );
        messages(
            self.command("build").env("FACC_PROFILE", &self.name),
            &failure,
        )
        .map(drop)
    }

    /// Builds it with harnesses, and with what the tuning file now says of plans.
    pub fn build(&self) -> Result<Build> {
        let (name, mut command) = (&self.name, self.command("build"));
        // Under link-time optimisation an rlib holds no machine code for the racer to link.
        command
            .arg(format!(
                "--config=profile.{}.lto=false",
                self.selection.profile
            ))
            .env("FACC_TUNER", "1");
        let failure = format!("`{name}` does not build\nhelp: correct the error above");
        let messages = messages(&mut command, &failure)?;

        let of = |reason: &'static str| {
            messages
                .iter()
                .filter(move |message| message["reason"] == reason)
        };
        let script = of("build-script-executed").find(|message| message["package_id"] == self.id);
        let folder = script.map(|script| Path::new(&text(&script["out_dir"])).join("facc"));
        let runtime =
            of("compiler-artifact").rfind(|message| message["target"]["name"] == "facc_runtime");
        let (Some(script), Some(folder), Some(runtime)) =
            (script, folder.filter(|it| it.is_dir()), runtime)
        else {
            bail!(
                "the build script of `{name}` does not call FACC\n\
                 help: pass --package with the package whose build script does"
            );
        };
        let (id, version) = (text(&runtime["package_id"]), env!("CARGO_PKG_VERSION"));
        let used = id.rsplit(['@', '#']).next().unwrap_or_default();
        ensure!(
            used == version,
            "`{name}` uses FACC {used}, and this program is {version}\n\
             help: cargo install cargo-facc --version {used}"
        );
        let functions = functions(&folder);
        ensure!(
            !functions.is_empty(),
            "`{name}` has no accelerated function\nhelp: `cargo facc report` says why"
        );

        let is_rlib = |file: &PathBuf| {
            file.extension()
                .is_some_and(|extension| extension == "rlib")
        };
        let rlib = |artifact: &Value| {
            items(&artifact["filenames"])
                .map(|file| text(file).into())
                .find(is_rlib)
        };
        let crates = of("compiler-artifact").filter_map(rlib);
        let crates =
            crates.filter_map(|file| Some(format!("dependency={}", file.parent()?.display())));
        let natives = of("build-script-executed")
            .flat_map(|script| items(&script["linked_paths"]))
            .map(text);
        Ok(Build {
            functions,
            runtime: rlib(runtime).context("Cargo made no rlib of facc-runtime")?,
            features: items(&runtime["features"]).map(text).collect(),
            is_optimised: runtime["profile"]["opt_level"] != "0",
            search_paths: crates.chain(natives).collect(),
            libraries: items(&script["linked_libs"]).map(text).collect(),
        })
    }
}

/// Those that have a `<library>/<function>.harness.o` in the folder.
fn functions(folder: &Path) -> Vec<Function> {
    let list = |folder: &Path| {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
    };
    let files: BTreeSet<PathBuf> = list(folder)
        .flat_map(|library| list(&library).collect::<Vec<_>>())
        .collect();
    let function = |harness: PathBuf| {
        let name = harness
            .file_name()?
            .to_str()?
            .strip_suffix(".harness.o")?
            .to_owned();
        Some(Function {
            library: harness.parent()?.file_name()?.to_str()?.into(),
            name,
            harness,
        })
    };
    files.into_iter().filter_map(function).collect()
}
