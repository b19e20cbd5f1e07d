//! Gathers what a frozen entry holds.

pub(super) mod entry;

use super::Context;
use super::assemble::Adapter;
use super::freeze::entry::{Frozen, Matter};
use crate::backend::plan::AdapterPlan;
use crate::frontend::c::emit;
use crate::ir::{FunctionId, Signature};
use std::collections::BTreeSet;

pub(super) fn gather<'s>(context: &Context<'s>, adapters: &[Adapter]) -> Frozen<'s> {
    let (sources, plans) = (
        context.sources,
        Vec::from_iter(adapters.iter().map(|adapter| &adapter.plan)),
    );
    let called: BTreeSet<FunctionId> = plans
        .iter()
        .flat_map(|plan| plan.constructors.keys().chain([&plan.id]))
        .copied()
        .collect();
    let mut units = sources.uses.units_below(called);
    units.extend(
        plans
            .iter()
            .flat_map(|plan| plan.addresses.values().map(|address| address.unit)),
    );
    // A sealed plan is trusted for what the other users of its members do.
    let records = |signature: &Signature, id: FunctionId| {
        Vec::from_iter(
            (0..signature.parameters.len()).filter_map(|index| sources.record_of(id, index)),
        )
    };
    let sealed = plans.iter().filter(|plan| {
        plan.specs.iter().any(|spec| {
            spec.writes_tables || spec.states().is_none() && !spec.modes[0].recipe.setup.is_empty()
        })
    });
    let users = sealed
        .flat_map(|plan| records(plan.signature, plan.id))
        .filter(|record| record.bytes > 16)
        .flat_map(|record| sources.uses.record_users(&record.name));
    units.extend(users.map(|id| sources.unit_of(id)));

    let matter = |unit: usize| {
        let own: Vec<&AdapterPlan> = plans
            .iter()
            .copied()
            .filter(|plan| plan.patches(unit))
            .collect();
        let patch = emit::patch(unit, &sources.units[unit], &own).unwrap_or_default();
        Matter {
            compilation: context.compilation(unit),
            scanned: &sources.units[unit],
            patch,
        }
    };
    let files = adapters
        .iter()
        .flat_map(|adapter| [adapter.file.clone(), adapter.file.with_extension("h")]);
    Frozen {
        units: units.into_iter().map(matter).collect(),
        files: files.filter(|file| file.exists()).collect(),
        kernels: super::kernels::calls(context, plans.iter().copied()),
    }
}
