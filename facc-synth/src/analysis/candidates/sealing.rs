//! Whether a plan's tables may go uncompared. They may if it is opaque, if only its constructors store to it, and if
//! the guard can read back all that those were told.

use super::ports::record_of;
use super::{Candidate, analyses, opacity};
use crate::analysis;
use crate::analysis::Stored;
use crate::analysis::sources::Sources;
use crate::ir::{
    Conversion, FunctionId, Instruction, Kind, MemberId, Operand, Pointee, Record, Signature,
};
use crate::spec::{Argument, Root};
use facc_core::hint::Hint;
use std::collections::BTreeSet;

/// An opaque plan, which its constructors make from their arguments alone.
#[derive(Clone)]
pub(crate) struct Sealed<'s> {
    pub record: &'s Record,
    /// Whether callers have it as `void *`.
    is_untyped: bool,
    /// The hint that says that it is opaque, if there is one.
    pub hint: Option<Hint>,
}

impl Sealed<'_> {
    /// Whether a pointer to this may be a plan.
    fn fits(&self, pointee: &Pointee) -> bool {
        pointee.record.as_ref() == Some(&self.record.name) || self.is_untyped && pointee.void
    }
}

pub(super) fn sealed<'s>(
    sources: &Sources<'s>,
    candidate: &Candidate,
    hints: &[&Hint],
) -> Option<Sealed<'s>> {
    let [Root::Port(port)] = candidate.roots[..] else {
        return None;
    };
    let record = record_of(sources, candidate.callee.id, &candidate.ports, port)?;
    let holds_buffers = candidate
        .ports
        .iter()
        .any(|other| other.within.is_some_and(|(parent, _)| parent == port));
    let is_pure = candidate.setups.iter().all(|setup| setup.pure);
    if holds_buffers || !is_pure || !opacity::is_opaque(sources, candidate, port, record, hints) {
        return None;
    }

    let hint = Some(opacity::hint(candidate, port)).filter(|hint| hints.contains(&hint));
    let is_untyped = candidate.ports[port]
        .slot
        .kind
        .pointee()
        .is_some_and(|pointee| pointee.void);
    Some(Sealed {
        record,
        is_untyped,
        hint,
    })
    .filter(|sealed| !has_other_source(sources, candidate, sealed))
}

/// Whether a plan may come from elsewhere than the constructors: from static data, or from a function that the
/// experiments cannot call, such as one that reads it from a file.
fn has_other_source(sources: &Sources, candidate: &Candidate, sealed: &Sealed) -> bool {
    let record = sealed.record;
    let is_static_plan = sources.program.globals.iter().any(|global| {
        global.bytes >= record.bytes as u64
            && global
                .records
                .iter()
                .any(|name| name.is_empty() || *name == record.name)
    });

    let fits = |pointee: &Pointee| sealed.fits(pointee);
    let constructors = constructors(candidate);
    let gives_other_plan = |(id, signature): (&FunctionId, &&Signature)| {
        let result = signature
            .result
            .kind
            .pointee()
            .is_some_and(fits)
            .then_some(None);
        let is_outlet = |index: &usize| {
            signature.parameters[*index]
                .kind
                .pointee()
                .and_then(|it| it.inner.as_deref())
                .is_some_and(fits)
        };
        let mut ways = result
            .into_iter()
            .chain((0..signature.parameters.len()).filter(is_outlet).map(Some));
        sources.uses.is_entry(*id)
            && ways.any(|way| analysis::hands_other_memory(&sources.uses, *id, way, &constructors))
    };
    is_static_plan || sources.signatures.iter().any(gives_other_plan)
}

/// The makers that give the plan, and not those that fill one that they are given.
pub(super) fn constructors(candidate: &Candidate) -> Vec<FunctionId> {
    let fills = |(_, argument): &(usize, Argument)| matches!(argument, Argument::Space(_));
    let setups = candidate
        .setups
        .iter()
        .filter(|setup| !setup.handed.iter().any(fills));
    setups
        .flat_map(|setup| &setup.constructors)
        .map(|constructor| constructor.id)
        .collect()
}

/// The parameters through which a function is given the record: as such, or also as the struct that it starts with.
pub(super) fn takers(sources: &Sources, id: FunctionId, names: &[&str]) -> Vec<usize> {
    let takes = |index: &usize| {
        sources
            .record_of(id, *index)
            .is_some_and(|record| names.contains(&&*record.name))
    };
    (0..sources.signatures[&id].parameters.len())
        .filter(takes)
        .collect()
}

/// Whether a transform stores nothing but samples in the plan.
fn leaves_only_samples(
    sources: &Sources,
    candidate: &Candidate,
    id: FunctionId,
    names: &[&str],
) -> bool {
    let plans = takers(sources, id, names);
    let parameters = &sources.signatures[&id].parameters;
    let mut given = analysis::Assumptions {
        logs: true,
        integers: candidate.assumptions.integers,
        ..Default::default()
    };
    given.sample_bytes = candidate.assumptions.sample_bytes;
    for (index, slot) in parameters.iter().enumerate() {
        let holds = match slot.kind.pointee() {
            Some(_) if plans.contains(&index) => analysis::Holds::Object,
            Some(_) => analysis::Holds::Samples,
            None => analysis::Holds::Number,
        };
        given.inputs.push(analysis::Input {
            optional: true,
            ..holds.into()
        });
    }
    let effects = analysis::analyse(&sources.uses, id, &given);
    let is_in_plan =
        |area: analysis::Area| area.input().is_some_and(|input| plans.contains(&input));
    !plans.is_empty()
        && effects.hazard.is_none()
        && effects.log.escapes.is_empty()
        && effects.log.stores_only_scratch(is_in_plan)
}

/// Whether an instruction may give a plan in another way than as a parameter: from a member that can hold one, from a
/// variable list of arguments, or from an integer that was passed.
fn may_give_plan(
    sources: &Sources,
    sealed: &Sealed,
    id: FunctionId,
    instruction: &Instruction,
) -> bool {
    let holds_plan = |member: MemberId| {
        let (name, offset) = &sources.program.members[member];
        let slots = sources
            .record(id, name)
            .into_iter()
            .flat_map(|record| &record.members);
        let mut pointees = slots
            .filter(|(at, _)| *at as u64 == *offset)
            .filter_map(|(_, slot)| slot.kind.pointee());
        pointees.any(|pointee| sealed.fits(pointee))
    };
    let parameters = sources.program.functions[id]
        .body
        .as_ref()
        .map_or(0, |body| body.parameters);

    match (&instruction.kind, instruction.operands.first()) {
        (Kind::Load(load), _) if load.pointer => {
            let is_variadic = sources
                .signatures
                .get(&id)
                .is_some_and(|signature| signature.variadic);
            load.member.is_some_and(holds_plan) || is_variadic && sealed.is_untyped
        }
        (
            Kind::Convert {
                conversion: Conversion::IntegerToPointer,
                ..
            },
            Some(Operand::Register(from)),
        ) => *from < parameters,
        _ => false,
    }
}

/// The entry points that may store to a plan or let a pointer into it go, but for its constructors, and for the
/// scratch of `transforms`. It makes no difference whether one also frees the plan, or returns it.
pub(crate) fn writers(
    sources: &Sources,
    candidate: &Candidate,
    sealed: &Sealed,
    transforms: &[FunctionId],
) -> Vec<FunctionId> {
    let (uses, names) = (
        &sources.uses,
        sources.program.with_bases(&sealed.record.name),
    );
    let mut found: BTreeSet<FunctionId> = names
        .iter()
        .flat_map(|name| uses.record_writers(name))
        .collect();
    let constructors = constructors(candidate);

    // A plan can also be written without naming a member, and through a cast.
    let mut blind_writers = BTreeSet::new();
    for (&id, signature) in &sources.signatures {
        for (index, slot) in signature.parameters.iter().enumerate() {
            let is_typed = sources
                .record_of(id, index)
                .is_some_and(|record| names.contains(&&*record.name));
            let is_untyped =
                signature.public && slot.kind.pointee().is_some_and(|pointee| pointee.void);
            if !(is_typed || is_untyped) || !uses.writes_through(id, index) {
                continue;
            }
            if is_typed {
                found.insert(id);
            } else if !transforms.contains(&id) && !analysis::fate(uses, id, index).only_places {
                blind_writers.insert(id);
            }
        }
    }

    found.extend(
        uses.writers_through(|id, instruction| may_give_plan(sources, sealed, id, instruction)),
    );

    let mut entries = uses.entries(found, &[&constructors[..], transforms].concat());
    entries.extend(blind_writers);
    let is_known = |id: &FunctionId| {
        if constructors.contains(id) {
            // One that is given a plan may change that.
            takers(sources, *id, &names)
                .into_iter()
                .all(|index| analysis::fate(uses, *id, index).only_places)
        } else {
            transforms.contains(id) && leaves_only_samples(sources, candidate, *id, &names)
        }
    };
    entries.into_iter().filter(|id| !is_known(id)).collect()
}

/// Whether one of those surely is a setter, which proves the hint `opaque` untrue.
pub(crate) fn is_setter(
    sources: &Sources,
    candidate: &Candidate,
    sealed: &Sealed,
    id: FunctionId,
) -> bool {
    let Some(effects) = analyses::blind(sources, id, &candidate.assumptions.code) else {
        return false;
    };
    let is_set = |input: usize| {
        let is_filled = |(_, cell, stored): (_, analysis::Cell, Stored)| {
            cell.area.input() == Some(input) && stored != Stored::Samples
        };
        !effects.inputs[input].freed && effects.log.stores().any(is_filled)
    };
    takers(sources, id, &[&sealed.record.name])
        .into_iter()
        .any(is_set)
}
