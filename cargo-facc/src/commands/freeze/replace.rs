//! Replaces an entry in one step, so that a run that is killed or fills the disk leaves the old one or the new one.
//!
//! The new entry is staged in a hidden folder beside the old, which builds pass over. The user's own files are linked
//! into that folder, so they are in the visible one at all times.

use super::entry::{DESCRIPTION, Entry};
use crate::system::files;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub fn replace(folder: &Path, new: &Entry) -> io::Result<()> {
    let folder = &folder.canonicalize().unwrap_or(folder.into());
    recover(folder)?;

    let old = Entry::read(folder);
    if old.files == new.files {
        return Ok(());
    }

    let staging = staging_folder(folder);
    let outcome = stage(&staging, new, &old).and_then(|()| put_in_place(&staging, folder));

    // This is what a failure has left, or after an exchange, the old entry.
    let _ = fs::remove_dir_all(&staging);
    outcome
}

/// The description goes last, so that the next run still knows the rest. A folder with files of the user's stays.
pub fn remove(entry: &Entry) -> io::Result<()> {
    for name in entry.files.keys() {
        if name != DESCRIPTION {
            fs::remove_file(entry.folder.join(name))?;
        }
    }
    fs::remove_file(entry.folder.join(DESCRIPTION))?;
    let _ = fs::remove_dir(&entry.folder);
    Ok(())
}

fn staging_folder(folder: &Path) -> PathBuf {
    folder.with_file_name(format!(".{}.new", files::name(folder)))
}

fn backup_folder(folder: &Path) -> PathBuf {
    folder.with_file_name(format!(".{}.old", files::name(folder)))
}

/// Undoes what a killed run has left.
fn recover(folder: &Path) -> io::Result<()> {
    let backup = backup_folder(folder);
    if backup.exists() && !folder.exists() {
        fs::rename(&backup, folder)?;
    }

    for leftover in [staging_folder(folder), backup] {
        if leftover.exists() {
            fs::remove_dir_all(leftover)?;
        }
    }
    Ok(())
}

fn stage(staging: &Path, new: &Entry, old: &Entry) -> io::Result<()> {
    fs::create_dir_all(staging)?;
    for (name, text) in &new.files {
        let mut file = File::create(staging.join(name))?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
    }
    if !old.folder.exists() {
        return Ok(());
    }

    // An error in listing must stop the run, or a file of the user's would be lost.
    for other in old.folder.read_dir()? {
        let name = other?.file_name();
        let is_generated = match name.to_str() {
            Some(name) => old.files.contains_key(name) || new.files.contains_key(name),
            None => false,
        };
        if !is_generated {
            link(&old.folder.join(&name), &staging.join(&name))?;
        }
    }
    Ok(())
}

/// Gives a file, or all in a folder, a second name. Where the file system cannot, it is copied.
fn link(from: &Path, to: &Path) -> io::Result<()> {
    if from.symlink_metadata()?.is_dir() {
        fs::create_dir(to)?;
        for inner in from.read_dir()? {
            let name = inner?.file_name();
            link(&from.join(&name), &to.join(&name))?;
        }
    } else if fs::hard_link(from, to).is_err() {
        fs::copy(from, to)?;
    }
    Ok(())
}

fn put_in_place(staging: &Path, folder: &Path) -> io::Result<()> {
    if !folder.exists() {
        return fs::rename(staging, folder);
    }

    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, staging, CWD, folder, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }

    // Not every file system can exchange two folders. Between these steps there is no entry, and the original runs.
    let backup = backup_folder(folder);
    fs::rename(folder, &backup)?;
    if let Err(error) = fs::rename(staging, folder) {
        let _ = fs::rename(&backup, folder);
        return Err(error);
    }
    fs::remove_dir_all(backup)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(folder: &Path, adapter: &str) -> Entry {
        let description = format!(r#"{{"entry": {{"files": {{"{adapter}": ""}}}}}}"#);
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join(DESCRIPTION), description).unwrap();
        fs::write(folder.join(adapter), "code").unwrap();
        Entry::read(folder)
    }

    fn names(folder: &Path) -> Vec<String> {
        files::list(folder)
            .iter()
            .map(|path| files::name(path))
            .collect()
    }

    #[test]
    fn a_run_that_fails_changes_nothing_and_the_next_keeps_the_users_files() {
        let temporary = tempfile::tempdir().unwrap();
        let mut new = entry(&temporary.path().join("out"), "new.adapter.c");
        let library = temporary.path().join("library");
        let folder = library.join("variant");
        let old = entry(&folder, "old.adapter.c");
        fs::create_dir(folder.join("notes")).unwrap();
        for own in ["mine.adapter.c", "notes/review.md"] {
            fs::write(folder.join(own), "mine").unwrap();
        }

        // The last file cannot be written, as on a full disk.
        new.files.insert("z/unwritable".into(), String::new());
        assert!(replace(&folder, &new).is_err());
        assert_eq!(Entry::read(&folder).files, old.files);
        assert_eq!(names(&library), ["variant"]);
        new.files.pop_last();

        // This is what a run leaves that is killed at the worst moment.
        fs::rename(&folder, backup_folder(&folder)).unwrap();
        entry(&staging_folder(&folder), "half.adapter.c");
        replace(&folder, &new).unwrap();

        assert_eq!(names(&library), ["variant"]);
        assert_eq!(
            names(&folder),
            ["frozen.json", "mine.adapter.c", "new.adapter.c", "notes"]
        );
        assert_eq!(
            fs::read_to_string(folder.join("notes/review.md")).unwrap(),
            "mine"
        );
    }
}
