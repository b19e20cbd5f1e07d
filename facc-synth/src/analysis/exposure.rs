//! Finds the loads that may see what an earlier call left: those that some path reaches before any store.
//!
//! A loop that stores to an array is taken to run, and to fill it. Only a trace can show that it does.

use super::log::{Cell, Event, Log, LoggedBlock, SiteId};
use std::collections::BTreeSet;

/// No more cells are followed at once. The last bit of a set is `TOUCHED`.
pub(crate) const MOST_CELLS: usize = 127;
/// Set once any of the cells has been loaded or stored.
const TOUCHED: u128 = 1 << MOST_CELLS;

/// A bit for each cell that has been stored to on every path. Code that no path reaches has all bits.
type Done = u128;

#[derive(Default)]
pub(crate) struct Exposure {
    /// Each such load, with the index of its cell.
    pub loads: BTreeSet<(SiteId, usize)>,
    /// Those that may come before any other load or store of any of the cells.
    pub first: BTreeSet<SiteId>,
}

struct Walk<'a> {
    log: &'a Log,
    cells: &'a [Cell],
    /// For each frame, what it has done at the start of each block, and when it returns.
    starts: Vec<Vec<Done>>,
    ends: Vec<Done>,
}

pub(crate) fn exposure(log: &Log, cells: &[Cell]) -> Exposure {
    let starts = log
        .frames
        .iter()
        .map(|blocks| vec![Done::MAX; blocks.len()])
        .collect();
    let mut walk = Walk {
        log,
        cells,
        starts,
        ends: vec![Done::MAX; log.frames.len()],
    };
    while walk.narrow() {}

    // What the callers have done on entering each frame.
    let mut entries = vec![Done::MAX; log.frames.len()];
    entries[0] = 0;
    loop {
        let before = entries.clone();
        let found = walk.collect(&mut entries);
        if entries == before {
            return found;
        }
    }
}

impl Walk<'_> {
    fn bits(&self, cell: Cell) -> Done {
        let mut bits = 0;
        for (index, watched) in self.cells.iter().enumerate() {
            if watched.overlaps(cell) {
                bits |= 1 << index | TOUCHED;
            }
        }
        bits
    }

    fn after(&self, event: &Event, done: Done) -> Done {
        done | match event {
            Event::Load(_, cell, _) => self.bits(*cell) & TOUCHED,
            Event::Store(_, cell, _) => self.bits(*cell),
            Event::Call(frames) => frames
                .iter()
                .fold(Done::MAX, |all, frame| all & self.ends[*frame]),
        }
    }

    fn at_end(&self, frame: usize, block: usize) -> Done {
        let events = &self.log.frames[frame][block].events;
        events
            .iter()
            .fold(self.starts[frame][block], |done, event| {
                self.after(event, done)
            })
    }

    /// What has been done on going from one block to another. A loop is left only after a turn.
    fn on_edge(&self, frame: usize, from: usize, to: usize) -> Done {
        let latches = self.log.frames[frame][from]
            .predecessors
            .iter()
            .filter(|latch| **latch >= from);
        let leaves_loop = latches.clone().next().is_some() && self.is_exit(frame, from, to);
        let turn = latches.fold(Done::MAX, |all, latch| all & self.at_end(frame, *latch));
        self.at_end(frame, from) | if leaves_loop { turn } else { 0 }
    }

    /// Whether a block lies outside the loop that starts at `head`.
    fn is_exit(&self, frame: usize, head: usize, to: usize) -> bool {
        let blocks = &self.log.frames[frame];
        let mut body = BTreeSet::from([head]);
        let mut open: Vec<usize> = blocks[head]
            .predecessors
            .iter()
            .copied()
            .filter(|latch| *latch >= head)
            .collect();
        while let Some(block) = open.pop() {
            if body.insert(block) {
                open.extend(&blocks[block].predecessors);
            }
        }
        !body.contains(&to)
    }

    /// One pass over all frames, callees first. Tells whether it changed anything.
    fn narrow(&mut self) -> bool {
        let mut changed = false;
        for (frame, blocks) in self.log.frames.iter().enumerate().rev() {
            let mut end = Done::MAX;
            for (
                id,
                LoggedBlock {
                    predecessors,
                    returns,
                    ..
                },
            ) in blocks.iter().enumerate()
            {
                let mut start = if id == 0 { 0 } else { self.starts[frame][id] };
                for from in predecessors {
                    start &= self.on_edge(frame, *from, id);
                }
                changed |= std::mem::replace(&mut self.starts[frame][id], start) != start;
                if *returns {
                    end &= self.at_end(frame, id);
                }
            }
            changed |= std::mem::replace(&mut self.ends[frame], end) != end;
        }
        changed
    }

    /// The exposed loads, as far as `entries` is right. It narrows those of the frames that are called.
    fn collect(&self, entries: &mut [Done]) -> Exposure {
        let mut found = Exposure::default();
        for (frame, blocks) in self.log.frames.iter().enumerate() {
            for (block, start) in blocks.iter().zip(&self.starts[frame]) {
                let mut done = entries[frame] | start;
                for event in &block.events {
                    match event {
                        Event::Load(site, cell, _) => {
                            let exposed = self.bits(*cell) & !done;
                            let indices =
                                (0..self.cells.len()).filter(|index| exposed >> index & 1 == 1);
                            found.loads.extend(indices.map(|index| (*site, index)));
                            found
                                .first
                                .extend((exposed & TOUCHED != 0).then_some(*site));
                        }
                        Event::Call(frames) => {
                            frames.iter().for_each(|callee| entries[*callee] &= done)
                        }
                        Event::Store(..) => {}
                    }
                    done = self.after(event, done);
                }
            }
        }
        found
    }
}
