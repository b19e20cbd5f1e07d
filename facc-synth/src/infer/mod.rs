//! Finds by experiment what a candidate computes, and for which calls.
//!
//! 1. [`Inference::discover`] has [`search`] try ways of calling the function until one call is recognised
//!    as an operator. That gives a [`Hypothesis`], which has been seen to hold at one or two sizes.
//! 2. [`Inference::establish`] tests the hypothesis in earnest and turns it into a [`Spec`].
//! 3. [`history`] tests the functions that keep state between calls, once all their specs are known.
//!
//! These stages are the same for every operator. What they need to know of one, they ask [`recogniser`].

mod dft;
mod domain;
mod evidence;
mod example;
mod gain;
mod guard;
mod history;
mod hypothesis;
mod inference;
mod linear;
mod precision;
mod profitability;
mod recogniser;
mod scratch;
mod search;
mod twins;

pub(crate) use history::{
    Scratch, check_history, check_leftovers, check_sharing, other_flags, sharers,
};
pub(crate) use hypothesis::Hypothesis;
pub(crate) use inference::{Inference, Trust};
pub(crate) use precision::{LEAST_ORDINARY_ERROR, offset_error, with_offset};
pub(crate) use recogniser::loudest;

use crate::spec::{Recipe, Spec};
use facc_core::hint::Hint;
use facc_core::reason::{Failure, Reason};

/// The result of an experiment. The outer error means that it could not be made, and the inner one that
/// the function under test failed it.
type Tested<T> = Result<Result<T, Failure>, Reason>;

impl Inference<'_, '_> {
    /// Finds an operator that the function computes with other flags than those of the `explained` recipes.
    pub fn discover(&mut self, explained: &[Recipe]) -> Result<Hypothesis, Reason> {
        search::discover(self, explained)
    }

    /// Finds what a real transform does at odd lengths.
    pub fn discover_odd(&mut self, even: &Hypothesis) -> Result<Option<Hypothesis>, Reason> {
        search::discover_odd(self, even)
    }

    /// Learns everything else that can be learnt from this function alone.
    pub fn establish(
        &mut self,
        mut hypothesis: Hypothesis,
        hints: &[&Hint],
    ) -> Result<Spec, Reason> {
        twins::find(self, &mut hypothesis, hints)?;

        // The cheap reasons to keep the function come first.
        if profitability::is_as_fast(self, &hypothesis)? {
            return Err(Reason::AsFast);
        }
        match scratch::check(self, &hypothesis, hints) {
            // Some modes may leave that array alone.
            Err(Reason::SecondResult(_) | Reason::Scratch(_))
                if scratch::keep_clean_modes(self, &mut hypothesis, hints)? =>
            {
                scratch::check(self, &hypothesis, hints)?
            }
            verdict => verdict?,
        }
        if hypothesis.is_fixed()
            && !profitability::gains(self, &hypothesis, hypothesis.points, hypothesis.steps)
        {
            return Err(Reason::NoSizes);
        }

        // Which modes are right? One that is only nearly so must go first, or it could stand for an exact one.
        gain::generalise(self, &mut hypothesis)?;
        let accuracy = linear::check(self, &mut hypothesis)?;
        let taken = hypothesis.recipes();
        if self.must_compare_tables() {
            guard::drop_equivalent_modes(self, &mut hypothesis, hints)?;
        }

        // At which sizes, and how accurately?
        let untried = domain::Untried {
            can_be_checked: !self.must_compare_tables() && guard::can_check(self, &hypothesis),
            cuts: guard::cuts(self, &hypothesis)?,
        };
        let mut domain = domain::explore(self, &mut hypothesis, accuracy, &untried)?;
        domain.precise = precision::find(self, &hypothesis, &domain)?;
        domain.is_precise_elsewhere = precision::may_be_precise(self, &hypothesis);
        example::note_first_wrong_size(self, &hypothesis, &domain);

        // How does the adapter know such a call when it sees one?
        let learnt = guard::learn(self, &mut hypothesis, domain, hints)?;
        self.spec(hypothesis, taken, learnt)
    }

    /// Joins what the experiments found with what the analysis of the code says.
    fn spec(
        &mut self,
        hypothesis: Hypothesis,
        taken: Vec<Recipe>,
        learnt: guard::Learnt,
    ) -> Result<Spec, Reason> {
        let candidate = self.candidate;
        let effects = &candidate.effects;
        let has_float_input = hypothesis.interface.input_scalar().is_float();

        Ok(Spec {
            guarded: guard::read_globals(self)?,
            alignments: guard::alignments(candidate, &hypothesis.interface),
            stateful: candidate.private_writes().next().is_some(),
            writes_tables: candidate.writes_context(),
            maybe_nonlinear: effects.maybe_nonlinear && has_float_input,
            callees: effects.calls.clone(),
            compares_arrays: effects.compares_arrays,
            interface: hypothesis.interface,
            modes: hypothesis.modes,
            others: hypothesis.others,
            taken,
            domain: learnt.domain,
            guard: learnt.guard,
            facts: learnt.facts,
            scratch_roots: learnt.scratch_roots,
        })
    }
}
