//! Finds the report that the last build of each library has left in the target folder. Nothing is built.

use super::cargo;
use crate::system::files;
use anyhow::{Result, ensure};
use clap::Args;
use facc_build::{FunctionReport, Status};
use facc_core::text;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Workspace {
    /// Only this package [default: the whole workspace, and its dependencies]
    #[arg(long, short, value_name = "NAME")]
    package: Option<String>,
    /// The Cargo.toml of the workspace
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
}

pub struct Reports {
    /// Sorted by package, and then by name.
    pub libraries: Vec<Library>,
    /// Where the commands keep their own results.
    pub results: PathBuf,
    /// The manifest of each member of the workspace, by name.
    pub members: BTreeMap<String, PathBuf>,
}

/// The `report.json` of one library.
#[derive(Deserialize)]
pub struct Library {
    pub package: String,
    /// An earlier release did not write it.
    package_version: Option<String>,
    /// Whether the workspace has another version of the package too.
    #[serde(skip)]
    has_namesake: bool,
    /// The package's folder, from which the report names its files.
    folder: PathBuf,
    #[serde(rename = "library")]
    pub name: String,
    pub notes: Vec<String>,
    functions: Vec<FunctionReport>,
    /// The file as it is. `--json` passes it on, with any keys that this release does not know.
    #[serde(skip)]
    pub json: Value,
}

/// One function's entry in a library's report.
#[derive(Clone, Copy)]
pub struct Entry<'r> {
    pub library: &'r Library,
    pub function: &'r FunctionReport,
    pub json: &'r Value,
}

impl Reports {
    pub fn find(workspace: &Workspace) -> Result<Reports> {
        let metadata = cargo::metadata(workspace.manifest_path.as_deref())?;
        let build_folder = metadata.build_directory.as_ref();
        let build_folder = build_folder.unwrap_or(&metadata.target_directory);
        let lock_file = metadata.workspace_root.join("Cargo.lock");
        let lock_file = fs::read_to_string(lock_file).unwrap_or_default();

        let mut members = BTreeMap::new();
        for member in &metadata.packages {
            members.insert(member.name.to_string(), member.manifest_path.clone().into());
        }

        let mut libraries = Vec::new();
        for file in report_files(build_folder.as_std_path()) {
            if let Some(library) = Library::read(&file)
                && library.is_of_workspace(&members, &lock_file)
                && workspace.selects(&library.package)
            {
                libraries.push((file, library));
            }
        }
        let latest = of_latest_builds(libraries);

        let subject = match &workspace.package {
            Some(name) => format!("`{name}`"),
            None => "this workspace".into(),
        };
        ensure!(
            !latest.is_empty(),
            "{build_folder} has no build of {subject} that called FACC\nhelp: run `cargo build` first"
        );
        Ok(Reports {
            libraries: latest,
            results: cargo::results_folder(&metadata),
            members,
        })
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.libraries.iter().flat_map(Library::entries)
    }
}

impl Workspace {
    fn selects(&self, package: &str) -> bool {
        self.package.as_ref().is_none_or(|only| only == package)
    }
}

/// A package has a build for each profile and set of features. Of `all`, which has each report after its file and the
/// oldest first, this gives the libraries of each package's latest build, in order.
fn of_latest_builds(all: Vec<(PathBuf, Library)>) -> Vec<Library> {
    let mut kept: Vec<(PathBuf, Library)> = Vec::new();
    for (file, library) in all {
        let build: PathBuf = file.ancestors().nth(2).unwrap_or(&file).into();
        kept.retain(|(earlier_build, earlier)| {
            *earlier_build == build || !earlier.has_package_of(&library)
        });
        kept.push((build, library));
    }

    let packages: Vec<(String, PathBuf)> = kept
        .iter()
        .map(|(build, it)| (it.package.clone(), build.clone()))
        .collect();
    let mut latest = Vec::new();
    for (build, mut library) in kept {
        library.has_namesake = packages
            .iter()
            .any(|(name, other)| *name == library.package && *other != build);
        latest.push(library);
    }
    latest.sort_by_key(|library| (library.package_label(), library.name.clone()));
    latest
}

/// Every `<profile>/build/<script>/out/facc/<library>/report.json`, oldest first.
fn report_files(build_folder: &Path) -> Vec<PathBuf> {
    // A profile's folder lies in the build folder, or in that of a target triple.
    let mut profiles = Vec::new();
    for folder in files::list(build_folder) {
        profiles.extend(files::list(&folder));
        profiles.push(folder);
    }

    let mut dated = Vec::new();
    for profile in profiles {
        for script in files::list(&profile.join("build")) {
            for library in files::list(&script.join("out/facc")) {
                let file = library.join("report.json");
                if let Ok(metadata) = file.metadata()
                    && let Ok(modified) = metadata.modified()
                {
                    dated.push((modified, file));
                }
            }
        }
    }

    dated.sort();
    dated.into_iter().map(|(_, file)| file).collect()
}

impl Library {
    /// Returns `None` if the file is missing or is no report.
    pub fn read(file: &Path) -> Option<Library> {
        Library::from_json(files::read_json(file)?)
    }

    pub fn from_json(json: Value) -> Option<Library> {
        let library = Library::deserialize(&json).ok()?;
        Some(Library { json, ..library })
    }

    /// Several workspaces may share one target folder. This one has its members, and the packages in its lock file.
    fn is_of_workspace(&self, members: &BTreeMap<String, PathBuf>, lock_file: &str) -> bool {
        let name = format!("name = \"{}\"", self.package);
        let lines: Vec<&str> = lock_file.lines().chain(["", ""]).collect();
        let mut entries = lines.windows(3).filter(|entry| entry[0] == name);
        let is_this_version = |line: &str| match &self.package_version {
            Some(version) => line == format!("version = \"{version}\""),
            None => true,
        };

        match members.get(&self.package) {
            Some(manifest) if manifest.parent() == Some(&self.folder) => true,
            // A member may depend on a published version of itself.
            Some(_) => entries.any(|entry| {
                self.package_version.is_some()
                    && is_this_version(entry[1])
                    && entry[2].starts_with("source")
            }),
            None => entries.any(|entry| is_this_version(entry[1])),
        }
    }

    /// Whether a later report is of the same package. Its version may have been raised, or its folder moved, but not both.
    fn has_package_of(&self, later: &Library) -> bool {
        let is_same_version =
            self.package_version.is_none() || self.package_version == later.package_version;
        self.package == later.package && (is_same_version || self.folder == later.folder)
    }

    /// The package's name, with its version if the name alone would not tell which it is.
    pub fn package_label(&self) -> String {
        match &self.package_version {
            Some(version) if self.has_namesake => format!("{} {version}", self.package),
            _ => self.package.clone(),
        }
    }

    /// What is accelerated comes first. Within that, and within the rest, transforms do.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        let mut entries = Vec::new();
        for (index, function) in self.functions.iter().enumerate() {
            entries.push(Entry {
                library: self,
                function,
                json: &self.json["functions"][index],
            });
        }
        entries.sort_by_key(|entry| (!entry.is_accelerated(), entry.function.rank()));
        entries
    }

    /// Reads lines of a file that the report names, as they are now, with their numbers. Control characters are
    /// replaced, so that the text cannot steer a terminal.
    pub fn source_lines(&self, file: &str, wanted: RangeInclusive<u32>) -> Vec<(u32, String)> {
        let bytes = fs::read(self.folder.join(file)).unwrap_or_default();

        let mut lines = Vec::new();
        for (number, line) in (1..).zip(String::from_utf8_lossy(&bytes).lines()) {
            if wanted.contains(&number) {
                lines.push((number, text::one_line(&line.replace('\t', "    "))));
            }
        }
        lines
    }
}

impl Entry<'_> {
    /// Where the function is defined, as `file:line`.
    pub fn location(self) -> String {
        format!("{}:{}", self.function.file, self.function.line)
    }

    /// Its location, if it is a loop, or if another accelerated transform of the library has its name, as an overload does.
    pub fn place_among_namesakes(self) -> Option<String> {
        let mut namesakes = self.library.entries();
        namesakes.retain(|it| {
            it.function.is_replaced_transform() && it.function.name == self.function.name
        });
        (self.function.is_sum || namesakes.len() > 1).then(|| self.location())
    }

    pub fn is_accelerated(self) -> bool {
        self.function.status == Status::Accelerated
    }
}

/// The user may leave out a C++ function's namespaces and template arguments.
pub fn answers_to(name: &str, wanted: &str) -> bool {
    let path = name.split('<').next().unwrap_or(name);
    name == wanted || path == wanted || path.ends_with(&format!("::{wanted}"))
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use serde_json::json;

    /// A report on `more.c` in `folder`, with a function of each kind.
    pub fn example(folder: &Path) -> Library {
        let json = json!({
            "version": 1, "package": "player", "folder": folder, "library": "dsp", "notes": ["a note"],
            "functions": [
                {"name": "window", "file": "more.c", "line": 9, "status": "kept", "reason": "it is no DFT",
                 "sizes": [], "notes": []},
                {"name": "clipped", "file": "more.c", "line": 1, "status": "kept", "reason": "it clips",
                 "unlock": ".fixed_point()", "sizes": [], "notes": [],
                 "evidence": {"lines": [1, 3], "cause": {"file": "more.c", "line": 2}, "errors": [], "bugs": []}},
                {"name": "fft", "file": "more.c", "line": 4, "status": "accelerated", "convention": "a DFT",
                 "range": "2 to 64", "backend": "native", "error": 1.5e-7, "sizes": [2, 64], "notes": []},
            ],
        });
        Library::from_json(json).unwrap()
    }

    #[test]
    fn entries_are_sorted_by_interest_and_keep_their_json() {
        let library = example(Path::new("/player"));
        for (entry, name) in library
            .entries()
            .into_iter()
            .zip(["fft", "clipped", "window"])
        {
            assert_eq!(entry.function.name, name);
            assert_eq!(entry.json["name"], name);
        }
    }

    #[test]
    fn a_name_may_be_given_in_part() {
        let cases = [
            ("dsp::Fft::run<float>", true),
            ("dsp::Fft::run", true),
            ("Fft::run", true),
            ("run", true),
            ("un", false),
            ("Fft", false),
        ];
        for (wanted, matches) in cases {
            assert_eq!(
                answers_to("dsp::Fft::run<float>", wanted),
                matches,
                "{wanted}"
            );
        }
    }

    fn of_version(version: &str, name: &str) -> Library {
        Library {
            package_version: Some(version.into()),
            name: name.into(),
            ..example(&Path::new("/player").join(version))
        }
    }

    #[test]
    fn each_version_has_the_libraries_of_its_latest_build() {
        let reports = [
            ("a", "1.0.0", "old"),
            ("b", "2.0.0", "dsp"),
            ("c", "1.0.0", "dsp"),
            ("c", "1.0.0", "more"),
        ];
        let all = reports.map(|(build, version, name)| {
            let file = format!("/{build}/out/facc/{name}/report.json");
            (file.into(), of_version(version, name))
        });

        let mut titles = Vec::new();
        for library in of_latest_builds(all.into()) {
            titles.push(format!("{}: {}", library.package_label(), library.name));
        }
        assert_eq!(
            titles,
            [
                "player 1.0.0: dsp",
                "player 1.0.0: more",
                "player 2.0.0: dsp"
            ]
        );
    }

    #[test]
    fn a_version_that_the_lock_file_no_longer_has_is_left_out() {
        let lock_file = "name = \"player\"\nversion = \"2.0.0\"\n";
        for (version, wanted) in [("1.0.0", false), ("2.0.0", true)] {
            let library = of_version(version, "dsp");
            assert_eq!(library.is_of_workspace(&BTreeMap::new(), lock_file), wanted);
        }
    }

    #[test]
    fn a_report_of_another_workspace_is_told_apart() {
        let library = example(Path::new("/player"));
        let cases = [
            (Some("/player/Cargo.toml"), "", true),
            (Some("/other/Cargo.toml"), "name = \"player\"", false),
            (None, "name = \"player\"", true),
            (None, "name = \"player2\"", false),
        ];
        for (manifest, lock_file, wanted) in cases {
            let mut members = BTreeMap::new();
            if let Some(manifest) = manifest {
                members.insert("player".into(), manifest.into());
            }
            assert_eq!(library.is_of_workspace(&members, lock_file), wanted);
        }
    }
}
