//! The program as every later stage sees it: its code, and the signatures of its functions.

pub(crate) mod library;
pub(crate) mod llvm;
mod members;
mod program;
mod region;
mod signature;
pub(crate) mod ssa;
mod unseen;

pub(crate) use llvm::instrument;
pub(crate) use llvm::module::link;
pub(crate) use program::*;
pub(crate) use region::{POISON, Region};
pub(crate) use signature::*;
pub(crate) use unseen::Unseen;
