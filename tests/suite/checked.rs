//! C++ with checked indices, aligned allocations and tests for NaN.

use crate::harness::{Route::Slow, SINGLE, both, compare, floats};

both! {
    pub fn checked_fft(z: *mut f32, n: i32);
    pub fn overaligned_fft(z: *mut f32, n: i32);
    pub fn sized_delete_fft(z: *mut f32, n: i32);
    pub fn nan_aware_fft(z: *mut f32, n: i32);
}

#[test]
fn each_is_replaced_unless_a_sample_is_nan() {
    for (last, route) in [(0.5, SINGLE), (f32::NAN, Slow)] {
        macro_rules! check {
            ($($function:ident),*) => {$(
                compare!(route, $function, {
                    let mut z = floats(511);
                    z.push(last);
                    $function(z.as_mut_ptr(), 256);
                    z
                });
            )*};
        }
        check!(
            checked_fft,
            overaligned_fft,
            sized_delete_fft,
            nan_aware_fft
        );
    }
}
