//! Shows by analysis that no call which goes to the original can miss what an adapter has left unwritten.
//!
//! Experiments cover only the verified calls. A call with another flag or size runs the original, and might read
//! a table that an earlier call, now taken by the adapter, would have filled. This module collects the state in
//! question and each transform that shares it, and `candidates::state` compares their possible calls with
//! their verified ones.

use super::verified::{self, Lengths};
use super::{Found, Results, settings};
use crate::analysis::candidates;
use crate::analysis::candidates::state::Sharer;
use crate::analysis::sources::{Sources, without_arguments};
use crate::analysis::{self, Area, Cell, Log, Stored, Via};
use crate::infer::Scratch;
use crate::ir::GlobalId;
use crate::spec::{Guard, Member, Root};
use facc_core::hint::{Claim, Hint};
use facc_core::reason::Reason;
use std::collections::{BTreeMap, BTreeSet};

/// One kind of plan: the values of the members that say what it is for. An empty key stands for any plan.
type Key = Vec<(Member, i64)>;

/// Stands for a cell that a function has no way to reach, so that the lists of all functions stay in step.
const NOWHERE: Cell = Cell {
    area: Area::Input(usize::MAX),
    start: 0,
    end: 0,
};

/// A transform that can reach some of the unwritten cells.
struct Party<'p> {
    found: &'p Found<'p>,
    /// The cells, with this function's own numbers for its ports.
    cells: Vec<Cell>,
    /// What it does in each verified mode.
    verified: Vec<Log>,
}

/// Gives what experiments must still try, if the function leaves samples in that state.
pub(super) fn check(
    sources: &Sources,
    found: &Found,
    results: &Results,
    hints: &[&Hint],
) -> Result<Option<Scratch>, Reason> {
    let any = any_call(sources, found, &[])?;
    let unwritten = unwritten_cells(sources, found, &any, results, hints);
    if unwritten.is_empty() {
        return Ok(None);
    }
    let (cells, is_unguarded): (Vec<Cell>, Vec<bool>) = unwritten.into_iter().unzip();

    check_inputs(sources, found, &cells, results)?;

    let parties = parties(sources, found, &cells, results);
    for key in keys(sources, found, &cells)? {
        let mut sharers = Vec::new();
        for party in &parties {
            let their_key = translate_key(sources, &key, found, party.found);
            sharers.push(Sharer {
                any: any_call(sources, party.found, &their_key)?,
                verified: &party.verified,
                cells: &party.cells,
            });
        }
        candidates::state::check(&sharers, &is_unguarded).map_err(Reason::History)?;
    }

    let with_samples = cells_with_samples(&any, &cells);
    for party in &parties {
        check_sizes_between(sources, party, &with_samples, results)?;
    }
    if with_samples.is_empty() {
        return Ok(None);
    }

    let scratch: Vec<Cell> = with_samples.iter().map(|index| cells[*index]).collect();
    let is_global = scratch.iter().any(|cell| cell.area.global().is_some());
    let constants = settings::check(sources, found, results, &scratch)?;
    Ok(Some(Scratch {
        is_global,
        constants,
    }))
}

fn cells_with_samples(log: &Log, cells: &[Cell]) -> BTreeSet<usize> {
    let mut indices = BTreeSet::new();
    for (_, written, stored) in log.stores() {
        if stored == Stored::Samples {
            indices.extend((0..cells.len()).filter(|index| cells[*index].overlaps(written)));
        }
    }
    indices
}

/// The range of the verified sizes also holds sizes that were not tried, such as those with `n % 211 == 0`. If old
/// samples may be read somewhere in the range, but not at single sizes that were verified, the experiments have not
/// shown that to be harmless.
fn check_sizes_between(
    sources: &Sources,
    party: &Party,
    with_samples: &BTreeSet<usize>,
    results: &Results,
) -> Result<(), Reason> {
    let exposed_in = |logs: &[Log]| {
        let mut indices = BTreeSet::new();
        for log in logs {
            let loads = analysis::exposure(log, &party.cells).loads;
            indices.extend(loads.iter().map(|(_, index)| *index));
        }
        &indices & with_samples
    };

    let in_range = exposed_in(&party.verified);
    if in_range.is_empty() {
        return Ok(());
    }
    let all = &results[&party.found.id()];
    let at_few = verified::calls(sources, party.found, all, Lengths::AFew);
    if in_range.is_subset(&exposed_in(&at_few)) {
        return Ok(());
    }
    Err(Reason::History(
        "at other sizes it may read the samples that the call before has left",
    ))
}

/// Samples are no part of a log, so this looks for a transform that takes one of the cells for its input, as in
/// `fft(other, plan->work, out)`.
fn check_inputs(
    sources: &Sources,
    found: &Found,
    cells: &[Cell],
    results: &Results,
) -> Result<(), Reason> {
    for other in results.values().flatten() {
        for interface in other.specs.iter().map(|spec| &spec.interface) {
            for lane in interface.inputs.iter().flat_map(|input| input.lanes()) {
                let port = interface.port(lane.array);
                if let Some((parent, offset)) = port.within
                    && let Some(record) = other.candidate.record(sources, parent)
                    && cells
                        .iter()
                        .any(|cell| may_be_member(sources, found, *cell, &record.name, offset))
                {
                    return Err(Reason::SharedState {
                        state: port.subject().into(),
                        with: sources.name(other.id()).into(),
                    });
                }
            }
        }
    }
    Ok(())
}

/// Whether a cell of `found` may lie in this member of a struct, or in the array that it points to.
fn may_be_member(
    sources: &Sources,
    found: &Found,
    cell: Cell,
    record: &str,
    offset: usize,
) -> bool {
    let is_plan = |port| plan_type(sources, found, port).is_none_or(|name| name == record);
    match cell.area {
        Area::Behind(_, Via::Member(member)) | Area::Held(_, Via::Member(member)) => {
            sources.program.members[member] == (without_arguments(record), offset as u64)
        }
        Area::Behind(port, _) => is_plan(port),
        Area::Input(port) => is_plan(port) && (cell.start..cell.end).contains(&(offset as u64)),
        Area::Global(_) | Area::Held(..) => false,
    }
}

/// What a function does with any arguments, if its plan is of this kind.
fn any_call(sources: &Sources, found: &Found, key: &[(Member, i64)]) -> Result<Log, Reason> {
    match candidates::unpinned(sources, found.candidate, key) {
        Some(effects) => Ok(effects.log),
        None => Err(Reason::History(
            "what it does with other arguments cannot be followed",
        )),
    }
}

/// What the original may write, an adapter does not, and no hint vouches for. With each cell comes whether the
/// guard ignores its contents, as it does for private globals and sealed plans.
fn unwritten_cells(
    sources: &Sources,
    found: &Found,
    any: &Log,
    results: &Results,
    hints: &[&Hint],
) -> BTreeMap<Cell, bool> {
    let candidate = found.candidate;
    let private: BTreeSet<GlobalId> = candidate.private_writes().collect();

    // This function's plan may also be passed to another, whose guard takes it for sealed.
    let mut all_specs = results.values().flatten().flat_map(|it| &it.specs);
    let is_any_sealed = all_specs.any(|spec| matches!(spec.guard, Guard::Sealed(_)));

    let mut cells = BTreeMap::new();
    for (_, cell, _) in any.stores() {
        let root = match cell.area {
            Area::Input(port) | Area::Behind(port, _) => Root::Port(port),
            Area::Global(id) | Area::Held(id, _) => Root::Global(id),
        };
        if matches!(root, Root::Global(id) if sources.uses.is_late_constant(id)) {
            continue;
        }
        let subject = candidate.scratch_hint(sources, root).subject;
        if hints
            .iter()
            .any(|hint| hint.claim == Claim::Scratch && hint.subject == subject)
        {
            continue;
        }

        let is_private = cell.area.global().is_some_and(|id| private.contains(&id));
        let is_sealed =
            is_any_sealed && matches!(root, Root::Port(_)) && candidate.roots.contains(&root);
        let is_unguarded = is_private || is_sealed;
        if is_unguarded
            || found
                .specs
                .iter()
                .any(|spec| spec.scratch_roots.contains(&root))
        {
            cells.insert(cell, is_unguarded);
        }
    }
    cells
}

/// The function itself, and then each other transform that can reach one of the cells.
fn parties<'p>(
    sources: &Sources,
    found: &'p Found<'p>,
    cells: &[Cell],
    results: &'p Results<'p>,
) -> Vec<Party<'p>> {
    let mut parties = vec![Party {
        found,
        cells: cells.to_vec(),
        verified: verified::calls(sources, found, &results[&found.id()], Lengths::Range),
    }];

    for (id, all) in results {
        if *id == found.id() {
            continue;
        }
        let other = &all[0];
        let mut theirs = Vec::new();
        for &cell in cells {
            theirs.push(translate_cell(sources, cell, found, other));
        }
        if theirs.iter().any(Option::is_some) {
            parties.push(Party {
                found: other,
                cells: theirs.into_iter().map(|it| it.unwrap_or(NOWHERE)).collect(),
                verified: verified::calls(sources, other, all, Lengths::Range),
            });
        }
    }
    parties
}

/// The kinds of plan in which an adapter may leave something unwritten.
///
/// The members that the guard reads of a sealed plan never change, so it does not matter what calls do with
/// plans that have other values there. That holds only if all the cells lie in the plan: a global is shared by
/// plans of all kinds.
fn keys(sources: &Sources, found: &Found, cells: &[Cell]) -> Result<Vec<Key>, Reason> {
    let any_plan = vec![Key::new()];
    let are_all_in_plan = cells.iter().all(|cell| cell.area.input().is_some());

    let mut keys = Vec::new();
    for spec in &found.specs {
        match &spec.guard {
            Guard::Sealed(seal) if are_all_in_plan => keys.extend(seal.keys.clone()),
            _ => return Ok(any_plan),
        }
    }
    keys.dedup();

    // If a key has a member of an inner plan, the analysis numbers that plan as an input of its own. Stores to
    // it would then not be recognised as stores to the cells.
    let ports = found.candidate.ports.len();
    for key in &keys {
        for (_, cell, _) in any_call(sources, found, key)?.stores() {
            if cell.area.input().is_some_and(|input| input >= ports) {
                return Ok(any_plan);
            }
        }
    }
    Ok(keys)
}

/// The port in which the function `to` is given the kind of plan that `from` has in `port`.
fn translate_port(sources: &Sources, port: usize, from: &Found, to: &Found) -> Option<usize> {
    for root in &to.candidate.roots {
        if let Root::Port(other) = *root
            && plan_type(sources, to, other) == plan_type(sources, from, port)
        {
            return Some(other);
        }
    }
    None
}

/// The name of the struct behind a port. All plain tables have none, and so are taken to be the same.
fn plan_type<'s>(sources: &Sources<'s>, found: &Found, port: usize) -> Option<&'s str> {
    Some(&found.candidate.record(sources, port)?.name)
}

/// A cell of `from` as `to` numbers it. `None` if that is given no such plan, or does not use the global.
fn translate_cell(sources: &Sources, cell: Cell, from: &Found, to: &Found) -> Option<Cell> {
    let area = match cell.area {
        Area::Input(port) => Area::Input(translate_port(sources, port, from, to)?),
        Area::Behind(port, via) => Area::Behind(translate_port(sources, port, from, to)?, via),
        Area::Global(id) | Area::Held(id, _) => {
            if !may_use(sources, to, id) {
                return None;
            }
            cell.area
        }
    };
    Some(Cell { area, ..cell })
}

/// Whether any call may use a global, also one that the guard refuses for a null pointer.
fn may_use(sources: &Sources, found: &Found, global: GlobalId) -> bool {
    let uses = &sources.uses;
    let effects = &found.candidate.effects;
    let used = [&effects.reads, &effects.writes, &effects.on_error_paths];
    let accessors = uses.accessors(global);
    let accessors = accessors.unwrap_or_else(|| uses.functions_naming(global));
    used.iter().any(|globals| globals.contains(&global))
        || uses.reaching(accessors, &[]).contains(&found.id())
}

/// A key of `from` as `to` numbers its ports, without the members of plans that `to` is not given.
fn translate_key(sources: &Sources, key: &[(Member, i64)], from: &Found, to: &Found) -> Key {
    let mut translated = Key::new();
    for (member, value) in key {
        if let Root::Port(port) = member.place.root
            && let Some(other) = translate_port(sources, port, from, to)
        {
            let mut member = member.clone();
            member.place.root = Root::Port(other);
            translated.push((member, *value));
        }
    }
    translated
}
