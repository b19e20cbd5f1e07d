//! Finds numerical kernels in a library, and writes, compiles and verifies an adapter for each.
//!
//! This crate is not a public interface. Use [`facc-build`](https://docs.rs/facc-build).

#![warn(clippy::disallowed_methods)]

mod analysis;
mod backend;
mod cache;
mod describe;
mod driver;
mod frontend;
mod harness;
mod infer;
mod ir;
mod operator;
mod profile;
mod spec;
mod verify;

pub use driver::synthesise;
