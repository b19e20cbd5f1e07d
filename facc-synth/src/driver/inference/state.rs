//! Checks a transform that keeps state against the others that share it.
//!
//! An adapter does not update the original's state, such as a cached table. That is safe only if no later call
//! can tell, be it of this function or another. `unwritten` shows that by analysis for the calls that go to the
//! original, and the experiments here show it for the verified calls.

use super::{Found, Results, unwritten};
use crate::analysis::sources::Sources;
use crate::harness::probe::Probe;
use crate::infer;
use crate::ir::FunctionId;
use crate::spec::{Root, Spec};
use facc_core::hint::Hint;
use facc_core::reason::Reason;

/// `results` has every transform that is to be replaced, `found` among them.
pub(super) fn check(
    sources: &Sources,
    probe: &mut Probe,
    found: &Found,
    results: &Results,
    hints: &[&Hint],
) -> Result<(), Reason> {
    let id = found.id();
    let transforms: Vec<FunctionId> = results.keys().copied().collect();
    let sharers = infer::sharers(sources, found.candidate, &transforms, hints)?;
    let scratch = unwritten::check(sources, found, results, hints)?;

    // Any transform may be given the plan that this one writes to.
    let all_specs = specs_of(results, &transforms);
    for spec in &found.specs {
        if spec.writes_tables {
            let mut roots = spec.scratch_roots.iter();
            let is_vouched =
                roots.all(|root| hints.contains(&&found.candidate.scratch_hint(sources, *root)));
            infer::check_sharing(probe, (id, spec), &all_specs, is_vouched)?;
        }
    }

    // Private globals are shared with the transforms that use them, and with this function's other specs.
    for spec in &found.specs {
        if !spec.stateful && !has_lasting_scratch(spec) {
            continue;
        }
        let mut siblings = specs_of(results, &[id]);
        siblings.retain(|(_, other)| !std::ptr::eq(*other, spec));
        let mut others = specs_of(results, &sharers.transforms);
        others.extend(siblings);

        let Err(reason) = infer::check_history(probe, (id, spec), &others, &sharers.resetters)
        else {
            continue;
        };
        if let (Reason::History(_), Some(hint)) = (&reason, &sharers.hint) {
            let problem = format!("is contradicted by the experiments: {reason}");
            return Err(Reason::Contradicts(hint.clone(), problem));
        }
        return Err(reason);
    }

    if let Some(scratch) = scratch {
        for spec in &found.specs {
            infer::check_leftovers(probe, (id, spec), &scratch)?;
        }
    }
    Ok(())
}

/// Whether it leaves samples in a global that the guard compares and that no setup renews.
fn has_lasting_scratch(spec: &Spec) -> bool {
    let mut roots = spec.scratch_roots.iter();
    roots.any(|root| matches!(root, Root::Global(_)))
        && spec.modes.iter().any(|mode| mode.recipe.setup.is_empty())
}

fn specs_of<'r, 'f>(
    results: &'r Results,
    functions: impl IntoIterator<Item = &'f FunctionId>,
) -> Vec<(FunctionId, &'r Spec)> {
    let mut specs = Vec::new();
    for &id in functions {
        for found in &results[&id] {
            specs.extend(found.specs.iter().map(|spec| (id, spec)));
        }
    }
    specs
}
