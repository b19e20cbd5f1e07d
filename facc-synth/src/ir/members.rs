//! Marks the loads and stores that name a member of a struct.

use super::{Body, Kind, MemberId, Operand, Program, Step};
use std::collections::HashMap;

/// The struct and the offset of the member that has this address.
fn member_at(body: &Body, mut address: Operand) -> Option<(String, u64)> {
    loop {
        let instruction = body.definition(address)?;
        match &instruction.kind {
            Kind::Copy => address = instruction.operands[0],
            Kind::Address {
                steps,
                record: Some(record),
                ..
            } => {
                let mut offset = 0;
                for step in steps {
                    let Step::Member(bytes) = step else {
                        return None;
                    };
                    offset += bytes;
                }
                return Some((record.clone(), offset));
            }
            _ => return None,
        }
    }
}

pub(crate) fn label(program: &mut Program) {
    let mut numbers: HashMap<(String, u64), MemberId> = HashMap::new();
    for body in program
        .functions
        .iter_mut()
        .filter_map(|function| function.body.as_mut())
    {
        for block in 0..body.blocks.len() {
            for index in 0..body.blocks[block].instructions.len() {
                let instruction = &body.blocks[block].instructions[index];
                let address = match instruction.kind {
                    Kind::Load(_) => instruction.operands[0],
                    Kind::Store(_) => instruction.operands[1],
                    _ => continue,
                };
                let Some(member) = member_at(body, address) else {
                    continue;
                };

                let number = *numbers.entry(member).or_insert_with_key(|member| {
                    program.members.push(member.clone());
                    program.members.len() - 1
                });
                if let Kind::Load(transfer) | Kind::Store(transfer) =
                    &mut body.blocks[block].instructions[index].kind
                {
                    transfer.member = Some(number);
                }
            }
        }
    }
}
