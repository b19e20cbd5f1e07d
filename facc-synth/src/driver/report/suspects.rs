//! Chooses the kept functions that the default report shows although no experiment found them to be transforms.

use crate::analysis::likeness::{self, Likeness};
use crate::driver::{Context, Findings, names};
use crate::ir::FunctionId;
use facc_core::reason::Reason;
use facc_core::report::FunctionReport;
use std::collections::BTreeSet;

/// The report shows no more than this many. `--all` lists the rest.
const MOST_SHOWN: usize = 12;

fn is_tiny(findings: &Findings, id: FunctionId) -> bool {
    findings.kept.get(&id) == Some(&Reason::NoSizes)
}

pub(in crate::driver) fn likeness(context: &Context, findings: &Findings) -> Likeness {
    let sources = context.sources;
    let mut transforms = BTreeSet::new();
    for &id in findings.conventions.keys() {
        // A butterfly is a transform of a few points, but must not hide the one that it belongs to.
        if is_tiny(findings, id) {
            continue;
        }
        match sources.region(id) {
            Some(region) => transforms.extend(context.host_of(id, region)),
            None => transforms.extend([id]),
        }
    }

    let mut subjects = BTreeSet::new();
    let mut integers = BTreeSet::new();
    for (id, function) in sources.program.functions.iter().enumerate() {
        let reason = findings.kept.get(&id);
        let was_passed_over = matches!(reason, Some(Reason::Unlikely | Reason::NotChosen));
        let is_suspect = function.body.is_some()
            && context.parts[function.unit]
                .suspects
                .contains(&function.name);
        if !is_suspect || was_passed_over {
            continue;
        }

        subjects.insert(id);
        if reason == Some(&Reason::Integers) || context.request.config.fixed_point {
            integers.insert(id);
        }
    }

    let mut likeness = likeness::find(&sources.uses, &subjects, &transforms, &integers);
    likeness.wholes.retain(|id| match findings.kept.get(id) {
        Some(Reason::NoMixing | Reason::NoSizes) => false,
        // A function that is not even declared like a transform only uses the one that it calls.
        Some(Reason::Signature(_)) => !likeness.wrappers.contains(id),
        _ => true,
    });
    likeness.wholes.truncate(MOST_SHOWN);
    likeness
}

/// Marks the entry of a kept function that is not known to be a transform. It is offered a line for build.rs only if
/// it looks like one, or if the user has asked for it.
pub(super) fn mark(
    context: &Context,
    findings: &Findings,
    likeness: &Likeness,
    id: FunctionId,
    entry: &mut FunctionReport,
) {
    let host = context
        .sources
        .region(id)
        .and_then(|it| context.host_of(id, it));
    let function = host.unwrap_or(id);
    let is_part =
        likeness.parts.contains(&function) || host.is_some_and(|it| likeness.wholes.contains(&it));
    if is_part && is_tiny(findings, id) {
        entry.convention = None;
    }
    if entry.convention.is_some() {
        return;
    }
    entry.looks_like_transform = likeness.wholes.contains(&id);

    let symbol = &context.sources.program.functions[id].name;
    if !entry.looks_like_transform && !names::is_named(context.request, symbol) {
        entry.unlock = None;
    }
}
