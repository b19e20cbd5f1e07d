//! What the IR shows of a function's dependence on the target.

use crate::ir::library::is_standard;
use crate::ir::{Compared, Conversion, Function, FunctionId, Kind, Operand, Program, Scalar};
use std::collections::{BTreeSet, HashSet};

/// These functions, and all that they mention, directly or through globals.
pub(super) fn reachable(program: &Program, functions: Vec<FunctionId>) -> Vec<&Function> {
    let mut waiting: Vec<Operand> = functions.into_iter().map(Operand::Function).collect();
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    while let Some(operand) = waiting.pop() {
        match operand {
            Operand::Function(id) if seen.insert(operand) => {
                let function = &program.functions[id];
                waiting.extend(function.instructions().flat_map(|it| &it.operands));
                found.push(function);
            }
            Operand::Global(id) if seen.insert(operand) => {
                waiting.extend(&program.globals[id].refers_to)
            }
            _ => {}
        }
    }
    found
}

/// Whether the user's code makes a longer number of a byte, which depends on the byte's sign.
pub(super) fn widens_bytes(functions: &[&Function]) -> bool {
    let own = functions
        .iter()
        .filter(|function| !is_standard(&function.name));
    own.flat_map(|function| function.instructions())
        .any(|instruction| {
            let Kind::Convert {
                conversion,
                from: 8,
                ..
            } = instruction.kind
            else {
                return false;
            };
            matches!(
                conversion,
                Conversion::Extend { .. } | Conversion::ToFloat { .. }
            )
        })
}

/// The types of the floats that are loaded.
pub(super) fn loaded_floats(functions: &[&Function]) -> Vec<Scalar> {
    let mut types = BTreeSet::new();
    for instruction in functions
        .iter()
        .flat_map(|function| function.instructions())
    {
        if let Kind::Load(transfer) = &instruction.kind {
            types.extend(
                transfer
                    .float
                    .map(|bytes| if bytes == 4 { Scalar::F32 } else { Scalar::F64 }),
            );
        }
    }
    types.into_iter().collect()
}

/// Whether a float that may come from a table is compared or becomes an integer, so that its last bit may choose a path.
pub(super) fn floats_steer(program: &Program, functions: &[&Function]) -> bool {
    for function in functions {
        for instruction in function.instructions() {
            let looks_at_float = match instruction.kind {
                Kind::Compare(predicate, Compared::Floats) => !predicate.is_nan_test(),
                Kind::Convert { conversion, .. } => {
                    matches!(conversion, Conversion::FromFloat { .. })
                }
                _ => false,
            };
            if looks_at_float && may_be_loaded(program, function, &instruction.operands) {
                return true;
            }
        }
    }
    false
}

/// False only if the values are computed within the function from integers and constants.
fn may_be_loaded(program: &Program, function: &Function, values: &[Operand]) -> bool {
    let mut waiting = values.to_vec();
    let mut seen = HashSet::new();
    while let Some(value) = waiting.pop() {
        if !matches!(value, Operand::Register(_)) || !seen.insert(value) {
            continue;
        }
        let Some(instruction) = function.definition(value) else {
            return true;
        };
        match &instruction.kind {
            Kind::Convert {
                conversion: Conversion::ToFloat { .. },
                ..
            }
            | Kind::Compare(..) => {}
            Kind::Load(_) => return true,
            Kind::Call if program.model_of(instruction).is_none() => return true,
            _ => waiting.extend(&instruction.operands),
        }
    }
    false
}
