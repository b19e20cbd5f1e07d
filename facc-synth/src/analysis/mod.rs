//! The static layer: what a function can do, read from clang's LLVM IR without running it.
//!
//! `lex`, `types` and `lower` turn the text into the graph of `ir`, and `ssa` puts local variables in
//! registers. `solve` follows values from one entry point through all its callees; `effects` is what it
//! learns, and `log` what it saw done to lasting memory, in which `exposure` finds the loads of old values.
//! `uses` answers questions about the whole program, `ranges` about its integers, `arguments` about those of
//! a constructor, and `provenance` about its results. `host` relates a region to the function around it.
//! `unseen` allows for code that clang does not see, and `instrument` prepares a unit for tracing.

mod arguments;
pub(crate) mod candidates;
mod effects;
mod exposure;
mod host;
mod known;
mod log;
mod memory;
mod provenance;
mod ranges;
pub(crate) mod rank;
mod solve;
pub(crate) mod sources;
mod unseen;
mod uses;

pub(crate) use arguments::fate;
pub(crate) use effects::{Assumptions, Effects, Holds, Input, Integers};
pub(crate) use exposure::{Exposure, MOST_CELLS, exposure};
pub(crate) use host::{
    Confirmed, Leftover, Objection, Owner, PlanScratch, confirm, intruder, marks,
};
pub(crate) use known::Known;
pub(crate) use log::{Area, Cell, Loaded, Log, SiteId, Stored, Use, Via, origin};
pub(crate) use provenance::hands_other_memory;
pub(crate) use ranges::only_values;
pub(crate) use solve::analyse;
pub(crate) use unseen::allow_for;
pub(crate) use uses::Uses;

#[cfg(test)]
mod tests;
