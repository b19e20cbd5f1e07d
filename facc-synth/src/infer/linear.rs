//! Tests each mode at the hypothesis's own sizes: it must be its operator to within rounding, and linear.

use super::inference::worst_error;
use super::{Hypothesis, Inference, example, recogniser};
use crate::harness::experiment::{self, TestCase, noise};
use crate::ir::Scalar;
use crate::operator::ROUNDING;
use crate::operator::samples::{Samples, distance, levels, scaled};
use crate::spec::{Mode, gain};
use facc_core::reason::Reason;

/// How many signals of noise are tried at each size.
const SIGNALS: u64 = 8;
/// The powers of two by which an input is scaled, for floats and for integers.
const FLOAT_POWERS: [i32; 4] = [20, -20, 40, -40];
const INTEGER_POWERS: [i32; 4] = [1, 2, 4, 6];
/// The range of amplitudes that scaling by those powers has covered. Any integer lies in it.
pub(super) const NARROW: i32 = 40;

/// How well the original computes its operator.
#[derive(Clone, Copy)]
pub(super) struct Accuracy {
    /// Its worst distance from the true result.
    pub error: f64,
    /// That holds while the largest sample is within a factor of `2^range` of one.
    pub range: i32,
}

/// Moves the modes that fail to the hypothesis's others, and gives the accuracy that all the rest have.
pub(super) fn check(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
) -> Result<Accuracy, Reason> {
    let mut overall = Accuracy {
        error: 0.0,
        range: i32::MAX,
    };
    let mut first_complaint = None;

    let mut index = 0;
    while index < hypothesis.modes.len() {
        match check_mode(inference, hypothesis, index) {
            Ok(accuracy) => {
                overall.error = accuracy.error.max(overall.error);
                overall.range = accuracy.range.min(overall.range);
                index += 1;
            }
            Err(reason) => {
                // The function will be kept if its last mode fails, and the report then shows an example.
                if hypothesis.modes.len() == 1 {
                    for points in hypothesis.sizes() {
                        example::note(inference, hypothesis, &hypothesis.modes[0], points);
                    }
                }
                first_complaint.get_or_insert(reason);
                let failed = hypothesis.modes.remove(index);
                hypothesis.others.push(failed.recipe);
            }
        }
    }

    match first_complaint {
        Some(reason) if hypothesis.modes.is_empty() => Err(reason),
        _ => Ok(overall),
    }
}

fn check_mode(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    index: usize,
) -> Result<Accuracy, Reason> {
    for points in hypothesis.sizes_second_first() {
        let learnt = inference.learn_tables(hypothesis, index, points)?;
        learnt.map_err(Reason::Misbehaves)?;
    }
    if hypothesis.interface.is_fixed_point() {
        let operator = recogniser::with_headroom(inference, hypothesis, &hypothesis.modes[index])?;
        hypothesis.modes[index].operator = operator;
    }

    let mode = &hypothesis.modes[index];
    let error = error_on_noise(inference, hypothesis, mode)?;
    let mut range = NARROW;
    if hypothesis.interface.is_fixed_point() {
        check_quiet_input(inference, hypothesis, mode)?;
    } else {
        check_linearity(inference, hypothesis, mode, error)?;
        if hypothesis.interface.input_scalar().is_float() {
            range = widest_range(inference, hypothesis, mode, error)?;
        }
    }
    Ok(Accuracy { error, range })
}

/// The worst error on several signals, which must be no more than rounding.
fn error_on_noise(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
) -> Result<f64, Reason> {
    let mut worst = 0.0;
    for points in hypothesis.sizes_second_first() {
        let shape = hypothesis.interface.plain(points);
        let mut test_cases = Vec::new();
        for seed in 0..SIGNALS {
            test_cases.push(inference.test_case(hypothesis, mode, shape, seed));
        }
        test_cases[1].poison = true;

        let measurements = inference
            .measure(&test_cases)?
            .map_err(Reason::Misbehaves)?;
        let error = worst_error(&measurements);
        if error > 0.1 && measurements[0].error <= ROUNDING {
            return Err(why_only_first_call_is_right(inference));
        }
        if error > ROUNDING {
            return Err(Reason::Inexact {
                points: hypothesis.interface.length(points),
                error,
            });
        }
        worst = error.max(worst);
    }
    Ok(worst)
}

/// The later calls differ from the first in having a call before them, and one of them in being poisoned.
fn why_only_first_call_is_right(inference: &Inference) -> Reason {
    let candidate = inference.candidate;
    if candidate.effects.writes.is_empty() && !candidate.writes_context() {
        Reason::NotLinear("it reads memory that is not its input")
    } else {
        Reason::History("its result changes when it is called again")
    }
}

/// The guard of a fixed-point function admits any level below the headroom, down to silence.
fn check_quiet_input(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
) -> Result<(), Reason> {
    let noise = inference.test_case(hypothesis, mode, hypothesis.shape(), 12);
    let (_, loudest) = levels(&noise.input);

    let mut test_cases = Vec::new();
    let mut level = 2.0;
    while level < loudest {
        test_cases.push(noise.clone().louder(level / loudest));
        level *= 4.0;
    }
    test_cases.push(noise.louder(0.0));

    let measurements = inference
        .measure(&test_cases)?
        .map_err(Reason::Misbehaves)?;
    if worst_error(&measurements) > ROUNDING {
        return Err(Reason::NotLinear(
            "on quiet input, more than its last bits are off",
        ));
    }
    Ok(())
}

/// Compares the original with itself, which shows faults that are far smaller than its error.
fn check_linearity(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
    error: f64,
) -> Result<(), Reason> {
    let shape = hypothesis.shape();
    let call = inference.test_case(hypothesis, mode, shape, 0);
    let (level, powers) = if hypothesis.interface.input_scalar().is_float() {
        (1.0, FLOAT_POWERS)
    } else {
        (256.0, INTEGER_POWERS)
    };

    let x = short_noise(&call, 10, level);
    let y = short_noise(&call, 11, level);
    let mut inputs = vec![x.clone(), y.clone(), sum(&x, &y), scaled(&x, 0.0)];
    for power in powers {
        inputs.push(scaled(&x, 2f64.powi(power)));
    }
    let outputs = outputs(inference, &call, inputs)?;
    let [of_x, of_y, of_sum, of_silence, of_scaled @ ..] = &outputs[..] else {
        unreachable!("each input has an output");
    };

    if of_silence.iter().any(|number| *number != 0.0) {
        return Err(Reason::NotLinear("silence does not give silence"));
    }
    for (power, output) in powers.into_iter().zip(of_scaled) {
        if scaled(of_x, 2f64.powi(power)) != *output {
            return Err(Reason::NotLinear(
                "scaling its input by a power of two does not scale its output exactly",
            ));
        }
    }

    // Doubles may pass through floats on the way, which the error against the true result shows.
    let single = f64::from(f32::EPSILON);
    let double = (4.0 * error).clamp(f64::EPSILON, single);
    let rounding = hypothesis.interface.coarser().pick(single, double);
    let total = shape.cells() as f64;
    if distance(&sum(of_x, of_y), of_sum).0 > 4.0 * rounding * total.sqrt() {
        return Err(Reason::NotLinear(
            "the transform of a sum is not the sum of the transforms",
        ));
    }
    Ok(())
}

/// Input for the call that has no more digits than a `float`.
fn short_noise(call: &TestCase, seed: u64, level: f64) -> Samples {
    let input = noise(call.input.len(), seed, Scalar::F32);
    call.clone().with(input).louder(level).input
}

fn sum(a: &[f64], b: &[f64]) -> Samples {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

/// What the same call gives for each input.
fn outputs(
    inference: &mut Inference,
    call: &TestCase,
    inputs: Vec<Samples>,
) -> Result<Vec<Samples>, Reason> {
    let mut test_cases = Vec::new();
    for input in inputs {
        test_cases.push(call.clone().with(input));
    }

    let mut outputs = Vec::new();
    for outcome in experiment::run_cases(inference.probe, &test_cases)? {
        outputs.push(outcome.map_err(Reason::Misbehaves)?.output);
    }
    Ok(outputs)
}

/// The widest range of amplitudes in which neither the original nor the back end overflows or loses digits.
fn widest_range(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
    error: f64,
) -> Result<i32, Reason> {
    let scalar = hypothesis.interface.coarser();
    let wide = scalar.pick(80, 900);
    let noise = inference.test_case(hypothesis, mode, hypothesis.shape(), 0);
    let test_cases = [
        noise
            .clone()
            .louder(2f64.powi(wide))
            .with_gain(gain::STRONGEST),
        noise.louder(2f64.powi(-wide)).with_gain(gain::FAINTEST),
    ];
    if !inference.passes(&test_cases, 2.0 * error + 1e-15)? {
        return Ok(NARROW);
    }

    // Those calls are short. A long one with a large gain could still overflow a `float`.
    let properties = recogniser::properties(&mode.operator, &hypothesis.interface);
    if properties.has_modest_gain && mode.recipe.gain().is_none() || scalar == Scalar::F64 {
        Ok(wide)
    } else {
        Ok(NARROW)
    }
}
