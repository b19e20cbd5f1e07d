//! Test signals.

use crate::ir::Scalar;
use crate::operator::samples::Samples;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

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

#[cfg(test)]
mod tests {
    use super::*;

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
}
