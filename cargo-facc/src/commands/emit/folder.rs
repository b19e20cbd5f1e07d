//! The folder that is emitted to. `facc.json` lists what FACC wrote there, and nothing else is ever replaced or removed.

use super::{Files, check};
use crate::system::files;
use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

const LIST: &str = "facc.json";
const VERSION: u64 = 1;

fn parse(text: &str) -> Result<Vec<String>, String> {
    let list: Value = serde_json::from_str(text.trim_start_matches('\u{FEFF}'))
        .map_err(|error| format!("it is damaged ({error})"))?;
    if let Some(newer) = list["version"]
        .as_u64()
        .filter(|version| *version > VERSION)
    {
        return Err(format!("it has version {newer}, which needs a newer FACC"));
    }
    let name = |name: &Value| {
        name.as_str()
            .filter(|name| !name.contains(['/', '\\']))
            .map(String::from)
    };
    let names = list["files"]
        .as_array()
        .filter(|_| list["version"] == VERSION)
        .and_then(|all| all.iter().map(name).collect());
    names.ok_or("it is no list of FACC's".into())
}

/// The files of the last run.
pub fn earlier(folder: &Path) -> Result<Vec<String>> {
    let file = folder.join(LIST);
    let Ok(bytes) = fs::read(&file) else {
        return Ok(Vec::new());
    };
    parse(&String::from_utf8_lossy(&bytes)).map_err(|problem| {
        anyhow!(
            "cannot use {}: {problem}\nhelp: name another folder with --out",
            file.display()
        )
    })
}

pub fn write(folder: &Path, new: &Files, earlier: &[String]) -> Result<()> {
    for file in new
        .keys()
        .filter(|name| !earlier.contains(name))
        .map(|name| folder.join(name))
    {
        ensure!(
            !file.exists(),
            "{} is in the way, and FACC did not write it\nhelp: move it, or name another folder with --out",
            file.display()
        );
    }
    let list = |names: Vec<&String>| {
        files::write(
            &folder.join(LIST),
            format!("{:#}\n", json!({"version": VERSION, "files": names})),
        )
    };
    // A run that is interrupted still knows all its files.
    list(new.keys().chain(earlier).collect())?;
    new.iter()
        .try_for_each(|(name, bytes)| files::write(&folder.join(name), bytes))?;
    for stone in new.keys().filter_map(|name| check::stepping_stone(name)) {
        files::write(
            &folder.join(stone),
            "The C file of this folder's name finds the sources by a path through it.\n",
        )?;
    }

    for name in earlier.iter().filter(|name| !new.contains_key(*name)) {
        let _ = fs::remove_file(folder.join(name));
        if let Some(stone) = check::stepping_stone(name) {
            let _ = fs::remove_file(folder.join(&stone));
            let _ = fs::remove_dir(folder.join(stone).with_file_name(""));
        }
    }
    list(new.keys().collect())
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn version_1_opens_and_a_changed_list_names_its_fault() {
        let text =
            "{\n  \"files\": [\n    \"facc.h\",\n    \"fft.adapter.c\"\n  ],\n  \"version\": 1\n}";
        assert_eq!(
            parse(&format!("\u{FEFF}{}", text.replace('\n', "\r\n"))).unwrap(),
            ["facc.h", "fft.adapter.c"]
        );
        assert!((0..text.len()).all(|end| parse(&text[..end]).unwrap_err().contains("damaged")));
        assert!(
            parse(&text.replace('1', "2"))
                .unwrap_err()
                .contains("newer FACC")
        );
        assert!(
            parse(&text.replace("facc.h", "../main.c"))
                .unwrap_err()
                .contains("no list")
        );
    }
}
