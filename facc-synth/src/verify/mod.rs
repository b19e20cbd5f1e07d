//! The fourth layer: the objects that will be linked, on the real back end, against the originals in them.

use crate::backend::plan::Plan;
use crate::backend::{Share, Way};
use crate::harness::experiment;
use crate::harness::experiment::{Look, Placement, Reading, Shot};
use crate::harness::probe::{Entry, Probe};
use crate::infer;
use crate::spec::{Domain, Guard, Place, Role, Root, Shape, Spec, Test};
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
pub(crate) fn fingerprint(probe: &mut Probe, plan: &mut Plan) -> Result<(), Reason> {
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
        let shots = states.all.iter().map(|state| {
            let shot = Shot::new(
                Entry::Function(plan.id),
                &spec.frame,
                &spec.modes[state.mode],
                state.shape,
                0,
                BUDGET,
            );
            Shot {
                looks: state.spans.iter().filter_map(look).collect(),
                ..shot
            }
        });
        let readings = experiment::fire(probe, &shots.collect::<Vec<_>>())?;
        for (state, reading) in states.all.iter_mut().zip(readings) {
            let unreadable = || {
                Reason::Verification("its tables differ when it is compiled for the program".into())
            };
            let mut looks = reading.map_err(|_| unreadable())?.looks.into_iter();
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

pub(crate) fn verify(probe: &mut Probe, plan: &Plan) -> Result<Verified, Reason> {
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
            .filter(|case| !breaks_promise(spec, &share.ways, &case.0))
        {
            compare(probe, &spec.domain, &[case], &mut errors)?;
        }
    }
    Ok(Verified { errors })
}

/// Where the original resolves weak lines beside a large offset, so must the adapter.
fn check_precision(probe: &mut Probe, plan: &Plan, spec: &Spec) -> Result<(), Reason> {
    let is_precise = |points: &&usize| **points >= 32 && spec.domain.precise.at(**points);
    let Some(&points) = spec.domain.sizes.iter().find(is_precise) else {
        return Ok(());
    };
    let noise = Shot::new(
        Entry::Adapter(plan.id),
        &spec.frame,
        &spec.modes[0],
        spec.frame.plain(points),
        30,
        BUDGET,
    );

    // The first call may only fill a table.
    let shots = [noise.clone(), infer::with_offset(noise)];
    let output = experiment::fire(probe, &shots)?
        .remove(1)
        .map(|reading| reading.output);
    let output = output
        .map_err(|failure| Reason::Verification(format!("beside a large offset it {failure}")))?;
    if infer::offset_error(probe, &shots[1], &output)? >= 2.0 * infer::LEAST_ORDINARY_ERROR {
        return Err(Reason::Verification(
            "beside a large offset it is less accurate than the original".into(),
        ));
    }
    Ok(())
}

type Case<'p> = (Shot<'p>, Route);

fn way_of<'w>(spec: &Spec, ways: &'w [Way], shot: &Shot) -> Option<&'w Way> {
    ways.iter().find(|way| {
        way.points == shot.shape.points && std::ptr::eq(&spec.modes[way.mode], shot.mode)
    })
}

fn peak(shot: &Shot) -> f64 {
    shot.input
        .iter()
        .fold(0.0, |most, number| number.abs().max(most))
}

fn breaks_promise(spec: &Spec, ways: &[Way], shot: &Shot) -> bool {
    way_of(spec, ways, shot).is_some_and(|way| {
        way.is_promised && way.limit.is_some_and(|limit| peak(shot) > limit.into())
    })
}

/// Where a call that the guard admits must go on this target. Integers are also tried as loud as the engine takes them.
fn engaged<'p>(
    spec: &Spec,
    Share {
        ways, has_software, ..
    }: &Share,
    (shot, route): Case<'p>,
) -> Vec<Case<'p>> {
    let otherwise = if *has_software {
        Route::BackEnd
    } else {
        Route::Either
    };
    match way_of(spec, ways, &shot).map(|way| way.limit) {
        _ if route != Route::BackEnd && !breaks_promise(spec, ways, &shot) => vec![(shot, route)],
        None => vec![(shot, otherwise)],
        Some(None) => vec![(shot, Route::Engine)],
        Some(Some(limit)) => {
            // A 32-bit sample is measured by its highest bit, and a real spectrum after its gains.
            let is_inexact =
                limit > i16::MAX as u32 && !(limit + 1).is_power_of_two() || spec.frame.is_real();
            let most = f64::from(if is_inexact { limit / 2 } else { limit });
            let quiet = shot.clone().louder((most / peak(&shot)).min(1.0));
            let loud = (peak(&shot) > most && !breaks_promise(spec, ways, &shot))
                .then_some((shot, otherwise));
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
    let is_large = |points: &usize| points * spec.frame.plain(*points).rows >= 64;
    spec.frame.plain(
        spec.domain
            .sizes
            .iter()
            .copied()
            .find(is_large)
            .unwrap_or(spec.domain.sizes[0]),
    )
}

fn admitted<'p>(probe: &mut Probe, plan: &Plan, spec: &'p Spec) -> Result<Vec<Case<'p>>, Reason> {
    let (frame, domain, usual) = (&spec.frame, &spec.domain, usual(spec));
    let shot = |mode: usize, shape: Shape, seed: usize| {
        Shot::new(
            Entry::Function(plan.id),
            frame,
            &spec.modes[mode],
            shape,
            300 + seed as u64,
            BUDGET,
        )
    };
    let mut shots = Vec::new();
    for shape in domain
        .sizes
        .iter()
        .map(|points| frame.plain(*points))
        .chain(domain.shapes.iter().copied())
    {
        for mode in 0..spec.modes.len() {
            shots.push(shot(mode, shape, mode));
            if shape.points * shape.rows <= 1024 && mode == shape.points % spec.modes.len() {
                shots.push(shot(mode, shape, 0).impulse());
                shots.extend(domain.aliased.then(|| Shot {
                    placement: Placement::Aliased,
                    ..shot(mode, shape, 20)
                }));
            }
        }
    }
    if let Some(states) = spec.states() {
        shots.extend(
            states
                .all
                .iter()
                .filter(|state| state.shape.prepared.is_some())
                .map(|state| shot(state.mode, state.shape, 27)),
        );
        shots
            .extend((1..states.handles.len()).map(|decoys| shot(0, Shape { decoys, ..usual }, 28)));
    }
    shots.push(Shot {
        placement: Placement::Apart(domain.alignment % 64),
        ..shot(0, usual, 21)
    });
    for mode in 0..spec.modes.len() {
        shots.extend(infer::loudest(probe, shot(mode, usual, 0))?);
    }
    let is_float = frame.scalar(&frame.input).is_float();
    shots.extend(
        [domain.range - 1, 1 - domain.range]
            .into_iter()
            .filter(|_| is_float)
            .map(|power| shot(0, usual, 22).louder(2f64.powi(power))),
    );

    let mut cases: Vec<Case> = Vec::new();
    for shot in shots {
        // The original may have to run once, to fill a table.
        let is_warm = cases.last().is_some_and(|(last, _)| {
            std::ptr::eq(last.mode, shot.mode) && last.shape == shot.shape
        });
        cases.extend(
            (spec.states().is_some() && spec.writes_tables && !is_warm)
                .then(|| (shot.clone(), Route::Either)),
        );
        cases.push((shot, Route::BackEnd));
    }
    for odd in [f64::NAN, f64::INFINITY, 2f64.powi(domain.range + 1)]
        .into_iter()
        .filter(|_| is_float)
    {
        let mut spoilt = shot(0, usual, 23);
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

fn refused<'p>(plan: &Plan, spec: &'p Spec) -> Vec<Case<'p>> {
    let (frame, domain, usual) = (&spec.frame, &spec.domain, usual(spec));
    let shot = |mode: usize, shape: Shape, seed: u64| {
        Shot::new(
            Entry::Function(plan.id),
            frame,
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
        .map(|(points, (mode, _))| (shot(*mode, frame.plain(*points), 24), Route::Original))
        .collect();
    let pointers = frame
        .passed()
        .filter(|(index, _)| !matches!(frame.port(*index).role, Role::Inline(_)));
    let missing = pointers
        .map(|(index, _)| Placement::Missing(index))
        .filter(|_| plan.specs.len() == 1);
    let overlap = (!domain.aliased && !frame.twins().is_empty()).then_some(Placement::Aliased);
    for placement in overlap.into_iter().chain(missing) {
        refused.push((
            Shot {
                placement,
                ..shot(0, usual, 25)
            },
            Route::Original,
        ));
    }
    if frame.is_fixed_point() {
        let noise = shot(0, usual, 29);
        let clipped = noise
            .input
            .iter()
            .map(|number| number.signum() * frame.scalar(&frame.input).full_scale())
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
    refused.extend(held_out.map(|points| (shot(0, frame.plain(points), 26), Route::Either)));
    refused
}

/// Runs the cases as one sequence through the originals, and as one through the adapters.
fn compare(
    probe: &mut Probe,
    domain: &Domain,
    cases: &[Case],
    errors: &mut BTreeMap<usize, f64>,
) -> Result<(), Reason> {
    let mut shots: Vec<Shot> = cases.iter().map(|(shot, _)| shot.clone()).collect();
    let wanted = experiment::fire(probe, &shots)?;
    for shot in &mut shots {
        if let Entry::Function(id) = shot.entry {
            shot.entry = Entry::Adapter(id);
        }
    }
    let got = experiment::fire(probe, &shots)?;
    // The last bits of an engine, and of the original on the same input.
    let mut last_bits = (0.0, 0.0);
    for (((shot, route), wanted), got) in cases.iter().zip(wanted).zip(got) {
        let (points, length) = (shot.shape.points, shot.frame.length(shot.shape.points));
        let fail = |what: String| Err(Reason::Verification(format!("at {length} points {what}")));
        let is_fast = got
            .as_ref()
            .is_ok_and(|reading| reading.observation.runs > 0);
        let is_engine = got
            .as_ref()
            .is_ok_and(|reading| reading.observation.engine_runs > 0);
        let fault = |reading: &Result<Reading, Failure>| {
            reading
                .as_ref()
                .map_or_else(|failure| Some(*failure), |reading| reading.fault)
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
            let error = experiment::distance(&wanted.output, &got.output).0;
            if !(shot.poison && shot.frame.is_fixed_point()) {
                errors
                    .entry(length)
                    .and_modify(|worst| *worst = error.max(*worst))
                    .or_insert(error);
            }
            if shot.frame.is_fixed_point() {
                let mut steps = |output: &[f64]| {
                    experiment::last_bits(
                        probe,
                        &shot.mode.transform,
                        &shot.input,
                        output,
                        shot.extent(),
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
