//! What the DFT's relatives should give.
//!
//! Each result is read off one DFT of four times the length. The runtime folds its input instead, so a
//! mistake in one method does not hide the same mistake in the other.

use super::reference::Direction;
use super::{Kind, Relative};
use crate::operator::Oracle;
use crate::operator::samples::Samples;
use facc_core::reason::Reason;
use std::f64::consts::PI;

/// The DFT of real samples that are padded with zeros to four times `points`.
pub(crate) struct Spectrum {
    bins: Samples,
    first_sample: f64,
    points: usize,
}

impl Spectrum {
    pub fn of(oracle: &mut dyn Oracle, samples: &[f64], points: usize) -> Result<Spectrum, Reason> {
        let mut pairs = vec![0.0; 8 * points];
        for (real_part, sample) in pairs.iter_mut().step_by(2).zip(samples) {
            *real_part = *sample;
        }

        let bins = oracle.dft(&pairs, -1, 1, false)?;
        Ok(Spectrum {
            bins,
            first_sample: samples[0],
            points,
        })
    }

    /// Output `k` of a transform of this kind, with no weights.
    pub fn number(&self, kind: Kind, sign: i32, k: usize) -> f64 {
        self.number_in(kind, sign, k, Direction::Forward)
    }

    fn number_in(&self, kind: Kind, sign: i32, k: usize, direction: Direction) -> f64 {
        if kind == Kind::Hartley {
            return self.bins[8 * k] - f64::from(sign) * self.bins[8 * k + 1];
        }

        // The offset of the output's index picks the bin, and that of the input's rotates it.
        let (from, to) = direction.sides();
        let offsets = kind.offsets(self.points);
        let bin = match (kind, 2 * k + offsets[to]) {
            (Kind::RotatedDst(_), 0) => 2 * self.points,
            (_, bin) => bin,
        };
        let steps = bin * offsets[from] % (8 * self.points);
        let (sine, cosine) = (PI * steps as f64 / (4 * self.points) as f64).sin_cos();

        let at = 2 * (bin % (4 * self.points));
        let (re, im) = (self.bins[at], self.bins[at + 1]);
        match kind {
            // The sine of slot 0 is zero. That of the highest bin, which lies there, alternates.
            Kind::RotatedDst(_) if offsets[from] == 0 => {
                re * sine - im * cosine + self.first_sample * [1.0, -1.0][k % 2]
            }
            Kind::Dst(_) | Kind::RotatedDst(_) => re * sine - im * cosine,
            _ => re * cosine + im * sine,
        }
    }
}

fn weigh_edges(numbers: &mut [f64], relative: &Relative, side: usize, points: usize) {
    for at in relative.kind.edges(side, points) {
        numbers[at] *= relative.edges[side];
    }
}

/// An unscaled transform from real numbers to real numbers, or its transpose.
pub(super) fn apply(
    oracle: &mut dyn Oracle,
    relative: &Relative,
    sign: i32,
    given: &[f64],
    points: usize,
    direction: Direction,
) -> Result<Samples, Reason> {
    let (from, to) = direction.sides();
    let mut given = given.to_vec();
    weigh_edges(&mut given, relative, from, points);
    let spectrum = Spectrum::of(oracle, &given, points)?;

    let mut result = Vec::new();
    for k in 0..relative.kind.counts()[to].at(points) {
        result.push(spectrum.number_in(relative.kind, sign, k, direction));
    }
    weigh_edges(&mut result, relative, to, points);
    Ok(result)
}

/// Multiplies pair t of n by exp(i pi halves t / n).
pub(crate) fn turned(mut pairs: Samples, halves: i32) -> Samples {
    if halves == 0 {
        return pairs;
    }

    let step = f64::from(halves) * PI / (pairs.len() / 2) as f64;
    for (t, pair) in pairs.chunks_exact_mut(2).enumerate() {
        let (sine, cosine) = (step * t as f64).sin_cos();
        let (re, im) = (pair[0], pair[1]);
        pair[0] = re * cosine - im * sine;
        pair[1] = re * sine + im * cosine;
    }
    pairs
}

/// Multiplies each number, or each pair, by its weight.
pub(crate) fn weighed(samples: &[f64], weights: &[f64]) -> Samples {
    let parts = samples.len() / weights.len();
    let mut products = Vec::with_capacity(samples.len());
    for (at, sample) in samples.iter().enumerate() {
        products.push(sample * weights[at / parts]);
    }
    products
}
