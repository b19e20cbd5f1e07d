//! Finds the stores to lasting memory that the experiments may never have run, or never with the value that matters.
//!
//! Such a store could change what later calls of the original compute, unseen by the adapter. A store is *untried* if:
//!
//! - it is on an error path;
//! - it is to a cache, and the arguments can keep a successful call from running it whatever the cache holds.
//!   `if (n != last) fill(n);` runs at the first call, and `if (n % 211 == 0) warned = 1;` may never;
//! - it leaves a [rare](super::influence) value in a cache, as `warned = n % 211 == 0;` does.
//!
//! The last two do not apply to the loops that refill a table after a test of its key, since the next size refills it
//! again.

use super::error_paths::Place;
use super::lookups::{Lookup, Lookups};
use super::{ENTRY, FrameId, Site, Solver};
use crate::analysis::log::{ARGUMENT, CACHE, Cell, Event, INFLUENCES, RARE, SiteId, Stored};
use crate::analysis::memory::{Object, Pointer, Value};
use crate::ir::{BlockId, Kind};
use std::collections::{BTreeMap, BTreeSet};

/// How much of lasting memory one store may write.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    /// A variable, or a member of one.
    Variable,
    /// One element or member, somewhere.
    Element,
    /// Many elements, in a loop or as `memset` does.
    Table,
}

/// A store, as the last pass notes it.
pub(super) struct Store {
    site: SiteId,
    place: Place,
    extent: Extent,
    /// Whether it leaves other things than samples in a global's memory.
    is_to_cache: bool,
    is_pointer: bool,
    /// Those of its value and its address.
    influences: u64,
}

impl Store {
    fn is_rare(&self, lookup: Lookup) -> bool {
        if self.extent == Extent::Table || self.is_pointer {
            self.influences & (RARE | ARGUMENT) == RARE | ARGUMENT && lookup != Lookup::ByKey
        } else {
            self.influences & RARE != 0
        }
    }
}

impl Solver<'_> {
    pub(super) fn note_store_to_state(
        &mut self,
        site: Site,
        (to, cell): (Pointer, Cell),
        (value, stored): (&Value, Stored),
    ) {
        let (is_single, is_pointer) = match site.instruction.kind {
            Kind::Store(store) => (true, store.pointer),
            _ => (false, false),
        };
        let extent = if is_single && to.is_exact() {
            Extent::Variable
        } else if is_single && self.loop_depth(site) == 0 {
            Extent::Element
        } else {
            Extent::Table
        };

        let id = self.site_id(site);
        if extent == Extent::Element && stored != Stored::Samples && cell.area.global().is_some() {
            self.effects.log.partial.insert(id);
        }

        let mut influences = value.origins | self.influences_behind(value);
        if extent == Extent::Element && !is_pointer {
            influences |= self.operand(site, 1).origins;
        }
        self.stores.push(Store {
            site: id,
            place: (site.frame, site.block),
            extent,
            is_to_cache: cell.area.global().is_some() && stored != Stored::Samples,
            is_pointer,
            influences: influences & INFLUENCES,
        });
    }

    /// The influences on the contents of the new blocks that a value points to.
    fn influences_behind(&self, value: &Value) -> u64 {
        let blocks: Vec<Object> = value.objects().collect();
        let is_new = |object| matches!(object, Object::Heap { .. });

        let mut contents = Value::default();
        for block in self
            .memory
            .reachable(|it| is_new(it) && blocks.contains(&it))
        {
            if is_new(block) {
                self.memory.load(Pointer::anywhere(block), 1, &mut contents);
            }
        }
        contents.origins
    }

    pub(super) fn log_untried_stores(&mut self, failing: &BTreeSet<Place>) {
        let stores = std::mem::take(&mut self.stores);
        let lookups = Lookups::of(self);

        let mut untried = BTreeSet::new();
        let mut certain = BTreeMap::new();
        for store in stores {
            let is_failing = failing.contains(&store.place);
            if is_failing && !self.is_standard_frame(store.place.0) {
                untried.insert(store.site);
            }
            if is_failing || !store.is_to_cache || !self.follows_influences() {
                continue;
            }

            let lookup = lookups.before(store.place);
            if store.is_rare(lookup) {
                self.effects.log.rare.insert(store.site);
            }
            let search = Search {
                solver: self,
                failing,
                store: &store,
                lookup,
            };
            let is_certain = *certain
                .entry((store.place, store.extent))
                .or_insert_with(|| search.is_certain(ENTRY, &mut BTreeMap::new()));
            if !is_certain {
                untried.insert(store.site);
            }
        }
        self.effects.log.untried = untried;
    }
}

/// Looks for a way in which the arguments can keep a successful call from running one store.
struct Search<'a, 'p> {
    solver: &'a Solver<'p>,
    failing: &'a BTreeSet<Place>,
    store: &'a Store,
    /// The test of the cache that the store lies behind.
    lookup: Lookup,
}

impl Search<'_, '_> {
    /// Whether, in some state, each successful run of the frame runs the store. `known` has the answers so far.
    fn is_certain(&self, frame: FrameId, known: &mut BTreeMap<FrameId, bool>) -> bool {
        if let Some(answer) = known.get(&frame) {
            return *answer;
        }
        // A recursive call counts for nothing.
        known.insert(frame, false);

        let blocks = &self.solver.effects.log.frames[frame];
        let mut is_certain = vec![false; blocks.len()];
        let mut pending: Vec<BlockId> = Vec::new();
        for (id, block) in blocks.iter().enumerate() {
            if block.events.iter().any(|it| self.runs_it(it, known)) {
                is_certain[id] = true;
                pending.extend(&block.predecessors);
            }
        }
        while let Some(block) = pending.pop() {
            if !is_certain[block] && self.leads_on(frame, block, &is_certain) {
                is_certain[block] = true;
                pending.extend(&blocks[block].predecessors);
            }
        }

        known.insert(frame, is_certain[0]);
        is_certain[0]
    }

    fn runs_it(&self, event: &Event, known: &mut BTreeMap<FrameId, bool>) -> bool {
        match event {
            Event::Store((_, instruction), ..) => *instruction == self.store.site.1,
            Event::Call(frames) => frames.iter().all(|it| self.is_certain(*it, known)),
            Event::Load(..) => false,
        }
    }

    /// Whether the experiments go on from a block to one from which the store `is_certain`.
    fn leads_on(&self, frame: FrameId, block: BlockId, is_certain: &[bool]) -> bool {
        let solver = self.solver;
        let layout = solver.layout(frame);
        let mut successors = solver.body(frame).blocks[block].successors.clone();
        successors.retain(|&next| {
            solver.frames[frame].arrivals[next].from.contains(&block)
                && layout.can_return[next]
                && !self.failing.contains(&(frame, next))
        });

        // Every loop comes to an end.
        let leaves_loop = |next: BlockId| layout.loop_depths[next] < layout.loop_depths[block];
        let is_loop_test = successors.iter().any(|next| leaves_loop(*next));
        let takes_all = self.takes_all_edges(frame, block, is_loop_test);

        let mut is_any_evaded = successors.is_empty();
        for next in successors {
            if is_certain[next] && (takes_all || leaves_loop(next)) {
                return true;
            }
            is_any_evaded |= !is_certain[next];
        }
        !is_any_evaded
    }

    /// Whether the experiments can be trusted to take each edge out of a block.
    fn takes_all_edges(&self, frame: FrameId, block: BlockId, is_loop_test: bool) -> bool {
        if self.solver.is_standard_frame(frame) {
            return true;
        }

        let influences = self.solver.branch_influences(frame, block);
        let extent = self.store.extent;
        if influences & RARE != 0 {
            return extent == Extent::Table && self.lookup == Lookup::ByKey;
        }
        if is_loop_test && influences != 0 {
            return extent == Extent::Table || self.lookup != Lookup::None;
        }
        if influences & (ARGUMENT | CACHE) == ARGUMENT {
            return extent != Extent::Variable && self.lookup != Lookup::None;
        }
        true
    }
}
