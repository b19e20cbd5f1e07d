//! The fourth layer: the objects that will be linked, on the real back end, against the originals in them.

use crate::backend::plan::AdapterPlan;
use crate::backend::{EngineCall, Share};
use crate::harness::experiment;
use crate::harness::experiment::{Look, Outcome, Placement, TestCase};
use crate::harness::probe::{Entry, Probe};
use crate::infer;
use crate::operator::Shape;
use crate::operator::dft;
use crate::operator::samples;
use crate::spec::{Domain, Guard, Place, Role, Root, Spec, Test};
use facc_core::reason::{Failure, Reason};
use std::collections::BTreeMap;

/// The product's steps are not counted, so this only sets its limit on CPU time.
const BUDGET: u64 = 400_000_000;
/// No difference beyond this is rounding.
const MOST_ERROR: f64 = 1e-3;
/// Rounding to the nearest is as close as an integer can be.
const NEAREST: f64 = 0.55;

/// Proof that an adapter passed. Only this module can make one.
pub(crate) struct Verified {
    /// By size, the largest difference between adapter and original.
    errors: BTreeMap<usize, f64>,
}

impl Verified {
    pub fn error(&self) -> f64 {
        self.errors.values().copied().fold(0.0, f64::max)
    }

    pub fn errors(&self) -> Vec<(usize, f64)> {
        self.errors.clone().into_iter().collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Route {
    BackEnd,
    /// The back end, and of that, the target's engine.
    Engine,
    Original,
    /// A first-call check, or the state of a table, decides.
    Either,
}

/// Takes the fingerprints of the tables that the product's own objects make. Other flags of the compiler
/// may round them otherwise.
pub(crate) fn fingerprint(probe: &mut Probe, plan: &mut AdapterPlan) -> Result<(), Reason> {
    for spec in &mut plan.specs {
        let Guard::Compared(states) = &mut spec.guard else {
            continue;
        };
        let look = |span: &crate::spec::Span| {
            let mut place: Place = span.place.clone();
            if let Root::Entry { stride, .. } = place.root {
                *place.path.first_mut().unwrap_or(&mut place.offset) +=
                    stride as i64 * states.handles[1];
            }
            matches!(span.test, Test::Bytes(_)).then_some(Look::Fingerprint(place, span.bytes))
        };
        let test_cases = states.all.iter().map(|state| {
            let test_case = TestCase::new(
                Entry::Function(plan.id),
                &spec.interface,
                &spec.modes[state.mode],
                state.shape,
                0,
                BUDGET,
            );
            TestCase {
                looks: state.spans.iter().filter_map(look).collect(),
                ..test_case
            }
        });
        let outcomes = experiment::run_cases(probe, &test_cases.collect::<Vec<_>>())?;
        for (state, outcome) in states.all.iter_mut().zip(outcomes) {
            let unreadable = || {
                Reason::Verification("its tables differ when it is compiled for the program".into())
            };
            let mut looks = outcome.map_err(|_| unreadable())?.looks.into_iter();
            for span in state
                .spans
                .iter_mut()
                .filter(|span| matches!(span.test, Test::Bytes(_)))
            {
                let word = looks
                    .next()
                    .and_then(|look| look.bytes.try_into().ok())
                    .ok_or_else(unreadable)?;
                span.test = Test::Bytes(u64::from_ne_bytes(word));
            }
        }
    }
    Ok(())
}

pub(crate) fn verify(probe: &mut Probe, plan: &AdapterPlan) -> Result<Verified, Reason> {
    let mut errors = BTreeMap::new();
    for (spec, share) in plan.specs.iter().zip(&plan.shares) {
        let admitted = admitted(probe, plan, spec)?
            .into_iter()
            .flat_map(|case| engaged(spec, share, case));
        compare(probe, &spec.domain, &Vec::from_iter(admitted), &mut errors)?;
        check_precision(probe, plan, spec)?;
        // These may crash or end the program, so each has a process of its own.
        for case in refused(plan, spec)
            .into_iter()
            .filter(|case| !breaks_promise(spec, &share.engine_calls, &case.0))
        {
            compare(probe, &spec.domain, &[case], &mut errors)?;
        }
    }
    Ok(Verified { errors })
}

/// Where the original resolves weak lines beside a large offset, so must the adapter.
fn check_precision(probe: &mut Probe, plan: &AdapterPlan, spec: &Spec) -> Result<(), Reason> {
    let is_precise = |points: &&usize| **points >= 32 && spec.domain.precise.at(**points);
    let Some(&points) = spec.domain.sizes.iter().find(is_precise) else {
        return Ok(());
    };
    let noise = TestCase::new(
        Entry::Adapter(plan.id),
        &spec.interface,
        &spec.modes[0],
        spec.interface.plain(points),
        30,
        BUDGET,
    );

    // The first call may only fill a table.
    let test_cases = [noise.clone(), infer::with_offset(noise)];
    let output = experiment::run_cases(probe, &test_cases)?
        .remove(1)
        .map(|outcome| outcome.output);
    let output = output
        .map_err(|failure| Reason::Verification(format!("beside a large offset it {failure}")))?;
    if infer::offset_error(probe, &test_cases[1], &output)? >= 2.0 * infer::LEAST_ORDINARY_ERROR {
        return Err(Reason::Verification(
            "beside a large offset it is less accurate than the original".into(),
        ));
    }
    Ok(())
}

type Case<'p> = (TestCase<'p>, Route);

fn way_of<'w>(
    spec: &Spec,
    engine_calls: &'w [EngineCall],
    test_case: &TestCase,
) -> Option<&'w EngineCall> {
    engine_calls.iter().find(|way| {
        way.points == test_case.shape.points && std::ptr::eq(&spec.modes[way.mode], test_case.mode)
    })
}

fn peak(test_case: &TestCase) -> f64 {
    test_case
        .input
        .iter()
        .fold(0.0, |most, number| number.abs().max(most))
}

fn breaks_promise(spec: &Spec, engine_calls: &[EngineCall], test_case: &TestCase) -> bool {
    way_of(spec, engine_calls, test_case).is_some_and(|way| {
        way.is_promised
            && way
                .limit
                .is_some_and(|limit| peak(test_case) > limit.into())
    })
}

/// Where a call that the guard admits must go on this target. Integers are also tried as loud as the engine takes them.
fn engaged<'p>(
    spec: &Spec,
    Share {
        engine_calls,
        has_software,
        ..
    }: &Share,
    (test_case, route): Case<'p>,
) -> Vec<Case<'p>> {
    let otherwise = if *has_software {
        Route::BackEnd
    } else {
        Route::Either
    };
    match way_of(spec, engine_calls, &test_case).map(|way| way.limit) {
        _ if route != Route::BackEnd && !breaks_promise(spec, engine_calls, &test_case) => {
            vec![(test_case, route)]
        }
        None => vec![(test_case, otherwise)],
        Some(None) => vec![(test_case, Route::Engine)],
        Some(Some(limit)) => {
            // A 32-bit sample is measured by its highest bit, and a real spectrum after its gains.
            let is_inexact = limit > i16::MAX as u32 && !(limit + 1).is_power_of_two()
                || spec.interface.is_real();
            let most = f64::from(if is_inexact { limit / 2 } else { limit });
            let quiet = test_case.clone().louder((most / peak(&test_case)).min(1.0));
            let loud = (peak(&test_case) > most && !breaks_promise(spec, engine_calls, &test_case))
                .then_some((test_case, otherwise));
            loud.into_iter()
                .chain([(
                    quiet,
                    if route == Route::BackEnd {
                        Route::Engine
                    } else {
                        route
                    },
                )])
                .collect()
        }
    }
}

fn usual(spec: &Spec) -> Shape {
    let is_large = |points: &usize| points * spec.interface.plain(*points).rows >= 64;
    spec.interface.plain(
        spec.domain
            .sizes
            .iter()
            .copied()
            .find(is_large)
            .unwrap_or(spec.domain.sizes[0]),
    )
}

fn admitted<'p>(
    probe: &mut Probe,
    plan: &AdapterPlan,
    spec: &'p Spec,
) -> Result<Vec<Case<'p>>, Reason> {
    let (interface, domain, usual) = (&spec.interface, &spec.domain, usual(spec));
    let test_case = |mode: usize, shape: Shape, seed: usize| {
        TestCase::new(
            Entry::Function(plan.id),
            interface,
            &spec.modes[mode],
            shape,
            300 + seed as u64,
            BUDGET,
        )
    };
    let mut test_cases = Vec::new();
    for shape in domain
        .sizes
        .iter()
        .map(|points| interface.plain(*points))
        .chain(domain.shapes.iter().copied())
    {
        for mode in 0..spec.modes.len() {
            test_cases.push(test_case(mode, shape, mode));
            if shape.points * shape.rows <= 1024 && mode == shape.points % spec.modes.len() {
                test_cases.push(test_case(mode, shape, 0).impulse());
                test_cases.extend(domain.aliased.then(|| TestCase {
                    placement: Placement::Aliased,
                    ..test_case(mode, shape, 20)
                }));
            }
        }
    }
    if let Some(states) = spec.states() {
        test_cases.extend(
            states
                .all
                .iter()
                .filter(|state| state.shape.prepared.is_some())
                .map(|state| test_case(state.mode, state.shape, 27)),
        );
        test_cases.extend(
            (1..states.handles.len()).map(|decoys| test_case(0, Shape { decoys, ..usual }, 28)),
        );
    }
    test_cases.push(TestCase {
        placement: Placement::Apart(domain.alignment % 64),
        ..test_case(0, usual, 21)
    });
    for mode in 0..spec.modes.len() {
        test_cases.extend(infer::loudest(probe, test_case(mode, usual, 0))?);
    }
    let is_float = interface.input_scalar().is_float();
    test_cases.extend(
        [domain.range - 1, 1 - domain.range]
            .into_iter()
            .filter(|_| is_float)
            .map(|power| test_case(0, usual, 22).louder(2f64.powi(power))),
    );

    let mut cases: Vec<Case> = Vec::new();
    for test_case in test_cases {
        // The original may have to run once, to fill a table.
        let is_warm = cases.last().is_some_and(|(last, _)| {
            std::ptr::eq(last.mode, test_case.mode) && last.shape == test_case.shape
        });
        cases.extend(
            (spec.states().is_some() && spec.writes_tables && !is_warm)
                .then(|| (test_case.clone(), Route::Either)),
        );
        cases.push((test_case, Route::BackEnd));
    }
    for odd in [f64::NAN, f64::INFINITY, 2f64.powi(domain.range + 1)]
        .into_iter()
        .filter(|_| is_float)
    {
        let mut spoilt = test_case(0, usual, 23);
        let at = (usual.points | 1).min(spoilt.input.len() - 1);
        spoilt.input[at] = odd;
        let middle = if spec.states().is_some() {
            cases.len()
        } else {
            cases.len() / 2
        };
        cases.insert(middle, (spoilt, Route::Original));
    }
    Ok(cases)
}

fn refused<'p>(plan: &AdapterPlan, spec: &'p Spec) -> Vec<Case<'p>> {
    let (interface, domain, usual) = (&spec.interface, &spec.domain, usual(spec));
    let test_case = |mode: usize, shape: Shape, seed: u64| {
        TestCase::new(
            Entry::Function(plan.id),
            interface,
            &spec.modes[mode],
            shape,
            seed,
            BUDGET,
        )
    };
    let returns = |failure: &Failure| {
        matches!(
            failure,
            Failure::Wrong | Failure::Returns | Failure::Prints | Failure::Exits
        )
    };
    let failing = || {
        let all = domain.failures.iter();
        all.filter(|(points, (_, failure))| {
            !domain.is_certain && **points <= 4096 && returns(failure)
        })
    };
    let largest = domain.sizes.last().copied().unwrap_or(0);
    let beyond = failing().find(|(points, _)| **points > largest && points.is_power_of_two());
    let sizes = failing().take(3).chain(beyond);
    let mut refused: Vec<Case> = sizes
        .map(|(points, (mode, _))| {
            (
                test_case(*mode, interface.plain(*points), 24),
                Route::Original,
            )
        })
        .collect();
    let pointers = interface
        .passed()
        .filter(|(index, _)| !matches!(interface.port(*index).role, Role::Inline(_)));
    let missing = pointers
        .map(|(index, _)| Placement::Missing(index))
        .filter(|_| plan.specs.len() == 1);
    let overlap =
        (!domain.aliased && !interface.aliases().is_empty()).then_some(Placement::Aliased);
    for placement in overlap.into_iter().chain(missing) {
        refused.push((
            TestCase {
                placement,
                ..test_case(0, usual, 25)
            },
            Route::Original,
        ));
    }
    if interface.is_fixed_point() {
        let noise = test_case(0, usual, 29);
        let clipped = noise
            .input
            .iter()
            .map(|number| number.signum() * interface.input_scalar().full_scale())
            .collect();
        refused.push((noise.with(clipped), Route::Original));
    }
    // A size that was held out, to try the first-call check itself.
    let untried =
        |points: &usize| !domain.sizes.contains(points) && !domain.failures.contains_key(points);
    let family = domain
        .family
        .as_ref()
        .filter(|_| domain.failures.values().all(|(_, f)| *f != Failure::Hangs));
    let held_out = family.and_then(|family| {
        [144, 192]
            .into_iter()
            .filter(untried)
            .find(|points| family.has(*points))
    });
    refused
        .extend(held_out.map(|points| (test_case(0, interface.plain(points), 26), Route::Either)));
    refused
}

/// Runs the cases as one sequence through the originals, and as one through the adapters.
fn compare(
    probe: &mut Probe,
    domain: &Domain,
    cases: &[Case],
    errors: &mut BTreeMap<usize, f64>,
) -> Result<(), Reason> {
    let mut test_cases: Vec<TestCase> = cases
        .iter()
        .map(|(test_case, _)| test_case.clone())
        .collect();
    let wanted = experiment::run_cases(probe, &test_cases)?;
    for test_case in &mut test_cases {
        if let Entry::Function(id) = test_case.entry {
            test_case.entry = Entry::Adapter(id);
        }
    }
    let got = experiment::run_cases(probe, &test_cases)?;
    // The last bits of an engine, and of the original on the same input.
    let mut last_bits = (0.0, 0.0);
    for (((test_case, route), wanted), got) in cases.iter().zip(wanted).zip(got) {
        let (points, length) = (
            test_case.shape.points,
            test_case.interface.length(test_case.shape.points),
        );
        let fail = |what: String| Err(Reason::Verification(format!("at {length} points {what}")));
        let is_fast = got
            .as_ref()
            .is_ok_and(|outcome| outcome.observation.runs > 0);
        let is_engine = got
            .as_ref()
            .is_ok_and(|outcome| outcome.observation.engine_runs > 0);
        let fault = |outcome: &Result<Outcome, Failure>| {
            outcome
                .as_ref()
                .map_or_else(|failure| Some(*failure), |outcome| outcome.fault)
        };
        match (fault(&wanted), fault(&got), route) {
            (Some(failure), _, Route::BackEnd | Route::Engine) => {
                return fail(format!(
                    "the original, as it is compiled for the program, {failure}"
                ));
            }
            (original, Some(failure), _) if original != Some(failure) => {
                return fail(format!("it {failure}"));
            }
            (Some(failure), None, _) => return fail(format!("only the original {failure}")),
            (.., Route::BackEnd) if !is_fast => return fail("it did not use the back end".into()),
            (.., Route::Engine) if !is_engine => return fail("it did not use the engine".into()),
            (.., Route::Original) if is_fast => {
                return fail("it took a call that was not verified".into());
            }
            _ => {}
        }
        if let (true, Ok(wanted), Ok(got)) = (is_fast, wanted, got) {
            let error = samples::distance(&wanted.output, &got.output).0;
            if !(test_case.poison && test_case.interface.is_fixed_point()) {
                errors
                    .entry(length)
                    .and_modify(|worst| *worst = error.max(*worst))
                    .or_insert(error);
            }
            if test_case.interface.is_fixed_point() {
                let mut steps = |output: &[f64]| {
                    dft::last_bits(
                        probe,
                        test_case.mode.dft(),
                        &test_case.input,
                        output,
                        test_case.extent(),
                    )
                };
                let ((theirs, allowed), (ours, _)) = (steps(&wanted.output)?, steps(&got.output)?);
                if is_engine {
                    last_bits = (ours.max(last_bits.0), theirs.max(last_bits.1));
                }
                if ours > NEAREST && !is_engine || theirs > allowed {
                    return fail(format!(
                        "it is {ours:.1} steps from the true DFT, and the original {theirs:.1}"
                    ));
                }
                continue;
            }
            if error > (2.0 * domain.tolerance.at(points)).min(MOST_ERROR) {
                return fail(format!("it differs from the original by {error:.1e}"));
            }
        }
    }
    if last_bits.0 > NEAREST.max(last_bits.1) {
        Err(Reason::Coarser)
    } else {
        Ok(())
    }
}
