//! Records which copies belong to which of the user's files.
//!
//! The records lie beside the copies, so the cache keeps and restores them together.

use crate::error;
use crate::json::by_fields;
use std::fs;
use std::path::{Path, PathBuf};

const FOLDER: &str = ".manifests";

/// The copies that are compiled in place of one unit.
#[derive(Clone, Debug, PartialEq)]
pub struct PatchedUnit {
    /// The user's file, as its compiler spells it.
    pub original: String,
    /// The copy that is compiled.
    pub copy: PathBuf,
    /// The copies of headers. They lie beside `copy`, and are included by their file names.
    pub headers: Vec<PathBuf>,
}

by_fields!(PatchedUnit {
    original,
    copy,
    headers
});

impl PatchedUnit {
    /// All the units that have been patched into `folder`, in the order of their copies' names.
    pub fn all_in(folder: &Path) -> Vec<PatchedUnit> {
        let Ok(manifests) = folder.join(FOLDER).read_dir() else {
            return Vec::new();
        };

        let mut units = Vec::new();
        for manifest in manifests.flatten() {
            let text = fs::read(manifest.path()).unwrap_or_default();
            let Ok(mut unit) = serde_json::from_slice::<PatchedUnit>(&text) else {
                continue;
            };
            for name in unit.headers.iter_mut().chain([&mut unit.copy]) {
                *name = folder.join(&name);
            }
            units.push(unit);
        }
        units.sort_by(|a, b| a.copy.cmp(&b.copy));
        units
    }

    /// The copies that are named after `stem`, and their record.
    pub fn files(stem: &Path) -> Vec<PathBuf> {
        let name = stem.file_name().unwrap_or_default();
        let start = format!("{}-", name.to_string_lossy());
        let beside = stem
            .with_file_name("")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        let copies = beside.filter(|it| it.file_name().to_string_lossy().starts_with(&start));
        let record = stem.with_file_name(FOLDER).join(name);
        copies.map(|it| it.path()).chain([record]).collect()
    }
}

/// Records the `copies` that are named after `stem`. The first is that of `original`.
pub(super) fn write(stem: &Path, original: String, copies: &[PathBuf]) -> Result<(), String> {
    let mut names = copies
        .iter()
        .filter_map(|copy| copy.file_name())
        .map(PathBuf::from);
    let unit = PatchedUnit {
        original,
        copy: names.next().unwrap_or_default(),
        headers: names.collect(),
    };

    let path = stem
        .with_file_name(FOLDER)
        .join(stem.file_name().unwrap_or_default());
    let text = serde_json::to_vec(&unit).map_err(|error| error.to_string())?;
    error::write(&path, text).map_err(|error| error.to_string())
}
