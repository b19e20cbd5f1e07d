//! Writes C: an adapter for each plan, and the patches that let calls reach it.
//!
//! An adapter is one file. For each spec it has the functions below, and one entry point tries the
//! specs in turn. `tests/expected/` has many examples.
//!
//! | In C | Does | Written by |
//! |---|---|---|
//! | the entry point | runs the original unless a spec takes the call | `entry` |
//! | `facc_take` | looks at the flags and the size, inline | `call` |
//! | `facc_fast` | checks all else, and runs the job | `call` |
//! | `facc_mode`, `facc_verified` and others | tell whether a call is like those that were verified | `guard` |
//! | `facc_try` | compares a new size with the original at its first call | `trial` |
//! | `facc_job` | describes the call to the runtime | the operator's folder, such as `dft` |
//!
//! Only `dispatch` knows which operators there are.

mod adapter;
mod call;
mod dft;
mod dispatch;
mod emitter;
mod entry;
mod guard;
mod harness;
mod job;
mod layout;
mod patch;
mod syntax;
#[cfg(test)]
pub(crate) mod tests;
mod trial;
mod vector;

pub(crate) use adapter::adapter;
pub(crate) use entry::stand_in;
pub(crate) use harness::harness;
pub(crate) use patch::{accessor, name_conditions, opening, patch, prelude, thunk};
