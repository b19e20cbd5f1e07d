//! Moves complex variables to registers, one for each part.
//!
//! clang keeps them in memory, where a variable that the host uses for two purposes would seem to carry a value from
//! one to the other. Each is split into two scalar variables, which `ssa` then promotes.

use super::address::Address;
use crate::ir::{Body, Instruction, Kind, Operand, Register, ssa};
use std::collections::BTreeMap;

pub(super) fn promote(old: &Body) -> Body {
    let mut body = old.clone();

    // The imaginary part of each variable has the register after that of its real part.
    let mut real_parts = BTreeMap::new();
    let mut declarations = Vec::new();
    for (variable, half) in divisible(old) {
        real_parts.insert(variable, body.registers);
        for _ in 0..2 {
            declarations.push(Instruction {
                result: Some(body.registers),
                kind: Kind::Alloca { bytes: Some(half) },
                operands: Vec::new(),
                place: None,
            });
            body.registers += 1;
        }
    }

    for block in &mut body.blocks {
        for instruction in &mut block.instructions {
            if let Kind::Load(_) | Kind::Store(_) = instruction.kind
                && let Some(pointer) = instruction.operands.last_mut()
            {
                redirect(old, pointer, &real_parts);
            }
        }
    }
    body.blocks[0].instructions.splice(..0, declarations);
    ssa::promote(body)
}

/// If `pointer` is the address of a part of a variable that was split, makes it that of the part's own variable.
fn redirect(old: &Body, pointer: &mut Operand, real_parts: &BTreeMap<Register, Register>) {
    let address = Address::of(old, *pointer);
    if let Operand::Register(variable) = address.base
        && let Some(&real) = real_parts.get(&variable)
    {
        *pointer = Operand::Register(if address.offset == 0 { real } else { real + 1 });
    }
}

/// The variables that are only ever loaded and stored by halves, each with the bytes of a half.
fn divisible(body: &Body) -> BTreeMap<Register, u64> {
    let mut halves = BTreeMap::new();
    for instruction in body.instructions() {
        if let Kind::Alloca { bytes: Some(bytes) } = instruction.kind
            && let Some(variable) = instruction.result
        {
            halves.insert(variable, bytes / 2);
        }
    }

    for instruction in body.instructions() {
        for (position, operand) in instruction.operands.iter().enumerate() {
            let address = Address::of(body, *operand);
            if let Operand::Register(variable) = address.base
                && let Some(&half) = halves.get(&variable)
                && !uses_half(instruction, position, &address, half)
            {
                halves.remove(&variable);
            }
        }
    }
    halves
}

/// Whether an instruction does no more with the address at `position` than to offset it, or to load or store the float
/// that is one half of its variable.
fn uses_half(instruction: &Instruction, position: usize, address: &Address, half: u64) -> bool {
    match (&instruction.kind, position) {
        (Kind::Address { .. } | Kind::Copy, 0) => true,
        (Kind::Load(moved), 0) | (Kind::Store(moved), 1) => {
            let offset = address.constant_offset();
            (offset == Some(0) || offset == Some(half))
                && moved.bytes == half
                && moved.float == Some(half)
                && !moved.volatile
        }
        _ => false,
    }
}
