//! Whether the original is more accurate than its arrays' type, as one is that sums `float`s in `double`.
//!
//! That shows beside a large offset. A transform in the arrays' own precision spreads the offset's rounding over
//! all bins, and buries weak lines that this one resolves.

use super::{Hypothesis, Inference};
use crate::harness::experiment;
use crate::harness::experiment::TestCase;
use crate::harness::probe::Probe;
use crate::ir::Scalar;
use crate::operator::dft;
use crate::operator::samples;
use crate::spec::{Domain, Precise, Signal};
use facc_core::reason::Reason;

/// Over the level of the noise beside it. It is no power of two, so that sums of it round.
const OFFSET: f64 = 5555.5;
/// An FFT that rounds at each stage has an `offset_error` of a half or more.
pub(crate) const LEAST_ORDINARY_ERROR: f64 = 0.06;
/// With fewer points, too few roundings make up the error.
const FEWEST_POINTS: usize = 16;
const MOST_POINTS: usize = 4096;

/// The same call, with an offset under its noise.
pub(crate) fn with_offset(noise: TestCase) -> TestCase {
    let scalar = noise.interface.input_scalar();
    let level = samples::levels(&noise.input).1;
    let gain = if scalar.is_float() { 1.0 } else { 4.0 };
    let raised = noise
        .input
        .iter()
        .map(|number| gain * (OFFSET + number / level));
    let exact = experiment::decode(scalar, &experiment::encode(scalar, &Vec::from_iter(raised)));
    noise.with(exact)
}

/// The RMS error of the bins that the offset leaves weak, in roundings of the offset's level there.
pub(crate) fn offset_error(
    probe: &mut Probe,
    test_case: &TestCase,
    output: &[f64],
) -> Result<f64, Reason> {
    let (transform, extent) = (test_case.mode.dft(), test_case.extent());
    let offset = test_case.input[0];

    // The two parts are transformed apart, so that the reference does not round as the original may.
    let rest: Vec<f64> = test_case
        .input
        .iter()
        .map(|number| number - offset)
        .collect();
    let of_rest = dft::expected(probe, transform, &rest, extent)?;
    let mut of_offset = dft::expected(probe, transform, &vec![offset; rest.len()], extent)?;
    let (level, peak) = samples::levels(&of_offset);
    of_offset
        .iter_mut()
        .filter(|bin| bin.abs() < 1e-12 * peak)
        .for_each(|bin| *bin = 0.0);

    let mut strengths: Vec<f64> = of_offset.iter().map(|bin| bin.abs()).collect();
    strengths.sort_by(f64::total_cmp);
    let strongest_weak = strengths[3 * strengths.len() / 4];
    let weak = (0..output.len()).filter(|at| of_offset[*at].abs() <= strongest_weak);
    let errors: Vec<f64> = weak
        .map(|at| output[at] - of_offset[at] - of_rest[at])
        .collect();

    let rounding = test_case
        .interface
        .coarser()
        .pick(f64::from(f32::EPSILON), f64::EPSILON)
        / 2.0;
    Ok(samples::levels(&errors).0 / (rounding * level))
}

/// The sizes at which to look. If all its sums are narrow, only a compensated sum would show, and does so at any size.
fn sizes(domain: &Domain, hypothesis: &Hypothesis, sums_widely: bool) -> Vec<usize> {
    let large = domain
        .sizes
        .iter()
        .copied()
        .filter(|points| *points >= FEWEST_POINTS);
    if sums_widely {
        let last = domain.sizes.last().copied();
        return large
            .filter(|points| *points <= MOST_POINTS || Some(*points) == last)
            .collect();
    }
    let uneven = large.clone().find(|points| !points.is_power_of_two());
    large
        .filter(|points| *points == hypothesis.points)
        .chain(uneven)
        .collect()
}

pub(super) fn find(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    domain: &Domain,
) -> Result<Precise, Reason> {
    let interface = &hypothesis.interface;
    let sums_widely =
        inference.candidate.effects.widest_sum > 8 * interface.coarser().bytes() as u64;
    // With `double`s on one side and `float`s on the other, the runtime computes a complex transform in `double`.
    let sides = [interface.input_scalar(), interface.output_scalar()];
    let is_plain = interface.signal == Signal::Complex
        && hypothesis
            .modes
            .iter()
            .all(|mode| mode.dft().relative.is_none());
    let is_widened = is_plain && sides.contains(&Scalar::F64) && sides.contains(&Scalar::F32);
    // Sums of small integers are exact in any float.
    if is_widened
        || interface.is_fixed_point()
        || !interface.input_scalar().is_float() && !sums_widely
    {
        return Ok(Precise::Never);
    }

    let mut found = Precise::Never;
    for points in sizes(domain, hypothesis, sums_widely) {
        let noise =
            |mode| with_offset(inference.test_case(hypothesis, mode, interface.plain(points), 60));
        let test_cases: Vec<TestCase> = hypothesis.modes.iter().map(noise).collect();
        for (test_case, outcome) in test_cases
            .iter()
            .zip(experiment::run_cases(inference.probe, &test_cases)?)
        {
            let output = outcome.map_err(Reason::Misbehaves)?.output;
            if offset_error(inference.probe, test_case, &output)? < LEAST_ORDINARY_ERROR {
                found = found.max(if points.is_power_of_two() {
                    Precise::Always
                } else {
                    Precise::BetweenPowers
                });
            }
        }
        if found == Precise::Always {
            break;
        }
    }

    // A window is measured from results that are rounded, and a board has no back end in `double`.
    let has_window = hypothesis
        .modes
        .iter()
        .any(|mode| mode.dft().window().is_some());
    let cannot_match =
        interface.coarser() == Scalar::F64 || has_window || inference.longest_on_board.is_some();
    if found != Precise::Never && cannot_match {
        Err(Reason::TooPrecise)
    } else {
        Ok(found)
    }
}

/// Whether the code has a way that could be that accurate, which a size that was not tried may take.
pub(super) fn may_be_precise(inference: &Inference, hypothesis: &Hypothesis) -> bool {
    let (effects, bits) = (
        &inference.candidate.effects,
        8 * hypothesis.interface.coarser().bytes() as u64,
    );
    hypothesis.interface.coarser() == Scalar::F32
        && effects.widest_sum > bits
        && effects.widest_kept > bits
}
