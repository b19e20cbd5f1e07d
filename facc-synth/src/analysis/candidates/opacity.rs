//! Whether a plan's author has hidden it from callers. A build sees none of those that are in Rust or in other
//! libraries, so only that says that they leave its members alone.

use super::Candidate;
use crate::analysis::sources::Sources;
use crate::ir::{BASE, FunctionId, Record, Signature, Type};
use crate::spec::Argument;
use facc_core::hint::{Claim, Hint};
use std::collections::BTreeSet;
use std::path::Path;

/// The hint that says that the plan in this port is hidden.
pub(super) fn hint(candidate: &Candidate, port: usize) -> Hint {
    Hint::new(
        &candidate.signature.name,
        Claim::Opaque,
        candidate.ports[port].subject(),
    )
}

/// Whether a port's memory belongs to the library, and not to the caller.
fn is_constructed(candidate: &Candidate, port: usize) -> bool {
    let is_handed =
        |(to, argument): &(usize, Argument)| *to == port && !matches!(argument, Argument::Space(_));
    let first = candidate
        .setups
        .iter()
        .find(|setup| !setup.constructors.is_empty());
    first.is_some_and(|setup| setup.handed.iter().any(is_handed))
        && !matches!(candidate.ports[port].slot.kind, Type::Struct(_))
}

/// Whether only the code that was read can touch the plan in this port.
pub(super) fn is_opaque(
    sources: &Sources,
    candidate: &Candidate,
    port: usize,
    record: &Record,
    hints: &[&Hint],
) -> bool {
    let is_vouched = hints.contains(&&hint(candidate, port));
    is_constructed(candidate, port) && is_hidden(sources, candidate.callee.id, record, is_vouched)
}

/// Whether the callers of a function, and the code that was not read, lack the members of a struct.
pub(crate) fn is_hidden(
    sources: &Sources,
    id: FunctionId,
    record: &Record,
    is_vouched: bool,
) -> bool {
    // The IR does not tell the instances of a template apart, nor a base from its own class, so their users cannot be found.
    let is_blurred = record.name.contains('<')
        || matches!(record.members.first(), Some((0, slot)) if slot.spelling == BASE);
    if sources.is_named_by_unread_code(record) {
        return false;
    }
    if is_vouched {
        return true;
    }
    if is_blurred || sources.unread.has_sources {
        return false;
    }

    let doors = if sources.signatures[&id].public {
        [id].into()
    } else {
        sources.uses.entries(BTreeSet::from([id]), &[])
    };
    let hides_it = |id: &FunctionId| {
        sources
            .signatures
            .get(id)
            .is_some_and(|door| hides(sources, door, record))
    };
    !doors.is_empty() && doors.iter().all(hides_it)
}

/// Whether a function is declared without the members of the record: by a header that leaves it incomplete, or
/// with `void *` in its place.
fn hides(sources: &Sources, function: &Signature, record: &Record) -> bool {
    let headers = headers(sources, function);
    let same = |a: &str, b: &str| {
        a == b || Path::new(a).canonicalize().ok() == Path::new(b).canonicalize().ok()
    };
    if headers.iter().any(|header| same(header, &record.file)) {
        return false;
    }
    let takes_struct = function.parameters.iter().any(|slot| match &slot.kind {
        Type::Pointer(pointee) => {
            pointee.record.is_some() && pointee.element.as_ref().is_none_or(|it| it.length > 2)
        }
        kind => kind.record().is_some(),
    });
    let takes_record = function
        .parameters
        .iter()
        .any(|slot| slot.kind.record() == Some(&record.name));
    !headers.is_empty() || !(takes_struct || takes_record)
}

/// The headers that declare a function, and all that they include.
fn headers<'s>(sources: &Sources<'s>, function: &'s Signature) -> Vec<&'s str> {
    let is_source = |file: &str| {
        sources
            .units
            .iter()
            .any(|unit| unit.file == file && !file.ends_with(".h"))
    };
    let own = function.name.rsplit("::").next().unwrap_or_default();
    let declared = sources
        .units
        .iter()
        .flat_map(|unit| &unit.prototypes)
        .filter(|(name, _)| name == own);
    let files = declared
        .map(|(_, file)| file.as_str())
        .chain([function.file.as_str()]);

    let mut found: Vec<&str> = files
        .filter(|file| !is_source(file) && !file.ends_with(".c"))
        .collect();
    let mut next = 0;
    while let Some(&file) = found.get(next) {
        for inclusion in sources.units.iter().flat_map(|unit| &unit.inclusions) {
            if inclusion.from == file && !found.contains(&inclusion.included.as_str()) {
                found.push(&inclusion.included);
            }
        }
        next += 1;
    }
    found
}
