//! Makes one call with noise in every array, and asks the recognisers what it computed.

use super::noise_call::{self, Observed};
use crate::harness::experiment::{self, Look};
use crate::infer::evidence::{ArrayChange, Evidence};
use crate::infer::{Inference, Tested, recogniser};
use crate::operator::{Operator, Shape};
use crate::spec::{Argument, Interface, Place, Port, Recipe, Returns, Role, Root, is_in_plan};
use facc_core::reason::{Failure, Reason};

/// The longest fixed length that is found without being named.
const LONGEST_FIXED: usize = 4096;
/// A smaller integer is a flag, and not the overlap of two blocks.
const LEAST_OVERLAP: i64 = 10;
/// So many of a function's first trials count as likely to be an operator.
const PROMISING_TRIALS: usize = 6;
/// The levels of integer noise, as fractions of full scale. It must be loud for a transform that scales it
/// down, and quiet for one that does not.
const LEVELS: [f64; 3] = [0.5, 0.125, 0.015];

/// One call that computed an operator.
pub(in crate::infer) struct Fit {
    /// As the call was made: the arrays of a plan that turned out to be tables are left alone.
    pub recipe: Recipe,
    pub interface: Interface,
    /// Its gain is the plain number that was measured at this size.
    pub operator: Operator,
    pub returns: Returns,
    /// The members that the call set, by port.
    pub stores: Vec<(usize, i64)>,
    pub points: usize,
    pub error: f64,
    /// The most steps that the call, or one of its setup, took.
    pub steps: u64,
}

/// The shape to ask for when no argument gives the size, and it must be read from what the call changes.
pub(super) fn unknown_size() -> Shape {
    Shape::line(0)
}

/// Whether these are the points of a length that was asked for, be its samples complex or real.
pub(super) fn is_asked(inference: &Inference, points: usize) -> bool {
    points > 0
        && inference
            .asked
            .iter()
            .any(|length| *length == points || length / 2 == points)
}

/// Gives `Failure::Wrong` if the call returned and computed no operator. A shape with rows asks for a
/// transform in two or three dimensions.
pub(super) fn fit(inference: &mut Inference, recipe: &Recipe, mut shape: Shape) -> Tested<Fit> {
    let budget = budget(inference, &shape);
    // Once an operator is found, a fixed length is of use only if it is the one that is asked for.
    let wanted = (inference.has_found && shape != unknown_size()).then_some(shape.points);
    if recipe.is_fixed() {
        if recipe.has_waves() && shape == unknown_size() {
            return fit_unknown_period(inference, recipe, budget);
        }
        if recipe.has_waves() {
            shape.prepared = Some(shape.points);
        }
        shape.points = longest_fixed(inference);
    }

    let mut recipe = recipe.clone();
    let work_arrays = sort_held_arrays(inference, &mut recipe, &shape, budget)?;
    if !recipe.arguments.contains(&Argument::Array) {
        return Ok(Err(Failure::Wrong));
    }

    let mut elements = inference.candidate.ports.iter().filter_map(Port::element);
    let has_floats = elements.any(|element| element.scalar.is_float());
    let levels = if has_floats {
        &LEVELS[..1]
    } else {
        &LEVELS[..]
    };

    for &level in levels {
        let observed = match noise_call::observe(inference, &recipe, &shape, budget, level)? {
            Ok(observed) => observed,
            Err(Failure::Wrong) => continue,
            Err(failure) => return Ok(Err(failure)),
        };
        let mut sizes = sizes_of_call(&recipe, &shape, &observed);
        sizes.retain(|points| wanted.is_none_or(|wanted| *points == wanted));
        if let Some(fit) = explain(inference, &recipe, shape, &sizes, &work_arrays, observed)? {
            return Ok(Ok(fit));
        }
    }
    Ok(Err(Failure::Wrong))
}

fn longest_fixed(inference: &Inference) -> usize {
    let named = inference.named.iter().copied();
    named.fold(LONGEST_FIXED, usize::max)
}

/// A table must be computed for the function's one size, so a call with any table first shows what that may be.
fn fit_unknown_period(inference: &mut Inference, recipe: &Recipe, budget: u64) -> Tested<Fit> {
    let shape = Shape::line(longest_fixed(inference));
    let observed = match noise_call::observe(inference, recipe, &shape, budget, LEVELS[0])? {
        Ok(observed) => observed,
        Err(failure) => return Ok(Err(failure)),
    };

    let mut sizes = possible_sizes(&observed.arrays, shape.points);
    sizes.retain(|points| points % 2 == 0);
    for points in sizes {
        if let Ok(found) = fit(inference, recipe, Shape::line(points))? {
            return Ok(Ok(found));
        }
    }
    Ok(Err(Failure::Wrong))
}

/// Enough steps for a quadratic algorithm, within a limit that is higher for a size that was asked for.
fn budget(inference: &Inference, shape: &Shape) -> u64 {
    let most = if is_asked(inference, shape.points) {
        4_000_000_000
    } else {
        10_000_000
    };
    if shape.points == 0 {
        return most;
    }

    let cells = shape.cells() as u64;
    // The first call, or its setup, may fill global tables for every size.
    let candidate = inference.candidate;
    let fills_globals = candidate.private_writes().next().is_some()
        || candidate
            .roots
            .iter()
            .any(|it| matches!(it, Root::Global(_)));
    let least = if fills_globals { 10_000_000 } else { 500_000 };
    (least + 100 * cells.pow(2)).min(most)
}

/// Looks at the arrays that a plan holds, as its constructor leaves them.
///
/// Those that it has filled are tables, so the recipe is changed to leave them alone. If it was handed
/// buffers, then those that it allocated itself are for intermediate results, and their ports are given.
fn sort_held_arrays(
    inference: &mut Inference,
    recipe: &mut Recipe,
    shape: &Shape,
    budget: u64,
) -> Result<Vec<usize>, Reason> {
    let ports = &inference.candidate.ports;
    let mut held = Vec::new();
    let mut looks = Vec::new();
    for (index, port) in ports.iter().enumerate() {
        if let Some((parent, offset)) = port.within
            && is_in_plan(ports, index)
            && recipe.arguments[index] == Argument::Array
        {
            let mut start = Place::of(Root::Port(parent)).plus(offset as i64);
            if !matches!(port.role, Role::Inline(_)) {
                start = start.follow();
            }
            held.push(index);
            looks.push(Look::Bytes(start, 64));
        }
    }
    if held.is_empty() {
        return Ok(Vec::new());
    }

    let contents = experiment::inspect(inference.probe, recipe, shape, budget, &looks)?;
    let has_spaces = recipe
        .setup_arguments()
        .any(|it| matches!(it, Argument::Space(_)));
    let mut allocated = Vec::new();
    let mut was_handed_buffers = false;
    for (port, seen) in held.into_iter().zip(contents) {
        // What the probe hands over is zeroed, and its `malloc` fills with ones.
        if is_filled_with(&seen.bytes, 0) {
            was_handed_buffers |= has_spaces && matches!(ports[port].role, Role::Samples(_));
        } else if is_filled_with(&seen.bytes, 0xFF) {
            allocated.push(port);
        } else {
            recipe.arguments[port] = Argument::Left;
        }
    }

    if !was_handed_buffers {
        allocated.clear();
    }
    Ok(allocated)
}

fn is_filled_with(bytes: &[u8], filling: u8) -> bool {
    !bytes.is_empty() && bytes.iter().all(|byte| *byte == filling)
}

/// The sizes that a call may have had, the likeliest first.
fn sizes_of_call(recipe: &Recipe, shape: &Shape, observed: &Observed) -> Vec<usize> {
    if let Some(points) = shape.prepared {
        return vec![points];
    }
    if !recipe.is_fixed() {
        return vec![shape.points];
    }

    let mut sizes = possible_sizes(&observed.arrays, shape.points);
    let overlaps = possible_overlaps(recipe);
    sizes.extend(sizes_with_carry(&observed.arrays, &overlaps, shape.points));
    // Few transforms have a length with a large prime factor.
    sizes.sort_by_key(|points| !is_smooth(*points));
    sizes
}

fn is_smooth(mut points: usize) -> bool {
    for factor in [2, 3, 5] {
        while points.is_multiple_of(factor) {
            points /= factor;
        }
    }
    points == 1
}

/// Offers the call to the recognisers, at each of these sizes.
fn explain(
    inference: &mut Inference,
    recipe: &Recipe,
    shape: Shape,
    sizes: &[usize],
    work_arrays: &[usize],
    observed: Observed,
) -> Result<Option<Fit>, Reason> {
    let overlaps = possible_overlaps(recipe);

    // What a hint calls scratch may hold a transform on the way to the result, so it is looked at last.
    let mut exclusions = vec![work_arrays.to_vec()];
    let hinted = hinted_arrays(inference, recipe);
    if !hinted.is_empty() {
        exclusions.insert(0, [work_arrays, &hinted].concat());
    }

    for excluded in &exclusions {
        for &points in sizes {
            let evidence = Evidence {
                ports: &observed.ports,
                arrays: &observed.arrays,
                shape: Shape {
                    points,
                    prepared: None,
                    ..shape
                },
                is_odd: recipe.is_odd(),
                may_spill: noise_call::may_spill(inference, recipe, &shape),
                overlaps: &overlaps,
                excluded,
                is_region: inference.region().is_some(),
                is_promising: inference.has_found || *inference.trials <= PROMISING_TRIALS,
            };
            if let Some(found) = recogniser::recognise(inference.probe, &evidence)? {
                return Ok(Some(Fit {
                    recipe: recipe.clone(),
                    interface: found.interface,
                    operator: found.operator,
                    returns: observed.returns,
                    stores: observed.stores,
                    points,
                    error: found.error,
                    steps: observed.steps,
                }));
            }
        }
    }
    Ok(None)
}

/// The sizes that a function of fixed length may have, going by how many numbers it changed.
fn possible_sizes(arrays: &[ArrayChange], most: usize) -> Vec<usize> {
    let mut sizes = Vec::new();
    for array in arrays {
        for numbers_per_point in [2, 1, 4] {
            let count = array.changed.len() / numbers_per_point;

            // An output may have one number more than the size, and an integer may stay as it was by chance.
            let mut near = vec![count, count.saturating_sub(1), count + 1];
            if count.next_power_of_two() - count < 4 {
                near.push(count.next_power_of_two());
            }
            for size in near {
                if (4..=most).contains(&size) && !sizes.contains(&size) {
                    sizes.push(size);
                }
            }
        }
    }
    sizes
}

fn possible_overlaps(recipe: &Recipe) -> Vec<usize> {
    let mut overlaps = Vec::new();
    for argument in &recipe.arguments {
        if let Argument::Integer(value @ LEAST_OVERLAP..) = *argument
            && value % 2 == 0
        {
            overlaps.push(value as usize);
        }
    }
    overlaps
}

/// The sizes of a function of fixed length whose output is longer by half an overlap.
fn sizes_with_carry(arrays: &[ArrayChange], overlaps: &[usize], most: usize) -> Vec<usize> {
    let mut sizes = Vec::new();
    for array in arrays {
        for &overlap in overlaps {
            let size = array.changed.len().saturating_sub(overlap / 2);
            if (overlap..=most).contains(&size) {
                sizes.push(size);
            }
        }
    }
    sizes
}

/// The arrays that a hint names.
fn hinted_arrays(inference: &Inference, recipe: &Recipe) -> Vec<usize> {
    let mut hinted = Vec::new();
    for (index, port) in inference.candidate.ports.iter().enumerate() {
        if recipe.arguments[index] == Argument::Array
            && inference
                .hints
                .iter()
                .any(|hint| hint.subject == port.subject())
        {
            hinted.push(index);
        }
    }
    hinted
}
