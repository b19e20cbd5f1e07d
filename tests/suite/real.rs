//! Real transforms, in every packing.

use crate::harness::{DOUBLE, Route::Slow, SINGLE, both, compare, doubles, floats};

both! {
    pub fn bins_rfft(x: *const f32, bins: *mut f32, n: i32);
    pub fn bins_irfft(bins: *const f32, x: *mut f32, n: i32);
    pub fn fftpack_rfft(x: *mut f64, bits: i32);
    pub fn mirrored_rfft(x: *const f64, re: *mut f64, im: *mut f64, n: i32);
    pub fn sparing_rfft(x: *const f64, bins: *mut f64, n: i32, report: Option<extern "C" fn(i32)>);
    pub fn unlisted_rfft(x: *const f32, y: *mut f32, n: i32);
}

#[test]
fn the_output_has_exactly_the_length_of_the_originals() {
    for (n, route) in [
        (16, SINGLE),
        (400, SINGLE),
        (4096, SINGLE),
        (4, Slow),
        (65, Slow),
        (100, Slow),
    ] {
        for shift in [0, 1] {
            compare!(route, bins_rfft, {
                let mut bins = vec![0.25; n + 12];
                bins_rfft(
                    floats(n + 1).as_ptr().add(shift),
                    bins.as_mut_ptr().add(shift),
                    n as i32,
                );
                assert!(
                    bins[..shift]
                        .iter()
                        .chain(&bins[shift + n + 2..])
                        .all(|value| *value == 0.25)
                );
                bins
            });
        }
    }
}

#[test]
fn the_way_back_leaves_its_input_and_treats_junk_as_the_original_does() {
    for (n, junk, route) in [
        (64, 0.0, SINGLE),
        (2048, 1.0, SINGLE),
        (64, 1e20, Slow),
        (64, f32::NAN, Slow),
    ] {
        for shift in [0, 1] {
            compare!(route, bins_irfft, {
                let (mut bins, mut x) = (floats(n + 2), vec![0.0; n + 2]);
                (bins[1], bins[n + 1]) = (junk, junk);
                bins_irfft(bins.as_mut_ptr(), x.as_mut_ptr().add(shift), n as i32);
                assert_eq!(bins[2..=n], floats(n + 2)[2..=n]);
                x
            });
        }
    }
}

#[test]
fn other_packings() {
    for bits in [4, 7, 12] {
        let n = 1 << bits;
        compare!(DOUBLE, fftpack_rfft, {
            let mut x = doubles(n + 2);
            fftpack_rfft(x.as_mut_ptr(), bits);
            x
        });
        compare!(DOUBLE, mirrored_rfft, {
            let mut y = doubles(2 * n + 2);
            mirrored_rfft(
                doubles(n).as_ptr(),
                y.as_mut_ptr(),
                y.as_mut_ptr().add(n),
                n as i32,
            );
            y
        });
        compare!(SINGLE, unlisted_rfft, {
            let mut y = floats(n + 2);
            unlisted_rfft(floats(n).as_ptr(), y.as_mut_ptr(), n as i32);
            y
        });
    }
}

#[test]
fn slots_that_the_original_skips_are_skipped_and_a_pointer_that_it_tests_is_tested() {
    extern "C" fn ignore(_: i32) {}
    for (report, route) in [(None, DOUBLE), (Some(ignore as extern "C" fn(i32)), Slow)] {
        compare!(route, sparing_rfft, {
            let mut bins = vec![5.0; 130];
            sparing_rfft(doubles(128).as_ptr(), bins.as_mut_ptr(), 128, report);
            bins
        });
    }
}
