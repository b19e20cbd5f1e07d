//! Histories that are moved along by one place for each new sample, with a loop or with `memmove`.
//!
//! The program still moves them. The sums read a line instead, as those over a ring do.

use super::ahead::Builder;
use super::delay::{self, Line};
use crate::expression::{Graph, Id, Rewriter};
use crate::loops::{Access, Claim, Fact, Iteration, Write};
use std::ops::Range;

/// A history whose newest sample lies at one end, and stays there.
pub(super) struct Shift {
    /// The bytes from a sample to the next older one.
    older: i64,
    /// How many old samples it holds once the newest has been stored.
    length: Id,
    /// Whether it is moved before the newest is stored, and not after the sums.
    is_moved_first: bool,
    /// The move's own accesses.
    pub from: Id,
    pub to: Id,
}

impl Shift {
    /// The history whose newest sample this write stores. `sums` are the facts of the sites.
    pub fn of(
        graph: &mut Graph,
        body: &Iteration,
        newest: &Write,
        sums: &Range<usize>,
    ) -> Option<Shift> {
        let place = |address: Id| {
            let is_store =
                |fact: &&Fact| matches!(fact.claim, Claim::Writes(it) if it.address == address);
            let mut stores = body.facts.iter().enumerate().filter(|it| is_store(&it.1));
            stores
                .next()
                .filter(|_| stores.next().is_none())
                .map(|it| it.0)
        };
        let stored = place(newest.address).filter(|it| *it < sums.start)?;

        let mut found =
            by_loop(graph, body, newest).or_else(|| by_memmove(graph, body, newest, stored))?;
        if found.is_read_among(graph, &body.facts[..stored], newest) {
            return None;
        }
        let moved = place(found.to)?;
        let goes_on_after_sums = body.watched[0] == graph.and(&body.again);
        found.is_moved_first = moved < stored;
        (found.is_moved_first || moved >= sums.end && goes_on_after_sums).then_some(found)
    }

    /// Whether anything but the move may read the history. Before the newest sample is stored, the others have other ages.
    fn is_read_among(&self, graph: &Graph, facts: &[Fact], newest: &Write) -> bool {
        facts.iter().any(|fact| match fact.claim {
            Claim::Reads(read) => {
                read.address != self.from
                    && read.ty == Some(graph.ty(newest.value))
                    && graph.base(read.address) == graph.base(newest.address)
            }
            _ => false,
        })
    }

    /// Points the sums at a line. Gives that, and the addresses in the history that they read.
    pub fn straighten(
        &self,
        builder: &mut Builder,
        body: &mut Iteration,
        newest: &Write,
    ) -> (Line, Vec<Id>) {
        let ty = builder.setting.graph.ty(newest.value);
        let in_line = delay::add_line(builder, ty);
        let graph = &mut builder.setting.graph;
        let (base, bytes) = (graph.base(newest.address), graph.bytes(ty));

        let (mut depth, mut readers) = (graph.number(0), vec![self.from]);
        let mut from_line = |graph: &mut Graph, id: Id| {
            if !graph.is_load(id) || graph.ty(id) != ty || graph.base(graph.operand(id, 0)) != base
            {
                return id;
            }
            let Some((age, oldest)) = self.age(
                graph,
                graph.operand(id, 0),
                newest.address,
                builder.iteration,
            ) else {
                return id;
            };
            readers.push(graph.operand(id, 0));
            depth = graph.larger(oldest, depth);
            let address = graph.combine(&[(in_line, 1), (age, -bytes)], 0);
            graph.load(0, address, ty)
        };
        let mut rewriter = Rewriter::new(&[]);
        for value in &mut body.watched[3..] {
            *value = rewriter.apply_with(graph, *value, &mut from_line);
        }
        delay::require_room(graph, body, depth, ty);

        // A line is copied as if from a ring, which this never reaches the end of.
        let ahead = i64::from(self.is_moved_first) * self.older;
        let (position, size) = (graph.offset(depth, 1), graph.combine(&[(depth, 2)], 2));
        let line = Line {
            ring: graph.combine(&[(newest.address, 1), (position, -bytes)], -ahead),
            size,
            position,
            direction: -self.older.signum(),
            depth,
            newest: super::Store {
                address: in_line,
                value: newest.value,
            },
        };
        (line, readers)
    }

    /// How old the sample at an address is, and at most. `None` if it is clearly not in the history.
    fn age(&self, graph: &mut Graph, address: Id, newest: Id, iteration: Id) -> Option<(Id, Id)> {
        let distance = graph.minus(address, newest);
        if graph.terms(distance).1 % self.older != 0
            || graph.varies_with(distance, graph.loop_of(iteration))
        {
            return None;
        }
        let age = graph.divide_factors(distance, self.older.abs())?;
        let age = graph.scale(age, self.older.signum());
        let (youngest, oldest) = (graph.least(age, !0)?, graph.most(age, !0)?);
        let is_within = [
            graph.not_negative(youngest),
            graph.at_least(self.length, oldest),
        ];
        if is_within.iter().any(|it| graph.is_false(*it)) {
            return None;
        }
        is_within.into_iter().for_each(|it| graph.need(it));
        Some((age, oldest))
    }
}

/// `for (k = n - 1; k > 0; k--) past[k] = past[k - 1];`, or its mirror image.
fn by_loop(graph: &mut Graph, body: &Iteration, newest: &Write) -> Option<Shift> {
    let ty = graph.ty(newest.value);
    body.writes.iter().find_map(|write| {
        let (&[counter], true) = (&write.counters[..], graph.is_true(write.condition)) else {
            return None;
        };
        let from = *graph
            .operands(write.value)
            .first()
            .filter(|_| graph.is_load(write.value))?;
        let step = graph.minus(write.address, from);
        let older = graph
            .as_constant(step)
            .filter(|it| it.abs() == graph.bytes(ty))?;

        // It starts with the oldest, and ends with the newest.
        let length = graph.count_of(counter);
        let last = graph.offset(length, -1);
        let is_shift = graph.constant_stride(from, counter) == Some(-older)
            && graph.replace(from, counter, last) == newest.address
            && graph.ty(write.value) == ty
            && graph.is_invariant(length);
        is_shift.then_some(Shift {
            older,
            length,
            is_moved_first: false,
            from,
            to: write.address,
        })
    })
}

/// `stored` is the fact of the newest sample's store. The move must run under the same conditions.
fn by_memmove(graph: &mut Graph, body: &Iteration, newest: &Write, stored: usize) -> Option<Shift> {
    let bytes = graph.bytes(graph.ty(newest.value));
    body.facts.windows(2).find_map(|pair| {
        let (Claim::Reads(from), Claim::Writes(to @ Access { ty: None, .. })) =
            (pair[0].claim, pair[1].claim)
        else {
            return None;
        };
        let is_copy =
            from.ty.is_none() && from.bytes == to.bytes && pair[1].when == body.facts[stored].when;
        let step = graph.minus(to.address, from.address);
        let older = graph
            .as_constant(step)
            .filter(|it| is_copy && it.abs() == bytes)?;

        let end = graph.combine(&[(from.address, 1), (from.bytes, 1)], -bytes);
        let is_shift = newest.address == if older > 0 { from.address } else { end }
            && graph.is_invariant(from.bytes)
            && graph.terms(from.bytes).1 % bytes == 0;
        let length = graph
            .divide_factors(from.bytes, bytes)
            .filter(|_| is_shift)?;
        Some(Shift {
            older,
            length,
            is_moved_first: false,
            from: from.address,
            to: to.address,
        })
    })
}
