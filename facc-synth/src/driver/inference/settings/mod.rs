//! Shows that a transform which fills its scratch with the verified settings does so with any others.
//!
//! A *setting* is a number other than the size that the guard pins: a flag, a stride, a second length, a member of a
//! plan or a global. It may steer the accesses to the scratch only by tests of which the experiments meet each outcome.
//! Sizes are left to `infer::check_leftovers`.

mod globals;
mod members;

use super::{Found, Results, verified};
use crate::analysis::candidates::{self, Varied};
use crate::analysis::sources::Sources;
use crate::analysis::{self, Cell, Loaded, Log, Outcomes, SiteId, Steered};
use crate::infer;
use crate::ir::FunctionId;
use crate::operator::Dimension;
use crate::spec::Role;
use facc_core::reason::Reason;
use std::collections::{BTreeMap, BTreeSet};

const UNFILLED: Reason = Reason::History(
    "with other arguments or settings it may fill less of its scratch than it reads",
);

/// Gives the large constants that the function puts to its arguments.
pub(super) fn check(
    sources: &Sources,
    found: &Found,
    results: &Results,
    scratch: &[Cell],
) -> Result<BTreeSet<u64>, Reason> {
    let writers = sources.uses.integer_writers();
    let transforms: Vec<FunctionId> = results.keys().copied().collect();

    // Scratch in a plan meets only the members of that plan, so those that never change do not count.
    let mut members = members::seen_in_plans(found);
    if scratch.iter().all(|cell| cell.area.input().is_some()) {
        members.retain(|member| members::may_change(sources, found, member, &writers));
    }
    let ports = setting_ports(found, &results[&found.id()]);
    let globals = globals::settings(sources, found);
    let mut varied = Varied {
        ports: &ports,
        members: &members,
        set_members: members::with_own_setter(sources, found, &writers, &transforms),
        globals: &globals,
        tried_tests: BTreeSet::new(),
    };

    let any = candidates::with_any_settings(sources, found.candidate, &varied).ok_or(UNFILLED)?;
    if analysis::steered(&any, scratch) != Steered::No {
        let tried = tried_calls(sources, found, &results[&found.id()], &varied);
        varied.tried_tests = tried_tests(&tried);
        let any =
            candidates::with_any_settings(sources, found.candidate, &varied).ok_or(UNFILLED)?;

        let tried_loads = tried.iter().flat_map(|log| loads(log, scratch)).collect();
        if analysis::steered(&any, scratch) == Steered::Yes
            || !loads(&any, scratch).is_subset(&tried_loads)
        {
            return Err(UNFILLED);
        }
    }
    Ok(any.steering.large_constants)
}

/// The ports with numbers, but for the first that gives each size, and the pointers that no experiment passes.
/// `all` has all the interpretations of the function.
fn setting_ports(found: &Found, all: &[Found]) -> BTreeSet<usize> {
    let mut ports = BTreeSet::new();
    let mut sizes = BTreeSet::new();
    let arguments = &found.specs[0].modes[0].recipe.arguments;
    for (index, (port, argument)) in found.candidate.ports.iter().zip(arguments).enumerate() {
        let is_size = match argument.dimension() {
            None | Some(Dimension::Stride(_) | Dimension::Pitch(_)) => false,
            Some(size) => sizes.insert(size),
        };
        let is_null = |it: &Found| {
            let same = it.candidate.ports.get(index);
            same.is_none_or(|it| it.role == Role::Null)
        };
        if port.role == Role::Number && !is_size || all.iter().all(is_null) {
            ports.insert(index);
        }
    }
    ports
}

/// What the function does at any size with each of the settings that the experiments try. `all` has all its
/// interpretations.
fn tried_calls(sources: &Sources, found: &Found, all: &[Found], varied: &Varied) -> Vec<Log> {
    let mut logs = Vec::new();
    for other in all {
        if other.candidate.roots != found.candidate.roots {
            continue;
        }
        for spec in &other.specs {
            for (index, mode) in spec.modes.iter().enumerate() {
                let globals = globals::values(spec, index, varied.globals);
                let mut values = spec.facts.constants[index].clone();
                values.retain(|(member, _)| varied.members.contains(member));

                let mut calls = verified::with_tried_strides(spec, mode);
                for recipe in infer::other_flags(spec, mode) {
                    calls.push(recipe.arguments.clone());
                }
                for arguments in calls {
                    logs.push(candidates::with_settings(
                        sources,
                        other.candidate,
                        &arguments,
                        &values,
                        &globals,
                    ));
                }
            }
        }
    }
    logs
}

/// The tests of which each outcome is certain in one of the logs.
fn tried_tests(logs: &[Log]) -> BTreeSet<SiteId> {
    let mut all: BTreeMap<SiteId, Outcomes> = BTreeMap::new();
    for (site, outcomes) in logs.iter().flat_map(|log| &log.steering.tests) {
        let joined = all.entry(*site).or_default();
        joined.met.extend(&outcomes.met);
        joined.possible = outcomes.possible;
    }
    all.retain(|_, outcomes| outcomes.met.len() == outcomes.possible);
    all.into_keys().collect()
}

fn loads(log: &Log, scratch: &[Cell]) -> BTreeSet<SiteId> {
    let mut sites = BTreeSet::new();
    for (site, cell, loaded) in log.loads() {
        if loaded == Loaded::Numbers && scratch.iter().any(|it| it.overlaps(cell)) {
            sites.insert(site);
        }
    }
    sites
}
