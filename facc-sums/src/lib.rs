//! Turns a nest of loops that sums products into C that computes several outputs at once, each in its own order.
//!
//! This crate is not a public interface. Use [`facc-build`](https://docs.rs/facc-build). It knows no source language: a front
//! end runs the loops on symbols, and hands over what one iteration does.
//!
//! | Module | Job |
//! |---|---|
//! | [`expression`] | Values as a graph: exact arithmetic for samples, and polynomials for indices. |
//! | [`loops`] | From one iteration of a loop to the effect of all of them. |
//! | [`plan`] | Which outputs share a vector, and what the guard must check. |
//! | [`mod@print`] | The adapter's C. |
//! | [`cases`] | Inputs that the guard accepts, for tests with the real compiler. |

#![warn(clippy::disallowed_methods)]
#![allow(missing_docs, reason = "it is public only to FACC's other crates")]

pub mod cases;
pub mod expression;
pub mod loops;
pub mod plan;
pub mod print;

/// Why a loop stays as it is. The text goes on from "kept, because".
pub type Refusal = &'static str;

/// The refusal that leave to reorder sums takes away.
pub const LONE_SUM: Refusal = "it is a lone sum, which could gain only in another order";
