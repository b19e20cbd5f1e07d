//! The system's FFTW, with estimated plans: measuring would make the first call take 0.1 s, and the
//! rounding differ from run to run.
//!
//! FFTW calls `malloc` while it executes a buffered plan or one with a large prime factor. So plans
//! are out of place and unbuffered, and sizes with such a factor are left to the runtime's convolution.
//!
//! The verifier's probe is a C program, so its `host.c` makes the same plans by itself. Keep the two in step.

use super::{Planned, Refusal};
use crate::abi::{F32, Kernel, Scalar};
use fftw_sys as sys;
use std::ffi::{c_int, c_uint, c_void};
use std::ptr;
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
pub(super) struct Permit;

impl Permit {
    pub fn take() -> Result<Permit, Refusal> {
        if IS_PLANNING.swap(true, Acquire) {
            Err(busy())
        } else {
            Ok(Permit)
        }
    }
}

impl Drop for Permit {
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
pub(crate) fn retry_while_busy(attempt: impl Fn() -> bool) -> bool {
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
    if has_large_factor(points) {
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

fn has_large_factor(points: usize) -> bool {
    let mut rest = points;
    for prime in [2, 3, 5, 7, 11, 13] {
        while rest % prime == 0 {
            rest /= prime;
        }
    }
    rest != 1
}

/// Defines the module for one precision, from the names that FFTW has for it.
macro_rules! precision {
    ($name:ident, $plan:ident, $alloc:ident, $free:ident, $make:ident, $execute:ident, $destroy:ident) => {
        mod $name {
            use super::*;

            /// Makes the forward plan and the inverse one, either of which may be null.
            fn plan_both(points: c_int) -> [sys::$plan; 2] {
                let mut plans = [ptr::null_mut(); 2];
                // SAFETY: the caller holds the planner's lock. Both arrays have `points` numbers, and
                // the plans are only ever executed on other arrays, so these can be freed.
                unsafe {
                    let input = sys::$alloc(points as _);
                    let output = sys::$alloc(points as _);
                    if !input.is_null() && !output.is_null() {
                        plans[0] = sys::$make(points, input, output, -1, ESTIMATE | NO_BUFFERING);
                        plans[1] = sys::$make(points, input, output, 1, ESTIMATE | NO_BUFFERING);
                    }
                    sys::$free(input.cast());
                    sys::$free(output.cast());
                }
                plans
            }

            pub fn plan(points: c_int) -> Option<Planned> {
                let plans = plan_both(points);
                if plans.contains(&ptr::null_mut()) {
                    return None;
                }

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

            /// If the planner is in use, the plans are leaked.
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
                // SAFETY: `state` is the leaked pair of plans. `facc_backend.h` promises distinct arrays in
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
