//! Entries for the functions that could be a transform, but for which the front end has no signature.

use crate::driver::Context;
use crate::frontend::c::clang;
use crate::ir::FunctionId;
use facc_core::reason::Reason;
use facc_core::report::FunctionReport;

const WHY: &str = "it is an operator, a lambda or a private virtual function, \
    returns a reference, or has a type that FACC cannot name";

/// Those of one unit. Only the IR tells of them, so each is placed at its first instruction.
pub(super) fn entries(context: &Context, unit: usize) -> Vec<(FunctionId, FunctionReport)> {
    let program = context.sources.program;
    let declared = &context.sources.units[unit];

    let mut entries = Vec::new();
    for symbol in &context.parts[unit].suspects {
        // Any other function without a signature is one that clang has made up.
        let is_mangled = symbol.starts_with("_Z");
        if !is_mangled || declared.functions.iter().any(|it| it.symbol == *symbol) {
            continue;
        }
        let Some(id) = program.definition(unit, symbol) else {
            continue;
        };
        let body = program.functions[id].body.iter();
        let mut instructions = body.flat_map(|body| body.instructions());
        let (file, line) = match instructions.find_map(|it| program.location(id, it)) {
            Some(place) => (place.file, place.line),
            None => (declared.file.clone(), 1),
        };

        let mut entry = FunctionReport::new(&clang::source_name(symbol), &file, line);
        entry.keep(&Reason::Uncallable(WHY.into()));
        entries.push((id, entry));
    }
    entries
}
