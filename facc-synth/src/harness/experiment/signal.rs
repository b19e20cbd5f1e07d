//! Test signals, and distances between them.

use crate::ir::Scalar;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Real numbers, or real and imaginary parts in turn. Magnitudes are taken of neighbouring pairs either way.
pub(crate) type Samples = Vec<f64>;

/// Random numbers, exact in `scalar` if that is a float. None is below one half, so that no column of
/// the matrix is weakly tested.
pub(crate) fn noise(count: usize, seed: u64, scalar: Scalar) -> Samples {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed << 32 | count as u64);
    let kept: u64 = scalar.pick(0x800F_FFFF_E000_0000, 0x800F_FFFF_FFFF_FFFF);
    let mut numbers = vec![0u64; count];
    random.fill(&mut numbers[..]);
    for bits in &mut numbers {
        *bits = *bits & kept | 0x3FE0_0000_0000_0000;
    }
    bytemuck::cast_slice(&numbers).to_vec()
}

/// One pair that is not zero, at an odd place, where the most twiddle factors act.
pub(crate) fn impulse(count: usize) -> Samples {
    let mut samples = vec![0.0; count];
    let at = 2 * ((count * 5 / 16) | 1).min(count / 2 - 1);
    samples[at..at + 2].copy_from_slice(&[0.75, -0.5]);
    samples
}

pub(crate) fn scaled(samples: &[f64], gain: f64) -> Samples {
    let mut samples = samples.to_vec();
    if gain != 1.0 {
        for number in &mut samples {
            *number *= gain;
        }
    }
    samples
}

/// The index with its bits reversed. The count must be a power of two.
pub(super) fn reversed(index: usize, count: usize) -> usize {
    index
        .reverse_bits()
        .checked_shr(usize::BITS - count.ilog2())
        .unwrap_or(0)
}

/// The RMS and the largest magnitude, of samples whose squares may overflow. The largest is infinite
/// if a sample is not finite.
pub(crate) fn levels(samples: &[f64]) -> (f64, f64) {
    let unit = samples
        .iter()
        .find(|number| **number != 0.0)
        .map_or(1.0, |number| number.abs().max(1e-300));
    let unit = if (1e-100..1e100).contains(&unit) {
        1.0
    } else {
        unit
    };
    let (mut energy, mut most, mut rest) = (0.0, 0.0, samples);
    while let [re, tail @ ..] = rest {
        let im = if let [im, ..] = tail { *im / unit } else { 0.0 };
        let square = (*re / unit) * (*re / unit) + im * im;
        (energy, most) = (energy + square, if square > most { square } else { most });
        rest = if let [_, tail @ ..] = tail {
            tail
        } else {
            tail
        };
    }
    let most = if energy.is_finite() {
        unit * most.sqrt()
    } else {
        f64::INFINITY
    };
    (unit * (2.0 * energy / samples.len() as f64).sqrt(), most)
}

/// The worst difference over the RMS of `wanted`, and all the differences in that unit.
pub(crate) fn distance(wanted: &[f64], got: &[f64]) -> (f64, Samples) {
    if wanted.len() != got.len() {
        return (f64::INFINITY, Vec::new());
    }
    let (rms, mut residual, mut index) = (levels(wanted).0, got.to_vec(), 0);
    let numbers = &mut residual[..];
    while index < wanted.len() {
        numbers[index] = (got[index] - wanted[index]) / rms;
        index += 1;
    }
    (levels(&residual).1, residual)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distance_does_not_depend_on_amplitude_and_sees_nan() {
        let wanted = noise(129, 1, Scalar::F64);
        let mut got = wanted.clone();
        got[128] += 1e-3;
        for gain in [1.0, 1e280, 1e-280] {
            assert!(
                (distance(&scaled(&wanted, gain), &scaled(&got, gain)).0 / 1e-3
                    * levels(&wanted).0
                    - 1.0)
                    .abs()
                    < 1e-6
            );
        }
        got[6] = f64::NAN;
        assert_eq!(distance(&wanted, &got).0, f64::INFINITY);
    }

    #[test]
    fn no_part_of_the_noise_is_faint() {
        let parts = noise(8192, 1, Scalar::F32);
        assert!(
            parts
                .iter()
                .all(|part| (0.5..1.0).contains(&part.abs()) && f64::from(*part as f32) == *part)
        );
        assert!(parts.iter().sum::<f64>().abs() < 200.0);
    }

    #[test]
    fn bits_are_reversed() {
        assert_eq!(
            std::array::from_fn(|index| reversed(index, 8)),
            [0, 4, 2, 6, 1, 5, 3, 7]
        );
    }
}
