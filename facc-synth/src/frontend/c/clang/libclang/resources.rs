//! Finds the headers that come with clang, such as `stddef.h`. Unlike the executable, libclang does not know where it lies.

use super::cursor::text;
use facc_core::toolchain;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// That of the loaded libclang's own version if it is installed, and otherwise that of the executable `clang`.
pub(in crate::frontend::c::clang) fn resource_folder(clang: &OsStr) -> Option<&'static Path> {
    static FOLDER: OnceLock<Option<PathBuf>> = OnceLock::new();
    let of_executable = || {
        Some(
            toolchain::ask(Command::new(clang).arg("-print-resource-dir"))
                .ok()?
                .trim()
                .into(),
        )
    };
    FOLDER
        .get_or_init(|| beside_libclang().or_else(of_executable))
        .as_deref()
}

fn beside_libclang() -> Option<PathBuf> {
    let library = clang_sys::get_library()?.path().to_owned();
    let description = text(ask!(clang_sys::clang_getClangVersion()));
    let whole = description
        .split_once("version ")?
        .1
        .split(|c: char| c != '.' && !c.is_ascii_digit())
        .next()?;

    // Since version 16 the folder is named by the major version alone.
    for file in [library.clone(), library.canonicalize().ok()?] {
        for version in [whole, whole.split('.').next()?] {
            let folder = file.with_file_name("clang").join(version);
            if folder.join("include/stddef.h").is_file() {
                return Some(folder);
            }
        }
    }
    None
}
