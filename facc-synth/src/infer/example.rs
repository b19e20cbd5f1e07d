//! One small call that shows the user where a function is not its transform.

use super::{Hypothesis, Inference};
use crate::harness::experiment;
use crate::operator::ROUNDING;
use crate::operator::dft;
use crate::operator::samples;
use crate::spec::Signal;

/// Of a few impulses, the one whose result is furthest off. `None` if none is off by more than rounding.
pub(super) fn counterexample(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: usize,
    points: usize,
) -> Option<String> {
    let (interface, mode) = (
        &hypothesis.interface,
        hypothesis
            .modes
            .get(mode)
            .filter(|_| !hypothesis.interface.is_fixed_point())?,
    );
    let (test_case, mut worst) = (
        inference.test_case(hypothesis, mode, interface.plain(points), 0),
        None::<(f64, String)>,
    );
    let parts = if interface.signal == Signal::Complex {
        2
    } else {
        1
    };
    for at in [
        1,
        test_case.input.len() / parts / 2,
        test_case.input.len() / parts - 1,
    ] {
        let test_case = test_case.clone().with(
            (0..test_case.input.len())
                .map(|index| f64::from(index == parts * at))
                .collect(),
        );
        let got = experiment::run_cases(inference.probe, std::slice::from_ref(&test_case))
            .ok()?
            .pop()?
            .ok()?
            .output;
        let wanted = dft::expected(
            inference.probe,
            mode.dft(),
            &test_case.input,
            test_case.extent(),
        )
        .ok()?;
        let level = samples::levels(&wanted).1;
        for (index, (got, wanted)) in got.iter().zip(&wanted).enumerate() {
            let miss = Some((got - wanted).abs() / level)
                .filter(|miss| !miss.is_nan())
                .unwrap_or(f64::INFINITY);
            if miss > worst.as_ref().map_or(ROUNDING, |(known, _)| 1.01 * known) {
                let part = [["", ""], ["the real part of ", "the imaginary part of "]][parts - 1]
                    [index % 2];
                let (n, output) = (interface.length(points), index / parts);
                let words = format!(
                    "at n = {n}, with 1 in input {at} and 0 in the others, {part}output {output} is {got:.5}, not {wanted:.5}"
                );
                worst = Some((miss, words));
            }
        }
    }
    worst.map(|(_, words)| words)
}
