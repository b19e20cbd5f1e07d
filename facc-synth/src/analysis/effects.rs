//! The solver's question and its answer: [`Assumptions`] about the arguments of one entry point, and the [`Effects`]
//! that it can then have, through all its callees.

use super::known::{Known, Points};
use super::log::{Loaded, Log, SiteId};
use crate::ir::{FunctionId, GlobalId, MemberId};
use facc_core::reason::Reason;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// What the analysis may assume of an argument, or of a member of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Holds {
    /// Any number that is not a sample.
    Number,
    /// An integer of this value, or a null pointer.
    Exactly(i64),
    /// An integer that tells the call's number of points.
    Size(Known),
    /// A float that is neither 0 nor 1. It is followed like a sample, so that it can steer nothing.
    Gain,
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

/// A parameter of the entry point, or a member of a struct that one is or points to.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Input {
    pub holds: Holds,
    /// Whether a pointer may be null.
    pub optional: bool,
    /// If it is a member, the input that it is part of, and its bytes there.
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
    /// Any integer operation on a sample is an objection.
    #[default]
    Nothing,
    /// They may be widened and converted to floats.
    Converted,
    /// They may take part in arithmetic, have their sign tested, and be clamped near full scale.
    FixedPoint,
}

/// A transform that the entry point may call on a plan that it has made itself.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Watch {
    pub transform: FunctionId,
    /// The places among its parameters in the IR that may have the plan.
    pub parameters: Range<usize>,
    /// The functions whose loads from the plan are judged elsewhere: transforms and constructors.
    pub trusted: Vec<FunctionId>,
}

/// The numbers whose effect on branches and addresses is followed.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    pub inputs: BTreeSet<usize>,
    /// These count only in memory that outlives the call, and that is no input itself.
    pub members: BTreeSet<MemberId>,
    pub globals: BTreeSet<GlobalId>,
    /// The comparisons and switches whose results do not count as settings, since the experiments meet them all.
    pub tried_tests: BTreeSet<SiteId>,
}

/// What an analysis takes for granted. Its result holds only for calls of which all this is true.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Assumptions {
    /// Whether the analysis may stop at the first hazard.
    pub is_safe_or_nothing: bool,
    /// Whether the calls of interest are those that compute a transform, so that `Effects::on_error_paths` is wanted.
    pub is_transform: bool,
    /// The parameters, and then members.
    pub inputs: Vec<Input>,
    /// The parameters that are vectors of samples, and are passed by value.
    pub copied: BTreeSet<usize>,
    /// The `Holds::Rows` that lead to their rows through a table of planes.
    pub planes: BTreeSet<usize>,
    pub integers: Integers,
    /// The width of a fixed-point sample, in bytes.
    pub sample_bytes: u64,
    /// The functions whose addresses a plan or table may hold.
    pub code: BTreeSet<FunctionId>,
    /// The globals that are traced like plans.
    pub traced: BTreeSet<GlobalId>,
    /// The numbers of points that a `Holds::Size` may stand for. `None` means all that FACC supports.
    pub points: Option<Points>,
    /// Integer globals whose values are known, though they can change.
    pub values: BTreeMap<GlobalId, i64>,
    /// An input whose contents are followed to `Access::takes_marked`. It cannot be combined with `logs`.
    pub marked: Option<usize>,
    /// Whether callers have no pointer into a plan, so that no array of theirs is one that it points to.
    pub plans_are_sealed: bool,
    /// Set if the arrays of samples lie apart, but for these pairs of inputs, which may be the same.
    pub may_coincide: Option<Vec<(usize, usize)>>,
    /// Whether the calls leave no samples in their plans, though others may. Only a trace can show that.
    pub has_no_scratch: bool,
    /// Whether `Effects::log` is wanted.
    pub logs: bool,
    /// Set, together with `logs`, if `Log::untried` must cover caches: the globals that only transforms write.
    pub caches: Option<BTreeSet<GlobalId>>,
    /// Set, together with `logs`, if `Log::steering` is wanted. Settings are followed only if `caches` is set too.
    pub settings: Option<Settings>,
    /// Set, together with `logs`, if `Effects::own_plan_loads` is wanted.
    pub watch: Option<Watch>,
}

/// What the entry point may do with one input, and with the memory behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Access {
    /// If it is a member, whether the member itself is loaded.
    pub loaded: bool,
    /// If it is a member, whether the member itself is stored to.
    pub stored: bool,
    /// Whether the memory behind it is read.
    pub read: bool,
    /// Whether that memory is written. To free it counts as that too.
    pub written: bool,
    pub freed: bool,
    /// Whether something that is neither zero nor a sample is written there.
    pub filled: bool,
    /// Whether a pointer into it is returned.
    pub returned: bool,
    /// The width in bytes of the narrowest float that is loaded from there, or zero if none is.
    pub float_bytes: u64,
    /// The code takes its address for a multiple of this, or looks whether it is one.
    pub alignment: u64,
    /// Whether something that was computed from the marked input is written there.
    pub takes_marked: bool,
}

/// All that an entry point may do, provided that allocations succeed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effects {
    /// Why it must never be run.
    pub hazard: Option<Reason>,
    /// Whether the analysis was given up. There is a hazard then, and the other fields may miss effects.
    pub unfinished: bool,
    /// A measure of how long the analysis took.
    pub work: u64,
    /// Why it must not be replaced, even if it computes a DFT.
    pub objection: Option<Reason>,
    /// Whether all that speaks against it is that it tests samples for equality, as code does that skips zeros.
    pub only_matches_samples: bool,
    /// Whether it adds samples together, as every transform does.
    pub mixes: bool,
    /// Whether it does so in nested loops or a recursion, as a transform of any length does.
    pub mixes_deeply: bool,
    /// Whether it may multiply two samples, or add something else to one.
    pub maybe_nonlinear: bool,
    /// The bits of the widest float in which it may add samples.
    pub widest_sum: u64,
    /// The bits of the widest float in which it may keep a sample, in memory or across iterations of a loop.
    pub widest_kept: u64,
    /// Whether it asks if a sample is NaN, other than in a product of complex numbers.
    pub tests_nan: bool,
    /// Whether it asks if two of the caller's arrays are the same.
    pub compares_arrays: bool,
    /// The numbers of points at which a comparison of the size with a constant comes out otherwise than at one less.
    pub cuts: BTreeSet<usize>,
    /// The length in bytes of each block that it may hand to its caller.
    pub handed_bytes: Vec<Known>,
    /// Whether it may print and then go on, or do something else that a first-call check would repeat without seeing it.
    pub prints: bool,
    /// How it may report to its caller's own code: on a stream, to a handler or by `longjmp`.
    pub report: Option<Reason>,
    /// The globals that hold such streams and handlers.
    pub hooks: BTreeSet<GlobalId>,
    /// Whether it may return memory that `malloc` could not have given, or that it keeps a pointer to.
    pub returns_shared: bool,
    /// Whether it calls for sines, cosines or complex exponentials.
    pub trigonometry: bool,
    /// The most samples that it adds in one instruction.
    pub lanes: u64,
    /// Whether it hands a plan's memory to a library function that a trace does not see into.
    pub untraceable: bool,
    /// What it does with each input.
    pub inputs: Vec<Access>,
    /// The functions whose addresses it stores.
    pub code: BTreeSet<FunctionId>,
    /// Whether it stores the address of a global that can change.
    pub lends: bool,
    /// The globals, other than constant ones, whose memory it reads.
    pub reads: BTreeSet<GlobalId>,
    /// The globals whose memory it writes.
    pub writes: BTreeSet<GlobalId>,
    /// The globals that are left out of `reads` and `writes`, since no call that computes a transform uses them.
    pub on_error_paths: BTreeSet<GlobalId>,
    /// The functions of the sources that it calls, directly or not.
    pub calls: BTreeSet<FunctionId>,
    /// What it may load of the bytes that the watched transform writes in a plan of the entry point's own making.
    pub own_plan_loads: Vec<Loaded>,
    /// Empty unless `Assumptions::logs` is set.
    pub log: Log,
}
