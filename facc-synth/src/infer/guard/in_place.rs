//! A function that asks whether its input is its output may then use other parts of its plans and tables.
//!
//! One state stands for both kinds of call. So it gains what only the call in place touches, provided that the guard
//! can safely look at that in the other call too.

use super::footprint::in_same_block;
use crate::spec::{Span, State, Test};

/// No more than this is compared of a struct's members, where only a call in place reads them.
const MOST_MEMBER_BYTES: usize = 64;

/// The states that serve both kinds of call, if every one of `apart` has such a state.
pub(super) fn merge_all(apart: &[State], in_place: &[State]) -> Option<Vec<State>> {
    let mut merged = Vec::new();
    for state in apart {
        let mut others = in_place.iter();
        let other = others.find(|it| it.mode == state.mode && it.shape == state.shape)?;
        merged.push(merge(state, other)?);
    }
    Some(merged)
}

fn merge(apart: &State, in_place: &State) -> Option<State> {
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
        if span.test != Test::Scratch && !is_member(apart, span) {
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

/// Whether a span is a few bytes of a block that the other call reads too.
fn is_member(apart: &State, span: &Span) -> bool {
    let mut read = apart.spans.iter().filter(|it| it.test != Test::Scratch);
    !is_store(span)
        && span.bytes <= MOST_MEMBER_BYTES
        && read.any(|it| in_same_block(&it.place, &span.place))
}
