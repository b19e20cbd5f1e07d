//! Loads and stores, and the effects that they have on parameters and globals.

use super::{Site, Solver};
use crate::analysis::effects::{Holds, Input};
use crate::analysis::known::Known;
use crate::analysis::log;
use crate::analysis::log::Via;
use crate::analysis::memory::{Object, Pointer, Value};
use crate::ir::{GlobalId, Operand, Transfer};
use facc_core::reason::{Reason, SampleUse};

impl Solver<'_> {
    pub(super) fn check_address(&mut self, site: Site, address: &Value, transfer: &Transfer) {
        self.forbid(site, address.sample, SampleUse::Index);
        for pointer in &address.pointers {
            let is_guard = match pointer.object {
                Object::Stack(..) | Object::Heap { .. } => continue,
                Object::Parameter(index) => {
                    self.require_alignment(index, transfer.align);
                    false
                }
                // C++ looks there whether a static variable has been initialised.
                Object::Global(id) => self.program.globals[id].name.starts_with("_ZGV"),
                _ => false,
            };
            if transfer.volatile {
                self.object(Reason::Effect {
                    what: "accesses volatile memory",
                    at: self.location(site),
                });
            } else if transfer.atomic && !is_guard {
                self.object(Reason::Effect {
                    what: "accesses atomic memory",
                    at: self.location(site),
                });
            }
        }
    }

    pub(super) fn require_alignment(&mut self, input: usize, bytes: u64) {
        let alignment = &mut self.effects.inputs[input].alignment;
        *alignment = bytes.max(*alignment);
    }

    pub(super) fn is_stream(&self, global: GlobalId) -> bool {
        let global = &self.program.globals[global];
        !global.defined && matches!(global.name.as_str(), "stdout" | "stderr" | "_impure_ptr")
    }

    /// Whether it belongs to a plan or table. Samples that were left there are taken to come back only
    /// through a load that could be of a sample; a trace finds any other.
    pub(super) fn is_traced(&self, object: Object) -> bool {
        match object {
            Object::Parameter(index) | Object::Behind(index, _) => {
                matches!(
                    self.given.inputs[index].holds,
                    Holds::Object | Holds::Struct(_)
                )
            }
            Object::Global(id) | Object::Held(id, _) => self.given.traced.contains(&id),
            _ => false,
        }
    }

    pub(super) fn note_untraceable(&mut self, address: &Value) {
        self.effects.untraceable |= address
            .pointers
            .iter()
            .any(|pointer| self.is_traced(pointer.object));
    }

    pub(super) fn note_floats(&mut self, address: &Value, bytes: u64) {
        for pointer in &address.pointers {
            if let Object::Parameter(index) = pointer.object {
                let known = &mut self.effects.inputs[index].float_bytes;
                *known = if *known == 0 {
                    bytes
                } else {
                    bytes.min(*known)
                };
            }
        }
    }

    /// The inputs that are members of this one and lie in the span.
    fn members(&self, parent: usize, (start, end): (u64, u64)) -> Vec<usize> {
        let overlaps = |index: &usize| {
            let within = self.given.inputs[*index].within.as_ref();
            within
                .is_some_and(|(of, bytes)| *of == parent && bytes.start < end && start < bytes.end)
        };
        (parent + 1..self.given.inputs.len())
            .filter(overlaps)
            .collect()
    }

    /// What the caller may have put in this span of what an input points to.
    pub(super) fn load_input(&mut self, index: usize, span: (u64, u64), via: Option<Via>) -> Value {
        let (mut value, mut is_member) = (Value::default(), false);
        self.effects.inputs[index].read = true;
        for member in self.members(index, span) {
            let Input { holds, within, .. } = &self.given.inputs[member];
            is_member |= within
                .as_ref()
                .is_some_and(|(_, bytes)| bytes.start <= span.0 && span.1 <= bytes.end);
            self.effects.inputs[member].loaded = true;
            self.effects.inputs[member].read |= *holds == Holds::Inline;
            value.join(&self.input(member));
            if within
                .as_ref()
                .is_some_and(|(_, bytes)| (bytes.start, bytes.end) != span)
            {
                value.known = Known::Anything;
            }
        }
        if !is_member {
            let holds = self.given.inputs[index].holds;
            value.join(&Value::of(if holds == Holds::Rows {
                Known::NotNull
            } else {
                Known::Anything
            }));
            value.sample |= holds == Holds::Samples;
            value.direct |= holds == Holds::Samples;
            if let Some(via) = via.filter(|_| holds != Holds::Samples) {
                value.add(Pointer::anywhere(Object::Behind(index, via)));
            }
        }
        value
    }

    /// `via` is set if pointers could be what is loaded, and `numbers` tells whether samples could.
    pub(super) fn load(
        &mut self,
        site: Site,
        address: &Value,
        bytes: u64,
        via: Option<Via>,
        numbers: bool,
    ) -> Value {
        let mut value = Value::default();
        for from in &address.pointers {
            let (was_sample, was_direct) = (value.sample, value.direct);
            self.memory.load(*from, bytes, &mut value);
            self.log_load(site, *from, bytes, numbers);
            self.work += value.pointers.len() as u64;
            if self.is_traced(from.object) {
                value.sample &= was_sample || numbers;
                value.direct = was_direct;
            }
            let mut known = Known::Anything;
            match from.object {
                Object::Parameter(index) => {
                    let given = self.load_input(index, from.span(bytes), via);
                    let is_set = self
                        .members(index, from.span(bytes))
                        .iter()
                        .any(|m| self.effects.inputs[*m].stored);
                    known = if is_set { known } else { Known::Unset };
                    value.join(&given);
                    value.origins |= u64::from(self.given.marked == Some(index));
                }
                Object::Behind(index, _) => {
                    let is_row = self.given.inputs[index].holds == Holds::Rows;
                    value.sample |= is_row;
                    value.direct |= is_row;
                    if let Some(via) = via.filter(|_| !is_row) {
                        value.add(Pointer::anywhere(Object::Behind(index, via)));
                    }
                }
                Object::Global(id) | Object::Held(id, _) => {
                    let global = &self.program.globals[id];
                    let constant = from.object == Object::Global(id) && self.uses.is_constant(id);
                    if from.object == Object::Global(id) && global.bytes == bytes {
                        let first = if constant {
                            global.value
                        } else {
                            self.given.values.get(&id).copied()
                        };
                        known = first.map_or(known, Known::Exactly);
                    }
                    if !constant && !self.is_stream(id) {
                        self.require_definition(site, id);
                        self.effects.reads.insert(id);
                    }
                    for target in global.refers_to.iter().filter(|_| via.is_some()) {
                        match *target {
                            Operand::Global(target) => {
                                value.add(Pointer::anywhere(Object::Global(target)))
                            }
                            Operand::Function(target) => {
                                value.add(Pointer::to(Object::Function(target)))
                            }
                            _ => false,
                        };
                    }
                    if let Some(via) = via.filter(|_| !constant) {
                        value.add(Pointer::anywhere(Object::Held(id, via)));
                    }
                    let is_pointer = matches!(via, Some(Via::Member(_) | Via::Unknown));
                    if self.given.logs && !constant && from.is_exact() && !is_pointer {
                        value.origins |= log::origin(id);
                    }
                }
                Object::Errno => self.object(Reason::ReadsErrno {
                    at: self.location(site),
                }),
                Object::Stack(..) | Object::Heap { .. } | Object::Function(_) => {}
            }
            value.join(&Value::of(known));
        }
        if address.pointers.is_empty() {
            self.stray(site, address);
        }
        if via.is_none() {
            value.pointers.clear();
            value.is_address = false;
        }
        value
    }

    pub(super) fn store(&mut self, site: Site, address: &Value, bytes: u64, value: &Value) {
        let value = &self.as_stored(site, value);
        for to in &address.pointers {
            self.changed |= self.memory.store(*to, bytes, value);
            self.log_store(site, *to, bytes, value);
            self.work += value.pointers.len() as u64;
            let members = if let Object::Parameter(index) = to.object {
                self.members(index, to.span(bytes))
            } else {
                Vec::new()
            };
            for &member in &members {
                self.changed |= !std::mem::replace(&mut self.effects.inputs[member].stored, true);
            }
            let is_inline = |member: &usize| {
                let Input { holds, within, .. } = &self.given.inputs[*member];
                *holds == Holds::Inline
                    && within
                        .as_ref()
                        .is_some_and(|(_, bytes)| bytes.start <= to.span(0).0)
            };
            match members[..] {
                [only] if is_inline(&only) => self.effects.inputs[only].written = true,
                _ => self.written(site, to.object),
            }
            let is_number = |member: &usize| self.given.inputs[*member].holds == Holds::Number;
            if value.sample && to.is_exact() && members.iter().any(is_number) {
                self.forbid(site, true, SampleUse::Result);
            }
            if let Object::Parameter(index) | Object::Behind(index, _) = to.object {
                self.effects.inputs[index].takes_marked |= value.origins != 0;
            }
            if let Object::Parameter(index) = to.object {
                self.effects.inputs[index].filled |=
                    self.settled && !value.sample && value.known != Known::Exactly(0);
            }
        }
        if address.pointers.is_empty() {
            self.stray(site, address);
        }
    }

    /// A store that a sample lets happen or not leaves something that depends on it. Where the function's own
    /// blocks lie is forgotten, since allocators keep that beside all else in a block.
    fn as_stored(&self, site: Site, value: &Value) -> Value {
        let mut stored = Value {
            is_address: self.is_callers_address(value),
            ..value.clone()
        };
        if self.frames[site.frame].arrivals[site.block].is_optional {
            (stored.sample, stored.direct) = (true, true);
        }
        stored
    }

    pub(super) fn written(&mut self, site: Site, object: Object) {
        match object {
            Object::Parameter(index) | Object::Behind(index, _) => {
                self.effects.inputs[index].written = true
            }
            Object::Global(id) if self.uses.is_constant(id) => {}
            Object::Global(id) | Object::Held(id, _) => {
                self.require_definition(site, id);
                self.effects.writes.insert(id);
            }
            _ => {}
        }
    }

    fn require_definition(&mut self, site: Site, id: GlobalId) {
        let global = &self.program.globals[id];
        if !global.defined {
            let (name, at) = (global.name.clone(), self.location(site));
            let reason = if global.bytes > 0 {
                Reason::Overridable { name, at }
            } else {
                Reason::External { name, at }
            };
            self.effects.hazard.get_or_insert(reason);
        }
    }

    /// An access through a pointer that points to nothing known.
    fn stray(&mut self, site: Site, address: &Value) {
        if self.settled && address.known != Known::Exactly(0) {
            self.unfollowed(site, "an address that is not a variable's");
        }
    }
}
