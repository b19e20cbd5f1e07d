//! What a C function was found to compute, where its data lies, and for which calls that holds.

use crate::flow::{FunctionId, GlobalId};
use crate::member::Member;
use crate::packing::Packing;
use crate::reason::Failure;
use crate::scan::Scalar;
use std::collections::{BTreeMap, BTreeSet};

/// How an integer gives the number of complex points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Encoding {
    Points,
    Log2,
    /// The number of real numbers: twice the points.
    Reals,
    Log2Reals,
}

impl Encoding {
    pub const ALL: [Encoding; 4] = [Encoding::Points, Encoding::Log2, Encoding::Reals, Encoding::Log2Reals];

    pub fn encode(self, points: usize) -> Option<i64> {
        match self {
            Encoding::Points => Some(points as i64),
            Encoding::Log2 => points.is_power_of_two().then(|| points.ilog2().into()),
            Encoding::Reals => Some(2 * points as i64),
            Encoding::Log2Reals => Encoding::Log2.encode(2 * points),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Argument {
    Array,
    /// With the largest value that the parameter holds.
    Length(Encoding, i64),
    Integer(i64),
    Float(f64),
    Null,
    Plan,
}

/// How to call the function, at any size.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recipe {
    pub arguments: Vec<Argument>,
    pub constructor: Option<(FunctionId, Vec<Argument>)>,
}

impl Recipe {
    fn lengths(&self) -> impl Iterator<Item = (Encoding, i64)> {
        let all = self.arguments.iter().chain(self.constructor.iter().flat_map(|(_, arguments)| arguments));
        all.filter_map(
            |argument| if let Argument::Length(encoding, most) = argument { Some((*encoding, *most)) } else { None },
        )
    }

    pub fn is_fixed(&self) -> bool {
        self.lengths().next().is_none()
    }

    /// Whether the arguments can ask for this size.
    pub fn can_say(&self, points: usize) -> bool {
        self.lengths().all(|(encoding, most)| encoding.encode(points).is_some_and(|value| value <= most))
    }
}

/// A count of real numbers that may grow with the size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Amount {
    pub per_point: usize,
    pub fixed: usize,
}

impl Amount {
    pub const POINTS: Amount = Amount { per_point: 1, fixed: 0 };

    pub fn at(self, points: usize) -> usize {
        self.per_point * points + self.fixed
    }
}

/// The memory behind one pointer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Array {
    /// `None` for a block that the function allocates and returns.
    pub parameter: Option<usize>,
    pub scalar: Scalar,
    pub extent: Amount,
    /// Whether the function leaves its working there.
    pub scratch: bool,
}

impl Array {
    pub fn bytes(&self, points: usize) -> usize {
        self.extent.at(points) * self.scalar.bytes()
    }
}

/// Where the real parts, or the imaginary parts, start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lane {
    pub array: usize,
    pub offset: Amount,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layout {
    pub re: Lane,
    pub im: Lane,
    pub step: usize,
    /// How many pairs there are. Only the spectrum of a real transform has other than one for each point.
    pub count: Amount,
}

impl Layout {
    pub fn uses(&self, array: usize) -> bool {
        self.re.array == array || self.im.array == array
    }
}

/// Where the data lies, in every mode.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Frame {
    /// In the order of the parameters, and then the returned block.
    pub arrays: Vec<Array>,
    pub input: Layout,
    pub output: Layout,
    pub real: bool,
}

impl Frame {
    /// The size as the user counts it.
    pub fn length(&self, points: usize) -> usize {
        if self.real { 2 * points } else { points }
    }

    /// The points of a size that the user named.
    pub fn points(&self, length: usize) -> Option<usize> {
        length.is_multiple_of(self.length(1)).then(|| length / self.length(1))
    }

    pub fn scalar(&self, layout: &Layout) -> Scalar {
        self.arrays[layout.re.array].scalar
    }

    /// The precision that bounds the accuracy.
    pub fn coarser(&self) -> Scalar {
        self.scalar(&self.input).min(self.scalar(&self.output))
    }

    /// The arrays that the caller passes, each with its index.
    pub fn passed(&self) -> impl Iterator<Item = (usize, &Array)> + Clone {
        self.arrays.iter().enumerate().filter(|(_, array)| array.parameter.is_some())
    }

    pub fn allocates(&self) -> bool {
        self.arrays[self.output.re.array].parameter.is_none()
    }

    /// For a call that passes its input as its output: each output array with its input array.
    /// Empty if the two are not laid out alike.
    pub fn twins(&self) -> Vec<(usize, usize)> {
        let (input, output) = (&self.input, &self.output);
        let mut twins = vec![(output.re.array, input.re.array), (output.im.array, input.im.array)];
        let alike = |&(to, from): &(usize, usize)| {
            let (a, b) = (&self.arrays[to], &self.arrays[from]);
            to != from && a.parameter.is_some() && (a.scalar, a.extent) == (b.scalar, b.extent) && !b.scratch
        };
        let same = (input.re.offset, input.im.offset, input.step) == (output.re.offset, output.im.offset, output.step);
        twins.dedup();
        if same && twins.iter().all(alike) { twins } else { Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Order {
    Natural,
    BitReversed,
}

/// `factor * points^(half_powers / 2)`
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale {
    pub factor: f64,
    pub half_powers: i32,
}

impl Scale {
    pub const ONE: Scale = Scale { factor: 1.0, half_powers: 0 };

    pub fn at(self, points: usize) -> f64 {
        self.factor * (points as f64).sqrt().powi(self.half_powers % 2) * (points as f64).powi(self.half_powers / 2)
    }
}

/// `output[k] = scale * sum over t of input[t] * exp(sign * 2 pi i k t / n)`
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform {
    pub sign: i32,
    pub scale: Scale,
    pub input: Order,
    pub output: Order,
    /// Set for a real transform, which goes to its spectrum if the sign is negative, and otherwise back.
    pub packing: Option<Packing>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Returns {
    /// Also nothing, and a null pointer: both are zero.
    Constant(i64),
    /// This parameter, be it a length or a pointer.
    Parameter(usize),
    Block,
}

/// One setting of the flags.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mode {
    pub recipe: Recipe,
    pub transform: Transform,
    pub returns: Returns,
    /// The values by which the guard knows a plan of this mode.
    pub key: Vec<(Member, i64)>,
}

/// The error that a size may have: `facc_tolerance` of the runtime.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tolerance {
    pub least: f64,
    pub per_point: f64,
}

impl Tolerance {
    pub const MOST: f64 = 5e-4;

    pub fn at(self, points: usize) -> f64 {
        (self.per_point * points as f64).clamp(self.least, Tolerance::MOST)
    }
}

/// Sizes that were not tried, and that are compared with the original at their first call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Family {
    pub powers_of_two: bool,
    pub least: usize,
    pub most: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Domain {
    /// Right in every mode, and large enough to gain. Sorted.
    pub sizes: Vec<usize>,
    /// With the mode that failed.
    pub failures: BTreeMap<usize, (usize, Failure)>,
    pub family: Option<Family>,
    /// Whether the input may be passed as the output.
    pub aliased: bool,
    pub alignment: usize,
    /// The largest sample must be within a factor of `2^range` of one.
    pub range: i32,
    pub tolerance: Tolerance,
    /// The original's distance from the true DFT at small sizes.
    pub error: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Spec {
    pub frame: Frame,
    pub modes: Vec<Mode>,
    pub domain: Domain,
    /// The member of the plan that holds the size.
    pub plan_length: Option<(Member, Encoding)>,
    /// Globals that it reads and that others can write, with the contents that were verified.
    pub guarded: Vec<(GlobalId, Vec<u8>)>,
    /// Whether it keeps private state, such as a table.
    pub stateful: bool,
    /// The functions that it calls, directly or not.
    pub callees: BTreeSet<FunctionId>,
}
