//! The build's side of `cargo facc freeze`, which stores adapters so that a package builds without synthesis.
//!
//! The entry is written to `frozen/` in the library's folder, from where the command takes it.

mod entry;
mod units;

use super::Context;
use super::assemble::{self, Adapter};
use crate::analysis::sources::Sources;
use crate::backend::plan::AdapterPlan;
use crate::frontend::c::emit;
use crate::ir;
use facc_core::error::Error;
use facc_core::patch::Patch;
use facc_core::product::Product;
use facc_core::toolchain::Compilation;
use facc_kernels::special::Call;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Structs up to this size are taken for samples, such as complex numbers, and not for plans.
const LARGEST_SAMPLE: usize = 16;

/// What is to be frozen.
struct Contents<'c> {
    units: Vec<RelevantUnit<'c>>,
    /// The adapters and their headers.
    files: Vec<PathBuf>,
    kernels: BTreeSet<Call>,
}

/// A unit with code that the adapters stand for, call or rely on.
struct RelevantUnit<'c> {
    compilation: &'c Compilation,
    declarations: &'c ir::Unit,
    patch: Patch,
}

pub(super) fn freeze(
    context: &Context,
    adapters: &[Adapter],
    product: &Product,
) -> Result<(), Error> {
    let plans: Vec<&AdapterPlan> = adapters.iter().map(|it| &it.plan).collect();

    let mut units = Vec::new();
    for index in relevant_units(context.sources, &plans) {
        let declarations = &context.sources.units[index];
        let mut own = plans.clone();
        own.retain(|plan| plan.patches(index));
        units.push(RelevantUnit {
            compilation: context.compilation(index),
            declarations,
            patch: emit::patch(index, declarations, &own).unwrap_or_default(),
        });
    }

    let mut files = Vec::new();
    for adapter in adapters {
        files.extend([adapter.file.clone(), adapter.file.with_extension("h")]);
    }
    files.retain(|file| file.exists());

    let kernels = assemble::kernel_calls(context, plans);
    let contents = Contents {
        units,
        files,
        kernels,
    };
    entry::write(context.request, &contents, product)
}

fn relevant_units(sources: &Sources, plans: &[&AdapterPlan]) -> BTreeSet<usize> {
    let mut called = BTreeSet::new();
    let mut units = BTreeSet::new();
    for plan in plans {
        called.insert(plan.id);
        called.extend(plan.constructors.keys());
        units.extend(plan.addresses.values().map(|address| address.unit));
        if relies_on_other_users(plan) {
            units.extend(units_using_its_structs(sources, plan));
        }
    }
    units.extend(sources.uses.units_below(called));
    units
}

/// A plan that the original writes to, or that the guard does not compare, is trusted because of what the
/// other users of its members do.
fn relies_on_other_users(plan: &AdapterPlan) -> bool {
    plan.specs.iter().any(|spec| {
        let is_sealed = spec.states().is_none() && !spec.modes[0].recipe.setup.is_empty();
        is_sealed || spec.writes_tables
    })
}

fn units_using_its_structs(sources: &Sources, plan: &AdapterPlan) -> Vec<usize> {
    let mut units = Vec::new();
    for parameter in 0..plan.signature.parameters.len() {
        if let Some(record) = sources.record_of(plan.id, parameter)
            && record.bytes > LARGEST_SAMPLE
        {
            for user in sources.uses.record_users(&record.name) {
                units.push(sources.unit_of(user));
            }
        }
    }
    units
}
