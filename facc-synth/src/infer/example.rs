//! One small call that shows the user where a function is not its transform.

use super::{Draft, Lab};
use crate::harness::experiment;
use crate::spec::Signal;

/// Of a few impulses, the one whose result is furthest off. `None` if none is off by more than rounding.
pub(super) fn counterexample(
    lab: &mut Lab,
    draft: &Draft,
    mode: usize,
    points: usize,
) -> Option<String> {
    let (frame, mode) = (
        &draft.frame,
        draft
            .modes
            .get(mode)
            .filter(|_| !draft.frame.is_fixed_point())?,
    );
    let (shot, mut worst) = (
        lab.shot(draft, mode, frame.plain(points), 0),
        None::<(f64, String)>,
    );
    let parts = if frame.signal == Signal::Complex {
        2
    } else {
        1
    };
    for at in [
        1,
        shot.input.len() / parts / 2,
        shot.input.len() / parts - 1,
    ] {
        let shot = shot.clone().with(
            (0..shot.input.len())
                .map(|index| f64::from(index == parts * at))
                .collect(),
        );
        let got = experiment::fire(lab.probe, std::slice::from_ref(&shot))
            .ok()?
            .pop()?
            .ok()?
            .output;
        let wanted =
            experiment::expected(lab.probe, &mode.transform, &shot.input, shot.extent()).ok()?;
        let level = experiment::levels(&wanted).1;
        for (index, (got, wanted)) in got.iter().zip(&wanted).enumerate() {
            let miss = Some((got - wanted).abs() / level)
                .filter(|miss| !miss.is_nan())
                .unwrap_or(f64::INFINITY);
            if miss
                > worst
                    .as_ref()
                    .map_or(experiment::ROUNDING, |(known, _)| 1.01 * known)
            {
                let part = [["", ""], ["the real part of ", "the imaginary part of "]][parts - 1]
                    [index % 2];
                let (n, output) = (frame.length(points), index / parts);
                let words = format!(
                    "at n = {n}, with 1 in input {at} and 0 in the others, {part}output {output} is {got:.5}, not {wanted:.5}"
                );
                worst = Some((miss, words));
            }
        }
    }
    worst.map(|(_, words)| words)
}
