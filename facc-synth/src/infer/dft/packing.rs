//! Derives a real transform's packing from one call: which numbers are multiples of which bins.

use crate::operator::dft::{Bins, MOST_RUNS, Packing, Run, Scale};
use crate::operator::samples;
use std::collections::BTreeSet;

/// How far a number may be from its multiple of a bin, in units of the bins' RMS.
const NEAR: f64 = 0.01;
/// With fewer points, an index does not show how it grows with the size.
pub(super) const FEWEST_POINTS: usize = 8;

/// The bins of the samples and the spectrum of one call.
struct Pairing<'a> {
    bins: &'a [f64],
    rms: f64,
    /// The spectrum's one or two arrays.
    arrays: Vec<Vec<f64>>,
    length: usize,
    forward: bool,
}

/// `bins` is the whole DFT of the samples, and `spectrum` has the numbers of its arrays in turn.
pub(super) fn packing(
    bins: &[f64],
    spectrum: &[f64],
    arrays: usize,
    forward: bool,
) -> Option<Packing> {
    let numbers = (0..arrays)
        .map(|array| spectrum[array..].iter().step_by(arrays).copied().collect())
        .collect();
    let pairing = Pairing {
        bins,
        rms: samples::levels(bins).0,
        arrays: numbers,
        length: bins.len() / 2,
        forward,
    };
    Some(Packing {
        arrays,
        skipped: Vec::new(),
        runs: pairing.runs().filter(|runs| runs.len() <= MOST_RUNS)?,
    })
}

impl Pairing<'_> {
    fn run(
        &self,
        bins: Bins,
        part: usize,
        (array, at): (usize, usize),
        step: isize,
        gain: f64,
    ) -> Run {
        let points = self.length / 2;
        let per_point = ((at + points / 2) / points) as isize;
        Run {
            bins,
            part,
            array,
            per_point,
            fixed: at as isize - per_point * points as isize,
            step,
            gain,
        }
    }

    fn slots(&self) -> impl Iterator<Item = (usize, usize)> {
        self.arrays
            .iter()
            .enumerate()
            .flat_map(|(array, numbers)| (0..numbers.len()).map(move |at| (array, at)))
    }

    /// Every run of numbers that is a multiple of one part of the inner bins, with that multiple as its gain.
    fn inner(&self, part: usize) -> Vec<Run> {
        let values: Vec<f64> = (1..self.length.div_ceil(2))
            .map(|bin| self.bins[2 * bin + part])
            .collect();
        let strongest = (0..values.len())
            .max_by(|a, b| values[*a].abs().total_cmp(&values[*b].abs()))
            .unwrap_or(0);
        let fits = |(slot, step): ((usize, usize), isize)| {
            let number = |count: usize| {
                self.arrays[slot.0].get(slot.1.checked_add_signed(count as isize * step)?)
            };
            let ratio = number(values.len() - 1).and(number(strongest))? / values[strongest];
            let is_near = |(count, value): (usize, &f64)| {
                number(count).is_some_and(|n| (n / ratio - value).abs() <= NEAR * self.rms)
            };
            values
                .iter()
                .enumerate()
                .all(is_near)
                .then(|| self.run(Bins::Inner, part, slot, step, ratio))
        };
        // A run starts near a multiple of the points.
        let can_start = |(_, at): &(usize, usize)| (at + 4) % (self.length / 2) <= 8;
        self.slots()
            .filter(can_start)
            .flat_map(|slot| [1, 2, -1, -2].map(|step| (slot, step)))
            .filter_map(fits)
            .collect()
    }

    /// The nearest gain that libraries use, for a number that is `ratio` times its bin when the real
    /// parts of the inner bins are `unit` times theirs.
    fn gain(&self, ratio: f64, unit: f64) -> f64 {
        let halves = (2.0 * (ratio / unit).abs().log2()).round().clamp(-2.0, 2.0) as i32;
        Scale {
            factor: (ratio / unit).signum(),
            half_powers: if self.forward { halves } else { -halves },
        }
        .at(2)
    }

    fn runs(&self) -> Option<Vec<Run>> {
        let (re, im) = (
            Some(self.inner(0)).filter(|runs| !runs.is_empty())?,
            self.inner(1),
        );
        let unit = re.first().filter(|_| re.len() == im.len())?.gain;
        let pairs = re.iter().zip(&im).flat_map(|(re, im)| [re, im]);
        let mut runs: Vec<Run> = pairs
            .map(|run| Run {
                gain: self.gain(run.gain, unit),
                ..*run
            })
            .collect();
        let taken: BTreeSet<_> = runs
            .iter()
            .flat_map(|run| run.places(self.length).map(|(_, at)| (run.array, at)))
            .collect();
        let rest: Vec<_> = self.slots().filter(|slot| !taken.contains(slot)).collect();
        if rest.len() > 4 || taken.len() != runs.len() * (self.length.div_ceil(2) - 1) {
            return None;
        }
        // Of the few that are left, each real bin takes the number that matches it best.
        let mut ends = Vec::new();
        let last = self
            .length
            .is_multiple_of(2)
            .then(|| (Bins::Last, self.bins[self.length]));
        for (bins, value) in [(Bins::First, self.bins[0])].into_iter().chain(last) {
            let attempt = |slot: &(usize, usize)| {
                let number = self.arrays[slot.0][slot.1];
                let gain = self.gain(number / value, unit);
                (
                    (number / unit * if self.forward { 1.0 / gain } else { gain } - value).abs(),
                    *slot,
                    gain,
                )
            };
            let free = rest.iter().filter(|slot| !ends.contains(*slot));
            let (miss, slot, gain) = free.map(attempt).min_by(|a, b| a.0.total_cmp(&b.0))?;
            ends.push((miss <= NEAR * self.rms).then_some(slot)?);
            runs.push(self.run(bins, 0, slot, 0, gain));
        }
        runs.extend(
            rest.iter()
                .filter(|slot| !ends.contains(slot))
                .map(|slot| self.run(Bins::First, 1, *slot, 0, 0.0)),
        );
        Some(runs)
    }
}
