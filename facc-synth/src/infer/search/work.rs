//! Measures how much of its work arrays a function with several rows uses.
//!
//! One call cannot show that: an array of 128 numbers may hold a row of 64 points, a column of them, or a whole grid.

use super::shapes::variant;
use crate::infer::evidence::changed_numbers;
use crate::infer::{Hypothesis, Inference};
use crate::operator::{Shape, SizeExpr};
use crate::spec::{Growth, Interface, Rows};
use facc_core::reason::Reason;

/// For each row, more than any work array needs.
const AMPLE: SizeExpr = SizeExpr::new(8, 64);

/// A call's shape, and how far it wrote into one array.
type Use = (Shape, usize);

fn work_arrays(interface: &Interface) -> Vec<usize> {
    let mut arrays: Vec<usize> = (0..interface.arrays.len()).collect();
    arrays.retain(|array| interface.rows != Rows::One && interface.is_work(*array));
    arrays
}

/// Lets a function with several rows use as much of its work arrays as it likes, until they are measured.
pub(super) fn make_ample(interface: &mut Interface) {
    for index in work_arrays(interface) {
        let array = &mut interface.arrays[index];
        array.extent = AMPLE;
        array.growth = Growth::EachRow;
        array.scratch = true;
    }
}

/// Gives each work array the least extent that holds what any mode writes there.
pub(super) fn measure(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
) -> Result<(), Reason> {
    let arrays = work_arrays(&hypothesis.interface);
    if arrays.is_empty() {
        return Ok(());
    }
    make_ample(&mut hypothesis.interface);

    let mut uses = vec![Vec::new(); arrays.len()];
    for mode in &hypothesis.modes {
        for shape in shapes(hypothesis) {
            let test_case = inference.test_case(hypothesis, mode, shape, 33);
            let Ok(outcome) = inference.run(&test_case)? else {
                continue;
            };

            let sent = test_case.buffers();
            for (&array, uses) in arrays.iter().zip(&mut uses) {
                let width = hypothesis.interface.arrays[array].scalar.bytes();
                let after = &outcome.observation.buffers[array];
                let changed = changed_numbers(&sent[array].bytes, after, width);
                uses.push((shape, changed.last().map_or(0, |last| last + 1)));
            }
        }
    }

    for (index, uses) in arrays.into_iter().zip(uses) {
        let array = &mut hypothesis.interface.arrays[index];
        array.scratch = uses.iter().any(|(_, written)| *written > 0);
        (array.growth, array.extent) = tightest_law(&uses);
    }
    Ok(())
}

/// The plain shapes, and some in which each size in turn is the largest.
fn shapes(hypothesis: &Hypothesis) -> Vec<Shape> {
    let interface = &hypothesis.interface;
    let recipe = &hypothesis.modes[0].recipe;

    let mut shapes = Vec::new();
    for points in hypothesis.sizes() {
        let tall = 4 * points.next_power_of_two();
        shapes.push(interface.plain(points));
        for sides in [[4, 4], [tall, 4], [4, tall]] {
            let shape = variant(interface, recipe, points, sides, 1);
            if !shapes.contains(&shape) && recipe.can_say(&shape) {
                shapes.push(shape);
            }
        }
    }
    shapes
}

/// Of the laws that leave room for all the uses, the one that leaves the least to spare.
fn tightest_law(uses: &[Use]) -> (Growth, SizeExpr) {
    let mut best = (usize::MAX, Growth::Points, SizeExpr::default());
    for growth in [
        Growth::Points,
        Growth::Column,
        Growth::Longest,
        Growth::EachRow,
    ] {
        for (shape, written) in uses {
            let (size, times) = growth.at(shape);
            let ratio = written / times / size;
            for per_point in [ratio, ratio + 1] {
                let extent = least_extent(uses, growth, per_point);
                let room = total_room(uses, growth, extent);
                if room < best.0 {
                    best = (room, growth, extent);
                }
            }
        }
    }
    (best.1, best.2)
}

fn least_extent(uses: &[Use], growth: Growth, per_point: usize) -> SizeExpr {
    let mut fixed = 0;
    for (shape, written) in uses {
        let (size, times) = growth.at(shape);
        fixed = fixed.max(written.div_ceil(times).saturating_sub(per_point * size));
    }
    SizeExpr::new(per_point, fixed as isize)
}

fn total_room(uses: &[Use], growth: Growth, extent: SizeExpr) -> usize {
    let mut room = 0;
    for (shape, _) in uses {
        let (size, times) = growth.at(shape);
        room += extent.at(size) * times;
    }
    room
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_work_array_may_hold_a_row_a_column_either_or_all() {
        type Written = fn(usize, usize) -> usize;
        let table: [(Written, Growth, SizeExpr); 5] = [
            (|_, _| 0, Growth::Points, SizeExpr::new(0, 0)),
            (|n, _| 2 * n + 2, Growth::Points, SizeExpr::new(2, 2)),
            (|_, rows| 8 * rows, Growth::Column, SizeExpr::new(8, 0)),
            (|n, rows| n.max(rows), Growth::Longest, SizeExpr::new(1, 0)),
            (|n, rows| 2 * n * rows, Growth::EachRow, SizeExpr::new(2, 0)),
        ];
        for (written, growth, extent) in table {
            let mut uses = Vec::new();
            for (points, rows) in [(16, 16), (16, 4), (16, 64), (8, 8), (8, 32)] {
                let mut shape = Shape::line(points);
                shape.rows = rows;
                uses.push((shape, written(points, rows)));
            }
            assert_eq!(tightest_law(&uses), (growth, extent));
        }
    }
}
