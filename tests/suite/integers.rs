//! Integer input, and fixed point.

use crate::harness::{Route::Slow, SINGLE, both, compare, counts, doubles};
use std::f64::consts::TAU;

both! {
    pub fn pcm_rfft(pcm: *const i16, channels: i32, bins: *mut f32, n: i32);
    pub fn q15_fft(z: *mut i16, n: i32);
    pub fn q31_fft(z: *mut i32, n: i32);
    pub fn limited_fft(z: *mut i16, n: i32);
    pub fn q15_rfft(x: *const i16, bins: *mut i16, n: i32);
}

const N: usize = 256;

fn noise(count: usize, level: f64) -> Vec<f64> {
    doubles(count)
        .into_iter()
        .map(|value| (value * level).round())
        .collect()
}

fn tone(level: f64) -> Vec<f64> {
    (0..N)
        .flat_map(|t| {
            [0.0, 0.25]
                .map(|shift| (level * (TAU * (37.0 * t as f64 / N as f64 - shift)).cos()).round())
        })
        .collect()
}

/// By the definition.
fn dft(z: &[f64], scale: f64, bins: impl Iterator<Item = usize>) -> Vec<f64> {
    let bin = |k: usize| {
        z.chunks(2).enumerate().fold([0.0; 2], |[re, im], (t, x)| {
            let (sine, cosine) = (-TAU * (k * t) as f64 / N as f64).sin_cos();
            [
                re + scale * (x[0] * cosine - x[1] * sine),
                im + scale * (x[0] * sine + x[1] * cosine),
            ]
        })
    };
    bins.flat_map(bin).collect()
}

fn scrambled() -> impl Iterator<Item = usize> {
    (0..=u8::MAX).map(|k| k.reverse_bits().into())
}

/// `run` is told whether to use the adapter. A fast call must be the true DFT rounded to the nearest,
/// and any other the original to the last bit.
#[track_caller]
fn judge(name: &str, is_fast: bool, truth: &[f64], run: impl Fn(bool) -> Vec<f64>) {
    let (original, before, got) = (run(false), counts(name).0, run(true));
    assert_eq!(counts(name).0 - before, u64::from(is_fast));
    let worst = |numbers: &[f64]| {
        numbers
            .iter()
            .zip(truth)
            .map(|(a, b)| (a - b).abs())
            .fold(0.0, f64::max)
    };
    assert!(if is_fast {
        worst(&got) <= 0.51 && worst(&got) <= worst(&original) && worst(&original) < 300.0
    } else {
        got == original
    });
}

fn in_place<T: Copy + Into<f64>>(
    function: unsafe extern "C" fn(*mut T, i32),
    mut z: Vec<T>,
) -> Vec<f64> {
    // SAFETY: every signal here has N pairs.
    unsafe { function(z.as_mut_ptr(), N as i32) };
    z.into_iter().map(T::into).collect()
}

#[test]
fn q15_is_replaced_up_to_the_level_at_which_it_would_overflow_or_clamp() {
    let shorts = |z: &[f64]| z.iter().map(|value| *value as i16).collect::<Vec<_>>();
    for (z, is_fast, is_unlimited) in [
        (noise(2 * N, 5000.0), true, true),
        (noise(2 * N, 16384.0), true, false),
        (tone(30000.0), true, false),
        (noise(2 * N, 32767.0), false, false),
    ] {
        let truth = dft(&z, 1.0 / N as f64, scrambled());
        judge("q15_fft", is_fast, &truth, |fast| {
            in_place(if fast { fast::q15_fft } else { slow::q15_fft }, shorts(&z))
        });
        judge("limited_fft", is_unlimited, &truth, |fast| {
            in_place(
                if fast {
                    fast::limited_fft
                } else {
                    slow::limited_fft
                },
                shorts(&z),
            )
        });
    }
}

#[test]
fn unscaled_q31_is_replaced_unless_its_output_would_saturate() {
    for (z, is_fast) in [
        (noise(2 * N, 3e7), true),
        (tone(7e6), true),
        (tone(9e6), false),
        (noise(2 * N, 1e9), false),
    ] {
        let whole: Vec<i32> = z.iter().map(|value| *value as i32).collect();
        judge("q31_fft", is_fast, &dft(&z, 1.0, scrambled()), |fast| {
            in_place(
                if fast { fast::q31_fft } else { slow::q31_fft },
                whole.clone(),
            )
        });
    }
}

#[test]
fn a_real_transform_in_fixed_point() {
    let x = noise(N, 16384.0);
    let truth = dft(
        &x.iter()
            .flat_map(|sample| [*sample, 0.0])
            .collect::<Vec<_>>(),
        1.0 / N as f64,
        0..=N / 2,
    );
    judge("q15_rfft", true, &truth, |fast| {
        let (samples, mut bins): (Vec<i16>, _) = (
            x.iter().map(|value| *value as i16).collect(),
            vec![0; N + 2],
        );
        // SAFETY: the arrays hold N samples and their bins.
        unsafe {
            (if fast { fast::q15_rfft } else { slow::q15_rfft })(
                samples.as_ptr(),
                bins.as_mut_ptr(),
                N as i32,
            )
        };
        bins.into_iter().map(f64::from).collect()
    });
}

#[test]
fn integer_samples_of_any_size_become_floats() {
    for (n, channels, route) in [(256, 1, SINGLE), (1024, 2, SINGLE), (100, 1, Slow)] {
        compare!(route, pcm_rfft, {
            let (pcm, mut bins): (Vec<i16>, _) = (
                noise(n * channels, 40000.0)
                    .iter()
                    .map(|value| *value as i16)
                    .collect(),
                vec![0.0; n + 2],
            );
            pcm_rfft(pcm.as_ptr(), channels as i32, bins.as_mut_ptr(), n as i32);
            bins
        });
    }
}
