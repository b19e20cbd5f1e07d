//! Constant windows. A shape only shows that a transform has one: its weights are measured at each size.

use super::{Hypothesis, Inference};
use crate::harness::experiment;
use crate::harness::experiment::TestCase;
use crate::operator::dft;
use crate::operator::dft::weighed;
use crate::operator::dft::{Bins, Kind, Relative, Scale, Transform, Window};
use crate::operator::samples::{Samples, levels};
use crate::spec::Mode;
use facc_core::reason::{Failure, Reason};
use std::f64::consts::{FRAC_PI_2, PI};

/// Each size costs a table in the adapter. `.sizes()` may name longer ones.
pub(super) const MOST_POINTS: usize = 2048;
/// A weight is known well enough if it is this near to the largest that the call had a sample for.
const STRONG: f64 = 1.0 / 8.0;
const MOST_ROUNDS: usize = 20;
const SIGNALS: u64 = 8;

/// The weight of sample t of n.
pub(super) type Shape = fn(f64, f64) -> f64;

fn cosines(terms: [f64; 3], t: f64, period: f64) -> f64 {
    terms[0] - terms[1] * (2.0 * PI * t / period).cos() + terms[2] * (4.0 * PI * t / period).cos()
}

/// Hann's, Hamming's and Blackman's, periodic and symmetric; and the sine window, and that of Vorbis.
pub(super) const SHAPES: [Shape; 8] = [
    |t, n| cosines([0.5, 0.5, 0.0], t, n),
    |t, n| cosines([0.5, 0.5, 0.0], t, n - 1.0),
    |t, n| cosines([0.54, 0.46, 0.0], t, n),
    |t, n| cosines([0.54, 0.46, 0.0], t, n - 1.0),
    |t, n| cosines([0.42, 0.5, 0.08], t, n),
    |t, n| cosines([0.42, 0.5, 0.08], t, n - 1.0),
    |t, n| (PI * (t + 0.5) / n).sin(),
    |t, n| (FRAC_PI_2 * (PI * (t + 0.5) / n).sin().powi(2)).sin(),
];

pub(super) fn shaped(samples: &[f64], shape: Shape) -> Samples {
    samples
        .iter()
        .enumerate()
        .map(|(t, sample)| sample * shape(t as f64, samples.len() as f64))
        .collect()
}

/// The transform with a window on this side, which is yet to be measured.
pub(super) fn on(transform: Transform, side: usize) -> Transform {
    let window = Some(Window {
        side,
        weights: Default::default(),
    });
    let relative = Relative {
        window,
        ..transform
            .relative
            .clone()
            .unwrap_or(Relative::of(Kind::Dft))
    };
    Transform {
        relative: Some(relative),
        scale: Scale::ONE,
        ..transform
    }
}

/// Learns the mode's window at a size, if it has one and that was not done.
pub(super) fn measure(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &mut Mode,
    points: usize,
) -> Result<Result<(), Failure>, Reason> {
    let size = hypothesis.interface.size().at(points);
    let Some(window) = mode
        .dft()
        .window()
        .filter(|window| !window.weights.contains_key(&size))
    else {
        return Ok(Ok(()));
    };
    let (test_case, count) = (
        inference.test_case(hypothesis, mode, hypothesis.interface.plain(points), 40),
        hypothesis.interface.length(points),
    );
    let weights = if window.side == 0 {
        of_input(inference, &test_case, count)?
    } else {
        of_output(inference, &test_case, count)?
    };
    let scalar = hypothesis.interface.coarser();
    let window = mode
        .dft_mut()
        .relative
        .as_mut()
        .and_then(|relative| relative.window.as_mut());
    Ok(weights.map(|weights| {
        let rounded = weights
            .into_iter()
            .map(|weight| scalar.pick(f64::from(weight as f32), weight))
            .collect();
        window
            .into_iter()
            .zip([rounded])
            .for_each(|(window, rounded)| drop(window.weights.insert(size, rounded)));
    }))
}

type Weights = Result<Result<Vec<f64>, Failure>, Reason>;

/// For each of so many samples, the multiple of `plain` that is nearest to `got` over all the calls.
fn ratios(calls: &[(Samples, Samples)], count: usize) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); count];
    for (plain, got) in calls {
        for (at, (plain_part, got)) in plain.iter().zip(got).enumerate() {
            let sum = &mut sums[at / (plain.len() / count)];
            *sum = (sum.0 + plain_part * got, sum.1 + plain_part * plain_part);
        }
    }
    sums.into_iter()
        .map(|(product, square)| product / square)
        .collect()
}

fn output(
    inference: &mut Inference,
    test_case: &TestCase,
) -> Result<Result<Samples, Failure>, Reason> {
    Ok(
        experiment::run_cases(inference.probe, std::slice::from_ref(test_case))?
            .remove(0)
            .map(|outcome| outcome.output),
    )
}

fn of_output(inference: &mut Inference, test_case: &TestCase, count: usize) -> Weights {
    let mut calls = Vec::new();
    for seed in 0..SIGNALS {
        let test_case = test_case.clone().with(experiment::noise(
            test_case.input.len(),
            41 + seed,
            test_case.interface.coarser(),
        ));
        let plain = dft::apply(
            inference.probe,
            test_case.mode.dft(),
            &test_case.input,
            test_case.extent(),
        )?;
        match output(inference, &test_case)? {
            Ok(got) if levels(&got).1.is_finite() => calls.push((plain, got)),
            other => return Ok(other.and(Err(Failure::Wrong))),
        }
    }
    Ok(Ok(ratios(&calls, count)))
}

/// The faint weights are measured again without the strong, so that each is right to its own last digits.
fn of_input(inference: &mut Inference, test_case: &TestCase, count: usize) -> Weights {
    let (transform, extent, mut weights) =
        (test_case.mode.dft(), test_case.extent(), vec![0.0; count]);
    let mut inverse = transform.clone();
    for (index, run) in inverse
        .packing
        .iter_mut()
        .flat_map(|packing| &mut packing.runs)
        .enumerate()
    {
        run.gain = if run.gain == 0.0 || index > 1 && run.bins == Bins::Inner {
            0.0
        } else {
            1.0 / run.gain
        };
    }
    // An MDCT adds the samples of neighbouring quarters together.
    let groups = if transform.kind() == Kind::Mdct { 2 } else { 1 };
    for group in 0..groups {
        let mut open =
            Vec::from_iter((0..count).map(|t| f64::from(4 * t / count % groups == group)));
        for round in 0.. {
            let sparse = test_case.clone().with(weighed(&test_case.input, &open));
            let got = match output(inference, &sparse)? {
                Ok(got) if got.iter().all(|number| *number == 0.0) => break,
                Ok(got) if round < MOST_ROUNDS && levels(&got).1.is_finite() => got,
                other => return Ok(other.and(Err(Failure::Wrong))),
            };
            let plain = dft::apply(inference.probe, transform, &sparse.input, extent)?;
            let mut back = |bins: &[f64]| dft::apply_back(inference.probe, &inverse, bins, extent);
            let found = ratios(&[(back(&plain)?, back(&got)?)], count);
            let pending = Vec::from_iter((0..count).filter(|t| open[*t] != 0.0));
            let strongest = pending.iter().map(|t| found[*t].abs()).fold(0.0, f64::max);
            for t in pending
                .into_iter()
                .filter(|t| found[*t].abs() >= STRONG * strongest)
            {
                (weights[t], open[t]) = (found[t], 0.0);
            }
        }
    }
    // A caller need not have the samples that the original never reads.
    let (numbers, parts) = (test_case.input.len(), test_case.input.len() / count);
    for at in (0..parts)
        .chain(numbers - parts..numbers)
        .filter(|at| weights[at / parts] == 0.0)
    {
        let mut spoilt = test_case.clone();
        spoilt.input[at] = f64::NAN;
        if !output(inference, &spoilt)?.is_ok_and(|got| got.iter().any(|number| number.is_nan())) {
            return Ok(Err(Failure::Wrong));
        }
    }
    Ok(Ok(weights))
}
