//! The stores of one iteration so far, and what a load finds among them.

use super::{Closed, Fact, Write};
use crate::expression::{Graph, Id, Loop, Op, Rewriter, Type, bit};

/// What a load gives after these writes of the iteration `scope`.
pub fn read(graph: &mut Graph, writes: &[Write], scope: Loop, address: Id, ty: Type) -> Id {
    for write in writes {
        if graph.bytes(graph.ty(write.value)) == graph.bytes(ty)
            && let Some(pairs) = matching(graph, write, address)
        {
            let value = Rewriter::new(&pairs).apply(graph, write.value);
            return graph.retype(value, ty);
        }
    }
    graph.load(scope, address, ty)
}

/// Adds a write, in the place of an earlier one to the same memory.
pub fn store(graph: &mut Graph, writes: &mut Vec<Write>, mut write: Write) {
    for earlier in writes.iter_mut() {
        let is_same_size =
            graph.bytes(graph.ty(earlier.value)) == graph.bytes(graph.ty(write.value));
        if earlier.address == write.address
            && is_same_size
            && earlier.counters.len() == write.counters.len()
        {
            write.condition = graph.or(earlier.condition, write.condition);
            *earlier = write;
            return;
        }
    }
    writes.push(write);
}

/// For each counter of a write, the counter of `address` that makes the two addresses the same.
fn matching(graph: &mut Graph, write: &Write, address: Id) -> Option<Vec<(Id, Id)>> {
    if write.address == address {
        return Some(Vec::new());
    }
    if write.counters.is_empty() || graph.traits(address).loops == 0 {
        return None;
    }
    let candidates = graph.counters(&[address]);
    extend(graph, write, address, &candidates, Vec::new())
}

fn extend(
    graph: &mut Graph,
    write: &Write,
    address: Id,
    candidates: &[Id],
    pairs: Vec<(Id, Id)>,
) -> Option<Vec<(Id, Id)>> {
    let Some(next) = write.counters.get(pairs.len()) else {
        let is_same = Rewriter::new(&pairs).apply(graph, write.address) == address;
        return is_same.then_some(pairs);
    };

    let count = Rewriter::new(&pairs).apply(graph, graph.count_of(*next));
    for candidate in candidates {
        if graph.count_of(*candidate) == count && pairs.iter().all(|it| it.1 != *candidate) {
            let longer = [&pairs[..], &[(*next, *candidate)]].concat();
            if let Some(found) = extend(graph, write, address, candidates, longer) {
                return Some(found);
            }
        }
    }
    None
}

/// Makes a loop a step of the iteration `scope`, which has done `writes` so far. The loop's own are added to those.
pub fn absorb(graph: &mut Graph, closed: &mut Closed, writes: &mut Vec<Write>, scope: Loop) {
    let inner = closed.number;
    let mut rewriter = Rewriter::within(bit(inner), &[]);
    let mut from_outside = |graph: &mut Graph, id: Id| match graph.op(id) {
        Op::Load(own) if *own == inner => {
            read(graph, writes, scope, graph.operand(id, 0), graph.ty(id))
        }
        _ => id,
    };
    closed.change(graph, &mut |graph, id| {
        rewriter.apply_with(graph, id, &mut from_outside)
    });

    // Two loops that write the same memory get the same counters.
    for index in 0..closed.writes.len() {
        for earlier in writes.iter() {
            let own = &closed.writes[index];
            if let Some(pairs) = matching(graph, earlier, own.address)
                && !pairs.is_empty()
                && pairs.len() == own.counters.len()
            {
                let reversed: Vec<(Id, Id)> =
                    pairs.into_iter().map(|(old, new)| (new, old)).collect();
                let mut renamer = Rewriter::new(&reversed);
                closed.change(graph, &mut |graph, id| renamer.apply(graph, id));
            }
        }
    }

    Fact::take_needs(graph, &[], &mut closed.facts);
    for write in closed.writes.clone() {
        store(graph, writes, write);
    }
}

impl Closed {
    fn change(&mut self, graph: &mut Graph, change: &mut super::Change) {
        for value in self.finals.iter_mut().flatten() {
            *value = change(graph, *value);
        }
        for write in &mut self.writes {
            write.change(graph, change);
        }
        for fact in &mut self.facts {
            fact.change(graph, change);
        }
    }
}
