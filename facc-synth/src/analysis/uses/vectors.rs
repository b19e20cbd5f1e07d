//! Who can get at the elements of a `std::vector` that is a private member of a class.

use super::Uses;
use crate::ir::library::{VectorCall, vector_call};
use crate::ir::{FunctionId, Instruction, Kind, Operand};
use std::collections::BTreeSet;

/// The name of a class in the IR, and an offset in it.
#[derive(Clone, Copy)]
struct Member<'a> {
    class: &'a str,
    offset: u64,
}

impl Member<'_> {
    fn is_taken_by(self, instruction: &Instruction) -> bool {
        instruction.takes_member_of(self.class)
            && matches!(instruction.kind, Kind::Address { offset, .. } if offset == self.offset)
    }
}

impl Uses<'_> {
    /// The functions that do more with the member than to size it, or to copy it to the same member of another object.
    /// `None` if it may be named in a way that the IR does not show.
    pub fn vector_users(&self, class: &str, offset: u64) -> Option<BTreeSet<FunctionId>> {
        if self.may_name_global_object(class) {
            return None;
        }

        let member = Member { class, offset };
        let mut found = BTreeSet::new();
        for (id, function) in self.program.functions.iter().enumerate() {
            for instruction in function.instructions() {
                if member.is_taken_by(instruction)
                    && let Some(address) = instruction.value()
                {
                    let mut users = self.users(id, address).iter();
                    if !users.all(|(_, user)| self.hides_elements(id, user, member)) {
                        found.insert(id);
                    }
                }
            }
        }
        Some(found)
    }

    /// Whether an instruction that is given the member learns nothing of its elements, and shares them with nothing.
    fn hides_elements(&self, owner: FunctionId, user: &Instruction, member: Member) -> bool {
        let functions = &self.program.functions;
        let Some(callee) = user.callee() else {
            return false;
        };
        let is_member = |operand: &Operand| {
            let source = functions[owner].definition(*operand);
            source.is_some_and(|source| member.is_taken_by(source))
        };

        match (vector_call(&functions[callee].name), &user.operands[1..]) {
            (Some(VectorCall::Sizes), [vector, others @ ..]) => {
                is_member(vector) && !others.iter().any(is_member)
            }
            (Some(VectorCall::Copies), [to, from]) => is_member(to) && is_member(from),
            _ => false,
        }
    }

    /// The address of a member of a global is a constant, in which the IR may not name the class. Only code whose symbol
    /// has the name of the class can take a private member, so it is enough that such code uses no global with pointers.
    fn may_name_global_object(&self, class: &str) -> bool {
        let own_name = class.rsplit("::").next().unwrap_or(class);
        for (id, global) in self.program.globals.iter().enumerate() {
            if global.constant || !global.has_pointers {
                continue;
            }
            for function in self.functions_naming(id) {
                if self.program.functions[function].name.contains(own_name) {
                    return true;
                }
            }
        }
        false
    }
}
