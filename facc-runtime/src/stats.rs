//! Counts of accelerated and fallback calls.

extern crate alloc;

use crate::abi::COUNTERS;
use alloc::vec::Vec;
use core::ffi::{CStr, c_char};
use core::sync::atomic::Ordering::{Acquire, Relaxed};

/// How the calls of one C function, or of one loop that sums, went, over all threads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionStats {
    /// The name that was given to `Build::compile`.
    pub library: &'static str,
    /// The name of the C function.
    pub name: &'static str,
    /// For a loop in that function, its first line.
    pub line: Option<u32>,
    /// Calls that ran on the back end.
    pub accelerated: u64,
    /// Calls that the adapter left to the original.
    pub fallback: u64,
}

/// The counts of every accelerated function and loop that has been called so far, sorted by library, name and line.
pub fn stats() -> Vec<FunctionStats> {
    let mut all = Vec::new();
    let mut next = COUNTERS.load(Acquire);
    // SAFETY: the list holds only static counters, each published after its `next` was set.
    while let Some(counter) = unsafe { next.as_ref() } {
        // SAFETY: an adapter's names are string literals.
        let (name, line) = split_line(unsafe { literal(counter.function) });
        all.push(FunctionStats {
            // SAFETY: as above.
            library: unsafe { literal(counter.library) },
            name,
            line,
            accelerated: counter.accelerated.load(Relaxed) as u64,
            fallback: counter.fallback.load(Relaxed) as u64,
        });
        next = counter.next.load(Relaxed);
    }

    all.sort_by_key(|entry| (entry.library, entry.name, entry.line));
    all
}

/// The adapter of a loop is named `function:line`. No name of a function ends like that.
fn split_line(name: &str) -> (&str, Option<u32>) {
    match name.rsplit_once(':').map(|it| (it.0, it.1.parse())) {
        Some((function, Ok(line))) => (function, Some(line)),
        _ => (name, None),
    }
}

/// # Safety
///
/// The text must end in NUL, and live for ever.
unsafe fn literal(text: *const c_char) -> &'static str {
    // SAFETY: the caller vouches for both.
    unsafe { CStr::from_ptr(text) }.to_str().unwrap_or_default()
}
