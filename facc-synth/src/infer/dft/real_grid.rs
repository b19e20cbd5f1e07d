//! Recognises a transform between real samples and their spectrum in two or three dimensions.
//!
//! The first row of such a spectrum is the spectrum of the sum of all rows of samples. So it shows the packing, as it
//! would in one dimension.

use super::packing::{self, Direction};
use super::real::{sample_layouts, spectrum_layouts};
use super::{FEWEST_REAL_POINTS, Match, scale};
use crate::infer::evidence::{Evidence, Recognised};
use crate::operator::Oracle;
use crate::operator::dft::{self, Transform};
use crate::operator::samples::Samples;
use crate::spec::{Operand, Signal};
use facc_core::reason::Reason;

pub(super) fn recognise(
    oracle: &mut dyn Oracle,
    evidence: &Evidence,
    signal: Signal,
) -> Result<Option<Recognised>, Reason> {
    let points = evidence.shape.points;
    if points < FEWEST_REAL_POINTS {
        return Ok(None);
    }

    for direction in [Direction::ToSpectrum, Direction::FromSpectrum] {
        for spectrum in spectrum_layouts(evidence, signal, direction) {
            for samples in sample_layouts(evidence, signal) {
                let samples = samples.padded_to(&spectrum, points);
                let (input, output) = match direction {
                    Direction::ToSpectrum => (samples, spectrum),
                    Direction::FromSpectrum => (spectrum, samples),
                };

                let (from, to) = (&input.operand, &output.operand);
                if evidence.can_feed(from, to)
                    && keeps_rows_in_place(from, to)
                    && evidence.can_be_output(to, 0)
                    && let Some(found) = identify(oracle, evidence, [from, to], direction)?
                {
                    return Ok(Some(found.between(evidence, input, output, signal)));
                }
            }
        }
    }
    Ok(None)
}

/// The runtime writes one row at a time, so a row of the output may overlap only the same row of the input.
fn keeps_rows_in_place(input: &Operand, output: &Operand) -> bool {
    input.pitch == output.pitch || !input.lanes().any(|lane| output.uses(lane.array))
}

fn identify(
    oracle: &mut dyn Oracle,
    evidence: &Evidence,
    [input, output]: [&Operand; 2],
    direction: Direction,
) -> Result<Option<Match>, Reason> {
    let (given, result) = (evidence.before(input), evidence.after(output));
    let (sign, samples, spectra, spectrum) = match direction {
        Direction::ToSpectrum => (-1, &given, &result, output),
        Direction::FromSpectrum => (1, &result, &given, input),
    };
    if !evidence.scalar(spectrum).is_float() {
        return Ok(None);
    }

    let rows = evidence.shape.all_rows();
    let extent = evidence.extent(samples.len() / rows);
    let bins = dft::real_bins(oracle, &sum_of_rows(samples, extent.length))?;
    let first_row = &spectra[..spectra.len() / rows];
    let packing = packing::derive(&bins, first_row, spectrum.lanes().count(), direction);
    if !packing.as_ref().is_some_and(|it| it.suits_grid(extent)) {
        return Ok(None);
    }

    let mut transform = Transform::plain(sign);
    transform.packing = packing;
    scale::fit(oracle, transform, &given, &result, extent)
}

fn sum_of_rows(samples: &[f64], length: usize) -> Samples {
    let mut sum = vec![0.0; length];
    for row in samples.chunks(length) {
        for (total, sample) in sum.iter_mut().zip(row) {
            *total += sample;
        }
    }
    sum
}
