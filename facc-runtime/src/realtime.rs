//! What real-time code needs: a way to prepare its calls beforehand, and a mode in which nothing else is prepared.

use crate::abi;

/// Runs `calls`, which is to make each transform call once that real-time code will make, and returns its result.
///
/// Afterwards the same calls, on any thread, make no allocation, system call or first-call check, and take no lock. A
/// call is the same if its function, size, flags, strides and tables are, and it is in place or not as before. Its
/// samples and their addresses do not matter, so silence will do.
///
/// This also works in [real-time mode](set_real_time), while other threads are running transforms.
///
/// ```
/// # unsafe fn fft(_: *mut [f32; 2], _: i32) {}
/// let mut frame = [[0.0; 2]; 480];
/// # use facc_runtime as facc;
/// facc::rehearse(|| unsafe { fft(frame.as_mut_ptr(), 480) });
/// facc::set_real_time(true);
/// ```
pub fn rehearse<R>(calls: impl FnOnce() -> R) -> R {
    /// Ends the rehearsal, also if `calls` panics.
    struct Rehearsal;

    impl Drop for Rehearsal {
        fn drop(&mut self) {
            // SAFETY: the value never leaves the function below, so this thread has begun a rehearsal.
            unsafe { abi::facc2_end_rehearsal() };
        }
    }

    abi::facc2_begin_rehearsal();
    let _rehearsal = Rehearsal;
    calls()
}

/// Switches the real-time mode on or off, for all threads. It starts off.
///
/// While it is on, a call that would have to plan its size, check it or map memory runs the original instead. Only
/// [`rehearse`] and [`warm_up`](crate::warm_up) prepare anything new.
pub fn set_real_time(is_on: bool) {
    abi::facc2_set_real_time(is_on.into());
}
