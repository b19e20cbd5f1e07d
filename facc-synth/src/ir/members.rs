//! Labels each load and store of a struct's member, such as `plan->size`, with a number for that member.
//!
//! The number is the same in all units, so an analysis can ask who else stores to `size`.

use super::{Body, Instruction, Kind, MemberId, Program, Step};
use std::collections::HashMap;

/// The name of a struct, and an offset in it.
type Member = (String, u64);

/// Sets `Transfer::member` throughout the program, and fills `Program::members`.
pub(super) fn label(program: &mut Program) {
    let mut numbers: HashMap<Member, MemberId> = HashMap::new();
    for function in &mut program.functions {
        let Some(body) = &mut function.body else {
            continue;
        };
        for block in 0..body.blocks.len() {
            for index in 0..body.blocks[block].instructions.len() {
                let instruction = &body.blocks[block].instructions[index];
                let Some(member) = accessed_member(body, instruction) else {
                    continue;
                };

                let number = *numbers.entry(member).or_insert_with_key(|member| {
                    program.members.push(member.clone());
                    program.members.len() - 1
                });
                let kind = &mut body.blocks[block].instructions[index].kind;
                if let Kind::Load(transfer) | Kind::Store(transfer) = kind {
                    transfer.member = Some(number);
                }
            }
        }
    }
}

/// The member that an instruction loads or stores, if its address is plainly that of one.
fn accessed_member(body: &Body, instruction: &Instruction) -> Option<Member> {
    let address = match instruction.kind {
        Kind::Load(_) => instruction.operands[0],
        Kind::Store(_) => instruction.operands[1],
        _ => return None,
    };
    let mut source = body.definition(address)?;
    while matches!(source.kind, Kind::Copy) {
        source = body.definition(source.operands[0])?;
    }

    let Kind::Address { steps, record, .. } = &source.kind else {
        return None;
    };
    let record = record.as_ref()?;
    let mut offset = 0;
    for step in steps {
        let Step::Member(bytes) = step else {
            return None;
        };
        offset += bytes;
    }
    Some((record.clone(), offset))
}
