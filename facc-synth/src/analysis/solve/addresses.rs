//! What the code may learn from where memory lies.
//!
//! A guard pins three things: that an array is there, that it is the same as another or apart from it, and its
//! alignment. Any other use of the address of a caller's array keeps the function.

use super::{Site, Solver};
use crate::analysis::effects::Holds;
use crate::analysis::known::Known;
use crate::analysis::memory::{Object, Pointer, Value};
use crate::ir::{Body, Conversion, IntegerOperation, Kind, Operand};
use facc_core::reason::Reason;
use std::collections::BTreeSet;

/// Experiments align arrays to this, and `malloc` and the stack align the function's own memory to the second.
const ARRAY_ALIGNMENT: u64 = 64;
const OWN_ALIGNMENT: u64 = 16;
/// How many callers are asked whether two parameters point into one array.
const MOST_CALLERS: usize = 4;

/// The values that a pointer is an offset from, nearest first, itself included.
fn bases(body: &Body, mut pointer: Operand) -> Vec<Operand> {
    let mut found = vec![pointer];
    while let Some(instruction) = body.definition(pointer).filter(|it| is_offset(&it.kind)) {
        pointer = instruction.operands[0];
        found.push(pointer);
    }
    found
}

fn is_null(value: &Value) -> bool {
    value.known == Known::Exactly(0)
}

/// Whether it is a part of an address, which points nowhere.
fn is_low_bits(value: &Value) -> bool {
    value.is_address && value.pointers.is_empty() && !is_null(value)
}

fn is_offset(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::Address { .. }
            | Kind::Copy
            | Kind::Convert {
                conversion: Conversion::PointerToInteger,
                ..
            }
    )
}

/// Where a pointer comes from, through offsets and loops, not looking past `stop`.
fn sources(body: &Body, pointer: Operand, stop: Option<Operand>) -> Vec<Operand> {
    let (mut open, mut seen, mut found) = (vec![pointer], Vec::new(), Vec::new());
    while let Some(value) = open.pop() {
        if seen.contains(&value) {
            continue;
        }
        seen.push(value);
        match body.definition(value).filter(|_| Some(value) != stop) {
            Some(instruction) if is_offset(&instruction.kind) => open.push(instruction.operands[0]),
            Some(instruction) if matches!(instruction.kind, Kind::Phi(_)) => {
                open.extend(&instruction.operands)
            }
            _ => found.push(value),
        }
    }
    found
}

impl Solver<'_> {
    /// Whether the caller decides where it lies, and may know that.
    fn is_callers(&self, object: Object) -> bool {
        match object {
            Object::Parameter(_) => true,
            Object::Behind(index, _) => self.given.inputs[index].holds == Holds::Rows,
            _ => false,
        }
    }

    pub(super) fn is_callers_address(&self, value: &Value) -> bool {
        value.is_address
            && value
                .pointers
                .iter()
                .any(|pointer| self.is_callers(pointer.object))
    }

    pub(super) fn forbid_address(&mut self, site: Site, value: &Value) {
        if self.is_callers_address(value) {
            self.depends_on_addresses(site);
        }
    }

    fn depends_on_addresses(&mut self, site: Site) {
        self.object(Reason::DependsOnAddresses {
            at: self.location(site),
        });
    }

    /// Whether both are offsets from one pointer, whichever array that is.
    fn have_one_base(&self, mut frame: usize, mut a: Operand, mut b: Operand) -> bool {
        for _ in 0..MOST_CALLERS {
            let body = self.body(frame);
            let is_common = |base: Operand| {
                [a, b]
                    .iter()
                    .all(|it| sources(body, *it, Some(base)) == [base])
            };
            let mut candidates = bases(body, a)
                .into_iter()
                .chain(bases(body, b))
                .chain(sources(body, a, None));
            if candidates.any(is_common) {
                return true;
            }

            let passed = |pointer: Operand| match sources(body, pointer, None)[..] {
                [Operand::Register(index)] if index < body.parameters => {
                    self.frames[frame].call?.operands.get(index + 1).copied()
                }
                _ => None,
            };
            let (Some(first), Some(second)) = (passed(a), passed(b)) else {
                return false;
            };
            (frame, a, b) = (self.frames[frame].caller, first, second);
        }
        false
    }

    /// Whether the order of two pointers and their distance are the same wherever the caller has put its arrays.
    fn are_related(&self, site: Site, a: &Value, b: &Value) -> bool {
        let callers = |value: &Value| -> BTreeSet<Object> {
            value
                .pointers
                .iter()
                .map(|pointer| pointer.object)
                .filter(|object| self.is_callers(*object))
                .collect()
        };
        let (ours, theirs, operands) = (callers(a), callers(b), &site.instruction.operands);

        // Beside that array, both may point into the function's own memory, whose place no caller knows.
        let is_one_array = ours.len() <= 1
            && ours
                .iter()
                .all(|object| matches!(object, Object::Parameter(_)));
        is_one_array && ours == theirs || self.have_one_base(site.frame, operands[0], operands[1])
    }

    /// Whether the first is surely a caller's array, and the second is null or lies in a sealed plan.
    pub(super) fn are_apart(&self, array: &Value, other: &Value) -> bool {
        let holds = |index: usize| self.given.inputs[index].holds;
        let is_array = |it: &Pointer| matches!(it.object, Object::Parameter(index) if holds(index) == Holds::Samples);
        let is_in_plan = |it: &Pointer| matches!(it.object, Object::Behind(index, _) if holds(index) == Holds::Object);

        self.given.plans_are_sealed
            && array.known == Known::NotNull
            && !(array.pointers.is_empty() || other.pointers.is_empty())
            && array.pointers.iter().all(is_array)
            && other.pointers.iter().all(is_in_plan)
    }

    fn check_presence(&mut self, site: Site, value: &Value) {
        for pointer in &value.pointers {
            let name = match pointer.object {
                Object::Function(id) if self.program.functions[id].may_be_absent => {
                    &self.program.functions[id].name
                }
                Object::Global(id) if self.program.globals[id].may_be_absent => {
                    &self.program.globals[id].name
                }
                _ => continue,
            };
            let reason = Reason::Overridable {
                name: name.clone(),
                at: self.location(site),
            };
            self.effects.hazard.get_or_insert(reason);
        }
    }

    pub(super) fn constant_of_addresses(&mut self, site: Site) -> Value {
        let all = self.joined(site, 0);
        self.check_presence(site, &all);
        let pointers = all
            .pointers
            .iter()
            .map(|pointer| Pointer::anywhere(pointer.object))
            .collect();
        Value {
            pointers,
            ..Value::of(Known::Anything)
        }
    }

    pub(super) fn compare_addresses(
        &mut self,
        site: Site,
        is_equality: bool,
        a: &Value,
        b: &Value,
    ) {
        self.check_presence(site, a);
        self.check_presence(site, b);
        if !self.settled {
            return;
        }
        if is_low_bits(a) || is_low_bits(b) {
            return self.depends_on_addresses(site);
        }
        if is_equality && (is_null(a) || is_null(b)) || self.are_related(site, a, b) {
            return;
        }
        if !is_equality || a.pointers.is_empty() || b.pointers.is_empty() {
            return self.depends_on_addresses(site);
        }

        for one in &a.pointers {
            for other in b.pointers.iter().filter(|other| other.object != one.object) {
                let is_public = |object: Object| matches!(object, Object::Global(id) if self.program.globals[id].public);
                match (self.is_callers(one.object), self.is_callers(other.object)) {
                    (true, true) if one.is_start() && other.is_start() => {
                        self.effects.compares_arrays = true
                    }
                    (true, true) => self.depends_on_addresses(site),
                    (false, false) => {}
                    _ if is_public(one.object) || is_public(other.object) => {
                        self.depends_on_addresses(site)
                    }
                    // No array may hold what a plan points to, and callers cannot name the function's own memory.
                    _ => {}
                }
            }
        }
    }

    /// An operation on integers of which one or both are addresses.
    pub(super) fn address_arithmetic(
        &mut self,
        site: Site,
        operation: IntegerOperation,
        a: &Value,
        b: &Value,
    ) -> Value {
        use IntegerOperation::*;
        if a.known == Known::Unset || b.known == Known::Unset {
            return Value::default();
        }
        let mut all = a.clone();
        all.join(b);
        all.known = Known::Anything;
        all.pointers
            .iter_mut()
            .for_each(|pointer| *pointer = Pointer::anywhere(pointer.object));

        // An early pass may not know yet where a pointer points.
        let is_pointer = |value: &Value, operand: usize| {
            let source = self
                .body(site.frame)
                .definition(site.instruction.operands[operand])
                .map(|it| &it.kind);
            value.is_address && !value.pointers.is_empty()
                || matches!(
                    source,
                    Some(Kind::Convert {
                        conversion: Conversion::PointerToInteger,
                        ..
                    })
                )
        };
        let constant = [a, b].iter().find_map(|it| {
            if let Known::Exactly(value) = it.known {
                Some(value)
            } else {
                None
            }
        });
        match (operation, constant) {
            (Subtract, _) if is_pointer(a, 0) && is_pointer(b, 1) => {
                if self.settled && !self.are_related(site, a, b) {
                    self.depends_on_addresses(site);
                }
                all.number()
            }
            (And, Some(mask @ 0..4096)) => {
                self.low_bits(site, &all, (mask as u64 + 1).next_power_of_two())
            }
            (Remainder { .. }, Some(unit @ 1..=4096)) if (unit as u64).is_power_of_two() => {
                self.low_bits(site, &all, unit as u64)
            }
            // Rounded down, it is still a pointer.
            (And, Some(mask @ -4096..0)) => {
                self.low_bits(site, &all, mask.unsigned_abs().next_power_of_two());
                all
            }
            (Add | Subtract | Or, _) => all,
            _ => {
                if self.settled {
                    self.forbid_address(site, &all);
                }
                all
            }
        }
    }

    /// What is left of an address modulo `unit`. If nothing pins that, it is an address that points nowhere, which
    /// may serve to align the function's own memory, but not to decide anything.
    fn low_bits(&mut self, site: Site, address: &Value, unit: u64) -> Value {
        let mut is_pinned = !address.pointers.is_empty();
        for pointer in &address.pointers {
            match pointer.object {
                Object::Parameter(index) => {
                    let is_array = matches!(self.given.inputs[index].holds, Holds::Samples);
                    if unit
                        > if is_array {
                            ARRAY_ALIGNMENT
                        } else {
                            OWN_ALIGNMENT
                        }
                    {
                        self.depends_on_addresses(site);
                    }
                    self.require_alignment(index, unit);
                }
                Object::Stack(..) | Object::Heap { .. } => is_pinned &= unit <= OWN_ALIGNMENT,
                object if self.is_callers(object) => self.depends_on_addresses(site),
                _ => is_pinned = false,
            }
        }
        Value {
            is_address: !is_pinned,
            ..address.number()
        }
    }
}
