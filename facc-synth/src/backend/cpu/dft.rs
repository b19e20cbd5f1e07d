//! What a DFT costs in software.

use super::{VECTOR_LANES, Workload};
use crate::ir::Scalar;
use crate::operator::dft::Transform;
use crate::spec::{GridCosts, Interface, Rows, Spec};
use facc_core::target::Target;

/// The instructions for each point to fold a relative of the DFT into one, and to convert fixed point.
const FOLD: f64 = 90.0;
const CONVERT: f64 = 70.0;

/// The nanoseconds that a point takes in one stage, at a power of two.
const PER_BUTTERFLY: f64 = 0.17;

/// Vector code must seem this many times slower than an adapter, since its steps say less of its time.
const VECTOR_MARGIN: f64 = 1.25;

/// How many complex points the kernel transforms, over all rows.
fn cells(interface: &Interface, transform: &Transform, points: usize) -> f64 {
    (transform.kind().kernel(points) * interface.plain(points).all_rows()) as f64
}

/// Each cell goes through log2 stages, and real data through about two more.
fn butterflies(cells: f64, is_real: bool) -> f64 {
    let more_stages = if is_real { 2.0 } else { 0.0 };
    cells * (cells.log2() + more_stages)
}

pub(super) fn least_arithmetic(spec: &Spec, points: usize) -> f64 {
    let cells = cells(&spec.interface, spec.modes[0].dft(), points);
    5.0 * butterflies(cells, spec.interface.is_real())
}

/// The most instructions that FACC's kernels take without vectors, fitted to counts under QEMU.
pub(super) fn instructions(target: &Target, spec: &Spec, points: usize) -> f64 {
    let interface = &spec.interface;
    let per_call = if target.is_bare { 1100.0 } else { 550.0 };
    let per_butterfly = if points.is_power_of_two() { 9.5 } else { 12.0 };

    // The kernels compute integers as floats, for which a microcontroller may have no instructions.
    let needs_doubles = interface.output_scalar() == Scalar::I32;
    let per_cell = if spec.modes.iter().any(|mode| mode.dft().relative.is_some()) {
        FOLD
    } else if !interface.is_fixed_point() {
        0.0
    } else if target.is_bare && (needs_doubles || !target.has_floats) {
        f64::INFINITY
    } else {
        CONVERT
    };

    let cells = cells(interface, spec.modes[0].dft(), points);
    per_call + per_cell * cells + butterflies(cells, interface.is_real()) * per_butterfly
}

/// What the rows and the stages of a grid cost, beside an original that takes as long as this call.
pub(super) fn grid_costs(workload: &Workload, transform: &Transform) -> GridCosts {
    let interface = workload.interface;
    let cells = cells(interface, transform, workload.points);
    let (original, _) = nanoseconds(workload, transform);
    let saving = original / butterflies(cells, interface.is_real()) - PER_BUTTERFLY;

    // Powers of two keep the adapter the same when another compiler counts a few steps more.
    let tenths = (10.0 * saving).clamp(1.0, 32.0) as u64;
    GridCosts {
        per_row: if interface.is_real() { 400 } else { 200 },
        saving: 1 << tenths.ilog2(),
    }
}

/// On a core with vectors: the least that the original takes, and the most that an adapter does.
pub(super) fn nanoseconds(workload: &Workload, transform: &Transform) -> (f64, f64) {
    let interface = workload.interface;
    let is_power_of_two = workload.points.is_power_of_two();
    let cells = cells(interface, transform, workload.points);
    let butterflies = butterflies(cells, interface.is_real() || interface.is_related());

    let per_step = if workload.computes_roots { 1.0 } else { 0.4 };
    let (looping, arithmetic) = (workload.steps as f64 * per_step, 0.6 * butterflies);
    let original = if workload.lanes < VECTOR_LANES {
        looping.max(arithmetic)
    } else {
        // Lanes share the arithmetic. What a step loads, shuffles and stores comes on top.
        (looping + arithmetic / workload.lanes as f64) / VECTOR_MARGIN
    };

    let extras = [
        (workload.compares_tables, 35.0),
        (interface.is_real(), 40.0),
        (transform.relative.is_some(), 150.0 + cells),
        (interface.is_fixed_point(), 50.0),
        (interface.rows != Rows::One, 80.0),
        (!is_power_of_two, 30.0),
    ];
    let mut overhead = 35.0 + workload.guarded_bytes as f64 / 32.0;
    for (applies, cost) in extras {
        if applies {
            overhead += cost;
        }
    }

    let per_butterfly = if is_power_of_two { PER_BUTTERFLY } else { 0.3 };
    (original, butterflies * per_butterfly + overhead)
}
