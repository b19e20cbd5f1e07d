//! Runs the user's C in another process, where it can hang, crash or exit without harm.
//!
//! `process` talks to a running server, `call` is what it is asked, and `protocol` how that is encoded.
//! A front end builds the server.

mod call;
mod kernel;
mod library;
mod process;
mod protocol;
mod trace;

pub(crate) use call::{
    Address, Base, Buffer, Call, Entry, Observation, Peek, Peeked, Poke, Reply, Value,
};
pub(crate) use library::{Launch, Library};
pub(crate) use process::Probe;
pub(crate) use trace::Run;
