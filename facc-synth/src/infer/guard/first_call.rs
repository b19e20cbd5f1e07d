//! Decides whether the first-call check can vouch for calls that the build did not try.
//!
//! That check calls the original on buffers of its own, once for each new size, and compares the result with
//! the back end's. It is used only if it would see all that the original does.

use super::plans::Plans;
use crate::analysis::candidates::{self, Pinned};
use crate::analysis::{Effects, Known};
use crate::infer::{Hypothesis, Inference, recogniser};
use crate::spec::{Domain, Facts, Interface, Role, is_in_plan};
use facc_core::config::MAX_POINTS;
use facc_core::reason::Reason;
use std::collections::BTreeSet;

/// Whether the form of the call lets an adapter call the original on buffers of its own.
pub(in crate::infer) fn can_check(inference: &Inference, hypothesis: &Hypothesis) -> bool {
    let interface = &hypothesis.interface;
    if inference.longest_on_board.is_some()
        || inference.region_size().is_some()
        || inference.candidate.effects.tests_nan
        || inference.candidate.assumptions.has_no_scratch
        || interface.is_fixed_point()
        || inference.candidate.signature.result.kind.is_vector()
    {
        return false;
    }

    for array in &interface.arrays {
        let is_inline = matches!(interface.ports[array.port].role, Role::Inline(_));
        if is_inline || is_in_plan(&interface.ports, array.port) || array.spills {
            return false;
        }
    }
    let mut modes = hypothesis.modes.iter();
    modes.all(|mode| recogniser::properties(&mode.operator, interface).can_be_checked)
}

/// The sizes at which the code's comparisons with constants start another class.
pub(in crate::infer) fn cuts(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
) -> Result<BTreeSet<usize>, Reason> {
    if hypothesis.is_fixed() || !can_check(inference, hypothesis) {
        return Ok(BTreeSet::new());
    }

    let plans = Plans::make(inference, hypothesis, &hypothesis.sizes_second_first())?;
    let facts = plans.facts(hypothesis);
    let pinned = Pinned {
        arguments: &hypothesis.modes[0].recipe.arguments,
        flags_vary: true,
        length: facts.lengths.first(),
        ..Pinned::default()
    };
    Ok(candidates::pinned(inference.sources, inference.candidate, &pinned).cuts)
}

/// What the calls of each mode can do at any size that gains, if the guard pins the `facts`.
pub(super) fn analyse_modes(
    inference: &Inference,
    hypothesis: &Hypothesis,
    facts: &Facts,
    domain: &Domain,
) -> impl Iterator<Item = Effects> {
    let modes = hypothesis.modes.iter().zip(&facts.constants);
    modes.map(move |(mode, members)| {
        let pinned = Pinned {
            arguments: &mode.recipe.arguments,
            members,
            length: facts.lengths.first(),
            is_sealed: inference.trust.sealed,
            points: Some(domain.sizes[0]..=MAX_POINTS),
            ..Pinned::default()
        };
        candidates::pinned(inference.sources, inference.candidate, &pinned)
    })
}

/// The check sees no printing, and cannot tell how long a block from `malloc` is. So the code must not print
/// and go on, and must allocate by the law that the verified sizes have shown.
pub(super) fn sees_all(
    inference: &Inference,
    hypothesis: &Hypothesis,
    facts: &Facts,
    domain: &Domain,
) -> bool {
    let expected = block_sizes(&hypothesis.interface);
    if expected.is_empty() && !inference.candidate.effects.prints {
        return true;
    }

    for effects in analyse_modes(inference, hypothesis, facts, domain) {
        if effects.prints {
            return false;
        }
        if !expected.is_empty()
            && !effects
                .handed_bytes
                .iter()
                .all(|bytes| expected.contains(bytes))
        {
            return false;
        }
    }
    true
}

/// The size in bytes of each block that a call hands to its caller.
fn block_sizes(interface: &Interface) -> Vec<Known> {
    let mut sizes = Vec::new();
    for port in &interface.ports {
        if let Role::NewRecord(bytes) = port.role {
            sizes.push(Known::Exactly(bytes as i64));
        }
    }
    for array in &interface.arrays {
        if let Role::NewSamples(_) = interface.ports[array.port].role {
            let bytes = array.extent.times(array.scalar.bytes());
            sizes.push(Known::Linear {
                times: bytes.per_point as i64,
                plus: bytes.fixed as i64,
            });
        }
    }
    sizes
}
