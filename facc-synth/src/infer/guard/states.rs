//! For plans and tables that others can write: traces a call of each mode and shape, so that the guard
//! can compare all that the call depends on.

use super::tracer::{Trace, Tracer};
use super::{footprint, handles, in_place, prepared, selector};
use crate::harness::experiment::Placement;
use crate::infer::{Hypothesis, Inference, Trust};
use crate::operator::Shape;
use crate::spec::{Domain, Mode, Root, Span, State, States};
use facc_core::hint::Hint;
use facc_core::reason::{Failure, Reason};

/// The tables that a call is traced with.
#[derive(PartialEq)]
pub(super) enum Tables {
    OwnSize,
    /// Also those that were made for a larger size, where the call is right with them.
    AlsoLarger,
}

/// Traces the calls of the domain, and takes out of it the sizes and shapes that the guard could not compare.
pub(super) fn trace(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    domain: &mut Domain,
    hints: &[&Hint],
    tables: Tables,
) -> Result<States, Reason> {
    if inference.candidate.effects.untraceable {
        return Err(Reason::Plan("it hands them to the C library".into()));
    }

    let mut shapes = Vec::new();
    for &points in &domain.sizes {
        shapes.push(hypothesis.interface.plain(points));
    }
    shapes.extend(&domain.shapes);
    if tables == Tables::AlsoLarger {
        shapes.extend(prepared::shapes(inference, hypothesis, domain, hints)?);
    }

    let is_on_board = inference.longest_on_board.is_some();
    let mut tracer = Tracer::new(inference, hypothesis, hints)?;
    let (mut states, first_complaint) = trace_shapes(&mut tracer, &shapes, domain)?;

    domain
        .sizes
        .retain(|points| !domain.failures.contains_key(points));
    domain
        .shapes
        .retain(|shape| domain.sizes.contains(&shape.points));
    states
        .all
        .retain(|state| domain.sizes.contains(&state.shape.points) && is_cheap(state, is_on_board));

    if domain.aliased && tracer.inference.candidate.effects.compares_arrays {
        shapes.retain(|shape| domain.sizes.contains(&shape.points));
        match with_calls_in_place(&mut tracer, &shapes, domain, &states.all) {
            Some(all) => states.all = all,
            None => domain.aliased = false,
        }
    }

    // A function that is left with a few odd sizes is better kept, with the reason.
    let is_spoilt = domain.failures.contains_key(&hypothesis.points) || domain.sizes.is_empty();
    match first_complaint {
        Some(reason) if is_spoilt => Err(reason),
        _ => Ok(states),
    }
}

/// The states that also serve the calls in place, if there are such.
fn with_calls_in_place(
    tracer: &mut Tracer,
    shapes: &[Shape],
    domain: &Domain,
    apart: &[State],
) -> Option<Vec<State>> {
    if apart.is_empty() {
        return None;
    }
    tracer.placement = Placement::Aliased;
    let (in_place, _) = trace_shapes(tracer, shapes, &mut domain.clone()).ok()?;

    let Inference {
        sources, candidate, ..
    } = *tracer.inference;
    let mut struct_bytes = in_place::StructBytes::new();
    for &root in &candidate.roots {
        if let Root::Port(port) = root
            && let Some(record) = candidate.record(sources, port)
        {
            struct_bytes.insert(root, record.bytes);
        }
    }
    in_place::merge_all(apart, &in_place.all, &struct_bytes)
}

/// The states of all modes, and why the first call that has none has none. Such calls fail in the domain.
fn trace_shapes(
    tracer: &mut Tracer,
    shapes: &[Shape],
    domain: &mut Domain,
) -> Result<(States, Option<Reason>), Reason> {
    let hypothesis = tracer.hypothesis;
    let mut states = States {
        all: Vec::new(),
        selector: None,
        handles: Vec::new(),
        patterns: Vec::new(),
    };
    let mut heads = Vec::new();
    let mut first_complaint = None;

    for (index, mode) in hypothesis.modes.iter().enumerate() {
        let traces = match tracer.handle {
            Some(port) => handles::trace(tracer, port, mode, shapes, &mut states.handles)?,
            None => tracer.run(mode, shapes)?,
        };

        for (&shape, trace) in shapes.iter().zip(traces) {
            match trace.and_then(|trace| check_privacy(tracer, trace)) {
                Ok(trace) => {
                    let decoys = if tracer.handle.is_some() { 1 } else { 0 };
                    states.all.push(State {
                        mode: index,
                        shape: Shape { decoys, ..shape },
                        spans: trace.footprint.spans,
                        block_ends: trace.footprint.block_ends,
                    });
                    heads.push(trace.heads);
                }
                Err(reason) => {
                    first_complaint.get_or_insert(reason);
                    domain.shapes.retain(|other| *other != shape);
                    if shape == hypothesis.interface.plain(shape.points) {
                        domain
                            .failures
                            .insert(shape.points, (index, Failure::Unguarded));
                    }
                }
            }
        }
    }

    // A selector is read before the flags are, and an array of sides may then be too short for it.
    if tracer.handle.is_none() && tracer.inference.candidate.callee.sides.is_empty() {
        states.selector = selector::find(&states.all, &heads, &tracer.roots);
    }
    Ok((states, first_complaint))
}

/// An adapter leaves no samples in a plan, so nothing may be able to look for them there.
fn check_privacy(tracer: &Tracer, trace: Trace) -> Result<Trace, Reason> {
    let mut spans = trace.footprint.spans.clone();
    if tracer.inference.candidate.assumptions.has_no_scratch
        && let Some(&root) = footprint::scratch_roots(&spans).first()
    {
        let plan = tracer.scratch_hint(root).subject;
        return Err(Reason::Entangled { plan, at: None });
    }

    spans.retain(|span| !is_enclosed(tracer.inference.trust, span));
    for root in footprint::scratch_roots(&spans) {
        if !tracer.is_called_scratch(root) && !tracer.inference.trust.private.contains(&root) {
            return Err(Reason::Scratch(vec![tracer.scratch_hint(root)]));
        }
    }
    Ok(trace)
}

/// Whether a span lies among the elements of an enclosed vector. A trace may come to them by its start or by its end.
fn is_enclosed(trust: &Trust, span: &Span) -> bool {
    const TO_END: i64 = 8;
    let [pointer] = span.place.path[..] else {
        return false;
    };
    let mut vectors = trust.enclosed.iter();
    vectors.any(|&(root, offset)| {
        root == span.place.root && matches!(pointer - offset as i64, 0 | TO_END)
    })
}

/// Tables for a much larger size take longer to compare than the transform does to run.
fn is_cheap(state: &State, is_on_board: bool) -> bool {
    let mut bytes = 0;
    for span in &state.spans {
        // A board keeps no copy with which to compare single entries.
        bytes += match span.step {
            Some(step) if !is_on_board => span.bytes / step * 2 * Span::ENTRY_BYTES,
            _ => span.bytes,
        };
    }
    state.shape.prepared.is_none() || bytes <= 64 * state.shape.points
}

/// Takes out each mode whose setup differs from an earlier one's only in ways that the function never sees.
/// The guard knows a call by what it reads, so it takes such a call for one of the earlier mode.
pub(in crate::infer) fn drop_equivalent_modes(
    inference: &Inference,
    hypothesis: &mut Hypothesis,
    hints: &[&Hint],
) -> Result<(), Reason> {
    let mut tracer = Tracer::new(inference, hypothesis, hints)?;
    let mut kept = Vec::new();
    let mut traced: Vec<(&Mode, Vec<Span>)> = Vec::new();

    for mode in &hypothesis.modes {
        let alike = hypothesis
            .modes
            .iter()
            .filter(|other| differ_only_in_setup(other, mode));
        if alike.count() != 1
            && let Ok(trace) = tracer.run(mode, &[hypothesis.shape()])?.remove(0)
        {
            let spans = trace.footprint.spans;
            if traced
                .iter()
                .any(|(other, theirs)| differ_only_in_setup(other, mode) && *theirs == spans)
            {
                continue;
            }
            traced.push((mode, spans));
        }
        kept.push(mode.clone());
    }

    hypothesis.modes = kept;
    Ok(())
}

fn differ_only_in_setup(a: &Mode, b: &Mode) -> bool {
    a.recipe.arguments == b.recipe.arguments && a.acts_like(b)
}
