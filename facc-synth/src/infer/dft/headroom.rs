//! How loud the input of a fixed-point transform may be before the original overflows or saturates.
//!
//! Every value inside an FFT is a partial transform. That is largest for a tone if the input's level is
//! given, and for an impulse if the output's is. So those are tried at the loudest level that the guard admits.

use crate::harness::experiment::{self, TestCase};
use crate::infer::{Hypothesis, Inference};
use crate::operator::dft::{self, Headroom};
use crate::operator::samples::{Samples, levels};
use crate::operator::{Operator, Oracle, ROUNDING};
use crate::spec::{Interface, Mode};
use facc_core::reason::Reason;
use std::f64::consts::{FRAC_PI_4, SQRT_2};

/// The levels that are tried, as fractions of full scale. The second is just above the magnitude of a pair
/// whose parts are both at half scale.
const LEVELS: [f64; 5] = [0.97, 0.72, 0.48, 0.24, 0.12];

/// A signal with one pair that is not zero: its place in 64ths of the length, and its angle in eighths of a turn.
struct Peak(usize, u32);

/// The peaks that are tried in the input, and those in the output, whose inputs are tones.
const IMPULSES: [Peak; 2] = [Peak(0, 4), Peak(8, 1)];
const TONES: [Peak; 6] = [
    Peak(0, 0),
    Peak(0, 4),
    Peak(8, 1),
    Peak(32, 2),
    Peak(25, 6),
    Peak(1, 5),
];

impl Peak {
    fn signal(self, count: usize) -> Samples {
        let Peak(place, angle) = self;
        let (sine, cosine) = (FRAC_PI_4 * f64::from(angle)).sin_cos();
        let index = 2 * (count / 2 * place).div_ceil(64);

        let mut numbers = vec![0.0; count];
        numbers[index] = cosine;
        numbers[index + 1] = sine;
        numbers
    }
}

/// The mode's operator with its headroom. The guard admits a call if its input or its output is quiet enough,
/// so each bound is measured without the other.
pub(in crate::infer) fn with_headroom(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
) -> Result<Operator, Reason> {
    let input = highest_level(inference, hypothesis, mode, |input| Headroom {
        input,
        output: 0.0,
    })?;
    let output = highest_level(inference, hypothesis, mode, |output| Headroom {
        input: 0.0,
        output,
    })?;

    let mut transform = mode.dft().clone();
    transform.headroom = Some(Headroom { input, output });
    Ok(Operator::Dft(transform))
}

fn highest_level(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
    headroom_at: fn(f64) -> Headroom,
) -> Result<f64, Reason> {
    for level in LEVELS {
        let mut mode = mode.clone();
        mode.dft_mut().headroom = Some(headroom_at(level));

        let mut test_cases = Vec::new();
        for points in hypothesis.sizes_second_first() {
            let noise =
                inference.test_case(hypothesis, &mode, hypothesis.interface.plain(points), 0);
            test_cases.extend(loudest(inference.probe, noise)?);
        }
        if inference.passes(&test_cases, ROUNDING)? {
            return Ok(level);
        }
    }
    Err(Reason::NotLinear(
        "even at an eighth of full scale, more than its last bits are off",
    ))
}

/// Tones, impulses and noise, each as loud as its mode's headroom admits.
pub(in crate::infer) fn loudest<'a>(
    oracle: &mut dyn Oracle,
    noise: TestCase<'a>,
) -> Result<Vec<TestCase<'a>>, Reason> {
    let interface = noise.interface;
    let transform = noise.mode.dft();
    let Some(headroom) = transform.headroom else {
        return Ok(Vec::new());
    };

    let extent = noise.extent();
    let scale = transform.scale.at(extent.total()).abs();
    let full_input = interface.input_scalar().full_scale();
    let full_output = interface.output_scalar().full_scale();

    let mut test_cases = Vec::new();
    for signal in worst_signals(oracle, &noise)? {
        let input_level = loudness(interface, &signal);
        let output_level = loudness(
            interface,
            &dft::expected(oracle, transform, &signal, extent)?,
        );

        let growth = (scale * extent.total() as f64).max(1.0);
        let by_input = headroom.input * full_input / input_level / growth;
        let by_output = headroom.output * full_output * scale.min(1.0) / output_level;
        let admitted = by_input.max(by_output);

        let gain = admitted
            .min(full_output / output_level)
            .min(full_input / input_level);
        test_cases.push(noise.clone().with(signal).louder(0.995 * gain));
    }
    Ok(test_cases)
}

fn worst_signals(oracle: &mut dyn Oracle, noise: &TestCase) -> Result<Vec<Samples>, Reason> {
    let interface = noise.interface;
    let mut signals = Vec::new();
    for peak in IMPULSES {
        signals.push(peak.signal(noise.input.len()));
    }
    signals.push(experiment::noise(noise.input.len(), 1, interface.coarser()));

    for peak in TONES {
        let bins = peak.signal(interface.output.numbers(&noise.shape));
        let tone = dft::apply_back(oracle, noise.mode.dft(), &bins, noise.extent())?;
        // A real wave is at its worst as a square one.
        if interface.is_real() {
            signals.push(squared_off(&tone));
        }
        signals.push(tone);
    }

    // A peak in a number that a packing does not use gives silence.
    signals.retain(|signal| levels(signal).1 > 1e-9);
    Ok(signals)
}

fn squared_off(tone: &[f64]) -> Samples {
    let mut square = Vec::with_capacity(tone.len());
    for number in tone {
        square.push(if number.abs() < 1e-9 {
            0.0
        } else {
            number.signum()
        });
    }
    square
}

/// The level of a signal as `facc_run_fixed` of the runtime measures it.
fn loudness(interface: &Interface, numbers: &[f64]) -> f64 {
    if !interface.is_real() {
        return levels(numbers).1;
    }

    let mut largest = 0f64;
    for number in numbers {
        largest = number.abs().max(largest);
    }
    SQRT_2 * largest
}
