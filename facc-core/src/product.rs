//! The result of synthesis.

use crate::report::FunctionReport;
use crate::routes::Route;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// What is to change in the library.
#[derive(Default)]
pub struct Product {
    /// By unit, the object of its patched copy.
    pub replaced: BTreeMap<usize, PathBuf>,
    /// Adapters and kernels.
    pub added: Vec<PathBuf>,
    pub functions: Vec<FunctionReport>,
    pub routes: Vec<Route>,
    /// Public functions that may have no route.
    pub others: Vec<String>,
    /// Whether those and the routes are all the public functions.
    pub complete: bool,
    /// Whether an experiment could not be run, which may be otherwise the next time.
    pub is_provisional: bool,
    /// How a tool or the machine failed while this was made. It is safe to link, but is no verdict on what was kept.
    pub failure: Option<String>,
    /// Why the sources were not examined.
    pub gaps: Vec<String>,
    /// Why some of a tree was not.
    pub unread: Vec<String>,
    /// How many functions of a tree were too unlikely to be tried.
    pub skipped: usize,
}

impl Product {
    pub fn unexamined(why: String) -> Product {
        Product {
            gaps: vec![format!("the C was built as it is, because {why}")],
            ..Product::default()
        }
    }
}
