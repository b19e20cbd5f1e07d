//! Each way to write an FFT gives the original's result, on the back end.

use crate::harness::{DOUBLE, Route::Slow, SINGLE, at_8_points, both, compare, doubles, floats};

both! {
    pub fn split_fft(bits: u8, re: *mut f64, im: *mut f64, way: u32);
    pub fn tagged_fft(to: *mut [f32; 3], from: *const [f32; 3], n: i64);
    pub fn fresh_fft(x: *const f64, n: usize) -> *mut f64;
    pub fn halves_dft(input: *const f32, output: *mut f64, n: i32) -> i32;
    pub fn fortran_fft(data: *mut f32, count: u64, sign: f32) -> *mut f32;
    pub fn to_scrambled(z: *mut f32, n: i32);
    pub fn from_scrambled(z: *mut f32, n: i32);
    pub fn frame_dft(frame: *mut f64, inverse: i32);
    pub fn cached_fft(n: i32, x: *const f32, y: *mut f32);
    pub fn cached_ifft(n: i32, x: *const f32, y: *mut f32);
    pub fn planned_fft(plan: *const u8, input: *const f32, output: *mut f32);
    pub fn vouched_fft(z: *mut f64, work: *mut f64, n: i32);
    pub fn vouched_open_fft(plan: *const u8, z: *mut f32);
}

unsafe extern "C" {
    fn free(block: *mut f64);
    fn cached_forget();
    fn setup_new(points: i32, inverse: i32) -> *mut u8;
    fn setup_free(plan: *mut u8);
    fn open_new(n: i32, inverse: i32) -> *mut u8;
}

#[test]
fn split_arrays_with_a_logarithm_and_an_enum() {
    for (bits, way, route) in [
        (3, 3, DOUBLE),
        (10, 7, DOUBLE),
        (15, 3, DOUBLE),
        (2, 3, Slow),
        (6, 4, Slow),
    ] {
        compare!(route, split_fft, {
            let mut z = doubles(2 << bits);
            split_fft(bits, z.as_mut_ptr(), z.as_mut_ptr().add(1 << bits), way);
            z
        });
    }
}

#[test]
fn structs_keep_their_other_members() {
    for (n, route) in [(256, SINGLE), (24, Slow)] {
        compare!(route, tagged_fft, {
            let (from, mut to) = (floats(3 * n), floats(3 * n + 3));
            tagged_fft(to.as_mut_ptr().cast(), from.as_ptr().cast(), n as i64);
            assert!(
                to.iter()
                    .skip(1)
                    .step_by(3)
                    .eq(floats(3 * n + 3).iter().skip(1).step_by(3))
            );
            to
        });
    }
}

#[test]
fn a_new_block_of_any_length_can_be_freed() {
    for (n, route) in [
        (64, DOUBLE),
        (97, DOUBLE),
        (1001, DOUBLE),
        (391, DOUBLE),
        (3, Slow),
    ] {
        compare!(route, fresh_fft, {
            let block = fresh_fft(doubles(2 * n).as_ptr(), n);
            let copy = std::slice::from_raw_parts(block, 2 * n).to_vec();
            free(block);
            copy
        });
    }
}

#[test]
fn a_size_that_the_build_did_not_try_is_judged_at_its_first_call() {
    for (n, route) in [
        (76, DOUBLE),
        (77, Slow),
        (78, Slow),
        (79, Slow),
        (76, DOUBLE),
        (100, DOUBLE),
    ] {
        compare!(route, halves_dft, {
            let mut output = doubles(2 * n + 1);
            assert_eq!(
                halves_dft(floats(2 * n).as_ptr(), output.as_mut_ptr(), n as i32),
                n as i32
            );
            output
        });
    }
}

#[test]
fn one_based_arrays_with_a_count_of_reals() {
    for (count, sign, route) in [
        (128, 1.0, SINGLE),
        (2048, -1.0, SINGLE),
        (129, 1.0, Slow),
        (128, 0.5, Slow),
    ] {
        compare!(route, fortran_fft, {
            let mut z = floats(count + 2);
            assert_eq!(
                fortran_fft(z.as_mut_ptr(), count as u64, sign),
                z.as_mut_ptr()
            );
            z
        });
    }
}

#[test]
fn bit_reversed_output_and_input() {
    for (n, route) in [
        (8, at_8_points(SINGLE)),
        (16, SINGLE),
        (512, SINGLE),
        (4096, SINGLE),
        (48, Slow),
    ] {
        compare!(route, to_scrambled, {
            let mut z = floats(2 * n);
            to_scrambled(z.as_mut_ptr(), n as i32);
            z
        });
        compare!(route, from_scrambled, {
            let mut z = floats(2 * n);
            from_scrambled(z.as_mut_ptr(), n as i32);
            z
        });
    }
}

#[test]
fn a_fixed_length_with_static_tables() {
    for (inverse, route) in [(0, DOUBLE), (1, DOUBLE), (60, Slow)] {
        compare!(route, frame_dft, {
            let mut z = doubles(120);
            frame_dft(z.as_mut_ptr(), inverse);
            z
        });
    }
}

#[test]
fn a_plan_cache_that_two_functions_share() {
    for (n, route) in [(64, SINGLE), (20, Slow), (32768, SINGLE), (64, SINGLE)] {
        compare!(route, cached_fft, {
            let mut y = floats(2 * n + 2);
            cached_fft(n as i32, floats(2 * n).as_ptr(), y.as_mut_ptr());
            y
        });
        compare!(route, cached_ifft, {
            let mut y = floats(2 * n + 2);
            cached_ifft(n as i32, floats(2 * n).as_ptr(), y.as_mut_ptr());
            cached_forget();
            y
        });
    }
}

#[test]
fn plans_that_come_and_go_at_one_address() {
    for (n, inverse, route) in [
        (256, 0, SINGLE),
        (256, 5, SINGLE),
        (4, 0, Slow),
        (32768, 1, SINGLE),
        (64, 0, SINGLE),
    ] {
        compare!(route, planned_fft, {
            let (plan, mut x, mut y) = (setup_new(n as i32, inverse), floats(2 * n), floats(2 * n));
            planned_fft(plan, x.as_ptr(), y.as_mut_ptr());
            planned_fft(plan, x.as_mut_ptr(), x.as_mut_ptr());
            setup_free(plan);
            [x, y].concat()
        });
    }
}

#[test]
fn hints_unlock_scratch_and_open_plans() {
    compare!(DOUBLE, vouched_fft, {
        let mut z = doubles(256);
        vouched_fft(z.as_mut_ptr(), doubles(256).as_mut_ptr(), 128);
        z
    });
    compare!(SINGLE, vouched_open_fft, {
        let (mut z, plan) = (floats(256), open_new(128, 1));
        vouched_open_fft(plan, z.as_mut_ptr());
        free(plan.cast());
        z
    });
}
