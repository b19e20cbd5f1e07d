//! Orders that have no name, such as reversed digits or a centred spectrum. They are measured at each size.

use super::{Match, scale};
use crate::infer::{Hypothesis, Inference, Tested};
use crate::operator::dft::{Order, Transform};
use crate::operator::samples::{levels, scaled};
use crate::operator::{Extent, Oracle};
use crate::spec::Mode;
use facc_core::reason::{Failure, Reason};

/// Each size costs a list in the adapter.
pub(super) const MOST_POINTS: usize = 16384;

/// A complex number spells an index with two digits of this base, which survive rounding.
const BASE: usize = 128;

/// Finds the order of one side in a call on noise. The sign is always negative, since the other sign is
/// only another order.
pub(super) fn identify(
    oracle: &mut dyn Oracle,
    samples: &[f64],
    bins: &[f64],
    extent: Extent,
) -> Result<Option<Match>, Reason> {
    if !(8..=4096).contains(&extent.length) {
        return Ok(None);
    }
    // Whichever side is permuted, its sum is a multiple of the other side's first number.
    if !scale::starts_with_sum(samples, bins, 0.02) && !scale::starts_with_sum(bins, samples, 0.02)
    {
        return Ok(None);
    }

    let natural_bins = oracle.dft(samples, -1, 1, false)?;
    let natural_samples = oracle.dft(bins, 1, 1, false)?;
    let mut transform = Transform::plain(-1);
    let list = if let Some(list) = permutation(&natural_bins, bins) {
        transform.output = Order::Listed;
        list
    } else if let Some(list) = permutation(samples, &natural_samples) {
        transform.input = Order::Listed;
        list
    } else {
        return Ok(None);
    };

    transform.lists.insert(extent.length, list);
    scale::fit(oracle, transform, samples, bins, extent)
}

/// Finds a transform of one row that takes one part of its input in bit-reversed order.
pub(super) fn identify_reversed_part(
    oracle: &mut dyn Oracle,
    samples: &[f64],
    bins: &[f64],
    extent: Extent,
) -> Result<Option<Match>, Reason> {
    let can_reverse = extent.rows == 1 && extent.length >= 8 && extent.length.is_power_of_two();
    if !can_reverse || !scale::starts_with_sum(bins, samples, 0.02) {
        return Ok(None);
    }

    for part in [1, 0] {
        for sign in [-1, 1] {
            let transform = Transform {
                input: Order::PartReversed(part),
                ..Transform::plain(sign)
            };
            if let Some(found) = scale::fit(oracle, transform, samples, bins, extent)? {
                return Ok(Some(found));
            }
        }
    }
    Ok(None)
}

/// For each pair of `got`, the index of the pair of `known` that it is, but for one common real factor.
fn permutation(known: &[f64], got: &[f64]) -> Option<Vec<u16>> {
    permutation_with_sign(known, got, 1.0).or_else(|| permutation_with_sign(known, got, -1.0))
}

fn permutation_with_sign(known: &[f64], got: &[f64], sign: f64) -> Option<Vec<u16>> {
    let (rms, _) = levels(got);
    let known = scaled(known, sign * rms / levels(known).0);

    let mut list = Vec::new();
    for pair in got.chunks(2) {
        list.push(nearest(&known, pair, 1e-3 * rms)? as u16);
    }
    is_permutation(&list).then_some(list)
}

/// The index of the nearest of `pairs`, if that is within `radius`.
fn nearest(pairs: &[f64], pair: &[f64], radius: f64) -> Option<usize> {
    let squares = pairs
        .chunks(2)
        .map(|other| (other[0] - pair[0]).powi(2) + (other[1] - pair[1]).powi(2));
    let (index, square) = squares.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
    (square.sqrt() <= radius).then_some(index)
}

fn is_permutation(list: &[u16]) -> bool {
    let mut seen = vec![false; list.len()];
    for &index in list {
        match seen.get_mut(usize::from(index)) {
            Some(seen) if !*seen => *seen = true,
            _ => return false,
        }
    }
    true
}

/// Learns a mode's order at a new size, if it has a listed one, from a signal that spells out each index.
pub(super) fn measure(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &mut Mode,
    points: usize,
) -> Tested<()> {
    let transform = mode.dft();
    if !transform.has_order(Order::Listed) || transform.lists.contains_key(&points) {
        return Ok(Ok(()));
    }

    let mut input = Vec::with_capacity(2 * points);
    for index in 0..points {
        input.extend([(index % BASE) as f64, (index / BASE) as f64]);
    }

    // An inverse DFT on the natural side cancels the transform, and leaves only the order.
    let is_on_output = transform.output == Order::Listed;
    if is_on_output {
        input = inference.probe.dft(&input, 1, 1, false)?;
    }
    let shape = hypothesis.interface.plain(points);
    let test_case = inference.test_case(hypothesis, mode, shape, 0).with(input);
    let mut output = match inference.run(&test_case)? {
        Ok(outcome) => outcome.output,
        Err(failure) => return Ok(Err(failure)),
    };
    if !is_on_output {
        output = inference.probe.dft(&output, 1, 1, false)?;
    }

    let digits = scaled(&output, 1.0 / transform.scale.at(points) / points as f64);
    let mut list = Vec::with_capacity(points);
    for pair in digits.chunks(2) {
        list.push((pair[0].round() + BASE as f64 * pair[1].round()) as u16);
    }
    if !is_permutation(&list) {
        return Ok(Err(Failure::Wrong));
    }

    mode.dft_mut().lists.insert(points, list);
    Ok(Ok(()))
}
