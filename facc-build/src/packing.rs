//! Where a real transform keeps its spectrum.
//!
//! A real signal of N samples counts as N/2 points throughout, since it lies in memory as that many
//! pairs. Its spectrum is the first bin, N/2 - 1 inner bins and the last; the first and last are real.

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
    /// The index of its first number is `per_point * points + fixed`.
    pub per_point: isize,
    pub fixed: isize,
    pub step: isize,
    /// From the bin to the number, going forward; from the number to the bin, going back. Zero for a
    /// number that is written as zero, or is not used.
    pub gain: f64,
}

impl Run {
    /// Each bin, with the index of its number.
    pub fn places(&self, points: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (start, step) = (self.per_point * points as isize + self.fixed, self.step);
        let bins = match self.bins {
            Bins::First => 0..1,
            Bins::Inner => 1..points,
            Bins::Last => points..points + 1,
        };
        bins.zip(0..).map(move |(bin, count)| (bin, (start + count * step) as usize))
    }
}

/// Every number of the spectrum's arrays is in exactly one run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Packing {
    pub split: bool,
    runs: [Option<Run>; MOST_RUNS],
}

impl Packing {
    pub fn new(split: bool, runs: &[Run]) -> Option<Packing> {
        (runs.len() <= MOST_RUNS)
            .then(|| Packing { split, runs: std::array::from_fn(|index| runs.get(index).copied()) })
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().flatten()
    }

    /// Each run's bins, with the pair and the half of it where a layout reads their numbers.
    pub fn places(&self, points: usize) -> impl Iterator<Item = (&Run, usize, usize, usize)> {
        self.runs().flat_map(move |run| {
            let place = move |(bin, at): (usize, usize)| {
                if self.split { (run, bin, at, run.array) } else { (run, bin, at / 2, at % 2) }
            };
            run.places(points).map(place)
        })
    }
}
