//! Finds a second signal that a call transforms beside the first, as in `fft(left, right, n)`.
//!
//! The search sees only one of them, and takes the other's result for scratch. Here each array of the first signal
//! is paired with another array, its *twin*, and the call is tried as a batch of two rows.

use super::{Hypothesis, Inference, recogniser};
use crate::operator::{Dimension, ROUNDING};
use crate::spec::{Interface, Pitch, Role, Rows};
use facc_core::hint::{Claim, Hint};
use facc_core::reason::Reason;

/// Gives the hypothesis the interface with twins that holds, if there is one.
pub(super) fn find(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    hints: &[&Hint],
) -> Result<(), Reason> {
    if !may_have_twins(inference, hypothesis) || hints.iter().any(|it| it.claim == Claim::Scratch) {
        return Ok(());
    }

    let interface = &hypothesis.interface;
    let (used, spare): (Vec<usize>, Vec<usize>) =
        (0..interface.arrays.len()).partition(|array| interface.operand_in(*array).is_some());
    for twins in arrangements(&spare, used.len()) {
        let Some(interface) = with_twins(&hypothesis.interface, &used, &twins) else {
            continue;
        };
        let wider = Hypothesis {
            interface,
            ..hypothesis.clone()
        };

        let test_case = inference.test_case(&wider, &wider.modes[0], wider.shape(), 32);
        if inference.passes(&[test_case], ROUNDING)? {
            *hypothesis = wider;
            break;
        }
    }
    Ok(())
}

/// Whether the call changes an array that is no operand, and the runtime could run it as a batch.
fn may_have_twins(inference: &Inference, hypothesis: &Hypothesis) -> bool {
    let interface = &hypothesis.interface;
    if inference.longest_on_board.is_some()
        || inference.region().is_some()
        || interface.rows != Rows::One
        || interface.is_fixed_point()
    {
        return false;
    }

    for mode in &hypothesis.modes {
        let has_stride = mode.recipe.has(Dimension::Stride(0));
        if has_stride || !recogniser::properties(&mode.operator, interface).takes_rows {
            return false;
        }
    }

    let mut writes_other = false;
    for (index, array) in interface.arrays.iter().enumerate() {
        if array.spills || !matches!(interface.port(index).role, Role::Samples(_)) {
            return false;
        }
        writes_other |= array.scratch && interface.operand_in(index).is_none();
    }
    writes_other
}

/// Each way to take `count` different items in some order.
fn arrangements(items: &[usize], count: usize) -> Vec<Vec<usize>> {
    let mut all = vec![Vec::new()];
    for _ in 0..count {
        let mut longer = Vec::new();
        for start in &all {
            for item in items {
                if !start.contains(item) {
                    longer.push([&start[..], &[*item]].concat());
                }
            }
        }
        all = longer;
    }
    all
}

/// The interface in which each of the `used` arrays has the twin at the same index, if those are of its type.
fn with_twins(single: &Interface, used: &[usize], twins: &[usize]) -> Option<Interface> {
    let mut interface = single.clone();
    interface.rows = Rows::Batch;

    let mut twin_of = vec![0; single.arrays.len()];
    for (&first, &second) in used.iter().zip(twins) {
        let (array, twin) = (&single.arrays[first], &mut interface.arrays[second]);
        if array.scalar != twin.scalar {
            return None;
        }
        twin.extent = array.extent;
        twin.scratch = array.scratch;
        twin_of[first] = second;
    }

    for operand in interface.operands_mut() {
        let lanes = [operand.re, operand.im.unwrap_or(operand.re)];
        operand.pitch = Pitch::Twins(lanes.map(|lane| twin_of[lane.array]));
    }
    Some(interface)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_array_is_the_twin_of_two() {
        assert_eq!(arrangements(&[1, 3], 2), [[1, 3], [3, 1]]);
        assert!(arrangements(&[1], 2).is_empty());
    }
}
