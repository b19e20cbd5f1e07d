//! Finds the calls for which a hypothesis holds: its sizes, its strides and rows, its aliasing and its alignment.
//!
//! [`sizes`] chooses the sizes to try, [`sweep`] tests each, and [`family`] says which of the others may be
//! left to the first-call check.

mod family;
mod sizes;
mod sweep;

use super::linear::Accuracy;
use super::{Hypothesis, Inference, profitability, search};
use crate::ir::Scalar;
use crate::operator::{ROUNDING, Shape};
use crate::spec::{Domain, Precise, Rows, Tolerance};
use facc_core::reason::Reason;
use std::collections::{BTreeMap, BTreeSet};
use sweep::Sweep;

/// The most points of a shape with several rows that is tried at build time.
const MOST_CELLS: usize = 65536;
/// How many of the sizes in use are combined into the sides of grids.
const MOST_NAMED_SIDES: usize = 4;

/// What is known beforehand of the sizes that will not be tried.
pub(super) struct Untried {
    /// Whether they can be left to the first-call check. The domain has that check's family either way.
    pub can_be_checked: bool,
    /// Each of these starts a class of sizes that the code treats alike. The family has only the classes
    /// with a verified member.
    pub cuts: BTreeSet<usize>,
}

/// Tests the plain call at many sizes, and keeps those that are right and that gain.
pub(super) fn explore(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    accuracy: Accuracy,
    untried: &Untried,
) -> Result<Domain, Reason> {
    let mut domain = untested_domain(hypothesis, accuracy);
    domain.trials = untried.can_be_checked;
    domain.cuts = untried.cuts.clone();
    let last = sizes::last(inference, hypothesis, untried);
    let mut sweep = Sweep::new(inference, hypothesis, domain);

    sweep.test_size(sweep.hypothesis.points)?;
    sweep.domain.alignment = sweep.least_alignment()?;

    if !sweep.hypothesis.is_fixed() {
        sizes::test_all(&mut sweep, last)?;
        let gaps = sizes::test_classes(&mut sweep, &untried.cuts)?;
        if sweep.hypothesis.second.is_some() {
            let right: Vec<usize> = sweep.steps.keys().copied().collect();
            let signal = sweep.hypothesis.interface.signal;
            sweep.domain.family = family::find(signal, &right, &sweep.domain.failures, gaps);
        }
    }

    keep_gaining(sweep)
}

fn untested_domain(hypothesis: &Hypothesis, accuracy: Accuracy) -> Domain {
    let interface = &hypothesis.interface;
    let tolerance = if interface.is_fixed_point() {
        Tolerance {
            least: ROUNDING,
            per_point: 0.0,
        }
    } else {
        float_tolerance(interface.coarser(), accuracy.error, hypothesis.points)
    };

    Domain {
        sizes: Vec::new(),
        effort: BTreeMap::new(),
        shapes: Vec::new(),
        grid_costs: None,
        trials: false,
        failures: BTreeMap::new(),
        cuts: BTreeSet::new(),
        family: None,
        is_certain: false,
        aliased: !interface.aliases().is_empty(),
        alignment: sweep::FULL_ALIGNMENT,
        range: accuracy.range,
        tolerance,
        precise: Precise::Never,
        is_precise_elsewhere: false,
        error: accuracy.error,
    }
}

/// The error that any size may have, if it was `error` at so many points.
fn float_tolerance(scalar: Scalar, error: f64, points: usize) -> Tolerance {
    // Recurrences lose digits in step with the size. Powers of ten keep the adapter the same on every machine.
    let exponent = (4.0 * error / points.max(16) as f64).log10().ceil();
    let per_point = 10f64.powi(exponent.max(-15.0) as i32);
    let least = scalar.pick(ROUNDING, (64.0 * per_point).clamp(1e-10, ROUNDING));
    Tolerance { least, per_point }
}

/// Gives the domain those of the right sizes that gain, and starts its family above all that do not.
fn keep_gaining(sweep: Sweep) -> Result<Domain, Reason> {
    let mut domain = sweep.domain;
    domain.grid_costs = profitability::grid_costs(sweep.inference, sweep.hypothesis, &sweep.steps);

    let mut above_losing = 0;
    for (&points, &steps) in &sweep.steps {
        domain
            .effort
            .insert(points, profitability::effort(sweep.inference, steps));
        if profitability::gains(sweep.inference, sweep.hypothesis, points, steps)
            && domain.is_worth_lines(&sweep.hypothesis.interface.plain(points))
        {
            domain.sizes.push(points);
        } else {
            above_losing = points + 1;
        }
    }

    let Some(&smallest) = domain.sizes.first() else {
        return Err(Reason::NoSizes);
    };
    if let Some(family) = &mut domain.family {
        family.least = family.least.max(smallest).max(above_losing);
    }
    Ok(domain)
}

/// Adds the shapes with strides and rows that are right.
pub(super) fn add_shapes(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    domain: Domain,
) -> Result<Domain, Reason> {
    // The guard does not look for NaN between the samples.
    if inference.candidate.effects.tests_nan {
        return Ok(domain);
    }

    let shapes = shapes_to_try(hypothesis, &domain, inference.asked);
    let mut sweep = Sweep::new(inference, hypothesis, domain);
    for shape in shapes {
        if sweep.can_ask_for(&shape)
            && sweep.domain.is_worth_lines(&shape)
            && sweep.test_shape(shape)?.is_ok()
        {
            sweep.domain.shapes.push(shape);
        }
    }
    Ok(sweep.domain)
}

/// Where the first-call check takes the other shapes, a few awkward ones are enough. Otherwise only the
/// shapes that are tried are ever accelerated, so they are the common ones.
fn shapes_to_try(hypothesis: &Hypothesis, domain: &Domain, asked: &[usize]) -> BTreeSet<Shape> {
    let interface = &hypothesis.interface;
    let mut sizes = domain.sizes.clone();
    let row_counts: &[usize] = if domain.trials {
        let least = if interface.rows == Rows::Volume {
            16
        } else {
            32
        };
        sizes.retain(|points| *points >= least);
        sizes.truncate(1);
        &[2, 8]
    } else if interface.rows == Rows::Volume {
        sizes.retain(|points| points.is_power_of_two());
        &[4, 8, 16, 32]
    } else if interface.is_grid() {
        sizes.retain(|points| points.is_power_of_two() && *points <= 256);
        &[4, 8, 16, 32, 64, 128, 256]
    } else {
        sizes.retain(|points| *points <= 4096);
        &[1, 2, 4]
    };
    // A codec interleaves the bins of up to eight short blocks.
    let strides: &[usize] = if domain.trials {
        &[1, 3]
    } else if interface.is_related() {
        &[1, 2, 4, 8]
    } else {
        &[1, 2]
    };

    let mut shapes = variants(hypothesis, &sizes, row_counts, strides);
    shapes.retain(|shape| shape.cells() <= MOST_CELLS);

    // A grid may have any of the sizes that are in use on any side.
    if !domain.trials && interface.is_grid() {
        let sides = &asked[..asked.len().min(MOST_NAMED_SIDES)];
        let mut sizes = domain.sizes.clone();
        sizes.retain(|points| sides.contains(&interface.length(*points)));
        shapes.extend(variants(hypothesis, &sizes, sides, &[1]));
    }
    shapes
}

/// Each shape but the plain ones that has one of these sizes, counts of rows and of planes, and strides.
fn variants(
    hypothesis: &Hypothesis,
    sizes: &[usize],
    row_counts: &[usize],
    strides: &[usize],
) -> BTreeSet<Shape> {
    let (interface, recipe) = (&hypothesis.interface, &hypothesis.modes[0].recipe);
    let mut shapes = BTreeSet::new();
    for &points in sizes {
        for &rows in row_counts {
            for &planes in row_counts {
                for &stride in strides {
                    shapes.insert(search::variant(
                        interface,
                        recipe,
                        points,
                        [rows, planes],
                        stride,
                    ));
                }
            }
        }
        shapes.remove(&interface.plain(points));
    }
    shapes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tolerance_follows_the_originals_own_error() {
        // The type and its error at 64 points, and the tolerance at 64 and at 65536.
        let table = [
            (Scalar::F32, 3e-7, 1e-4, 5e-4),
            (Scalar::F64, 1e-15, 1e-10, 1e-10),
            (Scalar::F64, 0.0, 1e-10, 1e-10),
            (Scalar::F64, 1e-9, 6.4e-9, 6.5536e-6),
            (Scalar::F64, 5e-5, 5e-4, 5e-4),
        ];
        for (scalar, error, short, long) in table {
            let tolerance = float_tolerance(scalar, error, 64);
            assert!((tolerance.at(64) / short - 1.0).abs() < 1e-9, "{error}");
            assert!((tolerance.at(65536) / long - 1.0).abs() < 1e-9, "{error}");
        }
    }
}
