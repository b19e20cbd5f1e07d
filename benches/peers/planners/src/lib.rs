//! The planners of rustfft and realfft. Being generic, those crates are compiled where they are used, which
//! is slow. This package does not depend on FACC, so that is not done again when FACC changes.

use realfft::{RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftNum, FftPlanner};
use std::sync::Arc;

/// A float that has forward transforms.
pub trait Planned: FftNum {
    /// Of complex points.
    fn complex(points: usize) -> Arc<dyn Fft<Self>>;
    /// Of real samples.
    fn real(points: usize) -> Arc<dyn RealToComplex<Self>>;
}

macro_rules! planned {
    ($($float:ty),*) => {$(
        impl Planned for $float {
            #[inline(never)]
            fn complex(points: usize) -> Arc<dyn Fft<Self>> {
                FftPlanner::new().plan_fft_forward(points)
            }

            #[inline(never)]
            fn real(points: usize) -> Arc<dyn RealToComplex<Self>> {
                RealFftPlanner::new().plan_fft_forward(points)
            }
        }
    )*};
}

planned!(f32, f64);
