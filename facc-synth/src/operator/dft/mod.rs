//! The discrete Fourier transform, with the conventions in which libraries differ.

mod columns;
mod low_overlap;
mod packing;
mod reference;
mod relative;
mod relative_reference;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use packing::{Bins, MOST_RUNS, Packing, Run};
pub(crate) use reference::{apply, apply_back, conjugate, error, expected, last_bits, real_bins};
pub(crate) use relative::{Kind, Relative, Window};
pub(crate) use relative_reference::{Spectrum, turned, weighed};

use std::collections::BTreeMap;

/// The order in which samples or bins lie in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Order {
    Natural,
    BitReversed,
    /// Any other, measured at each size and kept in [`Transform::lists`]. At most one side has it.
    Listed,
    /// The real parts (0) or the imaginary parts (1) are bit-reversed, and the others are in natural order. Code for
    /// real samples takes its input so, when it does not trouble to move imaginary parts that are all zero.
    PartReversed(usize),
}

/// `factor * total^(half_powers / 2)`, where the total is the number of samples in each bin.
///
/// An inverse that divides by the length has `half_powers` of -2, and a unitary transform -1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale {
    pub factor: f64,
    pub half_powers: i32,
}

impl Scale {
    pub const ONE: Scale = Scale {
        factor: 1.0,
        half_powers: 0,
    };

    pub fn at(self, total: usize) -> f64 {
        let total = total as f64;
        self.factor * total.sqrt().powi(self.half_powers % 2) * total.powi(self.half_powers / 2)
    }
}

/// How loud a fixed-point original's input and output may be before it overflows, as fractions of full
/// scale. The runtime knows it as `facc_headroom`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Headroom {
    pub input: f64,
    pub output: f64,
}

impl Headroom {
    /// What experiments assume until the real one is measured.
    const CAUTIOUS: Headroom = Headroom {
        input: 0.12,
        output: 0.12,
    };
}

/// `output[k] = scale * sum over t of input[t] * exp(sign * 2 pi i k t / n)`
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Transform {
    pub sign: i32,
    pub scale: Scale,
    /// Whether the output is the conjugate of that sum.
    pub conjugated: bool,
    pub input: Order,
    pub output: Order,
    /// By size: for a listed input the place of each sample, and for a listed output the bin in each place.
    pub lists: BTreeMap<usize, Vec<u16>>,
    /// Set for a real transform, which goes to its spectrum if the sign is negative, and otherwise back.
    pub packing: Option<Packing>,
    /// Set for fixed point, once it is measured.
    pub headroom: Option<Headroom>,
    /// Set if it is not simply a DFT, but for example a DCT or a windowed DFT.
    pub relative: Option<Relative>,
}

impl Transform {
    /// The unscaled complex DFT in natural order.
    pub fn plain(sign: i32) -> Transform {
        Transform {
            sign,
            scale: Scale::ONE,
            conjugated: false,
            input: Order::Natural,
            output: Order::Natural,
            lists: BTreeMap::new(),
            packing: None,
            headroom: None,
            relative: None,
        }
    }

    pub fn kind(&self) -> Kind {
        match &self.relative {
            Some(relative) => relative.kind,
            None => Kind::Dft,
        }
    }

    pub fn window(&self) -> Option<&Window> {
        self.relative.as_ref()?.window.as_ref()
    }

    /// Whether the input or the output has this order.
    pub fn has_order(&self, order: Order) -> bool {
        self.input == order || self.output == order
    }

    /// Whether the two parts of its input are in different orders.
    pub fn has_reversed_part(&self) -> bool {
        matches!(self.input, Order::PartReversed(_))
    }

    /// The loudest noise that the guard is sure to admit, by its test of the input or of the output.
    pub(super) fn safe_level(&self, total: usize) -> f64 {
        let headroom = self.headroom.unwrap_or(Headroom::CAUTIOUS);
        let scale = self.scale.at(total).abs();
        let total = total as f64;

        let by_input = headroom.input / 1.5 / (scale * total).max(1.0);
        let by_output = headroom.output / 8.0 / total.sqrt() / scale.max(1.0);
        by_input.max(by_output)
    }

    /// Some real transforms leave out the imaginary parts that are always zero.
    pub(super) fn unwritten(&self, length: usize) -> Vec<usize> {
        let mut indices = Vec::new();
        if let Some(packing) = &self.packing {
            for run in &packing.skipped {
                indices.push(packing.start(run, length));
            }
        }
        indices
    }
}
