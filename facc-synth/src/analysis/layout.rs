//! What holds for a function in every frame of every analysis, and so is worked out only once.

use crate::ir::library::{Model, is_message, is_standard, model};
use crate::ir::{BlockId, Body, Function, Kind, Operand, streams};

/// The shape of a function's body. The lists have an entry for each block, but `dependants` has one for each register.
pub(super) struct Layout {
    pub loop_depths: Vec<usize>,
    pub can_return: Vec<bool>,
    pub predecessors: Vec<Vec<BlockId>>,
    pub dependants: Vec<Vec<BlockId>>,
    /// The compiler's headers have their vector functions compiled without lines.
    pub has_lines: bool,
}

impl Layout {
    pub fn of(body: &Body) -> Layout {
        Layout {
            loop_depths: body.loop_depths(),
            can_return: body.can_return(),
            predecessors: body.predecessors(),
            dependants: dependants(body),
            has_lines: body.instructions().any(|it| it.place.is_some()),
        }
    }
}

/// What the standard libraries mean by a function's symbol.
#[derive(Clone, Copy)]
pub(super) struct Symbol {
    /// A function with a body has one only if that body is not to be followed.
    pub model: Option<Model>,
    pub is_standard: bool,
}

impl Symbol {
    pub fn of(function: &Function) -> Symbol {
        let name = &function.name;
        let is_modelled =
            function.body.is_none() || is_message(name) || streams::is_insertion(name);
        Symbol {
            model: if is_modelled { model(name) } else { None },
            is_standard: is_standard(name),
        }
    }
}

/// For each register, the blocks to evaluate again if it grows. Later instructions of its own block see that at once.
fn dependants(body: &Body) -> Vec<Vec<BlockId>> {
    let mut all = vec![Vec::new(); body.registers];
    for (id, block) in body.blocks.iter().enumerate() {
        for instruction in &block.instructions {
            let is_phi = matches!(instruction.kind, Kind::Phi(_));
            for operand in &instruction.operands {
                if let Operand::Register(register) = *operand
                    && (is_phi || body.definitions[register].is_none_or(|(own, _)| own != id))
                    && all[register].last() != Some(&id)
                {
                    all[register].push(id);
                }
            }
        }
    }
    all
}
