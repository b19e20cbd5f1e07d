//! Arrays that list the sides of a grid. The guard compares the entries that the original reads.

use crate::harness::{Route::Slow, SINGLE, both, compare, floats};

both! {
    pub fn sided_fft(z: *mut f32, nn: *const i32, ndim: i32);
    pub fn sided_run(plan: *const i32, z: *mut f32);
}

unsafe extern "C" {
    fn sided_make(dims: *const i32, ndims: i32) -> *const i32;
}

#[test]
fn two_or_three_sides_of_a_shape_that_was_verified() {
    for (nn, ndim, route) in [
        ([0, 32, 32, 99, 99], 2, SINGLE),
        ([0, 8, 64, 4, 99], 2, SINGLE),
        ([0, 8, 4, 16, 99], 3, SINGLE),
        ([0, 4, 8, 16, 99], 3, SINGLE),
        ([7, 32, 32, 99, 99], 2, Slow),
        ([0, 2, 64, 99, 99], 2, Slow),
        ([0, 4, 4, 8, 8], 4, Slow),
    ] {
        compare!(route, sided_fft, {
            let mut z = floats(2049);
            sided_fft(z.as_mut_ptr(), nn.as_ptr(), ndim);
            z
        });
    }
}

#[test]
fn a_plan_that_is_made_from_them() {
    for (dims, ndims, route) in [
        ([16, 64, 9, 9], 2, SINGLE),
        ([64, 16, 9, 9], 2, SINGLE),
        ([16, 4, 16, 9], 3, SINGLE),
        ([4, 4, 8, 8], 4, Slow),
    ] {
        compare!(route, sided_run, {
            let mut z = floats(2048);
            sided_run(sided_make(dims.as_ptr(), ndims), z.as_mut_ptr());
            z
        });
    }
}
