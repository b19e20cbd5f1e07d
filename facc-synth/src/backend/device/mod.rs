//! The back end that is an engine: hardware with a few fixed calls, known from the target's description.

mod dft;

use super::{Backend, Offer, Task};
use crate::operator::Operator;
use facc_core::target::{Call, Description};

/// What the adapter computes in around the engine's call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Arithmetic {
    F32,
    F64,
    /// Integers go in as they are.
    Integer,
}

/// How the engine does one mode at one size.
#[derive(Clone, Debug)]
pub(crate) struct EngineCall {
    /// Among the spec's modes.
    pub mode: usize,
    /// Among the description's calls.
    pub call: usize,
    pub points: usize,
    pub arithmetic: Arithmetic,
    /// Whether the engine's call has the other sign.
    pub turns: bool,
    /// The engine's length is the size, halved so many times. The adapter does the remaining passes.
    pub halvings: u32,
    /// What the engine's result must be multiplied by. For integers it is a power of two, by which the
    /// input is shifted.
    pub gain: f64,
    /// For fixed point, the largest sample that overflows neither the engine nor the original.
    pub limit: Option<u32>,
    /// Whether a hint vouches that no sample is larger, so that the adapter need not look.
    pub is_promised: bool,
    /// The working memory that it needs.
    pub bytes: usize,
}

pub(super) struct Device<'t> {
    pub description: &'t Description,
    /// How many bits at the top of each sample a hint says are unused.
    pub headroom: Option<u32>,
    /// Whether integers may go in as they are. They may not once verification has found the engine's last
    /// bits worse than the original's.
    pub takes_integers: bool,
}

impl Backend for Device<'_> {
    fn offers(&self, task: Task) -> Result<Vec<Offer>, &'static str> {
        match task.operator() {
            Operator::Dft(transform) => dft::offers(self, task, transform),
        }
    }
}

/// What the largest float is scaled to for an integer engine: two bits short of its range, and no more than
/// a float holds.
pub(crate) fn level(call: &Call) -> f64 {
    2f64.powi(call.bits.min(27) as i32 - 2)
}
