//! Functions that report to a handler of their caller's.

use crate::harness::{Route::Slow, SINGLE, both, compare, floats};
use std::ffi::c_char;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

both! {
    pub fn complaining_fft(z: *mut f32, n: i32) -> i32;
    pub fn watched_fft(z: *mut f32, n: i32);
}

unsafe extern "C" {
    static mut reporting_handler: Option<extern "C" fn(*const c_char, i32)>;
    static mut reporting_progress: Option<extern "C" fn(i32)>;
    static mut reporting_count: i32;
}

#[test]
fn a_handler_of_errors_hears_of_each_once_and_costs_good_calls_nothing() {
    static HEARD: AtomicI32 = AtomicI32::new(0);
    extern "C" fn hear(_text: *const c_char, n: i32) {
        HEARD.fetch_add(n, Relaxed);
    }

    for (n, route, errors) in [(256, SINGLE, 0), (300, Slow, 1)] {
        compare!(route, complaining_fft, {
            reporting_handler = Some(hear);
            reporting_count = 0;
            let mut z = floats(2 * n as usize);
            assert_eq!(complaining_fft(z.as_mut_ptr(), n), -errors);
            assert_eq!(
                (reporting_count, HEARD.swap(0, Relaxed)),
                (errors, errors * n)
            );
            z
        });
    }
}

#[test]
fn a_handler_that_good_calls_reach_sends_them_to_the_original() {
    static HEARD: AtomicI32 = AtomicI32::new(0);
    extern "C" fn hear(done: i32) {
        HEARD.fetch_add(done, Relaxed);
    }

    for (handler, route, heard) in [(None, SINGLE, 0), (Some(hear as _), Slow, 256)] {
        compare!(route, watched_fft, {
            reporting_progress = handler;
            let mut z = floats(512);
            watched_fft(z.as_mut_ptr(), 256);
            assert_eq!(HEARD.swap(0, Relaxed), heard);
            z
        });
    }
}
