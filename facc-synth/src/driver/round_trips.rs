//! An original with a short table or a short π may be undone exactly by an inverse with the same faults. To replace
//! only one of the two would spoil that round trip, so they are replaced together, or on request.

use super::{Context, Findings};
use crate::backend::plan::AdapterPlan;
use crate::ir::{FunctionId, Operand};
use crate::operator::dft::{Kind, Transform};
use crate::spec::Spec;
use facc_core::reason::Reason;

/// From these errors at small sizes on, `float` and `double` are much less accurate than they could be.
const COARSE: [f64; 2] = [6e-5, 1e-12];

fn is_coarse(spec: &Spec) -> bool {
    !spec.interface.is_fixed_point()
        && spec.domain.error > spec.interface.coarser().pick(COARSE[0], COARSE[1])
}

fn undoes(a: &Transform, b: &Transform) -> bool {
    match (a.kind(), b.kind()) {
        (Kind::Dft, Kind::Dft) => a.sign != b.sign && a.packing.is_some() == b.packing.is_some(),
        (Kind::Mdct, Kind::Imdct) | (Kind::Imdct, Kind::Mdct) | (Kind::Hartley, Kind::Hartley) => {
            true
        }
        (Kind::Dct(a), Kind::Dct(b)) | (Kind::Dst(a), Kind::Dst(b)) => {
            matches!((a, b), (1, 1) | (2, 3) | (3, 2) | (4, 4))
        }
        _ => false,
    }
}

/// Whether each mode has an inverse that is as coarse, and is replaced at the same sizes.
fn has_inverse(spec: &Spec, plans: &[AdapterPlan]) -> bool {
    let is_alike = |other: &&Spec| {
        let shared = spec
            .domain
            .sizes
            .iter()
            .filter(|points| other.domain.sizes.contains(points))
            .count();
        other.interface.coarser() == spec.interface.coarser()
            && other.domain.error > spec.domain.error / 16.0
            && 2 * shared > spec.domain.sizes.len()
    };
    let inverses = || {
        plans
            .iter()
            .flat_map(|plan| &plan.specs)
            .filter(is_alike)
            .flat_map(|other| &other.modes)
    };
    spec.modes
        .iter()
        .all(|mode| inverses().any(|other| undoes(mode.dft(), other.dft())))
}

/// Whether it is a region whose results no other transform can get at. Its function is given no array and calls none of
/// the library's, it works on that function's own variables, and no transform was found beside it.
fn is_on_its_own(context: &Context, findings: &Findings, id: FunctionId) -> bool {
    let (sources, program) = (context.sources, context.sources.program);
    let Some(region) = sources.region(id) else {
        return false;
    };
    let Some(host) = program.definition(sources.unit_of(id), &region.host) else {
        return false;
    };

    let mut pointees = sources.signatures[&host]
        .parameters
        .iter()
        .filter_map(|slot| slot.kind.pointee());
    let takes_array = pointees
        .any(|to| to.void || to.record.is_some() || to.inner.as_deref().unwrap_or(to).bytes != 1);
    let instructions = program.functions[host]
        .body
        .iter()
        .flat_map(|body| body.instructions());
    let reaches_out = instructions
        .flat_map(|it| &it.operands)
        .any(|operand| match *operand {
            Operand::Function(callee) => program.functions[callee].body.is_some(),
            Operand::Global(global) => {
                program.globals[global].defined && !sources.uses.is_constant(global)
            }
            _ => false,
        });
    let mut others = findings
        .conventions
        .keys()
        .filter_map(|other| sources.region(*other));
    let has_neighbour = others.any(|other| other.host == region.host && !other.overlaps(region));

    !takes_array && !reaches_out && !has_neighbour && region.captured.is_empty()
}

/// The plans that would replace one half of such a pair.
pub(super) fn lone_halves(
    context: &Context,
    findings: &Findings,
    plans: &[AdapterPlan],
) -> Vec<(FunctionId, Reason)> {
    let mut found = Vec::new();
    for plan in plans {
        if context
            .request
            .config
            .required
            .contains(&plan.signature.name)
            || is_on_its_own(context, findings, plan.id)
        {
            continue;
        }
        if let Some(spec) = plan
            .specs
            .iter()
            .find(|spec| is_coarse(spec) && !has_inverse(spec, plans))
        {
            found.push((
                plan.id,
                Reason::Coarse {
                    name: plan.signature.name.clone(),
                    error: spec.domain.error,
                },
            ));
        }
    }
    found
}
