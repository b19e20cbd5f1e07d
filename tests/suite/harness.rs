//! Runs the same call on the original and through FACC, and compares.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// Declares C functions twice: in `fast` with the attribute, and in `slow` without.
macro_rules! both {
    ($($declarations:tt)*) => {
        mod fast {
            #[facc::accelerate]
            unsafe extern "C" { $($declarations)* }
        }
        mod slow {
            unsafe extern "C" { $($declarations)* }
        }
    };
}

/// Evaluates a block, which gives the numbers that a caller would see, with `$name` as the original
/// and as the routed function.
macro_rules! compare {
    ($route:expr, $name:ident, $body:block) => {
        crate::harness::judge(
            stringify!($name),
            $route,
            [slow::$name, fast::$name].map(|$name| {
                // SAFETY: every test passes arrays that are as long as its C function needs.
                move || -> Vec<f64> { unsafe { $body }.into_iter().map(f64::from).collect() }
            }),
        )
    };
}

pub(crate) use {both, compare};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    /// On the back end, with this error at most.
    Fast(f64),
    /// The original, to the last bit.
    Slow,
}

pub const SINGLE: Route = Route::Fast(1e-5);
pub const DOUBLE: Route = Route::Fast(1e-12);

/// The route of a row of 8 points. That gains on gcc's code, but not on clang's, which `tools/compilers` names in `CC`.
pub fn at_8_points(route: Route) -> Route {
    match std::env::var_os("CC") {
        Some(_) => Route::Slow,
        None => route,
    }
}

pub fn doubles(count: usize) -> Vec<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(count as u64);
    (0..count).map(|_| random.random_range(-1.0..1.0)).collect()
}

pub fn floats(count: usize) -> Vec<f32> {
    doubles(count)
        .into_iter()
        .map(|value| value as f32)
        .collect()
}

/// Accelerated and fallback calls so far. No two tests may count the same function.
pub fn counts(name: &str) -> (u64, u64) {
    let own = facc::stats().into_iter().filter(|entry| entry.name == name);
    own.fold((0, 0), |sum, entry| {
        (sum.0 + entry.accelerated, sum.1 + entry.fallback)
    })
}

#[track_caller]
pub fn judge(name: &str, route: Route, [slow, fast]: [impl Fn() -> Vec<f64>; 2]) {
    let (wanted, before, got, after) = (slow(), counts(name), fast(), counts(name));
    assert_ne!(before, after, "the call did not reach the adapter");
    match route {
        Route::Slow => {
            assert_eq!(before.0, after.0, "the call was accelerated");
            assert!(
                wanted
                    .iter()
                    .map(|value| value.to_bits())
                    .eq(got.iter().map(|value| value.to_bits()))
            );
        }
        Route::Fast(limit) => {
            assert_eq!(before.1, after.1, "the call fell back");
            assert_close(&wanted, &got, limit);
        }
    }
}

#[track_caller]
pub fn assert_close(wanted: &[f64], got: &[f64], limit: f64) {
    assert_eq!(wanted.len(), got.len());
    let rms = (wanted.iter().map(|value| value * value).sum::<f64>() / wanted.len() as f64).sqrt();
    for (index, (a, b)) in wanted.iter().zip(got).enumerate() {
        assert!(
            (a - b).abs() <= limit * rms,
            "number {index} is {b}, not {a}"
        );
    }
}
