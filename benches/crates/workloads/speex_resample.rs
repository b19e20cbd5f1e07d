//! Resamples a minute from 44.1 to 48 kHz, at speexdsp's quality for desktops.

mod common;

use std::ffi::{c_int, c_void};
use subject as _;

const QUALITY: c_int = 5;

// The crate builds the resampler, but has no bindings for it.
unsafe extern "C" {
    fn speex_resampler_init(
        channels: u32,
        from: u32,
        to: u32,
        quality: c_int,
        error: *mut c_int,
    ) -> *mut c_void;
    fn speex_resampler_process_float(
        state: *mut c_void,
        channel: u32,
        input: *const f32,
        used: *mut u32,
        output: *mut f32,
        made: *mut u32,
    ) -> c_int;
}

fn main() {
    let input = common::sound(44100.0, 60.0);
    // The results' pages are touched before the clock starts.
    let mut results = vec![1.0; 48000 * 61];
    common::run(|| {
        // SAFETY: the error may be null.
        let state = unsafe { speex_resampler_init(1, 44100, 48000, QUALITY, std::ptr::null_mut()) };

        let mut output = [0.0; 1024];
        results.clear();
        for block in input.chunks_exact(882) {
            let (mut used, mut made) = (882, 1024);
            // SAFETY: the counts are the lengths of the two arrays.
            let status = unsafe {
                speex_resampler_process_float(
                    state,
                    0,
                    block.as_ptr(),
                    &mut used,
                    output.as_mut_ptr(),
                    &mut made,
                )
            };
            assert_eq!((status, used), (0, 882));
            results.extend(output[..made as usize].iter().copied().map(f64::from));
        }
        results
    });
}
