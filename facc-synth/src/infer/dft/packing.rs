//! Derives a real transform's packing from one call, by finding which numbers are multiples of which bins.

use super::scale::root_two_to;
use crate::operator::dft::{Bins, MOST_RUNS, Packing, Run};
use crate::operator::samples;
use std::collections::BTreeSet;

/// How far a number may be from its multiple of a bin, in units of the bins' RMS.
const NEAR: f64 = 0.01;

/// The values of `Run::part`.
const REAL: usize = 0;
const IMAGINARY: usize = 1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    ToSpectrum,
    FromSpectrum,
}

/// One number of the spectrum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    array: usize,
    index: usize,
}

/// The true bins of one call's samples, beside the spectrum that it took or gave.
struct Comparison<'a> {
    bins: &'a [f64],
    rms: f64,
    /// Has a number of each of the one or two `arrays` in turn.
    spectrum: &'a [f64],
    arrays: usize,
    /// The number of real samples.
    length: usize,
    direction: Direction,
}

/// `bins` is the whole DFT of the samples, and `spectrum` has a number of each of its `arrays` in turn.
pub(super) fn derive(
    bins: &[f64],
    spectrum: &[f64],
    arrays: usize,
    direction: Direction,
) -> Option<Packing> {
    let comparison = Comparison {
        bins,
        rms: samples::levels(bins).0,
        spectrum,
        arrays,
        length: bins.len() / 2,
        direction,
    };

    let runs = comparison.runs()?;
    if runs.len() > MOST_RUNS {
        return None;
    }
    Some(Packing {
        arrays,
        runs,
        skipped: Vec::new(),
    })
}

impl Comparison<'_> {
    fn runs(&self) -> Option<Vec<Run>> {
        // All gains are relative to that of the first run of real parts, which goes into the scale.
        let real_parts = self.inner_runs(REAL);
        let unit = real_parts.first()?.gain;
        let imaginary_parts = self.inner_runs(IMAGINARY);
        if real_parts.len() != imaginary_parts.len() {
            return None;
        }

        let mut runs = Vec::new();
        for (re, im) in real_parts.into_iter().zip(imaginary_parts) {
            runs.extend([re, im]);
        }
        for run in &mut runs {
            run.gain = self.usual_gain(run.gain / unit);
        }

        // Of the few numbers that are left, each real bin takes the one that matches it best.
        let mut free = self.free_slots(&runs)?;
        runs.push(self.take_real_bin(Bins::First, self.bins[0], unit, &mut free)?);
        if self.length.is_multiple_of(2) {
            runs.push(self.take_real_bin(Bins::Last, self.bins[self.length], unit, &mut free)?);
        }
        for slot in free {
            runs.push(self.run(Bins::First, IMAGINARY, slot, 0, 0.0));
        }
        Some(runs)
    }

    /// Every run of numbers that is a multiple of one part of the inner bins, with that multiple as its gain.
    fn inner_runs(&self, part: usize) -> Vec<Run> {
        // Plain indices are quick in an unoptimised build script.
        let mut values = vec![0.0; self.length.div_ceil(2) - 1];
        let values = &mut values[..];
        let mut strongest = 0;
        let mut count = 0;
        while count < values.len() {
            values[count] = self.bins[2 * count + 2 + part];
            if values[count] * values[count] >= values[strongest] * values[strongest] {
                strongest = count;
            }
            count += 1;
        }

        let mut runs = Vec::new();
        let starts = self.possible_starts();
        for array in 0..self.arrays {
            for &index in &starts {
                let start = Slot { array, index };
                for step in [1, 2, -1, -2] {
                    if let Some(ratio) = self.ratio(start, step, values, strongest) {
                        runs.push(self.run(Bins::Inner, part, start, step, ratio));
                    }
                }
            }
        }
        runs
    }

    /// The count of numbers in each array.
    fn numbers(&self) -> usize {
        self.spectrum.len() / self.arrays
    }

    /// A run starts near a multiple of the points.
    fn possible_starts(&self) -> Vec<usize> {
        const NEARBY: usize = 4;
        let mut starts = Vec::new();
        let mut next = 0;
        for multiple in (0..self.numbers() + NEARBY).step_by(self.length / 2) {
            let end = (multiple + NEARBY + 1).min(self.numbers());
            starts.extend(next.max(multiple.saturating_sub(NEARBY))..end);
            next = end;
        }
        starts
    }

    /// The one factor by which the numbers from `start` on differ from `values`, if there is one.
    fn ratio(&self, start: Slot, step: isize, values: &[f64], strongest: usize) -> Option<f64> {
        // The last number must lie in the array too.
        let last = start.index as isize + (values.len() as isize - 1) * step;
        if last < 0 || last >= self.numbers() as isize {
            return None;
        }

        let ratio = self.number(start, step, strongest) / values[strongest];
        let mut count = 0;
        while count < values.len() {
            if !self.is_small((self.number(start, step, count) / ratio - values[count]).abs()) {
                return None;
            }
            count += 1;
        }
        Some(ratio)
    }

    fn number(&self, start: Slot, step: isize, count: usize) -> f64 {
        let index = start.index as isize + count as isize * step;
        self.spectrum[index as usize * self.arrays + start.array]
    }

    fn is_small(&self, miss: f64) -> bool {
        miss <= NEAR * self.rms
    }

    /// The numbers that the inner bins leave over. Gives `None` if they are many, or if two runs overlap.
    fn free_slots(&self, inner_runs: &[Run]) -> Option<Vec<Slot>> {
        let mut taken = BTreeSet::new();
        for run in inner_runs {
            for (_, index) in run.places(self.length) {
                taken.insert(Slot {
                    array: run.array,
                    index,
                });
            }
        }

        let mut free = Vec::new();
        for array in 0..self.arrays {
            for index in 0..self.numbers() {
                let slot = Slot { array, index };
                if !taken.contains(&slot) {
                    free.push(slot);
                }
            }
        }

        let inner_bins = self.length.div_ceil(2) - 1;
        if free.len() > 4 || taken.len() != inner_runs.len() * inner_bins {
            return None;
        }
        Some(free)
    }

    /// Takes out of `free` the number that is nearest to a usual multiple of a real bin's `value`.
    fn take_real_bin(
        &self,
        bins: Bins,
        value: f64,
        unit: f64,
        free: &mut Vec<Slot>,
    ) -> Option<Run> {
        let mut options = Vec::new();
        for (position, slot) in free.iter().enumerate() {
            let number = self.number(*slot, 0, 0);
            let gain = self.usual_gain(number / value / unit);
            let to_bin = match self.direction {
                Direction::ToSpectrum => 1.0 / gain,
                Direction::FromSpectrum => gain,
            };
            let miss = (number / unit * to_bin - value).abs();
            options.push((miss, position, gain));
        }

        let (miss, position, gain) = options.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        if !self.is_small(miss) {
            return None;
        }
        Some(self.run(bins, REAL, free.remove(position), 0, gain))
    }

    /// The nearest gain that libraries use, for a number that is `ratio` times its bin.
    fn usual_gain(&self, ratio: f64) -> f64 {
        let power = (2.0 * ratio.abs().log2()).round().clamp(-2.0, 2.0) as i32;
        match self.direction {
            Direction::ToSpectrum => ratio.signum() * root_two_to(power),
            Direction::FromSpectrum => ratio.signum() * root_two_to(-power),
        }
    }

    /// The start is taken to move with the nearest multiple of the points.
    fn run(&self, bins: Bins, part: usize, start: Slot, step: isize, gain: f64) -> Run {
        let points = self.length / 2;
        let per_point = ((start.index + points / 2) / points) as isize;
        Run {
            bins,
            part,
            array: start.array,
            per_point,
            fixed: start.index as isize - per_point * points as isize,
            step,
            gain,
        }
    }
}
