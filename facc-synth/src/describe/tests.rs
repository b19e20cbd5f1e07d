use super::arguments::{Arguments, Passed};
use super::{bugs, limits, operand, range, sizes};
use crate::ir::Scalar;
use crate::operator::Dimension;
use crate::spec::example::{complex_dft, lane, samples};
use crate::spec::{Argument, Encoding, Family, Operand, Pitch, Signal};
use facc_core::reason::Failure;

#[test]
fn a_run_of_powers_of_two_is_said_as_a_range() {
    let table: [(&[usize], &str); 4] = [
        (&[16, 32], "16, 32"),
        (&[16, 32, 64], "powers of two from 16 to 64"),
        (
            &[4, 16, 32, 48, 64],
            "powers of two from 16 to 64, and 4, 48",
        ),
        (
            &[2, 4, 8, 32, 64, 128],
            "powers of two from 32 to 128, and 2, 4, 8",
        ),
    ];
    for (lengths, words) in table {
        assert_eq!(sizes(lengths), words);
    }
}

#[test]
fn a_range_is_in_the_users_own_count() {
    let mut spec = complex_dft(Scalar::F32, &[8]);
    spec.interface.signal = Signal::Real;
    spec.domain.family = Some(Family {
        powers_of_two: false,
        least: 8,
        most: 100,
        gaps: vec![10..=10, 20..=30],
    });
    assert_eq!(
        range(&[spec]),
        "16; other sizes from 16 to 200 are checked at their first call, but not 20, but not 40 to 60"
    );
}

#[test]
fn a_size_is_said_in_terms_of_its_parameter() {
    let table = [
        (Signal::Complex, Encoding::Points, "`n`"),
        (Signal::Complex, Encoding::Log2, "2^`n`"),
        (Signal::Complex, Encoding::Reals, "`n`/2"),
        (Signal::Real, Encoding::Reals, "`n`"),
        (Signal::Real, Encoding::Points, "2 `n`"),
        (Signal::Real, Encoding::Log2, "2 * 2^`n`"),
    ];
    let slot = samples("n", Scalar::I32).slot;
    for (signal, encoding, words) in table {
        let mut interface = complex_dft(Scalar::F32, &[8]).interface;
        interface.signal = signal;
        let passed = Passed {
            argument: &Argument::Size(Dimension::Points, encoding, i64::MAX),
            slot: &slot,
            is_to_setup: false,
        };
        let arguments = Arguments {
            interface: &interface,
            passed: vec![passed],
        };
        assert_eq!(arguments.size(Dimension::Points).unwrap(), words);
        assert_eq!(arguments.size(Dimension::Rows), None);
    }
}

#[test]
fn each_arrangement_of_samples_has_its_words() {
    type Change = fn(&mut Operand);
    let table: [(Change, &str); 6] = [
        (|_| {}, "`in` (interleaved float)"),
        (
            |it| it.re = lane(0, 2),
            "`in` (interleaved float, parts swapped, counting from one)",
        ),
        (
            |it| it.im = Some(lane(1, 0)),
            "`in` and `out` (split float)",
        ),
        (|it| it.im = None, "`in` (the real parts, float)"),
        (|it| it.step = 3, "`in` (floats 0 and 1 of each 3)"),
        (
            |it| it.pitch = Pitch::Pointed,
            "`in` (interleaved float, by row pointers)",
        ),
    ];
    let interface = complex_dft(Scalar::F32, &[8]).interface;
    let arguments = Arguments {
        interface: &interface,
        passed: Vec::new(),
    };
    for (change, words) in table {
        let mut input = *interface.input();
        change(&mut input);
        assert_eq!(operand::describe(&interface, &input, &arguments), words);
    }
}

#[test]
fn a_failure_is_a_bug_only_between_powers_of_two_that_are_right() {
    let mut spec = complex_dft(Scalar::F32, &[16, 128]);
    for points in [3, 5, 32, 256, 300] {
        spec.domain.failures.insert(points, (0, Failure::Wrong));
    }
    spec.domain.failures.insert(64, (0, Failure::Exits));

    assert_eq!(
        bugs(&spec),
        [
            "n = 32 gives another result than the transform, though smaller and larger powers of two are right"
        ]
    );
    assert_eq!(
        limits(&spec),
        [
            "the original works up to n = 128; at 256 FACC's calls led to another result than the transform",
            "the original does not support n = 64, where FACC's calls led to an exit or an exception",
            "the original needs a power of two; at other sizes FACC's calls led to another result than the transform",
        ]
    );
}

#[test]
fn a_size_that_only_the_guard_lacks_is_no_fault_of_the_original() {
    let mut spec = complex_dft(Scalar::F32, &[16, 128]);
    for points in [24, 32, 256] {
        spec.domain.failures.insert(points, (0, Failure::Unguarded));
    }

    assert!(bugs(&spec).is_empty());
    assert_eq!(
        limits(&spec),
        [
            "at n = 24, 32, 256 the original works, but uses scratch or tables that the guard cannot check"
        ]
    );
}
