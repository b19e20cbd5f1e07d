//! What `cargo facc explain` and `cargo facc report` show of a function beside its entry in the report.

use crate::json::{by_fields, never};
use crate::reason::Location;

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The first and the last line of the function's text.
    pub lines: Option<[u32; 2]>,
    /// The line that the reason for keeping the function is about.
    pub cause: Option<Location>,
    /// The text of that line.
    pub statement: Option<String>,
    /// For each size, the largest difference between adapter and original.
    pub errors: Vec<(usize, f64)>,
    /// The faults that were found in the original.
    pub bugs: Vec<String>,
    /// The sizes that the original does not support, with what came of each.
    pub limits: Vec<String>,
    /// A call whose result is not the transform's.
    pub counterexample: Option<String>,
}

by_fields!(Evidence {
    lines,
    cause,
    statement if Option::is_none,
    errors with finite_errors if never,
    bugs if never,
    limits if Vec::is_empty,
    counterexample,
});

impl Evidence {
    /// Evidence is stored only if it says where the function is.
    pub(super) fn is_absent(&self) -> bool {
        self.lines.is_none()
    }
}

/// JSON has `null` for a number that is not finite. A list with such an error is read as empty.
mod finite_errors {
    pub fn store(errors: &[(usize, f64)]) -> &[(usize, f64)] {
        errors
    }

    pub fn load(stored: Vec<(usize, Option<f64>)>) -> Vec<(usize, f64)> {
        let errors = stored.into_iter().map(|(size, error)| Some((size, error?)));
        errors.collect::<Option<_>>().unwrap_or_default()
    }
}
