//! Writes an adapter's C: the guard, the kernels, and the functions that the program's loop calls.
//!
//! The kernels are in a header, which the adapter includes once for each width of vectors. They use GNU C's vector types
//! and the runtime's `facc_lanes.h`, so one text serves every processor.

mod across;
mod adapter;
mod ahead;
mod along;
mod code;
mod scalar;
mod vector;

pub use adapter::{Adapter, Fused, Names, adapter};
pub use ahead::{state_words, tables_of_site};
pub use scalar::quick_test;
