//! Small specs for tests of the stages that consume them.

use super::*;
use crate::ir::{Element, Pointee, Scalar, Slot, Type};
use crate::operator::dft::Transform;
use crate::operator::{Dimension, Operator, SizeExpr};
use std::collections::{BTreeMap, BTreeSet};

/// A parameter that points to plain numbers.
pub(crate) fn samples(name: &str, scalar: Scalar) -> Port {
    let element = Element {
        scalar,
        length: 1,
        members: vec![0],
    };
    let pointee = Pointee {
        width: 8,
        bytes: scalar.bytes(),
        align: scalar.bytes(),
        element: Some(element.clone()),
        ..Pointee::default()
    };
    Port {
        slot: Slot {
            name: name.into(),
            spelling: format!("{} *", scalar.c_name()),
            kind: Type::Pointer(pointee),
        },
        within: None,
        role: Role::Samples(element),
    }
}

pub(crate) fn array(port: usize, scalar: Scalar, extent: SizeExpr) -> Array {
    Array {
        port,
        scalar,
        extent,
        growth: super::Growth::Points,
        scratch: false,
        spills: false,
    }
}

pub(crate) fn lane(array: usize, offset: usize) -> Lane {
    Lane {
        array,
        offset: SizeExpr::constant(offset),
    }
}

/// Complex samples with real and imaginary parts in turn.
pub(crate) fn interleaved(array: usize) -> Operand {
    Operand {
        re: lane(array, 0),
        im: Some(lane(array, 1)),
        step: 2,
        stride: None,
        pitch: Pitch::Spaced(SizeExpr::new(2, 0), None),
        count: SizeExpr::POINTS,
        axes: Axes::ROWS_OF_POINTS,
    }
}

/// A forward complex DFT from `in` to `out`, with no plan.
pub(crate) fn complex_dft(scalar: Scalar, sizes: &[usize]) -> Spec {
    let pairs = SizeExpr::new(2, 0);
    let interface = Interface {
        ports: vec![samples("in", scalar), samples("out", scalar)],
        arrays: vec![array(0, scalar, pairs), array(1, scalar, pairs)],
        inputs: vec![interleaved(0)],
        output: interleaved(1),
        signal: Signal::Complex,
        rows: Rows::One,
    };
    let mode = Mode {
        recipe: Recipe {
            arguments: vec![Argument::Array, Argument::Array],
            setup: Vec::new(),
            example: None,
            global: false,
        },
        operator: Operator::Dft(Transform::plain(-1)),
        returns: Returns::Number(Number::constant(0)),
        stores: Vec::new(),
    };
    let domain = Domain {
        sizes: sizes.to_vec(),
        effort: sizes.iter().map(|points| (*points, 0.0)).collect(),
        shapes: Vec::new(),
        grid_costs: None,
        trials: true,
        failures: BTreeMap::new(),
        cuts: Default::default(),
        family: None,
        is_certain: false,
        aliased: false,
        alignment: scalar.bytes(),
        range: 60,
        tolerance: Tolerance {
            least: 1e-4,
            per_point: 0.0,
        },
        precise: Precise::Never,
        is_precise_elsewhere: false,
        error: 0.0,
    };

    Spec {
        interface,
        modes: vec![mode],
        domain,
        guard: Guard::Nothing,
        facts: Facts::default(),
        others: Vec::new(),
        taken: Vec::new(),
        compares_arrays: false,
        alignments: Vec::new(),
        scratch_roots: BTreeSet::new(),
        guarded: Vec::new(),
        stateful: false,
        writes_tables: false,
        maybe_nonlinear: false,
        callees: BTreeSet::new(),
    }
}

/// The same with the other sign.
pub(crate) fn inverse_dft(scalar: Scalar, sizes: &[usize]) -> Spec {
    let mut spec = complex_dft(scalar, sizes);
    spec.modes[0].operator = Operator::Dft(Transform::plain(1));
    spec
}

/// The interface of `c = a b` for row-major matrices, of which `b` has a pitch.
pub(crate) fn matrix_product() -> Interface {
    let matrix = |array, across, along| Operand {
        re: lane(array, 0),
        im: None,
        step: 1,
        stride: None,
        pitch: Pitch::Spaced(SizeExpr::POINTS, None),
        count: SizeExpr::POINTS,
        axes: Axes { along, across },
    };
    let a = matrix(0, Dimension::Rows, Dimension::Depth);
    let mut b = matrix(1, Dimension::Depth, Dimension::Points);
    b.pitch = Pitch::Spaced(SizeExpr::constant(1), Some(Dimension::Pitch(1)));
    let c = matrix(2, Dimension::Rows, Dimension::Points);

    Interface {
        ports: ["a", "b", "c"]
            .map(|name| samples(name, Scalar::F64))
            .into(),
        arrays: [0, 1, 2]
            .map(|port| array(port, Scalar::F64, SizeExpr::POINTS))
            .into(),
        inputs: vec![a, b],
        output: c,
        signal: Signal::Related(SizeExpr::POINTS),
        rows: Rows::Batch,
    }
}
