//! Takes the spectrum of each 1024 samples of ten seconds, sixty times over.

mod common;

use std::ffi::{c_int, c_void};
use std::ptr;
use subject as _;

const REAL: c_int = 0;
const FORWARD: c_int = 0;

unsafe extern "C" {
    fn pffft_new_setup(n: c_int, kind: c_int) -> *mut c_void;
    fn pffft_transform_ordered(
        setup: *mut c_void,
        input: *const f32,
        output: *mut f32,
        work: *mut f32,
        direction: c_int,
    );
}

#[repr(align(64))]
struct Frame([f32; 1024]);

fn main() {
    let input = common::sound(48000.0, 10.0);
    let mut frame = Frame([0.0; 1024]);

    common::run(|| {
        // SAFETY: 1024 real points are a size that it takes.
        let setup = unsafe { pffft_new_setup(1024, REAL) };

        let mut bins = Vec::new();
        for _ in 0..60 {
            for samples in input.chunks_exact(1024) {
                frame.0.copy_from_slice(samples);
                let data = frame.0.as_mut_ptr();
                // SAFETY: the frame is aligned, and may be input and output at once.
                unsafe { pffft_transform_ordered(setup, data, data, ptr::null_mut(), FORWARD) };
                bins.push(f64::from(frame.0[8]) / 1024.0);
            }
        }
        bins
    });
}
