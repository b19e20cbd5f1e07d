//! All the values that an integer parameter can have, where the sources leave no doubt of them.
//!
//! If a `static` function is only ever called as `fft(z, 256)`, no other size needs an adapter.

use super::uses::Uses;
use crate::ir::{Conversion, FunctionId, Instruction, Kind, Operand};
use std::collections::{BTreeSet, HashSet};

/// `None` unless every call is in sight and passes a constant, directly or through its own parameters and variables.
pub(crate) fn only_values(
    uses: &Uses,
    function: FunctionId,
    parameter: usize,
) -> Option<BTreeSet<i64>> {
    let mut pending = vec![(function, Operand::Register(parameter))];
    let mut seen = HashSet::new();
    let mut found = BTreeSet::new();
    while let Some((owner, value)) = pending.pop() {
        let body = uses.program.functions[owner].body.as_ref()?;
        if !seen.insert((owner, value)) {
            continue;
        }

        match value {
            Operand::Int(constant) => {
                found.insert(constant);
            }
            Operand::Register(index) if index < body.parameters && !uses.is_entry(owner) => {
                for &(caller, call) in uses.mentions(Operand::Function(owner)) {
                    if call.operands[0] != Operand::Function(owner)
                        || call.operands.len() != body.parameters + 1
                    {
                        return None;
                    }
                    pending.push((caller, call.operands[index + 1]));
                }
            }
            _ => {
                for source in sources(uses, body.definition(value)?)? {
                    pending.push((owner, source));
                }
            }
        }
    }

    if found.is_empty() { None } else { Some(found) }
}

/// The values of which an instruction's result is surely one, or `None` if it computes something new.
fn sources(uses: &Uses, instruction: &Instruction) -> Option<Vec<Operand>> {
    match (&instruction.kind, &instruction.operands[..]) {
        (Kind::Phi(_), choices) | (Kind::Select, [_, choices @ ..]) => Some(choices.to_vec()),
        (kind, operands) if kind.conversion() == Some(Conversion::Extend { signed: true }) => {
            Some(operands.to_vec())
        }
        (Kind::Load(load), &[Operand::Global(id)]) if !load.volatile && uses.is_constant(id) => {
            let global = &uses.program.globals[id];
            if global.bytes != load.bytes {
                return None;
            }
            Some(vec![Operand::Int(global.value?)])
        }
        _ => None,
    }
}
