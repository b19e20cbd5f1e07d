//! Finds the outputs that are away from the ends of a signal, where no index is clamped and no term is left out.
//!
//! Each test of an index that differs between the lanes is taken to go one way. That holds for a range of outputs.

use super::{Piece, Store};
use crate::expression::{Graph, Id, Op, Rewriter};

const MOST_TESTS: usize = 5;

pub(super) fn all_outputs(graph: &mut Graph, stores: &[Store], lanes: Id) -> Piece {
    Piece {
        stores: stores.to_vec(),
        first: graph.number(0),
        end: graph.count_of(lanes),
    }
}

/// A piece for each way in which the tests can go. If there is no test, one piece has all the outputs.
pub(super) fn pieces(graph: &mut Graph, stores: &[Store], outputs: &[Id], lanes: Id) -> Vec<Piece> {
    let whole = all_outputs(graph, stores, lanes);
    let of_outputs = outputs
        .iter()
        .fold(0, |all, it| all | graph.traits(*it).loops);

    let mut found = Vec::new();
    let mut waiting = vec![(whole, 0)];
    while let Some((piece, depth)) = waiting.pop() {
        let Some(test) = next_test(graph, &piece.stores, lanes).filter(|_| depth < MOST_TESTS)
        else {
            found.push(piece);
            continue;
        };
        for condition in [test, graph.not(test)] {
            if let Some(narrower) = assume(graph, &piece, condition, lanes, !of_outputs) {
                waiting.push((narrower, depth + 1));
            }
        }
    }
    found
}

/// The first test within a sum that changes once, from one side of the outputs to the other.
fn next_test(graph: &mut Graph, stores: &[Store], lanes: Id) -> Option<Id> {
    let sums = super::lanes::folds(graph, &super::values(stores));
    graph.below(&sums).into_iter().find(|id| {
        *graph.op(*id) == Op::NotNegative
            && graph
                .constant_stride(graph.operand(*id, 0), lanes)
                .is_some_and(|it| it != 0)
    })
}

/// The part of a piece in which the condition holds for all terms.
fn assume(
    graph: &mut Graph,
    piece: &Piece,
    condition: Id,
    lanes: Id,
    of_terms: u64,
) -> Option<Piece> {
    let least = graph.least(*graph.operands(condition).first()?, of_terms)?;
    let (slope, rest) = graph.line(least, lanes, graph.loop_of(lanes))?;
    let slope = graph.as_constant(slope).filter(|it| *it != 0)?;

    // slope * output + rest >= 0. Only a quotient that is not negative is rounded the right way.
    let mut narrower = piece.clone();
    let (zero, size) = (graph.number(0), graph.number(slope.abs()));
    let dividend = graph.combine(
        &[(rest, -slope.signum())],
        if slope > 0 { slope - 1 } else { -slope },
    );
    let dividend = graph.larger(dividend, zero);
    let limit = graph.divide(Op::Quotient, dividend, size);
    if slope > 0 {
        narrower.first = graph.larger(limit, piece.first);
    } else {
        narrower.end = graph.smaller(limit, piece.end);
    }

    let mut rewriter = Rewriter::assuming(graph, &[condition]);
    for store in &mut narrower.stores {
        store.value = rewriter.apply(graph, store.value);
    }
    Some(narrower)
}
