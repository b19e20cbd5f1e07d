//! The parts of an adapter that are about the DFT and its relatives. `dispatch` says what each is for.

mod engine;
mod harness;
mod job;
mod measured;
#[cfg(test)]
mod tests;

pub(super) use engine::runs;
pub(super) use harness::{benchmark_mode, is_direct, kernel_sizes};

use super::emitter::Emitter;
use crate::operator::dft::Transform;
use crate::spec::Spec;

pub(super) const JOB_TYPE: &str = "facc_dft";

pub(super) fn checked_claims(spec: &Spec) -> &'static str {
    if spec.interface.is_fixed_point() {
        "samples steer nothing but clamps; it is the DFT but for its last bits"
    } else if spec.modes[0].dft().relative.is_some() {
        "samples steer no branch, index or call; it is linear; it is that transform"
    } else {
        "samples steer no branch, index or call; it is linear; it is the DFT"
    }
}

pub(super) fn job_functions(emitter: &Emitter) -> Vec<String> {
    let mut functions = vec![job::function(emitter)];
    functions.extend(engine::functions(emitter));
    functions
}

pub(super) fn job_data(emitter: &Emitter) -> Vec<String> {
    vec![measured::orders(emitter), measured::windows(emitter)]
}

/// No back end conjugates its output, so the adapter does.
pub(super) fn after_run(emitter: &Emitter) -> String {
    let is_conjugated = emitter.by_mode(|mode| u8::from(mode.dft().conjugated).to_string());
    match is_conjugated.as_str() {
        "0" => String::new(),
        "1" => "    facc_conjugate(&job);\n".into(),
        condition => format!("    if ({condition})\n        facc_conjugate(&job);\n"),
    }
}

/// The transforms of the spec, without repeats.
fn transforms<'p>(emitter: &Emitter<'p>) -> Vec<&'p Transform> {
    let mut transforms = Vec::new();
    for mode in emitter.modes() {
        if !transforms.contains(&mode.dft()) {
            transforms.push(mode.dft());
        }
    }
    transforms
}

/// The name of the constant for one part of a transform, such as `facc_packing_0`. Transforms that agree in
/// that part share the constant.
fn constant_name<'t, Part: PartialEq>(
    emitter: &Emitter<'t>,
    stem: &str,
    transform: &'t Transform,
    part_of: impl Fn(&'t Transform) -> Part,
) -> String {
    let part = part_of(transform);
    let first = transforms(emitter)
        .iter()
        .position(|it| part_of(it) == part);
    format!("facc_{stem}{}_{}", emitter.suffix, first.unwrap_or(0))
}
