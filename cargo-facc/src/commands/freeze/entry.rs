//! The files of one frozen entry, told apart from anything else that the user keeps in its folder.
//!
//! This reads every version of the format, and only as far as is needed to compare and replace an entry.

use crate::system::files;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

pub const DESCRIPTION: &str = "frozen.json";

pub struct Entry {
    pub folder: PathBuf,
    /// By name, the text of each file that FACC wrote, without a byte-order mark and with Unix line endings.
    pub files: BTreeMap<String, String>,
    /// It is empty if the file is missing or damaged.
    description: Description,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Description {
    version: u64,
    entry: Contents,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Contents {
    /// The revision of the rules that judged the entry.
    rules: Option<u64>,
    files: Option<BTreeMap<String, IgnoredAny>>,
    /// Up to version 2, each unit has its flags.
    units: Vec<Unit>,
    /// From version 3 on, they are here.
    flags: Vec<Value>,
    loops: Vec<Loops>,
}

/// The loops of one unit, which list their own files.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Loops {
    files: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
struct Unit {
    #[serde(default)]
    flags: Value,
}

impl Description {
    fn read(folder: &Path) -> Option<Description> {
        serde_json::from_str(&normalised_text(&folder.join(DESCRIPTION))?).ok()
    }

    fn loop_files(&self) -> impl Iterator<Item = &String> {
        self.entry.loops.iter().flat_map(|loops| loops.files.keys())
    }

    /// Whether FACC wrote the file of this name. Without a list, only the name can tell.
    fn owns(&self, name: &str) -> bool {
        if name == DESCRIPTION || self.loop_files().any(|it| it == name) {
            return true;
        }
        match &self.entry.files {
            Some(listed) => listed.contains_key(name),
            None => name.ends_with(".adapter.c") || name.ends_with(".adapter.h"),
        }
    }
}

impl Entry {
    /// The entry has no files if the folder is missing.
    pub fn read(folder: &Path) -> Entry {
        let description = Description::read(folder).unwrap_or_default();

        let mut files = BTreeMap::new();
        for file in files::list(folder) {
            let name = files::name(&file);
            if description.owns(&name)
                && let Some(text) = normalised_text(&file)
            {
                files.insert(name, text);
            }
        }
        Entry {
            folder: folder.into(),
            files,
            description,
        }
    }

    /// Whether it has its description, and every file that this lists.
    pub fn is_complete(&self) -> bool {
        match &self.description.entry.files {
            Some(listed) => listed
                .keys()
                .chain(self.description.loop_files())
                .all(|name| self.files.contains_key(name)),
            None => false,
        }
    }

    /// How many adapters it has for transforms, and how many for loops.
    pub fn adapter_counts(&self) -> (usize, usize) {
        let adapters = self
            .files
            .keys()
            .filter(|name| name.ends_with(".adapter.c"));
        let (loops, transforms): (Vec<_>, Vec<_>) =
            adapters.partition(|name| self.description.loop_files().any(|it| it == *name));
        (transforms.len(), loops.len())
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        let names = self.files.keys();
        names.map(|name| self.folder.join(name)).collect()
    }

    /// The files that would be written or removed to make this entry equal to `other`.
    pub fn differences(&self, other: &Entry) -> Vec<PathBuf> {
        let names: BTreeSet<&String> = self.files.keys().chain(other.files.keys()).collect();
        let mut differences = Vec::new();
        for name in names {
            if self.files.get(name) != other.files.get(name) {
                differences.push(self.folder.join(name));
            }
        }
        differences
    }

    pub fn is_withdrawn_by(&self, new: &Entry) -> bool {
        match (self.rules(), new.rules()) {
            (Some(own), Some(newer)) => own < newer,
            _ => false,
        }
    }

    /// Whether it is for the same target and flags. The folders' names cannot tell, since version 1 named a variant
    /// after the flags of only some units.
    pub fn has_settings_of(&self, new: &Entry) -> bool {
        let theirs = new.flags();
        self.target() == new.target() && self.flags().iter().all(|flags| theirs.contains(flags))
    }

    /// The flags of the units.
    fn flags(&self) -> Vec<&Value> {
        let Contents { units, flags, .. } = &self.description.entry;
        let of_units = units
            .iter()
            .map(|unit| &unit.flags)
            .filter(|it| !it.is_null());
        of_units.chain(flags).collect()
    }

    /// The revision of the rules that judged it. Version 1 of the format had only the first.
    fn rules(&self) -> Option<u64> {
        match self.description.version {
            1 => Some(1),
            _ => self.description.entry.rules,
        }
    }

    /// The folder's name is the target, a hyphen and a digest.
    fn target(&self) -> Option<&str> {
        let (target, _digest) = self.folder.file_name()?.to_str()?.rsplit_once('-')?;
        Some(target)
    }
}

/// Version control and editors may change line endings and add a byte-order mark.
fn normalised_text(file: &Path) -> Option<String> {
    let bytes = fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    Some(text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(variant: &str, description: &str) -> Entry {
        Entry {
            folder: variant.into(),
            files: BTreeMap::new(),
            description: serde_json::from_str(description).unwrap(),
        }
    }

    #[test]
    fn an_entry_is_withdrawn_by_newer_rules_and_superseded_by_its_own_settings() {
        let new = entry(
            "x86-1",
            r#"{"version": 2, "entry": {"rules": 3, "units": [{"flags": ["-O"]}]}}"#,
        );
        let cases = [
            (
                "x86-2",
                r#"{"version": 1, "entry": {"units": [{"flags": ["-O"]}]}}"#,
                true,
                true,
            ),
            (
                "x86-2",
                r#"{"version": 1, "entry": {"units": [{"flags": []}]}}"#,
                true,
                false,
            ),
            (
                "arm-2",
                r#"{"version": 2, "entry": {"rules": 1}}"#,
                true,
                false,
            ),
            (
                "x86-2",
                r#"{"version": 2, "entry": {"rules": 3}}"#,
                false,
                true,
            ),
            ("x86-2", "{}", false, true),
        ];

        for (variant, description, is_withdrawn, has_settings) in cases {
            let old = entry(variant, description);
            assert_eq!(old.is_withdrawn_by(&new), is_withdrawn, "{description}");
            assert_eq!(old.has_settings_of(&new), has_settings, "{description}");
        }
    }
}
