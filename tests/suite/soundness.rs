//! Calls that no experiment made: with other options, after a setter, at other addresses, in another class of sizes.

use crate::harness::{Route::Slow, SINGLE, assert_close, both, compare, floats};
use std::ffi::c_void;
use std::ptr::{null, null_mut};

type Plan = *mut c_void;

#[repr(C)]
struct Owner {
    rate: i32,
    plan: Plan,
}

both! {
    pub fn sealed_fft(plan: super::Plan, z: *mut f32);
    pub fn optioned_fft(plan: super::Plan, z: *mut f32);
    pub fn graded_fft(plan: super::Plan, z: *mut f32);
    pub fn fluent_fft(plan: super::Plan, z: *mut f32);
    pub fn retuned_fft(plan: super::Plan, z: *mut f32);
    pub fn lending_fft(plan: super::Plan, z: *mut f32);
    pub fn partial_fft(plan: super::Plan, z: *mut f32);
    pub fn stored_fft(plan: super::Plan, z: *mut f32);
    pub fn preset_fft(plan: super::Plan, z: *mut f32);
    pub fn handled_fft(plan: super::Plan, z: *mut f32);
    pub fn banded_fft(z: *mut f32, n: i32);
    pub fn lopsided_fft(z: *mut f32, n: i32);
    pub fn wide_inside_fft(z: *mut f32, n: i32);
    pub fn wide_when_large_fft(z: *mut f32, n: i32);
}

unsafe extern "C" {
    fn sealed_new(n: i32, inverse: i32) -> Plan;
    fn optioned_new(n: i32, damping: *const f32) -> Plan;
    fn graded_new(n: i32, loss: i32) -> Plan;
    fn fluent_new(n: i32) -> Plan;
    fn fluent_damped(plan: Plan) -> Plan;
    fn retuned_new(n: i32) -> Plan;
    fn retuned_reverse(plan: Plan);
    fn lending_new(n: i32) -> Plan;
    fn lending_roots(plan: Plan, roots: *mut *mut f32);
    fn stored_new(n: i32) -> Plan;
    fn preset_new(n: i32) -> Plan;
    static preset_rough: u8;
    fn handled_new(n: i32) -> Plan;
    fn handled_damp(owner: &Owner);
    fn partial_new(n: i32) -> Plan;
    fn partial_damp(plan: Plan);
    fn partial_amplify();
}

/// Transforms `$n` points with a plan.
macro_rules! compare_plan {
    ($route:expr, $name:ident, $n:expr, $plan:expr) => {
        compare!($route, $name, {
            let mut z = floats(2 * $n as usize);
            $name($plan, z.as_mut_ptr());
            z
        })
    };
}

#[test]
fn a_sealed_plan_is_taken_only_with_arguments_that_were_tried() {
    for (n, inverse, route) in [
        (256, 0, SINGLE),
        (256, 1, SINGLE),
        (1 << 16, 1, SINGLE),
        (4, 0, Slow),
    ] {
        compare_plan!(route, sealed_fft, n, sealed_new(n, inverse));
    }
}

#[test]
fn an_option_that_was_never_tried_goes_to_the_original() {
    compare_plan!(SINGLE, optioned_fft, 256, optioned_new(256, null()));
    compare_plan!(Slow, optioned_fft, 256, optioned_new(256, &0.5));
    compare_plan!(SINGLE, graded_fft, 256, graded_new(256, 0));
    compare_plan!(Slow, graded_fft, 256, graded_new(256, 90));
}

#[test]
fn tables_of_a_size_that_was_not_traced_are_checked_at_their_first_call() {
    const LARGE: i32 = 1 << 16;
    for _ in 0..2 {
        compare_plan!(Slow, fluent_fft, LARGE, fluent_damped(fluent_new(LARGE)));
        compare_plan!(SINGLE, fluent_fft, LARGE, fluent_new(LARGE));
    }
    compare_plan!(Slow, fluent_fft, 256, fluent_damped(fluent_new(256)));
    compare_plan!(SINGLE, fluent_fft, 256, fluent_new(256));
}

#[test]
fn a_function_that_frees_may_also_be_a_setter() {
    compare_plan!(SINGLE, retuned_fft, 128, retuned_new(128));
    compare_plan!(Slow, retuned_fft, 128, {
        let plan = retuned_new(128);
        retuned_reverse(plan);
        plan
    });
}

#[test]
fn a_caller_may_write_to_a_table_that_it_was_lent() {
    compare_plan!(SINGLE, lending_fft, 128, lending_new(128));
    compare_plan!(Slow, lending_fft, 128, {
        let (plan, mut roots) = (lending_new(128), null_mut());
        lending_roots(plan, &mut roots);
        *roots.add(6) = 0.25;
        plan
    });
}

#[test]
fn a_plan_may_come_from_elsewhere_than_its_constructor() {
    compare_plan!(SINGLE, preset_fft, 64, preset_new(64));
    compare_plan!(
        Slow,
        preset_fft,
        64,
        (&raw const preset_rough).cast_mut().cast()
    );

    // What `stored_read` would give for a file with those bytes.
    compare_plan!(SINGLE, stored_fft, 64, stored_new(64));
    compare_plan!(
        Slow,
        stored_fft,
        64,
        (&raw const preset_rough).cast_mut().cast()
    );
}

#[test]
fn a_write_through_a_cast_counts() {
    compare_plan!(SINGLE, handled_fft, 64, handled_new(64));
    compare_plan!(Slow, handled_fft, 64, {
        let owner = Owner {
            rate: 48000,
            plan: handled_new(64),
        };
        handled_damp(&owner);
        owner.plan
    });
}

#[test]
fn a_setter_counts_though_clang_does_not_see_it() {
    compare_plan!(SINGLE, partial_fft, 128, partial_new(128));

    // Which way these calls take depends on whether the user's compiler is clang too.
    let agree = |plan: Plan| {
        let [wanted, got] = [slow::partial_fft, fast::partial_fft].map(|transform| {
            let mut z = floats(256);
            // SAFETY: the array has the plan's 128 points.
            unsafe { transform(plan, z.as_mut_ptr()) };
            z.into_iter().map(f64::from).collect::<Vec<_>>()
        });
        assert_close(&wanted, &got, 1e-5);
    };
    // SAFETY: the plans are new, and no other test uses this library's gain.
    unsafe {
        let damped = partial_new(128);
        partial_damp(damped);
        agree(damped);
        partial_amplify();
        agree(partial_new(128));
    }
}

#[test]
fn a_class_of_sizes_with_no_verified_member_goes_to_the_original() {
    for (n, route) in [(1024, SINGLE), (1 << 16, Slow)] {
        compare!(route, banded_fft, {
            let mut z = floats(2 * n);
            banded_fft(z.as_mut_ptr(), n as i32);
            z
        });
    }
}

#[test]
fn address_bits_that_the_original_tests_at_one_size_are_guarded() {
    for (skipped, route) in [(0, SINGLE), (2, Slow)] {
        compare!(route, lopsided_fft, {
            let mut room = vec![0f32; 1100];
            let start = room.as_ptr().align_offset(64) + skipped;
            let z = &mut room[start..start + 1024];
            z.copy_from_slice(&floats(1024));
            lopsided_fft(z.as_mut_ptr(), 512);
            z.to_vec()
        });
    }
}

#[test]
fn weak_lines_beside_an_offset_are_as_accurate_as_the_originals() {
    let raised = |n: usize| -> Vec<f32> {
        floats(2 * n)
            .into_iter()
            .map(|noise| noise + 30000.0)
            .collect()
    };
    compare!(SINGLE, wide_inside_fft, {
        let mut z = raised(1024);
        wide_inside_fft(z.as_mut_ptr(), 1024);
        z.split_off(2)
    });
    compare!(SINGLE, wide_when_large_fft, {
        let mut z = raised(32768);
        wide_when_large_fft(z.as_mut_ptr(), 32768);
        z.split_off(2)
    });
}
