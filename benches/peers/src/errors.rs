//! Measures the rounding errors of FACC and of the FFTWs at one size.

use crate::fftw::ESTIMATE;
use crate::peers::Peers;
use crate::real::Real;
use crate::reference::{Extended, Reference};
use facc_bench_support::contest::Contestant;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::f64::consts::LN_2;
use std::ffi::{c_int, c_void};
use std::slice;

/// Small sizes take as many signals as have this many points in all, which leaves about 1% of noise in an error.
const TOTAL_POINTS: usize = 8192;

unsafe extern "C" {
    /// Runs FACC's kernel without an adapter. It is in `c/direct.c`.
    fn direct_run(
        input: *mut c_void,
        output: *mut c_void,
        n: usize,
        sign: c_int,
        is_real: c_int,
        width: usize,
    ) -> c_int;
}

/// A transform of interleaved points, or one between real samples and n/2+1 bins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    ComplexForward,
    ComplexBackward,
    RealForward,
    RealBackward,
}

/// One input, in two forms.
struct Signal<T> {
    /// As the kind takes it.
    given: Vec<T>,
    /// As n complex points, for the reference.
    points: Vec<f64>,
}

impl Kind {
    pub const ALL: [Kind; 4] = [
        Kind::ComplexForward,
        Kind::ComplexBackward,
        Kind::RealForward,
        Kind::RealBackward,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Kind::ComplexForward => "complex forward",
            Kind::ComplexBackward => "complex backward",
            Kind::RealForward => "real forward",
            Kind::RealBackward => "real backward",
        }
    }

    pub fn sign(self) -> c_int {
        match self {
            Kind::ComplexForward | Kind::RealForward => -1,
            Kind::ComplexBackward | Kind::RealBackward => 1,
        }
    }

    fn is_real(self) -> bool {
        matches!(self, Kind::RealForward | Kind::RealBackward)
    }

    fn noise<T: Real>(self, n: usize, random: &mut Xoshiro256PlusPlus) -> Signal<T> {
        let mut points: Vec<f64> = Vec::new();
        for _ in 0..2 * n {
            // Uniform doubles lie on a grid, where short sums are exact. The product fills their last bits.
            points.push(T::nearest(random.random_range(-1.0..1.0) * LN_2).into());
        }

        let given = match self {
            Kind::ComplexForward | Kind::ComplexBackward => points.clone(),
            Kind::RealForward => {
                for index in 0..n {
                    points[2 * index + 1] = 0.0;
                }
                points.iter().copied().step_by(2).collect()
            }
            Kind::RealBackward => {
                // The spectrum of real samples is its own conjugate, mirrored.
                for bin in 0..=n / 2 {
                    let mirror = (n - bin) % n;
                    points[2 * mirror] = points[2 * bin];
                    points[2 * mirror + 1] = if mirror == bin {
                        0.0
                    } else {
                        -points[2 * bin + 1]
                    };
                }
                points[..2 * (n / 2 + 1)].to_vec()
            }
        };
        let given = given.into_iter().map(T::nearest).collect();
        Signal { given, points }
    }

    /// The numbers of a complex result that this kind gives.
    fn output(self, n: usize, points: Vec<Extended>) -> Vec<Extended> {
        match self {
            Kind::ComplexForward | Kind::ComplexBackward => points,
            Kind::RealForward => points[..2 * (n / 2 + 1)].to_vec(),
            Kind::RealBackward => points.into_iter().step_by(2).collect(),
        }
    }
}

/// For each of `Kind::ALL` in turn, the relative L2 errors of FACC, the system's FFTW and the wide one. The last is NaN
/// if that FFTW is not installed.
pub fn measure<T: Real>(peers: &Peers, n: usize) -> [f64; 3 * Kind::ALL.len()] {
    let mut reference = Reference::new(n);
    let all = Kind::ALL.map(|kind| errors::<T>(peers, &mut reference, kind, n));
    all.as_flattened().try_into().expect("three for each kind")
}

fn errors<T: Real>(peers: &Peers, reference: &mut Reference, kind: Kind, n: usize) -> [f64; 3] {
    let mut input_block = vec![T::default(); 2 * n + 64];
    let mut output_block = input_block.clone();
    let input = aligned(&mut input_block);
    let output = aligned(&mut output_block);

    // SAFETY: the arrays are apart, hold n points, and outlive the transforms.
    let mut transforms = vec![unsafe { facc(kind, n, input, output) }];
    for builds in &peers.fftws {
        // SAFETY: the same, and the build is the one for `T`.
        transforms
            .push(unsafe { builds[T::INDEX].plan(kind, n, input.cast(), output.cast(), ESTIMATE) });
    }

    let mut random = Xoshiro256PlusPlus::seed_from_u64(n as u64);
    let mut energy = 0.0;
    let mut squared_errors = [f64::NAN; 3];
    squared_errors[..transforms.len()].fill(0.0);

    for _ in 0..TOTAL_POINTS.div_ceil(n) {
        let signal = kind.noise::<T>(n, &mut random);
        let wanted = kind.output(n, reference.run(kind.sign(), &signal.points));
        energy += wanted
            .iter()
            .map(|number| number.high * number.high)
            .sum::<f64>();

        for (transform, total) in transforms.iter_mut().zip(&mut squared_errors) {
            // SAFETY: the arrays hold n points, which is no less than any kind takes or gives.
            let found = unsafe {
                input.copy_from_nonoverlapping(signal.given.as_ptr(), signal.given.len());
                output.write_bytes(0, wanted.len());
                transform();
                slice::from_raw_parts(output, wanted.len())
            };

            let error = squared_error(found, &wanted);
            assert!(
                error.is_finite(),
                "a result at {n} points, {}, is not finite",
                kind.name()
            );
            *total += error;
        }
    }
    squared_errors.map(|error| (error / energy).sqrt())
}

fn squared_error<T: Real>(found: &[T], wanted: &[Extended]) -> f64 {
    let mut sum = 0.0;
    for (&found, wanted) in found.iter().zip(wanted) {
        sum += (found.into() - wanted.high - wanted.low).powi(2);
    }
    sum
}

/// The first address in the block that is aligned to 64 bytes.
fn aligned<T>(block: &mut [T]) -> *mut T {
    let start = block.as_mut_ptr();
    start.wrapping_add(start.align_offset(64))
}

/// # Safety
/// The arrays must be apart and hold n points, for as long as the result is called.
unsafe fn facc<T: Real>(
    kind: Kind,
    n: usize,
    input: *mut T,
    output: *mut T,
) -> Contestant<'static> {
    let is_real = kind.is_real().into();
    Box::new(move || {
        // SAFETY: the caller's promise.
        let done = unsafe {
            direct_run(
                input.cast(),
                output.cast(),
                n,
                kind.sign(),
                is_real,
                size_of::<T>(),
            )
        };
        assert!(
            done != 0,
            "FACC refuses {n} points, {} in {}",
            kind.name(),
            T::PRECISION.name()
        );
    })
}
