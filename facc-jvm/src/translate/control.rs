//! Jumps, the labels at which they meet, and loops.

use super::value::{Heap, Kind, ObjectId, Value};
use super::{Step, Stop, Translator, refuse};
use crate::kernel::{
    Binary, Block, Carried, Comparison, Expression, Label, Loop, Operand, Statement, walk,
};

/// How often a loop's body is translated in search of what changes in it.
const MOST_ATTEMPTS: usize = 8;

/// The jumps to a label that has not been reached yet.
pub struct Pending {
    /// The index of the first statement that holds one.
    position: usize,
    edges: Vec<Edge>,
}

struct Edge {
    serial: u32,
    values: Vec<Value>,
    heap: Heap,
    /// If it leaves loops, the number of the first variable that is assigned in them.
    first_in_loop: u32,
}

/// A point to which the translation can be taken back.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    statements: usize,
    serial: u32,
}

/// Translates one round of a loop, and gives the values for the next.
pub type Round<'r, T> = &'r mut dyn FnMut(&mut T, Vec<Value>) -> Step<Vec<Value>>;

/// The same for a counted loop, with its counter.
pub type CountedRound<'r, T> = &'r mut dyn FnMut(&mut T, Operand, Vec<Value>) -> Step<Vec<Value>>;

impl Translator<'_> {
    pub(super) fn new_label(&mut self) -> Label {
        Label(self.next_serial())
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            statements: self.body.len(),
            serial: self.serial,
        }
    }

    pub(super) fn roll_back(&mut self, to: Checkpoint) {
        self.body.truncate(to.statements);
        self.pending.retain(|_, pending| {
            pending.edges.retain(|edge| edge.serial <= to.serial);
            !pending.edges.is_empty()
        });
    }

    /// Takes the values to a label if the condition holds. The jump's operands are filled in by `land`.
    pub(super) fn jump(&mut self, when: Operand, label: Label, values: Vec<Value>) -> Step<()> {
        if when == Operand::FALSE {
            return Ok(());
        }

        let edge = Edge {
            serial: self.next_serial(),
            values,
            heap: self.heap.clone(),
            first_in_loop: u32::MAX,
        };
        let pending = self.pending.entry(label).or_insert(Pending {
            position: self.body.len(),
            edges: Vec::new(),
        });
        pending.edges.push(edge);

        let values = Vec::new();
        self.body.push(Statement::Jump {
            when,
            label,
            values,
        });
        if when == Operand::TRUE {
            return Err(Stop::Ended);
        }
        Ok(())
    }

    /// Goes on at a label, with the values that were taken there. Control must not reach it in any other way.
    pub(super) fn land(&mut self, label: Label) -> Step<Vec<Value>> {
        let Some(Pending {
            position,
            mut edges,
        }) = self.pending.remove(&label)
        else {
            return Err(Stop::Ended);
        };

        if edges.len() == 1 && matches!(self.body[position..], [Statement::Jump { .. }]) {
            self.body.pop();
            let edge = edges.remove(0);
            self.heap = edge.heap;
            return Ok(edge.values);
        }

        let count = edges[0].values.len();
        if edges.iter().any(|edge| edge.values.len() != count) {
            return Err(super::invalid());
        }
        let mut layout = edges[0].heap.clone();
        layout.retain(|id, _| edges.iter().all(|edge| edge.heap.contains_key(id)));
        let mut states = Vec::new();
        for edge in &edges {
            states.push(self.flatten(&edge.values, &edge.heap, &layout));
        }

        // Each number that differs, or that comes out of a loop, becomes a result of the block.
        let mut results = Vec::new();
        let mut operands = vec![Vec::new(); edges.len()];
        let mut merged = Vec::new();
        for slot in 0..states[0].len() {
            let held = states.iter().zip(&edges);
            let held: Vec<_> = held
                .map(|(all, edge)| (all[slot].clone(), &edge.heap))
                .collect();
            let unified = self.unify_all(&held);

            let mut leaves: Vec<_> = unified.iter().map(|one| one.leaves().into_iter()).collect();
            merged.push(unified[0].map_leaves(&mut |first| {
                let all: Vec<Operand> = leaves.iter_mut().filter_map(Iterator::next).collect();
                let mut pairs = all.iter().zip(&edges);
                if pairs.all(|(leaf, edge)| *leaf == first && !edge.takes_out_of_loop(first)) {
                    return first;
                }
                for (list, leaf) in operands.iter_mut().zip(all) {
                    list.push(leaf);
                }
                results.push(self.new_variable(first.ty()));
                results[results.len() - 1].into()
            }));
        }

        let mut body = self.take_statements(position);
        let mut operands = operands.into_iter();
        walk::change_each(&mut body, &mut |statement| match statement {
            Statement::Jump {
                label: target,
                values,
                ..
            } if *target == label => *values = operands.next().unwrap_or_default(),
            _ => {}
        });
        self.body.push(Statement::Block(Block {
            label,
            body,
            results,
        }));
        Ok(self.restore(merged, count, &layout))
    }

    /// Takes the last statements, which are about to become one.
    fn take_statements(&mut self, position: usize) -> Vec<Statement> {
        for pending in self.pending.values_mut() {
            pending.position = pending.position.min(position);
        }
        self.body.split_off(position)
    }

    /// One list of the values, and then of the fields of the objects in `layout`. Other objects are copied.
    fn flatten(&mut self, values: &[Value], heap: &Heap, layout: &Heap) -> Vec<Value> {
        let fields = layout.keys().flat_map(|id| heap[id].iter());
        let mut all = Vec::new();
        for value in values.iter().chain(fields) {
            all.push(self.freeze(value, heap, &|id| layout.contains_key(&id)));
        }
        all
    }

    /// Undoes `flatten`: sets the heap, and returns the first `count` values.
    fn restore(&mut self, mut all: Vec<Value>, count: usize, layout: &Heap) -> Vec<Value> {
        let mut fields = all.split_off(count).into_iter();
        self.heap = Heap::new();
        for (id, old) in layout {
            let new = fields.by_ref().take(old.len()).collect();
            self.heap.insert(*id, new);
        }
        all
    }

    /// Translates a loop, which only jumps can leave. `written` names values that are likely to change.
    ///
    /// It assumes that the others do not, and translates the round again whenever that proves wrong.
    pub(super) fn repeat(
        &mut self,
        values: Vec<Value>,
        written: &dyn Fn(usize) -> bool,
        round: Round<Self>,
    ) -> Step<()> {
        let layout = self.heap.clone();
        let entry = self.flatten(&values, &layout, &layout);
        let start = self.checkpoint();

        // What is known of the values in later rounds. A number that changes differs there from its first value.
        let mut later = entry.clone();
        for (slot, value) in later.iter_mut().enumerate().take(values.len()) {
            if let Value::Number(number) = value
                && written(slot)
            {
                *number = self.new_variable(number.ty()).into();
            }
        }

        for _ in 0..MOST_ATTEMPTS {
            let first_in_loop = self.kernel.places.len() as u32;
            let (head, mut carried) = self.loop_head(&entry, &later, &layout);
            let frozen_before = self.count_frozen(&layout);

            let at_head = self.restore(head.clone(), values.len(), &layout);
            let head_heap = self.heap.clone();
            match round(self, at_head) {
                Ok(next) if next.len() == values.len() => {
                    let heap = self.heap.clone();
                    let next = self.flatten(&next, &heap, &layout);
                    let held = [(&head, &head_heap), (&next, &heap)];
                    let is_stable = self.close_loop(held, &mut carried, &mut later);

                    // An object that was copied in this round must not be changed early in the next.
                    if !is_stable || self.count_frozen(&layout) != frozen_before {
                        self.roll_back(start);
                        continue;
                    }
                    self.count_boxes(&head, first_in_loop);
                }
                Ok(_) => return Err(super::invalid()),
                // A loop with no second round is left for `tidy` to unwrap.
                Err(Stop::Ended) => {}
                Err(other) => return Err(other),
            }

            self.finish_loop(start, first_in_loop, carried);
            return Ok(());
        }
        refuse("it builds ever larger objects in a loop")
    }

    /// The JVM must allocate a box that passes from one round to the next. Those of integers may be cached.
    fn count_boxes(&mut self, head: &[Value], first_in_loop: u32) {
        let is_boxed = |value: &&Value| matches!(value.kind(), Some(Kind::Boxed(_)));
        for value in head.iter().filter(is_boxed) {
            if matches!(value.part(0), Operand::Variable(one) if one.number >= first_in_loop && one.ty.is_floating())
            {
                self.body.push(Statement::SavedAllocation);
            }
        }
    }

    fn count_frozen(&self, heap: &Heap) -> usize {
        let is_frozen = |id: &&ObjectId| self.frozen.contains(id);
        heap.keys().filter(is_frozen).count()
    }

    /// The values at the start of a round, with a variable for each number that changes.
    fn loop_head(
        &mut self,
        entry: &[Value],
        later: &[Value],
        heap: &Heap,
    ) -> (Vec<Value>, Vec<Carried>) {
        let mut head = Vec::new();
        let mut carried = Vec::new();
        for (first, later) in entry.iter().zip(later) {
            let unified = self.unify_all(&[(first.clone(), heap), (later.clone(), heap)]);
            let mut later = unified[1].leaves().into_iter();
            head.push(unified[0].map_leaves(&mut |first| {
                if later.next() == Some(first) {
                    return first;
                }
                let variable = self.new_variable(first.ty());
                carried.push(Carried {
                    variable,
                    first,
                    next: first,
                });
                variable.into()
            }));
        }
        (head, carried)
    }

    /// Hands the values at the end of a round to its head. If they do not fit there, it notes that in `later`.
    fn close_loop(
        &mut self,
        [(head, head_heap), (next, heap)]: [(&Vec<Value>, &Heap); 2],
        carried: &mut [Carried],
        later: &mut [Value],
    ) -> bool {
        let mut is_stable = true;
        for (slot, later) in later.iter_mut().enumerate() {
            let held = [(head[slot].clone(), head_heap), (next[slot].clone(), heap)];
            let unified = self.unify_all(&held);
            is_stable &= unified[0] == head[slot];

            let mut nexts = unified[1].leaves().into_iter();
            *later = unified[0].map_leaves(&mut |leaf| {
                let next = nexts.next().unwrap_or(leaf);
                let mut all = carried.iter_mut();
                if let Some(one) = all.find(|one| leaf == one.variable.into()) {
                    one.next = next;
                } else if next != leaf {
                    is_stable = false;
                    return self.new_variable(leaf.ty()).into();
                }
                leaf
            });
        }
        is_stable
    }

    fn finish_loop(&mut self, start: Checkpoint, first_in_loop: u32, carried: Vec<Carried>) {
        for pending in self.pending.values_mut() {
            for edge in &mut pending.edges {
                if edge.serial > start.serial {
                    edge.first_in_loop = first_in_loop;
                }
            }
        }

        let body = self.take_statements(start.statements);
        self.body.push(Statement::Loop(Loop {
            carried,
            body,
            frees_arrays: false,
        }));
    }

    /// Translates `for (i = first; i < end; i++)`, and gives the values after it.
    pub(super) fn count(
        &mut self,
        [first, end]: [Operand; 2],
        mut values: Vec<Value>,
        round: CountedRound<Self>,
    ) -> Step<Vec<Value>> {
        let exit = self.new_label();
        values.insert(0, Value::Number(first));

        self.repeat(values, &|slot| slot == 0, &mut |this, mut values| {
            let counter = values.remove(0).number()?;
            let is_done = this.compare(Comparison::GreaterOrEqual, counter, end)?;
            this.jump(is_done, exit, values.clone())?;

            let mut values = round(this, counter, values)?;
            let next = Expression::Binary(Binary::Add, counter, Operand::int(1));
            values.insert(0, Value::Number(this.emit(next, counter.ty())));
            Ok(values)
        })?;
        self.land(exit)
    }

    /// The same from zero, for a round that changes only memory.
    pub(super) fn for_each_index(
        &mut self,
        length: Operand,
        round: &mut dyn FnMut(&mut Self, Operand) -> Step<()>,
    ) -> Step<()> {
        let range = [Operand::int(0), length];
        self.count(range, Vec::new(), &mut |this, index, none| {
            round(this, index)?;
            Ok(none)
        })?;
        Ok(())
    }
}

impl Edge {
    fn takes_out_of_loop(&self, operand: Operand) -> bool {
        matches!(operand, Operand::Variable(variable) if variable.number >= self.first_in_loop)
    }
}
