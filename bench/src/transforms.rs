//! One function's race: the original, FACC, and the bare back ends at the same size, precision and placement.

use crate::harness::{Call, Harness};
use crate::timing::{Contestant, race};
use fftw_sys as sys;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rustfft::{FftNum, FftPlanner, num_complex::Complex};
use std::{alloc, hint::black_box, ptr, slice};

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

/// Noise that is never freed. Each `place` starts elsewhere in its page, so that no two arrays alias in the cache.
fn noise(bytes: usize, scalar_bytes: usize, place: usize) -> *mut u8 {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    // SAFETY: the block has room for the offset and the numbers, which are aligned.
    unsafe {
        let data =
            alloc::alloc_zeroed(alloc::Layout::from_size_align(bytes + 8192, 4096).unwrap()).add(place * 704 % 4096);
        for index in 0..bytes / scalar_bytes {
            let value: f64 = random.random_range(-1.0..1.0);
            if scalar_bytes == 4 {
                data.cast::<f32>().add(index).write(value as f32)
            } else {
                data.cast::<f64>().add(index).write(value)
            }
        }
        data
    }
}

fn rustfft<T: FftNum>(points: usize, input: *mut u8, output: *mut u8) -> Contestant<'static> {
    let fft = FftPlanner::<T>::new().plan_fft_forward(points);
    let length = fft.get_inplace_scratch_len().max(fft.get_immutable_scratch_len());
    let scratch = noise(length * size_of::<Complex<T>>(), size_of::<T>(), 5);
    // SAFETY: the arrays hold `points` numbers and the scratch `length`, and they are the same or apart.
    Box::new(move || unsafe {
        let (bins, scratch) =
            (slice::from_raw_parts_mut(output.cast(), points), slice::from_raw_parts_mut(scratch.cast(), length));
        match input == output {
            true => fft.process_with_scratch(bins, scratch),
            false => fft.process_immutable_with_scratch(slice::from_raw_parts(input.cast(), points), bins, scratch),
        }
    })
}

/// It spoils its input, so the input is refilled as for a transform in place.
fn realfft<T: FftNum>(points: usize, input: *mut u8, output: *mut u8) -> Contestant<'static> {
    let fft = realfft::RealFftPlanner::<T>::new().plan_fft_forward(points);
    let mut scratch = fft.make_scratch_vec();
    // SAFETY: the arrays are apart, and hold `points` numbers and `points / 2 + 1` bins.
    Box::new(move || unsafe {
        let (samples, bins) =
            (slice::from_raw_parts_mut(input.cast(), points), slice::from_raw_parts_mut(output.cast(), points / 2 + 1));
        fft.process_with_scratch(samples, bins, &mut scratch).unwrap();
    })
}

fn fftw(harness: &Harness, input: *mut u8, output: *mut u8, effort: u32) -> Contestant<'static> {
    let _planner = ::fftw::FFTW_MUTEX.lock();
    // SAFETY: the arrays hold `points` numbers and live for ever. Wisdom is dropped, or estimates would profit from it.
    unsafe {
        if harness.scalar_bytes == 4 {
            let plan = match harness.real {
                0 => sys::fftwf_plan_dft_1d(harness.points as i32, input.cast(), output.cast(), -1, effort),
                _ => sys::fftwf_plan_dft_r2c_1d(harness.points as i32, input.cast(), output.cast(), effort),
            };
            sys::fftwf_forget_wisdom();
            Box::new(move || sys::fftwf_execute(plan))
        } else {
            let plan = match harness.real {
                0 => sys::fftw_plan_dft_1d(harness.points as i32, input.cast(), output.cast(), -1, effort),
                _ => sys::fftw_plan_dft_r2c_1d(harness.points as i32, input.cast(), output.cast(), effort),
            };
            sys::fftw_forget_wisdom();
            Box::new(move || sys::fftw_execute(plan))
        }
    }
}

pub fn measure(harness: &'static Harness) -> Times {
    let (scalar, bytes) =
        (harness.scalar_bytes, (2 - harness.real) * (harness.points + 2 * harness.real) * harness.scalar_bytes);
    let source = noise(harness.bytes.into_iter().fold(bytes, usize::max), scalar, 3);
    // SAFETY: the source is at least as long as every array, and apart from all.
    let refill =
        move |array: *mut u8, bytes: usize| unsafe { ptr::copy_nonoverlapping(source, black_box(array), bytes) };

    let arrays: [*mut u8; 6] = std::array::from_fn(|index| noise(harness.bytes[index], scalar, index));
    let spoilt: Vec<usize> = (0..6).filter(|index| harness.spoilt >> index & 1 == 1).collect();
    let plan = (harness.make_plan)();
    let function = |call: Option<Call>| -> Contestant {
        let spoilt = &spoilt;
        Box::new(move || {
            spoilt.iter().for_each(|index| refill(arrays[*index], harness.bytes[*index]));
            // SAFETY: the harness gave the sizes of the arrays, and made the plan.
            call.into_iter().for_each(|call| unsafe { call(plan, arrays.as_ptr()) });
        })
    };

    let input = noise(bytes, scalar, 0);
    let output = if harness.in_place != 0 && harness.real == 0 { input } else { noise(bytes, scalar, 1) };
    let bare = |mut run: Contestant<'static>| -> Contestant {
        Box::new(move || {
            refill(input, if input == output || harness.real != 0 { bytes } else { 0 });
            run();
        })
    };
    let planners = [[rustfft::<f32>, rustfft::<f64>], [realfft::<f32>, realfft::<f64>]];
    let rustfft = planners[harness.real][scalar / 8](harness.points, input, output);
    let [estimated, measured] = [ESTIMATE, MEASURE].map(|effort| bare(fftw(harness, input, output, effort)));
    refill(input, bytes);
    let [idle, original, facc] = [None, Some(harness.original), Some(harness.adapter)].map(function);
    let [idle, original, facc, copy, rustfft, estimated, measured] =
        race([idle, original, facc, bare(Box::new(|| ())), bare(rustfft), estimated, measured]);
    Times {
        original: original - idle,
        facc: facc - idle,
        rustfft: rustfft - copy,
        fftw_estimated: estimated - copy,
        fftw_measured: measured - copy,
    }
}
