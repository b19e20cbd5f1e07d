//! Finds code that the user's compiler sees and clang does not, such as behind `#ifndef __clang__`
//! or `#ifdef __OPTIMIZE__`. The static layer has not read such code.

use super::{Signature, clang_flags};
use crate::pipeline::Job;
use crate::reason::Location;
use crate::toolchain::{self, Source};
use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

/// For each function, the first line of its body where the two compilers' conditionals part ways.
///
/// A body is compared by the identifiers in it after preprocessing, leaving out those that are
/// reserved: the system's own macros differ between compilers, and those are trusted.
pub(crate) fn first_difference(job: &Job, file: &Path, functions: &[Signature]) -> Vec<Option<Location>> {
    let mut clang = Command::new(&job.environment.clang);
    clang.args(clang_flags(job)).arg(toolchain::argument(file));
    let [ours, theirs] = [clang, job.tools.user(&Source::plain(file))].map(|mut command| {
        String::from_utf8_lossy(&toolchain::run(command.arg("-E")).unwrap_or_default()).into_owned()
    });
    let (ours, theirs) = (lines_by_file(&ours), lines_by_file(&theirs));
    let differs = |function: &Signature| {
        let key = Path::new(&function.file).file_name()?.to_str()?;
        let known: Vec<&str> = words(ours.get(key)?, function).map(|(_, word)| word).collect();
        let (line, _) = words(theirs.get(key)?, function).find(|(_, word)| !known.contains(word))?;
        Some(Location { file: function.file.clone(), line })
    };
    functions.iter().map(differs).collect()
}
