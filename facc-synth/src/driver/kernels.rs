//! Which kernels and plans a library brings to the runtime.

use super::Context;
use crate::backend::plan::AdapterPlan;
use crate::ir::Scalar;
use crate::operator::dft::{Kind, Order, Scale, Transform};
use crate::spec::{Interface, Operand, Signal, Spec};
use facc_kernels::special::{Call, Layout as KernelLayout, Tuned};
use facc_kernels::{Choice, Precision};
use std::collections::BTreeSet;

/// `facc_layout_of` of the runtime.
fn kernel_layout(layout: &Operand, order: Order) -> Option<KernelLayout> {
    let (re, im) = (layout.re, layout.im?);
    let is_paired =
        layout.step == 2 && (im.array, im.offset.at(1)) == (re.array, re.offset.at(1) + 1);
    match order {
        Order::Natural if is_paired => Some(KernelLayout::Pairs),
        Order::BitReversed if is_paired => Some(KernelLayout::Reversed),
        Order::Natural if layout.step == 1 => Some(KernelLayout::Split),
        _ => None,
    }
}

/// The call that the runtime makes of a kernel. A wrong guess only leaves a kernel unused.
fn call(interface: &Interface, transform: &Transform, points: usize) -> Option<Call> {
    let scalars = [interface.input(), &interface.output].map(|layout| interface.scalar(layout));
    let precision = if scalars.contains(&Scalar::F64) {
        Precision::F64
    } else {
        Precision::F32
    };
    let (inverse, scaled) = (transform.sign > 0, transform.scale != Scale::ONE);
    let converted = Call {
        points,
        precision,
        layouts: [KernelLayout::Pairs; 2],
        inverse,
        scaled: false,
    };
    let is_direct = scalars[0] == scalars[1] && !interface.is_fixed_point();
    match (
        interface.signal,
        kernel_layout(interface.input(), transform.input),
        kernel_layout(&interface.output, transform.output),
    ) {
        (Signal::OddReal, ..) => None,
        (Signal::Related(_), ..) => {
            let is_turned = matches!(transform.kind(), Kind::Dct(3) | Kind::Dst(3));
            Some(Call {
                points: transform.kind().kernel(points),
                inverse: false,
                scaled: is_turned,
                ..converted
            })
        }
        (Signal::Complex, ..) if transform.relative.is_some() => Some(converted),
        (Signal::Real, ..) if is_direct => Some(Call {
            inverse: false,
            scaled: inverse,
            ..converted
        }),
        (Signal::Complex, Some(from), Some(to)) if is_direct => Some(Call {
            layouts: [from, to],
            scaled,
            ..converted
        }),
        _ => Some(converted),
    }
}

/// A size is known if the builder names it, if the function takes no other, if the sources pass it as a constant,
/// or if the profile has it.
fn known(context: &Context, plan: &AdapterPlan, spec: &Spec) -> Vec<usize> {
    let (sources, mut constants) = (context.sources, Vec::new());
    for (function, parameter, encoding) in spec
        .modes
        .iter()
        .flat_map(|mode| mode.recipe.lengths(plan.id))
    {
        // The members of structs come after the parameters.
        if parameter < sources.signatures[&function].parameters.len() {
            let values = sources
                .constants(function, parameter)
                .into_iter()
                .chain(sources.observed(function, parameter));
            constants.extend(values.map(|value| (encoding, value)));
        }
    }
    let is_known = |points: &usize| {
        spec.domain.sizes.len() == 1
            || context
                .request
                .config
                .sizes
                .contains(&spec.interface.length(*points))
            || constants
                .iter()
                .any(|(encoding, value)| encoding.encode(*points) == Some(*value))
    };
    spec.domain.sizes.iter().copied().filter(is_known).collect()
}

pub(super) fn calls<'p>(
    context: &Context,
    plans: impl IntoIterator<Item = &'p AdapterPlan<'p>>,
) -> BTreeSet<Call> {
    let mut calls = BTreeSet::new();
    for (plan, spec) in plans
        .into_iter()
        .flat_map(|plan| plan.specs.iter().map(move |spec| (plan, spec)))
    {
        // A precise call is converted, and runs on the general kernels.
        for points in known(context, plan, spec)
            .into_iter()
            .filter(|points| !spec.domain.precise.at(*points))
        {
            calls.extend(
                spec.modes
                    .iter()
                    .filter_map(|mode| call(&spec.interface, mode.dft(), points)),
            );
        }
    }
    calls
}

pub(super) fn tuned(context: &Context) -> Tuned {
    let choice = |(points, precision, choice): (usize, Precision, &Choice)| match choice {
        Choice::Native(plan) => Some(((points, precision), Some(plan.clone()))),
        Choice::BackEnd(name) => (*name == context.request.environment.runtime.kernels)
            .then_some(((points, precision), None)),
    };
    context
        .measurements
        .tuning
        .choices()
        .filter_map(choice)
        .collect()
}
