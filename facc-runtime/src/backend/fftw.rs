//! The system's FFTW, with estimated plans: measuring would make the first call take 0.1 s, and the
//! rounding differ from run to run.
//!
//! FFTW calls `malloc` while it executes a buffered plan or one with a large prime factor. So plans
//! are out of place and unbuffered, and sizes with such a factor are left to the runtime's convolution.

use super::{F32, Kernel, Planned, Refusal, Scalar};
use fftw_sys as sys;
use std::ffi::{c_int, c_uint, c_void};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{MutexGuard, TryLockError};

const ESTIMATE: c_uint = 1 << 6;
const NO_BUFFERING: c_uint = 1 << 11;

static IS_PLANNING: AtomicBool = AtomicBool::new(false);
/// How often the planner was found in use.
static BUSY_COUNT: AtomicUsize = AtomicUsize::new(0);

fn busy() -> Refusal {
    BUSY_COUNT.fetch_add(1, Relaxed);
    Refusal::Busy
}

/// The right to plan, among FACC's own calls. It comes before the lock, whose first use would make others wait.
pub(super) struct Turn;

impl Turn {
    pub fn take() -> Result<Turn, Refusal> {
        if IS_PLANNING.swap(true, Acquire) {
            Err(busy())
        } else {
            Ok(Turn)
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        IS_PLANNING.store(false, Release);
    }
}

/// The `fftw` crate's own lock, which also keeps out the rest of the program if it uses that crate.
fn try_lock() -> Result<MutexGuard<'static, ()>, Refusal> {
    match fftw::FFTW_MUTEX.try_lock() {
        Ok(guard) => Ok(guard),
        Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => Err(busy()),
    }
}

/// Repeats an attempt for as long as it fails for want of the planner.
pub(crate) fn when_free(attempt: impl Fn() -> bool) -> bool {
    loop {
        let before = BUSY_COUNT.load(Relaxed);
        if attempt() {
            return true;
        }
        if BUSY_COUNT.load(Relaxed) == before {
            return false;
        }
        std::thread::sleep(std::time::Duration::from_micros(100));
    }
}

pub(super) fn plan(points: usize, scalar: Scalar) -> Result<Planned, Refusal> {
    let without = |mut rest: usize, prime: usize| {
        while rest.is_multiple_of(prime) {
            rest /= prime;
        }
        rest
    };
    if [2, 3, 5, 7, 11, 13].into_iter().fold(points, without) != 1 {
        return Err(Refusal::Declined);
    }

    let points = c_int::try_from(points).map_err(|_| Refusal::Declined)?;
    let _planner = try_lock()?;
    let planned = if scalar == F32 {
        single::plan(points)
    } else {
        double::plan(points)
    };
    planned.ok_or(Refusal::Declined)
}

macro_rules! precision {
    ($name:ident, $plan:ident, $alloc:ident, $free:ident, $make:ident, $execute:ident, $destroy:ident) => {
        mod $name {
            use super::*;

            pub fn plan(points: c_int) -> Option<Planned> {
                // SAFETY: the caller holds the planner's lock. Both arrays have `points` numbers, and
                // the plans are only ever executed on other arrays, so these can be freed.
                let plans = unsafe {
                    let arrays = [sys::$alloc(points as _), sys::$alloc(points as _)];
                    let make = |sign: c_int| {
                        sys::$make(points, arrays[0], arrays[1], sign, ESTIMATE | NO_BUFFERING)
                    };
                    let plans = arrays
                        .iter()
                        .all(|array| !array.is_null())
                        .then(|| [make(-1), make(1)]);
                    arrays
                        .into_iter()
                        .for_each(|array| sys::$free(array.cast()));
                    plans
                };
                let plans = plans.filter(|plans| plans.iter().all(|plan| !plan.is_null()))?;
                let state = Box::into_raw(Box::new(plans)).cast();
                let kernel = Kernel {
                    run,
                    state,
                    scratch_bytes: 0,
                    alignment: 16,
                    in_place: 0,
                };
                Some(Planned { kernel, release })
            }

            /// If the planner is in use, the plans are left.
            unsafe fn release(state: *const c_void) {
                let Ok(_planner) = try_lock() else { return };
                // SAFETY: `state` is the leaked pair of plans, which the caller vouches are not in use.
                unsafe {
                    for plan in *Box::from_raw(state.cast::<[sys::$plan; 2]>().cast_mut()) {
                        sys::$destroy(plan);
                    }
                }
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

precision!(
    single,
    fftwf_plan,
    fftwf_alloc_complex,
    fftwf_free,
    fftwf_plan_dft_1d,
    fftwf_execute_dft,
    fftwf_destroy_plan
);
precision!(
    double,
    fftw_plan,
    fftw_alloc_complex,
    fftw_free,
    fftw_plan_dft_1d,
    fftw_execute_dft,
    fftw_destroy_plan
);
