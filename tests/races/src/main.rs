//! `make races`: first calls under ThreadSanitizer. They come from many threads at once, from signal handlers, and from
//! the children of forks. They share the plan cache, the scratch, the verdicts of first-call checks, the copies of
//! tables and the counters.

mod forks;
mod signals;
mod threads;

#[facc::accelerate]
unsafe extern "C" {
    fn table_fill(n: i32, w: *mut f32, inverse: i32);
    fn table_fft(w: *const f32, z: *mut f32, n: i32);
    fn treacherous_fft(z: *mut f32, n: i32, stride: i32);
    fn batch_fft(z: *mut f32, n: i32, count: i32, distance: i32);
}

/// The transform of an impulse at index 0 is flat. Allocates nothing, so that a signal handler can call it.
fn check(z: &mut [f32], n: usize, spacing: usize, transform: impl Fn(*mut f32)) {
    z.fill(0.0);
    z[0] = 3.0;
    transform(z.as_mut_ptr());
    assert!((0..n).all(|k| (z[2 * k * spacing] - 3.0).abs() < 1e-4 && z[2 * k * spacing + 1].abs() < 1e-4));
}

/// Transforms `count` rows of `n` points. A count that is new needs a first-call check.
fn check_batch(z: &mut [f32], n: usize, count: usize) {
    // SAFETY: the slice has `count` rows of n pairs.
    check(&mut z[..2 * n * count], n, 1, |z| unsafe {
        batch_fft(z, n as i32, count as i32, n as i32)
    });
}

/// Accelerated and fallback calls so far.
fn counts() -> (u64, u64) {
    facc::stats().iter().fold((0, 0), |(fast, slow), it| {
        (fast + it.accelerated, slow + it.fallback)
    })
}

/// Runs `work` in a child process, which must neither fail nor hang.
fn in_child(work: impl FnOnce()) {
    // SAFETY: the child runs only `work`, which is written for a forked process, and then ends.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(600);
            work();
            libc::_exit(0);
        }

        let mut status = 0;
        assert_eq!(libc::waitpid(child, &mut status, 0), child);
        assert_eq!(status, 0, "a child failed or hung");
    }
}

/// A child ends with `_exit`, which would not tell of a report that ThreadSanitizer only counted.
#[unsafe(no_mangle)]
extern "C" fn __tsan_default_options() -> *const std::ffi::c_char {
    c"halt_on_error=1".as_ptr()
}

fn main() {
    // Each scenario starts with empty caches.
    in_child(threads::run);
    in_child(signals::run);
    in_child(forks::run);
}
