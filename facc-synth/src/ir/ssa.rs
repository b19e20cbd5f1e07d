//! Moves local variables whose address is never taken from memory to registers, as LLVM's `mem2reg` does.
//!
//! Old C reuses one `float t` for an angle and then for a sample. The analyses ignore the order of stores to memory,
//! so there they would confuse the two. In registers they are two values.
//!
//! The method is that of Braun and others, "Simple and Efficient Construction of Static Single Assignment Form"
//! (2013). A load takes the value that its block last stored. Failing that it takes a phi of the predecessors' values,
//! and phis that turn out to merge only one value are removed.

use super::{BlockId, Body, Instruction, Kind, MOST_INSTRUCTIONS, Operand, Register};
use std::collections::HashMap;

/// The value of a variable at the start of a block.
struct Phi {
    block: BlockId,
    variable: Register,
    result: Register,
    /// One for each predecessor of the block.
    operands: Vec<Operand>,
}

struct Promotion {
    /// For each register, whether it is the address of a variable that moves to registers.
    is_promoted: Vec<bool>,
    /// For each such variable, whether a block after the first stores to it.
    is_reassigned: Vec<bool>,
    /// For each block, the last value that it stores to each variable.
    stored: Vec<HashMap<Register, Operand>>,
    /// The result of the phi for each block and variable that needs one.
    at_start: HashMap<(BlockId, Register), Register>,
    /// The phis whose operands are still to be found.
    pending: Vec<Phi>,
    /// For each register, old or new, the value that takes its place.
    replacements: Vec<Option<Operand>>,
}

/// Puts a body into static single assignment form, and fills in its `definitions`.
pub(crate) fn promote(mut body: Body) -> Body {
    body.is_too_long = body.instructions().count() > MOST_INSTRUCTIONS;
    let mut promotion = Promotion {
        is_promoted: promotable(&body),
        is_reassigned: reassigned(&body),
        stored: vec![HashMap::new(); body.blocks.len()],
        at_start: HashMap::new(),
        pending: Vec::new(),
        replacements: vec![None; body.registers],
    };
    let predecessors = body.predecessors();
    for (id, block) in body.blocks.iter_mut().enumerate() {
        block.instructions.retain(|it| !promotion.absorb(id, it));
    }

    let mut phis = promotion.complete_phis(&predecessors);
    promotion.remove_trivial(&mut phis);
    for phi in phis {
        let block = phi.block;
        let instruction = phi.into_instruction(&predecessors[block]);
        body.blocks[block].instructions.insert(0, instruction);
    }

    body.registers = promotion.replacements.len();
    for block in &mut body.blocks {
        for instruction in &mut block.instructions {
            for operand in &mut instruction.operands {
                *operand = promotion.resolve(*operand);
            }
        }
    }
    with_definitions(body)
}

/// Fills in a body's `definitions`.
pub(crate) fn with_definitions(mut body: Body) -> Body {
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

/// For each register, whether it is the address of a variable that is only ever loaded and stored as a whole.
fn promotable(body: &Body) -> Vec<bool> {
    if body.is_too_long {
        return vec![false; body.registers];
    }

    let mut sizes: Vec<Option<u64>> = vec![None; body.registers];
    for instruction in body.instructions() {
        if let Kind::Alloca { bytes } = instruction.kind
            && let Some(result) = instruction.result
        {
            sizes[result] = bytes;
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

/// For each register, whether a block after the first stores through it.
fn reassigned(body: &Body) -> Vec<bool> {
    let mut is_reassigned = vec![false; body.registers];
    for instruction in body.blocks[1..].iter().flat_map(|it| &it.instructions) {
        if let (Kind::Store(_), [_, Operand::Register(address)]) =
            (&instruction.kind, &instruction.operands[..])
        {
            is_reassigned[*address] = true;
        }
    }
    is_reassigned
}

impl Phi {
    fn into_instruction(self, predecessors: &[BlockId]) -> Instruction {
        // In a block with no predecessor the variable is read before it is set, and may hold anything.
        let (kind, operands) = if self.operands.is_empty() {
            (Kind::Copy, vec![Operand::Constant])
        } else {
            (Kind::Phi(predecessors.to_vec()), self.operands)
        };
        Instruction {
            result: Some(self.result),
            kind,
            operands,
            place: None,
        }
    }
}

impl Promotion {
    /// Takes over the work of an instruction that makes, loads or stores a promoted variable. Tells whether it was one.
    fn absorb(&mut self, block: BlockId, instruction: &Instruction) -> bool {
        let variable = match instruction.operands.last() {
            Some(&Operand::Register(address)) if self.is_promoted[address] => Some(address),
            _ => None,
        };
        match (&instruction.kind, variable, instruction.result) {
            (Kind::Alloca { .. }, _, Some(result)) => self.is_promoted[result],
            (Kind::Store(_), Some(variable), _) => {
                self.stored[block].insert(variable, instruction.operands[0]);
                true
            }
            (Kind::Load(_), Some(variable), Some(result)) => {
                self.replacements[result] = Some(self.latest_value(block, variable));
                true
            }
            _ => false,
        }
    }

    /// The value of a variable after those stores of a block that have been absorbed.
    fn latest_value(&mut self, block: BlockId, variable: Register) -> Operand {
        if let Some(value) = self.stored[block].get(&variable) {
            return *value;
        }
        // Most parameters are stored only on entry, and so need no phi in any block.
        if !self.is_reassigned[variable]
            && let Some(value) = self.stored[0].get(&variable)
        {
            return *value;
        }
        if let Some(result) = self.at_start.get(&(block, variable)) {
            return Operand::Register(*result);
        }

        let result = self.replacements.len();
        self.replacements.push(None);
        self.at_start.insert((block, variable), result);
        self.pending.push(Phi {
            block,
            variable,
            result,
            operands: Vec::new(),
        });
        Operand::Register(result)
    }

    /// Finds the operands of each phi, which may call for more phis in its predecessors.
    fn complete_phis(&mut self, predecessors: &[Vec<BlockId>]) -> Vec<Phi> {
        let mut phis = Vec::new();
        while let Some(mut phi) = self.pending.pop() {
            for from in &predecessors[phi.block] {
                phi.operands.push(self.latest_value(*from, phi.variable));
            }
            phis.push(phi);
        }
        phis
    }

    /// Replaces each phi of only one value by that value. Doing so may make others trivial in turn.
    fn remove_trivial(&mut self, phis: &mut Vec<Phi>) {
        // In the order of the blocks, one pass removes a whole chain, and only loops call for another.
        let mut remaining: Vec<&Phi> = phis.iter().collect();
        remaining.sort_by_key(|phi| phi.block);
        loop {
            let before = remaining.len();
            remaining.retain(|phi| !self.replace_if_trivial(phi));
            if remaining.len() == before {
                break;
            }
        }
        phis.retain(|phi| self.replacements[phi.result].is_none());
    }

    /// Replaces a phi that merges one value and otherwise only itself, and tells whether it was such a one.
    fn replace_if_trivial(&mut self, phi: &Phi) -> bool {
        let mut only = None;
        for operand in &phi.operands {
            let value = self.resolve(*operand);
            if value == Operand::Register(phi.result) || Some(value) == only {
                continue;
            }
            if only.is_some() {
                return false;
            }
            only = Some(value);
        }
        self.replacements[phi.result] = only;
        only.is_some()
    }

    /// The value that finally takes the place of an operand.
    fn resolve(&self, mut operand: Operand) -> Operand {
        while let Operand::Register(register) = operand
            && let Some(next) = self.replacements[register]
        {
            operand = next;
        }
        operand
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::llvm::tests::body_of;
    use crate::ir::{Body, Kind, Operand};

    /// A function that runs `code` and then returns its variable `%x`.
    fn returning_x(code: &str) -> Body {
        body_of(&format!(
            "%x = alloca i32, align 4\n{code}\n%r = load i32, ptr %x, align 4\nret i32 %r"
        ))
    }

    fn result(body: &Body) -> Operand {
        body.instructions().last().unwrap().operands[0]
    }

    const SET_1: &str = "store i32 1, ptr %x, align 4";
    const SET_2: &str = "store i32 2, ptr %x, align 4";

    #[test]
    fn a_load_becomes_the_value_that_was_last_stored() {
        let cases = [
            (format!("{SET_1}\n{SET_2}"), 2),
            (format!("{SET_1}\nbr label %a\na:"), 1),
            (
                format!("{SET_1}\nbr label %a\na:\nbr i1 %c, label %a, label %b\nb:"),
                1,
            ),
        ];
        for (code, wanted) in cases {
            assert_eq!(result(&returning_x(&code)), Operand::Int(wanted), "{code}");
        }
    }

    #[test]
    fn different_values_meet_in_a_phi() {
        let code = format!("{SET_1}\nbr i1 %c, label %a, label %b\na:\n{SET_2}\nbr label %b\nb:");
        let body = returning_x(&code);
        let phi = body.definition(result(&body)).unwrap();
        assert_eq!(phi.kind, Kind::Phi(vec![0, 1]));
        assert_eq!(phi.operands, [Operand::Int(1), Operand::Int(2)]);
    }

    #[test]
    fn a_variable_that_was_never_set_is_undefined() {
        let body = returning_x("");
        let source = body.definition(result(&body)).unwrap();
        assert_eq!(source.operands, [Operand::Constant]);
    }

    #[test]
    fn a_variable_stays_in_memory_if_its_address_escapes_or_a_part_is_written() {
        for code in [
            "store ptr %x, ptr %p, align 8",
            "store i8 1, ptr %x, align 1",
        ] {
            let body = returning_x(code);
            let source = body.definition(result(&body)).unwrap();
            assert!(matches!(source.kind, Kind::Load(_)), "{code}");
        }
    }
}
