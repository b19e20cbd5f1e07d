//! Calls in place that use other parts of a plan than the calls with two arrays do.

use crate::harness::{Route::Slow, SINGLE, both, compare, floats};
use std::ffi::c_void;

both! {
    pub fn placed_openly_fft(plan: *mut super::Plan, input: *const f32, out: *mut f32);
    pub fn placed_privately_fft(plan: *mut std::ffi::c_void, input: *const f32, out: *mut f32);
    pub fn placed_with_table_fft(plan: *mut super::Plan, input: *const f32, out: *mut f32);
    pub fn placed_with_member_fft(plan: *mut super::Plan, input: *const f32, out: *mut f32);
}

#[repr(C)]
pub struct Plan {
    n: i32,
    repeats: i32,
    work: *mut f32,
    gains: *mut f32,
}

unsafe extern "C" {
    safe fn placed_openly_new(n: i32) -> *mut Plan;
    safe fn placed_privately_new(n: i32) -> *mut c_void;
    safe fn placed_with_table_new(n: i32) -> *mut Plan;
    safe fn placed_with_member_new(n: i32) -> *mut Plan;
}

#[test]
fn scratch_that_a_caller_can_see_is_still_written() {
    for (is_in_place, route) in [(false, SINGLE), (true, Slow)] {
        compare!(route, placed_openly_fft, {
            let (plan, input, mut z) = (placed_openly_new(256), floats(512), floats(512));
            let out = z.as_mut_ptr();
            let from = if is_in_place { out } else { input.as_ptr() };
            placed_openly_fft(plan, from, out);
            z.push(*(*plan).work.add(3));
            z
        });
    }
}

#[test]
fn private_scratch_costs_no_call_its_gain() {
    compare!(SINGLE, placed_privately_fft, {
        let mut z = floats(512);
        let both = z.as_mut_ptr();
        placed_privately_fft(placed_privately_new(256), both, both);
        z
    });
}

#[test]
fn an_edited_table_is_not_missed() {
    compare!(Slow, placed_with_table_fft, {
        let (plan, mut z) = (placed_with_table_new(256), floats(512));
        *(*plan).gains.add(300) = 50.0;
        let both = z.as_mut_ptr();
        placed_with_table_fft(plan, both, both);
        z
    });
}

#[test]
fn an_edited_member_is_not_missed() {
    for (repeats, route) in [(1, SINGLE), (50, Slow)] {
        compare!(route, placed_with_member_fft, {
            let (plan, mut z) = (placed_with_member_new(256), floats(512));
            (*plan).repeats = repeats;
            let both = z.as_mut_ptr();
            placed_with_member_fft(plan, both, both);
            z
        });
    }
}
