//! Turns the findings into the report's entries, and into the routes that `#[facc::accelerate]` follows.

mod accelerated;
mod routes;
mod statements;
mod suspects;
mod undescribed;
mod unexamined;

pub(super) use suspects::likeness;
pub(super) use unexamined::add_unexamined;

use super::assemble::Adapter;
use super::{Context, Findings};
use crate::analysis::sources::Sources;
use crate::backend::plan::{Kept, Scope};
use crate::frontend::c::clang;
use crate::ir::{FunctionId, Region, Signature, Unit};
use facc_core::hint::Hint;
use facc_core::product::Product;
use facc_core::reason::Reason;
use facc_core::report::FunctionReport;
use facc_kernels::Tuning;

/// A product with the entries and routes of the examined units, and as yet no objects.
pub(super) fn list(context: &Context, findings: &Findings, adapters: &[Adapter]) -> Product {
    let sources = context.sources;
    let likeness = suspects::likeness(context, findings);
    let mut product = Product::default();
    for index in 0..sources.units.len() {
        let regions = shown_regions(sources, index, findings, adapters);
        let hosts: Vec<&String> = regions
            .iter()
            .flat_map(|it| &it.region)
            .map(|it| &it.host)
            .collect();

        for signature in listed_functions(context, index).into_iter().chain(regions) {
            let id = sources.program.definition(index, &signature.symbol);
            let adapter = adapters
                .iter()
                .find(|it| it.plan.unit == index && Some(it.plan.id) == id);
            let mut entry = entry(context, findings, signature, id, adapter, adapters);
            if let Some(id) = id {
                suspects::mark(context, findings, &likeness, id, &mut entry);
            }
            statements::quote(&mut entry);

            if let Some(region) = &signature.region {
                entry.region = Some(region.lines[0]..=region.lines[1]);
                if let Some(Reason::Scratch(hints)) = id.and_then(|id| findings.kept.get(&id))
                    && !can_be_given(hints, &sources.units[index], region)
                {
                    entry.unlock = None;
                    entry.notes.clear();
                }
            } else if signature.public {
                let symbol = adapter.and_then(routed_symbol);
                product.routes.push(routes::route(
                    signature,
                    symbol,
                    entry.declaration.as_deref(),
                ));
            }

            // A host is listed as its regions, unless it looks like more of a transform than those are.
            if hosts.contains(&&signature.symbol) && !entry.looks_like_transform {
                continue;
            }
            let is_defined_twice = id.is_some_and(|id| sources.program.functions[id].replaceable);
            if signature.public && !is_defined_twice {
                product.functions.push(entry);
            } else {
                add_once(&mut product.functions, entry);
            }
        }

        for (id, mut entry) in undescribed::entries(context, index) {
            suspects::mark(context, findings, &likeness, id, &mut entry);
            add_once(&mut product.functions, entry);
        }
    }
    product
}

/// A header's static function is listed once, unless the units that include it differ in its status. The entry that
/// says most stands for the others.
fn add_once(entries: &mut Vec<FunctionReport>, entry: FunctionReport) {
    let mut earlier = entries.iter_mut();
    match earlier.find(|it| is_same_function(it, &entry) && it.status == entry.status) {
        Some(same) if entry.may_be_transform() && !same.may_be_transform() => *same = entry,
        Some(_) => {}
        None => entries.push(entry),
    }
}

/// All the functions of a C file that the builder names, and of other units those that were read.
fn listed_functions<'s>(context: &Context<'s>, index: usize) -> Vec<&'s Signature> {
    let unit = &context.sources.units[index];
    let lists_all = context.request.lists_files() && !unit.is_cpp;

    let mut listed = Vec::new();
    for signature in &unit.functions {
        let is_read = context.parts[index].read.contains(&signature.symbol);
        if signature.region.is_none() && (lists_all || is_read) {
            listed.push(signature);
        }
    }
    listed
}

/// The regions of a unit that stand for their hosts in the report, because they are transforms or could not be
/// run. Of those that overlap only one is shown, and a replaced one is preferred.
pub(super) fn shown_regions<'s>(
    sources: &Sources<'s>,
    unit: usize,
    findings: &Findings,
    adapters: &[Adapter],
) -> Vec<&'s Signature> {
    let mut by_preference: Vec<FunctionId> = adapters.iter().map(|it| it.plan.id).collect();
    by_preference.extend(findings.conventions.keys());
    for (&id, reason) in &findings.kept {
        if let Reason::Probe(_) | Reason::Uncallable(_) = reason {
            by_preference.push(id);
        }
    }

    let mut shown: Vec<&Signature> = Vec::new();
    for id in by_preference {
        if sources.unit_of(id) == unit
            && let Some(region) = sources.region(id)
            && !shown
                .iter()
                .flat_map(|it| &it.region)
                .any(|other| other.overlaps(region))
        {
            shown.push(sources.signatures[&id]);
        }
    }
    shown.sort_by_key(|signature| signature.line);
    shown
}

/// An entry that says only where a function is.
fn blank_entry(signature: &Signature) -> FunctionReport {
    let mut entry = FunctionReport::new(&signature.name, &signature.file, signature.line);
    let last_line = signature.lines.end.saturating_sub(1).max(signature.line);
    entry.evidence.lines = Some(match &signature.region {
        Some(region) => region.lines,
        None => [signature.line, last_line],
    });
    entry
}

/// `id` is `None` for a function that the compiler has left out, since nothing uses it.
fn entry(
    context: &Context,
    findings: &Findings,
    signature: &Signature,
    id: Option<FunctionId>,
    adapter: Option<&Adapter>,
    all_adapters: &[Adapter],
) -> FunctionReport {
    let mut entry = blank_entry(signature);
    let Some(id) = id else {
        entry.keep(&Reason::Unused);
        return entry;
    };
    entry.convention = findings.conventions.get(&id).cloned();
    entry.evidence.counterexample = findings.examples.get(&id).cloned();

    let Some(adapter) = adapter else {
        let reason = findings.kept.get(&id).unwrap_or(&Reason::Unused);
        entry.keep(&with_source_names(reason.clone()));
        if entry.evidence.cause.is_none() {
            entry.evidence.cause = statements::place_of_global(context.sources, id, reason);
        }
        return entry;
    };
    entry.declaration = clang::rust_declaration(signature);
    if adapter.plan.kept == Kept::All {
        let file = Tuning::FILE;
        entry.reason = Some(format!(
            "{file} says that the original is faster at every size"
        ));
    } else {
        accelerated::describe(context, &mut entry, adapter, all_adapters);
    }
    entry
}

/// The analysis knows a function of C++ that has no signature only by its symbol.
fn with_source_names(mut reason: Reason) -> Reason {
    if let Reason::External { name, .. }
    | Reason::Overridable { name, .. }
    | Reason::SharedState { with: name, .. } = &mut reason
    {
        *name = clang::source_name(name);
    }
    reason
}

/// The symbol that Rust's declaration of the function is pointed at, if it is not the function's own.
fn routed_symbol(adapter: &Adapter) -> Option<String> {
    let plan = &adapter.plan;
    if plan.scope != Scope::Routed || plan.kept == Kept::All {
        return None;
    }
    Some(plan.symbol.clone())
}

/// Whether the user could write these hints for a region. A hint can only name a parameter of its host.
fn can_be_given(hints: &[Hint], unit: &Unit, region: &Region) -> bool {
    let mut names = Vec::new();
    for function in &unit.functions {
        if function.symbol == region.host {
            names.extend(function.parameters.iter().map(|it| &it.name));
        }
    }
    hints.iter().all(|hint| names.contains(&&hint.subject))
}

fn is_same_function(a: &FunctionReport, b: &FunctionReport) -> bool {
    a.name == b.name && a.file == b.file && a.line == b.line
}
