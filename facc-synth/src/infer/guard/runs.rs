//! Joins the runs of a trace. A table that is read at a stride has very many, which become one.

use crate::harness::probe::Run;
use crate::spec::Span;

/// With more runs than this in a block, neighbours are joined across what lies between them.
const MOST_RUNS: usize = 16;
/// Entries that lie closer than this are compared as quickly with all that lies between them.
const LEAST_STEP: u64 = 64;
/// A gap of up to this many bytes is always joined.
const NARROW_GAP: u64 = 1024;

/// One run, or several with the gaps between them.
#[derive(Clone, Copy)]
pub(super) struct Joined {
    pub run: Run,
    pub has_gaps: bool,
    /// As for a [`Span`].
    pub step: Option<usize>,
}

pub(super) fn joined(trace: &[Run]) -> Vec<Joined> {
    let mut all = Vec::new();
    for block in trace.chunk_by(|a, b| a.block == b.block) {
        let mut pieces = Vec::new();
        let mut rest = block;
        while !rest.is_empty() {
            let (piece, count) = first_piece(rest);
            pieces.push(piece);
            rest = &rest[count..];
        }

        if pieces.len() > MOST_RUNS {
            // A wide gap lies between two tables, and would take long to compare.
            let touched = block[block.len() - 1].start - block[0].start;
            let wide = (touched / 4).max(NARROW_GAP);
            pieces.dedup_by(|next, last| {
                let gap = next.run.start - (last.run.start + last.run.bytes);
                let is_apart =
                    last.step.is_some() || next.step.is_some() || (next.run.read && gap > wide);
                if is_apart || !can_join(&last.run, &next.run) {
                    return false;
                }
                last.add(&next.run);
                true
            });
        }
        all.extend(pieces);
    }
    all
}

/// The first run, or the evenly spaced entries that start with it, and how many runs that is.
fn first_piece(runs: &[Run]) -> (Joined, usize) {
    let mut piece = Joined {
        run: runs[0],
        has_gaps: false,
        step: None,
    };
    let step = runs.get(1).map_or(0, |second| second.start - runs[0].start);
    if !step.is_power_of_two() || step < LEAST_STEP {
        return (piece, 1);
    }

    // A few entries may be left out.
    let mut count = 0;
    for (index, run) in runs.iter().enumerate() {
        let distance = run.start - runs[0].start;
        let is_entry = run.read && !run.written && run.bytes <= Span::ENTRY_BYTES as u64;
        let is_in_step = distance.is_multiple_of(step) && distance / step <= index as u64 + 2;
        if !is_entry || !is_in_step || (index > 0 && !can_join(&runs[0], run)) {
            break;
        }
        count += 1;
    }
    if count <= MOST_RUNS {
        return (piece, 1);
    }

    for run in &runs[1..count] {
        piece.add(run);
    }
    piece.step = Some(step as usize);
    (piece, count)
}

impl Joined {
    fn add(&mut self, next: &Run) {
        let run = &mut self.run;
        run.bytes = next.start + next.bytes - run.start;
        run.time = run.time.min(next.time);
        run.punned |= next.punned;
        self.has_gaps = true;
    }
}

fn can_join(last: &Run, next: &Run) -> bool {
    next.joins
        && last.target.is_none()
        && next.target.is_none()
        && last.read == next.read
        && last.steers == next.steers
        && last.written == next.written
        && last.changed == next.changed
}
