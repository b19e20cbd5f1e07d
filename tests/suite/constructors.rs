//! Plans and tables that are made in unusual ways.

use crate::harness::{Route::Slow, SINGLE, both, compare, floats};

both! {
    pub fn crowded_fft(plan: *const u8, z: *mut f32);
}

unsafe extern "C" {
    fn crowd_plain(n: i32, options: *const i32) -> *const u8;
    fn crowd_skewed_1(n: i32) -> *const u8;
}

#[test]
fn of_many_constructors_only_the_right_ones_plans_are_taken() {
    for (is_plain, route) in [(true, SINGLE), (false, Slow)] {
        compare!(route, crowded_fft, {
            let plan = if is_plain {
                crowd_plain(256, std::ptr::null())
            } else {
                crowd_skewed_1(256)
            };
            let mut z = floats(512);
            crowded_fft(plan, z.as_mut_ptr());
            z
        });
    }
}
