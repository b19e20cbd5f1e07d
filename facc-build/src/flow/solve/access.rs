//! Loads and stores, and the effects that they have on parameters and globals.

use super::{Site, Solver};
use crate::flow::effects::Input;
use crate::flow::ir::{GlobalId, Operand};
use crate::flow::memory::{Known, Object, Pointer, Value};
use crate::reason::{Reason, SampleUse};

impl Solver<'_> {
    pub(super) fn check_address(&mut self, site: Site, address: &Value, volatile: bool) {
        self.forbid(site, address.sample, SampleUse::Index);
        let is_local = |pointer: &Pointer| matches!(pointer.object, Object::Stack(..) | Object::Heap { .. });
        if volatile && !address.pointers.iter().all(is_local) {
            self.object(Reason::Volatile { at: self.location(site) });
        }
    }

    pub(super) fn is_stream(&self, global: GlobalId) -> bool {
        let global = &self.program.globals[global];
        !global.defined && matches!(global.name.as_str(), "stdout" | "stderr")
    }

    pub(super) fn load(&mut self, site: Site, address: &Value, bytes: u64, pointer: bool) -> Value {
        let mut value = Value::default();
        for from in &address.pointers {
            self.memory.load(*from, bytes, &mut value);
            let mut known = Known::Anything;
            match from.object {
                Object::Parameter(index) => {
                    self.effects.parameters[index].read = true;
                    value.sample |= self.inputs[index] == Input::Samples;
                    if pointer && self.inputs[index] == Input::Object {
                        value.add(Pointer::anywhere(from.object));
                    }
                }
                Object::Global(id) | Object::Held(id) => {
                    let global = &self.program.globals[id];
                    let constant = from.object == Object::Global(id) && self.uses.is_constant(id);
                    if constant && global.bytes == bytes {
                        known = global.value.map_or(known, Known::Exactly);
                    }
                    if !constant && !self.is_stream(id) {
                        self.require_definition(site, id);
                        self.effects.reads.insert(id);
                    }
                    for target in global.refers_to.iter().filter(|_| pointer) {
                        match *target {
                            Operand::Global(target) => value.add(Pointer::anywhere(Object::Global(target))),
                            Operand::Function(target) => value.add(Pointer::to(Object::Function(target))),
                            _ => false,
                        };
                    }
                    if pointer && !constant {
                        value.add(Pointer::anywhere(Object::Held(id)));
                    }
                }
                Object::Errno => self.object(Reason::ReadsErrno { at: self.location(site) }),
                Object::Stack(..) | Object::Heap { .. } | Object::Function(_) => {}
            }
            value.join(&Value::of(known));
        }
        if address.pointers.is_empty() {
            self.stray(site, address);
        }
        if !pointer {
            value.pointers.clear();
        }
        value
    }

    pub(super) fn store(&mut self, site: Site, address: &Value, bytes: u64, value: &Value) {
        for to in &address.pointers {
            self.changed |= self.memory.store(*to, bytes, value);
            self.written(site, to.object);
        }
        if address.pointers.is_empty() {
            self.stray(site, address);
        }
    }

    pub(super) fn written(&mut self, site: Site, object: Object) {
        match object {
            Object::Parameter(index) => self.effects.parameters[index].written = true,
            Object::Global(id) if self.uses.is_constant(id) => {}
            Object::Global(id) | Object::Held(id) => {
                self.require_definition(site, id);
                self.effects.writes.insert(id);
            }
            _ => {}
        }
    }

    fn require_definition(&mut self, site: Site, id: GlobalId) {
        let global = &self.program.globals[id];
        if !global.defined {
            let reason = Reason::External { name: global.name.clone(), at: self.location(site) };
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
