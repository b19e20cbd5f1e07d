//! Turns the findings into the report's entries and the attribute's routes.

use super::assemble::Adapter;
use super::{Context, Findings};
use crate::backend::plan::{AdapterPlan, Kept, Scope};
use crate::cache::Cache;
use crate::describe;
use crate::describe::bugs;
use crate::frontend::c::clang;
use crate::ir::{Signature, Type};
use facc_core::hint::Hint;
use facc_core::product::Product;
use facc_core::reason::Reason;
use facc_core::report::{FunctionReport, Status};
use facc_core::request::Request;
use facc_core::routes::Route;
use facc_core::toolchain::Language;
use facc_kernels::Tuning;
use serde_json::{Value, json};
use std::collections::BTreeSet;

pub(super) fn account(
    context: &Context,
    findings: &Findings,
    adapters: &[Adapter],
) -> (Vec<FunctionReport>, Vec<Route>) {
    let (request, sources) = (context.request, context.sources);
    let (mut functions, mut routes) = (Vec::<FunctionReport>::new(), Vec::new());
    for (index, unit) in sources.units.iter().enumerate() {
        let own = || adapters.iter().filter(|adapter| adapter.plan.unit == index);
        let regions = shown_regions(context, index, findings, adapters);
        let is_listed = |it: &&Signature| {
            request.lists_files() && !unit.is_cpp || context.parts[index].read.contains(&it.symbol)
        };
        for signature in unit
            .functions
            .iter()
            .filter(|it| it.region.is_none())
            .filter(is_listed)
            .chain(regions.iter().copied())
        {
            let id = sources.program.definition(index, &signature.symbol);
            let adapter = own().find(|adapter| Some(adapter.plan.id) == id);
            let mut entry = entry_of(signature);
            entry.convention = id.and_then(|id| findings.conventions.get(&id).cloned());
            entry.declaration = adapter.and_then(|_| clang::rust_declaration(signature));
            entry.evidence.counterexample = id.and_then(|id| findings.examples.get(&id).cloned());
            match adapter {
                Some(adapter) if adapter.plan.kept == Kept::All => {
                    entry.reason = Some(format!(
                        "{} says that the original is faster at every size",
                        Tuning::FILE
                    ))
                }
                Some(adapter) => describe(context, &mut entry, adapter, adapters),
                None => entry.keep(
                    id.and_then(|id| findings.kept.get(&id))
                        .unwrap_or(&Reason::Unused),
                ),
            }
            if let Some(region) = &signature.region {
                entry.region = Some(region.lines[0]..=region.lines[1]);
                // A hint can only name what the host is given.
                let host = unit
                    .functions
                    .iter()
                    .filter(|it| it.symbol == region.host)
                    .flat_map(|it| &it.parameters);
                let can_name = |hint: &Hint| host.clone().any(|it| it.name == hint.subject);
                if matches!(id.and_then(|id| findings.kept.get(&id)), Some(Reason::Scratch(hints)) if !hints.iter().all(can_name))
                {
                    (entry.unlock, entry.notes) = (None, Vec::new());
                }
            } else if signature.public {
                let routed = adapter.filter(|adapter| {
                    adapter.plan.scope == Scope::Routed && adapter.plan.kept != Kept::All
                });
                routes.push(route(
                    signature,
                    routed.map(|adapter| adapter.plan.symbol.clone()),
                    entry.declaration.as_deref(),
                ));
            }
            // A header's static function is listed once, unless the files that include it differ.
            let is_repeat = |known: &FunctionReport| {
                (&known.name, known.line, &known.file, known.status)
                    == (&entry.name, entry.line, &entry.file, entry.status)
            };
            let is_host = regions
                .iter()
                .filter_map(|it| it.region.as_ref())
                .any(|it| it.host == signature.symbol);
            if !is_host && (signature.public || !functions.iter().any(is_repeat)) {
                functions.push(entry);
            }
        }
    }
    (functions, routes)
}

fn entry_of(signature: &Signature) -> FunctionReport {
    let mut entry = FunctionReport::new(&signature.name, &signature.file, signature.line);
    let whole = [
        signature.line,
        signature.lines.end.saturating_sub(1).max(signature.line),
    ];
    entry.evidence.lines = Some(
        signature
            .region
            .as_ref()
            .map_or(whole, |region| region.lines),
    );
    entry
}

/// The regions of a unit that are transforms or could not be run, and so stand for their hosts: one for each place, a replaced one if there is any.
pub(super) fn shown_regions<'s>(
    context: &Context<'s>,
    unit: usize,
    findings: &Findings,
    adapters: &[Adapter],
) -> Vec<&'s Signature> {
    let (sources, mut shown) = (context.sources, Vec::<&Signature>::new());
    let all = adapters
        .iter()
        .map(|adapter| &adapter.plan.id)
        .chain(findings.conventions.keys());
    let all = all.chain(
        findings
            .kept
            .iter()
            .filter(|(_, reason)| matches!(reason, Reason::Probe(_)))
            .map(|(id, _)| id),
    );
    for (id, region) in all
        .filter(|id| sources.unit_of(**id) == unit)
        .filter_map(|id| Some((id, sources.region(*id)?)))
    {
        if !shown
            .iter()
            .filter_map(|it| it.region.as_ref())
            .any(|other| other.overlaps(region))
        {
            shown.push(sources.signatures[id]);
        }
    }
    shown.sort_by_key(|signature| signature.line);
    shown
}

/// Adds the functions of the units other than `examined`, so that the report and the routes have them all.
pub(super) fn add_others(
    request: &Request,
    cache: &Cache,
    examined: &[usize],
    product: &mut Product,
) {
    product.complete = true;
    for index in (0..request.units().len()).filter(|index| {
        !examined.contains(index) && request.units()[*index].language == Language::C
    }) {
        let (name, key) = (format!("functions {index}"), &cache.units[index]);
        let stored = cache
            .get(&name, key)
            .and_then(|parts| serde_json::from_slice(parts.first()?).ok());
        let listing: Option<Value> = stored.or_else(|| {
            let signatures = clang::parse(request, &request.units()[index], "", &BTreeSet::new())
                .ok()?
                .functions;
            let entry = |signature: &Signature| {
                let mut entry = entry_of(signature);
                entry.keep(&Reason::Unlikely);
                json!([
                    entry.json(),
                    signature
                        .public
                        .then(|| route(signature, None, None).json())
                ])
            };
            let listing = Value::from_iter(signatures.iter().map(entry));
            cache.put(&name, key, &[listing.to_string()]);
            Some(listing)
        });
        product.complete &= listing.is_some();
        for pair in listing.iter().filter_map(Value::as_array).flatten() {
            let is_new = |entry: &FunctionReport| {
                !product.functions.iter().any(|it| {
                    (&it.name, &it.file, it.line) == (&entry.name, &entry.file, entry.line)
                })
            };
            product
                .functions
                .extend(FunctionReport::from_json(&pair[0]).filter(is_new));
            product.routes.extend(Route::from_json(&pair[1]));
        }
    }
}

fn describe(context: &Context, entry: &mut FunctionReport, adapter: &Adapter, all: &[Adapter]) {
    let specs = &adapter.plan.specs;
    entry.status = Status::Accelerated;
    entry.sizes = describe::lengths(specs);
    entry.range = Some(describe::range(specs));
    entry.backend = Some(context.request.target.name.clone());
    entry.error = Some(adapter.verified.error());
    entry.adapter = Some(adapter.file.clone());
    entry.evidence.errors = adapter.verified.errors();
    entry.evidence.bugs = specs.iter().flat_map(bugs::bugs).collect();
    entry.notes = specs
        .iter()
        .flat_map(|spec| describe::notes(&spec.interface, &spec.domain))
        .collect();
    entry.notes.dedup();
    describe_target(context, entry, &adapter.plan);
    let needed = specs[0].domain.alignment;
    if let Some(seen) = context
        .measurements
        .profile
        .alignment(&entry.name)
        .filter(|seen| *seen < needed)
    {
        entry.notes.push(format!(
            "the profile has calls with arrays aligned to {seen} bytes, which go to the original: it needs {needed}"
        ));
    }
    let kept = adapter.plan.kept_sizes();
    if !kept.is_empty() {
        let (sizes, file) = (
            kept.iter()
                .map(usize::to_string)
                .collect::<Vec<_>>()
                .join(", "),
            Tuning::FILE,
        );
        entry.notes.push(format!(
            "at {sizes} points {file} says that the original is faster, and it is not replaced"
        ));
    }
    if adapter.plan.kept == Kept::Overruled {
        entry.notes.push(format!(
            "{} says that the original is faster at every size, but `.everywhere()` or `.require(…)` replaces it",
            Tuning::FILE
        ));
    }
    let fails = |size: usize| {
        specs.iter().any(|spec| {
            spec.interface
                .points(size)
                .is_some_and(|points| spec.domain.failures.contains_key(&points))
        })
    };
    let asked = context.request.config.sizes.iter();
    let missed =
        asked.filter(|size| !entry.sizes.contains(size) && !kept.contains(size) && !fails(**size));
    entry.notes.extend(missed.map(|size| {
        format!(
            "{size} points, from `.sizes(…)`, is too small to gain or is not a size that it takes"
        )
    }));
    let mut callers = context.sources.uses.callers(adapter.plan.id).into_iter();
    if let Some(caller) = callers.find(|id| {
        adapter.plan.scope == Scope::Routed && all.iter().all(|other| other.plan.id != *id)
    }) {
        entry.notes.push(format!(
            "`{}` calls it from C, and gains only with `.everywhere()`",
            context.sources.name(caller)
        ));
    }
}

/// What the engine takes, and where the adapter was verified if that is not simply here.
fn describe_target(context: &Context, entry: &mut FunctionReport, plan: &AdapterPlan) {
    let engine = plan
        .target
        .engine
        .as_ref()
        .map(|engine| &engine.description.name);
    let lengths = plan
        .specs
        .iter()
        .zip(&plan.shares)
        .flat_map(|(spec, share)| {
            share
                .engine_calls
                .iter()
                .map(|way| spec.interface.length(way.points))
        });
    entry.engine_sizes = Vec::from_iter(BTreeSet::from_iter(lengths));
    entry.notes.extend(engine.map(|name| {
        match plan.shares[0]
            .no_engine
            .filter(|_| entry.engine_sizes.is_empty())
        {
            Some(why) => format!("it runs in software, because {why}"),
            None => format!(
                "the sizes that {name} takes are {}",
                describe::sizes(&entry.engine_sizes)
            ),
        }
    }));
    let how = context
        .server
        .stage
        .words()
        .into_iter()
        .chain(engine.map(|name| format!("against a model of {name}")));
    entry.notes.extend(
        how.reduce(|a, b| format!("{a}, {b}"))
            .map(|how| format!("it was verified {how}")),
    );
}

fn route(signature: &Signature, symbol: Option<String>, rust: Option<&str>) -> Route {
    let shape = |kind: &Type| match kind {
        Type::Void => "Void 0 0".to_owned(),
        Type::Integer(integer) if !integer.named.is_empty() || integer.bytes == 1 => {
            format!("Integer {} 0", integer.bytes)
        }
        Type::Integer(integer) => format!(
            "{} {} 0",
            if integer.signed { "Signed" } else { "Unsigned" },
            integer.bytes
        ),
        Type::Float(scalar) => format!("Float {} 0", scalar.bytes()),
        Type::Pointer(pointee) if pointee.floats().is_some() => {
            format!("Pointer {} {}", pointee.bytes, pointee.align)
        }
        Type::Pointer(_) => "Pointer 0 0".to_owned(),
        Type::Struct(_) | Type::Array(..) | Type::Other(_) => format!("Other {} 0", kind.bytes()),
    };
    let parameters: Vec<&str> = signature
        .parameters
        .iter()
        .map(|slot| slot.spelling.as_str())
        .collect();
    let c = format!(
        "{} {}({})",
        signature.result.spelling,
        signature.name,
        parameters.join(", ")
    );
    Route {
        name: signature.symbol.clone(),
        symbol,
        expected: rust.map_or(format!("the C is `{c}`"), |rust| {
            format!("the C is `{c}`; declare it as `{rust}`")
        }),
        variadic: signature.variadic,
        types: signature
            .parameters
            .iter()
            .chain([&signature.result])
            .map(|slot| (slot.spelling.clone(), shape(&slot.kind)))
            .collect(),
    }
}
