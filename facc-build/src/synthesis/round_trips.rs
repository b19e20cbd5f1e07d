//! An original with a short table or a short π may be undone exactly by an inverse with the same faults. To replace
//! only one of the two would spoil that round trip, so they are replaced together, or on request.

use crate::flow::FunctionId;
use crate::plan::Plan;
use crate::reason::Reason;
use crate::spec::{Kin, Spec, Transform};

/// From these errors at small sizes on, `float` and `double` are much less accurate than they could be.
const COARSE: [f64; 2] = [3e-5, 1e-12];

fn is_coarse(spec: &Spec) -> bool {
    !spec.frame.is_fixed_point() && spec.domain.error > spec.frame.coarser().pick(COARSE[0], COARSE[1])
}

fn undoes(a: &Transform, b: &Transform) -> bool {
    match (a.kin(), b.kin()) {
        (Kin::Dft, Kin::Dft) => a.sign != b.sign && a.packing.is_some() == b.packing.is_some(),
        (Kin::Mdct, Kin::Imdct) | (Kin::Imdct, Kin::Mdct) | (Kin::Hartley, Kin::Hartley) => true,
        (Kin::Dct(a), Kin::Dct(b)) | (Kin::Dst(a), Kin::Dst(b)) => matches!((a, b), (1, 1) | (2, 3) | (3, 2) | (4, 4)),
        _ => false,
    }
}

/// Whether each mode has an inverse that is as coarse, and is replaced at the same sizes.
fn has_inverse(spec: &Spec, plans: &[Plan]) -> bool {
    let is_alike = |other: &&Spec| {
        let shared = spec.domain.sizes.iter().filter(|points| other.domain.sizes.contains(points)).count();
        other.frame.coarser() == spec.frame.coarser()
            && other.domain.error > spec.domain.error / 16.0
            && 2 * shared > spec.domain.sizes.len()
    };
    let inverses = || plans.iter().flat_map(|plan| &plan.specs).filter(is_alike).flat_map(|other| &other.modes);
    spec.modes.iter().all(|mode| inverses().any(|other| undoes(&mode.transform, &other.transform)))
}

/// The plans that would replace one half of such a pair. `required` are the names that the builder asks for.
pub(super) fn lone_halves(plans: &[Plan], required: &[String]) -> Vec<(FunctionId, Reason)> {
    let mut found = Vec::new();
    for plan in plans.iter().filter(|plan| !required.contains(&plan.signature.name)) {
        if let Some(spec) = plan.specs.iter().find(|spec| is_coarse(spec) && !has_inverse(spec, plans)) {
            found.push((plan.id, Reason::Coarse { name: plan.signature.name.clone(), error: spec.domain.error }));
        }
    }
    found
}
