//! Writes the log of an analysis, in its last pass.

use super::{Site, Solver};
use crate::analysis::effects::Holds;
use crate::analysis::known::Known;
use crate::analysis::log;
use crate::analysis::log::{Area, Cell, Event, Loaded, LoggedBlock, SiteId, Stored, Use, Via};
use crate::analysis::memory::{Object, Pointer, Value};
use crate::ir::{Instruction, IntegerOperation, Kind, Operand};

/// See `Use::constant`.
fn threshold(instruction: &Instruction) -> u64 {
    let constant = |operand: &Operand| {
        if let Operand::Int(value) = operand {
            value.unsigned_abs()
        } else {
            0
        }
    };
    let largest = instruction.operands.iter().map(constant).max().unwrap_or(0);
    match instruction.kind {
        Kind::Integer {
            operation: IntegerOperation::ShiftRight { .. },
            ..
        } => 1 << constant(&instruction.operands[1]).min(63),
        Kind::Integer {
            operation: IntegerOperation::Add | IntegerOperation::ShiftLeft,
            ..
        } => 0,
        Kind::Compare(..) | Kind::Switch | Kind::Integer { .. } => largest,
        _ => 0,
    }
}

impl Solver<'_> {
    fn is_logging(&self) -> bool {
        self.settled && self.given.logs
    }

    pub(super) fn start_log(&mut self) {
        if !self.is_logging() {
            return;
        }
        for frame in 0..self.frames.len() {
            let mut blocks = Vec::new();
            for (id, (block, arrival)) in self
                .body(frame)
                .blocks
                .iter()
                .zip(&self.frames[frame].arrivals)
                .enumerate()
            {
                let is_reached = id == 0 || !arrival.from.is_empty();
                let returns = is_reached
                    && block
                        .instructions
                        .last()
                        .is_some_and(|last| last.kind == Kind::Return);
                blocks.push(LoggedBlock {
                    events: Vec::new(),
                    predecessors: arrival.from.clone(),
                    returns,
                });
            }
            self.effects.log.frames.push(blocks);
        }
    }

    fn site_id(&self, site: Site) -> SiteId {
        let call = self.frames[site.frame]
            .call
            .map_or(0, |call| std::ptr::from_ref(call).addr());
        (call, std::ptr::from_ref(site.instruction).addr())
    }

    fn holds_samples(&self, area: Area) -> bool {
        area.input().is_some_and(|index| {
            matches!(self.given.inputs[index].holds, Holds::Samples | Holds::Rows)
        })
    }

    /// `None` for samples, constants, and memory that ends with the call.
    fn cell(&self, pointer: Pointer, bytes: u64) -> Option<Cell> {
        let area = pointer.object.area()?;
        let is_state = match area {
            Area::Input(..) | Area::Behind(..) => !self.holds_samples(area),
            Area::Global(id) => !self.uses.is_constant(id) && !self.is_stream(id),
            Area::Held(id, _) => !self.is_stream(id),
        };
        let (start, end) = pointer.span(bytes);
        is_state.then_some(Cell { area, start, end })
    }

    fn add_event(&mut self, site: Site, event: Event) {
        self.effects.log.frames[site.frame][site.block]
            .events
            .push(event);
    }

    pub(super) fn log_call(&mut self, site: Site, frames: Vec<usize>) {
        if self.is_logging() && !frames.is_empty() {
            self.add_event(site, Event::Call(frames));
        }
    }

    pub(super) fn log_load(&mut self, site: Site, from: Pointer, bytes: u64, numbers: bool) {
        let Some(cell) = self.is_logging().then(|| self.cell(from, bytes)).flatten() else {
            return;
        };
        let loaded = match &site.instruction.kind {
            Kind::Load(load) if load.pointer && !numbers => Loaded::Pointer,
            Kind::Load(load) if load.member.is_some() && !numbers => Loaded::IntegerMember,
            Kind::Load(_) if !numbers => Loaded::Integer,
            _ => Loaded::Numbers,
        };
        self.add_event(site, Event::Load(self.site_id(site), cell, loaded));
    }

    pub(super) fn log_store(&mut self, site: Site, to: Pointer, bytes: u64, value: &Value) {
        if !self.is_logging() {
            return;
        }
        let is_pointer = value.is_address
            || matches!(site.instruction.kind, Kind::Store(store) if store.pointer);
        if is_pointer
            && to
                .object
                .area()
                .is_some_and(|area| self.holds_samples(area))
        {
            let areas = self.areas_behind(value.pointers.to_vec());
            self.effects
                .log
                .escapes
                .extend(areas.into_iter().map(|area| (area, to.object.area())));
        }

        let Some(cell) = self.cell(to, bytes) else {
            return;
        };
        let is_own = cell
            .area
            .global()
            .is_some_and(|id| value.origins & log::origin(id) != 0);
        let stored = if is_pointer
            && value
                .pointers
                .iter()
                .any(|it| matches!(it.object, Object::Parameter(_)))
        {
            Stored::InputAddress
        } else if value.sample {
            Stored::Samples
        } else if matches!(value.known, Known::Exactly(_)) {
            Stored::Constant
        } else if is_own && self.stores_a_step(site) {
            Stored::Count
        } else if is_pointer {
            Stored::Pointer
        } else {
            Stored::Other
        };
        self.add_event(site, Event::Store(self.site_id(site), cell, stored));
    }

    /// Whether the value that is stored is that of the same place, plus or minus something.
    fn stores_a_step(&self, site: Site) -> bool {
        let body = self.body(site.frame);
        let (Kind::Store(store), [value, address]) =
            (&site.instruction.kind, &site.instruction.operands[..])
        else {
            return false;
        };
        let mut open: Vec<(Operand, bool)> = vec![(*value, false)];
        while let Some((operand, has_stepped)) = open.pop() {
            let Some(source) = body.definition(operand) else {
                continue;
            };
            match source.kind {
                Kind::Load(load) => {
                    let is_same = source.operands[0] == *address
                        || load.member.is_some() && load.member == store.member;
                    if has_stepped && is_same {
                        return true;
                    }
                }
                Kind::Integer {
                    operation: IntegerOperation::Add | IntegerOperation::Subtract,
                    ..
                } => {
                    open.extend(source.operands.iter().map(|operand| (*operand, true)));
                }
                Kind::Integer { .. } | Kind::Convert { .. } => {
                    open.push((source.operands[0], has_stepped))
                }
                _ => {}
            }
        }
        false
    }

    pub(super) fn log_use(&mut self, site: Site) {
        if !self.is_logging() || matches!(site.instruction.kind, Kind::Phi(_) | Kind::Select) {
            return;
        }
        let origins = self.joined(site, 0).origins;
        if origins != 0 {
            let steers = match site.instruction.kind {
                Kind::Compare(..) | Kind::Switch | Kind::Address { .. } => true,
                Kind::Return => site.frame == 0,
                _ => false,
            };
            self.effects.log.uses.push(Use {
                site: self.site_id(site),
                origins,
                steers,
                constant: threshold(site.instruction),
            });
        }
    }

    /// The lasting areas that these pointers lead to, directly or through new blocks.
    fn areas_behind(&self, mut open: Vec<Pointer>) -> Vec<Area> {
        let (mut seen, mut found) = (Vec::new(), Vec::new());
        while let Some(pointer) = open.pop() {
            if seen.contains(&pointer.object) {
                continue;
            }
            seen.push(pointer.object);
            match pointer.object.area() {
                Some(Area::Behind(_, Via::Integer) | Area::Held(_, Via::Integer)) => {}
                Some(area) => found.push(area),
                None => open.extend(self.memory.pointers_in(pointer.object)),
            }
        }
        found
    }

    pub(super) fn log_escapes(&mut self) {
        if !self.is_logging() {
            return;
        }
        // To hand an argument back tells the caller nothing new.
        let is_argument = |pointer: &Pointer| {
            matches!(pointer.object, Object::Parameter(_)) && pointer.is_start()
        };
        let returned = self.frames[0]
            .result
            .pointers
            .iter()
            .copied()
            .filter(|it| !is_argument(it))
            .collect();
        let mut escapes: Vec<_> = self
            .areas_behind(returned)
            .into_iter()
            .map(|area| (area, None))
            .collect();

        for holder in self.memory.holders() {
            // A block that is copied to the samples is taken for numbers. A pointer that is stored there is logged as such.
            let Some(place) = holder.area().filter(|area| !self.holds_samples(*area)) else {
                continue;
            };
            for area in self.areas_behind(self.memory.pointers_in(holder).copied().collect()) {
                if (area.input(), area.global()) != (place.input(), place.global()) {
                    escapes.push((area, Some(place)));
                }
            }
        }
        self.effects.log.escapes.extend(escapes);
    }
}
