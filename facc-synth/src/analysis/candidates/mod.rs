//! Decides, without running anything, which functions are worth an experiment and safe to run.
//!
//! `ports` lists the ways to read a signature, `constructors` finds what prepares for a call, `interpretations`
//! turns the two into candidates, and `analyses` looks at other calls of those. `opacity`, `sealing` and `privacy`
//! ask who else can touch a plan, and `state` what the calls that are not replaced do with it.

mod analyses;
mod constructors;
mod interpretations;
mod opacity;
mod ports;
mod privacy;
mod sealing;
pub(crate) mod state;

pub(crate) use analyses::{Pinned, pinned, unpinned};
pub(crate) use constructors::{Constructors, Setup};
pub(crate) use interpretations::find;
pub(crate) use opacity::is_hidden;
pub(crate) use privacy::{is_private, reader};
pub(crate) use sealing::{Sealed, is_setter, writers};

use super::sources::Sources;
use super::{Assumptions, Effects, Stored};
use crate::analysis;
use crate::ir::{FunctionId, GlobalId, Record, Signature, Type};
use crate::spec::{Argument, Port, Root};
use facc_core::reason::Reason;

/// A function that may be run, with the type of each argument and the values to try for it.
#[derive(Clone)]
pub(crate) struct Callee {
    pub id: FunctionId,
    pub kinds: Vec<Type>,
    pub choices: Vec<Vec<Argument>>,
}

/// One reading of a function.
#[derive(Clone)]
pub(crate) struct Candidate<'s> {
    pub signature: &'s Signature,
    /// Its arguments are the ports.
    pub callee: Callee,
    pub ports: Vec<Port>,
    pub assumptions: Assumptions,
    pub effects: Effects,
    /// At least one, which may be to do nothing.
    pub setups: Vec<Setup>,
    /// The ports and globals that a setup makes.
    pub roots: Vec<Root>,
    /// Set if its one plan is hidden from callers, and comes only from constructors.
    pub sealed: Option<Sealed<'s>>,
    /// Other globals that it only reads and that can change, with their sizes.
    pub guarded: Vec<(GlobalId, usize)>,
    /// Whether it is for other calls than the readings before it, and so is tried even if one of those was right.
    pub additional: bool,
    /// Why it must be kept even if it is a DFT. That is only worth saying if it is one.
    pub doubt: Option<Reason>,
}

impl Candidate<'_> {
    /// The globals that it writes and that are no part of a setup.
    pub fn private_writes(&self) -> impl Iterator<Item = GlobalId> {
        self.effects
            .writes
            .iter()
            .copied()
            .filter(|id| !self.roots.contains(&Root::Global(*id)))
    }

    /// The struct that a port is or points to.
    pub fn record<'s>(&self, sources: &Sources<'s>, port: usize) -> Option<&'s Record> {
        ports::record_of(sources, self.callee.id, &self.ports, port)
    }

    /// Whether it may write to what a port, or a member of it, points to.
    pub fn writes_behind(&self, port: usize) -> bool {
        let is_part = |index: &usize| {
            *index == port
                || self.ports[*index]
                    .within
                    .is_some_and(|(parent, _)| parent == port)
        };
        (0..self.ports.len())
            .filter(is_part)
            .any(|index| self.effects.inputs[index].written)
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

/// The values that a flag is likely to take, the likeliest first.
fn choices(kind: &Type, also: impl IntoIterator<Item = i64>) -> Vec<Argument> {
    const MOST_CHOICES: usize = 8;
    let Type::Integer(integer) = kind else {
        return [1.0, -1.0]
            .into_iter()
            .chain(also.into_iter().map(|value| value as f64))
            .map(Argument::Float)
            .collect();
    };
    let usual = if integer.named.is_empty() {
        vec![1, 0, -1]
    } else {
        integer.named.iter().map(|(value, _)| *value).collect()
    };
    let mut values = Vec::new();
    for value in usual.into_iter().chain(also) {
        if integer.holds(value)
            && !values.contains(&Argument::Integer(value))
            && values.len() < MOST_CHOICES
        {
            values.push(Argument::Integer(value));
        }
    }
    values
}

/// Loading a library runs its constructors, so one that is not harmless rules out every experiment.
/// Those that C++ makes for its variables are judged by the survey.
pub(crate) fn load_hazard(sources: &Sources, is_loaded: impl Fn(usize) -> bool) -> Option<Reason> {
    let is_harmful = |id: &&FunctionId| {
        let function = &sources.program.functions[**id];
        is_loaded(function.unit)
            && !function.name.starts_with("_GLOBAL__")
            && (function.body.is_none()
                || analysis::analyse(&sources.uses, **id, &Assumptions::default())
                    .hazard
                    .is_some())
    };
    sources
        .program
        .initialisers
        .iter()
        .find(is_harmful)
        .map(|id| Reason::RunsAtLoad(sources.name(*id).into()))
}

/// Whether a function takes and returns nothing, and does nothing but free and store constants in private globals:
/// it may clear a cache. Experiments still have to show that it changes no result.
pub(crate) fn is_resetter(sources: &Sources, id: FunctionId) -> bool {
    let is_plain = |signature: &&Signature| {
        signature.parameters.is_empty() && signature.result.kind == Type::Void
    };
    if !sources.signatures.get(&id).is_some_and(is_plain) {
        return false;
    }
    let effects = analysis::analyse(
        &sources.uses,
        id,
        &Assumptions {
            logs: true,
            ..Assumptions::default()
        },
    );
    let is_private = effects
        .writes
        .iter()
        .all(|global| sources.uses.accessors(*global).is_some());
    // It may walk a list to free it, but pass nothing on from one global to another.
    let only_clears = effects
        .log
        .stores()
        .all(|(.., stored)| matches!(stored, Stored::Constant | Stored::Pointer))
        && effects.log.escapes.is_empty();
    effects.hazard.is_none()
        && effects.objection.is_none()
        && !effects.prints
        && is_private
        && only_clears
}
