//! The files of a frozen entry of any version, apart from what else its folder holds.

use crate::project::cargo::items;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

pub const DESCRIPTION: &str = "frozen.json";

pub struct Entry {
    pub folder: PathBuf,
    /// By name, the text of each file that FACC wrote, without a byte-order mark and with Unix line endings.
    pub files: BTreeMap<String, String>,
    /// Null if it is missing or damaged.
    description: Value,
}

fn text(file: &Path) -> Option<String> {
    Some(
        String::from_utf8_lossy(&fs::read(file).ok()?)
            .trim_start_matches('\u{FEFF}')
            .replace("\r\n", "\n"),
    )
}

impl Entry {
    /// It has no files if the folder is missing.
    pub fn read(folder: &Path) -> Entry {
        let description =
            text(&folder.join(DESCRIPTION)).and_then(|text| serde_json::from_str(&text).ok());
        let description: Value = description.unwrap_or_default();
        let is_adapter = |name: &str| match description["entry"]["files"].as_object() {
            Some(listed) => listed.contains_key(name),
            None => name.ends_with(".adapter.c") || name.ends_with(".adapter.h"),
        };

        let mut files = BTreeMap::new();
        for file in folder.read_dir().into_iter().flatten().flatten() {
            let name = file.file_name().to_string_lossy().into_owned();
            if name == DESCRIPTION || is_adapter(&name) {
                files.extend(text(&file.path()).map(|text| (name, text)));
            }
        }
        Entry {
            folder: folder.into(),
            files,
            description,
        }
    }

    /// Whether it has its description, and all that this lists.
    pub fn is_whole(&self) -> bool {
        let listed = self.description["entry"]["files"].as_object();
        listed.is_some_and(|listed| listed.keys().all(|name| self.files.contains_key(name)))
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.files
            .keys()
            .map(|name| self.folder.join(name))
            .collect()
    }

    /// The files that would be written or removed to make it `other`.
    pub fn differences(&self, other: &Entry) -> Vec<PathBuf> {
        let names: BTreeSet<&String> = self.files.keys().chain(other.files.keys()).collect();
        let differing = names
            .into_iter()
            .filter(|name| self.files.get(*name) != other.files.get(*name));
        differing.map(|name| self.folder.join(name)).collect()
    }

    /// The revision of the rules that judged it. Version 1 had the first.
    fn rules(&self) -> Option<u64> {
        if self.description["version"] == 1 {
            Some(1)
        } else {
            self.description["entry"]["rules"].as_u64()
        }
    }

    pub fn is_withdrawn_by(&self, new: &Entry) -> bool {
        self.rules().is_some() && self.rules() < new.rules()
    }

    /// Whether it is for the same target and flags. Version 1 named a variant after the flags of only some units.
    pub fn has_settings_of(&self, new: &Entry) -> bool {
        let has_unit = |old: &Value| {
            items(&new.description["entry"]["units"]).any(|unit| unit["flags"] == old["flags"])
        };
        self.target() == new.target() && items(&self.description["entry"]["units"]).all(has_unit)
    }

    /// The folder's name is the target, a hyphen and a digest.
    fn target(&self) -> Option<&str> {
        Some(self.folder.file_name()?.to_str()?.rsplit_once('-')?.0)
    }
}
