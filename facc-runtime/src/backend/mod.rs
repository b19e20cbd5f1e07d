//! The back end beside FACC's own kernels, as `include/facc_backend.h` asks for it. The build script selects one.

#[cfg(kernels = "fftw")]
pub(crate) mod fftw;
#[cfg(kernels = "rustfft")]
mod rustfft;
mod store;

#[cfg(kernels = "fftw")]
use self::fftw as planner;
#[cfg(kernels = "rustfft")]
use self::rustfft as planner;
use crate::abi::{self, Allocator, Kernel, Outcome, Scalar};
use std::ffi::c_void;

/// A kernel whose state is on the heap.
struct Planned {
    kernel: Kernel,
    /// Frees the state, which must not be in use.
    release: unsafe fn(*const c_void),
}

/// Why there is no kernel.
enum Refusal {
    /// The planner is in use, and a later call may succeed.
    Busy,
    Declined,
}

// The definition below and the declaration that is checked against the header must have one type.
const _: [unsafe extern "C" fn(usize, Scalar, *mut Kernel, *const Allocator) -> Outcome; 2] =
    [facc2_backend_kernel, abi::facc2_backend_kernel];

/// # Safety
///
/// `kernel` must be valid for a write.
#[unsafe(no_mangle)]
unsafe extern "C" fn facc2_backend_kernel(
    points: usize,
    scalar: Scalar,
    kernel: *mut Kernel,
    _memory: *const Allocator,
) -> Outcome {
    match store::kernel(points, scalar) {
        Ok(found) => {
            // SAFETY: the caller gives room for one kernel.
            unsafe { kernel.write(found) };
            abi::PLANNED
        }
        Err(Refusal::Busy) => abi::BUSY,
        Err(Refusal::Declined) => abi::DECLINED,
    }
}
