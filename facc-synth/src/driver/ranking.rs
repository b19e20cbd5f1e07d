//! Puts the candidates of a tree in the ranker's order, and drops those that it gives no chance.

use super::{Context, Findings, names};
use crate::analysis::rank::{Graph, Ranker};
use crate::ir::FunctionId;
use facc_core::reason::Reason;
use facc_core::{error, parallel};
use serde_json::{Value, json};

/// So many are tried whatever they score.
const ALWAYS: usize = 3;
/// In a library with more suspects than this, only so many of the best get all the experiments.
const MANY_SUSPECTS: usize = 32;
const FAVOURITES: usize = 6;

/// The ranker was trained on whole functions of floats. Files that the builder names one by one are searched in full.
fn applies(context: &Context, candidates: &[FunctionId]) -> bool {
    let (config, is_region) = (
        &context.request.config,
        candidates
            .iter()
            .any(|id| context.sources.region(*id).is_some()),
    );
    config.is_tree() && !config.exhaustive && !config.fixed_point && !is_region
}

/// The ones to try, the likeliest first.
pub(super) fn rank(context: &Context, candidates: Vec<FunctionId>) -> Vec<FunctionId> {
    let (request, sources) = (context.request, context.sources);
    if !applies(context, &candidates) {
        return candidates;
    }
    let ranker = Ranker::trained();
    let mut scored = parallel::map(request.environment.jobs, candidates, |id| {
        (id, ranker.score(&Graph::of(sources.program, id)))
    });
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let is_wanted = |(rank, (id, score)): &(usize, (FunctionId, f32))| {
        *rank < ALWAYS
            || *score >= ranker.threshold
            || names::is_named(request, &sources.signatures[id].symbol)
            || context.measurements.profile.has(sources.name(*id))
    };
    scored
        .into_iter()
        .enumerate()
        .filter(is_wanted)
        .map(|(_, (id, _))| id)
        .collect()
}

/// Those of the `ranked` candidates that need not share their time.
pub(super) fn favourites(context: &Context, ranked: &[FunctionId]) -> Vec<FunctionId> {
    let (request, suspects) = (
        context.request,
        context
            .parts
            .iter()
            .map(|part| part.suspects.len())
            .sum::<usize>(),
    );
    let best = if applies(context, ranked) {
        FAVOURITES
    } else {
        0
    };
    let is_ample = suspects <= MANY_SUSPECTS || request.lists_files() || request.config.exhaustive;
    let is_named =
        |id: &FunctionId| names::is_named(request, &context.sources.signatures[id].symbol);
    ranked
        .iter()
        .enumerate()
        .filter(|(rank, id)| is_ample || *rank < best || is_named(id))
        .map(|(_, id)| *id)
        .collect()
}

/// Those of the `hurried` that showed nothing in their short search, but are declared like a transform in the same unit. Each may be its inverse.
pub(super) fn same_signature(
    context: &Context,
    hurried: impl Iterator<Item = FunctionId>,
    findings: &Findings,
) -> Vec<FunctionId> {
    let sources = context.sources;
    let types = |id: FunctionId| {
        sources.signatures[&id]
            .parameters
            .iter()
            .map(|slot| &slot.kind)
    };
    let is_like = |a: FunctionId, b: FunctionId| {
        sources.unit_of(a) == sources.unit_of(b) && types(a).eq(types(b))
    };
    let is_large = |id: &&FunctionId| !matches!(findings.kept.get(id), Some(Reason::NoSizes));
    let has_same_signature = |id: &FunctionId| {
        findings
            .conventions
            .keys()
            .filter(is_large)
            .any(|found| is_like(*id, *found))
    };
    let failed = hurried.filter(|id| matches!(findings.kept.get(id), Some(Reason::NotDft(_))));
    failed
        .filter(|id| sources.region(*id).is_none())
        .filter(has_same_signature)
        .collect()
}

/// For the trainer: each function that was run, with the verdict and the time that it took.
pub(super) fn export(context: &Context, findings: &Findings) -> Result<(), error::Error> {
    let (Some(file), sources) = (&context.request.environment.graphs, context.sources) else {
        return Ok(());
    };
    let example = |(id, seconds): (&FunctionId, &f64)| {
        let (graph, is_transform) = (
            Graph::of(sources.program, *id).json(),
            findings.conventions.contains_key(id),
        );
        json!({"name": sources.name(*id), "transform": is_transform, "seconds": seconds, "graph": graph})
    };
    error::write(
        file,
        Value::from_iter(findings.seconds.iter().map(example)).to_string(),
    )
}
