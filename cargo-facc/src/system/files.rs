//! Reads folders and writes files, with errors that say what to do.

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use std::path::{Path, PathBuf};
use std::{fs, io};
use tempfile::TempDir;

pub fn temporary_folder() -> Result<TempDir> {
    tempfile::tempdir()
        .context("cannot make a temporary folder\nhelp: set TMPDIR to one that is writable")
}

/// The paths in a folder, sorted. There are none if it cannot be read.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = folder.read_dir() else {
        return Vec::new();
    };
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The last component of a path.
pub fn name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

/// Returns `None` if the file is missing or damaged.
pub fn read_json<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// Writes a file so that it is either complete or unchanged, even if the program is killed.
pub fn write(file: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_by_renaming(file, contents.as_ref()).map_err(|error| {
        let file = file.display();
        anyhow!("cannot write {file}: {error}\nhelp: name a file in a folder that is writable")
    })
}

fn write_by_renaming(file: &Path, contents: &[u8]) -> io::Result<()> {
    if let Some(folder) = file.parent() {
        fs::create_dir_all(folder)?;
    }

    let temporary = file.with_file_name(format!(".{}.new", name(file)));
    fs::write(&temporary, contents)?;

    let renamed = fs::rename(&temporary, file);
    if renamed.is_err() {
        let _ = fs::remove_file(&temporary);
    }
    renamed
}
