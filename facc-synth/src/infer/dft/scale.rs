//! Finds the factor by which a function's result differs from the plain sum, and how it grows with the size.

use super::{Match, NEAR};
use crate::operator::dft::{self, Scale, Transform};
use crate::operator::{Extent, Oracle, samples};
use facc_core::reason::Reason;

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    // Slice patterns are quick in an unoptimised build script.
    let mut sum = 0.0;
    let mut rest = (a, b);
    while let ([a, more_a @ ..], [b, more_b @ ..]) = rest {
        sum += *a * *b;
        rest = (more_a, more_b);
    }
    sum
}

/// The sum of the pairs.
fn sum(mut pairs: &[f64]) -> (f64, f64) {
    let mut sum = (0.0, 0.0);
    while let [re, im, rest @ ..] = pairs {
        sum = (sum.0 + *re, sum.1 + *im);
        pairs = rest;
    }
    sum
}

/// Gives the unscaled transform the factor that suits `output` best, if its error is then small.
pub(super) fn fit(
    oracle: &mut dyn Oracle,
    mut transform: Transform,
    input: &[f64],
    output: &[f64],
    extent: Extent,
) -> Result<Option<Match>, Reason> {
    let unscaled = dft::expected(oracle, &transform, input, extent)?;
    let factor = dot(&unscaled, output) / dot(&unscaled, &unscaled);
    let (error, _) = samples::distance(&samples::scaled(&unscaled, factor), output);

    if error <= NEAR {
        transform.scale = Scale {
            factor,
            half_powers: 0,
        };
        return Ok(Some(Match { transform, error }));
    }
    Ok(None)
}

/// Whether the first pair of `first` is a real multiple of the sum of the pairs of `summed`, to within this
/// angle. That holds of a DFT's bins and samples, and rules out most layouts without any transform.
pub(super) fn starts_with_sum(first: &[f64], summed: &[f64], angle: f64) -> bool {
    let (re, im) = sum(summed);
    let tangent = (first[1] * re - first[0] * im) / (first[0] * re + first[1] * im);
    tangent.abs() <= angle
}

/// Whether the first bin is as strong beside the others as the sum of the samples says. By Parseval's theorem, that holds
/// of a DFT with any scale and order.
pub(super) fn has_energy_of(bins: &[f64], samples: &[f64]) -> bool {
    let (re, im) = sum(samples);
    let wanted = re.hypot(im) / dot(samples, samples).sqrt();
    let rms = (2.0 * dot(bins, bins) / bins.len() as f64).sqrt();
    let found = bins[0].hypot(bins[1]) / rms;

    // Samples that are too large to square give NaN here, and are left to the fit.
    let miss = (found - wanted).abs();
    miss.is_nan() || miss <= 2.0 * NEAR * (1.0 + wanted)
}

/// The factor that was measured when `total` samples went into each bin.
#[derive(Clone, Copy)]
pub(super) struct Gain {
    pub total: usize,
    pub factor: f64,
}

impl Gain {
    /// The constant that is left if the scale grows by so many half powers of the total.
    fn constant(self, half_powers: i32) -> f64 {
        let growth = Scale {
            factor: 1.0,
            half_powers,
        };
        self.factor / growth.at(self.total)
    }
}

/// The scale at any size. A constant that is within `error` of a power of the root of two is taken to be that.
pub(super) fn law(first: Gain, second: Option<Gain>, error: f64) -> Option<Scale> {
    let half_powers = match second {
        Some(second) => growth_between(first, second)?,
        None => likeliest_growth(first, error),
    };

    let measured = first.constant(half_powers);
    let roots_of_two = (2.0 * measured.abs().log2()).round();
    if !(-80.0..=80.0).contains(&roots_of_two) {
        return None;
    }

    let round = measured.signum() * root_two_to(roots_of_two as i32);
    let factor = if is_near(measured, round, error) {
        round
    } else {
        measured
    };
    Some(Scale {
        factor,
        half_powers,
    })
}

/// The root of two, to this power.
pub(super) fn root_two_to(power: i32) -> f64 {
    let scale = Scale {
        factor: 1.0,
        half_powers: power,
    };
    scale.at(2)
}

fn growth_between(first: Gain, second: Gain) -> Option<i32> {
    let power =
        (second.factor / first.factor).ln() / (second.total as f64 / first.total as f64).ln();
    let half_powers = (2.0 * power).round();
    if (-2.0..=2.0).contains(&half_powers) {
        return Some(half_powers as i32);
    }
    None
}

/// One size cannot show the growth, so a usual convention is chosen if it leaves a constant of one.
fn likeliest_growth(gain: Gain, error: f64) -> i32 {
    for half_powers in [0, -2, -1] {
        if is_near(gain.constant(half_powers), 1.0, error) {
            return half_powers;
        }
    }
    0
}

fn is_near(a: f64, b: f64, error: f64) -> bool {
    (a / b - 1.0).abs() <= error + 1e-15
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_law_of_a_scale() {
        // The factors at 64 points and at 16, and the constant and half powers that they give.
        let table = [
            (1.0, Some(1.0), Some((1.0, 0))),
            (1.0 / 64.0, Some(1.0 / 16.0), Some((1.0, -2))),
            (0.125, Some(0.25), Some((1.0, -1))),
            (-2.0 / 64.0, Some(-2.0 / 16.0), Some((-2.0, -2))),
            (1.000_000_1, Some(1.0), Some((1.0, 0))),
            (1.001, Some(1.001), Some((1.001, 0))),
            (1.0 / 64.0, None, Some((1.0, -2))),
            (0.125, None, Some((1.0, -1))),
            (0.25, None, Some((0.25, 0))),
            (4096.0, Some(256.0), None),
            (1.0, Some(-1.0), None),
            (1e30, Some(1e30), None),
        ];
        for (factor, at_16, wanted) in table {
            let second = at_16.map(|factor| Gain { total: 16, factor });
            let found = law(Gain { total: 64, factor }, second, 1e-6);
            let found = found.map(|scale| (scale.factor, scale.half_powers));
            assert_eq!(found, wanted, "{factor} and {at_16:?}");
        }
    }
}
