//! Decides which functions are examined when, and examines them again until their verdicts agree.

use super::function::{self, Effort, Examination, Verdict};
use super::libraries::Libraries;
use super::{Candidates, Found, Results, ranking, state};
use crate::analysis::candidates::Candidate;
use crate::driver::{Context, Findings};
use crate::harness::probe::Probe;
use crate::ir::FunctionId;
use crate::spec::{Argument, Guard, Spec};
use facc_core::hint::Hint;
use facc_core::parallel;
use facc_core::reason::Reason;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

/// A function with this many parameters that another candidate calls is most likely one pass of a transform.
const MANY_PARAMETERS: usize = 5;

pub(super) struct Experimenter<'c> {
    pub context: &'c Context<'c>,
    pub candidates: &'c Candidates<'c>,
    pub libraries: &'c Libraries,
    /// The candidates that get the full search. The others get a part of its budget.
    pub favourites: Vec<FunctionId>,
    pub results: Results<'c>,
    /// The hints that some of the `results` lack. Those will not be replaced, but are known to be harmless to the others.
    pub lacking: BTreeMap<FunctionId, Vec<Hint>>,
    /// The functions that are examined again with a guard that compares their globals, each with the reason why it
    /// was kept before.
    pub retried: BTreeMap<FunctionId, Reason>,
}

impl<'c> Experimenter<'c> {
    /// Examines the functions in rounds. A function waits for its callers, since it may turn out to be a mere
    /// part of one, and a region waits for the longer regions in its place.
    pub fn examine_in_order(&mut self, mut waiting: Vec<FunctionId>, findings: &mut Findings) {
        let all = self.all_candidates();
        while !waiting.is_empty() {
            let mut ready = waiting.clone();
            ready.retain(|id| !waiting.iter().any(|other| self.must_wait(*id, *other)));
            if ready.is_empty() {
                // The rest call each other in a ring, and so go together.
                ready = waiting.clone();
            }
            waiting.retain(|id| !ready.contains(id));

            let mut round = Vec::new();
            for id in ready {
                if let Some(outer) = self.enclosing_transform(id, findings) {
                    let name = self.context.sources.name(outer);
                    findings.kept.insert(id, Reason::Inner(name.into()));
                } else {
                    round.push(id);
                }
            }
            round.retain(|id| !self.has_better_region(*id, findings));
            self.examine(round, &all, findings);
        }
    }

    /// Gives the full search to the functions that failed a short one, but are declared like a transform.
    pub fn retry_likely_inverses(&mut self, findings: &mut Findings) {
        let all = self.all_candidates();
        let mut likely = Vec::new();
        for &id in &all {
            if !self.favourites.contains(&id)
                && ranking::may_be_inverse(self.context.sources, findings, id)
            {
                likely.push(id);
            }
        }

        for &id in &likely {
            findings.kept.remove(&id);
            self.favourites.push(id);
        }
        self.examine(likely, &all, findings);
    }

    /// Each function was examined as if all other candidates were transforms, which an adapter will replace.
    /// This withdraws what rested on one that is not, until nothing changes.
    pub fn settle(&mut self, findings: &mut Findings) {
        loop {
            // The others may have relied on a function that is dropped here.
            while self.drop_unsafe_state(findings) || self.drop_narrow_callers() {}

            let transforms: Vec<FunctionId> = self.results.keys().copied().collect();
            let mut misled = Vec::new();
            for (id, all) in &self.results {
                if all.iter().any(|found| self.was_misled(found, &transforms)) {
                    misled.push(*id);
                }
            }
            if misled.is_empty() {
                break;
            }
            self.examine(misled, &transforms, findings);
        }

        for (id, reason) in &self.retried {
            if !self.results.contains_key(id) {
                findings.kept.insert(*id, reason.clone());
            }
        }
    }

    /// Examines a function whose state is unsafe again, with a guard that compares its globals.
    fn retry_with_globals(
        &mut self,
        dropped: BTreeMap<FunctionId, Reason>,
        findings: &mut Findings,
    ) {
        let mut again = Vec::new();
        for (id, reason) in dropped {
            let has_last_resort = self.candidates[&id].iter().any(|it| it.is_last_resort);
            let is_mistake = matches!(reason, Reason::Contradicts(..));
            if has_last_resort && !is_mistake && !self.retried.contains_key(&id) {
                self.retried.insert(id, reason);
                findings.kept.remove(&id);
                again.push(id);
            }
        }

        let transforms: Vec<FunctionId> = self.results.keys().chain(&again).copied().collect();
        self.examine(again, &transforms, findings);
    }

    /// The user's hints for a function, and those that it lacks.
    fn hints(&self, id: FunctionId) -> Vec<&Hint> {
        let mut hints: Vec<&Hint> = self.context.hints(id);
        hints.extend(self.lacking.get(&id).into_iter().flatten());
        hints
    }

    /// The candidates of a function that are still worth a try.
    fn interpretations(&self, id: FunctionId) -> &'c [Candidate<'c>] {
        let all = &self.candidates[&id];
        if self.retried.contains_key(&id) {
            &all[all.partition_point(|it| !it.is_last_resort)..]
        } else {
            all
        }
    }

    /// Maps `tasks` on several threads, of which each has a probe of its own.
    pub fn with_probes<Task: Send, Answer: Send>(
        &self,
        tasks: Vec<Task>,
        work: impl Fn(&mut Probe<'c>, Task) -> Answer + Sync,
    ) -> Vec<Answer> {
        let library = self.libraries.instrumented();
        parallel::map_with(self.context.jobs(), tasks, || Probe::new(library), work)
    }

    /// The examination of a function with the user's hints, in which `transforms` count as transforms.
    pub fn examination<'e>(
        &'e self,
        id: FunctionId,
        transforms: &'e [FunctionId],
        effort: Effort,
    ) -> Examination<'c, 'e>
    where
        'c: 'e,
    {
        Examination {
            context: self.context,
            libraries: self.libraries,
            interpretations: self.interpretations(id),
            transforms,
            hints: self.hints(id),
            effort,
        }
    }

    fn all_candidates(&self) -> Vec<FunctionId> {
        self.candidates.keys().copied().collect()
    }

    /// Runs the experiments on these functions, and records the verdicts.
    fn examine(
        &mut self,
        functions: Vec<FunctionId>,
        transforms: &[FunctionId],
        findings: &mut Findings,
    ) {
        let verdicts = self.with_probes(functions, |probe, id| {
            let start = Instant::now();
            let verdict = self
                .examination(id, transforms, self.effort(id, findings))
                .run(probe);

            let name = self.context.sources.name(id);
            self.context
                .request
                .progress("functions", self.candidates.len(), name);
            (id, verdict, start.elapsed().as_secs_f64())
        });

        for (id, verdict, seconds) in verdicts {
            findings.seconds.insert(id, seconds);
            self.record(id, verdict, findings);
        }
    }

    fn record(&mut self, id: FunctionId, verdict: Verdict<'c>, findings: &mut Findings) {
        if let Some(example) = verdict.example {
            findings.examples.insert(id, example);
        }
        if let Some(convention) = verdict.convention {
            findings.conventions.insert(id, convention);
        }
        match verdict.result {
            Ok(found) => {
                self.results.insert(id, found);
            }
            Err(reason) => {
                self.results.remove(&id);
                findings.kept.insert(id, reason);
            }
        }
    }

    fn effort(&self, id: FunctionId, findings: &Findings) -> Effort {
        let has_many_parameters =
            self.candidates[&id][0].signature.parameters.len() >= MANY_PARAMETERS;
        let is_called_as_part = self.candidates.keys().any(|&caller| {
            let is_transform = findings.conventions.contains_key(&caller);
            caller != id && (has_many_parameters || is_transform) && self.calls(caller, id)
        });
        Effort {
            is_part: is_called_as_part || self.context.sources.region(id).is_some(),
            is_one_of_many: !self.favourites.contains(&id),
        }
    }

    fn calls(&self, caller: FunctionId, callee: FunctionId) -> bool {
        let interpretations = &self.candidates[&caller];
        interpretations
            .iter()
            .any(|it| it.effects.calls.contains(&callee))
    }

    /// Whether both are regions, and the first is a longer one in the place of the second. Longer regions
    /// have lower numbers.
    fn covers(&self, first: FunctionId, second: FunctionId) -> bool {
        let sources = self.context.sources;
        let (Some(longer), Some(shorter)) = (sources.region(first), sources.region(second)) else {
            return false;
        };
        first < second
            && sources.unit_of(first) == sources.unit_of(second)
            && longer.overlaps(shorter)
    }

    fn must_wait(&self, id: FunctionId, other: FunctionId) -> bool {
        self.calls(other, id) && !self.calls(id, other) || self.covers(other, id)
    }

    /// Whether a longer region in the same place has turned out to be the transform.
    fn has_better_region(&self, id: FunctionId, findings: &Findings) -> bool {
        self.candidates.keys().any(|other| {
            let is_transform = self.results.contains_key(other)
                || matches!(
                    findings.kept.get(other),
                    Some(Reason::Region | Reason::AsFast)
                );
            is_transform && self.covers(*other, id)
        })
    }

    /// If every path to a function leads through a transform that leaves it nothing to gain, the first of those.
    fn enclosing_transform(&self, id: FunctionId, findings: &Findings) -> Option<FunctionId> {
        let mut enclosing: Vec<FunctionId> = findings.conventions.keys().copied().collect();
        enclosing.retain(|transform| self.hides_its_callees(*transform, findings));

        let entries = self
            .context
            .sources
            .uses
            .entries(BTreeSet::from([id]), &enclosing);
        if !entries.iter().all(|entry| enclosing.contains(entry)) {
            return None;
        }
        entries.first().copied()
    }

    fn hides_its_callees(&self, transform: FunctionId, findings: &Findings) -> bool {
        if let Some(all) = self.results.get(&transform)
            && replaces_all_calls(&all[0].specs[0])
        {
            return true;
        }

        // Without `.everywhere()`, a call from C never gets to an adapter, whatever becomes of the caller.
        let is_public = self.context.sources.signatures[&transform].public;
        is_public && !self.context.request.config.everywhere
            || findings.kept.get(&transform) == Some(&Reason::AsFast)
    }

    /// Drops the transforms whose state can change a result. Tells whether there were any.
    fn drop_unsafe_state(&mut self, findings: &mut Findings) -> bool {
        let mut stateful: Vec<&Found> = self.results.values().flatten().collect();
        stateful.retain(|found| found.keeps_state());
        let verdicts = self.with_probes(stateful, |probe, found| {
            let hints = self.hints(found.id());
            let verdict = state::check(self.context.sources, probe, found, &self.results, &hints);
            (found.id(), verdict)
        });
        let mut dropped = BTreeMap::new();
        for (id, verdict) in verdicts {
            if let Err(reason) = verdict {
                self.results.remove(&id);
                findings.kept.insert(id, reason.clone());
                dropped.insert(id, reason);
            }
        }

        let has_dropped = !dropped.is_empty();
        dropped.retain(|id, _| !self.lacking.contains_key(id));
        self.retry_with_globals(dropped, findings);
        has_dropped
    }

    /// A guard that compares a cache refuses each call at another size than the cache is for, and a refused call does
    /// not reach the guards inside it. So such a function gives way to a transform that it calls.
    fn drop_narrow_callers(&mut self) -> bool {
        if !self.context.request.config.everywhere {
            return false;
        }
        let is_narrow = |id: &FunctionId| self.results[id][0].candidate.is_last_resort;
        let (mut narrow, others): (Vec<FunctionId>, Vec<FunctionId>) =
            self.results.keys().copied().partition(is_narrow);
        narrow.retain(|id| others.iter().any(|other| self.calls(*id, *other)));

        for id in &narrow {
            self.results.remove(id);
            let problem = "it would refuse calls that a transform inside it can take";
            self.retried
                .entry(*id)
                .or_insert(Reason::Plan(problem.into()));
        }
        !narrow.is_empty()
    }

    /// Whether the experiments took something for granted that does not hold of these `transforms`.
    fn was_misled(&self, found: &Found, transforms: &[FunctionId]) -> bool {
        let is_sealed = found
            .specs
            .iter()
            .any(|it| matches!(it.guard, Guard::Sealed(_)));
        if !is_sealed && !found.candidate.writes_context() {
            return false;
        }
        let hints = self.hints(found.id());
        function::trust(self.context.sources, found.candidate, transforms, &hints) != found.trust
    }
}

/// With state or flags, some calls still run the original, and those may gain from what it calls.
fn replaces_all_calls(spec: &Spec) -> bool {
    !spec.stateful && !spec.modes[0].recipe.arguments.iter().any(Argument::is_flag)
}
