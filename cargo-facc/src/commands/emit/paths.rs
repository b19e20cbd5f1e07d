//! Makes paths relative to the emitted folder, so that the project can be moved.

use anyhow::{Context, Result, bail};
use std::path::{self, Component, Path, PathBuf};

/// Makes a path absolute and removes `.` and `..`, as CMake does. Links are not followed.
pub fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path::absolute(path).unwrap_or_default().components() {
        if component == Component::ParentDir {
            normal.pop();
        } else {
            normal.push(component);
        }
    }
    normal
}

/// The path that leads from `folder` to `file`. Both must exist.
pub fn relative(folder: &Path, file: &Path) -> Result<String> {
    let real_file = resolve(file)?;
    let mut path = between(&normalise(folder), &normalise(file));

    // Out of a link to a folder, `..` leads somewhere else.
    if resolve(&folder.join(&path)).ok().as_ref() != Some(&real_file) {
        path = between(&resolve(folder)?, &real_file);
    }

    match path.to_str() {
        Some(path) => Ok(path.into()),
        None => bail!(
            "the name of {} is not UTF-8\nhelp: rename it",
            file.display()
        ),
    }
}

fn resolve(path: &Path) -> Result<PathBuf> {
    path.canonicalize()
        .with_context(|| format!("cannot find {}", path.display()))
}

fn between(folder: &Path, file: &Path) -> PathBuf {
    let pairs = folder.components().zip(file.components());
    let shared = pairs.take_while(|(a, b)| a == b).count();

    let mut path = PathBuf::new();
    for _ in folder.components().skip(shared) {
        path.push("..");
    }
    path.extend(file.components().skip(shared));
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_climbs_only_to_the_shared_folder() {
        let cases = [
            ("/p/out", "/p/src/fft.c", "../src/fft.c"),
            ("/p", "/p/fft.c", "fft.c"),
            ("/p/a/b", "/q/fft.c", "../../../q/fft.c"),
            ("/p/x/../out/.", "/p/./fft.c", "../fft.c"),
        ];
        for (folder, file, wanted) in cases {
            let path = between(&normalise(folder.as_ref()), &normalise(file.as_ref()));
            assert_eq!(path, Path::new(wanted));
        }
    }
}
