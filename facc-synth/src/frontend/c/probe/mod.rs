//! Builds the server that runs experiments, and the user's C as libraries for it to load.

mod compile;
mod flags;
mod stage;

pub(crate) use compile::{Export, Server};
pub(crate) use stage::Stage;
