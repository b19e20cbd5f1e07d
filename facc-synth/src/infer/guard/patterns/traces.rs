//! Lays the traces of one mode at several sizes side by side, and finds the law of each offset and length.

use crate::infer::guard::footprint::{self, in_same_block};
use crate::spec::{Law, Member, Place, Rule, RuleTest, Span, State, Test};
use std::ops::Range;

/// The traces of one mode. There is at least one.
pub(super) struct Traces<'t> {
    pub states: Vec<&'t State>,
}

/// The bytes between two offsets into a block, at any size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stretch {
    pub start: Law,
    pub end: Law,
}

impl Stretch {
    pub fn fixed(start: usize, end: usize) -> Stretch {
        Stretch {
            start: Law::constant(start as i64),
            end: Law::constant(end as i64),
        }
    }

    pub fn rule(self, block: &Place, test: RuleTest) -> Rule {
        Rule {
            base: block.clone(),
            offset: self.start,
            bytes: self.end.minus(self.start),
            test,
        }
    }
}

impl Traces<'_> {
    /// The law of a value that each state has, if it follows one.
    pub fn law(&self, value: impl Fn(&State) -> Option<i64>) -> Option<Law> {
        let mut values = Vec::new();
        for state in &self.states {
            values.push((state.shape.points, value(state)?));
        }
        // Only a function that has one size is traced at just one.
        match values[..] {
            [(_, only)] => Some(Law::constant(only)),
            _ => fit_law(&values),
        }
    }

    /// The largest power of two, up to 16, that divides every size. The laws are not known between its multiples.
    pub fn common_step(&self) -> usize {
        let mut exponent = 4;
        for state in &self.states {
            exponent = state.shape.points.trailing_zeros().min(exponent);
        }
        1 << exponent
    }

    /// The start of each block that any trace has touched.
    pub fn blocks(&self) -> Vec<Place> {
        let mut blocks = Vec::new();
        for state in &self.states {
            for span in &state.spans {
                let block = block_of(&span.place);
                if !blocks.contains(&block) {
                    blocks.push(block);
                }
            }
        }
        blocks
    }

    /// Where a member lies, if that is the same place at every size.
    pub fn place_of(&self, member: &Member) -> Option<Place> {
        let place = footprint::locate(self.states[0], member)?;
        for state in &self.states {
            if footprint::locate(state, member)? != place {
                return None;
            }
        }
        Some(place)
    }

    /// A rule for each pointer that is read. Every size must read the same ones.
    pub fn pointer_rules(&self) -> Option<Vec<Rule>> {
        let first = pointers(self.states[0]);
        if self
            .states
            .iter()
            .any(|state| pointers(state).len() != first.len())
        {
            return None;
        }

        let mut rules = Vec::new();
        for (index, pointer) in first.into_iter().enumerate() {
            let offset = self.law(|state| target_offset(pointers(state)[index], pointer))?;
            let test = match &pointer.test {
                Test::Near(target) => RuleTest::Near(block_of(target), offset),
                _ => RuleTest::Follow,
            };
            rules.push(Rule::fixed(&pointer.place, pointer.bytes, test));
        }
        Some(rules)
    }

    /// What is touched of a block, or if that follows no law, all that the library has allocated there.
    pub fn extent(&self, block: &Place) -> Option<Stretch> {
        let all_spans = self.states.iter().flat_map(|state| spans_in(state, block));
        let start = all_spans.map(|span| span.place.offset).min()?;
        if start < 0 {
            return None;
        }

        let end = match self.law(|state| spans_in(state, block).map(footprint::end).max()) {
            Some(touched) => touched,
            None => self.law(|state| allocated_end(state, block))?,
        };
        Some(Stretch {
            start: Law::constant(start),
            end,
        })
    }

    /// The scratch in a block, which must be in as many pieces at every size.
    pub fn scratch(&self, block: &Place) -> Option<Vec<Stretch>> {
        let count = scratch_in(self.states[0], block).len();
        if self
            .states
            .iter()
            .any(|state| scratch_in(state, block).len() != count)
        {
            return None;
        }

        let mut stretches = Vec::new();
        for index in 0..count {
            stretches.push(Stretch {
                start: self.law(|state| Some(scratch_in(state, block)[index].start))?,
                end: self.law(|state| Some(scratch_in(state, block)[index].end))?,
            });
        }
        Some(stretches)
    }

    /// Whether one offset is no greater than another at every size that was traced, and grows no faster.
    pub fn is_ordered(&self, before: Law, after: Law) -> bool {
        let mut sizes = self.states.iter().map(|state| state.shape.points);
        before.per_pair <= after.per_pair
            && sizes.all(|points| before.at(points) <= after.at(points))
    }

    /// What is left of `extent` between the holes. Gives `None` if their order depends on the size.
    pub fn without(&self, extent: Stretch, mut holes: Vec<Stretch>) -> Option<Vec<Stretch>> {
        let points = self.states[0].shape.points;
        holes.sort_by_key(|hole| hole.start.at(points));
        holes.retain(|hole| {
            hole.end.at(points) > extent.start.at(points)
                && hole.start.at(points) < extent.end.at(points)
        });
        holes.push(Stretch {
            start: extent.end,
            end: extent.end,
        });

        let mut rest = Vec::new();
        let mut start = extent.start;
        for hole in holes {
            if self.is_ordered(start, hole.start) {
                if start != hole.start {
                    rest.push(Stretch {
                        start,
                        end: hole.start,
                    });
                }
            } else if !self.is_ordered(hole.start, start) {
                return None;
            }
            if self.is_ordered(start, hole.end) {
                start = hole.end;
            }
        }
        Some(rest)
    }
}

/// The law that gives all these values, by size, if there is one.
fn fit_law(values: &[(usize, i64)]) -> Option<Law> {
    let mut even = values.iter().filter(|(points, _)| points % 2 == 0);
    let &(first_points, first) = even.next()?;
    let &(last_points, last) = even.next_back()?;
    let per_pair = (last - first).checked_div((last_points as i64 - first_points as i64) / 2)?;

    let mut law = Law {
        per_pair,
        per_odd: 0,
        fixed: first - per_pair * (first_points / 2) as i64,
    };
    if let Some(&(points, value)) = values.iter().find(|(points, _)| points % 2 == 1) {
        law.per_odd = value - law.at(points);
    }

    let is_small = (0..=1024).contains(&law.per_pair)
        && law.per_odd.abs() <= 1024
        && law.fixed.abs() < 1 << 24;
    if is_small
        && values
            .iter()
            .all(|&(points, value)| law.at(points) == value)
    {
        return Some(law);
    }
    None
}

fn block_of(place: &Place) -> Place {
    Place {
        offset: 0,
        ..place.clone()
    }
}

fn spans_in<'s>(state: &'s State, block: &'s Place) -> impl Iterator<Item = &'s Span> {
    state
        .spans
        .iter()
        .filter(move |span| in_same_block(&span.place, block))
}

/// The pointers that a call reads, in an order that does not depend on when it reads them.
fn pointers(state: &State) -> Vec<&Span> {
    let mut pointers = Vec::new();
    for span in &state.spans {
        if matches!(span.test, Test::Follow | Test::Near(_)) {
            pointers.push(span);
        }
    }
    pointers.sort_by_key(|span| {
        let Place { root, path, offset } = &span.place;
        (path.len(), *root, path.clone(), *offset)
    });
    pointers
}

/// How far into its block a pointer points, if it lies where `model` does and points into the same block.
fn target_offset(pointer: &Span, model: &Span) -> Option<i64> {
    if pointer.place != model.place {
        return None;
    }
    match (&pointer.test, &model.test) {
        (Test::Follow, Test::Follow) => Some(0),
        (Test::Near(target), Test::Near(other)) if in_same_block(target, other) => {
            Some(target.offset)
        }
        _ => None,
    }
}

/// Where a block ends, unless it is the caller's own memory. Experiments make that ample, so its end says
/// nothing of a table's length.
fn allocated_end(state: &State, block: &Place) -> Option<i64> {
    let &(_, end) = state.block_ends.iter().find(|(place, _)| place == block)?;
    (end <= 64 * state.shape.points as i64 + 4096).then_some(end)
}

/// The scratch in one block, with neighbours joined.
fn scratch_in(state: &State, block: &Place) -> Vec<Range<i64>> {
    let mut pieces = Vec::new();
    for span in spans_in(state, block) {
        if span.test == Test::Scratch {
            pieces.push(span.place.offset..footprint::end(span));
        }
    }
    pieces.sort_by_key(|piece| piece.start);

    let mut joined: Vec<Range<i64>> = Vec::new();
    for piece in pieces {
        match joined.last_mut() {
            Some(last) if piece.start <= last.end => last.end = last.end.max(piece.end),
            _ => joined.push(piece),
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::operator::Shape;
    use crate::spec::Root;

    fn law(per_pair: i64, per_odd: i64, fixed: i64) -> Law {
        Law {
            per_pair,
            per_odd,
            fixed,
        }
    }

    #[test]
    fn a_law_fits_every_size_or_there_is_none() {
        type Value = fn(i64) -> i64;
        let table: [(Value, Option<Law>); 4] = [
            (|n| 8 * n + 264, Some(law(16, 8, 264))),
            (|n| 8 * (3 * n / 2), Some(law(24, 8, 0))),
            (|n| (n + 15) / 16 * 16, None),
            (|n| n * n, None),
        ];
        for (value, wanted) in table {
            let values = [32, 49, 60, 97, 128].map(|points| (points, value(points as i64)));
            assert_eq!(fit_law(&values), wanted, "{values:?}");
        }
    }

    /// A block with a header of 16 bytes, a table of 8 bytes for each point, and two halves of scratch.
    fn state(points: usize) -> State {
        let span = |offset: usize, bytes, test| Span {
            place: Place::of(Root::Port(0)).plus(offset as i64),
            bytes,
            test,
            step: None,
        };
        State {
            mode: 0,
            shape: Shape::line(points),
            spans: vec![
                span(0, 16 + 8 * points, Test::Bytes(0)),
                span(16 + 10 * points, 2 * points, Test::Scratch),
                span(16 + 8 * points, 2 * points, Test::Scratch),
            ],
            block_ends: Vec::new(),
        }
    }

    #[test]
    fn a_block_is_copied_but_for_its_holes() {
        let states = [32, 40, 64, 128].map(state);
        let traces = Traces {
            states: states.iter().collect(),
        };
        let block = Place::of(Root::Port(0));
        let stretch = |start, end| Stretch { start, end };
        assert_eq!(traces.common_step(), 8);

        let extent = traces.extent(&block).unwrap();
        assert_eq!(extent, stretch(law(0, 0, 0), law(24, 0, 16)));
        let scratch = stretch(law(16, 0, 16), law(24, 0, 16));
        assert_eq!(traces.scratch(&block), Some(vec![scratch]));

        let copied = vec![Stretch::fixed(0, 4), stretch(law(0, 0, 8), law(16, 0, 16))];
        assert_eq!(
            traces.without(extent, vec![scratch, Stretch::fixed(4, 8)]),
            Some(copied)
        );

        // This hole lies in the scratch at 32 points, and before it at 64.
        assert_eq!(
            traces.without(extent, vec![Stretch::fixed(260, 300), scratch]),
            None
        );
    }
}
