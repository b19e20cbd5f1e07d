//! Orders that have no name, such as reversed digits or a centred spectrum. They are measured at each size.

use super::{Hypothesis, Inference, layout};
use crate::harness::experiment;
use crate::harness::probe::Probe;
use crate::operator::Extent;
use crate::operator::Oracle;
use crate::operator::dft::{Order, Transform};
use crate::operator::samples::{Samples, levels, scaled};
use facc_core::reason::{Failure, Reason};

/// Each size costs a list in the adapter.
pub(super) const MOST_POINTS: usize = 16384;

fn is_permutation(list: &[u16]) -> bool {
    let mut seen = vec![false; list.len()];
    list.iter().all(|index| {
        seen.get_mut(usize::from(*index))
            .is_some_and(|seen| !std::mem::replace(seen, true))
    })
}

/// For each pair of `got`, the index of the one of `known` that it is a multiple of.
fn matched(known: &[f64], got: &[f64], sign: f64) -> Option<Vec<u16>> {
    let rms = levels(got).0;
    let known = scaled(known, sign * rms / levels(known).0);
    let nearest = |pair: &[f64]| {
        let misses = known
            .chunks(2)
            .map(|other| (other[0] - pair[0]).powi(2) + (other[1] - pair[1]).powi(2));
        let (index, miss) = misses.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
        (miss.sqrt() <= 1e-3 * rms).then_some(index as u16)
    };
    got.chunks(2)
        .map(nearest)
        .collect::<Option<Vec<u16>>>()
        .filter(|list| is_permutation(list))
}

/// Finds the order of one side in a call on noise. It takes the sign with it.
pub(super) fn identify(
    probe: &mut Probe,
    samples: &[f64],
    bins: &[f64],
    extent: Extent,
) -> Result<Option<(Transform, f64)>, Reason> {
    // Whichever side is permuted, its sum is a multiple of the other side's first number.
    if !(8..=4096).contains(&extent.length)
        || !(layout::is_like_sum(samples, bins, 0.02) || layout::is_like_sum(bins, samples, 0.02))
    {
        return Ok(None);
    }
    let (forth, back) = (
        probe.dft(samples, -1, 1, false)?,
        probe.dft(bins, 1, 1, false)?,
    );
    for (known, got, input, output) in [
        (&forth[..], bins, Order::Natural, Order::Listed),
        (samples, &back[..], Order::Listed, Order::Natural),
    ] {
        if let Some(list) = matched(known, got, 1.0).or_else(|| matched(known, got, -1.0)) {
            let plain = Transform {
                input,
                output,
                lists: [(extent.length, list)].into(),
                ..Transform::plain(-1)
            };
            return layout::fit_scale(probe, plain, samples, bins, extent);
        }
    }
    Ok(None)
}

/// Learns a mode's order at a new size, from a signal that spells out each index.
pub(super) fn measure(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    index: usize,
    points: usize,
) -> Result<Result<(), Failure>, Reason> {
    const BASE: usize = 128;
    let mode = &hypothesis.modes[index];
    if !mode.dft().has_order(Order::Listed) || mode.dft().lists.contains_key(&points) {
        return Ok(Ok(()));
    }
    let spelt: Samples = (0..points)
        .flat_map(|k| [(k % BASE) as f64, (k / BASE) as f64])
        .collect();
    let on_output = mode.dft().output == Order::Listed;
    let input = if on_output {
        inference.probe.dft(&spelt, 1, 1, false)?
    } else {
        spelt
    };
    let test_case = inference
        .test_case(hypothesis, mode, hypothesis.interface.plain(points), 0)
        .with(input);
    let output = match experiment::run_cases(inference.probe, &[test_case])?.remove(0) {
        Ok(outcome) => outcome.output,
        Err(failure) => return Ok(Err(failure)),
    };
    let read = if on_output {
        output
    } else {
        inference.probe.dft(&output, 1, 1, false)?
    };
    let read = scaled(&read, 1.0 / mode.dft().scale.at(points) / points as f64);
    let list: Vec<u16> = read
        .chunks(2)
        .map(|pair| (pair[0].round() + BASE as f64 * pair[1].round()) as u16)
        .collect();
    if !is_permutation(&list) {
        return Ok(Err(Failure::Wrong));
    }
    hypothesis.modes[index].dft_mut().lists.insert(points, list);
    Ok(Ok(()))
}
