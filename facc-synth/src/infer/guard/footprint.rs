//! Turns the trace of one call into spans that a guard can reach from its roots.
//!
//! No branch depends on a sample, so a call that finds the same bytes in all of these does the same thing.

use crate::harness::probe::{Peeked, Run};
use crate::spec::{Place, Root, Span, Test};
use facc_core::reason::Reason;

/// With more runs than this in a block, neighbours are joined across what lies between them.
const MOST_RUNS: usize = 16;
const MOST_SPANS: usize = 120;
/// A long table is told from another by its start, before all of it is read.
const HEAD: usize = 64;

pub(super) struct Rules<'a> {
    /// Each root, with its value in this call.
    pub roots: &'a [(Root, Peeked)],
    /// The bytes of each root that belong to a member, if it is a struct. The rest is padding.
    pub members: &'a dyn Fn(Root, i64, usize) -> bool,
    /// Whether what the call writes behind a root is known to be of no interest.
    pub is_scratch: &'a dyn Fn(Root) -> bool,
    /// Whether it has private globals, which lead to memory that no root does.
    pub has_others: bool,
    pub has_integer_samples: bool,
}

fn refuse<T>(problem: &str) -> Result<T, Reason> {
    Err(Reason::Plan(problem.into()))
}

fn joined(trace: &[Run]) -> Vec<Run> {
    let mut all: Vec<Run> = Vec::new();
    for block in trace.chunk_by(|a, b| a.block == b.block) {
        let start = all.len();
        for run in block {
            let kind = |run: &Run| (run.read, run.steers, run.written, run.changed, run.target);
            let can_join = run.joins && run.target.is_none() && block.len() > MOST_RUNS;
            match all[start..]
                .last_mut()
                .filter(|last| can_join && kind(last) == kind(run))
            {
                Some(last) => {
                    *last = Run {
                        bytes: run.start + run.bytes - last.start,
                        time: last.time.min(run.time),
                        punned: last.punned || run.punned,
                        ..*last
                    };
                }
                None => all.push(*run),
            }
        }
    }
    all
}

/// What one call has touched, and `State::block_ends`.
#[derive(Clone)]
pub(super) struct Footprint {
    pub spans: Vec<Span>,
    pub block_ends: Vec<(Place, i64)>,
}

pub(super) fn of(trace: &[Run], rules: &Rules) -> Result<Footprint, Reason> {
    // Each block that is reached, with the place and the value of the first pointer into it.
    let mut reached: Vec<(u64, Place, u64)> = Vec::new();
    for (root, seen) in rules
        .roots
        .iter()
        .filter(|(root, _)| !matches!(root, Root::Code(_)))
    {
        if seen.block == 0 || reached.iter().any(|(block, ..)| *block == seen.block) {
            return refuse("it does not lie in memory of its own");
        }
        reached.push((seen.block, Place::of(*root), seen.address));
    }
    let place = |reached: &[(u64, Place, u64)], block: u64, address: u64| {
        reached
            .iter()
            .find(|(known, ..)| *known == block)
            .map(|(_, start, base)| start.plus(address.wrapping_sub(*base) as i64))
    };
    let mut waiting = joined(trace);
    waiting.sort_by_key(|run| (run.target.is_none() && !run.steers, !run.read, run.time));
    let mut spans = Vec::new();
    while let Some((index, at)) = waiting
        .iter()
        .enumerate()
        .find_map(|(index, run)| Some((index, place(&reached, run.block, run.start)?)))
    {
        let run = waiting.remove(index);
        let bytes = run.bytes as usize;
        let test =
            match run.target {
                _ if run.read && run.changed => {
                    return Err(Reason::History(
                        "it changes a part of its plan or tables that it also reads",
                    ));
                }
                _ if run.changed && run.punned && !rules.has_integer_samples => {
                    return refuse("it reads samples back from there as integers");
                }
                Some(_) if run.to_samples => continue,
                Some(0) => {
                    match rules.roots.iter().find(|(root, seen)| {
                        matches!(root, Root::Code(_)) && seen.address == run.value
                    }) {
                        Some((code, _)) => Test::Near(Place::of(*code)),
                        None => return refuse("it holds a pointer to something unknown"),
                    }
                }
                Some(block) => place(&reached, block, run.value)
                    .map(Test::Near)
                    .unwrap_or_else(|| {
                        reached.push((block, at.follow(), run.value));
                        Test::Follow
                    }),
                // An integer that a sample decides, such as a status, may be the same in both calls by chance.
                None if run.changed
                    || !run.read && (rules.has_integer_samples || (rules.is_scratch)(at.root)) =>
                {
                    Test::Scratch
                }
                // The value of a short one is already its fingerprint.
                None => Test::Bytes(if bytes <= 8 { run.value } else { 0 }),
            };
        if !matches!(test, Test::Bytes(_)) {
            spans.push(Span {
                place: at,
                bytes,
                test,
            });
            continue;
        }
        let is_member =
            |offset: &usize| !at.path.is_empty() || (rules.members)(at.root, at.offset, *offset);
        let mut start = 0;
        while start < bytes {
            let end = (start..bytes.min(1024))
                .find(|offset| !is_member(offset))
                .unwrap_or(bytes);
            let end = if end - start > 4 * HEAD && start == 0 {
                HEAD
            } else {
                end
            };
            spans.extend((end > start).then(|| Span {
                place: at.plus(start as i64),
                bytes: end - start,
                test: test.clone(),
            }));
            start = end.max(start + 1);
        }
    }
    if waiting
        .iter()
        .any(|run| !run.in_variable && !rules.has_others)
    {
        return refuse("it uses memory that none of its arguments leads to");
    }
    if spans.len() > MOST_SPANS {
        return refuse("it is in too many pieces");
    }
    let end = |(block, place, address): (u64, Place, u64)| {
        let run = trace.iter().find(|run| run.block == block)?;
        Some((place, (block + run.block_bytes - address) as i64))
    };
    Ok(Footprint {
        spans,
        block_ends: reached.into_iter().filter_map(end).collect(),
    })
}
