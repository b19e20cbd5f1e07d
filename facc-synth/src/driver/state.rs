//! Holds each transform that keeps state against the others that share it: first by analysis, and then by experiment.

use super::Context;
use super::infer_function::Found;
use crate::analysis::candidates::Pinned;
use crate::analysis::candidates::state::Sharer;
use crate::analysis::{Area, Cell, Log, candidates};
use crate::harness::probe::Probe;
use crate::infer;
use crate::ir::{FunctionId, GlobalId};
use crate::spec::{Guard, Member, Place, Root, Spec};
use facc_core::hint::{Claim, Hint};
use facc_core::reason::Reason;
use std::collections::{BTreeMap, BTreeSet};

pub(super) type Results<'c> = BTreeMap<FunctionId, Vec<Found<'c>>>;
/// Members of a plan, with their values.
type Key = Vec<(Member, i64)>;

pub(super) fn check(
    context: &Context,
    probe: &mut Probe,
    found: &Found,
    results: &Results,
    hints: &[&Hint],
) -> Result<(), Reason> {
    let (id, all) = (
        found.candidate.callee.id,
        Vec::from_iter(results.keys().copied()),
    );
    let sharers = infer::sharers(context.sources, found.candidate, &all, hints)?;
    analyse(context, found, results, hints)?;

    let specs = |id: FunctionId| {
        results[&id]
            .iter()
            .flat_map(|found| &found.specs)
            .map(move |spec| (id, spec))
    };
    let everyone: Vec<_> = all.iter().copied().flat_map(specs).collect();
    for spec in found.specs.iter().filter(|spec| spec.writes_tables) {
        infer::check_sharing(probe, (id, spec), &everyone)?;
    }
    for spec in found.specs.iter().filter(|spec| spec.stateful) {
        let siblings = specs(id).filter(|(_, other)| !std::ptr::eq(*other, spec));
        let others: Vec<_> = sharers
            .transforms
            .iter()
            .copied()
            .flat_map(specs)
            .chain(siblings)
            .collect();
        match (
            infer::check_history(probe, (id, spec), &others, &sharers.resetters),
            &sharers.hint,
        ) {
            (Err(reason @ Reason::History(_)), Some(hint)) => {
                return Err(Reason::Contradicts(
                    hint.clone(),
                    format!("is contradicted by the experiments: {reason}"),
                ));
            }
            (result, _) => result?,
        }
    }
    Ok(())
}

/// The integers among the globals that the guard compares.
fn guarded_values(spec: &Spec) -> BTreeMap<GlobalId, i64> {
    let mut values = BTreeMap::new();
    for (id, contents) in spec
        .guarded
        .iter()
        .filter(|(_, contents)| (1..=8).contains(&contents.len()))
    {
        let (mut word, spare) = ([0; 8], 64 - 8 * contents.len());
        word[..contents.len()].copy_from_slice(contents);
        values.insert(*id, i64::from_le_bytes(word) << spare >> spare);
    }
    values
}

/// What the function does with any arguments, if its plan has these members.
fn any_call(context: &Context, found: &Found, members: &[(Member, i64)]) -> Result<Log, Reason> {
    let effects = candidates::unpinned(context.sources, found.candidate, members);
    Ok(effects
        .ok_or(Reason::History(
            "what it does with other arguments cannot be followed",
        ))?
        .log)
}

/// What it does in each mode that was verified under this reading or one with the same ports.
fn verified_calls(context: &Context, found: &Found, interpretations: &[Found]) -> Vec<Log> {
    let mut verified = Vec::new();
    for interpretation in interpretations
        .iter()
        .filter(|interpretation| interpretation.candidate.roots == found.candidate.roots)
    {
        for spec in &interpretation.specs {
            let (least, largest) = (
                spec.domain.sizes[0],
                spec.domain.sizes[spec.domain.sizes.len() - 1],
            );
            for (mode, members) in spec.modes.iter().zip(&spec.facts.constants) {
                let pinned = Pinned {
                    arguments: &mode.recipe.arguments,
                    members,
                    length: spec.facts.lengths.first(),
                    globals: guarded_values(spec),
                    points: Some(least..=largest),
                    ..Pinned::default()
                };
                verified.push(
                    candidates::pinned(context.sources, interpretation.candidate, &pinned).log,
                );
            }
        }
    }
    verified
}

/// What an adapter leaves unwritten and no hint vouches for, each with whether the guard ignores its contents.
fn unwritten(
    context: &Context,
    found: &Found,
    any: &Log,
    results: &Results,
    hints: &[&Hint],
) -> BTreeMap<Cell, bool> {
    let candidate = found.candidate;
    let is_vouched = |subject: &str| {
        hints
            .iter()
            .any(|hint| hint.claim == Claim::Scratch && hint.subject == subject)
    };
    let is_any_sealed = results
        .values()
        .flatten()
        .flat_map(|it| &it.specs)
        .any(|it| matches!(it.guard, Guard::Sealed(_)));
    let private: BTreeSet<GlobalId> = candidate.private_writes().collect();

    let mut cells = BTreeMap::new();
    for (_, cell, _) in any.stores() {
        let (root, subject) = match cell.area {
            Area::Input(port) | Area::Behind(port, _) => {
                (Root::Port(port), candidate.ports[port].subject())
            }
            Area::Global(id) | Area::Held(id, _) => (
                Root::Global(id),
                context.sources.program.globals[id].c_name(),
            ),
        };
        let is_private = cell.area.global().is_some_and(|id| private.contains(&id));
        let is_sealed =
            is_any_sealed && matches!(root, Root::Port(_)) && candidate.roots.contains(&root);
        let has_scratch = found
            .specs
            .iter()
            .any(|spec| spec.scratch_roots.contains(&root));
        if (is_private || is_sealed || has_scratch) && !is_vouched(subject) {
            cells.insert(cell, is_private || is_sealed);
        }
    }
    cells
}

/// The port in which another function is given the same kind of plan.
fn same_port(context: &Context, port: usize, from: &Found, to: &Found) -> Option<usize> {
    let name = |found: &Found, port: usize| {
        found
            .candidate
            .record(context.sources, port)
            .map(|record| &record.name)
    };
    to.candidate.roots.iter().find_map(|root| match *root {
        Root::Port(other) if name(to, other) == name(from, port) => Some(other),
        _ => None,
    })
}

/// The same cell as another function numbers its inputs. `None` if that is given no such plan.
fn same_cell(context: &Context, cell: Cell, from: &Found, to: &Found) -> Option<Cell> {
    let Some(port) = cell.area.input() else {
        let effects = &to.candidate.effects;
        return cell
            .area
            .global()
            .filter(|id| effects.reads.contains(id) || effects.writes.contains(id))
            .map(|_| cell);
    };
    let other = same_port(context, port, from, to)?;
    let area = if let Area::Behind(_, via) = cell.area {
        Area::Behind(other, via)
    } else {
        Area::Input(other)
    };
    Some(Cell { area, ..cell })
}

fn same_key(context: &Context, key: &[(Member, i64)], from: &Found, to: &Found) -> Key {
    let moved = |(member, value): &(Member, i64)| {
        let Root::Port(port) = member.place.root else {
            return None;
        };
        let place = Place {
            root: Root::Port(same_port(context, port, from, to)?),
            ..member.place.clone()
        };
        Some((
            Member {
                place,
                ..member.clone()
            },
            *value,
        ))
    };
    key.iter().filter_map(moved).collect()
}

/// The kinds of plan on which an adapter may leave something unwritten. The members that the guard reads of a sealed
/// plan never change, so what calls do with other values there does not matter.
fn keys(context: &Context, found: &Found, cells: &[Cell]) -> Result<Vec<Key>, Reason> {
    let mut keys: Vec<Key> = Vec::new();
    for spec in &found.specs {
        match &spec.guard {
            Guard::Sealed(seal) if cells.iter().all(|cell| cell.area.input().is_some()) => {
                keys.extend(seal.keys.clone())
            }
            _ => return Ok(vec![Key::new()]),
        }
    }
    keys.dedup();

    // An inner plan with such a member has another name in these logs than in the cells.
    let is_inner = |cell: Cell| {
        cell.area
            .input()
            .is_some_and(|input| input >= found.candidate.ports.len())
    };
    for key in &keys {
        if any_call(context, found, key)?
            .stores()
            .any(|(_, cell, _)| is_inner(cell))
        {
            return Ok(vec![Key::new()]);
        }
    }
    Ok(keys)
}

fn analyse(
    context: &Context,
    found: &Found,
    results: &Results,
    hints: &[&Hint],
) -> Result<(), Reason> {
    let id = found.candidate.callee.id;
    let (cells, is_unguarded): (Vec<Cell>, Vec<bool>) = unwritten(
        context,
        found,
        &any_call(context, found, &[])?,
        results,
        hints,
    )
    .into_iter()
    .unzip();
    if cells.is_empty() {
        return Ok(());
    }

    let mut parties = vec![(
        found,
        cells.clone(),
        verified_calls(context, found, &results[&id]),
    )];
    for interpretations in results
        .iter()
        .filter(|(other, _)| **other != id)
        .map(|(_, interpretations)| interpretations)
    {
        let other = &interpretations[0];
        let theirs: Vec<Option<Cell>> = cells
            .iter()
            .map(|cell| same_cell(context, *cell, found, other))
            .collect();
        if theirs.iter().any(Option::is_some) {
            let nowhere = Cell {
                area: Area::Input(usize::MAX),
                start: 0,
                end: 0,
            };
            let theirs = theirs
                .into_iter()
                .map(|cell| cell.unwrap_or(nowhere))
                .collect();
            parties.push((
                other,
                theirs,
                verified_calls(context, other, interpretations),
            ));
        }
    }

    for key in keys(context, found, &cells)? {
        let mut sharers = Vec::new();
        for (party, cells, verified) in &parties {
            let any = any_call(context, party, &same_key(context, &key, found, party))?;
            sharers.push(Sharer {
                any,
                verified,
                cells,
            });
        }
        candidates::state::check(&sharers, &is_unguarded).map_err(Reason::History)?;
    }
    Ok(())
}
