//! Copies of the user's files, with text put in.
//!
//! Bytes are kept as they are, and no line moves, so `__FILE__`, `__LINE__` and strings stay the same. `copies` writes
//! the files so that they include what the originals do, and `check` has the user's preprocessor confirm that.

mod check;
mod copies;
mod manifest;

pub use manifest::PatchedUnit;

use crate::preprocess::{self, Output, SourceFile, StandardFolders};
use crate::toolchain::{self, Compilation, Source};
use copies::Spellings;
use std::ops::Range;
use std::path::Path;

/// One `#include` that the compiler has followed.
#[derive(Clone, Debug, PartialEq)]
pub struct Inclusion {
    /// The file that has the directive. Empty for the flag `-include`.
    pub from: String,
    pub included: String,
    /// The bytes of the directive.
    pub directive: Range<usize>,
}

/// Text to put before byte number `at` of a file.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Insertion {
    pub file: String,
    pub at: usize,
    pub text: String,
}

/// What is added to one unit.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Patch {
    /// The text before the unit's first line.
    pub before: String,
    pub insertions: Vec<Insertion>,
    /// The text after the unit's last line.
    pub after: String,
}

impl Patch {
    /// Adds another patch. Where both insert at one place, its text comes second.
    pub fn extend(&mut self, other: &Patch) {
        self.before += &other.before;
        self.insertions.extend_from_slice(&other.insertions);
        self.after += &other.after;
    }

    /// Gives the file to compile in place of `unit`. The copies are named after `stem`.
    ///
    /// Fails unless the unit's compiler preprocesses the copy to the original's tokens and this patch.
    pub fn write(
        &self,
        unit: &Compilation,
        inclusions: &[Inclusion],
        stem: &Path,
    ) -> Result<Source, String> {
        let file = toolchain::argument(&unit.file)
            .to_string_lossy()
            .into_owned();
        let original = preprocess::run(unit, &unit.source())?;
        let spellings = spellings(&Output::read(&original, &StandardFolders::of(unit))?)?;

        // The same files are written twice: first with marks around what is added, and then without.
        let mut source =
            copies::write(&check::marked(self), &file, inclusions, &spellings, stem)?.source;
        if source.added_prefix.is_some() && !maps_prefixes(unit) {
            source.added_prefix = None;
        }
        check::compare(&original, &preprocess::run(unit, &source)?, self)?;

        let copies = copies::write(self, &file, inclusions, &spellings, stem)?;
        manifest::write(stem, spellings.of(Path::new(&file)), &copies.files)?;
        Ok(source)
    }

    /// The headers that are copied with the unit.
    pub fn headers_to_copy<'p>(&'p self, inclusions: &'p [Inclusion]) -> Vec<&'p str> {
        copies::headers_to_copy(self, inclusions)
    }

    /// Writes a copy that only clang reads, to see what the added text means.
    pub fn write_unchecked(
        &self,
        unit: &str,
        inclusions: &[Inclusion],
        stem: &Path,
    ) -> Result<Source, String> {
        Ok(copies::write(self, unit, inclusions, &Spellings::default(), stem)?.source)
    }
}

/// Whether the unit's compiler has `-fmacro-prefix-map`. gcc before 8 and clang before 10 lack it, and the check then
/// shows whether it is missed.
fn maps_prefixes(unit: &Compilation) -> bool {
    let mut command = preprocess::without_outputs(unit).compiler.command();
    command.args(["-fmacro-prefix-map=a=b", "-E", "-w"]);
    command.args(["-x", unit.language.name(), "-"]);
    toolchain::attempt(&mut command).is_ok()
}

fn spellings(output: &Output) -> Result<Spellings, String> {
    let mut spellings = Spellings::default();
    for file in &output.files {
        if file.is_read {
            let source = SourceFile::read(&file.path)?;
            spellings.uses_base_file |= source.vocabulary.contains("__BASE_FILE__");
            spellings.names.insert(file.path.clone(), file.name.clone());
        }
    }
    Ok(spellings)
}

#[cfg(test)]
mod tests;
