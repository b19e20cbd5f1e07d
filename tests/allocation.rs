//! On FACC's own kernels a transform asks nothing of the C library's allocator. On rustfft and FFTW, only planning does.

#[path = "support/allocator.rs"]
mod allocator;

use allocator::ALLOCATIONS;

#[facc::accelerate]
unsafe extern "C" {
    fn pairs_fft(data: *mut f32, n: i32, inverse: i32) -> i32;
    fn halves_dft(input: *const f32, output: *mut f64, n: i32) -> i32;
}

#[test]
fn nothing_is_allocated_after_the_first_call() {
    let (mut z, mut bins) = (vec![0.5; 2 * 16384], vec![0.0; 2 * 1009]);
    // SAFETY: both arrays are long enough for every size below.
    let mut run = |n: i32| unsafe {
        let before = ALLOCATIONS.get();
        if n.count_ones() == 1 {
            pairs_fft(z.as_mut_ptr(), n, 1)
        } else {
            halves_dft(z.as_ptr(), bins.as_mut_ptr(), n)
        };
        ALLOCATIONS.get() - before
    };
    for n in [64, 97, 960, 16384] {
        assert!(facc::warm_up(n as usize));
        assert_eq!(run(n), 0, "{n} points");
    }
    // A size that the build did not try: this call is checked, and planned.
    let first = run(1009);
    assert!(first == 0 || cfg!(any(feature = "rustfft", feature = "fftw")));
    assert_eq!(run(1009), 0);
    assert!(
        facc::stats()
            .iter()
            .all(|entry| entry.accelerated > 0 && entry.fallback == 0)
    );
    assert!(!facc::warm_up(0));
}
