//! Finds the code that runs only after a cache was tested against the arguments, such as the loop that refills it.

use super::error_paths::Place;
use super::{ENTRY, FrameId, Solver};
use crate::analysis::log::{ARGUMENT, CACHE};
use crate::ir::{BlockId, Body, Kind, Operand};

/// A test of a cache against the arguments. A later variant says more about what the cache holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lookup {
    None,
    /// As in `n > capacity`. What is stored behind it serves other sizes too.
    ByRoom,
    /// As in `n != last` or `!tables[n]`. What is stored behind it serves only calls with this key.
    ByKey,
}

/// For each block of each frame, the test that it lies behind.
pub(super) struct Lookups(Vec<Vec<Lookup>>);

impl Lookups {
    pub fn of(solver: &Solver) -> Lookups {
        let mut all: Vec<Vec<Lookup>> = Vec::new();
        if !solver.follows_influences() {
            return Lookups(all);
        }

        for frame in 0..solver.frames.len() {
            // A frame is made after its first caller. Later ones are mostly itself, and count as lying behind that.
            let callers = solver.frames[frame].callers.iter();
            let earlier = callers.filter(|(caller, _)| *caller < frame && frame != ENTRY);
            let outer = earlier.map(|(caller, block)| all[*caller][*block]).min();
            all.push(within(solver, frame, outer.unwrap_or(Lookup::None)));
        }
        Lookups(all)
    }

    pub fn before(&self, (frame, block): Place) -> Lookup {
        self.0[frame][block]
    }
}

/// The test that each block of a frame lies behind, if the frame itself lies behind `outer`.
fn within(solver: &Solver, frame: FrameId, outer: Lookup) -> Vec<Lookup> {
    let body = solver.body(frame);
    let mut behind = vec![outer; body.blocks.len()];
    for (test, block) in body.blocks.iter().enumerate() {
        let lookup = lookup_in(solver, frame, test);
        let ([first, second], true) = (&block.successors[..], lookup > outer) else {
            continue;
        };

        let after_first = reached(body, *first, test);
        let after_second = reached(body, *second, test);
        for (id, present) in behind.iter_mut().enumerate() {
            if after_first[id] != after_second[id] {
                *present = lookup.max(*present);
            }
        }
    }
    behind
}

/// The test that a block ends in.
fn lookup_in(solver: &Solver, frame: FrameId, block: BlockId) -> Lookup {
    let body = solver.body(frame);
    let depths = &solver.layout(frame).loop_depths;
    let mut successors = body.blocks[block].successors.iter();
    let is_loop_test = successors.any(|next| depths[*next] < depths[block]);
    if is_loop_test || solver.branch_influences(frame, block) != CACHE | ARGUMENT {
        return Lookup::None;
    }

    let branch = body.blocks[block].instructions.last();
    let Some(test) = branch.and_then(|it| body.definition(*it.operands.first()?)) else {
        return Lookup::ByRoom;
    };
    match (&test.kind, &test.operands[..]) {
        // `if (!size)` asks only whether there was a call before.
        (Kind::Compare(..), [tested, Operand::Int(_)]) if is_variable(body, *tested) => {
            Lookup::None
        }
        (Kind::Compare(predicate, _), _) if !predicate.is_symmetric() => Lookup::ByRoom,
        _ => Lookup::ByKey,
    }
}

/// Whether a value is what a global holds.
fn is_variable(body: &Body, value: Operand) -> bool {
    body.definition(value).is_some_and(|source| {
        matches!(source.kind, Kind::Load(_)) && matches!(source.operands[0], Operand::Global(_))
    })
}

/// For each block, whether a path from `start` leads to it without going through `barrier`.
fn reached(body: &Body, start: BlockId, barrier: BlockId) -> Vec<bool> {
    let mut is_reached = vec![false; body.blocks.len()];
    let mut pending = vec![start];
    while let Some(block) = pending.pop() {
        if block != barrier && !std::mem::replace(&mut is_reached[block], true) {
            pending.extend(&body.blocks[block].successors);
        }
    }
    is_reached
}
