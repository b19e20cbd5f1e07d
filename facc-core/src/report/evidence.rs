//! What `cargo facc explain` and `cargo facc report` show of a function beside its entry in the report.

use crate::reason::Location;
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// The first and the last line of the function's text.
    pub lines: Option<[u32; 2]>,
    /// The line that the reason for keeping the function is about.
    pub cause: Option<Location>,
    /// The text of that line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statement: Option<String>,
    /// For each size, the largest difference between adapter and original.
    #[serde(deserialize_with = "finite_errors")]
    pub errors: Vec<(usize, f64)>,
    /// The faults that were found in the original.
    pub bugs: Vec<String>,
    /// The sizes that the original does not support, with what came of each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub limits: Vec<String>,
    /// A call whose result is not the transform's.
    pub counterexample: Option<String>,
}

impl Evidence {
    /// Evidence is stored only if it says where the function is.
    pub(super) fn is_absent(&self) -> bool {
        self.lines.is_none()
    }
}

/// JSON has `null` for a number that is not finite. A list with such an error is read as empty.
fn finite_errors<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<(usize, f64)>, D::Error> {
    let mut errors = Vec::new();
    for (size, error) in Vec::<(usize, Option<f64>)>::deserialize(input)? {
        let Some(error) = error else {
            return Ok(Vec::new());
        };
        errors.push((size, error));
    }
    Ok(errors)
}
