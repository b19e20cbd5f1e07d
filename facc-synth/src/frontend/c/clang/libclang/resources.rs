//! Finds the headers that come with clang, such as `stddef.h`. Unlike the executable, libclang does not know where they lie.

use super::cursor::text;
use facc_core::toolchain;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// The folder for the loaded libclang's own version if that is installed, and otherwise the one that `clang` uses.
pub(in crate::frontend::c::clang) fn resource_folder(clang: &OsStr) -> Option<&'static Path> {
    static FOLDER: OnceLock<Option<PathBuf>> = OnceLock::new();
    FOLDER.get_or_init(|| find(clang)).as_deref()
}

fn find(clang: &OsStr) -> Option<PathBuf> {
    if let Some(folder) = beside_libclang() {
        return Some(folder);
    }
    let printed = toolchain::ask(Command::new(clang).arg("-print-resource-dir")).ok()?;
    Some(printed.trim().into())
}

fn beside_libclang() -> Option<PathBuf> {
    let library = clang_sys::get_library()?.path().to_owned();
    let description = text(ask!(clang_sys::clang_getClangVersion()));
    let (_, rest) = description.split_once("version ")?;
    let full_version = rest
        .split(|c: char| c != '.' && !c.is_ascii_digit())
        .next()?;
    // Since version 16 the folder is named by the major version alone.
    let major_version = full_version.split('.').next()?;

    for file in [library.clone(), library.canonicalize().ok()?] {
        for version in [full_version, major_version] {
            let folder = file.with_file_name("clang").join(version);
            if folder.join("include/stddef.h").is_file() {
                return Some(folder);
            }
        }
    }
    None
}
