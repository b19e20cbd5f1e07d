//! Where the pointers that a function hands to its caller come from.

use super::uses::Uses;
use crate::ir::library::{Model, model};
use crate::ir::{FunctionId, Kind, Operand};
use std::collections::HashSet;

fn results<'p>(
    uses: &Uses<'p>,
    function: FunctionId,
) -> impl Iterator<Item = (FunctionId, Operand)> + 'p {
    let instructions = uses.program.functions[function]
        .body
        .iter()
        .flat_map(|body| body.instructions());
    let returned = instructions
        .filter(|it| it.kind == Kind::Return)
        .flat_map(|it| &it.operands);
    returned.map(move |operand| (function, *operand))
}

/// What is stored through a parameter, here or in the functions that it is passed to.
fn left_behind(uses: &Uses, function: FunctionId, parameter: usize) -> Vec<(FunctionId, Operand)> {
    let (mut open, mut seen, mut found) = (
        vec![(function, Operand::Register(parameter))],
        HashSet::new(),
        Vec::new(),
    );
    while let Some((owner, place)) = open.pop() {
        for &(_, user) in uses
            .users(owner, place)
            .iter()
            .filter(|_| !seen.contains(&(owner, place)))
        {
            match user.kind {
                Kind::Store(_) if user.operands[1] == place => {
                    found.push((owner, user.operands[0]))
                }
                Kind::Copy => {
                    open.extend(user.result.map(|result| (owner, Operand::Register(result))))
                }
                Kind::Call => open.extend(uses.receivers(user, place).unwrap_or_default()),
                _ => {}
            }
        }
        seen.insert((owner, place));
    }
    found
}

/// Whether it may hand over memory that none of the `constructors` gave it: as its result, or behind `outlet`.
/// A pointer that it loads is taken for one that was kept earlier.
pub(crate) fn hands_other_memory(
    uses: &Uses,
    function: FunctionId,
    outlet: Option<usize>,
    constructors: &[FunctionId],
) -> bool {
    let mut open = outlet.map_or_else(
        || results(uses, function).collect(),
        |it| left_behind(uses, function, it),
    );
    let mut seen = HashSet::new();
    while let Some((owner, value)) = open.pop() {
        if constructors.contains(&owner) || !seen.insert((owner, value)) {
            continue;
        }
        let Some(source) = uses.program.functions[owner]
            .body
            .as_ref()
            .and_then(|body| body.definition(value))
        else {
            if let Operand::Global(_) = value {
                return true;
            }
            continue;
        };
        match (&source.kind, &source.operands[..]) {
            (Kind::Load(_), _) => {}
            (Kind::Copy | Kind::Address { .. }, [base, ..]) => open.push((owner, *base)),
            (Kind::Phi(_), choices) | (Kind::Select, [_, choices @ ..]) => {
                open.extend(choices.iter().map(|choice| (owner, *choice)));
            }
            (Kind::Call, [Operand::Function(callee), arguments @ ..]) => {
                let called = &uses.program.functions[*callee];
                if called.body.is_some() && !called.replaceable {
                    open.extend(results(uses, *callee));
                } else if !matches!(model(&called.name), Some(Model::Copy | Model::Fill)) {
                    return true;
                }
                // It may return an argument.
                let is_pointer =
                    |it: &&Operand| is_block(uses, owner, **it) && !constructors.contains(callee);
                open.extend(
                    arguments
                        .iter()
                        .filter(is_pointer)
                        .map(|argument| (owner, *argument)),
                );
            }
            _ => return true,
        }
    }
    false
}

/// Whether a value is plainly what an allocator has returned.
fn is_block(uses: &Uses, owner: FunctionId, value: Operand) -> bool {
    let source = uses.program.functions[owner]
        .body
        .as_ref()
        .and_then(|body| body.definition(value));
    match source.map(|it| (&it.kind, &it.operands[..])) {
        Some((Kind::Copy, [base])) => is_block(uses, owner, *base),
        Some((Kind::Call, [Operand::Function(callee), ..])) => {
            model(&uses.program.functions[*callee].name) == Some(Model::Allocate)
        }
        _ => false,
    }
}
