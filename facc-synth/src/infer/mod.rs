//! Finds by experiment what a candidate computes, and for which calls.
//!
//! `roles` guesses which argument is the length; `fit`, `layout`, `real` and `order` fit a DFT to one
//! call, and `kind` and `window` one of its relatives; `shapes` looks for strides and rows; and `modes` does so for every setting of the flags. That
//! gives a `Hypothesis`. Then `scratch`, `linear`, `headroom`, `domain` and `precision` test it in earnest, and `worth` drops
//! what would not gain. `guard` learns how to check its plans and tables: by `plans` and `seal`, or by `states` and
//! `patterns`. `history` tests functions that keep private state.

mod domain;
mod example;
#[path = "search/fit.rs"]
mod fit;
#[path = "guard/footprint.rs"]
mod footprint;
mod guard;
#[path = "dft/headroom.rs"]
mod headroom;
mod history;
#[path = "dft/relative.rs"]
mod kind;
#[path = "dft/complex.rs"]
mod layout;
mod linear;
#[path = "search/modes.rs"]
mod modes;
#[path = "dft/order.rs"]
mod order;
#[path = "guard/patterns/mod.rs"]
mod patterns;
#[path = "guard/plans.rs"]
mod plans;
mod precision;
mod profitability;
#[path = "dft/packing.rs"]
mod real;
#[path = "search/roles.rs"]
mod roles;
mod scratch;
#[path = "guard/seal.rs"]
mod seal;
#[path = "search/shapes.rs"]
mod shapes;
#[path = "guard/states.rs"]
mod states;
#[path = "dft/window.rs"]
mod window;

pub(crate) use headroom::loudest;
pub(crate) use history::{check_history, check_sharing, sharers};
pub(crate) use precision::{LEAST_ORDINARY_ERROR, offset_error, with_offset};

use crate::analysis::candidates::Candidate;
use crate::analysis::sources::Sources;
use crate::harness::experiment;
use crate::harness::experiment::{Look, Outcome, TestCase};
use crate::harness::probe::{Entry, Library, Probe};
use crate::ir::Region;
use crate::operator::ROUNDING;
use crate::operator::Shape;
use crate::spec::{Interface, Mode, Place, Recipe, Role, Root, Spec};
use facc_core::hint::Hint;
use facc_core::reason::{Failure, Reason};

/// What the rest of the library lets a guard take for granted.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Trust {
    /// Whether only its constructors write to the plan.
    pub sealed: bool,
    /// The roots behind which samples may be left.
    pub private: Vec<Root>,
}

/// A candidate, and the means to run it.
pub(crate) struct Inference<'a, 'l> {
    pub probe: &'a mut Probe<'l>,
    /// Gives the library whose accesses are traced, which is built when it is first needed.
    pub traced: &'a dyn Fn() -> Result<&'l Library, Reason>,
    pub sources: &'a Sources<'a>,
    pub candidate: &'a Candidate<'a>,
    pub trust: &'a Trust,
    pub hints: &'a [&'a Hint],
    /// The ports of a region's arrays that nothing reads afterwards.
    pub spare: &'a [usize],
    /// The sizes that the user named or the sources pass, and the first kind alone, which are worth any wait.
    pub named: &'a [usize],
    pub asked: &'a [usize],
    /// Set for a board, which has no first-call check: where the sweep of sizes ends.
    pub longest_on_board: Option<usize>,
    /// How many calls were tried in search of a DFT, under any reading of the function.
    pub trials: &'a mut usize,
    /// The first call that was seen to give a wrong result, in words.
    pub example: &'a mut Option<String>,
    /// Whether it is most likely a few butterflies of another transform, and so is not searched for long.
    pub is_part: bool,
    /// Whether a large library's time must be shared among its candidates.
    pub is_one_of_many: bool,
    /// Whether this reading has shown a DFT yet.
    pub has_found: bool,
}

/// A DFT, as it was seen at one or two sizes.
#[derive(Clone)]
pub(crate) struct Hypothesis {
    pub interface: Interface,
    pub modes: Vec<Mode>,
    pub points: usize,
    second: Option<usize>,
    /// One for each setup.
    guesses: Vec<roles::Guess>,
    /// Settings of the flags that gave no DFT of this kind, and whether all were tried.
    others: Vec<Recipe>,
    complete: bool,
    /// The most steps that a call or a constructor took at `points`.
    steps: u64,
}

impl Hypothesis {
    fn new(first: &fit::Fit, second: Option<usize>) -> Hypothesis {
        let (modes, guesses, others) = Default::default();
        Hypothesis {
            interface: first.interface.clone(),
            modes,
            points: first.points,
            second,
            guesses,
            others,
            complete: true,
            steps: first.steps,
        }
    }

    /// Whether some setting of the flags may be a transform of another kind.
    pub fn has_others(&self) -> bool {
        !self.others.is_empty()
    }
}

impl Inference<'_, '_> {
    fn entry(&self) -> Entry {
        Entry::Function(self.candidate.callee.id)
    }

    fn region(&self) -> Option<&Region> {
        self.candidate.signature.region.as_ref()
    }

    /// Enough steps for any algorithm up to the quadratic one.
    fn budget(&self, hypothesis: &Hypothesis, shape: &Shape) -> u64 {
        let cells = |shape: &Shape| (shape.prepared.unwrap_or(shape.points) * shape.rows) as f64;
        let growth = (cells(shape) / cells(&hypothesis.interface.plain(hypothesis.points)))
            .max(1.0)
            .powi(2);
        let most = if self
            .asked
            .contains(&hypothesis.interface.length(shape.points))
        {
            4e9
        } else {
            4e7
        };
        (2e5 + 20.0 * hypothesis.steps as f64 * growth).min(most) as u64
    }

    fn test_case<'d>(
        &self,
        hypothesis: &'d Hypothesis,
        mode: &'d Mode,
        shape: Shape,
        seed: u64,
    ) -> TestCase<'d> {
        TestCase::new(
            self.entry(),
            &hypothesis.interface,
            mode,
            shape,
            seed,
            self.budget(hypothesis, &shape),
        )
    }

    /// Runs the shots in one process. Gives each one's reading and its distance from the true transform,
    /// or the first thing that went wrong. For fixed point, `ROUNDING` stands for the last bits that are allowed.
    fn measure(
        &mut self,
        test_cases: &[TestCase],
    ) -> Result<Result<Vec<(Outcome, f64)>, Failure>, Reason> {
        let mut measured = Vec::new();
        for (test_case, outcome) in test_cases
            .iter()
            .zip(experiment::run_cases(self.probe, test_cases)?)
        {
            let outcome = match outcome {
                Err(failure)
                | Ok(Outcome {
                    fault: Some(failure),
                    ..
                }) => return Ok(Err(failure)),
                Ok(outcome) => outcome,
            };
            let (operator, extent) = (&test_case.mode.operator, test_case.extent());
            let error = if test_case.interface.is_fixed_point() {
                let (worst, allowed) =
                    operator.last_bits(self.probe, &test_case.input, &outcome.output, extent)?;
                ROUNDING * worst / allowed
            } else {
                operator.error(self.probe, &test_case.input, &outcome.output, extent)?
            };
            measured.push((outcome, error));
        }
        Ok(Ok(measured))
    }

    /// Learns the order and the window of a mode at a size.
    fn learn_tables(
        &mut self,
        hypothesis: &mut Hypothesis,
        index: usize,
        points: usize,
    ) -> Result<Result<(), Failure>, Reason> {
        let mut mode = hypothesis.modes[index].clone();
        let measured = window::measure(self, hypothesis, &mut mode, points)?;
        hypothesis.modes[index] = mode;
        Ok(measured.and(order::measure(self, hypothesis, index, points)?))
    }

    /// The first look: is it a DFT at all, with flags other than these?
    pub fn discover(&mut self, explained: &[Recipe]) -> Result<Hypothesis, Reason> {
        modes::discover(self, explained)
    }

    /// What a real transform does at odd lengths.
    pub fn discover_odd(&mut self, even: &Hypothesis) -> Result<Option<Hypothesis>, Reason> {
        modes::odd(self, even)
    }

    /// Everything else that can be learnt from this function alone.
    pub fn establish(
        &mut self,
        mut hypothesis: Hypothesis,
        hints: &[&Hint],
    ) -> Result<Spec, Reason> {
        if profitability::is_as_fast(self, &hypothesis)? {
            return Err(Reason::AsFast);
        }
        scratch::check(self, &hypothesis, hints)?;
        if hypothesis.modes[0].recipe.is_fixed()
            && !profitability::gains(self, &hypothesis, hypothesis.points, hypothesis.steps)
        {
            return Err(Reason::NoSizes);
        }
        let is_plain = self.candidate.roots.is_empty() || self.trust.sealed;
        if !is_plain {
            states::drop_equivalent_modes(self, &mut hypothesis, hints)?;
        }
        let (error, range) = linear::check(self, &mut hypothesis)?;
        let checkable = is_plain && guard::can_try(self, &hypothesis);
        let cuts = guard::cuts(self, &hypothesis)?;
        let mut domain = domain::explore(self, &mut hypothesis, error, range, checkable, &cuts)?;
        domain.precise = precision::find(self, &hypothesis, &domain)?;
        domain.is_precise_elsewhere = precision::may_be_precise(self, &hypothesis);
        let mut wrong = domain
            .failures
            .iter()
            .filter(|(_, (_, failure))| matches!(failure, Failure::Wrong | Failure::Inexact));
        if let Some((points, (mode, _))) = wrong.next().filter(|(points, _)| **points <= 4096) {
            self.find_example(&hypothesis, *mode, *points);
        }
        let guard::Learnt {
            domain,
            guard,
            facts,
            scratch_roots,
        } = guard::learn(self, &mut hypothesis, domain, hints)?;

        let recipe = Recipe {
            arguments: Vec::new(),
            setup: Vec::new(),
            global: false,
        };
        let looks: Vec<Look> = self
            .candidate
            .guarded
            .iter()
            .map(|(id, bytes)| Look::Bytes(Place::of(Root::Global(*id)), *bytes))
            .collect();
        let seen = if looks.is_empty() {
            Vec::new()
        } else {
            experiment::inspect(self.probe, &recipe, &Shape::line(1), 0, &looks)?
        };
        if !seen.iter().map(|seen| seen.bytes.len()).eq(self
            .candidate
            .guarded
            .iter()
            .map(|(_, bytes)| *bytes))
        {
            return Err(Reason::Probe("a global cannot be read".into()));
        }
        let effects = &self.candidate.effects;
        Ok(Spec {
            guarded: self
                .candidate
                .guarded
                .iter()
                .zip(seen)
                .map(|((id, _), seen)| (*id, seen.bytes))
                .collect(),
            stateful: self.candidate.private_writes().next().is_some(),
            writes_tables: self.candidate.writes_context(),
            maybe_nonlinear: effects.maybe_nonlinear
                && hypothesis.interface.input_scalar().is_float(),
            callees: effects.calls.clone(),
            compares_arrays: effects.compares_arrays,
            alignments: self.alignments(&hypothesis.interface),
            others: hypothesis.others,
            facts,
            scratch_roots,
            interface: hypothesis.interface,
            modes: hypothesis.modes,
            domain,
            guard,
        })
    }

    fn find_example(&mut self, hypothesis: &Hypothesis, mode: usize, points: usize) {
        if self.example.is_none() {
            *self.example = example::counterexample(self, hypothesis, mode, points);
        }
    }

    /// The plans, tables and structs that the code wants better aligned than their type is.
    fn alignments(&self, interface: &Interface) -> Vec<(usize, u64)> {
        let mut found = Vec::new();
        for (index, port) in interface
            .ports
            .iter()
            .enumerate()
            .filter(|(_, it)| matches!(it.role, Role::Made | Role::Record(_)))
        {
            let Some(pointee) = port.slot.kind.pointee() else {
                continue;
            };
            let natural = if pointee.align == 0 {
                pointee.width
            } else {
                pointee.align
            };
            let wanted = self.candidate.effects.inputs[index].alignment;
            found.extend((wanted > natural as u64).then_some((index, wanted)));
        }
        found
    }
}
