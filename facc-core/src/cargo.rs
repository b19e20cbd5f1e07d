//! Tells Cargo what to watch, and the user what went amiss.

use crate::env::Environment;
use crate::text;
use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Files under `out_dir` are left out: the build script writes them, so they always look new.
pub fn watch(files: impl IntoIterator<Item = PathBuf>, out_dir: &Path) {
    let files: HashSet<OsString> = files.into_iter().map(PathBuf::into_os_string).collect();
    let outside = files
        .iter()
        .map(Path::new)
        .filter(|file| !file.starts_with(out_dir) && file.exists());
    for name in outside.map(printable).collect::<BTreeSet<_>>() {
        println!("cargo:rerun-if-changed={name}");
    }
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
            let _ = await_file(path, &work.join("watch"));
            Ok(None)
        }
        read => {
            watch([path.to_owned()], &environment.out_dir);
            Ok(Some(String::from_utf8_lossy(&read?).into()))
        }
    }
}

/// Cargo runs a script at every build if a file that it watches is missing. In a watched folder it passes
/// over a link that leads nowhere, and sees the link once it does.
#[cfg(unix)]
fn await_file(path: &Path, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    std::os::unix::fs::symlink(path, folder.join(path.file_name().unwrap_or_default()))?;
    fs::File::open(folder)?.set_modified(std::time::UNIX_EPOCH)?;
    if let Some(name) = folder.to_str().filter(|name| *name == text::one_line(name)) {
        println!("cargo:rerun-if-changed={name}");
    }
    Ok(())
}

#[cfg(not(unix))]
fn await_file(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// A directive is one trimmed line, so a name that would not survive is watched through its folder.
pub fn printable(file: &Path) -> String {
    let names = file.ancestors().filter_map(Path::to_str);
    let name = names
        .into_iter()
        .find(|name| *name == text::one_line(name).trim());
    name.filter(|name| !name.is_empty())
        .unwrap_or(".")
        .to_owned()
}

pub fn warn(message: &str) {
    println!("cargo:warning=facc: {}", text::one_line(message));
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
