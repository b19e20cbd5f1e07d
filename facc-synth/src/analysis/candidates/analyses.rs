//! Analyses beyond a candidate's own: of the calls that were verified, and of any call at all.

use super::Candidate;
use crate::analysis;
use crate::analysis::sources::Sources;
use crate::analysis::{Area, Assumptions, Effects, Holds, Input, Known};
use crate::ir::{FunctionId, GlobalId, Type};
use crate::operator::Dimension;
use crate::spec::{Argument, Encoding, Member, Role, Root};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

/// What the guard pins of some calls.
#[derive(Default)]
pub(crate) struct Pinned<'a> {
    /// One for each port. Flags have their values unless `flags_vary`.
    pub arguments: &'a [Argument],
    pub flags_vary: bool,
    /// Members of the plan with their values, and the one that tells the size.
    pub members: &'a [(Member, i64)],
    pub length: Option<&'a (Member, Encoding)>,
    pub is_sealed: bool,
    pub globals: BTreeMap<GlobalId, i64>,
    pub points: Option<RangeInclusive<usize>>,
}

fn size(encoding: Encoding) -> Holds {
    Holds::Size(match encoding {
        Encoding::Points => Known::Linear { times: 1, plus: 0 },
        Encoding::Reals => Known::Linear { times: 2, plus: 0 },
        Encoding::Odd => Known::Linear { times: 2, plus: 1 },
        Encoding::Plus(plus) => Known::Linear { times: 1, plus },
        Encoding::Log2 => Known::Log2 { plus: 0 },
        Encoding::Log2Reals => Known::Log2 { plus: 1 },
    })
}

/// The analysis extends every integer by its sign.
fn exactly(value: i64, kind: &Type) -> Holds {
    let spare = 64 - 8 * kind.bytes().clamp(1, 8);
    Holds::Exactly(value << spare >> spare)
}

/// Adds a member of a plan to the inputs, with the pointers that lead to it.
fn add_member(sources: &Sources, given: &mut Assumptions, member: &Member, holds: Holds) {
    let Root::Port(mut parent) = member.place.root else {
        return;
    };
    let pointer_bytes = sources.program.pointer_bytes as usize;
    let pointers = member
        .place
        .path
        .iter()
        .map(|offset| (*offset, pointer_bytes, Holds::Object));

    for (offset, bytes, holds) in
        pointers.chain([(member.place.offset, member.slot.kind.bytes(), holds)])
    {
        let within = Some((parent, offset as u64..offset as u64 + bytes as u64));
        parent = given
            .inputs
            .iter()
            .position(|known| known.within == within)
            .unwrap_or(given.inputs.len());
        match given.inputs.get_mut(parent) {
            Some(known) if known.holds == Holds::Number => known.holds = holds,
            Some(_) => {}
            None => given.inputs.push(Input {
                holds,
                optional: false,
                within,
            }),
        }
    }
}

fn add_values(sources: &Sources, given: &mut Assumptions, members: &[(Member, i64)]) {
    for (member, value) in members {
        match &member.slot.kind {
            Type::Pointer(_) if *value == 0 => {
                add_member(sources, given, member, Holds::Exactly(0))
            }
            kind @ Type::Integer(_) => add_member(sources, given, member, exactly(*value, kind)),
            _ => {}
        }
    }
}

/// In the log, what lies behind an inner plan that was made an input is behind the outer one, as it is without that.
fn analyse(sources: &Sources, candidate: &Candidate, given: &Assumptions) -> Effects {
    let outer = |mut input: usize| {
        while let Some((parent, _)) = given.inputs[input]
            .within
            .as_ref()
            .filter(|_| input >= candidate.ports.len())
        {
            input = *parent;
        }
        input
    };
    let mut effects = analysis::analyse(&sources.uses, candidate.callee.id, given);
    effects.log.rename(|area| {
        if let Area::Behind(input, via) = area {
            Area::Behind(outer(input), via)
        } else {
            area
        }
    });
    effects
}

/// What those calls can do.
pub(crate) fn pinned(sources: &Sources, candidate: &Candidate, pinned: &Pinned) -> Effects {
    let points = pinned
        .points
        .as_ref()
        .map(|points| *points.start() as i64..=*points.end() as i64);
    let mut given = Assumptions {
        points,
        values: pinned.globals.clone(),
        logs: true,
        ..candidate.assumptions.clone()
    };
    given.plans_are_sealed = pinned.is_sealed;

    for ((input, argument), port) in given
        .inputs
        .iter_mut()
        .zip(pinned.arguments)
        .zip(&candidate.ports)
    {
        match argument {
            _ if port.role != Role::Number || port.slot.kind.counts().is_some() => {}
            Argument::Integer(value) if !pinned.flags_vary => {
                input.holds = exactly(*value, &port.slot.kind)
            }
            Argument::Size(Dimension::Points, encoding, _) => input.holds = size(*encoding),
            _ => {}
        }
    }
    add_values(sources, &mut given, pinned.members);
    if let Some((member, encoding)) = pinned.length {
        add_member(sources, &mut given, member, size(*encoding));
    }
    analyse(sources, candidate, &given)
}

/// What any call of a candidate can do, also with null for any pointer, if its plan has these members. `None` if that
/// cannot be followed.
pub(crate) fn unpinned(
    sources: &Sources,
    candidate: &Candidate,
    members: &[(Member, i64)],
) -> Option<Effects> {
    let mut given = Assumptions {
        logs: true,
        ..candidate.assumptions.clone()
    };
    for (input, port) in given.inputs.iter_mut().zip(&candidate.ports) {
        input.optional = true;
        if port.role == Role::Null {
            input.holds = Holds::Object;
        }
    }
    add_values(sources, &mut given, members);

    let effects = analyse(sources, candidate, &given);
    effects.hazard.is_none().then_some(effects)
}

/// What any function can do when nothing is known of its arguments. `code` is what a plan may point to.
/// `None` if that cannot be followed.
pub(super) fn blind(
    sources: &Sources,
    id: FunctionId,
    code: &BTreeSet<FunctionId>,
) -> Option<Effects> {
    let mut given = Assumptions {
        code: code.clone(),
        logs: true,
        is_safe_or_nothing: true,
        ..Assumptions::default()
    };
    for slot in &sources.signatures.get(&id)?.parameters {
        given.inputs.push(match &slot.kind {
            Type::Pointer(_) => Input {
                optional: true,
                ..Holds::Object.into()
            },
            Type::Struct(record) => Holds::Struct(record.bytes).into(),
            _ => Holds::Number.into(),
        });
    }
    let effects = analysis::analyse(&sources.uses, id, &given);
    effects.hazard.is_none().then_some(effects)
}
