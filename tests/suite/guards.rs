//! Calls outside the verified range get the original, with all its effects.

use crate::harness::{Route::Slow, SINGLE, assert_close, both, compare, floats};

both! {
    pub fn pairs_fft(data: *mut f32, n: i32, inverse: i32) -> i32;
    pub fn tuned_fft(z: *mut f32, n: i32);
}

unsafe extern "C" {
    static mut tuned_gain: f32;
    fn tuned_reverse();
    fn __errno_location() -> *mut i32;
}

#[test]
fn sizes_flags_samples_and_threads() {
    let sizes = [
        (8, SINGLE),
        (16384, SINGLE),
        (65536, SINGLE),
        (0, Slow),
        (-64, Slow),
        (96, Slow),
        (i32::MAX, Slow),
    ];
    for (n, route) in sizes {
        compare!(route, pairs_fft, {
            let mut z = floats(2 * n.clamp(1, 65536) as usize + 1);
            *__errno_location() = 0;
            let status = pairs_fft(z.as_mut_ptr().add(1), n, 0);
            assert_eq!(
                (status, *__errno_location()),
                if route == Slow { (-1, 33) } else { (0, 0) }
            );
            z
        });
    }
    let samples = [
        (1, 1e9, SINGLE),
        (9, 1.0, Slow),
        (0, f32::NAN, Slow),
        (0, f32::INFINITY, Slow),
        (1, 3e38, Slow),
    ];
    for (inverse, sample, route) in samples {
        compare!(route, pairs_fft, {
            let mut z = floats(256);
            z[255] = sample;
            pairs_fft(z.as_mut_ptr(), 128, inverse);
            z
        });
    }
    compare!(Slow, pairs_fft, {
        let mut faint: Vec<f32> = floats(256).iter().map(|value| value * 1e-38).collect();
        pairs_fft(faint.as_mut_ptr(), 128, 0);
        faint
    });

    let run = |function: unsafe extern "C" fn(*mut f32, i32, i32) -> i32, n: usize| {
        let mut z = floats(2 * n);
        // SAFETY: the array holds n pairs.
        unsafe { function(z.as_mut_ptr(), n as i32, 1) };
        z.into_iter().map(f64::from).collect::<Vec<_>>()
    };
    std::thread::scope(|scope| {
        for thread in 0..4 {
            scope.spawn(move || {
                for n in (0..24).map(|round| 16 << ((round + thread) % 12)) {
                    assert_close(&run(slow::pairs_fft, n), &run(fast::pairs_fft, n), 1e-5);
                }
            });
        }
    });
}

#[test]
fn a_global_that_changes_sends_calls_to_the_original_until_it_changes_back() {
    for (gain, reversed, route) in [
        (1.0, false, SINGLE),
        (2.0, false, Slow),
        (1.0, true, Slow),
        (1.0, false, SINGLE),
    ] {
        compare!(route, tuned_fft, {
            let mut z = floats(512);
            tuned_gain = gain;
            (0..u8::from(reversed)).for_each(|_| tuned_reverse());
            tuned_fft(z.as_mut_ptr(), 256);
            (0..u8::from(reversed)).for_each(|_| tuned_reverse());
            z
        });
    }
}
