//! What the user asked for.

use crate::error::{BuildError, Fault};
use crate::text;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// `FACC_MAX_POINTS` of the runtime.
pub const MAX_POINTS: usize = 1 << 22;

/// Who says how the library is compiled.
#[derive(Clone, Debug, Default)]
pub enum Origin {
    #[default]
    Files,
    Cc(Box<cc::Build>),
    Project(PathBuf),
}

/// What the result of a build is for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub origin: Origin,
    pub files: Vec<PathBuf>,
    pub includes: Vec<PathBuf>,
    pub defines: Vec<(String, Option<String>)>,
    pub flags: Vec<String>,
    pub everywhere: bool,
    pub fixed_point: bool,
    pub exhaustive: bool,
    pub sizes: Vec<usize>,
    /// Function and text, not yet parsed.
    pub hints: Vec<(String, String)>,
    pub required: Vec<String>,
    pub frozen: Option<PathBuf>,
    pub prefix: Option<String>,
    pub target_file: Option<PathBuf>,
    pub engine_memory: Option<usize>,
    pub fftw_api: bool,
    /// What the symbols of the FFTW layer that this library calls start with.
    pub layer_prefix: Option<String>,
    /// Whether this is such a layer, and so FACC's own C.
    pub is_layer: bool,
    pub purpose: Purpose,
}

pub fn is_database(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "json")
}

impl Config {
    /// Whether it has sources that nobody has named one by one.
    pub fn is_tree(&self) -> bool {
        self.purpose.is_scan()
            || self
                .files
                .iter()
                .any(|path| path.is_dir() || is_database(path))
    }

    /// Whether the finished archives are changed even if nothing is accelerated.
    pub fn renames_symbols(&self) -> bool {
        self.prefix.is_some() || self.layer_prefix.is_some()
    }

    /// The calls of the builder that shape the adapters, in one order.
    pub fn settings(&self) -> String {
        let sizes: BTreeSet<&usize> = self.sizes.iter().collect();
        let hints: BTreeSet<String> = self
            .hints
            .iter()
            .map(|(function, hint)| format!(".hint({function:?}, {:?})", hint.replace(' ', "")))
            .collect();
        let switches = [
            self.everywhere.then(|| ".everywhere()".to_owned()),
            self.fixed_point.then(|| ".fixed_point()".to_owned()),
            (!sizes.is_empty()).then(|| format!(".sizes({:?})", Vec::from_iter(sizes))),
            self.engine_memory
                .map(|bytes| format!(".engine_memory({bytes})")),
        ];
        switches.into_iter().flatten().chain(hints).collect()
    }

    pub fn validate(&self, library: &str) -> Result<(), BuildError> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+.".contains(c);
        if library.is_empty() || library.starts_with(['.', '-']) || !library.chars().all(is_plain) {
            return Err(Fault::LibraryName(library.into()).into());
        }
        let is_bare = self.files.is_empty()
            && self.includes.is_empty()
            && self.defines.is_empty()
            && self.flags.is_empty();
        match &self.origin {
            Origin::Project(folder) if !is_bare => {
                return Err(Fault::ProjectSettings(folder.clone()).into());
            }
            Origin::Project(_) => {}
            Origin::Cc(build) if build.get_files().next().is_some() => {}
            _ if self.files.is_empty() => return Err(Fault::NoFiles(library.into()).into()),
            _ => {}
        }
        if let Some(prefix) = self
            .prefix
            .as_ref()
            .filter(|prefix| !text::is_identifier(prefix))
        {
            return Err(Fault::PrefixName(prefix.clone()).into());
        }
        if let Some(&size) = self
            .sizes
            .iter()
            .find(|size| !(1..=MAX_POINTS).contains(*size))
        {
            return Err(Fault::Size {
                size,
                most: MAX_POINTS,
            }
            .into());
        }
        for path in &self.files {
            let is_tree = path.is_dir() || is_database(path);
            let problem = match if path.is_dir() {
                Ok(())
            } else {
                std::fs::File::open(path).map(drop)
            } {
                Ok(()) if is_tree && !matches!(self.origin, Origin::Files) => {
                    "`from_cc` takes only single files".into()
                }
                Ok(()) if path.to_str().is_none() => "its name is not UTF-8".into(),
                Ok(()) => continue,
                Err(error) => error.to_string(),
            };
            return Err(Fault::Source {
                path: path.clone(),
                problem,
            }
            .into());
        }
        Ok(())
    }
}
