//! The build's side of `cargo facc freeze`, which stores adapters so that a package builds without synthesis.
//!
//! 1. `seeds` names the code that the adapters rest on.
//! 2. `meaning` finds what in that code may mean something else on another target.
//! 3. `travel` restates each adapter so that it has no offset or C++ name of this target's, and it is verified again.
//! 4. `units` has this target's compiler confirm the sizes and offsets, and `entry` writes it all down.
//!
//! If step 3 or 4 fails, the first adapters are stored, and the entry is *confined* to this target.
//! `sums` adds the loops, which always are.
//! The entry is written to `frozen/` in the library's folder, from where the command takes it.

mod entry;
mod meaning;
mod seeds;
mod sums;
mod travel;
mod units;

use super::assemble::{self, Adapter};
use super::{Context, Findings};
use crate::backend::plan::AdapterPlan;
use crate::frontend::c::emit;
use facc_core::error::{Error, Fault};
use facc_core::frozen::format::{Entry, Kernel, Measure};
use facc_core::frozen::key::{self, Roots};
use facc_core::frozen::reach::Library;
use facc_core::frozen::snapshot::Snapshot;
use facc_core::kernels::Kernels;
use facc_core::patch::Patch;
use facc_core::product::Product;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// The adapters as they are to be stored. Units are numbered by their place in the context's parts.
#[derive(Default)]
struct Contents {
    /// The text of each adapter and header, by its name.
    files: BTreeMap<String, String>,
    /// For the name of an adapter's first file, the name that it is stored under.
    names: BTreeMap<String, String>,
    patches: BTreeMap<usize, Patch>,
    measures: BTreeMap<usize, BTreeSet<Measure>>,
    /// For the symbol of a function, the macro for the size of each type of its route that depends on the target.
    shapes: BTreeMap<String, BTreeMap<usize, String>>,
}

pub(super) fn freeze(
    context: &Context,
    findings: &Findings,
    adapters: Vec<Adapter>,
    product: &Product,
) -> Result<(), Error> {
    let request = context.request;
    let roots = Roots::of(&request.environment);
    let snapshots = Snapshot::of_all(request, &roots).map_err(Error::Failure)?;
    let codes = Library::split(&snapshots);
    let library = Library::new(&snapshots, &codes);

    let (mut plans, files): (Vec<AdapterPlan>, Vec<PathBuf>) =
        adapters.into_iter().map(|it| (it.plan, it.file)).unzip();
    let mut entry = Entry {
        settings: request.settings(),
        target: request.environment.target.clone(),
        flags: request
            .units()
            .iter()
            .map(|unit| key::flags(unit, &roots))
            .collect(),
        endian: request.environment.cfg.endian.clone(),
        whole: key::is_whole(request),
        seeds: seeds::of(context, &library, &plans),
        kernels: assemble::kernel_calls(context, &plans)
            .iter()
            .map(Kernel::new)
            .collect(),
        ..Entry::default()
    };
    let at_home = Contents::of(context, &mut plans, &files, &files)?;

    let layouts = travel::layouts(context, &library, &plans);
    let signatures = travel::signatures(&plans, &layouts);
    let mut plans = travel::plans(plans, &signatures, layouts);
    let kernels = Kernels::of(product, request);
    let travelling = match assemble::verify_again(context, &mut plans, kernels.as_ref(), findings)?
    {
        Ok(new_files) => {
            for plan in &plans {
                meaning::require_layouts(context, &library, plan);
            }
            units::confirm(
                context,
                Contents::of(context, &mut plans, &files, &new_files)?,
            )
        }
        Err(why) => Err(why),
    };

    let contents = travelling.unwrap_or_else(|why| {
        let why = roots.shorten(&why);
        entry.confined = Some(format!(
            "its adapters cannot be restated for others ({why})"
        ));
        at_home
    });
    units::describe(context, &library, &roots, &contents, &mut entry).map_err(Error::Failure)?;
    let loop_files =
        sums::describe(context, &snapshots, &roots, &mut entry).map_err(Error::Failure)?;
    entry::write(request, &roots, entry, (&contents, &loop_files), product)
}

impl Contents {
    /// Each plan's adapter was first written to its file among `first_files`, and is now in that among `files`.
    fn of(
        context: &Context,
        plans: &mut [AdapterPlan],
        first_files: &[PathBuf],
        files: &[PathBuf],
    ) -> Result<Contents, Fault> {
        let mut contents = Contents::default();
        for (first, file) in first_files.iter().zip(files) {
            contents.names.insert(name_of(first), name_of(file));
            for file in [file.clone(), file.with_extension("h")] {
                if file.exists() {
                    contents.files.insert(name_of(&file), read_text(file)?);
                }
            }
        }

        // Only verification calls the constructors.
        let constructors: Vec<_> = plans
            .iter_mut()
            .map(|plan| std::mem::take(&mut plan.constructors))
            .collect();
        for (index, unit) in context.sources.units.iter().enumerate() {
            let own: Vec<&AdapterPlan> = plans.iter().filter(|plan| plan.patches(index)).collect();
            let patch = emit::patch(index, unit, &own).unwrap_or_default();
            if patch != Patch::default() {
                contents.patches.insert(index, patch);
            }
        }

        for (plan, constructors) in plans.iter_mut().zip(constructors) {
            plan.constructors = constructors;
            travel::add_measures(plan, &mut contents);
        }
        Ok(contents)
    }
}

fn name_of(file: &std::path::Path) -> String {
    file.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

fn read_text(path: PathBuf) -> Result<String, Fault> {
    match std::fs::read(&path) {
        Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into()),
        Err(error) => Err(Fault::Source {
            path,
            problem: error.to_string(),
        }),
    }
}
