//! Has one process of clang read several units, since starting it takes longer than reading an ordinary file of C.
//!
//! The driver starts a process for each file that it is given. Files that are passed with `-Xclang` go past it, and the
//! front end reads those in turn, each from a fresh start.

use super::{EMIT_IR, clang_flags, plain_clang_flags};
use facc_core::preprocess::FIXED_TIME;
use facc_core::request::Request;
use facc_core::toolchain::{self, Compilation, Language};
use std::process::Command;

/// More would save little, and leave a core idle at the end.
const MOST_UNITS: usize = 12;
/// With fewer units than this, each core is better given its own.
const FEWEST_UNITS: usize = 16;

/// The second line of what the preprocessor prints for a file.
const PREPROCESSED_START: &str = "\n# 1 \"<built-in>\" 1\n";
const IR_START: &str = "\nsource_filename = ";

/// Divides a library's units, by their numbers, into runs that one process can read.
pub(crate) fn batches(request: &Request) -> Vec<Vec<usize>> {
    let units = request.units();
    let mut batches: Vec<Vec<usize>> = Vec::new();
    let mut last_flags = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        let flags = plain_clang_flags(request, unit);
        let can_join =
            units.len() >= FEWEST_UNITS && unit.language == Language::C && flags == last_flags;
        match batches.last_mut() {
            Some(batch) if can_join && batch.len() < MOST_UNITS => batch.push(index),
            _ => batches.push(vec![index]),
        }
        last_flags = flags;
    }
    batches
}

/// What clang's preprocessor makes of each unit of a batch. `None` if the units must be read one by one.
pub(super) fn preprocess(request: &Request, units: &[&Compilation]) -> Option<Vec<String>> {
    let mut command = Command::new(&request.environment.clang);
    command.args(plain_clang_flags(request, units.first()?));
    command.args(["-E", "-w", "-dD"]).args(FIXED_TIME);
    run(command, units, PREPROCESSED_START)
}

/// The unoptimised IR of each unit of a batch. `None` if the units must be read one by one.
pub(crate) fn lower_all(
    request: &Request,
    units: &[&Compilation],
    flags: &[&str],
) -> Option<Vec<String>> {
    let shared = clang_flags(request, units.first()?);
    if units.iter().any(|it| clang_flags(request, it) != shared) {
        return None;
    }

    let mut command = Command::new(&request.environment.clang);
    command.args(shared).args(flags).args(EMIT_IR);
    run(command, units, IR_START)
}

/// `second_line` is how the second line of each unit's output starts.
fn run(mut command: Command, units: &[&Compilation], second_line: &str) -> Option<Vec<String>> {
    let (last, others) = units.split_last()?;
    if others.is_empty() {
        return None;
    }
    for unit in others {
        command.arg("-Xclang").arg(toolchain::argument(&unit.file));
    }
    command.arg(toolchain::argument(&last.file));

    let output = command.output().ok().filter(|it| it.status.success())?;
    let pieces = split(&String::from_utf8_lossy(&output.stdout), second_line);
    let is_in_order = pieces.iter().zip(units).all(|(piece, unit)| {
        let first_line = piece.lines().next().unwrap_or_default();
        first_line.contains(&*toolchain::argument(&unit.file).to_string_lossy())
    });
    (pieces.len() == units.len() && is_in_order).then_some(pieces)
}

fn split(text: &str, second_line: &str) -> Vec<String> {
    let mut starts = Vec::new();
    for (at, _) in text.match_indices(second_line) {
        starts.push(text[..at].rfind('\n').map_or(0, |end| end + 1));
    }
    starts.push(text.len());
    let pieces = starts.windows(2).map(|ends| &text[ends[0]..ends[1]]);
    pieces.map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_piece_starts_one_line_before_the_mark() {
        let first = "; ModuleID = 'a.c'\nsource_filename = \"a.c\"\n@x = global i32 0\n";
        let second = "; ModuleID = 'b.c'\nsource_filename = \"b.c\"\n";
        assert_eq!(split(&[first, second].concat(), IR_START), [first, second]);
        assert!(split("error", IR_START).is_empty());
    }
}
