//! Writes the emitted folder. `facc.json` lists what FACC wrote there, and nothing else is ever replaced or removed.

use super::{Files, check};
use crate::system::files;
use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fs;
use std::path::Path;

const LIST: &str = "facc.json";
const VERSION: u64 = 1;

/// The contents of `facc.json`.
#[derive(Serialize, Deserialize)]
struct List {
    files: Vec<String>,
    version: u64,
}

/// The names of the files that the last run wrote.
pub fn earlier_files(folder: &Path) -> Result<Vec<String>> {
    let file = folder.join(LIST);
    let Ok(bytes) = fs::read(&file) else {
        return Ok(Vec::new());
    };

    parse(&String::from_utf8_lossy(&bytes)).map_err(|problem| {
        let file = file.display();
        anyhow!("cannot use {file}: {problem}\nhelp: name another folder with --out")
    })
}

fn parse(text: &str) -> Result<Vec<String>, String> {
    let json: Value = serde_json::from_str(text.trim_start_matches('\u{FEFF}'))
        .map_err(|error| format!("it is damaged ({error})"))?;

    // A later version may have another shape.
    if let Some(version) = json["version"].as_u64()
        && version > VERSION
    {
        return Err(format!(
            "it has version {version}, which needs a newer FACC"
        ));
    }

    // The files that it names may be removed, so none may lie outside the folder.
    if json.is_object()
        && let Ok(list) = List::deserialize(json)
        && list.version == VERSION
        && !list.files.iter().any(|name| name.contains(['/', '\\']))
    {
        return Ok(list.files);
    }
    Err("it is no list of FACC's".into())
}

/// Writes the `new` files, and removes those of the `earlier` ones that are not among them.
pub fn write(folder: &Path, new: &Files, earlier: &[String]) -> Result<()> {
    for name in new.keys() {
        let file = folder.join(name);
        ensure!(
            earlier.contains(name) || !file.exists(),
            "{} is in the way, and FACC did not write it\nhelp: move it, or name another folder with --out",
            file.display()
        );
    }

    // Both sets are listed first, so that a run which is interrupted still knows all its files.
    write_list(folder, new.keys().chain(earlier))?;
    for (name, bytes) in new {
        files::write(&folder.join(name), bytes)?;
        if let Some(placeholder) = check::placeholder(name) {
            files::write(&folder.join(placeholder), check::PLACEHOLDER_TEXT)?;
        }
    }

    for name in earlier {
        if !new.contains_key(name) {
            remove(folder, name);
        }
    }
    write_list(folder, new.keys())
}

fn write_list<'n>(folder: &Path, names: impl Iterator<Item = &'n String>) -> Result<()> {
    let list = List {
        files: names.cloned().collect(),
        version: VERSION,
    };
    files::write(
        &folder.join(LIST),
        serde_json::to_string_pretty(&list)? + "\n",
    )
}

/// The user may have removed the file already.
fn remove(folder: &Path, name: &str) {
    let _ = fs::remove_file(folder.join(name));
    if let Some(placeholder) = check::placeholder(name) {
        let placeholder = folder.join(placeholder);
        let _ = fs::remove_file(&placeholder);
        let _ = fs::remove_dir(placeholder.with_file_name(""));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: &str =
        "{\n  \"files\": [\n    \"facc.h\",\n    \"fft.adapter.c\"\n  ],\n  \"version\": 1\n}";

    #[test]
    fn version_1_is_read_and_written() {
        let from_windows = format!("\u{FEFF}{}", VERSION_1.replace('\n', "\r\n"));
        let names = parse(&from_windows).unwrap();
        assert_eq!(names, ["facc.h", "fft.adapter.c"]);

        let folder = tempfile::tempdir().unwrap();
        write_list(folder.path(), names.iter()).unwrap();
        let written = fs::read_to_string(folder.path().join(LIST)).unwrap();
        assert_eq!(written, format!("{VERSION_1}\n"));
    }

    #[test]
    fn a_changed_list_names_its_fault() {
        for end in 0..VERSION_1.len() {
            assert!(parse(&VERSION_1[..end]).unwrap_err().contains("damaged"));
        }
        for (old, new, fault) in [
            ("1", "2", "newer FACC"),
            ("1", "0", "no list"),
            ("facc.h", "../main.c", "no list"),
        ] {
            assert!(
                parse(&VERSION_1.replace(old, new))
                    .unwrap_err()
                    .contains(fault)
            );
        }
    }
}
