//! The back end beside FACC's own kernels, as `include/facc_backend.h` asks for it. `build.rs` selects one.

#[cfg(kernels = "fftw")]
pub(crate) mod fftw;
#[cfg(kernels = "rustfft")]
mod rustfft;
mod store;

#[cfg(kernels = "fftw")]
use self::fftw as planner;
#[cfg(kernels = "rustfft")]
use self::rustfft as planner;
use std::ffi::{c_int, c_uint, c_void};

/// A `facc_scalar`: the width of a real number, in bytes.
type Scalar = c_uint;
const F32: Scalar = 4;

/// A `facc_kernel`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Kernel {
    run: unsafe extern "C" fn(*const c_void, c_int, *const c_void, *mut c_void, *mut c_void),
    state: *const c_void,
    scratch_bytes: usize,
    alignment: usize,
    in_place: c_int,
}

/// A kernel whose state is on the heap.
struct Planned {
    kernel: Kernel,
    /// Frees the state, which must not be in use.
    release: unsafe fn(*const c_void),
}

/// Why there is no kernel, as a `facc_outcome`.
enum Refusal {
    /// The planner is in use, and a later call may succeed.
    Busy = -1,
    Declined = 0,
}

#[unsafe(no_mangle)]
extern "C" fn facc2_backend_kernel(
    points: usize,
    scalar: Scalar,
    kernel: &mut std::mem::MaybeUninit<Kernel>,
    _memory: *const c_void,
) -> c_int {
    match store::kernel(points, scalar) {
        Ok(found) => {
            kernel.write(found);
            1
        }
        Err(refusal) => refusal as c_int,
    }
}
