//! Parameters that point to one integer, such as a length that Fortran passes, or a status.
//!
//! Such a parameter is treated as a pointer to a struct whose only member is that integer.

use super::Candidate;
use crate::analysis::sources::Sources;
use crate::ir::{FunctionId, Slot, Type};
use crate::spec::{Port, Role};
use facc_core::reason::Reason;

/// The port for the integer that this port points to, if the code uses only that one.
pub(super) fn number(
    sources: &Sources,
    id: FunctionId,
    ports: &[Port],
    index: usize,
) -> Option<Port> {
    let port = &ports[index];
    let pointee = port.slot.kind.pointee()?;
    let integer = pointee.number.as_deref()?;

    // A stored letter could be the very byte that the experiments fill memory with, and so go unseen.
    if integer.bytes == 1 && !integer.is_bool() && !pointee.constant {
        return None;
    }

    // A struct that is passed by value makes the IR number the parameters differently.
    let signature = sources.signatures[&id];
    let mut parameters = signature.parameters.iter();
    let has_struct = parameters.any(|it| matches!(it.kind, Type::Struct(_) | Type::Other(_)));
    if port.within.is_some() || has_struct || signature.region.is_some() {
        return None;
    }
    if !sources.uses.points_to_one(id, index, integer.bytes as u64) {
        return None;
    }

    // What the caller left there does not matter if it is overwritten before it is read.
    let role = if sources.uses.stores_first(id, index) {
        Role::Stored
    } else {
        Role::Number
    };
    Some(Port {
        slot: Slot {
            name: format!("*{}", port.slot.name),
            spelling: integer.c_name.into(),
            kind: Type::Integer(integer.clone()),
        },
        within: Some((index, 0)),
        role,
    })
}

/// For each such parameter that the function tests for null: the ports of a call that does not give it.
pub(super) fn without_optional(
    sources: &Sources,
    id: FunctionId,
    ports: &[Port],
) -> Vec<Vec<Port>> {
    let mut variants = Vec::new();
    for (index, port) in ports.iter().enumerate() {
        if let Some(parent) = port.parent()
            && ports.get(parent).is_some_and(Port::points_to_number)
            && sources.uses.is_optional(id, parent)
        {
            let mut variant = ports.to_vec();
            variant[parent].role = Role::Null;
            variant[index].role = Role::Unused;
            variants.push(variant);
        }
    }
    variants
}

/// An adapter stores such an integer last. The original may store it first, and read it back under another name if
/// the caller can point it at a part of a plan, a struct or a global.
pub(super) fn doubt(sources: &Sources, candidate: &Candidate) -> Option<Reason> {
    let is_plan_open = !candidate.roots.is_empty() && candidate.sealed.is_none();
    let mut globals = candidate.effects.reads.iter();
    if !is_plan_open
        && globals.all(|id| sources.uses.accessors(*id).is_some())
        && candidate.guarded.is_empty()
    {
        return None;
    }

    for (index, port) in candidate.ports.iter().enumerate() {
        if port.points_to_number() && candidate.effects.inputs[index].written {
            let name = &port.slot.name;
            return Some(Reason::Plan(format!(
                "it stores through `{name}`, which could point into them"
            )));
        }
    }
    None
}
