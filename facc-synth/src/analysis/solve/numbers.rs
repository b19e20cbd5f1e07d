//! Arithmetic and conversions, and which of them a sample may take part in.
//!
//! A transform only adds samples and scales them. Anything else could behave differently at a value that no
//! experiment tried, so it is an objection, or for a product of samples, a note that the experiments must settle.

use super::{NESTED, Site, Solver};
use crate::analysis::effects::Integers;
use crate::analysis::known::{self, Known};
use crate::analysis::memory::Value;
use crate::ir::{Conversion, FloatOperation, IntegerOperation, Kind, Operand};
use facc_core::reason::SampleUse;

/// Whether adding it to a sample could make the function affine, and so not linear.
fn is_offset(value: &Value) -> bool {
    !value.sample && value.known != Known::Exactly(0)
}

impl Solver<'_> {
    pub(super) fn is_fixed_point(&self) -> bool {
        self.given.integers == Integers::FixedPoint
    }

    /// Notes that two samples are added or subtracted.
    fn note_mix(&mut self, site: Site) {
        self.effects.mixes = true;
        self.mark_sum(site);
        if self.settled && !self.effects.mixes_deeply {
            self.effects.mixes_deeply = self.loop_depth(site) >= NESTED;
        }
    }

    /// Notes a sum or difference of floats.
    pub(super) fn note_sum(&mut self, site: Site, a: &Value, b: &Value) {
        if a.sample && b.sample {
            self.note_mix(site);
        }
        self.effects.maybe_nonlinear |=
            self.settled && (a.sample || b.sample) && (is_offset(a) || is_offset(b));
    }

    /// Notes that samples are summed in floats of this width. An adapter must be as accurate.
    pub(super) fn note_sum_width(&mut self, bits: u64) {
        self.effects.widest_sum = bits.max(self.effects.widest_sum);
    }

    /// Notes the width of a sample that is carried into another block, such as the next turn of a loop.
    pub(super) fn note_kept(&mut self, site: Site, operand: Operand) {
        let Some(source) = self.body(site.frame).definition(operand) else {
            return;
        };
        let bits = match source.kind {
            Kind::Float { bits, .. } => bits,
            // The call may be a fused multiply-add, whose width is that of a sum.
            Kind::Call => self.effects.widest_sum,
            _ => return,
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
                if a.sample && b.sample {
                    self.effects.lanes = lanes.max(self.effects.lanes);
                    self.note_sum_width(bits);
                }
                self.note_sum(site, &a, &b);
            }
            FloatOperation::Multiply => self.effects.maybe_nonlinear |= a.sample && b.sample,
            FloatOperation::Divide if b.sample => self.misuses_sample(site, SampleUse::Divisor),
            FloatOperation::Remainder if a.sample || b.sample => {
                self.misuses_sample(site, SampleUse::Call("fmod".into()));
            }
            FloatOperation::Divide | FloatOperation::Remainder | FloatOperation::Negate => {}
        }
        a.joined(&b).number()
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
        if operation == IntegerOperation::Xor
            && let Some(flipped) = self.flip_signs(site, bits, &a, &b)
        {
            return flipped;
        }
        self.check_integer_samples(site, operation, &a, &b);
        if a.is_address || b.is_address {
            return self.address_arithmetic(site, operation, &a, &b);
        }

        // Constants are not followed through vectors, and no result fits in zero bits.
        let bits = if lanes == 1 { bits } else { 0 };
        let known = known::operate(operation, bits, a.known, b.known, &self.points);

        let pointers = a.pointers.len() + b.pointers.len();
        let mut result = a.joined(&b);
        result.known = known;
        if !self.is_fixed_point() {
            result.forget_samples();
        }

        // An integer from memory may be a pointer, and then so may the result. The distance between two places in one
        // object leads nowhere.
        let is_distance = matches!(
            operation,
            IntegerOperation::Add | IntegerOperation::Subtract
        ) && pointers == 2
            && result.pointers.len() == 1;
        if is_distance {
            result.pointers.clear();
        } else {
            result.forget_offsets();
        }
        result
    }

    /// Only fixed-point code may do integer arithmetic on samples, and even there only such as is linear but for
    /// rounding.
    fn check_integer_samples(
        &mut self,
        site: Site,
        operation: IntegerOperation,
        a: &Value,
        b: &Value,
    ) {
        use IntegerOperation::*;
        if (a.sample || b.sample) && !self.is_fixed_point() {
            self.misuses_sample(site, SampleUse::Bits);
        }

        match operation {
            Add | Subtract => {
                if a.sample && b.sample && self.is_fixed_point() {
                    self.note_mix(site);
                }
            }
            Multiply | And | Or | Xor => {
                if a.direct && b.direct {
                    self.misuses_sample(site, SampleUse::Gate);
                }
                self.effects.maybe_nonlinear |= a.sample && b.sample;
            }
            Divide { .. } | Remainder { .. } | ShiftLeft | ShiftRight { .. } => {
                if b.sample {
                    self.misuses_sample(site, SampleUse::Divisor);
                }
            }
        }
    }

    fn may_convert_sample(&self, conversion: Conversion) -> bool {
        match (conversion, self.given.integers) {
            (Conversion::Round | Conversion::Reinterpret, _) | (_, Integers::FixedPoint) => true,
            (
                Conversion::Extend { signed } | Conversion::ToFloat { signed },
                Integers::Converted,
            ) => signed,
            _ => false,
        }
    }

    pub(super) fn convert(
        &mut self,
        site: Site,
        conversion: Conversion,
        from: u64,
        to: u64,
        mut value: Value,
    ) -> Value {
        if !self.may_convert_sample(conversion) {
            if value.sample {
                self.misuses_sample(site, SampleUse::Bits);
            }
            value.forget_samples();
        }
        value.known = known::convert(conversion, from, to, value.known, &self.points);

        match conversion {
            Conversion::PointerToInteger => value.is_address = true,
            Conversion::IntegerToPointer => value.is_address = false,
            Conversion::ToFloat { .. } => {
                self.forbid_address(site, &value);
                value.is_address = false;
                value.pointers.clear();
            }
            _ => {}
        }
        value
    }
}
