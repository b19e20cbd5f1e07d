//! The back end's kernels, one for each size and precision. Finding one neither locks nor allocates.
//!
//! The runtime caches plans, and several plans can share one kernel: those of a real and of a complex transform, for
//! instance. This list owns the kernels, so that they are made once and can be freed when the runtime is unloaded.

use super::{Planned, Refusal, planner};
use crate::abi::{self, Kernel, Scalar};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::{panic, ptr};

/// A size and a precision.
type Key = (usize, Scalar);

struct Entry {
    key: Key,
    planned: Planned,
    next: *mut Entry,
}

static NEWEST: AtomicPtr<Entry> = AtomicPtr::new(ptr::null_mut());

/// Looks through the list from `next` on.
fn find(mut next: *mut Entry, key: Key) -> Option<Kernel> {
    // SAFETY: an entry is complete before it is published, never changes, and lives until the runtime is unloaded.
    while let Some(entry) = unsafe { next.as_ref() } {
        if entry.key == key {
            return Some(entry.planned.kernel);
        }
        next = entry.next;
    }
    None
}

/// Returns the kernel that is in the list afterwards: this one, or that of a thread which was first.
fn publish(key: Key, planned: Planned) -> Kernel {
    let kernel = planned.kernel;
    let fresh = Box::into_raw(Box::new(Entry {
        key,
        planned,
        next: ptr::null_mut(),
    }));
    loop {
        let newest = NEWEST.load(Acquire);
        if let Some(earlier) = find(newest, key) {
            // SAFETY: the entry was never published, so no call has its kernel.
            unsafe { release(fresh) };
            return earlier;
        }

        // SAFETY: no other thread sees the entry until the exchange succeeds.
        unsafe { (*fresh).next = newest };
        if NEWEST
            .compare_exchange(newest, fresh, AcqRel, Acquire)
            .is_ok()
        {
            return kernel;
        }
    }
}

/// Frees an entry from `publish` that nothing will use again, and returns the one after it.
unsafe fn release(entry: *mut Entry) -> *mut Entry {
    // SAFETY: the entry is a leaked box, and the caller vouches that neither it nor its kernel is in use.
    unsafe {
        let entry = Box::from_raw(entry);
        (entry.planned.release)(entry.planned.kernel.state);
        entry.next
    }
}

unsafe extern "C" fn release_all() {
    let mut next = NEWEST.swap(ptr::null_mut(), AcqRel);
    while !next.is_null() {
        // SAFETY: the runtime calls this when it is being unloaded, after which none of its code runs.
        next = unsafe { release(next) };
    }
}

/// Finds a kernel, or plans it.
pub(super) fn kernel(points: usize, scalar: Scalar) -> Result<Kernel, Refusal> {
    let key = (points, scalar);
    if let Some(known) = find(NEWEST.load(Acquire), key) {
        return Ok(known);
    }

    // A signal handler that interrupts this must not allocate too, so the list is changed while the permit is held.
    let _permit = planner::Permit::take()?;
    let planned =
        panic::catch_unwind(|| planner::plan(points, scalar)).unwrap_or(Err(Refusal::Declined))?;
    // SAFETY: `release_all` may be called at the time that the runtime promises.
    unsafe { abi::facc2_at_unload(release_all) };
    Ok(publish(key, planned))
}
