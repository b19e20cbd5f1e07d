//! Where a function's data lies: its ports, the arrays behind them, and the operands in those.
//!
//! A real signal of N samples counts as N/2 points, rounded down, since it is computed as that many pairs.

use super::operand::{Operand, Pitch};
use super::port::{Port, Role};
use crate::ir::Scalar;
use crate::operator::{Dimension, Extent, Shape, SizeExpr};

const LONGEST_EDGE: usize = 32;

/// The memory behind one port.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Array {
    pub port: usize,
    pub scalar: Scalar,
    /// How many numbers one row without a stride takes.
    pub extent: SizeExpr,
    /// For an array that holds no operand, what its extent goes by.
    pub growth: Growth,
    /// Whether the function leaves intermediate results there.
    pub scratch: bool,
    /// Whether it does so beyond the samples, as far as `extent` at the sizes that were tried.
    pub spills: bool,
}

/// How a work array grows with the sizes of a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Growth {
    Points,
    /// With the longest column: the rows of a plane, or the planes.
    Column,
    /// With the longest row or column.
    Longest,
    /// With the points, and there is that much for each row.
    EachRow,
}

impl Growth {
    /// The size at which an extent is evaluated, and how many times over the array has that.
    pub fn at(self, shape: &Shape) -> (usize, usize) {
        let column = shape.rows.max(shape.planes);
        match self {
            Growth::Points => (shape.points, 1),
            Growth::Column => (column, 1),
            Growth::Longest => (column.max(shape.points), 1),
            Growth::EachRow => (shape.points, shape.all_rows()),
        }
    }
}

/// What kind of numbers the samples are, which decides how points relate to the length that a user counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Signal {
    Complex,
    /// An even count of real samples on one side, and their spectrum on the other.
    Real,
    OddReal,
    /// Real on both sides, with its length.
    Related(SizeExpr),
}

impl Signal {
    /// The size as the user counts it.
    pub fn length(self) -> SizeExpr {
        match self {
            Signal::Complex => SizeExpr::POINTS,
            Signal::Real => SizeExpr::new(2, 0),
            Signal::OddReal => SizeExpr::new(2, 1),
            Signal::Related(length) => length,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rows {
    One,
    /// Each row is computed on its own.
    Batch,
    /// The columns are transformed too. If `square`, the plain shapes have as many rows as a row has samples.
    Grid {
        square: bool,
    },
    /// So are the lines through several planes of rows. The plain shapes are cubes.
    Volume,
}

/// How a function takes and gives its data. It is the same in every mode.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Interface {
    pub ports: Vec<Port>,
    /// In the order of the ports, so new blocks come last.
    pub arrays: Vec<Array>,
    /// One or two. The first is the signal; a second would be a filter's taps, or the other matrix.
    pub inputs: Vec<Operand>,
    pub output: Operand,
    pub signal: Signal,
    pub rows: Rows,
}

impl Interface {
    /// The first input, which is the only one of a DFT.
    pub fn input(&self) -> &Operand {
        &self.inputs[0]
    }

    pub fn input_mut(&mut self) -> &mut Operand {
        &mut self.inputs[0]
    }

    /// The inputs, and then the output.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.inputs.iter().chain([&self.output])
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        self.inputs.iter_mut().chain([&mut self.output])
    }

    pub fn is_real(&self) -> bool {
        matches!(self.signal, Signal::Real | Signal::OddReal)
    }

    pub fn is_related(&self) -> bool {
        matches!(self.signal, Signal::Related(_))
    }

    /// Whether it has two or three dimensions.
    pub fn is_grid(&self) -> bool {
        matches!(self.rows, Rows::Grid { .. } | Rows::Volume)
    }

    /// Whether all the sides of a plain shape are equally long.
    pub fn is_square(&self) -> bool {
        matches!(self.rows, Rows::Grid { square: true } | Rows::Volume)
    }

    /// Whether the plain shape is a cube that takes too long to try unasked.
    pub fn is_huge(&self, points: usize) -> bool {
        self.rows == Rows::Volume && self.length(points) > LONGEST_EDGE
    }

    /// Whether a call transforms two signals, each in arrays of its own.
    pub fn has_twins(&self) -> bool {
        matches!(self.output.pitch, Pitch::Twins(_))
    }

    /// The size as the runtime counts it: `n` of its job.
    pub fn size(&self) -> SizeExpr {
        if self.is_related() {
            SizeExpr::POINTS
        } else {
            self.signal.length()
        }
    }

    /// The size as the user counts it.
    pub fn length(&self, points: usize) -> usize {
        self.signal.length().at(points)
    }

    /// The points of a length that the user named, if a call can have that length.
    pub fn points(&self, length: usize) -> Option<usize> {
        let SizeExpr { per_point, fixed } = self.signal.length();
        let points = length.checked_add_signed(-fixed)? / per_point;
        if self.length(points) != length {
            return None;
        }
        Some(points)
    }

    pub fn extent(&self, shape: &Shape) -> Extent {
        Extent {
            length: self.size().at(shape.points),
            rows: shape.all_rows(),
            planes: shape.planes,
            across: self.is_grid(),
        }
    }

    /// How many samples go into each result.
    pub fn total(&self, shape: &Shape) -> usize {
        self.extent(shape).total()
    }

    /// The call with no gaps, and with one row unless it must be square or has twins.
    pub fn plain(&self, points: usize) -> Shape {
        let mut shape = Shape::line(points);
        if self.is_square() {
            shape.rows = self.length(points);
        } else if self.has_twins() {
            shape.rows = 2;
        }
        if self.rows == Rows::Volume {
            shape.planes = shape.rows;
        }
        self.padded(shape, 0)
    }

    /// The shape with pitches that leave about `gap` elements between rows.
    pub fn padded(&self, mut shape: Shape, gap: usize) -> Shape {
        for operand in self.operands() {
            let Pitch::Spaced(unit, Some(Dimension::Pitch(index))) = operand.pitch else {
                continue;
            };

            let array = &self.arrays[operand.re.array];
            let without_stride = array.extent.at(operand.size_at(&shape));
            let row = without_stride * operand.step_at(&shape) / operand.step;
            let least = row.div_ceil(unit.at(0)) + gap * 2;
            shape.pitches[index] = shape.pitches[index].max(least);
        }
        shape
    }

    pub fn scalar(&self, operand: &Operand) -> Scalar {
        self.arrays[operand.re.array].scalar
    }

    pub fn input_scalar(&self) -> Scalar {
        self.scalar(self.input())
    }

    pub fn output_scalar(&self) -> Scalar {
        self.scalar(&self.output)
    }

    pub fn is_fixed_point(&self) -> bool {
        !self.output_scalar().is_float()
    }

    /// The precision that bounds the accuracy.
    pub fn coarser(&self) -> Scalar {
        let mut coarsest = self.output_scalar();
        for input in &self.inputs {
            coarsest = coarsest.min(self.scalar(input));
        }
        coarsest
    }

    pub fn port(&self, array: usize) -> &Port {
        &self.ports[self.arrays[array].port]
    }

    /// Whether each row of the array has a pointer of its own.
    pub fn is_pointed(&self, array: usize) -> bool {
        matches!(self.port(array).role, Role::Rows(_))
    }

    /// The arrays that the caller passes, each with its index.
    pub fn passed(&self) -> impl Iterator<Item = (usize, &Array)> + Clone {
        let numbered = self.arrays.iter().enumerate();
        numbered.filter(|(index, _)| !self.port(*index).is_new())
    }

    /// Whether the function allocates its output.
    pub fn allocates(&self) -> bool {
        self.port(self.output.re.array).is_new()
    }

    /// The operand that decides how far an array reaches.
    pub fn operand_in(&self, array: usize) -> Option<&Operand> {
        if self.output.uses(array) {
            return Some(&self.output);
        }
        self.inputs.iter().find(|input| input.uses(array))
    }

    /// Whether the caller passes the array as one block, and it holds no operand.
    pub fn is_work(&self, array: usize) -> bool {
        self.operand_in(array).is_none() && matches!(self.port(array).role, Role::Samples(_))
    }

    /// How many numbers of an array a call can touch, or of one row if each has a pointer.
    pub fn reach(&self, array: usize, shape: &Shape) -> usize {
        let extent = self.arrays[array].extent;
        let Some(operand) = self.operand_in(array) else {
            let (size, times) = self.arrays[array].growth.at(shape);
            return extent.at(size) * times;
        };

        let first_row = extent.at(operand.size_at(shape));
        let gaps = (operand.count_at(shape) - 1) * (operand.step_at(shape) - operand.step);
        let other_rows = (operand.rows_at(shape) - 1) * operand.pitch_at(shape).unwrap_or(0);
        first_row + gaps + other_rows
    }

    /// For a call that passes its input as its output: each output array with its input array.
    /// Empty if the two are not laid out alike.
    pub fn aliases(&self) -> Vec<(usize, usize)> {
        if !self.are_laid_out_alike(self.input(), &self.output) {
            return Vec::new();
        }

        let mut aliases = Vec::new();
        for (output, input) in self.output.lanes().zip(self.input().lanes()) {
            if !self.can_alias(output.array, input.array) {
                return Vec::new();
            }
            aliases.push((output.array, input.array));
        }
        aliases.dedup();
        aliases
    }

    fn are_laid_out_alike(&self, a: &Operand, b: &Operand) -> bool {
        let offsets_of_a = a.lanes().map(|lane| lane.offset);
        let offsets_of_b = b.lanes().map(|lane| lane.offset);
        offsets_of_a.eq(offsets_of_b)
            && a.step == b.step
            && a.stride == b.stride
            && a.axes == b.axes
            && (a.pitch == b.pitch || self.is_related())
    }

    fn can_alias(&self, output: usize, input: usize) -> bool {
        let (to, from) = (&self.arrays[output], &self.arrays[input]);
        let are_alike = to.scalar == from.scalar && (to.extent == from.extent || self.is_related());
        let are_pointers =
            self.port(output).points_to_samples() && self.port(input).points_to_samples();
        // Of two structs, the original could tell whether they are one.
        let share_parent = self.port(output).parent() == self.port(input).parent();

        output != input && are_alike && are_pointers && share_parent && !from.scratch
    }
}
