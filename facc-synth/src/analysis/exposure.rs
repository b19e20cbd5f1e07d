//! Finds the loads that may see what an earlier call left: those that some path reaches before any store.
//!
//! An adapter does not write the original's scratch. That is safe only if no call, not even one that falls back to the
//! original, reads the scratch before it writes it. This is the dataflow analysis of definite assignment, on a [`Log`].
//!
//! A loop that stores to an array is taken to run, and to fill it. Experiments show that it does, and
//! [`steering`](super::steering) that they cover all the calls.

use super::log::{Cell, Event, Log, SiteId, Stored};
use crate::ir::BlockId;
use std::collections::BTreeSet;
use std::mem::replace;

/// The most cells that can be followed at once. One bit of a `Done` is taken by `TOUCHED`.
pub(crate) const MOST_CELLS: usize = 127;

/// What has been done on every path to some point, with a bit for each cell that has been stored to.
type Done = u128;
/// The bit that is set once any of the cells has been loaded or stored.
const TOUCHED: Done = 1 << MOST_CELLS;
/// What holds for code that no path reaches. Each path that is found takes bits away.
const UNREACHED: Done = Done::MAX;

/// The loads that may come before any store to their cell.
#[derive(Default)]
pub(crate) struct Exposure {
    /// Each such load, with the index of its cell.
    pub loads: BTreeSet<(SiteId, usize)>,
    /// Those that may come before any other load or store of any of the cells.
    pub first: BTreeSet<SiteId>,
}

struct Dataflow<'a> {
    log: &'a Log,
    cells: &'a [Cell],
    /// For each frame, what it has done itself at the start of each block.
    at_start: Vec<Vec<Done>>,
    /// For each frame, what it has done when it returns.
    at_return: Vec<Done>,
}

pub(crate) fn exposure(log: &Log, cells: &[Cell]) -> Exposure {
    let mut dataflow = Dataflow {
        log,
        cells,
        at_start: Vec::new(),
        at_return: vec![UNREACHED; log.frames.len()],
    };
    for blocks in &log.frames {
        dataflow.at_start.push(vec![UNREACHED; blocks.len()]);
    }
    while dataflow.narrow() {}

    // What the callers have done when each frame is entered.
    let mut on_entry = vec![UNREACHED; log.frames.len()];
    on_entry[0] = 0;
    loop {
        let before = on_entry.clone();
        let found = dataflow.exposed_loads(&mut on_entry);
        if on_entry == before {
            return found;
        }
    }
}

/// Whether a store to some bytes of a global sets all of a cell that overlaps them.
fn fills(store: Cell, stored: Stored, cell: Cell) -> bool {
    /// A cell up to this size is a variable, and no array.
    const MOST_VARIABLE_BYTES: u64 = 16;

    // A store whose end is not known fills its array, but not the other members of a struct around that.
    if store.end == u64::MAX {
        return cell.start == store.start && cell.end - cell.start > MOST_VARIABLE_BYTES;
    }
    stored == Stored::Samples || store.start <= cell.start && cell.end <= store.end
}

impl Dataflow<'_> {
    /// The bits of the watched cells that overlap this one, with `TOUCHED` if there are any.
    fn bits(&self, cell: Cell) -> Done {
        let mut bits = 0;
        for (index, watched) in self.cells.iter().enumerate() {
            if watched.overlaps(cell) {
                bits |= 1 << index | TOUCHED;
            }
        }
        bits
    }

    /// As `bits`, for the cells that a store to this one is taken to fill.
    fn filled_by(&self, cell: Cell, stored: Stored) -> Done {
        let mut bits = self.bits(cell);
        for (index, watched) in self.cells.iter().enumerate() {
            if watched.area.global().is_some() && !fills(cell, stored, *watched) {
                bits &= !(1 << index);
            }
        }
        bits
    }

    /// What an event surely does.
    fn done_by(&self, event: &Event) -> Done {
        match event {
            Event::Load(_, cell, _) => self.bits(*cell) & TOUCHED,
            Event::Store(site, cell, _) if self.log.partial.contains(site) => {
                self.bits(*cell) & TOUCHED
            }
            Event::Store(_, cell, stored) => self.filled_by(*cell, *stored),
            Event::Call(frames) => {
                let mut done = UNREACHED;
                for frame in frames {
                    done &= self.at_return[*frame];
                }
                done
            }
        }
    }

    fn at_end(&self, frame: usize, block: BlockId) -> Done {
        let mut done = self.at_start[frame][block];
        for event in &self.log.frames[frame][block].events {
            done |= self.done_by(event);
        }
        done
    }

    /// The blocks that jump back to `head`, and so close a loop.
    fn latches(&self, frame: usize, head: BlockId) -> impl Iterator<Item = BlockId> {
        let predecessors = self.log.frames[frame][head].predecessors.iter().copied();
        predecessors.filter(move |block| *block >= head)
    }

    /// What has been done on going from one block to another. A loop is taken to be left only after an iteration.
    fn on_edge(&self, frame: usize, from: BlockId, to: BlockId) -> Done {
        let done = self.at_end(frame, from);
        let heads_loop = self.latches(frame, from).next().is_some();
        if !heads_loop || self.loop_body(frame, from).contains(&to) {
            return done;
        }

        let mut in_iteration = UNREACHED;
        for latch in self.latches(frame, from) {
            in_iteration &= self.at_end(frame, latch);
        }
        done | in_iteration
    }

    /// The blocks of the loop that starts at `head`.
    fn loop_body(&self, frame: usize, head: BlockId) -> BTreeSet<BlockId> {
        let mut body = BTreeSet::from([head]);
        let mut pending: Vec<BlockId> = self.latches(frame, head).collect();
        while let Some(block) = pending.pop() {
            if body.insert(block) {
                pending.extend(&self.log.frames[frame][block].predecessors);
            }
        }
        body
    }

    /// Makes one pass over all frames, callees first, and tells whether it changed anything.
    fn narrow(&mut self) -> bool {
        let mut changed = false;
        for (frame, blocks) in self.log.frames.iter().enumerate().rev() {
            let mut at_return = UNREACHED;
            for (id, block) in blocks.iter().enumerate() {
                let mut at_start = if id == 0 { 0 } else { self.at_start[frame][id] };
                for from in &block.predecessors {
                    at_start &= self.on_edge(frame, *from, id);
                }
                changed |= replace(&mut self.at_start[frame][id], at_start) != at_start;

                if block.returns {
                    at_return &= self.at_end(frame, id);
                }
            }
            changed |= replace(&mut self.at_return[frame], at_return) != at_return;
        }
        changed
    }

    /// The exposed loads, as far as `on_entry` is right. This also narrows `on_entry` for each frame that is called.
    fn exposed_loads(&self, on_entry: &mut [Done]) -> Exposure {
        let mut found = Exposure::default();
        for (frame, blocks) in self.log.frames.iter().enumerate() {
            for (block, at_start) in blocks.iter().zip(&self.at_start[frame]) {
                let mut done = on_entry[frame] | at_start;
                for event in &block.events {
                    match event {
                        Event::Load(site, cell, _) => {
                            self.add_load(*site, self.bits(*cell) & !done, &mut found);
                        }
                        Event::Call(callees) => {
                            for callee in callees {
                                on_entry[*callee] &= done;
                            }
                        }
                        Event::Store(..) => {}
                    }
                    done |= self.done_by(event);
                }
            }
        }
        found
    }

    fn add_load(&self, site: SiteId, exposed: Done, found: &mut Exposure) {
        for index in 0..self.cells.len() {
            if exposed & (1 << index) != 0 {
                found.loads.insert((site, index));
            }
        }
        if exposed & TOUCHED != 0 {
            found.first.insert(site);
        }
    }
}
