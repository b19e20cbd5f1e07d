//! Comparisons. Those of a sample are objections, with two exceptions: a test for NaN, and saturation in fixed point.
//! Those of a size with a constant split the sizes into classes, each of which must be verified.

use super::{Site, Solver};
use crate::analysis::known::{self, Known};
use crate::analysis::memory::Value;
use crate::ir::library::{Model, model};
use crate::ir::{Compared, Kind, Operand, Predicate};
use facc_core::reason::SampleUse;

/// No smaller constant is taken for the limit of a saturating type.
const LEAST_CLAMP: u64 = 1 << 13;

/// Whether a comparison with this value tests a sign, or tests for saturation.
fn is_clamp_limit(value: &Value) -> bool {
    match value.known {
        // A later pass decides, once there is a value.
        Known::Unset => true,
        Known::Exactly(limit) => {
            !value.sample && (matches!(limit, 0 | -1) || limit.unsigned_abs() >= LEAST_CLAMP)
        }
        _ => false,
    }
}

/// Whether the comparison asks if a gain is 0 or 1, which it never is.
fn is_decided_for_gain(site: Site, predicate: Predicate, a: &Value, b: &Value) -> bool {
    let constant = match (a.known, b.known, &site.instruction.operands[..]) {
        (Known::Gain, _, [_, other]) | (_, Known::Gain, [other, _]) => *other,
        _ => return false,
    };
    let zero_and_one = [0.0f64, 1.0].map(|value| Operand::Float(value.to_bits()));
    predicate.is_symmetric() && zero_and_one.contains(&constant)
}

impl Solver<'_> {
    pub(super) fn compare(
        &mut self,
        site: Site,
        predicate: Predicate,
        compared: Compared,
        a: Value,
        b: Value,
    ) -> Value {
        let has_sample = a.sample || b.sample;
        if compared == Compared::Floats && predicate.is_nan_test() {
            // The guard turns away samples that are not finite or could overflow, but looks at no other memory.
            self.effects.tests_nan |=
                self.settled && has_sample && !self.only_repeats_product(site);
            return Value::unknown();
        }

        if is_decided_for_gain(site, predicate, &a, &b) {
            return Value {
                origins: a.origins | b.origins,
                ..Value::unknown()
            };
        }

        // The experiments find the level from which a clamp changes the result, and the guard stays below it.
        let is_clamp = compared != Compared::Floats
            && !predicate.is_symmetric()
            && self.is_fixed_point()
            && (is_clamp_limit(&a) || is_clamp_limit(&b));
        if has_sample && !is_clamp {
            let effects = &self.effects;
            let has_no_other = effects.objection.is_none() || effects.only_matches_samples;
            self.misuses_sample(site, SampleUse::Branch);
            self.effects.only_matches_samples =
                has_no_other && compared == Compared::Floats && predicate.is_symmetric();
        }
        if compared == Compared::Pointers || a.is_address || b.is_address {
            self.compare_addresses(site, predicate, &a, &b);
        }

        let clamps_sample = has_sample && is_clamp;
        Value {
            sample: clamps_sample,
            direct: clamps_sample,
            origins: a.origins | b.origins,
            ..Value::of(self.truth(predicate, compared, &a, &b))
        }
    }

    /// What is known of the result of a comparison.
    fn truth(&mut self, predicate: Predicate, compared: Compared, a: &Value, b: &Value) -> Known {
        if compared == Compared::Floats {
            return Known::Anything;
        }
        if compared == Compared::Pointers
            && predicate.is_symmetric()
            && (self.are_apart(a, b) || self.are_apart(b, a) || self.are_other_arrays(a, b))
        {
            return Known::truth(predicate.holds_if_unequal());
        }

        self.note_cuts(predicate, a.known, b.known);
        known::compare(predicate, compared, a.known, b.known, &self.points)
    }

    /// If a size is compared with a constant, notes the sizes at which the result changes.
    pub(super) fn note_cuts(&mut self, predicate: Predicate, a: Known, b: Known) {
        if self.settled && (a.is_size() && b.is_constant() || a.is_constant() && b.is_size()) {
            for cut in known::cuts(predicate, a, b, &self.points) {
                self.effects.cuts.insert(cut as usize);
            }
        }
    }

    /// Whether this test for NaN only has the C library compute a complex product again, as C99 asks.
    fn only_repeats_product(&self, site: Site) -> bool {
        let body = self.body(site.frame);
        let Some((arms, _)) = body.arms(site.block) else {
            return false;
        };

        let mut calls = body
            .instructions_in(&arms)
            .filter(|it| it.kind == Kind::Call);
        let (Some(only), None) = (calls.next(), calls.next()) else {
            return false;
        };
        let Operand::Function(callee) = only.operands[0] else {
            return false;
        };
        model(&self.program.functions[callee].name) == Some(Model::Product(2))
    }
}
