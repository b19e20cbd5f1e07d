//! Decides what runs each size of a function: the target's engine, FACC's software, or the original.
//!
//! Each [`Backend`] makes offers for a [`Task`], and [`select`] takes the cheapest that is accurate enough
//! and fits in memory. Costs come from models and never from a clock, so that the same sources give the
//! same adapter.

pub(crate) mod cpu;
mod device;
pub(crate) mod layout;
mod original;
pub(crate) mod plan;
mod select;
mod symbols;
#[cfg(test)]
mod tests;

pub(crate) use device::{Arithmetic, EngineCall, level};
pub(crate) use select::Share;

use crate::operator::Operator;
use crate::spec::Spec;

/// One mode of a function at one size.
#[derive(Clone, Copy)]
struct Task<'s> {
    spec: &'s Spec,
    mode: usize,
    points: usize,
}

impl Task<'_> {
    fn operator(&self) -> &Operator {
        &self.spec.modes[self.mode].operator
    }
}

/// How a back end would do a task.
#[derive(Clone, Debug)]
enum Method {
    /// With the runtime's kernels, which plan for themselves at run time.
    Software,
    Engine(EngineCall),
}

/// What a back end would need for a task.
#[derive(Clone, Debug)]
struct Offer {
    method: Method,
    /// The time, in instructions of the target's core.
    instructions: f64,
    /// The relative error that it adds to the rounding of the samples' own type.
    error: f64,
    /// The working memory that must be set aside when the program is built.
    bytes: usize,
}

/// Something that can run an operator in place of the original.
trait Backend {
    /// Each way in which it can do the task, or why it can do no size of this spec.
    fn offers(&self, task: Task) -> Result<Vec<Offer>, &'static str>;
}
