//! Analyses beyond a candidate's own: of the calls that were verified, of any call of it, and of any other function.
//!
//! All of them keep a log of what is done to lasting memory, which `state`, `sealing` and `privacy` read.

use super::Candidate;
use crate::analysis::sources::Sources;
use crate::analysis::{
    self, Area, Assumptions, Effects, Holds, Input, Known, Log, Settings, SiteId, Stored, Watch,
};
use crate::ir::{FunctionId, GlobalId, MemberId, Type};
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
    /// Members of the plan, with their values.
    pub members: &'a [(Member, i64)],
    /// The member of the plan that tells the size.
    pub length: Option<&'a (Member, Encoding)>,
    pub is_sealed: bool,
    pub globals: BTreeMap<GlobalId, i64>,
    /// The sizes of the calls.
    pub points: Option<RangeInclusive<usize>>,
    /// Set if their arrays lie apart, but for these pairs of ports.
    pub may_coincide: Option<Vec<(usize, usize)>>,
}

/// What the calls that the guard pins so can do.
pub(crate) fn pinned(sources: &Sources, candidate: &Candidate, pinned: &Pinned) -> Effects {
    let points = pinned.points.as_ref();
    let mut given = Assumptions {
        points: points.map(|points| *points.start() as i64..=*points.end() as i64),
        values: pinned.globals.clone(),
        plans_are_sealed: pinned.is_sealed,
        may_coincide: pinned.may_coincide.clone(),
        logs: true,
        caches: caches(candidate),
        ..candidate.assumptions.clone()
    };

    let arguments = candidate.ports.iter().zip(pinned.arguments);
    for (input, (port, argument)) in given.inputs.iter_mut().zip(arguments) {
        // The length of a vector lies in memory as a pointer.
        if port.role != Role::Number || port.slot.kind.counts().is_some() {
            continue;
        }
        match argument {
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
    let mut given = any_call(candidate);
    add_values(sources, &mut given, members);

    let effects = analyse(sources, candidate, &given);
    effects.hazard.is_none().then_some(effects)
}

fn any_call(candidate: &Candidate) -> Assumptions {
    let mut given = Assumptions {
        logs: true,
        caches: caches(candidate),
        ..candidate.assumptions.clone()
    };
    for (input, port) in given.inputs.iter_mut().zip(&candidate.ports) {
        input.optional = true;
        if port.role == Role::Null {
            input.holds = Holds::Object;
        }
    }
    given
}

/// The settings of a candidate.
pub(crate) struct Varied<'a> {
    pub ports: &'a BTreeSet<usize>,
    pub members: &'a [Member],
    /// Further members, wherever in the plans they lie.
    pub set_members: BTreeSet<MemberId>,
    pub globals: &'a BTreeSet<GlobalId>,
    /// As in `Settings`.
    pub tried_tests: BTreeSet<SiteId>,
}

/// What the settings can steer in any call. `None` if that cannot be followed.
pub(crate) fn with_any_settings(
    sources: &Sources,
    candidate: &Candidate,
    varied: &Varied,
) -> Option<Log> {
    let mut given = any_call(candidate);
    let mut settings = Settings {
        inputs: varied.ports.clone(),
        members: varied.set_members.clone(),
        globals: varied.globals.clone(),
        tried_tests: varied.tried_tests.clone(),
    };
    for member in varied.members {
        let input = add_member(sources, &mut given, member, Holds::Number);
        settings.inputs.extend(input);
    }
    given.caches.get_or_insert_default();
    given.settings = Some(settings);

    let effects = analyse(sources, candidate, &given);
    (!effects.unfinished).then_some(effects.log)
}

/// What the calls at any size do whose flags, members and globals have these values.
pub(crate) fn with_settings(
    sources: &Sources,
    candidate: &Candidate,
    arguments: &[Argument],
    members: &[(Member, i64)],
    globals: &BTreeMap<GlobalId, i64>,
) -> Log {
    let mut given = any_call(candidate);
    for (index, (port, argument)) in candidate.ports.iter().zip(arguments).enumerate() {
        if let (Role::Number, Argument::Integer(value)) = (&port.role, argument) {
            given.inputs[index].holds = exactly(*value, &port.slot.kind);
        } else if port.role == Role::Null {
            given.inputs[index].holds = Holds::Exactly(0);
        }
    }
    add_values(sources, &mut given, members);
    given.values = globals.clone();
    given.settings = Some(Settings::default());
    analyse(sources, candidate, &given).log
}

/// Whether the float in this port only goes into sums and products, and is not remembered. All that the function
/// computes is then a polynomial in it, which experiments with a few values can identify.
pub(crate) fn may_be_gain(sources: &Sources, candidate: &Candidate, port: usize) -> bool {
    let mut given = Assumptions {
        logs: true,
        ..candidate.assumptions.clone()
    };
    let plain = analyse(sources, candidate, &given);
    given.inputs[port].holds = Holds::Gain;
    let followed = analyse(sources, candidate, &given);

    followed.hazard.is_none()
        && followed.objection.is_none()
        && !followed.inputs[port].stored
        && count_sample_stores(&followed) == count_sample_stores(&plain)
}

/// At how many places samples are left in a plan or a global.
fn count_sample_stores(effects: &Effects) -> usize {
    let stores = effects.log.stores();
    stores.filter(|(.., it)| *it == Stored::Samples).count()
}

/// What any function can do when nothing is known of its arguments. `code` is what a plan may point to.
/// `None` if that cannot be followed.
pub(super) fn blind(
    sources: &Sources,
    id: FunctionId,
    code: &BTreeSet<FunctionId>,
    watch: Option<Watch>,
) -> Option<Effects> {
    let mut given = Assumptions {
        watch,
        code: code.clone(),
        logs: true,
        is_safe_or_nothing: true,
        ..Assumptions::default()
    };
    let object = Input {
        optional: true,
        ..Holds::Object.into()
    };
    match sources.signatures.get(&id) {
        Some(signature) => {
            for slot in &signature.parameters {
                given.inputs.push(match &slot.kind {
                    // What is copied between a plan and an array of floats is no pointer.
                    Type::Pointer(to)
                        if given.watch.is_some()
                            && to.floats().is_some()
                            && to.record.is_none() =>
                    {
                        Input {
                            optional: true,
                            ..Holds::Samples.into()
                        }
                    }
                    Type::Pointer(_) => object.clone(),
                    Type::Struct(record) => Holds::Struct(record.bytes).into(),
                    _ => Holds::Number.into(),
                });
            }
        }
        // A destructor has no signature, and nor has a function that C cannot call. Any argument may be a pointer.
        None => {
            let function = &sources.program.functions[id];
            let body = function.body.as_ref().filter(|_| !function.replaceable)?;
            given.inputs = vec![object; body.parameters];
        }
    }

    let effects = analysis::analyse(&sources.uses, id, &given);
    effects.hazard.is_none().then_some(effects)
}

/// `None` if the function uses no global that another call could have written.
fn caches(candidate: &Candidate) -> Option<BTreeSet<GlobalId>> {
    let written: BTreeSet<GlobalId> = candidate.private_writes().collect();
    if written.is_empty() && candidate.guarded.is_empty() {
        return None;
    }
    Some(written)
}

fn size(encoding: Encoding) -> Holds {
    Holds::Size(match encoding {
        Encoding::Points => Known::Linear { times: 1, plus: 0 },
        Encoding::Reals => Known::Linear { times: 2, plus: 0 },
        Encoding::Odd => Known::Linear { times: 2, plus: 1 },
        Encoding::Plus(plus) => Known::Linear { times: 1, plus },
        Encoding::Log2 => Known::Log2 { plus: 0 },
        Encoding::Log2Reals => Known::Log2 { plus: 1 },
        // That is all that is known of `n / 2` where the code computes it.
        Encoding::Half => Known::Anything,
    })
}

/// The analysis extends every integer by its sign, so an unsigned value must be extended in the same way.
fn exactly(value: i64, kind: &Type) -> Holds {
    let spare_bits = 64 - 8 * kind.bytes().clamp(1, 8);
    Holds::Exactly(value << spare_bits >> spare_bits)
}

/// Adds the members that the analysis can make use of: integers and null pointers.
fn add_values(sources: &Sources, given: &mut Assumptions, members: &[(Member, i64)]) {
    for (member, value) in members {
        let holds = match &member.slot.kind {
            Type::Pointer(_) if *value == 0 => Holds::Exactly(0),
            kind @ Type::Integer(_) => exactly(*value, kind),
            _ => continue,
        };
        add_member(sources, given, member, holds);
    }
}

/// Adds a member of a plan to the inputs, with the pointers that lead to it. Gives its index, unless a global holds it.
fn add_member(
    sources: &Sources,
    given: &mut Assumptions,
    member: &Member,
    holds: Holds,
) -> Option<usize> {
    let Root::Port(mut parent) = member.place.root else {
        return None;
    };
    let pointer_bytes = sources.program.pointer_bytes as usize;
    for &offset in &member.place.path {
        parent = add_input(given, parent, offset, pointer_bytes, Holds::Object);
    }
    let bytes = member.slot.kind.bytes();
    Some(add_input(given, parent, member.place.offset, bytes, holds))
}

/// Gives the index of the input for these bytes of `parent`. One that is there already changes only if it is any number.
fn add_input(
    given: &mut Assumptions,
    parent: usize,
    offset: i64,
    bytes: usize,
    holds: Holds,
) -> usize {
    let inputs = &mut given.inputs;
    let within = Some((parent, offset as u64..offset as u64 + bytes as u64));
    if let Some(index) = inputs.iter().position(|known| known.within == within) {
        if inputs[index].holds == Holds::Number {
            inputs[index].holds = holds;
        }
        return index;
    }

    inputs.push(Input {
        holds,
        optional: false,
        within,
    });
    inputs.len() - 1
}

/// Analyses a candidate with more inputs than it has ports.
///
/// In the log, what lies behind an added input is put down to the port that leads to it. That is how the logs without
/// the added input have it, so they can be compared.
fn analyse(sources: &Sources, candidate: &Candidate, given: &Assumptions) -> Effects {
    let mut effects = analysis::analyse(&sources.uses, candidate.callee.id, given);
    effects.log.rename(|area| {
        let Area::Behind(mut input, via) = area else {
            return area;
        };
        while input >= candidate.ports.len()
            && let Some((parent, _)) = given.inputs[input].within
        {
            input = parent;
        }
        Area::Behind(input, via)
    });
    effects
}
