//! Plan objects: which parameter is one, what makes it, and whether anything else can change it.

use super::{Callee, choices};
use crate::flow::{self, FunctionId, Input};
use crate::hint::{Claim, Hint};
use crate::reason::Reason;
use crate::scan::{Record, Signature, Slot, Type};
use crate::sources::Sources;
use crate::spec::Argument;
use std::path::Path;

pub(crate) struct PlanUse<'s> {
    pub parameter: usize,
    pub record: &'s Record,
    pub constructors: Vec<Callee<'s>>,
    pub doubt: Option<Reason>,
}

pub(super) fn find<'s>(
    sources: &Sources<'s>,
    signature: &Signature,
    hints: &[&Hint],
) -> Result<Option<PlanUse<'s>>, Reason> {
    let found = signature.parameters.iter().enumerate().find_map(|(parameter, slot)| {
        let name = slot.kind.record()?;
        let is_data = |other: &Slot| other.kind.element().is_some() && other.kind.record() != Some(name);
        let record = sources.units.iter().flat_map(|unit| &unit.records).find(|record| record.name == name)?;
        let holds_size = record.members.iter().any(|(_, member)| matches!(member.kind, Type::Integer(_)));
        if !holds_size || !signature.parameters.iter().any(is_data) {
            return None;
        }
        let constructors: Vec<_> = sources.signatures.keys().filter_map(|id| constructor(sources, *id, name)).collect();
        (!constructors.is_empty()).then_some(PlanUse { parameter, record, constructors, doubt: None })
    });
    let subject = found.as_ref().map(|plan| signature.parameters[plan.parameter].name.as_str());
    let mut claims = hints.iter().filter(|hint| hint.claim == Claim::Opaque);
    if let Some(hint) = claims.clone().find(|hint| Some(hint.subject.as_str()) != subject) {
        return Err(Reason::Contradicts(
            (*hint).clone(),
            "names no plan that a constructor in the sources makes".into(),
        ));
    }
    let (Some(mut plan), Some(subject)) = (found, subject) else { return Ok(None) };
    plan.doubt = match (stranger(sources, &plan), claims.next()) {
        (Some(name), Some(hint)) => {
            return Err(Reason::Contradicts((*hint).clone(), format!("is untrue: `{name}` writes to it")));
        }
        (Some(name), None) => Some(Reason::Plan(format!("`{name}` writes to it"))),
        (None, None) if is_open(sources, signature, plan.record) => {
            Some(Reason::OpenPlan(Hint::new(&signature.name, Claim::Opaque, subject)))
        }
        (None, _) => None,
    };
    Ok(Some(plan))
}

/// A public function that makes the record from numbers alone. Its optional pointers are passed as null.
fn constructor<'s>(sources: &Sources<'s>, id: FunctionId, record: &str) -> Option<Callee<'s>> {
    let signature = sources.signatures[&id];
    if signature.result.kind.record() != Some(record)
        || !signature.public
        || signature.variadic
        || signature.parameters.len() > 8
    {
        return None;
    }
    let classify = |slot: &Slot| match &slot.kind {
        Type::Integer(_) | Type::Float(_) => Some(Input::Number),
        Type::Pointer(pointee) if pointee.raw => Some(Input::Null),
        _ => None,
    };
    let inputs: Vec<Input> = signature.parameters.iter().map(classify).collect::<Option<_>>()?;
    let effects = flow::analyse(&sources.uses, id, &inputs);
    let is_pure = effects.hazard.is_none() && effects.reads.is_empty() && effects.writes.is_empty();
    // A flag that is baked into a table and stored as true or false shows itself at the value 2.
    let choices = inputs.iter().enumerate().map(|(index, input)| match input {
        Input::Null => vec![Argument::Null],
        _ => choices(sources, id, index, &[2]),
    });
    (is_pure && !sources.program.functions[id].replaceable).then(|| Callee {
        id,
        signature,
        choices: choices.collect(),
    })
}

/// An entry point that writes to the record, and neither makes nor frees it.
fn stranger<'s>(sources: &Sources<'s>, plan: &PlanUse) -> Option<&'s str> {
    let frees = |id: FunctionId| {
        let parameters = sources.signatures.get(&id).map_or(&[][..], |signature| &signature.parameters);
        matches!(parameters, [only] if only.kind.record() == Some(&plan.record.name)) && {
            let effects = flow::analyse(&sources.uses, id, &[Input::Object]);
            effects.parameters[0].freed
        }
    };
    let makers: Vec<FunctionId> = plan.constructors.iter().map(|constructor| constructor.id).collect();
    // A whole plan can be overwritten without naming a member.
    let overwrites = |(id, signature): &(&FunctionId, &&Signature)| {
        let mut slots = signature.parameters.iter().enumerate();
        slots.any(|(index, slot)| {
            slot.kind.record() == Some(&plan.record.name) && sources.uses.writes_through(**id, index)
        })
    };
    let whole = sources.signatures.iter().filter(overwrites).map(|(id, _)| *id);
    let writers =
        sources.uses.record_writers(&plan.record.name).into_iter().chain(whole).filter(|id| !frees(*id)).collect();
    sources.uses.entries(writers, &makers).into_iter().find(|id| !makers.contains(id)).map(|id| sources.name(id))
}

/// Whether a program that includes the function's header sees the members of the record.
fn is_open(sources: &Sources, signature: &Signature, record: &Record) -> bool {
    let same = |a: &str, b: &str| a == b || Path::new(a).canonicalize().ok() == Path::new(b).canonicalize().ok();
    let is_source = |file: &str| file.ends_with(".c");
    let declared = sources.units.iter().flat_map(|unit| &unit.prototypes).filter(|(name, _)| *name == signature.name);
    let files = declared.map(|(_, file)| file.as_str()).chain([signature.file.as_str()]);
    let mut visible: Vec<&str> = files.filter(|file| !is_source(file)).collect();
    let mut next = 0;
    while let Some(&file) = visible.get(next) {
        for inclusion in
            sources.units.iter().flat_map(|unit| &unit.inclusions).filter(|inclusion| inclusion.from == file)
        {
            if !visible.contains(&inclusion.included.as_str()) {
                visible.push(&inclusion.included);
            }
        }
        next += 1;
    }
    !is_source(&record.file) && visible.iter().any(|file| same(file, &record.file))
}
