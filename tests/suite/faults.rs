//! Faults that users of FFT libraries have met. An adapter must bring none into a program.

use crate::harness::{Route::Slow, SINGLE, assert_close, both, compare, counts, floats};
use std::sync::Barrier;
use std::thread;

both! {
    pub fn stepped_fft(z: *mut f32, n: i32);
    pub fn racing_fft(z: *mut f32, n: i32);
}

fn transform(function: unsafe extern "C" fn(*mut f32, i32), mut z: Vec<f32>) -> Vec<f64> {
    // SAFETY: the length is the array's own.
    unsafe { function(z.as_mut_ptr(), z.len() as i32 / 2) };
    z.into_iter().map(f64::from).collect()
}

#[test]
fn sizes_alignment_margins_and_phase() {
    for (n, route) in [
        (0, Slow),
        (1, Slow),
        (2, Slow),
        (4, Slow),
        (8, Slow),
        (16, SINGLE),
        (1000, Slow),
        (1024, SINGLE),
    ] {
        for shift in [0, 1, 3] {
            compare!(route, stepped_fft, {
                let mut z = vec![0.25; 2 * n + 80];
                let start = z.as_ptr().align_offset(64) + 16 + shift;
                z[start..start + 2 * n].copy_from_slice(&floats(2 * n));
                stepped_fft(z.as_mut_ptr().add(start), n as i32);
                let margins = z[..start].iter().chain(&z[start + 2 * n..]);
                assert!(route == Slow || margins.into_iter().all(|value| *value == 0.25));
                z[start - 16..start + 2 * n + 32].to_vec()
            });
        }
    }
    let mut impulse = vec![0.0; 128];
    impulse[2] = 1.0;
    assert!(
        (transform(fast::stepped_fft, impulse)[3] + (std::f64::consts::TAU / 64.0).sin()).abs()
            < 1e-6
    );
}

#[test]
fn sixteen_threads_with_small_stacks_make_their_first_calls_together() {
    // A call that finds FFTW's planner in use runs the original.
    if cfg!(feature = "fftw") {
        assert!((0..8).all(|power| facc::warm_up(512 << power)));
    }

    let barrier = Barrier::new(16);
    thread::scope(|scope| {
        for index in 0..16 {
            let (barrier, n) = (&barrier, 512 << (index % 8));
            let work = move || {
                let input: Vec<f32> = floats(2 * n + index).split_off(index);
                barrier.wait();
                let [first, second] = [(); 2].map(|()| transform(fast::racing_fft, input.clone()));
                assert_eq!(first, second);
                assert_close(&transform(slow::racing_fft, input), &first, 1e-5);
            };
            thread::Builder::new()
                .stack_size(64 << 10)
                .spawn_scoped(scope, work)
                .unwrap();
        }
    });
    assert_eq!(counts("racing_fft"), (32, 0));
}
