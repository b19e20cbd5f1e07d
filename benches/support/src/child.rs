//! Does a measurement in a process of its own.

use std::io::{self, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::ptr;

/// Runs `work` in a fork of this process. Whatever it allocates, opens or plans ends with it.
///
/// # Safety
/// The process must have only one thread.
pub unsafe fn in_child<const N: usize>(work: impl FnOnce() -> [f64; N]) -> [f64; N] {
    let (mut reader, mut writer) = io::pipe().expect("a pipe");

    // SAFETY: there is no other thread, whose locks the child would inherit.
    if unsafe { libc::fork() } == 0 {
        let is_sent = match panic::catch_unwind(AssertUnwindSafe(work)) {
            Ok(results) => writer
                .write_all(results.map(f64::to_ne_bytes).as_flattened())
                .is_ok(),
            Err(_) => false,
        };
        // SAFETY: this ends the child without running the parent's destructors or flushing its buffers.
        unsafe { libc::_exit(if is_sent { 0 } else { 1 }) };
    }

    drop(writer);
    // SAFETY: a null pointer asks for no status.
    unsafe { libc::wait(ptr::null_mut()) };

    let mut bytes = [[0; 8]; N];
    reader
        .read_exact(bytes.as_flattened_mut())
        .expect("the measurement ran to its end");
    bytes.map(f64::from_ne_bytes)
}
