//! How the tables that a call reads grow with its size: `facc_pattern` of the runtime.

use super::Place;

/// `per_pair * (points / 2) + per_odd * (points % 2) + fixed`
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Law {
    pub per_pair: i64,
    pub per_odd: i64,
    pub fixed: i64,
}

impl Law {
    pub fn constant(fixed: i64) -> Law {
        Law {
            per_pair: 0,
            per_odd: 0,
            fixed,
        }
    }

    pub fn at(self, points: usize) -> i64 {
        self.per_pair * (points / 2) as i64 + self.per_odd * (points % 2) as i64 + self.fixed
    }

    pub fn plus(self, other: Law) -> Law {
        Law {
            per_pair: self.per_pair + other.per_pair,
            per_odd: self.per_odd + other.per_odd,
            fixed: self.fixed + other.fixed,
        }
    }

    pub fn minus(self, other: Law) -> Law {
        self.plus(Law {
            per_pair: -other.per_pair,
            per_odd: -other.per_odd,
            fixed: -other.fixed,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RuleTest {
    /// An integer that is this constant plus this law.
    Equals(u64, Law),
    /// Any bytes, which later calls must have too.
    Copy,
    Follow,
    /// A pointer that is so far from this one.
    Near(Place, Law),
    Scratch,
}

/// A span at any size.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rule {
    /// The pointer that it starts from.
    pub base: Place,
    pub offset: Law,
    pub bytes: Law,
    pub test: RuleTest,
}

impl Rule {
    pub fn fixed(place: &Place, bytes: usize, test: RuleTest) -> Rule {
        let base = Place {
            offset: 0,
            ..place.clone()
        };
        Rule {
            base,
            offset: Law::constant(place.offset),
            bytes: Law::constant(bytes as i64),
            test,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub mode: usize,
    /// It is for the multiples of `step` from `least` on.
    pub least: usize,
    pub step: usize,
    /// In the order in which it is safe to look.
    pub rules: Vec<Rule>,
}
