//! Finds which of an entry's loops fit this build. The others stay as they are, and the transforms do not depend on them.

use super::sources::{self, Sources, UnitPatch};
use facc_core::frozen::basis;
use facc_core::frozen::format::{Entry, Loops};
use facc_core::report::{FunctionReport, Status};
use facc_core::request::Request;

/// The loops of one unit, with their hooks or else with the reason why they are kept.
pub(super) struct UnitLoops<'e> {
    pub frozen: &'e Loops,
    pub hooks: Result<UnitPatch, String>,
}

pub(super) fn fit<'e>(
    request: &Request,
    sources: &Sources,
    entry: &'e Entry,
) -> Vec<UnitLoops<'e>> {
    let mut taken = Vec::new();
    let mut all = Vec::new();
    for frozen in &entry.loops {
        let hooks = if entry.target == request.environment.target {
            find_unit(request, sources, frozen, &taken)
                .map_err(|why| format!("its frozen adapter is stale: {why}"))
        } else {
            Err(format!("its frozen adapter is only for {}", entry.target))
        };
        taken.extend(hooks.iter().map(|patch| patch.unit));
        all.push(UnitLoops { frozen, hooks });
    }
    all
}

/// Several units may have one name. Each gets the hooks of one frozen unit at most, and those in `taken` have theirs.
fn find_unit(
    request: &Request,
    sources: &Sources,
    frozen: &Loops,
    taken: &[usize],
) -> Result<UnitPatch, String> {
    let file = &frozen.basis.grounds.file;
    let mut fault = format!("the library no longer has {file}");
    for (index, snapshot) in sources.snapshots()?.iter().enumerate() {
        if snapshot.name() != file || taken.contains(&index) {
            continue;
        }

        let unit = &request.units()[index];
        let now = basis::of(unit, snapshot, &sources.roots, request.config.reorder_sums);
        match now.and_then(|now| basis::compare(&frozen.basis, &now)) {
            Ok(()) => return sources::localise(index, &frozen.patch, snapshot, &sources.roots),
            Err(difference) => fault = difference,
        }
    }
    Err(fault)
}

/// The patches of the transforms, with the hooks that fit added to them.
pub(super) fn merge(transforms: &[UnitPatch], loops: &[UnitLoops]) -> Vec<UnitPatch> {
    let mut patches = transforms.to_vec();
    for hooks in loops.iter().flat_map(|it| &it.hooks) {
        let Some(own) = patches.iter_mut().find(|it| it.unit == hooks.unit) else {
            patches.push(hooks.clone());
            continue;
        };

        own.patch.extend(&hooks.patch);
        for inclusion in &hooks.inclusions {
            if !own.inclusions.contains(inclusion) {
                own.inclusions.push(inclusion.clone());
            }
        }
    }
    patches
}

/// The loops' entries for the report. A loop of a header that several units have gets one.
pub(super) fn entries(
    request: &Request,
    sources: &Sources,
    loops: &[UnitLoops],
) -> Vec<FunctionReport> {
    let mut entries: Vec<FunctionReport> = Vec::new();
    for unit in loops {
        for stored in &unit.frozen.functions {
            let mut entry = stored.clone();
            entry.file = sources.roots.expand(&entry.file);
            entry.adapter = entry.adapter.map(|name| request.folder.join(name));
            if let Err(why) = &unit.hooks {
                entry.status = Status::Kept;
                entry.reason = Some(why.clone());
                entry.notes.push(super::advice(request));
                (entry.adapter, entry.backend, entry.range) = (None, None, None);
            }

            let is_same = |it: &FunctionReport| {
                (&it.name, &it.file, it.line, &it.convention, it.status)
                    == (
                        &entry.name,
                        &entry.file,
                        entry.line,
                        &entry.convention,
                        entry.status,
                    )
            };
            if !entries.iter().any(is_same) {
                entries.push(entry);
            }
        }
    }
    entries
}
