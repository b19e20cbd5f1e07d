//! Test signals.

use crate::ir::Scalar;
use crate::operator::samples::Samples;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// About so many numbers of noise are kept for later calls.
const MOST_KEPT: usize = 1 << 21;

/// Random numbers, exact in `scalar` if that is a float. None is below one half, so that no column of
/// the matrix is weakly tested.
pub(crate) fn noise(count: usize, seed: u64, scalar: Scalar) -> Samples {
    // Every mode and every function is given the same few signals, and making them is slow in a build script.
    static MADE: Mutex<BTreeMap<(usize, u64, u64), Samples>> = Mutex::new(BTreeMap::new());
    let kept_bits: u64 = scalar.pick(0x800F_FFFF_E000_0000, 0x800F_FFFF_FFFF_FFFF);

    let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (count, seed, kept_bits);
    if !made.contains_key(&key) && made.values().map(Vec::len).sum::<usize>() > MOST_KEPT {
        made.clear();
    }
    let signal = made.entry(key);
    signal
        .or_insert_with(|| random(count, seed, kept_bits))
        .clone()
}

fn random(count: usize, seed: u64, kept_bits: u64) -> Samples {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed << 32 | count as u64);
    let mut numbers = vec![0u64; count];
    random.fill(&mut numbers[..]);
    for bits in &mut numbers {
        *bits = *bits & kept_bits | 0x3FE0_0000_0000_0000;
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
