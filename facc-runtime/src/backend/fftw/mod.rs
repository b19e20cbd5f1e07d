//! The system's FFTW, with estimated plans: measuring would make the first call take 0.1 s, and the
//! rounding differ from run to run.
//!
//! FFTW calls `malloc` while it executes a buffered plan or one with a large prime factor. So plans
//! are out of place and unbuffered, and sizes with such a factor are left to the runtime's convolution.
//!
//! The verifier's probe is a C program, so its `host.c` makes the same plans by itself. Keep the two in step.

mod library;

use super::{Planned, Refusal};
use crate::abi::{Kernel, Scalar};
use library::Library;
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

/// The `fftw` crate's lock for the shared planner, which keeps out the rest of the program if it uses that crate.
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
    let private = library::private(scalar);
    let plans = match private {
        Some(library) => plan_both(library, points, scalar),
        None => {
            let _planner = try_lock()?;
            plan_both(Library::shared(scalar), points, scalar)
        }
    };
    if plans.both.contains(&ptr::null_mut()) {
        return Err(Refusal::Declined);
    }

    let kernel = Kernel {
        run,
        state: Box::into_raw(Box::new(plans)).cast(),
        scratch_bytes: 0,
        alignment: 16,
        in_place: 0,
    };
    let release = if private.is_some() { destroy } else { leave };
    Ok(Planned { kernel, release })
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

/// The forward plan and the inverse one.
struct Plans {
    library: Library,
    both: [*mut c_void; 2],
}

/// Either plan may be null. The caller must have the planner to itself.
fn plan_both(library: Library, points: c_int, scalar: Scalar) -> Plans {
    let bytes = 2 * points as usize * scalar as usize;
    let mut both = [ptr::null_mut(); 2];
    // SAFETY: no other code is planning. Both arrays have `points` complex numbers, and the plans are only ever
    // executed on other arrays, so these can be freed.
    unsafe {
        let input = (library.allocate)(bytes);
        let output = (library.allocate)(bytes);
        if !input.is_null() && !output.is_null() {
            both = [-1, 1]
                .map(|sign| (library.plan)(points, input, output, sign, ESTIMATE | NO_BUFFERING));
        }
        (library.free)(input);
        (library.free)(output);
    }
    Plans { library, both }
}

unsafe fn destroy(state: *const c_void) {
    // SAFETY: `state` is the leaked plans of FACC's own copy, which the caller vouches are not in use.
    unsafe {
        let plans = Box::from_raw(state.cast::<Plans>().cast_mut());
        for plan in plans.both {
            (plans.library.destroy)(plan);
        }
    }
}

/// Plans of the shared FFTW are never destroyed. To do so FFTW reads its planner's memory, which `fftw_cleanup` may have
/// freed. To execute them it does not.
unsafe fn leave(_state: *const c_void) {}

unsafe extern "C" fn run(
    state: *const c_void,
    sign: c_int,
    input: *const c_void,
    output: *mut c_void,
    _scratch: *mut c_void,
) {
    // SAFETY: `state` is the leaked plans. `facc_backend.h` promises distinct arrays in FFTW's alignment class of
    // 16 bytes, as at planning; the input is only read.
    unsafe {
        let plans = &*state.cast::<Plans>();
        (plans.library.execute)(plans.both[usize::from(sign > 0)], input, output);
    }
}
