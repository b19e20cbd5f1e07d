//! The sizes of a call, and counts that grow with them.

/// What an integer argument can say of the data.
///
/// A DFT has `Points`, `Rows` if it is a batch or a grid, and in three dimensions `Planes` of so many rows each.
/// A matrix product makes `Rows` by `Points` sums of `Depth` terms each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Dimension {
    Points,
    Rows,
    Planes,
    #[allow(dead_code, reason = "a DFT has no such size")]
    Depth,
    /// The distance between neighbouring samples. Operands may share one, or each have its own.
    Stride(usize),
    /// The distance between neighbouring rows, numbered like the strides.
    Pitch(usize),
}

/// For a function that fills its own tables: it is made to forget a part of them, and fills that again for fewer points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Refill {
    /// The integer that is set to zero: the port that points to its array, and its offset and size in bytes.
    pub port: usize,
    pub offset: usize,
    pub bytes: usize,
    pub points: usize,
}

/// The value of each [`Dimension`] in one call, and what was prepared before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Shape {
    /// The size that the tables were made for, if it is not the call's own.
    pub prepared: Option<usize>,
    /// What has happened to those tables since.
    pub refill: Option<Refill>,
    /// How many other handles are opened first, so that the call's handle is not always the first.
    pub decoys: usize,
    pub points: usize,
    /// The rows of one plane.
    pub rows: usize,
    pub planes: usize,
    pub depth: usize,
    /// There is room for one of each for two inputs and an output.
    pub strides: [usize; 3],
    pub pitches: [usize; 3],
}

impl Shape {
    /// One row with no gaps.
    pub fn line(points: usize) -> Shape {
        Shape {
            prepared: None,
            refill: None,
            decoys: 0,
            points,
            rows: 1,
            planes: 1,
            depth: 1,
            strides: [1; 3],
            pitches: [1; 3],
        }
    }

    /// The rows of all planes, which follow each other in memory.
    pub fn all_rows(&self) -> usize {
        self.rows * self.planes
    }

    /// The points of all rows.
    pub fn cells(&self) -> usize {
        self.points * self.all_rows()
    }

    pub fn get(&self, dimension: Dimension) -> usize {
        match dimension {
            Dimension::Points => self.points,
            Dimension::Rows => self.rows,
            Dimension::Planes => self.planes,
            Dimension::Depth => self.depth,
            Dimension::Stride(index) => self.strides[index],
            Dimension::Pitch(index) => self.pitches[index],
        }
    }

    /// The value of a stride or pitch that a function may not have, which then counts as 1.
    pub fn factor(&self, dimension: Option<Dimension>) -> usize {
        match dimension {
            Some(dimension) => self.get(dimension),
            None => 1,
        }
    }
}

/// A count that grows with a size: `per_point * size + fixed`.
///
/// The `n + 1` complex bins of a real transform of `n` points are `2 * n + 2` numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SizeExpr {
    pub per_point: usize,
    pub fixed: isize,
}

impl SizeExpr {
    /// The size itself.
    pub const POINTS: SizeExpr = SizeExpr::new(1, 0);

    pub const fn new(per_point: usize, fixed: isize) -> SizeExpr {
        SizeExpr { per_point, fixed }
    }

    pub fn constant(count: usize) -> SizeExpr {
        SizeExpr::new(0, count as isize)
    }

    /// The count at one size. It is never less than zero.
    pub fn at(self, size: usize) -> usize {
        (self.per_point * size).saturating_add_signed(self.fixed)
    }

    pub fn times(self, factor: usize) -> SizeExpr {
        SizeExpr::new(factor * self.per_point, factor as isize * self.fixed)
    }
}

/// The sizes of a call as its mathematics sees them, with no regard to memory.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// The number of samples in a row.
    pub length: usize,
    /// The rows of all planes.
    pub rows: usize,
    pub planes: usize,
    /// Whether each result depends on all rows, and not just on its own.
    pub across: bool,
}

impl Extent {
    /// The rows of one plane.
    pub fn height(self) -> usize {
        self.rows / self.planes
    }

    /// How many samples go into each result.
    pub fn total(self) -> usize {
        if self.across {
            self.length * self.rows
        } else {
            self.length
        }
    }
}
