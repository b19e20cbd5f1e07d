use super::outcome::Finished;
use super::{Placement, Script, TestCase, decode, encode};
use crate::harness::probe::{Entry, Observation};
use crate::ir::Scalar;
use crate::operator::Shape;
use crate::spec::example::{complex_dft, matrix_product};
use crate::spec::{Argument, SetupCall, Spec};
use facc_core::reason::Failure;

fn noise(spec: &Spec, shape: Shape) -> TestCase<'_> {
    TestCase::new(
        Entry::Function(0),
        &spec.interface,
        &spec.modes[0],
        shape,
        0,
        0,
    )
}

#[test]
fn numbers_of_each_type_come_back_as_they_went() {
    for scalar in [Scalar::F32, Scalar::F64, Scalar::I16, Scalar::I32] {
        let numbers = [0.0, -3.0, 32767.0];
        assert_eq!(decode(scalar, &encode(scalar, &numbers)), numbers);
    }
}

#[test]
fn two_inputs_are_each_put_in_their_own_places() {
    let mut spec = complex_dft(Scalar::F64, &[]);
    spec.interface = matrix_product();
    let mut shape = Shape::line(2);
    shape.depth = 3;
    shape.pitches[1] = 4;

    let test_case = noise(&spec, shape);
    assert_eq!(test_case.input.len(), 3 + 6);
    let buffers = test_case.with((1..=9).map(f64::from).collect()).buffers();

    assert_eq!(decode(Scalar::F64, &buffers[0].bytes), [1.0, 2.0, 3.0]);
    let b = decode(Scalar::F64, &buffers[1].bytes);
    assert_eq!(
        [0, 1, 4, 5, 8, 9].map(|at| b[at]),
        [4.0, 5.0, 6.0, 7.0, 8.0, 9.0]
    );
    assert_eq!((b.len(), buffers[2].bytes.len()), (10, 2 * 8));
}

#[test]
fn a_plan_is_made_once_for_each_size_in_a_row() {
    let mut spec = complex_dft(Scalar::F32, &[]);
    spec.modes[0].recipe.setup = vec![SetupCall {
        function: 7,
        arguments: vec![Argument::Space(0)],
        options: Vec::new(),
    }];

    let mut script = Script::default();
    for points in [8, 8, 16] {
        noise(&spec, Shape::line(points)).write(&mut script);
    }
    let entries: Vec<Entry> = script.calls.iter().map(|call| call.entry).collect();
    let (spaces, make, run) = (Entry::Nothing, Entry::Function(7), Entry::Function(0));
    assert_eq!(entries, [spaces, make, run, run, spaces, make, run]);
}

#[test]
fn all_that_a_call_does_beside_its_output_is_a_fault() {
    type Deed = fn(&mut Observation);
    let apart = Placement::Apart(0);
    let table: [(Placement, Deed, Option<Failure>); 8] = [
        (apart, |seen| seen.buffers[1][0] ^= 1, None),
        (apart, |seen| seen.buffers[0][0] ^= 1, Some(Failure::Strays)),
        (Placement::Aliased, |seen| seen.buffers[0][0] ^= 1, None),
        (apart, |seen| seen.result = 1, Some(Failure::Returns)),
        (apart, |seen| seen.prints = true, Some(Failure::Prints)),
        (
            apart,
            |seen| seen.sets_errno = true,
            Some(Failure::SetsErrno),
        ),
        (apart, |seen| seen.overruns = true, Some(Failure::Crashes)),
        (apart, |seen| seen.repoints = true, Some(Failure::Strays)),
    ];

    let spec = complex_dft(Scalar::F32, &[]);
    for (row, (placement, deed, fault)) in table.into_iter().enumerate() {
        let mut test_case = noise(&spec, Shape::line(4));
        test_case.placement = placement;
        let mut script = Script::default();
        let layout = test_case.write(&mut script);
        let call = &script.calls[layout.call];

        let mut observation = Observation::default();
        for buffer in &call.buffers {
            observation.buffers.push(buffer.bytes.clone());
        }
        deed(&mut observation);

        let finished = Finished {
            test_case: &test_case,
            call,
            layout: &layout,
            observation,
        };
        assert_eq!(finished.outcome().fault, fault, "row {row}");
    }
}
