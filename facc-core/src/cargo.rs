//! Tells Cargo what to watch, and the user what went amiss. Outside a build script nothing is printed.

use crate::env::Environment;
use crate::text;
use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Prints one instruction to Cargo, such as `rustc-env=NAME=value`.
pub fn directive(text: &str, environment: &Environment) {
    if environment.is_build_script() {
        println!("cargo:{text}");
    }
}

pub fn warn(message: &str, environment: &Environment) {
    directive(
        &format!("warning=facc: {}", text::one_line(message)),
        environment,
    );
}

/// Has Cargo run the build script again when one of these files changes.
///
/// Missing files and those under `OUT_DIR` are left out, since to Cargo they would always look new.
pub fn watch(files: impl IntoIterator<Item = PathBuf>, environment: &Environment) {
    // Most headers are named many times, and a string hashes faster than a path.
    let files: HashSet<OsString> = files.into_iter().map(PathBuf::into_os_string).collect();

    let mut names = BTreeSet::new();
    for file in files.iter().map(Path::new) {
        if !file.starts_with(&environment.out_dir) && file.exists() {
            names.insert(printable(file));
        }
    }
    for name in names {
        directive(&format!("rerun-if-changed={name}"), environment);
    }
}

/// Has Cargo watch `path` even if it is missing, in which case Cargo runs the script at every build.
pub fn watch_even_if_missing(path: &Path, environment: &Environment) {
    directive(
        &format!("rerun-if-changed={}", printable(path)),
        environment,
    );
}

/// Reads a file that the package need not have, and has Cargo watch for it. `work` is a folder of this build's own.
pub fn read_optional(
    path: &Path,
    environment: &Environment,
    work: &Path,
) -> io::Result<Option<String>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            // Without the watch the build is right, and a new file is only seen at its next run.
            let _ = await_file(path, &work.join("watch"), environment);
            Ok(None)
        }
        read => {
            watch([path.to_owned()], environment);
            Ok(Some(String::from_utf8_lossy(&read?).into()))
        }
    }
}

/// Has Cargo run the build script again once `path` exists, by means of a link to it in `folder`.
///
/// Cargo runs a script at every build if a file that it watches is missing. In a watched folder it passes
/// over a link that leads nowhere, and sees the link once it does.
#[cfg(unix)]
fn await_file(path: &Path, folder: &Path, environment: &Environment) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    std::os::unix::fs::symlink(path, folder.join(path.file_name().unwrap_or_default()))?;
    fs::File::open(folder)?.set_modified(std::time::UNIX_EPOCH)?;

    if let Some(name) = folder.to_str().filter(|name| *name == text::one_line(name)) {
        directive(&format!("rerun-if-changed={name}"), environment);
    }
    Ok(())
}

#[cfg(not(unix))]
fn await_file(_: &Path, _: &Path, _: &Environment) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// The name by which Cargo is told to watch `file`.
///
/// A directive is one trimmed line, so a name that would not survive that is replaced by its folder's.
pub fn printable(file: &Path) -> String {
    let mut names = file.ancestors().filter_map(Path::to_str);
    match names.find(|name| *name == text::one_line(name).trim()) {
        None | Some("") => ".".to_owned(),
        Some(name) => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_cannot_add_a_directive() {
        assert_eq!(
            printable(Path::new("vendor/a\ncargo:rustc-link-lib=evil/fft.c")),
            "vendor"
        );
        assert_eq!(printable(Path::new("a\nb.c")), ".");
        assert_eq!(printable(Path::new("my dir/fft.c")), "my dir/fft.c");
    }
}
