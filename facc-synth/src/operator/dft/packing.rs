//! Where a real transform keeps its spectrum.
//!
//! The spectrum of N real samples has a first bin, inner bins, and for an even N a last bin. The first
//! and last are real, so libraries pack them in many ways. `[r0, r(N/2), r1, i1, r2, i2, ...]` is four
//! runs: the first bin, the last bin, the real parts of the inner bins, and their imaginary parts.

use crate::operator::Extent;
use std::ops::Range;

/// Room for the inner bins and their mirror image, the two real bins, and their imaginary parts.
pub(crate) const MOST_RUNS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bins {
    First,
    Inner,
    Last,
}

impl Bins {
    fn range(self, length: usize) -> Range<usize> {
        match self {
            Bins::First => 0..1,
            Bins::Inner => 1..length.div_ceil(2),
            Bins::Last => length / 2..length / 2 + 1,
        }
    }
}

/// Evenly spaced numbers that hold one part of some bins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Run {
    pub bins: Bins,
    /// 0 for the real part, and 1 for the imaginary.
    pub part: usize,
    /// Which of the spectrum's arrays, if it has two.
    pub array: usize,
    /// The index of its first number is `per_point * (length / 2) + fixed`.
    pub per_point: isize,
    pub fixed: isize,
    pub step: isize,
    /// From the bin to the number, going forward; from the number to the bin, going back. Zero for a
    /// number that is written as zero, or is not used.
    pub gain: f64,
}

impl Run {
    /// Each bin, with the index of its number.
    pub fn places(&self, length: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let start = self.per_point * (length / 2) as isize + self.fixed;
        let step = self.step;
        let numbered = self.bins.range(length).zip(0..);
        numbered.map(move |(bin, count)| (bin, (start + count * step) as usize))
    }
}

/// Every number of the spectrum's arrays is in exactly one run.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Packing {
    pub arrays: usize,
    pub runs: Vec<Run>,
    /// Those of the runs without a gain that a forward transform does not write at all.
    pub skipped: Vec<Run>,
}

impl Packing {
    /// Where a run's number lies when the spectrum's arrays are interleaved.
    pub(super) fn interleaved(&self, run: &Run, index: usize) -> usize {
        index * self.arrays + run.array
    }

    /// The interleaved index of a run's first number.
    pub fn start(&self, run: &Run, length: usize) -> usize {
        match run.places(length).next() {
            Some((_, index)) => self.interleaved(run, index),
            None => 0,
        }
    }

    /// How many numbers the spectrum of so many samples has.
    pub(super) fn numbers(&self, length: usize) -> usize {
        let mut count = 0;
        for run in &self.runs {
            count += run.bins.range(length).len();
        }
        count
    }

    /// In a grid, each row of the spectrum is taken as complex numbers. This tells whether that can be done.
    pub fn suits_grid(&self, extent: Extent) -> bool {
        let is_pairs = self.numbers(extent.length).is_multiple_of(2) && self.skipped.is_empty();
        is_pairs && (extent.planes == 1 || !self.shares_first_pair(extent.length))
    }

    /// Whether the spectrum has no more numbers than its samples, so that both real bins lie in one pair.
    pub(super) fn shares_first_pair(&self, length: usize) -> bool {
        self.numbers(length) == length
    }

    /// Whether the first run of imaginary parts is negated.
    pub(super) fn is_conjugated(&self) -> bool {
        self.runs[1].gain < 0.0
    }

    /// Each run's bins, with the interleaved index of their numbers.
    pub fn places(&self, length: usize) -> impl Iterator<Item = (&Run, usize, usize)> {
        self.runs.iter().flat_map(move |run| {
            run.places(length)
                .map(move |(bin, index)| (run, bin, self.interleaved(run, index)))
        })
    }
}
