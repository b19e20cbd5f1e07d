//! Why a function is kept, and what would unlock it.
//!
//! A reason is shown as a sentence about the function, after the word "because". `tests/wording.rs` has an example of each.

use crate::hint::Hint;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A line of the user's sources.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
}

/// A use of a sample that a linear transform would not make.
#[derive(Clone, Debug, PartialEq)]
pub enum SampleUse {
    Branch,
    Index,
    Divisor,
    Bits,
    /// It becomes a part of what is returned, or of a number in a struct.
    Result,
    /// Two fixed-point samples are multiplied, or mask each other.
    Gate,
    Call(String),
}

/// How a call can go wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failure {
    Hangs,
    /// A signal, or an access outside its buffers.
    Crashes,
    Exits,
    /// It leaves by `longjmp`.
    Jumps,
    EatsMemory,
    Prints,
    SetsErrno,
    /// It returns something else than at the other sizes.
    Returns,
    LeavesRoom,
    /// It changes memory that is not its output.
    Strays,
    /// It is right, but leaves or reads something in its tables that an adapter could not answer for.
    Unguarded,
    Wrong,
    Inexact,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Failure::Hangs => "does not finish within its step budget",
            Failure::Crashes => "crashes or overruns a buffer",
            Failure::Exits => "ends the program",
            Failure::Jumps => "leaves by `longjmp`",
            Failure::EatsMemory => "asks for too much memory",
            Failure::Prints => "prints",
            Failure::SetsErrno => "sets errno",
            Failure::Returns => "returns another status",
            Failure::LeavesRoom => "returns a vector that is empty or has room to spare",
            Failure::Strays => "writes outside its output",
            Failure::Unguarded => "uses scratch or tables that the guard cannot check",
            Failure::Wrong => "does not compute this transform",
            Failure::Inexact => "is too far from the true DFT",
        })
    }
}

impl Failure {
    /// What came of a call, in words that blame nobody, since the call itself may have been wrong.
    pub fn outcome(self) -> &'static str {
        match self {
            Failure::Hangs => "a run beyond the step budget",
            Failure::Crashes => "a bad access or a signal",
            Failure::Exits => "an exit or an exception",
            Failure::Jumps => "a `longjmp`",
            Failure::EatsMemory => "a request for too much memory",
            Failure::Prints => "a printed message",
            Failure::SetsErrno => "a change of errno",
            Failure::Returns => "another status",
            Failure::LeavesRoom => "a vector that is empty or has room to spare",
            Failure::Strays => "a write outside the output",
            Failure::Unguarded => "a use of scratch or tables that the guard cannot check",
            Failure::Wrong => "another result than the transform",
            Failure::Inexact => "a result that is too far from the transform",
        }
    }
}

/// Why FACC leaves a function as it is.
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// Its parameters cannot be read as those of a transform.
    Signature(String),
    /// It needs a plan, a table or another argument that FACC cannot make, as these words say.
    NoArgument(String),
    Unused,
    /// The linker may pick another definition of it.
    Replaceable,
    /// It uses a function or variable that the sources do not define.
    External {
        name: String,
        at: Option<Location>,
    },
    /// It has a construct that the analysis does not understand.
    Unfollowed {
        what: String,
        at: Option<Location>,
    },
    /// This constructor of the library is not safe to run in the probe.
    RunsAtLoad(String),
    /// clang and the user's compiler see different code here.
    CompilerSpecific(Location),
    LargeGlobals,
    /// No output depends on more than one sample.
    NoMixing,
    /// The quick look at its code gave no cause for a closer one.
    Unlikely,
    /// The builder has `.only(…)`, for other functions.
    NotChosen,
    /// The ranker gave it no chance.
    Skipped,
    /// The build is for `cargo facc profile`.
    Profiled,
    /// It reaches more code than the analysis follows.
    TooLarge,
    /// The probe could not be built or run.
    Probe(String),
    /// FACC cannot write the code that calls it, for this cause.
    Uncallable(String),
    /// The user's example does not get to a call of it, for this cause.
    Example(String),
    /// No experiment gave a transform. This has the failure if no call ever came back clean.
    NotDft(Option<Failure>),
    DependsOnSamples {
        how: SampleUse,
        at: Option<Location>,
    },
    /// It leaves samples in this plan, where the analysis cannot tell them from what steers the code.
    Entangled {
        plan: String,
        at: Option<Location>,
    },
    /// It calls a function that the linker may replace.
    Overridable {
        name: String,
        at: Option<Location>,
    },
    /// It does something that an adapter would leave out.
    Effect {
        what: &'static str,
        at: Option<Location>,
    },
    DependsOnAddresses {
        at: Option<Location>,
    },
    ReadsErrno {
        at: Option<Location>,
    },
    Frees(String),
    ReturnsShared,
    /// It computes a transform, and also does this.
    Misbehaves(Failure),
    /// It failed this test of linearity.
    NotLinear(&'static str),
    Inexact {
        points: usize,
        error: f64,
    },
    /// It leaves intermediate values where the caller can read them. These hints would say that nobody does.
    Scratch(Vec<Hint>),
    /// It writes to `state`, which the function `with` also uses.
    SharedState {
        state: String,
        with: String,
    },
    /// It writes to this array, plan or global, and nothing shows that those are only intermediate values.
    SecondResult(String),
    /// It sums in more bits than any back end has here.
    TooPrecise,
    /// It is `error` away from the true transform, and no inverse of it is replaced.
    Coarse {
        name: String,
        error: f64,
    },
    /// It reads this variable, which no guard can check.
    Unguardable(String),
    /// Its result depends on earlier calls, in this way.
    History(&'static str),
    /// No guard can check its plan or tables, for this cause.
    Plan(String),
    NoSizes,
    /// Its own vector code is about as fast as a back end.
    AsFast,
    /// Neither the engine nor software would take it on this board.
    NoGain {
        why: &'static str,
        has_software: bool,
    },
    /// The engine's last bits are worse than the original's.
    Coarser,
    /// It works on integers, and the builder lacks `.fixed_point()`.
    Integers,
    /// It is static, and the builder lacks `.everywhere()`.
    Static,
    /// It takes a `std::vector` by value, and the builder lacks `.everywhere()`.
    ByValue,
    /// It is a region, which is some statements of a function, and the builder lacks `.everywhere()`.
    Region,
    /// It is a region that cannot be taken out of its function.
    Host {
        what: &'static str,
        at: Option<Location>,
    },
    /// It is a region that writes to this array, which an adapter would not.
    Leftover {
        name: String,
        why: String,
        at: Option<Location>,
    },
    /// Only this other transform calls it.
    Inner(String),
    /// No guard can be put into its source, for this cause.
    Unpatchable(String),
    /// The code contradicts a hint. This does not only keep the function, but stops the build.
    Contradicts(Hint, String),
    Verification(String),
}

impl fmt::Display for SampleUse {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            SampleUse::Branch => "a comparison depends on the samples' values",
            SampleUse::Index => "an index depends on the samples' values",
            SampleUse::Divisor => "it divides by a sample",
            SampleUse::Bits => "a sample is used as an integer",
            SampleUse::Result => "a status or a number that it gives back depends on the samples",
            SampleUse::Gate => "one sample multiplies or masks another",
            SampleUse::Call(name) => return write!(f, "a sample is passed to `{name}`"),
        })
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let at = match self.place() {
            Some(Location { file, line }) => format!(" at {file}:{line}"),
            None => String::new(),
        };

        let sentence = match self {
            Reason::Signature(what) => &format!("FACC cannot call it as a transform: {what}"),
            Reason::NoArgument(what) => &format!("no valid call was found: {what}"),
            Reason::Unused => "it is static or inline, and nothing uses it",
            Reason::Replaceable => {
                "it is weak or defined twice, so the linker may pick another definition"
            }
            Reason::External { name, .. } => {
                &format!("it uses `{name}`{at}, whose effects are unknown, so it was not run")
            }
            Reason::Unfollowed { what, .. } => {
                &format!("it was not run, since FACC cannot follow {what}{at}")
            }
            Reason::RunsAtLoad(name) => {
                &format!("`{name}` runs when the library is loaded, and is not safe to run")
            }
            Reason::CompilerSpecific(_) => {
                &format!("the C compiler sees other code than clang, which FACC reads,{at}")
            }
            Reason::LargeGlobals => "its static data is too large to run it",
            Reason::NoMixing => "it never adds samples together, so it is not a transform",
            Reason::TooLarge => "it was not run, since it reaches more code than FACC follows",
            Reason::Unlikely => "it was not examined, since it does not look like a transform",
            Reason::NotChosen => "it was not examined, since `.only(…)` names others",
            Reason::Skipped => "it was not run, since the ranker gave it too little chance",
            Reason::Profiled => "this build is for `cargo facc profile`, which times the originals",
            Reason::Probe(message) => &format!("it could not be run: {message}"),
            Reason::Example(why) => &format!("the example shows no call of it: {why}"),
            Reason::Uncallable(why) => {
                &format!("it was not run, since FACC cannot write a call of it: {why}")
            }
            Reason::NotDft(None) => {
                "no valid call was found: none that FACC tried gave a DFT or a relative"
            }
            Reason::NotDft(Some(failure)) => &format!(
                "no valid call was found: the arguments that FACC guessed led to {}",
                failure.outcome()
            ),
            Reason::DependsOnSamples { how, .. } => {
                &format!("{how}{at}, so some input may be treated differently")
            }
            Reason::Entangled { plan, .. } => &format!(
                "it also writes to `{plan}`, and FACC cannot show that no sample reaches a comparison or an index{at}"
            ),
            Reason::Overridable { name, .. } => &format!(
                "it uses `{name}`{at}, which is weak or defined twice, so the linker may pick another"
            ),
            Reason::Effect { what, .. } => &format!("it {what}{at}, which an adapter would not"),
            Reason::DependsOnAddresses { .. } => {
                &format!("it looks at where its arrays lie{at}, in a way that no guard repeats")
            }
            Reason::ReadsErrno { .. } => &format!("it reads errno{at}"),
            Reason::Frees(name) => &format!("it may free `{name}`"),
            Reason::ReturnsShared => "it returns memory that is not simply a new block from malloc",
            Reason::Misbehaves(Failure::Crashes) => {
                "it computes a DFT, but no valid call was found: one with arrays of just that length led to a bad access"
            }
            Reason::Misbehaves(failure) => &format!("it computes a DFT, but it also {failure}"),
            Reason::NotLinear(test) => &format!("it is not linear: {test}"),
            Reason::Inexact { points, error } => &format!(
                "it is only near a DFT: the error at {points} points is {error:.1e}, which is more than rounding"
            ),
            Reason::Scratch(hints) => &format!(
                "it writes to {}, which the caller could read afterwards",
                subjects(hints)
            ),
            Reason::SharedState { state, with } => {
                &format!("it writes to `{state}`, which `{with}` also uses")
            }
            Reason::SecondResult(name) => {
                &format!("it also writes to `{name}`, which may be a second result")
            }
            Reason::TooPrecise => {
                "it computes more accurately than its arrays' type, and than the back end"
            }
            Reason::Coarse { error, .. } => &format!(
                "it is {error:.0e} from the true transform, and those errors may cancel in an inverse that is not replaced"
            ),
            Reason::Unguardable(name) => {
                &format!("it reads `{name}`, which can change, and which no guard can check")
            }
            Reason::History(how) => &format!("it depends on earlier calls: {how}"),
            Reason::Plan(problem) => &format!("no guard can check its plan or tables: {problem}"),
            Reason::NoSizes => "it is right at no size that is large enough to gain",
            Reason::AsFast => {
                "it is a DFT, but it is vectorised already, and about as fast as the back end"
            }
            Reason::NoGain { why, .. } => why,
            Reason::Coarser => {
                "the replacement's last bits are further from the true DFT than the original's"
            }
            Reason::Integers => "it works on integers, whose last bits a replacement would change",
            Reason::Static => "it is static, so only C can call it",
            Reason::ByValue => "it takes a `std::vector` by value, so only C++ can call it",
            Reason::Region => {
                "it is a part of a function, so only a guard in a copy of the source can replace it"
            }
            Reason::Host { what, .. } => &format!("{what}{at}"),
            Reason::Leftover { name, why, .. } => &format!("it writes to `{name}`, and {why}{at}"),
            Reason::Inner(outer) => {
                &format!("it is only reached through `{outer}`, which is a whole transform")
            }
            Reason::Unpatchable(why) => &format!("no guard can be put into its source: {why}"),
            Reason::Contradicts(hint, problem) => &format!("`{}` {problem}", hint.call()),
            Reason::Verification(what) => &format!("its adapter failed verification: {what}"),
        };
        f.write_str(sentence)
    }
}

fn subjects(hints: &[Hint]) -> String {
    let names: Vec<String> = hints
        .iter()
        .map(|hint| format!("`{}`", hint.subject))
        .collect();
    names.join(" and ")
}

impl Reason {
    /// The calls to add to the builder in build.rs.
    pub fn unlock(&self) -> Option<String> {
        match self {
            Reason::Scratch(hints) => Some(hints.iter().map(Hint::call).collect()),
            Reason::Coarse { name, .. } => Some(format!(".require({name:?})")),
            Reason::Integers => Some(".fixed_point()".into()),
            Reason::Static | Reason::ByValue | Reason::Region => Some(".everywhere()".into()),
            _ => None,
        }
    }

    /// The line of the sources that the reason is about.
    pub fn place(&self) -> Option<&Location> {
        match self {
            Reason::External { at, .. }
            | Reason::Unfollowed { at, .. }
            | Reason::DependsOnSamples { at, .. }
            | Reason::Entangled { at, .. }
            | Reason::Overridable { at, .. }
            | Reason::Effect { at, .. }
            | Reason::Host { at, .. }
            | Reason::Leftover { at, .. }
            | Reason::DependsOnAddresses { at }
            | Reason::ReadsErrno { at } => at.as_ref(),
            Reason::CompilerSpecific(at) => Some(at),
            _ => None,
        }
    }

    /// What else the user might do.
    pub fn advice(&self) -> Option<&'static str> {
        match self {
            Reason::Scratch(_) => Some("add the hint only if nothing reads what is left there"),
            Reason::Integers => Some("it was not run, so it may be no transform at all"),
            Reason::NoGain {
                has_software: false,
                ..
            } => Some("with the feature `native` of facc it may run on generated kernels"),
            Reason::External { .. } => {
                Some("if another C file defines it, add that file with `.file(…)`")
            }
            Reason::Skipped => {
                Some("`.exhaustive()` tries it too, and so does naming it in `.only(…)`")
            }
            Reason::NotDft(_) => Some(
                "if it is a transform, show a call of it with `.example(\"calls.c\")`, or name an unusual size with `.sizes([…])`",
            ),
            Reason::NoArgument(_) => {
                Some("if it is a transform, show a call of it with `.example(\"calls.c\")`")
            }
            _ => None,
        }
    }
}
