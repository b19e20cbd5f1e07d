//! The choice of cases and the judgement of routes. `tests/programs` hands the whole verifier wrong adapters.

use super::Route;
use super::cases::Cases;
use super::compare::check_route;
use crate::harness::experiment::{Outcome, Placement};
use crate::harness::probe::Observation;
use crate::ir::Scalar;
use crate::spec::Family;
use crate::spec::example::complex_dft;
use facc_core::reason::Failure;

fn returned(runs: u64) -> Result<Outcome, Failure> {
    Ok(Outcome {
        output: Vec::new(),
        fault: None,
        observation: Observation {
            runs,
            ..Observation::default()
        },
        looks: Vec::new(),
    })
}

#[test]
fn a_call_must_go_where_it_should_and_fail_as_the_original_does() {
    let exits = || Err(Failure::Exits);
    let table = [
        (Route::BackEnd, returned(0), returned(1), None),
        (
            Route::BackEnd,
            returned(0),
            returned(0),
            Some("it did not use the back end"),
        ),
        (
            Route::Engine,
            returned(0),
            returned(1),
            Some("it did not use the engine"),
        ),
        (Route::Original, returned(0), returned(0), None),
        (
            Route::Original,
            returned(0),
            returned(1),
            Some("it took a call"),
        ),
        (Route::Either, returned(0), returned(1), None),
        (Route::Original, exits(), exits(), None),
        (
            Route::Original,
            exits(),
            returned(0),
            Some("only the original"),
        ),
        (
            Route::Original,
            exits(),
            Err(Failure::Crashes),
            Some("it crashes"),
        ),
        (
            Route::BackEnd,
            exits(),
            exits(),
            Some("the original, as it is"),
        ),
    ];
    for (row, (route, original, adapter, refusal)) in table.into_iter().enumerate() {
        match (check_route(route, &original, &adapter), refusal) {
            (Ok(()), None) => {}
            (Err(got), Some(start)) if got.starts_with(start) => {}
            (got, _) => panic!("row {row}: {got:?}"),
        }
    }
}

#[test]
fn every_size_is_tried_and_samples_out_of_range_go_to_the_original() {
    let mut spec = complex_dft(Scalar::F32, &[16, 64, 2048]);
    spec.domain.aliased = true;
    let cases = Cases::new(0, &spec);
    let mut admitted = cases.warmed(cases.each_shape());

    let sizes: Vec<usize> = admitted.iter().map(|case| case.0.shape.points).collect();
    assert_eq!(sizes, [16, 16, 16, 64, 64, 64, 2048]);
    assert_eq!(admitted[2].0.placement, Placement::Aliased);

    cases.insert_spoilt(&mut admitted);
    assert_eq!(admitted.len(), 10);
    for (test_case, route) in &admitted {
        let is_in_range = test_case.input.iter().all(|it| it.abs() < 2f64.powi(60));
        assert_eq!(*route == Route::BackEnd, is_in_range);
    }
}

#[test]
fn calls_outside_the_domain_are_tried_too() {
    let mut spec = complex_dft(Scalar::F32, &[64]);
    for points in [3, 5, 6, 7, 128] {
        spec.domain.failures.insert(points, (0, Failure::Wrong));
    }
    spec.domain.failures.insert(2, (0, Failure::Crashes));
    spec.domain.family = Some(Family {
        powers_of_two: false,
        least: 64,
        most: 1000,
        gaps: vec![140..=150],
    });

    let mut got = Vec::new();
    for (test_case, route) in Cases::new(0, &spec).refused(true) {
        got.push((test_case.shape.points, test_case.placement, route));
    }
    let apart = Placement::Apart(0);
    let wanted = [
        (3, apart, Route::Original),
        (5, apart, Route::Original),
        (6, apart, Route::Original),
        (128, apart, Route::Original),
        (64, Placement::Aliased, Route::Original),
        (64, Placement::Missing(0), Route::Original),
        (64, Placement::Missing(1), Route::Original),
        (192, apart, Route::Either),
    ];
    assert_eq!(got, wanted);
}
