//! Finds the sizes, the aliasing and the alignment at which a draft holds.

use super::{Hypothesis, Inference, headroom, order, shapes, window};
use crate::harness::experiment::{Placement, TestCase};
use crate::operator::ROUNDING;
use crate::operator::Shape;
use crate::operator::dft::Order;
use crate::spec::{Domain, Family, Mode, Precise, Role, Rows, Signal, Tolerance};
use facc_core::config::MAX_POINTS;
use facc_core::reason::{Failure, Reason};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

/// Below this the call of a back end costs as much as the original.
const SMALLEST: usize = 8;
/// If none of these is right, only powers of two are looked at.
const SCOUTS: [usize; 9] = [12, 15, 27, 48, 49, 60, 96, 97, 100];
const COMMON: [usize; 9] = [20, 24, 30, 80, 120, 160, 240, 480, 960];
/// In place of those, and of the powers of two, for real transforms of odd length.
const ODD: [usize; 12] = [21, 25, 27, 45, 49, 75, 81, 97, 105, 125, 243, 375];
/// The sweep stops before a size that is likely to take more steps than this.
const MOST_STEPS: f64 = 8e6;
/// Where the sweep ends, if larger sizes can be checked at their first call, and if they cannot.
const LAST_CHECKABLE: usize = 16384;
const LAST: usize = 65536;

/// No member is tried of any further class of sizes.
const MOST_CLASSES: usize = 32;

/// The most points of a shape with several rows that is tried at build time.
const MOST_CELLS: usize = 65536;

/// The fewest steps that a mode takes, or a mode that fails.
type SizeResult = Result<u64, (usize, Failure)>;

struct Sweep<'s, 'a, 'l> {
    inference: &'s mut Inference<'a, 'l>,
    hypothesis: &'s mut Hypothesis,
    domain: Domain,
    /// The steps that each right size took.
    steps: BTreeMap<usize, u64>,
}

/// `checkable` tells whether sizes can be left to the first-call check. The domain has that check's family either way.
/// Each of the `cuts` starts a class of sizes, of which the family has only those with a verified member.
pub(super) fn explore(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    error: f64,
    range: i32,
    checkable: bool,
    cuts: &BTreeSet<usize>,
) -> Result<Domain, Reason> {
    // Recurrences lose digits in step with the size. Powers of ten keep the adapter the same on every machine.
    let per_point = 10f64.powi(
        (4.0 * error / hypothesis.points.max(16) as f64)
            .log10()
            .ceil()
            .max(-15.0) as i32,
    );
    let least = hypothesis
        .interface
        .coarser()
        .pick(ROUNDING, (64.0 * per_point).clamp(1e-10, ROUNDING));
    let domain = Domain {
        sizes: Vec::new(),
        effort: BTreeMap::new(),
        shapes: Vec::new(),
        trials: checkable,
        failures: BTreeMap::new(),
        family: None,
        is_certain: false,
        aliased: !hypothesis.interface.aliases().is_empty(),
        alignment: 64,
        range,
        tolerance: if hypothesis.interface.is_fixed_point() {
            Tolerance {
                least: ROUNDING,
                per_point: 0.0,
            }
        } else {
            Tolerance { least, per_point }
        },
        precise: Precise::Never,
        is_precise_elsewhere: false,
        error,
    };
    let last = match hypothesis.interface.rows {
        Rows::Grid { square: true } => MOST_CELLS.isqrt(),
        _ if hypothesis
            .modes
            .iter()
            .any(|mode| mode.dft().has_order(Order::Listed)) =>
        {
            order::MOST_POINTS
        }
        _ if hypothesis
            .modes
            .iter()
            .any(|mode| mode.dft().window().is_some()) =>
        {
            window::MOST_POINTS / hypothesis.interface.signal.length().per_point
        }
        // Tracing takes as long again.
        _ if hypothesis.interface.is_fixed_point()
            || !(inference.candidate.roots.is_empty() || inference.trust.sealed) =>
        {
            LAST_CHECKABLE
        }
        _ => {
            (if checkable { LAST_CHECKABLE } else { LAST })
                / hypothesis.interface.signal.length().per_point
        }
    };
    let last = inference
        .longest_on_board
        .map_or(last, |longest| last.min(longest));
    let (points, mut sweep) = (
        hypothesis.points,
        Sweep {
            inference,
            hypothesis,
            domain,
            steps: BTreeMap::new(),
        },
    );
    sweep.size(points)?;
    sweep.domain.alignment = sweep.alignment()?;
    if !sweep.hypothesis.modes[0].recipe.is_fixed() {
        sweep.all_sizes(last)?;
        let gaps = sweep.unverified_classes(cuts)?;
        let family = sweep
            .family(&gaps)
            .filter(|_| sweep.hypothesis.second.is_some());
        sweep.domain.family = family.and_then(|family| without(family, gaps));
    }
    let (gaining, losing): (Vec<usize>, Vec<usize>) = sweep.steps.keys().partition(|points| {
        super::profitability::gains(
            sweep.inference,
            sweep.hypothesis,
            **points,
            sweep.steps[points],
        )
    });
    let least = *gaining.first().ok_or(Reason::NoSizes)?;
    let least = losing.last().map_or(least, |losing| least.max(losing + 1));
    let family = sweep.domain.family.take().map(|family| Family {
        least: least.max(family.least),
        ..family
    });
    let effort = sweep
        .steps
        .iter()
        .map(|(points, steps)| {
            (
                *points,
                super::profitability::effort(sweep.inference, *steps),
            )
        })
        .collect();
    Ok(Domain {
        sizes: gaining,
        effort,
        family,
        ..sweep.domain
    })
}

/// What is left of a family, if anything is.
fn without(mut family: Family, gaps: Vec<RangeInclusive<usize>>) -> Option<Family> {
    for gap in gaps.into_iter().rev() {
        let has_member = !family.powers_of_two || gap.start().next_power_of_two() <= *gap.end();
        if *gap.end() >= family.most {
            family.most = family.most.min(gap.start() - 1);
        } else if has_member && *gap.end() >= family.least {
            family.gaps.insert(0, gap);
        }
    }
    (family.least <= family.most).then_some(family)
}

/// Adds the shapes with strides and rows that are right. Where the first-call check takes the rest, a few are enough.
pub(super) fn add_shapes(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    domain: Domain,
) -> Result<Domain, Reason> {
    // The guard does not look for NaN between the samples.
    if inference.candidate.effects.tests_nan {
        return Ok(domain);
    }
    let (interface, mode) = (&hypothesis.interface, &hypothesis.modes[0]);
    let (counts, sizes): (&[usize], Vec<usize>) = match (domain.trials, interface.is_grid()) {
        (true, _) => (
            &[2, 8],
            domain
                .sizes
                .iter()
                .copied()
                .filter(|points| *points >= 32)
                .take(1)
                .collect(),
        ),
        (false, true) => (
            &[4, 8, 16, 32, 64, 128, 256],
            domain
                .sizes
                .iter()
                .copied()
                .filter(|n| n.is_power_of_two() && *n <= 256)
                .collect(),
        ),
        (false, false) => (
            &[1, 2, 4],
            domain
                .sizes
                .iter()
                .copied()
                .filter(|points| *points <= 4096)
                .collect(),
        ),
    };
    let strides: &[usize] = if domain.trials { &[1, 3] } else { &[1, 2] };
    let mut all = Vec::new();
    for (&points, &rows) in sizes
        .iter()
        .flat_map(|points| counts.iter().map(move |rows| (points, rows)))
    {
        let variants = strides
            .iter()
            .map(|stride| shapes::variant(interface, mode, points, rows, *stride));
        all.extend(variants.filter(|shape| {
            *shape != interface.plain(points) && points * shape.rows <= MOST_CELLS
        }));
    }
    all.sort();
    all.dedup();
    let mut sweep = Sweep {
        inference,
        hypothesis,
        domain,
        steps: BTreeMap::new(),
    };
    for shape in all {
        if sweep.shape(shape)?.is_some_and(|tested| tested.is_ok()) {
            sweep.domain.shapes.push(shape);
        }
    }
    Ok(sweep.domain)
}

impl Sweep<'_, '_, '_> {
    fn all_sizes(&mut self, last: usize) -> Result<(), Reason> {
        let is_odd = self.hypothesis.interface.signal == Signal::OddReal;
        if let Some(only) = self.inference.region().and_then(|region| region.size) {
            let told = self.hypothesis.modes[0]
                .recipe
                .lengths(self.inference.candidate.callee.id)
                .last();
            let points = told.and_then(|(.., encoding)| encoding.decode(only as i64));
            let is_right = points.map(|points| self.size(points)).transpose()?;
            return if is_right == Some(true) {
                Ok(())
            } else {
                Err(Reason::NoSizes)
            };
        }
        let (mut points, mut failures) = (SMALLEST, 0);
        while !is_odd && points <= last && failures < 2 && self.is_affordable(points) {
            let is_right = self.size(points)?;
            failures = if is_right || points < self.hypothesis.points {
                0
            } else {
                failures + 1
            };
            points *= 2;
        }
        let (scouts, mut any) = (
            if is_odd {
                ODD.map(|length| length / 2).to_vec()
            } else {
                SCOUTS.to_vec()
            },
            false,
        );
        for points in scouts.into_iter().chain(self.hypothesis.second) {
            any |= self.size(points)? && !points.is_power_of_two();
        }
        for points in COMMON
            .into_iter()
            .filter(|points| any && !is_odd && *points <= last)
        {
            if self.is_affordable(points) {
                self.size(points)?;
            }
        }
        let named: Vec<usize> = self
            .inference
            .named
            .iter()
            .filter_map(|length| self.hypothesis.interface.points(*length))
            .collect();
        named
            .into_iter()
            .try_for_each(|points| self.size(points).map(drop))
    }

    /// Tries a member of each class of sizes that has no right one yet, and gives those that still have none.
    fn unverified_classes(
        &mut self,
        cuts: &BTreeSet<usize>,
    ) -> Result<Vec<RangeInclusive<usize>>, Reason> {
        let starts: Vec<usize> = [SMALLEST]
            .into_iter()
            .chain(cuts.range(SMALLEST + 1..).copied())
            .collect();
        let ends = starts
            .iter()
            .skip(1)
            .map(|next| next - 1)
            .chain([MAX_POINTS]);

        let mut gaps = Vec::new();
        for (index, (&start, end)) in starts.iter().zip(ends).enumerate() {
            let was_tried = self.steps.range(start..=end).count()
                + self.domain.failures.range(start..=end).count()
                > 0;
            let member = Some(start.next_power_of_two())
                .filter(|power| *power <= end)
                .unwrap_or(start);
            if !was_tried
                && index < MOST_CLASSES
                && member <= 2 * LAST
                && self.is_affordable(member)
            {
                self.size(member)?;
            }
            if self.steps.range(start..=end).next().is_none() {
                gaps.push(start..=end);
            }
        }
        Ok(gaps)
    }

    /// Goes by how the steps grew between the last two powers of two below.
    fn is_affordable(&self, points: usize) -> bool {
        let mut known = self
            .steps
            .range(..points)
            .rev()
            .filter(|(size, _)| size.is_power_of_two());
        let (Some((&near, &many)), Some((&far, &few))) = (known.next(), known.next()) else {
            return true;
        };
        let power = (many as f64 / few as f64).ln() / (near as f64 / far as f64).ln();
        many as f64 * (points as f64 / near as f64).powf(power.max(1.0)) <= MOST_STEPS
    }

    /// Tests a size, unless that was done, and tells whether it is right.
    fn size(&mut self, points: usize) -> Result<bool, Reason> {
        if !self.steps.contains_key(&points) && !self.domain.failures.contains_key(&points) {
            match self.shape(self.hypothesis.interface.plain(points))? {
                Some(Ok(steps)) => drop(self.steps.insert(points, steps)),
                Some(Err(failure)) => drop(self.domain.failures.insert(points, failure)),
                None => {}
            }
        }
        Ok(self.steps.contains_key(&points))
    }

    /// Tests a shape in every mode, if it can be asked for.
    fn shape(&mut self, shape: Shape) -> Result<Option<SizeResult>, Reason> {
        let interface = &self.hypothesis.interface;
        let can_say = |mode: &Mode| {
            mode.recipe.can_say(&shape)
                && (!mode.dft().kind().is_halved() || shape.points.is_multiple_of(2))
                && (!mode.dft().has_order(Order::BitReversed)
                    || interface.total(&shape).is_power_of_two())
                && (!mode.dft().has_order(Order::Listed) || shape.points <= order::MOST_POINTS)
        };
        let has_room = |(index, array): (usize, &crate::spec::Array)| {
            let port = interface.port(index);
            !matches!(port.role, Role::Inline(_))
                || interface.reach(index, &shape) * array.scalar.bytes() <= port.slot.kind.bytes()
        };
        let is_tiny = shape.points
            < if interface.signal == Signal::Complex
                && self.hypothesis.modes[0].dft().relative.is_none()
            {
                2
            } else {
                super::real::FEWEST_POINTS
            };
        if is_tiny
            || !self.hypothesis.modes.iter().all(can_say)
            || !interface.passed().all(has_room)
            || shape.points * shape.rows > MAX_POINTS
        {
            return Ok(None);
        }
        let mut fewest = u64::MAX;
        for mode in 0..self.hypothesis.modes.len() {
            let tested = match self
                .inference
                .learn_tables(self.hypothesis, mode, shape.points)?
            {
                Ok(()) => self.test(mode, shape, Placement::Apart(0))?,
                Err(failure) => Err(failure),
            };
            match tested {
                Ok(steps) => fewest = fewest.min(steps),
                Err(failure) => return Ok(Some(Err((mode, failure)))),
            }
            self.domain.aliased =
                self.domain.aliased && self.test(mode, shape, Placement::Aliased)?.is_ok();
        }
        Ok(Some(Ok(fewest)))
    }

    /// Gives the steps of a call that builds no table.
    fn test(
        &mut self,
        index: usize,
        shape: Shape,
        placement: Placement,
    ) -> Result<Result<u64, Failure>, Reason> {
        let (hypothesis, range, candidate) = (
            &*self.hypothesis,
            self.domain.range,
            self.inference.candidate,
        );
        let noise = TestCase {
            placement,
            ..self
                .inference
                .test_case(hypothesis, &hypothesis.modes[index], shape, 100)
        };
        let mut test_cases = vec![noise.clone()];
        if candidate.effects.maybe_nonlinear && hypothesis.interface.input_scalar().is_float() {
            test_cases
                .extend([range - 1, -range].map(|power| noise.clone().louder(2f64.powi(power))));
        } else if candidate.writes_context() {
            // The first call may fill a table, and the second use it.
            test_cases.push(noise.clone());
        }
        if placement != Placement::Aliased {
            test_cases.extend(headroom::loudest(self.inference.probe, noise.clone())?);
            test_cases.push(noise.impulse());
        }
        let measured = match self.inference.measure(&test_cases)? {
            Ok(measured) => measured,
            Err(failure) => return Ok(Err(failure)),
        };
        Ok(
            match measured.iter().map(|(_, error)| *error).fold(0.0, f64::max) {
                error if error <= self.domain.tolerance.at(shape.points) => Ok(measured
                    .iter()
                    .map(|(outcome, _)| outcome.observation.steps)
                    .min()
                    .unwrap_or(0)),
                error if error <= 0.03 => Err(Failure::Inexact),
                _ => Err(Failure::Wrong),
            },
        )
    }

    /// Code with vector loads may crash on arrays that are aligned only as their type asks, or take another way.
    fn alignment(&mut self) -> Result<usize, Reason> {
        let interface = &self.hypothesis.interface;
        let of = |(index, array): (usize, &crate::spec::Array)| {
            let pointee = interface
                .port(index)
                .slot
                .kind
                .pointee()
                .filter(|_| !interface.is_pointed(index));
            let asked = self.inference.candidate.effects.inputs[array.port].alignment as usize;
            pointee
                .map_or(0, |pointee| pointee.align.max(asked))
                .max(array.scalar.bytes())
        };
        let (mut alignment, shape) = (
            interface.passed().map(of).max().unwrap_or(1),
            interface.plain(self.hypothesis.points),
        );
        for mode in 0..self.hypothesis.modes.len() {
            while alignment < 64
                && self
                    .test(mode, shape, Placement::Apart(alignment))?
                    .is_err()
            {
                alignment *= 2;
            }
        }
        Ok(alignment)
    }

    /// A trial runs the original on buffers of its own, so it is kept from sizes like those that overran.
    /// What happens in one of the `gaps` says nothing of the other classes.
    fn family(&self, gaps: &[RangeInclusive<usize>]) -> Option<Family> {
        let (sizes, mut failures) = (&self.steps, self.domain.failures.clone());
        failures.retain(|points, _| !gaps.iter().any(|gap| gap.contains(points)));
        let largest = *sizes
            .keys()
            .rfind(|points| points.is_power_of_two())
            .or(sizes.keys().last())?;
        let limit = failures.keys().find(|points| {
            points.is_power_of_two() && largest.is_power_of_two() && **points > largest
        });
        let overran = |(points, (_, failure)): (&usize, &(usize, Failure))| {
            !points.is_power_of_two() && matches!(failure, Failure::Crashes | Failure::Strays)
        };
        if self.hypothesis.interface.signal == Signal::OddReal {
            return (!failures.iter().any(overran)).then_some(Family {
                powers_of_two: false,
                least: 8,
                most: MAX_POINTS / 2 - 1,
                gaps: Vec::new(),
            });
        }
        let irregular = sizes.keys().any(|points| !points.is_power_of_two());
        let powers_of_two = !irregular
            || failures
                .iter()
                .filter(|(points, _)| **points < largest)
                .any(overran);
        let most = if limit.is_some() { largest } else { MAX_POINTS };
        let least = if powers_of_two { largest + 1 } else { 16 };
        (least <= most).then_some(Family {
            powers_of_two,
            least,
            most,
            gaps: Vec::new(),
        })
    }
}
