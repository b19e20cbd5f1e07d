//! Transforms inside other functions, and callers that are all in sight.

use crate::harness::{DOUBLE, Route, Route::Slow, SINGLE, doubles, floats, judge};
use std::ffi::{CStr, c_char, c_void};

#[repr(C)]
struct Block(*mut f32, *mut f32, i32, f32);

unsafe extern "C" {
    safe fn hold_regions(is_held: i32);
    fn tapered_power(x: *const f32, window: *const f32, power: *mut f32, n: i32);
    fn frames_peak(x: *const f64, frames: i32, peaks: *mut f64);
    fn quitting(re: *mut f32, im: *mut f32, n: i32, sign: i32) -> i32;
    fn counted(z: *mut f32, n: i32) -> i32;
    fn summed(x: *const f32, z: *mut f32, n: i32) -> f32;
    fn filtered(z: *mut f64, gains: *const f64, n: i32);
    fn scope(command: i32, x: *const f32) -> *const [f32; 256];
    fn gauged(block: *mut Block);
    fn listed(x: *const f64, stream: *mut c_void);
    fn spared(z: *mut f32, n: i32) -> f32;
    fn folded(x: *mut f32) -> f32;
    fn chosen(z: *mut f32, is_backward: bool, is_wanted: i32) -> f32;
    fn reused(x: *const f64, frames: i32) -> f64;
    fn growing(z: *mut f32) -> f32;
    fn enclosed(z: *mut f32) -> f32;
    fn silenced(x: *const f32, re: *mut f32, im: *mut f32, stream: *mut c_void) -> f32;
    fn closed_new(n: i32) -> *mut c_void;
    fn closed_run(plan: *mut c_void, z: *mut f32) -> f32;
    fn closed_free(plan: *mut c_void);
    fn constant_sizes(z: *mut f32, is_wide: i32) -> f32;
    fn unrolled(z: *mut f32, n: i32) -> f32;
    fn announced(z: *mut f32, n: i32);
    fn lodged_fft(input: *const f32, out: *mut f32, n: i32);
    static mut lodged_work: [f32; 2048];
    fn fmemopen(buffer: *mut u8, bytes: usize, mode: *const c_char) -> *mut c_void;
    fn fclose(stream: *mut c_void) -> i32;
}

/// Evaluates a block, which gives the numbers that a caller would see, with the guards held and without.
macro_rules! compare {
    ($route:expr, $name:literal, $body:block) => {
        judge(
            $name,
            $route,
            [1, 0].map(|is_held| {
                move || -> Vec<f64> {
                    hold_regions(is_held);
                    // SAFETY: every test passes arrays that are as long as its C function needs.
                    unsafe { $body }.into_iter().map(f64::from).collect()
                }
            }),
        )
    };
}

#[test]
fn between_a_window_and_a_magnitude() {
    for (n, route) in [(256, SINGLE), (100, Slow)] {
        compare!(route, "tapered_power", {
            let mut power = vec![0.0; n];
            tapered_power(
                floats(n).as_ptr(),
                floats(n + 1).as_ptr(),
                power.as_mut_ptr(),
                n as i32,
            );
            power
        });
    }
}

#[test]
fn the_scratch_of_a_whole_transform_is_still_written() {
    compare!(SINGLE, "lodged_fft", {
        let mut out = vec![0.0; 512];
        lodged_work = [0.0; 2048];
        lodged_fft(floats(512).as_ptr(), out.as_mut_ptr(), 256);
        out.extend(lodged_work);
        out
    });
}

#[test]
fn every_frame_of_a_loop() {
    compare!(DOUBLE, "frames_peak", {
        let mut peaks = [0.0; 3];
        frames_peak(doubles(256).as_ptr(), 3, peaks.as_mut_ptr());
        peaks
    });
}

#[test]
fn a_call_that_leaves_early_is_the_originals() {
    for (n, sign, route) in [(256, -1, SINGLE), (512, -1, Slow), (256, 1, Slow)] {
        compare!(route, "quitting", {
            let mut z = floats(2 * n);
            let status = quitting(z.as_mut_ptr(), z.as_mut_ptr().add(n), n as i32, sign);
            [z, vec![status as f32]].concat()
        });
    }
}

#[test]
fn counters_end_as_they_did() {
    for (n, route) in [(64, SINGLE), (1024, SINGLE), (1, Slow)] {
        compare!(route, "counted", {
            let mut z = floats(2 * n);
            assert_eq!(
                counted(z.as_mut_ptr(), n as i32),
                10 * n as i32 + i32::from(n > 1)
            );
            z
        });
    }
}

#[test]
fn arrays_that_overlap_go_to_the_original() {
    for (distance, route) in [(120, SINGLE), (0, Slow), (118, Slow)] {
        compare!(route, "summed", {
            let mut z = floats(241);
            z[240] = summed(z.as_ptr(), z.as_mut_ptr().add(distance), 60);
            z
        });
    }
}

#[test]
fn two_in_one_function() {
    compare!(DOUBLE, "filtered", {
        let mut z = doubles(256);
        filtered(z.as_mut_ptr(), doubles(128).as_ptr(), 128);
        z
    });
    assert_eq!(crate::harness::counts("filtered"), (2, 0));
}

#[test]
fn globals_members_and_spare_blocks() {
    compare!(SINGLE, "scope", {
        scope(0, floats(512).as_ptr());
        [*scope(1, std::ptr::null()), *scope(2, std::ptr::null())].concat()
    });
    compare!(SINGLE, "gauged", {
        let mut z = floats(129);
        let mut block = Block(z.as_mut_ptr(), z.as_mut_ptr().add(64), 64, 0.0);
        gauged(&mut block);
        z[128] = block.3;
        z
    });
    compare!(SINGLE, "spared", {
        let mut z = floats(160);
        spared(z.as_mut_ptr(), 80);
        z
    });
}

#[test]
fn values_that_the_copy_comes_by_in_another_way() {
    compare!(SINGLE, "folded", {
        let mut x = floats(64);
        folded(x.as_mut_ptr());
        x
    });
    for is_backward in [false, true] {
        compare!(SINGLE, "chosen", {
            let mut z = floats(64);
            assert_eq!(chosen(z.as_mut_ptr(), is_backward, 1), 5.0);
            z
        });
    }
}

#[test]
fn scratch_that_each_turn_of_a_loop_overwrites() {
    compare!(DOUBLE, "reused", { [reused(doubles(96).as_ptr(), 3)] });
    compare!(SINGLE, "growing", {
        let mut z = floats(128);
        growing(z.as_mut_ptr());
        z
    });
}

#[test]
fn a_declaration_stays_in_sight() {
    compare!(SINGLE, "enclosed", {
        let mut z = floats(64);
        assert_eq!(enclosed(z.as_mut_ptr()), 8.0);
        z
    });
}

#[test]
fn scratch_in_a_plan_that_nothing_else_reads() {
    for (n, route) in [(60, SINGLE), (2, Slow)] {
        compare!(route, "closed_run", {
            let (plan, mut z) = (closed_new(n as i32), floats(2 * n));
            closed_run(plan, z.as_mut_ptr());
            closed_run(plan, z.as_mut_ptr());
            closed_free(plan);
            z
        });
    }
}

#[test]
fn what_a_loop_prints_stays_the_same() {
    compare!(Route::Fast(1e-9), "listed", {
        let mut buffer = [0; 400];
        let stream = fmemopen(buffer.as_mut_ptr(), 399, c"w".as_ptr());
        listed(doubles(8).as_ptr(), stream);
        fclose(stream);
        let text = CStr::from_bytes_until_nul(&buffer)
            .unwrap()
            .to_str()
            .unwrap();
        let numbers = Vec::from_iter(
            text.split([' ', ':', '\n'])
                .filter_map(|word| word.parse::<f64>().ok()),
        );
        assert_eq!(numbers.len(), 1 + 5 * 4 + 2, "{text}");
        numbers
    });
}

#[test]
fn printing_that_is_never_reached_is_not_repeated() {
    compare!(SINGLE, "silenced", {
        let (mut buffer, mut bins) = ([0; 400], vec![0.0; 64]);
        let stream = fmemopen(buffer.as_mut_ptr(), 399, c"w".as_ptr());
        silenced(
            floats(64).as_ptr(),
            bins.as_mut_ptr(),
            bins.as_mut_ptr().add(32),
            stream,
        );
        fclose(stream);
        assert_eq!(buffer, [0; 400]);
        bins
    });
}

#[test]
fn a_size_is_not_tested_if_every_caller_passes_a_verified_one() {
    let [certain, open] = ["pass_on", "any_size"]
        .map(|name| std::fs::read_to_string(format!("expected/{name}.c")).unwrap());
    assert!(
        certain.contains("Sizes: 64, 256;")
            && !certain.contains("facc_verified")
            && open.contains("facc_verified")
    );
    for is_wide in [0, 1] {
        compare!(SINGLE, "pass_on", {
            let mut z = floats(512);
            constant_sizes(z.as_mut_ptr(), is_wide);
            z
        });
    }
}

#[test]
fn after_a_pragma_and_after_printing() {
    compare!(SINGLE, "unrolled", {
        let mut z = floats(512);
        let peak = unrolled(z.as_mut_ptr(), 256);
        z.push(peak);
        z
    });
    compare!(SINGLE, "announced", {
        let mut z = floats(512);
        announced(z.as_mut_ptr(), 256);
        z
    });
}
