//! Why a function is kept, and what would unlock it.

use crate::hint::Hint;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
}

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
    EatsMemory,
    Prints,
    SetsErrno,
    /// It returns something else than at the other sizes.
    Returns,
    /// It changes memory that is not its output.
    Strays,
    Wrong,
    Inexact,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Failure::Hangs => "does not finish within its step budget",
            Failure::Crashes => "crashes or overruns a buffer",
            Failure::Exits => "ends the program",
            Failure::EatsMemory => "asks for too much memory",
            Failure::Prints => "prints",
            Failure::SetsErrno => "sets errno",
            Failure::Returns => "returns another status",
            Failure::Strays => "writes outside its output",
            Failure::Wrong => "does not compute this transform",
            Failure::Inexact => "is too far from the true DFT",
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    Signature(String),
    Unused,
    Replaceable,
    External {
        name: String,
        at: Option<Location>,
    },
    Unfollowed {
        what: String,
        at: Option<Location>,
    },
    RunsAtLoad(String),
    CompilerSpecific(Location),
    LargeGlobals,
    NoMixing,
    Unlikely,
    /// The ranker gave it no chance.
    Skipped,
    /// The build is for `cargo facc profile`.
    Profiled,
    TooLarge,
    Probe(String),
    /// With the failure, if no call ever came back clean.
    NotDft(Option<Failure>),
    DependsOnSamples {
        how: SampleUse,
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
    Misbehaves(Failure),
    NotLinear(&'static str),
    Inexact {
        points: usize,
        error: f64,
    },
    /// It leaves its working where the caller can read it.
    Scratch(Vec<Hint>),
    SharedState {
        state: String,
        with: String,
    },
    /// It writes to this array, plan or global, and nothing shows that to be only its working.
    SecondResult(String),
    /// It sums in more bits than any back end has here.
    TooPrecise,
    /// It is so far from the true transform, and no inverse of it is replaced.
    Coarse {
        name: String,
        error: f64,
    },
    Unguardable(String),
    History(&'static str),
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
    Integers,
    Static,
    /// It is some statements of a function.
    Region,
    /// It is such statements, and cannot be taken out of their function.
    Host {
        what: &'static str,
        at: Option<Location>,
    },
    /// It is such statements, and an adapter would not write to this array.
    Leftover {
        name: String,
        why: String,
        at: Option<Location>,
    },
    Inner(String),
    Unpatchable(String),
    /// Not a reason to keep the function, but to stop the build.
    Contradicts(Hint, String),
    Verification(String),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let place = |at: &Option<Location>| {
            at.as_ref()
                .map_or(String::new(), |at| format!(" at {}:{}", at.file, at.line))
        };
        match self {
            Reason::Signature(what) => write!(f, "it does not have the shape of an FFT: {what}"),
            Reason::Unused => write!(f, "it is static or inline, and nothing uses it"),
            Reason::Replaceable => write!(
                f,
                "it is weak or defined twice, so the linker may pick another definition"
            ),
            Reason::External { name, at } => {
                write!(
                    f,
                    "it uses `{name}`{}, whose effects are unknown, so it was not run",
                    place(at)
                )
            }
            Reason::Unfollowed { what, at } => {
                write!(
                    f,
                    "it was not run, since FACC cannot follow {what}{}",
                    place(at)
                )
            }
            Reason::RunsAtLoad(name) => write!(
                f,
                "`{name}` runs when the library is loaded, and is not safe to run"
            ),
            Reason::CompilerSpecific(at) => {
                write!(
                    f,
                    "the C compiler sees other code than clang, which FACC reads, at {}:{}",
                    at.file, at.line
                )
            }
            Reason::LargeGlobals => write!(f, "its static data is too large to run it"),
            Reason::NoMixing => write!(
                f,
                "it never adds samples together, so it is not a transform"
            ),
            Reason::TooLarge => write!(
                f,
                "it was not run, since it reaches more code than FACC follows"
            ),
            Reason::Unlikely => write!(
                f,
                "it has too little arithmetic on arrays to be a transform"
            ),
            Reason::Skipped => write!(
                f,
                "it was not run, since it is unlike any transform that the ranker knows"
            ),
            Reason::Profiled => write!(
                f,
                "this build is for `cargo facc profile`, which times the originals"
            ),
            Reason::Probe(message) => write!(f, "it could not be run: {message}"),
            Reason::NotDft(None) => write!(
                f,
                "it did not compute a DFT or a relative in any experiment"
            ),
            Reason::NotDft(Some(failure)) => write!(f, "it {failure} in the experiments"),
            Reason::DependsOnSamples { how, at } => {
                let what = match how {
                    SampleUse::Branch => "a comparison depends on the samples' values".into(),
                    SampleUse::Index => "an index depends on the samples' values".into(),
                    SampleUse::Divisor => "it divides by a sample".into(),
                    SampleUse::Bits => "a sample is used as an integer".into(),
                    SampleUse::Result => {
                        "a status or a number that it gives back depends on the samples".into()
                    }
                    SampleUse::Gate => "one sample multiplies or masks another".into(),
                    SampleUse::Call(name) => format!("a sample is passed to `{name}`"),
                };
                write!(
                    f,
                    "{what}{}, so some input may be treated differently",
                    place(at)
                )
            }
            Reason::Overridable { name, at } => {
                write!(
                    f,
                    "it uses `{name}`{}, which is weak or defined twice, so the linker may pick another",
                    place(at)
                )
            }
            Reason::Effect { what, at } => {
                write!(f, "it {what}{}, which an adapter would not", place(at))
            }
            Reason::DependsOnAddresses { at } => {
                write!(
                    f,
                    "it looks at where its arrays lie{}, in a way that no guard repeats",
                    place(at)
                )
            }
            Reason::ReadsErrno { at } => write!(f, "it reads errno{}", place(at)),
            Reason::Frees(name) => write!(f, "it may free `{name}`"),
            Reason::ReturnsShared => write!(
                f,
                "it returns memory that is not simply a new block from malloc"
            ),
            Reason::Misbehaves(failure) => write!(f, "it computes a DFT, but it also {failure}"),
            Reason::NotLinear(test) => write!(f, "it is not linear: {test}"),
            Reason::Inexact { points, error } => {
                write!(
                    f,
                    "it is only near a DFT: the error at {points} points is {error:.1e}, which is more than rounding"
                )
            }
            Reason::Scratch(hints) => {
                let names: Vec<_> = hints
                    .iter()
                    .map(|hint| format!("`{}`", hint.subject))
                    .collect();
                write!(
                    f,
                    "it writes to {}, which the caller could read afterwards",
                    names.join(" and ")
                )
            }
            Reason::SharedState { state, with } => {
                write!(f, "it writes to `{state}`, which `{with}` also uses")
            }
            Reason::SecondResult(name) => write!(
                f,
                "it also writes to `{name}`, which may be a second result"
            ),
            Reason::TooPrecise => write!(
                f,
                "it computes more accurately than its arrays' type, and than the back end"
            ),
            Reason::Coarse { error, .. } => write!(
                f,
                "it is {error:.0e} from the true transform, and those errors may cancel in an inverse that is not replaced"
            ),
            Reason::Unguardable(name) => write!(
                f,
                "it reads `{name}`, which can change, and which no guard can check"
            ),
            Reason::History(how) => write!(f, "it depends on earlier calls: {how}"),
            Reason::Plan(problem) => write!(f, "no guard can check its plan or tables: {problem}"),
            Reason::NoSizes => write!(f, "it is right at no size that is large enough to gain"),
            Reason::AsFast => write!(
                f,
                "it is a DFT, but it is vectorised already, and about as fast as the back end"
            ),
            Reason::NoGain { why, .. } => write!(f, "{why}"),
            Reason::Coarser => {
                write!(
                    f,
                    "the replacement's last bits are further from the true DFT than the original's"
                )
            }
            Reason::Integers => write!(
                f,
                "it works on integers, whose last bits a replacement would change"
            ),
            Reason::Static => write!(f, "it is static, so only C can call it"),
            Reason::Region => {
                write!(
                    f,
                    "it is a part of a function, so only a guard in a copy of the source can replace it"
                )
            }
            Reason::Host { what, at } => write!(f, "{what}{}", place(at)),
            Reason::Leftover { name, why, at } => {
                write!(f, "it writes to `{name}`, and {why}{}", place(at))
            }
            Reason::Inner(outer) => write!(
                f,
                "it is only reached through `{outer}`, which is a whole transform"
            ),
            Reason::Unpatchable(why) => write!(f, "no guard can be put into its source: {why}"),
            Reason::Contradicts(hint, problem) => write!(f, "`{}` {problem}", hint.call()),
            Reason::Verification(what) => write!(f, "its adapter failed verification: {what}"),
        }
    }
}

impl Reason {
    /// The calls to add to the builder in build.rs.
    pub fn unlock(&self) -> Option<String> {
        match self {
            Reason::Scratch(hints) => Some(hints.iter().map(Hint::call).collect()),
            Reason::Coarse { name, .. } => Some(format!(".require({name:?})")),
            Reason::Integers => Some(".fixed_point()".into()),
            Reason::Static | Reason::Region => Some(".everywhere()".into()),
            _ => None,
        }
    }

    /// The line that it is about.
    pub fn place(&self) -> Option<&Location> {
        match self {
            Reason::External { at, .. }
            | Reason::Unfollowed { at, .. }
            | Reason::DependsOnSamples { at, .. }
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
            Reason::Skipped => Some("`.exhaustive()` tries it too"),
            Reason::NotDft(_) => Some(
                "if it works at unusual sizes only, name one with `.sizes([…])`, or run `cargo facc profile`",
            ),
            _ => None,
        }
    }
}
