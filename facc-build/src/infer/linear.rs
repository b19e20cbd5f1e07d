//! The second and third layers: the function is linear, and it is the DFT to within rounding.

use super::{Draft, Lab};
use crate::experiment::{self, Samples, Shot, distance, noise, scaled};
use crate::reason::{Failure, Reason};
use crate::scan::Scalar;
use crate::spec::Mode;

/// Tables of five digits give 2.5e-5, and the nearest known impostors 8e-4.
const ROUNDING: f64 = 1e-4;
const SIGNALS: u64 = 8;
const EXACT_GAINS: [i32; 4] = [20, -20, 40, -40];

/// Drops the modes that fail. Gives the worst error of the rest, and their range of amplitudes.
pub(super) fn check(lab: &mut Lab, draft: &mut Draft) -> Result<(f64, i32), Reason> {
    let (mut worst, mut narrowest, mut complaint) = (0.0, i32::MAX, None);
    for mode in std::mem::take(&mut draft.modes) {
        let checked = accuracy(lab, draft, &mode).and_then(|error| {
            linearity(lab, draft, &mode, error)?;
            Ok((error, range(lab, draft, &mode, error)?))
        });
        match checked {
            Ok((error, range)) => {
                (worst, narrowest) = (error.max(worst), range.min(narrowest));
                draft.modes.push(mode);
            }
            Err(reason) => {
                complaint.get_or_insert(reason);
                draft.others.push(mode.recipe);
            }
        }
    }
    complaint.filter(|_| draft.modes.is_empty()).map_or(Ok((worst, narrowest)), Err)
}

fn accuracy(lab: &mut Lab, draft: &Draft, mode: &Mode) -> Result<f64, Reason> {
    let mut worst = 0.0;
    for points in draft.second.into_iter().chain([draft.points]) {
        let signal = |seed: u64| experiment::signal(&draft.frame, points, seed);
        let shots: Vec<Shot> =
            (0..SIGNALS).map(|seed| Shot { poison: seed == 1, ..lab.shot(draft, mode, signal(seed)) }).collect();
        let measured = lab.measure(&shots)?.map_err(Reason::Misbehaves)?;
        let error = measured.iter().map(|(_, error)| *error).fold(0.0, f64::max);
        if error > 0.1 && measured[0].1 <= ROUNDING {
            return Err(match lab.candidate.effects.writes.is_empty() {
                true => Reason::NotLinear("it reads memory that is not its input"),
                false => Reason::History("its result changes when it is called again"),
            });
        }
        if error > ROUNDING {
            return Err(Reason::Inexact { points: draft.frame.length(points), error });
        }
        worst = error.max(worst);
    }
    Ok(worst)
}

fn linearity(lab: &mut Lab, draft: &Draft, mode: &Mode, error: f64) -> Result<(), Reason> {
    let add = |a: &Samples, b: &Samples| a.iter().zip(b).map(|(a, b)| [a[0] + b[0], a[1] + b[1]]).collect::<Samples>();
    let [x, y] = [10, 11].map(|seed| noise(draft.frame.input.count.at(draft.points), seed, Scalar::F32));
    let gains = EXACT_GAINS.map(|power| 2f64.powi(power));
    let inputs =
        [x.clone(), y.clone(), add(&x, &y), scaled(&x, 0.0)].into_iter().chain(gains.map(|gain| scaled(&x, gain)));
    let shots: Vec<Shot> = inputs.map(|input| lab.shot(draft, mode, input)).collect();
    let outputs = experiment::fire(lab.probe, &shots)?.into_iter().map(|reading| Ok(reading?.output));
    let outputs: Vec<Samples> = outputs.collect::<Result<_, Failure>>().map_err(Reason::Misbehaves)?;
    // Doubles may pass through floats on the way; the error against the true DFT shows that.
    let unit =
        draft.frame.coarser().pick(f64::from(f32::EPSILON), (4.0 * error).clamp(f64::EPSILON, f32::EPSILON.into()));
    if outputs[3].iter().flatten().any(|value| *value != 0.0) {
        Err(Reason::NotLinear("silence does not give silence"))
    } else if gains.iter().zip(&outputs[4..]).any(|(gain, output)| scaled(&outputs[0], *gain) != *output) {
        Err(Reason::NotLinear("scaling its input by a power of two does not scale its output exactly"))
    } else if distance(&add(&outputs[0], &outputs[1]), &outputs[2]).0 > 4.0 * unit * (draft.points as f64).sqrt() {
        Err(Reason::NotLinear("the transform of a sum is not the sum of the transforms"))
    } else {
        Ok(())
    }
}

/// The widest range of amplitudes in which neither the original nor the back end overflows, or loses digits.
fn range(lab: &mut Lab, draft: &Draft, mode: &Mode, error: f64) -> Result<i32, Reason> {
    let wide = draft.frame.coarser().pick(80, 900);
    let signal = experiment::signal(&draft.frame, draft.points, 0);
    let shots = [wide, -wide].map(|power| lab.shot(draft, mode, scaled(&signal, 2f64.powi(power))));
    let holds = lab.measure(&shots)?.is_ok_and(|measured| measured.iter().all(|(_, now)| *now <= 2.0 * error + 1e-15));
    Ok(if holds { wide } else { 40 })
}
