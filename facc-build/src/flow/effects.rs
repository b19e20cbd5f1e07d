//! What one entry point can do, through all its callees.

use super::ir::{FunctionId, GlobalId};
use crate::reason::Reason;
use std::collections::BTreeSet;

/// What the analysis may assume of an argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Input {
    Number,
    /// A pointer to samples. Never null.
    Samples,
    /// A pointer to anything else. Never null.
    Object,
    Null,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Access {
    pub read: bool,
    pub written: bool,
    pub freed: bool,
}

/// All of this assumes that allocations succeed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effects {
    /// Why it must never be run.
    pub hazard: Option<Reason>,
    /// Why it must not be replaced, even if it computes a DFT.
    pub objection: Option<Reason>,
    /// Whether it adds samples together, as every transform does.
    pub mixes: bool,
    /// Whether it may multiply two samples, or add something else to one.
    pub maybe_nonlinear: bool,
    /// Whether it may print and then go on.
    pub prints: bool,
    /// Whether it may return memory that `malloc` could not have given, or that it keeps a pointer to.
    pub returns_shared: bool,
    /// For each parameter, what happens to the memory behind it.
    pub parameters: Vec<Access>,
    /// The globals, other than constant ones, whose memory it reads or writes.
    pub reads: BTreeSet<GlobalId>,
    pub writes: BTreeSet<GlobalId>,
    pub calls: BTreeSet<FunctionId>,
}
