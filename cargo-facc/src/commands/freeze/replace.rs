//! Replaces an entry in one step, so that a run that is killed or fills the disk leaves the old one or the new one.
//!
//! The new entry is drafted in a hidden folder beside the old, which builds pass over. The user's own files are linked
//! into the draft, so they are in the visible folder at all times.

use super::entry::{DESCRIPTION, Entry};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

fn hidden(folder: &Path, ending: &str) -> PathBuf {
    folder.with_file_name(format!(
        ".{}.{ending}",
        folder.file_name().unwrap_or_default().display()
    ))
}

pub fn replace(folder: &Path, new: &Entry) -> io::Result<()> {
    let folder = &folder.canonicalize().unwrap_or_else(|_| folder.into());
    let (draft, aside) = (hidden(folder, "new"), hidden(folder, "old"));

    // What a killed run has left.
    if aside.exists() && !folder.exists() {
        fs::rename(&aside, folder)?;
    }
    for leftover in [&draft, &aside]
        .into_iter()
        .filter(|leftover| leftover.exists())
    {
        fs::remove_dir_all(leftover)?;
    }

    let old = Entry::read(folder);
    if old.files == new.files {
        return Ok(());
    }
    let outcome =
        write_draft(&draft, new, &old).and_then(|()| put_in_place(&draft, folder, &aside));

    // After an exchange this is the old entry.
    let _ = fs::remove_dir_all(&draft);
    outcome
}

fn write_draft(draft: &Path, new: &Entry, old: &Entry) -> io::Result<()> {
    fs::create_dir_all(draft)?;
    for (name, text) in &new.files {
        let mut file = File::create(draft.join(name))?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
    }
    if !old.folder.exists() {
        return Ok(());
    }

    for other in old.folder.read_dir()? {
        let name = other?.file_name();
        if !name
            .to_str()
            .is_some_and(|name| old.files.contains_key(name) || new.files.contains_key(name))
        {
            link(&old.folder.join(&name), &draft.join(&name))?;
        }
    }
    Ok(())
}

/// Gives a file, or all in a folder, a second name. Where the file system cannot, it is copied.
fn link(from: &Path, to: &Path) -> io::Result<()> {
    if !from.symlink_metadata()?.is_dir() {
        return fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop));
    }

    fs::create_dir(to)?;
    for inner in from.read_dir()? {
        let name = inner?.file_name();
        link(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

fn put_in_place(draft: &Path, folder: &Path, aside: &Path) -> io::Result<()> {
    if !folder.exists() {
        return fs::rename(draft, folder);
    }

    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, draft, CWD, folder, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }

    // Not every file system can exchange two folders. Between these steps there is no entry, and the original runs.
    fs::rename(folder, aside)?;
    fs::rename(draft, folder).inspect_err(|_| drop(fs::rename(aside, folder)))?;
    fs::remove_dir_all(aside)
}

/// The description goes last, so that the next run still knows the rest. A folder with files of the user's stays.
pub fn remove(entry: &Entry) -> io::Result<()> {
    for name in entry.files.keys().filter(|name| *name != DESCRIPTION) {
        fs::remove_file(entry.folder.join(name))?;
    }
    fs::remove_file(entry.folder.join(DESCRIPTION))?;
    let _ = fs::remove_dir(&entry.folder);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(folder: &Path, adapter: &str) -> Entry {
        fs::create_dir_all(folder).unwrap();
        fs::write(
            folder.join(DESCRIPTION),
            format!(r#"{{"entry": {{"files": {{"{adapter}": ""}}}}}}"#),
        )
        .unwrap();
        fs::write(folder.join(adapter), "code").unwrap();
        Entry::read(folder)
    }

    fn names(folder: &Path) -> Vec<String> {
        let mut names = Vec::from_iter(
            folder
                .read_dir()
                .unwrap()
                .map(|it| it.unwrap().file_name().into_string().unwrap()),
        );
        names.sort();
        names
    }

    #[test]
    fn a_run_that_fails_changes_nothing_and_the_next_keeps_the_users_files() {
        let temporary = tempfile::tempdir().unwrap();
        let (library, mut new) = (
            temporary.path().join("library"),
            entry(&temporary.path().join("out"), "new.adapter.c"),
        );
        let folder = library.join("variant");
        let old = entry(&folder, "old.adapter.c");
        fs::create_dir(folder.join("notes")).unwrap();
        for own in ["mine.adapter.c", "notes/review.md"] {
            fs::write(folder.join(own), "mine").unwrap();
        }

        // The last file cannot be written, as on a full disk.
        new.files.insert("z/unwritable".into(), String::new());
        assert!(replace(&folder, &new).is_err());
        assert_eq!(
            (Entry::read(&folder).files, names(&library)),
            (old.files, vec!["variant".into()])
        );
        new.files.pop_last();

        // As a run leaves it that is killed at the worst moment.
        fs::rename(&folder, hidden(&folder, "old")).unwrap();
        entry(&hidden(&folder, "new"), "half.adapter.c");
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
