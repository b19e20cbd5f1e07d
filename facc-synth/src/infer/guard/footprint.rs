//! Turns the trace of one call into spans that a guard can reach from its roots.
//!
//! No branch depends on a sample, so a call that finds the same bytes in all of these does the same thing.

use super::runs::{Joined, joined};
use crate::harness::probe::{Peeked, Run};
use crate::spec::{Member, Place, Root, Span, State, Test};
use facc_core::reason::Reason;

const MOST_SPANS: usize = 120;
/// A long table is told from another by this many bytes at its start, before all of it is read.
const TABLE_HEAD: usize = 64;
/// The bytes that an adapter stores are a part of its text.
const MOST_STORED_BYTES: u64 = 1024;
/// No padding is looked for further into a run than this.
const LAST_PADDING: usize = 1024;

/// What is known of a traced call beside its trace.
pub(super) struct Rules<'a> {
    /// Each root, with its value in this call.
    pub roots: Vec<(Root, &'a Peeked)>,
    /// Whether the byte at an offset from a root lies between the members of its struct.
    pub is_padding: &'a dyn Fn(Root, i64) -> bool,
    /// Whether what the call writes behind a root is known to be of no interest.
    pub is_scratch: &'a dyn Fn(Root) -> bool,
    /// The roots behind which an adapter can write what the call writes.
    pub can_store: &'a [Root],
    /// Whether the function has private globals that lead to memory to which no root does.
    pub has_private_pointers: bool,
    pub has_integer_samples: bool,
}

/// What one call has touched. The fields are those of [`State`].
pub(super) struct Footprint {
    pub spans: Vec<Span>,
    pub block_ends: Vec<(Place, i64)>,
}

/// A block of memory, and the first pointer that was found into it.
struct Reached {
    block: u64,
    /// Where that pointer points, as a guard finds it and as an address.
    place: Place,
    address: u64,
}

/// Follows pointers from the roots, as a guard will.
struct Walk<'a> {
    rules: &'a Rules<'a>,
    reached: Vec<Reached>,
    spans: Vec<Span>,
}

pub(super) fn of(trace: &[Run], rules: &Rules) -> Result<Footprint, Reason> {
    let mut walk = Walk::from_roots(rules)?;

    // What steers the code is compared first, since it decides whether the rest is safe to look at.
    let mut waiting = joined(trace);
    waiting.sort_by_key(|Joined { run, .. }| {
        (run.target.is_none() && !run.steers, !run.read, run.time)
    });
    while let Some((index, place)) = walk.first_reachable(&waiting) {
        walk.add(&waiting.remove(index), place)?;
    }

    if !rules.has_private_pointers && waiting.iter().any(|it| !it.run.in_variable) {
        return refuse("it uses memory that none of its arguments leads to");
    }
    if walk.spans.len() > MOST_SPANS {
        return refuse("it is in too many pieces");
    }

    let mut block_ends = Vec::new();
    for Reached {
        block,
        place,
        address,
    } in walk.reached
    {
        if let Some(run) = trace.iter().find(|run| run.block == block) {
            block_ends.push((place, (block + run.block_bytes - address) as i64));
        }
    }
    Ok(Footprint {
        spans: walk.spans,
        block_ends,
    })
}

fn refuse<T>(problem: &str) -> Result<T, Reason> {
    Err(Reason::Plan(problem.into()))
}

impl<'a> Walk<'a> {
    fn from_roots(rules: &'a Rules) -> Result<Walk<'a>, Reason> {
        let mut reached: Vec<Reached> = Vec::new();
        for &(root, seen) in &rules.roots {
            if let Root::Code(_) = root {
                continue;
            }
            if seen.block == 0 || reached.iter().any(|other| other.block == seen.block) {
                return refuse("it does not lie in memory of its own");
            }
            reached.push(Reached {
                block: seen.block,
                place: Place::of(root),
                address: seen.address,
            });
        }

        Ok(Walk {
            rules,
            reached,
            spans: Vec::new(),
        })
    }

    /// How a guard finds an address in a block, if that block has been reached.
    fn place_of(&self, block: u64, address: u64) -> Option<Place> {
        let reached = self.reached.iter().find(|it| it.block == block)?;
        Some(
            reached
                .place
                .plus(address.wrapping_sub(reached.address) as i64),
        )
    }

    fn first_reachable(&self, runs: &[Joined]) -> Option<(usize, Place)> {
        for (index, Joined { run, .. }) in runs.iter().enumerate() {
            if let Some(place) = self.place_of(run.block, run.start) {
                return Some((index, place));
            }
        }
        None
    }

    fn add(&mut self, piece: &Joined, place: Place) -> Result<(), Reason> {
        let run = &piece.run;
        if run.read && run.changed {
            return Err(Reason::History(
                "it changes a part of its plan or tables that it also reads",
            ));
        }
        if run.changed && run.punned && !self.rules.has_integer_samples {
            return refuse("it reads samples back from there as integers");
        }

        let test = match run.target {
            Some(_) if run.to_samples => return Ok(()),
            Some(0) => self.pointer_to_code(run.value)?,
            Some(block) => self.pointer_into(block, run.value, &place),
            None if self.is_scratch(run, &place) => Test::Scratch,
            None if self.is_stored(piece, &place) => Test::Store(vec![0; run.bytes as usize]),
            None if piece.step.is_some() => Test::Bytes(0),
            None => {
                self.add_bytes(run, &place);
                return Ok(());
            }
        };
        self.spans.push(Span {
            place,
            bytes: run.bytes as usize,
            test,
            step: piece.step,
        });
        Ok(())
    }

    fn pointer_to_code(&self, address: u64) -> Result<Test, Reason> {
        for &(root, seen) in &self.rules.roots {
            if matches!(root, Root::Code(_)) && seen.address == address {
                return Ok(Test::Near(Place::of(root)));
            }
        }
        refuse("it holds a pointer to something unknown")
    }

    /// The first pointer into a block is followed. Any later one must keep its distance from that.
    fn pointer_into(&mut self, block: u64, address: u64, holder: &Place) -> Test {
        if let Some(target) = self.place_of(block, address) {
            return Test::Near(target);
        }
        self.reached.push(Reached {
            block,
            place: holder.follow(),
            address,
        });
        Test::Follow
    }

    /// An integer that a sample decides, such as a status, may be the same in both calls by chance. So where
    /// there can be such integers, all that is written without being read counts as scratch.
    fn is_scratch(&self, run: &Run, place: &Place) -> bool {
        if run.changed {
            return true;
        }
        !run.read && (self.rules.has_integer_samples || (self.rules.is_scratch)(place.root))
    }

    /// Whether the adapter writes the run, and so does not mind what a call at another size has left there.
    fn is_stored(&self, piece: &Joined, place: &Place) -> bool {
        !piece.run.read
            && !piece.has_gaps
            && piece.run.bytes <= MOST_STORED_BYTES
            && place.path.is_empty()
            && self.rules.can_store.contains(&place.root)
    }

    /// Adds the spans that compare a run's bytes, leaving out padding.
    fn add_bytes(&mut self, run: &Run, place: &Place) {
        let bytes = run.bytes as usize;
        // The value of a short run is already its fingerprint.
        let fingerprint = if bytes <= 8 { run.value } else { 0 };

        let mut start = 0;
        while start < bytes {
            let mut end = self.next_padding(place, start, bytes).unwrap_or(bytes);
            if start == 0 && end > 4 * TABLE_HEAD {
                end = TABLE_HEAD;
            }
            if end > start {
                self.spans.push(Span {
                    place: place.plus(start as i64),
                    bytes: end - start,
                    test: Test::Bytes(fingerprint),
                    step: None,
                });
            }
            start = end.max(start + 1);
        }
    }

    /// Padding is known only in the struct that a root itself points to.
    fn next_padding(&self, place: &Place, start: usize, end: usize) -> Option<usize> {
        if !place.path.is_empty() {
            return None;
        }
        (start..end.min(LAST_PADDING))
            .find(|offset| (self.rules.is_padding)(place.root, place.offset + *offset as i64))
    }
}

/// Whether the two are reached by the same pointers.
pub(super) fn in_same_block(a: &Place, b: &Place) -> bool {
    a.root == b.root && a.path == b.path
}

/// The offset of the first byte after a span.
pub(super) fn end(span: &Span) -> i64 {
    span.place.offset + span.bytes as i64
}

pub(super) fn covers(span: &Span, place: &Place) -> bool {
    in_same_block(&span.place, place) && (span.place.offset..end(span)).contains(&place.offset)
}

/// Where a member lies in the terms of a state, which does not follow a pointer into a block that it has
/// reached already.
pub(super) fn locate(state: &State, member: &Member) -> Option<Place> {
    let mut place = Place::of(member.place.root);
    for &offset in &member.place.path {
        let holder = place.plus(offset);
        let pointer = state.spans.iter().find(|span| span.place == holder)?;
        place = match &pointer.test {
            Test::Follow => holder.follow(),
            Test::Near(target) => target.clone(),
            _ => return None,
        };
    }
    Some(place.plus(member.place.offset))
}

/// The roots behind which these spans have scratch. An entry counts as its whole global.
pub(super) fn scratch_roots(spans: &[Span]) -> Vec<Root> {
    let mut roots = Vec::new();
    for span in spans {
        if span.test == Test::Scratch {
            roots.push(match span.place.root {
                Root::Entry { global, .. } => Root::Global(global),
                root => root,
            });
        }
    }
    roots
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAN: u64 = 0x1000;
    const TABLE: u64 = 0x2000;

    fn read(block: u64, offset: u64, bytes: u64) -> Run {
        Run {
            block,
            in_variable: false,
            block_bytes: 512,
            start: block + offset,
            bytes,
            read: true,
            steers: false,
            written: false,
            changed: false,
            punned: false,
            joins: false,
            time: offset,
            value: 7,
            target: None,
            to_samples: false,
        }
    }

    fn pointer(offset: u64, into_table: u64) -> Run {
        Run {
            target: Some(TABLE),
            value: TABLE + into_table,
            ..read(PLAN, offset, 8)
        }
    }

    /// The path, offset, size and test of a span.
    type Summary = (Vec<i64>, i64, usize, Test);

    /// The spans of a call on a plan whose bytes 4 to 7 are padding.
    fn spans(trace: &[Run]) -> Result<Vec<Summary>, Reason> {
        let plan = Peeked {
            address: PLAN,
            block: PLAN,
            bytes: Vec::new(),
        };
        let rules = Rules {
            roots: vec![(Root::Port(0), &plan)],
            is_padding: &|_, offset| (4..8).contains(&offset),
            is_scratch: &|_| false,
            can_store: &[],
            has_private_pointers: false,
            has_integer_samples: false,
        };
        let spans = of(trace, &rules)?.spans.into_iter();
        Ok(spans
            .map(|it| (it.place.path, it.place.offset, it.bytes, it.test))
            .collect())
    }

    #[test]
    fn pointers_come_first_and_padding_is_left_out() {
        let trace = [
            read(PLAN, 0, 12),
            pointer(16, 0),
            pointer(24, 40),
            read(TABLE, 0, 400),
        ];
        let in_table = Place::of(Root::Port(0)).plus(16).follow().plus(40);
        let wanted = vec![
            (vec![], 16, 8, Test::Follow),
            (vec![], 24, 8, Test::Near(in_table)),
            (vec![], 0, 4, Test::Bytes(0)),
            (vec![], 8, 4, Test::Bytes(0)),
            (vec![16], 0, 64, Test::Bytes(0)),
            (vec![16], 64, 336, Test::Bytes(0)),
        ];
        assert_eq!(spans(&trace), Ok(wanted));
    }

    #[test]
    fn what_is_only_written_is_scratch_and_what_is_also_read_is_history() {
        let mut run = read(PLAN, 8, 32);
        run.written = true;
        run.changed = true;
        assert!(matches!(spans(&[run]), Err(Reason::History(_))));
        run.read = false;
        assert_eq!(spans(&[run]), Ok(vec![(vec![], 8, 32, Test::Scratch)]));
    }

    #[test]
    fn entries_that_lie_far_apart_are_one_span_beside_a_table_that_is_read_whole() {
        let mut trace = vec![pointer(16, 0), read(TABLE, 0, 100)];
        for entry in (1..40).filter(|entry| *entry != 20) {
            trace.push(Run {
                joins: true,
                ..read(TABLE, 1000 + 128 * entry, 8)
            });
        }
        let wanted = vec![
            (vec![], 16, 8, Test::Follow),
            (vec![16], 0, 100, Test::Bytes(0)),
            (vec![16], 1128, 38 * 128 + 8, Test::Bytes(0)),
        ];
        assert_eq!(spans(&trace), Ok(wanted));
    }

    #[test]
    fn memory_that_no_pointer_leads_to_is_refused() {
        assert!(matches!(spans(&[read(TABLE, 0, 8)]), Err(Reason::Plan(_))));
    }
}
