//! Which members of a plan are settings.

use super::super::Found;
use crate::analysis::candidates;
use crate::analysis::sources::{Sources, without_arguments};
use crate::ir::{FunctionId, Kind, MemberId, Type};
use crate::operator::Dimension;
use crate::spec::{Argument, Guard, Member, Spec};
use std::collections::{BTreeMap, BTreeSet};

/// For each member that holds an integer, the functions that store to it.
pub(super) type Writers = BTreeMap<MemberId, BTreeSet<FunctionId>>;

/// The integers in the plans that are the same at every size, and the lengths that could differ from the first.
pub(super) fn seen_in_plans(found: &Found) -> Vec<Member> {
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
        members.extend(independent_lengths(found, spec));
    }
    members
}

fn independent_lengths(found: &Found, spec: &Spec) -> Vec<Member> {
    let Some(((_, first_encoding), further)) = spec.facts.lengths.split_first() else {
        return Vec::new();
    };
    let takes_two_lengths = spec.modes[0].recipe.setup.iter().any(|call| {
        let dimensions = call.arguments.iter().filter_map(Argument::dimension);
        dimensions.filter(|it| *it == Dimension::Points).count() > 1
    });

    let mut independent = Vec::new();
    for (member, encoding) in further {
        // A plan does not show its callers the same number twice unless the two can differ.
        let is_for_callers =
            encoding == first_encoding && !found.trust.private.contains(&member.place.root);
        if takes_two_lengths || is_for_callers {
            independent.push(member.clone());
        }
    }
    independent
}

fn is_sealed(found: &Found) -> bool {
    let mut guards = found.specs.iter().map(|spec| &spec.guard);
    guards.all(|guard| matches!(guard, Guard::Sealed(_)))
}

/// `None` if no code takes it as a member of its struct.
fn number_of(sources: &Sources, member: &Member) -> Option<MemberId> {
    let wanted = (
        without_arguments(&member.record),
        member.place.offset as u64,
    );
    sources.program.members.iter().position(|it| *it == wanted)
}

/// The entry points that may store to a member of a plan that exists already. The `makers` make only new ones, and so
/// does a function that returns such a struct and is given none.
fn setters(
    sources: &Sources,
    member: MemberId,
    writers: &Writers,
    makers: &[FunctionId],
) -> BTreeSet<FunctionId> {
    let (record, _) = &sources.program.members[member];
    let mut makers = makers.to_vec();
    for (&id, signature) in &sources.signatures {
        let mut parameters = signature.parameters.iter();
        if signature.result.kind.record() == Some(record)
            && parameters.all(|it| it.kind.record().is_none())
        {
            makers.push(id);
        }
    }

    let writers = writers.get(&member).cloned().unwrap_or_default();
    let mut entries = sources.uses.entries(writers, &makers);
    entries.retain(|entry| !makers.contains(entry));
    entries
}

/// Whether a member may get another value once its plan has been made.
pub(super) fn may_change(
    sources: &Sources,
    found: &Found,
    member: &Member,
    writers: &Writers,
) -> bool {
    if is_sealed(found) {
        return false;
    }
    let is_private = found.trust.private.contains(&member.place.root);
    let makers = candidates::plan_makers(found.candidate);
    match number_of(sources, member) {
        Some(number) if is_private && writers.contains_key(&number) => {
            !setters(sources, number, writers, &makers).is_empty()
        }
        _ => true,
    }
}

/// The integers that the function loads, however deep they lie, and that some entry point sets without setting the size.
/// What the `transforms` store is judged as their state.
pub(super) fn with_own_setter(
    sources: &Sources,
    found: &Found,
    writers: &Writers,
    transforms: &[FunctionId],
) -> BTreeSet<MemberId> {
    if is_sealed(found) {
        return BTreeSet::new();
    }

    // Any setter passes for a constructor that fills its caller's memory. A true one sets the size, or is used by a mode.
    let mut known = [transforms, &candidates::plan_makers(found.candidate)].concat();
    for spec in found.specs.iter().filter(|it| it.facts.lengths.is_empty()) {
        let modes = spec.modes.iter();
        known.extend(modes.filter_map(|mode| Some(mode.recipe.setup.first()?.function)));
    }
    let mut members = loaded(sources, found);
    members.retain(|member| {
        let resizers = resizers(sources, found, *member, writers);
        !setters(sources, *member, writers, &known).is_subset(&resizers)
    });
    members
}

fn loaded(sources: &Sources, found: &Found) -> BTreeSet<MemberId> {
    let mut members = BTreeSet::new();
    for &id in found.candidate.effects.calls.iter().chain([&found.id()]) {
        for instruction in sources.program.functions[id].instructions() {
            if let Kind::Load(load) = instruction.kind {
                members.extend(load.member);
            }
        }
    }
    members
}

/// The functions that set all the lengths in the member's struct, or if that has none, all those of the plan.
fn resizers(
    sources: &Sources,
    found: &Found,
    member: MemberId,
    writers: &Writers,
) -> BTreeSet<FunctionId> {
    let record_of = |member: MemberId| &sources.program.members[member].0;
    let mut lengths = Vec::new();
    for (length, _) in found.specs.iter().flat_map(|spec| &spec.facts.lengths) {
        lengths.extend(number_of(sources, length));
    }
    if lengths.iter().any(|it| record_of(*it) == record_of(member)) {
        lengths.retain(|it| record_of(*it) == record_of(member));
    }

    let mut common: Option<BTreeSet<FunctionId>> = None;
    for length in lengths {
        let writers = writers.get(&length).cloned().unwrap_or_default();
        let reaching = sources.uses.reaching(writers, &[]);
        common = Some(match common {
            Some(others) => &others & &reaching,
            None => reaching,
        });
    }
    common.unwrap_or_default()
}
