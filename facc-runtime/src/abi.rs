//! The Rust side of `include/facc_backend.h`.

use core::ffi::{c_int, c_uint, c_void};

/// A `facc_scalar`: the width of a real number, in bytes.
pub(crate) type Scalar = c_uint;
pub(crate) const F32: Scalar = 4;
pub(crate) const F64: Scalar = 8;
/// `FACC_REAL`: added to a scalar, asks for a plan for twice as many real samples.
pub(crate) const REAL: Scalar = 1;
/// `FACC_REVERSING`: the same for a plan that writes bit-reversed order.
pub(crate) const REVERSING: Scalar = 2;

#[repr(C)]
pub(crate) struct Kernel {
    pub run: unsafe extern "C" fn(*const c_void, c_int, *const c_void, *mut c_void, *mut c_void),
    pub state: *const c_void,
    pub scratch_bytes: usize,
    pub alignment: usize,
    pub in_place: c_int,
}

#[repr(C)]
pub(crate) struct Plan {
    kernel: Kernel,
    reversed: *const c_uint,
    untangling: *const c_void,
    quick: *const c_void,
    pub scratch_bytes: usize,
}

// SAFETY: the seam requires that a kernel never changes and runs on any thread; the tables are read-only.
unsafe impl Send for Plan {}
// SAFETY: as above.
unsafe impl Sync for Plan {}

unsafe extern "C" {
    pub safe fn facc2_plan_for(points: usize, scalar: Scalar) -> Option<&'static Plan>;
    pub safe fn facc2_thread_scratch(bytes: usize) -> *mut u8;
    pub safe fn facc2_set_enabled(enabled: c_int);
}
