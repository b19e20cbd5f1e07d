//! Generates and plans FACC's own FFT kernels. It is a part of FACC, and has no stable interface.

#![warn(clippy::disallowed_methods)]

mod catalogue;
mod codelets;
pub mod compiler;
mod expression;
pub mod flags;
pub mod library;
mod plan;
pub mod special;
#[cfg(feature = "tuning")]
mod tuning;
mod unit;

pub use catalogue::{Cost, Role, costs};
pub use plan::{Passes, Plan, Recipe, estimate};
#[cfg(feature = "tuning")]
pub use tuning::{Choice, Strides, Transform, Tuning, TuningError, feasible};
pub use unit::{Isa, Precision, Unit};
