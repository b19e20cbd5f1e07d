//! What a C function was found to compute, where its data lies, and for which calls that holds.

mod context;
mod interface;
mod operand;
mod pattern;
mod port;
mod recipe;

pub(crate) use context::{Facts, Guard, Member, Place, Root, Seal, Span, State, States, Test};
pub(crate) use interface::{Array, Interface, Rows, Signal};
pub(crate) use operand::{Axes, Lane, Operand, Pitch};
pub(crate) use pattern::{Law, Pattern, Rule, RuleTest};
pub(crate) use port::{Port, RESULT, Role, is_in_plan};
pub(crate) use recipe::{Argument, Encoding, Recipe, SetupCall};

use crate::ir::{FunctionId, GlobalId};
use crate::operator::dft::Transform;
use crate::operator::{Dimension, Operator, Shape};
use facc_core::reason::Failure;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

/// A number that a call gives back: `per_point * points + fixed`. A float is the bits of a double.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number {
    pub per_point: i64,
    pub fixed: i64,
}

impl Number {
    pub fn constant(fixed: i64) -> Number {
        Number {
            per_point: 0,
            fixed,
        }
    }

    pub fn at(self, points: usize) -> i64 {
        self.per_point * points as i64 + self.fixed
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Returns {
    /// Also nothing, and a null pointer: both are zero.
    Number(Number),
    /// This parameter, be it a size or a pointer.
    Parameter(usize),
    Block,
}

/// One setting of the flags.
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

    pub fn acts_like(&self, other: &Mode) -> bool {
        (&self.operator, self.returns, &self.stores)
            == (&other.operator, other.returns, &other.stores)
    }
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
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Family {
    pub powers_of_two: bool,
    pub least: usize,
    pub most: usize,
    /// Sizes between those that the code singles out by a comparison, and of which none was verified.
    pub gaps: Vec<RangeInclusive<usize>>,
}

impl Family {
    pub fn has(&self, points: usize) -> bool {
        (self.least..=self.most).contains(&points)
            && (points.is_power_of_two() || !self.powers_of_two)
            && !self.gaps.iter().any(|gap| gap.contains(&points))
    }
}

/// At which sizes `float`s must be transformed in `double`, since the original is that accurate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precise {
    Never,
    /// At all but the powers of two.
    BetweenPowers,
    Always,
}

impl Precise {
    pub fn at(self, points: usize) -> bool {
        self == Precise::Always || self == Precise::BetweenPowers && !points.is_power_of_two()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Domain {
    /// Right in every mode, and large enough to gain. Sorted.
    pub sizes: Vec<usize>,
    /// By size, the instructions that the original's steps add to its arithmetic.
    pub effort: BTreeMap<usize, f64>,
    /// Those with strides, pitches or more rows that are right too.
    pub shapes: Vec<Shape>,
    /// Whether a call may be compared with the original at run time.
    pub trials: bool,
    /// With the mode that failed.
    pub failures: BTreeMap<usize, (usize, Failure)>,
    pub family: Option<Family>,
    /// Whether no call can have another size than these.
    pub is_certain: bool,
    /// Whether the input may be passed as the output.
    pub aliased: bool,
    pub alignment: usize,
    /// The largest sample must be within a factor of `2^range` of one.
    pub range: i32,
    pub tolerance: Tolerance,
    pub precise: Precise,
    /// Whether sizes that were not verified are transformed in `double` in any case, since the original may do that there.
    pub is_precise_elsewhere: bool,
    /// The original's distance from the true DFT at small sizes.
    pub error: f64,
}

/// A function has one for each kind of transform that its flags or plans can ask for.
#[derive(Clone, Debug)]
pub(crate) struct Spec {
    pub interface: Interface,
    pub modes: Vec<Mode>,
    pub domain: Domain,
    pub guard: Guard,
    pub facts: Facts,
    /// Settings of the flags that were tried, and that go to the original.
    pub others: Vec<Recipe>,
    /// Whether it asks if two arrays are the same, so that even those that it only reads must lie apart.
    pub compares_arrays: bool,
    /// The ports other than arrays whose addresses it looks at, with the alignment that was verified.
    pub alignments: Vec<(usize, u64)>,
    /// The plans and tables in which it leaves samples.
    pub scratch_roots: BTreeSet<Root>,
    /// Globals that it reads and that others can write, with the contents that were verified.
    pub guarded: Vec<(GlobalId, Vec<u8>)>,
    /// Whether it keeps private state, such as a table.
    pub stateful: bool,
    /// Whether it may write to its plans or tables.
    pub writes_tables: bool,
    /// Whether a trial must also try the ends of the range of amplitudes.
    pub maybe_nonlinear: bool,
    /// The functions that it calls, directly or not.
    pub callees: BTreeSet<FunctionId>,
}

impl Spec {
    /// The dimensions other than the points that a call has, in order.
    pub fn extras(&self) -> Vec<Dimension> {
        let all: BTreeSet<Dimension> = self.modes[0]
            .recipe
            .all_arguments()
            .filter_map(Argument::dimension)
            .collect();
        all.into_iter()
            .filter(|dimension| *dimension != Dimension::Points)
            .collect()
    }

    /// The spec less these sizes, as the function counts them, if it has others.
    pub fn without(&self, lengths: &BTreeSet<usize>) -> Option<Spec> {
        let (mut rest, stays) = (self.clone(), |points: usize| {
            !lengths.contains(&self.interface.length(points))
        });
        rest.domain.sizes.retain(|points| stays(*points));
        rest.domain.shapes.retain(|shape| stays(shape.points));
        if let Guard::Compared(states) = &mut rest.guard {
            states.all.retain(|state| stays(state.shape.points));
        }
        (!rest.domain.sizes.is_empty()).then_some(rest)
    }

    pub fn states(&self) -> Option<&States> {
        if let Guard::Compared(states) = &self.guard {
            Some(states)
        } else {
            None
        }
    }

    /// All that the guard's comparisons start from.
    pub fn roots(&self) -> BTreeSet<Root> {
        let spans = self
            .states()
            .into_iter()
            .flat_map(|states| &states.all)
            .flat_map(|state| &state.spans);
        let other = |span: &Span| match &span.test {
            Test::Near(place) => Some(place.root),
            Test::AtLeast(port, _) => Some(Root::Port(*port)),
            _ => None,
        };
        let selector = self
            .states()
            .and_then(|states| Some(states.selector.as_ref()?.0.root));
        spans
            .flat_map(|span| [span.place.root].into_iter().chain(other(span)))
            .chain(selector)
            .collect()
    }
}
