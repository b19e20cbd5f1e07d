//! Finds where an entry point looks into a plan of its own making, in which a transform has left something.
//!
//! ```c
//! struct plan *plan = make(n);
//! fft(plan, z);
//! return plan->scratch[0];
//! ```
//!
//! The log does not show that load, since it has only the memory that was there before the call.

use super::{ENTRY, FrameId, Site, Solver};
use crate::analysis::effects::Watch;
use crate::analysis::log::Loaded;
use crate::analysis::memory::{Object, Pointer, Span, Value, overlap};
use crate::ir::{FunctionId, Instruction, Kind};
use std::collections::BTreeSet;

/// Some bytes of a local variable or a new block, and the frame that loads or stores them.
struct Access {
    frame: FrameId,
    object: Object,
    span: Span,
}

/// What the last pass collects, if a transform is watched.
#[derive(Default)]
pub(super) struct Accesses {
    loads: Vec<(Access, Loaded)>,
    stores: Vec<Access>,
    /// The frames that run only within calls of trusted functions.
    judged: BTreeSet<FrameId>,
}

impl Solver<'_> {
    fn own_access(&self, site: Site, pointer: Pointer, bytes: u64) -> Option<Access> {
        let is_own = matches!(pointer.object, Object::Stack(..) | Object::Heap { .. });
        (is_own && self.given.watch.is_some()).then(|| Access {
            frame: site.frame,
            object: pointer.object,
            span: pointer.span(bytes),
        })
    }

    /// A function that only hands its own arguments to a transform sees no more than its caller could by calling that
    /// itself. So the loads of such a call are left out of the log.
    pub(super) fn find_judged_frames(&mut self) {
        let Some(watch) = &self.given.watch else {
            return;
        };
        let outside = self.with_callees([ENTRY].into(), &watch.trusted);
        let mut inside = BTreeSet::new();
        for (id, frame) in self.frames.iter().enumerate() {
            if outside.contains(&id) {
                continue;
            }
            let is_called_from_outside = frame.callers.iter().any(|(it, _)| outside.contains(it));
            if is_called_from_outside && !self.has_plain_arguments(id) {
                return;
            }
            inside.insert(id);
        }
        self.own_accesses.judged = inside;
    }

    /// Whether a frame is given only what the entry point's caller has passed, and memory that leads to nothing older.
    fn has_plain_arguments(&self, frame: FrameId) -> bool {
        let parameters = &self.frames[frame].registers[..self.body(frame).parameters];
        let mut pointers = parameters.iter().flat_map(|it| &it.pointers);
        pointers.all(|pointer| match pointer.object {
            Object::Parameter(_) => pointer.is_start(),
            object => {
                let held = self.memory.reachable(|it| it == object);
                object.area().is_none() && held.iter().all(|it| it.area().is_none())
            }
        })
    }

    /// Whether a call through a pointer is given nothing but the entry point's only argument, as a virtual destructor
    /// is. If it leads out of the library, the code there learns nothing that the caller does not know.
    pub(super) fn passes_only_own_plan(&self, arguments: &[Value]) -> bool {
        let plan = [Pointer::to(Object::Parameter(0))];
        self.given.watch.is_some()
            && self.given.inputs.len() == 1
            && matches!(arguments, [only] if only.pointers == plan)
    }

    /// Whether a load says nothing of what the watched transform has left: it is judged elsewhere, or only fetches a
    /// function to call.
    pub(super) fn is_left_out(&self, site: Site) -> bool {
        if self.given.watch.is_none() {
            return false;
        }
        let fetches_code = site.instruction.value().is_some_and(|value| {
            let users = self.uses.users(self.frames[site.frame].function, value);
            let is_callee = |call: &Instruction| {
                call.kind == Kind::Call && !call.operands[1..].contains(&value)
            };
            matches!(users, [(_, only)] if is_callee(only))
        });
        fetches_code || self.own_accesses.judged.contains(&site.frame)
    }

    pub(super) fn note_own_load(&mut self, site: Site, from: Pointer, bytes: u64, loaded: Loaded) {
        if let Some(access) = self.own_access(site, from, bytes) {
            self.own_accesses.loads.push((access, loaded));
        }
    }

    pub(super) fn note_own_store(&mut self, site: Site, to: Pointer, bytes: u64) {
        if let Some(access) = self.own_access(site, to, bytes) {
            self.own_accesses.stores.push(access);
        }
    }

    /// Fills `Effects::own_plan_loads`.
    pub(super) fn judge_own_plans(&mut self) {
        let Some(watch) = &self.given.watch else {
            return;
        };
        let mut calls = BTreeSet::new();
        for (id, frame) in self.frames.iter().enumerate() {
            if frame.function == watch.transform {
                calls.insert(id);
            }
        }
        if calls.is_empty() {
            return;
        }

        let plans = self.plan_objects(&calls, watch);
        let inside = self.with_callees(calls, &[]);
        let mut left: Vec<&Access> = self.own_accesses.stores.iter().collect();
        left.retain(|store| inside.contains(&store.frame) && plans.contains(&store.object));

        let outside = self.with_callees([ENTRY].into(), &watch.trusted);
        for (load, loaded) in &self.own_accesses.loads {
            let is_left = |it: &&Access| it.object == load.object && overlap(&it.span, &load.span);
            if outside.contains(&load.frame) && left.iter().any(is_left) {
                self.effects.own_plan_loads.push(*loaded);
            }
        }
    }

    /// All that the plans of these calls are made of.
    fn plan_objects(&self, calls: &BTreeSet<FrameId>, watch: &Watch) -> BTreeSet<Object> {
        let mut plans = BTreeSet::new();
        for &frame in calls {
            for parameter in &self.frames[frame].registers[watch.parameters.clone()] {
                plans.extend(parameter.objects());
            }
        }
        let held = self.memory.reachable(|object| plans.contains(&object));
        plans.extend(held);
        plans
    }

    /// These frames and all that they call, but not through the functions in `stop`.
    fn with_callees(
        &self,
        mut frames: BTreeSet<FrameId>,
        stop: &[FunctionId],
    ) -> BTreeSet<FrameId> {
        loop {
            let before = frames.len();
            for (id, frame) in self.frames.iter().enumerate() {
                let mut callers = frame.callers.iter();
                if !stop.contains(&frame.function) && callers.any(|(it, _)| frames.contains(it)) {
                    frames.insert(id);
                }
            }
            if frames.len() == before {
                return frames;
            }
        }
    }
}
