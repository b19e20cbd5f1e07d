//! The entry of a function that has an adapter, with notes on the calls that will not gain.

use crate::backend::plan::{AdapterPlan, Kept, Scope};
use crate::describe;
use crate::driver::Context;
use crate::driver::assemble::Adapter;
use crate::frontend::c::probe::Platform;
use crate::spec::Spec;
use facc_core::report::{FunctionReport, Status};
use facc_kernels::Tuning;
use std::collections::BTreeSet;

pub(super) fn describe(
    context: &Context,
    entry: &mut FunctionReport,
    adapter: &Adapter,
    all: &[Adapter],
) {
    let plan = &adapter.plan;
    entry.status = Status::Accelerated;
    entry.sizes = describe::lengths(&plan.specs);
    entry.engine_sizes = engine_sizes(plan);
    entry.range = Some(describe::range(&plan.specs));
    entry.backend = Some(context.request.target.name.clone());
    entry.error = Some(adapter.verified.error());
    entry.adapter = Some(adapter.file.clone());
    entry.evidence.errors = adapter.verified.errors();
    entry.evidence.bugs = plan.specs.iter().flat_map(describe::bugs).collect();
    entry.evidence.limits = plan.specs.iter().flat_map(describe::limits).collect();
    entry.evidence.limits.dedup();
    // A region's flags are its host's variables, which no caller sets.
    if plan.signature.region.is_none() {
        entry.fallbacks = describe::fallbacks(context.sources, plan.signature, &plan.specs);
    }

    let mut notes = Vec::new();
    for spec in &plan.specs {
        notes.extend(describe::notes(&spec.interface, &spec.domain));
    }
    notes.dedup();
    notes.extend(engine_note(plan, &entry.engine_sizes));
    notes.extend(verification_note(plan, &context.server.platform));
    notes.extend(alignment_note(
        plan,
        context.measurements.profile.alignment(&entry.name),
    ));
    notes.extend(tuning_note(&plan.kept));
    notes.extend(missed_size_notes(
        plan,
        &context.request.config.sizes,
        &entry.sizes,
    ));
    notes.extend(caller_note(context, plan, all));
    entry.notes = notes;
}

fn engine_sizes(plan: &AdapterPlan) -> Vec<usize> {
    let mut lengths = BTreeSet::new();
    for (spec, share) in plan.specs.iter().zip(&plan.shares) {
        for call in &share.engine_calls {
            lengths.insert(spec.interface.length(call.points));
        }
    }
    lengths.into_iter().collect()
}

fn engine_note(plan: &AdapterPlan, engine_sizes: &[usize]) -> Option<String> {
    let engine = &plan.target.engine.as_ref()?.description.name;
    Some(match plan.shares[0].no_engine {
        Some(why) if engine_sizes.is_empty() => format!("it runs in software, because {why}"),
        _ => format!(
            "the sizes that {engine} takes are {}",
            describe::sizes(engine_sizes)
        ),
    })
}

/// How the adapter was verified, unless it simply ran on this machine.
fn verification_note(plan: &AdapterPlan, platform: &Platform) -> Option<String> {
    let mut circumstances = Vec::new();
    circumstances.extend(platform.words());
    if let Some(engine) = &plan.target.engine {
        circumstances.push(format!("against a model of {}", engine.description.name));
    }

    if circumstances.is_empty() {
        return None;
    }
    Some(format!("it was verified {}", circumstances.join(", ")))
}

/// `seen` is the least alignment that the profile has for the function's arrays.
fn alignment_note(plan: &AdapterPlan, seen: Option<usize>) -> Option<String> {
    let seen = seen?;
    let needed = plan.specs[0].domain.alignment;
    if seen >= needed {
        return None;
    }
    Some(format!(
        "the profile has calls with arrays aligned to {seen} bytes, which go to the original: it needs {needed}"
    ))
}

fn tuning_note(kept: &Kept) -> Option<String> {
    let file = Tuning::FILE;
    match kept {
        Kept::Sizes(sizes) if !sizes.is_empty() => {
            let sizes: Vec<String> = sizes.iter().map(usize::to_string).collect();
            let sizes = sizes.join(", ");
            Some(format!(
                "at {sizes} points {file} says that the original is faster, and it is not replaced"
            ))
        }
        Kept::Overruled => Some(format!(
            "{file} says that the original is faster at every size, \
             but `.everywhere()` or `.require(…)` replaces it"
        )),
        Kept::Sizes(_) | Kept::All => None,
    }
}

/// A note for each size that the builder has asked for in vain, unless another note explains it.
fn missed_size_notes(plan: &AdapterPlan, asked: &[usize], accelerated: &[usize]) -> Vec<String> {
    let kept = plan.kept_sizes();
    let mut notes = Vec::new();
    for size in asked {
        let is_explained =
            kept.contains(size) || plan.specs.iter().any(|spec| fails_at(spec, *size));
        if !accelerated.contains(size) && !is_explained {
            notes.push(format!(
                "{size} points, from `.sizes(…)`, is too small to gain or is not a size that it takes"
            ));
        }
    }
    notes
}

fn fails_at(spec: &Spec, length: usize) -> bool {
    match spec.interface.points(length) {
        Some(points) => spec.domain.failures.contains_key(&points),
        None => false,
    }
}

/// Routing changes only the calls from Rust, so a caller in C that has no adapter of its own does not gain.
fn caller_note(context: &Context, plan: &AdapterPlan, all: &[Adapter]) -> Option<String> {
    if plan.scope != Scope::Routed {
        return None;
    }
    let mut callers = context.sources.uses.callers(plan.id).into_iter();
    let caller = callers.find(|id| all.iter().all(|other| other.plan.id != *id))?;
    let name = context.sources.name(caller);
    Some(format!(
        "`{name}` calls it from C, and gains only with `.everywhere()`"
    ))
}
