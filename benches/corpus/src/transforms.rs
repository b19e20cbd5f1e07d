//! One function's race: the original, FACC, and the bare back ends at the same size, precision and placement.

use crate::arrays::{Arrays, noise};
use crate::harness::Case;
use crate::timing::{Contestant, ROUNDS, race};
use fftw_sys as sys;
use rustfft::{FftNum, FftPlanner, num_complex::Complex};
use std::{hint::black_box, ptr, slice};

const MEASURE: u32 = 0;
const ESTIMATE: u32 = 1 << 6;

/// Nanoseconds for a call, less the time to refill an input that it overwrites.
pub struct Times {
    pub original: f64,
    pub facc: f64,
    pub rustfft: f64,
    pub fftw_estimated: f64,
    pub fftw_measured: f64,
}

fn rustfft<T: FftNum>(points: usize, input: *mut u8, output: *mut u8) -> Contestant<'static> {
    let fft = FftPlanner::<T>::new().plan_fft_forward(points);
    let length = fft
        .get_inplace_scratch_len()
        .max(fft.get_immutable_scratch_len());
    let scratch = noise(length * size_of::<Complex<T>>(), size_of::<T>(), 0, 5);
    // SAFETY: the arrays hold `points` numbers and the scratch `length`, and they are the same or apart.
    Box::new(move || unsafe {
        let (bins, scratch) = (
            slice::from_raw_parts_mut(output.cast(), points),
            slice::from_raw_parts_mut(scratch.cast(), length),
        );
        match input == output {
            true => fft.process_with_scratch(bins, scratch),
            false => fft.process_immutable_with_scratch(
                slice::from_raw_parts(input.cast(), points),
                bins,
                scratch,
            ),
        }
    })
}

/// It spoils its input, so the input is refilled as for a transform in place.
fn realfft<T: FftNum>(points: usize, input: *mut u8, output: *mut u8) -> Contestant<'static> {
    let fft = realfft::RealFftPlanner::<T>::new().plan_fft_forward(points);
    let mut scratch = fft.make_scratch_vec();
    // SAFETY: the arrays are apart, and hold `points` numbers and `points / 2 + 1` bins.
    Box::new(move || unsafe {
        let (samples, bins) = (
            slice::from_raw_parts_mut(input.cast(), points),
            slice::from_raw_parts_mut(output.cast(), points / 2 + 1),
        );
        fft.process_with_scratch(samples, bins, &mut scratch)
            .unwrap();
    })
}

fn fftw(case: &Case, input: *mut u8, output: *mut u8, effort: u32) -> Contestant<'static> {
    let _planner = ::fftw::FFTW_MUTEX.lock();
    // SAFETY: the arrays hold `points` numbers and live for ever. Wisdom is dropped, or estimates would profit from it.
    unsafe {
        if case.float_bytes() == 4 {
            let plan = match case.real {
                0 => sys::fftwf_plan_dft_1d(
                    case.points as i32,
                    input.cast(),
                    output.cast(),
                    -1,
                    effort,
                ),
                _ => sys::fftwf_plan_dft_r2c_1d(
                    case.points as i32,
                    input.cast(),
                    output.cast(),
                    effort,
                ),
            };
            sys::fftwf_forget_wisdom();
            Box::new(move || sys::fftwf_execute(plan))
        } else {
            let plan = match case.real {
                0 => sys::fftw_plan_dft_1d(
                    case.points as i32,
                    input.cast(),
                    output.cast(),
                    -1,
                    effort,
                ),
                _ => sys::fftw_plan_dft_r2c_1d(
                    case.points as i32,
                    input.cast(),
                    output.cast(),
                    effort,
                ),
            };
            sys::fftw_forget_wisdom();
            Box::new(move || sys::fftw_execute(plan))
        }
    }
}

pub fn measure(case: &'static Case) -> Times {
    let (scalar, bytes) = (
        case.float_bytes(),
        (2 - case.real) * (case.points + 2 * case.real) * case.float_bytes(),
    );
    let source = noise(bytes, scalar, 0, 3);
    // SAFETY: the source is as long as the input, and apart from it.
    let refill = move |array: *mut u8, bytes: usize| unsafe {
        ptr::copy_nonoverlapping(source, black_box(array), bytes)
    };

    let input = noise(bytes, scalar, 0, 0);
    let output = if case.in_place != 0 && case.real == 0 {
        input
    } else {
        noise(bytes, scalar, 0, 1)
    };
    let bare = |mut run: Contestant<'static>| -> Contestant {
        Box::new(move || {
            refill(
                input,
                if input == output || case.real != 0 {
                    bytes
                } else {
                    0
                },
            );
            run();
        })
    };
    let planners = [
        [rustfft::<f32>, rustfft::<f64>],
        [realfft::<f32>, realfft::<f64>],
    ];
    let rustfft = planners[case.real][scalar / 8](case.points, input, output);
    let [estimated, measured] =
        [ESTIMATE, MEASURE].map(|effort| bare(fftw(case, input, output, effort)));
    refill(input, bytes);
    let arrays = Arrays::new(case);
    let [idle, original, facc] = arrays.contestants();
    let [idle, original, facc, copy, rustfft, estimated, measured] = race(
        ROUNDS,
        [
            idle,
            original,
            facc,
            bare(Box::new(|| ())),
            bare(rustfft),
            estimated,
            measured,
        ],
    );
    Times {
        original: original - idle,
        facc: facc - idle,
        rustfft: rustfft - copy,
        fftw_estimated: estimated - copy,
        fftw_measured: measured - copy,
    }
}
