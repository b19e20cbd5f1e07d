//! Constant windows. A well-known taper only shows that a transform has a window. Its weights are then
//! measured at each size, so they need not be exactly the taper's.

use super::INPUT;
use crate::harness::experiment::{self, TestCase};
use crate::infer::{Hypothesis, Inference, Tested};
use crate::operator::dft::{self, Bins, Kind, Relative, Scale, Transform, Window};
use crate::operator::samples::{Samples, levels};
use crate::spec::Mode;
use facc_core::reason::{Failure, Reason};
use std::collections::BTreeMap;
use std::f64::consts::{FRAC_PI_2, PI};

/// Each size costs a table in the adapter. `.sizes()` may name longer ones.
pub(super) const MOST_WEIGHTS: usize = 2048;
/// A weight is measured well enough if it is at least this part of the largest in the same call.
const STRONG: f64 = 1.0 / 8.0;
/// The most calls that are made to measure ever fainter weights of the input.
const MOST_ROUNDS: usize = 20;
/// How many calls are made to measure the weights of the output.
const SIGNALS: u64 = 8;

/// Gives the weight of sample t of n.
pub(super) type Taper = fn(f64, f64) -> f64;

/// Hann's, Hamming's and Blackman's windows, periodic and symmetric; the sine window; and that of Vorbis.
pub(super) const TAPERS: [Taper; 8] = [
    |t, n| cosines([0.5, 0.5, 0.0], t, n),
    |t, n| cosines([0.5, 0.5, 0.0], t, n - 1.0),
    |t, n| cosines([0.54, 0.46, 0.0], t, n),
    |t, n| cosines([0.54, 0.46, 0.0], t, n - 1.0),
    |t, n| cosines([0.42, 0.5, 0.08], t, n),
    |t, n| cosines([0.42, 0.5, 0.08], t, n - 1.0),
    |t, n| (PI * (t + 0.5) / n).sin(),
    |t, n| (FRAC_PI_2 * (PI * (t + 0.5) / n).sin().powi(2)).sin(),
];

fn cosines(terms: [f64; 3], t: f64, period: f64) -> f64 {
    terms[0] - terms[1] * (2.0 * PI * t / period).cos() + terms[2] * (4.0 * PI * t / period).cos()
}

pub(super) fn tapered(samples: &[f64], taper: Taper) -> Samples {
    let mut products = Vec::with_capacity(samples.len());
    for (t, sample) in samples.iter().enumerate() {
        products.push(sample * taper(t as f64, samples.len() as f64));
    }
    products
}

/// Gives the transform a window on one side. The weights, which include the scale, are yet to be measured.
pub(super) fn add_unmeasured(transform: &mut Transform, side: usize) {
    let relative = transform.relative.get_or_insert(Relative::of(Kind::Dft));
    relative.window = Some(Window {
        side,
        weights: BTreeMap::new(),
    });
    transform.scale = Scale::ONE;
}

/// Learns the mode's window at a new size, if it has one.
pub(super) fn measure(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &mut Mode,
    points: usize,
) -> Tested<()> {
    let interface = &hypothesis.interface;
    let size = interface.size().at(points);
    let side = match mode.dft().window() {
        Some(window) if !window.weights.contains_key(&size) => window.side,
        _ => return Ok(Ok(())),
    };

    let noise = inference.test_case(hypothesis, mode, interface.plain(points), 40);
    let count = match mode.dft().kind() {
        Kind::Dft => interface.length(points),
        kind => kind.counts()[side].at(points),
    };
    let measured = if side == INPUT {
        input_weights(inference, &noise, count)?
    } else {
        output_weights(inference, &noise, count)?
    };
    let mut weights = match measured {
        Ok(weights) => weights,
        Err(failure) => return Ok(Err(failure)),
    };

    let scalar = interface.coarser();
    for weight in &mut weights {
        *weight = scalar.pick(f64::from(*weight as f32), *weight);
    }
    if let Some(relative) = &mut mode.dft_mut().relative
        && let Some(window) = &mut relative.window
    {
        window.weights.insert(size, weights);
    }
    Ok(Ok(()))
}

/// Fits each of a window's weights by least squares, over any number of calls.
struct Ratios {
    products: Vec<f64>,
    squares: Vec<f64>,
}

impl Ratios {
    fn new(count: usize) -> Ratios {
        Ratios {
            products: vec![0.0; count],
            squares: vec![0.0; count],
        }
    }

    /// Adds a signal without the window and with it. Each weight is for one number or for one pair.
    fn add(&mut self, plain: &[f64], weighted: &[f64]) {
        let parts = plain.len() / self.products.len();
        for (index, (plain, weighted)) in plain.iter().zip(weighted).enumerate() {
            self.products[index / parts] += plain * weighted;
            self.squares[index / parts] += plain * plain;
        }
    }

    fn weights(mut self) -> Vec<f64> {
        for (product, square) in self.products.iter_mut().zip(self.squares) {
            *product /= square;
        }
        self.products
    }
}

/// The output of a call, which is wrong unless it is finite.
fn finite_output(inference: &mut Inference, test_case: &TestCase) -> Tested<Samples> {
    Ok(match inference.run(test_case)? {
        Ok(outcome) if levels(&outcome.output).1.is_finite() => Ok(outcome.output),
        Ok(_) => Err(Failure::Wrong),
        Err(failure) => Err(failure),
    })
}

fn output_weights(inference: &mut Inference, noise: &TestCase, count: usize) -> Tested<Vec<f64>> {
    let mut ratios = Ratios::new(count);
    for seed in 41..41 + SIGNALS {
        let mut input = experiment::noise(noise.input.len(), seed, noise.interface.coarser());
        // What a second input adds to the output does not go by these weights.
        input[noise.interface.input().numbers(&noise.shape)..].fill(0.0);
        let plain = dft::apply(inference.probe, noise.mode.dft(), &input, noise.extent())?;
        match finite_output(inference, &noise.clone().with(input))? {
            Ok(weighted) => ratios.add(&plain, &weighted),
            Err(failure) => return Ok(Err(failure)),
        }
    }
    Ok(Ok(ratios.weights()))
}

fn input_weights(inference: &mut Inference, noise: &TestCase, count: usize) -> Tested<Vec<f64>> {
    // An MDCT adds the samples of neighbouring quarters together, so they are measured in separate calls.
    let kind = noise.mode.dft().kind();
    let groups = match kind {
        Kind::Mdct | Kind::LowMdct(_) => 2,
        _ => 1,
    };
    let left_out = kind.left_out(noise.shape.points);

    let mut weights = vec![0.0; count];
    for group in 0..groups {
        let mut mask = Vec::with_capacity(count);
        for t in 0..count {
            let quarter = 4 * (left_out + t) / (count + 2 * left_out);
            mask.push(f64::from(quarter % groups == group));
        }
        if let Err(failure) = measure_masked(inference, noise, mask, &mut weights)? {
            return Ok(Err(failure));
        }
    }

    if !reads_both_ends(inference, noise, &weights)? {
        return Ok(Err(Failure::Wrong));
    }
    Ok(Ok(weights))
}

/// Measures the weights at which `mask` is one. The faint ones are measured again without the strong, so
/// that each is right to its own last digits.
fn measure_masked(
    inference: &mut Inference,
    noise: &TestCase,
    mut mask: Vec<f64>,
    weights: &mut [f64],
) -> Tested<()> {
    let transform = noise.mode.dft();
    let inverse = with_inverse_gains(transform);
    let extent = noise.extent();

    for round in 0..=MOST_ROUNDS {
        let masked = noise.clone().with(dft::weighed(&noise.input, &mask));
        let got = match finite_output(inference, &masked)? {
            Ok(got) => got,
            Err(failure) => return Ok(Err(failure)),
        };
        if got.iter().all(|number| *number == 0.0) {
            return Ok(Ok(()));
        }
        if round == MOST_ROUNDS {
            break;
        }

        let plain = dft::apply(inference.probe, transform, &masked.input, extent)?;
        let plain_samples = dft::apply_back(inference.probe, &inverse, &plain, extent)?;
        let weighted_samples = dft::apply_back(inference.probe, &inverse, &got, extent)?;
        let mut ratios = Ratios::new(weights.len());
        ratios.add(&plain_samples, &weighted_samples);
        accept_strong(&ratios.weights(), &mut mask, weights);
    }
    Ok(Err(Failure::Wrong))
}

/// Keeps the strongest of the weights that were `found`, and takes them out of the mask.
fn accept_strong(found: &[f64], mask: &mut [f64], weights: &mut [f64]) {
    let mut strongest = 0f64;
    for t in 0..mask.len() {
        if mask[t] != 0.0 {
            strongest = strongest.max(found[t].abs());
        }
    }
    for t in 0..mask.len() {
        if mask[t] != 0.0 && found[t].abs() >= STRONG * strongest {
            weights[t] = found[t];
            mask[t] = 0.0;
        }
    }
}

/// The transform whose way back undoes the gains of this one's packing, and ignores the mirror image.
fn with_inverse_gains(transform: &Transform) -> Transform {
    let mut inverse = transform.clone();
    if let Some(packing) = &mut inverse.packing {
        for (index, run) in packing.runs.iter_mut().enumerate() {
            let is_mirror_image = index > 1 && run.bins == Bins::Inner;
            run.gain = if run.gain == 0.0 || is_mirror_image {
                0.0
            } else {
                1.0 / run.gain
            };
        }
    }
    inverse
}

/// Whether the original reads its first and last samples even where their weight is zero. An adapter does,
/// and a caller need not have the samples that the original never reads.
fn reads_both_ends(
    inference: &mut Inference,
    noise: &TestCase,
    weights: &[f64],
) -> Result<bool, Reason> {
    let numbers = noise.input.len();
    let parts = numbers / weights.len();
    for index in (0..parts).chain(numbers - parts..numbers) {
        if weights[index / parts] != 0.0 {
            continue;
        }

        let mut spoilt = noise.clone();
        spoilt.input[index] = f64::NAN;
        match inference.run(&spoilt)? {
            Ok(outcome) if outcome.output.iter().any(|number| number.is_nan()) => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}
