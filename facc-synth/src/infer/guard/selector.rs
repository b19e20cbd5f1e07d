//! Finds an integer in a plan that tells its size, so that the guard knows at once which state to compare.

use super::footprint;
use super::tracer::HEAD;
use crate::harness::probe::Peeked;
use crate::spec::{Encoding, Place, Root, State};

/// The size of the integers that are looked at.
const WORD: i64 = 4;

/// The first word near the start of a root that gives the size of every state. `heads` has the first bytes
/// of each root, for each state.
pub(super) fn find(
    states: &[State],
    heads: &[Vec<Peeked>],
    roots: &[Root],
) -> Option<(Place, Encoding)> {
    for (index, &root) in roots.iter().enumerate() {
        for offset in (0..HEAD as i64).step_by(WORD as usize) {
            let place = Place::of(root).plus(offset);
            for encoding in Encoding::USUAL.into_iter().chain(Encoding::OTHERS) {
                let tells_size = states.iter().zip(heads).all(|(state, heads)| {
                    holds_size(state, &heads[index], offset, encoding)
                        && is_safe_to_read(state, &place)
                });
                if tells_size {
                    return Some((place, encoding));
                }
            }
        }
    }
    None
}

fn holds_size(state: &State, head: &Peeked, offset: i64, encoding: Encoding) -> bool {
    let rest = head.bytes.get(offset as usize..).unwrap_or_default();
    match rest.first_chunk() {
        Some(word) => encoding.encode(state.shape.points) == Some(i32::from_ne_bytes(*word).into()),
        None => false,
    }
}

/// The word is known to exist if the call reads that far. One that it reads only in part is a narrower member
/// and its padding, which may hold anything.
fn is_safe_to_read(state: &State, place: &Place) -> bool {
    let mut bytes_read = 0;
    for byte in 0..WORD {
        if state
            .spans
            .iter()
            .any(|span| footprint::covers(span, &place.plus(byte)))
        {
            bytes_read += 1;
        }
    }

    let exists = state.spans.iter().any(|span| {
        footprint::in_same_block(&span.place, place) && footprint::end(span) >= place.offset + WORD
    });
    exists && (bytes_read == 0 || bytes_read == WORD)
}
