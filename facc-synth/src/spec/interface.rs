//! Where a function's data lies.
//!
//! A real signal of N samples counts as N/2 points, rounded down, since it is computed as that many pairs.

use super::port::{Port, Role};
use super::recipe::{Dimension, Shape};
use crate::ir::Scalar;

/// A count of numbers that may grow with the size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SizeExpr {
    pub per_point: usize,
    pub fixed: isize,
}

impl SizeExpr {
    pub const POINTS: SizeExpr = SizeExpr {
        per_point: 1,
        fixed: 0,
    };

    pub fn constant(count: usize) -> SizeExpr {
        SizeExpr {
            per_point: 0,
            fixed: count as isize,
        }
    }

    pub fn at(self, points: usize) -> usize {
        (self.per_point * points).saturating_add_signed(self.fixed)
    }

    pub fn times(self, factor: usize) -> SizeExpr {
        SizeExpr {
            per_point: factor * self.per_point,
            fixed: factor as isize * self.fixed,
        }
    }
}

/// The memory behind one port.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Array {
    pub port: usize,
    pub scalar: Scalar,
    /// Of one row without a stride.
    pub extent: SizeExpr,
    /// Whether the function leaves its working there.
    pub scratch: bool,
    /// Whether it does so beyond the samples, as far as `extent` at the sizes that were tried.
    pub spills: bool,
}

/// Where a series of numbers starts.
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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layout {
    /// The real parts, real samples, or the first array of a real transform's spectrum.
    pub re: Lane,
    /// The imaginary parts, or the second array of the spectrum.
    pub im: Option<Lane>,
    /// From one number of a lane to the next: `step`, times a dimension if one is given.
    pub step: usize,
    pub stride: Option<Dimension>,
    pub pitch: Pitch,
    /// How many numbers each lane has in a row.
    pub count: SizeExpr,
}

impl Layout {
    pub fn lanes(&self) -> impl Iterator<Item = Lane> + Clone + use<> {
        [self.re].into_iter().chain(self.im)
    }

    pub fn uses(&self, array: usize) -> bool {
        self.lanes().any(|lane| lane.array == array)
    }

    pub fn step_at(&self, shape: &Shape) -> usize {
        self.step * self.stride.map_or(1, |dimension| shape.get(dimension))
    }

    pub fn numbers(&self, shape: &Shape) -> usize {
        self.lanes().count() * self.count.at(shape.points) * shape.rows
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Signal {
    Complex,
    Real,
    OddReal,
    /// Real on both sides, with its length.
    Related(SizeExpr),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rows {
    One,
    /// Each is transformed on its own.
    Batch,
    /// The columns are transformed too. If `square`, the plain shapes have as many rows as points.
    Grid {
        square: bool,
    },
}

/// The same in every mode.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Interface {
    pub ports: Vec<Port>,
    /// In the order of the ports, so new blocks come last.
    pub arrays: Vec<Array>,
    pub input: Layout,
    pub output: Layout,
    pub signal: Signal,
    pub rows: Rows,
}

impl Signal {
    /// The size as the user counts it.
    pub fn length(self) -> SizeExpr {
        match self {
            Signal::Complex => SizeExpr::POINTS,
            Signal::Real | Signal::OddReal => SizeExpr {
                per_point: 2,
                fixed: (self == Signal::OddReal).into(),
            },
            Signal::Related(length) => length,
        }
    }
}

impl Interface {
    pub fn is_real(&self) -> bool {
        matches!(self.signal, Signal::Real | Signal::OddReal)
    }

    pub fn is_related(&self) -> bool {
        matches!(self.signal, Signal::Related(_))
    }

    /// `n` of the runtime's job.
    pub fn size(&self) -> SizeExpr {
        if self.is_related() {
            SizeExpr::POINTS
        } else {
            self.signal.length()
        }
    }

    pub fn is_grid(&self) -> bool {
        matches!(self.rows, Rows::Grid { .. })
    }

    pub fn length(&self, points: usize) -> usize {
        self.signal.length().at(points)
    }

    /// The points of a size that the user named.
    pub fn points(&self, length: usize) -> Option<usize> {
        let SizeExpr { per_point, fixed } = self.signal.length();
        Some(length.checked_add_signed(-fixed)? / per_point)
            .filter(|points| self.length(*points) == length)
    }

    /// How many samples go into each bin.
    pub fn total(&self, shape: &Shape) -> usize {
        self.size().at(shape.points) * if self.is_grid() { shape.rows } else { 1 }
    }

    /// The call with no gaps, and with one row unless it must be square.
    pub fn plain(&self, points: usize) -> Shape {
        let rows = if self.rows == (Rows::Grid { square: true }) {
            points
        } else {
            1
        };
        self.padded(
            Shape {
                rows,
                ..Shape::line(points)
            },
            0,
        )
    }

    /// The shape with pitches that leave about `gap` elements between rows.
    pub fn padded(&self, mut shape: Shape, gap: usize) -> Shape {
        for layout in [&self.input, &self.output] {
            if let Pitch::Spaced(unit, Some(Dimension::Pitch(side))) = layout.pitch {
                let row = self.arrays[layout.re.array].extent.at(shape.points)
                    * layout.step_at(&shape)
                    / layout.step;
                shape.pitches[side] = shape.pitches[side].max(row.div_ceil(unit.at(0)) + gap * 2);
            }
        }
        shape
    }

    pub fn scalar(&self, layout: &Layout) -> Scalar {
        self.arrays[layout.re.array].scalar
    }

    pub fn is_fixed_point(&self) -> bool {
        !self.scalar(&self.output).is_float()
    }

    /// The precision that bounds the accuracy.
    pub fn coarser(&self) -> Scalar {
        self.scalar(&self.input).min(self.scalar(&self.output))
    }

    pub fn port(&self, array: usize) -> &Port {
        &self.ports[self.arrays[array].port]
    }

    pub fn is_pointed(&self, array: usize) -> bool {
        matches!(self.port(array).role, Role::Rows(_))
    }

    /// The arrays that the caller passes, each with its index.
    pub fn passed(&self) -> impl Iterator<Item = (usize, &Array)> + Clone {
        self.arrays
            .iter()
            .enumerate()
            .filter(|(index, _)| !self.port(*index).is_new())
    }

    pub fn allocates(&self) -> bool {
        self.port(self.output.re.array).is_new()
    }

    /// The layout that decides how far an array reaches.
    pub fn layout_of(&self, array: usize) -> Option<&Layout> {
        [&self.output, &self.input]
            .into_iter()
            .find(|layout| layout.uses(array))
    }

    /// How many numbers of an array a call can touch, or of one row if each has a pointer.
    pub fn reach(&self, array: usize, shape: &Shape) -> usize {
        let beyond = self.layout_of(array).map_or(0, |layout| {
            let pitch = match layout.pitch {
                Pitch::Spaced(unit, by) => {
                    unit.at(shape.points) * by.map_or(1, |dimension| shape.get(dimension))
                }
                Pitch::Pointed => 0,
            };
            (layout.count.at(shape.points) - 1) * (layout.step_at(shape) - layout.step)
                + (shape.rows - 1) * pitch
        });
        self.arrays[array].extent.at(shape.points) + beyond
    }

    /// For a call that passes its input as its output: each output array with its input array.
    /// Empty if the two are not laid out alike.
    pub fn aliases(&self) -> Vec<(usize, usize)> {
        let (input, output) = (&self.input, &self.output);
        let mut aliases: Vec<_> = output
            .lanes()
            .zip(input.lanes())
            .map(|(to, from)| (to.array, from.array))
            .collect();
        // Of two structs, the original could tell whether they are one.
        let holder = |array: usize| self.port(array).within.map(|(parent, _)| parent);
        let alike = |&(to, from): &(usize, usize)| {
            let (a, b) = (&self.arrays[to], &self.arrays[from]);
            let is_pointer =
                |array: usize| matches!(self.port(array).role, Role::Samples(_) | Role::Rows(_));
            let same = (a.scalar, holder(to)) == (b.scalar, holder(from))
                && (a.extent == b.extent || self.is_related());
            to != from && same && is_pointer(to) && is_pointer(from) && !b.scratch
        };
        let form = |l: &Layout| {
            (
                l.lanes().map(|lane| lane.offset).collect::<Vec<_>>(),
                l.step,
                l.stride,
                (!self.is_related()).then_some(l.pitch),
            )
        };
        aliases.dedup();
        if form(input) == form(output) && aliases.iter().all(alike) {
            aliases
        } else {
            Vec::new()
        }
    }
}
