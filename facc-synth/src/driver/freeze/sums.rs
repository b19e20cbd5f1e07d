//! Describes the loops that sum, unit by unit. Their adapters are stored as they were tested, and serve only this target.

use super::{name_of, units};
use crate::driver::Context;
use facc_core::frozen::basis;
use facc_core::frozen::format::{Entry, Loops};
use facc_core::frozen::key::Roots;
use facc_core::frozen::snapshot::Snapshot;
use std::collections::BTreeMap;

/// Gives the entry its loops, but for the digests of their files. Returns the text of those, by name.
pub(super) fn describe(
    context: &Context,
    snapshots: &[Snapshot],
    roots: &Roots,
    entry: &mut Entry,
) -> Result<BTreeMap<String, String>, String> {
    let request = context.request;
    let mut texts = BTreeMap::new();
    for (&unit, sums) in context.sums.iter().filter(|it| it.1.hooked.is_some()) {
        let snapshot = &snapshots[unit];
        let mut loops = Loops {
            basis: basis::of(
                &request.units()[unit],
                snapshot,
                roots,
                request.config.reorder_sums,
            )?,
            patch: units::portable_patch(&sums.patch, &sums.inclusions, snapshot, roots)?,
            ..Loops::default()
        };

        for function in &sums.entries {
            let Some(adapter) = &function.adapter else {
                continue;
            };
            for file in [adapter.clone(), adapter.with_extension("h")] {
                let text = String::from_utf8_lossy(&sums.files[&file]);
                texts.insert(name_of(&file), text.into_owned());
                loops.files.insert(name_of(&file), String::new());
            }

            let mut function = function.clone();
            function.file = roots.shorten(&function.file);
            loops.functions.push(function);
        }
        entry.loops.push(loops);
    }

    // The order of a project's objects may be the machine's.
    entry
        .loops
        .sort_by_key(|it| (it.basis.grounds.file.clone(), it.basis.code.clone()));
    Ok(texts)
}
