//! A folder of C as a list of libraries: each `.c` file is one, and so is each subfolder.
//!
//! Comments that start a line configure the build: `// define: NAME VALUE`, `// hint: FUNCTION HINT`,
//! `// size: POINTS`, `// example: FILE`, `// fixed point` and `// everywhere`. Loops that sum are replaced only
//! with `// sums` or `// sums in any order`.
//!
//! If the variable `FACC_CASES` is set, only the cases that it names count.

use std::path::{Path, PathBuf};

pub struct Case {
    pub name: String,
    pub files: Vec<PathBuf>,
    /// The comments of all its files, without their slashes.
    pub comments: Vec<String>,
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing = folder
        .read_dir()
        .unwrap_or_else(|error| panic!("cannot list {}: {error}", folder.display()));
    let mut paths: Vec<PathBuf> = listing.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub fn cases(folder: &Path) -> Vec<Case> {
    let case = |path: PathBuf| {
        let mut files = if path.is_dir() {
            entries(&path)
        } else {
            vec![path.clone()]
        };
        files.retain(|file| {
            file.extension()
                .is_some_and(|extension| extension == "c" || extension == "cpp")
        });
        let text: Vec<u8> = files
            .iter()
            .flat_map(|file| std::fs::read(file).unwrap_or_default())
            .collect();
        let comments = String::from_utf8_lossy(&text)
            .lines()
            .filter_map(|line| line.strip_prefix("// "))
            .map(str::to_owned)
            .collect();
        let name = path
            .file_stem()?
            .to_string_lossy()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        (!files.is_empty()).then_some(Case {
            name,
            files,
            comments,
        })
    };
    let mut all: Vec<Case> = entries(folder).into_iter().filter_map(case).collect();
    if let Ok(names) = std::env::var("FACC_CASES") {
        all.retain(|case| names.split_whitespace().any(|name| name == case.name));
    }
    all
}

impl Case {
    /// The first word and the rest of each comment that starts with `key:`.
    pub fn settings(&self, key: &str) -> impl Iterator<Item = (&str, &str)> {
        let values = self
            .comments
            .iter()
            .filter_map(move |comment| comment.strip_prefix(key)?.strip_prefix(": "));
        values.map(|value| value.split_once(' ').unwrap_or((value, "")))
    }
}
