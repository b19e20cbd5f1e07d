//! Paths as from the emitted folder, so that the project can be moved.

use anyhow::{Context, Result};
use std::path::{self, Component, Path, PathBuf};

/// Without `.` and `..`, as CMake spells it. Links are not followed.
pub fn normal(path: &Path) -> PathBuf {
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

fn between(folder: &Path, file: &Path) -> PathBuf {
    let shared = folder
        .components()
        .zip(file.components())
        .take_while(|(a, b)| a == b)
        .count();
    let up = folder
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir);
    up.chain(file.components().skip(shared)).collect()
}

/// Both must exist.
pub fn from_folder(folder: &Path, file: &Path) -> Result<String> {
    let real = |path: &Path| {
        path.canonicalize()
            .with_context(|| format!("cannot find {}", path.display()))
    };
    let mut path = between(&normal(folder), &normal(file));
    // Out of a link to a folder, `..` leads somewhere else.
    if folder.join(&path).canonicalize().ok() != Some(real(file)?) {
        path = between(&real(folder)?, &real(file)?);
    }
    let name = path.to_str().with_context(|| {
        format!(
            "the name of {} is not UTF-8\nhelp: rename it",
            file.display()
        )
    })?;
    Ok(name.to_owned())
}
