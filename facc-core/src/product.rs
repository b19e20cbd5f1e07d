//! The result of synthesis, or of opening a frozen entry.

use crate::report::FunctionReport;
use crate::routes::Route;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// What is to change in the library, and what is to be reported. The default changes nothing.
#[derive(Default)]
#[cfg_attr(feature = "synthesis", derive(serde::Serialize, serde::Deserialize))]
pub struct Product {
    /// For the index of each patched unit, the object that takes the place of the unit's own.
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub replaced: BTreeMap<usize, PathBuf>,
    /// The objects of adapters and kernels.
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    pub added: Vec<PathBuf>,
    pub functions: Vec<FunctionReport>,
    pub routes: Vec<Route>,
    /// The names of public functions that may have no route.
    pub others: Vec<String>,
    /// Whether `routes` and `others` together name all the public functions.
    pub complete: bool,
    /// Whether an experiment could not be run, so that the next build may find more.
    pub is_provisional: bool,
    /// How a tool or the machine failed meanwhile. The product is then safe to link, but may keep too much.
    pub failure: Option<String>,
    /// Why the sources were not examined.
    pub gaps: Vec<String>,
    /// Why some sources of a tree were not examined.
    pub unread: Vec<String>,
    /// How many functions of a tree were too unlikely to be tried.
    pub skipped: usize,
}

impl Product {
    /// The product that leaves the library as it is, with a note that says why.
    pub fn unexamined(why: String) -> Product {
        Product {
            gaps: vec![format!("the C was built as it is, because {why}")],
            ..Product::default()
        }
    }
}
