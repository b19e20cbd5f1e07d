//! Real transforms in two dimensions, and transforms in three.

use crate::harness::{Route::Slow, SINGLE, both, compare, floats};

both! {
    pub fn image_rfft(image: *const f32, bins: *mut f32, height: i32, width: i32);
    pub fn padded_fft2(z: *mut f32, nx: i32, ny: i32, back: i32);
    pub fn volume_fft(z: *mut f32, nx: i32, ny: i32, nz: i32);
    pub fn tensor_fft(z: *mut *mut *mut f32, nz: i32, ny: i32, nx: i32);
    pub fn cube_irfft(bins: *const f32, x: *mut f32, n: i32);
}

#[test]
fn a_real_image_of_any_shape_that_the_original_gets_right() {
    for (height, width, last, route) in [
        (64, 64, 0.5, SINGLE),
        (8, 128, 0.5, SINGLE),
        (512, 16, 0.5, SINGLE),
        (1, 64, 0.5, SINGLE),
        (12, 64, 0.5, Slow),
        (64, 24, 0.5, Slow),
        (64, 64, f32::INFINITY, Slow),
    ] {
        compare!(route, image_rfft, {
            let mut image = floats(height * width);
            let mut bins = floats(height * (width + 2) + 8);
            image[height * width - 1] = last;
            image_rfft(
                image.as_ptr(),
                bins.as_mut_ptr(),
                height as i32,
                width as i32,
            );
            [image, bins].concat()
        });
    }
}

#[test]
fn padded_rows_in_place_both_ways() {
    for (nx, ny, back) in [(32, 32, 0), (32, 32, 1), (64, 4, 0), (16, 128, 1)] {
        compare!(SINGLE, padded_fft2, {
            let mut z = floats(ny * (nx + 2));
            padded_fft2(z.as_mut_ptr(), nx as i32, ny as i32, back);

            // The hint gives up what the inverse leaves after the samples of a row.
            let result = if back == 1 { nx } else { nx + 2 };
            let rows = z.chunks(nx + 2);
            rows.flat_map(|row| row[..result].to_vec())
                .collect::<Vec<_>>()
        });
    }
}

#[test]
fn three_dimensions_but_for_the_shape_at_which_the_original_differs() {
    for ([nx, ny, nz], route) in [
        ([16, 16, 16], SINGLE),
        ([64, 2, 8], SINGLE),
        ([8, 1, 32], SINGLE),
        ([8, 32, 1], SINGLE),
        ([16, 16, 4], SINGLE),
        ([16, 4, 16], Slow),
        ([16, 16, 12], Slow),
    ] {
        compare!(route, volume_fft, {
            let mut z = floats(2 * nx * ny * nz + 8);
            volume_fft(z.as_mut_ptr(), nx as i32, ny as i32, nz as i32);
            z
        });
    }
}

/// The imaginary part of the first bin has no part in the result, however large it is.
#[test]
fn a_real_cube_keeps_its_spectrum_and_a_large_unused_number_falls_back() {
    for (n, unused, route) in [(16, 0.5, SINGLE), (64, 0.0, SINGLE), (16, 1e9, Slow)] {
        compare!(route, cube_irfft, {
            let (mut bins, mut x) = (floats(n * n * (n + 2)), vec![0.0; n * n * n]);
            bins[1] = unused;
            cube_irfft(bins.as_ptr(), x.as_mut_ptr(), n as i32);
            [bins, x].concat()
        });
    }
}

#[test]
fn planes_are_taken_only_if_they_follow_each_other_in_one_table() {
    for ([nz, ny, nx], is_reversed, route) in [
        ([16, 16, 16], false, SINGLE),
        ([4, 8, 128], false, SINGLE),
        ([16, 16, 16], true, Slow),
        ([12, 16, 16], false, Slow),
    ] {
        compare!(route, tensor_fft, {
            let mut z = floats(2 * nz * ny * nx);
            let mut rows: Vec<_> = z.chunks_mut(2 * nx).map(<[f32]>::as_mut_ptr).collect();
            let mut planes: Vec<_> = rows.chunks_mut(ny).map(<[_]>::as_mut_ptr).collect();
            if is_reversed {
                planes.reverse();
            }
            tensor_fft(planes.as_mut_ptr(), nz as i32, ny as i32, nx as i32);
            z
        });
    }
}
