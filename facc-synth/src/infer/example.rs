//! Finds one small call that shows the user where a function is not its operator.

use super::{Hypothesis, Inference};
use crate::operator::{ROUNDING, samples};
use crate::spec::{Domain, Mode, Signal};
use facc_core::reason::Failure;

/// No example is looked for at a larger size.
const MOST_POINTS: usize = 4096;

/// One number of the result for an impulse.
struct Miss {
    /// Which sample of the input was 1.
    impulse: usize,
    /// Which number of the output is off.
    index: usize,
    got: f64,
    wanted: f64,
}

/// Keeps an example for the report from the smallest size whose result was wrong.
pub(super) fn note_first_wrong_size(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    domain: &Domain,
) {
    for (&points, &(mode, failure)) in domain.failures.range(..=MOST_POINTS) {
        if matches!(failure, Failure::Wrong | Failure::Inexact) {
            note(inference, hypothesis, &hypothesis.modes[mode], points);
            return;
        }
    }
}

/// Keeps an example for the report from this size, unless there is one already.
pub(super) fn note(inference: &mut Inference, hypothesis: &Hypothesis, mode: &Mode, points: usize) {
    let interface = &hypothesis.interface;
    if inference.example.is_some() || interface.is_fixed_point() {
        return;
    }

    let parts = if interface.signal == Signal::Complex {
        2
    } else {
        1
    };
    if let Some(miss) = worst_miss(inference, hypothesis, mode, points, parts) {
        *inference.example = Some(miss.describe(interface.length(points), parts));
    }
}

/// Of the results for a few impulses, the number that is furthest off, if any is by more than rounding.
/// Each sample has so many `parts`.
fn worst_miss(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
    points: usize,
    parts: usize,
) -> Option<Miss> {
    let mut test_case =
        inference.test_case(hypothesis, mode, hypothesis.interface.plain(points), 0);
    let count = test_case.input.len() / parts;

    let mut worst = None;
    let mut to_beat = ROUNDING;
    for impulse in [1, count / 2, count - 1] {
        for (index, number) in test_case.input.iter_mut().enumerate() {
            *number = f64::from(index == parts * impulse);
        }
        let output = inference.run(&test_case).ok()?.ok()?.output;
        let expected = mode
            .operator
            .expected(inference.probe, &test_case.input, test_case.extent())
            .ok()?;

        let (_, level) = samples::levels(&expected);
        for (index, (&got, &wanted)) in output.iter().zip(&expected).enumerate() {
            let mut error = (got - wanted).abs() / level;
            if error.is_nan() {
                error = f64::INFINITY;
            }
            if error > to_beat {
                // The margin keeps rounding from deciding between numbers that are equally far off.
                to_beat = 1.01 * error;
                worst = Some(Miss {
                    impulse,
                    index,
                    got,
                    wanted,
                });
            }
        }
    }
    worst
}

impl Miss {
    fn describe(&self, length: usize, parts: usize) -> String {
        let Miss {
            impulse,
            index,
            got,
            wanted,
        } = self;
        let part = match (parts, index % 2) {
            (1, _) => "",
            (_, 0) => "the real part of ",
            _ => "the imaginary part of ",
        };
        let output = index / parts;
        format!(
            "at n = {length}, with 1 in input {impulse} and 0 in the others, {part}output {output} is {got:.5}, not {wanted:.5}"
        )
    }
}
