//! Two signals in one call.

use crate::harness::{Route::Slow, SINGLE, both, compare, floats};

both! {
    pub fn stereo_fft(left: *mut f32, right: *mut f32, n: i32);
}

#[test]
fn both_signals_are_transformed_or_neither() {
    for (n, right, last, route) in [
        (64, 130, 0.5, SINGLE),
        (32768, 65536, 0.5, SINGLE),
        (64, 0, 0.5, Slow),
        (64, 126, 0.5, Slow),
        (64, 128, f32::INFINITY, Slow),
    ] {
        compare!(route, stereo_fft, {
            let mut z = floats(right + 2 * n - 1);
            z.push(last);
            stereo_fft(z.as_mut_ptr(), z.as_mut_ptr().add(right), n as i32);
            z
        });
    }
}
