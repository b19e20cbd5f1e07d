//! What FACC's build crates share: the user's settings, the toolchain, targets, the report and the stored formats.
//!
//! Imports point one way. Each group uses only those above it:
//!
//! 1. [`text`], [`digest`], [`parallel`], [`failure`] and [`error`] are plumbing.
//! 2. [`hint`], [`config`], [`mod@env`] and [`cargo`] hold what the user and Cargo say.
//! 3. [`toolchain`], [`originals`], [`preprocess`] and [`patch`] compile, read and copy the user's C.
//! 4. [`target`] describes the back ends, and [`request`] gathers all that synthesis needs.
//! 5. [`reason`], [`report`], [`routes`] and [`product`] are what synthesis gives back.
//! 6. [`kernels`], [`device`] and [`frozen`] serve both synthesis and a build from frozen adapters.
//!
//! This crate is not a public interface. Use [`facc-build`](https://docs.rs/facc-build).

#![warn(clippy::disallowed_methods)]
// Items are public only so that the sibling crates can use them.
#![allow(missing_docs)]

pub mod arithmetic;
pub mod cargo;
pub mod config;
pub mod device;
pub mod digest;
pub mod env;
pub mod error;
pub mod failure;
pub mod frozen;
pub mod hint;
mod json;
pub mod kernels;
pub mod originals;
#[cfg(feature = "synthesis")]
mod os_text;
pub mod patch;
pub mod preprocess;
pub mod product;
pub mod reason;
pub mod report;
pub mod request;
pub mod routes;
pub mod scratch;
pub mod target;
pub mod text;
pub mod toolchain;

pub use facc_kernels::parallel;
