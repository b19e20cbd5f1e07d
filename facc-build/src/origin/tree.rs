//! Finds the sources and the headers in a folder.

use facc_core::error::{Error, Fault};
use facc_core::toolchain::Language;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

/// SQLite's amalgamation has 9 MB, and the largest trees have tens of thousands of files.
const MOST_BYTES: u64 = 64 << 20;
const MOST_FILES: usize = 200_000;
const MOST_DEPTH: usize = 64;

/// Whether the file is in assembly, Objective-C, CUDA or Fortran.
pub(super) fn is_foreign(file: &Path) -> bool {
    const EXTENSIONS: [&str; 11] = [
        "s", "sx", "asm", "nasm", "m", "mm", "cu", "f", "f77", "f90", "f95",
    ];
    let extension = file.extension().unwrap_or_default();
    EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// Whether a tool has marked the folder as a cache, as Cargo does, or `cargo facc emit` has written it.
fn is_output(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists() || folder.join("facc.json").exists()
}

fn is_header(file: &Path) -> bool {
    file.extension()
        .unwrap_or_default()
        .as_encoded_bytes()
        .starts_with(b"h")
}

/// Why a source or a header is left out, if it is.
fn problem_with(file: &Path) -> Option<String> {
    if file.to_str().is_none() {
        return Some("its name is not UTF-8".into());
    }
    if file.metadata().ok()?.len() > MOST_BYTES {
        return Some(format!("it is larger than {} MB", MOST_BYTES >> 20));
    }
    None
}

/// What a folder holds, with all that is under it.
#[derive(Default)]
pub(super) struct Tree {
    /// The files to compile. Those of a header-only library are its headers.
    pub sources: Vec<PathBuf>,
    headers: Vec<PathBuf>,
    /// The folders with headers and those above them, the shallowest first.
    pub includes: Vec<PathBuf>,
    /// What was left out, and why.
    pub skipped: Vec<String>,
    /// Sources in other languages that link with C.
    pub foreign: Vec<PathBuf>,
}

impl Tree {
    /// Walks `root`. Hidden entries, links to folders and the output of tools are left out.
    pub fn of(root: &Path) -> Result<Tree, Error> {
        let mut tree = Tree::default();
        tree.walk(root, 0).map_err(|problem| Fault::Tree {
            path: root.into(),
            problem,
        })?;
        tree.includes
            .sort_by_key(|folder| folder.components().count());
        if tree.sources.is_empty() {
            tree.sources = std::mem::take(&mut tree.headers);
        }
        Ok(tree)
    }

    /// Adds what is in `folder`. Tells whether there is a header in or under it.
    fn walk(&mut self, folder: &Path, depth: usize) -> Result<bool, String> {
        if depth > MOST_DEPTH {
            return Err(format!("its folders nest more than {MOST_DEPTH} deep"));
        }
        let mut entries: Vec<DirEntry> = match folder.read_dir() {
            Ok(entries) => entries.flatten().collect(),
            Err(error) if depth == 0 => return Err(error.to_string()),
            Err(error) => {
                self.skip(folder, &error.to_string());
                return Ok(false);
            }
        };
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        entries.sort_by_key(DirEntry::file_name);

        let mut has_headers = false;
        for entry in entries {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if !is_output(&path) {
                    has_headers |= self.walk(&path, depth + 1)?;
                }
            } else if Language::of(&path).is_some() && path.is_file() {
                has_headers |= is_header(&path);
                self.add(path)?;
            } else if is_foreign(&path) && path.extension() != Some("m".as_ref()) {
                // Beside signal processing in C, a `.m` file is MATLAB's.
                self.foreign.push(path);
            }
        }

        if has_headers {
            self.includes.push(folder.to_owned());
        }
        Ok(has_headers)
    }

    fn add(&mut self, file: PathBuf) -> Result<(), String> {
        if self.sources.len() + self.headers.len() == MOST_FILES {
            return Err(format!("it has more than {MOST_FILES} sources and headers"));
        }

        if let Some(problem) = problem_with(&file) {
            self.skip(&file, &problem);
        } else if is_header(&file) {
            self.headers.push(file);
        } else {
            self.sources.push(file);
        }
        Ok(())
    }

    fn skip(&mut self, path: &Path, problem: &str) {
        self.skipped
            .push(format!("{} was skipped: {problem}", path.display()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use facc_core::scratch::Scratch;

    #[test]
    fn a_tree_has_its_sources_in_order_and_the_folders_of_its_headers() {
        let scratch = Scratch::new("tree");
        let files = "src/b.c src/a.cpp src/fast.S src/plot.m include/dsp/fft.h .git/x.c target/CACHEDIR.TAG target/y.c";
        for file in files.split(' ') {
            scratch.write(file, "");
        }
        let root = &scratch.0;

        let tree = Tree::of(root).unwrap();
        assert_eq!(tree.sources, [root.join("src/a.cpp"), root.join("src/b.c")]);
        assert_eq!(tree.foreign, [root.join("src/fast.S")]);
        assert_eq!(
            tree.includes,
            [root.clone(), root.join("include"), root.join("include/dsp")]
        );

        let header_only = Tree::of(&root.join("include")).unwrap();
        assert_eq!(header_only.sources, [root.join("include/dsp/fft.h")]);
    }
}
