//! Tests FACC on generated loops that sum products. See docs/promise.md.
//!
//! A *shape* is a function with many spellings, and a call of it. They are in the folder `shapes`. A seed gives a
//! [`Library`] of several functions, each one spelling of one shape. [`judge`] builds it with and without FACC, and
//! compares every bit that random calls leave in memory.

mod compile;
mod library;
mod mutate;
mod run;
mod shapes;
mod spell;
pub mod summary;
#[cfg(test)]
mod tests;

pub use compile::harness;
pub use library::Library;
pub use run::{Outcome, judge};
pub use shapes::Shapes;
