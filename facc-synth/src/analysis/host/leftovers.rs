//! Who can see the working that a region leaves in memory, and that its adapter does not.

use super::accesses::Accesses;
use super::graph::{Place, Position};
use super::steady::Passes;
use super::{Fault, Host, Leftover, Owner, PlanScratch, steady};
use crate::ir::library::Model;
use crate::ir::{BlockId, Kind, MemberId, Operand};
use std::collections::BTreeSet;

impl Host<'_> {
    /// The bytes of an object that an instruction surely overwrites: from the first offset up to the second.
    fn overwritten(&self, at: Position, object: Operand) -> Option<(u64, u64)> {
        let instruction = self.graph.at(at);
        let (address, bytes) = match (
            &instruction.kind,
            self.graph.model(instruction),
            &instruction.operands[..],
        ) {
            (Kind::Store(store), _, &[_, address]) => (address, store.bytes),
            (_, Some(Model::Copy | Model::Fill), &[_, address, _, Operand::Int(bytes), ..]) => {
                (address, bytes as u64)
            }
            _ => return None,
        };
        let start = Place::of(self.graph.body, address).offset_in(object)?;
        Some((start, start.checked_add(bytes)?))
    }

    /// The first instruction in a block after which nothing of the object's old contents is left.
    fn renewal(
        &self,
        block: BlockId,
        objects: &[Operand],
        accesses: &Accesses,
    ) -> Option<Position> {
        let &[object] = objects else { return None };

        // To allocate again makes another object. A phi that comes earlier could still hold the old one.
        if let Some(allocation) = self
            .graph
            .position_of(object)
            .filter(|at| at.block == block)
            && self.graph.is_own(object)
            && accesses
                .phis
                .iter()
                .all(|phi| self.graph.dominates(allocation, *phi))
        {
            return Some(allocation);
        }

        let (bytes, mut done) = (self.graph.bytes_of(object)?, 0);
        for at in self
            .graph
            .positions(block)
            .filter(|at| accesses.writes.contains(at))
        {
            if let Some((_, end)) = self
                .overwritten(at, object)
                .filter(|(start, _)| *start <= done)
            {
                done = done.max(end);
            }
            if done >= bytes {
                return Some(at);
            }
        }
        None
    }

    /// Follows each path from the adapter's return until the objects are overwritten, and fails at a read.
    /// If a path leads to the region again, this gives the blocks that lie between two passes.
    fn follow(
        &self,
        objects: &[Operand],
        accesses: &Accesses,
    ) -> Result<Option<BTreeSet<BlockId>>, Fault> {
        let renewal = |block: BlockId| self.renewal(block, objects, accesses);
        let is_last = |block: BlockId| block == self.start.block || renewal(block).is_some();
        let reached = self.graph.blocks_after(self.bypass.block, is_last);

        for &at in accesses.reads.union(&accesses.escapes) {
            if reached.contains(&at.block) && renewal(at.block).is_none_or(|renewal| at <= renewal)
            {
                return Err(if accesses.reads.contains(&at) {
                    Fault::Read(at)
                } else {
                    Fault::Escapes(at)
                });
            }
        }
        if !reached.contains(&self.start.block) || renewal(self.start.block).is_some() {
            return Ok(None);
        }
        let is_passed = |block: &BlockId| {
            *block == self.start.block || reached.contains(block) && !is_last(*block)
        };
        let before = self
            .graph
            .blocks_before(self.start.block, |block| !is_passed(&block));
        Ok(Some(before.into_iter().filter(is_passed).collect()))
    }

    /// Fails if the host may read what the region leaves in these objects. Tells whether the next pass through the
    /// region finds it there. That pass goes the same way then, so it looks at no more than the tested ones did.
    pub(super) fn check_unread(
        &self,
        objects: &[Operand],
        accesses: &Accesses,
    ) -> Result<bool, Fault> {
        let Some(between) = self.follow(objects, accesses)? else {
            return Ok(false);
        };
        steady::check(self, &Passes::InLoop(&between)).map_err(Fault::Carried)?;
        Ok(true)
    }

    /// What the rest of the host does with memory that the region is given.
    fn accesses_outside(&self, pointers: &[Operand]) -> Accesses {
        let mut accesses = Accesses::of(self.uses, self.graph, pointers).outside(&self.inside);
        // Given twice, it may be the region's input under the other name.
        let arguments = self.graph.at(self.start).operands.iter();
        let times = arguments.filter(|it| {
            self.graph
                .origins(**it)
                .iter()
                .any(|origin| pointers.contains(origin))
        });
        accesses.escapes.remove(&self.start);
        if times.count() > 1 {
            accesses.reads.insert(self.start);
        }
        accesses
    }

    /// The loads in the host that may give the same pointer as this one: of the same member, or from the same place.
    fn like_loads(&self, pointer: Operand) -> Vec<Operand> {
        let Some((Kind::Load(first), address)) = self
            .graph
            .body
            .definition(pointer)
            .map(|it| (&it.kind, &it.operands))
        else {
            return vec![pointer];
        };
        let mut found = Vec::new();
        for other in self.graph.body.instructions() {
            if let Kind::Load(load) = other.kind
                && (other.operands == *address
                    || load.member.is_some() && load.member == first.member)
            {
                found.extend(other.result.map(Operand::Register));
            }
        }
        found
    }

    /// What becomes of the memory behind a pointer, if the adapter does not write to it.
    pub(super) fn leftover(&self, pointer: Operand) -> Leftover {
        let origins = self.graph.origins(pointer);
        let pointers: Vec<Operand> = origins
            .iter()
            .flat_map(|origin| self.like_loads(*origin))
            .collect();
        let accesses = self.accesses_outside(&pointers);

        let is_own = !origins.is_empty() && origins.iter().all(|origin| self.graph.is_own(*origin));
        let (owner, verdict) = match accesses.escapes.first() {
            Some(escape) if is_own => (Owner::Host, Err(Fault::Escapes(*escape))),
            None if is_own => (Owner::Host, self.check_unread(&pointers, &accesses)),
            _ => {
                let plan = self
                    .plan_scratch(&pointers)
                    .filter(|_| accesses.first_reader().is_none());
                (
                    plan.map_or(Owner::Caller, Owner::Plan),
                    self.check_unread(&pointers, &accesses),
                )
            }
        };
        Leftover {
            owner,
            is_found_again: verdict.map_err(|fault| self.objection(fault)),
        }
    }

    /// Describes pointers that are all loaded from one member of a struct that the host is passed.
    fn plan_scratch(&self, pointers: &[Operand]) -> Option<PlanScratch> {
        let (plan, member) = self.member_of(*pointers.first()?)?;
        let Operand::Register(parameter) = plan else {
            return None;
        };
        if !self.graph.is_parameter(plan)
            || pointers
                .iter()
                .any(|it| self.member_of(*it) != Some((plan, member)))
        {
            return None;
        }

        let (record, offset) = self.graph.program.members[member].clone();
        let steering = steady::check(self, &Passes::WithPlan(plan));
        let steering = steering.map_err(|at| self.objection(Fault::Carried(at)));
        Some(PlanScratch {
            parameter,
            record,
            offset,
            steering,
        })
    }

    /// The pointer to a struct, and the member, of which a value is the load.
    pub(super) fn member_of(&self, value: Operand) -> Option<(Operand, MemberId)> {
        let source = self.graph.body.definition(value)?;
        let Kind::Load(load) = source.kind else {
            return None;
        };
        let (place, member) = (Place::of(self.graph.body, source.operands[0]), load.member?);
        let is_direct = place.offset_in(place.base) == Some(self.graph.program.members[member].1);
        (is_direct && !load.volatile && !load.atomic).then_some((place.base, member))
    }
}
