//! What `cargo facc explain` and `cargo facc report` show of a function beside its entry in the report.

use crate::json;
use crate::reason::Location;
use serde_json::{Value, json};

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The first and the last line of its text.
    pub lines: Option<[u32; 2]>,
    /// The line that the reason for keeping it is about.
    pub cause: Option<Location>,
    /// By size, the largest difference between adapter and original.
    pub errors: Vec<(usize, f64)>,
    /// Faults of the original.
    pub bugs: Vec<String>,
    /// A call whose result is not the transform's.
    pub counterexample: Option<String>,
}

impl Evidence {
    /// `None` if there is none.
    pub fn json(&self) -> Option<Value> {
        let cause = self
            .cause
            .as_ref()
            .map(|Location { file, line }| json!({"file": file, "line": line}));
        let Evidence {
            lines,
            errors,
            bugs,
            counterexample,
            ..
        } = self;
        lines.map(|lines| json!({"lines": lines, "cause": cause, "errors": errors, "bugs": bugs, "counterexample": counterexample}))
    }

    pub fn from_json(value: &Value) -> Evidence {
        let line = |value: &Value| json::number(value)?.try_into().ok();
        let cause = json::text(&value["cause"]["file"]).zip(line(&value["cause"]["line"]));
        Evidence {
            lines: line(&value["lines"][0])
                .zip(line(&value["lines"][1]))
                .map(Into::into),
            cause: cause.map(|(file, line)| Location { file, line }),
            errors: json::list(&value["errors"], |it| {
                json::number(&it[0]).zip(it[1].as_f64())
            })
            .unwrap_or_default(),
            bugs: json::list(&value["bugs"], json::text).unwrap_or_default(),
            counterexample: json::text(&value["counterexample"]),
        }
    }
}
