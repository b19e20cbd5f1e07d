//! rustfft and FFTW without FACC, at the size, precision and placement of a case.

use crate::arrays::floats;
use facc_bench_support::contest::Contestant;
use facc_bench_support::harness::Case;
use fftw_sys as sys;
use rustfft::{FftNum, FftPlanner, num_complex::Complex};
use std::hint::black_box;
use std::ptr;
use std::slice::{from_raw_parts, from_raw_parts_mut};

/// How hard FFTW's planner works. The values are its flags.
#[derive(Clone, Copy)]
pub enum Effort {
    Measure = 0,
    Estimate = 1 << 6,
}

/// A forward transform, and its arrays. They are never freed.
#[derive(Clone, Copy)]
pub struct Bare {
    points: usize,
    is_real: bool,
    is_f32: bool,
    input: *mut u8,
    /// It is the input, or apart from it.
    output: *mut u8,
    /// The noise that the input is filled from.
    source: *mut u8,
    /// The length of each array, which has room for the points or the bins.
    bytes: usize,
}

impl Bare {
    pub fn like(case: &Case) -> Bare {
        // Integers get the floats that they fit in.
        let float_bytes = if case.amplitude == 0 {
            case.scalar_bytes
        } else {
            2 * case.scalar_bytes
        };
        let is_real = case.is_real != 0;
        let numbers = if is_real {
            case.size + 2
        } else {
            2 * case.size
        };
        let bytes = numbers * float_bytes;

        let input = floats(bytes, float_bytes, 0);
        let output = if case.is_in_place != 0 && !is_real {
            input
        } else {
            floats(bytes, float_bytes, 1)
        };
        Bare {
            points: case.size,
            is_real,
            is_f32: float_bytes == 4,
            input,
            output,
            source: floats(bytes, float_bytes, 3),
            bytes,
        }
    }

    /// Fills the input again, since FFTW's planner overwrites it.
    pub fn restore_input(self) {
        self.refill(self.bytes);
    }

    /// Only refills the input. Its time is part of that of the other contestants.
    pub fn idle(self) -> Contestant<'static> {
        self.with_refill(Box::new(|| ()))
    }

    pub fn rustfft(self) -> Contestant<'static> {
        self.with_refill(match (self.is_real, self.is_f32) {
            (false, true) => self.complex_rustfft::<f32>(),
            (false, false) => self.complex_rustfft::<f64>(),
            (true, true) => self.realfft::<f32>(),
            (true, false) => self.realfft::<f64>(),
        })
    }

    /// The planner forgets what it has measured, or later estimates would profit from it.
    pub fn fftw(self, effort: Effort) -> Contestant<'static> {
        let _planner = fftw::FFTW_MUTEX.lock();
        self.with_refill(if self.is_f32 {
            self.fftw_f32(effort)
        } else {
            self.fftw_f64(effort)
        })
    }

    /// A transform in place overwrites its input, and so does realfft.
    fn with_refill(self, mut transform: Contestant<'static>) -> Contestant<'static> {
        let bytes = if self.input == self.output || self.is_real {
            self.bytes
        } else {
            0
        };
        Box::new(move || {
            self.refill(bytes);
            transform();
        })
    }

    fn refill(self, bytes: usize) {
        // SAFETY: the callers pass at most `self.bytes`, and the source is apart from the input.
        unsafe { ptr::copy_nonoverlapping(self.source, black_box(self.input), bytes) }
    }

    fn complex_rustfft<T: FftNum>(self) -> Contestant<'static> {
        let Bare {
            points,
            input,
            output,
            ..
        } = self;
        let fft = FftPlanner::<T>::new().plan_fft_forward(points);
        let length = fft
            .get_inplace_scratch_len()
            .max(fft.get_immutable_scratch_len());
        let scratch = floats(length * size_of::<Complex<T>>(), size_of::<T>(), 5);

        // SAFETY: the arrays hold `points` numbers and the scratch `length`. The input is borrowed only if it is apart.
        Box::new(move || unsafe {
            let bins = from_raw_parts_mut(output.cast(), points);
            let scratch = from_raw_parts_mut(scratch.cast(), length);
            if input == output {
                fft.process_with_scratch(bins, scratch);
            } else {
                let samples = from_raw_parts(input.cast(), points);
                fft.process_immutable_with_scratch(samples, bins, scratch);
            }
        })
    }

    fn realfft<T: FftNum>(self) -> Contestant<'static> {
        let fft = realfft::RealFftPlanner::<T>::new().plan_fft_forward(self.points);
        let mut scratch = fft.make_scratch_vec();

        // SAFETY: the arrays of a real transform are apart, and hold the samples and the bins.
        Box::new(move || unsafe {
            let samples = from_raw_parts_mut(self.input.cast(), self.points);
            let bins = from_raw_parts_mut(self.output.cast(), self.points / 2 + 1);
            fft.process_with_scratch(samples, bins, &mut scratch)
                .unwrap();
        })
    }

    fn fftw_f32(self, effort: Effort) -> Contestant<'static> {
        let Bare { input, output, .. } = self;
        let n = self.points as i32;
        // SAFETY: the arrays have room for the transform, and live for ever. The caller holds the planner's lock.
        unsafe {
            let plan = if self.is_real {
                sys::fftwf_plan_dft_r2c_1d(n, input.cast(), output.cast(), effort as u32)
            } else {
                sys::fftwf_plan_dft_1d(n, input.cast(), output.cast(), -1, effort as u32)
            };
            sys::fftwf_forget_wisdom();
            Box::new(move || sys::fftwf_execute(plan))
        }
    }

    fn fftw_f64(self, effort: Effort) -> Contestant<'static> {
        let Bare { input, output, .. } = self;
        let n = self.points as i32;
        // SAFETY: as in `fftw_f32`.
        unsafe {
            let plan = if self.is_real {
                sys::fftw_plan_dft_r2c_1d(n, input.cast(), output.cast(), effort as u32)
            } else {
                sys::fftw_plan_dft_1d(n, input.cast(), output.cast(), -1, effort as u32)
            };
            sys::fftw_forget_wisdom();
            Box::new(move || sys::fftw_execute(plan))
        }
    }
}
