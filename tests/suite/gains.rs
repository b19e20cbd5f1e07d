//! A gain that is passed as an argument.

use crate::harness::{Route::Slow, SINGLE, both, compare, floats};

both! {
    pub fn gained_fft(z: *mut f32, n: i32, gain: f32);
    pub fn capped_fft(z: *mut f32, gain: f32);
    pub fn cubed_fft(z: *mut f32, gain: f32);
}

#[test]
fn any_gain_in_range_is_accelerated() {
    for (n, gain, route) in [
        (64, 1.0, SINGLE),
        (64, -1.0, SINGLE),
        (1024, 1.0 / 1024.0, SINGLE),
        (32768, 150.0, SINGLE),
        (64, 0.0, Slow),
        (64, 1e30, Slow),
        (64, f32::NAN, Slow),
    ] {
        compare!(route, gained_fft, {
            let mut z = floats(2 * n);
            gained_fft(z.as_mut_ptr(), n as i32, gain);
            z
        });
    }
}

#[test]
fn a_number_that_does_more_than_multiply_is_a_flag() {
    for (gain, route) in [(1.0, SINGLE), (150.0, Slow), (1e6, Slow)] {
        compare!(route, capped_fft, {
            let mut z = floats(128);
            capped_fft(z.as_mut_ptr(), gain);
            z
        });
        compare!(route, cubed_fft, {
            let mut z = floats(128);
            cubed_fft(z.as_mut_ptr(), gain);
            z
        });
    }
}
