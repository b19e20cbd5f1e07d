//! Stores, and the checks that they share with loads.

use super::{Site, Solver};
use crate::analysis::effects::Holds;
use crate::analysis::known::Known;
use crate::analysis::log::SETTING;
use crate::analysis::memory::{Object, Pointer, Span, Value, overlap};
use crate::ir::{GlobalId, Kind, Transfer};
use facc_core::reason::SampleUse;

impl Solver<'_> {
    /// Checks the address of a load or a store. A volatile or atomic access is an effect that an adapter would drop,
    /// unless it is to memory that the call itself has made.
    pub(super) fn check_address(&mut self, site: Site, address: &Value, transfer: &Transfer) {
        if address.sample {
            self.misuses_sample(site, SampleUse::Index);
        }

        for pointer in &address.pointers {
            match pointer.object {
                Object::Stack(..) | Object::Heap { .. } => continue,
                Object::Parameter(index) => self.require_alignment(index, transfer.align),
                _ => {}
            }
            // The guard reads a global table on every call too.
            let is_table = matches!(pointer.object, Object::Global(_))
                && self.is_traced(pointer.object)
                && matches!(site.instruction.kind, Kind::Load(load) if load.float.is_some());
            if transfer.volatile && !is_table && !self.is_only_cast_to_volatile(site, address) {
                self.has_side_effect(site, "accesses volatile memory");
            } else if transfer.atomic && !self.is_initialisation_flag(pointer.object) {
                self.has_side_effect(site, "accesses atomic memory");
            }
        }
    }

    /// Whether a volatile access is to an array of samples that the same block also accesses plainly. No volatile
    /// object may be accessed so, and the cast can only be there to steer the compiler.
    fn is_only_cast_to_volatile(&self, site: Site, address: &Value) -> bool {
        let [Pointer { object, .. }] = address.pointers[..] else {
            return false;
        };
        if !matches!(object, Object::Parameter(it) if self.given.inputs[it].holds == Holds::Samples)
        {
            return false;
        }
        // The addresses of the block's later accesses are not known before the last pass.
        if !self.settled {
            return true;
        }

        let instructions = &self.body(site.frame).blocks[site.block].instructions;
        instructions.iter().any(|instruction| {
            let position = match instruction.kind {
                Kind::Load(load) if load.is_plain() => 0,
                Kind::Store(store) if store.is_plain() => 1,
                _ => return false,
            };
            let other = Site {
                instruction,
                ..site
            };
            self.operand(other, position).objects().eq([object])
        })
    }

    /// Whether it is the flag in which C++ looks up whether a static variable has been initialised.
    fn is_initialisation_flag(&self, object: Object) -> bool {
        matches!(object, Object::Global(id) if self.program.globals[id].name.starts_with("_ZGV"))
    }

    pub(super) fn require_alignment(&mut self, input: usize, bytes: u64) {
        let alignment = &mut self.effects.inputs[input].alignment;
        *alignment = bytes.max(*alignment);
    }

    /// Whether it is the C library's standard output or error.
    pub(super) fn is_stream(&self, global: GlobalId) -> bool {
        let global = &self.program.globals[global];
        !global.defined && matches!(global.name.as_str(), "stdout" | "stderr" | "_impure_ptr")
    }

    /// Whether it belongs to a plan or table, whose loads and stores are also traced when the function is run.
    pub(super) fn is_traced(&self, object: Object) -> bool {
        match object {
            Object::Parameter(index) | Object::Behind(index, _) => {
                let holds = self.given.inputs[index].holds;
                matches!(holds, Holds::Object | Holds::Struct(_))
            }
            Object::Global(id) | Object::Held(id, _) => self.given.traced.contains(&id),
            _ => false,
        }
    }

    /// Notes that `address` goes to a library function, whose accesses no trace shows.
    pub(super) fn note_untraceable(&mut self, address: &Value) {
        for pointer in &address.pointers {
            self.effects.untraceable |= self.is_traced(pointer.object);
        }
    }

    /// The inputs that are members of `parent` and overlap the span, each with its bytes in `parent`.
    pub(super) fn members(&self, parent: usize, span: &Span) -> Vec<(usize, Span)> {
        let mut found = Vec::new();
        for index in parent + 1..self.given.inputs.len() {
            if let Some((owner, bytes)) = &self.given.inputs[index].within
                && *owner == parent
                && overlap(bytes, span)
            {
                found.push((index, bytes.clone()));
            }
        }
        found
    }

    pub(super) fn store_instruction(
        &mut self,
        site: Site,
        value: &Value,
        address: &Value,
        transfer: &Transfer,
    ) {
        self.check_address(site, address, transfer);
        if value.sample
            && let Some(bytes) = transfer.float
        {
            self.effects.widest_kept = self.effects.widest_kept.max(8 * bytes);
        }
        self.store(site, address, transfer.bytes, value);
    }

    pub(super) fn store(&mut self, site: Site, address: &Value, bytes: u64, value: &Value) {
        let value = &self.as_stored(site, value);
        for to in &address.pointers {
            let mut has_grown = self.memory.store(*to, bytes, value);
            if !matches!(value.known, Known::Unset | Known::Blank | Known::Exactly(0)) {
                has_grown |= self.memory.fill(*to, bytes);
            }
            if has_grown {
                self.object_has_grown(to.object);
            }
            self.log_store(site, *to, bytes, value);
            self.work += value.pointers.len() as u64;

            match to.object {
                Object::Parameter(index) => self.store_to_input(site, index, *to, bytes, value),
                other => self.note_written(site, other),
            }
            if let Some(index) = to.object.input() {
                self.effects.inputs[index].takes_marked |= value.origins != 0;
            }
        }

        if address.pointers.is_empty() {
            self.check_unknown_address(site, address);
        }
    }

    /// What memory holds after `value` is stored here.
    fn as_stored(&self, site: Site, value: &Value) -> Value {
        // Only the addresses of the caller's arrays stay marked. An allocator keeps those of its own blocks beside the
        // blocks' contents, which would then all count as addresses.
        let mut stored = Value {
            is_address: self.is_callers_address(value),
            ..value.clone()
        };

        // A plan's tables are one object with its integers, which must not seem to depend on the sign of a sine.
        if matches!(site.instruction.kind, Kind::Store(store) if store.float.is_some()) {
            stored.origins &= !SETTING;
        }

        // If a sample decides whether the store happens, what is found there later depends on that sample.
        if self.frames[site.frame].arrivals[site.block].is_optional {
            stored.sample = true;
            stored.direct = true;
        }
        stored
    }

    /// Notes a store to what the input at `index` points to, and to the inputs that are members of that.
    fn store_to_input(&mut self, site: Site, index: usize, to: Pointer, bytes: u64, value: &Value) {
        let span = to.span(bytes);
        let members = self.members(index, &span);
        let mut hits_number = false;
        for &(member, _) in &members {
            if !std::mem::replace(&mut self.effects.inputs[member].stored, true) {
                self.object_has_grown(to.object);
            }
            hits_number |= self.given.inputs[member].holds == Holds::Number;
        }

        // A store into an array of samples that lies inside a struct does not write the rest of the struct.
        let written = match &members[..] {
            [(only, extent)]
                if self.given.inputs[*only].holds == Holds::Inline
                    && extent.start <= span.start =>
            {
                *only
            }
            _ => index,
        };
        self.effects.inputs[written].written = true;

        // A member that the caller reads as a plain number is a result, like a status.
        if value.sample && to.is_exact() && hits_number {
            self.misuses_sample(site, SampleUse::Result);
        }
        self.effects.inputs[index].filled |=
            self.settled && !value.sample && value.known != Known::Exactly(0);
    }

    /// Notes a write, if it is to memory that outlives the call.
    pub(super) fn note_written(&mut self, site: Site, object: Object) {
        match object {
            Object::Parameter(index) | Object::Behind(index, _) => {
                self.effects.inputs[index].written = true;
            }
            Object::Stack(..) => self.note_local_write(site, object),
            Object::Global(id) if self.uses.is_constant(id) => {}
            Object::Global(id) | Object::Held(id, _) => {
                self.require_definition(site, id);
                self.effects.writes.insert(id);
                self.mark_global(site, id);
            }
            _ => {}
        }
    }

    /// A global is known only if the definition that will be linked is in the sources.
    pub(super) fn require_definition(&mut self, site: Site, id: GlobalId) {
        let global = &self.program.globals[id];
        if global.defined {
            return;
        }
        if global.bytes > 0 {
            self.uses_overridable(site, &global.name);
        } else {
            self.uses_external(site, &global.name);
        }
    }

    /// Checks an access through a pointer that points to no known object. Unless it is null or unset, it could be a device
    /// register or any other memory.
    pub(super) fn check_unknown_address(&mut self, site: Site, address: &Value) {
        if self.settled && !matches!(address.known, Known::Exactly(0) | Known::Blank) {
            self.cannot_follow(site, "an address that is not a variable's");
        }
    }
}
