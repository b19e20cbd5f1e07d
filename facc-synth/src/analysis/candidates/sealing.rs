//! Whether a plan is *sealed*, so that the guard need not compare its tables.
//!
//! It is if it is opaque, if only its constructors make it and store to it, and if the guard can read back all that
//! those were told. Two plans that look the same to the guard then have the same tables. This module checks the first
//! two conditions; inference checks the last.

use super::{Candidate, analyses, is_void_pointer, opacity};
use crate::analysis::sources::Sources;
use crate::analysis::{self, Assumptions, Holds, Input, Stored};
use crate::ir::{Conversion, FunctionId, Instruction, Kind, MemberId, Operand, Pointee, Record};
use crate::spec::Root;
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
        pointee.record.as_ref() == Some(&self.record.name) || (self.is_untyped && pointee.void)
    }
}

/// The candidate's plan, if it can be sealed as far as its making goes. `writers` looks at what else stores to it.
pub(super) fn sealed<'s>(
    sources: &Sources<'s>,
    candidate: &Candidate,
    hints: &[&Hint],
) -> Option<Sealed<'s>> {
    // Beside a second table or a global, the plan alone does not determine the result.
    let [Root::Port(port)] = candidate.roots[..] else {
        return None;
    };
    let record = candidate.record(sources, port)?;

    // Callers write their samples into a plan that holds the buffers.
    if candidate.ports.iter().any(|it| it.parent() == Some(port)) {
        return None;
    }
    // A table that depends on a global could differ between two plans that were made from the same arguments.
    if !candidate.setups.iter().all(|setup| setup.pure) {
        return None;
    }
    if !opacity::is_opaque(sources, candidate, port, record, hints) {
        return None;
    }

    let hint = opacity::hint(candidate, port);
    let sealed = Sealed {
        record,
        is_untyped: is_void_pointer(&candidate.ports[port].slot.kind),
        hint: hints.contains(&&hint).then_some(hint),
    };
    // No experiment has seen a plan that comes from elsewhere than the constructors.
    if may_be_static(sources, record) || has_other_supplier(sources, candidate, &sealed) {
        return None;
    }
    Some(sealed)
}

/// Whether a global may hold such a plan. A struct without a name in the IR could be any.
fn may_be_static(sources: &Sources, record: &Record) -> bool {
    sources.program.globals.iter().any(|global| {
        let mut names = global.records.iter();
        global.bytes >= record.bytes as u64
            && names.any(|name| name.is_empty() || *name == record.name)
    })
}

/// Whether an entry point may hand out a plan that no constructor made, such as one that it reads from a file.
fn has_other_supplier(sources: &Sources, candidate: &Candidate, sealed: &Sealed) -> bool {
    let uses = &sources.uses;
    let constructors = constructors(candidate);
    for (&id, signature) in &sources.signatures {
        if !uses.is_entry(id) {
            continue;
        }

        if let Some(result) = signature.result.kind.pointee()
            && sealed.fits(result)
            && analysis::hands_other_memory(uses, id, None, &constructors)
        {
            return true;
        }
        for (index, slot) in signature.parameters.iter().enumerate() {
            if let Some(outlet) = slot.kind.pointee()
                && let Some(inner) = &outlet.inner
                && sealed.fits(inner)
                && analysis::hands_other_memory(uses, id, Some(index), &constructors)
            {
                return true;
            }
        }
    }
    false
}

/// The constructors that hand out the plan. One that fills a plan that it is given could be called again, as a setter.
pub(crate) fn constructors(candidate: &Candidate) -> Vec<FunctionId> {
    let mut found = Vec::new();
    for setup in &candidate.setups {
        if setup.fills() == 0 {
            let makers = setup.constructors.iter().filter(|it| !setup.is_sizer(it));
            found.extend(makers.map(|callee| callee.id));
        }
    }
    found
}

/// The parameters through which a function is given one of the structs of these names.
pub(super) fn plan_parameters(sources: &Sources, id: FunctionId, names: &[&str]) -> Vec<usize> {
    let mut found = Vec::new();
    for index in 0..sources.signatures[&id].parameters.len() {
        if let Some(record) = sources.record_of(id, index)
            && names.contains(&&*record.name)
        {
            found.push(index);
        }
    }
    found
}

/// Whether a function uses a parameter only as the memory in which it places a new plan.
pub(super) fn only_places(sources: &Sources, id: FunctionId, parameter: usize) -> bool {
    analysis::fate(&sources.uses, id, parameter).only_places
}

/// The entry points that may store to a plan or let a pointer into it go, but for its constructors, and for the
/// scratch of `transforms`. It makes no difference whether one also frees the plan, or returns it.
pub(crate) fn writers(
    sources: &Sources,
    candidate: &Candidate,
    sealed: &Sealed,
    transforms: &[FunctionId],
) -> Vec<FunctionId> {
    let uses = &sources.uses;
    // A pointer to the plan is also one to the struct that it starts with.
    let names = sources.program.with_bases(&sealed.record.name);

    // A function may write a member by its name, write through a parameter as `memset` does, or find a plan elsewhere.
    let mut direct = BTreeSet::new();
    for name in &names {
        direct.extend(uses.record_writers(name));
    }
    for &id in sources.signatures.keys() {
        let plans = plan_parameters(sources, id, &names);
        if plans.iter().any(|index| uses.writes_through(id, *index)) {
            direct.insert(id);
        }
    }
    direct.extend(
        uses.writers_through(|id, instruction| may_give_plan(sources, sealed, id, instruction)),
    );

    let constructors = constructors(candidate);
    let mut entries = uses.entries(direct, &[&constructors, transforms].concat());
    for &id in sources.signatures.keys() {
        if !transforms.contains(&id) && may_write_through_cast(sources, id, &names) {
            entries.insert(id);
        }
    }

    let mut writers = Vec::new();
    for id in entries {
        let is_harmless = if constructors.contains(&id) {
            // A constructor that is given a plan may change that one.
            let plans = plan_parameters(sources, id, &names);
            plans.iter().all(|index| only_places(sources, id, *index))
        } else {
            transforms.contains(&id) && leaves_only_samples(sources, candidate, id, &names)
        };
        if !is_harmless {
            writers.push(id);
        }
    }
    writers
}

/// Whether a public function writes through a `void *` that it does not take for the plan's struct. A caller could
/// pass a plan there all the same.
fn may_write_through_cast(sources: &Sources, id: FunctionId, names: &[&str]) -> bool {
    let signature = sources.signatures[&id];
    if !signature.public {
        return false;
    }

    let plans = plan_parameters(sources, id, names);
    for (index, slot) in signature.parameters.iter().enumerate() {
        if is_void_pointer(&slot.kind)
            && !plans.contains(&index)
            && sources.uses.writes_through(id, index)
            && !only_places(sources, id, index)
        {
            return true;
        }
    }
    false
}

/// Whether a transform stores nothing but samples in the plan, so that its tables stay as they were made.
pub(super) fn leaves_only_samples(
    sources: &Sources,
    candidate: &Candidate,
    id: FunctionId,
    names: &[&str],
) -> bool {
    // If it comes by the plan in another way, its stores cannot be told from others.
    let plans = plan_parameters(sources, id, names);
    if plans.is_empty() {
        return false;
    }

    let mut given = Assumptions {
        logs: true,
        integers: candidate.assumptions.integers,
        sample_bytes: candidate.assumptions.sample_bytes,
        ..Assumptions::default()
    };
    for (index, slot) in sources.signatures[&id].parameters.iter().enumerate() {
        let holds = match slot.kind.pointee() {
            Some(_) if plans.contains(&index) => Holds::Object,
            Some(_) => Holds::Samples,
            None => Holds::Number,
        };
        given.inputs.push(Input {
            optional: true,
            ..holds.into()
        });
    }

    let effects = analysis::analyse(&sources.uses, id, &given);
    let log = &effects.log;
    effects.hazard.is_none()
        && log.escapes.is_empty()
        && log.stores_only_scratch(|area| matches!(area.input(), Some(it) if plans.contains(&it)))
}

/// Whether an instruction may give a plan in another way than as a parameter: from a member that can hold one, from a
/// variable list of arguments, or from an integer that was passed.
fn may_give_plan(
    sources: &Sources,
    sealed: &Sealed,
    id: FunctionId,
    instruction: &Instruction,
) -> bool {
    match &instruction.kind {
        Kind::Load(load) if load.pointer => {
            let is_variadic = sources.signatures.get(&id).is_some_and(|it| it.variadic);
            (is_variadic && sealed.is_untyped)
                || matches!(load.member, Some(it) if can_hold_plan(sources, sealed, id, it))
        }
        Kind::Convert {
            conversion: Conversion::IntegerToPointer,
            ..
        } => {
            // A function's first registers are its parameters.
            let body = sources.program.functions[id].body.as_ref();
            let parameters = body.map_or(0, |body| body.parameters);
            matches!(instruction.operands[..], [Operand::Register(from), ..] if from < parameters)
        }
        _ => false,
    }
}

fn can_hold_plan(sources: &Sources, sealed: &Sealed, id: FunctionId, member: MemberId) -> bool {
    let (name, offset) = &sources.program.members[member];
    let Some(holder) = sources.record(id, name) else {
        return false;
    };

    // In a union, several members have the same offset.
    for (at, slot) in &holder.members {
        if *at as u64 == *offset && slot.kind.pointee().is_some_and(|it| sealed.fits(it)) {
            return true;
        }
    }
    false
}

/// Whether one of the `writers` surely is a setter, which proves the hint `opaque` untrue.
pub(crate) fn is_setter(
    sources: &Sources,
    candidate: &Candidate,
    sealed: &Sealed,
    id: FunctionId,
) -> bool {
    let Some(effects) = analyses::blind(sources, id, &candidate.assumptions.code, None) else {
        return false;
    };

    // A destructor may clear a plan before it frees it, and a transform may leave samples there.
    let mut plans = plan_parameters(sources, id, &[&sealed.record.name]);
    plans.retain(|plan| !effects.inputs[*plan].freed);
    effects.log.stores().any(|(_, cell, stored)| {
        stored != Stored::Samples && matches!(cell.area.input(), Some(it) if plans.contains(&it))
    })
}
