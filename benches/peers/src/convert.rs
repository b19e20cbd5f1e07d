//! Gives a peer's transform the layout of a case, with the loops of `c/convert.c`.

use crate::case::Case;
use crate::real::Real;
use crate::rows::Layout;
use facc_bench_support::contest::Contestant;
use std::ffi::c_void;

type Data = *mut c_void;
/// A loop that packs a spectrum, in each precision.
type Packer = [unsafe extern "C" fn(Data, Data, usize); 2];

/// Declares the two precisions of each loop, and puts them in an array.
macro_rules! loops {
    ($($both:ident = $single:ident $double:ident($($name:ident: $kind:ty),*);)*) => {$(
        unsafe extern "C" {
            fn $single($($name: $kind),*);
            fn $double($($name: $kind),*);
        }
        const $both: [unsafe extern "C" fn($($kind),*); 2] = [$single, $double];
    )*};
}

loops! {
    INTERLEAVE = interleave_f32 interleave_f64(re: Data, im: Data, to: Data, n: usize);
    DEINTERLEAVE = deinterleave_f32 deinterleave_f64(from: Data, re: Data, im: Data, n: usize);
    REVERSE = reverse_f32 reverse_f64(from: Data, to: Data, tiles: *const u32, n: usize);
    OOURA_OF_BINS = ooura_of_bins_f32 ooura_of_bins_f64(bins: Data, to: Data, n: usize);
    OOURA_OF_HALVES = ooura_of_halves_f32 ooura_of_halves_f64(halves: Data, to: Data, n: usize);
    FFTPACK_OF_BINS = fftpack_of_bins_f32 fftpack_of_bins_f64(bins: Data, to: Data, n: usize);
    FFTPACK_OF_HALVES = fftpack_of_halves_f32 fftpack_of_halves_f64(halves: Data, to: Data, n: usize);
}

/// Completes a transform between the arrays of `Case::plain`.
pub fn from_plain<T: Real>(case: &Case<T>, transform: Contestant<'static>) -> Contestant<'static> {
    let needs_conversion = !matches!(case.layout, Layout::Complex | Layout::Bins);
    let suits_the_loops = case.points >= 32 && case.points.is_power_of_two();
    assert!(suits_the_loops || !needs_conversion);

    match case.layout {
        Layout::Complex | Layout::Bins | Layout::Batch | Layout::Square => transform,
        Layout::Ooura => packed(case, transform, OOURA_OF_BINS),
        Layout::Fftpack => packed(case, transform, FFTPACK_OF_BINS),
        Layout::Split => split(case, transform),
        Layout::Reversed => bit_reversed(case, transform),
    }
}

/// Completes a transform to FFTW's half-complex order, for one of the two packed layouts.
pub fn from_half_complex<T: Real>(
    case: &Case<T>,
    transform: Contestant<'static>,
) -> Contestant<'static> {
    match case.layout {
        Layout::Ooura => packed(case, transform, OOURA_OF_HALVES),
        _ => packed(case, transform, FFTPACK_OF_HALVES),
    }
}

fn packed<T: Real>(
    case: &Case<T>,
    mut transform: Contestant<'static>,
    packer: Packer,
) -> Contestant<'static> {
    let Case { output, points, .. } = *case;
    let spectrum = case.plain().to;
    let pack = packer[T::INDEX];

    Box::new(move || {
        transform();
        // SAFETY: the arrays are apart, and have room for n + 2 numbers.
        unsafe { pack(spectrum.cast(), output.cast(), points) }
    })
}

fn split<T: Real>(case: &Case<T>, mut transform: Contestant<'static>) -> Contestant<'static> {
    let [xr, xi, yr, yi] = case.split_arrays();
    let plain = case.plain();
    let points = case.points;

    // SAFETY: the arrays are apart, and each has room for n points in either layout.
    Box::new(move || unsafe {
        INTERLEAVE[T::INDEX](xr, xi, plain.from.cast(), points);
        transform();
        DEINTERLEAVE[T::INDEX](plain.to.cast(), yr, yi, points);
    })
}

fn bit_reversed<T: Real>(
    case: &Case<T>,
    mut transform: Contestant<'static>,
) -> Contestant<'static> {
    let Case { output, points, .. } = *case;
    let spectrum = case.plain().to;

    // The loop moves tiles of sixteen points, and needs the bit reversal of their indices.
    let count = points as u32 / 16;
    let mut tiles = Vec::new();
    for tile in 0..count {
        tiles.push(tile.reverse_bits() >> (32 - count.ilog2()));
    }

    Box::new(move || {
        transform();
        // SAFETY: the arrays are apart and hold n points, and the table is the one for n.
        unsafe { REVERSE[T::INDEX](spectrum.cast(), output.cast(), tiles.as_ptr(), points) }
    })
}
