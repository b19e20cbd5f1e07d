//! How to call a function at any size, and the calls that must come first.

use super::{ExampleCall, Start, Trail, Wave};
use crate::ir::{FunctionId, GlobalId, Slot};
use crate::operator::{Dimension, Shape};

/// How an integer gives the number of complex points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Encoding {
    Points,
    Log2,
    /// The number of real numbers: twice the points.
    Reals,
    Log2Reals,
    Half,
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
            Encoding::Half => points.is_multiple_of(2).then_some(points as i64 / 2),
            Encoding::Odd => Some(2 * points as i64 + 1),
            Encoding::Plus(more) => Some(points as i64 + more),
        }
    }

    pub fn decode(self, value: i64) -> Option<usize> {
        let value = usize::try_from(value).ok()?;
        let power = 1 << value.min(30);
        let guesses = [
            value,
            value / 2,
            value.saturating_mul(2),
            power,
            power / 2,
            value + 1,
            value.saturating_sub(1),
        ];
        guesses
            .into_iter()
            .find(|points| *points > 0 && self.encode(*points) == Some(value as i64))
    }
}

/// What is passed for one port or parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Argument {
    /// The next of the interface's arrays.
    Array,
    /// A dimension in some encoding, with the largest value that the parameter holds.
    Size(Dimension, Encoding, i64),
    Integer(i64),
    Float(f64),
    /// Any number but 1 that the guard admits as a gain. It multiplies what the mode's operator gives.
    Gain,
    Null,
    /// Zeroed memory, by number, which all the calls of a recipe share.
    Space(usize),
    /// A space, by number, that holds a table which the caller computes.
    Wave(usize, Wave),
    /// The size of a space in bytes.
    Room,
    /// The word that an earlier call left in this space.
    Loaded(usize),
    /// What this call of the setup returned.
    Result(usize),
    /// The pointer that lies at this offset in the class that this call of the setup returned.
    InResult(usize, usize),
    /// What lies at the end of a trail.
    Found(Trail),
    /// Nothing is passed: the port is put together from others, or stays as it is.
    Left,
}

/// A number in a struct of options, to which one of a constructor's parameters points.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OptionMember {
    pub parameter: usize,
    pub offset: usize,
    pub slot: Slot,
}

/// A call that prepares for the transform.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SetupCall {
    pub function: FunctionId,
    /// One for each parameter, and then one for each of the options.
    pub arguments: Vec<Argument>,
    pub options: Vec<OptionMember>,
}

/// How to call a function: `plan = make(n, 0); run(plan, in, out)` is one setup call and three arguments.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recipe {
    /// One for each port.
    pub arguments: Vec<Argument>,
    pub setup: Vec<SetupCall>,
    /// Set if the user's example is run first, as far as this call.
    pub example: Option<ExampleCall>,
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

    /// Each argument that gives the length, with its function and its place there. `own` is the function
    /// that this recipe calls.
    pub fn lengths(&self, own: FunctionId) -> impl Iterator<Item = (FunctionId, usize, Encoding)> {
        let mut calls = Vec::new();
        for setup_call in &self.setup {
            calls.push((setup_call.function, &setup_call.arguments));
        }
        calls.push((own, &self.arguments));

        let mut lengths = Vec::new();
        for (function, arguments) in calls {
            for (at, argument) in arguments.iter().enumerate() {
                if let Argument::Size(Dimension::Points, encoding, _) = argument {
                    lengths.push((function, at, *encoding));
                }
            }
        }
        lengths.into_iter()
    }

    /// The functions that its setup calls, in order.
    pub fn setup_functions(&self) -> Vec<FunctionId> {
        self.setup.iter().map(|call| call.function).collect()
    }

    /// The globals in which it finds its plans and tables.
    pub fn constants(&self) -> impl Iterator<Item = GlobalId> {
        self.arguments.iter().filter_map(Argument::constant)
    }

    pub fn has(&self, dimension: Dimension) -> bool {
        self.all_arguments()
            .any(|argument| argument.dimension() == Some(dimension))
    }

    /// The port in which any gain may be passed, if there is one.
    pub fn gain(&self) -> Option<usize> {
        self.arguments.iter().position(|it| *it == Argument::Gain)
    }

    /// Whether the function has only one size.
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

    /// The tables that the caller computes, each with its space.
    pub fn waves(&self) -> Vec<(usize, Wave)> {
        let mut waves = Vec::new();
        for argument in &self.arguments {
            if let Argument::Wave(space, wave) = *argument {
                waves.push((space, wave));
            }
        }
        waves
    }

    pub fn has_waves(&self) -> bool {
        !self.waves().is_empty()
    }

    /// Whether the arguments can ask for this shape.
    pub fn can_say(&self, shape: &Shape) -> bool {
        for argument in self.all_arguments() {
            let Argument::Size(dimension, encoding, most) = *argument else {
                continue;
            };
            match encoding.encode(shape.get(dimension)) {
                Some(value) if value <= most => {}
                _ => return false,
            }
        }
        true
    }

    /// Whether the two have the same setup and flags, whichever numbers they take for sizes.
    pub fn is_like(&self, other: &Recipe) -> bool {
        if self.setup_functions() != other.setup_functions() || self.example != other.example {
            return false;
        }

        let mut pairs = self.all_arguments().zip(other.all_arguments());
        pairs.all(|(a, b)| a == b || a.matches_any() || b.matches_any())
    }
}

impl Argument {
    pub fn dimension(&self) -> Option<Dimension> {
        match self {
            Argument::Size(dimension, ..) => Some(*dimension),
            _ => None,
        }
    }

    /// The call of the setup whose result it is, or is found in.
    pub fn result(&self) -> Option<usize> {
        match *self {
            Argument::Result(setup_call)
            | Argument::Found(Trail {
                start: Start::Result(setup_call),
                ..
            }) => Some(setup_call),
            _ => None,
        }
    }

    /// The global that it is found in, if it is static data.
    pub fn constant(&self) -> Option<GlobalId> {
        match self {
            Argument::Found(Trail {
                start: Start::Global(global),
                ..
            }) => Some(*global),
            _ => None,
        }
    }

    /// Whether its value selects a mode.
    pub fn is_flag(&self) -> bool {
        matches!(
            self,
            Argument::Integer(_) | Argument::Float(_) | Argument::Gain
        )
    }

    /// Whether one value could be passed for both.
    pub fn overlaps(&self, other: &Argument) -> bool {
        match (self, other) {
            (Argument::Gain, Argument::Float(value)) | (Argument::Float(value), Argument::Gain) => {
                *value != 1.0
            }
            _ => self == other,
        }
    }

    fn matches_any(&self) -> bool {
        matches!(self, Argument::Size(..) | Argument::Left)
    }
}
