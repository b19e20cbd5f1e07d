//! Numbers that a transform gives back beside its bins.

use crate::harness::{Route::Slow, SINGLE, both, compare, floats};

both! {
    pub fn staged_fft(z: *mut f32, n: i32) -> i32;
}

#[test]
fn the_count_of_stages_is_returned() {
    for (n, stages, route) in [(64, 6, SINGLE), (4096, 12, SINGLE), (8192, 12, Slow)] {
        compare!(route, staged_fft, {
            let mut z = floats(2 * n);
            assert_eq!(staged_fft(z.as_mut_ptr(), n as i32), stages);
            z
        });
    }
}
