//! The system's FFTW, with estimated plans: measuring would make the first call take 0.1 s, and the
//! rounding differ from run to run.
//!
//! FFTW calls `malloc` while it executes a buffered plan or one with a large prime factor. So plans
//! are out of place and unbuffered, and sizes with such a factor are left to the runtime's convolution.

use crate::abi::{F32, Kernel, Scalar};
use fftw_sys as sys;
use std::ffi::{c_int, c_uint, c_void};
use std::sync::PoisonError;

const ESTIMATE: c_uint = 1 << 6;
const NO_BUFFERING: c_uint = 1 << 11;

pub(crate) fn kernel(points: usize, scalar: Scalar) -> Option<Kernel> {
    let without = |mut rest: usize, prime: usize| {
        while rest.is_multiple_of(prime) {
            rest /= prime;
        }
        rest
    };
    if [2, 3, 5, 7, 11, 13].into_iter().fold(points, without) != 1 {
        return None;
    }
    // The `fftw` crate's own lock, which also keeps out the rest of the program if it uses that crate.
    let _planner = fftw::FFTW_MUTEX.lock().unwrap_or_else(PoisonError::into_inner);
    let points = c_int::try_from(points).ok()?;
    if scalar == F32 { single::plan(points) } else { double::plan(points) }
}

macro_rules! precision {
    ($name:ident, $plan:ident, $alloc:ident, $free:ident, $make:ident, $execute:ident) => {
        mod $name {
            use super::*;

            pub fn plan(points: c_int) -> Option<Kernel> {
                // SAFETY: the caller holds the planner's lock. Both arrays have `points` numbers, and
                // the plans are only ever executed on other arrays, so these can be freed.
                let plans = unsafe {
                    let arrays = [sys::$alloc(points as _), sys::$alloc(points as _)];
                    let make = |sign: c_int| sys::$make(points, arrays[0], arrays[1], sign, ESTIMATE | NO_BUFFERING);
                    let plans = arrays.iter().all(|array| !array.is_null()).then(|| [make(-1), make(1)]);
                    arrays.into_iter().for_each(|array| sys::$free(array.cast()));
                    plans
                };
                let plans = plans.filter(|plans| plans.iter().all(|plan| !plan.is_null()))?;
                let state = Box::into_raw(Box::new(plans)).cast();
                Some(Kernel { run, state, scratch_bytes: 0, alignment: 16, in_place: 0 })
            }

            unsafe extern "C" fn run(
                state: *const c_void,
                sign: c_int,
                input: *const c_void,
                output: *mut c_void,
                _scratch: *mut c_void,
            ) {
                // SAFETY: `state` is the leaked pair of plans. The seam promises distinct arrays in
                // FFTW's alignment class of 16 bytes, as at planning; the input is only read.
                unsafe {
                    let plan = (*state.cast::<[sys::$plan; 2]>())[usize::from(sign > 0)];
                    sys::$execute(plan, input.cast_mut().cast(), output.cast());
                }
            }
        }
    };
}

precision!(single, fftwf_plan, fftwf_alloc_complex, fftwf_free, fftwf_plan_dft_1d, fftwf_execute_dft);
precision!(double, fftw_plan, fftw_alloc_complex, fftw_free, fftw_plan_dft_1d, fftw_execute_dft);
