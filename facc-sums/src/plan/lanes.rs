//! What it takes to compute expressions with one value of a counter in each lane of a vector.

use crate::Refusal;
use crate::expression::{Arithmetic, Graph, Id, Map, Op, Type, bit};
use std::collections::BTreeSet;

/// So many numbers of one term fit in a kernel's stack, with room for a few terms.
const MOST_PACKED: i64 = 16;

/// Where a load finds the numbers of neighbouring lanes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Layout {
    Forwards,
    Backwards,
    Scattered,
}

/// Loads of neighbouring numbers in each term of a sum, which are packed together.
#[derive(Clone, Debug)]
pub(crate) struct Pack {
    /// In the order of their addresses.
    pub loads: Vec<Id>,
    /// The bytes from one term to the next.
    pub step: Id,
}

/// The nodes that are evaluated whichever way any choice goes. Of a sum's terms, that is only other sums which do not vary.
pub(crate) fn certain(graph: &Graph, roots: &[Id]) -> BTreeSet<Id> {
    let mut all = BTreeSet::new();
    let mut of_choices = Map::default();
    for root in roots {
        add_certain(graph, *root, &mut all, &mut of_choices);
    }
    all
}

fn add_certain(graph: &Graph, id: Id, all: &mut BTreeSet<Id>, of_choices: &mut Map<Id, Vec<Id>>) {
    let traits = graph.traits(id);
    if !(traits.has_load || traits.has_fold) || !all.insert(id) {
        return;
    }

    let mut next = graph.operands(id).to_vec();
    match graph.op(id) {
        Op::And => next.truncate(1),
        Op::Select => {
            if !of_choices.contains_key(&id) {
                let mut arms = [BTreeSet::new(), BTreeSet::new()];
                for (arm, found) in next[1..].iter().zip(&mut arms) {
                    add_certain(graph, *arm, found, of_choices);
                }
                of_choices.insert(id, arms[0].intersection(&arms[1]).copied().collect());
            }
            next.truncate(1);
            next.extend(&of_choices[&id]);
        }
        Op::Fold => {
            let inner = inner_folds(graph, id);
            next = vec![next[1]];
            next.extend(
                folds(graph, &[graph.operand(id, 2)])
                    .into_iter()
                    .filter(|it| !inner.contains(it)),
            );
        }
        _ => {}
    }
    for operand in next {
        add_certain(graph, operand, all, of_choices);
    }
}

/// The sums that must be computed before these expressions, each after those that it needs.
pub(crate) fn folds(graph: &Graph, roots: &[Id]) -> Vec<Id> {
    if !roots.iter().any(|it| graph.traits(*it).has_fold) {
        return Vec::new();
    }
    let all = certain(graph, roots).into_iter();
    all.filter(|it| *graph.op(*it) == Op::Fold).collect()
}

/// The sums that are computed anew for each term of this one.
pub(crate) fn inner_folds(graph: &Graph, fold: Id) -> Vec<Id> {
    let own = bit(graph.loop_of(graph.operand(fold, 0)));
    let mut all = folds(graph, &[graph.operand(fold, 2)]);
    all.retain(|it| (graph.traits(*it).loops | graph.traits(*it).partials) & own != 0);
    all
}

/// The sums at any depth that have no inner ones.
pub(crate) fn innermost_folds(graph: &Graph, roots: &[Id]) -> Vec<Id> {
    let mut all = Vec::new();
    let mut waiting = folds(graph, roots);
    while let Some(fold) = waiting.pop() {
        match inner_folds(graph, fold) {
            inner if inner.is_empty() => all.insert(0, fold),
            inner => waiting.extend(inner),
        }
    }
    all
}

/// Whether an expression may differ between the lanes.
pub(crate) fn is_vector(graph: &Graph, id: Id, lanes: Id) -> bool {
    let traits = graph.traits(id);
    traits.loops & graph.traits(lanes).loops != 0 || traits.partials != 0 || traits.has_fold
}

/// Whether a node that differs between the lanes is computed for one lane at a time.
pub(crate) fn is_lane_by_lane(graph: &Graph, id: Id) -> bool {
    graph.is_index(id) || matches!(graph.op(id), Op::Wrap | Op::NotNegative | Op::IsZero)
}

pub(crate) fn layout(graph: &mut Graph, address: Id, ty: Type, lanes: Id) -> Layout {
    match graph.constant_stride(address, lanes) {
        Some(stride) if stride == graph.bytes(ty) => Layout::Forwards,
        Some(stride) if stride == -graph.bytes(ty) => Layout::Backwards,
        _ => Layout::Scattered,
    }
}

/// The nodes that are vectors, down to loads, sums and what is computed lane by lane.
pub(crate) fn vectors(graph: &Graph, roots: &[Id], lanes: Id) -> Vec<Id> {
    let mut found = BTreeSet::new();
    let mut waiting = roots.to_vec();
    while let Some(id) = waiting.pop() {
        let is_end = matches!(graph.op(id), Op::Load(_) | Op::Fold) || is_lane_by_lane(graph, id);
        if is_vector(graph, id, lanes) && found.insert(id) && !is_end {
            waiting.extend(graph.operands(id));
        }
    }
    found.into_iter().collect()
}

/// The scattered loads in the terms of sums that share a counter, in groups of neighbours.
pub(crate) fn packs(graph: &mut Graph, sums: &[Id], lanes: Id) -> Result<Vec<Pack>, Refusal> {
    let counter = graph.operand(sums[0], 0);
    let steps: Vec<Id> = sums.iter().map(|it| graph.operand(*it, 2)).collect();
    let always_read = certain(graph, &steps);

    let mut scattered = Vec::new();
    for load in vectors(graph, &steps, lanes) {
        if !graph.is_load(load)
            || layout(graph, graph.operand(load, 0), graph.ty(load), lanes) != Layout::Scattered
        {
            continue;
        }
        let address = graph.operand(load, 0);
        let step = graph
            .stride(address, counter)
            .filter(|it| !is_vector(graph, *it, lanes));
        let (Some(step), true) = (step, always_read.contains(&load)) else {
            return Err("its terms do not lie evenly spaced in memory");
        };
        let (offset, rest) = graph.split_constant(address);
        scattered.push((rest, graph.ty(load), offset, load, step));
    }
    scattered.sort();
    if scattered.len() as i64 > MOST_PACKED {
        return Err("each of its terms reads too many numbers");
    }

    let mut all = Vec::new();
    let are_neighbours = |a: &(Id, Type, i64, Id, Id), b: &(Id, Type, i64, Id, Id)| {
        (a.0, a.1, a.2 + graph.bytes(a.1)) == (b.0, b.1, b.2)
    };
    for run in scattered.chunk_by(are_neighbours) {
        let step = run[0].4;
        let pack = Pack {
            loads: run.iter().map(|it| it.3).collect(),
            step,
        };
        if pack.is_transposed(graph) {
            all.push(pack);
        } else {
            all.extend(run.iter().map(|it| Pack {
                loads: vec![it.3],
                step,
            }));
        }
    }
    Ok(all)
}

impl Pack {
    pub fn term_bytes(&self, graph: &Graph) -> i64 {
        self.loads.len() as i64 * graph.bytes(graph.ty(self.loads[0]))
    }

    /// Whether it is read in pieces of 16 bytes, and not a number at a time.
    pub fn is_transposed(&self, graph: &Graph) -> bool {
        let bytes = self.term_bytes(graph);
        bytes >= 16
            || graph
                .as_constant(self.step)
                .is_some_and(|step| step.abs() == bytes)
    }
}

/// Fails unless vectors can compute these expressions, apart from their sums, and read no more than the original does.
pub(crate) fn check(graph: &Graph, roots: &[Id], lanes: Id) -> Result<(), Refusal> {
    let always = certain(graph, roots);
    for id in vectors(graph, roots, lanes) {
        let operands = graph.operands(id);
        let is_narrow = operands
            .first()
            .is_some_and(|it| matches!(graph.ty(*it), Type::Int(..32)));
        let is_possible = match graph.op(id) {
            Op::Fold => always.contains(&id),
            _ if graph.is_load(id) || is_lane_by_lane(graph, id) => {
                graph.traits(id).partials == 0
                    && !graph.traits(id).has_fold
                    && graph.ty(id) != Type::Pointer
            }
            // Both sides are computed for every lane.
            Op::Select | Op::And
                if *graph.op(id) == Op::And || is_vector(graph, operands[0], lanes) =>
            {
                has_only_certain_loads(graph, &operands[1..], &always)
            }
            Op::Binary(Arithmetic::Divide { .. } | Arithmetic::Remainder { .. })
                if !matches!(graph.ty(id), Type::Float(_)) =>
            {
                !is_narrow
                    && graph
                        .as_constant(operands[1])
                        .is_some_and(|divisor| divisor > 0)
            }
            Op::Binary(Arithmetic::ShiftLeft | Arithmetic::ShiftRight { .. })
            | Op::Compare(_)
            | Op::Magnitude => !is_narrow,
            _ => true,
        };
        if !is_possible {
            return Err("what it reads or computes depends on the samples");
        }
    }
    Ok(())
}

/// Whether the expressions neither read nor divide anything that is not certain.
fn has_only_certain_loads(graph: &Graph, roots: &[Id], always: &BTreeSet<Id>) -> bool {
    let mut seen = BTreeSet::new();
    let mut waiting = roots.to_vec();
    while let Some(id) = waiting.pop() {
        if always.contains(&id) || !seen.insert(id) {
            continue;
        }
        let may_trap = matches!(
            graph.op(id),
            Op::Binary(Arithmetic::Divide { .. } | Arithmetic::Remainder { .. })
        ) && !matches!(graph.ty(id), Type::Float(_))
            && graph
                .as_constant(graph.operand(id, 1))
                .is_none_or(|divisor| divisor <= 0);
        if matches!(graph.op(id), Op::Load(_) | Op::Fold) || may_trap {
            return false;
        }
        if !matches!(graph.op(id), Op::Counter(_)) {
            waiting.extend(graph.operands(id));
        }
    }
    true
}

/// Whether each step only adds terms to the running value, or subtracts them.
pub(crate) fn is_additive(graph: &Graph, step: Id) -> bool {
    let is_term = |id: Id| graph.traits(id).partials == 0;
    match (graph.op(step), graph.operands(step)) {
        (Op::Partial(_), _) => true,
        (Op::Binary(Arithmetic::Add | Arithmetic::Subtract), &[a, b]) if is_term(b) => {
            is_additive(graph, a)
        }
        (Op::Binary(Arithmetic::Add), &[a, b]) if is_term(a) => is_additive(graph, b),
        _ => false,
    }
}

/// The scattered loads of 32 bits in these terms that lie next to each other, such as two channels of one sample.
pub(crate) fn pairs(graph: &mut Graph, steps: &[Id], lanes: Id) -> Vec<[Id; 2]> {
    let always = certain(graph, steps);
    let mut loads = vectors(graph, steps, lanes);
    loads.retain(|it| {
        let ty = graph.ty(*it);
        graph.is_load(*it)
            && always.contains(it)
            && graph.bytes(ty) == 4
            && layout(graph, graph.operand(*it, 0), ty, lanes) == Layout::Scattered
    });
    loads.sort_by_key(|it| graph.terms(graph.operand(*it, 0)).1);

    let mut found: Vec<[Id; 2]> = Vec::new();
    for load in &loads {
        let next = graph.offset(graph.operand(*load, 0), 4);
        let is_free = !found.iter().flatten().any(|it| it == load);
        let second = loads
            .iter()
            .find(|it| is_free && graph.operand(**it, 0) == next);
        found.extend(second.map(|it| [*load, *it]));
    }
    found
}
