//! All the values that an integer parameter can have, where the sources leave no doubt of them.

use super::uses::Uses;
use crate::ir::{Conversion, FunctionId, Kind, Operand};
use std::collections::{BTreeSet, HashSet};

/// `None` unless every call is in sight and passes a constant, directly or through its own parameters and variables.
pub(crate) fn only_values(
    uses: &Uses,
    function: FunctionId,
    parameter: usize,
) -> Option<BTreeSet<i64>> {
    let (mut pending, mut seen, mut found) = (
        vec![(function, Operand::Register(parameter))],
        HashSet::new(),
        BTreeSet::new(),
    );
    while let Some((owner, value)) = pending.pop() {
        let body = uses.program.functions[owner].body.as_ref()?;
        match value {
            _ if !seen.insert((owner, value)) => {}
            Operand::Int(value) => drop(found.insert(value)),
            Operand::Register(index) if index < body.parameters && !uses.is_entry(owner) => {
                for (caller, call) in uses.users(0, Operand::Function(owner)) {
                    let is_plain = call.operands[0] == Operand::Function(owner)
                        && call.operands.len() == body.parameters + 1;
                    pending.push((*caller, *call.operands.get(index + 1).filter(|_| is_plain)?));
                }
            }
            Operand::Register(index) => {
                let source = body.definition(Operand::Register(index))?;
                match (&source.kind, &source.operands[..]) {
                    (
                        Kind::Phi(_)
                        | Kind::Convert {
                            conversion: Conversion::Extend { signed: true },
                            ..
                        },
                        operands,
                    )
                    | (Kind::Select, [_, operands @ ..]) => {
                        pending.extend(operands.iter().map(|operand| (owner, *operand)))
                    }
                    (Kind::Load(load), [Operand::Global(id)])
                        if !load.volatile && uses.is_constant(*id) =>
                    {
                        let global = &uses.program.globals[*id];
                        found.insert(global.value.filter(|_| global.bytes == load.bytes)?);
                    }
                    _ => return None,
                }
            }
            _ => return None,
        }
    }
    Some(found).filter(|found| !found.is_empty())
}
