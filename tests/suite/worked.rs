//! Work arrays beside several rows. The guard must know how far each reaches.

use crate::harness::{DOUBLE, Route::Slow, at_8_points, both, compare, doubles};

both! {
    pub fn column_fft2(z: *mut f64, column: *mut f64, height: i32, width: i32);
    pub fn lined_fft2(lines: *mut *mut f64, column: *mut f64, height: i32, width: i32);
    pub fn staged_batch(z: *mut f64, work: *mut f64, n: i32, count: i32);
}

#[test]
fn a_column_may_lie_just_before_the_samples_but_not_run_into_them() {
    for (height, width, overlap, route) in [
        (32, 32, 0, DOUBLE),
        (4, 128, 0, DOUBLE),
        (256, 8, 0, at_8_points(DOUBLE)),
        (256, 8, 2, Slow),
    ] {
        compare!(route, column_fft2, {
            let start = 2 * height - overlap;
            let mut memory = doubles(start + 2 * height * width);
            let column = memory.as_mut_ptr();
            column_fft2(column.add(start), column, height as i32, width as i32);
            memory.split_off(start)
        });
    }
}

#[test]
fn nor_into_a_row_that_has_a_pointer() {
    for (start, route) in [(64, DOUBLE), (62, Slow)] {
        compare!(route, lined_fft2, {
            let mut memory = doubles(start + 32 * 64);
            let column = memory.as_mut_ptr();
            let mut lines: Vec<_> = (0..32).rev().map(|y| column.add(start + 64 * y)).collect();
            lined_fft2(lines.as_mut_ptr(), column, 32, 32);
            memory.split_off(start)
        });
    }
}

#[test]
fn so_may_a_copy_of_the_whole_batch() {
    for (count, overlap, route) in [(1, 0, DOUBLE), (37, 0, DOUBLE), (37, 2, Slow)] {
        compare!(route, staged_batch, {
            let start = 128 * count - overlap;
            let mut memory = doubles(start + 128 * count);
            let work = memory.as_mut_ptr();
            staged_batch(work.add(start), work, 64, count as i32);
            memory.split_off(start)
        });
    }
}
