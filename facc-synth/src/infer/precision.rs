//! Whether the original is more accurate than its arrays' type, as one is that sums `float`s in `double`.
//!
//! That shows beside a large offset. A transform in the arrays' own precision spreads the offset's rounding over
//! all bins, and buries weak lines that such an original resolves.

use super::{Hypothesis, Inference, recogniser};
use crate::harness::experiment::{self, TestCase};
use crate::ir::Scalar;
use crate::operator::Oracle;
use crate::operator::samples::levels;
use crate::spec::{Domain, Precise};
use facc_core::reason::Reason;

/// The offset, over the level of the noise beside it. It is no power of two, so that sums of it round.
const OFFSET: f64 = 5555.5;
/// An FFT that rounds at each stage has an [`offset_error`] of a half or more.
pub(crate) const LEAST_ORDINARY_ERROR: f64 = 0.06;
/// With fewer points, too few roundings make up the error.
const FEWEST_POINTS: usize = 16;
/// Of the larger sizes only the last is tried.
const MOST_POINTS: usize = 4096;

/// The same call, with an offset under its noise.
pub(crate) fn with_offset(noise: TestCase) -> TestCase {
    let scalar = noise.interface.input_scalar();
    let (_, level) = levels(&noise.input);
    let gain = if scalar.is_float() { 1.0 } else { 4.0 };

    let mut raised = noise.input.clone();
    for number in &mut raised {
        *number = gain * (OFFSET + *number / level);
    }
    let representable = experiment::decode(scalar, &experiment::encode(scalar, &raised));
    noise.with(representable)
}

/// The RMS error of the results that the offset leaves weak, in roundings of the offset's level there.
pub(crate) fn offset_error(
    oracle: &mut dyn Oracle,
    test_case: &TestCase,
    output: &[f64],
) -> Result<f64, Reason> {
    let operator = &test_case.mode.operator;
    let extent = test_case.extent();

    // The offset and the rest are computed apart, so that the reference does not round as the original may.
    let offset = test_case.input[0];
    let rest: Vec<f64> = test_case
        .input
        .iter()
        .map(|number| number - offset)
        .collect();
    let of_rest = operator.expected(oracle, &rest, extent)?;
    let mut of_offset = operator.expected(oracle, &vec![offset; rest.len()], extent)?;
    let (level, peak) = levels(&of_offset);
    for number in &mut of_offset {
        if number.abs() < 1e-12 * peak {
            *number = 0.0;
        }
    }

    // The weakest three quarters count as weak.
    let mut strengths: Vec<f64> = of_offset.iter().map(|number| number.abs()).collect();
    strengths.sort_by(f64::total_cmp);
    let strongest_weak = strengths[3 * strengths.len() / 4];
    let mut errors = Vec::new();
    for index in 0..output.len() {
        if of_offset[index].abs() <= strongest_weak {
            errors.push(output[index] - of_offset[index] - of_rest[index]);
        }
    }

    let epsilon = test_case
        .interface
        .coarser()
        .pick(f64::from(f32::EPSILON), f64::EPSILON);
    Ok(levels(&errors).0 / (epsilon / 2.0 * level))
}

/// The sizes at which an adapter must compute in `double` to be as accurate as the original.
pub(super) fn find(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    domain: &Domain,
) -> Result<Precise, Reason> {
    let interface = &hypothesis.interface;
    // Sums of small integers are exact in any float.
    let is_exact = !interface.input_scalar().is_float() && !sums_widely(inference, hypothesis);
    if is_exact || interface.is_fixed_point() || is_already_double(hypothesis) {
        return Ok(Precise::Never);
    }

    let mut found = Precise::Never;
    for points in sizes_to_try(inference, hypothesis, domain) {
        if !is_precise_at(inference, hypothesis, points)? {
            continue;
        }
        if points.is_power_of_two() {
            found = Precise::Always;
            break;
        }
        found = Precise::BetweenPowers;
    }

    if found != Precise::Never && !can_be_matched(inference, hypothesis) {
        return Err(Reason::TooPrecise);
    }
    Ok(found)
}

/// Whether the code has a path that could be that accurate, which a size that was not tried may take.
pub(super) fn may_be_precise(inference: &Inference, hypothesis: &Hypothesis) -> bool {
    hypothesis.interface.coarser() == Scalar::F32
        && sums_widely(inference, hypothesis)
        && inference.candidate.effects.widest_kept > sample_bits(hypothesis)
}

fn sample_bits(hypothesis: &Hypothesis) -> u64 {
    8 * hypothesis.interface.coarser().bytes() as u64
}

/// Whether the code has a sum in a wider type than that of its samples.
fn sums_widely(inference: &Inference, hypothesis: &Hypothesis) -> bool {
    inference.candidate.effects.widest_sum > sample_bits(hypothesis)
}

/// Whether the runtime computes in `double` anyway, since only some of the operands are `float`s.
fn is_already_double(hypothesis: &Hypothesis) -> bool {
    let interface = &hypothesis.interface;
    let scalars: Vec<Scalar> = interface
        .operands()
        .map(|it| interface.scalar(it))
        .collect();
    let mut modes = hypothesis.modes.iter();
    scalars.contains(&Scalar::F64)
        && scalars.contains(&Scalar::F32)
        && modes
            .all(|mode| recogniser::properties(&mode.operator, interface).widens_mixed_precision)
}

/// Nothing is wider than `double`, a board has no back end in `double`, and measured weights are rounded.
fn can_be_matched(inference: &Inference, hypothesis: &Hypothesis) -> bool {
    let interface = &hypothesis.interface;
    let mut modes = hypothesis.modes.iter();
    interface.coarser() != Scalar::F64
        && inference.longest_on_board.is_none()
        && !modes.any(|mode| recogniser::properties(&mode.operator, interface).has_measured_weights)
}

fn sizes_to_try(inference: &Inference, hypothesis: &Hypothesis, domain: &Domain) -> Vec<usize> {
    let mut sizes = domain.sizes.clone();
    sizes.retain(|points| *points >= FEWEST_POINTS);
    if sums_widely(inference, hypothesis) {
        sizes.retain(|points| *points <= MOST_POINTS || domain.sizes.last() == Some(points));
        return sizes;
    }

    // If all sums are narrow, only a compensated sum would show, and it does so at any size.
    let between_powers = sizes
        .iter()
        .copied()
        .find(|points| !points.is_power_of_two());
    sizes.retain(|points| *points == hypothesis.points);
    sizes.extend(between_powers);
    sizes
}

/// Whether any mode is more accurate than its type at this size.
fn is_precise_at(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    points: usize,
) -> Result<bool, Reason> {
    let shape = hypothesis.interface.plain(points);
    let mut test_cases = Vec::new();
    for mode in &hypothesis.modes {
        test_cases.push(with_offset(
            inference.test_case(hypothesis, mode, shape, 60),
        ));
    }

    let outcomes = experiment::run_cases(inference.probe, &test_cases)?;
    let mut is_precise = false;
    for (test_case, outcome) in test_cases.iter().zip(outcomes) {
        let output = outcome.map_err(Reason::Misbehaves)?.output;
        is_precise |= offset_error(inference.probe, test_case, &output)? < LEAST_ORDINARY_ERROR;
    }
    Ok(is_precise)
}
