//! Where the numbers of one input or output lie in memory.

use crate::operator::{Dimension, Shape, SizeExpr};

/// Where a series of numbers starts: in which of the interface's arrays, and how far in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lane {
    pub array: usize,
    pub offset: SizeExpr,
}

/// How far each row lies from the one before, in numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pitch {
    /// This much, times a dimension if one is given.
    Spaced(SizeExpr, Option<Dimension>),
    /// Each row has a pointer.
    Pointed,
    /// There are two rows. The second lies like the first, but in these arrays: one for each lane.
    Twins([usize; 2]),
}

/// The two sizes that an operand spans.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Axes {
    /// The size that a row's length goes by. The operand's `SizeExpr`s are evaluated at it.
    pub along: Dimension,
    /// The size that counts its rows.
    pub across: Dimension,
}

impl Axes {
    /// Those of any operator's output, and of a DFT's input.
    pub const ROWS_OF_POINTS: Axes = Axes {
        along: Dimension::Points,
        across: Dimension::Rows,
    };
}

/// An input or the output of an operator.
///
/// Interleaved complex samples are two lanes in one array, at offsets 0 and 1, with a step of 2.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Operand {
    /// The real parts, real samples, or the first array of a real transform's spectrum.
    pub re: Lane,
    /// The imaginary parts, or the second array of the spectrum.
    pub im: Option<Lane>,
    /// From one number of a lane to the next: `step`, times the stride if there is one.
    pub step: usize,
    pub stride: Option<Dimension>,
    pub pitch: Pitch,
    /// How many numbers each lane has in a row.
    pub count: SizeExpr,
    pub axes: Axes,
}

impl Operand {
    pub fn lanes(&self) -> impl Iterator<Item = Lane> + Clone + use<> {
        [self.re].into_iter().chain(self.im)
    }

    pub fn uses(&self, array: usize) -> bool {
        let mut lanes = self.lanes();
        lanes.any(|lane| lane.array == array || self.array_of(lane, 1) == array)
    }

    /// The array in which this row of a lane lies.
    pub fn array_of(&self, lane: Lane, row: usize) -> usize {
        match self.pitch {
            Pitch::Twins(twins) if row > 0 => twins[usize::from(lane != self.re)],
            _ => lane.array,
        }
    }

    /// The size that its `SizeExpr`s are evaluated at.
    pub fn size_at(&self, shape: &Shape) -> usize {
        shape.get(self.axes.along)
    }

    pub fn rows_at(&self, shape: &Shape) -> usize {
        shape.get(self.axes.across) * shape.planes
    }

    pub fn count_at(&self, shape: &Shape) -> usize {
        self.count.at(self.size_at(shape))
    }

    pub fn step_at(&self, shape: &Shape) -> usize {
        self.step * shape.factor(self.stride)
    }

    /// The distance between rows, unless each has a pointer.
    pub fn pitch_at(&self, shape: &Shape) -> Option<usize> {
        match self.pitch {
            Pitch::Spaced(unit, by) => Some(unit.at(self.size_at(shape)) * shape.factor(by)),
            Pitch::Pointed => None,
            Pitch::Twins(_) => Some(0),
        }
    }

    /// How many numbers it has in all.
    pub fn numbers(&self, shape: &Shape) -> usize {
        self.lanes().count() * self.count_at(shape) * self.rows_at(shape)
    }
}
