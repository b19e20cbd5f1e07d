//! The rounding errors of FACC and of the FFTWs at one size.

use crate::fftw::ESTIMATE;
use crate::peers::Peers;
use crate::real::{PRECISIONS, Real};
use crate::reference::Reference;
use crate::timing::Contestant;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::f64::consts::LN_2;
use std::ffi::{c_int, c_void};
use std::slice;

unsafe extern "C" {
    fn direct_run(
        input: *mut c_void,
        output: *mut c_void,
        n: usize,
        sign: c_int,
        is_real: c_int,
        width: usize,
    ) -> c_int;
}

#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    is_real: bool,
    sign: c_int,
}

pub const KINDS: [Kind; 4] = [
    Kind {
        name: "complex forward",
        is_real: false,
        sign: -1,
    },
    Kind {
        name: "complex backward",
        is_real: false,
        sign: 1,
    },
    Kind {
        name: "real forward",
        is_real: true,
        sign: -1,
    },
    Kind {
        name: "real backward",
        is_real: true,
        sign: 1,
    },
];

/// Small sizes take as many signals as have this many points in all, which leaves about 1% of noise in an error.
const POINTS: usize = 8192;

impl Kind {
    /// Noise as this kind takes it, and the same as n complex points.
    fn signal<T: Real>(self, n: usize, random: &mut Xoshiro256PlusPlus) -> (Vec<T>, Vec<f64>) {
        // Uniform doubles lie on a grid, where short sums are exact. The product fills their last bits.
        let mut noise = || T::nearest(random.random_range(-1.0..1.0) * LN_2).into();
        let mut points: Vec<f64> = (0..2 * n).map(|_| noise()).collect();
        let given: Vec<f64> = match (self.is_real, self.sign) {
            (false, _) => points.clone(),
            (true, -1) => {
                points
                    .iter_mut()
                    .skip(1)
                    .step_by(2)
                    .for_each(|im| *im = 0.0);
                points.iter().copied().step_by(2).collect()
            }
            (true, _) => {
                for k in 0..=n / 2 {
                    let mirror = (n - k) % n;
                    points[2 * mirror] = points[2 * k];
                    points[2 * mirror + 1] = if mirror == k { 0.0 } else { -points[2 * k + 1] };
                }
                points[..n / 2 * 2 + 2].to_vec()
            }
        };
        (given.into_iter().map(T::nearest).collect(), points)
    }

    /// The numbers of a complex result that this kind gives.
    fn output(self, n: usize, points: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
        match (self.is_real, self.sign) {
            (false, _) => points,
            (true, -1) => points[..n / 2 * 2 + 2].to_vec(),
            (true, _) => points.into_iter().step_by(2).collect(),
        }
    }
}

/// The relative L2 errors of FACC, the system's FFTW and the wide one, which is NaN if that is absent.
fn errors<T: Real>(peers: &Peers, reference: &mut Reference, kind: Kind, n: usize) -> [f64; 3] {
    let Kind {
        name,
        is_real,
        sign,
    } = kind;
    let mut blocks = [(); 2].map(|()| vec![T::default(); 2 * n + 64]);
    let [input, output] = blocks.each_mut().map(|block| {
        block
            .as_mut_ptr()
            .wrapping_add(block.as_ptr().align_offset(64))
    });
    let facc: Contestant = Box::new(move || {
        // SAFETY: the arrays are apart, and hold n points.
        let done = unsafe {
            direct_run(
                input.cast(),
                output.cast(),
                n,
                sign,
                is_real.into(),
                size_of::<T>(),
            )
        };
        assert!(
            done != 0,
            "FACC refuses {n} points, {name} in {}",
            PRECISIONS[T::INDEX]
        );
    });
    let [system, wide] = peers.fftws.each_ref().map(|both| {
        // SAFETY: the arrays hold n points, and outlive the plan's calls.
        both.as_ref().map(|both| unsafe {
            both[T::INDEX].plan(is_real, n, sign, [input.cast(), output.cast()], ESTIMATE)
        })
    });
    let mut transforms = [Some(facc), system, wide];
    let mut squares = transforms
        .each_ref()
        .map(|transform| if transform.is_some() { 0.0 } else { f64::NAN });
    let (mut random, mut norm) = (Xoshiro256PlusPlus::seed_from_u64(n as u64), 0.0);
    for _ in 0..POINTS.div_ceil(n) {
        let (given, points) = kind.signal::<T>(n, &mut random);
        let wanted = kind.output(n, reference.run(sign, &points));
        norm += wanted.iter().map(|(high, _)| high * high).sum::<f64>();
        for (transform, squares) in transforms.iter_mut().zip(&mut squares) {
            let Some(transform) = transform else { continue };
            // SAFETY: the arrays hold n points, which is no less than any kind takes or gives.
            let found = unsafe {
                input.copy_from_nonoverlapping(given.as_ptr(), given.len());
                output.write_bytes(0, wanted.len());
                transform();
                slice::from_raw_parts(output, wanted.len())
            };
            let square: f64 = found
                .iter()
                .zip(&wanted)
                .map(|(x, (high, low))| ((*x).into() - high - low).powi(2))
                .sum();
            assert!(
                square.is_finite(),
                "a result at {n} points, {name}, is not finite"
            );
            *squares += square;
        }
    }
    squares.map(|squares| (squares / norm).sqrt())
}

/// The three errors for each of `KINDS`, one after the other.
pub fn measure<T: Real>(peers: &Peers, n: usize) -> [f64; 3 * KINDS.len()] {
    let mut reference = Reference::new(n);
    let all = KINDS.map(|kind| errors::<T>(peers, &mut reference, kind, n));
    all.as_flattened().try_into().expect("three for each kind")
}
