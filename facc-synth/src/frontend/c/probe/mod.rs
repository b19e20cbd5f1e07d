//! Builds the *probe*: a server that runs experiments in its own process, and the user's C as libraries for it to load.
//!
//! `platform` decides where that runs, `server` builds the server from the C in `c/`, `library` compiles the user's
//! code, and `link` links it, with a `dispatch` function as the only way in.

mod dispatch;
mod flags;
mod library;
mod link;
mod platform;
mod server;

pub(crate) use dispatch::Export;
pub(crate) use platform::Platform;
pub(crate) use server::Server;

use std::path::Path;

const SANITIZER: &str = "-fsanitize=address";

fn write(path: &Path, contents: &str) -> Result<(), String> {
    facc_core::error::write(path, contents).map_err(|error| error.to_string())
}
