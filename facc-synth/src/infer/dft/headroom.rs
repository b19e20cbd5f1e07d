//! How loud the input of a fixed-point transform may be before the original overflows or saturates.
//!
//! Every value inside an FFT is a partial transform. That is largest for a tone if the input's level is
//! given, and for an impulse if the output's is, so those are tried at the loudest level that the guard admits.

use super::{Hypothesis, Inference};
use crate::harness::experiment;
use crate::harness::experiment::TestCase;
use crate::harness::probe::Probe;
use crate::operator::ROUNDING;
use crate::operator::dft;
use crate::operator::dft::Headroom;
use crate::operator::samples::{Samples, levels};
use crate::spec::{Interface, Mode};
use facc_core::reason::Reason;
use std::f64::consts::{FRAC_PI_4, SQRT_2};

/// Of full scale. The second is just above the magnitude of two parts at half scale.
const LEVELS: [f64; 5] = [0.97, 0.72, 0.48, 0.24, 0.12];
/// Where the one pair of a signal lies, in 64ths of its length, and its angle in eighths of a turn.
const PEAKS: [(usize, u32); 6] = [(0, 0), (0, 4), (8, 1), (32, 2), (25, 6), (1, 5)];

/// As `facc_run_fixed` measures it.
fn loudness(interface: &Interface, numbers: &[f64]) -> f64 {
    if interface.is_real() {
        SQRT_2
            * numbers
                .iter()
                .fold(0.0, |most, number| number.abs().max(most))
    } else {
        levels(numbers).1
    }
}

/// Tones, impulses and noise, each as loud as its mode's headroom admits.
pub(crate) fn loudest<'a>(
    probe: &mut Probe,
    noise: TestCase<'a>,
) -> Result<Vec<TestCase<'a>>, Reason> {
    let (interface, transform, extent) = (noise.interface, noise.mode.dft(), noise.extent());
    let Some(Headroom { input, output }) = transform.headroom else {
        return Ok(Vec::new());
    };
    let peak = |count: usize, (place, angle): (usize, u32)| {
        let (mut numbers, (sine, cosine)) =
            (vec![0.0; count], (FRAC_PI_4 * f64::from(angle)).sin_cos());
        let at = 2 * (count / 2 * place).div_ceil(64);
        numbers[at..at + 2].copy_from_slice(&[cosine, sine]);
        numbers
    };
    let mut signals: Vec<Samples> = PEAKS[1..3]
        .iter()
        .map(|at| peak(noise.input.len(), *at))
        .collect();
    signals.push(experiment::noise(noise.input.len(), 1, interface.coarser()));
    for at in PEAKS {
        let tone = dft::apply_back(
            probe,
            transform,
            &peak(interface.output.numbers(&noise.shape), at),
            extent,
        )?;
        // A real wave is at its worst as a square one.
        let square = |number: &f64| {
            if number.abs() < 1e-9 {
                0.0
            } else {
                number.signum()
            }
        };
        signals.extend(
            interface
                .is_real()
                .then(|| tone.iter().map(square).collect()),
        );
        signals.push(tone);
    }
    let (scale, [most_in, most_out]) = (
        transform.scale.at(extent.total()).abs(),
        [interface.inputs[0], interface.output].map(|l| interface.scalar(&l).full_scale()),
    );
    let mut test_cases = Vec::new();
    for signal in signals.into_iter().filter(|signal| levels(signal).1 > 1e-9) {
        let (given, got) = (
            loudness(interface, &signal),
            loudness(
                interface,
                &dft::expected(probe, transform, &signal, extent)?,
            ),
        );
        let by_input = input * most_in / given / (scale * extent.total() as f64).max(1.0);
        let gain = by_input
            .max(output * most_out * scale.min(1.0) / got)
            .min(most_out / got)
            .min(most_in / given);
        test_cases.push(noise.clone().with(signal).louder(0.995 * gain));
    }
    Ok(test_cases)
}

pub(super) fn find(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    index: usize,
) -> Result<Headroom, Reason> {
    let mut highest = |bound: fn(f64) -> Headroom| {
        for level in LEVELS {
            let mut mode: Mode = hypothesis.modes[index].clone();
            mode.dft_mut().headroom = Some(bound(level));
            let mut test_cases = Vec::new();
            for points in hypothesis.second.into_iter().chain([hypothesis.points]) {
                let noise =
                    inference.test_case(hypothesis, &mode, hypothesis.interface.plain(points), 0);
                test_cases.extend(loudest(inference.probe, noise)?);
            }
            if inference
                .measure(&test_cases)?
                .is_ok_and(|measured| measured.iter().all(|(_, error)| *error <= ROUNDING))
            {
                return Ok(level);
            }
        }
        Err(Reason::NotLinear(
            "even at an eighth of full scale, more than its last bits are off",
        ))
    };
    Ok(Headroom {
        input: highest(|input| Headroom { input, output: 0.0 })?,
        output: highest(|output| Headroom { input: 0.0, output })?,
    })
}
