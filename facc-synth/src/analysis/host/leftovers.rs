//! Who can see the working that a region leaves in memory, and that its adapter does not.
//!
//! This is a liveness analysis: from the adapter's return, every path must overwrite the array, leave the function or
//! come to the region again before it reads the array.

use super::accesses::Accesses;
use super::graph::Position;
use super::invariance::{self, Passes};
use super::{Fault, Host, Leftover, Owner, PlanScratch};
use crate::ir::library::Model;
use crate::ir::{BlockId, Kind, MemberId, Operand};
use std::collections::BTreeSet;
use std::ops::Range;

/// The pointers to some scratch, and what the host does with them outside the region.
struct Scratch<'a, 'p> {
    host: &'a Host<'p>,
    pointers: &'a [Operand],
    accesses: &'a Accesses,
}

impl Scratch<'_, '_> {
    /// The bytes of an object that an instruction surely overwrites.
    fn overwritten(&self, at: Position, object: Operand) -> Option<Range<u64>> {
        let graph = self.host.graph;
        let instruction = graph.at(at);
        let model = graph.model(instruction);
        let (pointer, bytes) = match (&instruction.kind, model, &instruction.operands[..]) {
            (Kind::Store(store), _, &[_, pointer]) => (pointer, store.bytes),
            (_, Some(Model::Copy | Model::Fill), &[_, pointer, _, Operand::Int(bytes), ..]) => {
                (pointer, bytes as u64)
            }
            _ => return None,
        };

        let address = graph.address(pointer);
        if address.base != object {
            return None;
        }
        let start = address.constant_offset()?;
        Some(start..start.checked_add(bytes)?)
    }

    /// The first instruction in a block after which nothing of the old contents is left.
    fn kill(&self, block: BlockId) -> Option<Position> {
        let graph = self.host.graph;
        let &[object] = self.pointers else {
            return None;
        };

        // To allocate again makes another object. A phi that comes earlier could still hold the old one.
        let mut phis = self.accesses.phis.iter();
        if let Some(allocation) = graph.position_of(object)
            && allocation.block == block
            && graph.is_own(object)
            && phis.all(|phi| graph.dominates(allocation, *phi))
        {
            return Some(allocation);
        }

        let bytes = graph.bytes_of(object)?;
        let mut covered = 0;
        for at in graph.positions(block) {
            if !self.accesses.writes.contains(&at) {
                continue;
            }
            if let Some(written) = self.overwritten(at, object)
                && written.start <= covered
            {
                covered = covered.max(written.end);
            }
            if covered >= bytes {
                return Some(at);
            }
        }
        None
    }

    /// Whether a path from the adapter's return need not be followed past this block.
    fn ends_path(&self, block: BlockId) -> bool {
        block == self.host.start.block || self.kill(block).is_some()
    }

    /// Checks that the old contents are not seen in `live`, the blocks that they reach.
    fn check_readers(&self, live: &BTreeSet<BlockId>) -> Result<(), Fault> {
        for &at in self.accesses.reads.union(&self.accesses.escapes) {
            if !live.contains(&at.block) || self.kill(at.block).is_some_and(|kill| kill < at) {
                continue;
            }
            if self.accesses.reads.contains(&at) {
                return Err(Fault::Read(at));
            }
            return Err(Fault::Escapes(at));
        }
        Ok(())
    }

    /// If the old contents reach the region again, the blocks that lie between two passes through it.
    fn blocks_between_passes(&self, live: &BTreeSet<BlockId>) -> Option<BTreeSet<BlockId>> {
        let start = self.host.start.block;
        if !live.contains(&start) || self.kill(start).is_some() {
            return None;
        }

        let mut passed = live.clone();
        passed.retain(|block| *block == start || !self.ends_path(*block));
        let graph = self.host.graph;
        let leading_back = graph.blocks_before(start, |block| !passed.contains(&block));
        Some(&leading_back & &passed)
    }
}

impl Host<'_> {
    /// Fails if the host may read what the region leaves behind these pointers. Otherwise tells whether the next pass
    /// through the region finds it there. That pass then takes the same path, so it reads no more than the tested ones.
    pub(super) fn check_unread(
        &self,
        pointers: &[Operand],
        accesses: &Accesses,
    ) -> Result<bool, Fault> {
        let scratch = Scratch {
            host: self,
            pointers,
            accesses,
        };
        let live = self
            .graph
            .blocks_after(self.bypass.block, |block| scratch.ends_path(block));
        scratch.check_readers(&live)?;

        let Some(between) = scratch.blocks_between_passes(&live) else {
            return Ok(false);
        };
        invariance::check(self, Passes::InLoop(&between)).map_err(Fault::Carried)?;
        Ok(true)
    }

    /// What becomes of the memory behind a pointer, if the adapter does not write to it.
    pub(super) fn leftover(&self, pointer: Operand) -> Leftover {
        let graph = self.graph;
        let origins = graph.origins(pointer);
        let mut pointers = Vec::new();
        for origin in &origins {
            pointers.extend(self.aliases(*origin));
        }
        let accesses = self.accesses_outside(&pointers);

        let owner = if !origins.is_empty() && origins.iter().all(|it| graph.is_own(*it)) {
            Owner::Host
        } else if accesses.first_reader().is_none()
            && let Some(scratch) = self.plan_scratch(&pointers)
        {
            Owner::Plan(scratch)
        } else {
            Owner::Caller
        };

        // An address that escapes anywhere, even before the region, can be read through afterwards.
        let verdict = match accesses.escapes.first() {
            Some(escape) if owner == Owner::Host => Err(Fault::Escapes(*escape)),
            _ => self.check_unread(&pointers, &accesses),
        };
        Leftover {
            owner,
            is_found_again: verdict.map_err(|fault| fault.objection(graph)),
        }
    }

    /// The values in the host that may be the same pointer as this origin. If it was loaded, those are all loads of the
    /// same member or from the same address.
    fn aliases(&self, origin: Operand) -> Vec<Operand> {
        let Some(source) = self.graph.definition(origin) else {
            return vec![origin];
        };
        let Kind::Load(first) = source.kind else {
            return vec![origin];
        };

        let mut found = Vec::new();
        for other in self.graph.body.instructions() {
            if let Kind::Load(load) = other.kind
                && (other.operands == source.operands
                    || load.member.is_some() && load.member == first.member)
            {
                found.extend(other.value());
            }
        }
        found
    }

    /// What the rest of the host does with memory that the region is given.
    fn accesses_outside(&self, pointers: &[Operand]) -> Accesses {
        let mut accesses = self.accesses(pointers).outside(&self.inside);
        accesses.escapes.remove(&self.start);

        // Memory that is given twice may be the region's input under its other name.
        let mut times_given = 0;
        for argument in &self.graph.at(self.start).operands {
            let origins = self.graph.origins(*argument);
            if origins.iter().any(|origin| pointers.contains(origin)) {
                times_given += 1;
            }
        }
        if times_given > 1 {
            accesses.reads.insert(self.start);
        }
        accesses
    }

    /// Describes the pointers, if all are loaded from one member of a struct that the host is passed.
    fn plan_scratch(&self, pointers: &[Operand]) -> Option<PlanScratch> {
        let (plan, member) = self.member_of(*pointers.first()?)?;
        let Operand::Register(parameter) = plan else {
            return None;
        };
        if !self.graph.is_parameter(plan) {
            return None;
        }
        for pointer in pointers {
            if self.member_of(*pointer) != Some((plan, member)) {
                return None;
            }
        }

        let (record, offset) = self.graph.program.members[member].clone();
        let steering = invariance::check(self, Passes::WithPlan(plan));
        Some(PlanScratch {
            parameter,
            record,
            offset,
            steering: steering.map_err(|at| Fault::Carried(at).objection(self.graph)),
        })
    }

    /// If a value is a plain load of `pointer->member`, that pointer and that member.
    pub(super) fn member_of(&self, value: Operand) -> Option<(Operand, MemberId)> {
        let source = self.graph.definition(value)?;
        let Kind::Load(load) = source.kind else {
            return None;
        };
        let member = load.member?;

        let address = self.graph.address(source.operands[0]);
        let (_, offset) = self.graph.program.members[member];
        if address.constant_offset() != Some(offset) || !load.is_plain() {
            return None;
        }
        Some((address.base, member))
    }
}
