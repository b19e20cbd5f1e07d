//! The data that is transformed, and a case's calls as contestants.

use facc_bench_support::contest::Contestant;
use facc_bench_support::harness::{Case, Prepared, SampleFormat};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

fn noise() -> impl FnMut(usize) -> f64 {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    move |_| random.random_range(-1.0..1.0)
}

/// Makes `length` bytes of random floats, which are never freed. Arrays that are used together each need their own `number`.
pub fn floats(length: usize, float_bytes: usize, number: usize) -> *mut u8 {
    let format = SampleFormat {
        bytes: float_bytes,
        amplitude: 0,
    };
    format.allocate(length, number, noise())
}

/// Prepares a case with noise as its input.
///
/// # Safety
/// As for `Prepared::new`.
pub unsafe fn prepare(case: &Case) -> Prepared<'_> {
    // SAFETY: the caller's promise.
    unsafe { Prepared::new(case, noise()) }
}

/// The refilling of the input alone, the original, and the adapter. The time of the first is part of the other two.
pub fn contestants<'p>(prepared: &'p Prepared) -> [Contestant<'p>; 3] {
    [
        Box::new(|| prepared.refill()),
        Box::new(|| prepared.call_original()),
        Box::new(|| prepared.call_adapter()),
    ]
}
