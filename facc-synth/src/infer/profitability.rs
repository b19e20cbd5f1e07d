//! Gathers what the back end needs to tell whether a call would gain. This goes by the steps that the
//! original takes and never by a clock, so that the same sources give the same adapter.

use super::{Hypothesis, Inference};
use crate::backend::cpu::{self, Workload};
use crate::harness::experiment;
use crate::spec::GridCosts;
use facc_core::reason::Reason;
use std::collections::BTreeMap;

/// A size at which any vector code is past its scalar beginnings.
const LARGE: usize = 1024;

/// A function that keeps no table and calls for sines does so on every call.
fn computes_roots(inference: &Inference) -> bool {
    let candidate = inference.candidate;
    candidate.effects.trigonometry
        && candidate.effects.writes.is_empty()
        && !candidate.writes_context()
}

/// The fewest instructions that so many steps are likely to add to the operator's own arithmetic.
pub(super) fn effort(inference: &Inference, steps: u64) -> f64 {
    let per_step = if computes_roots(inference) { 13.0 } else { 6.5 };
    steps as f64 * per_step
}

/// Whether software would beat an original that takes so many steps at this size.
pub(super) fn gains(
    inference: &Inference,
    hypothesis: &Hypothesis,
    points: usize,
    steps: u64,
) -> bool {
    gains_beside(inference, hypothesis, points, steps, 0)
}

/// The same if the guard must also compare so many bytes of tables that were made for a larger size.
pub(super) fn gains_beside(
    inference: &Inference,
    hypothesis: &Hypothesis,
    points: usize,
    steps: u64,
    table_bytes: usize,
) -> bool {
    cpu::gains(&workload(inference, hypothesis, points, steps, table_bytes))
}

/// For a grid, the costs at whichever size the original is most efficient. `steps` are by size.
pub(super) fn grid_costs(
    inference: &Inference,
    hypothesis: &Hypothesis,
    steps: &BTreeMap<usize, u64>,
) -> Option<GridCosts> {
    if !hypothesis.interface.is_grid() {
        return None;
    }

    let mut all = Vec::new();
    for (&points, &steps) in steps {
        all.push(cpu::grid_costs(&workload(
            inference, hypothesis, points, steps, 0,
        )));
    }
    all.into_iter().min_by_key(|costs| costs.saving)
}

fn workload<'h>(
    inference: &Inference,
    hypothesis: &'h Hypothesis,
    points: usize,
    steps: u64,
    table_bytes: usize,
) -> Workload<'h> {
    let candidate = inference.candidate;
    let global_bytes: usize = candidate.guarded.iter().map(|(_, bytes)| bytes).sum();
    Workload {
        interface: &hypothesis.interface,
        operator: &hypothesis.modes[0].operator,
        points,
        steps,
        lanes: candidate.effects.lanes,
        computes_roots: computes_roots(inference),
        compares_tables: inference.must_compare_tables(),
        guarded_bytes: global_bytes + table_bytes,
    }
}

/// Whether it is vector code that does so many butterflies in each step that a back end would not gain.
pub(super) fn is_as_fast(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
) -> Result<bool, Reason> {
    if inference.candidate.effects.lanes < cpu::VECTOR_LANES {
        return Ok(false);
    }

    let mode = &hypothesis.modes[0];
    let mut shapes = vec![hypothesis.interface.plain(hypothesis.points)];
    let large = hypothesis.interface.plain(LARGE);
    if !mode.recipe.is_fixed() && !hypothesis.interface.is_grid() {
        shapes.insert(0, large);
    }

    for shape in shapes {
        // The first call may fill a table, so the second is the one that counts.
        let test_cases = [0, 1].map(|seed| inference.test_case(hypothesis, mode, shape, seed));
        let mut outcomes = experiment::run_cases(inference.probe, &test_cases)?;
        if let Some(Ok(second)) = outcomes.pop()
            && mode.recipe.can_say(&shape)
        {
            let cells = shape.cells() as u64;
            let steps = second.observation.steps;
            let does_several = 2 * steps < cells * u64::from(cells.ilog2());

            // The costs on a board are those of code without vectors.
            let may_gain = inference.longest_on_board.is_none()
                && gains(inference, hypothesis, shape.points, steps);
            return Ok(does_several && !may_gain);
        }
    }
    Ok(false)
}
