//! Strides, batches, two dimensions, and orders without a name. Each array is compared whole, gaps included.

use crate::harness::{DOUBLE, Route::Slow, SINGLE, both, compare, doubles, floats};

both! {
    pub fn strided_fft(re: *mut f32, im: *mut f32, n: i32, stride: i32);
    pub fn treacherous_fft(z: *mut f32, n: i32, stride: i32);
    pub fn batch_fft(z: *mut f32, n: i32, count: i32, distance: i32);
    pub fn channels_fft(z: *mut f32, channels: i32, n: i32);
    pub fn square_fft(re: *mut f32, im: *mut f32, n: i32);
    pub fn image_fft(lines: *mut *mut f32, height: i32, width: i32);
    pub fn gray_fft(input: *const f32, output: *mut f32, n: i32);
    pub fn centred_dft(input: *const f64, output: *mut f64, n: i32);
    pub fn any_rdft(input: *const f64, output: *mut f64, n: i32, back: i32);
}

#[test]
fn any_positive_stride_and_lanes_in_each_others_gaps() {
    let cases = [
        (1, 2000, SINGLE),
        (7, 2000, SINGLE),
        (2, 1, SINGLE),
        (3, 2, SINGLE),
        (3, 3, Slow),
        (0, 2000, Slow),
        (-2, 2000, Slow),
    ];
    for (stride, apart, route) in cases {
        compare!(route, strided_fft, {
            let mut z = floats(4000);
            strided_fft(
                z.as_mut_ptr().add(300),
                z.as_mut_ptr().add(300 + apart),
                128,
                stride,
            );
            z
        });
    }
}

#[test]
fn a_stride_at_which_the_original_does_something_else_is_left_to_it() {
    for (stride, route) in [(4, SINGLE), (5, Slow), (6, SINGLE)] {
        compare!(route, treacherous_fft, {
            let mut z = floats(800);
            treacherous_fft(z.as_mut_ptr(), 64, stride);
            z
        });
    }
}

#[test]
fn a_batch_falls_back_whole_if_any_row_must() {
    let cases = [
        (5, 64, 0.5, SINGLE),
        (3, 70, 0.5, SINGLE),
        (1, 3, 0.5, SINGLE),
        (3, 60, 0.5, Slow),
        (5, 64, f32::NAN, Slow),
        (0, 64, 0.5, Slow),
    ];
    for (count, distance, last, route) in cases {
        compare!(route, batch_fft, {
            let mut z = floats(640);
            z[639] = last;
            batch_fft(z.as_mut_ptr(), 64, count, distance);
            z
        });
    }
    for channels in [1, 2, 5] {
        compare!(SINGLE, channels_fft, {
            let mut z = floats(1300);
            channels_fft(z.as_mut_ptr(), channels, 128);
            z
        });
    }
}

#[test]
fn two_dimensions() {
    for (n, route) in [(8, SINGLE), (64, SINGLE), (512, SINGLE), (12, Slow)] {
        compare!(route, square_fft, {
            let mut z = floats(2 * n * n);
            square_fft(z.as_mut_ptr(), z.as_mut_ptr().add(n * n), n as i32);
            z
        });
    }
    // The rows lie in any order. The last case gives one row twice.
    for (height, width, hop, route) in [
        (16, 64, 5, SINGLE),
        (128, 32, 127, SINGLE),
        (12, 64, 1, Slow),
        (16, 64, 2, Slow),
    ] {
        compare!(route, image_fft, {
            let mut z = floats(height * (2 * width + 3));
            let mut lines: Vec<*mut f32> = (0..height)
                .map(|y| z.as_mut_ptr().add(y * hop % height * (2 * width + 3)))
                .collect();
            image_fft(lines.as_mut_ptr(), height as i32, width as i32);
            z
        });
    }
}

#[test]
fn measured_orders_hold_at_the_sizes_where_they_were_measured() {
    for (n, route) in [(64, SINGLE), (4096, SINGLE), (32768, Slow)] {
        compare!(route, gray_fft, {
            let mut out = vec![0.0; 2 * n];
            gray_fft(floats(2 * n).as_ptr(), out.as_mut_ptr(), n as i32);
            out
        });
    }
    for (n, route) in [(64, DOUBLE), (97, DOUBLE), (101, Slow)] {
        compare!(route, centred_dft, {
            let mut out = vec![0.0; 2 * n];
            centred_dft(doubles(2 * n).as_ptr(), out.as_mut_ptr(), n as i32);
            out
        });
    }
}

/// Most of these are left to the first-call check.
#[test]
fn real_transforms_of_any_length() {
    for (n, back) in [64, 81, 97, 101, 250, 333]
        .into_iter()
        .flat_map(|n| [(n, 0), (n, 1)])
    {
        compare!(DOUBLE, any_rdft, {
            let mut out = vec![0.25; n + 2];
            any_rdft(doubles(n).as_ptr(), out.as_mut_ptr(), n as i32, back);
            out
        });
    }
}
