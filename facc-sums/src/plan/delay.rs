//! Filters that store each new sample in their history, and then sum over that history.
//!
//! If the history is a plain array, a block's stores are simply made before its sums. A ring buffer would lose old samples
//! that way. Its sums read a *line* instead: a copy of the history in the order of time, followed by the block's samples.

use super::ahead::{BLOCK, Builder, Site};
use super::guard::Guard;
use super::shift::Shift;
use super::{Store, lanes, variants};
use crate::Refusal;
use crate::expression::{Graph, Id, Op, Rewriter, Type, bit};
use crate::loops::{Access, Claim, Fact, Iteration, Write};
use std::ops::Range;

/// The most samples of history that a line holds. It lies on the stack.
const HISTORY_BYTES: i64 = 8192;

const NOT_A_DELAY: Refusal = "it reads a ring buffer in an order that FACC cannot follow";

#[derive(Clone, Debug)]
pub struct Line {
    /// The ring's address and its length.
    pub ring: Id,
    pub size: Id,
    /// The place in it that the block's first iteration writes, and the step to the next one's.
    pub position: Id,
    pub direction: i64,
    /// How many old samples are read.
    pub depth: Id,
    /// The store of an iteration's own sample to the line.
    pub newest: Store,
}

impl Line {
    pub(super) fn expressions(&self) -> [Id; 6] {
        [
            self.ring,
            self.size,
            self.position,
            self.depth,
            self.newest.address,
            self.newest.value,
        ]
    }
}

/// A store that the sums may read, with the addresses of their loads.
#[derive(Clone, Debug)]
pub(super) struct Early {
    address: Id,
    readers: Vec<Id>,
    has_line: bool,
}

#[derive(Default)]
pub(super) struct Feeds {
    pub early: Vec<Store>,
    pub lines: Vec<Line>,
    pub allowed: Vec<Early>,
}

/// Finds the stores that feed the sums, and points the sums over a ring at its line.
pub(super) fn feeds(
    builder: &mut Builder,
    body: &mut Iteration,
    sites: &[Site],
    cells: &[(usize, usize)],
) -> Result<Feeds, Refusal> {
    let of_sites = sites[0].facts.start..sites[sites.len() - 1].facts.end;
    let mut feeds = Feeds::default();
    for (write, _) in cells {
        let newest = body.writes[*write].clone();
        let graph = &mut builder.setting.graph;
        if is_copy(graph, &newest)
            && let Some(shift) = Shift::of(graph, body, &newest, &of_sites)
        {
            let (line, readers) = shift.straighten(builder, body, &newest);
            feeds.lines.push(line);
            feeds.allow(shift.to, readers.clone(), true);
            feeds.allow(newest.address, readers, true);
        }
    }

    for index in 0..body.writes.len() {
        let graph = &mut builder.setting.graph;
        let write = body.writes[index].clone();
        if !is_copy(graph, &write) {
            continue;
        }

        let is_store =
            |fact: &Fact| matches!(fact.claim, Claim::Writes(it) if it.address == write.address);
        let read_by = |fact: &Fact| match fact.claim {
            Claim::Reads(read) => Some(read.address),
            _ => None,
        };
        let mut readers: Vec<Id> = body.facts[of_sites.clone()]
            .iter()
            .filter_map(read_by)
            .collect();
        let is_before = !body.facts[of_sites.start..].iter().any(is_store);
        let steps_on = graph.constant_stride(write.address, builder.iteration)
            == Some(graph.bytes(graph.ty(write.value)));

        if is_before && steps_on {
            feeds.early.push(Store {
                address: write.address,
                value: write.value,
            });
            feeds.allow(write.address, readers, false);
        } else if let Some(ring) = Ring::of(graph, &write, builder.iteration) {
            let Some(least_age) = ring.least_age(graph, body, write.address, &of_sites) else {
                continue;
            };
            feeds.lines.push(ring.straighten(builder, body, least_age)?);
            readers = body.facts[of_sites.clone()]
                .iter()
                .filter_map(read_by)
                .collect();
            readers.retain(|it| ring.has(&builder.setting.graph, *it));
            feeds.allow(write.address, readers, true);
        }
    }
    builder.setting.graph.needs.clear();
    Ok(feeds)
}

impl Feeds {
    fn allow(&mut self, address: Id, readers: Vec<Id>, has_line: bool) {
        self.allowed.push(Early {
            address,
            readers,
            has_line,
        });
    }
}

/// Whether each iteration stores one sample that is known before any sum is.
fn is_copy(graph: &Graph, write: &Write) -> bool {
    let traits = graph.traits(write.value);
    traits.has_samples
        && !traits.has_fold
        && !traits.is_unknown
        && !graph.traits(write.address).is_unknown
        && write.counters.is_empty()
        && graph.is_true(write.condition)
}

/// Gives the address of an iteration's own sample in a new line.
pub(super) fn add_line(builder: &mut Builder, ty: Type) -> Id {
    let bytes = builder.setting.graph.bytes(ty);
    let line = builder.add_buffer("line", ty, HISTORY_BYTES / bytes + BLOCK);
    let graph = &mut builder.setting.graph;
    graph.combine(&[(line, 1), (builder.iteration, bytes)], HISTORY_BYTES)
}

/// Adds to the facts that a line holds so many old samples, and whatever else has been needed.
pub(super) fn require_room(graph: &mut Graph, body: &mut Iteration, depth: Id, ty: Type) {
    let room = graph.number(HISTORY_BYTES / graph.bytes(ty));
    let fits = graph.at_least(room, depth);
    graph.need(fits);
    Fact::take_needs(graph, &[], &mut body.facts);
}

/// A store that goes round a ring buffer.
struct Ring {
    /// The address of its first element.
    start: Id,
    size: Id,
    /// The index that is written, before it is wrapped.
    position: Id,
    direction: i64,
    value: Id,
}

fn with_modulos(graph: &mut Graph, id: Id) -> Id {
    let id = variants::as_index_condition(graph, id);
    graph.as_modulo(id).unwrap_or(id)
}

impl Ring {
    fn of(graph: &mut Graph, write: &Write, iteration: Id) -> Option<Ring> {
        let address = Rewriter::new(&[]).apply_with(graph, write.address, &mut with_modulos);
        let bytes = graph.bytes(graph.ty(write.value));
        let index = graph
            .terms(address)
            .0
            .into_iter()
            .find(|it| *graph.op(it.0) == Op::Modulo && it.1 == bytes)?
            .0;
        let start = graph.combine(&[(address, 1), (index, -bytes)], 0);

        let (position, size) = (graph.operand(index, 0), graph.operand(index, 1));
        let direction = graph
            .constant_stride(position, iteration)
            .filter(|it| it.abs() == 1)?;
        (graph.is_invariant(start) && graph.is_invariant(size)).then_some(Ring {
            start,
            size,
            position,
            direction,
            value: write.value,
        })
    }

    /// The age of the newest sample that a sum can find in the ring. `None` if the store comes between its loads.
    fn least_age(
        &self,
        graph: &mut Graph,
        body: &Iteration,
        stored: Id,
        sums: &Range<usize>,
    ) -> Option<i64> {
        let mut stores = Vec::new();
        let mut loads = Vec::new();
        for (index, fact) in body.facts.iter().enumerate() {
            match fact.claim {
                Claim::Writes(it) if it.address == stored => stores.push(index),
                Claim::Reads(it) if sums.contains(&index) && self.has(graph, it.address) => {
                    loads.push(index)
                }
                _ => {}
            }
        }
        let goes_on_after_sums = body.watched[0] == graph.and(&body.again);
        if stores.last()? < loads.first()? {
            Some(0)
        } else {
            (stores.first() > loads.last() && goes_on_after_sums).then_some(1)
        }
    }

    fn straighten(
        &self,
        builder: &mut Builder,
        body: &mut Iteration,
        least_age: i64,
    ) -> Result<Line, Refusal> {
        let ty = builder.setting.graph.ty(self.value);
        let bytes = builder.setting.graph.bytes(ty);
        let newest = add_line(builder, ty);
        let graph = &mut builder.setting.graph;

        let mut depth = graph.number(0);
        let mut is_straight = true;
        let mut from_line = |graph: &mut Graph, id: Id| {
            if !self.is_read_by(graph, id) {
                return id;
            }
            let age = self
                .age(graph, id, builder.iteration, least_age)
                .filter(|_| graph.ty(id) == ty);
            let Some((age, oldest)) = age.and_then(|age| Some((age, graph.most(age, !0)?))) else {
                is_straight = false;
                return id;
            };
            depth = graph.larger(oldest, depth);
            let address = graph.combine(&[(newest, 1), (age, -bytes)], 0);
            graph.load(0, address, ty)
        };

        for value in &mut body.watched[3..] {
            *value = Rewriter::new(&[]).apply_with(graph, *value, &mut with_modulos);
            *value = Rewriter::new(&[])
                .apply_with(graph, *value, &mut |graph, id| self.wrap_load(graph, id));
            *value = Rewriter::new(&[]).apply_with(graph, *value, &mut |graph, id| {
                join(graph, id).unwrap_or(id)
            });
            *value = Rewriter::new(&[]).apply_with(graph, *value, &mut from_line);
        }
        if !is_straight {
            return Err(NOT_A_DELAY);
        }

        // The guard's bounds are tight only on the same form of the indices.
        let stored_at: Vec<Id> = body.writes.iter().map(|it| it.address).collect();
        let mut rewriter = Rewriter::new(&[]);
        for fact in &mut body.facts {
            if !fact
                .access()
                .is_some_and(|it| stored_at.contains(&it.address))
            {
                fact.change(graph, &mut |graph, id| {
                    rewriter.apply_with(graph, id, &mut with_modulos)
                });
            }
        }

        require_room(graph, body, depth, ty);
        let zero = graph.number(0);
        let first = graph.replace(self.position, builder.iteration, zero);
        Ok(Line {
            ring: self.start,
            size: self.size,
            position: graph.divide(Op::Modulo, first, self.size),
            direction: self.direction,
            depth,
            newest: Store {
                address: newest,
                value: self.value,
            },
        })
    }

    /// Whether an address is meant to lie in the ring, which the guard then checks. Other arrays may be in the same struct.
    fn has(&self, graph: &Graph, address: Id) -> bool {
        let distance = graph.terms(address).1 - graph.terms(self.start).1;
        let length = graph.as_constant(self.size).unwrap_or(2) * graph.bytes(graph.ty(self.value));
        graph.base(address) == graph.base(self.start)
            && !graph.is_invariant(address)
            && (-8..length).contains(&distance)
    }

    fn is_read_by(&self, graph: &Graph, id: Id) -> bool {
        graph.is_load(id) && self.has(graph, graph.operand(id, 0))
    }

    fn index_of(&self, graph: &mut Graph, load: Id) -> Option<Id> {
        let offset = graph.minus(graph.operand(load, 0), self.start);
        let bytes = graph.bytes(graph.ty(load));
        graph
            .divide_factors(offset, bytes)
            .filter(|_| graph.terms(offset).1 % bytes == 0)
    }

    /// Writes the index of a load from the ring as a `Modulo`, which changes nothing as long as it lies within the ring.
    fn wrap_load(&self, graph: &mut Graph, id: Id) -> Id {
        let Some(index) = self
            .is_read_by(graph, id)
            .then(|| self.index_of(graph, id))
            .flatten()
        else {
            return id;
        };
        let last = graph.offset(self.size, -1);
        for condition in [graph.not_negative(index), graph.at_least(last, index)] {
            graph.need(condition);
        }

        let wrapped = graph.divide(Op::Modulo, index, self.size);
        let address = graph.combine(&[(self.start, 1), (wrapped, graph.bytes(graph.ty(id)))], 0);
        graph.load(0, address, graph.ty(id))
    }

    /// How many iterations ago the sample that a load finds was stored. It must be the same in each iteration.
    fn age(&self, graph: &mut Graph, load: Id, iteration: Id, least: i64) -> Option<Id> {
        let index = self.index_of(graph, load)?;
        let distance = graph.combine(
            &[(self.position, self.direction), (index, -self.direction)],
            -least,
        );
        let mut age = graph.without_multiples(distance, self.size);
        if graph.traits(age).loops & bit(graph.loop_of(iteration)) != 0 {
            return None;
        }
        if graph.terms(age).1 < 0 {
            age = graph.plus(age, self.size);
        }

        let last = graph.offset(self.size, -1);
        for condition in [graph.not_negative(age), graph.at_least(last, age)] {
            graph.need(condition);
        }
        Some(graph.offset(age, least))
    }
}

/// Joins the two sums that go up to the end of a ring, and on from its start.
fn join(graph: &mut Graph, id: Id) -> Option<Id> {
    let (Op::Fold, &[second, head, second_step]) = (graph.op(id), graph.operands(id)) else {
        return None;
    };
    let (Op::Fold, &[first, start, first_step]) = (graph.op(head), graph.operands(head)) else {
        return None;
    };
    let counts = [graph.count_of(first), graph.count_of(second)];
    let total = graph.plus(counts[0], counts[1]);
    if !graph.is_invariant(total)
        || graph.is_invariant(counts[0])
        || !lanes::inner_folds(graph, head).is_empty()
    {
        return None;
    }

    let whole = graph.counter(graph.loop_of(first), total);
    let are_counts = counts.map(|count| graph.not_negative(count));
    let [first_partial, second_partial] =
        [first, second].map(|it| graph.leaf(Op::Partial(graph.loop_of(it)), graph.ty(id)));
    let position = graph.minus(whole, counts[0]);

    let step = graph.replace(first_step, first, whole);
    let later = Rewriter::assuming(graph, &are_counts).apply(graph, second_step);
    let later =
        Rewriter::new(&[(second, position), (second_partial, first_partial)]).apply(graph, later);
    if later != step {
        return None;
    }
    for condition in are_counts {
        graph.need(condition);
    }
    Some(graph.fold(whole, start, step))
}

/// The condition on which a store and a load of a loop that runs ahead may touch the same memory.
pub(super) fn allowance(
    guard: &mut Guard,
    written: &[Access],
    read: &[Access],
) -> Result<Id, Refusal> {
    let graph = &mut *guard.graph;
    let (&[store], true) = (written, guard.task.is_ahead) else {
        return Ok(graph.truth(false));
    };

    let feed = guard
        .task
        .early
        .iter()
        .find(|it| it.address == store.address);
    if let Some(feed) = feed.filter(|feed| read.iter().all(|it| feed.readers.contains(&it.address)))
    {
        if feed.has_line {
            return Ok(graph.truth(true));
        }
        // No sum may read what only a later iteration stores.
        let last = read[read.len() - 1];
        let lead = graph.combine(
            &[
                (store.address, 1),
                (store.bytes, 1),
                (last.address, -1),
                (last.bytes, -1),
            ],
            0,
        );
        return Ok(graph
            .least(lead, !0)
            .filter(|it| graph.is_invariant(*it))
            .map_or(graph.truth(false), |it| graph.not_negative(it)));
    }

    // In place, each iteration reads its own input before it writes its output there.
    let facts = &guard.task.facts;
    let first_store = facts
        .iter()
        .position(|fact| matches!(fact.claim, Claim::Writes(it) if it.address == store.address));
    let last_load = facts
        .iter()
        .rposition(|fact| matches!(fact.claim, Claim::Reads(it) if it.address == read[0].address));
    let distance = graph.minus(store.address, read[0].address);
    let steps_on = match graph.counters(&[store.address])[..] {
        [counter] => graph.stride(store.address, counter) == Some(store.bytes),
        _ => false,
    };
    let is_alike = read.len() == 1 && read[0].bytes == store.bytes && graph.is_invariant(distance);
    Ok(
        if is_alike && steps_on && last_load < first_store && feed.is_none() {
            graph.is_zero(distance)
        } else {
            graph.truth(false)
        },
    )
}
