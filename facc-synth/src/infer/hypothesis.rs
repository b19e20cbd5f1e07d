//! What the search believes of a function, before that is tested in earnest.

use super::search::Guess;
use crate::operator::Shape;
use crate::spec::{Interface, Mode, Recipe};

/// An operator with its interface, as it was seen at one or two sizes.
#[derive(Clone)]
pub(crate) struct Hypothesis {
    pub interface: Interface,
    pub modes: Vec<Mode>,
    /// The size at which it was found.
    pub points: usize,
    /// Another size at which it holds, if there is one.
    pub(super) second: Option<usize>,
    /// Which arguments give the sizes. There is one guess for each setup.
    pub(super) guesses: Vec<Guess>,
    /// The settings of the flags that were tried and are not among the modes.
    pub(super) others: Vec<Recipe>,
    /// Whether every setting of the flags was tried.
    pub(super) complete: bool,
    /// The most steps that a call or a constructor took at `points`.
    pub(super) steps: u64,
}

impl Hypothesis {
    /// Whether some setting of the flags may compute an operator of another kind.
    pub fn has_others(&self) -> bool {
        !self.others.is_empty()
    }

    pub(super) fn recipes(&self) -> Vec<Recipe> {
        self.modes.iter().map(|it| it.recipe.clone()).collect()
    }

    /// Whether the function has only one size, which no argument gives.
    pub(super) fn is_fixed(&self) -> bool {
        self.modes[0].recipe.is_fixed()
    }

    /// The plain call at the size at which the operator was found.
    pub(super) fn shape(&self) -> Shape {
        self.interface.plain(self.points)
    }

    /// The size at which it was found, and then the second size.
    pub(super) fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![self.points];
        sizes.extend(self.second);
        sizes
    }

    /// The same sizes, in the order in which they are tested.
    pub(super) fn sizes_second_first(&self) -> Vec<usize> {
        let mut sizes = self.sizes();
        sizes.reverse();
        sizes
    }
}
