//! Plans and tables that are made in unusual ways.

use crate::harness::{Route::Slow, SINGLE, both, compare, floats};

both! {
    pub fn crowded_fft(plan: *const u8, z: *mut f32);
    pub fn ticket_fft(ticket: usize, z: *mut f32) -> i32;
}

unsafe extern "C" {
    fn crowd_plain(n: i32, options: *const i32) -> *const u8;
    fn crowd_skewed_1(n: i32) -> *const u8;
    fn ticket_open(n: i32) -> usize;
    fn ticket_mute(ticket: usize, k: i32);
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

#[test]
fn a_plan_in_an_integer_is_compared_like_any_other() {
    for (n, is_muted, route) in [(256, false, SINGLE), (256, true, Slow), (0, false, Slow)] {
        compare!(route, ticket_fft, {
            let ticket = if n > 0 { ticket_open(n) } else { 0 };
            if is_muted {
                ticket_mute(ticket, 40);
            }
            let mut z = floats(512);
            let status = ticket_fft(ticket, z.as_mut_ptr());
            z.push(status as f32);
            z
        });
    }
}
