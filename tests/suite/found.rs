//! Plans that no constructor hands over: constants, members of a decoder, and those of the user's example.

use crate::harness::{Route, Route::Slow, SINGLE, both, compare, floats};
use std::ffi::c_char;
use std::ptr::null_mut;

both! {
    pub fn constant_fft(plan: *const u8, input: *const f32, output: *mut f32);
    pub fn inner_fft(plan: *const u8, z: *mut f32);
    pub fn stream_fft(z: *mut f32, n: i32, stream: *const u8, block: i32);
    pub fn lap_forward(input: *const f32, bins: *mut f32, slope: *const f32, overlap: i32, stride: i32, unused: i32);
    pub fn lap_backward(bins: *const f32, output: *mut f32, slope: *const f32, overlap: i32, stride: i32);
    pub fn chosen_fft(plan: *const u8, z: *mut f32);
    pub fn shown_levelled_fft(z: *mut f32);
    pub fn shown_fft(plan: *const u8, z: *mut f32);
    pub fn shown_keyed_fft(z: *mut f32, n: i32, key: i32);
}

#[repr(C)]
#[derive(Clone, Copy)]
struct ConstantPlan {
    n: i32,
    gain: f32,
    order: *const i16,
}

#[repr(C)]
struct ConstantMode {
    rate: i32,
    inner: ConstantPlan,
    plans: [*const ConstantPlan; 2],
}

#[repr(C)]
struct TabledPlan(i32, *mut f32);

#[repr(C)]
struct Decoder(f32, TabledPlan);

#[repr(C)]
struct Stream([i32; 8], [*mut f32; 2]);

#[repr(C)]
struct LapMode(i32, *const [f32; 12]);

unsafe extern "C" {
    static mut elected: u8;
    static mut shown_level: f32;
    fn chosen_halve();
    static lap_modes: LapMode;
    static constant_modes: ConstantMode;
    fn decoder_open(n: i32) -> *mut Decoder;
    fn decoder_mute(decoder: *mut Decoder, k: i32);
    fn stream_prepare(stream: &mut Stream, block: i32, n: i32);
    fn shown_open(plan: &mut TabledPlan, request: *const c_char, room: *mut f32) -> i32;
}

#[test]
fn a_constant_plan_is_known_by_its_contents() {
    // SAFETY: the C defines these constants, and nothing writes to them.
    let (inner, [large, lossy]) =
        unsafe { (constant_modes.inner, constant_modes.plans.map(|it| *it)) };
    let louder = ConstantPlan { gain: 2.0, ..large };

    for (plan, route) in [
        (inner, SINGLE),
        (large, SINGLE),
        (lossy, Slow),
        (louder, Slow),
    ] {
        compare!(route, constant_fft, {
            let input = floats(2 * plan.n as usize);
            let mut output = vec![0.0; input.len()];
            constant_fft(
                (&raw const plan).cast(),
                input.as_ptr(),
                output.as_mut_ptr(),
            );
            output
        });
    }
}

#[test]
fn a_plan_in_a_decoder_is_compared() {
    for (n, is_muted, route) in [
        (256, false, SINGLE),
        (1024, false, SINGLE),
        (256, true, Slow),
    ] {
        compare!(route, inner_fft, {
            let decoder = decoder_open(n);
            if is_muted {
                decoder_mute(decoder, 40);
            }
            let mut z = floats(2 * n as usize);
            inner_fft((&raw const (*decoder).1).cast(), z.as_mut_ptr());
            z
        });
    }
}

#[test]
fn each_table_of_a_stream_serves_its_own_size() {
    for (n, block, route) in [(256, 0, SINGLE), (1024, 1, SINGLE), (256, 1, Slow)] {
        compare!(route, stream_fft, {
            let mut stream = Stream([7; 8], [null_mut(); 2]);
            stream_prepare(&mut stream, 0, 256);
            stream_prepare(&mut stream, 1, 1024);
            let mut z = floats(2 * n as usize);
            stream_fft(z.as_mut_ptr(), n, (&raw const stream).cast(), block);
            z
        });
    }
}

#[test]
fn only_the_plans_that_the_example_shows_are_taken() {
    for (request, edit, route) in [
        (c"forward 256", 0.0, SINGLE),
        (c"inverse 256", 0.0, SINGLE),
        (c"forward 1024", 0.0, SINGLE),
        (c"forward 1024", 1e-3, Slow),
        (c"forward 512", 0.0, Slow),
    ] {
        compare!(route, shown_fft, {
            let mut plan = TabledPlan(0, null_mut());
            let mut room = vec![0.0; 1024];
            let n = shown_open(&mut plan, request.as_ptr(), room.as_mut_ptr());
            *plan.1.add(77) += edit;
            let mut z = floats(2 * n as usize);
            shown_fft((&raw const plan).cast(), z.as_mut_ptr());
            z
        });
    }
}

#[test]
fn only_the_numbers_that_the_example_shows_are_taken() {
    for (n, key, route) in [(512, 1234, SINGLE), (512, 1237, Slow), (256, 1234, Slow)] {
        compare!(route, shown_keyed_fft, {
            let mut z = floats(2 * n as usize);
            shown_keyed_fft(z.as_mut_ptr(), n, key);
            z
        });
    }
}

/// The overlap, the stride, a change to the slope, and where such a call must go.
const LAPS: [(i32, i32, f32, Route); 5] = [
    (12, 1, 0.0, SINGLE),
    (12, 8, 0.0, SINGLE),
    (12, 3, 0.0, Slow),
    (10, 1, 0.0, Slow),
    (12, 1, 1e-3, Slow),
];

#[test]
fn an_mdct_with_a_low_overlap_takes_only_its_own_slope() {
    for (overlap, stride, edit, route) in LAPS {
        compare!(route, lap_forward, {
            let mut slope = *lap_modes.1;
            slope[7] += edit;
            let mut bins = floats(64 * stride as usize);
            lap_forward(
                floats(76).as_ptr(),
                bins.as_mut_ptr(),
                slope.as_ptr(),
                overlap,
                stride,
                77,
            );
            bins
        });
    }
}

#[test]
fn its_inverse_adds_what_the_block_before_has_left() {
    let calls = LAPS.map(|call| (call, 1.0));
    for ((overlap, stride, edit, route), old) in
        [&calls[..], &[((12, 1, 0.0, Slow), f32::INFINITY)]].concat()
    {
        compare!(route, lap_backward, {
            let mut slope = *lap_modes.1;
            slope[7] += edit;
            let (bins, mut output) = (floats(64 * stride as usize), floats(80));
            output[5] = old;
            lap_backward(
                bins.as_ptr(),
                output.as_mut_ptr(),
                slope.as_ptr(),
                overlap,
                stride,
            );
            output
        });
    }
}

#[test]
fn static_data_that_has_changed_is_not_taken() {
    for route in [SINGLE, Slow] {
        compare!(route, chosen_fft, {
            if route == Slow {
                chosen_halve();
            }
            let mut z = floats(256);
            chosen_fft(&raw const elected, z.as_mut_ptr());
            z
        });
    }
}

#[test]
fn a_global_must_be_as_the_example_has_set_it() {
    for (level, route) in [(0.0, Slow), (1.0, SINGLE), (2.0, Slow)] {
        compare!(route, shown_levelled_fft, {
            shown_level = level;
            let mut z = floats(512);
            shown_levelled_fft(z.as_mut_ptr());
            z
        });
    }
}
