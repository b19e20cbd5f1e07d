//! Plans of every shape, and data inside structs.

use crate::harness::{DOUBLE, Route::Slow, SINGLE, both, compare, doubles, floats};
use std::ffi::c_void;
use std::ptr::{null, null_mut};

#[repr(C)]
pub struct Bound([usize; 5]);

#[repr(C)]
pub struct Lent([usize; 4]);

#[repr(C)]
pub struct Series {
    re: *mut f64,
    im: *mut f64,
    length: usize,
    capacity: usize,
}

#[repr(C)]
pub struct Channel {
    name: *const u8,
    data: *mut Series,
    inverse: i32,
    is_spectrum: i32,
}

#[repr(C)]
pub struct Frame {
    n: i32,
    z: [f64; 1024],
}

both! {
    pub fn nested_rfft(plan: *mut std::ffi::c_void, samples: *const std::ffi::c_void, bins: *mut std::ffi::c_void);
    pub fn bound_run(plan: crate::objects::Bound);
    pub fn lent_run(plan: crate::objects::Lent);
    pub fn open_fft(plan: *const [i32; 2], z: *mut f32);
    pub fn edited_fft(plan: *const std::ffi::c_void, z: *mut f32);
    pub fn channel_fft(channel: *mut crate::objects::Channel);
    pub fn frame_fft(frame: *mut crate::objects::Frame);
    pub fn handed_fft(input: *const f64, output: *mut *mut f64, n: i32) -> i32;
    pub fn series_fft(input: crate::objects::Series) -> *mut crate::objects::Series;
    pub fn optional_fft(re: *const f64, im: *const f64, out: *mut f64, n: i32);
}

unsafe extern "C" {
    fn lent_make(n: i32, from: *const f64, to: *mut f64) -> Lent;
    fn nested_new(made: *mut *mut c_void, n: i32, inverse: i32) -> i32;
    fn nested_free(plan: *mut c_void);
    fn bound_plan(n: i32, input: *mut f32, output: *mut f32, flags: u32) -> Bound;
    fn edited_new(n: i32) -> *mut c_void;
    fn edited_set(plan: *mut c_void, sign: i32);
    fn free(block: *mut f64);
}

/// Copies a block from `malloc`, and frees it.
unsafe fn take(block: *mut f64, count: usize) -> Vec<f64> {
    // SAFETY: the caller gives a block of this length.
    unsafe {
        (
            std::slice::from_raw_parts(block, count).to_vec(),
            free(block),
        )
            .0
    }
}

/// `malloc` gives each plan the address of the one before it.
#[test]
fn a_plan_at_the_address_of_a_freed_one_is_itself() {
    for (n, inverse, route) in [
        (256, 0, SINGLE),
        (64, 0, SINGLE),
        (64, 1, Slow),
        (100, 0, Slow),
        (1 << 17, 0, SINGLE),
    ] {
        compare!(route, nested_rfft, {
            let (mut plan, mut bins) = (null_mut(), vec![0.5f32; n + 3]);
            nested_new(&mut plan, n as i32, inverse);
            nested_rfft(plan, floats(n).as_ptr().cast(), bins.as_mut_ptr().cast());
            nested_free(plan);
            bins
        });
    }
}

#[test]
fn a_plan_by_value_holds_the_buffers_and_a_function() {
    for (flags, in_place, route) in [(0, false, SINGLE), (8, true, SINGLE), (256, false, Slow)] {
        compare!(route, bound_run, {
            let mut both = floats(1024);
            bound_run(bound_plan(
                256,
                both.as_mut_ptr(),
                both.as_mut_ptr().add(if in_place { 0 } else { 512 }),
                flags,
            ));
            both
        });
    }
}

#[test]
fn a_plan_that_was_edited_is_taken_for_what_it_now_is() {
    for (sign, route) in [(1, SINGLE), (-1, SINGLE), (3, Slow)] {
        compare!(route, open_fft, {
            let mut z = floats(256);
            open_fft(&[128, sign], z.as_mut_ptr());
            z
        });
        compare!(if sign == -1 { SINGLE } else { Slow }, edited_fft, {
            let (plan, mut z) = (edited_new(128), floats(256));
            edited_set(plan, sign);
            edited_fft(plan, z.as_mut_ptr());
            free(plan.cast());
            z
        });
    }
}

#[test]
fn nested_structs_are_read_and_their_members_set() {
    for (n, inverse, route) in [
        (128, 0, DOUBLE),
        (128, 1, DOUBLE),
        (32768, 0, DOUBLE),
        (100, 0, Slow),
        (128, 7, Slow),
    ] {
        compare!(route, channel_fft, {
            let mut z = doubles(2 * n);
            let mut series = Series {
                re: z.as_mut_ptr(),
                im: z.as_mut_ptr().add(n),
                length: n,
                capacity: 5 * n,
            };
            let mut channel = Channel {
                name: null(),
                data: &mut series,
                inverse,
                is_spectrum: 9,
            };
            channel_fft(&mut channel);
            assert_eq!(
                (channel.is_spectrum, series.length, series.capacity),
                ((inverse == 0).into(), n, 5 * n)
            );
            z
        });
    }
    for (n, route) in [(64, DOUBLE), (512, DOUBLE), (100, Slow)] {
        compare!(route, frame_fft, {
            let mut frame = Frame {
                n,
                z: doubles(1024).try_into().unwrap(),
            };
            frame_fft(&mut frame);
            frame.z
        });
    }
}

#[test]
fn new_blocks_come_back_as_the_original_gives_them() {
    for (n, route) in [(64, DOUBLE), (32768, DOUBLE), (100, Slow)] {
        compare!(route, handed_fft, {
            let mut output = std::ptr::dangling_mut();
            assert_eq!(
                handed_fft(doubles(2 * n).as_ptr(), &mut output, n as i32),
                n as i32
            );
            take(output, 2 * n)
        });
        compare!(route, series_fft, {
            let mut z = doubles(2 * n);
            let made = series_fft(Series {
                re: z.as_mut_ptr(),
                im: z.as_mut_ptr().add(n),
                length: n,
                capacity: 0,
            });
            let Series {
                re,
                im,
                length,
                capacity,
            } = made.read();
            free(made.cast());
            assert_eq!((length, capacity), (n, n));
            [take(re, n), take(im, n), z].concat()
        });
    }
}

#[test]
fn an_optional_array_makes_two_transforms() {
    for given in [true, false] {
        compare!(DOUBLE, optional_fft, {
            let (z, mut out) = (doubles(512), vec![0.0; 512]);
            optional_fft(
                z.as_ptr(),
                if given { z.as_ptr().add(256) } else { null() },
                out.as_mut_ptr(),
                256,
            );
            out
        });
    }
}

#[test]
fn a_plan_that_is_lent_its_arrays_gives_a_conjugated_spectrum() {
    compare!(DOUBLE, lent_run, {
        let (from, mut to) = (doubles(512), vec![0.0; 512]);
        lent_run(lent_make(256, from.as_ptr(), to.as_mut_ptr()));
        to
    });
}
