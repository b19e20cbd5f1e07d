//! Finds the stores to lasting memory that a successful call need not run, so that no experiment may have run them.
//!
//! Such a store could change what later calls of the original compute, unseen by the adapter. There are two kinds:
//!
//! - a store on an error path;
//! - a store to a *flag*, which is a global that only gets constants, unless the tests before it involve a global.
//!   `if (!ready) { fill(); ready = 1; }` runs at the first call, and `if (n % 211 == 0) warned = 1;` may never.
//!   A test of a global together with an argument passes too, though experiments may never have met it.

use super::error_paths::Place;
use super::{ENTRY, FrameId, Site, Solver};
use crate::analysis::log::{Area, Cell, Event, SiteId, Stored};
use crate::analysis::memory::Pointer;
use crate::ir::library::is_standard;
use crate::ir::{BlockId, Kind};
use std::collections::BTreeSet;

/// What the last pass notes for this module.
#[derive(Default)]
pub(super) struct Notes {
    stores: Vec<OwnStore>,
    /// The blocks that end in a branch on a number from a global.
    branches_on_state: BTreeSet<Place>,
}

/// A store in the user's own code.
struct OwnStore {
    site: SiteId,
    place: Place,
    cell: Cell,
    is_exact: bool,
}

impl Solver<'_> {
    pub(super) fn note_store_to_state(&mut self, site: Site, to: Pointer, cell: Cell) {
        let function = &self.program.functions[self.frames[site.frame].function];
        if matches!(site.instruction.kind, Kind::Store(_)) && !is_standard(&function.name) {
            self.untried.stores.push(OwnStore {
                site: self.site_id(site),
                place: (site.frame, site.block),
                cell,
                is_exact: to.is_exact(),
            });
        }
    }

    /// Notes an instruction that works on a number from a global. The test of a loop chooses nothing for good.
    pub(super) fn note_use_of_state(&mut self, site: Site) {
        if !matches!(site.instruction.kind, Kind::Branch | Kind::Switch) {
            return;
        }
        let depths = &self.layout(site.frame).loop_depths;
        let successors = &self.body(site.frame).blocks[site.block].successors;
        if successors
            .iter()
            .all(|next| depths[*next] >= depths[site.block])
        {
            self.untried
                .branches_on_state
                .insert((site.frame, site.block));
        }
    }

    pub(super) fn log_untried_stores(&mut self) {
        if self.untried.stores.is_empty() {
            return;
        }

        let failing = self.error_paths();
        let mut untried = BTreeSet::new();
        for store in &self.untried.stores {
            let search = Search {
                solver: self,
                failing: &failing,
                instruction: store.site.1,
            };
            if failing.contains(&store.place)
                || self.is_flag(store) && !search.is_certain(ENTRY, &mut Vec::new())
            {
                untried.insert(store.site);
            }
        }
        self.effects.log.untried = untried;
    }

    fn is_flag(&self, store: &OwnStore) -> bool {
        let mut all = self.effects.log.stores();
        store.is_exact
            && matches!(store.cell.area, Area::Global(_))
            && all.all(|(_, cell, stored)| stored == Stored::Constant || !cell.overlaps(store.cell))
    }
}

/// Looks for a way in which a call can succeed without running one instruction.
struct Search<'a, 'p> {
    solver: &'a Solver<'p>,
    failing: &'a BTreeSet<Place>,
    instruction: usize,
}

impl Search<'_, '_> {
    /// Whether, in some state, each successful run of the frame runs the instruction. Each frame counts once: `seen` has those so far.
    fn is_certain(&self, frame: FrameId, seen: &mut Vec<FrameId>) -> bool {
        if seen.contains(&frame) {
            return false;
        }
        seen.push(frame);
        let blocks = &self.solver.effects.log.frames[frame];
        let mut is_closed = Vec::new();
        for (id, block) in blocks.iter().enumerate() {
            let runs_it = block.events.iter().any(|it| self.runs_it(it, seen));
            is_closed.push(runs_it || self.failing.contains(&(frame, id)));
        }

        // From these blocks a call can return without it, whatever the state is.
        let mut evades = vec![false; blocks.len()];
        let mut pending: Vec<BlockId> =
            (0..blocks.len()).filter(|id| blocks[*id].returns).collect();
        while let Some(block) = pending.pop() {
            if !evades[block] && !is_closed[block] && !self.may_be_led_away(frame, block, &evades) {
                evades[block] = true;
                pending.extend(&blocks[block].predecessors);
            }
        }
        !evades[0]
    }

    fn runs_it(&self, event: &Event, seen: &mut Vec<FrameId>) -> bool {
        match event {
            Event::Store((_, instruction), ..) => *instruction == self.instruction,
            Event::Call(frames) => frames.iter().all(|it| self.is_certain(*it, seen)),
            Event::Load(..) => false,
        }
    }

    /// Whether the state decides which block comes next, and can choose one that does not evade.
    fn may_be_led_away(&self, frame: FrameId, block: BlockId, evades: &[bool]) -> bool {
        let solver = self.solver;
        let mut successors = solver.body(frame).blocks[block].successors.iter();
        solver.untried.branches_on_state.contains(&(frame, block))
            && successors.any(|&next| {
                !evades[next]
                    && solver.is_reached(frame, next)
                    && !self.failing.contains(&(frame, next))
            })
    }
}
