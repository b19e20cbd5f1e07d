//! What one run of a caller showed.

use anyhow::{Context, Result};
use std::fs;
use std::path::Path;
use std::process::ExitStatus;

/// One observation, as c/harness.c writes it: a line with its kind, its length and its label, and then its bytes.
pub struct Entry {
    pub kind: String,
    pub label: String,
    pub data: Vec<u8>,
}

impl Entry {
    pub fn numbers(&self) -> Vec<f64> {
        self.data
            .as_chunks()
            .0
            .iter()
            .map(|bytes| f64::from_ne_bytes(*bytes))
            .collect()
    }

    pub fn integer(&self) -> i64 {
        self.data
            .first_chunk()
            .map_or(0, |bytes| i64::from_ne_bytes(*bytes))
    }
}

pub struct Record {
    pub entries: Vec<Entry>,
    pub stdout: String,
    pub stderr: String,
    pub status: ExitStatus,
}

impl Record {
    /// Reads the files of a run. An entry that was cut short by a crash is left out.
    pub fn read(folder: &Path, status: ExitStatus) -> Result<Record> {
        let read = |name: &str| {
            fs::read(folder.join(name)).with_context(|| format!("no {name} in {folder:?}"))
        };
        let stdout = String::from_utf8_lossy(&read("stdout")?).into_owned();
        let stderr = String::from_utf8_lossy(&read("stderr")?).into_owned();

        let bytes = read("record").context(stderr.clone())?;
        let mut rest = &bytes[..];
        let mut entries = Vec::new();
        while let Some(entry) = next_entry(&mut rest) {
            entries.push(entry);
        }
        Ok(Record {
            entries,
            stdout,
            stderr,
            status,
        })
    }
}

fn next_entry(rest: &mut &[u8]) -> Option<Entry> {
    let line_end = rest.iter().position(|byte| *byte == b'\n')?;
    let line = str::from_utf8(rest.split_off(..=line_end)?).ok()?;
    let (kind, line) = line.trim_end().split_once(' ')?;
    let (length, label) = line.split_once(' ')?;

    let data = rest.split_off(..length.parse().ok()?)?;
    Some(Entry {
        kind: kind.into(),
        label: label.into(),
        data: data.to_vec(),
    })
}
