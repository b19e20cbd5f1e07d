//! Orders the operations so that few values are alive at once, since registers run out before anything else.
//!
//! Of the operations that are ready, the scheduler takes the one that frees most registers, and among equals the next
//! in depth-first order. A load waits for its first use.

use super::{Graph, Node, Value};

/// The nodes that the graph's effects need, each after its operands.
pub(super) fn schedule(graph: &Graph) -> Vec<Value> {
    let needed = graph.needed();
    let mut scheduler = Scheduler::new(graph, &needed);

    let mut waiting = Vec::new();
    for value in needed {
        if !scheduler.operands[value].is_empty() {
            waiting.push(value);
        } else if scheduler.uses_left[value] == 0 {
            // An effect follows its value, so a load that has no other use must be placed too.
            scheduler.order.push(value);
        }
    }

    while !waiting.is_empty() {
        let next = scheduler.choose(&waiting);
        scheduler.place(waiting.remove(next));
    }
    scheduler.order
}

struct Scheduler<'a> {
    graph: &'a Graph,
    /// The operands of each node. One that is given twice in a row counts once.
    operands: Vec<Vec<Value>>,
    /// For each node, how many of the operations that use it are still waiting.
    uses_left: Vec<usize>,
    is_placed: Vec<bool>,
    order: Vec<Value>,
}

impl<'a> Scheduler<'a> {
    fn new(graph: &'a Graph, needed: &[Value]) -> Scheduler<'a> {
        let mut operands: Vec<Vec<Value>> = graph.nodes.iter().map(Node::operands).collect();
        for list in &mut operands {
            list.dedup();
        }

        let mut uses_left = vec![0; graph.nodes.len()];
        for &value in needed {
            for &operand in &operands[value] {
                uses_left[operand] += 1;
            }
        }

        Scheduler {
            graph,
            operands,
            uses_left,
            is_placed: vec![false; graph.nodes.len()],
            order: Vec::new(),
        }
    }

    /// The index in `waiting` of the operation to place next.
    fn choose(&self, waiting: &[Value]) -> usize {
        let mut best_index = 0;
        let mut most_freed = i32::MIN;
        for (index, &value) in waiting.iter().enumerate() {
            let Some(freed) = self.registers_freed(value) else {
                continue;
            };
            // All operations that take registers count alike, so that the depth-first order decides among them.
            let freed = freed.max(-1);
            if freed > most_freed {
                best_index = index;
                most_freed = freed;
            }
        }
        best_index
    }

    /// How many more registers would be free after this operation, or `None` if it is not ready.
    fn registers_freed(&self, value: Value) -> Option<i32> {
        let mut freed = 0;
        for &operand in &self.operands[value] {
            let uses_left = self.uses_left[operand];
            match self.graph.nodes[operand] {
                Node::Constant(_) | Node::Parameter(_) => {}
                _ if self.is_placed[operand] => freed += i32::from(uses_left == 1),
                Node::Load(_) => freed -= i32::from(uses_left > 1),
                _ => return None,
            }
        }

        let result_needs_register = self.uses_left[value] > 0;
        Some(freed - i32::from(result_needs_register))
    }

    /// Places an operation, after the loads and constants that it is the first to use.
    fn place(&mut self, value: Value) {
        for &operand in &self.operands[value] {
            self.uses_left[operand] -= 1;
            if !self.is_placed[operand] {
                self.is_placed[operand] = true;
                self.order.push(operand);
            }
        }

        self.is_placed[value] = true;
        self.order.push(value);
    }
}
