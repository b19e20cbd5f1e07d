//! Transforms with private scratch, with the streams and late constants of C++, and with their length in a small struct.

use crate::harness::{Route::Slow, SINGLE, both, compare, floats};

both! {
    pub fn filled_always(input: *const f32, out: *mut f32, n: i32, stride: i32);
    pub fn filled_unless_same(input: *const f32, z: *mut f32, n: i32, done: *const f32);
    pub fn streamed_complaint(z: *mut f32, n: i32) -> i32;
    pub fn streamed_exception(z: *mut f32, n: i32);
    pub fn streamed_with_late_constant(z: *mut f32, n: i32);
    pub fn spanned_fft(span: super::Span);
}

#[repr(C)]
pub struct Span {
    items: *mut f32,
    count: std::ffi::c_ulong,
}

#[test]
fn a_stride_that_steers_no_store_to_the_scratch_may_be_any() {
    for stride in [1, 2, 99] {
        compare!(SINGLE, filled_always, {
            let (input, mut out) = (floats(256 * stride as usize), floats(256));
            filled_always(input.as_ptr(), out.as_mut_ptr(), 128, stride);
            out
        });
    }
}

#[test]
fn an_array_that_is_only_compared_must_be_another() {
    for (is_same, route) in [(false, SINGLE), (true, Slow)] {
        compare!(route, filled_unless_same, {
            let (input, other, mut z) = (floats(256), floats(1), floats(256));
            let done = if is_same { &input } else { &other };
            filled_unless_same(input.as_ptr(), z.as_mut_ptr(), 128, done.as_ptr());
            z
        });
    }
}

#[test]
fn a_message_on_a_stream_is_left_to_the_original() {
    for (n, route, status) in [(128, SINGLE, 0), (100, Slow, -1)] {
        compare!(route, streamed_complaint, {
            let mut z = floats(2 * n as usize);
            assert_eq!(streamed_complaint(z.as_mut_ptr(), n), status);
            z
        });
    }
    compare!(SINGLE, streamed_exception, {
        let mut z = floats(256);
        streamed_exception(z.as_mut_ptr(), 128);
        z
    });
}

#[test]
fn a_constant_that_is_computed_at_first_use_is_no_shared_state() {
    compare!(SINGLE, streamed_with_late_constant, {
        let mut z = floats(256);
        streamed_with_late_constant(z.as_mut_ptr(), 128);
        z
    });
}

#[test]
fn a_length_beside_a_pointer_is_no_sample() {
    compare!(SINGLE, spanned_fft, {
        let mut z = floats(256);
        spanned_fft(Span {
            items: z.as_mut_ptr(),
            count: 128,
        });
        z
    });
}
