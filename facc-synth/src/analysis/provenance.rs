//! Where the pointers that a function hands to its caller come from.
//!
//! A plan is sealed only if its constructors are the sole source of plans. A function that hands out a copy of one, or
//! a static one, gives callers a plan whose contents no constructor vouches for.

use super::uses::{Uses, ValueIn};
use crate::ir::library::{Model, model};
use crate::ir::{Function, FunctionId, Kind, Operand};
use std::collections::HashSet;

/// Whether a function may hand over memory that none of the `constructors` gave it. It hands memory over as its
/// result, or if `outlet` is given, through that parameter. A pointer that it loads is taken for one that was kept
/// earlier.
pub(crate) fn hands_other_memory(
    uses: &Uses,
    function: FunctionId,
    outlet: Option<usize>,
    constructors: &[FunctionId],
) -> bool {
    let functions = &uses.program.functions;
    let mut pending = match outlet {
        Some(parameter) => stored_through(uses, function, parameter),
        None => uses.results(function),
    };

    let mut seen = HashSet::new();
    while let Some((owner, value)) = pending.pop() {
        if constructors.contains(&owner) || !seen.insert((owner, value)) {
            continue;
        }
        if let Operand::Global(_) = value {
            return true;
        }
        let Some(source) = functions[owner].definition(value) else {
            continue;
        };

        match (&source.kind, &source.operands[..]) {
            (Kind::Load(_), _) => {}
            (Kind::Copy | Kind::Address { .. }, [base, ..]) => pending.push((owner, *base)),
            (Kind::Phi(_), choices) | (Kind::Select, [_, choices @ ..]) => {
                for choice in choices {
                    pending.push((owner, *choice));
                }
            }
            (Kind::Call, [Operand::Function(id), arguments @ ..]) => {
                let callee = &functions[*id];
                if callee.body.is_some() && !callee.replaceable {
                    pending.extend(uses.results(*id));
                } else if !matches!(model(&callee.name), Some(Model::Copy | Model::Fill)) {
                    return true;
                }

                // The callee may return a block that it was given.
                for argument in arguments {
                    if !constructors.contains(id)
                        && is_new_block(uses, &functions[owner], *argument)
                    {
                        pending.push((owner, *argument));
                    }
                }
            }
            _ => return true,
        }
    }
    false
}

/// The values that are stored through a parameter, here or in the functions that it is passed to.
fn stored_through(uses: &Uses, function: FunctionId, parameter: usize) -> Vec<ValueIn> {
    let mut pending = vec![(function, Operand::Register(parameter))];
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    while let Some((owner, pointer)) = pending.pop() {
        if !seen.insert((owner, pointer)) {
            continue;
        }
        for &(_, user) in uses.users(owner, pointer) {
            match (&user.kind, user.value()) {
                (Kind::Store(_), _) if user.operands[1] == pointer => {
                    found.push((owner, user.operands[0]));
                }
                (Kind::Copy, Some(copy)) => pending.push((owner, copy)),
                (Kind::Call, _) => {
                    pending.extend(uses.receivers(user, pointer).unwrap_or_default())
                }
                _ => {}
            }
        }
    }
    found
}

/// Whether a value is plainly what `malloc` or `calloc` has returned.
fn is_new_block(uses: &Uses, owner: &Function, value: Operand) -> bool {
    let Some(source) = owner.definition(value) else {
        return false;
    };
    match (&source.kind, &source.operands[..]) {
        (Kind::Copy, [original]) => is_new_block(uses, owner, *original),
        (Kind::Call, [Operand::Function(callee), ..]) => {
            model(&uses.program.functions[*callee].name) == Some(Model::Allocate)
        }
        _ => false,
    }
}
