//! Plans and tables that are made in unusual ways.

use crate::harness::{Route::Slow, SINGLE, both, compare, floats};

both! {
    pub fn configured_fft(plan: *const u8, z: *mut f32);
    pub fn throng_fft(plan: *const u8, z: *mut f32);
    pub fn ticket_fft(ticket: usize, z: *mut f32) -> i32;
    pub fn brought_fft(z: *mut f32, roots: *const f32, n: i32);
    pub fn brought_fixed_fft(z: *mut f32, c: *const f32, s: *const f32);
}

#[repr(C)]
struct Configuration(i32, i32, f32);

unsafe extern "C" {
    fn configured_open(wanted: &Configuration) -> *const u8;
    fn throng_plain(n: i32, options: *const i32) -> *const u8;
    fn throng_skewed_1(n: i32) -> *const u8;
    fn ticket_open(n: i32) -> usize;
    fn ticket_mute(ticket: usize, k: i32);
}

#[test]
fn of_many_constructors_only_the_right_ones_plans_are_taken() {
    for (is_plain, route) in [(true, SINGLE), (false, Slow)] {
        compare!(route, throng_fft, {
            let plan = if is_plain {
                throng_plain(256, std::ptr::null())
            } else {
                throng_skewed_1(256)
            };
            let mut z = floats(512);
            throng_fft(plan, z.as_mut_ptr());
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

/// The sines and cosines of half a turn, computed in `f32` and so not rounded as the build's were.
fn half_turn(n: usize, sign: f32) -> impl Iterator<Item = (f32, f32)> {
    (0..n / 2).map(move |k| (sign * std::f32::consts::TAU * k as f32 / n as f32).sin_cos())
}

#[test]
fn a_callers_table_may_differ_by_rounding_and_by_no_more() {
    let calls = [
        (256, -1.0, 0.0, SINGLE),
        (256, 1.0, 0.0, SINGLE),
        (32768, -1.0, 0.0, SINGLE),
        (32768, -1.0, 1e-4, Slow),
        (256, -1.0, f32::NAN, Slow),
        (256, -0.5, 0.0, Slow),
    ];
    for (n, sign, error, route) in calls {
        compare!(route, brought_fft, {
            let mut roots: Vec<f32> = half_turn(n, sign).flat_map(|(s, c)| [c, s]).collect();
            roots[n - 1] += error;
            let mut z = floats(2 * n);
            brought_fft(z.as_mut_ptr(), roots.as_ptr(), n as i32);
            z
        });
    }
}

#[test]
fn a_function_of_one_size_takes_the_callers_tables_for_that_size() {
    for (made, route) in [(128, SINGLE), (256, Slow)] {
        compare!(route, brought_fixed_fft, {
            let (s, c): (Vec<f32>, Vec<f32>) = half_turn(made, -1.0).unzip();
            let mut z = floats(256);
            brought_fixed_fft(z.as_mut_ptr(), c.as_ptr(), s.as_ptr());
            z
        });
    }
}

#[test]
fn a_constructor_may_read_its_arguments_from_a_struct() {
    for (is_inverse, skew, route) in [(0, 0.0, SINGLE), (1, 0.0, SINGLE), (0, 0.01, Slow)] {
        compare!(route, configured_fft, {
            let mut z = floats(512);
            let plan = configured_open(&Configuration(is_inverse, 256, skew));
            configured_fft(plan, z.as_mut_ptr());
            z
        });
    }
}
