//! Learns how the tables that a call reads grow with its size. At a size that was not traced, the runtime copies
//! what the pattern describes, and a first-call check then vouches for that copy.

use super::{Hypothesis, Inference};
use crate::analysis::{Area, Loaded, Log, Via};
use crate::ir::Type;
use crate::operator::Dimension;
use crate::spec::{
    Facts, Law, Member, Pattern, Place, Root, Rule, RuleTest, Span, State, States, Test,
};
use std::collections::BTreeSet;

/// Smaller sizes often take a short cut.
const FEWEST_POINTS: usize = 32;
/// Two sizes fit any law.
const FEWEST_SIZES: usize = 4;
/// `FACC_MOST_RULES` of the runtime.
const MOST_RULES: usize = 48;

/// The traces of one mode.
struct Traces<'t> {
    states: Vec<&'t State>,
}

/// Bytes from a pointer that the guard has.
struct Stretch {
    start: Law,
    end: Law,
}

fn base(place: &Place) -> Place {
    Place {
        offset: 0,
        ..place.clone()
    }
}

/// The law that gives all these values, by size, if there is one.
fn fit(values: &[(usize, i64)]) -> Option<Law> {
    let mut even = values.iter().filter(|(points, _)| points % 2 == 0);
    let (first, last) = (even.next()?, even.next_back()?);
    let per_pair = (last.1 - first.1).checked_div((last.0 as i64 - first.0 as i64) / 2)?;
    let mut law = Law {
        per_pair,
        per_odd: 0,
        fixed: first.1 - per_pair * (first.0 / 2) as i64,
    };
    if let Some((points, value)) = values.iter().find(|(points, _)| points % 2 == 1) {
        law.per_odd = value - law.at(*points);
    }
    let is_small = (0..=1024).contains(&law.per_pair)
        && law.per_odd.abs() <= 1024
        && law.fixed.abs() < 1 << 24;
    (is_small
        && values
            .iter()
            .all(|(points, value)| law.at(*points) == *value))
    .then_some(law)
}

fn pointers(state: &State) -> Vec<&Span> {
    let mut found: Vec<&Span> = state
        .spans
        .iter()
        .filter(|span| matches!(span.test, Test::Follow | Test::Near(_)))
        .collect();
    found.sort_by_key(|span| {
        (
            span.place.path.len(),
            span.place.root,
            span.place.path.clone(),
            span.place.offset,
        )
    });
    found
}

/// The scratch in one block, with neighbours joined.
fn scratch(state: &State, block: &Place) -> Vec<(i64, i64)> {
    let own = state
        .spans
        .iter()
        .filter(|span| span.test == Test::Scratch && base(&span.place) == *block);
    let mut pieces: Vec<(i64, i64)> = own
        .map(|span| (span.place.offset, span.place.offset + span.bytes as i64))
        .collect();
    pieces.sort_unstable();
    pieces.dedup_by(|next, last| {
        let touches = next.0 <= last.1;
        last.1 = if touches { next.1.max(last.1) } else { last.1 };
        touches
    });
    pieces
}

impl Traces<'_> {
    fn law(&self, value: impl Fn(&State) -> Option<i64>) -> Option<Law> {
        let values: Option<Vec<_>> = self
            .states
            .iter()
            .map(|state| Some((state.shape.points, value(state)?)))
            .collect();
        fit(&values?)
    }

    /// The pointers that every size follows, which must be the same ones.
    fn pointer_rules(&self) -> Option<Vec<Rule>> {
        let mut rules = Vec::new();
        let first = pointers(self.states[0]);
        if self
            .states
            .iter()
            .any(|state| pointers(state).len() != first.len())
        {
            return None;
        }
        for (index, span) in first.into_iter().enumerate() {
            let target = |state: &State| {
                let own = pointers(state)[index];
                match (&own.test, &span.test) {
                    _ if own.place != span.place => None,
                    (Test::Follow, Test::Follow) => Some(0),
                    (Test::Near(own), Test::Near(to)) if base(own) == base(to) => Some(own.offset),
                    _ => None,
                }
            };
            let distance = self.law(target)?;
            let test = if let Test::Near(to) = &span.test {
                RuleTest::Near(base(to), distance)
            } else {
                RuleTest::Follow
            };
            rules.push(Rule::fixed(&span.place, span.bytes, test));
        }
        Some(rules)
    }

    /// What is read of a block, or if that follows no law, all that the library has allocated there.
    fn extent(&self, block: &Place) -> Option<Stretch> {
        let own = |state: &State| -> Vec<(i64, i64)> {
            let spans = state
                .spans
                .iter()
                .filter(|span| base(&span.place) == *block);
            spans
                .map(|span| (span.place.offset, span.place.offset + span.bytes as i64))
                .collect()
        };
        let start = self
            .states
            .iter()
            .flat_map(|state| own(state))
            .map(|(start, _)| start)
            .min()
            .filter(|it| *it >= 0)?;
        let read = |state: &State| own(state).into_iter().map(|(_, end)| end).max();
        // A caller's own memory, which experiments make ample, says nothing of a table's length.
        let allocated = |state: &State| {
            let (_, end) = state.block_ends.iter().find(|(place, _)| place == block)?;
            (*end <= 64 * state.shape.points as i64 + 4096).then_some(*end)
        };
        let end = self.law(read).or_else(|| self.law(allocated))?;
        Some(Stretch {
            start: Law::constant(start),
            end,
        })
    }

    fn scratch(&self, block: &Place) -> Option<Vec<Stretch>> {
        let count = scratch(self.states[0], block).len();
        let piece = |state: &State, index: usize| {
            Some(scratch(state, block))
                .filter(|all| all.len() == count)
                .map(|all| all[index])
        };
        if self
            .states
            .iter()
            .any(|state| scratch(state, block).len() != count)
        {
            return None;
        }
        let stretch = |index: usize| {
            Some(Stretch {
                start: self.law(|it| Some(piece(it, index)?.0))?,
                end: self.law(|it| Some(piece(it, index)?.1))?,
            })
        };
        (0..count).map(stretch).collect()
    }

    /// Whether the stretches follow each other at every size.
    fn is_ordered(&self, before: Law, after: Law) -> bool {
        before.per_pair <= after.per_pair
            && self
                .states
                .iter()
                .all(|it| before.at(it.shape.points) <= after.at(it.shape.points))
    }

    /// The rules for all of a block's extent that lies in no hole.
    fn copies(&self, block: &Place, extent: Stretch, mut holes: Vec<Stretch>) -> Option<Vec<Rule>> {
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

        let (mut rules, mut start) = (Vec::new(), extent.start);
        for hole in holes {
            if self.is_ordered(start, hole.start) {
                let bytes = hole.start.minus(start);
                rules.extend((bytes != Law::constant(0)).then(|| Rule {
                    base: block.clone(),
                    offset: start,
                    bytes,
                    test: RuleTest::Copy,
                }));
            } else if !self.is_ordered(hole.start, start) {
                return None;
            }
            start = if self.is_ordered(start, hole.end) {
                hole.end
            } else {
                start
            };
        }
        Some(rules)
    }
}

/// Where a member lies in the terms of a trace, in which a pointer into a block that is known already is not followed.
pub(super) fn locate(state: &State, member: &Member) -> Option<Place> {
    let mut place = Place::of(member.place.root);
    for offset in &member.place.path {
        let pointer = state
            .spans
            .iter()
            .find(|span| span.place == place.plus(*offset))?;
        place = match &pointer.test {
            Test::Follow => pointer.place.follow(),
            Test::Near(target) => target.clone(),
            _ => return None,
        };
    }
    Some(place.plus(member.place.offset))
}

/// The members that hold the mode and the size must have those values, so the tables are of this very size.
fn pins(traces: &Traces, facts: &Facts, mode: usize) -> Option<Vec<Rule>> {
    let mut rules = Vec::new();
    let place = |member: &Member| {
        let first = locate(traces.states[0], member)?;
        traces
            .states
            .iter()
            .all(|state| locate(state, member).as_ref() == Some(&first))
            .then_some(first)
    };
    for (member, value) in &facts.constants[mode] {
        if member.slot.kind.pointee().is_some() && *value != 0 {
            continue;
        }
        let mut word = [0; 8];
        member.slot.kind.encode(*value, &mut word);
        rules.push(Rule::fixed(
            &place(member)?,
            member.slot.kind.bytes(),
            RuleTest::Equals(u64::from_le_bytes(word), Law::constant(0)),
        ));
    }
    for (member, encoding) in &facts.lengths {
        // A logarithm follows no law. It is copied, and the size is then told by another member or by nothing else.
        let Some(law) = traces.law(|state| encoding.encode(state.shape.points)) else {
            continue;
        };
        rules.extend(
            place(member).map(|place| {
                Rule::fixed(&place, member.slot.kind.bytes(), RuleTest::Equals(0, law))
            }),
        );
    }
    Some(rules)
}

/// The padding of a plan and the members that no path reads, which may hold anything. A pointer that some path
/// reads, and that no trace has followed, must be null.
fn unread(inference: &Inference, log: &Log, port: usize, rules: &mut Vec<Rule>) -> Vec<Stretch> {
    let Some(record) = inference.candidate.record(inference.sources, port) else {
        return Vec::new();
    };
    let (mut holes, mut done) = (Vec::new(), 0);
    for (offset, slot) in &record.members {
        let (start, end) = (*offset as u64, (offset + slot.kind.bytes().max(1)) as u64);
        if !log.loads().any(|(_, cell, _)| {
            cell.area == Area::Input(port) && cell.start < end && start < cell.end
        }) {
            continue;
        }
        if done < *offset {
            holes.push(Stretch {
                start: Law::constant(done as i64),
                end: Law::constant(*offset as i64),
            });
        }
        done = done.max(offset + slot.kind.bytes());

        let place = Place::of(Root::Port(port)).plus(*offset as i64);
        let has_rule = rules
            .iter()
            .any(|rule| rule.base == base(&place) && rule.offset == Law::constant(place.offset));
        if matches!(&slot.kind, Type::Pointer(to) if !to.is_end) && !has_rule {
            rules.push(Rule::fixed(
                &place,
                slot.kind.bytes(),
                RuleTest::Equals(0, Law::constant(0)),
            ));
        }
    }
    let has_tail = record
        .members
        .last()
        .is_some_and(|(_, slot)| matches!(slot.kind, Type::Array(..)));
    if done < record.bytes && !has_tail {
        holes.push(Stretch {
            start: Law::constant(done as i64),
            end: Law::constant(record.bytes as i64),
        });
    }
    holes
}

/// A root whose block a trace has not read still has members that another size may read.
fn extent_of_root(inference: &Inference, traces: &Traces, block: &Place) -> Option<Stretch> {
    let extent = traces.extent(block)?;
    let Root::Port(port) = block.root else {
        return None;
    };
    let Some(record) = inference
        .candidate
        .record(inference.sources, port)
        .filter(|_| block.path.is_empty())
    else {
        return Some(extent);
    };
    let whole = Law::constant(record.bytes as i64);
    Some(Stretch {
        start: Law::constant(0),
        end: if traces.is_ordered(extent.end, whole) {
            whole
        } else {
            extent.end
        },
    })
}

fn pattern(
    inference: &Inference,
    traces: &Traces,
    facts: &Facts,
    mode: usize,
    log: &Log,
) -> Option<Pattern> {
    let mut rules = traces.pointer_rules()?;
    // A pointer in an inner plan that only other sizes follow would leave its table uncompared.
    let followed: BTreeSet<Area> = log
        .loads()
        .map(|(_, cell, _)| cell.area)
        .filter(|area| matches!(area, Area::Behind(..)))
        .collect();
    let has_inner_pointers = log
        .loads()
        .any(|(_, cell, loaded)| loaded == Loaded::Pointer && followed.contains(&cell.area));
    let is_unnamed = |area: &Area| matches!(area, Area::Behind(_, Via::Unknown | Via::Integer));
    if has_inner_pointers && followed.len() > rules.len() || followed.iter().any(is_unnamed) {
        return None;
    }
    rules.extend(pins(traces, facts, mode)?);

    let mut blocks: Vec<Place> = Vec::new();
    for span in traces.states.iter().flat_map(|state| &state.spans) {
        if !blocks.contains(&base(&span.place)) {
            blocks.push(base(&span.place));
        }
    }
    for block in blocks {
        let mut holes = match block.root {
            Root::Port(port) if block.path.is_empty() => unread(inference, log, port, &mut rules),
            _ => Vec::new(),
        };
        let ruled = rules.iter().filter(|rule| rule.base == block);
        holes.extend(ruled.map(|rule| Stretch {
            start: rule.offset,
            end: rule.offset.plus(rule.bytes),
        }));
        for stretch in traces.scratch(&block)? {
            let (offset, bytes) = (stretch.start, stretch.end.minus(stretch.start));
            rules.push(Rule {
                base: block.clone(),
                offset,
                bytes,
                test: RuleTest::Scratch,
            });
            holes.push(stretch);
        }
        rules.extend(traces.copies(&block, extent_of_root(inference, traces, &block)?, holes)?);
    }

    // A pointer is followed only once the members beside it have shown the plan to be of this kind.
    rules.sort_by_key(|rule| match rule.test {
        RuleTest::Equals(..) => (0, rule.base.path.len(), 0),
        RuleTest::Follow => (0, rule.base.path.len(), 1),
        RuleTest::Near(..) => (1, 0, 0),
        RuleTest::Copy | RuleTest::Scratch => (2, 0, 0),
    });
    let sizes = || traces.states.iter().map(|state| state.shape.points);
    let step = 1 << sizes().map(usize::trailing_zeros).min()?.min(4);
    (rules.len() <= MOST_RULES).then_some(Pattern {
        mode,
        least: FEWEST_POINTS,
        step,
        rules,
    })
}

/// One for each mode whose tables follow a law. `logs` has the analysis of each mode.
pub(super) fn learn(
    inference: &Inference,
    hypothesis: &Hypothesis,
    states: &States,
    facts: &Facts,
    logs: &[Log],
) -> Vec<Pattern> {
    let recipe = &hypothesis.modes[0].recipe;
    let says_size = recipe
        .arguments
        .iter()
        .any(|argument| argument.dimension() == Some(Dimension::Points));
    let is_pointer = |root: &Root| matches!(root, Root::Port(port) if hypothesis.interface.ports[*port].slot.kind.pointee().is_some());
    if !inference.candidate.roots.iter().all(is_pointer) || !says_size && states.selector.is_none()
    {
        return Vec::new();
    }

    let mut patterns = Vec::new();
    for (mode, log) in logs.iter().enumerate() {
        // A check must leave the tables as they were.
        let is_table = |area: Area| {
            area.input()
                .is_some_and(|port| inference.candidate.roots.contains(&Root::Port(port)))
        };
        let changes_tables = !log.stores_only_scratch(is_table);
        let is_usable = |state: &&State| {
            state.mode == mode
                && state.shape.prepared.is_none()
                && state.shape.points >= FEWEST_POINTS
        };
        let traces = Traces {
            states: states.all.iter().filter(is_usable).collect(),
        };
        if !changes_tables && traces.states.len() >= FEWEST_SIZES {
            patterns.extend(pattern(inference, &traces, facts, mode, log));
        }
    }
    patterns
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_law_fits_every_size_or_there_is_none() {
        let at = |value: fn(i64) -> i64| {
            fit(&[32, 49, 60, 97, 128].map(|points| (points, value(points as i64))))
        };
        assert_eq!(
            at(|n| 8 * n + 264),
            Some(Law {
                per_pair: 16,
                per_odd: 8,
                fixed: 264
            })
        );
        assert_eq!(
            at(|n| 8 * (3 * n / 2)),
            Some(Law {
                per_pair: 24,
                per_odd: 8,
                fixed: 0
            })
        );
        assert_eq!(at(|n| (n + 15) / 16 * 16), None);
        assert_eq!(at(|n| n * n), None);
    }
}
