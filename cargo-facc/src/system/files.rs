//! Files that the commands write, with errors that say what to do.

use anyhow::{Context, Result};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

pub fn temporary() -> Result<TempDir> {
    tempfile::tempdir()
        .context("cannot make a temporary folder\nhelp: set TMPDIR to one that is writable")
}

/// The file is whole or as it was, even if the program is killed.
pub fn write(file: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let write = || {
        let draft = file.with_file_name(format!(
            ".{}.new",
            file.file_name().unwrap_or_default().display()
        ));
        file.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(&draft, contents)?;
        fs::rename(&draft, file).inspect_err(|_| drop(fs::remove_file(&draft)))
    };
    write().map_err(|error| {
        anyhow::anyhow!(
            "cannot write {}: {error}\nhelp: name a file in a folder that is writable",
            file.display()
        )
    })
}
