//! Finds the sources and the headers in a folder.

use facc_core::error::{Error, Fault};
use facc_core::toolchain::Language;
use std::path::{Path, PathBuf};

/// SQLite's amalgamation has 9 MB, and the largest trees have tens of thousands of files.
const MOST_BYTES: u64 = 64 << 20;
const MOST_FILES: usize = 200_000;
const MOST_DEPTH: usize = 64;

/// Whether the file is in assembly, Objective-C, CUDA or Fortran.
pub(super) fn is_foreign(file: &Path) -> bool {
    const ENDINGS: [&str; 11] = [
        "s", "sx", "asm", "nasm", "m", "mm", "cu", "f", "f77", "f90", "f95",
    ];
    file.extension().is_some_and(|ending| {
        ENDINGS
            .iter()
            .any(|known| ending.eq_ignore_ascii_case(known))
    })
}

#[derive(Default)]
pub(super) struct Tree {
    /// If it has none, its headers.
    pub sources: Vec<PathBuf>,
    pub headers: Vec<PathBuf>,
    /// The folders with headers and those above them, the shallowest first.
    pub includes: Vec<PathBuf>,
    /// What was left out, and why.
    pub skipped: Vec<String>,
    /// Sources in other languages that link with C.
    pub foreign: Vec<PathBuf>,
}

impl Tree {
    /// Hidden entries, links to folders, folders that tools have marked as caches, such as Cargo's, and those of
    /// `cargo facc emit` are left out.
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

    /// Tells whether there is a header in or under the folder.
    fn walk(&mut self, folder: &Path, depth: usize) -> Result<bool, String> {
        if depth > MOST_DEPTH {
            return Err(format!("its folders nest more than {MOST_DEPTH} deep"));
        }
        let mut entries = match folder.read_dir() {
            Ok(entries) => Vec::from_iter(entries.flatten()),
            Err(error) if depth == 0 => return Err(error.to_string()),
            Err(error) => {
                self.skipped
                    .push(format!("{} was skipped: {error}", folder.display()));
                return Ok(false);
            }
        };
        entries.sort_by_key(std::fs::DirEntry::file_name);
        let mut has_headers = false;
        for entry in entries
            .iter()
            .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
        {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                let is_output =
                    path.join("CACHEDIR.TAG").exists() || path.join("facc.json").exists();
                has_headers |= !is_output && self.walk(&path, depth + 1)?;
            } else if Language::of(&path).is_some() && path.is_file() {
                has_headers |= self.add(path)?;
            } else if is_foreign(&path) && path.extension().is_some_and(|ending| ending != "m") {
                // Beside signal processing in C, a `.m` file is MATLAB's.
                self.foreign.push(path);
            }
        }
        self.includes.extend(has_headers.then(|| folder.to_owned()));
        Ok(has_headers)
    }

    /// Tells whether it is a header.
    fn add(&mut self, file: PathBuf) -> Result<bool, String> {
        let is_header = file
            .extension()
            .is_some_and(|ending| ending.as_encoded_bytes().starts_with(b"h"));
        let problem = match file.metadata().map_or(0, |metadata| metadata.len()) {
            _ if self.sources.len() + self.headers.len() == MOST_FILES => {
                return Err(format!("it has more than {MOST_FILES} sources and headers"));
            }
            _ if file.to_str().is_none() => "its name is not UTF-8".into(),
            bytes if bytes > MOST_BYTES => format!("it is larger than {} MB", MOST_BYTES >> 20),
            _ => {
                if is_header {
                    &mut self.headers
                } else {
                    &mut self.sources
                }
                .push(file);
                return Ok(is_header);
            }
        };
        self.skipped
            .push(format!("{} was skipped: {problem}", file.display()));
        Ok(is_header)
    }
}
