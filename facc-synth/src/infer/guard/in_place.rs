//! A function that asks whether its input is its output may then use other parts of its plans and tables.
//!
//! One state stands for both kinds of call. So it gains what only the call in place touches, provided that the guard
//! can safely look at that in the other call too.

use super::footprint::{end, in_same_block};
use crate::spec::{Root, Span, State, Test};
use std::collections::BTreeMap;

/// The size of the struct behind each root that has one.
pub(super) type StructBytes = BTreeMap<Root, usize>;

/// The states that serve both kinds of call, if every one of `apart` has such a state.
pub(super) fn merge_all(
    apart: &[State],
    in_place: &[State],
    struct_bytes: &StructBytes,
) -> Option<Vec<State>> {
    let mut merged = Vec::new();
    for state in apart {
        let mut others = in_place.iter();
        let other = others.find(|it| it.mode == state.mode && it.shape == state.shape)?;
        merged.push(merge(state, other, struct_bytes)?);
    }
    Some(merged)
}

fn merge(apart: &State, in_place: &State, struct_bytes: &StructBytes) -> Option<State> {
    // An adapter makes the same stores in both.
    let mut stores = apart.spans.iter().filter(|it| is_store(it));
    if !stores.all(|span| in_place.spans.contains(span)) {
        return None;
    }

    let mut merged = apart.clone();
    for span in &in_place.spans {
        if apart.spans.contains(span) {
            continue;
        }
        if span.test != Test::Scratch && !is_at_hand(apart, span, struct_bytes) {
            return None;
        }
        merged.spans.push(span.clone());
    }
    for end in &in_place.block_ends {
        if merged.block_ends.iter().all(|(place, _)| *place != end.0) {
            merged.block_ends.push(end.clone());
        }
    }
    Some(merged)
}

fn is_store(span: &Span) -> bool {
    matches!(span.test, Test::Store(_))
}

/// Whether a span lies in memory that the other call must have too: a struct that is passed, or between the start of
/// a block and bytes that the other call reads there. A table may well end after the last entry that a call reads.
fn is_at_hand(apart: &State, span: &Span, struct_bytes: &StructBytes) -> bool {
    let mut read = apart.spans.iter().filter(|it| it.test != Test::Scratch);
    let mut extent = 0;
    if span.place.path.is_empty() {
        extent = struct_bytes
            .get(&span.place.root)
            .map_or(0, |it| *it as i64);
    }
    !is_store(span)
        && span.place.offset >= 0
        && read.any(|it| in_same_block(&it.place, &span.place) && end(span) <= extent.max(end(it)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::operator::Shape;
    use crate::spec::Place;

    fn reading(stretches: &[(i64, usize)]) -> State {
        let mut spans = Vec::new();
        for &(offset, bytes) in stretches {
            spans.push(Span {
                place: Place::of(Root::Port(0)).plus(offset),
                bytes,
                test: Test::Bytes(0),
                step: None,
            });
        }
        State {
            mode: 0,
            shape: Shape::line(8),
            spans,
            block_ends: Vec::new(),
        }
    }

    #[test]
    fn the_guard_reads_no_further_than_a_table_surely_goes() {
        let apart = reading(&[(8, 24)]);
        let (table, record) = (StructBytes::new(), [(Root::Port(0), 40)].into());
        let cases = [
            ((0, 4), &table, true),
            ((32, 4), &table, false),
            ((-4, 4), &table, false),
            ((32, 4), &record, true),
            ((40, 4), &record, false),
        ];
        for (further, struct_bytes, wanted) in cases {
            let in_place = reading(&[(8, 24), further]);
            let merged = merge(&apart, &in_place, struct_bytes);
            assert_eq!(merged.is_some(), wanted, "{further:?}");
        }
    }
}
