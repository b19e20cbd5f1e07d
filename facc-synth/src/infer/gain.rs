//! Finds an argument by which the result is multiplied, such as `scale` in `fft(z, n, scale)`.
//!
//! The search takes a float for a flag, and tries it at 1 and -1. If it proves to be a gain, the modes for -1
//! become modes for any value but 1. Those for 1 stay, since code often leaves the products out then.

use super::inference::worst_error;
use super::linear::NARROW;
use super::{Hypothesis, Inference, recogniser};
use crate::analysis::candidates;
use crate::spec::{Argument, Mode, gain};
use facc_core::reason::Reason;

const MINUS_ONE: Argument = Argument::Float(-1.0);

/// Lets each mode take any gain if it can.
pub(super) fn generalise(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
) -> Result<(), Reason> {
    // An engine's scale, and the level at which integers overflow, are settled at build time.
    if inference.longest_on_board.is_some() || hypothesis.interface.is_fixed_point() {
        return Ok(());
    }

    for port in 0..hypothesis.interface.ports.len() {
        let mut general = Vec::new();
        for (index, mode) in hypothesis.modes.iter().enumerate() {
            if mode.recipe.arguments[port] == MINUS_ONE
                && let Some(mode) = with_gain_in(inference, hypothesis, mode, port)?
            {
                general.push((index, mode));
            }
        }

        if !general.is_empty()
            && candidates::may_be_gain(inference.sources, inference.candidate, port)
        {
            for (index, mode) in general {
                hypothesis.modes[index] = mode;
            }
            break;
        }
    }
    Ok(())
}

/// The mode with any gain in the place of -1, if it is as accurate with each that is tried.
fn with_gain_in(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
    port: usize,
) -> Result<Option<Mode>, Reason> {
    let properties = recogniser::properties(&mode.operator, &hypothesis.interface);
    if properties.has_measured_weights || !properties.has_modest_gain {
        return Ok(None);
    }

    let mut general = mode.clone();
    general.recipe.arguments[port] = Argument::Gain;
    general.operator = mode.operator.negated();

    for points in hypothesis.sizes() {
        let shape = hypothesis.interface.plain(points);
        let known = inference.test_case(hypothesis, mode, shape, 0);
        let Ok(measurements) = inference.measure(&[known])? else {
            return Ok(None);
        };
        let epsilon = hypothesis.interface.coarser().pick(2e-7, 4e-16);
        let tolerance = 4.0 * (worst_error(&measurements) + epsilon);

        let noise = inference.test_case(hypothesis, &general, shape, 0);
        let mut test_cases = Vec::new();
        for value in gain::USUAL {
            test_cases.push(noise.clone().with_gain(value));
        }
        for (value, power) in [(gain::FAINTEST, -NARROW), (gain::STRONGEST, NARROW)] {
            let extreme = noise.clone().with_gain(value);
            if hypothesis.interface.input_scalar().is_float() {
                test_cases.push(extreme.clone().louder(2f64.powi(power)));
            }
            test_cases.push(extreme);
        }
        if !inference.passes(&test_cases, tolerance)? {
            return Ok(None);
        }
    }
    Ok(Some(general))
}
