//! Counts of accelerated and fallback calls.

extern crate alloc;

use alloc::vec::Vec;
use core::ffi::{CStr, c_char, c_int};
use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicUsize};

/// A `facc_counter`. Each adapter has one, in static memory.
#[repr(C)]
struct Counter {
    library: *const c_char,
    function: *const c_char,
    accelerated: AtomicUsize,
    fallback: AtomicUsize,
    listed: AtomicUsize,
    next: AtomicPtr<Counter>,
}

static COUNTERS: AtomicPtr<Counter> = AtomicPtr::new(ptr::null_mut());

#[unsafe(no_mangle)]
extern "C" fn facc2_count(counter: &'static Counter, accelerated: c_int) {
    if accelerated != 0 { &counter.accelerated } else { &counter.fallback }.fetch_add(1, Relaxed);
    if counter.listed.load(Relaxed) == 0 && counter.listed.swap(1, Relaxed) == 0 {
        let _always_ok = COUNTERS.fetch_update(Release, Relaxed, |head| {
            counter.next.store(head, Relaxed);
            Some(ptr::from_ref(counter).cast_mut())
        });
    }
}

/// How the calls of one C function went, over all threads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionStats {
    /// The name that was given to `Build::compile`.
    pub library: &'static str,
    /// The name of the C function.
    pub name: &'static str,
    /// Calls that ran on the back end.
    pub accelerated: u64,
    /// Calls that the adapter left to the original.
    pub fallback: u64,
}

/// The counts of every accelerated function that has been called so far, sorted by library and name.
pub fn stats() -> Vec<FunctionStats> {
    // SAFETY: an adapter's names are string literals, so they end in NUL and live for ever.
    let text = |name: *const c_char| unsafe { CStr::from_ptr(name) }.to_str().unwrap_or_default();
    let mut all = Vec::new();
    let mut next = COUNTERS.load(Acquire);
    // SAFETY: the list holds only static counters, each published after its `next` was set.
    while let Some(counter) = unsafe { next.as_ref() } {
        all.push(FunctionStats {
            library: text(counter.library),
            name: text(counter.function),
            accelerated: counter.accelerated.load(Relaxed) as u64,
            fallback: counter.fallback.load(Relaxed) as u64,
        });
        next = counter.next.load(Relaxed);
    }
    all.sort_by_key(|entry| (entry.library, entry.name));
    all
}
