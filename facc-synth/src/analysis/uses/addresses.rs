//! Integers that stand for pointers, as a plan's address does in a `uintptr_t`.

use super::Uses;
use crate::ir::{Conversion, FunctionId, Kind, Operand};
use std::collections::HashSet;

impl Uses<'_> {
    /// Whether an integer parameter is turned into a pointer, and nothing else is done with it but a test for zero. The
    /// function then does just what it would do with a pointer in that place.
    pub fn is_only_address(&self, function: FunctionId, parameter: usize) -> bool {
        let mut pending = vec![(function, Operand::Register(parameter))];
        let mut seen = HashSet::new();
        let mut is_converted = false;
        while let Some((owner, value)) = pending.pop() {
            if !seen.insert((owner, value)) {
                continue;
            }
            for &(_, user) in self.users(owner, value) {
                match &user.kind {
                    kind if kind.conversion() == Some(Conversion::IntegerToPointer) => {
                        is_converted = true;
                    }
                    Kind::Compare(predicate, _)
                        if predicate.is_symmetric() && user.operands.contains(&Operand::Int(0)) => {
                    }
                    Kind::Call => match self.receivers(user, value) {
                        Some(receivers) => pending.extend(receivers),
                        None => return false,
                    },
                    _ => return false,
                }
            }
        }
        is_converted
    }

    /// Whether the integer that a function returns may have been a pointer.
    pub fn may_return_address(&self, function: FunctionId) -> bool {
        let mut pending = self.results(function);
        let mut seen = HashSet::new();
        while let Some((owner, value)) = pending.pop() {
            let Some(source) = self.program.functions[owner].definition(value) else {
                continue;
            };
            if !seen.insert((owner, value)) {
                continue;
            }

            match (&source.kind, source.callee()) {
                (kind, _) if kind.conversion() == Some(Conversion::PointerToInteger) => {
                    return true;
                }
                (Kind::Phi(_) | Kind::Select, _) => {
                    pending.extend(source.operands.iter().map(|operand| (owner, *operand)));
                }
                (_, Some(callee)) => pending.extend(self.results(callee)),
                _ => {}
            }
        }
        false
    }
}
