//! Drops the test of the size from an adapter that can only ever be called with verified sizes.
//!
//! That is so for a static function whose callers all pass constants, and for a region of one size.

use crate::analysis;
use crate::analysis::sources::Sources;
use crate::driver::Context;
use crate::frontend::c::clang;
use crate::ir::{FunctionId, Type};
use crate::spec::{Domain, Encoding, Guard, Spec};
use facc_core::config::Purpose;
use std::collections::BTreeSet;

pub(super) fn narrow(context: &Context, id: FunctionId, specs: &mut [Spec]) {
    // The size must be all that varies, and must not also choose between specs or tables.
    let [spec] = specs else {
        return;
    };
    let has_only_a_size = matches!(spec.guard, Guard::Nothing) && spec.extras().is_empty();
    if !has_only_a_size || may_meet_other_sizes(context, id) {
        return;
    }

    let Some((encoding, values)) = passed_sizes(context.sources, id, spec) else {
        return;
    };
    let mut narrowed = spec.domain.clone();
    if !restrict(&mut narrowed, encoding, &values) {
        return;
    }

    // Code that only the user's compiler sees could hold another call.
    let compilation = context.compilation(context.sources.unit_of(id));
    if clang::unseen(context.request, compilation).is_empty() {
        spec.domain = narrowed;
    }
}

/// Whether the adapter may be given a size that it does not take, even if the sources pass none.
fn may_meet_other_sizes(context: &Context, id: FunctionId) -> bool {
    let request = context.request;
    let purpose = request.config.purpose;

    // A frozen or emitted adapter meets other compilers, and a harness calls it at any size.
    let has_other_callers =
        purpose == Purpose::Freeze || purpose.is_scan() || purpose.needs_harness();
    // The tuner, and the choice of a back end for a board, may still take a verified size away.
    let name = context.sources.name(id);
    let is_tuned = !context
        .measurements
        .tuning
        .kept(&request.library, name)
        .is_empty();
    has_other_callers || is_tuned || request.target.is_board()
}

/// Every value that the parameter for the size can have, and how it gives the points. `None` if any is unknown.
fn passed_sizes(
    sources: &Sources,
    id: FunctionId,
    spec: &Spec,
) -> Option<(Encoding, BTreeSet<i64>)> {
    let mut lengths = spec.modes[0].recipe.lengths(id);
    let (_, parameter, encoding) = lengths.find(|(function, ..)| *function == id)?;

    // In C++, and after a struct that is passed by value, the IR may number the parameters otherwise.
    let signature = sources.signatures[&id];
    let has_struct = signature
        .parameters
        .iter()
        .any(|it| matches!(it.kind, Type::Struct(_)));
    if signature.cpp.is_some() || has_struct {
        return None;
    }

    let name = &signature.parameters.get(parameter)?.name;
    let values = match &signature.region {
        Some(region) if name == "facc_size" => BTreeSet::from([region.size? as i64]),
        _ => analysis::only_values(&sources.uses, id, parameter)?,
    };
    Some((encoding, values))
}

/// Restricts a domain to the sizes that these values stand for. Tells whether they were all verified.
fn restrict(domain: &mut Domain, encoding: Encoding, values: &BTreeSet<i64>) -> bool {
    let mut sizes = Vec::new();
    for &value in values {
        match encoding.decode(value) {
            Some(points) if domain.sizes.contains(&points) => sizes.push(points),
            _ => return false,
        }
    }

    domain.sizes.retain(|points| sizes.contains(points));
    domain.family = None;
    domain.is_certain = true;
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Scalar;
    use crate::spec::example::complex_dft;

    #[test]
    fn the_size_goes_untested_only_if_every_value_was_verified() {
        let all = [16, 64, 256];
        type Case = (Encoding, &'static [i64], Option<&'static [usize]>);
        let table: [Case; 6] = [
            (Encoding::Points, &[256, 16], Some(&[16, 256])),
            (Encoding::Log2, &[6], Some(&[64])),
            (Encoding::Reals, &[128], Some(&[64])),
            (Encoding::Points, &[64, 100], None),
            (Encoding::Points, &[64, -64], None),
            (Encoding::Reals, &[129], None),
        ];
        for (encoding, values, expected) in table {
            let mut domain = complex_dft(Scalar::F32, &all).domain;
            let is_restricted = restrict(&mut domain, encoding, &values.iter().copied().collect());

            assert_eq!(is_restricted, expected.is_some(), "{values:?}");
            assert_eq!(domain.is_certain, is_restricted);
            assert_eq!(domain.sizes, expected.unwrap_or(&all));
        }
    }
}
