//! `facc-tuning.toml`: what `cargo facc tune` measured, as the build reads it.

mod feasible;
mod read;
mod write;

pub use feasible::feasible;

use crate::catalogue::{self, Cost, Role};
use crate::plan::Plan;
use crate::unit::{Precision, Unit};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

const VERSION: u64 = 1;
/// In the order of their values.
const ROLES: [(Role, &str); 4] = [
    (Role::First, "first"),
    (Role::Middle, "middle"),
    (Role::Last, "last"),
    (Role::Whole, "whole"),
];

/// Nanoseconds for a point, by the bytes between the inputs of a butterfly.
pub type Strides = BTreeMap<usize, f32>;

/// The contents of a tuning file. The default is empty, and changes nothing in a build.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tuning {
    /// The processor on which it was made.
    pub cpu: String,
    /// The codelet database, by unit, role and radix.
    pub codelets: BTreeMap<(Unit, Role, u8), Strides>,
    /// The transform database, by precision and complex points.
    pub transforms: BTreeMap<(Precision, usize), Transform>,
    /// By library and function: the sizes, as the function counts them, at which it beat its adapter.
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

/// An entry of the transform database.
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
    /// Inputs that are at least this many bytes apart are far: `FACC_FAR`.
    pub const FAR: usize = 4096;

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
        let measured = |cost: Cost| {
            let Some(strides) = self.codelets.get(&(unit, cost.role, cost.radix)) else {
                return cost;
            };
            // A side that was not timed keeps its default proportion to the other.
            let (near, far) = match (
                mean(strides.range(..Self::FAR)),
                mean(strides.range(Self::FAR..)),
            ) {
                (Some(near), Some(far)) => (near, far),
                (Some(near), None) => (near, near * cost.far / cost.near),
                (None, Some(far)) => (far * cost.near / cost.far, far),
                (None, None) => return cost,
            };
            Cost { near, far, ..cost }
        };
        catalogue::costs(unit).into_iter().map(measured).collect()
    }

    /// The sizes at which a function is to run its original. They count samples if its transform is real.
    pub fn kept(&self, library: &str, function: &str) -> BTreeSet<usize> {
        self.originals
            .get(&(library.to_owned(), function.to_owned()))
            .cloned()
            .unwrap_or_default()
    }
}

fn mean<'a>(times: impl Iterator<Item = (&'a usize, &'a f32)>) -> Option<f32> {
    let (count, sum) = times.fold((0, 0.0), |(count, sum), (_, time)| (count + 1, sum + time));
    (count > 0).then(|| sum / count as f32)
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
