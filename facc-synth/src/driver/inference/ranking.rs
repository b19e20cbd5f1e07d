//! Shares the time for experiments among the candidates of a large library.
//!
//! A trained ranker scores each function. It decides only what is tried and for how long, never what is replaced.

use crate::analysis::likeness;
use crate::analysis::rank::{self, Graph, Ranker};
use crate::analysis::sources::Sources;
use crate::driver::{Context, Findings, names, selection};
use crate::ir::FunctionId;
use facc_core::error::{self, Error};
use facc_core::parallel;
use facc_core::reason::Reason;
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// This many of the best candidates are tried whatever they score.
const ALWAYS: usize = 3;
/// In a large library, only so many of the best get the full search.
const FAVOURITES: usize = 6;

/// The ranker was trained on whole functions of floats. Files that the builder names one by one are searched in full.
fn applies(context: &Context, candidates: &[FunctionId]) -> bool {
    let config = &context.request.config;
    let has_regions = candidates
        .iter()
        .any(|id| context.sources.region(*id).is_some());
    config.is_tree() && !config.exhaustive && !config.fixed_point && !has_regions
}

fn is_named(context: &Context, id: FunctionId) -> bool {
    let symbol = &context.sources.signatures[&id].symbol;
    let is_shown = context.example.and_then(|it| it.number_of(symbol));
    is_shown.is_some() || names::is_named(context.request, symbol)
}

/// Whether a function of a large library is not even analysed. That would take long for a whole decoder, say, whose
/// transforms are examined on their own, and a codec has dozens of filters. Unoptimised C++ is sparse whatever it does.
pub(super) fn is_passed_over(context: &Context, id: FunctionId) -> bool {
    let sources = context.sources;
    selection::is_large(context.request, context.parts)
        && !context.request.config.fixed_point
        && !sources.units[sources.unit_of(id)].is_cpp
        && !is_named(context, id)
        && !context.measurements.profile.has(sources.name(id))
        && (rank::is_long_and_sparse(sources.program, id) || !may_transform(sources, id))
}

fn may_transform(sources: &Sources, id: FunctionId) -> bool {
    rank::is_uncountable(sources.program, id)
        || rank::may_rotate(sources.program, id) && likeness::has_any_mark(&sources.uses, id)
}

/// The candidates that are to be tried, the likeliest first.
pub(super) fn rank(context: &Context, candidates: Vec<FunctionId>) -> Vec<FunctionId> {
    if !applies(context, &candidates) {
        return candidates;
    }

    let sources = context.sources;
    // The report would call these transforms, so they deserve a try whatever they score.
    let (subjects, none) = (candidates.iter().copied().collect(), BTreeSet::new());
    let alike = likeness::find(&sources.uses, &subjects, &none, &none).wholes;

    let ranker = Ranker::trained();
    let scored = parallel::map(context.jobs(), candidates, |id| {
        (id, ranker.score(&Graph::of(sources.program, id)))
    });
    best(scored, ranker.threshold, |id| {
        alike.contains(&id)
            || is_named(context, id)
            || context.measurements.profile.has(sources.name(id))
    })
}

/// Sorts functions by their scores, and drops those below the threshold unless they are wanted in any case.
fn best(
    mut scored: Vec<(FunctionId, f32)>,
    threshold: f32,
    is_wanted: impl Fn(FunctionId) -> bool,
) -> Vec<FunctionId> {
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));

    let mut ranked = Vec::new();
    for (rank, (id, score)) in scored.into_iter().enumerate() {
        if rank < ALWAYS || score >= threshold || is_wanted(id) {
            ranked.push(id);
        }
    }
    ranked
}

/// Those of the `ranked` candidates that get the full search.
pub(super) fn favourites(context: &Context, ranked: &[FunctionId]) -> Vec<FunctionId> {
    if !selection::is_large(context.request, context.parts) {
        return ranked.to_vec();
    }

    let best = if applies(context, ranked) {
        FAVOURITES
    } else {
        0
    };
    let mut favourites = Vec::new();
    for (rank, &id) in ranked.iter().enumerate() {
        if rank < best || is_named(context, id) {
            favourites.push(id);
        }
    }
    favourites
}

/// Whether a function has shown no transform, but is declared like one that was found in the same unit.
pub(super) fn may_be_inverse(sources: &Sources, findings: &Findings, id: FunctionId) -> bool {
    let has_failed = matches!(findings.kept.get(&id), Some(Reason::NotDft(_)));
    if !has_failed || sources.region(id).is_some() {
        return false;
    }

    findings.conventions.keys().any(|transform| {
        let is_too_small = matches!(findings.kept.get(transform), Some(Reason::NoSizes));
        !is_too_small && are_declared_alike(sources, id, *transform)
    })
}

fn are_declared_alike(sources: &Sources, a: FunctionId, b: FunctionId) -> bool {
    let types_of_a = sources.signatures[&a].parameters.iter().map(|it| &it.kind);
    let types_of_b = sources.signatures[&b].parameters.iter().map(|it| &it.kind);
    sources.unit_of(a) == sources.unit_of(b) && types_of_a.eq(types_of_b)
}

/// If the ranker's trainer has asked for it, writes each examined function with its verdict and the time it took.
pub(in crate::driver) fn export_for_training(
    context: &Context,
    findings: &Findings,
) -> Result<(), Error> {
    let Some(file) = &context.request.environment.graphs else {
        return Ok(());
    };

    let sources = context.sources;
    let mut examples = Vec::new();
    for (&id, seconds) in &findings.seconds {
        examples.push(json!({
            "name": sources.name(id),
            "transform": findings.conventions.contains_key(&id),
            "seconds": seconds,
            "graph": Graph::of(sources.program, id).json(),
        }));
    }
    error::write(file, Value::Array(examples).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn low_scores_are_dropped_unless_they_are_among_the_best_or_wanted() {
        let table: [(&[f32], &[FunctionId]); 4] = [
            (&[0.1, 0.3, 0.2], &[1, 2, 0]),
            (&[0.1, 0.3, 0.2, 0.4], &[3, 1, 2]),
            (&[0.5, 0.9, 0.5, 0.9, 0.4], &[1, 3, 0, 2]),
            (&[0.1, 0.1, 0.1, 0.1, 0.1, 0.0], &[0, 1, 2, 5]),
        ];
        for (scores, expected) in table {
            let scored = scores.iter().copied().enumerate().collect();
            assert_eq!(best(scored, 0.5, |id| id == 5), expected, "{scores:?}");
        }
    }
}
