//! rustfft, and for real samples realfft, with their scratch allocated beforehand.

use crate::case::Case;
use crate::convert;
use crate::real::Real;
use facc_bench_support::contest::Contestant;
use rustfft::num_complex::Complex;
use std::slice::{from_raw_parts, from_raw_parts_mut};

pub fn contestants<T: Real>(case: &mut Case<T>) -> Vec<Contestant<'static>> {
    let transforms = if case.layout.is_real() {
        real(case)
    } else {
        complex(case)
    };

    let mut contestants = Vec::new();
    for transform in transforms {
        contestants.push(convert::from_plain(case, transform));
    }
    contestants
}

/// The call that keeps its input, and the one that may destroy it.
fn complex<T: Real>(case: &mut Case<T>) -> Vec<Contestant<'static>> {
    let n = case.points;
    let plain = case.plain();
    let keeping = T::complex(n);
    let destroying = T::complex(n);
    let keeping_length = keeping.get_immutable_scratch_len();
    let destroying_length = destroying.get_outofplace_scratch_len();
    let scratch: *mut Complex<T> = case.array(2 * keeping_length.max(destroying_length)).cast();

    // SAFETY: the arrays are apart, and hold n points or the scratch's length.
    let keep = move || unsafe {
        let input = from_raw_parts(plain.from.cast(), n);
        let output = from_raw_parts_mut(plain.to.cast(), n);
        let scratch = from_raw_parts_mut(scratch, keeping_length);
        keeping.process_immutable_with_scratch(input, output, scratch);
    };
    // SAFETY: as above.
    let destroy = move || unsafe {
        let input = from_raw_parts_mut(plain.destructible.cast(), n);
        let output = from_raw_parts_mut(plain.to.cast(), n);
        let scratch = from_raw_parts_mut(scratch, destroying_length);
        destroying.process_outofplace_with_scratch(input, output, scratch);
    };
    vec![Box::new(keep), Box::new(destroy)]
}

fn real<T: Real>(case: &mut Case<T>) -> Vec<Contestant<'static>> {
    let n = case.points;
    let plain = case.plain();
    let fft = T::real(n);
    let length = fft.get_scratch_len();
    let scratch: *mut Complex<T> = case.array(2 * length).cast();

    // SAFETY: the arrays are apart, and hold n samples, their bins and the scratch's length.
    vec![Box::new(move || unsafe {
        let samples = from_raw_parts_mut(plain.destructible, n);
        let bins = from_raw_parts_mut(plain.to.cast(), n / 2 + 1);
        let scratch = from_raw_parts_mut(scratch, length);
        fft.process_with_scratch(samples, bins, scratch)
            .expect("the lengths are right");
    })]
}
