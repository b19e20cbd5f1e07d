//! `facc-tuning.toml`: what `cargo facc tune` measured, as the build reads it.
//!
//! ```toml
//! version = 1
//! cpu = "AMD EPYC"
//!
//! [transforms.f32]
//! 127 = { method = "rader" }
//!
//! [end]
//! ```

mod entry;
mod feasible;
mod read;
mod write;

pub use feasible::feasible;

use crate::abi::{self, Cost, Role};
use crate::catalogue;
use crate::plan::Plan;
use crate::unit::{Precision, Unit};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::RangeBounds;

const VERSION: u64 = 1;

/// Nanoseconds for a point, by the bytes between the inputs of a butterfly.
pub type Strides = BTreeMap<usize, f32>;

/// The contents of a tuning file. The default is empty, and changes nothing in a build.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tuning {
    /// The processor on which the measurements were made.
    pub cpu: String,
    /// The measured times of codelets, by unit, role and radix.
    pub codelets: BTreeMap<(Unit, Role, u8), Strides>,
    /// The fastest way to compute each transform, by precision and complex points.
    pub transforms: BTreeMap<(Precision, usize), Transform>,
    /// For each library and function, the sizes at which the original beat its adapter, as the function counts them.
    pub originals: BTreeMap<(String, String), BTreeSet<usize>>,
}

/// What computes the transforms of one size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// FACC's own kernels.
    Native(Plan),
    /// One of [`Tuning::BACK_ENDS`].
    BackEnd(String),
}

/// What was measured for one size and precision.
#[derive(Clone, Debug, PartialEq)]
pub struct Transform {
    /// The winner.
    pub choice: Choice,
    /// Nanoseconds for a call, by the names of [`Tuning::RIVALS`]. The build does not use them.
    pub times: BTreeMap<String, f32>,
}

impl Tuning {
    /// The name of the file, which stands beside a package's `Cargo.toml`.
    pub const FILE: &str = "facc-tuning.toml";
    /// The back ends that may be chosen in place of a plan.
    pub const BACK_ENDS: [&str; 2] = ["rustfft", "fftw"];
    /// What is timed for a size: the default plan, the best plan, and the other back ends.
    pub const RIVALS: [&str; 4] = ["estimated", "tuned", "rustfft", "fftw"];
    /// Inputs that are at least this many bytes apart count as far.
    pub const FAR: usize = abi::FAR;

    /// Reads the text of a file.
    pub fn parse(text: &str) -> Result<Tuning, TuningError> {
        read::tuning(text.strip_prefix('\u{feff}').unwrap_or(text))
    }

    /// The winner for a complex transform. A real one of N samples runs as N/2 points.
    pub fn choice(&self, points: usize, precision: Precision) -> Option<&Choice> {
        self.transforms
            .get(&(precision, points))
            .map(|transform| &transform.choice)
    }

    /// Every winner, by precision and then by points.
    pub fn choices(&self) -> impl Iterator<Item = (usize, Precision, &Choice)> {
        self.transforms
            .iter()
            .map(|(&(precision, points), transform)| (points, precision, &transform.choice))
    }

    /// The codelets of a unit, with their measured costs where there are any.
    pub fn costs(&self, unit: Unit) -> Vec<Cost> {
        let mut costs = catalogue::costs(unit);
        for cost in &mut costs {
            if let Some(strides) = self.codelets.get(&(unit, cost.role, cost.radix)) {
                *cost = measured(*cost, strides);
            }
        }
        costs
    }

    /// The sizes at which a function is to run its original. They count samples if its transform is real.
    pub fn kept(&self, library: &str, function: &str) -> BTreeSet<usize> {
        self.originals
            .get(&(library.to_owned(), function.to_owned()))
            .cloned()
            .unwrap_or_default()
    }
}

/// A cost from measurements. A side that was not timed keeps its default proportion to the other.
fn measured(default: Cost, strides: &Strides) -> Cost {
    let near = mean(strides, ..Tuning::FAR);
    let far = mean(strides, Tuning::FAR..);
    let (near, far) = match (near, far) {
        (Some(near), Some(far)) => (near, far),
        (Some(near), None) => (near, near * default.far / default.near),
        (None, Some(far)) => (far * default.near / default.far, far),
        (None, None) => return default,
    };
    Cost {
        near,
        far,
        ..default
    }
}

/// The mean time of the strides in a range, if any was measured.
fn mean(strides: &Strides, range: impl RangeBounds<usize>) -> Option<f32> {
    let mut count = 0;
    let mut sum = 0.0;
    for (_, time) in strides.range(range) {
        count += 1;
        sum += time;
    }
    if count == 0 {
        None
    } else {
        Some(sum / count as f32)
    }
}

/// Why a text is no tuning file. It reads as the cause, and then a line of help.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TuningError {
    line: Option<usize>,
    cause: String,
    help: &'static str,
}

impl fmt::Display for TuningError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        write!(f, "{}\nhelp: {}", self.cause, self.help)
    }
}

impl std::error::Error for TuningError {}
