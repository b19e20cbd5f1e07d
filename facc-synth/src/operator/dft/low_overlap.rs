//! MDCTs whose neighbouring blocks overlap by less than a half, as those of CELT do.
//!
//! Such a transform of n bins is the MDCT of 2n samples under a window that starts and ends with zeros. The samples
//! under those zeros are left out, so it takes n + overlap.
//!
//! Its inverse gives the first n + overlap / 2 of them. The window's falling slope is not applied to the last
//! overlap / 2, which are the *carry*: the next call finds them at the start of its output, and adds them there,
//! mirrored and under that slope. So its input is the bins, followed by the carry.

use super::reference::Direction;
use super::{Kind, Relative, relative_reference};
use crate::operator::Oracle;
use crate::operator::samples::Samples;
use facc_core::reason::Reason;

/// The transform or its transpose, without the window and without the carry.
pub(super) fn apply(
    oracle: &mut dyn Oracle,
    kind: Kind,
    given: &[f64],
    points: usize,
    direction: Direction,
) -> Result<Samples, Reason> {
    let (whole, sample_side) = match kind {
        Kind::LowMdct(_) => (Relative::of(Kind::Mdct), 0),
        _ => (Relative::of(Kind::Imdct), 1),
    };
    let start = kind.left_out(points);
    let kept = start..start + kind.counts()[sample_side].at(points);

    if direction.sides().0 == sample_side {
        let mut padded = vec![0.0; 2 * points];
        padded[kept].copy_from_slice(given);
        return relative_reference::apply(oracle, &whole, 1, &padded, points, direction);
    }
    let bins = &given[..points];
    let samples = relative_reference::apply(oracle, &whole, 1, bins, points, direction)?;
    Ok(samples[kept].to_vec())
}

/// Adds the carry to the weighted output of an inverse. The weights include a scale, which the carry has already.
pub(super) fn add_carry(output: &mut [f64], carry: &[f64], weights: &[f64]) {
    let scale = weights[weights.len() - 1];
    for (early, number) in carry.iter().enumerate() {
        let late = 2 * carry.len() - 1 - early;
        output[early] += number * weights[late] / scale;
        output[late] += number * weights[early] / scale;
    }
}
