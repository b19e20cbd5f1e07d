//! Gives a peer's transform the layout of a case, with the loops of `c/convert.c`.

use crate::case::Case;
use crate::real::Real;
use crate::rows::Layout;
use crate::timing::Contestant;
use std::ffi::c_void;

type Data = *mut c_void;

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

fn packed<T: Real>(
    case: &Case<T>,
    mut transform: Contestant<'static>,
    [ooura, fftpack]: [[unsafe extern "C" fn(Data, Data, usize); 2]; 2],
) -> Contestant<'static> {
    let pack = if case.layout == Layout::Ooura {
        ooura
    } else {
        fftpack
    }[T::INDEX];
    let (spectrum, output, n) = (case.plain().to, case.output, case.points);
    Box::new(move || {
        transform();
        // SAFETY: the arrays are apart, and have room for n + 2 numbers.
        unsafe { pack(spectrum.cast(), output.cast(), n) }
    })
}

/// Completes a transform between the arrays of `Case::plain`.
pub fn of_plain<T: Real>(
    case: &Case<T>,
    mut transform: Contestant<'static>,
) -> Contestant<'static> {
    let (plain, input, output, gap, n) =
        (case.plain(), case.input, case.output, case.gap, case.points);
    assert!(
        matches!(case.layout, Layout::Complex | Layout::Bins) || n >= 32 && n.is_power_of_two()
    );
    match case.layout {
        Layout::Complex | Layout::Bins => transform,
        Layout::Ooura | Layout::Fftpack => {
            packed(case, transform, [OOURA_OF_BINS, FFTPACK_OF_BINS])
        }
        // SAFETY: the arrays are apart, and each has room for n points in either layout.
        Layout::Split => Box::new(move || unsafe {
            INTERLEAVE[T::INDEX](input.cast(), input.add(gap).cast(), plain.from.cast(), n);
            transform();
            DEINTERLEAVE[T::INDEX](plain.to.cast(), output.cast(), output.add(gap).cast(), n);
        }),
        Layout::Reversed => {
            let count = n as u32 / 16;
            let tiles: Vec<u32> = (0..count)
                .map(|tile| tile.reverse_bits() >> (32 - count.ilog2()))
                .collect();
            Box::new(move || {
                transform();
                // SAFETY: the arrays are apart and hold n points, and the table is the one for n.
                unsafe { REVERSE[T::INDEX](plain.to.cast(), output.cast(), tiles.as_ptr(), n) }
            })
        }
    }
}

/// The same for one of the two packings, from FFTW's half-complex order.
pub fn of_halves<T: Real>(case: &Case<T>, transform: Contestant<'static>) -> Contestant<'static> {
    packed(case, transform, [OOURA_OF_HALVES, FFTPACK_OF_HALVES])
}
