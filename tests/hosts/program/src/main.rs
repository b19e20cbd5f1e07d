//! Calls each transform, and fails unless it is right and has run on FACC's kernels.

mod traps;

use std::f64::consts::TAU;
use std::ffi::{c_char, c_int, c_long, c_void};
use std::mem::MaybeUninit;

#[repr(C)]
struct Tables {
    name: *const c_char,
    n: c_long,
    reversed: *mut usize,
    inverse: c_int,
    roots: *mut f64,
}

unsafe extern "C" {
    fn plan_new(n: usize, inverse: c_int) -> *mut c_void;
    fn plan_run(plan: *const c_void, z: *mut f32);
    fn plan_free(plan: *mut c_void);
    fn tables_init(tables: *mut Tables, n: c_long, inverse: c_int) -> c_int;
    fn tables_run(tables: *const Tables, z: *mut f64);
    fn tables_free(tables: *mut Tables);
    fn engine_new(n: usize) -> *mut c_void;
    fn engine_forward(engine: *const c_void, z: *mut f32);
    fn engine_free(engine: *mut c_void);
    safe fn is_windows() -> c_int;
}

#[facc::accelerate]
unsafe extern "C" {
    fn routed_fft(n: usize, sign: c_long, re: *mut f64, im: *mut f64);
}

/// The last was not tried by the build.
const SIZES: [usize; 5] = [64, 256, 1024, 4096, 1 << 17];

fn noise(n: usize) -> Vec<f64> {
    let numbers =
        (1..=2 * n as u32).map(|at| at.wrapping_mul(at).wrapping_mul(2_654_435_761) >> 16);
    numbers
        .map(|number| f64::from(number) / 32768.0 - 1.0)
        .collect()
}

fn accelerated_calls() -> u64 {
    facc::stats()
        .iter()
        .map(|function| function.accelerated)
        .sum()
}

/// Compares a few bins with their definition.
fn check(name: &str, n: usize, sign: f64, tolerance: f64, transform: impl FnOnce(&mut [f64])) {
    let input = noise(n);
    let mut output = input.clone();
    let before = accelerated_calls();
    transform(&mut output);
    assert!(
        accelerated_calls() > before,
        "{name} is not accelerated at {n} points"
    );

    for bin in [0, 1, n / 3, n / 2, n - 1] {
        let mut wanted = [0.0; 2];
        for (at, pair) in input.chunks(2).enumerate() {
            let turns = (bin as u64 * at as u64 % n as u64) as f64 / n as f64;
            let (sin, cos) = (sign * TAU * turns).sin_cos();
            wanted[0] += pair[0] * cos - pair[1] * sin;
            wanted[1] += pair[0] * sin + pair[1] * cos;
        }
        let error = (output[2 * bin] - wanted[0]).hypot(output[2 * bin + 1] - wanted[1]);
        assert!(
            error < tolerance * (n as f64).sqrt(),
            "{name}: bin {bin} of {n} is off by {error}"
        );
    }
}

fn in_floats(z: &mut [f64], transform: impl FnOnce(*mut f32)) {
    let mut floats: Vec<f32> = z.iter().map(|number| *number as f32).collect();
    transform(floats.as_mut_ptr());
    for (number, float) in z.iter_mut().zip(floats) {
        *number = float.into();
    }
}

fn with_tables(n: usize, inverse: c_int, work: impl FnOnce(&mut Tables)) {
    let mut tables = MaybeUninit::uninit();
    // SAFETY: the first call sets every member, and the tables are freed once.
    unsafe {
        assert_eq!(tables_init(tables.as_mut_ptr(), n as c_long, inverse), 1);
        work(tables.assume_init_mut());
        tables_free(tables.as_mut_ptr());
    }
}

fn check_all(n: usize) {
    // SAFETY: each array has n complex numbers, and each plan is for that many.
    unsafe {
        for (inverse, sign) in [(0, -1.0), (1, 1.0)] {
            let plan = plan_new(n, inverse);
            check("plan_run", n, sign, 1e-5, |z| {
                in_floats(z, |z| plan_run(plan, z))
            });
            plan_free(plan);

            with_tables(n, inverse, |tables| {
                check("tables_run", n, sign, 1e-11, |z| {
                    tables_run(tables, z.as_mut_ptr())
                });
            });

            check("routed_fft", n, sign, 1e-11, |z| {
                let (mut re, mut im): (Vec<f64>, Vec<f64>) =
                    z.chunks(2).map(|pair| (pair[0], pair[1])).unzip();
                routed_fft(n, sign as c_long, re.as_mut_ptr(), im.as_mut_ptr());
                for (pair, parts) in z.chunks_mut(2).zip(re.into_iter().zip(im)) {
                    (pair[0], pair[1]) = parts;
                }
            });
        }

        let engine = engine_new(n);
        check("Engine::forward", n, -1.0, 1e-5, |z| {
            in_floats(z, |z| engine_forward(engine, z))
        });
        engine_free(engine);
    }
}

/// The first tables that an adapter meets at a size are known by a sketch, and later ones by a copy. Neither may pass a change.
fn check_changed_tables(n: usize) {
    // SAFETY: both entries lie within the tables.
    let changes: [fn(&mut Tables); 2] = [
        |tables| unsafe { *tables.roots.add(101) += 1e-9 },
        |tables| unsafe { tables.reversed.add(40).swap(tables.reversed.add(41)) },
    ];
    for change in changes {
        with_tables(n, 0, |tables| {
            change(tables);
            let before = accelerated_calls();
            // SAFETY: the array has n complex numbers.
            unsafe { tables_run(tables, noise(n).as_mut_ptr()) };
            assert_eq!(
                accelerated_calls(),
                before,
                "changed tables are taken at {n} points"
            );
        });
    }
}

fn main() {
    assert_eq!(is_windows() == 1, cfg!(windows));
    check_changed_tables(1024);
    SIZES.into_iter().for_each(check_all);
    check_changed_tables(1024);
    let calls = accelerated_calls();
    let traps = traps::check().join(" ");
    println!("{calls} calls were accelerated and right; traps that gain: {traps}");
}
