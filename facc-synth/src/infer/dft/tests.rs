//! The recogniser on made-up calls, in which the reference transforms play the original.

use super::*;
use crate::harness::experiment::{encode, noise};
use crate::infer::evidence::ArrayChange;
use crate::ir::{Element, Scalar, Slot, Type};
use crate::operator::dft::tests::Direct;
use crate::operator::dft::{self, Bins, Kind, Relative};
use crate::operator::samples::{Samples, scaled};
use crate::spec::{Port, Role};

const POINTS: usize = 16;

/// The contents of an array that is ample for any layout.
fn array(seed: u64) -> Samples {
    noise(4 * POINTS + 32, seed, Scalar::F64)
}

fn port() -> Port {
    Port {
        slot: Slot {
            name: "data".into(),
            spelling: "double *".into(),
            kind: Type::Void,
        },
        within: None,
        role: Role::Samples(Element {
            scalar: Scalar::F64,
            length: 1,
            members: vec![0],
        }),
    }
}

/// Recognises a call that left `array(1)` alone and changed `array(2)` into `after`.
fn recognise_call(after: &[f64]) -> Option<(Interface, Transform)> {
    let ports = [port(), port()];
    let mut arrays = Vec::new();
    for (port, (before, after)) in [(array(1), &array(1)[..]), (array(2), after)]
        .into_iter()
        .enumerate()
    {
        let after = encode(Scalar::F64, after);
        arrays.extend(ArrayChange::new(
            &ports,
            port,
            encode(Scalar::F64, &before),
            &after,
        ));
    }

    let evidence = Evidence {
        ports: &ports,
        arrays: &arrays,
        shape: Shape::line(POINTS),
        is_odd: false,
        may_spill: false,
        overlaps: &[],
        excluded: &[],
        is_region: false,
        is_promising: true,
    };
    let found = recognise(&mut Direct, &evidence).unwrap()?;
    let Operator::Dft(transform) = found.operator;
    Some((found.interface, transform))
}

/// The same for a call that wrote `output` to the start of the second array.
fn recognise_output(output: &[f64]) -> Option<(Interface, Transform)> {
    let mut after = array(2);
    after[..output.len()].copy_from_slice(output);
    recognise_call(&after)
}

fn apply(transform: &Transform, input: &[f64]) -> Samples {
    dft::apply(&mut Direct, transform, input, one_row(POINTS)).unwrap()
}

#[track_caller]
fn assert_recognised(transform: &Transform, count: usize) {
    let output = scaled(&apply(transform, &array(1)[..count]), -0.25);
    let (_, mut found) = recognise_output(&output).expect("no transform was recognised");
    assert!((found.scale.factor + 0.25).abs() < 1e-12, "{found:?}");
    found.scale = transform.scale;
    assert_eq!(found, *transform);
}

fn changed(sign: i32, change: impl Fn(&mut Transform)) -> Transform {
    let mut transform = Transform::plain(sign);
    change(&mut transform);
    transform
}

#[test]
fn each_convention_of_a_complex_transform() {
    let centred: Vec<u16> = (8..16).chain(0..8).collect();
    let mut shifted = Relative::of(Kind::Dft);
    shifted.shifts = [0, 1];

    let table = [
        Transform::plain(-1),
        Transform::plain(1),
        changed(-1, |it| it.output = Order::BitReversed),
        changed(1, |it| it.input = Order::BitReversed),
        changed(-1, |it| it.conjugated = true),
        changed(-1, |it| it.relative = Some(shifted.clone())),
        changed(-1, |it| {
            it.output = Order::Listed;
            it.lists.insert(POINTS, centred.clone());
        }),
    ];
    for transform in table {
        assert_recognised(&transform, 2 * POINTS);
    }
}

#[test]
fn each_kind_of_relative_with_the_weights_of_its_edges() {
    for kind in Kind::real() {
        let mut relative = Relative::of(kind);
        for side in [INPUT, OUTPUT] {
            if !kind.edges(side, POINTS).is_empty() {
                relative.edges[side] = 0.5;
            }
        }
        let transform = changed(1, |it| it.relative = Some(relative.clone()));
        assert_recognised(&transform, kind.counts()[INPUT].at(POINTS));
    }
}

#[test]
fn an_output_in_two_halves_is_another_layout() {
    let bins = apply(&Transform::plain(-1), &array(1)[..2 * POINTS]);
    let real_parts = bins.iter().step_by(2);
    let halves: Samples = real_parts
        .chain(bins[1..].iter().step_by(2))
        .copied()
        .collect();

    let (interface, _) = recognise_output(&halves).unwrap();
    assert_eq!((interface.input().re.array, interface.input().step), (0, 2));
    assert_eq!((interface.output.re.array, interface.output.step), (1, 1));
    assert_eq!(interface.output.im.unwrap().offset.at(POINTS), POINTS);
}

/// Where the packing has the last bin and the imaginary part of bin 1, with its gain, at 64 samples.
fn landmarks(transform: &Transform) -> (usize, usize, f64) {
    let packing = transform.packing.as_ref().unwrap();
    let last = packing
        .runs
        .iter()
        .find(|run| run.bins == Bins::Last)
        .unwrap();
    let imaginary = &packing.runs[1];
    (
        packing.start(last, 64),
        packing.start(imaginary, 64),
        imaginary.gain,
    )
}

#[test]
fn each_usual_packing_of_a_real_spectrum() {
    const N: usize = 2 * POINTS;
    let bins = dft::real_bins(&mut Direct, &array(1)[..N]).unwrap();

    let all_pairs = bins[..N + 2].to_vec();
    let mut last_in_first = bins[..N].to_vec();
    last_in_first[1] = bins[N];
    let mut conjugated = dft::conjugate(&bins[..N]);
    conjugated[1] = bins[N];
    let shifted_down = [&bins[..1], &bins[2..=N]].concat();
    let mut half_complex: Samples = bins[..=N].iter().step_by(2).copied().collect();
    half_complex.extend(bins[3..N].iter().step_by(2).rev());

    let table = [
        (all_pairs, (64, 3, 1.0)),
        (last_in_first, (1, 3, 1.0)),
        (conjugated, (1, 3, -1.0)),
        (shifted_down, (63, 2, 1.0)),
        (half_complex, (32, 63, 1.0)),
    ];
    for (spectrum, wanted) in table {
        let (interface, transform) = recognise_output(&spectrum).unwrap();
        assert_eq!(interface.signal, Signal::Real);
        assert_eq!(landmarks(&transform), wanted);
    }
}

#[test]
fn the_zeros_of_a_real_spectrum_may_be_left_unwritten() {
    const N: usize = 2 * POINTS;
    let bins = dft::real_bins(&mut Direct, &array(1)[..N]).unwrap();
    let mut after = array(2);
    after[0] = bins[0];
    after[2..=N].copy_from_slice(&bins[2..=N]);

    let (_, transform) = recognise_call(&after).unwrap();
    assert_eq!(Operator::Dft(transform).unwritten(N), [1, N + 1]);
}

#[test]
fn a_window_is_noticed_on_either_side() {
    let weights: Samples = (0..POINTS).map(|t| 1.0 / (2.0 + t as f64)).collect();
    let input = &array(1)[..2 * POINTS];
    let forward = Transform::plain(-1);
    let hann = window::tapered(input, window::TAPERS[0]);

    let table = [
        (apply(&forward, &dft::weighed(input, &weights)), INPUT),
        (dft::weighed(&apply(&forward, input), &weights), OUTPUT),
        (
            dft::real_bins(&mut Direct, &hann).unwrap()[..2 * POINTS + 2].to_vec(),
            INPUT,
        ),
    ];
    for (output, side) in table {
        let (_, transform) = recognise_output(&output).unwrap();
        assert_eq!(transform.window().map(|window| window.side), Some(side));
    }
}

#[test]
fn what_is_no_transform_is_not_recognised() {
    let input = &array(1)[..2 * POINTS];
    let mut one_wrong_bin = apply(&Transform::plain(-1), input);
    one_wrong_bin[10] += 2.0;

    for output in [&[], input, &array(3)[..2 * POINTS], &one_wrong_bin] {
        assert!(recognise_output(output).is_none());
    }
}
