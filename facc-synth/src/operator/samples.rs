//! Series of numbers, and the distance between two of them.
//!
//! These loops run over millions of numbers in an unoptimised build script, where slice patterns and
//! plain indices are several times faster than iterator adapters.

/// Real numbers, or real and imaginary parts in turn. Magnitudes are taken of neighbouring pairs either way.
pub(crate) type Samples = Vec<f64>;

pub(crate) fn scaled(samples: &[f64], gain: f64) -> Samples {
    let mut samples = samples.to_vec();
    if gain != 1.0 {
        for number in &mut samples {
            *number *= gain;
        }
    }
    samples
}

/// What to divide samples by so that their squares neither overflow nor vanish.
fn unit_of(samples: &[f64]) -> f64 {
    let Some(first) = samples.iter().find(|number| **number != 0.0) else {
        return 1.0;
    };

    let magnitude = first.abs().max(1e-300);
    if (1e-100..1e100).contains(&magnitude) {
        1.0
    } else {
        magnitude
    }
}

/// The RMS magnitude and the largest magnitude. The largest is infinite if a sample is not finite.
pub(crate) fn levels(samples: &[f64]) -> (f64, f64) {
    let unit = unit_of(samples);
    let mut energy = 0.0;
    let mut largest_square = 0.0;

    let mut rest = samples;
    loop {
        let (re, im, tail) = match rest {
            [re, im, tail @ ..] => (*re / unit, *im / unit, tail),
            [re, tail @ ..] => (*re / unit, 0.0, tail),
            [] => break,
        };
        let square = re * re + im * im;
        energy += square;
        if square > largest_square {
            largest_square = square;
        }
        rest = tail;
    }

    let rms = unit * (2.0 * energy / samples.len() as f64).sqrt();
    if energy.is_finite() {
        (rms, unit * largest_square.sqrt())
    } else {
        (rms, f64::INFINITY)
    }
}

/// The worst difference over the RMS of `wanted`, and all the differences in that unit.
pub(crate) fn distance(wanted: &[f64], got: &[f64]) -> (f64, Samples) {
    if wanted.len() != got.len() {
        return (f64::INFINITY, Vec::new());
    }

    let (rms, _) = levels(wanted);
    let mut residual = got.to_vec();
    let numbers = &mut residual[..];
    let mut index = 0;
    while index < wanted.len() {
        numbers[index] = (got[index] - wanted[index]) / rms;
        index += 1;
    }

    let (_, worst) = levels(&residual);
    (worst, residual)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_are_of_pairs() {
        assert_eq!(levels(&[3.0, 4.0, 0.0, 5.0]), (5.0, 5.0));
        assert_eq!(levels(&[0.0, 0.0, -6.0]).1, 6.0);
        assert_eq!(levels(&[1.0, f64::NAN]).1, f64::INFINITY);
    }

    #[test]
    fn distance_does_not_depend_on_amplitude_and_sees_nan() {
        let wanted = [3.0, 4.0, 0.0, 5.0];
        let got = [3.0, 4.0, 0.005, 5.0];
        for gain in [1.0, 1e280, 1e-280] {
            let (worst, _) = distance(&scaled(&wanted, gain), &scaled(&got, gain));
            assert!((worst - 1e-3).abs() < 1e-12, "{gain}: {worst}");
        }

        let spoilt = [3.0, f64::NAN, 0.0, 5.0];
        assert_eq!(distance(&wanted, &spoilt).0, f64::INFINITY);
        assert_eq!(distance(&wanted, &got[..3]).0, f64::INFINITY);
    }
}
