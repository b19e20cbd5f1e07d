//! Moves complex variables to registers, one for each part. clang keeps them in memory, where a variable that the
//! host uses for two purposes would seem to carry a value from one to the other.

use super::graph::Place;
use crate::ir::{Body, Instruction, Kind, Operand, Register, ssa};
use std::collections::BTreeMap;

/// The variables that are only ever loaded and stored by halves, with the bytes of a half.
fn divisible(body: &Body) -> BTreeMap<Register, u64> {
    let mut halves = BTreeMap::new();
    for instruction in body.instructions() {
        if let (Kind::Alloca { bytes: Some(bytes) }, Some(variable)) =
            (&instruction.kind, instruction.result)
        {
            halves.insert(variable, bytes / 2);
        }
    }

    for instruction in body.instructions() {
        for (position, operand) in instruction.operands.iter().enumerate() {
            let place = Place::of(body, *operand);
            let Operand::Register(variable) = place.base else {
                continue;
            };
            let Some(&half) = halves.get(&variable) else {
                continue;
            };
            let is_plain = match (&instruction.kind, position) {
                (Kind::Address { .. } | Kind::Copy, 0) => true,
                (Kind::Load(moved), 0) | (Kind::Store(moved), 1) => {
                    let starts_half = place
                        .offset_in(place.base)
                        .is_some_and(|offset| offset == 0 || offset == half);
                    starts_half
                        && moved.bytes == half
                        && moved.float == Some(half)
                        && !moved.volatile
                }
                _ => false,
            };
            if !is_plain {
                halves.remove(&variable);
            }
        }
    }
    halves
}

pub(super) fn promote(old: &Body) -> Body {
    let (mut body, halves) = (old.clone(), divisible(old));

    let (mut first_parts, mut declarations) = (BTreeMap::new(), Vec::new());
    for (variable, half) in halves {
        first_parts.insert(variable, body.registers);
        for _ in 0..2 {
            let kind = Kind::Alloca { bytes: Some(half) };
            declarations.push(Instruction {
                result: Some(body.registers),
                kind,
                operands: Vec::new(),
                place: None,
            });
            body.registers += 1;
        }
    }

    for instruction in body
        .blocks
        .iter_mut()
        .flat_map(|block| &mut block.instructions)
    {
        let (Kind::Load(_) | Kind::Store(_), Some(address)) =
            (&instruction.kind, instruction.operands.last_mut())
        else {
            continue;
        };
        let place = Place::of(old, *address);
        if let Operand::Register(variable) = place.base
            && let Some(first) = first_parts.get(&variable)
        {
            *address = Operand::Register(first + usize::from(place.offset != 0));
        }
    }
    body.blocks[0].instructions.splice(..0, declarations);
    ssa::promote(body)
}
