//! Finds the calls that are right with tables which were made for another size, so that those are traced too.

use super::tracer::Tracer;
use crate::infer::{Hypothesis, Inference};
use crate::operator::{Dimension, Refill, Shape};
use crate::spec::{Argument, Domain, Mode};
use facc_core::hint::Hint;
use facc_core::reason::Reason;

/// The largest size whose tables are tried with smaller ones.
const MOST_PREPARED: usize = 16384;
/// A part that was filled again is tried with sizes that are up to this many times smaller.
const MOST_RATIO: usize = 8;
/// A function is taken to note the sizes of its tables in so many integers at the start of an array.
const NOTED_SIZES: usize = 2;

pub(super) fn shapes(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    domain: &Domain,
    hints: &[&Hint],
) -> Result<Vec<Shape>, Reason> {
    let mut shapes = with_larger_tables(inference, hypothesis, domain)?;
    let may_have_parts =
        hypothesis.modes[0].recipe.fills_itself() && hypothesis.interface.is_real();
    if may_have_parts
        && let Some(&first) = shapes.first()
        && let Some(refill) = find_part(inference, hypothesis, first, hints)?
    {
        let refilled = with_refills(inference, hypothesis, domain, &shapes, refill)?;
        shapes.extend(refilled);
    }
    Ok(shapes)
}

/// The powers of two that are right with the tables of a larger one, up to the first tables that are not.
fn with_larger_tables(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    domain: &Domain,
) -> Result<Vec<Shape>, Reason> {
    let mut right = Vec::new();
    let recipe = &hypothesis.modes[0].recipe;
    let call_has_size = recipe.arguments.iter().any(is_length);
    let tables_have_size = recipe.fills_itself() || recipe.setup_arguments().any(is_length);
    if !call_has_size || !tables_have_size || hypothesis.interface.is_grid() {
        return Ok(right);
    }

    let mut powers = domain.sizes.clone();
    powers.retain(|points| points.is_power_of_two() && *points <= MOST_PREPARED);
    for larger in 1..powers.len() {
        let mut shapes = Vec::new();
        for &points in &powers[..larger] {
            let mut shape = hypothesis.interface.plain(points);
            shape.prepared = Some(powers[larger]);
            shapes.push(shape);
        }

        if !are_all_right(inference, hypothesis, &shapes, domain)? {
            return Ok(right);
        }
        right.extend(shapes);
    }
    Ok(right)
}

/// A real transform may share one table with a complex one, and keep another for itself. If the complex one comes
/// first with a larger size, the two tables are of different sizes. The real transform gets there alone if it
/// forgets its own, so this looks for an integer whose clearing leads to a state of a third kind.
fn find_part(
    inference: &Inference,
    hypothesis: &Hypothesis,
    with_larger: Shape,
    hints: &[&Hint],
) -> Result<Option<Refill>, Reason> {
    let points = with_larger.points;
    let mut shapes = vec![hypothesis.interface.plain(points), with_larger];
    for (port, argument) in hypothesis.modes[0].recipe.arguments.iter().enumerate() {
        let array = &hypothesis.interface.ports[port];
        if let (Argument::Space(_), Some(pointee)) = (argument, array.slot.kind.pointee())
            && array.points_to_integers()
        {
            for index in 0..NOTED_SIZES {
                let refill = Some(Refill {
                    port,
                    offset: index * pointee.bytes,
                    bytes: pointee.bytes,
                    points,
                });
                shapes.push(Shape {
                    refill,
                    ..with_larger
                });
            }
        }
    }

    let traces = Tracer::new(inference, hypothesis, hints)?.run(&hypothesis.modes[0], &shapes)?;
    let mut known = Vec::new();
    for (shape, trace) in shapes.into_iter().zip(traces) {
        let Ok(trace) = trace else { continue };
        if shape.refill.is_some() && !known.contains(&trace.footprint.spans) {
            return Ok(shape.refill);
        }
        known.push(trace.footprint.spans);
    }
    Ok(None)
}

/// For each of the shapes `with_larger` tables, the part is filled for its size, and used at that and smaller ones.
fn with_refills(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    domain: &Domain,
    with_larger: &[Shape],
    part: Refill,
) -> Result<Vec<Shape>, Reason> {
    let mut right = Vec::new();
    for group in with_larger.chunk_by(|a, b| a.prepared == b.prepared) {
        let mut shapes = Vec::new();
        for &Shape { points, .. } in group {
            let refill = Some(Refill { points, ..part });
            for &shape in group {
                if (points / MOST_RATIO..=points).contains(&shape.points) {
                    shapes.push(Shape { refill, ..shape });
                }
            }
        }

        if !are_all_right(inference, hypothesis, &shapes, domain)? {
            break;
        }
        right.extend(shapes);
    }
    Ok(right)
}

fn are_all_right(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    shapes: &[Shape],
    domain: &Domain,
) -> Result<bool, Reason> {
    for mode in &hypothesis.modes {
        if !are_right(inference, hypothesis, mode, shapes, domain)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn is_length(argument: &Argument) -> bool {
    argument.dimension() == Some(Dimension::Points)
}

fn are_right(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
    shapes: &[Shape],
    domain: &Domain,
) -> Result<bool, Reason> {
    let mut test_cases = Vec::new();
    for &shape in shapes {
        test_cases.push(inference.test_case(hypothesis, mode, shape, 40));
    }
    let Ok(measurements) = inference.measure(&test_cases)? else {
        return Ok(false);
    };

    let mut results = measurements.iter().zip(shapes);
    Ok(results.all(|(measured, shape)| measured.error <= domain.tolerance.at(shape.points)))
}
