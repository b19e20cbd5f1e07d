//! Works out how often a loop goes round.

use crate::expression::{Graph, Id, Loop, Op};

/// The number of the first iteration in which one of the conditions fails. It is zero or less if that is the first.
pub(super) fn count(graph: &mut Graph, number: Loop, iteration: Id, again: &[Id]) -> Option<Id> {
    let all = graph.and(again);
    let all = graph.exit_condition(all);

    let mut gates = Vec::new();
    let mut least = None;
    for condition in graph.conjuncts(all) {
        if graph.traits(condition).is_unknown || graph.traits(condition).has_fold {
            return None;
        }
        if !graph.varies_with(condition, number) {
            gates.push(condition);
            continue;
        }
        let own = count_of_one(graph, number, iteration, condition)?;
        least = Some(least.map_or(own, |other| graph.smaller(other, own)));
    }

    let (gate, zero) = (graph.and(&gates), graph.number(0));
    if graph.is_false(gate) {
        return Some(zero);
    }
    Some(graph.select(gate, least?, zero))
}

fn count_of_one(graph: &mut Graph, number: Loop, iteration: Id, condition: Id) -> Option<Id> {
    let tested = graph.operand(condition, 0);
    match graph.op(condition) {
        Op::NotNegative => {
            let (slope, room) = graph.line(tested, iteration, number)?;
            let step = graph.scale(slope, -1);
            let is_forward = graph.reaches(step, 1);
            if graph.is_false(is_forward) {
                return None;
            }

            graph.need(is_forward);
            let beyond = graph.plus(room, step);
            let exact = graph
                .as_constant(step)
                .and_then(|step| graph.divide_factors(beyond, step));
            Some(exact.unwrap_or_else(|| graph.divide(Op::Quotient, beyond, step)))
        }
        Op::Not if *graph.op(tested) == Op::IsZero => {
            let (slope, start) = graph.line(graph.operand(tested, 0), iteration, number)?;
            let slope = graph.as_constant(slope)?;
            let distance = graph.scale(start, -slope.signum());
            let step = graph.number(slope.abs());

            // Otherwise the loop steps past its end.
            let spare = graph.divide(Op::Remainder, distance, step);
            for condition in [graph.not_negative(distance), graph.is_zero(spare)] {
                graph.need(condition);
            }
            Some(graph.divide(Op::Quotient, distance, step))
        }
        _ => None,
    }
}
