//! Whether a plan is *opaque*: its author has hidden its members from callers.
//!
//! A build never sees the callers that are in Rust or in other libraries. Only opacity says that they leave the members
//! alone. The evidence for it is a `void *`, a header that leaves the struct incomplete, or the user's `opaque` hint.

use super::{Candidate, is_void_pointer, ports};
use crate::analysis::sources::{Sources, without_arguments};
use crate::ir::{BASE, FunctionId, Record, Signature, Type};
use crate::spec::Argument;
use facc_core::hint::{Claim, Hint};
use std::collections::BTreeSet;
use std::path::Path;

/// The hint that would say that the plan in this port is opaque.
pub(super) fn hint(candidate: &Candidate, port: usize) -> Hint {
    let subject = candidate.ports[port].subject();
    Hint::new(&candidate.signature.name, Claim::Opaque, subject)
}

/// Whether only the code that was read can touch the plan in this port.
pub(super) fn is_opaque(
    sources: &Sources,
    candidate: &Candidate,
    port: usize,
    record: &Record,
    hints: &[&Hint],
) -> bool {
    // The searches for a plan's other users follow pointers, and would lose it in an integer.
    if ports::is_address(sources, candidate.callee.id, &candidate.ports, port) {
        return false;
    }

    let is_vouched = hints.contains(&&hint(candidate, port));
    is_constructed(candidate, port) && is_hidden(sources, candidate.callee.id, record, is_vouched)
}

/// Whether callers have the plan only as `void *`, and a search by its name in the IR finds all its users. That name is
/// the same for all instances of a template, so the search may find others too.
pub(super) fn is_hidden_class(
    sources: &Sources,
    candidate: &Candidate,
    port: usize,
    record: &Record,
) -> bool {
    // A pointer to virtual functions looks like a base too, but is no struct in the IR.
    let name = without_arguments(&record.name);
    let is_derived = has_base(record) && sources.program.with_bases(&name).len() > 1;
    !name.contains('<')
        && !is_derived
        && is_void_pointer(&candidate.ports[port].slot.kind)
        && !ports::is_address(sources, candidate.callee.id, &candidate.ports, port)
        && is_constructed(candidate, port)
        && !sources.is_named_by_unread_code(record)
        && is_out_of_sight(sources, candidate.callee.id, record)
}

fn has_base(record: &Record) -> bool {
    matches!(record.members.first(), Some((0, slot)) if slot.spelling == BASE)
}

/// Whether a port's memory belongs to the library. A caller that provides the memory, or holds the struct by value,
/// can do with it as it likes.
fn is_constructed(candidate: &Candidate, port: usize) -> bool {
    if matches!(candidate.ports[port].slot.kind, Type::Struct(_)) {
        return false;
    }
    let mut setups = candidate.setups.iter();
    let Some(likeliest) = setups.find(|setup| !setup.constructors.is_empty()) else {
        return false;
    };
    // A class that is returned by value is the caller's too, and so is every pointer in it.
    let mut handed = likeliest.handed.iter();
    handed.any(|(to, argument)| {
        *to == port && matches!(argument, Argument::Result(_) | Argument::Loaded(_))
    })
}

/// Whether the callers of a function, and the code that was not read, lack the members of a struct.
///
/// `is_vouched` tells whether the user says so in a hint.
pub(crate) fn is_hidden(
    sources: &Sources,
    id: FunctionId,
    record: &Record,
    is_vouched: bool,
) -> bool {
    // Code that only the user's compiler sees could be a setter, whatever a hint says.
    if sources.is_named_by_unread_code(record) {
        return false;
    }
    if is_vouched {
        return true;
    }

    // The IR does not tell the instances of a template apart, nor a base from its class, so their users cannot be found.
    if record.name.contains('<') || has_base(record) {
        return false;
    }
    is_out_of_sight(sources, id, record)
}

/// Whether the callers of a function lack the definition of a struct, and every source that has it was read.
pub(super) fn is_out_of_sight(sources: &Sources, id: FunctionId, record: &Record) -> bool {
    // A source that was not read may have the struct's definition.
    if sources.unread.has_sources {
        return false;
    }

    // Callers reach a static function only through the entry points that lead to it.
    let mut entries = BTreeSet::from([id]);
    if !sources.signatures[&id].public {
        entries = sources.uses.entries(entries, &[]);
    }
    for entry in &entries {
        match sources.signatures.get(entry) {
            Some(signature) if hides(sources, signature, record) => {}
            _ => return false,
        }
    }
    !entries.is_empty()
}

/// Whether a function is declared without the members of the record: by a header that leaves it incomplete, or
/// with `void *` in its place.
fn hides(sources: &Sources, function: &Signature, record: &Record) -> bool {
    let headers = headers(sources, function);
    if !headers.is_empty() {
        return !headers.iter().any(|it| may_be_same_file(it, &record.file));
    }

    // Without a header, callers declare the function themselves, and may copy any struct that it takes.
    let mut kinds = function.parameters.iter().map(|slot| &slot.kind);
    !kinds.any(|kind| kind.record() == Some(&record.name) || is_struct(kind))
}

/// Whether a parameter is, or points to, a struct other than a complex number.
fn is_struct(kind: &Type) -> bool {
    match kind {
        Type::Pointer(pointee) => {
            pointee.record.is_some() && pointee.element.as_ref().is_none_or(|it| it.length > 2)
        }
        _ => kind.record().is_some(),
    }
}

/// Two files that cannot be found count as the same, which is the safe side.
fn may_be_same_file(first: &str, second: &str) -> bool {
    first == second || Path::new(first).canonicalize().ok() == Path::new(second).canonicalize().ok()
}

/// The headers that declare a function, and all that they include.
fn headers<'s>(sources: &Sources<'s>, function: &'s Signature) -> Vec<&'s str> {
    let unscoped = function.name.rsplit("::").next().unwrap_or_default();
    let mut found = Vec::new();
    for (name, file) in sources.units.iter().flat_map(|unit| &unit.prototypes) {
        if name == unscoped {
            found.push(file.as_str());
        }
    }
    found.push(&function.file);
    found.retain(|file| is_header(sources, file));

    let mut next = 0;
    while let Some(&file) = found.get(next) {
        next += 1;
        for inclusion in sources.units.iter().flat_map(|unit| &unit.inclusions) {
            if inclusion.from == file && !found.contains(&inclusion.included.as_str()) {
                found.push(&inclusion.included);
            }
        }
    }
    found
}

/// A header-only library may be compiled as a unit, and one C file may include another.
fn is_header(sources: &Sources, file: &str) -> bool {
    let is_unit = sources.units.iter().any(|unit| unit.file == file);
    file.ends_with(".h") || (!is_unit && !file.ends_with(".c"))
}
