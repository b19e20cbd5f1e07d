//! How to call a function at any size, and the calls that must come first.

use crate::ir::FunctionId;
use crate::operator::{Dimension, Shape};

/// How an integer gives the number of complex points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Encoding {
    Points,
    Log2,
    /// The number of real numbers: twice the points.
    Reals,
    Log2Reals,
    /// An odd number of real numbers: twice the points, and one.
    Odd,
    /// The count of a transform of type I: the points, and this many.
    Plus(i64),
}

impl Encoding {
    pub const USUAL: [Encoding; 4] = [
        Encoding::Points,
        Encoding::Log2,
        Encoding::Reals,
        Encoding::Log2Reals,
    ];
    pub const OTHERS: [Encoding; 3] = [Encoding::Odd, Encoding::Plus(1), Encoding::Plus(-1)];

    pub fn encode(self, points: usize) -> Option<i64> {
        match self {
            Encoding::Points => Some(points as i64),
            Encoding::Log2 => points.is_power_of_two().then(|| points.ilog2().into()),
            Encoding::Reals => Some(2 * points as i64),
            Encoding::Log2Reals => Encoding::Log2.encode(2 * points),
            Encoding::Odd => Some(2 * points as i64 + 1),
            Encoding::Plus(more) => Some(points as i64 + more),
        }
    }

    pub fn decode(self, value: i64) -> Option<usize> {
        let value = usize::try_from(value).ok()?;
        let power = 1 << value.min(30);
        [
            value,
            value / 2,
            power,
            power / 2,
            value + 1,
            value.saturating_sub(1),
        ]
        .into_iter()
        .find(|points| *points > 0 && self.encode(*points) == Some(value as i64))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Argument {
    Array,
    /// With the largest value that the parameter holds.
    Size(Dimension, Encoding, i64),
    Integer(i64),
    Float(f64),
    Null,
    /// Zeroed memory, by number, which all the calls of a recipe share.
    Space(usize),
    /// The size of a space in bytes.
    Room,
    /// The word that an earlier call left in this space.
    Loaded(usize),
    /// What this call of the setup returned.
    Result(usize),
    /// Nothing is passed: the port is put together from others, or stays as it is.
    Left,
}

/// A call that prepares for the transform.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SetupCall {
    pub function: FunctionId,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recipe {
    /// One for each port.
    pub arguments: Vec<Argument>,
    pub setup: Vec<SetupCall>,
    /// Whether the setup writes to globals, so that one process can have only one.
    pub global: bool,
}

impl Recipe {
    pub fn setup_arguments(&self) -> impl Iterator<Item = &Argument> {
        self.setup
            .iter()
            .flat_map(|setup_call| &setup_call.arguments)
    }

    pub fn all_arguments(&self) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().chain(self.setup_arguments())
    }

    /// Each argument that gives the length, with its function and its place there. `own` is the function that this calls.
    pub fn lengths(&self, own: FunctionId) -> impl Iterator<Item = (FunctionId, usize, Encoding)> {
        let stages = self
            .setup
            .iter()
            .map(|setup_call| (setup_call.function, &setup_call.arguments))
            .chain([(own, &self.arguments)]);
        stages.flat_map(|(function, arguments)| {
            arguments
                .iter()
                .enumerate()
                .filter_map(move |(at, argument)| match argument {
                    Argument::Size(Dimension::Points, encoding, _) => {
                        Some((function, at, *encoding))
                    }
                    _ => None,
                })
        })
    }

    pub fn has(&self, dimension: Dimension) -> bool {
        self.all_arguments()
            .any(|argument| argument.dimension() == Some(dimension))
    }

    pub fn is_fixed(&self) -> bool {
        !self.has(Dimension::Points)
    }

    pub fn is_odd(&self) -> bool {
        self.all_arguments()
            .any(|argument| matches!(argument, Argument::Size(_, Encoding::Odd, _)))
    }

    /// Whether the function fills its own tables at its first call.
    pub fn fills_itself(&self) -> bool {
        self.setup.is_empty()
            && self
                .arguments
                .iter()
                .any(|argument| matches!(argument, Argument::Space(_)))
    }

    /// Whether the arguments can ask for this shape.
    pub fn can_say(&self, shape: &Shape) -> bool {
        self.all_arguments().all(|argument| match *argument {
            Argument::Size(dimension, encoding, most) => encoding
                .encode(shape.get(dimension))
                .is_some_and(|value| value <= most),
            _ => true,
        })
    }

    /// Whether the two have the same setup and flags, whichever numbers they take for sizes.
    pub fn is_like(&self, other: &Recipe) -> bool {
        let is_loose =
            |argument: &Argument| matches!(argument, Argument::Size(..) | Argument::Left);
        self.setup
            .iter()
            .map(|setup_call| setup_call.function)
            .eq(other.setup.iter().map(|setup_call| setup_call.function))
            && self
                .all_arguments()
                .zip(other.all_arguments())
                .all(|(a, b)| a == b || is_loose(a) || is_loose(b))
    }
}

impl Argument {
    pub fn dimension(&self) -> Option<Dimension> {
        if let Argument::Size(dimension, ..) = self {
            Some(*dimension)
        } else {
            None
        }
    }

    pub fn is_flag(&self) -> bool {
        matches!(self, Argument::Integer(_) | Argument::Float(_))
    }
}
