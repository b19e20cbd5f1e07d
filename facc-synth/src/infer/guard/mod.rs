//! Learns how an adapter's guard can tell that a call's plans and tables are ones that were verified.
//!
//! There are two ways. If only its constructors write to a plan, [`seal`] finds the few members that say what
//! it was made for. Otherwise [`states`] traces all that each verified call reads, which the guard then
//! compares, and [`patterns`] extends that to other sizes. [`first_call`] decides whether calls that were not
//! verified may be left to the first-call check.

mod first_call;
mod footprint;
mod handles;
mod in_place;
mod patterns;
mod plans;
mod prepared;
mod runs;
mod seal;
mod selector;
mod states;
mod tracer;

pub(super) use first_call::{can_check, cuts};
pub(super) use states::drop_equivalent_modes;

use super::{Hypothesis, Inference, domain, profitability};
use crate::analysis::candidates::Candidate;
use crate::harness::experiment::{self, Look};
use crate::ir::GlobalId;
use crate::operator::{Dimension, Shape};
use crate::spec::{
    Domain, Facts, Guard, Interface, Member, Place, Recipe, Role, Root, Seal, State, States, Test,
};
use facc_core::hint::Hint;
use facc_core::reason::{Failure, Reason};
use plans::Plans;
use states::Tables;
use std::collections::BTreeSet;

/// A guard, and the domain that it can vouch for.
pub(super) struct Learnt {
    pub domain: Domain,
    pub guard: Guard,
    pub facts: Facts,
    /// The plans and tables in which the function leaves samples.
    pub scratch_roots: BTreeSet<Root>,
}

/// Chooses the guard, and narrows the domain to what that can vouch for.
pub(super) fn learn(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    domain: Domain,
    hints: &[&Hint],
) -> Result<Learnt, Reason> {
    let may_seal = inference.trust.sealed && hypothesis.complete && !setup_takes_rows(hypothesis);
    let sizes = if may_seal {
        domain.sizes.clone()
    } else {
        sample(&domain.sizes)
    };
    let plans = Plans::make(inference, hypothesis, &sizes)?;
    let facts = plans.facts(hypothesis);

    if may_seal && let Some(seal) = seal::find(inference, hypothesis, &plans, &facts)? {
        let facts = sealed_facts(&seal);
        return without_comparing(
            inference,
            hypothesis,
            domain,
            hints,
            Guard::Sealed(seal),
            facts,
        );
    }
    if inference.candidate.roots.is_empty() {
        return without_comparing(inference, hypothesis, domain, hints, Guard::Nothing, facts);
    }
    by_comparing(inference, hypothesis, domain, hints, facts)
}

fn setup_takes_rows(hypothesis: &Hypothesis) -> bool {
    let mut arguments = hypothesis.modes[0].recipe.setup_arguments();
    arguments.any(|argument| argument.dimension() == Some(Dimension::Rows))
}

/// A few of the sizes: the smallest, and up to 1024 the largest, the largest odd one, and the largest that
/// is no power of two.
fn sample(sizes: &[usize]) -> Vec<usize> {
    let modest = &sizes[..sizes.partition_point(|points| *points <= 1024)];

    let mut chosen = BTreeSet::<usize>::new();
    chosen.extend(sizes.first());
    chosen.extend(modest.last());
    chosen.extend(modest.iter().rfind(|points| *points % 2 == 1));
    chosen.extend(modest.iter().rfind(|points| !points.is_power_of_two()));
    chosen.into_iter().collect()
}

/// Of a sealed plan, nothing is known but what the guard reads.
fn sealed_facts(seal: &Seal) -> Facts {
    Facts {
        constants: seal.keys.clone(),
        lengths: seal.length.iter().cloned().collect(),
    }
}

/// For a function with a sealed plan, or with none.
fn without_comparing(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    mut domain: Domain,
    hints: &[&Hint],
    guard: Guard,
    facts: Facts,
) -> Result<Learnt, Reason> {
    domain.trials = can_check(inference, hypothesis)
        && first_call::sees_all(inference, hypothesis, &facts, &domain);
    let mut domain = domain::add_shapes(inference, hypothesis, domain)?;

    // What it writes to its plan must still be traced, since an adapter will not write that.
    let mut scratch_roots = BTreeSet::new();
    if inference.candidate.writes_context() {
        let states = states::trace(inference, hypothesis, &mut domain, hints, Tables::OwnSize)?;
        scratch_roots = all_scratch_roots(&states);
    }

    if !domain.trials || may_spoil_tables(inference, &domain) {
        domain.family = None;
    }
    Ok(Learnt {
        domain,
        guard,
        facts,
        scratch_roots,
    })
}

/// For plans and tables that may have changed since they were made.
fn by_comparing(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    mut domain: Domain,
    hints: &[&Hint],
    mut facts: Facts,
) -> Result<Learnt, Reason> {
    // A table that the caller computes seldom has the very bits of the experiments', so only a pattern can match it.
    let has_waves = inference.candidate.has_waves();
    if has_waves {
        domain.sizes.retain(|it| *it >= patterns::FEWEST_POINTS);
        if domain.sizes.is_empty() {
            return Err(Reason::NoSizes);
        }
    }

    // What is read of a table depends on both sizes of a grid.
    let has_one_size = !hypothesis.interface.is_grid() && !setup_takes_rows(hypothesis);
    domain.trials = has_one_size && can_check(inference, hypothesis);
    let mut domain = domain::add_shapes(inference, hypothesis, domain)?;

    let mut states = states::trace(
        inference,
        hypothesis,
        &mut domain,
        hints,
        Tables::AlsoLarger,
    )?;
    if hypothesis.is_fixed() && !still_gains(inference, hypothesis, &states) {
        return Err(Reason::NoSizes);
    }
    keep_compared(&mut facts, &states);
    domain.trials &= first_call::sees_all(inference, hypothesis, &facts, &domain);

    if has_one_size {
        if !shapes_read_alike(&hypothesis.interface, &states) {
            domain.trials = false;
            domain.shapes.clear();
        }
        states
            .all
            .retain(|state| is_plain(&hypothesis.interface, state));
    }

    let wants_patterns = domain.family.is_some() || has_waves;
    if domain.trials && wants_patterns && !may_spoil_tables(inference, &domain) {
        let mut logs = Vec::new();
        for effects in first_call::analyse_modes(inference, hypothesis, &facts, &domain) {
            logs.push(effects.log);
        }
        states.patterns = patterns::learn(inference, hypothesis, &states, &facts, &logs);
    }
    if has_waves && states.patterns.len() < hypothesis.modes.len() {
        let problem = "the caller computes them, and they cannot be checked at the first call";
        return Err(Reason::Plan(problem.into()));
    }
    if states.patterns.is_empty() {
        domain.family = None;
    }

    Ok(Learnt {
        domain,
        scratch_roots: all_scratch_roots(&states),
        guard: Guard::Compared(states),
        facts,
    })
}

/// A ready-made plan often shares its tables with a much larger one, and the guard compares all between the entries
/// that a call reads.
fn still_gains(inference: &Inference, hypothesis: &Hypothesis, states: &States) -> bool {
    if inference.candidate.ready_setups() == 0 {
        return true;
    }

    let mut bytes = 0;
    for state in &states.all {
        bytes = bytes.max(state.spans.iter().map(|span| span.bytes).sum());
    }
    profitability::gains_beside(
        inference,
        hypothesis,
        hypothesis.points,
        hypothesis.steps,
        bytes,
    )
}

/// Whether the function writes to its tables, and at some size was seen to write where it should not.
fn may_spoil_tables(inference: &Inference, domain: &Domain) -> bool {
    inference.candidate.writes_context()
        && domain
            .failures
            .values()
            .any(|(_, failure)| matches!(failure, Failure::Strays | Failure::Unguarded))
}

fn all_scratch_roots(states: &States) -> BTreeSet<Root> {
    let mut roots = BTreeSet::new();
    for state in &states.all {
        roots.extend(footprint::scratch_roots(&state.spans));
    }
    roots
}

/// Of a plan that is compared, the guard pins only the members that every call of the mode reads.
fn keep_compared(facts: &mut Facts, states: &States) {
    for state in &states.all {
        facts.constants[state.mode].retain(|(member, _)| is_compared(state, member));
    }
}

fn is_compared(state: &State, member: &Member) -> bool {
    let Some(place) = footprint::locate(state, member) else {
        return false;
    };
    state.spans.iter().any(|span| {
        let is_whole = span.step.is_none() && !matches!(span.test, Test::Scratch | Test::Store(_));
        is_whole && footprint::covers(span, &place)
    })
}

/// Whether it is the state of a call with no strides or batch.
fn is_plain(interface: &Interface, state: &State) -> bool {
    let call = Shape {
        prepared: None,
        refill: None,
        decoys: 0,
        ..state.shape
    };
    call == interface.plain(call.points)
}

/// Whether calls with strides and batches use the tables just as the plain call of their size does.
fn shapes_read_alike(interface: &Interface, states: &States) -> bool {
    for state in &states.all {
        let has_plain_equal = states.all.iter().any(|other| {
            other.mode == state.mode
                && other.shape.points == state.shape.points
                && is_plain(interface, other)
                && other.spans == state.spans
        });
        if !has_plain_equal {
            return false;
        }
    }
    true
}

/// The globals that the function reads and that others can write, as they were during the experiments.
pub(super) fn read_globals(inference: &mut Inference) -> Result<Vec<(GlobalId, Vec<u8>)>, Reason> {
    let globals = &inference.candidate.guarded;
    if globals.is_empty() {
        return Ok(Vec::new());
    }

    let mut looks = Vec::new();
    for &(global, bytes) in globals {
        looks.push(Look::Bytes(Place::of(Root::Global(global)), bytes));
    }
    let no_setup = Recipe {
        arguments: Vec::new(),
        setup: Vec::new(),
        example: None,
        global: false,
    };
    let mut all_seen =
        experiment::inspect(inference.probe, &no_setup, &Shape::line(1), 0, &looks)?.into_iter();

    let mut contents = Vec::new();
    for &(global, bytes) in globals {
        let variable = &inference.sources.program.globals[global];
        match all_seen.next() {
            Some(seen) if variable.has_pointers && seen.bytes.iter().any(|byte| *byte != 0) => {
                return Err(Reason::Unguardable(variable.c_name().into()));
            }
            Some(seen) if seen.bytes.len() == bytes => contents.push((global, seen.bytes)),
            _ => return Err(Reason::Probe("a global cannot be read".into())),
        }
    }
    Ok(contents)
}

/// The plans, tables and structs that the code wants better aligned than their type is.
pub(super) fn alignments(candidate: &Candidate, interface: &Interface) -> Vec<(usize, u64)> {
    let mut alignments = Vec::new();
    for (index, port) in interface.ports.iter().enumerate() {
        let (Role::Made | Role::Record(_), Some(pointee)) = (&port.role, port.slot.kind.pointee())
        else {
            continue;
        };

        // An incomplete type is taken to be aligned like a pointer.
        let natural = if pointee.align == 0 {
            pointee.width
        } else {
            pointee.align
        };
        let wanted = candidate.effects.inputs[index].alignment;
        if wanted > natural as u64 {
            alignments.push((index, wanted));
        }
    }
    alignments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sample_has_a_size_of_each_kind() {
        assert_eq!(
            sample(&[8, 12, 15, 16, 97, 100, 1024, 3000]),
            [8, 97, 100, 1024]
        );
        assert_eq!(sample(&[16, 32, 64]), [16, 64]);
        assert_eq!(sample(&[2048, 4096]), [2048]);
    }
}
