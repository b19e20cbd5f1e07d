//! Writes the [`Log`](crate::analysis::Log) of an analysis during its last pass, if one is wanted.

use super::loads::Read;
use super::{ENTRY, FrameId, Site, Solver};
use crate::analysis::effects::Holds;
use crate::analysis::known::Known;
use crate::analysis::log::{
    self, Area, Cell, Event, Loaded, LoggedBlock, SiteId, Stored, Use, Via,
};
use crate::analysis::memory::{Object, Pointer, Value};
use crate::ir::{Instruction, IntegerOperation, Kind, Operand, Step};

fn magnitude(operand: &Operand) -> u64 {
    match operand {
        Operand::Int(value) => value.unsigned_abs(),
        _ => 0,
    }
}

/// The value of [`Use::constant`] for an instruction.
fn threshold(instruction: &Instruction) -> u64 {
    let operands = &instruction.operands;
    let largest = operands.iter().map(magnitude).max().unwrap_or(0);
    match instruction.kind {
        Kind::Integer { operation, .. } => match operation {
            IntegerOperation::ShiftRight { .. } => 1 << magnitude(&operands[1]).min(63),
            IntegerOperation::ShiftLeft => 0,
            _ => largest,
        },
        Kind::Compare(..) | Kind::Switch => largest,
        _ => 0,
    }
}

/// Whether this instruction stores an address, as a pointer or as an integer.
fn stores_address(site: Site, value: &Value) -> bool {
    value.is_address || matches!(site.instruction.kind, Kind::Store(store) if store.pointer)
}

impl Solver<'_> {
    fn is_logging(&self) -> bool {
        self.settled && self.given.logs
    }

    /// Copies the control flow of the fixed point into the log, with no events yet.
    pub(super) fn start_log(&mut self) {
        if !self.is_logging() {
            return;
        }
        for frame in 0..self.frames.len() {
            let mut blocks = Vec::new();
            for (id, block) in self.body(frame).blocks.iter().enumerate() {
                blocks.push(LoggedBlock {
                    events: Vec::new(),
                    predecessors: self.frames[frame].arrivals[id]
                        .from
                        .iter()
                        .copied()
                        .collect(),
                    returns: self.is_reached(frame, id) && block.returns(),
                });
            }
            self.effects.log.frames.push(blocks);
        }
    }

    pub(super) fn site_id(&self, site: Site) -> SiteId {
        let call = match self.frames[site.frame].call {
            Some(call) => std::ptr::from_ref(call).addr(),
            None => 0,
        };
        (call, std::ptr::from_ref(site.instruction).addr())
    }

    fn holds_samples(&self, area: Area) -> bool {
        match area.input() {
            Some(index) => matches!(self.given.inputs[index].holds, Holds::Samples | Holds::Rows),
            None => false,
        }
    }

    /// The state that an access touches. Samples, constants and memory that ends with the call are not state.
    fn cell(&self, pointer: Pointer, bytes: u64) -> Option<Cell> {
        let area = pointer.object.area()?;
        let is_state = match area {
            Area::Input(..) | Area::Behind(..) => !self.holds_samples(area),
            Area::Global(id) => !self.uses.is_constant(id) && !self.is_stream(id),
            Area::Held(id, _) => !self.is_stream(id),
        };
        if !is_state {
            return None;
        }

        let span = pointer.span(bytes);
        Some(Cell {
            area,
            start: span.start,
            end: span.end,
        })
    }

    fn add_event(&mut self, site: Site, event: Event) {
        let block = &mut self.effects.log.frames[site.frame][site.block];
        block.events.push(event);
    }

    pub(super) fn log_call(&mut self, site: Site, frames: Vec<FrameId>) {
        if self.is_logging() && !frames.is_empty() {
            self.add_event(site, Event::Call(frames));
        }
    }

    pub(super) fn log_load(&mut self, site: Site, from: Pointer, read: Read) {
        if !self.is_logging() {
            return;
        }

        let loaded = match &site.instruction.kind {
            _ if read.may_be_sample => Loaded::Numbers,
            Kind::Load(load) if load.pointer => Loaded::Pointer,
            Kind::Load(load) if load.member.is_some() => Loaded::IntegerMember,
            Kind::Load(_) => Loaded::Integer,
            _ => Loaded::Numbers,
        };
        self.note_own_load(site, from, read.bytes, loaded);
        if let Some(cell) = self.cell(from, read.bytes)
            && !self.is_left_out(site)
        {
            self.add_event(site, Event::Load(self.site_id(site), cell, loaded));
        }
    }

    pub(super) fn log_store(&mut self, site: Site, to: Pointer, bytes: u64, value: &Value) {
        if !self.is_logging() {
            return;
        }

        self.note_own_store(site, to, bytes);

        // An address that is left among the samples has reached the caller.
        if stores_address(site, value)
            && let Some(place) = to.object.area()
            && self.holds_samples(place)
        {
            for area in self.areas_behind(value.pointers.clone()) {
                self.effects.log.escapes.push((area, Some(place)));
            }
        }

        if let Some(cell) = self.cell(to, bytes) {
            let stored = self.classify_store(site, cell, value);
            self.note_store_to_state(site, (to, cell), (value, stored));
            self.add_event(site, Event::Store(self.site_id(site), cell, stored));
        }
    }

    fn classify_store(&self, site: Site, cell: Cell, value: &Value) -> Stored {
        let is_address = stores_address(site, value);
        let is_from_same_global = match cell.area.global() {
            Some(id) => value.origins & log::origin(id) != 0,
            None => false,
        };

        if is_address && value.objects().any(|it| matches!(it, Object::Parameter(_))) {
            Stored::InputAddress
        } else if value.sample {
            Stored::Samples
        } else if matches!(value.known, Known::Exactly(_)) {
            Stored::Constant
        } else if is_from_same_global && self.is_increment(site) {
            Stored::Count
        } else if is_address && !self.is_only_stream(value) {
            Stored::Pointer
        } else {
            Stored::Other
        }
    }

    /// Callers have `stdout` and `stderr` anyway, so a pointer to one of them gives nothing away.
    fn is_standard_stream(&self, object: Object) -> bool {
        matches!(object, Object::Held(id, _) if self.is_stream(id))
    }

    fn is_only_stream(&self, value: &Value) -> bool {
        !value.pointers.is_empty() && value.objects().all(|it| self.is_standard_stream(it))
    }

    /// Whether the value that is stored was loaded from the same place, and has had something added or subtracted.
    fn is_increment(&self, site: Site) -> bool {
        let Kind::Store(store) = &site.instruction.kind else {
            return false;
        };
        let [value, address] = site.instruction.operands[..] else {
            return false;
        };

        // Each operand goes with whether a sum lies between it and the store.
        let mut pending = vec![(value, false)];
        while let Some((operand, is_summed)) = pending.pop() {
            let Some(source) = self.body(site.frame).definition(operand) else {
                continue;
            };
            match source.kind {
                Kind::Load(load) => {
                    let is_same_place = source.operands[0] == address
                        || load.member.is_some() && load.member == store.member;
                    if is_summed && is_same_place {
                        return true;
                    }
                }
                Kind::Integer {
                    operation: IntegerOperation::Add | IntegerOperation::Subtract,
                    ..
                } => {
                    for term in &source.operands {
                        pending.push((*term, true));
                    }
                }
                Kind::Integer { .. } | Kind::Convert { .. } => {
                    pending.push((source.operands[0], is_summed));
                }
                _ => {}
            }
        }
        false
    }

    /// Logs the instruction if it works on a number that came from a global.
    pub(super) fn log_use(&mut self, site: Site) {
        if !self.is_logging() || matches!(site.instruction.kind, Kind::Phi(_) | Kind::Select) {
            return;
        }
        let origins = self.operands_from(site, 0).origins;
        if origins & !log::INFLUENCES == 0 {
            return;
        }

        let is_match = match site.instruction.kind {
            Kind::Compare(predicate, _) => predicate.is_symmetric(),
            _ => site.instruction.kind == Kind::Switch,
        };
        let steers = match site.instruction.kind {
            Kind::Compare(..) | Kind::Switch | Kind::Address { .. } => true,
            Kind::Return => site.frame == ENTRY,
            _ => false,
        };
        self.effects.log.uses.push(Use {
            site: self.site_id(site),
            origins,
            steers,
            constant: threshold(site.instruction),
            is_rare_match: is_match && origins & log::RARE != 0,
        });
    }

    /// The lasting areas that these pointers lead to, directly or through new blocks.
    fn areas_behind(&self, mut pending: Vec<Pointer>) -> Vec<Area> {
        let mut seen = Vec::new();
        let mut found = Vec::new();
        while let Some(pointer) = pending.pop() {
            if seen.contains(&pointer.object) {
                continue;
            }
            seen.push(pointer.object);

            match pointer.object.area() {
                Some(Area::Behind(_, Via::Integer) | Area::Held(_, Via::Integer)) => {}
                Some(_) if self.is_standard_stream(pointer.object) => {}
                Some(area) => found.push(area),
                None => pending.extend(self.memory.pointers_in(pointer.object)),
            }
        }
        found
    }

    /// A `memcpy` between samples and a plan's arrays moves numbers. One between samples and the members of a plan may
    /// move a pointer, and then the caller shares the memory behind that.
    pub(super) fn log_copied_members(&mut self, site: Site, to: &Value, from: &Value) {
        if !self.is_logging() || self.given.watch.is_none() {
            return;
        }
        for (position, members, other) in [(1, to, from), (2, from, to)] {
            let mut areas = other.objects().filter_map(Object::area);
            if areas.any(|it| self.holds_samples(it)) && self.is_at_member(site, position, members)
            {
                self.log_handed_over(members);
            }
        }
    }

    /// Whether an operand with this value points to a struct or to one of its members, and not into an array.
    fn is_at_member(&self, site: Site, position: usize, value: &Value) -> bool {
        let body = self.body(site.frame);
        let mut source = body.definition(site.instruction.operands[position]);
        while let Some(cast) = source.filter(|it| it.kind == Kind::Copy) {
            source = body.definition(cast.operands[0]);
        }

        let takes_member = source.is_some_and(|it| {
            matches!(&it.kind, Kind::Address { steps, .. } if matches!(steps[..], [Step::Member(_)]))
        });
        takes_member || value.pointers.iter().any(|pointer| pointer.is_exact())
    }

    /// Logs that the caller's own code is given this value.
    pub(super) fn log_handed_over(&mut self, value: &Value) {
        if !self.is_logging() {
            return;
        }
        let mut pointers = value.pointers.clone();
        pointers.retain(|it| self.cell(*it, 1).is_some());
        for area in self.areas_behind(pointers) {
            self.effects.log.escapes.push((area, None));
        }
    }

    /// Logs the areas whose addresses are returned, or are left where another input or global leads.
    pub(super) fn log_escapes(&mut self) {
        if !self.is_logging() {
            return;
        }

        // To hand an argument back tells the caller nothing new.
        let mut returned = self.frames[ENTRY].result.pointers.clone();
        returned.retain(|it| !(matches!(it.object, Object::Parameter(_)) && it.is_start()));
        returned.extend(self.hidden_result().map(Pointer::to));
        for area in self.areas_behind(returned) {
            self.effects.log.escapes.push((area, None));
        }

        for holder in self.memory.holders() {
            let Some(place) = holder.area() else {
                continue;
            };
            // A block that is copied to the samples is taken for numbers. `log_store` sees a pointer that is put there.
            if self.holds_samples(place) {
                continue;
            }
            for area in self.areas_behind(self.memory.pointers_in(holder).copied().collect()) {
                if area.input() != place.input() || area.global() != place.global() {
                    self.effects.log.escapes.push((area, Some(place)));
                }
            }
        }
    }
}
