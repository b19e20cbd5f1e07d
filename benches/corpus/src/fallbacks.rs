//! What a guard costs a call that it does not accelerate.
//!
//! The build script compiles `c/refusing.c` four times. The function returns at once for the arguments that are used here.

use crate::ROUNDS;
use facc_bench_support::contest::{self, Contestant};
use std::hint::black_box;

const MAX_POINTS: usize = 100;

type Function = unsafe extern "C" fn(*mut f32, i32, i32) -> i32;

unsafe extern "C" {
    fn unguarded(z: *mut f32, n: i32, sign: i32) -> i32;
    fn patched(z: *mut f32, n: i32, sign: i32) -> i32;
    fn recursive(z: *mut f32, n: i32, sign: i32) -> i32;
    #[facc::accelerate]
    fn routed(z: *mut f32, n: i32, sign: i32) -> i32;
}

pub fn print() {
    println!("\nNanoseconds that a guard adds to a call that falls back:");
    for (cause, points, sign) in [("size", 100, 1), ("flag", 64, 7)] {
        let functions: [Function; 4] = [unguarded, routed, patched, recursive];
        let times = contest::medians(
            ROUNDS,
            functions.map(|function| contestant(function, points, sign)),
        );

        let [_, routed, patched, recursive] = times.map(|time| time - times[0]);
        println!(
            "  on a {cause}: {routed:.1} with the attribute; {patched:.1} everywhere, or {recursive:.1} if it is recursive"
        );
    }
}

fn contestant(function: Function, points: usize, sign: i32) -> Contestant<'static> {
    assert!(points <= MAX_POINTS);
    let mut data = vec![0.0; 2 * MAX_POINTS];
    Box::new(move || {
        // SAFETY: the array holds at least that many pairs.
        let status = unsafe { black_box(function)(data.as_mut_ptr(), points as i32, sign) };
        assert_eq!(status, 1);
    })
}
