//! Knows a table by two weighted sums of its numbers, where its bytes may differ: `facc_sketch` of the runtime.
//!
//! Another C library rounds sines otherwise, and an index may be stored in a shorter integer.

use super::Amount;
use crate::ir::Scalar;

/// The runtime takes a smaller magnitude for an integer that lies among floats.
const SMALLEST: f64 = 1e-30;
/// Larger numbers are no sines or cosines, and may differ by little relative to their neighbours.
const LARGEST: f64 = 4.0;
/// No entry may be off by more than these, relative to the largest.
const MOST_FOR_FLOATS: f64 = 1.2e-5;
const MOST_FOR_DOUBLES: f64 = 1e-11;
/// A weight has 16 bits, so sums of integers below this are exact.
const MOST_EXACT: f64 = (1_u64 << 36) as f64;

pub(crate) struct Sketch {
    pub sums: [f64; 2],
    /// How far each sum may be off. It is zero for integers.
    pub tolerance: f32,
    /// The bytes of one number.
    pub width: Amount,
}

/// Each weight lies between one and two either way, so that no entry goes unnoticed.
fn sums(numbers: &[f64]) -> [f64; 2] {
    let mut state = 1_u64;
    let mut sums = [0.0; 2];
    for number in numbers {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        for (sum, bits) in sums.iter_mut().zip([state >> 48, state >> 32 & 0xFFFF]) {
            let weight = (bits | 0x8000) as f64 / 32768.0;
            *sum += if bits >> 15 == 1 { -weight } else { weight } * number;
        }
    }
    sums
}

fn words<const BYTES: usize>(bytes: &[u8]) -> Option<&[[u8; BYTES]]> {
    let (words, rest) = bytes.as_chunks();
    rest.is_empty().then_some(words)
}

impl Sketch {
    /// `None` unless the bytes look like a table of sines and cosines.
    pub(super) fn of_floats(bytes: &[u8], scalar: Scalar) -> Option<Sketch> {
        let numbers: Vec<f64> = match scalar {
            Scalar::F32 => words(bytes)?
                .iter()
                .map(|it| f32::from_le_bytes(*it).into())
                .collect(),
            Scalar::F64 => words(bytes)?
                .iter()
                .map(|it| f64::from_le_bytes(*it))
                .collect(),
            Scalar::I16 | Scalar::I32 => return None,
        };
        let largest = numbers.iter().fold(0.0, |most, it| it.abs().max(most));
        let is_usual =
            |number: &f64| *number == 0.0 || (SMALLEST..=LARGEST).contains(&number.abs());
        if largest == 0.0 || !numbers.iter().all(is_usual) {
            return None;
        }

        // The errors of the entries add up like noise. In `double`, the rounding of the sum itself counts for more.
        let count = numbers.len() as f64;
        let relative = scalar.pick(
            (2.0 * f64::from(f32::EPSILON) * count.sqrt()).min(MOST_FOR_FLOATS),
            (4.0 * f64::EPSILON * count).min(MOST_FOR_DOUBLES),
        );
        Some(Sketch {
            sums: sums(&numbers),
            tolerance: (relative * largest) as f32,
            width: Amount::of(scalar.bytes() as i64),
        })
    }

    /// For integers of eight bytes here and `width` elsewhere. `None` unless each is the same number in four.
    pub(super) fn of_words(bytes: &[u8], width: Amount) -> Option<Sketch> {
        let numbers: Vec<f64> = words(bytes)?
            .iter()
            .map(|it| u64::from_le_bytes(*it) as f64)
            .collect();
        let fits = numbers.iter().all(|it| *it <= i32::MAX.into())
            && numbers.iter().sum::<f64>() < MOST_EXACT;
        fits.then(|| Sketch {
            sums: sums(&numbers),
            tolerance: 0.0,
            width,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sketch(table: &[f32]) -> Option<Sketch> {
        Sketch::of_floats(bytemuck::cast_slice(table), Scalar::F32)
    }

    #[test]
    fn rounding_stays_within_the_tolerance_and_any_other_change_does_not() {
        let angles = (0..4096).map(|k| f64::from(k) * std::f64::consts::TAU / 4096.0);
        let table: Vec<f32> = angles.map(|angle| angle.cos() as f32).collect();
        let verified = sketch(&table).unwrap();
        let passes = |other: &[f32]| {
            let sums = sketch(other).unwrap().sums;
            (0..2).all(|at| (sums[at] - verified.sums[at]).abs() <= verified.tolerance.into())
        };

        let mut rounded = table.clone();
        rounded
            .iter_mut()
            .step_by(3)
            .for_each(|it| *it = it.next_up());
        assert!(passes(&rounded));
        for at in (0..4096).step_by(61) {
            let mut changed = table.clone();
            changed[at] += 2e-5;
            assert!(!passes(&changed), "{at}");
        }
        let mut swapped = table.clone();
        swapped.swap(100, 200);
        assert!(!passes(&swapped));
    }

    #[test]
    fn integers_among_floats_are_no_table() {
        assert!(sketch(&[1.0, f32::from_bits(4)]).is_none());
        assert!(sketch(&[1.0, 1024.0]).is_none());
        assert!(sketch(&[0.0, 0.0]).is_none());
    }
}
