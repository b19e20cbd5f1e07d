//! The code that FACC's adapters call at run time. Use it through the `facc` crate.
//!
//! Loops over samples are C, in `c/`, so that they are optimised in every profile and so that the
//! verifier can link them. Rust owns the plan cache, each thread's scratch and the back ends. Without an
//! operating system `c/bare.c` stands in for those.

#![cfg_attr(target_os = "none", no_std)]

mod abi;
#[cfg(not(target_os = "none"))]
mod backend;
#[cfg(not(target_os = "none"))]
mod cache;
#[cfg(not(target_os = "none"))]
mod exports;
#[cfg(not(target_os = "none"))]
mod scratch;
#[cfg(feature = "stats")]
mod stats;

#[cfg(feature = "stats")]
pub use stats::{FunctionStats, stats};

/// Switches every adapter of the program off or on. While they are off each call runs the original, so that a
/// crate's tests can compare the two. They start on. A call that is under way ends as it began.
pub fn set_enabled(enabled: bool) {
    abi::facc2_set_enabled(enabled.into());
}

/// Does now what the calling thread's first transform of `points` points, complex or real,
/// would do: it plans the size and allocates the thread's scratch. Later calls neither allocate nor lock.
///
/// Returns `false` if that could not be done; calls at this size then run the original.
///
/// A size that the build did not verify is still compared with the original at its first call. For
/// real-time code, name such sizes in `Build::sizes`. Without an operating system, call the function itself early instead:
/// this plans every kind of transform, which may fill the arena.
pub fn warm_up(points: usize) -> bool {
    let warm = |points, kind| {
        abi::facc2_plan_for(points, kind).is_some_and(|plan| !abi::facc2_thread_scratch(plan.scratch_bytes).is_null())
    };
    [abi::F32, abi::F64].into_iter().all(|scalar| {
        warm(points, scalar)
            && (points % 2 == 1 || warm(points / 2, scalar + abi::REAL))
            && (!points.is_power_of_two() || warm(points, scalar + abi::REVERSING))
    })
}
