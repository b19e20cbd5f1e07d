//! What was done with each function of a program, as it is stored beside the agent.

use crate::kernel::Place;
use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fs;
use std::path::Path;

/// The name of the stored report.
pub const FILE: &str = "facc-report.json";
const VERSION: u64 = 1;

/// The outcome of one run of `cargo facc jvm`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    version: u64,
    /// Every function that was looked at.
    pub functions: Vec<Entry>,
    /// Remarks on the whole program.
    pub notes: Vec<String>,
}

/// What was found out about one function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Its class and method. The agent's counts have the same name.
    pub name: String,
    /// Its source file and first line.
    pub place: String,
    /// What it was taken for.
    pub kind: Kind,
    /// Whether it has native code.
    pub status: Status,
    /// Why it was kept.
    pub reason: Option<String>,
    /// The source line that the reason is about.
    pub cause: Option<String>,
    /// What is known of it, one sentence at a time.
    pub details: Vec<String>,
    /// Whether it is left out of a short listing, because nobody would expect it to gain.
    pub is_minor: bool,
}

/// What a function was taken for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// An FFT or a related transform.
    Transform,
    /// The function of `map`, `mapValues` or `filter`.
    Map,
    /// The function of `reduce`.
    Reduce,
}

/// Whether a function has native code.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Calls that the guard accepts run natively.
    Accelerated,
    /// Every call runs the original.
    Kept,
}

impl Entry {
    pub(crate) fn new(name: String, place: &Place, kind: Kind) -> Entry {
        Entry {
            name,
            place: place.to_string(),
            kind,
            status: Status::Accelerated,
            reason: None,
            cause: None,
            details: Vec::new(),
            is_minor: false,
        }
    }

    pub(crate) fn kept(mut self, reason: impl Into<String>, cause: Option<&Place>) -> Entry {
        self.status = Status::Kept;
        self.reason = Some(reason.into());
        self.cause = cause.map(Place::to_string);
        self
    }
}

impl Report {
    pub(crate) fn new(functions: Vec<Entry>, notes: Vec<String>) -> Report {
        Report {
            version: VERSION,
            functions,
            notes,
        }
    }

    /// Reads the report in a folder that `cargo facc jvm` has written.
    pub fn read(folder: &Path) -> Result<Report> {
        let file = folder.join(FILE);
        let text = fs::read_to_string(&file).map_err(|error| error.to_string());
        text.and_then(|text| Report::parse(&text))
            .map_err(|problem| {
                let help = "name the --out folder of `cargo facc jvm`, or run that again";
                anyhow!("cannot use {}: {problem}\nhelp: {help}", file.display())
            })
    }

    fn parse(text: &str) -> Result<Report, String> {
        let damaged = |error| format!("it is damaged ({error})");
        let json: Value = serde_json::from_str(text).map_err(damaged)?;
        match json["version"].as_u64() {
            Some(VERSION) => Report::deserialize(json).map_err(damaged),
            Some(other) => Err(format!("it has version {other}, which needs another FACC")),
            None => Err("it is no report of FACC's".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: &str = r#"{"version":1,"functions":[{"name":"A.f","place":"A.java:3","kind":"map","status":"kept","reason":"it takes a lock","cause":"A.java:4","details":[],"is_minor":false}],"notes":[]}"#;

    #[test]
    fn version_1_is_read_and_written_and_no_other() {
        let report = Report::parse(VERSION_1).unwrap();
        assert_eq!(serde_json::to_string(&report).unwrap(), VERSION_1);

        let newer = VERSION_1.replace(":1,", ":2,");
        assert!(Report::parse(&newer).unwrap_err().contains("version 2"));
        assert!(
            Report::parse(&VERSION_1[..40])
                .unwrap_err()
                .contains("damaged")
        );
    }
}
