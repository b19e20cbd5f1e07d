//! Where a real transform keeps its spectrum: the first bin, the inner bins, and for an even length
//! the last. The first and last are real.

/// Room for the inner bins and their mirror image, the two real bins, and their imaginary parts.
pub(crate) const MOST_RUNS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bins {
    First,
    Inner,
    Last,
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
        let (start, step) = (
            self.per_point * (length / 2) as isize + self.fixed,
            self.step,
        );
        let bins = match self.bins {
            Bins::First => 0..1,
            Bins::Inner => 1..length.div_ceil(2),
            Bins::Last => length / 2..length / 2 + 1,
        };
        bins.zip(0..)
            .map(move |(bin, count)| (bin, (start + count * step) as usize))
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
    /// The index of a run's first number when the arrays are interleaved.
    pub fn start(&self, run: &Run, length: usize) -> usize {
        run.places(length)
            .next()
            .map_or(0, |(_, at)| at * self.arrays + run.array)
    }

    /// Each run's bins, with the index of their numbers when the arrays are interleaved.
    pub fn places(&self, length: usize) -> impl Iterator<Item = (&Run, usize, usize)> {
        self.runs.iter().flat_map(move |run| {
            run.places(length)
                .map(move |(bin, at)| (run, bin, at * self.arrays + run.array))
        })
    }
}
