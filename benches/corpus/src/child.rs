//! Does a measurement in a process of its own.

use std::io::{Read, Write};
use std::panic::{self, AssertUnwindSafe};

/// Whatever the work allocates, opens or plans ends with it. The caller must have only one thread.
pub fn in_child<const N: usize>(work: impl FnOnce() -> [f64; N]) -> [f64; N] {
    let (mut reader, mut writer) = std::io::pipe().expect("a pipe");
    // SAFETY: the benchmarks have one thread, and the child ends without returning.
    unsafe {
        if libc::fork() == 0 {
            let results = panic::catch_unwind(AssertUnwindSafe(work));
            let sent = results.is_ok_and(|results| {
                writer
                    .write_all(results.map(f64::to_ne_bytes).as_flattened())
                    .is_ok()
            });
            libc::_exit((!sent).into());
        }
        drop(writer);
        libc::wait(std::ptr::null_mut());
    }
    let mut bytes = [[0; 8]; N];
    reader
        .read_exact(bytes.as_flattened_mut())
        .expect("the measurement ran to its end");
    bytes.map(f64::from_ne_bytes)
}
