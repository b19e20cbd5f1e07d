//! For which calls a spec holds, and how exactly.

use crate::operator::Shape;
use facc_core::reason::Failure;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

/// The error that a size may have: `facc_tolerance` of the runtime.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tolerance {
    pub least: f64,
    pub per_point: f64,
}

impl Tolerance {
    /// The limit at any size.
    pub const MOST: f64 = 5e-4;

    pub fn at(self, points: usize) -> f64 {
        (self.per_point * points as f64).clamp(self.least, Tolerance::MOST)
    }
}

/// Sizes that were not tried, and that are compared with the original at their first call.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Family {
    pub powers_of_two: bool,
    pub least: usize,
    pub most: usize,
    /// Sizes between those that the code singles out by a comparison, and of which none was verified.
    pub gaps: Vec<RangeInclusive<usize>>,
}

impl Family {
    pub fn has(&self, points: usize) -> bool {
        (self.least..=self.most).contains(&points)
            && (points.is_power_of_two() || !self.powers_of_two)
            && !self.gaps.iter().any(|gap| gap.contains(&points))
    }
}

/// At which sizes `float`s must be transformed in `double`, since the original is that accurate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precise {
    Never,
    /// At all but the powers of two.
    BetweenPowers,
    Always,
}

impl Precise {
    pub fn at(self, points: usize) -> bool {
        match self {
            Precise::Never => false,
            Precise::BetweenPowers => !points.is_power_of_two(),
            Precise::Always => true,
        }
    }
}

/// The last two arguments of the runtime's `facc_grid_gains`, in tenths of a nanosecond.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GridCosts {
    pub per_row: u64,
    /// What the back end saves on a point in one stage.
    pub saving: u64,
}

impl GridCosts {
    /// `facc_grid_gains`. The figures are fitted to the `native` back end.
    pub fn gains(self, shape: &Shape) -> bool {
        let mut columns = 0;
        for length in [shape.rows, shape.planes] {
            if length > 1 {
                columns += (shape.cells() / length) as u64;
            }
        }

        let (rows, cells) = (shape.all_rows() as u64, shape.cells() as u64);
        let cost = 800 + self.per_row * rows + 110 * columns + 13 * cells;
        rows == 1 || cells * u64::from(cells.ilog2()) * self.saving >= cost
    }
}

/// The calls that an adapter may take.
#[derive(Clone, Debug)]
pub(crate) struct Domain {
    /// The sizes that are right in every mode and large enough to gain, in ascending order.
    pub sizes: Vec<usize>,
    /// By size, the instructions that the original's steps add to its arithmetic.
    pub effort: BTreeMap<usize, f64>,
    /// The shapes with strides, pitches or more rows that are right too.
    pub shapes: Vec<Shape>,
    /// For two or three dimensions, which shapes gain.
    pub grid_costs: Option<GridCosts>,
    /// Whether a call may be compared with the original at run time.
    pub trials: bool,
    /// The sizes at which the original went wrong, each with the mode that did.
    pub failures: BTreeMap<usize, (usize, Failure)>,
    /// Each of these starts a class of sizes that the code treats alike.
    pub cuts: BTreeSet<usize>,
    pub family: Option<Family>,
    /// Whether no call can have another size than these.
    pub is_certain: bool,
    /// Whether the input may be passed as the output.
    pub aliased: bool,
    /// The arrays must start at a multiple of so many bytes.
    pub alignment: usize,
    /// The largest sample must be within a factor of `2^range` of one.
    pub range: i32,
    pub tolerance: Tolerance,
    pub precise: Precise,
    /// Whether sizes that were not verified are transformed in `double` in any case, since the original may do that there.
    pub is_precise_elsewhere: bool,
    /// The original's distance from the true DFT at small sizes.
    pub error: f64,
}

impl Domain {
    /// Whether a shape is no grid, or one whose rows and columns are long enough to gain.
    pub fn is_worth_lines(&self, shape: &Shape) -> bool {
        self.grid_costs.is_none_or(|costs| costs.gains(shape))
    }
}
