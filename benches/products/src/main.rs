//! `make peers ONLY=products`: times square products of `float` through real adapters, beside OpenBLAS and
//! matrixmultiply. See docs/speed.md.

mod openblas;
#[allow(dead_code)]
#[path = "../../peers/src/processor.rs"]
mod processor;

use facc as _;
use facc_bench_support::contest::{self, Contestant};
use openblas::OpenBlas;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::env;
use std::error::Error;
use std::ffi::c_int;
use std::path::PathBuf;

const SIZES: [usize; 4] = [8, 32, 128, 512];
const ROUNDS: usize = 41;
/// The original is far slower than the others, so it is timed apart from them, and less often.
const ORIGINAL_ROUNDS: usize = 3;

unsafe extern "C" {
    fn original(m: c_int, n: c_int, k: c_int, a: *const f32, b: *const f32, c: *mut f32);
    fn same_bits(m: c_int, n: c_int, k: c_int, a: *const f32, b: *const f32, c: *mut f32);
    fn reordered(m: c_int, n: c_int, k: c_int, a: *const f32, b: *const f32, c: *mut f32);
}

/// Three square matrices, each at the start of a cache line, which all the contestants use.
struct Matrices {
    size: usize,
    numbers: Vec<f32>,
}

impl Matrices {
    fn new(size: usize) -> Matrices {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(size as u64);
        let numbers = (0..3 * size * size + 16).map(|_| random.random_range(-1.0..1.0));
        Matrices {
            size,
            numbers: numbers.collect(),
        }
    }

    fn addresses(&mut self) -> [*mut f32; 3] {
        let start = self.numbers.as_mut_ptr();
        [0, 1, 2]
            .map(|index| start.wrapping_add(start.align_offset(64) + index * self.size * self.size))
    }
}

/// The original, FACC with the same bits, FACC reordered, OpenBLAS and matrixmultiply.
fn contestants(size: usize, [a, b, c]: [*mut f32; 3], openblas: &OpenBlas) -> [Contestant<'_>; 5] {
    let (n, pitch) = (size as c_int, size as isize);
    // SAFETY: each matrix has `size` rows of `size` numbers, and `race` keeps them alive.
    unsafe {
        [
            Box::new(move || original(n, n, n, a, b, c)),
            Box::new(move || same_bits(n, n, n, a, b, c)),
            Box::new(move || reordered(n, n, n, a, b, c)),
            Box::new(move || openblas.multiply(n, a, b, c)),
            Box::new(move || {
                matrixmultiply::sgemm(
                    size, size, size, 1.0, a, pitch, 1, b, pitch, 1, 0.0, c, pitch, 1,
                )
            }),
        ]
    }
}

/// Checks that all compute the product, and that the default adapter keeps every bit.
fn check(size: usize, output: *mut f32, contestants: &mut [Contestant]) {
    let mut results = Vec::new();
    for contestant in contestants {
        // SAFETY: the output has so many numbers, and no contestant runs while one of these slices is in use.
        unsafe {
            std::slice::from_raw_parts_mut(output, size * size).fill(f32::NAN);
            contestant();
            results.push(std::slice::from_raw_parts(output, size * size).to_vec());
        }
    }

    // No term is larger than 1.
    let bound = (size * size) as f32 * f32::EPSILON;
    for (index, result) in results.iter().enumerate() {
        for (found, wanted) in result.iter().zip(&results[0]) {
            let is_right = if index == 1 {
                found.to_bits() == wanted.to_bits()
            } else {
                (found - wanted).abs() <= bound
            };
            assert!(
                is_right,
                "at size {size}, contestant {index} gives {found} for {wanted}"
            );
        }
    }
}

fn race(size: usize, openblas: &OpenBlas) {
    let mut matrices = Matrices::new(size);
    let addresses = matrices.addresses();
    let mut all = contestants(size, addresses, openblas);
    check(size, addresses[2], &mut all);

    let mut times = contest::rounds(ORIGINAL_ROUNDS, &mut all[..1]);
    times.extend(contest::rounds(ROUNDS, &mut all[1..]));

    // A large product outlasts the scheduler's turn on a busy machine, so only its least time says much.
    let operations = 2.0 * size.pow(3) as f64;
    let mut speeds = Vec::new();
    for rounds in times {
        speeds.push(operations / rounds.into_iter().fold(f64::INFINITY, f64::min));
    }

    print!("{size:>5}");
    for speed in &speeds {
        print!("{speed:>16.1}");
    }
    let over_peers = speeds[2] / speeds[3].max(speeds[4]);
    println!(
        "{over_peers:>15.2}x{:>15.0}%",
        100.0 * speeds[1] / speeds[2]
    );
}

fn main() -> Result<(), Box<dyn Error>> {
    // OpenBLAS takes its AVX2 kernels on some processors that have AVX-512, such as Zen 5.
    if processor::has_avx512() {
        // SAFETY: there is no other thread yet.
        unsafe { env::set_var("OPENBLAS_CORETYPE", "SkylakeX") };
    }

    let folder = PathBuf::from(env::var_os("FACC_PEERS").unwrap_or("target/peers".into()));
    let openblas = OpenBlas::load(&folder)
        .map_err(|error| format!("{error}: run `make peers ONLY=products`"))?;
    println!(
        "Processor: {}\n{}",
        processor::describe(false),
        openblas.description
    );
    println!("Square products of float on one thread, in GFLOP/s.");
    println!(
        "The last two columns are `reordered` over the faster peer, and `same bits` over `reordered`.\n"
    );

    print!("{:>5}", "size");
    for title in [
        "original",
        "same bits",
        "reordered",
        "OpenBLAS",
        "matrixmultiply",
        "over peers",
        "same/reordered",
    ] {
        print!("{title:>16}");
    }
    println!();
    for size in SIZES {
        race(size, &openblas);
    }
    Ok(())
}
