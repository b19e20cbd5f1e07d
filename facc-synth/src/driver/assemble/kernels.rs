//! Chooses the kernels that a library brings along: one for each call that the program is known to make, and for
//! the calls at the most common sizes.

use crate::backend::plan::AdapterPlan;
use crate::driver::{Context, dispatch};
use crate::ir::FunctionId;
use crate::spec::Spec;
use facc_core::config::Purpose;
use facc_core::error::Error;
use facc_core::kernels::{self, Kernels};
use facc_core::request::Request;
use facc_core::toolchain::Compilation;
use facc_kernels::special::{Call, MOST_POINTS, Tuned};
use facc_kernels::{Choice, Tuning};
use std::collections::BTreeSet;

/// How many kernels a library gets for known sizes, and how many more for common ones. The smallest sizes gain most, and
/// come first.
const MOST_KNOWN: usize = 24;
const MOST_COMMON: usize = 36;

/// The common sizes are the powers of two from this one on.
const LEAST_COMMON_POINTS: usize = 16;

pub(super) fn compile(context: &Context, plans: &[AdapterPlan]) -> Result<Option<Kernels>, Error> {
    if plans.is_empty() {
        return Ok(None);
    }
    let request = context.request;
    let tuned = tuned(
        &context.measurements.tuning,
        &request.environment.runtime.kernels,
    );
    kernels::compile(request, &kernel_calls(context, plans), &tuned)
}

pub(in crate::driver) fn kernel_calls<'a, 's: 'a>(
    context: &Context,
    plans: impl IntoIterator<Item = &'a AdapterPlan<'s>>,
) -> BTreeSet<Call> {
    let mut known = BTreeSet::new();
    let mut common = BTreeSet::new();
    for plan in plans {
        for spec in &plan.specs {
            known.extend(calls_at(spec, &known_sizes(context, plan.id, spec)));
            common.extend(calls_at(spec, &spec.domain.sizes));
        }
    }

    let mut calls: BTreeSet<Call> = known.into_iter().take(MOST_KNOWN).collect();
    if is_unoptimised(context.request) {
        return calls;
    }

    common.retain(|call| {
        call.points.is_power_of_two() && call.points >= LEAST_COMMON_POINTS && !calls.contains(call)
    });
    calls.extend(common.into_iter().take(MOST_COMMON));
    calls
}

/// Whether this is a build for development. The kernels for common sizes would cost it a second, and gain it little.
fn is_unoptimised(request: &Request) -> bool {
    let has_level_zero = |unit: &Compilation| {
        let mut flags = unit.compiler.flags.iter().filter_map(|flag| flag.to_str());
        flags.rfind(|flag| flag.starts_with("-O")) == Some("-O0")
    };
    request.config.purpose == Purpose::Build && request.units().iter().all(has_level_zero)
}

/// The calls of kernels that a spec makes at these sizes, but for those that are too large to be specialised.
fn calls_at(spec: &Spec, sizes: &[usize]) -> Vec<Call> {
    let mut calls = Vec::new();
    for &points in sizes {
        // A call that is converted to `double` runs on the general kernels.
        if spec.domain.precise.at(points) {
            continue;
        }
        for mode in &spec.modes {
            // A gain needs the kernel that scales, as a change of sign does.
            let operator = match mode.recipe.gain() {
                Some(_) => &mode.operator.negated(),
                None => &mode.operator,
            };
            calls.extend(dispatch::kernel_call(&spec.interface, operator, points));
        }
    }
    calls.retain(|call| call.points <= MOST_POINTS);
    calls
}

/// A size is known if the function takes no other, if the builder names it, if the sources pass it as a
/// constant, or if the profile has it.
fn known_sizes(context: &Context, id: FunctionId, spec: &Spec) -> Vec<usize> {
    let mut sizes = spec.domain.sizes.clone();
    if sizes.len() == 1 {
        return sizes;
    }

    let sources = context.sources;
    let mut passed = Vec::new();
    for (function, port, encoding) in spec.modes.iter().flat_map(|mode| mode.recipe.lengths(id)) {
        // The ports after the parameters are members of structs, whose values are not known.
        if port < sources.signatures[&function].parameters.len() {
            let constants = sources.constants(function, port).into_iter();
            for value in constants.chain(sources.observed(function, port)) {
                passed.push((encoding, value));
            }
        }
    }

    sizes.retain(|&points| {
        let is_named = context
            .request
            .config
            .sizes
            .contains(&spec.interface.length(points));
        is_named
            || passed
                .iter()
                .any(|(encoding, value)| encoding.encode(points) == Some(*value))
    });
    sizes
}

/// The tuner's choice for each size: a plan for FACC's kernels, or `None` to leave the size to `back_end`.
/// A choice of a back end that this build does not have is ignored.
fn tuned(tuning: &Tuning, back_end: &str) -> Tuned {
    let mut tuned = Tuned::new();
    for (points, precision, choice) in tuning.choices() {
        let plan = match choice {
            Choice::Native(plan) => Some(plan.clone()),
            Choice::BackEnd(name) if name == back_end => None,
            Choice::BackEnd(_) => continue,
        };
        tuned.insert((points, precision), plan);
    }
    tuned
}
