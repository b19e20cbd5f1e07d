//! Reads the text of LLVM's IR, and adds to it: reports of loads and stores (`instrument`), and `stops`.
//!
//! `lex` splits a line into tokens, and `types` and `layout` give sizes and offsets. `unit` finds the functions and
//! globals of one file, `link` resolves their names across files, and `lower` turns each function's text into a `Body`.
//!
//! The reader refuses what it does not know: an unknown word makes its instruction `Kind::Opaque`, and no function
//! that can reach one is run or replaced. So a new clang can cost a replacement, but cannot make one wrong.

mod debug_info;
mod floats;
mod instrument;
mod layout;
mod lex;
mod link;
mod lower;
pub(crate) mod opcodes;
mod source_map;
mod stops;
mod types;
mod unit;

pub(crate) use instrument::instrument;
pub(crate) use lex::unquote;
pub(crate) use link::{link, link_as_written};
pub(crate) use source_map::read as source_map;
pub(crate) use stops::{imports, mentions, with_stops};

#[cfg(test)]
pub(crate) mod tests;
