//! Adapts the patched copies of the user's files to lie in the emitted folder.

use super::{Files, paths};
use crate::system::files;
use anyhow::{Result, bail};
use facc_build::standalone::{Outcome, PatchedUnit};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// For each copy that is compiled, by its name, the source that it takes the place of.
pub type Replaced = BTreeMap<String, String>;

#[derive(Default)]
pub struct Copies {
    pub files: Files,
    pub replaced: Replaced,
}

impl Copies {
    pub fn of(outcome: &Outcome, out: &Path) -> Result<Copies> {
        let mut copies = Copies::default();
        for unit in &outcome.patched {
            for header in &unit.headers {
                let text = relocate(header, unit, out, &outcome.inputs)?;
                copies.files.insert(header_name(header), text);
            }

            let text = relocate(&unit.copy, unit, out, &outcome.inputs)?;
            copies.files.insert(source_name(unit), text);
            copies
                .replaced
                .insert(source_name(unit), unit.original.clone());
        }
        Ok(copies)
    }
}

/// The user compiles every `*.c` in the folder, so the copy of a header must have another ending.
fn header_name(copy: &Path) -> String {
    files::name(&copy.with_extension("inc"))
}

/// The copy `STEM-0.c` of `src/fft.cpp` becomes `STEM-fft.cpp`, since compilers tell the language by the ending.
fn source_name(unit: &PatchedUnit) -> String {
    let mut original = PathBuf::from(&unit.original);
    // A header that is compiled itself must now look like a source.
    match original.extension().unwrap_or_default().to_str() {
        Some("h") => original = original.with_extension("c"),
        Some("hh" | "hpp" | "hxx") => original = original.with_extension("cpp"),
        _ => {}
    }

    let copy = files::name(&unit.copy);
    let stem = copy.strip_suffix("0.c").unwrap_or(&copy);
    format!("{stem}{}", files::name(&original)).replace('\\', "_")
}

/// Reads one of a unit's copies, and makes its `#include` lines work from `out`. `inputs` are the files that the sources read.
fn relocate(copy: &Path, unit: &PatchedUnit, out: &Path, inputs: &[PathBuf]) -> Result<Vec<u8>> {
    let mut text = with_relative_headers(&fs::read(copy)?, out, inputs)?;
    for header in &unit.headers {
        let old = format!("\"{}\"", files::name(header));
        let new = format!("\"{}\"", header_name(header));
        while let Some(start) = find(&text, old.as_bytes()) {
            text.splice(start..start + old.len(), new.bytes());
        }
    }
    Ok(text)
}

/// A copy names the headers beside its original by their absolute paths. This makes those relative to `out`.
///
/// The user's files need not be UTF-8, so it works on bytes.
fn with_relative_headers(copy: &[u8], out: &Path, inputs: &[PathBuf]) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    for line in copy.split_inclusive(|byte| *byte == b'\n') {
        // Every second piece is the inside of a pair of quotes.
        let mut pieces: Vec<Vec<u8>> = line.split(|byte| *byte == b'"').map(Vec::from).collect();
        if pieces[0].contains(&b'#') && find(&pieces[0], b"include").is_some() {
            for piece in pieces.iter_mut().skip(1).step_by(2) {
                let header = Path::new(str::from_utf8(piece).unwrap_or_default());
                if header.is_absolute() && header.is_file() {
                    *piece = paths::relative(out, header)?.into();
                } else {
                    check_not_hidden(header, out, inputs)?;
                }
            }
        }
        text.extend(pieces.join(&b'"'));
    }
    Ok(text)
}

/// A compiler looks for a quoted `header` beside the copy first. This fails if `out` has one, and the sources read another.
fn check_not_hidden(header: &Path, out: &Path, inputs: &[PathBuf]) -> Result<()> {
    let Ok(beside) = out.join(header).canonicalize() else {
        return Ok(());
    };

    for input in inputs {
        if input.file_name() == header.file_name()
            && let Ok(real) = input.canonicalize()
            && real != beside
        {
            bail!(
                "a copy in {} would include {} in place of {}\nhelp: name another folder with --out",
                out.display(),
                beside.display(),
                input.display()
            );
        }
    }
    Ok(())
}

fn find(text: &[u8], part: &[u8]) -> Option<usize> {
    text.windows(part.len()).position(|window| window == part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_named_after_its_original() {
        let cases = [
            ("src/fft.c", "unit-fft.c"),
            ("fft.cc", "unit-fft.cc"),
            ("fft.h", "unit-fft.c"),
            ("a\\b.hpp", "unit-a_b.cpp"),
        ];
        for (original, wanted) in cases {
            let unit = PatchedUnit {
                original: original.into(),
                copy: "patched/unit-0.c".into(),
                headers: Vec::new(),
            };
            assert_eq!(source_name(&unit), wanted);
        }
    }

    #[test]
    fn a_header_in_the_folder_must_not_hide_the_one_that_the_source_finds() {
        const COPY: &[u8] = b"#include \"config.h\"\n";
        let out = tempfile::tempdir().unwrap();
        let generated = tempfile::tempdir().unwrap();
        let beside = [out.path().join("config.h")];
        let elsewhere = [generated.path().join("config.h")];

        fs::write(&elsewhere[0], "").unwrap();
        assert_eq!(
            with_relative_headers(COPY, out.path(), &elsewhere).unwrap(),
            COPY
        );

        fs::write(&beside[0], "").unwrap();
        assert!(with_relative_headers(COPY, out.path(), &beside).is_ok());
        let error = with_relative_headers(COPY, out.path(), &elsewhere).unwrap_err();
        assert!(error.to_string().contains("in place of"));
    }
}
