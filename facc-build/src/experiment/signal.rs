//! Test signals, and distances between them.

use crate::scan::Scalar;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// Real and imaginary parts.
pub(crate) type Samples = Vec<[f64; 2]>;

/// Random samples, exact in `scalar`. No real or imaginary part is below one half, so that no
/// column of the matrix is weakly tested.
pub(crate) fn noise(points: usize, seed: u64, scalar: Scalar) -> Samples {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed << 32 | points as u64);
    let kept: u64 = scalar.pick(0x800F_FFFF_E000_0000, 0x800F_FFFF_FFFF_FFFF);
    let mut part = || f64::from_bits(random.random::<u64>() & kept | 0.5f64.to_bits());
    (0..points).map(|_| [part(), part()]).collect()
}

/// One sample that is not zero, at an odd place, where the most twiddle factors act.
pub(crate) fn impulse(points: usize) -> Samples {
    let mut samples = vec![[0.0; 2]; points];
    samples[((points * 5 / 8) | 1).min(points - 1)] = [0.75, -0.5];
    samples
}

pub(crate) fn scaled(samples: &Samples, gain: f64) -> Samples {
    let mut samples = samples.clone();
    if gain != 1.0 {
        for [re, im] in &mut samples {
            (*re, *im) = (*re * gain, *im * gain);
        }
    }
    samples
}

/// The length must be a power of two.
pub(crate) fn bit_reverse(samples: &Samples) -> Samples {
    let spare = usize::BITS - samples.len().ilog2();
    (0..samples.len()).map(|index| samples[index.reverse_bits().checked_shr(spare).unwrap_or(0)]).collect()
}

/// The largest magnitude, or infinity if a sample is not finite.
pub(super) fn peak(samples: &Samples) -> f64 {
    let mut most = 0.0;
    for &[re, im] in samples {
        let square = re * re + im * im;
        most = if square <= most {
            most
        } else if square.is_nan() {
            f64::INFINITY
        } else {
            square
        };
    }
    f64::sqrt(most)
}

/// The RMS and the largest magnitude, of samples whose squares may overflow.
fn levels(samples: &Samples) -> (f64, f64) {
    let first = samples.iter().find(|sample| **sample != [0.0; 2]).unwrap_or(&[1.0; 2]);
    let (unit, mut energy, mut most) = (first[0].abs().max(first[1].abs()), 0.0, 0.0);
    for &[re, im] in samples {
        let square = (re / unit) * (re / unit) + (im / unit) * (im / unit);
        (energy, most) = (energy + square, if square > most { square } else { most });
    }
    (unit * (energy / samples.len() as f64).sqrt(), unit * most.sqrt())
}

/// The largest magnitude over the RMS.
pub(super) fn crest(samples: &Samples) -> f64 {
    let (rms, most) = levels(samples);
    most / rms
}

/// The worst difference over the RMS of `wanted`, and all the differences in that unit.
pub(crate) fn distance(wanted: &Samples, got: &Samples) -> (f64, Samples) {
    if wanted.len() != got.len() {
        return (f64::INFINITY, Vec::new());
    }
    let rms = levels(wanted).0;
    let mut residual = got.clone();
    for (got, wanted) in residual.iter_mut().zip(wanted) {
        *got = [(got[0] - wanted[0]) / rms, (got[1] - wanted[1]) / rms];
    }
    (peak(&residual), residual)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distance_does_not_depend_on_amplitude_and_sees_nan() {
        let wanted = noise(64, 1, Scalar::F64);
        let mut got = wanted.clone();
        got[9][1] += 1e-3;
        for gain in [1.0, 1e280, 1e-280] {
            assert!(
                (distance(&scaled(&wanted, gain), &scaled(&got, gain)).0 / 1e-3 * levels(&wanted).0 - 1.0).abs() < 1e-6
            );
        }
        got[3][0] = f64::NAN;
        assert_eq!(distance(&wanted, &got).0, f64::INFINITY);
    }

    #[test]
    fn no_part_of_the_noise_is_faint() {
        let parts = noise(4096, 1, Scalar::F32).concat();
        assert!(parts.iter().all(|part| (0.5..1.0).contains(&part.abs()) && f64::from(*part as f32) == *part));
        assert!(parts.iter().sum::<f64>().abs() < 200.0);
    }

    #[test]
    fn bits_are_reversed() {
        let ramp: Samples = (0..8).map(|index| [f64::from(index), 0.0]).collect();
        let order: Vec<f64> = bit_reverse(&ramp).iter().map(|sample| sample[0]).collect();
        assert_eq!(order, [0.0, 4.0, 2.0, 6.0, 1.0, 5.0, 3.0, 7.0]);
    }
}
