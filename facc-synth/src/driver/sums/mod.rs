//! The loops that sum products, from a unit's outline to its hooked object and their adapters.
//!
//! This needs no other unit and no experiment, so it is done for each unit by itself, before the transforms are looked for.
//! `read` analyses a unit, `build` compiles and tests what that finds, and `store` keeps the outcome for the next build.

mod build;
mod read;
mod store;

use super::context::Measurements;
use crate::cache::{self, Cache};
use crate::frontend::c::prefilter::{self, Outlined};
use crate::frontend::c::probe::Platform;
use facc_core::config::Purpose;
use facc_core::error::{self, Error};
use facc_core::failure::Mark;
use facc_core::parallel;
use facc_core::patch::{Inclusion, Insertion, Patch};
use facc_core::product::Product;
use facc_core::report::FunctionReport;
use facc_core::report::Status;
use facc_core::request::Request;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// What has become of the loops of one unit.
#[derive(Default)]
pub(super) struct UnitSums {
    pub entries: Vec<FunctionReport>,
    /// The hooks of the loops that are replaced.
    pub patch: Patch,
    /// The unit's inclusions, if a loop lies in a header.
    pub inclusions: Vec<Inclusion>,
    /// In a build for the profiler, the start and the end of each loop, with its name.
    pub timed: Vec<(String, [Insertion; 2])>,
    /// The hooked unit's object, and those of its adapters.
    pub hooked: Option<PathBuf>,
    pub adapters: Vec<PathBuf>,
    /// The contents of those, of the adapters' sources and of the unit's copies, by their paths in the library's folder.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
}

/// By the number of the unit in the request.
pub(super) type Sums = BTreeMap<usize, UnitSums>;

pub(super) fn find(
    request: &Request,
    cache: &Cache,
    measurements: &Measurements,
    outlined: &Outlined,
) -> Sums {
    let config = &request.config;
    // A folder from `emit` has copies of the sources only if the user asks for those.
    let is_unwanted = config.only_transforms
        || config.is_layer
        || config.purpose == Purpose::Emit && !config.everywhere;
    let (Ok(platform), false) = (
        Platform::exact(request),
        is_unwanted || request.environment.is_bare,
    ) else {
        return Sums::new();
    };

    let mut tasks = Vec::new();
    for (unit, outline) in outlined.outlines.iter().enumerate() {
        let mut summing = prefilter::summing(outline, config.reorder_sums);
        summing
            .suspects
            .retain(|symbol| super::names::is_chosen(request, unit, symbol));
        if !summing.suspects.is_empty() {
            tasks.push((unit, summing));
        }
    }

    let total = tasks.len();
    let outcomes = parallel::map(request.environment.jobs, tasks, |(unit, summing)| {
        let purpose = (
            config.purpose == Purpose::Profile,
            config.purpose.needs_harness(),
            config.purpose.is_scan(),
        );
        let key = cache::key((
            &cache.units[unit],
            unit,
            request.symbol_prefix(),
            request.settings(),
            purpose,
            &measurements.profile,
        ));
        let sums = store::get(cache, unit, &key).unwrap_or_else(|| {
            let start = Mark::now();
            let sums = read::examine(
                request,
                &platform,
                &measurements.profile,
                (unit, &outlined.unseen[unit]),
                &summing,
            );
            if start.failure().is_none() {
                store::put(cache, unit, &key, &sums);
            }
            sums
        });
        request.progress("sums", total, &request.units()[unit].file.to_string_lossy());
        (unit, sums)
    });
    outcomes.into_iter().collect()
}

/// Adds the loops to the product of the transforms. A unit that is patched for those has the loops' hooks already.
pub(super) fn add(request: &Request, sums: &Sums, product: &mut Product) -> Result<(), Error> {
    for (unit, own) in sums {
        let has_own_copy = !product.replaced.contains_key(unit);
        for (path, contents) in &own.files {
            let file = request.folder.join(path);
            if has_own_copy || !path.starts_with("patched") {
                error::write(&file, contents)?;
            } else {
                let _ = std::fs::remove_file(file);
            }
        }

        if let (Some(object), true) = (&own.hooked, has_own_copy) {
            product.replaced.insert(*unit, request.folder.join(object));
        }
        for object in own.adapters.iter().map(|it| request.folder.join(it)) {
            if !product.added.contains(&object) {
                product.added.push(object);
            }
        }
        for entry in &own.entries {
            add_entry(request, entry.clone(), &mut product.functions);
        }
    }
    Ok(())
}

/// A loop stands for its function in the report, unless that has something of its own to say.
fn add_entry(request: &Request, mut entry: FunctionReport, entries: &mut Vec<FunctionReport>) {
    entry.adapter = entry.adapter.map(|it| request.folder.join(it));
    if entry.reason.as_deref() == Some(facc_sums::LONE_SUM) && !request.config.reorder_sums {
        entry.unlock = Some(".reorder_sums()".into());
    }

    let is_same = |it: &FunctionReport| {
        (&it.name, &it.file, &it.region, &it.convention)
            == (&entry.name, &entry.file, &entry.region, &entry.convention)
    };
    if entries
        .iter()
        .any(|it| it.is_sum && is_same(it) && it.status == entry.status)
    {
        return;
    }

    // A transform's own entry says more than why its loops are kept.
    let is_its_transform =
        |it: &FunctionReport| it.name == entry.name && !it.is_sum && it.convention.is_some();
    if entry.status != Status::Accelerated && entries.iter().any(is_its_transform) {
        return;
    }

    if entry.status == Status::Accelerated {
        entries.retain(|it| {
            it.name != entry.name
                || it.is_sum
                || it.status == Status::Accelerated
                || it.may_be_transform()
        });
    }
    entries.push(entry);
}
