//! Whether a setting can change which elements of a scratch array a call stores or loads.
//!
//! ```c
//! for (int k = 0; k < count; k++)
//!     work[k] = in[k];
//! transform(work, n);
//! ```
//!
//! Experiments with `count == n` show that this loop fills all of `work` that is read. They say nothing of a smaller
//! `count`, with which the call would read what the one before has left. [`exposure`](super::exposure()) cannot tell
//! either, since it does not count elements.

use super::log::{Cell, Event, Loaded, Log};
use crate::ir::BlockId;
use std::collections::BTreeSet;
use std::mem::replace;

/// How far settings decide what is done with the scratch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Steered {
    No,
    /// They decide only whether the call loads any more of it, as a test for bad arguments does.
    AllOrNothing,
    Yes,
}

struct Judge<'a> {
    log: &'a Log,
    scratch: &'a [Cell],
    /// For each block of each frame, those that may follow it.
    successors: Vec<Vec<Vec<BlockId>>>,
}

/// `log` must come from an analysis with `Assumptions::settings`.
pub(crate) fn steered(log: &Log, scratch: &[Cell]) -> Steered {
    let judge = Judge {
        log,
        scratch,
        successors: successors(log),
    };
    if judge.has_steered_access() {
        return Steered::Yes;
    }

    let loads_ahead = judge.loads_ahead();
    let mut verdict = Steered::No;
    for &(frame, block) in &log.steering.branches {
        let ways = judge.successors[frame][block].iter();
        let ways_to_loads = ways.filter(|next| loads_ahead[frame][**next]).count();
        if ways_to_loads == 1 {
            verdict = Steered::AllOrNothing;
        } else if ways_to_loads > 1 && judge.matters(frame, judge.arms(frame, block)) {
            return Steered::Yes;
        }
    }
    verdict
}

fn successors(log: &Log) -> Vec<Vec<Vec<BlockId>>> {
    let mut all = Vec::new();
    for blocks in &log.frames {
        let mut successors = vec![Vec::new(); blocks.len()];
        for (id, block) in blocks.iter().enumerate() {
            for &before in &block.predecessors {
                successors[before].push(id);
            }
        }
        all.push(successors);
    }
    all
}

impl Judge<'_> {
    fn touches_scratch(&self, event: &Event) -> bool {
        match event {
            Event::Load(_, cell, Loaded::Numbers) | Event::Store(_, cell, _) => {
                self.scratch.iter().any(|it| it.overlaps(*cell))
            }
            Event::Load(..) | Event::Call(_) => false,
        }
    }

    /// Whether a setting goes into the address or the length of an access, or chooses a function that matters.
    fn has_steered_access(&self) -> bool {
        let steering = &self.log.steering;
        for event in self.log.events() {
            let is_steered = match event {
                Event::Load(site, ..) => steering.loads.contains(site),
                Event::Store(site, ..) => steering.stores.contains(site),
                Event::Call(_) => false,
            };
            if is_steered && self.touches_scratch(event) {
                return true;
            }
        }

        let mut calls = steering.chosen_calls.iter();
        calls.any(|&(frame, block)| self.matters(frame, [block].into()))
    }

    /// For each block of each frame, whether the scratch may be loaded in it or at any time after it.
    fn loads_ahead(&self) -> Vec<Vec<bool>> {
        let frames = &self.log.frames;
        let mut ahead: Vec<Vec<bool>> = frames.iter().map(|it| vec![false; it.len()]).collect();
        let mut after_return = vec![false; frames.len()];

        let mut changed = true;
        while replace(&mut changed, false) {
            for (frame, blocks) in frames.iter().enumerate().rev() {
                for (id, block) in blocks.iter().enumerate().rev() {
                    let mut loads = block.returns && after_return[frame];
                    for &next in &self.successors[frame][id] {
                        loads |= ahead[frame][next];
                    }

                    for event in block.events.iter().rev() {
                        if let Event::Call(callees) = event {
                            for &callee in callees {
                                changed |= loads && !replace(&mut after_return[callee], true);
                            }
                            loads |= callees.iter().any(|callee| ahead[*callee][0]);
                        }
                        loads |= matches!(event, Event::Load(..)) && self.touches_scratch(event);
                    }
                    changed |= loads && !replace(&mut ahead[frame][id], true);
                }
            }
        }
        ahead
    }

    /// The blocks that may run after a branch, before all its ways meet again.
    fn arms(&self, frame: usize, branch: BlockId) -> BTreeSet<BlockId> {
        let all = self.reached(frame, branch, None);
        for &meeting in all.range(branch + 1..) {
            let before = self.reached(frame, branch, Some(meeting));
            if !before.iter().any(|id| self.log.frames[frame][*id].returns) {
                return before;
            }
        }
        all
    }

    fn reached(&self, frame: usize, start: BlockId, barrier: Option<BlockId>) -> BTreeSet<BlockId> {
        let mut reached = BTreeSet::new();
        let mut pending = self.successors[frame][start].clone();
        while let Some(block) = pending.pop() {
            if Some(block) != barrier && reached.insert(block) {
                pending.extend(&self.successors[frame][block]);
            }
        }
        reached
    }

    /// Whether these blocks, or what they call, touch the scratch or set a variable that could steer later accesses.
    fn matters(&self, frame: usize, blocks: BTreeSet<BlockId>) -> bool {
        let mut entered = BTreeSet::new();
        let mut pending: Vec<(usize, BlockId)> = blocks.iter().map(|id| (frame, *id)).collect();
        while let Some(place @ (frame, block)) = pending.pop() {
            if self.log.steering.variable_stores.contains(&place) {
                return true;
            }
            for event in &self.log.frames[frame][block].events {
                if self.touches_scratch(event) {
                    return true;
                }
                let Event::Call(callees) = event else {
                    continue;
                };
                for &callee in callees {
                    if entered.insert(callee) {
                        pending.extend((0..self.log.frames[callee].len()).map(|id| (callee, id)));
                    }
                }
            }
        }
        false
    }
}
