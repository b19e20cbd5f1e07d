//! What a transform should give, and how far a result is from that.

use super::signal::{self, Samples, bit_reverse, distance, scaled};
use crate::packing::Packing;
use crate::probe::Probe;
use crate::reason::Reason;
use crate::spec::{Order, Transform};

/// The DFT of pairs that are taken as twice as many real samples.
pub(crate) fn real_bins(probe: &mut Probe, pairs: &Samples) -> Result<Samples, Reason> {
    probe.dft(&pairs.iter().flatten().map(|sample| [*sample, 0.0]).collect::<Samples>(), -1)
}

fn to_spectrum(probe: &mut Probe, packing: &Packing, pairs: &Samples) -> Result<Samples, Reason> {
    let (bins, mut spectrum) = (real_bins(probe, pairs)?, Samples::new());
    for (run, bin, pair, half) in packing.places(pairs.len()) {
        spectrum.resize(spectrum.len().max(pair + 1), [0.0; 2]);
        spectrum[pair][half] = run.gain * bins[bin][run.part];
    }
    Ok(spectrum)
}

fn from_spectrum(probe: &mut Probe, packing: &Packing, spectrum: &Samples, points: usize) -> Result<Samples, Reason> {
    let mut bins = vec![[0.0; 2]; 2 * points];
    for (run, bin, pair, half) in packing.places(points) {
        bins[bin][run.part] += run.gain * spectrum[pair][half];
    }
    for bin in 1..points {
        bins[2 * points - bin] = [bins[bin][0], -bins[bin][1]];
    }
    Ok(probe.dft(&bins, 1)?.chunks(2).map(|two| [two[0][0], two[1][0]]).collect())
}

/// The unscaled transform, from the order of the input's memory to the order of the output's.
fn apply(probe: &mut Probe, transform: &Transform, input: &Samples, points: usize) -> Result<Samples, Reason> {
    let in_order =
        |samples: &Samples, order: Order| if order == Order::Natural { samples.clone() } else { bit_reverse(samples) };
    match &transform.packing {
        None => Ok(in_order(&probe.dft(&in_order(input, transform.input), transform.sign)?, transform.output)),
        Some(packing) if transform.sign < 0 => to_spectrum(probe, packing, input),
        Some(packing) => from_spectrum(probe, packing, input, points),
    }
}

pub(crate) fn expected(
    probe: &mut Probe,
    transform: &Transform,
    input: &Samples,
    points: usize,
) -> Result<Samples, Reason> {
    Ok(scaled(&apply(probe, transform, input, points)?, transform.scale.at(points)))
}

/// How far `got` is from the transform of `input`: the worst bin's error over the RMS of all bins.
/// A fault in one column of the matrix is spread thinly over all bins, so the error is also
/// transformed back, and its worst sample measured against the input's largest.
pub(crate) fn error(
    probe: &mut Probe,
    transform: &Transform,
    input: &Samples,
    got: &Samples,
    points: usize,
) -> Result<f64, Reason> {
    let (forward, residual) = distance(&expected(probe, transform, input, points)?, got);
    if !forward.is_finite() {
        return Ok(f64::INFINITY);
    }
    let reverse = Transform { sign: -transform.sign, input: transform.output, output: transform.input, ..*transform };
    let back = apply(probe, &reverse, &residual, points)?;
    // What the way back does to the RMS of a signal.
    let growth = match (transform.packing, transform.sign) {
        (None, _) => 1.0,
        (Some(_), ..0) => 2.0 * (got.len() as f64 / points as f64).round(),
        (Some(_), _) => 1.0,
    };
    Ok(forward.max(signal::peak(&back) / growth / (points as f64).sqrt() / signal::crest(input)))
}
