//! What a transform should give, and how far a result is from that.

use super::relative_reference::{self, turned, weighed};
use super::{Kind, Order, Packing, Transform, columns, low_overlap};
use crate::operator::samples::{Samples, distance, levels, scaled};
use crate::operator::{Extent, Oracle};
use facc_core::reason::Reason;

/// Whether a transform's matrix is applied, or its conjugate transpose, which undoes it but for a scale.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Back,
}

impl Direction {
    /// The side that is read and the side that is written, where 0 is the input and 1 the output.
    pub fn sides(self) -> (usize, usize) {
        match self {
            Direction::Forward => (0, 1),
            Direction::Back => (1, 0),
        }
    }
}

/// The DFT of real samples, with real and imaginary parts in turn.
pub(crate) fn real_bins(oracle: &mut dyn Oracle, samples: &[f64]) -> Result<Samples, Reason> {
    bins_of_rows(oracle, samples, 1)
}

fn bins_of_rows(oracle: &mut dyn Oracle, samples: &[f64], rows: usize) -> Result<Samples, Reason> {
    let mut pairs = vec![0.0; 2 * samples.len()];
    for (index, sample) in samples.iter().enumerate() {
        pairs[2 * index] = *sample;
    }
    oracle.dft(&pairs, -1, rows, false)
}

fn to_spectrum(
    oracle: &mut dyn Oracle,
    packing: &Packing,
    samples: &[f64],
    extent: Extent,
) -> Result<Samples, Reason> {
    let length = samples.len() / extent.rows;
    let all_bins = bins_of_rows(oracle, samples, extent.rows)?;

    let places: Vec<_> = packing.places(length).collect();
    let numbers = packing.numbers(length);
    let mut spectra = vec![0.0; numbers * extent.rows];
    for (spectrum, bins) in spectra.chunks_mut(numbers).zip(all_bins.chunks(2 * length)) {
        for &(run, bin, index) in &places {
            spectrum[index] = run.gain * bins[2 * bin + run.part];
        }
    }

    if extent.across && extent.rows > 1 {
        return columns::transform_spectra(oracle, packing, spectra, -1, extent);
    }
    Ok(spectra)
}

fn from_spectrum(
    oracle: &mut dyn Oracle,
    packing: &Packing,
    spectra: &[f64],
    extent: Extent,
) -> Result<Samples, Reason> {
    let mut spectra = spectra.to_vec();
    if extent.across && extent.rows > 1 {
        spectra = columns::transform_spectra(oracle, packing, spectra, 1, extent)?;
    }

    // Twice the lower half of the bins gives the same real parts as both halves.
    let length = extent.length;
    let places: Vec<_> = packing.places(length).collect();
    let numbers = spectra.len() / extent.rows;
    let mut all_bins = vec![0.0; 2 * length * extent.rows];
    for (spectrum, bins) in spectra.chunks(numbers).zip(all_bins.chunks_mut(2 * length)) {
        for &(run, bin, index) in &places {
            let has_mirror_image = bin != 0 && 2 * bin != length;
            let copies = if has_mirror_image { 2.0 } else { 1.0 };
            bins[2 * bin + run.part] += run.gain * spectrum[index] * copies;
        }
    }

    let pairs = oracle.dft(&all_bins, 1, extent.rows, false)?;
    Ok(pairs.into_iter().step_by(2).collect())
}

/// The index with its bits reversed. The count must be a power of two.
pub(super) fn reversed(index: usize, count: usize) -> usize {
    let unused_bits = usize::BITS - count.ilog2();
    index.reverse_bits().checked_shr(unused_bits).unwrap_or(0)
}

/// The same for a row of a grid, whose plane is reversed on its own.
fn reversed_row(row: usize, extent: Extent) -> usize {
    let height = extent.height();
    reversed(row / height, extent.planes) * height + reversed(row % height, height)
}

/// Takes each pair from the place that the order gives for it, or going back, puts it there.
fn reorder(
    samples: Samples,
    order: Order,
    transform: &Transform,
    extent: Extent,
    direction: Direction,
) -> Samples {
    let list = match order {
        Order::Natural => return samples,
        Order::BitReversed | Order::PartReversed(_) => None,
        Order::Listed => transform.lists.get(&extent.length),
    };

    let mut moved = samples.clone();
    for here in 0..extent.length * extent.rows {
        let row = here / extent.length;
        let column = here % extent.length;
        let (other_row, other_column) = match list {
            Some(list) => (row, usize::from(list[column])),
            None if extent.across => (reversed_row(row, extent), reversed(column, extent.length)),
            None => (row, reversed(column, extent.length)),
        };

        let there = other_row * extent.length + other_column;
        let (to, from) = match direction {
            Direction::Forward => (here, there),
            Direction::Back => (there, here),
        };
        for part in 0..2 {
            if order != Order::PartReversed(1 - part) {
                moved[2 * to + part] = samples[2 * from + part];
            }
        }
    }
    moved
}

pub(crate) fn conjugate(pairs: &[f64]) -> Samples {
    let mut conjugates = Vec::with_capacity(pairs.len());
    for pair in pairs.chunks_exact(2) {
        conjugates.extend([pair[0], -pair[1]]);
    }
    conjugates
}

fn apply_complex(
    oracle: &mut dyn Oracle,
    transform: &Transform,
    given: &[f64],
    extent: Extent,
    direction: Direction,
) -> Result<Samples, Reason> {
    let (sign, first_order, last_order) = match direction {
        Direction::Forward => (transform.sign, transform.input, transform.output),
        Direction::Back => (-transform.sign, transform.output, transform.input),
    };

    let given = if transform.conjugated && direction == Direction::Back {
        conjugate(given)
    } else {
        given.to_vec()
    };
    let given = reorder(given, first_order, transform, extent, direction);

    // The oracle itself goes down the columns of one plane only.
    let has_planes = extent.planes > 1;
    let mut bins = oracle.dft(&given, sign, extent.rows, extent.across && !has_planes)?;
    if has_planes {
        bins = columns::transform(oracle, bins, sign, extent)?;
    }

    let bins = reorder(bins, last_order, transform, extent, direction);
    if transform.conjugated && direction == Direction::Forward {
        return Ok(conjugate(&bins));
    }
    Ok(bins)
}

fn apply_in(
    oracle: &mut dyn Oracle,
    transform: &Transform,
    given: &[f64],
    extent: Extent,
    direction: Direction,
) -> Result<Samples, Reason> {
    let sign = match direction {
        Direction::Forward => transform.sign,
        Direction::Back => -transform.sign,
    };

    if let Some(relative) = &transform.relative {
        if relative.kind.overlap() > 0 {
            return low_overlap::apply(oracle, relative.kind, given, extent.length, direction);
        }
        if relative.kind != Kind::Dft {
            let (sign, points) = (transform.sign, extent.length);
            return relative_reference::apply(oracle, relative, sign, given, points, direction);
        }
        if relative.shifts != [0, 0] {
            // A shift of one side's index is a rotation of the other side's samples.
            let (from, to) = direction.sides();
            let rotated = turned(given.to_vec(), sign * relative.shifts[to]);
            let bins = oracle.dft(&rotated, sign, 1, false)?;
            return Ok(turned(bins, sign * relative.shifts[from]));
        }
    }

    let Some(packing) = &transform.packing else {
        return apply_complex(oracle, transform, given, extent, direction);
    };
    if sign < 0 {
        to_spectrum(oracle, packing, given, extent)
    } else {
        from_spectrum(oracle, packing, given, extent)
    }
}

/// The transform without its scale or window, from the order of the input's memory to the order of the
/// output's.
pub(crate) fn apply(
    oracle: &mut dyn Oracle,
    transform: &Transform,
    given: &[f64],
    extent: Extent,
) -> Result<Samples, Reason> {
    apply_in(oracle, transform, given, extent, Direction::Forward)
}

/// The way back from [`apply`], but for a scale.
pub(crate) fn apply_back(
    oracle: &mut dyn Oracle,
    transform: &Transform,
    given: &[f64],
    extent: Extent,
) -> Result<Samples, Reason> {
    apply_in(oracle, transform, given, extent, Direction::Back)
}

/// The true result for `input`.
pub(crate) fn expected(
    oracle: &mut dyn Oracle,
    transform: &Transform,
    input: &[f64],
    extent: Extent,
) -> Result<Samples, Reason> {
    let Some(window) = transform.window() else {
        let unscaled = apply(oracle, transform, input, extent)?;
        return Ok(scaled(&unscaled, transform.scale.at(extent.total())));
    };
    let Some(weights) = window.weights.get(&extent.length) else {
        return Err(Reason::Probe("a window was not measured".into()));
    };

    if window.side == 0 {
        return apply(oracle, transform, &weighed(input, weights), extent);
    }
    let mut output = weighed(&apply(oracle, transform, input, extent)?, weights);
    if let Kind::LowImdct(_) = transform.kind() {
        low_overlap::add_carry(&mut output, &input[extent.length..], weights);
    }
    Ok(output)
}

/// How far `got` is from the transform of `input`: the worst bin's error over the RMS of all bins.
///
/// A fault in one column of the matrix is spread thinly over all bins, so the error is also
/// transformed back, and its worst sample measured against the input's largest.
pub(crate) fn error(
    oracle: &mut dyn Oracle,
    transform: &Transform,
    input: &[f64],
    got: &[f64],
    extent: Extent,
) -> Result<f64, Reason> {
    let wanted = expected(oracle, transform, input, extent)?;
    let (in_bins, residual) = distance(&wanted, got);
    if !in_bins.is_finite() {
        return Ok(f64::INFINITY);
    }

    // A spectrum with its mirror image goes back twice over.
    let copies = match transform.packing {
        Some(_) => 1.5 * (got.len() as f64 / input.len() as f64).round().max(1.0),
        None => 1.0,
    };
    let back = apply_back(oracle, transform, &residual, extent)?;
    let (_, worst_sample) = levels(&back);
    let (rms, largest) = levels(input);
    let in_samples = worst_sample / copies / (extent.total() as f64).sqrt() * rms / largest;

    Ok(in_bins.max(in_samples))
}

/// The largest difference between `got` and the transform of `input`, and how much of that a fixed-point
/// original may owe to rounding.
pub(crate) fn last_bits(
    oracle: &mut dyn Oracle,
    transform: &Transform,
    input: &[f64],
    got: &[f64],
    extent: Extent,
) -> Result<(f64, f64), Reason> {
    let wanted = expected(oracle, transform, input, extent)?;
    let mut worst = 0f64;
    for (wanted, got) in wanted.iter().zip(got) {
        worst = worst.max((wanted - got).abs());
    }

    // Each stage rounds by a few steps, which the gain carries on, and its table may have only 15 bits.
    let total = extent.total() as f64;
    let stages = total.log2();
    let gain = (transform.scale.at(extent.total()).abs() * total.sqrt()).max(1.0);
    let (_, largest) = levels(&wanted);
    let allowed = (4.0 + 2.0 * stages) * gain + 4e-5 * stages * largest;

    Ok((worst, allowed))
}
