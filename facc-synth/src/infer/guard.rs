//! Learns how a guard can check a function's plans and tables, and which calls may be left to a first-call check.

use super::plans::Plans;
use super::{Draft, Lab, domain, patterns, seal, states};
use crate::analysis::candidates::Pinned;
use crate::analysis::{Effects, Known, candidates};
use crate::spec::{
    Array, Dimension, Domain, Facts, Guard, Member, Mode, Order, Role, Root, Shape, State, States,
    Test, is_in_plan,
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
pub(super) fn can_try(lab: &Lab, draft: &Draft) -> bool {
    let (frame, ports) = (&draft.frame, &draft.frame.ports);
    let is_fixed_place = |array: &Array| {
        matches!(ports[array.port].role, Role::Inline(_))
            || is_in_plan(ports, array.port)
            || array.spills
    };
    let is_irregular = |mode: &Mode| {
        mode.transform.has_order(Order::Listed)
            || mode.transform.conjugated
            || mode.transform.window().is_some()
            || mode
                .transform
                .packing
                .iter()
                .any(|packing| !packing.skipped.is_empty())
    };
    !(lab.longest_on_board.is_some()
        || lab.region().is_some_and(|region| region.size.is_some())
        || lab.candidate.effects.tests_nan
        || frame.is_fixed_point()
        || frame.arrays.iter().any(is_fixed_place)
        || draft.modes.iter().any(is_irregular))
}

/// What the calls of a mode can do at any size that gains, if the guard pins these members.
fn analyse(
    lab: &Lab,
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
        is_sealed: lab.trust.sealed,
        points,
        ..Pinned::default()
    };
    candidates::pinned(lab.sources, lab.candidate, &pinned)
}

/// The sizes at which the code's comparisons with constants start another class.
pub(super) fn cuts(lab: &mut Lab, draft: &Draft) -> Result<BTreeSet<usize>, Reason> {
    if draft.modes[0].recipe.is_fixed() || !can_try(lab, draft) {
        return Ok(BTreeSet::new());
    }
    let sizes: Vec<usize> = draft.second.into_iter().chain([draft.points]).collect();
    let facts = Plans::make(lab, draft, &sizes)?.facts(draft);
    let arguments = &draft.modes[0].recipe.arguments;
    let pinned = Pinned {
        arguments,
        flags_vary: true,
        length: facts.lengths.first(),
        ..Pinned::default()
    };
    Ok(candidates::pinned(lab.sources, lab.candidate, &pinned).cuts)
}

/// A first-call check sees no printing, and cannot tell how long a block from `malloc` is. So the code must not
/// print and go on, and must allocate by the law that the verified sizes have shown.
fn check_sees_all(
    lab: &Lab,
    draft: &Draft,
    keys: &[Vec<(Member, i64)>],
    facts: &Facts,
    domain: &Domain,
) -> bool {
    let frame = &draft.frame;
    let mut lengths = Vec::new();
    for (index, port) in frame.ports.iter().enumerate() {
        match (
            &port.role,
            frame.arrays.iter().find(|array| array.port == index),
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
    if lengths.is_empty() && !lab.candidate.effects.prints {
        return true;
    }

    draft.modes.iter().zip(keys).all(|(mode, key)| {
        let effects = analyse(lab, mode, key, facts, domain);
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
    lab: &mut Lab,
    draft: &mut Draft,
    mut domain: Domain,
    hints: &[&Hint],
) -> Result<Learnt, Reason> {
    let has_rows = draft.modes[0]
        .recipe
        .setup_arguments()
        .any(|argument| argument.dimension() == Some(Dimension::Rows));
    let may_seal = lab.trust.sealed && draft.complete && !has_rows;
    let plans = Plans::make(
        lab,
        draft,
        &if may_seal {
            domain.sizes.clone()
        } else {
            sample(&domain.sizes)
        },
    )?;
    let mut facts = plans.facts(draft);
    let seal = if may_seal {
        seal::seal(lab, draft, &plans, &facts)?
    } else {
        None
    };

    if seal.is_some() || lab.candidate.roots.is_empty() {
        if let Some(seal) = &seal {
            facts = Facts {
                constants: seal.keys.clone(),
                lengths: seal.length.iter().cloned().collect(),
            };
        }
        domain.trials =
            can_try(lab, draft) && check_sees_all(lab, draft, &facts.constants, &facts, &domain);
        let mut domain = domain::add_shapes(lab, draft, domain)?;
        let scratch_roots = match lab.candidate.writes_context() {
            true => scratch_roots(&states::trace(lab, draft, &mut domain, hints, false)?),
            false => BTreeSet::new(),
        };
        let strays = lab.candidate.writes_context()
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
    let has_one_size = !draft.frame.is_grid() && !has_rows;
    domain.trials = has_one_size && can_try(lab, draft);
    let mut domain = domain::add_shapes(lab, draft, domain)?;
    let mut states = states::trace(lab, draft, &mut domain, hints, true)?;
    keep_compared(&mut facts, &states);
    domain.trials &= check_sees_all(lab, draft, &facts.constants, &facts, &domain);

    // Strides and batches must use the tables as the plain call does.
    if has_one_size {
        let is_plain = |state: &State| {
            Shape {
                prepared: None,
                decoys: 0,
                ..state.shape
            } == draft.frame.plain(state.shape.points)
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
        && lab.candidate.writes_context();
    if domain.trials && domain.family.is_some() && !strays {
        let analyses = draft
            .modes
            .iter()
            .zip(&facts.constants)
            .map(|(mode, key)| analyse(lab, mode, key, &facts, &domain));
        let logs: Vec<_> = analyses.map(|effects| effects.log).collect();
        states.patterns = patterns::learn(lab, draft, &states, &facts, &logs);
    }
    domain.family = domain.family.filter(|_| !states.patterns.is_empty());
    Ok(Learnt {
        domain,
        scratch_roots: scratch_roots(&states),
        guard: Guard::Compared(states),
        facts,
    })
}
