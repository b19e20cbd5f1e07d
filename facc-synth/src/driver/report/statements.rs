//! Finds the statement that kept a function, and quotes it.

use crate::analysis::sources::Sources;
use crate::ir::{FunctionId, Operand};
use facc_core::reason::{Location, Reason};
use facc_core::report::FunctionReport;
use facc_core::text;
use std::collections::BTreeSet;

/// A longer line is cut short.
const MOST_CHARACTERS: usize = 160;

/// A reason that names a global has no place of its own. This is the first use of that global in a call of `id`.
pub(super) fn place_of_global(
    sources: &Sources,
    id: FunctionId,
    reason: &Reason,
) -> Option<Location> {
    let (Reason::Unguardable(name)
    | Reason::SharedState { state: name, .. }
    | Reason::SecondResult(name)) = reason
    else {
        return None;
    };

    let program = sources.program;
    let mut seen = BTreeSet::from([id]);
    let mut pending = vec![id];
    while let Some(function) = pending.pop() {
        for instruction in program.functions[function].instructions() {
            for operand in &instruction.operands {
                match *operand {
                    Operand::Global(global) if program.globals[global].c_name() == name => {
                        return program.location(function, instruction);
                    }
                    Operand::Function(callee) if seen.insert(callee) => pending.push(callee),
                    _ => {}
                }
            }
        }
    }
    None
}

/// Adds the text of the line that is the entry's cause, if it is an entry that the default report shows.
pub(super) fn quote(entry: &mut FunctionReport) {
    if let Some(cause) = &entry.evidence.cause
        && entry.may_be_transform()
    {
        entry.evidence.statement = line_at(cause);
    }
}

fn line_at(place: &Location) -> Option<String> {
    let bytes = std::fs::read(&place.file).ok()?;
    let index = (place.line as usize).checked_sub(1)?;
    let line = String::from_utf8_lossy(bytes.split(|byte| *byte == b'\n').nth(index)?);

    let words: Vec<&str> = line.split_whitespace().collect();
    let mut statement = text::one_line(&words.join(" "));
    if let Some((end, _)) = statement.char_indices().nth(MOST_CHARACTERS) {
        statement.replace_range(end.., "…");
    }
    Some(statement)
}
