//! Which globals are settings.

use super::super::{Found, verified};
use crate::analysis::sources::Sources;
use crate::ir::GlobalId;
use crate::spec::{Root, Span, Spec, Test};
use std::collections::{BTreeMap, BTreeSet};

/// A larger global is a table.
const MOST_SETTING_BYTES: u64 = 64;

/// The small globals that the function only reads, but for those that follow from the size.
pub(super) fn settings(sources: &Sources, found: &Found) -> BTreeSet<GlobalId> {
    let candidate = found.candidate;
    let mut small = &candidate.effects.reads - &candidate.effects.writes;
    small.retain(|id| {
        let global = &sources.program.globals[*id];
        global.bytes <= MOST_SETTING_BYTES && !global.has_pointers
    });

    // Sizes that are all set together stay in step.
    let mut sizes = small.clone();
    sizes.retain(|id| found.specs.iter().any(|spec| varies_with_size(spec, *id)));
    let setters = sizes.first().map(|id| sources.uses.global_setters(*id));
    sizes.retain(|id| Some(sources.uses.global_setters(*id)) == setters);
    &small - &sizes
}

/// What the verified calls of a mode find in a global that a setup makes, at each size.
fn contents(spec: &Spec, mode: usize, global: GlobalId) -> Vec<Vec<&Span>> {
    let mut all = Vec::new();
    for state in spec.states().iter().flat_map(|states| &states.all) {
        if state.mode == mode {
            let spans = state.spans.iter();
            all.push(
                spans
                    .filter(|it| it.place.root == Root::Global(global))
                    .collect(),
            );
        }
    }
    all.retain(|spans: &Vec<&Span>| !spans.is_empty());
    all
}

fn varies_with_size(spec: &Spec, global: GlobalId) -> bool {
    (0..spec.modes.len()).any(|mode| {
        let contents = contents(spec, mode, global);
        contents.iter().any(|it| *it != contents[0])
    })
}

/// The integers that the guard asks for in globals, for one mode and all sizes.
pub(super) fn values(
    spec: &Spec,
    mode: usize,
    globals: &BTreeSet<GlobalId>,
) -> BTreeMap<GlobalId, i64> {
    let mut guarded = spec.guarded.clone();
    for &global in globals {
        // The fingerprint of a few bytes is their value.
        if let Some([span]) = contents(spec, mode, global).first().map(Vec::as_slice)
            && let (Test::Bytes(value), ..=8) = (&span.test, span.bytes)
            && !varies_with_size(spec, global)
        {
            guarded.push((global, value.to_le_bytes()[..span.bytes].to_vec()));
        }
    }
    verified::guarded_integers(&guarded)
}
