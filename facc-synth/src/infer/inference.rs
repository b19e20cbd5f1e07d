//! The candidate under test, and the ways of running it that all stages share.

use super::{Hypothesis, Tested, recogniser};
use crate::analysis::candidates::Candidate;
use crate::analysis::sources::Sources;
use crate::harness::experiment::{self, Outcome, TestCase};
use crate::harness::probe::{Entry, Library, Probe};
use crate::ir::Region;
use crate::operator::{ROUNDING, Shape};
use crate::spec::{Mode, Root};
use facc_core::hint::Hint;
use facc_core::reason::Reason;

/// What the rest of the library lets a guard take for granted.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Trust {
    /// Whether only its constructors write to the plan.
    pub sealed: bool,
    /// The roots behind which samples may be left.
    pub private: Vec<Root>,
    /// The vectors in other roots in which samples may be left, each with its offset.
    pub enclosed: Vec<(Root, usize)>,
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
    /// The lengths that the user named or that the sources pass.
    pub named: &'a [usize],
    /// The lengths that the user named or that are known to be in use. Experiments on them may take long.
    pub asked: &'a [usize],
    /// Where the sweep of sizes ends on a board, which has no first-call check.
    pub longest_on_board: Option<usize>,
    /// How many calls the search has tried, under any interpretation of the function.
    pub trials: &'a mut usize,
    /// The first call that was seen to give a wrong result, in words.
    pub example: &'a mut Option<String>,
    /// Whether it is most likely a few butterflies of another transform, and so is not searched for long.
    pub is_part: bool,
    /// Whether a large library's time must be shared among its candidates.
    pub is_one_of_many: bool,
    /// Whether an operator has been recognised under this interpretation yet.
    pub has_found: bool,
    /// Whether one of two or three dimensions has.
    pub has_found_grid: bool,
}

/// A call that behaved, and how far its result is from the true one.
pub(super) struct Measurement {
    pub outcome: Outcome,
    /// For fixed point, `ROUNDING` stands for as many last bits as are allowed.
    pub error: f64,
}

pub(super) fn worst_error(measurements: &[Measurement]) -> f64 {
    let mut worst = 0f64;
    for measurement in measurements {
        worst = worst.max(measurement.error);
    }
    worst
}

impl Inference<'_, '_> {
    pub(super) fn entry(&self) -> Entry {
        Entry::Function(self.candidate.callee.id)
    }

    pub(super) fn region(&self) -> Option<&Region> {
        self.candidate.signature.region.as_ref()
    }

    /// The one size that a region's host runs it at, if it has only one.
    pub(super) fn region_size(&self) -> Option<usize> {
        self.region()?.size
    }

    /// Whether the function has plans or tables that others than its constructors can write.
    pub(super) fn must_compare_tables(&self) -> bool {
        !self.candidate.roots.is_empty() && !self.trust.sealed
    }

    /// Enough steps for any algorithm up to the quadratic one.
    pub(super) fn budget(&self, hypothesis: &Hypothesis, shape: &Shape) -> u64 {
        let growth = (cells(shape) / cells(&hypothesis.shape())).max(1.0).powi(2);
        let length = hypothesis.interface.length(shape.points);
        let most = if self.asked.contains(&length) {
            4e9
        } else {
            4e7
        };
        (2e5 + 20.0 * hypothesis.steps as f64 * growth).min(most) as u64
    }

    /// A call on the noise that `seed` gives.
    pub(super) fn test_case<'h>(
        &self,
        hypothesis: &'h Hypothesis,
        mode: &'h Mode,
        shape: Shape,
        seed: u64,
    ) -> TestCase<'h> {
        let budget = self.budget(hypothesis, &shape);
        TestCase::new(
            self.entry(),
            &hypothesis.interface,
            mode,
            shape,
            seed,
            budget,
        )
    }

    /// Runs one test case in a process of its own. The outcome's fault is left to the caller.
    pub(super) fn run(&mut self, test_case: &TestCase) -> Tested<Outcome> {
        let mut outcomes = experiment::run_cases(self.probe, std::slice::from_ref(test_case))?;
        Ok(outcomes.remove(0))
    }

    /// Runs the test cases together and measures each, or gives the first thing that went wrong.
    pub(super) fn measure(&mut self, test_cases: &[TestCase]) -> Tested<Vec<Measurement>> {
        let outcomes = experiment::run_cases(self.probe, test_cases)?;

        let mut measurements = Vec::new();
        for (test_case, outcome) in test_cases.iter().zip(outcomes) {
            let outcome = match outcome {
                Ok(outcome) => outcome,
                Err(failure) => return Ok(Err(failure)),
            };
            if let Some(fault) = outcome.fault {
                return Ok(Err(fault));
            }

            let error = self.error(test_case, &outcome.output)?;
            measurements.push(Measurement { outcome, error });
        }
        Ok(Ok(measurements))
    }

    /// Whether all the test cases behave, with no larger error than `tolerance`.
    pub(super) fn passes(
        &mut self,
        test_cases: &[TestCase],
        tolerance: f64,
    ) -> Result<bool, Reason> {
        match self.measure(test_cases)? {
            Ok(measurements) => Ok(measurements.iter().all(|it| it.error <= tolerance)),
            Err(_) => Ok(false),
        }
    }

    fn error(&mut self, test_case: &TestCase, output: &[f64]) -> Result<f64, Reason> {
        let operator = &test_case.mode.operator;
        let extent = test_case.extent();
        if !test_case.interface.is_fixed_point() {
            return operator.error(self.probe, &test_case.input, output, extent);
        }

        let (worst, allowed) = operator.last_bits(self.probe, &test_case.input, output, extent)?;
        Ok(ROUNDING * worst / allowed)
    }

    /// Has [`recogniser::learn_tables`] prepare one of the hypothesis's modes for a size.
    pub(super) fn learn_tables(
        &mut self,
        hypothesis: &mut Hypothesis,
        index: usize,
        points: usize,
    ) -> Tested<()> {
        let mut mode = hypothesis.modes[index].clone();
        let learnt = recogniser::learn_tables(self, hypothesis, &mut mode, points)?;
        hypothesis.modes[index] = mode;
        Ok(learnt)
    }
}

/// How many samples the call, or the setup before it, works on.
fn cells(shape: &Shape) -> f64 {
    (shape.prepared.unwrap_or(shape.points) * shape.all_rows()) as f64
}
