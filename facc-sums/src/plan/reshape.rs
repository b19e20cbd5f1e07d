//! Rewrites a job so that its loops are long and regular. Each output keeps its terms and their order.

use super::Job;
use crate::expression::{Graph, Id, Loop, MOST_LOOPS, Op, Rewriter, Type};

/// The numbers of the loops that are made here. Those of sums are named after their depth.
const FIRST_SUM_LOOP: Loop = MOST_LOOPS + 1;
const MOST_SUM_DEPTH: Loop = 7;
const FIRST_MERGED_LOOP: Loop = FIRST_SUM_LOOP + MOST_SUM_DEPTH;
/// For a second copy of a counter.
pub(super) const SPARE_LOOP: Loop = 62;

pub(super) fn reshape(graph: &mut Graph, job: &mut Job) {
    let mut rewriter = Rewriter::new(&[]);
    job.change(graph, &mut |graph, id| {
        rewriter.apply_with(graph, id, &mut without_skipped_terms)
    });
    for store in &mut job.stores {
        store.value = with_shared_counters(graph, store.value, 0);
    }

    let mut number = FIRST_MERGED_LOOP;
    if let Some(rolled) = roll_up(graph, job, number) {
        *job = rolled;
        number += 1;
    }
    while let Some(merged) = merge_any(graph, job, number).filter(|_| number + 1 < SPARE_LOOP) {
        *job = merged;
        number += 1;
    }
}

fn without_skipped_terms(graph: &mut Graph, id: Id) -> Id {
    match (graph.op(id), graph.operands(id)) {
        (Op::Fold, &[counter, start, step]) => narrow(graph, counter, start, step).unwrap_or(id),
        (Op::Select, &[condition, yes, no]) if graph.is_index(id) => {
            let difference = graph.minus(yes, no);
            if graph.is_invariant(id)
                || !graph.is_invariant(condition)
                || !graph.is_invariant(difference)
            {
                return id;
            }
            let zero = graph.number(0);
            let extra = graph.select(condition, difference, zero);
            graph.plus(no, extra)
        }
        (Op::Select, &[condition, yes, no]) => {
            let otherwise = graph.not(condition);
            gate(graph, condition, yes, no)
                .or_else(|| gate(graph, otherwise, no, yes))
                .unwrap_or(id)
        }
        _ => id,
    }
}

/// A sum that is skipped unless a condition holds is one that has no terms then.
fn gate(graph: &mut Graph, condition: Id, sum: Id, skipped: Id) -> Option<Id> {
    let (Op::Fold, &[counter, start, step]) = (graph.op(sum), graph.operands(sum)) else {
        return None;
    };
    let traits = graph.traits(condition);
    if start != skipped || traits.has_fold || traits.partials != 0 {
        return None;
    }

    let zero = graph.number(0);
    let count = graph.select(condition, graph.count_of(counter), zero);
    let gated = graph.counter(graph.loop_of(counter), count);
    let step = graph.replace(step, counter, gated);
    Some(graph.fold(gated, start, step))
}

/// Turns the tests that skip terms at the ends of a sum, as `if (i - k >= 0)` does, into a shorter sum.
fn narrow(graph: &mut Graph, counter: Id, start: Id, step: Id) -> Option<Id> {
    let number = graph.loop_of(counter);
    let partial = graph.leaf(Op::Partial(number), graph.ty(step));
    let (condition, taken) = match (graph.op(step), graph.operands(step)) {
        (Op::Select, &[condition, yes, no]) if no == partial => (condition, yes),
        (Op::Select, &[condition, yes, no]) if yes == partial => (graph.not(condition), no),
        _ => return None,
    };

    let zero = graph.number(0);
    let (mut first, mut end) = (zero, graph.count_of(counter));
    let mut gates = Vec::new();
    let mut tests = graph.conjuncts(condition);
    let before = tests.len();
    while let Some(&test) = tests
        .first()
        .filter(|it| *graph.op(**it) == Op::NotNegative)
    {
        let Some((slope, rest)) = graph.line(graph.operand(test, 0), counter, number) else {
            break;
        };
        match graph.as_constant(slope) {
            Some(0) => gates.push(test),
            Some(1) => {
                let lowest = graph.scale(rest, -1);
                first = graph.larger(lowest, first);
            }
            Some(-1) => {
                let beyond = graph.offset(rest, 1);
                end = graph.smaller(beyond, end);
            }
            _ => break,
        }
        tests.remove(0);
    }
    if tests.len() == before {
        return None;
    }

    let (gate, length) = (graph.and(&gates), graph.minus(end, first));
    let count = graph.select(gate, length, zero);
    let narrowed = graph.counter(number, count);
    let position = graph.plus(first, narrowed);
    let left = graph.and(&tests);
    let step = graph.select(left, taken, partial);
    let step = graph.replace(step, counter, position);
    Some(graph.fold(narrowed, start, step))
}

/// Gives sums of one length at one depth the same counter, so that they can share a loop.
fn with_shared_counters(graph: &mut Graph, id: Id, depth: Loop) -> Id {
    let mut pairs = Vec::new();
    for fold in super::lanes::folds(graph, &[id]) {
        let [counter, start, step] = [0, 1, 2].map(|at| graph.operand(fold, at));
        let has_fixed_sum = super::lanes::folds(graph, &[step]).len()
            > super::lanes::inner_folds(graph, fold).len();
        if depth == MOST_SUM_DEPTH || has_fixed_sum {
            return id;
        }

        let (old, new, ty) = (
            graph.loop_of(counter),
            FIRST_SUM_LOOP + depth,
            graph.ty(fold),
        );
        let shared = graph.counter(new, graph.count_of(counter));
        let partials = (
            graph.leaf(Op::Partial(old), ty),
            graph.leaf(Op::Partial(new), ty),
        );
        let step = Rewriter::new(&[(counter, shared), partials]).apply(graph, step);
        let step = with_shared_counters(graph, step, depth + 1);
        let start = Rewriter::new(&pairs).apply(graph, start);
        pairs.push((fold, graph.fold(shared, start, step)));
    }
    Rewriter::new(&pairs).apply(graph, id)
}

/// Makes one longer loop of a loop that stores several neighbours alike, such as the two channels of a stereo sample.
fn roll_up(graph: &mut Graph, job: &Job, number: Loop) -> Option<Job> {
    let members = job.stores.len() as i64;
    let &old = job.counters.last().filter(|_| members > 1)?;
    let mut stores = job.stores.clone();
    stores.sort_by_key(|it| graph.terms(it.address).1);

    let count = graph.scale(graph.count_of(old), members);
    let new = graph.counter(number, count);
    let mut pairs = Vec::new();
    for id in graph.below(&[stores[0].address, stores[0].value]) {
        if matches!(graph.op(id), Op::Sum(..)) && graph.varies_with(id, graph.loop_of(old)) {
            let (slope, rest) = graph.line(id, old, graph.loop_of(old))?;
            let slope = graph.as_constant(slope).filter(|it| it % members == 0)?;
            pairs.push((id, graph.combine(&[(new, slope / members), (rest, 1)], 0)));
        }
    }

    let mut rolled = Job {
        counters: job.counters.clone(),
        stores: vec![stores[0]],
    };
    pairs.push((old, new));
    let mut rewriter = Rewriter::new(&pairs);
    rolled.change(graph, &mut |graph, id| rewriter.apply(graph, id));

    for (member, store) in (0..).zip(&stores) {
        let position = graph.combine(&[(old, members)], member);
        let [address, value] = [rolled.stores[0].address, rolled.stores[0].value]
            .map(|it| graph.replace(it, new, position));
        if (address, value) != (store.address, store.value) {
            return None;
        }
    }
    Some(rolled)
}

fn merge_any(graph: &mut Graph, job: &Job, number: Loop) -> Option<Job> {
    for coarse in &job.counters {
        for fine in job.counters.iter().filter(|it| *it != coarse) {
            if let Some(merged) = merge(graph, job, *coarse, *fine, number) {
                return Some(merged);
            }
        }
    }
    None
}

/// Makes one loop of a loop over tiles and the loop within a tile.
fn merge(graph: &mut Graph, job: &Job, coarse: Id, fine: Id, number: Loop) -> Option<Job> {
    let (tile, total) = tiling(graph, coarse, fine)?;
    let (zero, new) = (graph.number(0), graph.counter(number, total));
    let mut merged = job.clone();
    merged.counters.retain(|it| *it != coarse);
    let mut rewriter = Rewriter::new(&[(coarse, zero), (fine, new)]);
    merged.change(graph, &mut |graph, id| rewriter.apply(graph, id));

    let corner = graph.times(tile, coarse);
    let position = graph.plus(corner, fine);
    let mut back = merged.clone();
    let mut rewriter = Rewriter::new(&[(new, position)]);
    back.change(graph, &mut |graph, id| rewriter.apply(graph, id));

    let mut others = job
        .counters
        .iter()
        .filter(|it| **it != coarse && **it != fine);
    (back.stores == job.stores && others.all(|it| merged.counters.contains(it))).then_some(merged)
}

/// The length of a whole tile, and that of all of them. The last may be cut short.
fn tiling(graph: &mut Graph, coarse: Id, fine: Id) -> Option<(Id, Id)> {
    let (tiles, length) = (graph.count_of(coarse), graph.count_of(fine));
    if !graph.is_invariant(tiles) {
        return None;
    }
    if graph.is_invariant(length) {
        return Some((length, graph.times(tiles, length)));
    }

    let choice = graph
        .terms(length)
        .0
        .into_iter()
        .find(|it| *graph.op(it.0) == Op::Select && it.1 == 1)?
        .0;
    if graph.as_extreme(graph.operands(choice)) != Some(false) {
        return None;
    }
    let rest = graph.minus(length, choice);
    let mut arms = [1, 2].map(|arm| graph.plus(graph.operand(choice, arm), rest));
    arms.sort_by_key(|it| !graph.is_invariant(*it));
    let [tile, left] = arms;

    let corner = graph.times(tile, coarse);
    let total = graph.plus(left, corner);
    let rounded_up = graph.combine(&[(total, 1), (tile, 1)], -1);
    let needed = graph.divide(Op::Quotient, rounded_up, tile);
    let is_tiled =
        graph.is_invariant(tile) && graph.is_invariant(total) && graph.ty(total) == Type::Index;
    (is_tiled && needed == tiles).then_some((tile, total))
}
