//! Orders the operations so that few values are alive at once, since registers run out before anything else.

use super::{Graph, Node, Value};

/// Of the operations that are ready, takes the one that frees most registers, and otherwise the next depth first.
/// A load waits for its first use.
pub(super) fn schedule(graph: &Graph) -> Vec<Value> {
    let mut waiting = graph.needed();
    let distinct = |node: &Node| {
        let mut operands = node.operands();
        operands.dedup();
        operands
    };
    let operands: Vec<Vec<Value>> = graph.nodes.iter().map(distinct).collect();
    let (mut uses, mut done) = (vec![0; operands.len()], vec![false; operands.len()]);
    waiting
        .iter()
        .flat_map(|value| &operands[*value])
        .for_each(|operand| uses[*operand] += 1);
    let mut order: Vec<Value> = Vec::new();
    // An effect follows its value, so a load that has no other use must be placed too.
    order.extend(
        waiting
            .extract_if(.., |value| operands[*value].is_empty())
            .filter(|value| uses[*value] == 0),
    );
    while !waiting.is_empty() {
        let freed = |value: Value| {
            let each = |operand: &Value| match (&graph.nodes[*operand], done[*operand]) {
                (Node::Constant(_) | Node::Parameter(_), _) => Some(0),
                (Node::Load(_), false) => Some(-i32::from(uses[*operand] > 1)),
                (_, false) => None,
                (_, true) => Some(i32::from(uses[*operand] == 1)),
            };
            Some(
                operands[value].iter().map(each).sum::<Option<i32>>()? - i32::from(uses[value] > 0),
            )
        };
        let ready = waiting
            .iter()
            .enumerate()
            .filter_map(|(index, value)| Some((freed(*value)?.max(-1), index)));
        let next = ready
            .min_by_key(|(freed, index)| (-freed, *index))
            .map_or(0, |(_, index)| index);
        let value = waiting.remove(next);
        for &operand in &operands[value] {
            uses[operand] -= 1;
            order.extend((!std::mem::replace(&mut done[operand], true)).then_some(operand));
        }
        done[value] = true;
        order.push(value);
    }
    order
}
