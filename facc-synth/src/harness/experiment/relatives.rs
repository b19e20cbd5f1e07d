//! What the DFT's relatives should give. This shares no method with the runtime: each is read off one long DFT.

use super::signal::Samples;
use crate::harness::probe::Probe;
use crate::spec::{Kind, Relative};
use facc_core::reason::Reason;
use std::f64::consts::PI;

/// The sums of real samples against every quarter of a turn in so many points.
pub(crate) struct Spectrum {
    bins: Samples,
    points: usize,
}

impl Spectrum {
    pub fn of(probe: &mut Probe, samples: &[f64], points: usize) -> Result<Spectrum, Reason> {
        let mut pairs = vec![0.0; 8 * points];
        pairs
            .iter_mut()
            .step_by(2)
            .zip(samples)
            .for_each(|(place, sample)| *place = *sample);
        Ok(Spectrum {
            bins: probe.dft(&pairs, -1, 1, false)?,
            points,
        })
    }

    /// Number `k` of a transform without weights, or if `back`, of its transpose.
    pub fn number(&self, kind: Kind, sign: i32, k: usize, back: bool) -> f64 {
        if kind == Kind::Hartley {
            return self.bins[8 * k] - f64::from(sign) * self.bins[8 * k + 1];
        }
        let offsets = kind.offsets(self.points);
        let (bin, delay) = (
            2 * k + offsets[usize::from(!back)],
            offsets[usize::from(back)],
        );
        let (sine, cosine) =
            (PI * (bin * delay % (8 * self.points)) as f64 / (4 * self.points) as f64).sin_cos();
        let at = 2 * (bin % (4 * self.points));
        let (re, im) = (self.bins[at], self.bins[at + 1]);
        if matches!(kind, Kind::Dst(_)) {
            re * sine - im * cosine
        } else {
            re * cosine + im * sine
        }
    }
}

/// An unscaled transform of real numbers, or its transpose.
pub(super) fn real(
    probe: &mut Probe,
    Relative { kind, edges, .. }: &Relative,
    sign: i32,
    given: &[f64],
    points: usize,
    back: bool,
) -> Result<Samples, Reason> {
    let weighed = |mut numbers: Samples, side: usize| {
        kind.edges(side, points)
            .into_iter()
            .for_each(|at| numbers[at] *= edges[side]);
        numbers
    };
    let (from, to) = (usize::from(back), usize::from(!back));
    let spectrum = Spectrum::of(probe, &weighed(given.to_vec(), from), points)?;
    Ok(weighed(
        (0..kind.counts()[to].at(points))
            .map(|k| spectrum.number(*kind, sign, k, back))
            .collect(),
        to,
    ))
}

/// Pair t of n, times exp(i pi halves t / n).
pub(crate) fn turned(mut pairs: Samples, halves: i32) -> Samples {
    let step = f64::from(halves) * PI / (pairs.len() / 2) as f64;
    for (t, pair) in pairs
        .chunks_exact_mut(2)
        .enumerate()
        .filter(|_| halves != 0)
    {
        let (sine, cosine) = (step * t as f64).sin_cos();
        (pair[0], pair[1]) = (
            pair[0] * cosine - pair[1] * sine,
            pair[0] * sine + pair[1] * cosine,
        );
    }
    pairs
}

/// Each number, or each pair, times its weight.
pub(crate) fn weighed(samples: &[f64], weights: &[f64]) -> Samples {
    let parts = samples.len() / weights.len();
    samples
        .iter()
        .enumerate()
        .map(|(at, sample)| sample * weights[at / parts])
        .collect()
}
