//! The parts of an adapter that depend on its operator. A new operator adds a folder beside `dft`, and
//! an arm to each `match` here.

use super::dft;
use super::emitter::Emitter;
use crate::operator::{Operator, Shape};
use crate::spec::{Mode, Spec};

/// All the modes of a spec have the same kind of operator.
fn operator_of(spec: &Spec) -> &Operator {
    &spec.modes[0].operator
}

/// What inference has shown of the original, for the comment at the top of the adapter.
pub(super) fn checked_claims(spec: &Spec) -> &'static str {
    match operator_of(spec) {
        Operator::Dft(_) => dft::checked_claims(spec),
    }
}

/// The runtime's struct that describes one call.
pub(super) fn job_type(spec: &Spec) -> &'static str {
    match operator_of(spec) {
        Operator::Dft(_) => dft::JOB_TYPE,
    }
}

/// `facc_job`, which fills that struct, and any functions that `runs` calls.
pub(super) fn job_functions(emitter: &Emitter) -> Vec<String> {
    match operator_of(emitter.spec) {
        Operator::Dft(_) => dft::job_functions(emitter),
    }
}

/// The long tables that jobs point to. They go into the adapter's header.
pub(super) fn job_data(emitter: &Emitter) -> Vec<String> {
    match operator_of(emitter.spec) {
        Operator::Dft(_) => dft::job_data(emitter),
    }
}

/// Expressions that run `job`. Each is tried if those before it gave 0.
pub(super) fn runs(emitter: &Emitter) -> Vec<String> {
    match operator_of(emitter.spec) {
        Operator::Dft(_) => dft::runs(emitter),
    }
}

/// Statements that finish the output once the job has run.
pub(super) fn after_run(emitter: &Emitter) -> String {
    match operator_of(emitter.spec) {
        Operator::Dft(_) => dft::after_run(emitter),
    }
}

/// The mode that benchmarks call.
pub(super) fn benchmark_mode<'s>(spec: &'s Spec, shape: &Shape) -> &'s Mode {
    match operator_of(spec) {
        Operator::Dft(_) => dft::benchmark_mode(spec, shape),
    }
}

/// Whether a call is just what the back end computes, so that the adapter has nothing to convert.
pub(super) fn is_direct(spec: &Spec, mode: &Mode, shape: &Shape) -> bool {
    match operator_of(spec) {
        Operator::Dft(_) => dft::is_direct(&spec.interface, mode, shape),
    }
}

/// The sizes of the kernels that a call of this shape runs on, which the tuner tunes.
pub(super) fn kernel_sizes(spec: &Spec, shape: &Shape) -> Vec<usize> {
    match operator_of(spec) {
        Operator::Dft(_) => dft::kernel_sizes(spec, shape),
    }
}
