//! Numbers that a transform gives back beside its bins.

use crate::harness::{Route::Slow, SINGLE, both, compare, floats};

both! {
    pub fn staged_fft(z: *mut f32, n: i32) -> i32;
    pub fn reporting_fft(z: *mut f32, n: *const i32, status: *mut i32);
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

#[test]
fn a_length_and_a_status_may_lie_behind_pointers() {
    for (n, stages) in [(64, 6), (32768, 15)] {
        compare!(SINGLE, reporting_fft, {
            let (mut z, mut status) = (floats(2 * n), 77);
            reporting_fft(z.as_mut_ptr(), &(n as i32), &mut status);
            assert_eq!(status, stages);
            z
        });
    }
    compare!(SINGLE, reporting_fft, {
        let mut z = floats(128);
        reporting_fft(z.as_mut_ptr(), &64, std::ptr::null_mut());
        z
    });
    compare!(Slow, reporting_fft, {
        let (mut z, mut both) = (floats(128), 64);
        reporting_fft(z.as_mut_ptr(), &raw const both, &raw mut both);
        assert_eq!(both, -1);
        z
    });
}
