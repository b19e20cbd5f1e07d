//! Decides, without running anything, which functions deserve an experiment and are safe to run.
//!
//! A signature can mean several things: in `fft(float *a, float *b, int n)`, `b` may be the output, the imaginary
//! parts or a table. Each such meaning is an *interpretation*, and one that the analysis lets pass is a *candidate*.
//!
//! | Module | Question |
//! |---|---|
//! | `ports` | Which roles do the types allow each argument? |
//! | `pointed` | Which pointers lead to one integer? |
//! | `roles` | Which of those fit what the code does? |
//! | `constructors` | Which calls must come first, to make a plan or fill a table? |
//! | `waves` | Which tables could the caller have computed? |
//! | `sides` | Which array lists the sizes of a grid? |
//! | `interpretations` | Which variants are worth a try, and in what order? |
//! | `admission` | Is this one safe to run and to replace? |
//! | `misreading` | Is the reason for refusing it true of the function, or only of this interpretation? |
//! | `analyses` | What can the verified calls do, and what can any call do? |
//! | `opacity`, `sealing`, `privacy` | Who else can touch a plan? |
//! | `enclosed` | Which vectors of an object can only its transforms look into? |
//! | `lifetime` | Does a constructor or destructor at file scope share the state? |
//! | `state` | What do the calls that are not replaced do with the state? |

mod admission;
mod analyses;
mod constructors;
mod enclosed;
mod interpretations;
mod lifetime;
mod misreading;
mod opacity;
mod pointed;
mod ports;
mod privacy;
mod roles;
mod sealing;
mod sides;
pub(crate) mod state;
mod waves;

pub(crate) use analyses::{
    Pinned, Varied, may_be_gain, pinned, unpinned, with_any_settings, with_settings,
};
pub(crate) use constructors::{Constructors, Setup, Shown};
pub(crate) use enclosed::enclosed_vectors;
pub(crate) use interpretations::find;
pub(crate) use lifetime::only_constructs;
pub(crate) use opacity::is_hidden;
pub(crate) use privacy::{is_private, reader};
pub(crate) use sealing::{Sealed, constructors as plan_makers, is_setter, writers};

use super::sources::Sources;
use super::{Assumptions, Effects, Stored};
use crate::analysis;
use crate::ir::{FunctionId, GlobalId, Record, Signature, Type};
use crate::spec::{Argument, OptionMember, Port, Root};
use facc_core::hint::{Claim, Hint};
use facc_core::reason::Reason;
use std::ops::Range;

/// The most values that are tried for one integer flag.
const MOST_CHOICES: usize = 8;

/// A function that may be run, with the type of each argument and the values to try for it.
#[derive(Clone)]
pub(crate) struct Callee {
    pub id: FunctionId,
    pub kinds: Vec<Type>,
    pub choices: Vec<Vec<Argument>>,
    /// For a constructor, where the arguments after its parameters go.
    pub options: Vec<OptionMember>,
    /// The integers that are known to be no sizes.
    pub selectors: Vec<usize>,
    /// The arguments that are the entries of an array of sides.
    pub sides: Range<usize>,
}

impl Callee {
    /// Notes the parameters that pick one of a few members, and tries them with the index of each.
    fn mark_selectors(&mut self, sources: &Sources) {
        let parameters = &sources.signatures[&self.id].parameters;
        for (index, slot) in parameters.iter().enumerate() {
            if slot.kind.is_number()
                && sources.keeps_places(self.id)
                && let Some(count) = sources.uses.selects_among(self.id, index)
            {
                self.selectors.push(index);
                let indices = [1, 0].into_iter().chain(2..count);
                let choices = &mut self.choices[index];
                if choices.iter().any(Argument::is_flag) {
                    *choices = indices.map(Argument::Integer).collect();
                }
            }
        }
    }
}

/// One interpretation of a function that is ready for experiments.
#[derive(Clone)]
pub(crate) struct Candidate<'s> {
    pub signature: &'s Signature,
    /// The function, with one argument for each port.
    pub callee: Callee,
    pub ports: Vec<Port>,
    /// What the analysis was told of the ports, and what it found.
    pub assumptions: Assumptions,
    pub effects: Effects,
    /// The ways to prepare for a call. There is at least one, which may be to do nothing.
    pub setups: Vec<Setup>,
    /// The ports and globals that a setup makes.
    pub roots: Vec<Root>,
    /// Set if the function's one plan is hidden from callers, and comes only from constructors.
    pub sealed: Option<Sealed<'s>>,
    /// Other globals that the function only reads and that can change, with their sizes. The guard compares them.
    pub guarded: Vec<(GlobalId, usize)>,
    /// Whether it is for other calls than the candidates before it, and so is tried even if one of those was right.
    pub additional: bool,
    /// Whether its code has the stages of a transform, and its tables are waves. It then has trials of its own.
    pub looks_whole: bool,
    /// Whether it has the guard compare the globals that an earlier candidate takes for private state or for settings.
    /// It is tried only if that one is kept because of them.
    pub is_last_resort: bool,
    /// Why the function must be kept even if it is a transform. That is only worth saying if it is one.
    pub doubt: Option<Reason>,
}

impl Candidate<'_> {
    /// How many of its setups get the full search. The others, which come last, are in reserve.
    pub fn likely_setups(&self) -> usize {
        self.setups.iter().filter(|it| !it.is_in_reserve).count()
    }

    /// How many of its setups are ready-made. They come first.
    pub fn ready_setups(&self) -> usize {
        self.setups.iter().filter(|it| it.is_ready).count()
    }

    /// Whether it is called as the user's example calls it.
    pub fn is_shown(&self) -> bool {
        self.setups[0].example.is_some()
    }

    /// Whether it, or one of its constructors, takes an array of sides.
    pub fn has_sides(&self) -> bool {
        let constructors = self.setups.iter().flat_map(|setup| &setup.constructors);
        constructors
            .chain([&self.callee])
            .any(|it| !it.sides.is_empty())
    }

    /// Whether its tables are ones that the caller computes.
    pub fn has_waves(&self) -> bool {
        let mut handed = self.setups[0].handed.iter();
        handed.any(|(_, argument)| matches!(argument, Argument::Wave(..)))
    }

    /// The globals that it writes and that are no part of a setup.
    pub fn private_writes(&self) -> impl Iterator<Item = GlobalId> {
        let writes = self.effects.writes.iter().copied();
        writes.filter(|id| !self.roots.contains(&Root::Global(*id)))
    }

    /// The struct that a port is or points to.
    pub fn record<'s>(&self, sources: &Sources<'s>, port: usize) -> Option<&'s Record> {
        ports::record_of(sources, self.callee.id, &self.ports, port)
    }

    /// The hint by which the user says that what a call leaves behind this root is of no interest.
    pub fn scratch_hint(&self, sources: &Sources, root: Root) -> Hint {
        let subject = match root {
            Root::Port(port) => self.ports[port].subject(),
            Root::Global(global) | Root::Entry { global, .. } => {
                sources.program.globals[global].c_name()
            }
            Root::Code(function) => sources.name(function),
        };
        Hint::new(&self.signature.name, Claim::Scratch, subject)
    }

    /// Whether it may write to what a port, or a member of it, points to.
    pub fn writes_behind(&self, port: usize) -> bool {
        for (index, other) in self.ports.iter().enumerate() {
            let is_part = index == port || other.parent() == Some(port);
            if is_part && self.effects.inputs[index].written {
                return true;
            }
        }
        false
    }

    /// Whether it may write to its plans or tables.
    pub fn writes_context(&self) -> bool {
        self.roots.iter().any(|root| match *root {
            Root::Port(port) => self.writes_behind(port),
            Root::Global(id) => self.effects.writes.contains(&id),
            _ => false,
        })
    }
}

fn is_void_pointer(kind: &Type) -> bool {
    kind.pointee().is_some_and(|pointee| pointee.void)
}

/// The values that a flag is likely to take, the likeliest first, and then those of `also`.
fn choices(kind: &Type, also: impl IntoIterator<Item = i64>) -> Vec<Argument> {
    let Type::Integer(integer) = kind else {
        let mut floats = vec![Argument::Float(1.0), Argument::Float(-1.0)];
        for value in also {
            floats.push(Argument::Float(value as f64));
        }
        return floats;
    };

    let usual = if integer.named.is_empty() {
        vec![1, 0, -1]
    } else {
        integer.named.iter().map(|(value, _)| *value).collect()
    };
    let mut values = Vec::new();
    for value in usual.into_iter().chain(also) {
        if integer.holds(value) && !values.contains(&Argument::Integer(value)) {
            values.push(Argument::Integer(value));
        }
    }
    values.truncate(MOST_CHOICES);
    values
}

/// Loading a library runs its initialisers, so one that is not harmless rules out every experiment.
///
/// `is_loaded` tells the units that are in the library.
pub(crate) fn load_hazard(sources: &Sources, is_loaded: impl Fn(usize) -> bool) -> Option<Reason> {
    for &id in &sources.program.initialisers {
        let function = &sources.program.functions[id];
        // The prefilter judges those that C++ makes for its variables.
        if !is_loaded(function.unit) || function.name.starts_with("_GLOBAL__") {
            continue;
        }

        let is_harmful = function.body.is_none() || {
            let effects = analysis::analyse(&sources.uses, id, &Assumptions::default());
            effects.hazard.is_some()
        };
        if is_harmful {
            return Some(Reason::RunsAtLoad(sources.name(id).into()));
        }
    }
    None
}

/// Whether a function takes and returns nothing, and does nothing but free and store constants in private globals:
/// it may clear a cache. Experiments still have to show that it changes no result.
pub(crate) fn is_resetter(sources: &Sources, id: FunctionId) -> bool {
    let Some(signature) = sources.signatures.get(&id) else {
        return false;
    };
    if !signature.parameters.is_empty() || signature.result.kind != Type::Void {
        return false;
    }

    let given = Assumptions {
        logs: true,
        ..Assumptions::default()
    };
    let effects = analysis::analyse(&sources.uses, id, &given);
    if effects.hazard.is_some() || effects.objection.is_some() || effects.prints {
        return false;
    }

    let mut writes = effects.writes.iter();
    let is_private = writes.all(|global| sources.uses.accessors(*global).is_some());
    // It may walk a list to free it, but pass nothing on from one global to another.
    let mut stores = effects.log.stores();
    let only_clears = stores.all(|(.., it)| matches!(it, Stored::Constant | Stored::Pointer));
    is_private && only_clears && effects.log.escapes.is_empty()
}
