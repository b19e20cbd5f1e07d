//! Writes C: an adapter for each plan, and the patches that let calls reach it.

mod adapter;
mod call;
mod code;
mod engine;
mod guard;
mod harness;
mod job;
mod patch;
mod patterns;
mod relative;
mod tables;
mod trial;

pub(crate) use adapter::adapter;
pub(crate) use harness::harness;
pub(crate) use patch::{accessor, opening, patch, prelude, thunk};
