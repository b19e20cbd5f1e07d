//! State in a C++ container at file scope.

use crate::harness::{Route::Slow, SINGLE, both, compare, floats};

both! {
    pub fn contained_fft(z: *mut f32, n: i32);
}

#[test]
fn the_original_does_not_miss_what_the_adapter_left_unwritten() {
    for (n, route) in [(1024, SINGLE), (100, Slow), (256, SINGLE)] {
        compare!(route, contained_fft, {
            let mut z = floats(2 * n);
            contained_fft(z.as_mut_ptr(), n as i32);
            z
        });
    }
}
