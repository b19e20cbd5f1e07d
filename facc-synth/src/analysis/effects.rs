//! What one entry point can do, through all its callees.

use super::known::{Known, Points};
use super::log::Log;
use crate::ir::{FunctionId, GlobalId};
use facc_core::reason::Reason;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// What the analysis may assume of an argument, or of a member of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Holds {
    Number,
    /// An integer of this value, or a null pointer.
    Exactly(i64),
    /// An integer that tells the call's number of points.
    Size(Known),
    /// A pointer to samples.
    Samples,
    /// A pointer to the end of what the input before it points to.
    End,
    /// A pointer to pointers to samples.
    Rows,
    /// A pointer to a plan, a table or a struct, which may lead to more memory.
    Object,
    /// A pointer to where the function leaves what it allocates.
    Outlet,
    /// A member that is itself an array of samples.
    Inline,
    /// A struct of this many bytes, by value.
    Struct(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Input {
    pub holds: Holds,
    /// Whether a pointer may be null.
    pub optional: bool,
    /// For a member: the input that it is part of, and its bytes there.
    pub within: Option<(usize, Range<u64>)>,
}

impl From<Holds> for Input {
    fn from(holds: Holds) -> Input {
        Input {
            holds,
            optional: false,
            within: None,
        }
    }
}

/// What may be done with samples as integers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Integers {
    #[default]
    Nothing,
    /// They may be widened and converted to floats.
    Converted,
    /// Arithmetic, tests of their sign, and clamps near full scale.
    FixedPoint,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Assumptions {
    /// Whether nothing else is of interest once a hazard is found.
    pub is_safe_or_nothing: bool,
    /// The parameters, and then members.
    pub inputs: Vec<Input>,
    pub integers: Integers,
    /// The width of a fixed-point sample.
    pub sample_bytes: u64,
    /// The functions whose addresses an object may hold.
    pub code: BTreeSet<FunctionId>,
    /// Globals that are traced like objects.
    pub traced: BTreeSet<GlobalId>,
    /// What a `Holds::Size` may stand for.
    pub points: Option<Points>,
    /// Integer globals whose values are known, though they can change.
    pub values: BTreeMap<GlobalId, i64>,
    /// An input whose contents are followed to `Access::takes_marked`. Not for a logged analysis.
    pub marked: Option<usize>,
    /// Whether callers have no pointer into a plan, so that no array of theirs is one that it points to.
    pub plans_are_sealed: bool,
    /// Whether `Effects::log` is wanted.
    pub logs: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Access {
    /// For a member: whether it is itself loaded, and whether it is stored to.
    pub loaded: bool,
    pub stored: bool,
    /// What happens to the memory behind it.
    pub read: bool,
    pub written: bool,
    pub freed: bool,
    /// Whether something that is neither zero nor a sample is written there.
    pub filled: bool,
    /// Whether a pointer into it is returned.
    pub returned: bool,
    /// The width of the floats that are read or written there, in bytes, if one was seen.
    pub float_bytes: u64,
    /// The code takes its address for a multiple of this, or looks whether it is one.
    pub alignment: u64,
    /// Whether something that was computed from the marked input is written there.
    pub takes_marked: bool,
}

/// All of this assumes that allocations succeed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effects {
    /// Why it must never be run.
    pub hazard: Option<Reason>,
    /// Whether the analysis was given up. There is a hazard then, and the rest may be too little.
    pub unfinished: bool,
    /// A measure of how long the analysis took.
    pub work: u64,
    /// Why it must not be replaced, even if it computes a DFT.
    pub objection: Option<Reason>,
    /// Whether it adds samples together, as every transform does.
    pub mixes: bool,
    /// Whether it does so in nested loops or a recursion, as a transform of any length does.
    pub mixes_deeply: bool,
    /// Whether it may multiply two samples, or add something else to one.
    pub maybe_nonlinear: bool,
    /// The bits of the widest float in which it may add samples.
    pub widest_sum: u64,
    /// The same for those in which it may keep a sample, in memory or from one turn of a loop to the next.
    pub widest_kept: u64,
    /// Whether it asks if a sample is NaN, other than in a product of complex numbers.
    pub tests_nan: bool,
    /// Whether it asks if two of the caller's arrays are the same.
    pub compares_arrays: bool,
    /// The numbers of points at which a comparison of the size with a constant comes out otherwise than at one less.
    pub cuts: BTreeSet<usize>,
    /// The length in bytes of each block that it may hand to its caller.
    pub handed_bytes: Vec<Known>,
    /// Whether it may print and then go on.
    pub prints: bool,
    /// Whether it may return memory that `malloc` could not have given, or that it keeps a pointer to.
    pub returns_shared: bool,
    /// Whether it calls for sines, cosines or complex exponentials.
    pub trigonometry: bool,
    /// Whether it adds samples four or more at a time.
    pub vectorised: bool,
    /// Whether it hands an object's memory to a library function that a trace does not see into.
    pub untraceable: bool,
    /// For each input.
    pub inputs: Vec<Access>,
    /// The functions whose addresses it stores.
    pub code: BTreeSet<FunctionId>,
    /// Whether it stores the address of a global that can change.
    pub lends: bool,
    /// The globals, other than constant ones, whose memory it reads or writes.
    pub reads: BTreeSet<GlobalId>,
    pub writes: BTreeSet<GlobalId>,
    pub calls: BTreeSet<FunctionId>,
    pub log: Log,
}
