//! Traces a function whose plan is named by an integer, such as an index into a global array.
//!
//! The same call is traced with the second handle that the library gives out, and with the third. What moves
//! between the two traces belongs to the handle's own entry, so the guard can find it for any handle.

use super::footprint::Footprint;
use super::tracer::{Trace, Traced, Tracer};
use crate::operator::Shape;
use crate::spec::{Mode, Place, Root, Span, Test};
use facc_core::reason::Reason;

/// How two handles in a row relate.
struct Handles {
    port: usize,
    /// The value of the earlier.
    value: i64,
    /// How much more the later is.
    step: i64,
}

/// Gives a trace for each shape, and sets `values` to the first three handles.
pub(super) fn trace(
    tracer: &mut Tracer,
    port: usize,
    mode: &Mode,
    shapes: &[Shape],
    values: &mut Vec<i64>,
) -> Result<Vec<Traced>, Reason> {
    let first = tracer.run(mode, &shapes[..1])?;
    let second = tracer.run(mode, &with_decoys(shapes, 1))?;
    let third = tracer.run(mode, &with_decoys(shapes, 2))?;

    *values = vec![
        handle_in(&first[0])?,
        handle_in(&second[0])?,
        handle_in(&third[0])?,
    ];
    let handles = Handles {
        port,
        value: values[1],
        step: values[2] - values[1],
    };

    let mut traces = Vec::new();
    for (earlier, later) in second.into_iter().zip(third) {
        traces.push(handles.merge_traces(earlier, later));
    }
    Ok(traces)
}

fn with_decoys(shapes: &[Shape], decoys: usize) -> Vec<Shape> {
    shapes
        .iter()
        .map(|shape| Shape { decoys, ..*shape })
        .collect()
}

/// The handle is the last of the roots.
fn handle_in(traced: &Traced) -> Result<i64, Reason> {
    match traced {
        Ok(trace) => Ok(trace.heads.last().map_or(0, |seen| seen.address as i64)),
        Err(reason) => Err(reason.clone()),
    }
}

impl Handles {
    fn merge_traces(&self, earlier: Traced, later: Traced) -> Traced {
        let earlier = earlier?;
        let Some(spans) = self.merge_all(&earlier.footprint.spans, &later?.footprint.spans) else {
            return Err(Reason::Plan(
                "one handle's state is not laid out like the next one's".into(),
            ));
        };

        Ok(Trace {
            footprint: Footprint {
                spans,
                block_ends: Vec::new(),
            },
            heads: earlier.heads,
        })
    }

    /// The spans for any handle. At least one must lie in the handle's entry.
    fn merge_all(&self, earlier: &[Span], later: &[Span]) -> Option<Vec<Span>> {
        if earlier.len() != later.len() {
            return None;
        }

        let mut spans = Vec::new();
        for (earlier, later) in earlier.iter().zip(later) {
            spans.push(self.merge(earlier, later)?);
        }
        let has_entry = spans
            .iter()
            .any(|span| matches!(span.place.root, Root::Entry { .. }));
        has_entry.then_some(spans)
    }

    fn merge(&self, earlier: &Span, later: &Span) -> Option<Span> {
        if earlier.bytes != later.bytes || earlier.step != later.step {
            return None;
        }

        let test = match (&earlier.test, &later.test) {
            (Test::Near(a), Test::Near(b)) => Test::Near(self.merge_places(a, b)),
            // A value that changes in one place must be the count of open handles, which grows as they do.
            (Test::Bytes(a), Test::Bytes(b)) if earlier.place == later.place && a != b => {
                if b.wrapping_sub(*a) != self.step as u64 {
                    return None;
                }
                Test::AtLeast(self.port, a.wrapping_sub(self.value as u64))
            }
            (test, _) => test.clone(),
        };
        Some(Span {
            place: self.merge_places(&earlier.place, &later.place),
            bytes: earlier.bytes,
            test,
            step: earlier.step,
        })
    }

    /// A place in a global that moves on with the handle becomes a place in the handle's entry.
    fn merge_places(&self, earlier: &Place, later: &Place) -> Place {
        let mut place = earlier.clone();
        let moved = first_offset(later) - first_offset(earlier);
        if let Root::Global(global) = earlier.root
            && moved > 0
            && self.step > 0
        {
            let stride = moved / self.step;
            place.root = Root::Entry {
                global,
                port: self.port,
                stride: stride as usize,
            };
            *place.path.first_mut().unwrap_or(&mut place.offset) -= stride * self.value;
        }
        place
    }
}

/// The offset into the root itself.
fn first_offset(place: &Place) -> i64 {
    place.path.first().copied().unwrap_or(place.offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn word(root: Root, offset: i64, test: Test) -> Span {
        Span {
            place: Place::of(root).plus(offset),
            bytes: 4,
            test,
            step: None,
        }
    }

    /// The count of handles, and the size in one entry of 24 bytes.
    fn spans(count: u64, entry: i64) -> [Span; 2] {
        [
            word(Root::Global(0), 0, Test::Bytes(count)),
            word(Root::Global(1), 24 * entry + 8, Test::Bytes(64)),
        ]
    }

    #[test]
    fn what_moves_with_the_handle_is_its_entry() {
        let handles = Handles {
            port: 0,
            value: 1,
            step: 1,
        };
        let entry = Root::Entry {
            global: 1,
            port: 0,
            stride: 24,
        };
        let wanted = vec![
            word(Root::Global(0), 0, Test::AtLeast(0, 1)),
            word(entry, 8, Test::Bytes(64)),
        ];
        assert_eq!(handles.merge_all(&spans(2, 1), &spans(3, 2)), Some(wanted));

        assert_eq!(handles.merge_all(&spans(2, 1), &spans(4, 2)), None);
        assert_eq!(handles.merge_all(&spans(2, 1), &spans(3, 1)), None);
        assert_eq!(handles.merge_all(&spans(2, 1), &spans(3, 2)[..1]), None);
    }
}
