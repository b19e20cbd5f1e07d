//! Links the finished objects into a library for the probe, and has the verifier run each adapter in it.

use super::{Objects, Setback, collect};
use crate::backend::plan::{AdapterPlan, Scope};
use crate::driver::{Context, example, linking};
use crate::frontend::c::probe::Export;
use crate::harness::probe::{Entry, Library, Probe};
use crate::verify::{self, Verified};
use facc_core::reason::Reason;
use facc_core::{parallel, toolchain};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

pub(super) fn verify_all(
    context: &Context,
    plans: &[AdapterPlan],
    objects: &Objects,
) -> Result<Vec<Verified>, Setback> {
    if plans.is_empty() {
        return Ok(Vec::new());
    }

    let library = link(context, "product", plans, objects)?;
    collect(parallel::map_with(
        context.jobs(),
        plans.iter().collect(),
        || Probe::new(&library),
        |probe, plan| verify::verify(probe, plan).map_err(|reason| Setback::keep(plan.id, reason)),
    ))
}

/// The objects and the units that they need, as a library. If an adapter is not among the objects yet, nothing
/// may call it.
pub(super) fn link(
    context: &Context,
    name: &str,
    plans: &[AdapterPlan],
    objects: &Objects,
) -> Result<Library, Setback> {
    try_link(context, name, plans, objects)
        .map_err(|message| Setback::keep_all(plans, &Reason::Probe(toolchain::gist(&message))))
}

fn try_link(
    context: &Context,
    name: &str,
    plans: &[AdapterPlan],
    objects: &Objects,
) -> Result<Library, String> {
    let mut called = BTreeSet::new();
    for plan in plans {
        called.insert(plan.id);
        called.extend(plan.constructors.keys());
    }
    let mut units = linking::needed_units(context.sources, called);
    units.extend(objects.patched.keys());
    for root in plans.iter().flat_map(|plan| plan.addresses.keys()) {
        units.extend(linking::units_behind(context.sources, *root));
    }

    let specs = plans.iter().flat_map(|plan| &plan.specs);
    let modes = specs.flat_map(|spec| &spec.modes);
    let shown = modes.filter_map(|mode| Some(mode.recipe.example?.callee));
    let example = example::Linked::new(context, shown.collect());
    units.extend(&example.units);

    let tasks = units.iter().copied().collect();
    let found = parallel::map(context.jobs(), tasks, |unit| {
        unit_object(context, unit, objects)
    });
    let mut all = found
        .into_iter()
        .collect::<Result<Vec<PathBuf>, String>>()?;
    all.extend_from_slice(&objects.added);
    all.extend_from_slice(context.model);
    all.extend(example.compile(context, name, false)?);
    let mut exports = exports(plans);
    exports.extend(example.export());

    let absent = linking::absent_symbols(context.sources.program, &units);
    context
        .server
        .link(context.request, name, &all, &exports, &absent)
}

/// Wherever it can be, this is the very object that the program will link.
fn unit_object(context: &Context, unit: usize, objects: &Objects) -> Result<PathBuf, String> {
    if let Some(patched) = objects.patched.get(&unit) {
        return Ok(patched.clone());
    }

    // A scan has not built the library, and the target's objects cannot run on the host.
    let platform = &context.server.platform;
    let original = context.compilation(unit);
    if !platform.uses_host_objects() && !context.request.config.purpose.is_scan() {
        return Ok(original.object.clone());
    }
    let object = context.request.work().join(format!("host{unit}.o"));
    platform
        .unit(original)
        .compile(&original.source(), &object)?;
    Ok(object)
}

/// All that the verifier calls. Several plans may share a constructor or a table.
fn exports(plans: &[AdapterPlan]) -> Vec<Export> {
    let mut exports = Vec::new();
    for plan in plans {
        for (id, constructor) in &plan.constructors {
            let symbol = constructor.symbol.clone();
            exports.push(Export::of(
                Entry::Function(*id),
                symbol,
                constructor.signature,
            ));
        }
        for (root, address) in &plan.addresses {
            if let Some(entry) = Entry::address(*root)
                && let Some(symbol) = &address.accessor
            {
                exports.push(Export::accessor(entry, symbol.clone()));
            }
        }

        // With a guard, the way to the adapter is through the original.
        let adapter = match plan.scope {
            Scope::Routed => &plan.symbol,
            Scope::Everywhere => &plan.original,
        };
        exports.push(Export::of(
            Entry::Function(plan.id),
            plan.original.clone(),
            plan.signature,
        ));
        exports.push(Export::of(
            Entry::Adapter(plan.id),
            adapter.clone(),
            plan.signature,
        ));
    }

    let mut by_entry = BTreeMap::new();
    for export in exports {
        by_entry.insert(export.entry, export);
    }
    by_entry.into_values().collect()
}
