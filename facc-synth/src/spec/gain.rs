//! The values of an [`Argument::Gain`](super::Argument::Gain) that experiments use.
//!
//! None is a power of two, and no `float` holds one exactly, so that any rounding of a gain shows.

/// Experiments take these in turn. The first-call check takes the first.
pub(crate) const USUAL: [f64; 3] = [0.37, -2.9, 0.0113];

/// These lie near the ends of the range that `facc_is_gain` of the runtime admits, which is 2^-32 to 2^32.
pub(crate) const FAINTEST: f64 = 2.4e-10;
pub(crate) const STRONGEST: f64 = 4.2e9 + 0.1;

/// Values outside that range.
pub(crate) const REFUSED: [f64; 4] = [2e-10, -5e9, f64::INFINITY, f64::NAN];
