//! What a transform should give, and how far a result is from that.

use super::relatives;
use super::relatives::{turned, weighed};
use super::signal::{Samples, distance, levels, reversed, scaled};
use crate::harness::probe::Probe;
use crate::spec::{Interface, Kind, Order, Packing, Shape, Transform};
use facc_core::reason::Reason;

/// The error at which a result stops being rounding. Tables of five digits give 2.5e-5, and the nearest
/// known impostors 8e-4.
pub(crate) const ROUNDING: f64 = 1e-4;

/// The sizes of a transform.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub length: usize,
    pub rows: usize,
    pub across: bool,
}

impl Extent {
    pub fn of(interface: &Interface, shape: &Shape) -> Extent {
        Extent {
            length: interface.size().at(shape.points),
            rows: shape.rows,
            across: interface.is_grid(),
        }
    }

    pub fn total(self) -> usize {
        self.length * if self.across { self.rows } else { 1 }
    }
}

/// The DFT of real samples, with real and imaginary parts in turn.
pub(crate) fn real_bins(probe: &mut Probe, samples: &[f64]) -> Result<Samples, Reason> {
    let mut pairs = vec![0.0; 2 * samples.len()];
    for (index, sample) in samples.iter().enumerate() {
        pairs[2 * index] = *sample;
    }
    probe.dft(&pairs, -1, 1, false)
}

fn to_spectrum(probe: &mut Probe, packing: &Packing, samples: &[f64]) -> Result<Samples, Reason> {
    let (bins, length) = (real_bins(probe, samples)?, samples.len());
    let mut spectrum = vec![
        0.0;
        packing
            .runs
            .iter()
            .map(|run| run.places(length).size_hint().0)
            .sum()
    ];
    for (run, bin, index) in packing.places(length) {
        spectrum[index] = run.gain * bins[2 * bin + run.part];
    }
    Ok(spectrum)
}

fn from_spectrum(
    probe: &mut Probe,
    packing: &Packing,
    spectrum: &[f64],
    length: usize,
) -> Result<Samples, Reason> {
    // Twice the lower half has the same real part as both halves.
    let mut bins = vec![0.0; 2 * length];
    for (run, bin, index) in packing.places(length) {
        bins[2 * bin + run.part] += run.gain
            * spectrum[index]
            * if bin == 0 || 2 * bin == length {
                1.0
            } else {
                2.0
            };
    }
    Ok(probe
        .dft(&bins, 1, 1, false)?
        .into_iter()
        .step_by(2)
        .collect())
}

/// Each pair from the place that the order gives for it, or if `back`, to that place.
fn reorder(
    samples: Samples,
    order: Order,
    transform: &Transform,
    extent: Extent,
    back: bool,
) -> Samples {
    if order == Order::Natural {
        return samples;
    }
    let (list, mut moved) = (transform.lists.get(&extent.length), samples.clone());
    for here in 0..extent.length * extent.rows {
        let (row, k) = (here / extent.length, here % extent.length);
        let there = match list.filter(|_| order == Order::Listed) {
            Some(list) => row * extent.length + usize::from(list[k]),
            None => {
                (if extent.across {
                    reversed(row, extent.rows)
                } else {
                    row
                }) * extent.length
                    + reversed(k, extent.length)
            }
        };
        let (to, from) = if back { (there, here) } else { (here, there) };
        (moved[2 * to], moved[2 * to + 1]) = (samples[2 * from], samples[2 * from + 1]);
    }
    moved
}

pub(crate) fn conjugate(pairs: &[f64]) -> Samples {
    pairs
        .chunks_exact(2)
        .flat_map(|pair| [pair[0], -pair[1]])
        .collect()
}

/// The unscaled transform without its window, from the order of the input's memory to the order of the output's, or
/// the way back.
pub(crate) fn apply(
    probe: &mut Probe,
    transform: &Transform,
    given: &[f64],
    extent: Extent,
    back: bool,
) -> Result<Samples, Reason> {
    let sign = if back {
        -transform.sign
    } else {
        transform.sign
    };
    match &transform.relative {
        Some(relative) if relative.kind != Kind::Dft => {
            return relatives::real(probe, relative, transform.sign, given, extent.length, back);
        }
        Some(relative) if relative.shifts != [0, 0] => {
            let [first, last] = [!back, back].map(|side| sign * relative.shifts[usize::from(side)]);
            return Ok(turned(
                probe.dft(&turned(given.to_vec(), first), sign, 1, false)?,
                last,
            ));
        }
        _ => {}
    }
    let Some(packing) = &transform.packing else {
        let (first, last) = if back {
            (transform.output, transform.input)
        } else {
            (transform.input, transform.output)
        };
        let turn = |samples: Samples, is_due: bool| {
            if transform.conjugated && is_due {
                conjugate(&samples)
            } else {
                samples
            }
        };
        let given = reorder(turn(given.to_vec(), back), first, transform, extent, back);
        let bins = probe.dft(&given, sign, extent.rows, extent.across)?;
        return Ok(turn(reorder(bins, last, transform, extent, back), !back));
    };
    let rows = given
        .chunks(given.len() / extent.rows)
        .map(|row| match sign {
            ..0 => to_spectrum(probe, packing, row),
            _ => from_spectrum(probe, packing, row, extent.length),
        });
    Ok(rows.collect::<Result<Vec<_>, _>>()?.concat())
}

pub(crate) fn expected(
    probe: &mut Probe,
    transform: &Transform,
    input: &[f64],
    extent: Extent,
) -> Result<Samples, Reason> {
    let Some(window) = transform.window() else {
        return Ok(scaled(
            &apply(probe, transform, input, extent, false)?,
            transform.scale.at(extent.total()),
        ));
    };
    let weights = window
        .weights
        .get(&extent.length)
        .ok_or(Reason::Probe("a window was not measured".into()))?;
    Ok(match window.side {
        0 => apply(probe, transform, &weighed(input, weights), extent, false)?,
        _ => weighed(&apply(probe, transform, input, extent, false)?, weights),
    })
}

/// How far `got` is from the transform of `input`: the worst bin's error over the RMS of all bins.
/// A fault in one column of the matrix is spread thinly over all bins, so the error is also
/// transformed back, and its worst sample measured against the input's largest.
pub(crate) fn error(
    probe: &mut Probe,
    transform: &Transform,
    input: &[f64],
    got: &[f64],
    extent: Extent,
) -> Result<f64, Reason> {
    let (forward, residual) = distance(&expected(probe, transform, input, extent)?, got);
    if !forward.is_finite() {
        return Ok(f64::INFINITY);
    }
    let back = apply(probe, transform, &residual, extent, true)?;
    // A spectrum with its mirror image goes back twice over.
    let copies = if transform.packing.is_some() {
        1.5 * (got.len() as f64 / input.len() as f64).round().max(1.0)
    } else {
        1.0
    };
    let (rms, most) = levels(input);
    Ok(forward.max(levels(&back).1 / copies / (extent.total() as f64).sqrt() * rms / most))
}

/// The largest difference between `got` and the transform of `input`, and how much of that a fixed-point
/// original may owe to rounding: a few steps for each stage, as its gain carries them on, and tables of 15 bits.
pub(crate) fn last_bits(
    probe: &mut Probe,
    transform: &Transform,
    input: &[f64],
    got: &[f64],
    extent: Extent,
) -> Result<(f64, f64), Reason> {
    let (wanted, total) = (
        expected(probe, transform, input, extent)?,
        extent.total() as f64,
    );
    let worst = wanted
        .iter()
        .zip(got)
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, f64::max);
    let gain = (transform.scale.at(extent.total()).abs() * total.sqrt()).max(1.0);
    Ok((
        worst,
        (4.0 + 2.0 * total.log2()) * gain + 4e-5 * total.log2() * levels(&wanted).1,
    ))
}
