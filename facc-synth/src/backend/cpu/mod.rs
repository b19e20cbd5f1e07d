//! The back end that is software: FACC's kernels, rustfft or FFTW, whichever the runtime was built with.
//!
//! It has two models of cost. For a core with vectors, [`gains`] works in nanoseconds, and inference asks
//! it which sizes to admit. For a small core, [`Cpu`] makes offers in instructions.

mod dft;

use super::{Backend, Method, Offer, Task};
use crate::operator::Operator;
use crate::spec::{GridCosts, Interface};
use facc_core::target::Target;

pub(super) struct Cpu<'t> {
    pub target: &'t Target,
}

impl Backend for Cpu<'_> {
    fn offers(&self, task: Task) -> Result<Vec<Offer>, &'static str> {
        let instructions = match task.operator() {
            Operator::Dft(_) => dft::instructions(self.target, task.spec, task.points),
        };
        Ok(vec![Offer {
            method: Method::Software,
            instructions,
            error: 0.0,
            bytes: 0,
        }])
    }
}

/// The fewest instructions in which any code without vectors does the task's arithmetic.
pub(super) fn least_arithmetic(task: Task) -> f64 {
    match task.operator() {
        Operator::Dft(_) => dft::least_arithmetic(task.spec, task.points),
    }
}

/// Code with this many lanes counts as vector code. Compilers pair the parts of a complex number by themselves.
pub(crate) const VECTOR_LANES: u64 = 4;

/// What analysis and experiments found of one call of the original.
pub(crate) struct Workload<'a> {
    pub interface: &'a Interface,
    pub operator: &'a Operator,
    pub points: usize,
    /// How many basic blocks the call ran.
    pub steps: u64,
    /// The most samples that it adds in one instruction.
    pub lanes: u64,
    /// Whether it calls for sines each time, for want of a table.
    pub computes_roots: bool,
    /// Whether a guard would compare its plans or tables.
    pub compares_tables: bool,
    /// How many bytes of globals a guard would compare.
    pub guarded_bytes: usize,
}

/// Whether the least that the original can take is more than the most that an adapter does. The figures
/// are a model, which `make bench` checks at every admitted size.
pub(crate) fn gains(workload: &Workload) -> bool {
    let (original, adapter) = match workload.operator {
        Operator::Dft(transform) => dft::nanoseconds(workload, transform),
    };
    original >= adapter
}

/// For a call in two or three dimensions: what decides which other shapes gain.
pub(crate) fn grid_costs(workload: &Workload) -> GridCosts {
    match workload.operator {
        Operator::Dft(transform) => dft::grid_costs(workload, transform),
    }
}
