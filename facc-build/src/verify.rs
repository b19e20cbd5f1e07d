//! The fourth layer: the objects that will be linked, on the real back end, against the originals in them.

use crate::experiment::{self, Placement, Reading, Shot, impulse, scaled};
use crate::plan::Plan;
use crate::probe::{Entry, Probe};
use crate::reason::{Failure, Reason};
use crate::spec::Domain;

/// The product's steps are not counted, so this only sets its limit on CPU time.
const BUDGET: u64 = 400_000_000;
/// No difference beyond this is rounding.
const MOST_ERROR: f64 = 1e-3;

/// Proof that an adapter passed. Only this module can make one.
pub(crate) struct Verified {
    error: f64,
}

impl Verified {
    /// The largest difference between adapter and original.
    pub fn error(&self) -> f64 {
        self.error
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Route {
    BackEnd,
    Original,
    /// A first-call check decides.
    Either,
}

pub(crate) fn verify(probe: &mut Probe, plan: &Plan) -> Result<Verified, Reason> {
    let (admitted, refused) = cases(plan);
    let mut error = compare(probe, &plan.spec.domain, &admitted)?;
    // These may crash or end the program, so each has a process of its own.
    for case in refused {
        error = error.max(compare(probe, &plan.spec.domain, &[case])?);
    }
    Ok(Verified { error })
}

type Case<'p> = (Shot<'p>, Route);

fn cases<'p>(plan: &'p Plan) -> (Vec<Case<'p>>, Vec<Case<'p>>) {
    let (spec, domain) = (&plan.spec, &plan.spec.domain);
    let signal = |points: usize, seed: usize| experiment::signal(&spec.frame, points, 300 + seed as u64);
    let shot = |mode: usize, input| Shot::new(Entry::Function(plan.id), &spec.frame, &spec.modes[mode], input, BUDGET);
    let usual = domain.sizes.iter().copied().find(|points| *points >= 64).unwrap_or(domain.sizes[0]);
    let mut admitted = Vec::new();
    for &points in &domain.sizes {
        admitted.extend((0..spec.modes.len()).map(|mode| shot(mode, signal(points, mode))));
        if points <= 1024 {
            admitted.push(Shot {
                poison: true,
                ..shot(points % spec.modes.len(), impulse(spec.frame.input.count.at(points)))
            });
            admitted
                .extend(domain.aliased.then(|| Shot { placement: Placement::Aliased, ..shot(0, signal(points, 20)) }));
        }
    }
    admitted.push(Shot { placement: Placement::Apart(domain.alignment % 64), ..shot(0, signal(usual, 21)) });
    admitted.extend(
        [domain.range - 1, 1 - domain.range].map(|power| shot(0, scaled(&signal(usual, 22), 2f64.powi(power)))),
    );
    let mut admitted: Vec<Case> = admitted.into_iter().map(|shot| (shot, Route::BackEnd)).collect();
    for odd in [f64::NAN, f64::INFINITY, 2f64.powi(domain.range + 1)] {
        let mut input = signal(usual, 23);
        input[usual / 3][1] = odd;
        admitted.insert(admitted.len() / 2, (shot(0, input), Route::Original));
    }

    let returns =
        |failure: &Failure| matches!(failure, Failure::Wrong | Failure::Returns | Failure::Prints | Failure::Exits);
    let failing = domain.failures.iter().filter(|(points, (_, failure))| **points <= 1024 && returns(failure)).take(3);
    let mut refused: Vec<Case> =
        failing.map(|(points, (mode, _))| (shot(*mode, signal(*points, 24)), Route::Original)).collect();
    let last = spec.frame.arrays.iter().rposition(|array| array.parameter.is_some()).unwrap_or(0);
    let overlap = (!domain.aliased && !spec.frame.twins().is_empty()).then_some(Placement::Aliased);
    for placement in overlap.into_iter().chain([Placement::Missing(last)]) {
        refused.push((Shot { placement, ..shot(0, signal(usual, 25)) }, Route::Original));
    }
    // A size that was held out, to try the first-call check itself.
    let untried = |points: &usize| !domain.sizes.contains(points) && !domain.failures.contains_key(points);
    let family = domain
        .family
        .filter(|family| !family.powers_of_two && domain.failures.values().all(|(_, f)| *f != Failure::Hangs));
    let held_out = family
        .and_then(|family| [144, 192].into_iter().filter(untried).find(|n| (family.least..=family.most).contains(n)));
    refused.extend(held_out.map(|points| (shot(0, signal(points, 26)), Route::Either)));
    (admitted, refused)
}

/// Runs the cases as one sequence through the originals, and as one through the adapters.
fn compare(probe: &mut Probe, domain: &Domain, cases: &[Case]) -> Result<f64, Reason> {
    let mut shots: Vec<Shot> = cases.iter().map(|(shot, _)| shot.clone()).collect();
    let wanted = experiment::fire(probe, &shots)?;
    for shot in &mut shots {
        if let Entry::Function(id) = shot.entry {
            shot.entry = Entry::Adapter(id);
        }
    }
    let got = experiment::fire(probe, &shots)?;
    let mut worst = 0.0;
    for (((shot, route), wanted), got) in cases.iter().zip(wanted).zip(got) {
        let (points, length) = (shot.points(), shot.frame.length(shot.points()));
        let fail = |what: String| Err(Reason::Verification(format!("at {length} points {what}")));
        let is_fast = got.as_ref().is_ok_and(|reading| reading.observation.runs > 0);
        let fault = |reading: &Result<Reading, Failure>| {
            reading.as_ref().map_or_else(|failure| Some(*failure), |reading| reading.fault)
        };
        match (fault(&wanted), fault(&got), route) {
            (Some(failure), _, Route::BackEnd) => {
                return fail(format!("the original, as it is compiled for the program, {failure}"));
            }
            (original, Some(failure), _) if original != Some(failure) => return fail(format!("it {failure}")),
            (Some(failure), None, _) => return fail(format!("only the original {failure}")),
            (.., Route::BackEnd) if !is_fast => return fail("it did not use the back end".into()),
            (.., Route::Original) if is_fast => return fail("it took a call that was not verified".into()),
            _ => {}
        }
        if let (true, Ok(wanted), Ok(got)) = (is_fast, wanted, got) {
            let error = experiment::distance(&wanted.output, &got.output).0;
            if error > (2.0 * domain.tolerance.at(points)).min(MOST_ERROR) {
                return fail(format!("it differs from the original by {error:.1e}"));
            }
            worst = error.max(worst);
        }
    }
    Ok(worst)
}
