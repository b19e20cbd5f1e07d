//! What a function was found to compute, where its data lies, and for which calls that holds.
//!
//! Inference writes a [`Spec`], and all later stages only read it:
//!
//! - its [`Interface`] says where the operands lie;
//! - each [`Mode`] gives the operator for one setting of the flags, and the [`Recipe`] for calling it so;
//! - its [`Domain`] lists the sizes and amplitudes that were verified;
//! - its [`Guard`] says how to recognise the plans and tables that were verified.

mod domain;
#[cfg(test)]
pub(crate) mod example;
pub(crate) mod gain;
mod guard;
mod interface;
mod mode;
mod operand;
mod pattern;
mod port;
mod recipe;
#[cfg(test)]
mod tests;
mod trail;
mod wave;

pub(crate) use domain::{Domain, Family, GridCosts, Precise, Tolerance};
pub(crate) use guard::{Facts, Guard, Member, Place, Root, Seal, Span, State, States, Test};
pub(crate) use interface::{Array, Growth, Interface, Rows, Signal};
pub(crate) use mode::{Mode, Number, Returns};
pub(crate) use operand::{Axes, Lane, Operand, Pitch};
pub(crate) use pattern::{Law, Pattern, Rule, RuleTest};
pub(crate) use port::{Port, RESULT, Role, is_in_plan};
pub(crate) use recipe::{Argument, Encoding, OptionMember, Recipe, SetupCall};
pub(crate) use trail::{ExampleCall, Path, Start, Trail};
pub(crate) use wave::{Entries, Wave};

use crate::ir::{FunctionId, GlobalId};
use crate::operator::Dimension;
use std::collections::BTreeSet;

/// All that is known of a function. It has one spec for each interface that its flags or plans can ask
/// for, such as one for a real transform and one for its inverse.
#[derive(Clone, Debug)]
pub(crate) struct Spec {
    pub interface: Interface,
    pub modes: Vec<Mode>,
    pub domain: Domain,
    pub guard: Guard,
    pub facts: Facts,
    /// Settings of the flags that were tried, and that go to the original.
    pub others: Vec<Recipe>,
    /// The settings that the adapter takes. Beside the modes' own, these are those that make the same plan as a mode's.
    pub taken: Vec<Recipe>,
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
        let mut dimensions = BTreeSet::new();
        for argument in self.modes[0].recipe.all_arguments() {
            dimensions.extend(argument.dimension());
        }
        dimensions.remove(&Dimension::Points);
        dimensions.into_iter().collect()
    }

    /// The spec less these sizes, as the function counts them, if it has others.
    pub fn without(&self, lengths: &BTreeSet<usize>) -> Option<Spec> {
        let stays = |points: usize| !lengths.contains(&self.interface.length(points));

        let mut rest = self.clone();
        rest.domain.sizes.retain(|points| stays(*points));
        rest.domain.shapes.retain(|shape| stays(shape.points));
        if let Guard::Compared(states) = &mut rest.guard {
            states.all.retain(|state| stays(state.shape.points));
        }

        if rest.domain.sizes.is_empty() {
            return None;
        }
        Some(rest)
    }

    /// The verified states of its tables, if the guard compares them.
    pub fn states(&self) -> Option<&States> {
        match &self.guard {
            Guard::Compared(states) => Some(states),
            Guard::Nothing | Guard::Sealed(_) => None,
        }
    }

    /// All that the guard's comparisons start from.
    pub fn roots(&self) -> BTreeSet<Root> {
        let mut roots = BTreeSet::new();
        let Some(states) = self.states() else {
            return roots;
        };

        for state in &states.all {
            for span in &state.spans {
                roots.insert(span.place.root);
                roots.extend(span.test.root());
            }
        }
        if let Some((place, _)) = &states.selector {
            roots.insert(place.root);
        }
        roots
    }
}
