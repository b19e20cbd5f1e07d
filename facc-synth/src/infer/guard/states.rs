//! For plans and tables that others can write: traces a call of each mode and shape, so that the guard
//! can compare all that the call depends on.

use super::footprint::{Footprint, Rules};
use super::{Hypothesis, Inference, footprint};
use crate::harness::experiment;
use crate::harness::experiment::{Look, Outcome, TestCase};
use crate::harness::probe::{Peeked, Probe};
use crate::ir::Type;
use crate::operator::{Dimension, Shape};
use crate::spec::{Domain, Encoding, Mode, Place, Role, Root, Span, State, States, Test};
use facc_core::hint::{Claim, Hint};
use facc_core::reason::{Failure, Reason};

/// How much of a root is searched for the size.
const HEAD: usize = 64;
/// The largest size whose tables are tried with smaller ones.
const MOST_PREPARED: usize = 16384;

struct Tracer<'t, 'a, 'l> {
    inference: &'t Inference<'a, 'l>,
    probe: Probe<'l>,
    hypothesis: &'t Hypothesis,
    /// The roots that lead to memory, then the functions that a plan may point to, then the handle.
    roots: Vec<Root>,
    handle: Option<usize>,
    hints: &'t [&'t Hint],
}

/// The footprint of one call, and its roots as it found them.
type Traced = Result<(Footprint, Vec<Peeked>), Reason>;

pub(super) fn scratch_hint(inference: &Inference, root: Root) -> Hint {
    let subject = match root {
        Root::Port(port) => inference.candidate.ports[port].subject(),
        Root::Global(global) | Root::Entry { global, .. } => {
            inference.sources.program.globals[global].c_name()
        }
        Root::Code(function) => inference.sources.name(function),
    };
    Hint::new(&inference.candidate.signature.name, Claim::Scratch, subject)
}

/// Takes the sizes and shapes that have no state out of the domain. With `all`, tables that were made for
/// a larger size are tried too.
pub(super) fn trace(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    domain: &mut Domain,
    hints: &[&Hint],
    all: bool,
) -> Result<States, Reason> {
    let (candidate, interface) = (inference.candidate, &hypothesis.interface);
    if candidate.effects.untraceable {
        return Err(Reason::Plan("it hands them to the C library".into()));
    }
    let mut shapes: Vec<Shape> = domain
        .sizes
        .iter()
        .map(|points| interface.plain(*points))
        .chain(domain.shapes.iter().copied())
        .collect();
    shapes.extend(if all {
        larger_tables(inference, hypothesis, domain)?
    } else {
        Vec::new()
    });
    let mut tracer = Tracer::new(inference, hypothesis, hints)?;
    let handle = tracer.handle;

    let (mut states, mut heads, mut complaint) = (
        States {
            all: Vec::new(),
            selector: None,
            handles: Vec::new(),
            patterns: Vec::new(),
        },
        Vec::new(),
        None,
    );
    for (index, mode) in hypothesis.modes.iter().enumerate() {
        let traced = if handle.is_some() {
            tracer.with_handle(mode, &shapes, &mut states.handles)?
        } else {
            tracer.run(mode, &shapes)?
        };
        for (shape, traced) in shapes.iter().zip(traced) {
            match traced.and_then(|traced| tracer.check_privacy(&traced.0.spans).map(|()| traced)) {
                Ok((Footprint { spans, block_ends }, seen)) => {
                    states.all.push(State {
                        mode: index,
                        shape: Shape {
                            decoys: handle.map_or(0, |_| 1),
                            ..*shape
                        },
                        spans,
                        block_ends,
                    });
                    heads.push(seen);
                }
                Err(reason) => {
                    complaint.get_or_insert(reason);
                    domain.shapes.retain(|other| other != shape);
                    domain.failures.extend(
                        (*shape == interface.plain(shape.points))
                            .then_some((shape.points, (index, Failure::Strays))),
                    );
                }
            }
        }
    }
    states.selector = selector(&states.all, &heads, &tracer.roots).filter(|_| handle.is_none());
    domain
        .sizes
        .retain(|points| !domain.failures.contains_key(points));
    domain
        .shapes
        .retain(|shape| domain.sizes.contains(&shape.points));
    // Tables for a much larger size take longer to compare than the transform does to run.
    let is_cheap = |state: &State| {
        state.shape.prepared.is_none()
            || state.spans.iter().map(|span| span.bytes).sum::<usize>() <= 64 * state.shape.points
    };
    states
        .all
        .retain(|state| domain.sizes.contains(&state.shape.points) && is_cheap(state));
    // A function that is left with a few odd sizes is better kept, with the reason.
    complaint
        .filter(|_| domain.failures.contains_key(&hypothesis.points) || domain.sizes.is_empty())
        .map_or(Ok(states), Err)
}

/// The powers of two that are right with the tables of a larger one.
fn larger_tables(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    domain: &Domain,
) -> Result<Vec<Shape>, Reason> {
    let (recipe, mut right) = (&hypothesis.modes[0].recipe, Vec::new());
    let is_length =
        |argument: &crate::spec::Argument| argument.dimension() == Some(Dimension::Points);
    if !recipe.arguments.iter().any(is_length)
        || !(recipe.fills_itself() || recipe.setup_arguments().any(is_length))
        || hypothesis.interface.is_grid()
    {
        return Ok(right);
    }
    let powers: Vec<usize> = domain
        .sizes
        .iter()
        .copied()
        .filter(|points| points.is_power_of_two() && *points <= MOST_PREPARED)
        .collect();
    for (count, larger) in powers.iter().enumerate().skip(1) {
        let shapes: Vec<Shape> = powers[..count]
            .iter()
            .map(|points| Shape {
                prepared: Some(*larger),
                ..hypothesis.interface.plain(*points)
            })
            .collect();
        for mode in &hypothesis.modes {
            let test_cases: Vec<TestCase> = shapes
                .iter()
                .map(|shape| inference.test_case(hypothesis, mode, *shape, 40))
                .collect();
            let is_close = |((_, error), shape): (&(Outcome, f64), &Shape)| {
                *error <= domain.tolerance.at(shape.points)
            };
            if !inference
                .measure(&test_cases)?
                .is_ok_and(|measured| measured.iter().zip(&shapes).all(is_close))
            {
                return Ok(right);
            }
        }
        right.extend(shapes);
    }
    Ok(right)
}

/// Takes out the modes whose setups differ only in ways that the transform never sees. The guard knows
/// a call by what it reads, so it takes theirs for their twin's.
pub(super) fn drop_equivalent_modes(
    inference: &Inference,
    hypothesis: &mut Hypothesis,
    hints: &[&Hint],
) -> Result<(), Reason> {
    let is_like = |a: &Mode, b: &Mode| a.recipe.arguments == b.recipe.arguments && a.acts_like(b);
    let (mut tracer, mut kept) = (
        Tracer::new(inference, hypothesis, hints)?,
        Vec::<(Mode, Option<Vec<Span>>)>::new(),
    );
    for mode in &hypothesis.modes {
        let is_alone = hypothesis
            .modes
            .iter()
            .filter(|other| is_like(other, mode))
            .count()
            == 1;
        let traced = if is_alone {
            None
        } else {
            tracer
                .run(mode, &[hypothesis.interface.plain(hypothesis.points)])?
                .remove(0)
                .ok()
        };
        let spans = traced.map(|(footprint, _)| footprint.spans);
        if spans.is_none()
            || !kept
                .iter()
                .any(|(known, theirs)| is_like(known, mode) && *theirs == spans)
        {
            kept.push((mode.clone(), spans));
        }
    }
    hypothesis.modes = kept.into_iter().map(|(mode, _)| mode).collect();
    Ok(())
}

impl<'t, 'a, 'l> Tracer<'t, 'a, 'l> {
    fn new(
        inference: &'t Inference<'a, 'l>,
        hypothesis: &'t Hypothesis,
        hints: &'t [&'t Hint],
    ) -> Result<Self, Reason> {
        let candidate = inference.candidate;
        let is_handle = |root: &Root| matches!(root, Root::Port(port) if matches!(candidate.ports[*port].slot.kind, Type::Integer(_)));
        let (handles, mut roots): (Vec<Root>, Vec<Root>) =
            candidate.roots.iter().partition(|root| is_handle(root));
        roots.extend(
            candidate
                .assumptions
                .code
                .iter()
                .copied()
                .map(Root::Code)
                .chain(handles.iter().copied()),
        );
        let handle = if let [Root::Port(port)] = handles[..] {
            Some(port)
        } else {
            None
        };
        Ok(Tracer {
            inference,
            probe: Probe::new((inference.traced)()?),
            hypothesis,
            roots,
            handle,
            hints,
        })
    }

    /// The second of two calls is traced, since the first may fill a table.
    fn run(&mut self, mode: &Mode, shapes: &[Shape]) -> Result<Vec<Traced>, Reason> {
        let (inference, candidate) = (self.inference, self.inference.candidate);
        // A struct that is passed by value is copied where no trace sees it.
        let copied = self
            .hypothesis
            .interface
            .ports
            .iter()
            .filter(|port| port.role == Role::Held)
            .filter_map(|port| {
                let (parent, offset) = port.within.filter(|(parent, _)| {
                    matches!(candidate.ports[*parent].slot.kind, Type::Struct(_))
                })?;
                Some((
                    Place::of(Root::Port(parent)).plus(offset as i64),
                    port.slot.kind.bytes(),
                ))
            });
        let looks: Vec<Look> = self
            .roots
            .iter()
            .map(|root| Look::Bytes(Place::of(*root), HEAD))
            .collect();
        let pair = |shape: &Shape| {
            let traced = TestCase {
                traced: Some(copied.clone().collect()),
                looks: looks.clone(),
                ..inference.test_case(self.hypothesis, mode, *shape, 51)
            };
            [
                inference.test_case(self.hypothesis, mode, *shape, 50),
                traced,
            ]
        };
        let members = |root: Root, start: i64, offset: usize| {
            let Root::Port(port) = root else { return true };
            let record = candidate.ports[port]
                .slot
                .kind
                .record()
                .and_then(|name| inference.sources.record(candidate.callee.id, name));
            let at = (start + offset as i64) as usize;
            let holds = |(start, slot): &(usize, crate::ir::Slot)| {
                at >= *start && (at < start + slot.kind.bytes() || slot.kind.bytes() == 0)
            };
            record.is_none_or(|record| at >= record.bytes || record.members.iter().any(holds))
        };
        let is_scratch = |root: Root| self.hints.contains(&&scratch_hint(inference, root));
        let mut others = candidate
            .effects
            .reads
            .union(&candidate.effects.writes)
            .filter(|id| !self.roots.contains(&Root::Global(**id)));
        let has_others = others.any(|id| inference.sources.program.globals[*id].has_pointers);
        let outcomes = experiment::run_cases(
            &mut self.probe,
            &shapes.iter().flat_map(pair).collect::<Vec<_>>(),
        )?;
        let traced = outcomes.into_iter().skip(1).step_by(2).map(|outcome| {
            let outcome = outcome
                .map_err(|failure| Reason::Plan(format!("when it is traced, it {failure}")))?;
            let count = self.roots.len() - usize::from(self.handle.is_some());
            let roots: Vec<(Root, Peeked)> = self
                .roots
                .iter()
                .copied()
                .zip(outcome.looks.iter().cloned())
                .take(count)
                .collect();
            let has_integer_samples = self.hypothesis.interface.is_fixed_point();
            let rules = Rules {
                roots: &roots,
                members: &members,
                is_scratch: &is_scratch,
                has_others,
                has_integer_samples,
            };
            Ok((
                footprint::of(&outcome.observation.trace, &rules)?,
                outcome.looks,
            ))
        });
        Ok(traced.collect())
    }

    /// Traces the second handle and the third. What moves between the two belongs to the handle's own entry.
    fn with_handle(
        &mut self,
        mode: &Mode,
        shapes: &[Shape],
        handles: &mut Vec<i64>,
    ) -> Result<Vec<Traced>, Reason> {
        let port = self.handle.unwrap_or(0);
        let with = |decoys: usize, shapes: &[Shape]| {
            shapes
                .iter()
                .map(|shape| Shape { decoys, ..*shape })
                .collect::<Vec<_>>()
        };
        let (first, second, third) = (
            self.run(mode, &shapes[..1])?,
            self.run(mode, &with(1, shapes))?,
            self.run(mode, &with(2, shapes))?,
        );
        let value = |traced: &Traced| {
            Ok(traced
                .as_ref()
                .map_err(Reason::clone)?
                .1
                .last()
                .map_or(0, |seen| seen.address as i64))
        };
        *handles = [&first[0], &second[0], &third[0]]
            .into_iter()
            .map(value)
            .collect::<Result<_, Reason>>()?;
        let (handle, step) = (handles[1], handles[2] - handles[1]);
        let unlike =
            || Reason::Plan("one handle's state is not laid out like the next one's".into());
        let moved = |a: &Place, b: &Place| {
            let first = |place: &Place| place.path.first().copied().unwrap_or(place.offset);
            let (mut place, by) = (a.clone(), first(b) - first(a));
            if let (Root::Global(global), 1.., 1..) = (a.root, by, step) {
                place.root = Root::Entry {
                    global,
                    port,
                    stride: (by / step) as usize,
                };
                *place.path.first_mut().unwrap_or(&mut place.offset) -= by / step * handle;
            }
            place
        };
        let merge = |(a, b): (&Span, &Span)| {
            let test = match (&a.test, &b.test) {
                (Test::Near(a), Test::Near(b)) => Test::Near(moved(a, b)),
                (Test::Bytes(x), Test::Bytes(y)) if a.place == b.place && x != y => {
                    Test::AtLeast(port, x.wrapping_sub(handle as u64))
                }
                (test, _) => test.clone(),
            };
            let counts = !matches!((&test, &a.test, &b.test), (Test::AtLeast(..), Test::Bytes(x), Test::Bytes(y)) if y.wrapping_sub(*x) != step as u64);
            (a.bytes == b.bytes && counts).then(|| Span {
                place: moved(&a.place, &b.place),
                bytes: a.bytes,
                test,
            })
        };
        let pair = |(a, b): (Traced, Traced)| {
            let ((Footprint { spans: a, .. }, seen), (Footprint { spans: b, .. }, _)) = (a?, b?);
            let spans: Option<Vec<Span>> = a.iter().zip(&b).map(merge).collect();
            let has_entry = |spans: &Vec<Span>| {
                spans
                    .iter()
                    .any(|span| matches!(span.place.root, Root::Entry { .. }))
            };
            let spans = spans
                .filter(|spans| a.len() == b.len() && has_entry(spans))
                .ok_or_else(unlike)?;
            Ok((
                Footprint {
                    spans,
                    block_ends: Vec::new(),
                },
                seen,
            ))
        };
        Ok(second.into_iter().zip(third).map(pair).collect())
    }

    /// An adapter leaves no samples in a plan, so nothing may be able to look for them there.
    fn check_privacy(&self, spans: &[Span]) -> Result<(), Reason> {
        for root in scratch_roots(spans) {
            let hint = scratch_hint(self.inference, root);
            if !self.hints.contains(&&hint) && !self.inference.trust.private.contains(&root) {
                return Err(Reason::Scratch(vec![hint]));
            }
        }
        Ok(())
    }
}

pub(super) fn scratch_roots(spans: &[Span]) -> impl Iterator<Item = Root> {
    spans
        .iter()
        .filter(|span| span.test == Test::Scratch)
        .map(|span| match span.place.root {
            Root::Entry { global, .. } => Root::Global(global),
            root => root,
        })
}

/// An integer near the start of a root that gives the size of every state, and that lies before something that is read.
fn selector(states: &[State], heads: &[Vec<Peeked>], roots: &[Root]) -> Option<(Place, Encoding)> {
    let places = roots.iter().enumerate().flat_map(|(index, root)| {
        (0..HEAD as i64)
            .step_by(4)
            .map(move |at| (index, Place::of(*root).plus(at)))
    });
    let tells = |(index, place): &(usize, Place), encoding: Encoding| {
        states.iter().zip(heads).all(|(state, head)| {
            let is_beyond = |span: &Span| {
                span.place.root == place.root
                    && span.place.path.is_empty()
                    && span.place.offset + span.bytes as i64 >= place.offset + 4
            };
            let is_read = |at: &i64| {
                let mut own = state
                    .spans
                    .iter()
                    .filter(|span| span.place.root == place.root && span.place.path.is_empty());
                own.any(|span| {
                    (span.place.offset..span.place.offset + span.bytes as i64).contains(at)
                })
            };
            // A word that is read in part is a narrower member and its padding, which may hold anything.
            let is_whole = (place.offset..place.offset + 4).filter(is_read).count() % 4 == 0;
            let word = head[*index]
                .bytes
                .get(place.offset as usize..)
                .and_then(|rest| rest.first_chunk());
            word.map(|word| i64::from(i32::from_ne_bytes(*word)))
                .is_some_and(|value| Some(value) == encoding.encode(state.shape.points))
                && is_whole
                && state.spans.iter().any(is_beyond)
        })
    };
    let mut all = places.flat_map(|place| {
        Encoding::USUAL
            .into_iter()
            .chain(Encoding::OTHERS)
            .map(move |encoding| (place.clone(), encoding))
    });
    all.find(|(place, encoding)| tells(place, *encoding))
        .map(|((_, place), encoding)| (place, encoding))
}
