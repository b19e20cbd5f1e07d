//! The second and third layers: the function is linear, and it is the DFT to within rounding.

use super::{Draft, Lab, headroom};
use crate::harness::experiment;
use crate::harness::experiment::{ROUNDING, Samples, Shot, distance, noise, scaled};
use crate::ir::Scalar;
use crate::spec::{Mode, Scale};
use facc_core::reason::{Failure, Reason};

const SIGNALS: u64 = 8;
const EXACT_GAINS: [i32; 4] = [20, -20, 40, -40];
/// Any integer is in this range.
const NARROW: i32 = 40;

/// Drops the modes that fail. Gives the worst error of the rest, and their range of amplitudes.
pub(super) fn check(lab: &mut Lab, draft: &mut Draft) -> Result<(f64, i32), Reason> {
    let (mut worst, mut narrowest, mut complaint, mut index) = (0.0, i32::MAX, None, 0);
    while index < draft.modes.len() {
        match check_mode(lab, draft, index) {
            Ok((error, range)) => {
                (worst, narrowest, index) = (error.max(worst), range.min(narrowest), index + 1)
            }
            Err(reason) => {
                if draft.modes.len() == 1 {
                    [draft.points]
                        .into_iter()
                        .chain(draft.second)
                        .for_each(|points| lab.find_example(draft, 0, points));
                }
                complaint.get_or_insert(reason);
                let failed = draft.modes.remove(index);
                draft.others.push(failed.recipe);
            }
        }
    }
    complaint
        .filter(|_| draft.modes.is_empty())
        .map_or(Ok((worst, narrowest)), Err)
}

fn check_mode(lab: &mut Lab, draft: &mut Draft, index: usize) -> Result<(f64, i32), Reason> {
    for points in draft.second.into_iter().chain([draft.points]) {
        lab.learn_tables(draft, index, points)?
            .map_err(Reason::Misbehaves)?;
    }
    if draft.frame.is_fixed_point() {
        draft.modes[index].transform.headroom = Some(headroom::find(lab, draft, index)?);
    }
    let mode = &draft.modes[index];
    let error = accuracy(lab, draft, mode)?;
    if draft.frame.is_fixed_point() {
        quiet_input(lab, draft, mode)?;
        return Ok((error, NARROW));
    }
    linearity(lab, draft, mode, error)?;
    Ok((
        error,
        if draft.frame.scalar(&draft.frame.input).is_float() {
            range(lab, draft, mode, error)?
        } else {
            NARROW
        },
    ))
}

fn accuracy(lab: &mut Lab, draft: &Draft, mode: &Mode) -> Result<f64, Reason> {
    let mut worst = 0.0;
    for points in draft.second.into_iter().chain([draft.points]) {
        let shot = |seed: u64| Shot {
            poison: seed == 1,
            ..lab.shot(draft, mode, draft.frame.plain(points), seed)
        };
        let measured = lab
            .measure(&(0..SIGNALS).map(shot).collect::<Vec<_>>())?
            .map_err(Reason::Misbehaves)?;
        let error = measured.iter().map(|(_, error)| *error).fold(0.0, f64::max);
        if error > 0.1 && measured[0].1 <= ROUNDING {
            return Err(
                match lab.candidate.effects.writes.is_empty() && !lab.candidate.writes_context() {
                    true => Reason::NotLinear("it reads memory that is not its input"),
                    false => Reason::History("its result changes when it is called again"),
                },
            );
        }
        if error > ROUNDING {
            return Err(Reason::Inexact {
                points: draft.frame.length(points),
                error,
            });
        }
        worst = error.max(worst);
    }
    Ok(worst)
}

/// The guard admits any level below the headroom, down to silence.
fn quiet_input(lab: &mut Lab, draft: &Draft, mode: &Mode) -> Result<(), Reason> {
    let noise = lab.shot(draft, mode, draft.frame.plain(draft.points), 12);
    let loudest = experiment::levels(&noise.input).1;
    let levels = std::iter::successors(Some(2.0), |level| Some(4.0 * level))
        .take_while(|level| *level < loudest);
    let shots: Vec<Shot> = levels
        .chain([0.0])
        .map(|level| noise.clone().louder(level / loudest))
        .collect();

    let measured = lab.measure(&shots)?.map_err(Reason::Misbehaves)?;
    if measured.iter().any(|(_, error)| *error > ROUNDING) {
        return Err(Reason::NotLinear(
            "on quiet input, more than its last bits are off",
        ));
    }
    Ok(())
}

fn linearity(lab: &mut Lab, draft: &Draft, mode: &Mode, error: f64) -> Result<(), Reason> {
    let add = |a: &Samples, b: &Samples| a.iter().zip(b).map(|(a, b)| a + b).collect::<Samples>();
    let (shape, is_float) = (
        draft.frame.plain(draft.points),
        draft.frame.scalar(&draft.frame.input).is_float(),
    );
    let shot = lab.shot(draft, mode, shape, 0);
    let signal = |seed: u64| {
        shot.clone()
            .with(noise(shot.input.len(), seed, Scalar::F32))
            .louder(if is_float { 1.0 } else { 256.0 })
    };
    let [x, y] = [10, 11].map(|seed| signal(seed).input);
    let gains = if is_float { EXACT_GAINS } else { [1, 2, 4, 6] }.map(|power| 2f64.powi(power));
    let inputs = [x.clone(), y.clone(), add(&x, &y), scaled(&x, 0.0)]
        .into_iter()
        .chain(gains.map(|gain| scaled(&x, gain)));
    let shots: Vec<Shot> = inputs.map(|input| shot.clone().with(input)).collect();
    let outputs = experiment::fire(lab.probe, &shots)?
        .into_iter()
        .map(|reading| Ok(reading?.output));
    let outputs: Vec<Samples> = outputs
        .collect::<Result<_, Failure>>()
        .map_err(Reason::Misbehaves)?;
    // Doubles may pass through floats on the way; the error against the true DFT shows that.
    let unit = draft.frame.coarser().pick(
        f64::from(f32::EPSILON),
        (4.0 * error).clamp(f64::EPSILON, f32::EPSILON.into()),
    );
    let total = (draft.points * shape.rows) as f64;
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
fn range(lab: &mut Lab, draft: &Draft, mode: &Mode, error: f64) -> Result<i32, Reason> {
    let wide = draft.frame.coarser().pick(80, 900);
    let shots = [wide, -wide].map(|power| {
        lab.shot(draft, mode, draft.frame.plain(draft.points), 0)
            .louder(2f64.powi(power))
    });
    let holds = lab
        .measure(&shots)?
        .is_ok_and(|measured| measured.iter().all(|(_, now)| *now <= 2.0 * error + 1e-15));
    // Those calls are short. A long one with a large scale could still overflow.
    let Scale {
        factor,
        half_powers,
    } = mode.transform.scale;
    let is_modest = (1.0 / 16.0..=16.0).contains(&factor.abs()) && half_powers <= 1;
    Ok(
        if holds && (is_modest || draft.frame.coarser() == Scalar::F64) {
            wide
        } else {
            NARROW
        },
    )
}
