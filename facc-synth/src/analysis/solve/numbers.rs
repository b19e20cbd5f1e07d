//! Arithmetic, conversions and comparisons, and what of those samples may take part in.

use super::{NESTED, Site, Solver};
use crate::analysis::effects::Integers;
use crate::analysis::known;
use crate::analysis::known::Known;
use crate::analysis::memory::{Pointer, Value};
use crate::ir::library::{Model, model};
use crate::ir::{Compared, Conversion, FloatOperation, IntegerOperation, Kind, Operand, Predicate};
use facc_core::reason::SampleUse;

/// No smaller constant is taken for the limit of a saturating type.
const LEAST_CLAMP: u64 = 1 << 13;

fn both(mut first: Value, second: &Value) -> Value {
    first.join(second);
    first
}

impl Solver<'_> {
    fn mix(&mut self, site: Site) {
        self.effects.mixes = true;
        self.effects.mixes_deeply |=
            self.settled && !self.effects.mixes_deeply && self.loops(site) >= NESTED;
    }

    pub(super) fn sum(&mut self, site: Site, a: &Value, b: &Value) -> bool {
        let is_offset = |value: &Value| !value.sample && value.known != Known::Exactly(0);
        if a.sample && b.sample {
            self.mix(site);
        }
        self.effects.maybe_nonlinear |=
            self.settled && (a.sample || b.sample) && (is_offset(a) || is_offset(b));
        a.sample || b.sample
    }

    pub(super) fn product(&mut self, a: bool, b: bool) -> bool {
        self.effects.maybe_nonlinear |= a && b;
        a || b
    }

    pub(super) fn note_sum(&mut self, bits: u64, is_of_samples: bool) {
        if is_of_samples {
            self.effects.widest_sum = bits.max(self.effects.widest_sum);
        }
    }

    /// `operand` is merged with other values.
    pub(super) fn note_kept(&mut self, site: Site, operand: Operand, is_sample: bool) {
        let bits = match self.body(site.frame).definition(operand).map(|it| &it.kind) {
            _ if !is_sample => 0,
            Some(Kind::Float { bits, .. }) => *bits,
            // A product that is added in one step.
            Some(Kind::Call) => self.effects.widest_sum,
            _ => 0,
        };
        self.effects.widest_kept = bits.max(self.effects.widest_kept);
    }

    pub(super) fn float(
        &mut self,
        site: Site,
        operation: FloatOperation,
        bits: u64,
        lanes: u64,
        a: Value,
        b: Value,
    ) -> Value {
        match operation {
            FloatOperation::Add | FloatOperation::Subtract => {
                self.effects.vectorised |= lanes >= 4 && a.sample && b.sample;
                self.note_sum(bits, a.sample && b.sample);
                self.sum(site, &a, &b);
            }
            FloatOperation::Multiply => self.effects.maybe_nonlinear |= a.sample && b.sample,
            FloatOperation::Divide => self.forbid(site, b.sample, SampleUse::Divisor),
            FloatOperation::Remainder => {
                self.forbid(site, a.sample || b.sample, SampleUse::Call("fmod".into()))
            }
            FloatOperation::Negate => {}
        }
        both(a, &b).number()
    }

    pub(super) fn integer(
        &mut self,
        site: Site,
        operation: IntegerOperation,
        bits: u64,
        lanes: u64,
        a: Value,
        b: Value,
    ) -> Value {
        use IntegerOperation::*;
        let is_allowed = self.given.integers == Integers::FixedPoint;
        self.forbid(site, (a.sample || b.sample) && !is_allowed, SampleUse::Bits);
        match operation {
            Add | Subtract if is_allowed && a.sample && b.sample => self.mix(site),
            Add | Subtract => {}
            Multiply | And | Or | Xor => {
                self.forbid(site, a.direct && b.direct, SampleUse::Gate);
                self.product(a.sample, b.sample);
            }
            Divide { .. } | Remainder { .. } | ShiftLeft | ShiftRight { .. } => {
                self.forbid(site, b.sample, SampleUse::Divisor);
            }
        }
        if a.is_address || b.is_address {
            return self.address_arithmetic(site, operation, &a, &b);
        }

        let known = known::operate(
            operation,
            if lanes == 1 { bits } else { 0 },
            a.known,
            b.known,
            &self.points,
        );
        // An integer from memory may be a pointer. The distance between two places in one object leads nowhere.
        let count = a.pointers.len() + b.pointers.len();
        let all = both(a, &b);
        let is_distance =
            matches!(operation, Add | Subtract) && all.pointers.len() == 1 && count == 2;
        let pointers = all
            .pointers
            .iter()
            .filter(|_| !is_distance)
            .map(|to| Pointer::anywhere(to.object))
            .collect();
        Value {
            sample: all.sample && is_allowed,
            direct: all.direct && is_allowed,
            known,
            pointers,
            ..all
        }
    }

    pub(super) fn convert(
        &mut self,
        site: Site,
        conversion: Conversion,
        from: u64,
        to: u64,
        value: Value,
    ) -> Value {
        let is_allowed = match (conversion, self.given.integers) {
            (Conversion::Round | Conversion::Reinterpret, _) | (_, Integers::FixedPoint) => true,
            (
                Conversion::Extend { signed } | Conversion::ToFloat { signed },
                Integers::Converted,
            ) => signed,
            _ => false,
        };
        self.forbid(site, value.sample && !is_allowed, SampleUse::Bits);

        let known = known::convert(conversion, from, to, value.known, &self.points);
        let value = Value {
            sample: value.sample && is_allowed,
            direct: value.direct && is_allowed,
            known,
            ..value
        };
        match conversion {
            Conversion::PointerToInteger => Value {
                is_address: true,
                ..value
            },
            Conversion::IntegerToPointer => Value {
                is_address: false,
                ..value
            },
            Conversion::ToFloat { .. } => {
                self.forbid_address(site, &value);
                Value {
                    known,
                    ..value.number()
                }
            }
            _ => value,
        }
    }

    pub(super) fn compare(
        &mut self,
        site: Site,
        predicate: Predicate,
        compared: Compared,
        a: Value,
        b: Value,
    ) -> Value {
        let is_sample = a.sample || b.sample;
        if compared == Compared::Floats && predicate.is_nan_test() {
            // The guard turns away samples that are not finite or could overflow, but looks at no other memory.
            self.effects.tests_nan |= self.settled && is_sample && !self.only_repeats_product(site);
            return Value::of(Known::Anything);
        }
        let is_clamp =
            compared != Compared::Floats && !predicate.is_symmetric() && self.is_clamp(&a, &b);
        self.forbid(site, is_sample && !is_clamp, SampleUse::Branch);
        if compared == Compared::Pointers || a.is_address || b.is_address {
            self.compare_addresses(site, predicate.is_symmetric(), &a, &b);
        }

        let known = match compared {
            Compared::Floats => Known::Anything,
            Compared::Pointers
                if predicate.is_symmetric()
                    && (self.are_apart(&a, &b) || self.are_apart(&b, &a)) =>
            {
                known::compare(
                    predicate,
                    false,
                    Known::Exactly(0),
                    Known::Exactly(1),
                    &self.points,
                )
            }
            _ => {
                self.note_cuts(predicate, a.known, b.known);
                let signed = compared == Compared::Integers { signed: true };
                known::compare(predicate, signed, a.known, b.known, &self.points)
            }
        };
        let is_chosen = is_sample && is_clamp;
        Value {
            sample: is_chosen,
            direct: is_chosen,
            known,
            ..both(a, &b).number()
        }
    }

    fn note_cuts(&mut self, predicate: Predicate, a: Known, b: Known) {
        let is_constant = |known: Known| matches!(known, Known::Exactly(_));
        if self.settled && (a.is_size() && is_constant(b) || is_constant(a) && b.is_size()) {
            self.effects.cuts.extend(
                known::cuts(predicate, a, b, &self.points)
                    .into_iter()
                    .map(|cut| cut as usize),
            );
        }
    }

    /// Whether an ordered comparison is a test of a fixed-point sample's sign, or its saturation. The
    /// experiments find the level from which that changes the result, and the guard stays below it.
    fn is_clamp(&self, a: &Value, b: &Value) -> bool {
        let is_limit = |value: &Value| match value.known {
            Known::Unset => true,
            Known::Exactly(limit) => {
                !value.sample && (matches!(limit, 0 | -1) || limit.unsigned_abs() >= LEAST_CLAMP)
            }
            _ => false,
        };
        self.given.integers == Integers::FixedPoint && (is_limit(a) || is_limit(b))
    }

    /// A fixed-point sample may choose between values, which are then samples too. It may not decide whether
    /// a loop or a call runs.
    pub(super) fn check_condition(&mut self, site: Site, condition: &Value) {
        if site.instruction.kind == Kind::Switch {
            self.forbid(site, condition.sample, SampleUse::Branch);
            self.forbid_address(site, condition);
            let equal = Predicate {
                less: false,
                equal: true,
                greater: false,
                unordered: false,
            };
            for position in 1..site.instruction.operands.len() {
                self.note_cuts(equal, condition.known, self.operand(site, position).known);
            }
            return;
        }
        if !condition.sample {
            return;
        }

        let body = self.body(site.frame);
        let has_call = |block: &usize| {
            body.blocks[*block]
                .instructions
                .iter()
                .any(|it| it.kind == Kind::Call)
        };
        let is_choice = |(arms, _): &(Vec<usize>, usize)| !arms.iter().any(has_call);
        let choice = body
            .arms(site.block)
            .filter(|_| self.given.integers == Integers::FixedPoint)
            .filter(is_choice);
        let Some((arms, meeting)) = choice else {
            return self.forbid(site, true, SampleUse::Branch);
        };

        let arrivals = &mut self.frames[site.frame].arrivals;
        for block in arms.into_iter().chain([meeting]) {
            self.changed |= !std::mem::replace(&mut arrivals[block].is_chosen, true);
            if block != meeting {
                self.changed |= !std::mem::replace(&mut arrivals[block].is_optional, true);
            }
        }
    }

    /// Whether this test for NaN only has the C library compute a complex product again, as C99 asks.
    fn only_repeats_product(&self, site: Site) -> bool {
        let body = self.body(site.frame);
        let Some((arms, _)) = body.arms(site.block) else {
            return false;
        };
        let mut calls = arms
            .iter()
            .flat_map(|block| &body.blocks[*block].instructions)
            .filter(|it| it.kind == Kind::Call);
        let is_product = |callee: Operand| matches!(callee, Operand::Function(id) if model(&self.program.functions[id].name) == Some(Model::Product(2)));
        calls
            .next()
            .is_some_and(|call| is_product(call.operands[0]))
            && calls.next().is_none()
    }
}
