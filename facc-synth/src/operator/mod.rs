//! The mathematics that a function can be found to compute, as plain data.
//!
//! An [`Operator`] says nothing of C, of memory or of back ends. Stages that treat all operators alike
//! go through its methods. What a stage knows of one operator lies in a module named after it, such as
//! `infer::dft`.

pub(crate) mod dft;
pub(crate) mod samples;
mod size;

pub(crate) use size::{Dimension, Extent, Refill, Shape, SizeExpr};

use facc_core::reason::Reason;
use samples::Samples;

/// The relative error at which a result stops being rounding. Tables of five digits give 2.5e-5, and the
/// nearest known impostors 8e-4.
pub(crate) const ROUNDING: f64 = 1e-4;

/// What one setting of a function's flags computes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operator {
    /// A discrete Fourier transform, or a relative such as a DCT.
    Dft(dft::Transform),
}

/// Does the heavy arithmetic of reference results. A build script is not optimised, so the harness has
/// compiled C do it.
pub(crate) trait Oracle {
    /// The unscaled DFT of each of `rows` rows of interleaved complex samples, and if `across`, of each
    /// column too. All of it is NaN if a sample is not finite.
    fn dft(
        &mut self,
        samples: &[f64],
        sign: i32,
        rows: usize,
        across: bool,
    ) -> Result<Samples, Reason>;
}

impl Operator {
    /// The operator whose results have the other sign.
    pub fn negated(&self) -> Operator {
        let mut negated = self.clone();
        match &mut negated {
            Operator::Dft(transform) => transform.scale.factor *= -1.0,
        }
        negated
    }

    /// The true result for `input`.
    pub fn expected(
        &self,
        oracle: &mut dyn Oracle,
        input: &[f64],
        extent: Extent,
    ) -> Result<Samples, Reason> {
        match self {
            Operator::Dft(transform) => dft::expected(oracle, transform, input, extent),
        }
    }

    /// How far `got` is from the true result for `input`, relative to the level of that result.
    pub fn error(
        &self,
        oracle: &mut dyn Oracle,
        input: &[f64],
        got: &[f64],
        extent: Extent,
    ) -> Result<f64, Reason> {
        match self {
            Operator::Dft(transform) => dft::error(oracle, transform, input, got, extent),
        }
    }

    /// For fixed point: the largest difference between `got` and the true result, and the largest that
    /// rounding can explain.
    pub fn last_bits(
        &self,
        oracle: &mut dyn Oracle,
        input: &[f64],
        got: &[f64],
        extent: Extent,
    ) -> Result<(f64, f64), Reason> {
        match self {
            Operator::Dft(transform) => dft::last_bits(oracle, transform, input, got, extent),
        }
    }

    /// Whether it has weights that follow no law, such as a window.
    pub fn has_measured_weights(&self) -> bool {
        match self {
            Operator::Dft(transform) => transform.window().is_some(),
        }
    }

    /// For fixed point: a level of noise that does not overflow, as a fraction of full scale.
    pub fn safe_level(&self, extent: Extent) -> f64 {
        match self {
            Operator::Dft(transform) => transform.safe_level(extent.total()),
        }
    }

    /// The indices of the numbers in each row of the output that a call does not write at all.
    pub fn unwritten(&self, length: usize) -> Vec<usize> {
        match self {
            Operator::Dft(transform) => transform.unwritten(length),
        }
    }
}
