//! The library as it is built without FACC.

use crate::toolchain::Compilation;
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(Clone, Default)]
#[cfg_attr(feature = "synthesis", derive(serde::Serialize, serde::Deserialize))]
pub struct Originals {
    /// The translation units of C and C++.
    pub units: Vec<Compilation>,
    /// The objects that FACC has compiled from sources in other languages.
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub other_objects: Vec<PathBuf>,
    /// The archives that another build has made of the units.
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub archives: Vec<PathBuf>,
    /// Notes for the report on what may be C or C++ of the library but is not among the units, and why.
    pub skipped: Vec<String>,
    /// Notes for the report on the parts of the library that FACC does not read, such as assembly.
    pub foreign: Vec<String>,
}

impl Originals {
    /// The units' files, and all that they include.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let mut inputs = BTreeSet::new();
        for unit in &self.units {
            for file in &unit.reads {
                inputs.insert(file.as_os_str());
            }
        }
        inputs.into_iter().map(PathBuf::from).collect()
    }

    /// Adds one note for these parts of the library, which FACC does not read.
    pub fn add_foreign(&mut self, names: &BTreeSet<String>) {
        let Some(first) = names.first() else { return };
        let others = match names.len() - 1 {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        self.foreign.push(format!(
            "FACC has no C or C++ to read for {first}{others}, which may use the library's state"
        ));
    }
}
