//! Finds the sizes, the aliasing and the alignment at which a draft holds.

use super::{Draft, Lab, plans};
use crate::config::MAX_POINTS;
use crate::experiment::{self, Placement, Shot, impulse, scaled};
use crate::reason::{Failure, Reason};
use crate::spec::{Domain, Family, Order, Tolerance};
use std::collections::BTreeMap;

/// Below this the call of a back end costs as much as the original.
const SMALLEST: usize = 8;
/// If none of these is right, only powers of two are looked at.
const SCOUTS: [usize; 9] = [12, 15, 27, 48, 49, 60, 96, 97, 100];
const COMMON: [usize; 9] = [20, 24, 30, 80, 120, 160, 240, 480, 960];
/// The sweep stops before a size that is likely to take more steps than this.
const MOST_STEPS: f64 = 8e6;
/// Where the sweep ends, if larger sizes can be checked at their first call, and if they cannot.
const LAST_CHECKABLE: usize = 16384;
const LAST: usize = 65536;

struct Sweep<'s, 'a, 'l> {
    lab: &'s mut Lab<'a, 'l>,
    draft: &'s Draft,
    plans: &'s mut plans::Samples,
    domain: Domain,
    /// The steps that each right size took.
    steps: BTreeMap<usize, u64>,
}

pub(super) fn explore(
    lab: &mut Lab,
    draft: &Draft,
    error: f64,
    range: i32,
    plans: &mut plans::Samples,
) -> Result<Domain, Reason> {
    // Recurrences lose digits in step with the size. Powers of ten keep the adapter the same on every machine.
    let per_point = 10f64.powi((4.0 * error / draft.points.max(16) as f64).log10().ceil().max(-15.0) as i32);
    let least = draft.frame.coarser().pick(1e-4, (64.0 * per_point).clamp(1e-10, 1e-4));
    let domain = Domain {
        sizes: Vec::new(),
        failures: BTreeMap::new(),
        family: None,
        aliased: !draft.frame.twins().is_empty(),
        alignment: 64,
        range,
        tolerance: Tolerance { least, per_point },
        error,
    };
    let effects = &lab.candidate.effects;
    // A trial cannot tell what became of the other members of a struct, and knows no packing.
    let is_dense = |layout: &crate::spec::Layout| layout.step <= 2 && !draft.frame.real;
    let checkable =
        !effects.prints && !effects.maybe_nonlinear && is_dense(&draft.frame.input) && is_dense(&draft.frame.output);
    let mut sweep = Sweep { lab, draft, plans, domain, steps: BTreeMap::new() };
    sweep.size(draft.points)?;
    sweep.domain.alignment = sweep.alignment()?;
    if !draft.modes[0].recipe.is_fixed() {
        sweep.all_sizes(if checkable { LAST_CHECKABLE } else { LAST / draft.frame.length(1) })?;
        sweep.domain.family = sweep.family().filter(|_| checkable && draft.second.is_some());
    }
    // Straight-line code for a few points is as fast as any back end, and a guard compares its tables on each call.
    let guarded: usize = sweep.lab.candidate.guarded.iter().map(|(_, bytes)| bytes).sum();
    let gains =
        |points: usize, steps: u64| points >= SMALLEST && (points >= 64 || steps >= 32) && guarded as u64 <= 8 * steps;
    let mut domain = sweep.domain;
    domain.sizes =
        sweep.steps.iter().filter(|(points, steps)| gains(**points, **steps)).map(|(points, _)| *points).collect();
    let least = *domain.sizes.first().ok_or(Reason::NoSizes)?;
    domain.family = domain.family.map(|family| Family { least: least.max(family.least), ..family });
    Ok(domain)
}

impl Sweep<'_, '_, '_> {
    fn all_sizes(&mut self, last: usize) -> Result<(), Reason> {
        let (mut points, mut failures) = (SMALLEST, 0);
        while points <= last && failures < 2 && self.is_affordable(points) {
            let is_right = self.size(points)?;
            failures = if is_right || points < self.draft.points { 0 } else { failures + 1 };
            points *= 2;
        }
        let mut any = false;
        for points in SCOUTS.into_iter().chain(self.draft.second) {
            any |= self.size(points)? && !points.is_power_of_two();
        }
        for points in COMMON.into_iter().filter(|_| any) {
            if self.is_affordable(points) {
                self.size(points)?;
            }
        }
        let named = self.lab.named.iter().filter_map(|length| self.draft.frame.points(*length));
        named.into_iter().try_for_each(|points| self.size(points).map(drop))
    }

    /// Goes by how the steps grew between the last two powers of two below.
    fn is_affordable(&self, points: usize) -> bool {
        let mut known = self.steps.range(..points).rev().filter(|(size, _)| size.is_power_of_two());
        let (Some((&near, &many)), Some((&far, &few))) = (known.next(), known.next()) else { return true };
        let power = (many as f64 / few as f64).ln() / (near as f64 / far as f64).ln();
        many as f64 * (points as f64 / near as f64).powf(power.max(1.0)) <= MOST_STEPS
    }

    /// Tests a size in every mode, unless that was done, and tells whether it is right.
    fn size(&mut self, points: usize) -> Result<bool, Reason> {
        let can_order = |order: Order| order == Order::Natural || points.is_power_of_two();
        let can_say = |mode: &crate::spec::Mode| {
            mode.recipe.can_say(points) && can_order(mode.transform.input) && can_order(mode.transform.output)
        };
        if (self.draft.frame.real && points < super::real::FEWEST_POINTS)
            || self.steps.contains_key(&points)
            || self.domain.failures.contains_key(&points)
            || !self.draft.modes.iter().all(can_say)
        {
            return Ok(self.steps.contains_key(&points));
        }
        let mut fewest = u64::MAX;
        for mode in 0..self.draft.modes.len() {
            match self.test(mode, points, Placement::Apart(0))? {
                Ok(steps) => fewest = fewest.min(steps),
                Err(failure) => {
                    self.domain.failures.insert(points, (mode, failure));
                    return Ok(false);
                }
            }
            self.domain.aliased = self.domain.aliased && self.test(mode, points, Placement::Aliased)?.is_ok();
        }
        self.steps.insert(points, fewest);
        Ok(true)
    }

    /// Gives the steps of a call that builds no table.
    fn test(&mut self, index: usize, points: usize, placement: Placement) -> Result<Result<u64, Failure>, Reason> {
        let (draft, range) = (self.draft, self.domain.range);
        let shot = |input| Shot { placement, ..self.lab.shot(draft, &draft.modes[index], input) };
        let signal = experiment::signal(&draft.frame, points, 100);
        let extremes = [range - 1, -range].into_iter().filter(|_| self.lab.candidate.effects.maybe_nonlinear);
        let mut shots: Vec<Shot> = extremes.map(|power| shot(scaled(&signal, 2f64.powi(power)))).collect();
        shots.insert(0, shot(signal));
        if placement != Placement::Aliased {
            shots.push(Shot { poison: true, ..shot(impulse(draft.frame.input.count.at(points))) });
        }
        let measured = match self.lab.measure(&shots)? {
            Ok(measured) => measured,
            Err(failure) => return Ok(Err(failure)),
        };
        self.plans.add(index, points, &measured[0].0.plan);
        Ok(match measured.iter().map(|(_, error)| *error).fold(0.0, f64::max) {
            error if error <= self.domain.tolerance.at(points) => {
                Ok(measured.iter().map(|(reading, _)| reading.observation.steps).min().unwrap_or(0))
            }
            error if error <= 0.03 => Err(Failure::Inexact),
            _ => Err(Failure::Wrong),
        })
    }

    /// Code with vector loads may crash on arrays that are aligned only as their type asks.
    fn alignment(&mut self) -> Result<usize, Reason> {
        let parameters = &self.lab.candidate.callee.signature.parameters;
        let arrays = self.draft.frame.arrays.iter().filter_map(|array| parameters[array.parameter?].kind.pointee());
        let mut alignment = arrays.map(|pointee| pointee.align).max().unwrap_or(1).max(4);
        for mode in 0..self.draft.modes.len() {
            while alignment < 64 && self.test(mode, self.draft.points, Placement::Apart(alignment))?.is_err() {
                alignment *= 2;
            }
        }
        Ok(alignment)
    }

    /// A trial runs the original on buffers of its own, so it is kept from sizes like those that overran.
    fn family(&self) -> Option<Family> {
        let (sizes, failures) = (&self.steps, &self.domain.failures);
        let largest = *sizes.keys().rfind(|points| points.is_power_of_two()).or(sizes.keys().last())?;
        let limit =
            failures.keys().find(|points| points.is_power_of_two() && largest.is_power_of_two() && **points > largest);
        let overran = |(points, (_, failure)): (&usize, &(usize, Failure))| {
            !points.is_power_of_two() && matches!(failure, Failure::Crashes | Failure::Strays)
        };
        let irregular = sizes.keys().any(|points| !points.is_power_of_two());
        let powers_of_two = !irregular || failures.iter().filter(|(points, _)| **points < largest).any(overran);
        let most = if limit.is_some() { largest } else { MAX_POINTS };
        let least = if powers_of_two { largest + 1 } else { 16 };
        (least <= most).then_some(Family { powers_of_two, least, most })
    }
}
