//! Reads the text of LLVM's IR, and adds reports of loads and stores to it.

mod instrument;
mod layout;
mod lex;
mod lower;
pub(crate) mod module;
pub(crate) mod opcodes;
mod types;

pub(crate) use instrument::instrument;
