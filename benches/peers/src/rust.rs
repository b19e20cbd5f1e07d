//! rustfft, and for real samples realfft, with their scratch allocated beforehand.

use crate::case::{Case, Plain};
use crate::convert;
use crate::real::Real;
use crate::timing::Contestant;
use rustfft::num_complex::Complex;
use std::slice::{from_raw_parts, from_raw_parts_mut};

/// The call that keeps its input, and the one that may destroy it.
fn complex<T: Real>(case: &mut Case<T>) -> Vec<Contestant<'static>> {
    let (
        n,
        Plain {
            from,
            spoilable,
            to,
        },
    ) = (case.points, case.plain());
    let [keeping, spoiling] = [T::complex(n), T::complex(n)];
    let lengths = [
        keeping.get_immutable_scratch_len(),
        spoiling.get_outofplace_scratch_len(),
    ];
    let scratch: *mut Complex<T> = case.array(2 * lengths[0].max(lengths[1])).cast();
    // SAFETY: the arrays are apart, and hold n points or the scratch's length.
    unsafe {
        vec![
            Box::new(move || {
                let (output, scratch) = (
                    from_raw_parts_mut(to.cast(), n),
                    from_raw_parts_mut(scratch, lengths[0]),
                );
                keeping.process_immutable_with_scratch(
                    from_raw_parts(from.cast(), n),
                    output,
                    scratch,
                )
            }),
            Box::new(move || {
                let (output, scratch) = (
                    from_raw_parts_mut(to.cast(), n),
                    from_raw_parts_mut(scratch, lengths[1]),
                );
                spoiling.process_outofplace_with_scratch(
                    from_raw_parts_mut(spoilable.cast(), n),
                    output,
                    scratch,
                )
            }),
        ]
    }
}

fn real<T: Real>(case: &mut Case<T>) -> Vec<Contestant<'static>> {
    let (n, Plain { spoilable, to, .. }, fft) = (case.points, case.plain(), T::real(case.points));
    let length = fft.get_scratch_len();
    let scratch: *mut Complex<T> = case.array(2 * length).cast();
    // SAFETY: the arrays are apart, and hold n samples, their bins and the scratch's length.
    vec![Box::new(move || unsafe {
        let (samples, bins) = (
            from_raw_parts_mut(spoilable, n),
            from_raw_parts_mut(to.cast(), n / 2 + 1),
        );
        fft.process_with_scratch(samples, bins, from_raw_parts_mut(scratch, length))
            .expect("the lengths are right")
    })]
}

pub fn contestants<T: Real>(case: &mut Case<T>) -> Vec<Contestant<'static>> {
    let transforms = if case.layout.is_real() {
        real(case)
    } else {
        complex(case)
    };
    transforms
        .into_iter()
        .map(|transform| convert::of_plain(case, transform))
        .collect()
}
