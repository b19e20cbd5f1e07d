//! A reading of a function that holds at small sizes only gives way to a better one.

use crate::harness::{Route::Slow, SINGLE, both, compare, floats};

both! {
    pub fn leafy_fft(plan: *mut u8);
    pub fn rooted_fft(z: *mut f32, n: i32);
    pub fn echoing_fft(z: *mut f32, echo: *mut f32, n: i32, is_echoed: i32);
}

unsafe extern "C" {
    fn leafy_new(n: i32, z: *mut f32) -> *mut u8;
    fn make_roots();
}

#[test]
fn sizes_beyond_the_leaves_are_accelerated() {
    for n in [64, 256] {
        compare!(SINGLE, leafy_fft, {
            let mut z = floats(2 * n);
            leafy_fft(leafy_new(n as i32, z.as_mut_ptr()));
            z
        });
        compare!(SINGLE, rooted_fft, {
            let mut z = floats(2 * n);
            make_roots();
            rooted_fft(z.as_mut_ptr(), n as i32);
            z
        });
    }
}

#[test]
fn a_second_result_costs_only_the_flags_that_ask_for_it() {
    for (is_echoed, route) in [(0, SINGLE), (1, Slow)] {
        compare!(route, echoing_fft, {
            let mut z = floats(192);
            echoing_fft(z.as_mut_ptr(), z.as_mut_ptr().add(128), 64, is_echoed);
            z
        });
    }
}
