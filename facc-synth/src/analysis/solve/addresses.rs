//! What the code may learn from where memory lies.
//!
//! A guard pins three things about the address of a caller's array: that it is not null, that it is the same as
//! another or apart from it, and its alignment. Any other use of such an address is an objection, since the function
//! could then behave differently for arrays that lie elsewhere than those of the experiments.

use super::{FrameId, Site, Solver, bases};
use crate::analysis::effects::Holds;
use crate::analysis::known::Known;
use crate::analysis::memory::{Object, Pointer, Value};
use crate::ir::{Conversion, IntegerOperation, Operand, Predicate};
use facc_core::reason::Reason;
use std::collections::BTreeSet;

/// The alignment of the arrays of samples in experiments.
const ARRAY_ALIGNMENT: u64 = 64;
/// The alignment of all other memory, which is what `malloc` and the stack give.
const OWN_ALIGNMENT: u64 = 16;
/// How many frames up the call chain are asked whether two parameters point into one array.
const MOST_CALLERS: usize = 8;

fn is_null(value: &Value) -> bool {
    value.known == Known::Exactly(0)
}

/// Whether it is a part of an address, which points nowhere.
fn is_low_bits(value: &Value) -> bool {
    value.is_address && value.pointers.is_empty() && !is_null(value)
}

impl Solver<'_> {
    /// Whether the caller decides where the object lies, and may know that.
    fn is_callers(&self, object: Object) -> bool {
        match object {
            Object::Parameter(_) => true,
            Object::Behind(index, _) => self.given.inputs[index].holds == Holds::Rows,
            _ => false,
        }
    }

    /// Whether it is an integer that depends on where the caller's memory lies.
    pub(super) fn is_callers_address(&self, value: &Value) -> bool {
        value.is_address && value.objects().any(|object| self.is_callers(object))
    }

    /// Objects if `value` depends on where the caller's memory lies.
    pub(super) fn forbid_address(&mut self, site: Site, value: &Value) {
        if self.is_callers_address(value) {
            self.depends_on_addresses(site);
        }
    }

    fn depends_on_addresses(&mut self, site: Site) {
        let at = self.location(site);
        self.add_objection(Reason::DependsOnAddresses { at });
    }

    /// If `pointer` is an offset from one parameter, the argument that the frame's call passes for it.
    fn argument_behind(&self, frame: FrameId, pointer: Operand) -> Option<Operand> {
        let body = self.body(frame);
        match bases::roots(self.program, body, pointer, None)[..] {
            [Operand::Register(index)] if index < body.parameters => {
                self.frames[frame].call?.operands.get(index + 1).copied()
            }
            _ => None,
        }
    }

    /// Whether both are offsets from one pointer, here or in a caller, whichever array that points to.
    fn have_one_base(&self, mut frame: FrameId, mut a: Operand, mut b: Operand) -> bool {
        for _ in 0..MOST_CALLERS {
            if bases::have_common(self.program, self.body(frame), a, b) {
                return true;
            }

            let Some(outer_a) = self.argument_behind(frame, a) else {
                return false;
            };
            let Some(outer_b) = self.argument_behind(frame, b) else {
                return false;
            };
            a = outer_a;
            b = outer_b;
            frame = self.frames[frame].caller;
        }
        false
    }

    fn callers_objects(&self, value: &Value) -> BTreeSet<Object> {
        value.objects().filter(|it| self.is_callers(*it)).collect()
    }

    /// Whether the order of the two operands and their distance are the same wherever the caller has put its arrays.
    fn are_related(&self, site: Site, a: &Value, b: &Value) -> bool {
        // Beside one array of the caller's, both may point into the function's own memory, whose place no caller knows.
        let arrays = self.callers_objects(a);
        let is_one_array =
            arrays.len() <= 1 && matches!(arrays.first(), None | Some(Object::Parameter(_)));
        if is_one_array && arrays == self.callers_objects(b) {
            return true;
        }

        let operands = &site.instruction.operands;
        self.have_one_base(site.frame, operands[0], operands[1])
    }

    /// Whether `array` is surely a caller's array of samples, and `other` is null or points into a sealed plan.
    pub(super) fn are_apart(&self, array: &Value, other: &Value) -> bool {
        let inputs = &self.given.inputs;
        self.given.plans_are_sealed
            && array.known == Known::NotNull
            && !array.pointers.is_empty()
            && !other.pointers.is_empty()
            && array.objects().all(|object| {
                matches!(object, Object::Parameter(index) if inputs[index].holds == Holds::Samples)
            })
            && other.objects().all(|object| {
                matches!(object, Object::Behind(index, _) if inputs[index].holds == Holds::Object)
            })
    }

    /// Whether the two surely start arrays of samples that the guard keeps apart.
    pub(super) fn are_other_arrays(&self, a: &Value, b: &Value) -> bool {
        let (Some(pairs), Some(a), Some(b)) =
            (&self.given.may_coincide, self.array_of(a), self.array_of(b))
        else {
            return false;
        };
        a != b && !pairs.contains(&(a, b)) && !pairs.contains(&(b, a))
    }

    /// The input whose samples a value surely points to the start of.
    fn array_of(&self, value: &Value) -> Option<usize> {
        let [pointer] = value.pointers[..] else {
            return None;
        };
        let Object::Parameter(index) = pointer.object else {
            return None;
        };
        let is_array = self.given.inputs[index].holds == Holds::Samples;
        (is_array && pointer.is_start() && value.known == Known::NotNull).then_some(index)
    }

    /// The address of a weak declaration is null or not by what else is linked, which a build script cannot see.
    fn check_presence(&mut self, site: Site, value: &Value) {
        let program = self.program;
        for pointer in &value.pointers {
            match pointer.object {
                Object::Function(id) if program.functions[id].may_be_absent => {
                    self.uses_overridable(site, &program.functions[id].name);
                }
                Object::Global(id) if program.globals[id].may_be_absent => {
                    self.uses_overridable(site, &program.globals[id].name);
                }
                _ => {}
            }
        }
    }

    /// A constant expression of addresses, which may point anywhere in their objects.
    pub(super) fn constant_of_addresses(&mut self, site: Site) -> Value {
        let mut all = self.operands_from(site, 0);
        self.check_presence(site, &all);
        all.forget_offsets();
        Value {
            pointers: all.pointers,
            ..Value::unknown()
        }
    }

    /// Checks a comparison of two pointers, or of integers of which one or both are addresses.
    pub(super) fn compare_addresses(
        &mut self,
        site: Site,
        predicate: Predicate,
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

        let is_equality = predicate.is_symmetric();
        let tests_for_null = is_equality && (is_null(a) || is_null(b));
        if tests_for_null || self.are_related(site, a, b) {
            return;
        }
        if !is_equality || a.pointers.is_empty() || b.pointers.is_empty() {
            return self.depends_on_addresses(site);
        }

        for one in &a.pointers {
            for other in &b.pointers {
                if one.object != other.object {
                    self.check_equality(site, *one, *other);
                }
            }
        }
    }

    /// Checks a test of whether pointers into two different objects are equal.
    fn check_equality(&mut self, site: Site, one: Pointer, other: Pointer) {
        match (self.is_callers(one.object), self.is_callers(other.object)) {
            // This asks whether the transform is in place, which the guard asks too.
            (true, true) if one.is_start() && other.is_start() => {
                self.effects.compares_arrays = true;
            }
            (true, true) => self.depends_on_addresses(site),
            (false, false) => {}
            // A caller could pass a public global as its array.
            _ if self.is_public(one.object) || self.is_public(other.object) => {
                self.depends_on_addresses(site);
            }
            // No array may hold what a plan points to, and callers cannot name the function's own memory.
            _ => {}
        }
    }

    fn is_public(&self, object: Object) -> bool {
        matches!(object, Object::Global(id) if self.program.globals[id].public)
    }

    /// Whether the operand at `position`, whose value is given, is a complete address. An early pass may not know yet
    /// where it points, so the instruction that made it counts too.
    fn is_full_address(&self, site: Site, position: usize, value: &Value) -> bool {
        if value.is_address && !value.pointers.is_empty() {
            return true;
        }
        let operand = site.instruction.operands[position];
        let source = self.body(site.frame).definition(operand);
        source.is_some_and(|source| source.kind.conversion() == Some(Conversion::PointerToInteger))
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
        let mut all = a.clone().joined(b);
        all.known = Known::Anything;
        all.forget_offsets();

        let constant = match (a.known, b.known) {
            (Known::Exactly(value), _) | (_, Known::Exactly(value)) => Some(value),
            _ => None,
        };
        match (operation, constant) {
            (Subtract, _)
                if self.is_full_address(site, 0, a) && self.is_full_address(site, 1, b) =>
            {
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
            // An address that is rounded down is still a pointer, but how far it moves depends on its low bits.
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

    /// What is left of an address modulo `unit`. If the guard or the allocator pins that, it is a plain number.
    /// Otherwise it stays an address that points nowhere, which may serve to align the function's own memory, but not
    /// to decide anything.
    fn low_bits(&mut self, site: Site, address: &Value, unit: u64) -> Value {
        let mut is_pinned = !address.pointers.is_empty();
        for pointer in &address.pointers {
            match pointer.object {
                Object::Parameter(index) => {
                    let tried = match self.given.inputs[index].holds {
                        Holds::Samples => ARRAY_ALIGNMENT,
                        _ => OWN_ALIGNMENT,
                    };
                    if unit > tried {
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
