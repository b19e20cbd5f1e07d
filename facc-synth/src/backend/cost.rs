//! What a call costs on a board's core, in instructions. This is a model, fitted to counts under QEMU: it is to
//! be no more than an original takes, and no less than an adapter does.

use crate::ir::Scalar;
use crate::spec::{Spec, Test};
use facc_core::target::Target;

/// For a call of an engine, and for each point: to look at it, to convert or copy it, and to take it through one pass.
pub(super) const CALL: f64 = 200.0;
pub(super) const LOOK: f64 = 6.0;
pub(super) const MOVE: f64 = 8.0;
pub(super) const PASS: f64 = 18.0;

fn cells(spec: &Spec, points: usize) -> f64 {
    (spec.modes[0].dft().kind().kernel(points) * spec.interface.plain(points).rows) as f64
}

fn butterflies(spec: &Spec, points: usize) -> f64 {
    cells(spec, points)
        * (cells(spec, points).log2() + if spec.interface.is_real() { 2.0 } else { 0.0 })
}

/// Less what the guard takes to compare its tables, which without a heap goes by their fingerprints.
pub(super) fn original(target: &Target, spec: &Spec, points: usize) -> f64 {
    let states = spec.states().into_iter().flat_map(|states| &states.all);
    let compared = states
        .filter(|state| state.shape.points == points && state.shape.prepared.is_none())
        .map(|state| {
            state
                .spans
                .iter()
                .map(|span| {
                    16 + if matches!(span.test, Test::Bytes(_)) {
                        span.bytes
                    } else {
                        0
                    }
                })
                .sum()
        });
    let bytes = compared.max().unwrap_or(0)
        + spec
            .guarded
            .iter()
            .map(|(_, bytes)| bytes.len())
            .sum::<usize>();
    5.0 * butterflies(spec, points) + spec.domain.effort[&points]
        - bytes as f64 * if target.is_bare { 4.5 } else { 1.5 }
}

/// Of FACC's kernels without vectors. They compute integers as floats, for which a microcontroller may have no instructions.
pub(super) fn software(target: &Target, spec: &Spec, points: usize) -> f64 {
    let (interface, call) = (&spec.interface, if target.is_bare { 1100.0 } else { 550.0 });
    let conversion = match (interface.is_fixed_point(), interface.output_scalar()) {
        _ if spec.modes.iter().any(|mode| mode.dft().relative.is_some()) => 5.0 * PASS,
        (false, _) => 0.0,
        (_, scalar) if target.is_bare && (scalar == Scalar::I32 || !target.has_floats) => {
            f64::INFINITY
        }
        _ => 70.0,
    };
    call + conversion * cells(spec, points)
        + butterflies(spec, points) * if points.is_power_of_two() { 9.5 } else { 12.0 }
}
