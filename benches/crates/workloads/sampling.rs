//! Samples the stack at a steady rate, with the functions of glibc.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const SIGALRM: c_int = 14;
const MICROSECONDS_BETWEEN_SAMPLES: u32 = 200;
const MAX_SAMPLES: usize = 1 << 15;
const MAX_DEPTH: usize = 32;

static STACKS: [[AtomicUsize; MAX_DEPTH]; MAX_SAMPLES] =
    [const { [const { AtomicUsize::new(0) }; MAX_DEPTH] }; MAX_SAMPLES];
static SAMPLE_COUNT: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" {
    fn backtrace(frames: *mut *mut c_void, max_depth: c_int) -> c_int;
    safe fn signal(number: c_int, handler: extern "C" fn(c_int)) -> usize;
    safe fn ualarm(first: u32, then: u32) -> u32;
    static __executable_start: u8;
}

pub fn start() {
    // The first call loads the unwinder, which a handler must not do.
    take_sample(0);
    SAMPLE_COUNT.store(0, Relaxed);

    signal(SIGALRM, take_sample);
    ualarm(MICROSECONDS_BETWEEN_SAMPLES, MICROSECONDS_BETWEEN_SAMPLES);
}

extern "C" fn take_sample(_signal: c_int) {
    if let Some(stack) = STACKS.get(SAMPLE_COUNT.fetch_add(1, Relaxed)) {
        // SAFETY: the row has room for `MAX_DEPTH` addresses, and nothing else writes to it.
        unsafe { backtrace(stack.as_ptr().cast_mut().cast(), MAX_DEPTH as c_int) };
    }
}

/// Stops, and prints the samples. The addresses are relative to the start of the executable, as `nm` lists them.
pub fn finish() {
    ualarm(0, 0);
    let start = (&raw const __executable_start).addr();
    for stack in STACKS.iter().take(SAMPLE_COUNT.load(Relaxed)) {
        for frame in stack {
            if let Some(address) = frame.load(Relaxed).checked_sub(start) {
                print!("{address} ");
            }
        }
        println!();
    }
}
