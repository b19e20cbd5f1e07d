//! Screens every function, and experiments on those that pass.

use super::examine::{self, Found, Standing};
use super::libraries::Exposed;
use super::{Context, Findings, libraries, ranking};
use crate::flow::FunctionId;
use crate::infer;
use crate::parallel;
use crate::probe::{Library, Probe};
use crate::reason::Reason;
use crate::scan::{self, Differences};
use crate::screen::{self, Candidate, Makers};
use crate::spec::{Argument, Guard, Spec};
use std::collections::{BTreeMap, BTreeSet};
use std::{sync::OnceLock, time::Instant};

pub(super) type Specs = BTreeMap<FunctionId, Vec<Spec>>;
type Candidates<'s> = BTreeMap<FunctionId, Vec<Candidate<'s>>>;
type Results<'c> = BTreeMap<FunctionId, Vec<Found<'c>>>;

/// Gives the specs that an adapter may be built on. Every other one of `functions` ends up in `findings.kept`.
pub(super) fn study(context: &Context, findings: &mut Findings, functions: Vec<FunctionId>) -> Specs {
    if functions.is_empty() {
        return Specs::new();
    }
    let (job, sources) = (context.job, context.sources);
    let (makers, mut candidates) = (Makers::new(sources), Candidates::new());
    // In a list of C files each function is screened, so that the report can say more of it.
    let is_suspect = |id: &FunctionId| {
        let (unit, signature) = (sources.unit_of(*id), sources.signatures[id]);
        signature.region.is_some()
            || job.lists_files() && !sources.units[unit].is_cpp
            || context.parts[unit].suspects.contains(&signature.symbol)
    };
    let screen = |id: FunctionId| match is_suspect(&id) {
        true => (id, screen::screen(sources, &makers, id, &context.hints(id), job.config.fixed_point)),
        false => (id, Err(Reason::Unlikely)),
    };
    for (id, screened) in parallel::map(job.environment.jobs, functions, screen) {
        match screened {
            Ok(readings) => drop(candidates.insert(id, readings)),
            Err(reason) => drop(findings.kept.insert(id, reason)),
        }
    }
    let order = ranking::rank(context, candidates.keys().copied().collect());
    let favourites = ranking::favourites(context, &order);
    findings.skipped += candidates.len() - order.len();
    findings.kept.extend(candidates.keys().filter(|id| !order.contains(id)).map(|id| (*id, Reason::Skipped)));
    candidates.retain(|id, _| order.contains(id));
    drop_unread(context, &mut candidates, findings);
    let makers = candidates.values().flatten().flat_map(|it| &it.setups).flat_map(|it| &it.makers).map(|it| it.id);
    findings.run.extend(makers.chain(candidates.keys().copied()));
    let Some((library, exposed)) = build(context, &mut candidates, findings) else { return Specs::new() };
    let traced = OnceLock::new();
    let traced =
        || traced.get_or_init(|| exposed.library(context, true)).as_ref().map_err(|faults| faults[0].1.clone());
    let bench = Bench { context, candidates: &candidates, favourites: &favourites, library: &library, traced: &traced };
    let mut results = Results::new();
    bench.in_order(order.into_iter().filter(|id| candidates.contains_key(id)).collect(), &mut results, findings);
    let twins = ranking::twins(context, candidates.keys().copied().filter(|id| !favourites.contains(id)), findings);
    findings.kept.retain(|id, _| !twins.contains(id));
    let favourites = [&favourites[..], &twins].concat();
    let bench = Bench { favourites: &favourites, ..bench };
    bench.round(twins, &Vec::from_iter(candidates.keys().copied()), &mut results, findings);
    loop {
        bench.check_states(&mut results, findings);
        // Each function took the others for transforms. One that was wrong to is examined again.
        let transforms: Vec<FunctionId> = results.keys().copied().collect();
        let relies = |found: &Found| {
            found.candidate.writes_context() || found.specs.iter().any(|spec| matches!(spec.guard, Guard::Sealed(_)))
        };
        let is_misled =
            |found: &Found| relies(found) && examine::trust(context, found.candidate, &transforms) != found.trust;
        let misled: Vec<FunctionId> =
            results.iter().filter(|(_, all)| all.iter().any(is_misled)).map(|(id, _)| *id).collect();
        if misled.is_empty() {
            return results
                .into_iter()
                .map(|(id, all)| (id, all.into_iter().flat_map(|found| found.specs).collect()))
                .collect();
        }
        bench.round(misled, &transforms, &mut results, findings);
    }
}

/// The library for the experiments. The candidates that need a unit which cannot be in it are dropped. `None` if all are.
fn build(context: &Context, candidates: &mut Candidates, findings: &mut Findings) -> Option<(Library, Exposed)> {
    while !candidates.is_empty() {
        let exposed = libraries::expose(context, &Vec::from_iter(candidates.values().flatten()));
        let built = exposed.and_then(|exposed| {
            let hazards = exposed.load_hazards(context);
            if hazards.is_empty() { Ok((exposed.library(context, false)?, exposed)) } else { Err(hazards) }
        });
        let faults = match built {
            Ok(built) => return Some(built),
            Err(faults) => faults,
        };
        let blame = |(id, readings): (&FunctionId, &Vec<Candidate>)| {
            let units = libraries::units_of(context, readings);
            Some((*id, faults.iter().find(|(unit, _)| unit.is_some_and(|unit| units.contains(&unit)))?.1.clone()))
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
        let examine = |probe: &mut Probe<'c>, id: FunctionId| {
            // Many arguments mark a pass of some other transform too.
            let is_inner = self.candidates[&id][0].signature.parameters.len() >= 5;
            let mut outers =
                self.candidates.keys().filter(|outer| **outer != id && (is_inner || known.contains(outer)));
            let is_part = self.context.sources.region(id).is_some() || outers.any(|outer| self.calls(outer, &id));
            let standing = Standing { is_part, is_one_of_many: !self.favourites.contains(&id) };
            let (begun, mut example) = (Instant::now(), None);
            let verdict = examine::examine(
                self.context,
                probe,
                self.traced,
                &self.candidates[&id],
                transforms,
                standing,
                &mut example,
            );
            self.context.job.progress("functions", self.candidates.len(), self.context.sources.name(id));
            (id, verdict, example, begun.elapsed().as_secs_f64())
        };
        for (id, (convention, result), example, seconds) in
            parallel::map_with(self.context.job.environment.jobs, functions, || Probe::new(self.library), examine)
        {
            findings.examples.extend(example.map(|words| (id, words)));
            findings.seconds.insert(id, seconds);
            findings.conventions.extend(convention.map(|words| (id, words)));
            match result {
                Ok(found) => drop(results.insert(id, found)),
                Err(reason) => drop((results.remove(&id), findings.kept.insert(id, reason))),
            }
        }
    }

    fn calls(&self, caller: &FunctionId, callee: &FunctionId) -> bool {
        self.candidates[caller].iter().any(|candidate| candidate.effects.calls.contains(callee))
    }

    /// Whether both are regions, and the first is a longer one in the place of the second.
    fn covers(&self, first: &FunctionId, second: &FunctionId) -> bool {
        let sources = self.context.sources;
        first < second
            && sources.unit_of(*first) == sources.unit_of(*second)
            && sources.region(*first).zip(sources.region(*second)).is_some_and(|(a, b)| a.overlaps(b))
    }

    /// A function may turn out to be a mere part of a transform, so it waits for its callers, and a region for longer ones.
    fn in_order(&self, mut waiting: Vec<FunctionId>, results: &mut Results<'c>, findings: &mut Findings) {
        let all: Vec<FunctionId> = self.candidates.keys().copied().collect();
        while !waiting.is_empty() {
            let is_ready = |id: &FunctionId| {
                !waiting.iter().any(|other| self.calls(other, id) && !self.calls(id, other) || self.covers(other, id))
            };
            let (mut round, rest): (Vec<FunctionId>, Vec<FunctionId>) = waiting.iter().copied().partition(is_ready);
            // Functions that call each other in a ring go together.
            (round, waiting) = if round.is_empty() { (rest, Vec::new()) } else { (round, rest) };
            round.retain(|id| {
                outer(self.context, *id, results, findings).map(|reason| findings.kept.insert(*id, reason)).is_none()
            });
            let is_settled = |id: &FunctionId| {
                results.contains_key(id) || matches!(findings.kept.get(id), Some(Reason::Region | Reason::AsFast))
            };
            round.retain(|id| !all.iter().any(|other| self.covers(other, id) && is_settled(other)));
            self.round(round, &all, results, findings);
        }
    }

    fn check_states(&self, results: &mut Results, findings: &mut Findings) {
        let stateful = results
            .values()
            .flatten()
            .filter(|found| found.specs[0].stateful || found.specs[0].writes_tables)
            .collect();
        let check = |probe: &mut Probe, found: &Found| {
            Some((found.candidate.callee.id, check_state(self.context, probe, found, results).err()?))
        };
        findings.kept.extend(
            parallel::map_with(self.context.job.environment.jobs, stateful, || Probe::new(self.library), check)
                .into_iter()
                .flatten(),
        );
        results.retain(|id, _| !findings.kept.contains_key(id));
    }
}

/// Whether every path to a function goes through one that is replaced. One with flags does not count,
/// as its other settings may still gain from what it calls. If nothing static can be replaced, any DFT counts.
fn outer(context: &Context, id: FunctionId, results: &Results, findings: &Findings) -> Option<Reason> {
    let is_whole = |spec: &Spec| !spec.stateful && !spec.modes[0].recipe.arguments.iter().any(Argument::is_flag);
    let hides = |id: &FunctionId| {
        results.get(id).is_some_and(|all| is_whole(&all[0].specs[0]))
            || !context.job.config.everywhere && context.sources.signatures[id].public
            || findings.kept.get(id) == Some(&Reason::AsFast)
    };
    let whole: Vec<FunctionId> = findings.conventions.keys().copied().filter(hides).collect();
    let entries = context.sources.uses.entries(BTreeSet::from([id]), &whole);
    let first = entries.first().filter(|_| entries.iter().all(|entry| whole.contains(entry)))?;
    Some(Reason::Inner(context.sources.name(*first).into()))
}

fn check_state(context: &Context, probe: &mut Probe, found: &Found, results: &Results) -> Result<(), Reason> {
    let (id, all) = (found.candidate.callee.id, results.keys().copied().collect::<Vec<_>>());
    let sharers: infer::Sharers = infer::sharers(context.sources, found.candidate, &all, &context.hints(id))?;
    let specs = |id: FunctionId| results[&id].iter().flat_map(|found| &found.specs).map(move |spec| (id, spec));
    let everyone: Vec<_> = all.iter().copied().flat_map(specs).collect();
    for spec in found.specs.iter().filter(|spec| spec.writes_tables) {
        infer::check_sharing(probe, (id, spec), &everyone)?;
    }
    let result = found.specs.iter().filter(|spec| spec.stateful).try_for_each(|spec| {
        let siblings = specs(id).filter(|(_, other)| !std::ptr::eq(*other, spec));
        let others: Vec<_> = sharers.transforms.iter().copied().flat_map(specs).chain(siblings).collect();
        infer::check_history(probe, (id, spec), &others, &sharers.resetters)
    });
    match (result, sharers.hint) {
        (Err(reason @ Reason::History(_)), Some(hint)) => {
            Err(Reason::Contradicts(hint, format!("is contradicted by the experiments: {reason}")))
        }
        (result, _) => result,
    }
}

/// Drops the functions that the user's compiler would give other code than the screen has read.
fn drop_unread(context: &Context, candidates: &mut Candidates, findings: &mut Findings) {
    let sources = context.sources;
    let reach = |all: &Vec<Candidate>| {
        all.iter().flat_map(|c| c.effects.calls.iter().copied().chain([c.callee.id])).collect::<Vec<_>>()
    };
    let functions: BTreeSet<FunctionId> =
        candidates.values().flat_map(reach).filter(|id| sources.signatures.contains_key(id)).collect();
    let units: BTreeSet<usize> = functions.iter().map(|id| sources.unit_of(*id)).collect();
    let differences = parallel::map(context.job.environment.jobs, units.into_iter().collect(), |unit| {
        let Differences { functions: differing, .. } =
            scan::differences(context.job, context.compilation(unit), &sources.units[unit]);
        let own = functions.iter().filter(|id| sources.unit_of(**id) == unit);
        own.filter_map(|id| Some((*id, differing.get(&sources.signatures[id].symbol)?.clone()))).collect::<Vec<_>>()
    });
    let differences: BTreeMap<FunctionId, _> = differences.into_iter().flatten().collect();
    candidates.retain(|id, all| {
        let place = reach(all).iter().find_map(|id| differences.get(id));
        place.map(|place| findings.kept.insert(*id, Reason::CompilerSpecific(place.clone()))).is_none()
    });
}
