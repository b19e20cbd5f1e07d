//! Finds by experiment what a candidate computes, and for which calls.
//!
//! `roles` guesses which argument is the length, `layout` and `real` fit a DFT to one call, and
//! `modes` does so for every setting of the flags: that gives a `Draft`. Then `linear` and `domain` test it in
//! earnest, `plans` learns how to read a plan, and `history` tests functions that keep state.

mod domain;
mod history;
mod layout;
mod linear;
mod modes;
mod plans;
mod real;
mod roles;

pub(crate) use history::{Sharers, check_history, sharers};

use crate::experiment::{self, Reading, Samples, Shot};
use crate::hint::{Claim, Hint};
use crate::probe::{Call, Entry, Probe};
use crate::reason::{Failure, Reason};
use crate::screen::Candidate;
use crate::spec::{Frame, Mode, Recipe, Spec};

/// A candidate, and the means to run it.
pub(crate) struct Lab<'a, 'l> {
    pub probe: &'a mut Probe<'l>,
    pub candidate: &'a Candidate<'a>,
    /// The sizes that the user named.
    pub named: &'a [usize],
}

/// A DFT, as it was seen at one or two sizes.
#[derive(Clone)]
pub(crate) struct Draft {
    pub frame: Frame,
    pub modes: Vec<Mode>,
    /// Settings of the flags that gave no DFT.
    others: Vec<Recipe>,
    pub points: usize,
    second: Option<usize>,
    /// The most steps that a call or a constructor took at `points`.
    steps: u64,
}

impl Draft {
    /// Enough steps for any algorithm up to the quadratic one.
    fn budget(&self, points: usize, named: bool) -> u64 {
        let growth = (points as f64 / self.points as f64).max(1.0).powi(2);
        let most = if named { 4e9 } else { 4e7 };
        (2e5 + 20.0 * self.steps as f64 * growth).min(most) as u64
    }
}

impl Lab<'_, '_> {
    fn entry(&self) -> Entry {
        Entry::Function(self.candidate.callee.id)
    }

    fn shot<'d>(&self, draft: &'d Draft, mode: &'d Mode, input: Samples) -> Shot<'d> {
        let shot = Shot::new(self.entry(), &draft.frame, mode, input, 0);
        Shot { budget: draft.budget(shot.points(), self.named.contains(&draft.frame.length(shot.points()))), ..shot }
    }

    /// Runs the shots in one process. Gives each one's reading and its distance from the true
    /// transform, or the first thing that went wrong.
    fn measure(&mut self, shots: &[Shot]) -> Result<Result<Vec<(Reading, f64)>, Failure>, Reason> {
        let mut measured = Vec::new();
        for (shot, reading) in shots.iter().zip(experiment::fire(self.probe, shots)?) {
            let reading = match reading {
                Err(failure) | Ok(Reading { fault: Some(failure), .. }) => return Ok(Err(failure)),
                Ok(reading) => reading,
            };
            let error =
                experiment::error(self.probe, &shot.mode.transform, &shot.input, &reading.output, shot.points())?;
            measured.push((reading, error));
        }
        Ok(Ok(measured))
    }

    /// The first look: is it a DFT at all?
    pub fn discover(&mut self) -> Result<Draft, Reason> {
        modes::discover(self)
    }

    /// Everything else that can be learnt from this function alone.
    pub fn establish(&mut self, mut draft: Draft, hints: &[&Hint]) -> Result<Spec, Reason> {
        self.check_scratch(&draft.frame, hints)?;
        let (error, range) = linear::check(self, &mut draft)?;
        let mut plans = plans::Samples::default();
        let domain = domain::explore(self, &draft, error, range, &mut plans)?;
        let plan_length = plans::learn(self, &mut draft, &plans)?;
        let mut guarded = Vec::new();
        for &(global, peek) in &self.candidate.guarded {
            let outcome = self.probe.run(&[Call { peek, ..Call::new(Entry::Global(global), Vec::new(), 1000) }])?;
            let seen = outcome
                .observations
                .into_iter()
                .next()
                .ok_or_else(|| Reason::Probe("a global cannot be read".into()))?;
            guarded.push((global, seen.block));
        }
        let stateful = !self.candidate.effects.writes.is_empty();
        let callees = self.candidate.effects.calls.clone();
        Ok(Spec { frame: draft.frame, modes: draft.modes, domain, plan_length, guarded, stateful, callees })
    }

    /// Scratch in a parameter needs a hint, and a hint needs scratch.
    fn check_scratch(&self, frame: &Frame, hints: &[&Hint]) -> Result<(), Reason> {
        let signature = self.candidate.callee.signature;
        let mut missing = Vec::new();
        for (index, array) in frame.arrays.iter().enumerate() {
            let Some(slot) = array.parameter.map(|parameter| &signature.parameters[parameter]) else { continue };
            let hint = Hint::new(&signature.name, Claim::Scratch, &slot.name);
            match (hints.contains(&&hint), array.scratch) {
                (true, false) => {
                    let role = if frame.output.uses(index) {
                        "it holds the result"
                    } else {
                        "the function never writes to it"
                    };
                    return Err(Reason::Contradicts(hint, format!("is contradicted by the experiments: {role}")));
                }
                (false, true) => missing.push(hint),
                _ => {}
            }
        }
        if missing.is_empty() { Ok(()) } else { Err(Reason::Scratch(missing)) }
    }
}
