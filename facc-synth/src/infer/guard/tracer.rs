//! Runs calls in the library whose accesses are traced, and gives the footprint of each.

use super::footprint::{self, Footprint, Rules};
use crate::analysis::Stored;
use crate::analysis::candidates::{self, Candidate};
use crate::harness::experiment::{self, Look, Outcome, Placement};
use crate::harness::probe::{Peeked, Probe};
use crate::infer::{Hypothesis, Inference};
use crate::ir::Type;
use crate::operator::Shape;
use crate::spec::{Mode, Place, Role, Root, Rows};
use facc_core::hint::Hint;
use facc_core::reason::Reason;

/// How many bytes are read at the start of each root, where the size is looked for.
pub(super) const HEAD: usize = 64;

pub(super) struct Tracer<'t, 'a, 'l> {
    pub inference: &'t Inference<'a, 'l>,
    pub hypothesis: &'t Hypothesis,
    /// The roots that lead to memory, then the functions that a plan may point to, then the handle.
    pub roots: Vec<Root>,
    /// The port of the integer that names the plan, if the function has one.
    pub handle: Option<usize>,
    /// Where the arrays of the traced calls lie.
    pub placement: Placement,
    can_store: Vec<Root>,
    hints: &'t [&'t Hint],
    probe: Probe<'l>,
}

/// One traced call.
pub(super) struct Trace {
    pub footprint: Footprint,
    /// The value of each root, and the first bytes behind it.
    pub heads: Vec<Peeked>,
}

/// A trace, or why the guard could not compare what that call depends on.
pub(super) type Traced = Result<Trace, Reason>;

/// The arrays of integers in which the function writes only what follows from its size, its flags and its tables.
fn storable_roots(inference: &Inference, hypothesis: &Hypothesis) -> Vec<Root> {
    let candidate = inference.candidate;
    let mut arrays = Vec::new();
    for &root in &candidate.roots {
        if let Root::Port(port) = root
            && candidate.ports[port].points_to_integers()
            && candidate.writes_behind(port)
        {
            arrays.push(port);
        }
    }
    if arrays.is_empty() || !depends_only_on_state(candidate, hypothesis) {
        return Vec::new();
    }
    let Some(any_call) = candidates::unpinned(inference.sources, candidate, &[]) else {
        return Vec::new();
    };

    for (_, cell, stored) in any_call.log.stores() {
        if !matches!(stored, Stored::Constant | Stored::Other) {
            arrays.retain(|port| cell.area.input() != Some(*port));
        }
    }
    arrays.into_iter().map(Root::Port).collect()
}

/// Whether all that a call reads, but for its samples, is fixed by the state that the guard matches. Nor is there a
/// struct or a global that a store to its tables could change.
fn depends_only_on_state(candidate: &Candidate, hypothesis: &Hypothesis) -> bool {
    let interface = &hypothesis.interface;
    let has_strides = interface.operands().any(|it| it.stride.is_some());
    let has_gain = hypothesis.modes.iter().any(|it| it.recipe.gain().is_some());
    let has_only_parameters = interface.ports.iter().all(|it| it.within.is_none());
    let has_only_pointers = candidate.roots.iter().all(|root| match *root {
        Root::Port(port) => candidate.ports[port].slot.kind.pointee().is_some(),
        _ => false,
    });

    interface.rows != Rows::Batch
        && !interface.is_fixed_point()
        && !has_strides
        && !has_gain
        && has_only_parameters
        && has_only_pointers
        && candidate.guarded.is_empty()
        && candidate.effects.writes.is_empty()
}

impl<'t, 'a, 'l> Tracer<'t, 'a, 'l> {
    pub fn new(
        inference: &'t Inference<'a, 'l>,
        hypothesis: &'t Hypothesis,
        hints: &'t [&'t Hint],
    ) -> Result<Self, Reason> {
        let candidate = inference.candidate;
        let mut roots = Vec::new();
        let mut handles = Vec::new();
        for &root in &candidate.roots {
            match root {
                Root::Port(port) if matches!(candidate.ports[port].slot.kind, Type::Integer(_)) => {
                    handles.push(port)
                }
                _ => roots.push(root),
            }
        }
        roots.extend(candidate.assumptions.code.iter().copied().map(Root::Code));
        roots.extend(handles.iter().copied().map(Root::Port));

        let handle = match handles[..] {
            [port] => Some(port),
            _ => None,
        };
        Ok(Tracer {
            inference,
            hypothesis,
            roots,
            handle,
            placement: Placement::Apart(0),
            can_store: storable_roots(inference, hypothesis),
            hints,
            probe: Probe::new((inference.traced)()?),
        })
    }

    /// Traces the second of two calls at each shape, since the first may fill a table.
    pub fn run(&mut self, mode: &Mode, shapes: &[Shape]) -> Result<Vec<Traced>, Reason> {
        let mut test_cases = Vec::new();
        for &shape in shapes {
            let mut first = self.inference.test_case(self.hypothesis, mode, shape, 50);
            let mut second = self.inference.test_case(self.hypothesis, mode, shape, 51);
            (first.placement, second.placement) = (self.placement, self.placement);
            second.traced = Some(self.copied_members());
            for &root in &self.roots {
                second.looks.push(Look::Bytes(Place::of(root), HEAD));
            }
            test_cases.extend([first, second]);
        }

        let outcomes = experiment::run_cases(&mut self.probe, &test_cases)?;
        let mut traces = Vec::new();
        for outcome in outcomes.into_iter().skip(1).step_by(2) {
            traces.push(match outcome {
                Ok(outcome) => self.trace_of(outcome),
                Err(failure) => Err(Reason::Plan(format!("when it is traced, it {failure}"))),
            });
        }
        Ok(traces)
    }

    /// A struct that is passed by value is copied where no trace sees it, so its members count as read.
    fn copied_members(&self) -> Vec<(Place, usize)> {
        let mut members = Vec::new();
        for port in &self.hypothesis.interface.ports {
            if port.role == Role::Held
                && let Some((parent, offset)) = port.within
                && let Type::Struct(_) = self.inference.candidate.ports[parent].slot.kind
            {
                let place = Place::of(Root::Port(parent)).plus(offset as i64);
                members.push((place, port.slot.kind.bytes()));
            }
        }
        members
    }

    fn trace_of(&self, outcome: Outcome) -> Traced {
        let mut roots = &self.roots[..];
        if self.handle.is_some() {
            roots = &roots[..roots.len() - 1];
        }

        let must_not_write = self.inference.candidate.assumptions.has_no_scratch;
        let rules = Rules {
            roots: roots.iter().copied().zip(&outcome.looks).collect(),
            is_padding: &|root, offset| self.is_padding(root, offset),
            is_scratch: &|root| must_not_write || self.is_called_scratch(root),
            can_store: &self.can_store,
            has_private_pointers: self.has_private_pointers(),
            has_integer_samples: self.hypothesis.interface.is_fixed_point(),
        };
        let footprint = footprint::of(&outcome.observation.trace, &rules)?;
        Ok(Trace {
            footprint,
            heads: outcome.looks,
        })
    }

    /// Whether the byte at this offset from a root lies between the members of its struct.
    fn is_padding(&self, root: Root, offset: i64) -> bool {
        let Inference {
            candidate, sources, ..
        } = self.inference;
        let Root::Port(port) = root else {
            return false;
        };
        let name = candidate.ports[port].slot.kind.record();
        let Some(record) = name.and_then(|name| sources.record(candidate.callee.id, name)) else {
            return false;
        };

        let offset = offset as usize;
        for (start, slot) in &record.members {
            // A flexible array has no size, and reaches to the end.
            let bytes = slot.kind.bytes();
            if offset >= *start && (offset < start + bytes || bytes == 0) {
                return false;
            }
        }
        offset < record.bytes
    }

    /// Whether the function uses a global that is no root and that holds pointers.
    fn has_private_pointers(&self) -> bool {
        let effects = &self.inference.candidate.effects;
        let globals = &self.inference.sources.program.globals;
        let mut used = effects.reads.union(&effects.writes);
        used.any(|id| !self.roots.contains(&Root::Global(*id)) && globals[*id].has_pointers)
    }

    pub fn scratch_hint(&self, root: Root) -> Hint {
        let inference = self.inference;
        inference.candidate.scratch_hint(inference.sources, root)
    }

    pub fn is_called_scratch(&self, root: Root) -> bool {
        self.hints.contains(&&self.scratch_hint(root))
    }
}
