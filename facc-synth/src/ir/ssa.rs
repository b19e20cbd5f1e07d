//! Moves local variables whose address is never taken from memory to registers.
//!
//! Old C reuses one `float t` for an angle and then for a sample. In registers those are two values.

use super::{BlockId, Body, Instruction, Kind, Operand, Register};
use std::collections::HashMap;

pub(crate) fn promote(mut body: Body) -> Body {
    let promoted = promotable(&body);
    let variable = |operand: &Operand| match operand {
        Operand::Register(register) if promoted[*register] => Some(*register),
        _ => None,
    };
    let mut phis = Phis {
        at_start: HashMap::new(),
        pending: Vec::new(),
        registers: body.registers,
    };
    let mut at_end: Vec<HashMap<Register, Operand>> = Vec::new();
    let mut replaced: Vec<Option<Operand>> = vec![None; body.registers];
    let mut predecessors = vec![Vec::new(); body.blocks.len()];
    for (id, block) in body.blocks.iter_mut().enumerate() {
        let mut current = HashMap::new();
        block.instructions.retain(|instruction| {
            let Instruction {
                result,
                kind,
                operands,
                ..
            } = instruction;
            match (kind, operands.last().and_then(variable), result) {
                (Kind::Alloca { .. }, _, Some(result)) => return !promoted[*result],
                (Kind::Store(_), Some(slot), _) => drop(current.insert(slot, operands[0])),
                (Kind::Load(_), Some(slot), Some(result)) => {
                    replaced[*result] = Some(
                        current
                            .get(&slot)
                            .copied()
                            .unwrap_or_else(|| phis.get(id, slot)),
                    );
                }
                _ => return true,
            }
            false
        });
        at_end.push(current);
        block
            .successors
            .iter()
            .for_each(|successor| predecessors[*successor].push(id));
    }
    replaced.resize(phis.registers, None);
    let mut merges: Vec<(BlockId, Register, Vec<Operand>)> = Vec::new();
    while let Some((block, slot, register)) = phis.pending.pop() {
        let incoming = predecessors[block].iter();
        let operands = incoming.map(|from| {
            at_end[*from]
                .get(&slot)
                .copied()
                .unwrap_or_else(|| phis.get(*from, slot))
        });
        merges.push((block, register, operands.collect()));
    }
    replaced.resize(phis.registers, None);
    drop_trivial(&mut merges, &mut replaced);
    for (block, register, operands) in merges {
        // A variable that is read before it is set has no merge of its own, and may hold anything.
        let (kind, operands) = match operands.is_empty() {
            true => (Kind::Copy, vec![Operand::Constant]),
            false => (Kind::Phi(predecessors[block].clone()), operands),
        };
        let merge = Instruction {
            result: Some(register),
            kind,
            operands,
            place: None,
        };
        body.blocks[block].instructions.insert(0, merge);
    }
    for instruction in body
        .blocks
        .iter_mut()
        .flat_map(|block| &mut block.instructions)
    {
        instruction
            .operands
            .iter_mut()
            .for_each(|operand| *operand = resolve(*operand, &replaced));
    }
    body.registers = phis.registers;
    body.definitions = vec![None; body.registers];
    for (id, block) in body.blocks.iter().enumerate() {
        for (index, instruction) in block.instructions.iter().enumerate() {
            if let Some(register) = instruction.result {
                body.definitions[register] = Some((id, index));
            }
        }
    }
    body
}

/// The value of each variable at the start of each block that needs it.
struct Phis {
    at_start: HashMap<(BlockId, Register), Register>,
    pending: Vec<(BlockId, Register, Register)>,
    registers: usize,
}

impl Phis {
    fn get(&mut self, block: BlockId, slot: Register) -> Operand {
        Operand::Register(*self.at_start.entry((block, slot)).or_insert_with(|| {
            self.pending.push((block, slot, self.registers));
            self.registers += 1;
            self.registers - 1
        }))
    }
}

fn resolve(mut operand: Operand, replaced: &[Option<Operand>]) -> Operand {
    while let Operand::Register(register) = operand {
        let Some(next) = replaced[register] else {
            break;
        };
        operand = next;
    }
    operand
}

/// Replaces each merge of one value (and itself) by that value.
fn drop_trivial(
    merges: &mut Vec<(BlockId, Register, Vec<Operand>)>,
    replaced: &mut [Option<Operand>],
) {
    let mut before = usize::MAX;
    while merges.len() < before {
        before = merges.len();
        merges.retain(|(_, register, operands)| {
            let mut values = operands
                .iter()
                .map(|o| resolve(*o, replaced))
                .filter(|o| *o != Operand::Register(*register));
            let only = values
                .next()
                .filter(|first| values.all(|other| other == *first));
            replaced[*register] = only;
            only.is_none()
        });
    }
}

/// For each register, whether it is a variable that is only ever loaded and stored whole.
fn promotable(body: &Body) -> Vec<bool> {
    let mut sizes: Vec<Option<u64>> = vec![None; body.registers];
    for instruction in body.instructions() {
        if let (Kind::Alloca { bytes }, Some(result)) = (&instruction.kind, instruction.result) {
            sizes[result] = *bytes;
        }
    }
    for instruction in body.instructions() {
        for (position, operand) in instruction.operands.iter().enumerate() {
            let Operand::Register(register) = *operand else {
                continue;
            };
            let accessed = match (&instruction.kind, position) {
                (Kind::Load(transfer), 0) | (Kind::Store(transfer), 1) => Some(transfer.bytes),
                _ => None,
            };
            if accessed != sizes[register] {
                sizes[register] = None;
            }
        }
    }
    sizes.iter().map(Option::is_some).collect()
}
