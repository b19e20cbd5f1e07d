//! Tables that no constructor makes: globals that a transform fills itself, and members that are known by their values.

use crate::harness::{Route::Slow, SINGLE, assert_close, both, compare, counts, floats};
use std::ffi::c_void;

both! {
    pub fn primed_fft(z: *mut f32, n: i32);
    pub fn steered(z: *mut f32);
    pub fn cast_fft(z: *mut f32, n: i32);
    pub fn sibling_fft(plan: *mut std::ffi::c_void, input: *const f32, out: *mut f32);
    pub fn resumed_fft(plan: *mut std::ffi::c_void, input: *const f32, out: *mut f32);
    pub fn swapped_fft(plan: *mut std::ffi::c_void, z: *mut f32);
    pub fn mingled_fft(plan: *mut std::ffi::c_void, input: *const f32, out: *mut f32);
}

#[facc::accelerate]
unsafe extern "C" {
    fn exported_fft(z: *mut f32, n: i32);
}

unsafe extern "C" {
    static mut steering: *const i32;
    safe fn primed_half_turn() -> f32;
    static mut exported_roots: *mut f32;
    static mut exported_size: i32;
    safe fn sibling_new(n: i32) -> *mut c_void;
    safe fn resumed_new(n: i32) -> *mut c_void;
    fn resumed_again(plan: *mut c_void, out: *mut f32);
    safe fn swapped_new(n: i32) -> *mut c_void;
    safe fn mingled_new(n: i32) -> *mut c_void;
    fn mingled_left(plan: *mut c_void, k: i32) -> f32;
    fn handed_call(z: *mut f32, n: i32, half: i32, skew: f32);
}

fn wide(numbers: &[f32]) -> Vec<f64> {
    numbers.iter().map(|number| f64::from(*number)).collect()
}

#[test]
fn the_call_that_fills_a_global_runs_the_original() {
    let mut z = floats(512);
    // SAFETY: the array has 256 pairs.
    unsafe { fast::primed_fft(z.as_mut_ptr(), 256) };
    assert_eq!(counts("primed_fft"), (0, 1));
    assert_eq!(primed_half_turn(), std::f32::consts::PI);

    compare!(SINGLE, primed_fft, {
        let mut z = floats(512);
        primed_fft(z.as_mut_ptr(), 256);
        z
    });
}

#[test]
fn an_exported_cache_is_kept_up_to_date_and_may_be_edited() {
    let call = |n: i32| {
        let mut z = floats(2 * n as usize);
        // SAFETY: the array has n pairs, and only this test uses the globals.
        unsafe {
            exported_fft(z.as_mut_ptr(), n);
            assert_eq!({ exported_size }, n);
        }
        (wide(&z), counts("exported_fft"))
    };

    let (original, _) = call(256);
    let (replaced, calls) = call(256);
    assert_eq!(calls, (1, 1));
    assert_close(&original, &replaced, 1e-5);
    assert_eq!(call(512).1, (1, 2));
    assert_eq!(call(512).1, (2, 2));

    // SAFETY: the table has 512 numbers.
    unsafe { *exported_roots.add(100) = 0.0 };
    assert_eq!(call(512).1, (2, 3));
}

#[test]
fn an_exported_pointer_is_followed() {
    static HOPS: [i32; 2] = [1, 0];
    for (hop, route) in HOPS.iter().zip([SINGLE, Slow]) {
        compare!(route, steered, {
            steering = hop;
            let mut z = floats(512);
            steered(z.as_mut_ptr());
            z
        });
    }
}

#[test]
fn tables_in_a_struct_must_be_waves_of_the_length_that_both_members_give() {
    let call = |n: i32, half: i32, skew: f32| {
        let mut z = floats(2 * n as usize);
        let before = counts("front_fft").0;
        // SAFETY: the array has n pairs, and `half` is no more than half of n.
        unsafe { handed_call(z.as_mut_ptr(), n, half, skew) };
        (wide(&z), counts("front_fft").0 > before)
    };

    let (replaced, is_fast) = call(256, 128, 0.0);
    assert!(is_fast);
    let (nearly, is_fast) = call(256, 128, 1e-4);
    assert!(!is_fast);
    assert_close(&nearly, &replaced, 1e-3);
    assert!(!call(256, 64, 0.0).1);
    assert!(call(32768, 16384, 0.0).1);
}

#[test]
fn a_cast_to_volatile_is_no_effect() {
    compare!(SINGLE, cast_fft, {
        let mut z = floats(512);
        cast_fft(z.as_mut_ptr(), 256);
        z
    });
}

#[test]
fn scratch_may_be_shared_with_code_that_never_sees_what_is_left() {
    compare!(SINGLE, sibling_fft, {
        let mut out = vec![0.0; 512];
        sibling_fft(sibling_new(256), floats(512).as_ptr(), out.as_mut_ptr());
        out
    });
    for n in [128, 256] {
        compare!(SINGLE, swapped_fft, {
            let mut z = floats(2 * n as usize);
            swapped_fft(swapped_new(n), z.as_mut_ptr());
            z
        });
    }
}

#[test]
fn scratch_that_another_transform_takes_for_its_input_is_still_written() {
    let [slow, fast] = [slow::resumed_fft, fast::resumed_fft].map(|resumed_fft| {
        let (plan, mut out) = (resumed_new(256), vec![0.0; 512]);
        // SAFETY: the arrays have the plan's 256 pairs.
        unsafe {
            resumed_fft(plan, floats(512).as_ptr(), out.as_mut_ptr());
            resumed_again(plan, out.as_mut_ptr());
        }
        out
    });
    assert_eq!(slow, fast);
}

#[test]
fn only_the_sizes_that_use_no_scratch_gain_if_it_is_mingled_with_the_tables() {
    for (n, route) in [(256, SINGLE), (240, Slow)] {
        compare!(route, mingled_fft, {
            let (plan, mut out) = (mingled_new(n), vec![0.0; 2 * n as usize]);
            mingled_fft(plan, floats(2 * n as usize).as_ptr(), out.as_mut_ptr());
            out.push(mingled_left(plan, 7));
            out
        });
    }
}
