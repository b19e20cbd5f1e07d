//! Generates and plans FACC's own FFT kernels. It is a part of FACC, and has no stable interface.
//!
//! A *codelet* is a generated C function that does one pass of an FFT with a fixed radix. A [`Unit`] is the type of
//! vector that a codelet is written for, and a [`Plan`] says which codelets make up a transform.
//!
//! [`library`] writes the codelets that every runtime has, and [`special`] writes kernels for the sizes that one
//! library is known to use. Both describe their arithmetic as a graph, which the `expression` module turns into C.
//!
//! FACC's one thread pool, [`parallel`], lies here too, since the runtime's build script uses no other part of FACC.

#![warn(clippy::disallowed_methods)]

pub mod abi;
mod catalogue;
mod codelets;
pub mod compiler;
mod expression;
pub mod flags;
mod jobserver;
pub mod library;
pub mod parallel;
mod plan;
mod sets;
pub mod special;
mod text;
#[cfg(feature = "tuning")]
mod tuning;
mod unit;

pub use abi::{Cost, Recipe, Role};
pub use catalogue::costs;
pub use plan::{Passes, Plan, estimate};
#[cfg(feature = "tuning")]
pub use tuning::{Choice, Strides, Transform, Tuning, TuningError, feasible};
pub use unit::{Isa, Precision, Unit};
