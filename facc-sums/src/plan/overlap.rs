//! The guard's tests that nothing is written where something else is read or written.

use super::guard::{Guard, UNBOUNDED};
use super::reshape::SPARE_LOOP;
use super::{Job, delay};
use crate::Refusal;
use crate::expression::{Graph, Id, Op};
use crate::loops::{Access, Claim};

/// Accesses to neighbouring bytes, such as the two parts of a complex number.
#[derive(Clone)]
struct Run {
    address: Id,
    bytes: Id,
    members: Vec<Access>,
    when: Vec<Id>,
}

/// The bytes that a run may touch. If its base is a row pointer, there is one such range for each value of `rows`.
#[derive(Clone)]
struct Span {
    rows: Vec<Id>,
    when: Id,
    start: Id,
    end: Id,
}

pub(super) fn add(guard: &mut Guard, job: &Job) -> Result<(), Refusal> {
    let task = guard.task;
    let computed = [job.expressions(), task.also_computed.clone()].concat();
    let mut loaded = guard.graph.below(&computed);
    loaded.retain(|it| guard.graph.is_load(*it));
    let loaded: Vec<Id> = loaded
        .iter()
        .map(|it| guard.graph.operand(*it, 0))
        .collect();

    let (mut reads, mut writes) = (Vec::new(), Vec::new());
    for fact in &task.facts {
        match fact.claim {
            Claim::Reads(access) => reads.push((access, &fact.when[..])),
            Claim::Writes(access) => writes.push((access, &fact.when[..])),
            _ => {}
        }
    }

    let mut earlier_spans: Vec<Span> = Vec::new();
    for written in runs(guard, &writes) {
        let own_span = span(guard, &written)?;
        let is_own = |read: &Access| {
            written
                .members
                .iter()
                .any(|it| it.ty.is_some() && (it.address, it.bytes) == (read.address, read.bytes))
        };
        let (own, others): (Vec<_>, Vec<_>) = reads.iter().copied().partition(|it| is_own(&it.0));

        // What a sum computed ahead finds in its own output must not have been written by an earlier iteration.
        if task.is_ahead && own.iter().any(|it| loaded.contains(&it.0.address)) {
            let counters = guard.graph.counters(&[written.address]);
            let bytes = guard.graph.as_constant(written.bytes).ok_or(UNBOUNDED)?;
            let condition =
                are_distinct(guard.graph, written.address, bytes, &counters).ok_or(UNBOUNDED)?;
            guard.require(&[], condition)?;
        }

        for read in runs(guard, &others) {
            let is_loaded = read.members.iter().any(|it| loaded.contains(&it.address));
            match span(guard, &read) {
                Ok(read_span) => {
                    let apart = are_apart(guard.graph, &own_span, &read_span)?;
                    let allowed = delay::allowance(guard, &written.members, &read.members)?;
                    let either = guard.graph.or(allowed, apart);
                    guard.push(&[], either);
                }
                Err(_) if task.is_ahead && !is_loaded => {}
                Err(why) => return Err(why),
            }
        }
        if !task.is_ahead {
            for earlier in &earlier_spans {
                let apart = are_apart(guard.graph, earlier, &own_span)?;
                guard.push(&[], apart);
            }
        }
        earlier_spans.push(own_span);
    }

    if !task.is_ahead && !job.counters.is_empty() {
        require_distinct_outputs(guard, job)?;
    }
    Ok(())
}

fn require_distinct_outputs(guard: &mut Guard, job: &Job) -> Result<(), Refusal> {
    let mut stores = Vec::new();
    for store in &job.stores {
        let ty = guard.graph.ty(store.value);
        let bytes = guard.graph.number(guard.graph.bytes(ty));
        stores.push((
            Access {
                address: store.address,
                bytes,
                ty: Some(ty),
            },
            &[][..],
        ));
    }

    for run in runs(guard, &stores) {
        let bytes = guard.graph.as_constant(run.bytes).ok_or(UNBOUNDED)?;
        let condition = are_distinct(guard.graph, run.address, bytes, &job.counters);
        // All that it reads has been prepared for the spans.
        guard.push(
            &[],
            condition.ok_or("its outputs do not lie evenly spaced in memory")?,
        );
    }
    Ok(())
}

/// Drops repeats, and joins the accesses that touch each other under the same conditions.
fn runs(guard: &mut Guard, accesses: &[(Access, &[Id])]) -> Vec<Run> {
    let mut keyed = Vec::new();
    for (access, when) in accesses {
        let (offset, rest) = guard.graph.split_constant(access.address);
        let rows = guard
            .graph
            .base(access.address)
            .map_or(0, |base| guard.graph.traits(base).loops);
        keyed.push((rest, guard.testable(when, rows), offset, *access));
    }
    keyed.sort_by(|a, b| (a.0, &a.1, a.2).cmp(&(b.0, &b.1, b.2)));

    let mut all: Vec<Run> = Vec::new();
    for (_, when, _, access) in keyed {
        if all
            .iter()
            .any(|run| run.members.contains(&access) && (run.when.is_empty() || run.when == when))
        {
            continue;
        }
        if let Some(last) = all.last_mut().filter(|it| it.when == when) {
            let end = guard.graph.plus(last.address, last.bytes);
            if end == access.address && guard.graph.as_constant(access.bytes).is_some() {
                last.bytes = guard.graph.plus(last.bytes, access.bytes);
                last.members.push(access);
                continue;
            }
        }
        all.push(Run {
            address: access.address,
            bytes: access.bytes,
            members: vec![access],
            when,
        });
    }
    all
}

fn span(guard: &mut Guard, run: &Run) -> Result<Span, Refusal> {
    let graph = &mut *guard.graph;
    let base = graph
        .base(run.address)
        .filter(|it| !matches!(graph.op(*it), Op::Local(_)));
    let base = base
        .filter(|_| !graph.traits(run.address).has_fold)
        .ok_or(UNBOUNDED)?;
    let rows = graph.counters(&[base]);
    if rows.len() > 2 {
        return Err(UNBOUNDED);
    }

    let within_row = !rows.iter().fold(0, |all, it| all | graph.traits(*it).loops);
    let beyond = graph.plus(run.address, run.bytes);
    let start = graph.least(run.address, within_row).ok_or(UNBOUNDED)?;
    let end = graph.most(beyond, within_row).ok_or(UNBOUNDED)?;
    if graph.traits(start).is_unknown || graph.traits(end).is_unknown {
        return Err(UNBOUNDED);
    }

    guard.prepare(&[start, end], &run.when)?;
    let when = guard.graph.and(&run.when);
    Ok(Span {
        rows,
        when,
        start,
        end,
    })
}

fn are_disjoint(graph: &mut Graph, a: (Id, Id), b: (Id, Id)) -> Id {
    let (is_after, is_before) = (graph.at_least(b.0, a.1), graph.at_least(a.0, b.1));
    graph.or(is_after, is_before)
}

/// The range around all the rows of a span.
fn hull(graph: &mut Graph, span: &Span) -> Option<(Id, Id)> {
    if !graph.is_true(span.when) {
        return None;
    }
    Some((
        graph.scan(span.start, !0, false)?,
        graph.scan(span.end, !0, true)?,
    ))
}

/// The same span with another counter, so that it can be compared with itself.
fn renamed(graph: &mut Graph, span: &Span) -> Option<Span> {
    let &[old] = &span.rows[..] else {
        return None;
    };
    let new = graph.counter(SPARE_LOOP, graph.count_of(old));
    let [when, start, end] =
        [span.when, span.start, span.end].map(|it| graph.replace(it, old, new));
    Some(Span {
        rows: vec![new],
        when,
        start,
        end,
    })
}

fn are_apart(graph: &mut Graph, a: &Span, b: &Span) -> Result<Id, Refusal> {
    let has_two_tables = !a.rows.is_empty() && !b.rows.is_empty();
    let a = &if has_two_tables {
        renamed(graph, a).ok_or(UNBOUNDED)?
    } else {
        a.clone()
    };

    let mut condition = are_disjoint(graph, (a.start, a.end), (b.start, b.end));
    for span in [b, a] {
        condition = graph.implies(span.when, condition);
        condition = graph.for_all(&span.rows, condition);
    }

    // Comparing each row with each other is slow, and seldom needed.
    if has_two_tables && let (Some(a), Some(b)) = (hull(graph, a), hull(graph, b)) {
        let are_far = are_disjoint(graph, a, b);
        condition = graph.or(are_far, condition);
    }
    Ok(condition)
}

/// The condition that so many bytes at an address do not overlap for different values of the counters.
pub(super) fn are_distinct(
    graph: &mut Graph,
    address: Id,
    bytes: i64,
    counters: &[Id],
) -> Option<Id> {
    let base = graph.base(address)?;
    let (rows, within_row): (Vec<Id>, Vec<Id>) = counters
        .iter()
        .partition(|it| graph.varies_with(base, graph.loop_of(**it)));

    let mut axes = Vec::new();
    for counter in &within_row {
        let stride = graph
            .stride(address, *counter)
            .filter(|it| graph.is_invariant(*it))?;
        let count = graph.most(graph.count_of(*counter), !0)?;
        axes.push((graph.magnitude(stride), count));
    }
    let extent = graph.number(bytes);
    let are_nested = are_nested(graph, &axes, extent);
    if rows.is_empty() {
        return Some(are_nested);
    }

    let others = !graph.traits(base).loops;
    let beyond = graph.offset(address, bytes);
    let span = Span {
        rows,
        when: graph.truth(true),
        start: graph.least(address, others)?,
        end: graph.most(beyond, others)?,
    };
    let are_rows_apart = are_rows_apart(graph, &span)?;
    Some(graph.and(&[are_nested, are_rows_apart]))
}

/// Whether the axes, each a stride and a count, can be ordered so that each steps over all the earlier ones.
fn are_nested(graph: &mut Graph, axes: &[(Id, Id)], extent: Id) -> Id {
    let mut any = graph.truth(axes.is_empty());
    for (index, (stride, count)) in axes.iter().enumerate().rev() {
        let steps_over = graph.at_least(*stride, extent);
        let is_single = graph.reaches(*count, 2);
        let is_single = graph.not(is_single);
        let fits = graph.or(steps_over, is_single);

        let steps = graph.offset(*count, -1);
        let length = graph.times(*stride, steps);
        let wider = graph.plus(length, extent);
        let rest = are_nested(graph, &[&axes[..index], &axes[index + 1..]].concat(), wider);
        let this_order = graph.and(&[fits, rest]);
        any = graph.or(any, this_order);
    }
    any
}

/// Rows that follow each other in memory are seen to be apart at a glance. Others are compared in pairs.
fn are_rows_apart(graph: &mut Graph, span: &Span) -> Option<Id> {
    let other = renamed(graph, span)?;
    let row = span.rows[0];
    let (earlier, before) = (graph.counter(SPARE_LOOP, row), graph.offset(row, -1));

    let previous_end = graph.replace(span.end, row, before);
    let (has_previous, follows) = (
        graph.reaches(row, 1),
        graph.at_least(span.start, previous_end),
    );
    let is_in_order = graph.implies(has_previous, follows);
    let are_in_order = graph.for_all(&[row], is_in_order);

    let [start, end] = [other.start, other.end].map(|it| graph.replace(it, other.rows[0], earlier));
    let apart = are_disjoint(graph, (span.start, span.end), (start, end));
    let are_all_apart = graph.for_all(&[row, earlier], apart);
    Some(graph.or(are_in_order, are_all_apart))
}
