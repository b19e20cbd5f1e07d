//! The library as it is built without FACC.

use crate::toolchain::Compilation;
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(Clone, Default)]
pub struct Originals {
    pub units: Vec<Compilation>,
    /// Those that FACC has compiled from sources that are neither C nor C++.
    pub other_objects: Vec<PathBuf>,
    /// Those that another build has made of the units.
    pub archives: Vec<PathBuf>,
    /// For the report: what may be C or C++ of the library but is no unit, and why.
    pub skipped: Vec<String>,
    /// For the report: the parts of the library that FACC does not read, such as assembly.
    pub foreign: Vec<String>,
}

impl Originals {
    /// The units' files, and all that they include.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let all: BTreeSet<_> = self
            .units
            .iter()
            .flat_map(|unit| &unit.reads)
            .map(|file| file.as_os_str())
            .collect();
        all.into_iter().map(PathBuf::from).collect()
    }

    /// Notes these parts of the library in one line.
    pub fn add_foreign(&mut self, names: &BTreeSet<String>) {
        let Some(first) = names.first() else { return };
        let others = if names.len() > 1 {
            format!(" and {} more", names.len() - 1)
        } else {
            String::new()
        };
        self.foreign.push(format!(
            "FACC has no C or C++ to read for {first}{others}, which may use the library's state"
        ));
    }
}
