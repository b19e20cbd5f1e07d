//! Finds the specs of a library's functions: it picks the candidates, and has `infer` experiment on each.
//!
//! A function's verdict can depend on those of others. It may be a mere part of another transform, or share
//! a table with one. So `experiments` runs them in an order, and goes back to those whose grounds have changed.

mod experiments;
mod function;
mod hints;
mod hosts;
mod libraries;
mod ranking;
mod ready;
mod settings;
mod sizes;
mod state;
mod suggestions;
mod unwritten;
mod verified;

pub(super) use ranking::export_for_training;

use super::{Context, Findings, example, names};
use crate::analysis::candidates::{self, Candidate, Constructors};
use crate::infer::Trust;
use crate::ir::FunctionId;
use crate::spec::Spec;
use experiments::Experimenter;
use facc_core::parallel;
use facc_core::reason::Reason;
use std::collections::BTreeMap;

/// The specs of each function that an adapter may be built on.
pub(super) type Specs = BTreeMap<FunctionId, Vec<Spec>>;

/// The interpretations of each function's parameters that are worth an experiment, the likeliest first.
type Candidates<'s> = BTreeMap<FunctionId, Vec<Candidate<'s>>>;

/// What was found for each function that is not kept. Each has at least one spec.
type Results<'c> = BTreeMap<FunctionId, Vec<Found<'c>>>;

/// The specs that hold under one interpretation of a function.
#[derive(Clone)]
struct Found<'c> {
    candidate: &'c Candidate<'c>,
    /// What the experiments took for granted about the library's other functions.
    trust: Trust,
    specs: Vec<Spec>,
}

impl Found<'_> {
    fn id(&self) -> FunctionId {
        self.candidate.callee.id
    }

    fn keeps_state(&self) -> bool {
        self.specs[0].stateful || self.specs[0].writes_tables
    }
}

/// Gives the specs of those `functions` that have any. `findings.kept` says why the others do not.
pub(super) fn infer_library(
    context: &Context,
    findings: &mut Findings,
    functions: Vec<FunctionId>,
) -> Specs {
    if functions.is_empty() {
        return Specs::new();
    }

    let constructors = Constructors::new(context.sources, example::shown(context));
    let mut candidates = find_candidates(context, &constructors, functions, findings);
    let mut order = ranking::rank(context, candidates.keys().copied().collect());
    let favourites = ranking::favourites(context, &order);
    choose(&order, &mut candidates, findings);

    let Some(libraries) = libraries::build(context, &mut candidates, findings) else {
        return Specs::new();
    };
    let problems = ready::inspect_all(&libraries, &mut candidates, findings);
    order.retain(|id| candidates.contains_key(id));

    let mut experimenter = Experimenter {
        context,
        candidates: &candidates,
        libraries: &libraries,
        favourites,
        results: Results::new(),
        lacking: BTreeMap::new(),
        retried: BTreeMap::new(),
    };
    experimenter.examine_in_order(order, findings);
    experimenter.retry_likely_inverses(findings);
    suggestions::assume_hints(&mut experimenter, findings);
    experimenter.settle(findings);
    suggestions::check_all(&mut experimenter, findings);
    for (id, problem) in problems {
        if !findings.conventions.contains_key(&id) {
            findings.kept.insert(id, problem);
        }
    }

    let mut specs = Specs::new();
    for (id, all) in experimenter.results {
        specs.insert(id, all.into_iter().flat_map(|found| found.specs).collect());
    }
    specs
}

/// Analyses each function, and keeps those that cannot be a transform or could not be replaced.
fn find_candidates<'s>(
    context: &Context<'s>,
    constructors: &Constructors<'_, 's>,
    functions: Vec<FunctionId>,
    findings: &mut Findings,
) -> Candidates<'s> {
    let fixed_point = context.request.config.fixed_point;
    let verdicts = parallel::map(context.jobs(), functions, |id| {
        if !is_chosen(context, id) {
            return (id, Err(Reason::NotChosen));
        }
        if !is_suspect(context, id) {
            return (id, Err(Reason::Unlikely));
        }
        if ranking::is_passed_over(context, id) {
            return (id, Err(Reason::Skipped));
        }
        let hints = context.hints(id);
        (
            id,
            candidates::find(context.sources, constructors, id, &hints, fixed_point),
        )
    });

    let mut candidates = Candidates::new();
    for (id, verdict) in verdicts {
        match verdict {
            Ok(interpretations) => {
                candidates.insert(id, interpretations);
            }
            Err(reason) => {
                findings.skipped += usize::from(matches!(reason, Reason::Skipped));
                findings.kept.insert(id, reason);
            }
        }
    }
    candidates
}

/// A region is outlined only from a host that was chosen.
fn is_chosen(context: &Context, id: FunctionId) -> bool {
    let unit = context.parts[context.sources.unit_of(id)].unit;
    let signature = context.sources.signatures[&id];
    signature.region.is_some() || names::is_chosen(context.request, unit, &signature.symbol)
}

fn is_suspect(context: &Context, id: FunctionId) -> bool {
    let unit = context.sources.unit_of(id);
    let signature = context.sources.signatures[&id];

    // Every function in a list of C files is analysed, so that the report can say more of it.
    let is_listed = context.request.lists_files() && !context.sources.units[unit].is_cpp;
    is_listed
        || signature.region.is_some()
        || context.parts[unit].suspects.contains(&signature.symbol)
}

/// Drops the candidates that the ranker has left out, and notes the functions that the others will run.
fn choose(ranked: &[FunctionId], candidates: &mut Candidates, findings: &mut Findings) {
    for (id, interpretations) in candidates.iter() {
        if ranked.contains(id) {
            findings
                .chosen
                .extend(libraries::called_by(interpretations));
        } else {
            findings.kept.insert(*id, Reason::Skipped);
            findings.skipped += 1;
        }
    }
    candidates.retain(|id, _| ranked.contains(id));
}
