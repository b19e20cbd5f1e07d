//! The racer: a program that is linked with one function's harness, and with the runtime that the user's package built.
//!
//! | Arguments | It prints |
//! |---|---|
//! | none | `kernel POINTS SCALAR_BYTES` for each transform that the adapter runs on, and `case SIZE IS_IRREGULAR` for each case |
//! | `CASE [SHARE]` | `times ORIGINAL ADAPTER`, in nanoseconds for one call |
//!
//! `CASE` is an index into that list. `SHARE` is a value for `facc2_share`, which picks the back end.

use super::harness::{Case, Harness, Prepared};
use super::timing;
use std::env;

const SHORT_RACE: usize = 3;
const LONG_RACE: usize = 101;

unsafe extern "C" {
    safe static facc_harness: Harness;
    #[cfg(native)]
    static mut facc2_share: i32;
}

pub fn main() {
    let Some(index) = env::args().nth(1) else {
        return list(&facc_harness);
    };

    #[cfg(native)]
    if let Some(share) = env::args().nth(2) {
        // SAFETY: there is one thread, and nothing is planned yet.
        unsafe { facc2_share = share.parse().expect("a share") };
    }

    let index: usize = index.parse().expect("the index of a case");
    let times = race(&facc_harness.cases()[index]);
    // The C may have printed part of a line.
    println!("\ntimes {} {}", times[0], times[1]);
}

fn list(harness: &Harness) {
    for kernel in harness.kernels() {
        println!("kernel {} {}", kernel.points, kernel.scalar_bytes);
    }
    for case in harness.cases() {
        println!("case {} {}", case.size, case.is_irregular);
    }
}

/// Returns the time of the original, and then that of the adapter.
fn race(case: &Case) -> Vec<f64> {
    // SAFETY: this program has one thread, and prepares one case.
    let prepared = unsafe { Prepared::new(case, chirp) };

    // An original may be very slow, so only a close result gets the long race.
    let times = time(&prepared, SHORT_RACE);
    if times[0] > 2.0 * times[1] {
        return times;
    }
    time(&prepared, LONG_RACE)
}

fn time(prepared: &Prepared, rounds: usize) -> Vec<f64> {
    timing::race(2, rounds, |contestant, calls| {
        for _ in 0..calls {
            match contestant {
                0 => prepared.call_original(),
                _ => prepared.call_adapter(),
            }
        }
    })
}

/// A signal that fills the spectrum as noise would.
fn chirp(index: usize) -> f64 {
    let time = index as f64;
    time.mul_add(time, 1.0).sin()
}
