//! Makes the archive, and tells Cargo what to link and what to watch.

use crate::error::{Error, Fault};
use crate::toolchain::{self, Source, Toolchain};
use crate::{parallel, text};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Compiles each file as it is.
pub(crate) fn originals(
    tools: &Toolchain,
    files: &[PathBuf],
    folder: &Path,
    jobs: usize,
) -> Result<Vec<PathBuf>, Error> {
    let compile = |(index, path): (usize, &PathBuf)| {
        let object = folder.join(format!("original{index}.o"));
        match tools.compile(&Source::plain(path), &object) {
            Ok(()) => Ok(object),
            Err(message) => Err(Fault::Compile { path: path.clone(), message }.into()),
        }
    };
    parallel::map(jobs, files.iter().enumerate().collect(), compile).into_iter().collect()
}

pub(crate) fn archive(library: &str, objects: &[PathBuf]) -> Result<(), Error> {
    toolchain::quiet_build()
        .objects(objects)
        .try_compile(library)
        .map_err(|error| Fault::Tool(error.to_string()).into())
}

/// Files under `out_dir` are left out: the build script writes them, so they always look new.
pub(crate) fn watch(files: impl IntoIterator<Item = PathBuf>, out_dir: &Path) {
    let outside = files.into_iter().filter(|file| !file.starts_with(out_dir) && file.exists());
    for name in outside.map(|file| printable(&file)).collect::<BTreeSet<_>>() {
        println!("cargo:rerun-if-changed={name}");
    }
}

/// A directive is one trimmed line, so a name that would not survive is watched through its folder.
fn printable(file: &Path) -> String {
    let names = file.ancestors().filter_map(Path::to_str);
    let name = names.into_iter().find(|name| *name == text::one_line(name).trim());
    name.filter(|name| !name.is_empty()).unwrap_or(".").to_owned()
}

pub(crate) fn warn(message: &str) {
    println!("cargo:warning=facc: {}", text::one_line(message));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_cannot_add_a_directive() {
        assert_eq!(printable(Path::new("vendor/a\ncargo:rustc-link-lib=evil/fft.c")), "vendor");
        assert_eq!(printable(Path::new("a\nb.c")), ".");
        assert_eq!(printable(Path::new("my dir/fft.c")), "my dir/fft.c");
    }
}
