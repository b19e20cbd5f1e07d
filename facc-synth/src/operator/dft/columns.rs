//! The part of a transform in two or three dimensions that goes across its rows.

use super::Packing;
use crate::operator::samples::Samples;
use crate::operator::{Extent, Oracle};
use facc_core::reason::Reason;

/// Transforms rows of complex numbers down the columns of each plane, and through the planes.
pub(super) fn transform(
    oracle: &mut dyn Oracle,
    mut pairs: Samples,
    sign: i32,
    extent: Extent,
) -> Result<Samples, Reason> {
    let width = pairs.len() / 2 / extent.rows;
    let height = extent.height();
    for (length, gap) in [(height, width), (extent.planes, width * height)] {
        if length > 1 {
            let lines = transposed(&pairs, length, gap);
            let bins = oracle.dft(&lines, sign, pairs.len() / 2 / length, false)?;
            pairs = transposed(&bins, gap, length);
        }
    }
    Ok(pairs)
}

/// Transposes each of a series of matrices of complex numbers.
fn transposed(pairs: &[f64], rows: usize, columns: usize) -> Samples {
    let mut result = vec![0.0; pairs.len()];
    let size = 2 * rows * columns;
    for (from, to) in pairs.chunks(size).zip(result.chunks_mut(size)) {
        // Plain indices are quick in an unoptimised build script.
        let mut index = 0;
        while index < rows * columns {
            let place = index % columns * rows + index / columns;
            to[2 * place] = from[2 * index];
            to[2 * place + 1] = from[2 * index + 1];
            index += 1;
        }
    }
    result
}

/// The same for the rows of a real transform's spectrum: after they are made if `sign` is negative, and otherwise
/// before they are used.
pub(super) fn transform_spectra(
    oracle: &mut dyn Oracle,
    packing: &Packing,
    mut spectra: Samples,
    sign: i32,
    extent: Extent,
) -> Result<Samples, Reason> {
    let is_shared = packing.shares_first_pair(extent.length);
    if is_shared && sign > 0 {
        mix_first_column(&mut spectra, extent.rows, join);
    }

    let column_sign = if packing.is_conjugated() { -sign } else { sign };
    spectra = transform(oracle, spectra, column_sign, extent)?;

    if is_shared && sign < 0 {
        mix_first_column(&mut spectra, extent.rows, separate);
    }
    Ok(spectra)
}

/// A column of two real bins is transformed as one complex signal. From two opposite bins of that, this gives a bin
/// of the first, and i times a bin of the second.
fn separate([a, b, c, d]: [f64; 4]) -> [f64; 4] {
    [a + c, b - d, a - c, b + d].map(|sum| sum / 2.0)
}

/// The reverse of [`separate`].
fn join([a, b, c, d]: [f64; 4]) -> [f64; 4] {
    [a + c, b + d, a - c, d - b]
}

/// Replaces the first pairs of each two opposite rows.
fn mix_first_column(spectra: &mut [f64], rows: usize, mix: fn([f64; 4]) -> [f64; 4]) {
    let pitch = spectra.len() / rows;
    for row in 1..rows.div_ceil(2) {
        let (near, far) = (row * pitch, (rows - row) * pitch);
        let places = [near, near + 1, far, far + 1];
        let mixed = mix(places.map(|place| spectra[place]));
        for (place, number) in places.into_iter().zip(mixed) {
            spectra[place] = number;
        }
    }
}
