//! Compares two records of one caller: results to rounding, and all else exactly. It shares no code with FACC.

use crate::recipe::Sample;
use crate::record::{Entry, Record};

/// A Q15 original may be 4 + 2 log2 N steps from the true DFT.
const MOST_STEPS: f64 = 36.0;
/// How many times larger than the original's the error in weak bins may be. Two FFTs of one precision stay within that.
const MOST_LOSS: f64 = 32.0;

/// The first difference, in words.
pub fn difference(plain: &Record, other: &Record, sample: Sample) -> Option<String> {
    for (wanted, got) in plain.entries.iter().zip(&other.entries) {
        if wanted.label != got.label {
            return Some(format!(
                "{} is missing; next is {}",
                wanted.label, got.label
            ));
        }
        if let Some(problem) = entry_difference(wanted, got, sample) {
            return Some(format!("{}: {problem}", wanted.label));
        }
    }

    if plain.status != other.status || plain.entries.len() != other.entries.len() {
        let last = other
            .entries
            .last()
            .map_or("the start", |entry| &entry.label);
        return Some(format!(
            "the program ended after {last}, with {}",
            other.status
        ));
    }
    if plain.stdout != other.stdout || plain.stderr != other.stderr {
        return Some("the printed text differs".into());
    }
    None
}

fn entry_difference(wanted: &Entry, got: &Entry, sample: Sample) -> Option<String> {
    if wanted.data == got.data {
        return None;
    }
    match wanted.kind.as_str() {
        "integer" => Some(format!("{} became {}", wanted.integer(), got.integer())),
        "numbers" => beyond_rounding(&wanted.numbers(), &got.numbers(), sample),
        "weak" => lost_beside_offset(&wanted.numbers(), &got.numbers(), sample),
        _ => Some("it has changed".into()),
    }
}

fn rms(numbers: &[f64]) -> f64 {
    let squares: f64 = numbers
        .iter()
        .filter(|number| number.is_finite())
        .map(|number| number * number)
        .sum();
    (squares / numbers.len() as f64).sqrt()
}

/// The largest difference from these numbers that counts as rounding.
fn tolerance(numbers: &[f64], sample: Sample) -> f64 {
    match sample {
        Sample::Float => 1e-3 * rms(numbers),
        Sample::Double => 1e-9 * rms(numbers),
        Sample::Q15 => MOST_STEPS,
    }
}

fn beyond_rounding(wanted: &[f64], got: &[f64], sample: Sample) -> Option<String> {
    let tolerance = tolerance(wanted, sample);
    for (index, (a, b)) in wanted.iter().zip(got).enumerate() {
        let is_close = a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= tolerance;
        if !is_close {
            return Some(format!("number {index} was {a:.6e} and is {b:.6e}"));
        }
    }
    None
}

/// Each list has the bins of a weak signal beside an offset, and then those of the same signal alone. How far the two
/// are apart in the plain library is the error that the original makes.
fn lost_beside_offset(plain: &[f64], other: &[f64], sample: Sample) -> Option<String> {
    let (plain_bins, true_bins) = plain.split_at(plain.len() / 2);
    let error = |bins: &[f64]| {
        rms(&Vec::from_iter(
            bins.iter().zip(true_bins).map(|(a, b)| a - b),
        ))
    };
    let (original_error, new_error) = (error(plain_bins), error(other));

    if new_error > MOST_LOSS * original_error + tolerance(true_bins, sample) {
        return Some(format!(
            "their error was {original_error:.1e} and is {new_error:.1e}"
        ));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rounding_may_differ() {
        let wanted = [1.0, -1.0, f64::NAN, f64::INFINITY];
        let differs = |got: [f64; 4], sample| beyond_rounding(&wanted, &got, sample).is_some();

        assert!(!differs(
            [1.0001, -1.0, f64::NAN, f64::INFINITY],
            Sample::Float
        ));
        assert!(differs(
            [1.0001, -1.0, f64::NAN, f64::INFINITY],
            Sample::Double
        ));
        assert!(differs(
            [1.0, -1.01, f64::NAN, f64::INFINITY],
            Sample::Float
        ));
        assert!(differs(
            [f64::NAN, -1.0, f64::NAN, f64::INFINITY],
            Sample::Float
        ));
        assert!(differs([1.0, -1.0, 0.0, f64::INFINITY], Sample::Float));
        assert!(differs([1.0, -1.0, f64::NAN, f64::NAN], Sample::Float));
    }

    #[test]
    fn weak_bins_may_be_only_about_as_wrong_as_the_original_has_them() {
        let (accurate, rough) = ([1.0, 2.0, 1.0, 2.0], [1.1, 2.1, 1.0, 2.0]);
        let also_rough = [0.8, 2.2, 1.0, 2.0];

        assert!(lost_beside_offset(&accurate, &rough, Sample::Float).is_some());
        assert!(lost_beside_offset(&rough, &also_rough, Sample::Float).is_none());
    }
}
