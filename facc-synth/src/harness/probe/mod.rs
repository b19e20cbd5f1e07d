//! Runs the user's C in another process, where it can hang, crash or exit without harm.
//!
//! `process` talks to one running server, and `protocol` is what they say. A front end builds the server.

mod kernel;
mod library;
mod process;
mod protocol;
mod trace;

pub(crate) use library::{Launch, Library};
pub(crate) use process::Probe;
pub(crate) use protocol::{
    Address, Base, Buffer, Call, Entry, Observation, Peek, Peeked, Poke, Reply, Value,
};
pub(crate) use trace::Run;
