//! The two precisions, as values and as types.

use facc_peers_planners::Planned;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    F32,
    F64,
}

impl Precision {
    pub const ALL: [Precision; 2] = [Precision::F32, Precision::F64];

    pub fn name(self) -> &'static str {
        self.pick("f32", "f64")
    }

    pub fn pick<T>(self, for_f32: T, for_f64: T) -> T {
        match self {
            Precision::F32 => for_f32,
            Precision::F64 => for_f64,
        }
    }
}

/// `f32` or `f64`.
pub trait Real: Planned + Default + Into<f64> {
    const PRECISION: Precision;
    /// Its place in an array that has an entry for each of `Precision::ALL`.
    const INDEX: usize = Self::PRECISION as usize;
    /// How far two correct transforms may be apart, relative to their L2 norm.
    const TOLERANCE: f64;

    fn nearest(value: f64) -> Self;
}

impl Real for f32 {
    const PRECISION: Precision = Precision::F32;
    const TOLERANCE: f64 = 2e-6;

    fn nearest(value: f64) -> f32 {
        value as f32
    }
}

impl Real for f64 {
    const PRECISION: Precision = Precision::F64;
    const TOLERANCE: f64 = 4e-15;

    fn nearest(value: f64) -> f64 {
        value
    }
}
