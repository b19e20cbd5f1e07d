//! The second and third layers: the function is linear, and it is the DFT to within rounding.

use super::{Hypothesis, Inference, headroom};
use crate::harness::experiment;
use crate::harness::experiment::{TestCase, noise};
use crate::ir::Scalar;
use crate::operator::ROUNDING;
use crate::operator::dft::Scale;
use crate::operator::samples;
use crate::operator::samples::{Samples, distance, scaled};
use crate::spec::Mode;
use facc_core::reason::{Failure, Reason};

const SIGNALS: u64 = 8;
const EXACT_GAINS: [i32; 4] = [20, -20, 40, -40];
/// Any integer is in this range.
const NARROW: i32 = 40;

/// Drops the modes that fail. Gives the worst error of the rest, and their range of amplitudes.
pub(super) fn check(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
) -> Result<(f64, i32), Reason> {
    let (mut worst, mut narrowest, mut complaint, mut index) = (0.0, i32::MAX, None, 0);
    while index < hypothesis.modes.len() {
        match check_mode(inference, hypothesis, index) {
            Ok((error, range)) => {
                (worst, narrowest, index) = (error.max(worst), range.min(narrowest), index + 1)
            }
            Err(reason) => {
                if hypothesis.modes.len() == 1 {
                    [hypothesis.points]
                        .into_iter()
                        .chain(hypothesis.second)
                        .for_each(|points| inference.find_example(hypothesis, 0, points));
                }
                complaint.get_or_insert(reason);
                let failed = hypothesis.modes.remove(index);
                hypothesis.others.push(failed.recipe);
            }
        }
    }
    complaint
        .filter(|_| hypothesis.modes.is_empty())
        .map_or(Ok((worst, narrowest)), Err)
}

fn check_mode(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    index: usize,
) -> Result<(f64, i32), Reason> {
    for points in hypothesis.second.into_iter().chain([hypothesis.points]) {
        inference
            .learn_tables(hypothesis, index, points)?
            .map_err(Reason::Misbehaves)?;
    }
    if hypothesis.interface.is_fixed_point() {
        hypothesis.modes[index].dft_mut().headroom =
            Some(headroom::find(inference, hypothesis, index)?);
    }
    let mode = &hypothesis.modes[index];
    let error = accuracy(inference, hypothesis, mode)?;
    if hypothesis.interface.is_fixed_point() {
        quiet_input(inference, hypothesis, mode)?;
        return Ok((error, NARROW));
    }
    linearity(inference, hypothesis, mode, error)?;
    Ok((
        error,
        if hypothesis.interface.input_scalar().is_float() {
            range(inference, hypothesis, mode, error)?
        } else {
            NARROW
        },
    ))
}

fn accuracy(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
) -> Result<f64, Reason> {
    let mut worst = 0.0;
    for points in hypothesis.second.into_iter().chain([hypothesis.points]) {
        let test_case = |seed: u64| TestCase {
            poison: seed == 1,
            ..inference.test_case(hypothesis, mode, hypothesis.interface.plain(points), seed)
        };
        let measured = inference
            .measure(&(0..SIGNALS).map(test_case).collect::<Vec<_>>())?
            .map_err(Reason::Misbehaves)?;
        let error = measured.iter().map(|(_, error)| *error).fold(0.0, f64::max);
        if error > 0.1 && measured[0].1 <= ROUNDING {
            return Err(
                match inference.candidate.effects.writes.is_empty()
                    && !inference.candidate.writes_context()
                {
                    true => Reason::NotLinear("it reads memory that is not its input"),
                    false => Reason::History("its result changes when it is called again"),
                },
            );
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

/// The guard admits any level below the headroom, down to silence.
fn quiet_input(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
) -> Result<(), Reason> {
    let noise = inference.test_case(
        hypothesis,
        mode,
        hypothesis.interface.plain(hypothesis.points),
        12,
    );
    let loudest = samples::levels(&noise.input).1;
    let levels = std::iter::successors(Some(2.0), |level| Some(4.0 * level))
        .take_while(|level| *level < loudest);
    let test_cases: Vec<TestCase> = levels
        .chain([0.0])
        .map(|level| noise.clone().louder(level / loudest))
        .collect();

    let measured = inference
        .measure(&test_cases)?
        .map_err(Reason::Misbehaves)?;
    if measured.iter().any(|(_, error)| *error > ROUNDING) {
        return Err(Reason::NotLinear(
            "on quiet input, more than its last bits are off",
        ));
    }
    Ok(())
}

fn linearity(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
    error: f64,
) -> Result<(), Reason> {
    let add = |a: &Samples, b: &Samples| a.iter().zip(b).map(|(a, b)| a + b).collect::<Samples>();
    let (shape, is_float) = (
        hypothesis.interface.plain(hypothesis.points),
        hypothesis.interface.input_scalar().is_float(),
    );
    let test_case = inference.test_case(hypothesis, mode, shape, 0);
    let signal = |seed: u64| {
        test_case
            .clone()
            .with(noise(test_case.input.len(), seed, Scalar::F32))
            .louder(if is_float { 1.0 } else { 256.0 })
    };
    let [x, y] = [10, 11].map(|seed| signal(seed).input);
    let gains = if is_float { EXACT_GAINS } else { [1, 2, 4, 6] }.map(|power| 2f64.powi(power));
    let inputs = [x.clone(), y.clone(), add(&x, &y), scaled(&x, 0.0)]
        .into_iter()
        .chain(gains.map(|gain| scaled(&x, gain)));
    let test_cases: Vec<TestCase> = inputs.map(|input| test_case.clone().with(input)).collect();
    let outputs = experiment::run_cases(inference.probe, &test_cases)?
        .into_iter()
        .map(|outcome| Ok(outcome?.output));
    let outputs: Vec<Samples> = outputs
        .collect::<Result<_, Failure>>()
        .map_err(Reason::Misbehaves)?;
    // Doubles may pass through floats on the way; the error against the true DFT shows that.
    let unit = hypothesis.interface.coarser().pick(
        f64::from(f32::EPSILON),
        (4.0 * error).clamp(f64::EPSILON, f32::EPSILON.into()),
    );
    let total = (hypothesis.points * shape.rows) as f64;
    if outputs[3].iter().any(|value| *value != 0.0) {
        Err(Reason::NotLinear("silence does not give silence"))
    } else if gains
        .iter()
        .zip(&outputs[4..])
        .any(|(gain, output)| scaled(&outputs[0], *gain) != *output)
    {
        Err(Reason::NotLinear(
            "scaling its input by a power of two does not scale its output exactly",
        ))
    } else if distance(&add(&outputs[0], &outputs[1]), &outputs[2]).0 > 4.0 * unit * total.sqrt() {
        Err(Reason::NotLinear(
            "the transform of a sum is not the sum of the transforms",
        ))
    } else {
        Ok(())
    }
}

/// The widest range of amplitudes in which neither the original nor the back end overflows, or loses digits.
fn range(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
    error: f64,
) -> Result<i32, Reason> {
    let wide = hypothesis.interface.coarser().pick(80, 900);
    let test_cases = [wide, -wide].map(|power| {
        inference
            .test_case(
                hypothesis,
                mode,
                hypothesis.interface.plain(hypothesis.points),
                0,
            )
            .louder(2f64.powi(power))
    });
    let holds = inference
        .measure(&test_cases)?
        .is_ok_and(|measured| measured.iter().all(|(_, now)| *now <= 2.0 * error + 1e-15));
    // Those calls are short. A long one with a large scale could still overflow.
    let Scale {
        factor,
        half_powers,
    } = mode.dft().scale;
    let is_modest = (1.0 / 16.0..=16.0).contains(&factor.abs()) && half_powers <= 1;
    Ok(
        if holds && (is_modest || hypothesis.interface.coarser() == Scalar::F64) {
            wide
        } else {
            NARROW
        },
    )
}
