//! Finds out whether a library can be built on FFTW in the place of its own FFT, so that the report can offer the layer.
//!
//! Such code is not compiled, being in a branch that is left out or in a file of its own. So this reads the text of
//! the files that lie beside the sources.

use super::names;
use facc_core::originals::Originals;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// A larger file is not read.
const MOST_BYTES: u64 = 1 << 20;

/// A note for the report, if a file makes plans that the layer provides.
pub(crate) fn note(originals: &Originals) -> Option<String> {
    for file in files_beside_sources(originals) {
        if !file
            .metadata()
            .is_ok_and(|it| it.is_file() && it.len() <= MOST_BYTES)
        {
            continue;
        }
        if let Some(note) = note_on(&file, &fs::read(&file).unwrap_or_default()) {
            return Some(note);
        }
    }
    None
}

fn files_beside_sources(originals: &Originals) -> BTreeSet<PathBuf> {
    let mut folders = BTreeSet::new();
    for unit in &originals.units {
        folders.extend(unit.file.parent());
    }

    let mut files = BTreeSet::new();
    for folder in folders {
        let entries = fs::read_dir(Path::new(".").join(folder));
        for entry in entries.into_iter().flatten().flatten() {
            let file = folder.join(entry.file_name());
            if is_code(&file) {
                files.insert(file);
            }
        }
    }
    files
}

fn is_code(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    let is_fftw_header = file.ends_with("fftw3.h");
    !is_fftw_header
        && ["c", "cc", "cpp", "cxx", "h", "hpp"]
            .iter()
            .any(|it| extension == *it)
}

fn note_on(file: &Path, bytes: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(bytes);
    // A program beside the library, such as a benchmark, is no part of it.
    if text.contains(" main(") || text.contains("\nmain(") {
        return None;
    }

    let mut first_plan = None;
    let mut lacking = BTreeSet::new();
    for (at, _) in text.match_indices("fftw") {
        let word = text[at..]
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .next()?;

        if names::is_provided(word) && word.contains("_plan_") && !word.ends_with("threads") {
            first_plan = first_plan.or(Some(at));
        } else if !names::is_provided(word) && names::is_of_fftw(word) {
            lacking.insert(format!("`{word}`"));
        }
    }

    let line = text[..first_plan?].matches('\n').count() + 1;
    let mut note = format!(
        "{}:{line} can call FFTW: if you select that code and add `.fftw_api()`, it runs on FACC's back end",
        file.display()
    );
    if !lacking.is_empty() {
        let lacking: Vec<String> = lacking.into_iter().collect();
        note += &format!(", provided that it does without {}", lacking.join(", "));
    }
    Some(note)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layer_is_offered_only_for_a_plan_that_it_provides() {
        let note = |text: &str| note_on(Path::new("a.c"), text.as_bytes());
        assert_eq!(note("fftwl_plan p = fftwl_plan_dft_1d(n);"), None);
        assert_eq!(note("fftwf_plan p = fftwf_plan_guru64_dft(n);"), None);
        assert_eq!(note("int main() { fftwf_plan_dft_1d(n); }"), None);

        let plain = note("fftwf_plan p;\np = fftw_plan_r2r_1d(n);").unwrap();
        assert!(
            plain.starts_with("a.c:2 can") && plain.ends_with("back end"),
            "{plain}"
        );
        let wise = note("fftwf_import_wisdom(); fftwf_plan_dft_1d(n);").unwrap();
        assert!(wise.ends_with("without `fftwf_import_wisdom`"), "{wise}");
    }
}
