//! Learns how a guard can check a function's plans and tables, and which calls may be left to a first-call check.

use super::plans::Plans;
use super::{Hypothesis, Inference, domain, patterns, seal, states};
use crate::analysis::candidates::Pinned;
use crate::analysis::{Effects, Known, candidates};
use crate::operator::dft::Order;
use crate::operator::{Dimension, Shape};
use crate::spec::{
    Array, Domain, Facts, Guard, Member, Mode, Role, Root, State, States, Test, is_in_plan,
};
use facc_core::config::MAX_POINTS;
use facc_core::hint::Hint;
use facc_core::reason::{Failure, Reason};
use std::collections::BTreeSet;

pub(super) struct Learnt {
    pub domain: Domain,
    pub guard: Guard,
    pub facts: Facts,
    pub scratch_roots: BTreeSet<Root>,
}

fn scratch_roots(states: &States) -> BTreeSet<Root> {
    states
        .all
        .iter()
        .flat_map(|state| states::scratch_roots(&state.spans))
        .collect()
}

/// Whether the form of the call lets an adapter call the original on buffers of its own.
pub(super) fn can_try(inference: &Inference, hypothesis: &Hypothesis) -> bool {
    let (interface, ports) = (&hypothesis.interface, &hypothesis.interface.ports);
    let is_fixed_place = |array: &Array| {
        matches!(ports[array.port].role, Role::Inline(_))
            || is_in_plan(ports, array.port)
            || array.spills
    };
    let is_irregular = |mode: &Mode| {
        mode.dft().has_order(Order::Listed)
            || mode.dft().conjugated
            || mode.dft().window().is_some()
            || mode
                .dft()
                .packing
                .iter()
                .any(|packing| !packing.skipped.is_empty())
    };
    !(inference.longest_on_board.is_some()
        || inference
            .region()
            .is_some_and(|region| region.size.is_some())
        || inference.candidate.effects.tests_nan
        || interface.is_fixed_point()
        || interface.arrays.iter().any(is_fixed_place)
        || hypothesis.modes.iter().any(is_irregular))
}

/// What the calls of a mode can do at any size that gains, if the guard pins these members.
fn analyse(
    inference: &Inference,
    mode: &Mode,
    members: &[(Member, i64)],
    facts: &Facts,
    domain: &Domain,
) -> Effects {
    let points = Some(domain.sizes[0]..=MAX_POINTS);
    let pinned = Pinned {
        arguments: &mode.recipe.arguments,
        members,
        length: facts.lengths.first(),
        is_sealed: inference.trust.sealed,
        points,
        ..Pinned::default()
    };
    candidates::pinned(inference.sources, inference.candidate, &pinned)
}

/// The sizes at which the code's comparisons with constants start another class.
pub(super) fn cuts(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
) -> Result<BTreeSet<usize>, Reason> {
    if hypothesis.modes[0].recipe.is_fixed() || !can_try(inference, hypothesis) {
        return Ok(BTreeSet::new());
    }
    let sizes: Vec<usize> = hypothesis
        .second
        .into_iter()
        .chain([hypothesis.points])
        .collect();
    let facts = Plans::make(inference, hypothesis, &sizes)?.facts(hypothesis);
    let arguments = &hypothesis.modes[0].recipe.arguments;
    let pinned = Pinned {
        arguments,
        flags_vary: true,
        length: facts.lengths.first(),
        ..Pinned::default()
    };
    Ok(candidates::pinned(inference.sources, inference.candidate, &pinned).cuts)
}

/// A first-call check sees no printing, and cannot tell how long a block from `malloc` is. So the code must not
/// print and go on, and must allocate by the law that the verified sizes have shown.
fn check_sees_all(
    inference: &Inference,
    hypothesis: &Hypothesis,
    keys: &[Vec<(Member, i64)>],
    facts: &Facts,
    domain: &Domain,
) -> bool {
    let interface = &hypothesis.interface;
    let mut lengths = Vec::new();
    for (index, port) in interface.ports.iter().enumerate() {
        match (
            &port.role,
            interface.arrays.iter().find(|array| array.port == index),
        ) {
            (Role::NewRecord(bytes), _) => lengths.push(Known::Exactly(*bytes as i64)),
            (Role::NewSamples(_), Some(array)) => {
                let bytes = array.extent.times(array.scalar.bytes());
                lengths.push(Known::Linear {
                    times: bytes.per_point as i64,
                    plus: bytes.fixed as i64,
                });
            }
            _ => {}
        }
    }
    if lengths.is_empty() && !inference.candidate.effects.prints {
        return true;
    }

    hypothesis.modes.iter().zip(keys).all(|(mode, key)| {
        let effects = analyse(inference, mode, key, facts, domain);
        !effects.prints
            && (lengths.is_empty()
                || effects
                    .handed_bytes
                    .iter()
                    .all(|bytes| lengths.contains(bytes)))
    })
}

/// A few of the sizes, of every kind.
fn sample(sizes: &[usize]) -> Vec<usize> {
    let modest = || sizes.iter().copied().filter(|points| *points <= 1024);
    let odd = modest().rfind(|points| points % 2 == 1);
    let uneven = modest().rfind(|points| !points.is_power_of_two());
    let chosen = [sizes.first().copied(), modest().next_back(), odd, uneven];
    BTreeSet::from_iter(chosen.into_iter().flatten())
        .into_iter()
        .collect()
}

/// Of a plan that is compared, the guard pins only the members that the calls read.
fn keep_compared(facts: &mut Facts, states: &States) {
    for (mode, constants) in facts.constants.iter_mut().enumerate() {
        let is_read = |state: &State, member: &Member| {
            let Some(place) = patterns::locate(state, member) else {
                return false;
            };
            let mut own = state
                .spans
                .iter()
                .filter(|span| span.place.root == place.root && span.place.path == place.path);
            own.any(|span| {
                span.test != Test::Scratch
                    && (span.place.offset..span.place.offset + span.bytes as i64)
                        .contains(&place.offset)
            })
        };
        constants.retain(|(member, _)| {
            states
                .all
                .iter()
                .filter(|it| it.mode == mode)
                .all(|state| is_read(state, member))
        });
    }
}

/// Narrows the domain to what the guard can vouch for.
pub(super) fn learn(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    mut domain: Domain,
    hints: &[&Hint],
) -> Result<Learnt, Reason> {
    let has_rows = hypothesis.modes[0]
        .recipe
        .setup_arguments()
        .any(|argument| argument.dimension() == Some(Dimension::Rows));
    let may_seal = inference.trust.sealed && hypothesis.complete && !has_rows;
    let plans = Plans::make(
        inference,
        hypothesis,
        &if may_seal {
            domain.sizes.clone()
        } else {
            sample(&domain.sizes)
        },
    )?;
    let mut facts = plans.facts(hypothesis);
    let seal = if may_seal {
        seal::seal(inference, hypothesis, &plans, &facts)?
    } else {
        None
    };

    if seal.is_some() || inference.candidate.roots.is_empty() {
        if let Some(seal) = &seal {
            facts = Facts {
                constants: seal.keys.clone(),
                lengths: seal.length.iter().cloned().collect(),
            };
        }
        domain.trials = can_try(inference, hypothesis)
            && check_sees_all(inference, hypothesis, &facts.constants, &facts, &domain);
        let mut domain = domain::add_shapes(inference, hypothesis, domain)?;
        let scratch_roots = match inference.candidate.writes_context() {
            true => scratch_roots(&states::trace(
                inference,
                hypothesis,
                &mut domain,
                hints,
                false,
            )?),
            false => BTreeSet::new(),
        };
        let strays = inference.candidate.writes_context()
            && domain
                .failures
                .values()
                .any(|(_, failure)| *failure == Failure::Strays);
        domain.family = domain.family.filter(|_| domain.trials && !strays);
        return Ok(Learnt {
            domain,
            guard: seal.map_or(Guard::Nothing, Guard::Sealed),
            facts,
            scratch_roots,
        });
    }

    // What is read of a table depends on both sizes of a grid.
    let has_one_size = !hypothesis.interface.is_grid() && !has_rows;
    domain.trials = has_one_size && can_try(inference, hypothesis);
    let mut domain = domain::add_shapes(inference, hypothesis, domain)?;
    let mut states = states::trace(inference, hypothesis, &mut domain, hints, true)?;
    keep_compared(&mut facts, &states);
    domain.trials &= check_sees_all(inference, hypothesis, &facts.constants, &facts, &domain);

    // Strides and batches must use the tables as the plain call does.
    if has_one_size {
        let is_plain = |state: &State| {
            Shape {
                prepared: None,
                decoys: 0,
                ..state.shape
            } == hypothesis.interface.plain(state.shape.points)
        };
        let is_like = |a: &State, b: &State| {
            is_plain(b) && (a.mode, &a.spans, a.shape.points) == (b.mode, &b.spans, b.shape.points)
        };
        if !states
            .all
            .iter()
            .all(|a| states.all.iter().any(|b| is_like(a, b)))
        {
            (domain.trials, domain.shapes) = (false, Vec::new());
        }
        states.all.retain(is_plain);
    }

    let strays = domain
        .failures
        .values()
        .any(|(_, failure)| *failure == Failure::Strays)
        && inference.candidate.writes_context();
    if domain.trials && domain.family.is_some() && !strays {
        let analyses = hypothesis
            .modes
            .iter()
            .zip(&facts.constants)
            .map(|(mode, key)| analyse(inference, mode, key, &facts, &domain));
        let logs: Vec<_> = analyses.map(|effects| effects.log).collect();
        states.patterns = patterns::learn(inference, hypothesis, &states, &facts, &logs);
    }
    domain.family = domain.family.filter(|_| !states.patterns.is_empty());
    Ok(Learnt {
        domain,
        scratch_roots: scratch_roots(&states),
        guard: Guard::Compared(states),
        facts,
    })
}
