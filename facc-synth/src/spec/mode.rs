//! What a function does for each setting of its flags.

use super::Recipe;
use crate::operator::Operator;
use crate::operator::dft::Transform;

/// A number that a call gives back: `per_point * points + fixed`, or `log2(points) + fixed`. A float is the bits of a double.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number {
    pub per_point: i64,
    /// Whether the logarithm is added. It is rounded down.
    pub is_log2: bool,
    pub fixed: i64,
}

impl Number {
    pub fn constant(fixed: i64) -> Number {
        Number {
            per_point: 0,
            is_log2: false,
            fixed,
        }
    }

    pub fn at(self, points: usize) -> i64 {
        match points.checked_ilog2() {
            Some(log2) if self.is_log2 => i64::from(log2) + self.fixed,
            _ => self.per_point * points as i64 + self.fixed,
        }
    }
}

/// What a call returns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Returns {
    /// A `void` result and a null pointer both count as the number zero.
    Number(Number),
    /// This parameter, be it a size or a pointer.
    Parameter(usize),
    /// A block that it allocates.
    Block,
}

/// One setting of a function's flags, such as `inverse = 1`, and what the function then does.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mode {
    pub recipe: Recipe,
    pub operator: Operator,
    pub returns: Returns,
    /// What it writes to members of structs, by port.
    pub stores: Vec<(usize, Number)>,
}

impl Mode {
    /// The transform, for code that is about the DFT alone.
    pub fn dft(&self) -> &Transform {
        let Operator::Dft(transform) = &self.operator;
        transform
    }

    pub fn dft_mut(&mut self) -> &mut Transform {
        let Operator::Dft(transform) = &mut self.operator;
        transform
    }

    /// Whether a caller could not tell the two apart by what they do.
    pub fn acts_like(&self, other: &Mode) -> bool {
        self.operator == other.operator
            && self.recipe.gain() == other.recipe.gain()
            && self.returns == other.returns
            && self.stores == other.stores
    }
}
