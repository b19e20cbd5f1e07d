//! What the user asked for: the settings of `facc_build::Build` as plain data.

use crate::error::{BuildError, Fault};
use crate::text;
use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

/// `FACC_MAX_POINTS` of the runtime.
pub const MAX_POINTS: usize = 1 << 22;

/// Who says how the library is compiled.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "synthesis", derive(serde::Serialize, serde::Deserialize))]
pub enum Origin {
    /// FACC compiles the builder's files.
    #[default]
    Files,
    /// The user's `cc::Build` does. Synthesis needs only the commands that it ran, so it is not serialised.
    Cc(#[cfg_attr(feature = "synthesis", serde(skip))] Box<cc::Build>),
    /// CMake, autotools or make has built the library in this folder.
    Project(#[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))] PathBuf),
}

/// What the result of a build is for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "synthesis", derive(serde::Serialize, serde::Deserialize))]
pub enum Purpose {
    /// To be linked into the user's program.
    #[default]
    Build,
    /// FACC's own benchmarks, which call each function through a harness.
    Benchmark,
    /// `cargo facc tune`, which does the same.
    Tune,
    /// `cargo facc freeze`, which stores the adapters.
    Freeze,
    /// `cargo facc profile`, which records the calls and replaces nothing.
    Profile,
    /// `cargo facc scan`, which wants only the report.
    Scan,
    /// `cargo facc emit`: a scan that keeps the adapters.
    Emit,
}

impl Purpose {
    /// Whether there is no package, and so no archive to link.
    pub fn is_scan(self) -> bool {
        matches!(self, Purpose::Scan | Purpose::Emit)
    }

    pub fn needs_harness(self) -> bool {
        matches!(self, Purpose::Benchmark | Purpose::Tune)
    }
}

/// The settings for one library. Most fields are documented at the method of `facc_build::Build` that sets them.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "synthesis", derive(serde::Serialize, serde::Deserialize))]
pub struct Config {
    pub origin: Origin,
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub files: Vec<PathBuf>,
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub includes: Vec<PathBuf>,
    pub defines: Vec<(String, Option<String>)>,
    pub flags: Vec<String>,
    pub everywhere: bool,
    pub fixed_point: bool,
    pub only_transforms: bool,
    pub reorder_sums: bool,
    pub exhaustive: bool,
    pub sizes: Vec<usize>,
    /// The function and the text of each hint, which has not been parsed yet.
    pub hints: Vec<(String, String)>,
    pub required: Vec<String>,
    /// The only functions and source files to examine. If there is none, all are examined.
    pub only: Vec<String>,
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub example: Option<PathBuf>,
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub frozen: Option<PathBuf>,
    pub prefix: Option<String>,
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub target_file: Option<PathBuf>,
    pub engine_memory: Option<usize>,
    pub fftw_api: bool,
    /// If the library calls FACC's FFTW layer, what the layer's symbols start with.
    pub layer_prefix: Option<String>,
    /// Whether the library is such a layer, and so FACC's own C.
    pub is_layer: bool,
    pub purpose: Purpose,
}

/// Whether the path names a compilation database, such as `compile_commands.json`.
pub fn is_database(path: &Path) -> bool {
    path.extension() == Some("json".as_ref())
}

/// Whether the path stands for many sources.
fn is_tree(path: &Path) -> bool {
    path.is_dir() || is_database(path)
}

fn is_library_name(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with(['.', '-'])
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-+.".contains(c))
}

impl Config {
    /// Whether the library has sources that nobody has named one by one.
    pub fn is_tree(&self) -> bool {
        self.purpose.is_scan() || self.files.iter().any(|path| is_tree(path))
    }

    /// Whether the finished archives are changed even if nothing is accelerated.
    pub fn renames_symbols(&self) -> bool {
        self.prefix.is_some() || self.layer_prefix.is_some()
    }

    /// The calls of the builder that shape the adapters, in a fixed order. Frozen entries store this text.
    pub fn settings(&self) -> String {
        let mut calls = String::new();
        if self.everywhere {
            calls += ".everywhere()";
        }
        if self.fixed_point {
            calls += ".fixed_point()";
        }
        if self.only_transforms {
            calls += ".only_transforms()";
        }
        if self.reorder_sums {
            calls += ".reorder_sums()";
        }
        if !self.sizes.is_empty() {
            let mut sizes = self.sizes.clone();
            sizes.sort_unstable();
            sizes.dedup();
            calls += &format!(".sizes({sizes:?})");
        }
        if let Some(bytes) = self.engine_memory {
            calls += &format!(".engine_memory({bytes})");
        }

        for name in self.only.iter().collect::<BTreeSet<_>>() {
            calls += &format!(".only({name:?})");
        }

        let mut hints = BTreeSet::new();
        for (function, hint) in &self.hints {
            hints.insert(format!(".hint({function:?}, {:?})", hint.replace(' ', "")));
        }
        calls.extend(hints);
        calls
    }

    /// Finds the mistakes that show before anything is compiled.
    pub fn validate(&self, library: &str) -> Result<(), BuildError> {
        if !is_library_name(library) {
            return Err(Fault::LibraryName(library.into()).into());
        }
        self.validate_origin(library)?;

        if let Some(prefix) = &self.prefix {
            if !text::is_identifier(prefix) {
                return Err(Fault::PrefixName(prefix.clone()).into());
            }
        }
        for &size in &self.sizes {
            if !(1..=MAX_POINTS).contains(&size) {
                return Err(Fault::Size {
                    size,
                    most: MAX_POINTS,
                }
                .into());
            }
        }
        for path in &self.files {
            if let Some(problem) = self.problem_with(path) {
                let path = path.clone();
                return Err(Fault::Source { path, problem }.into());
            }
        }
        self.validate_example()?;
        Ok(())
    }

    /// Whether this file is the example, and so no part of the library.
    pub fn is_example(&self, file: &Path) -> bool {
        match self.example.as_ref().map(|example| example.canonicalize()) {
            Some(Ok(example)) => file.canonicalize().is_ok_and(|file| file == example),
            _ => false,
        }
    }

    fn validate_example(&self) -> Result<(), Fault> {
        let Some(path) = self.example.clone() else {
            return Ok(());
        };

        let problem = if let Err(error) = File::open(&path) {
            error.to_string()
        } else if path.is_dir() {
            "it is a folder".into()
        } else if self.files.iter().any(|file| self.is_example(file)) {
            "it is also one of the library's files".into()
        } else {
            return Ok(());
        };
        Err(Fault::Example { path, problem })
    }

    fn validate_origin(&self, library: &str) -> Result<(), Fault> {
        let has_compiler_settings = !self.files.is_empty()
            || !self.includes.is_empty()
            || !self.defines.is_empty()
            || !self.flags.is_empty();

        match &self.origin {
            Origin::Project(folder) if has_compiler_settings => {
                Err(Fault::ProjectSettings(folder.clone()))
            }
            Origin::Project(_) => Ok(()),
            Origin::Cc(build) if build.get_files().next().is_some() => Ok(()),
            _ if self.files.is_empty() => Err(Fault::NoFiles(library.into())),
            _ => Ok(()),
        }
    }

    /// Why one of the builder's paths cannot be used, if it cannot.
    fn problem_with(&self, path: &Path) -> Option<String> {
        if !path.is_dir() {
            if let Err(error) = File::open(path) {
                return Some(error.to_string());
            }
        }
        if is_tree(path) && !matches!(self.origin, Origin::Files) {
            return Some("`from_cc` takes only single files".into());
        }
        if path.to_str().is_none() {
            return Some("its name is not UTF-8".into());
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_do_not_depend_on_order_repeats_or_spaces() {
        let config = Config {
            everywhere: true,
            sizes: vec![960, 400, 960],
            engine_memory: Some(64),
            hints: vec![
                ("g".into(), "headroom(z, 5)".into()),
                ("f".into(), "scratch( w )".into()),
            ],
            ..Config::default()
        };
        assert_eq!(
            config.settings(),
            r#".everywhere().sizes([400, 960]).engine_memory(64).hint("f", "scratch(w)").hint("g", "headroom(z,5)")"#
        );
        assert_eq!(Config::default().settings(), "");
    }

    #[test]
    fn a_library_name_is_safe_as_a_file_name_and_as_an_argument() {
        for name in ["fft", "c++", "my-lib_2.1"] {
            assert!(is_library_name(name), "{name}");
        }
        for name in ["", ".hidden", "-lm", "a/b", "a b"] {
            assert!(!is_library_name(name), "{name}");
        }
    }
}
