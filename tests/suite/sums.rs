//! Loops that sum, beside the same loops as the compiler builds them.

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

type Loop = unsafe extern "C" fn(i32, i32, i32, *const u8, *const u8, *mut u8);

const SIZES: [i32; 12] = [-1, 0, 1, 3, 4, 7, 16, 17, 33, 64, 65, 131];
/// Room for the largest matrix of `double`s.
const ARRAY_BYTES: usize = 132 * 132 * 8;

#[derive(Clone, Copy)]
enum Numbers {
    Floats,
    Doubles,
    Bytes,
}

/// Accelerated and fallback calls so far.
fn counts(name: &str) -> (u64, u64) {
    let own = facc::stats().into_iter().filter(|it| it.name == name);
    own.fold((0, 0), |sum, it| {
        (sum.0 + it.accelerated, sum.1 + it.fallback)
    })
}

/// Three arrays, one after the other. Some numbers are zeros of either sign, and in some calls a few are infinite.
fn memory(numbers: Numbers, random: &mut SmallRng) -> Vec<u64> {
    let has_infinities = random.random_ratio(1, 3);
    let mut sample = || match random.random_range(0..400) {
        0 if has_infinities => f64::INFINITY,
        0..40 => -0.0,
        40..80 => 0.0,
        _ => random.random_range(-1.0..1.0),
    };
    let mut word = || match numbers {
        Numbers::Floats => {
            let [low, high] = [sample(), sample()].map(|it| u64::from((it as f32).to_bits()));
            low | high << 32
        }
        Numbers::Doubles => sample().to_bits(),
        Numbers::Bytes => sample().to_bits().wrapping_mul(0x9E37_79B9_7F4A_7C15),
    };
    let some: Vec<u64> = (0..4099).map(|_| word()).collect();
    some.repeat(3 * ARRAY_BYTES / 8 / some.len() + 1)
}

fn is_same(numbers: Numbers, a: u64, b: u64) -> bool {
    let [x, y] = [a, b].map(|it| [it as u32, (it >> 32) as u32]);
    let is_nan = |bits: u32| f32::from_bits(bits).is_nan();
    match numbers {
        Numbers::Floats => (0..2).all(|at| x[at] == y[at] || is_nan(x[at]) && is_nan(y[at])),
        Numbers::Doubles => a == b || f64::from_bits(a).is_nan() && f64::from_bits(b).is_nan(),
        Numbers::Bytes => a == b,
    }
}

/// Every fourth call has its output within one of its inputs.
fn compare(name: &str, numbers: Numbers, versions: [Loop; 2]) {
    let mut random = SmallRng::seed_from_u64(17);
    for call in 0..120 {
        let [m, n, k] = [0; 3].map(|_| SIZES[random.random_range(0..SIZES.len())]);
        let output = match call % 4 {
            0 => ARRAY_BYTES * random.random_range(0..2) + 8 * random.random_range(0..40),
            _ => 2 * ARRAY_BYTES,
        };
        let before = memory(numbers, &mut random);
        let [wanted, got] = versions.map(|version| {
            let mut all = before.clone();
            let start: *mut u8 = all.as_mut_ptr().cast();
            // SAFETY: each array has room for the largest sizes, and the loops allow them to overlap.
            unsafe { version(m, n, k, start, start.add(ARRAY_BYTES), start.add(output)) };
            all
        });
        let mut pairs = wanted.iter().zip(&got);
        assert!(
            wanted == got || pairs.all(|(a, b)| is_same(numbers, *a, *b)),
            "{name} differs at {m} x {n} x {k}, with its output at {output}"
        );
    }
}

macro_rules! same_bits {
    ($($plain:ident, $fast:ident: $numbers:ident, gains = $gains:literal;)*) => {$(
        #[test]
        fn $fast() {
            unsafe extern "C" {
                fn $plain(m: i32, n: i32, k: i32, a: *const u8, b: *const u8, c: *mut u8);
                fn $fast(m: i32, n: i32, k: i32, a: *const u8, b: *const u8, c: *mut u8);
            }
            compare(stringify!($fast), Numbers::$numbers, [$plain, $fast]);
            assert_eq!(counts(stringify!($fast)).0 >= 4, $gains);
        }
    )*};
}

same_bits! {
    plain_product, sums_product: Floats, gains = true;
    plain_general, sums_general: Doubles, gains = true;
    plain_layer, sums_layer: Floats, gains = true;
    plain_rows, sums_rows: Floats, gains = true;
    plain_sparse, sums_sparse: Doubles, gains = true;
    plain_ragged, sums_ragged: Floats, gains = true;
    plain_ring, sums_ring: Floats, gains = true;
    plain_shifted, sums_shifted: Floats, gains = true;
    plain_scattered, sums_scattered: Doubles, gains = true;
    plain_phased, sums_phased: Floats, gains = true;
    plain_distances, sums_distances: Bytes, gains = true;
    plain_peeking, sums_peeking: Floats, gains = false;
    plain_compensated, sums_compensated: Floats, gains = false;
    plain_feedback, sums_feedback: Floats, gains = false;
}

unsafe extern "C" {
    fn reordered_dot(a: *const f32, b: *const f32, n: i32) -> f32;
    fn compensated_dot(a: *const f32, b: *const f32, n: i32) -> f32;
    safe fn filtered_ramps(outputs: i32, taps: i32) -> f64;
}

#[test]
fn a_reordered_sum_stays_within_its_bound() {
    let samples: Vec<f32> = (0..2000).map(|at| (at as f32).sin()).collect();
    let (a, b) = samples.split_at(1000);
    for n in [0, 1, 47, 48, 100, 999] {
        let terms = || (0..n).map(|at| f64::from(a[at]) * f64::from(b[at]));
        let bound = n as f64 * 2_f64.powi(-24) * terms().map(f64::abs).sum::<f64>();
        // SAFETY: both arrays have more than `n` numbers.
        let got = unsafe { reordered_dot(a.as_ptr(), b.as_ptr(), n as i32) };
        assert!((f64::from(got) - terms().sum::<f64>()).abs() <= bound);
    }
    assert_eq!(counts("reordered_dot").0, 3);
}

#[test]
fn a_compensated_sum_is_never_reordered() {
    let mut terms = vec![1.0; 1001];
    terms[0] = 2_f32.powi(24);
    // SAFETY: both arrays have 1001 numbers.
    let sum = unsafe { compensated_dot(terms.as_ptr(), [1.0; 1001].as_ptr(), 1001) };
    assert_eq!(
        (sum, counts("compensated_dot")),
        (terms[0] + 1000.0, (0, 0))
    );
}

#[test]
fn each_instance_of_a_template_has_its_own_kernel() {
    assert_eq!(
        filtered_ramps(100, 30),
        f64::from(4 * (99..129).sum::<i32>())
    );
    assert_eq!(counts("Bank<float>::run"), (1, 0));
    assert_eq!(counts("Bank<double>::run"), (1, 0));
}
