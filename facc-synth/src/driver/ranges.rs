//! Drops the test of the size from an adapter that can only be called with verified sizes.

use super::Context;
use crate::analysis;
use crate::frontend::c::clang;
use crate::ir::{FunctionId, Type};
use crate::spec::{Guard, Spec};
use facc_core::config::Purpose;

/// The sizes of all its calls, in points.
fn only_sizes(context: &Context, id: FunctionId, spec: &Spec) -> Option<Vec<usize>> {
    let (sources, signature) = (context.sources, context.sources.signatures[&id]);
    let (_, parameter, encoding) = spec.modes[0]
        .recipe
        .lengths(id)
        .find(|(function, ..)| *function == id)?;
    let is_plain = signature.cpp.is_none()
        && !signature
            .parameters
            .iter()
            .any(|slot| matches!(slot.kind, Type::Struct(_)));
    let values = match (
        &signature.region,
        &*signature
            .parameters
            .get(parameter)
            .filter(|_| is_plain)?
            .name,
    ) {
        (Some(region), "facc_size") => [region.size? as i64].into(),
        _ => analysis::only_values(&sources.uses, id, parameter)?,
    };
    values
        .into_iter()
        .map(|value| {
            encoding
                .decode(value)
                .filter(|points| spec.domain.sizes.contains(points))
        })
        .collect()
}

pub(super) fn narrow(context: &Context, id: FunctionId, specs: &mut [Spec]) {
    let request = context.request;
    // A frozen or emitted adapter meets other compilers, a harness calls it at any size, and the tuner may take a size away.
    let is_open = request.config.purpose == Purpose::Freeze
        || request.config.purpose.is_scan()
        || request.config.purpose.needs_harness()
        || !context
            .measurements
            .tuning
            .kept(&request.library, context.sources.name(id))
            .is_empty();
    let [spec] = specs else { return };
    if is_open
        || !matches!(spec.guard, Guard::Nothing)
        || !spec.extras().is_empty()
        || request.target.is_board()
    {
        return;
    }
    let agree = |_: &Vec<usize>| {
        clang::unseen(request, context.compilation(context.sources.unit_of(id))).is_empty()
    };
    if let Some(sizes) = only_sizes(context, id, spec).filter(agree) {
        spec.domain.sizes.retain(|points| sizes.contains(points));
        (spec.domain.family, spec.domain.is_certain) = (None, true);
    }
}
