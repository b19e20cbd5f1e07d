//! Loads. One may find what this call has stored, or what the caller or an earlier call left there.

use super::{Site, Solver};
use crate::analysis::effects::Holds;
use crate::analysis::known::Known;
use crate::analysis::log::{self, Via};
use crate::analysis::memory::{Object, Pointer, Span, Value};
use crate::ir::{GlobalId, Operand, Transfer};
use facc_core::reason::Reason;

/// What a load could fetch, as far as its type tells.
#[derive(Clone, Copy)]
pub(super) struct Read {
    pub bytes: u64,
    /// Set if it could fetch a pointer, to where that pointer would have come from.
    pub via: Option<Via>,
    /// Whether it has the type of a sample, or no known type.
    pub may_be_sample: bool,
}

impl Read {
    fn is_pointer(self) -> bool {
        self.via.is_some_and(|via| via != Via::Integer)
    }

    /// A read of numbers, which may be samples but are no pointers.
    pub fn numbers(bytes: u64) -> Read {
        Read {
            bytes,
            via: None,
            may_be_sample: true,
        }
    }
}

impl Solver<'_> {
    pub(super) fn load_instruction(
        &mut self,
        site: Site,
        address: &Value,
        transfer: &Transfer,
    ) -> Value {
        self.check_address(site, address, transfer);
        if let Some(bytes) = transfer.float {
            self.note_float_width(address, bytes);
        }

        let via = if transfer.pointer {
            Some(transfer.member.map_or(Via::Unknown, Via::Member))
        } else if transfer.wide {
            Some(Via::Integer)
        } else {
            None
        };
        let fits_integer_sample =
            self.is_fixed_point() && transfer.bytes == self.given.sample_bytes;
        let read = Read {
            bytes: transfer.bytes,
            via,
            may_be_sample: transfer.float.is_some() || fits_integer_sample,
        };
        self.load(site, address, read)
    }

    /// Keeps the width of the narrowest float that is loaded from each input.
    fn note_float_width(&mut self, address: &Value, bytes: u64) {
        for pointer in &address.pointers {
            if let Object::Parameter(index) = pointer.object {
                let narrowest = &mut self.effects.inputs[index].float_bytes;
                if *narrowest == 0 || bytes < *narrowest {
                    *narrowest = bytes;
                }
            }
        }
    }

    pub(super) fn load(&mut self, site: Site, address: &Value, read: Read) -> Value {
        let mut value = Value::default();
        for from in &address.pointers {
            self.load_stored(site, *from, read, &mut value);
            let known = self.load_initial(site, *from, read, &mut value);
            value.known = value.known.join(known);
        }

        // A variable lies in memory if it is passed by reference.
        if let [from] = address.pointers[..]
            && matches!(from.object, Object::Stack(..))
            && self.memory.holds_gain(from, read.bytes)
        {
            value.known = Known::Gain;
        }

        if address.pointers.is_empty() {
            self.check_unknown_address(site, address);
        }
        if read.via.is_none() {
            value.pointers.clear();
            value.is_address = false;
        }
        value
    }

    /// Widens `value` by what this call may have stored at `from`.
    fn load_stored(&mut self, site: Site, from: Pointer, read: Read, value: &mut Value) {
        let was_sample = value.sample;
        let was_direct = value.direct;
        self.memory.load(from, read.bytes, value);
        self.note_reader(site, from.object);
        self.log_load(site, from, read);
        self.work += value.pointers.len() as u64;

        // A plan's scratch and its integer tables are one object here. Samples that were left in a plan are taken to
        // come back only through a load of their type, and the trace finds any other.
        // So it is with the rows behind a table of planes and their pointers, which the experiments see unchanged.
        if self.is_traced(from.object) || self.loads_row(from, read) {
            value.sample &= was_sample || read.may_be_sample && !self.given.has_no_scratch;
            value.direct = was_direct;
        }
    }

    /// Whether it is the load of a pointer to a row from one of the caller's planes.
    fn loads_row(&self, from: Pointer, read: Read) -> bool {
        let Object::Behind(index, via) = from.object else {
            return false;
        };
        let is_plane = self.given.planes.contains(&index) && via != Via::Plane;
        is_plane && read.is_pointer() && !read.may_be_sample
    }

    /// Widens `value` by what `from` may have held before the call, and returns what else is known of the number.
    fn load_initial(&mut self, site: Site, from: Pointer, read: Read, value: &mut Value) -> Known {
        match from.object {
            Object::Parameter(index) => {
                let span = from.span(read.bytes);
                value.join(&self.load_input(index, span.clone(), read.via));
                value.origins |= u64::from(self.given.marked == Some(index));

                // What is assumed of a member holds only if the function never stores to it.
                for (member, _) in self.members(index, &span) {
                    if self.effects.inputs[member].stored {
                        return Known::Anything;
                    }
                }
                Known::Unset
            }
            Object::Behind(index, _) => {
                if self.loads_row(from, read) {
                    value.add(Pointer::anywhere(Object::Behind(index, Via::Plane)));
                } else if self.given.inputs[index].holds == Holds::Rows {
                    value.sample = true;
                    value.direct = true;
                } else if let Some(via) = read.via {
                    value.add(Pointer::anywhere(Object::Behind(index, via)));
                }
                Known::Anything
            }
            Object::Global(id) | Object::Held(id, _) => {
                self.load_global(site, id, from, read, value)
            }
            Object::Errno => {
                let at = self.location(site);
                self.add_objection(Reason::ReadsErrno { at });
                Known::Anything
            }
            Object::Heap { .. } if read.is_pointer() && self.memory.is_blank(from, read.bytes) => {
                Known::Blank
            }
            Object::Stack(..) | Object::Heap { .. } | Object::Function(_) => Known::Anything,
        }
    }

    /// What the caller may have put in this span of what the input at `index` points to.
    pub(super) fn load_input(&mut self, index: usize, span: Span, via: Option<Via>) -> Value {
        self.effects.inputs[index].read = true;

        let mut value = Value::default();
        let mut lies_in_member = false;
        for (member, bytes) in self.members(index, &span) {
            lies_in_member |= bytes.start <= span.start && span.end <= bytes.end;
            self.effects.inputs[member].loaded = true;
            self.effects.inputs[member].read |= self.given.inputs[member].holds == Holds::Inline;
            value.join(&self.input(member));
            if bytes != span {
                value.known = Known::Anything;
            }
        }
        if lies_in_member {
            return value;
        }

        let holds = self.given.inputs[index].holds;
        value.known = value.known.join(match holds {
            Holds::Rows => Known::NotNull,
            _ => Known::Anything,
        });
        if holds == Holds::Samples {
            value.sample = true;
            value.direct = true;
        } else if let Some(via) = via {
            value.add(Pointer::anywhere(Object::Behind(index, via)));
        }
        value
    }

    /// As `load_initial`, for the global `id` or memory that it leads to.
    fn load_global(
        &mut self,
        site: Site,
        id: GlobalId,
        from: Pointer,
        read: Read,
        value: &mut Value,
    ) -> Known {
        let global = &self.program.globals[id];
        let is_itself = from.object == Object::Global(id);
        let is_constant = is_itself && self.uses.is_constant(id);
        if !is_constant && !self.is_stream(id) {
            self.require_definition(site, id);
            self.effects.reads.insert(id);
            self.mark_global(site, id);
        }

        // A pointer there is one from the initialiser, or one that an earlier call has stored.
        if let Some(via) = read.via {
            for target in &global.refers_to {
                match *target {
                    Operand::Global(target) => value.add(Pointer::anywhere(Object::Global(target))),
                    Operand::Function(target) => value.add(Pointer::to(Object::Function(target))),
                    _ => continue,
                };
            }
            if !is_constant {
                value.add(Pointer::anywhere(Object::Held(id, via)));
            }
        }

        let is_entry_of_table = !from.is_exact() && read.may_be_sample;
        if self.given.logs && !is_constant && !is_entry_of_table && !read.is_pointer() {
            value.origins |= log::origin(id);
        }

        if !is_itself || global.bytes != read.bytes {
            return Known::Anything;
        }
        let number = if is_constant {
            global.value
        } else {
            self.given.values.get(&id).copied()
        };
        number.map_or(Known::Anything, Known::Exactly)
    }
}
