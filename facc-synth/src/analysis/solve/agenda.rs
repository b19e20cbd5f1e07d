//! Which blocks are *stale*: something that they depend on has grown since they were last evaluated.
//!
//! A pass that skips the others learns as much, and is several times quicker. Nothing rests on this being complete, since
//! the solver stops only after a pass over all blocks has learnt nothing.

use super::{FrameId, Site, Solver};
use crate::analysis::memory::Object;
use crate::ir::{BlockId, Register};
use std::collections::{BTreeMap, BTreeSet};

/// The blocks that have loaded from each object.
pub(super) type Readers = BTreeMap<Object, BTreeSet<(FrameId, BlockId)>>;

impl Solver<'_> {
    pub(super) fn block_has_grown(&mut self, frame: FrameId, block: BlockId) {
        self.changed = true;
        self.frames[frame].is_stale[block] = true;
    }

    pub(super) fn frame_has_grown(&mut self, frame: FrameId) {
        self.changed = true;
        self.frames[frame].is_stale.fill(true);
    }

    pub(super) fn register_has_grown(&mut self, frame: FrameId, register: Register) {
        self.changed = true;
        let frame = &mut self.frames[frame];
        for &block in &frame.layout.dependants[register] {
            frame.is_stale[block] = true;
        }
    }

    pub(super) fn result_has_grown(&mut self, frame: FrameId) {
        self.changed = true;
        for (caller, block) in self.frames[frame].callers.clone() {
            self.frames[caller].is_stale[block] = true;
        }
    }

    pub(super) fn note_reader(&mut self, site: Site, object: Object) {
        if !self.settled {
            let readers = self.readers.entry(object.merged()).or_default();
            readers.insert((site.frame, site.block));
        }
    }

    pub(super) fn object_has_grown(&mut self, object: Object) {
        self.changed = true;
        for (frame, block) in self.readers.remove(&object.merged()).unwrap_or_default() {
            self.frames[frame].is_stale[block] = true;
        }
    }
}
