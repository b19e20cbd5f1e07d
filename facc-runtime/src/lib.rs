//! The code that FACC's adapters call at run time. Use it through the `facc` crate.
//!
//! It is C, in `c/`, so that it is optimised in every profile, and so that the verifier and emitted folders
//! have the same code. Rust adds the back ends `rustfft` and `fftw`.
//!
//! | Folder of `c/` | Job |
//! |---|---|
//! | `host/` | What any operator needs: memory, the cache of plans, scratch, the switch and the counters. |
//! | `guard/` | What an adapter checks at run time: a caller's tables, and the first call at an unverified size. |
//! | `dft/` | The DFT and its relatives. `dft/native/` plans and runs the generated kernels. |

#![warn(clippy::disallowed_methods)]
// rustfft and FFTW need `std`.
#![cfg_attr(not(any(kernels = "fftw", kernels = "rustfft")), no_std)]

#[doc(hidden)]
pub mod abi;
#[cfg(c_is_absent)]
mod absent;
#[cfg(any(kernels = "fftw", kernels = "rustfft"))]
mod backend;
#[cfg(not(target_os = "none"))]
mod realtime;
#[cfg(feature = "stats")]
mod stats;

#[cfg(not(target_os = "none"))]
pub use realtime::{rehearse, set_real_time};
#[cfg(feature = "stats")]
pub use stats::{FunctionStats, stats};

/// Switches every adapter of the program off or on. While they are off each call runs the original, so that a
/// crate's tests can compare the two. They start on. A call that is under way ends as it began.
pub fn set_enabled(enabled: bool) {
    abi::facc2_set_enabled(enabled.into());
}

/// Has FACC's own kernels use vectors of up to `bits` bits: 512 for AVX-512, 256 for AVX2, or 128. Call it before the
/// first transform, since a size keeps the plan that it has.
///
/// By default they use the widest that the processor has, except for short transforms on those of Intel's processors
/// that lower their clock for 512 bits. It has no effect on rustfft and FFTW.
pub fn set_widest_vectors(bits: u32) {
    #[cfg(feature = "native")]
    abi::facc2_set_widest_vectors(bits);
    #[cfg(not(feature = "native"))]
    let _ = bits;
}

/// Plans `points` points for each kind of transform that the program's adapters compute, and reserves scratch that any
/// thread can use. With the feature `fftw` it waits for FFTW's planner, which no transform does.
///
/// Returns `false` if that could not be done; calls at this size then run the original.
///
/// It runs none of your C, so a size or a stride that the build did not verify is still compared with the original at
/// its first call. `rehearse` covers those too. Without an operating system, call the function itself early instead:
/// this plans every kind of transform, which may fill the arena.
pub fn warm_up(points: usize) -> bool {
    #[cfg(kernels = "fftw")]
    return backend::fftw::retry_while_busy(|| abi::facc2_warm_up(points) != 0);
    #[cfg(not(kernels = "fftw"))]
    return abi::facc2_warm_up(points) != 0;
}
