//! Screens every function, and experiments on those that pass.

use super::infer_function::{Found, Standing};
use super::libraries::Exposed;
use super::state::Results;
use super::{Context, Findings, infer_function, libraries, offers, ranking, state};
use crate::analysis::candidates;
use crate::analysis::candidates::{Candidate, Constructors};
use crate::harness::probe::{Library, Probe};
use crate::ir::FunctionId;
use crate::spec::{Argument, Guard, Spec};
use facc_core::hint::Hint;
use facc_core::parallel;
use facc_core::reason::Reason;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;
use std::time::Instant;

pub(super) type Specs = BTreeMap<FunctionId, Vec<Spec>>;
type Candidates<'s> = BTreeMap<FunctionId, Vec<Candidate<'s>>>;

/// Gives the specs that an adapter may be built on. Every other one of `functions` ends up in `findings.kept`.
pub(super) fn infer_library(
    context: &Context,
    findings: &mut Findings,
    functions: Vec<FunctionId>,
) -> Specs {
    if functions.is_empty() {
        return Specs::new();
    }
    let (request, sources) = (context.request, context.sources);
    let (constructors, mut candidates) = (Constructors::new(sources), Candidates::new());
    // In a list of C files each function is screened, so that the report can say more of it.
    let is_suspect = |id: &FunctionId| {
        let (unit, signature) = (sources.unit_of(*id), sources.signatures[id]);
        signature.region.is_some()
            || request.lists_files() && !sources.units[unit].is_cpp
            || context.parts[unit].suspects.contains(&signature.symbol)
    };
    let screen = |id: FunctionId| match is_suspect(&id) {
        true => (
            id,
            candidates::find(
                sources,
                &constructors,
                id,
                &context.hints(id),
                request.config.fixed_point,
            ),
        ),
        false => (id, Err(Reason::Unlikely)),
    };
    for (id, screened) in parallel::map(request.environment.jobs, functions, screen) {
        match screened {
            Ok(interpretations) => drop(candidates.insert(id, interpretations)),
            Err(reason) => drop(findings.kept.insert(id, reason)),
        }
    }
    let order = ranking::rank(context, candidates.keys().copied().collect());
    let favourites = ranking::favourites(context, &order);
    findings.skipped += candidates.len() - order.len();
    findings.kept.extend(
        candidates
            .keys()
            .filter(|id| !order.contains(id))
            .map(|id| (*id, Reason::Skipped)),
    );
    candidates.retain(|id, _| order.contains(id));
    let constructors = candidates
        .values()
        .flatten()
        .flat_map(|it| &it.setups)
        .flat_map(|it| &it.constructors)
        .map(|it| it.id);
    findings
        .run
        .extend(constructors.chain(candidates.keys().copied()));
    let Some((library, exposed)) = build(context, &mut candidates, findings) else {
        return Specs::new();
    };
    let traced = OnceLock::new();
    let traced = || {
        traced
            .get_or_init(|| exposed.library(context, true))
            .as_ref()
            .map_err(|faults| faults[0].1.clone())
    };
    let bench = Bench {
        context,
        candidates: &candidates,
        favourites: &favourites,
        library: &library,
        traced: &traced,
    };
    let mut results = Results::new();
    bench.in_order(
        order
            .into_iter()
            .filter(|id| candidates.contains_key(id))
            .collect(),
        &mut results,
        findings,
    );
    let same_signature = ranking::same_signature(
        context,
        candidates
            .keys()
            .copied()
            .filter(|id| !favourites.contains(id)),
        findings,
    );
    findings.kept.retain(|id, _| !same_signature.contains(id));
    let favourites = [&favourites[..], &same_signature].concat();
    let bench = Bench {
        favourites: &favourites,
        ..bench
    };
    bench.round(
        same_signature,
        &Vec::from_iter(candidates.keys().copied()),
        &mut results,
        findings,
    );
    loop {
        while bench.check_states(&mut results, findings) {}
        // Each function took the others for transforms. One that was wrong to is examined again.
        let transforms: Vec<FunctionId> = results.keys().copied().collect();
        let relies = |found: &Found| {
            found.candidate.writes_context()
                || found
                    .specs
                    .iter()
                    .any(|spec| matches!(spec.guard, Guard::Sealed(_)))
        };
        let is_misled = |found: &Found| {
            let hints = context.hints(found.candidate.callee.id);
            relies(found)
                && infer_function::trust(context, found.candidate, &transforms, &hints)
                    != found.trust
        };
        let misled: Vec<FunctionId> = results
            .iter()
            .filter(|(_, all)| all.iter().any(is_misled))
            .map(|(id, _)| *id)
            .collect();
        if misled.is_empty() {
            bench.try_offers(&results, findings);
            return results
                .into_iter()
                .map(|(id, all)| (id, all.into_iter().flat_map(|found| found.specs).collect()))
                .collect();
        }
        bench.round(misled, &transforms, &mut results, findings);
    }
}

/// The library for the experiments. The candidates that need a unit which cannot be in it are dropped. `None` if all are.
fn build(
    context: &Context,
    candidates: &mut Candidates,
    findings: &mut Findings,
) -> Option<(Library, Exposed)> {
    while !candidates.is_empty() {
        let exposed = libraries::expose(context, &Vec::from_iter(candidates.values().flatten()));
        let built = exposed.and_then(|exposed| {
            let hazards = exposed.load_hazards(context);
            if hazards.is_empty() {
                Ok((exposed.library(context, false)?, exposed))
            } else {
                Err(hazards)
            }
        });
        let faults = match built {
            Ok(built) => return Some(built),
            Err(faults) => faults,
        };
        let blame = |(id, interpretations): (&FunctionId, &Vec<Candidate>)| {
            let units = libraries::units_of(context, interpretations);
            Some((
                *id,
                faults
                    .iter()
                    .find(|(unit, _)| unit.is_some_and(|unit| units.contains(&unit)))?
                    .1
                    .clone(),
            ))
        };
        let mut blamed = BTreeMap::from_iter(candidates.iter().filter_map(blame));
        if blamed.is_empty() {
            blamed.extend(candidates.keys().map(|id| (*id, faults[0].1.clone())));
        }
        candidates.retain(|id, _| !blamed.contains_key(id));
        findings.kept.extend(blamed);
    }
    None
}

struct Bench<'c> {
    context: &'c Context<'c>,
    candidates: &'c Candidates<'c>,
    favourites: &'c [FunctionId],
    library: &'c Library,
    traced: &'c (dyn Fn() -> Result<&'c Library, Reason> + Sync),
}

impl<'c> Bench<'c> {
    fn round(
        &self,
        functions: Vec<FunctionId>,
        transforms: &[FunctionId],
        results: &mut Results<'c>,
        findings: &mut Findings,
    ) {
        let known: Vec<FunctionId> = findings.conventions.keys().copied().collect();
        let infer_function = |probe: &mut Probe<'c>, id: FunctionId| {
            // Many arguments mark a pass of some other transform too.
            let is_inner = self.candidates[&id][0].signature.parameters.len() >= 5;
            let mut outers = self
                .candidates
                .keys()
                .filter(|outer| **outer != id && (is_inner || known.contains(outer)));
            let is_part = self.context.sources.region(id).is_some()
                || outers.any(|outer| self.calls(outer, &id));
            let standing = Standing {
                more_hints: &[],
                is_part,
                is_one_of_many: !self.favourites.contains(&id),
            };
            let (begun, mut example) = (Instant::now(), None);
            let verdict = infer_function::infer_function(
                self.context,
                probe,
                self.traced,
                &self.candidates[&id],
                transforms,
                standing,
                &mut example,
            );
            self.context.request.progress(
                "functions",
                self.candidates.len(),
                self.context.sources.name(id),
            );
            (id, verdict, example, begun.elapsed().as_secs_f64())
        };
        for (id, (convention, result), example, seconds) in parallel::map_with(
            self.context.request.environment.jobs,
            functions,
            || Probe::new(self.library),
            infer_function,
        ) {
            findings.examples.extend(example.map(|words| (id, words)));
            findings.seconds.insert(id, seconds);
            findings
                .conventions
                .extend(convention.map(|words| (id, words)));
            match result {
                Ok(found) => drop(results.insert(id, found)),
                Err(reason) => drop((results.remove(&id), findings.kept.insert(id, reason))),
            }
        }
    }

    fn calls(&self, caller: &FunctionId, callee: &FunctionId) -> bool {
        self.candidates[caller]
            .iter()
            .any(|candidate| candidate.effects.calls.contains(callee))
    }

    /// Whether both are regions, and the first is a longer one in the place of the second.
    fn covers(&self, first: &FunctionId, second: &FunctionId) -> bool {
        let sources = self.context.sources;
        first < second
            && sources.unit_of(*first) == sources.unit_of(*second)
            && sources
                .region(*first)
                .zip(sources.region(*second))
                .is_some_and(|(a, b)| a.overlaps(b))
    }

    /// A function may turn out to be a mere part of a transform, so it waits for its callers, and a region for longer ones.
    fn in_order(
        &self,
        mut waiting: Vec<FunctionId>,
        results: &mut Results<'c>,
        findings: &mut Findings,
    ) {
        let all: Vec<FunctionId> = self.candidates.keys().copied().collect();
        while !waiting.is_empty() {
            let is_ready = |id: &FunctionId| {
                !waiting.iter().any(|other| {
                    self.calls(other, id) && !self.calls(id, other) || self.covers(other, id)
                })
            };
            let (mut round, rest): (Vec<FunctionId>, Vec<FunctionId>) =
                waiting.iter().copied().partition(is_ready);
            // Functions that call each other in a ring go together.
            (round, waiting) = if round.is_empty() {
                (rest, Vec::new())
            } else {
                (round, rest)
            };
            round.retain(|id| {
                outer(self.context, *id, results, findings)
                    .map(|reason| findings.kept.insert(*id, reason))
                    .is_none()
            });
            let is_settled = |id: &FunctionId| {
                results.contains_key(id)
                    || matches!(findings.kept.get(id), Some(Reason::Region | Reason::AsFast))
            };
            round.retain(|id| {
                !all.iter()
                    .any(|other| self.covers(other, id) && is_settled(other))
            });
            self.round(round, &all, results, findings);
        }
    }

    /// Takes out the transforms whose state matters. Tells whether there were any, since the rest may have relied on them.
    fn check_states(&self, results: &mut Results, findings: &mut Findings) -> bool {
        let check = |probe: &mut Probe, found: &Found| {
            let id = found.candidate.callee.id;
            Some((
                id,
                state::check(self.context, probe, found, results, &self.context.hints(id)).err()?,
            ))
        };
        let stateful = results
            .values()
            .flatten()
            .filter(|found| found.keeps_state())
            .collect();
        let faults = parallel::map_with(
            self.context.request.environment.jobs,
            stateful,
            || Probe::new(self.library),
            check,
        );

        let before = results.len();
        findings.kept.extend(faults.into_iter().flatten());
        results.retain(|id, _| !findings.kept.contains_key(id));
        results.len() < before
    }

    /// Replaces each reason that offers hints by what is found with those hints.
    fn try_offers(&self, results: &Results<'c>, findings: &mut Findings) {
        let mut wanting = Vec::new();
        for (id, reason) in findings
            .kept
            .iter()
            .filter(|(id, _)| self.candidates.contains_key(id))
        {
            if let Reason::Scratch(hints) = reason {
                wanting.push((*id, hints.clone()));
            }
        }
        // A function that wants a hint may well be the inverse of another.
        let transforms: Vec<FunctionId> = results
            .keys()
            .copied()
            .chain(wanting.iter().map(|(id, _)| *id))
            .collect();
        let attempt = |probe: &mut Probe<'c>, (id, hints)| {
            (id, self.try_hints(probe, id, hints, &transforms, results))
        };
        let jobs = self.context.request.environment.jobs;
        findings.kept.extend(parallel::map_with(
            jobs,
            wanting,
            || Probe::new(self.library),
            attempt,
        ));
    }

    /// `Reason::Scratch` with all the hints that it takes, or what else keeps the function.
    fn try_hints(
        &self,
        probe: &mut Probe<'c>,
        id: FunctionId,
        mut hints: Vec<Hint>,
        transforms: &[FunctionId],
        results: &Results<'c>,
    ) -> Reason {
        let (context, interpretations) = (self.context, &self.candidates[&id]);
        loop {
            if let Some(reason) = hints
                .iter()
                .find_map(|hint| offers::objection(context, interpretations, hint, transforms))
            {
                return reason;
            }
            let standing = Standing {
                more_hints: &hints,
                is_part: false,
                is_one_of_many: false,
            };
            let (_, verdict) = infer_function::infer_function(
                context,
                probe,
                self.traced,
                interpretations,
                transforms,
                standing,
                &mut None,
            );
            let outcome = verdict.and_then(|all| {
                let (mut results, given) = (
                    results.clone(),
                    Vec::from_iter(context.hints(id).into_iter().chain(&hints)),
                );
                results.insert(id, all.clone());
                let mut stateful = all.iter().filter(|found| found.keeps_state());
                stateful.try_for_each(|found| state::check(context, probe, found, &results, &given))
            });
            match outcome {
                Ok(()) => return Reason::Scratch(hints),
                Err(Reason::Scratch(more)) if more.iter().all(|hint| !hints.contains(hint)) => {
                    hints.extend(more)
                }
                Err(Reason::Scratch(_) | Reason::Contradicts(..)) => {
                    return Reason::SecondResult(hints.remove(0).subject);
                }
                Err(reason) => return reason,
            }
        }
    }
}

/// Whether every path to a function goes through one that is replaced. One with flags does not count,
/// as its other settings may still gain from what it calls. If nothing static can be replaced, any DFT counts.
fn outer(
    context: &Context,
    id: FunctionId,
    results: &Results,
    findings: &Findings,
) -> Option<Reason> {
    let is_whole = |spec: &Spec| {
        !spec.stateful && !spec.modes[0].recipe.arguments.iter().any(Argument::is_flag)
    };
    let hides = |id: &FunctionId| {
        results
            .get(id)
            .is_some_and(|all| is_whole(&all[0].specs[0]))
            || !context.request.config.everywhere && context.sources.signatures[id].public
            || findings.kept.get(id) == Some(&Reason::AsFast)
    };
    let whole: Vec<FunctionId> = findings.conventions.keys().copied().filter(hides).collect();
    let entries = context.sources.uses.entries(BTreeSet::from([id]), &whole);
    let first = entries
        .first()
        .filter(|_| entries.iter().all(|entry| whole.contains(entry)))?;
    Some(Reason::Inner(context.sources.name(*first).into()))
}
