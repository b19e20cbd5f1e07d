//! Control flow: which edges can be taken, what meets where they join, and whether a sample steers them.

use super::{Site, Solver};
use crate::analysis::known::Known;
use crate::analysis::memory::Value;
use crate::ir::{BlockId, Kind, Operand, Predicate};
use facc_core::reason::SampleUse;
use std::mem::replace;

impl Solver<'_> {
    /// Joins the values on the edges that can be taken.
    pub(super) fn phi(&mut self, site: Site, blocks: &[BlockId]) -> Value {
        let arrival = &self.frames[site.frame].arrivals[site.block];
        let mut value = Value::default();
        let mut heads_loop = false;
        for (position, block) in blocks.iter().enumerate() {
            heads_loop |= *block >= site.block;
            if arrival.from.contains(block) {
                value.join(&self.operand(site, position));
            }
        }

        // A loop's counter would become unknown in the next pass anyway. Saying so now saves that pass.
        if heads_loop && !matches!(value.known, Known::Unset | Known::NotNull) {
            value.known = Known::Anything;
        }
        if arrival.is_chosen {
            value.sample = true;
            value.direct = true;
            value.known = Known::Anything;
        }

        if value.sample {
            for operand in &site.instruction.operands {
                self.note_kept(site, *operand);
            }
        }
        value
    }

    pub(super) fn select(&mut self, site: Site, condition: Value) -> Value {
        if condition.sample && !self.is_fixed_point() {
            self.misuses_sample(site, SampleUse::Branch);
        }
        let mut value = match condition.known {
            Known::Unset => return Value::default(),
            Known::Exactly(0) => self.operand(site, 2),
            Known::Exactly(_) => self.operand(site, 1),
            _ => self.operands_from(site, 1),
        };

        // The result also depends on all that the condition depends on.
        value.join(&Value {
            known: Known::Unset,
            ..condition.number()
        });
        value
    }

    /// How many loops an instruction is in, counting those of its callers.
    pub(super) fn loop_depth(&self, site: Site) -> usize {
        self.frames[site.frame].outer_loops + self.layout(site.frame).loop_depths[site.block]
    }

    /// Marks the edges out of this block that can be taken under `condition`.
    pub(super) fn branch(&mut self, site: Site, condition: Known) {
        let successors = &self.body(site.frame).blocks[site.block].successors;
        let taken = match (&site.instruction.kind, condition) {
            (_, Known::Unset) => &[],
            (Kind::Branch, Known::Exactly(0)) => &successors[1..],
            (Kind::Branch, Known::Exactly(_)) => &successors[..1],
            (Kind::Switch, Known::Exactly(value)) => {
                let cases = &site.instruction.operands[1..];
                match cases.iter().position(|case| *case == Operand::Int(value)) {
                    Some(case) => std::slice::from_ref(&successors[case + 1]),
                    None => &successors[..1],
                }
            }
            _ => &successors[..],
        };

        for block in taken {
            let from = &mut self.frames[site.frame].arrivals[*block].from;
            if from.insert(site.block) {
                self.block_has_grown(site.frame, *block);
            }
        }
    }

    /// Checks what a branch or a switch depends on.
    pub(super) fn check_condition(&mut self, site: Site, condition: &Value) {
        if site.instruction.kind == Kind::Switch {
            self.check_switch(site, condition);
        } else if condition.sample {
            self.branch_on_sample(site);
        }
    }

    fn check_switch(&mut self, site: Site, condition: &Value) {
        if condition.sample {
            self.misuses_sample(site, SampleUse::Branch);
        }
        self.forbid_address(site, condition);

        for position in 1..site.instruction.operands.len() {
            let case = self.operand(site, position);
            self.note_cuts(Predicate::EQUAL, condition.known, case.known);
        }
    }

    /// Fixed-point code rounds and saturates with branches, so there a sample may choose between values, which are
    /// then samples too. It may never decide whether a loop or a call runs.
    fn branch_on_sample(&mut self, site: Site) {
        let body = self.body(site.frame);
        let Some((arms, meeting)) = body.arms(site.block) else {
            return self.misuses_sample(site, SampleUse::Branch);
        };
        if !self.is_fixed_point() || body.instructions_in(&arms).any(|it| it.kind == Kind::Call) {
            return self.misuses_sample(site, SampleUse::Branch);
        }

        let arrivals = &mut self.frames[site.frame].arrivals;
        let mut is_new = !replace(&mut arrivals[meeting].is_chosen, true);
        for arm in arms {
            is_new |= !replace(&mut arrivals[arm].is_chosen, true);
            is_new |= !replace(&mut arrivals[arm].is_optional, true);
        }
        if is_new {
            self.frame_has_grown(site.frame);
        }
    }
}
