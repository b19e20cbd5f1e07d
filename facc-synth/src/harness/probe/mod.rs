//! Runs the user's C in another process, where it can hang, crash or exit without harm.
//!
//! `stage` says where, `compile` builds a server and the libraries that it loads, `process` talks to one running
//! server, and `protocol` is what they say. Nothing here knows what an FFT is, except that the
//! server can compute a reference DFT and ask for rustfft.

mod compile;
mod flags;
mod kernel;
mod process;
mod protocol;
mod stage;
mod trace;

pub(crate) use compile::{Export, Library, Server};
pub(crate) use process::Probe;
pub(crate) use protocol::{Address, Base, Buffer, Call, Entry, Observation, Peek, Peeked, Poke, Value};
pub(crate) use stage::Stage;
pub(crate) use trace::Run;
