//! The two precisions.

use facc_peers_planners::Planned;

pub trait Real: Planned + Default + Into<f64> {
    /// Its place in every array that has one entry for each precision.
    const INDEX: usize;
    /// How far two correct transforms may be apart, relative to their L2 norm.
    const TOLERANCE: f64;

    fn nearest(value: f64) -> Self;
}

pub const PRECISIONS: [&str; 2] = ["f32", "f64"];

impl Real for f32 {
    const INDEX: usize = 0;
    const TOLERANCE: f64 = 2e-6;

    fn nearest(value: f64) -> f32 {
        value as f32
    }
}

impl Real for f64 {
    const INDEX: usize = 1;
    const TOLERANCE: f64 = 4e-15;

    fn nearest(value: f64) -> f64 {
        value
    }
}
