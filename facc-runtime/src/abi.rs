//! The Rust side of the runtime's C headers. It is for FACC's own crates, and has no stable interface.
//!
//! `tests/abi` compares each item here with the headers.

use core::ffi::{c_char, c_int, c_uint, c_void};
use core::sync::atomic::{AtomicPtr, AtomicUsize};

/// A `facc_scalar`. For a floating-point type it is the width of a number, in bytes.
pub type Scalar = c_uint;
/// `FACC_F32`
pub const F32: Scalar = 4;

/// A `facc_outcome`: how planning ends.
pub type Outcome = c_int;
/// The planner is in use, and a later call may succeed.
pub const BUSY: Outcome = -1;
/// The back end does not serve the size.
pub const DECLINED: Outcome = 0;
/// There is a kernel.
pub const PLANNED: Outcome = 1;

/// A `facc_kernel`: an unscaled complex DFT of one size and precision, on interleaved data in natural order.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Kernel {
    /// Runs one transform. It neither allocates nor locks.
    pub run: unsafe extern "C" fn(
        state: *const c_void,
        sign: c_int,
        input: *const c_void,
        output: *mut c_void,
        scratch: *mut c_void,
    ),
    /// The first argument of `run`.
    pub state: *const c_void,
    /// How much scratch `run` needs, aligned to 64 bytes.
    pub scratch_bytes: usize,
    /// The alignment that the input and the output need.
    pub alignment: usize,
    /// Whether the input may be the output.
    pub in_place: c_int,
}

/// A `facc_allocator`: where a plan gets its memory.
#[repr(C)]
pub struct Allocator {
    /// With a null block, returns `bytes` bytes aligned to 64, or null. Otherwise takes back the newest block.
    pub resize:
        unsafe extern "C" fn(context: *mut c_void, block: *mut c_void, bytes: usize) -> *mut c_void,
    /// The first argument of `resize`.
    pub context: *mut c_void,
}

/// A `facc_counter`. Each adapter has one, in static memory.
#[repr(C)]
pub struct Counter {
    /// The name of the adapter's library.
    pub library: *const c_char,
    /// The name of the original function.
    pub function: *const c_char,
    /// How many calls ran on the back end.
    pub accelerated: AtomicUsize,
    /// How many calls ran the original.
    pub fallback: AtomicUsize,
    /// Whether the counter is in the list yet.
    pub listed: AtomicUsize,
    /// The counter that was listed before this one.
    pub next: AtomicPtr<Counter>,
}

unsafe extern "C" {
    /// Makes every library's plans for this size, and scratch for them. Returns 0 if it could not.
    pub safe fn facc2_warm_up(points: usize) -> c_int;

    /// Lets the calling thread prepare in any mode, until the rehearsal ends.
    pub safe fn facc2_begin_rehearsal();

    /// Ends a rehearsal that the calling thread has begun, and reserves scratch for its calls. Returns 0 if it could not.
    pub fn facc2_end_rehearsal() -> c_int;

    /// Switches the real-time mode on or off.
    pub safe fn facc2_set_real_time(is_on: c_int);

    /// Has the plans of FACC's own kernels use vectors of up to so many bits.
    pub safe fn facc2_set_widest_vectors(bits: c_uint);

    /// Switches every adapter off or on.
    pub safe fn facc2_set_enabled(enabled: c_int);

    /// Has `release` called if the shared library that holds the runtime is unloaded.
    pub fn facc2_at_unload(release: unsafe extern "C" fn());

    /// Plans a size on the back end beside FACC's own kernels, and writes `kernel` if it returns [`PLANNED`].
    pub fn facc2_backend_kernel(
        points: usize,
        scalar: Scalar,
        kernel: *mut Kernel,
        memory: *const Allocator,
    ) -> Outcome;

    /// The counters of the adapters that have been called, as a list.
    #[link_name = "facc2_counters"]
    pub safe static COUNTERS: AtomicPtr<Counter>;
}
