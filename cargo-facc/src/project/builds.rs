//! What the last build of each library in a workspace has left in the target folder. Nothing is built.

use crate::commands::cli::Workspace;
use crate::project::cargo::{self, items, text};
use anyhow::{Result, ensure};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

pub struct Builds {
    /// The `report.json` of each library.
    pub libraries: Vec<Value>,
    /// Where the commands keep their own results.
    pub folder: PathBuf,
    /// The manifest of each member, by name.
    pub members: BTreeMap<String, PathBuf>,
}

/// One entry of a report.
#[derive(Clone, Copy)]
pub struct Function<'b> {
    pub library: &'b Value,
    pub entry: &'b Value,
}

fn folders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

impl Builds {
    pub fn find(options: &Workspace) -> Result<Builds> {
        let workspace = cargo::workspace(options.manifest_path.as_deref())?;
        let target = PathBuf::from(text(&workspace["target_directory"]));
        let built = workspace["build_directory"]
            .as_str()
            .map_or(target.clone(), PathBuf::from);
        let members: BTreeMap<String, PathBuf> = items(&workspace["packages"])
            .map(|it| (text(&it["name"]), text(&it["manifest_path"]).into()))
            .collect();
        let locked =
            fs::read_to_string(Path::new(&text(&workspace["workspace_root"])).join("Cargo.lock"))
                .unwrap_or_default();
        // Other workspaces may share the folder.
        let is_wanted = |report: &Value| {
            let name = text(&report["package"]);
            let is_own =
                |manifest: &PathBuf| manifest.parent() == Some(Path::new(&text(&report["folder"])));
            members
                .get(&name)
                .map_or(locked.contains(&format!("name = \"{name}\"")), is_own)
                && options.package.as_ref().is_none_or(|only| *only == name)
        };

        // A profile's folder lies in the target folder, or in that of a triple.
        let profiles = folders(&built).flat_map(|folder| folders(&folder).chain([folder]));
        let scripts = profiles.flat_map(|profile| folders(&profile.join("build")));
        let files = scripts
            .flat_map(|script| folders(&script.join("out/facc")))
            .map(|library| library.join("report.json"));
        let mut dated = Vec::from_iter(
            files.filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file))),
        );
        dated.sort();
        let reports = dated
            .iter()
            .filter_map(|(_, file)| serde_json::from_slice::<Value>(&fs::read(file).ok()?).ok());
        let latest: BTreeMap<_, _> = reports
            .filter(is_wanted)
            .map(|it| ((text(&it["package"]), text(&it["library"])), it))
            .collect();
        ensure!(
            !latest.is_empty(),
            "{} has no build of {} that called FACC\nhelp: run `cargo build` first",
            built.display(),
            options
                .package
                .as_ref()
                .map_or("this workspace".into(), |name| format!("`{name}`"))
        );
        Ok(Builds {
            libraries: latest.into_values().collect(),
            folder: target.join("facc"),
            members,
        })
    }

    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        self.libraries.iter().flat_map(functions)
    }
}

/// The replaced ones first, and then the other transforms.
pub fn functions(library: &Value) -> Vec<Function<'_>> {
    let mut all =
        Vec::from_iter(items(&library["functions"]).map(|entry| Function { library, entry }));
    all.sort_by_key(|function| (!function.is_accelerated(), !function.is_notable()));
    all
}

impl<'b> Function<'b> {
    pub fn text(self, key: &str) -> Option<&'b str> {
        self.entry[key].as_str()
    }

    pub fn name(self) -> &'b str {
        self.text("name").unwrap_or_default()
    }

    pub fn place(self) -> String {
        format!("{}:{}", text(&self.entry["file"]), self.entry["line"])
    }

    pub fn is_accelerated(self) -> bool {
        self.entry["status"] == "accelerated"
    }

    /// Whether it is a transform, or may well be one.
    pub fn is_notable(self) -> bool {
        self.text("convention").or(self.text("unlock")).is_some()
    }

    pub fn list(self, pointer: &str) -> Vec<&'b str> {
        self.entry
            .pointer(pointer)
            .into_iter()
            .flat_map(items)
            .filter_map(Value::as_str)
            .collect()
    }

    /// These lines of a file that the report names, as they are now.
    pub fn source(self, file: &str, first: u64, last: u64) -> Vec<(u64, String)> {
        let bytes =
            fs::read(Path::new(&text(&self.library["folder"])).join(file)).unwrap_or_default();
        let whole = String::from_utf8_lossy(&bytes);
        let lines = (1..)
            .zip(whole.lines())
            .filter(|(number, _)| (first..=last).contains(number));
        lines
            .map(|(number, line)| (number, plain(&line.replace('\t', "    "))))
            .collect()
    }
}

/// Text that cannot steer a terminal.
pub fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}
