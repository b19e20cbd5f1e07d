//! Whether a call would gain. This goes by the steps that the original takes and never by a clock, so
//! that the same sources give the same adapter.

use super::{Hypothesis, Inference};
use crate::spec::Rows;
use facc_core::reason::Reason;

/// A function that keeps no table and calls for sines does so on every call.
fn computes_roots(Inference { candidate, .. }: &Inference) -> bool {
    candidate.effects.trigonometry
        && candidate.effects.writes.is_empty()
        && !candidate.writes_context()
}

/// The fewest instructions that so many steps are likely to add to the arithmetic of an FFT.
pub(super) fn effort(inference: &Inference, steps: u64) -> f64 {
    steps as f64 * if computes_roots(inference) { 13.0 } else { 6.5 }
}

/// Whether the least that the original can take is more than the most that an adapter does. The figures are
/// a model, in nanoseconds, which `make bench` checks at every admitted size.
pub(super) fn gains(
    inference: &Inference,
    hypothesis: &Hypothesis,
    points: usize,
    steps: u64,
) -> bool {
    let (interface, candidate) = (&hypothesis.interface, inference.candidate);
    let transform = hypothesis.modes[0].dft();
    let cells = (transform.kind().kernel(points) * interface.plain(points).rows) as f64;
    let butterflies = cells
        * (cells.log2()
            + if interface.is_real() || interface.is_related() {
                2.0
            } else {
                0.0
            });
    let original =
        (steps as f64 * if computes_roots(inference) { 1.0 } else { 0.4 }).max(0.6 * butterflies);

    let guarded: usize = candidate.guarded.iter().map(|(_, bytes)| bytes).sum();
    let costs = [
        (true, 35.0 + guarded as f64 / 32.0),
        (
            !(candidate.roots.is_empty() || inference.trust.sealed),
            35.0,
        ),
        (interface.is_real(), 40.0),
        (transform.relative.is_some(), 150.0 + cells),
        (interface.is_fixed_point(), 50.0),
        (interface.rows != Rows::One, 80.0),
        (!points.is_power_of_two(), 30.0),
    ];
    let kernel = butterflies * if points.is_power_of_two() { 0.17 } else { 0.3 };
    original
        >= kernel
            + costs
                .iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, cost)| cost)
                .sum::<f64>()
}

/// Whether it is vector code that does several butterflies in each step, as a back end does.
pub(super) fn is_as_fast(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
) -> Result<bool, Reason> {
    if !inference.candidate.effects.vectorised {
        return Ok(false);
    }
    let mode = &hypothesis.modes[0];
    let larger =
        (!mode.recipe.is_fixed() && hypothesis.interface.plain(1024).rows == 1).then_some(1024);
    for shape in larger
        .into_iter()
        .chain([hypothesis.points])
        .map(|points| hypothesis.interface.plain(points))
    {
        let test_cases = [0, 1].map(|seed| inference.test_case(hypothesis, mode, shape, seed));
        if let Some(Ok(outcome)) =
            crate::harness::experiment::run_cases(inference.probe, &test_cases)?
                .pop()
                .filter(|_| mode.recipe.can_say(&shape))
        {
            let cells = (shape.points * shape.rows) as u64;
            return Ok(2 * outcome.observation.steps < cells * u64::from(cells.ilog2()));
        }
    }
    Ok(false)
}
