//! Shows that a transform which fills its scratch with the verified settings does so with any others.
//!
//! A *setting* is a number other than the size that the guard pins: a flag, a stride, a second length, a member of a
//! plan or a global. It may steer the accesses to the scratch only by tests of which the experiments meet each outcome.
//! Sizes are left to `infer::check_leftovers`.

use super::{Found, verified};
use crate::analysis::candidates::{self, Varied};
use crate::analysis::sources::{Sources, without_arguments};
use crate::analysis::{self, Cell, Loaded, Log, Outcomes, SiteId, Steered};
use crate::infer;
use crate::ir::{FunctionId, GlobalId, Operand, Type};
use crate::operator::Dimension;
use crate::spec::{Argument, Guard, Member, Role, Root, Span, Spec, Test};
use facc_core::reason::Reason;
use std::collections::{BTreeMap, BTreeSet};

/// A larger global is a table.
const MOST_SETTING_BYTES: u64 = 64;

const UNFILLED: Reason = Reason::History(
    "with other arguments or settings it may fill less of its scratch than it reads",
);

/// Gives the large constants that the function puts to its arguments. `all` has all its interpretations.
pub(super) fn check(
    sources: &Sources,
    found: &Found,
    all: &[Found],
    scratch: &[Cell],
) -> Result<BTreeSet<u64>, Reason> {
    // Scratch in a plan meets only the members of that plan, so those that never change do not count.
    let mut members = setting_members(sources, found);
    if scratch.iter().all(|cell| cell.area.input().is_some()) {
        members.retain(|member| may_change(sources, found, member));
    }
    let ports = setting_ports(found);
    let globals = setting_globals(sources, found);
    let mut varied = Varied {
        ports: &ports,
        members: &members,
        globals: &globals,
        tried_tests: BTreeSet::new(),
    };

    let any = candidates::with_any_settings(sources, found.candidate, &varied).ok_or(UNFILLED)?;
    if analysis::steered(&any, scratch) != Steered::No {
        let tried = tried_calls(sources, found, all, &varied);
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

/// The ports with numbers, but for the first that gives each size.
fn setting_ports(found: &Found) -> BTreeSet<usize> {
    let mut ports = BTreeSet::new();
    let mut sizes = BTreeSet::new();
    let arguments = &found.specs[0].modes[0].recipe.arguments;
    for (index, (port, argument)) in found.candidate.ports.iter().zip(arguments).enumerate() {
        let is_size = match argument.dimension() {
            None | Some(Dimension::Stride(_) | Dimension::Pitch(_)) => false,
            Some(size) => sizes.insert(size),
        };
        if port.role == Role::Number && !is_size {
            ports.insert(index);
        }
    }
    ports
}

/// The small globals that the function only reads, but for those that follow from the size.
fn setting_globals(sources: &Sources, found: &Found) -> BTreeSet<GlobalId> {
    let candidate = found.candidate;
    let mut small = &candidate.effects.reads - &candidate.effects.writes;
    small.retain(|id| {
        let global = &sources.program.globals[*id];
        global.bytes <= MOST_SETTING_BYTES && !global.has_pointers
    });

    // Sizes that are all set together stay in step.
    let mut sizes = small.clone();
    sizes.retain(|id| found.specs.iter().any(|spec| varies_with_size(spec, *id)));
    let setters = sizes.first().map(|id| sources.uses.global_setters(*id));
    sizes.retain(|id| Some(sources.uses.global_setters(*id)) == setters);
    &small - &sizes
}

/// What the verified calls of a mode find in a global that a setup makes, at each size.
fn contents(spec: &Spec, mode: usize, global: GlobalId) -> Vec<Vec<&Span>> {
    let mut all = Vec::new();
    for state in spec.states().iter().flat_map(|states| &states.all) {
        if state.mode == mode {
            let spans = state.spans.iter();
            all.push(
                spans
                    .filter(|it| it.place.root == Root::Global(global))
                    .collect(),
            );
        }
    }
    all.retain(|spans: &Vec<&Span>| !spans.is_empty());
    all
}

fn varies_with_size(spec: &Spec, global: GlobalId) -> bool {
    (0..spec.modes.len()).any(|mode| {
        let contents = contents(spec, mode, global);
        contents.iter().any(|it| *it != contents[0])
    })
}

/// The integers that the guard asks for in globals, for one mode and all sizes.
fn global_values(
    spec: &Spec,
    mode: usize,
    globals: &BTreeSet<GlobalId>,
) -> BTreeMap<GlobalId, i64> {
    let mut guarded = spec.guarded.clone();
    for &global in globals {
        // The fingerprint of a few bytes is their value.
        if let Some([span]) = contents(spec, mode, global).first().map(Vec::as_slice)
            && let (Test::Bytes(value), ..=8) = (&span.test, span.bytes)
            && !varies_with_size(spec, global)
        {
            guarded.push((global, value.to_le_bytes()[..span.bytes].to_vec()));
        }
    }
    verified::guarded_integers(&guarded)
}

/// The integers in the plans that are the same at every size, and the lengths that could differ from the first.
fn setting_members(sources: &Sources, found: &Found) -> Vec<Member> {
    let mut members = Vec::new();
    for spec in &found.specs {
        // With only one size, nothing tells the members that follow from it.
        if spec.modes[0].recipe.is_fixed() {
            continue;
        }
        for (member, _) in spec.facts.constants.iter().flatten() {
            if matches!(member.slot.kind, Type::Integer(_)) && !members.contains(member) {
                members.push(member.clone());
            }
        }
        members.extend(independent_lengths(sources, found, spec));
    }
    members
}

fn independent_lengths(sources: &Sources, found: &Found, spec: &Spec) -> Vec<Member> {
    let Some(((first, first_encoding), further)) = spec.facts.lengths.split_first() else {
        return Vec::new();
    };
    let takes_two_lengths = spec.modes[0].recipe.setup.iter().any(|call| {
        let dimensions = call.arguments.iter().filter_map(Argument::dimension);
        dimensions.filter(|it| *it == Dimension::Points).count() > 1
    });

    let mut independent = Vec::new();
    for (member, encoding) in further {
        // A plan does not hold the same number twice unless the two can differ.
        let is_for_callers =
            encoding == first_encoding && !found.trust.private.contains(&member.place.root);
        let has_own_setter =
            member.record == first.record && setters(sources, member) != setters(sources, first);
        if takes_two_lengths || is_for_callers || has_own_setter {
            independent.push(member.clone());
        }
    }
    independent
}

fn stores(sources: &Sources, member: &Member) -> Vec<(FunctionId, Operand)> {
    let record = without_arguments(&member.record);
    sources
        .uses
        .member_stores(&record, member.place.offset as u64)
}

/// The functions that store more than a constant to a member.
fn setters(sources: &Sources, member: &Member) -> BTreeSet<FunctionId> {
    let mut stores = stores(sources, member);
    stores.retain(|(_, value)| !matches!(value, Operand::Int(_)));
    stores.into_iter().map(|(function, _)| function).collect()
}

/// Whether a member may get another value once its plan has been made.
fn may_change(sources: &Sources, found: &Found, member: &Member) -> bool {
    let mut guards = found.specs.iter().map(|spec| &spec.guard);
    if guards.all(|guard| matches!(guard, Guard::Sealed(_))) {
        return false;
    }

    let writers: BTreeSet<FunctionId> = stores(sources, member).iter().map(|it| it.0).collect();
    if writers.is_empty() || !found.trust.private.contains(&member.place.root) {
        return true;
    }

    // A function that returns such a struct and is given none makes an inner plan.
    let mut makers = candidates::plan_makers(found.candidate);
    let is_plan = |kind: &Type| kind.record() == Some(&member.record);
    for (&id, signature) in &sources.signatures {
        let mut parameters = signature.parameters.iter();
        if is_plan(&signature.result.kind) && parameters.all(|it| it.kind.record().is_none()) {
            makers.push(id);
        }
    }
    let entries = sources.uses.entries(writers, &makers);
    !entries.iter().all(|entry| makers.contains(entry))
}

/// What the function does at any size with each of the settings that the experiments try.
fn tried_calls(sources: &Sources, found: &Found, all: &[Found], varied: &Varied) -> Vec<Log> {
    let mut logs = Vec::new();
    for other in all {
        if other.candidate.roots != found.candidate.roots {
            continue;
        }
        for spec in &other.specs {
            for (index, mode) in spec.modes.iter().enumerate() {
                let globals = global_values(spec, index, varied.globals);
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
