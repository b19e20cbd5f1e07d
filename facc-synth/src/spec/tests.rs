use super::example::{complex_dft, matrix_product};
use super::*;
use crate::ir::Scalar;
use crate::operator::{Dimension, Shape};

#[test]
fn each_encoding_says_the_sizes_that_it_can() {
    let table = [
        (Encoding::Points, 12, Some(12)),
        (Encoding::Log2, 64, Some(6)),
        (Encoding::Log2, 12, None),
        (Encoding::Reals, 12, Some(24)),
        (Encoding::Log2Reals, 64, Some(7)),
        (Encoding::Odd, 12, Some(25)),
        (Encoding::Plus(1), 16, Some(17)),
        (Encoding::Plus(-1), 16, Some(15)),
    ];
    for (encoding, points, value) in table {
        assert_eq!(encoding.encode(points), value, "{encoding:?}");
        if let Some(value) = value {
            assert_eq!(encoding.decode(value), Some(points), "{encoding:?}");
        }
    }
    assert_eq!(Encoding::Reals.decode(25), None);
    assert_eq!(Encoding::Points.decode(-4), None);
}

#[test]
fn a_stride_and_rows_lengthen_what_a_call_can_touch() {
    let mut interface = complex_dft(Scalar::F32, &[8]).interface;
    interface.inputs[0].stride = Some(Dimension::Stride(0));
    let mut shape = Shape::line(8);
    shape.strides[0] = 3;
    assert_eq!(interface.reach(0, &shape), 7 * 6 + 2);
    assert_eq!(interface.reach(1, &shape), 16);

    shape.rows = 4;
    assert_eq!(interface.reach(1, &shape), 64);
}

#[test]
fn two_inputs_can_span_three_sizes() {
    let interface = matrix_product();
    let mut shape = Shape::line(5);
    shape.rows = 2;
    shape.depth = 3;
    let shape = interface.padded(shape, 1);
    assert_eq!(shape.pitches, [1, 7, 1]);

    let numbers: Vec<usize> = interface.operands().map(|it| it.numbers(&shape)).collect();
    assert_eq!(numbers, [2 * 3, 3 * 5, 2 * 5]);
    let reaches = [0, 1, 2].map(|array| interface.reach(array, &shape));
    assert_eq!(reaches, [6, 2 * 7 + 5, 10]);
    assert_eq!(interface.aliases(), []);
}

#[test]
fn only_arrays_that_are_laid_out_alike_can_be_one() {
    let plain = complex_dft(Scalar::F32, &[8]).interface;
    assert_eq!(plain.aliases(), [(1, 0)]);

    let changes: [fn(&mut Interface); 4] = [
        |interface| interface.arrays[0].scalar = Scalar::F64,
        |interface| interface.arrays[0].scratch = true,
        |interface| interface.output.stride = Some(Dimension::Stride(0)),
        |interface| interface.ports[1].within = Some((0, 8)),
    ];
    for (index, change) in changes.iter().enumerate() {
        let mut interface = plain.clone();
        change(&mut interface);
        assert_eq!(interface.aliases(), [], "change {index}");
    }
}

#[test]
fn a_family_leaves_out_its_gaps() {
    let family = Family {
        powers_of_two: false,
        least: 8,
        most: 100,
        gaps: vec![20..=30],
    };
    let members = [7, 8, 19, 20, 30, 31, 100, 101].map(|points| family.has(points));
    assert_eq!(
        members,
        [false, true, true, false, false, true, true, false]
    );
}

#[test]
fn sizes_are_taken_out_as_the_user_counts_them() {
    let mut spec = complex_dft(Scalar::F32, &[8, 16]);
    spec.interface.signal = Signal::Real;
    assert_eq!(spec.without(&[16].into()).unwrap().domain.sizes, [16]);
    assert!(spec.without(&[16, 32].into()).is_none());
    assert_eq!(spec.interface.points(32), Some(16));
    assert_eq!(spec.interface.points(33), None);
}
