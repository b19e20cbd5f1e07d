//! Keeps an inaccurate original unless its inverse is replaced too.
//!
//! An original with a short table or a short π may be undone exactly by an inverse with the same faults. To
//! replace only one of the two would spoil that round trip, so they are replaced together, or on request.

use crate::analysis::sources::Sources;
use crate::backend::plan::AdapterPlan;
use crate::driver::{Context, Findings, dispatch};
use crate::ir::{FunctionId, Operand, Signature};
use crate::spec::Spec;
use facc_core::reason::Reason;

/// Above these errors at small sizes, an original is much less accurate than its type allows.
const COARSE_FLOAT: f64 = 6e-5;
const COARSE_DOUBLE: f64 = 1e-12;

/// The plans that would replace one half of such a pair.
pub(super) fn lone_halves(
    context: &Context,
    findings: &Findings,
    plans: &[AdapterPlan],
) -> Vec<(FunctionId, Reason)> {
    let replaced: Vec<&Spec> = plans.iter().flat_map(|plan| &plan.specs).collect();

    let mut lone = Vec::new();
    for plan in plans {
        let name = &plan.signature.name;
        if context.request.config.required.contains(name) || is_isolated(context, findings, plan.id)
        {
            continue;
        }
        if let Some(spec) = plan
            .specs
            .iter()
            .find(|spec| lacks_its_inverse(spec, &replaced))
        {
            let name = name.clone();
            let error = spec.domain.error;
            lone.push((plan.id, Reason::Coarse { name, error }));
        }
    }
    lone
}

/// Whether a spec is inaccurate, and has a mode that none of the `replaced` specs undoes.
fn lacks_its_inverse(spec: &Spec, replaced: &[&Spec]) -> bool {
    let limit = spec.interface.coarser().pick(COARSE_FLOAT, COARSE_DOUBLE);
    let is_coarse = !spec.interface.is_fixed_point() && spec.domain.error > limit;
    if !is_coarse {
        return false;
    }

    let mut inverses = Vec::new();
    for other in replaced {
        if may_share_faults(spec, other) {
            inverses.extend(&other.modes);
        }
    }
    !spec.modes.iter().all(|mode| {
        inverses
            .iter()
            .any(|other| dispatch::undoes(&mode.operator, &other.operator))
    })
}

/// Whether `other` has the same type, is about as inaccurate, and is replaced at most of the spec's sizes. An
/// accurate inverse elsewhere in the library is not the one whose errors cancel.
fn may_share_faults(spec: &Spec, other: &Spec) -> bool {
    let sizes = &spec.domain.sizes;
    let shared = sizes
        .iter()
        .filter(|it| other.domain.sizes.contains(it))
        .count();
    other.interface.coarser() == spec.interface.coarser()
        && other.domain.error > spec.domain.error / 16.0
        && 2 * shared > sizes.len()
}

/// Whether this is a region whose results no other transform can get at, so that there is no round trip.
fn is_isolated(context: &Context, findings: &Findings, id: FunctionId) -> bool {
    let sources = context.sources;
    let Some(region) = sources.region(id) else {
        return false;
    };
    let Some(host) = context.host_of(id, region) else {
        return false;
    };

    let mut found = findings
        .conventions
        .keys()
        .filter_map(|it| sources.region(*it));
    let has_neighbour = found.any(|other| other.host == region.host && !other.overlaps(region));
    !has_neighbour
        && region.captured.is_empty()
        && !takes_array(sources.signatures[&host])
        && !reaches_out(sources, host)
}

/// Whether a function is given any pointer but to characters, or to pointers to those as `main` is.
fn takes_array(signature: &Signature) -> bool {
    let mut pointees = signature
        .parameters
        .iter()
        .filter_map(|it| it.kind.pointee());
    pointees.any(|pointee| {
        let innermost = pointee.inner.as_deref().unwrap_or(pointee);
        pointee.void || pointee.record.is_some() || innermost.bytes != 1
    })
}

/// Whether a function names another of the library's functions, or a global that can change.
fn reaches_out(sources: &Sources, id: FunctionId) -> bool {
    let program = sources.program;
    let Some(body) = &program.functions[id].body else {
        return false;
    };
    let mut operands = body.instructions().flat_map(|it| &it.operands);
    operands.any(|operand| match *operand {
        Operand::Function(callee) => program.functions[callee].body.is_some(),
        Operand::Global(global) => {
            program.globals[global].defined && !sources.uses.is_constant(global)
        }
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Scalar;
    use crate::spec::example::{complex_dft, inverse_dft};

    fn with_error(mut spec: Spec, error: f64) -> Spec {
        spec.domain.error = error;
        spec
    }

    #[test]
    fn only_floats_can_be_too_inaccurate_to_be_replaced_alone() {
        for (scalar, error, expected) in [
            (Scalar::F32, 1e-5, false),
            (Scalar::F32, 1e-4, true),
            (Scalar::F64, 1e-13, false),
            (Scalar::F64, 1e-11, true),
            (Scalar::I16, 1e-2, false),
        ] {
            let spec = with_error(complex_dft(scalar, &[64]), error);
            assert_eq!(
                lacks_its_inverse(&spec, &[&spec]),
                expected,
                "{scalar:?}, {error}"
            );
        }
    }

    #[test]
    fn the_inverse_must_be_as_inaccurate_at_the_same_sizes() {
        let sizes = [16, 32, 64, 128];
        let forward = with_error(complex_dft(Scalar::F32, &sizes), 1e-4);
        for (scalar, sizes, error, counts) in [
            (Scalar::F32, &sizes[..], 1e-4, true),
            (Scalar::F32, &sizes[1..], 1e-5, true),
            (Scalar::F32, &sizes[2..], 1e-4, false),
            (Scalar::F32, &sizes[..], 1e-7, false),
            (Scalar::F64, &sizes[..], 1e-4, false),
        ] {
            let inverse = with_error(inverse_dft(scalar, sizes), error);
            let is_lone = lacks_its_inverse(&forward, &[&forward, &inverse]);
            assert_eq!(is_lone, !counts, "{scalar:?}, {sizes:?}, {error}");
        }
    }
}
