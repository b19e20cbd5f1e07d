//! What a function does with a parameter, and what its callers pass for it.

use super::{Uses, ValueIn};
use crate::ir::{
    Compared, Conversion, FunctionId, Instruction, IntegerOperation, Kind, Operand, Step,
};
use std::collections::{BTreeSet, HashSet};

/// Whether an instruction picks out particular values or bits of an integer, as code does with a flag.
fn tests_flag(instruction: &Instruction) -> bool {
    match instruction.kind {
        Kind::Compare(predicate, compared) => {
            predicate.is_symmetric() && compared != Compared::Floats
        }
        Kind::Switch => true,
        Kind::Integer { operation, .. } => operation == IntegerOperation::And,
        _ => false,
    }
}

/// The index into a longer array could be the logarithm of a size.
const MOST_SELECTED: u64 = 4;

impl<'p> Uses<'p> {
    pub fn is_used(&self, function: FunctionId, parameter: usize) -> bool {
        let users = self.users(function, Operand::Register(parameter));
        !users.is_empty()
    }

    /// The length of a short array from which a parameter picks, as `b` does in `f->tables[b]`. It is then no size.
    pub fn selects_among(&self, function: FunctionId, parameter: usize) -> Option<i64> {
        let mut indices = vec![Operand::Register(parameter)];
        for (_, user) in self.users(function, indices[0]) {
            if user.kind.conversion().is_some() {
                indices.extend(user.value());
            }
        }

        for (_, user) in indices.into_iter().flat_map(|it| self.users(function, it)) {
            if let Kind::Address { steps, scales, .. } = &user.kind
                && let ([Step::Element(bytes)], [_, width]) = (&steps[..], &scales[..])
                && let Some(count @ 2..=MOST_SELECTED) = bytes.checked_div(*width)
            {
                return Some(count as i64);
            }
        }
        None
    }

    /// Whether a pointer parameter is compared with null.
    pub fn is_optional(&self, function: FunctionId, parameter: usize) -> bool {
        self.compared_with(function, parameter).contains(&0)
    }

    /// The constants that a parameter is tested for or masked with, here or in the functions that it is passed to.
    pub fn compared_with(&self, function: FunctionId, parameter: usize) -> BTreeSet<i64> {
        let mut pending = vec![(function, Operand::Register(parameter))];
        let mut seen = HashSet::new();
        let mut found = BTreeSet::new();
        while let Some((owner, value)) = pending.pop() {
            if !seen.insert((owner, value)) {
                continue;
            }
            for &(_, user) in self.users(owner, value) {
                match (&user.kind, user.value()) {
                    (Kind::Copy | Kind::Convert { .. }, Some(result)) => {
                        pending.push((owner, result));
                    }
                    (Kind::Call, _) => {
                        pending.extend(self.passed_on(user, value).unwrap_or_default())
                    }
                    _ if tests_flag(user) => {
                        for operand in &user.operands {
                            if let Operand::Int(constant) = operand {
                                found.insert(*constant);
                            }
                        }
                    }
                    _ => {}
                }
            }
        }
        found
    }

    /// The struct that a function, or one that it hands a parameter to, takes that parameter to point to. If there are
    /// several, the nearest use decides.
    pub fn struct_cast_to(&self, function: FunctionId, parameter: usize) -> Option<&'p str> {
        let mut queue = vec![(function, Operand::Register(parameter))];
        let mut next = 0;
        while let Some(&(owner, pointer)) = queue.get(next) {
            for &(_, user) in self.users(owner, pointer) {
                let onward = match (&user.kind, user.value()) {
                    (Kind::Address { record, .. }, _)
                        if record.is_some() && user.operands[0] == pointer =>
                    {
                        return record.as_deref();
                    }
                    (Kind::Copy | Kind::Phi(_), Some(result)) => vec![(owner, result)],
                    (kind, Some(result))
                        if kind.conversion() == Some(Conversion::IntegerToPointer) =>
                    {
                        vec![(owner, result)]
                    }
                    (Kind::Call, _) => self.passed_on(user, pointer).unwrap_or_default(),
                    _ => continue,
                };
                for value in onward {
                    if !queue.contains(&value) {
                        queue.push(value);
                    }
                }
            }
            next += 1;
        }
        None
    }

    /// Whether a pointer parameter leads to one number of so many bytes, and not to an array: it is loaded from or
    /// stored to as it is, and otherwise only passed on or tested for null.
    pub fn points_to_one(&self, function: FunctionId, parameter: usize, bytes: u64) -> bool {
        let mut pending = vec![(function, Operand::Register(parameter))];
        let mut seen = HashSet::new();
        let mut is_accessed = false;
        while let Some((owner, pointer)) = pending.pop() {
            if !seen.insert((owner, pointer)) {
                continue;
            }
            for &(_, user) in self.users(owner, pointer) {
                match &user.kind {
                    Kind::Store(_) if user.operands[0] == pointer => return false,
                    Kind::Load(access) | Kind::Store(access) if access.bytes == bytes => {
                        is_accessed = true;
                    }
                    Kind::Compare(..) if user.operands.contains(&Operand::Int(0)) => {}
                    Kind::Call => match self.receivers(user, pointer) {
                        Some(receivers) => pending.extend(receivers),
                        None => return false,
                    },
                    _ => return false,
                }
            }
        }
        is_accessed
    }

    /// Whether an integer from the array that a parameter points to is multiplied by another variable, as the sides of a
    /// grid are.
    pub fn multiplies_elements(&self, function: FunctionId, parameter: usize) -> bool {
        // Each value is a pointer into the array, or is an element.
        let mut pending = vec![((function, Operand::Register(parameter)), false)];
        let mut seen = HashSet::new();
        while let Some(((owner, value), is_element)) = pending.pop() {
            if !seen.insert((owner, value)) {
                continue;
            }
            for &(_, user) in self.users(owner, value) {
                match (&user.kind, user.value()) {
                    (Kind::Copy | Kind::Phi(_) | Kind::Convert { .. }, Some(result)) => {
                        pending.push(((owner, result), is_element));
                    }
                    (Kind::Address { .. }, Some(result)) if !is_element => {
                        pending.push(((owner, result), false));
                    }
                    (Kind::Load(_), Some(result)) => pending.push(((owner, result), true)),
                    (Kind::Call, _) => {
                        let receivers = self.passed_on(user, value).unwrap_or_default();
                        pending.extend(receivers.into_iter().map(|it| (it, is_element)));
                    }
                    (Kind::Integer { operation, .. }, _) => {
                        let has_constant =
                            user.operands.iter().any(|it| matches!(it, Operand::Int(_)));
                        if *operation == IntegerOperation::Multiply && is_element && !has_constant {
                            return true;
                        }
                    }
                    _ => {}
                }
            }
        }
        false
    }

    /// Whether every path stores through a pointer parameter before it does anything else with it but compare it.
    pub fn stores_first(&self, function: FunctionId, parameter: usize) -> bool {
        let Some(body) = &self.program.functions[function].body else {
            return false;
        };
        let pointer = Operand::Register(parameter);

        let mut pending = vec![0];
        let mut seen = HashSet::new();
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let block = &body.blocks[id];
            let first_use = block
                .instructions
                .iter()
                .find(|it| it.operands.contains(&pointer) && !matches!(it.kind, Kind::Compare(..)));
            match first_use {
                Some(it) if matches!(it.kind, Kind::Store(_)) && it.operands[0] != pointer => {}
                Some(_) => return false,
                None => pending.extend(&block.successors),
            }
        }
        true
    }

    /// Constants that callers pass for a parameter, directly or through their own parameters and variables. They are
    /// values worth trying, and there may be others; `only_values` tells when there are not.
    pub fn passed_to(&self, function: FunctionId, parameter: usize) -> BTreeSet<i64> {
        let mut pending = vec![(function, Operand::Register(parameter))];
        let mut seen = HashSet::new();
        let mut found = BTreeSet::new();
        while let Some((owner, value)) = pending.pop() {
            let Some(body) = &self.program.functions[owner].body else {
                continue;
            };
            if !seen.insert((owner, value)) {
                continue;
            }

            match (value, body.definition(value)) {
                (Operand::Int(constant), _) => {
                    found.insert(constant);
                }
                (Operand::Register(index), _) if index < body.parameters => {
                    for (caller, call) in self.calls_of(owner) {
                        if let Some(argument) = call.operands.get(index + 1) {
                            pending.push((caller, *argument));
                        }
                    }
                }
                (_, Some(source)) => self.add_sources(owner, source, &mut pending),
                _ => {}
            }
        }
        found
    }

    /// Adds the values that the result of `source` may be a copy of.
    fn add_sources(&self, owner: FunctionId, source: &Instruction, pending: &mut Vec<ValueIn>) {
        match (&source.kind, &source.operands[..]) {
            (Kind::Phi(_), choices) | (Kind::Select, [_, choices @ ..]) => {
                for choice in choices {
                    pending.push((owner, *choice));
                }
            }
            (Kind::Convert { conversion, .. }, &[operand]) => {
                if matches!(conversion, Conversion::Extend { .. } | Conversion::Truncate) {
                    pending.push((owner, operand));
                }
            }
            // A variable whose address is taken stays in memory.
            (Kind::Load(_), &[variable @ Operand::Register(_)]) => {
                for (_, user) in self.users(owner, variable) {
                    if matches!(user.kind, Kind::Store(_)) && user.operands[1] == variable {
                        pending.push((owner, user.operands[0]));
                    }
                }
            }
            (Kind::Load(_), &[Operand::Global(id)]) => {
                if let Some(initial) = self.program.globals[id].value {
                    pending.push((owner, Operand::Int(initial)));
                }
            }
            _ => {}
        }
    }
}
