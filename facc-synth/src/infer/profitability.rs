//! Whether a call would gain. This goes by the steps that the original takes and never by a clock, so
//! that the same sources give the same adapter.

use super::{Draft, Lab};
use crate::spec::Rows;
use facc_core::reason::Reason;

/// A function that keeps no table and calls for sines does so on every call.
fn computes_roots(Lab { candidate, .. }: &Lab) -> bool {
    candidate.effects.trigonometry
        && candidate.effects.writes.is_empty()
        && !candidate.writes_context()
}

/// The fewest instructions that so many steps are likely to add to the arithmetic of an FFT.
pub(super) fn effort(lab: &Lab, steps: u64) -> f64 {
    steps as f64 * if computes_roots(lab) { 13.0 } else { 6.5 }
}

/// Whether the least that the original can take is more than the most that an adapter does. The figures are
/// a model, in nanoseconds, which `make bench` checks at every admitted size.
pub(super) fn gains(lab: &Lab, draft: &Draft, points: usize, steps: u64) -> bool {
    let (frame, candidate) = (&draft.frame, lab.candidate);
    let transform = &draft.modes[0].transform;
    let cells = (transform.kin().kernel(points) * frame.plain(points).rows) as f64;
    let butterflies = cells
        * (cells.log2()
            + if frame.is_real() || frame.is_related() {
                2.0
            } else {
                0.0
            });
    let original =
        (steps as f64 * if computes_roots(lab) { 1.0 } else { 0.4 }).max(0.6 * butterflies);

    let guarded: usize = candidate.guarded.iter().map(|(_, bytes)| bytes).sum();
    let costs = [
        (true, 35.0 + guarded as f64 / 32.0),
        (!(candidate.roots.is_empty() || lab.trust.sealed), 35.0),
        (frame.is_real(), 40.0),
        (transform.relative.is_some(), 150.0 + cells),
        (frame.is_fixed_point(), 50.0),
        (frame.rows != Rows::One, 80.0),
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
pub(super) fn is_as_fast(lab: &mut Lab, draft: &Draft) -> Result<bool, Reason> {
    if !lab.candidate.effects.vectorised {
        return Ok(false);
    }
    let mode = &draft.modes[0];
    let larger = (!mode.recipe.is_fixed() && draft.frame.plain(1024).rows == 1).then_some(1024);
    for shape in larger
        .into_iter()
        .chain([draft.points])
        .map(|points| draft.frame.plain(points))
    {
        let shots = [0, 1].map(|seed| lab.shot(draft, mode, shape, seed));
        if let Some(Ok(reading)) = crate::harness::experiment::fire(lab.probe, &shots)?
            .pop()
            .filter(|_| mode.recipe.can_say(&shape))
        {
            let cells = (shape.points * shape.rows) as u64;
            return Ok(2 * reading.observation.steps < cells * u64::from(cells.ilog2()));
        }
    }
    Ok(false)
}
