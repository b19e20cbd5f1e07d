//! What is known at one point of an iteration, and how two paths to that point become one.

use super::walk::Walker;
use facc_sums::expression::{Graph, Id, Op, Type};
use facc_sums::loops::{self, Write};
use std::collections::BTreeMap;

/// A part of a variable: the variable's number in the walker, and the offset.
pub(super) type Slot = (usize, i64);

/// The number under which the values of `phi`s wait among the variables.
pub(super) const PHIS: usize = usize::MAX;

#[derive(Clone, Default)]
pub(super) struct State {
    /// The tests that lead here from the start of the iteration.
    pub when: Vec<Id>,
    /// The assertions that have held on the way.
    pub passed: Vec<Id>,
    pub slots: BTreeMap<Slot, Id>,
    pub writes: Vec<Write>,
}

/// The contents of a register.
#[derive(Clone, Debug)]
pub(super) enum Value {
    One(Id),
    /// A small struct, as its members with their offsets.
    Parts(Vec<(i64, Id)>),
}

/// The IR gives a constant no type of its own, so it is made wide, and takes its type from its use.
pub(super) fn is_literal(graph: &Graph, id: Id) -> bool {
    match graph.op(id) {
        Op::Constant(_) => graph.bytes(graph.ty(id)) == 8 && !graph.is_index(id),
        Op::Select => graph.operands(id)[1..]
            .iter()
            .all(|it| is_literal(graph, *it)),
        _ => false,
    }
}

/// A value where one of this type is expected.
pub(super) fn as_type(graph: &mut Graph, id: Id, ty: Type) -> Id {
    if graph.ty(id) == ty || graph.is_index(id) && ty == Type::Pointer {
        return id;
    }
    match (graph.op(id).clone(), graph.ty(id), ty) {
        _ if !is_literal(graph, id) => graph.unknown(ty),
        (Op::Constant(bits), Type::Float(_), Type::Float(width)) => {
            graph.float(f64::from_bits(bits as u64), width)
        }
        (Op::Constant(0), _, Type::Float(width)) => graph.float(0.0, width),
        (Op::Constant(_), Type::Float(_), _) | (Op::Constant(_), _, Type::Float(_)) => {
            graph.unknown(ty)
        }
        (Op::Constant(value), ..) => graph.integer(value, ty),
        _ => {
            let [yes, no] = [1, 2].map(|arm| as_type(graph, graph.operand(id, arm), ty));
            graph.select(graph.operand(id, 0), yes, no)
        }
    }
}

/// The type that memory has when it holds a value.
pub(super) fn stored_type(graph: &Graph, id: Id) -> Type {
    if graph.is_index(id) {
        Type::Pointer
    } else {
        graph.ty(id)
    }
}

/// Two values that are to have the same type.
pub(super) fn alike(graph: &mut Graph, a: Id, b: Id) -> (Id, Id) {
    let ty = stored_type(graph, if is_literal(graph, a) { b } else { a });
    (as_type(graph, a, ty), as_type(graph, b, ty))
}

fn common_start(a: &[Id], b: &[Id]) -> usize {
    a.iter().zip(b).take_while(|(x, y)| x == y).count()
}

impl Walker<'_> {
    /// Joins first the paths that parted last.
    pub fn merge_all(&mut self, mut states: Vec<State>) -> Option<State> {
        while states.len() > 1 {
            let pairs =
                (1..states.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
            let (first, second) =
                pairs.max_by_key(|(a, b)| common_start(&states[*a].when, &states[*b].when))?;
            let (b, a) = (states.remove(second), states.remove(first));
            states.push(self.merge(a, b));
        }
        states.pop()
    }

    fn merge(&mut self, mut a: State, mut b: State) -> State {
        let shared = common_start(&a.when, &b.when);
        if a.when.len() > b.when.len() {
            (a, b) = (b, a);
        }
        let graph = &mut self.setting.graph;
        let (is_a, is_b) = (graph.and(&a.when[shared..]), graph.and(&b.when[shared..]));
        let either = graph.or(is_a, is_b);

        let mut merged = State {
            when: [&a.when[..shared], &graph.conjuncts(either)].concat(),
            passed: a.passed[..common_start(&a.passed, &b.passed)].to_vec(),
            ..State::default()
        };
        self.merge_slots(is_a, &a, &b, &mut merged);
        self.merge_writes(is_a, &a.writes, &b.writes, &mut merged.writes);
        merged
    }

    fn merge_slots(&mut self, is_a: Id, a: &State, b: &State, merged: &mut State) {
        let mut all = b.slots.clone();
        for (slot, value) in &a.slots {
            // Bytes that were only copied or cleared look like integers.
            if all
                .get(slot)
                .is_none_or(|it| self.setting.graph.ty(*it) == Type::Int(32))
            {
                all.insert(*slot, *value);
            }
        }

        let mut end = (0, i64::MIN);
        for (slot, value) in all {
            let ty = stored_type(&self.setting.graph, value);
            let values = [a, b].map(|state| state.slots.get(&slot).copied());
            let (x, y) = match values {
                _ if slot.0 != PHIS && slot < end => continue,
                [Some(x), Some(y)] if x == y => (x, y),
                [Some(x), Some(y)] if slot.0 == PHIS => alike(&mut self.setting.graph, x, y),
                _ if slot.0 == PHIS => continue,
                _ => (self.read_slot(a, slot, ty), self.read_slot(b, slot, ty)),
            };
            end = (slot.0, slot.1 + self.setting.graph.bytes(ty));
            merged
                .slots
                .insert(slot, self.setting.graph.select(is_a, x, y));
        }
    }

    fn merge_writes(&mut self, is_a: Id, a: &[Write], b: &[Write], merged: &mut Vec<Write>) {
        let graph = &mut self.setting.graph;
        let is_same = |graph: &Graph, x: &Write, y: &Write| {
            x.address == y.address && stored_type(graph, x.value) == stored_type(graph, y.value)
        };
        for write in a.iter().chain(b) {
            if merged.iter().any(|it| is_same(graph, it, write)) {
                continue;
            }
            let [x, y] =
                [a, b].map(
                    |writes| match writes.iter().find(|it| is_same(graph, it, write)) {
                        Some(own) => (own.value, own.condition),
                        None => (
                            loops::read(
                                graph,
                                writes,
                                self.scope,
                                write.address,
                                stored_type(graph, write.value),
                            ),
                            graph.truth(false),
                        ),
                    },
                );
            merged.push(Write {
                value: graph.select(is_a, x.0, y.0),
                condition: graph.select(is_a, x.1, y.1),
                ..write.clone()
            });
        }
    }
}
