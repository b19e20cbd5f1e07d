//! Finds the code that only a failing call runs, and the globals that only such code uses.
//!
//! A call that computes a transform adds samples together and returns. A block is on an *error path* if no call that
//! does both can run it, as in `if (n < 1) { errors++; return -1; }`. No verified call has taken such a path, and the
//! branches that lead into one lie outside it, so the guard pins them. What happens on it is left to the original.

use super::{ENTRY, FrameId, Site, Solver};
use crate::ir::{BlockId, GlobalId};
use std::collections::BTreeSet;
use std::mem::replace;

/// A block in a frame.
pub(super) type Place = (FrameId, BlockId);

/// Where things happen, as the last pass finds them.
#[derive(Default)]
pub(super) struct Landmarks {
    sums: BTreeSet<Place>,
    globals: BTreeSet<(GlobalId, Place)>,
    /// Whether an exception may be caught for good. A call may then succeed though one of its callees has not returned.
    recovers: bool,
}

/// What the paths through one block do within its frame.
#[derive(Clone, Copy, Default)]
struct Paths {
    sums_before: bool,
    /// How many things in the block itself may add samples: its own instructions count as one, and so does each callee.
    sums_here: usize,
    sums_after: bool,
    returns: bool,
}

/// How a successful call may come to a frame. A later variant leaves fewer of its blocks to error paths.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Entered {
    Never,
    /// The call has no other sums than those of this frame and its callees.
    ForAllSums,
    BesideOtherSums,
}

impl Paths {
    fn may_succeed(self, entered: Entered) -> bool {
        let has_sums = self.sums_before || self.sums_here > 0 || self.sums_after;
        match entered {
            Entered::Never => false,
            Entered::ForAllSums => self.returns && has_sums,
            Entered::BesideOtherSums => self.returns,
        }
    }
}

/// For each block, whether one or more of the `edges` lead to it from one of the `starts`.
fn reached_from(starts: &[BlockId], edges: &[Vec<BlockId>]) -> Vec<bool> {
    let mut reached = vec![false; edges.len()];
    let mut pending = starts.to_vec();
    while let Some(block) = pending.pop() {
        for &next in &edges[block] {
            if !replace(&mut reached[next], true) {
                pending.push(next);
            }
        }
    }
    reached
}

impl Solver<'_> {
    /// Notes an instruction that may add samples.
    pub(super) fn mark_sum(&mut self, site: Site) {
        if self.settled {
            self.landmarks.sums.insert((site.frame, site.block));
        }
    }

    pub(super) fn mark_global(&mut self, site: Site, id: GlobalId) {
        if self.settled {
            let place = (site.frame, site.block);
            self.landmarks.globals.insert((id, place));
        }
    }

    pub(super) fn mark_catch(&mut self, site: Site) {
        self.landmarks.recovers |= self.settled && self.can_return_from(site);
    }

    pub(super) fn uses_globals(&self) -> bool {
        !self.landmarks.globals.is_empty()
    }

    fn knows_error_paths(&self) -> bool {
        self.given.is_transform && self.effects.mixes && !self.landmarks.recovers
    }

    /// The blocks that are known to be on error paths.
    pub(super) fn error_paths(&self) -> BTreeSet<Place> {
        let mut failing = BTreeSet::new();
        if !self.knows_error_paths() {
            return failing;
        }

        let paths = self.paths();
        let entered = self.entered(&paths);
        for (frame, blocks) in paths.iter().enumerate() {
            for (block, paths) in blocks.iter().enumerate() {
                if !paths.may_succeed(entered[frame]) {
                    failing.insert((frame, block));
                }
            }
        }
        failing
    }

    /// Moves the globals that only error paths use from `reads` and `writes` to `on_error_paths`.
    pub(super) fn set_error_paths_aside(&mut self, failing: &BTreeSet<Place>) {
        if !self.uses_globals() || !self.knows_error_paths() {
            return;
        }

        let mut aside = &self.effects.reads | &self.effects.writes;
        for (id, place) in &self.landmarks.globals {
            if !failing.contains(place) {
                aside.remove(id);
            }
        }

        for id in &aside {
            self.effects.reads.remove(id);
            // A first-call check at a size that fails would repeat the write.
            self.effects.prints |= self.effects.writes.remove(id);
        }
        self.effects.on_error_paths = aside;
    }

    /// For each frame, whether it or one of its callees adds samples.
    fn frames_with_sums(&self) -> Vec<bool> {
        let mut has_sums = vec![false; self.frames.len()];
        let mut pending: Vec<Place> = self.landmarks.sums.iter().copied().collect();
        while let Some((frame, _)) = pending.pop() {
            if !replace(&mut has_sums[frame], true) {
                pending.extend(&self.frames[frame].callers);
            }
        }
        has_sums
    }

    /// The `Paths` of each block of each frame.
    fn paths(&self) -> Vec<Vec<Paths>> {
        let mut all = Vec::new();
        for frame in &self.frames {
            all.push(vec![Paths::default(); frame.arrivals.len()]);
        }

        for &(frame, block) in &self.landmarks.sums {
            all[frame][block].sums_here += 1;
        }
        for (callee, has_sums) in self.frames.iter().zip(self.frames_with_sums()) {
            for &(frame, block) in &callee.callers {
                all[frame][block].sums_here += usize::from(has_sums);
            }
        }

        for (frame, paths) in all.iter_mut().enumerate() {
            self.follow_edges(frame, paths);
        }
        all
    }

    /// Fills in the rest of a frame's `Paths` from their `sums_here`.
    fn follow_edges(&self, frame: FrameId, paths: &mut [Paths]) {
        let mut forward = vec![Vec::new(); paths.len()];
        let mut backward = Vec::new();
        let mut sums = Vec::new();
        for (block, arrival) in self.frames[frame].arrivals.iter().enumerate() {
            for &from in &arrival.from {
                forward[from].push(block);
            }
            backward.push(arrival.from.iter().copied().collect());
            if paths[block].sums_here > 0 {
                sums.push(block);
            }
        }

        let after_sum = reached_from(&sums, &forward);
        let before_sum = reached_from(&sums, &backward);
        for (block, paths) in paths.iter_mut().enumerate() {
            paths.sums_before = after_sum[block];
            paths.sums_after = before_sum[block];
            paths.returns = self.layout(frame).can_return[block];
        }
    }

    /// The `Entered` of each frame.
    fn entered(&self, paths: &[Vec<Paths>]) -> Vec<Entered> {
        let has_sums = self.frames_with_sums();
        let mut entered = vec![Entered::Never; self.frames.len()];
        entered[ENTRY] = Entered::ForAllSums;

        let mut changed = true;
        while replace(&mut changed, false) {
            for (id, callee) in self.frames.iter().enumerate() {
                for &(frame, block) in &callee.callers {
                    let call = paths[frame][block];
                    if !call.may_succeed(entered[frame]) {
                        continue;
                    }

                    let has_other_sums = entered[frame] == Entered::BesideOtherSums
                        || call.sums_before
                        || call.sums_after
                        || call.sums_here > usize::from(has_sums[id]);
                    let how = if has_other_sums {
                        Entered::BesideOtherSums
                    } else {
                        Entered::ForAllSums
                    };
                    if how > entered[id] {
                        entered[id] = how;
                        changed = true;
                    }
                }
            }
        }
        entered
    }
}
