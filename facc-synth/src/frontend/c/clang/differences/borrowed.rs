//! Lends clang the standard headers that only the user's compiler has, such as gcc's `omp.h` and `quadmath.h`.
//!
//! Their whole folder cannot go on clang's include path: clang's own `stdatomic.h` and others would go on into gcc's
//! files of the same names, which it cannot compile. So each missing header gets a file that forwards to it.

use facc_core::error;
use facc_core::preprocess::{Output, SourceFile, StandardFolders};
use std::path::{Component, Path, PathBuf};

/// gcc lets this attribute name the function that frees the block. That only serves warnings, and clang refuses it.
const BEFORE: &str = "#pragma push_macro(\"__malloc__\")\n#define __malloc__(...) __malloc__\n";
const AFTER: &str = "#pragma pop_macro(\"__malloc__\")\n";

/// The header that `#include <name>` finds among these folders.
///
/// A name with `..` or a root has none, since a file that stands in for it would lie outside FACC's folder.
pub(super) fn find(name: &str, standard: &StandardFolders) -> Option<PathBuf> {
    let mut components = Path::new(name).components();
    if !components.all(|part| matches!(part, Component::Normal(_))) {
        return None;
    }
    let mut paths = standard.0.iter().map(|folder| folder.join(name));
    paths.find(|path| path.is_file())
}

/// Writes a file into `folder` for each header that the project includes and clang lacks. Tells whether there was one.
pub(super) fn lend(
    user: &Output,
    of_user: &StandardFolders,
    of_clang: &StandardFolders,
    folder: &Path,
) -> bool {
    let mut has_lent = false;
    for file in &user.files {
        let Ok(source) = SourceFile::read(&file.path) else {
            continue;
        };
        for name in &source.included {
            if find(name, of_clang).is_none()
                && let Some(header) = find(name, of_user)
            {
                let text = format!("{BEFORE}#include \"{}\"\n{AFTER}", header.display());
                has_lent |= error::write(&folder.join(name), text).is_ok();
            }
        }
    }
    has_lent
}
