//! Copies of the user's files, with text put in.
//!
//! Bytes are kept as they are, and no line moves, so `__FILE__`, `__LINE__` and strings stay the same. `copies` writes
//! the files so that they include what the originals do, and `check` has the user's preprocessor confirm that.

mod check;
mod copies;
mod manifest;

pub use manifest::PatchedUnit;

use crate::preprocess::{Output, SourceFile, StandardFolders};
use crate::toolchain::{Compilation, Source};
use crate::{preprocess, toolchain};
use copies::Spellings;
use std::ops::Range;
use std::path::Path;

#[derive(Clone, Debug, PartialEq)]
pub struct Inclusion {
    /// Empty if it is the flag `-include`.
    pub from: String,
    pub included: String,
    /// The bytes of the directive.
    pub directive: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Insertion {
    pub file: String,
    pub at: usize,
    pub text: String,
}

/// What is added to one unit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    pub before: String,
    pub insertions: Vec<Insertion>,
    pub after: String,
}

impl Patch {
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
        let mut marked = copies::write(&check::marked(self), &file, inclusions, &spellings, stem)?;
        marked.added_prefix.take_if(|_| !maps_prefixes(unit));
        check::compare(&original, &preprocess::run(unit, &marked)?, self)?;

        copies::write(self, &file, inclusions, &spellings, stem)?;
        manifest::write(
            stem,
            spellings.of(Path::new(&file)),
            copies::paths(self, inclusions, stem, &marked),
        )?;
        Ok(marked)
    }

    /// For a copy that only clang reads, to see what the added text means.
    pub fn write_unchecked(
        &self,
        unit: &str,
        inclusions: &[Inclusion],
        stem: &Path,
    ) -> Result<Source, String> {
        copies::write(self, unit, inclusions, &Spellings::default(), stem)
    }
}

/// Compilers before gcc 8 and clang 10 lack the flag. The check then shows whether it is missed.
fn maps_prefixes(unit: &Compilation) -> bool {
    let mut command = preprocess::without_outputs(unit).compiler.command();
    toolchain::attempt(command.args([
        "-fmacro-prefix-map=a=b",
        "-E",
        "-w",
        "-x",
        unit.language.name(),
        "-",
    ]))
    .is_ok()
}

fn spellings(output: &Output) -> Result<Spellings, String> {
    let mut spellings = Spellings::default();
    for file in output.files.iter().filter(|file| file.is_read) {
        spellings.uses_base_file |= SourceFile::read(&file.path)?
            .vocabulary
            .contains("__BASE_FILE__");
        spellings.names.insert(file.path.clone(), file.name.clone());
    }
    Ok(spellings)
}

#[cfg(test)]
mod tests;
