//! Tests FACC on generated libraries with their callers. See docs/promise.md.
//!
//! A seed gives a [`recipe::Recipe`], from which [`generate`] writes the sources. [`judge`] links the caller with the
//! plain library and with FACC's, runs both, and compares what they recorded.

mod compare;
mod compile;
mod dice;
mod environment;
pub mod generate;
pub mod habit;
pub mod judge;
pub mod loops;
pub mod recipe;
mod record;
pub mod summary;
pub mod trap;

pub use environment::environment;
