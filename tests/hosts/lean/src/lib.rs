//! A crate without `std` that has FACC behind a feature, as docs/frozen.md shows.
#![no_std]

#[cfg(feature = "fast-fft")]
use facc_runtime as _;

const POINTS: usize = 1024;

unsafe extern "C" {
    fn fft(re: *mut f64, im: *mut f64, n: i32);
}

fn spectrum() -> [f64; POINTS] {
    let mut re: [f64; POINTS] = core::array::from_fn(|at| (at * at % 101) as f64);
    // SAFETY: both arrays have so many numbers.
    unsafe { fft(re.as_mut_ptr(), [0.0; POINTS].as_mut_ptr(), POINTS as i32) };
    re
}

/// The largest difference between the results with FACC and without. It is zero if the original ran both times.
#[unsafe(no_mangle)]
pub extern "C" fn difference() -> f64 {
    let fast = spectrum();
    #[cfg(feature = "fast-fft")]
    facc_runtime::set_enabled(false);
    let pairs = fast.into_iter().zip(spectrum());
    pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

/// This would clash with that of `std`, if anything brought that in.
#[cfg(target_arch = "wasm32")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}
