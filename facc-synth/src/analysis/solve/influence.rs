//! Follows what a value depends on, for a function that keeps a cache in globals: its arguments, the cache, or a
//! *rare* condition on either.
//!
//! The experiments on a cache call the function at every small size. So they meet both outcomes of `n % 8 == 0`, but
//! maybe not of `n % 211 == 0`. A value is rare if such a large constant went into it.

use super::{FrameId, Site, Solver};
use crate::analysis::known::Known;
use crate::analysis::log::{ARGUMENT, CACHE, INFLUENCES, LARGEST_TRIED, RARE, SETTING};
use crate::analysis::memory::{Object, Value};
use crate::ir::{BlockId, Body, Conversion, IntegerOperation, Kind, Operand};
use std::collections::BTreeSet;

/// An argument may be the logarithm of the size, and then the experiments go little further than this.
const LARGEST_LOGARITHM: u64 = 8;

/// The blocks whose branches decide which value a phi in `block` takes.
fn deciding_blocks(body: &Body, predecessors: &[Vec<BlockId>], block: BlockId) -> Vec<BlockId> {
    let mut found = Vec::new();

    // At the head of a loop they are those that can leave it.
    let last = predecessors[block].iter().copied().max().unwrap_or(0);
    for inside in block..=last {
        let mut successors = body.blocks[inside].successors.iter();
        if successors.any(|next| *next > last) {
            found.push(inside);
        }
    }

    // Elsewhere they lie on the ways back to the block that all those ways share.
    let mut pending: BTreeSet<BlockId> = predecessors[block].iter().copied().collect();
    pending.retain(|before| *before < block);
    if pending.len() < 2 {
        return found;
    }
    while let Some(latest) = pending.pop_last() {
        found.push(latest);
        if pending.is_empty() {
            break;
        }
        pending.extend(predecessors[latest].iter().filter(|it| **it < latest));
    }
    found
}

impl Solver<'_> {
    pub(super) fn follows_influences(&self) -> bool {
        self.given.caches.is_some()
    }

    pub(super) fn is_standard_frame(&self, frame: FrameId) -> bool {
        self.symbol(self.frames[frame].function).is_standard
    }

    /// What the branch at the end of a block depends on. One that is decided depends on nothing.
    pub(super) fn branch_influences(&self, frame: FrameId, block: BlockId) -> u64 {
        let Some(instruction) = self.body(frame).blocks[block].instructions.last() else {
            return 0;
        };
        if !matches!(instruction.kind, Kind::Branch | Kind::Switch) {
            return 0;
        }

        let site = Site {
            frame,
            block,
            instruction,
        };
        let condition = self.operand(site, 0);
        match condition.known {
            Known::Exactly(_) => 0,
            _ if self.is_tried_test(site) => condition.origins & INFLUENCES & !SETTING,
            _ => condition.origins & INFLUENCES | self.rarity(site, condition.origins),
        }
    }

    /// Adds to the result of an instruction the influences that `evaluate` does not hand on.
    pub(super) fn add_influences(&mut self, site: Site, result: &mut Value) {
        match site.instruction.kind {
            Kind::Phi(_) => result.origins |= self.deciding_influences(site),
            Kind::Load(load) => {
                let address = self.operand(site, 0);
                // A cache may be looked up by a hash of the size, which says nothing about what is found there.
                result.origins |= address.origins & INFLUENCES & !RARE;
                for object in address.objects() {
                    let is_integer = load.float.is_none() && !load.pointer;
                    result.origins |= self.influence_of(site, object, is_integer);
                }
            }
            Kind::Call => {}
            _ => {
                let influences = self.operands_from(site, 0).origins & INFLUENCES;
                if site.instruction.kind != Kind::Select {
                    result.origins |= influences | self.rarity(site, influences);
                }
            }
        }
    }

    fn deciding_influences(&mut self, site: Site) -> u64 {
        let body = self.body(site.frame);
        let function = self.frames[site.frame].function;
        let predecessors = &self.layout(site.frame).predecessors;
        let key = (function, site.block);
        self.deciding
            .entry(key)
            .or_insert_with(|| deciding_blocks(body, predecessors, site.block));

        let mut influences = 0;
        for &block in &self.deciding[&key] {
            influences |= self.branch_influences(site.frame, block);
        }
        influences
    }

    /// What it means for a value that it is loaded from this object.
    fn influence_of(&self, site: Site, object: Object, is_integer: bool) -> u64 {
        match object {
            Object::Global(id) if self.uses.is_constant(id) => 0,
            Object::Global(id) if self.is_setting(id) => ARGUMENT | SETTING,
            Object::Global(id) | Object::Held(id, _) => match &self.given.caches {
                Some(caches) if caches.contains(&id) => CACHE,
                // A setting is as good as an argument.
                _ => ARGUMENT,
            },
            Object::Parameter(_) | Object::Behind(..) => ARGUMENT,
            // The branches that lead to a store are not followed, so they may have chosen a variable in memory.
            Object::Stack(..) if is_integer && !self.is_standard_frame(site.frame) => ARGUMENT,
            _ => 0,
        }
    }

    /// `RARE` if the instruction puts a large constant to a value with these influences.
    fn rarity(&self, site: Site, influences: u64) -> u64 {
        if influences & (ARGUMENT | CACHE) == 0 || self.is_standard_frame(site.frame) {
            return 0;
        }

        let mut largest = 0;
        for position in 0..site.instruction.operands.len() {
            let magnitude = match site.instruction.operands[position] {
                Operand::Float(bits) => f64::from_bits(bits).abs() as u64,
                _ => match self.operand(site, position).known {
                    Known::Exactly(value) => value.unsigned_abs(),
                    _ => 0,
                },
            };
            largest = largest.max(magnitude);
        }

        let is_rare = match site.instruction.kind {
            Kind::Compare(..) | Kind::Switch if influences & CACHE == 0 => {
                largest > LARGEST_LOGARITHM
            }
            Kind::Integer {
                operation: IntegerOperation::ShiftRight { .. },
                ..
            } => largest > LARGEST_TRIED.ilog2().into(),
            Kind::Compare(..) | Kind::Switch | Kind::Integer { .. } => largest > LARGEST_TRIED,
            Kind::Convert {
                conversion: Conversion::Truncate,
                to,
                ..
            } => matches!(to, 8 | 16),
            _ => false,
        };
        if is_rare { RARE } else { 0 }
    }
}
