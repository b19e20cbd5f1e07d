//! Decides, without running anything, which functions are worth an experiment and safe to run.

mod plans;

pub(crate) use plans::PlanUse;

use crate::flow::{self, Effects, FunctionId, GlobalId, Input};
use crate::hint::Hint;
use crate::reason::Reason;
use crate::scan::{Signature, Type};
use crate::sources::Sources;
use crate::spec::Argument;

const MOST_PARAMETERS: usize = 12;
const MOST_ARRAYS: usize = 6;
/// A guard compares a table on every call, so a larger one would eat the gain.
const MOST_GUARDED_BYTES: u64 = 64 << 10;
const MOST_STATIC_BYTES: u64 = 64 << 20;

/// A function that may be run, and the values to try for each of its numeric parameters.
pub(crate) struct Callee<'s> {
    pub id: FunctionId,
    pub signature: &'s Signature,
    pub choices: Vec<Vec<Argument>>,
}

pub(crate) struct Candidate<'s> {
    pub callee: Callee<'s>,
    pub effects: Effects,
    pub plan: Option<PlanUse<'s>>,
    /// Globals that it only reads and that can change, with their sizes.
    pub guarded: Vec<(GlobalId, usize)>,
    /// Why it must be kept even if it is a DFT. That is only worth saying if it is one.
    pub doubt: Option<Reason>,
}

pub(crate) fn screen<'s>(sources: &Sources<'s>, id: FunctionId, hints: &[&Hint]) -> Result<Candidate<'s>, Reason> {
    let signature = sources.signatures[&id];
    let plan = plans::find(sources, signature, hints)?;
    let inputs = inputs(signature, plan.as_ref().map(|plan| plan.parameter))?;
    if sources.program.functions[id].replaceable {
        return Err(Reason::Replaceable);
    }
    let effects = flow::analyse(&sources.uses, id, &inputs);
    if let Some(reason) =
        effects.hazard.clone().or((!effects.mixes).then_some(Reason::NoMixing)).or(effects.objection.clone())
    {
        return Err(reason);
    }
    if let Some(freed) = effects.parameters.iter().position(|access| access.freed) {
        return Err(Reason::Frees(signature.parameters[freed].name.clone()));
    }
    let globals = &sources.program.globals;
    if effects.reads.union(&effects.writes).map(|id| globals[*id].bytes).sum::<u64>() > MOST_STATIC_BYTES {
        return Err(Reason::LargeGlobals);
    }
    let read_only: Vec<GlobalId> = effects.reads.difference(&effects.writes).copied().collect();
    // State could have been computed from a table before the table was put back as it was.
    let can_guard = |id: &GlobalId| {
        let global = &globals[*id];
        global.at_file_scope()
            && !global.has_pointers
            && global.bytes <= MOST_GUARDED_BYTES
            && effects.writes.is_empty()
    };
    let unguardable =
        read_only.iter().find(|id| !can_guard(id)).map(|id| Reason::Unguardable(globals[*id].c_name().into()));
    let guarded = read_only.into_iter().filter(can_guard).map(|id| (id, globals[id].bytes as usize)).collect();
    let writes_plan = plan.as_ref().is_some_and(|plan| effects.parameters[plan.parameter].written);
    let doubt = (effects.returns_shared.then_some(Reason::ReturnsShared).or(unguardable))
        .or(writes_plan.then(|| Reason::Plan("the transform itself writes to it".into())))
        .or(plan.as_ref().and_then(|plan| plan.doubt.clone()));
    let choices = inputs.iter().enumerate().map(|(index, input)| match input {
        Input::Samples => vec![Argument::Array],
        Input::Object => vec![Argument::Plan],
        _ => choices(sources, id, index, &[]),
    });
    Ok(Candidate { callee: Callee { id, signature, choices: choices.collect() }, effects, plan, guarded, doubt })
}

fn inputs(signature: &Signature, plan: Option<usize>) -> Result<Vec<Input>, Reason> {
    let refuse = |what: String| Err(Reason::Signature(what));
    let classify = |(index, slot): (usize, &crate::scan::Slot)| match &slot.kind {
        _ if plan == Some(index) => Ok(Input::Object),
        Type::Integer(_) | Type::Float(_) => Ok(Input::Number),
        kind if kind.element().is_some() => Ok(Input::Samples),
        _ => Err(Reason::Signature(format!(
            "`{}`, a `{}`, is no number, array of floats or plan",
            slot.name, slot.spelling
        ))),
    };
    if signature.parameters.iter().all(|slot| slot.kind.element().is_none()) {
        return refuse("it takes no array of floating-point numbers".into());
    }
    let inputs: Vec<Input> = signature.parameters.iter().enumerate().map(classify).collect::<Result<_, _>>()?;
    let arrays = inputs.iter().filter(|input| **input == Input::Samples).count();
    if signature.variadic || inputs.len() > MOST_PARAMETERS || arrays > MOST_ARRAYS {
        return refuse("it takes too many arguments".into());
    }
    match signature.result.kind {
        Type::Float(_) | Type::Other(_) => refuse(format!("it returns a `{}`", signature.result.spelling)),
        _ => Ok(inputs),
    }
}

/// The values that a flag is likely to take, the likeliest first.
fn choices(sources: &Sources, id: FunctionId, parameter: usize, also: &[i64]) -> Vec<Argument> {
    const MOST_CHOICES: usize = 8;
    let Type::Integer(integer) = &sources.signatures[&id].parameters[parameter].kind else {
        return [1.0, -1.0].into_iter().chain(also.iter().map(|value| *value as f64)).map(Argument::Float).collect();
    };
    let usual =
        if integer.named.is_empty() { vec![1, 0, -1] } else { integer.named.iter().map(|(value, _)| *value).collect() };
    let mut values = Vec::new();
    for value in usual.into_iter().chain(sources.uses.compared_with(id, parameter)).chain(also.iter().copied()) {
        if integer.holds(value) && !values.contains(&Argument::Integer(value)) && values.len() < MOST_CHOICES {
            values.push(Argument::Integer(value));
        }
    }
    values
}

/// Loading a library runs its constructors, so one that is not harmless rules out every experiment.
pub(crate) fn load_hazard(sources: &Sources) -> Option<Reason> {
    let is_harmful = |id: &&FunctionId| {
        let function = &sources.program.functions[**id];
        function.body.is_none() || flow::analyse(&sources.uses, **id, &[]).hazard.is_some()
    };
    sources.program.initialisers.iter().find(is_harmful).map(|id| Reason::RunsAtLoad(sources.name(*id).into()))
}

/// Whether a function takes and returns nothing, and does nothing but write to private globals: it
/// may clear a cache. Experiments still have to show that it changes no result.
pub(crate) fn is_resetter(sources: &Sources, id: FunctionId) -> bool {
    let is_plain = |signature: &&Signature| signature.parameters.is_empty() && signature.result.kind == Type::Void;
    sources.signatures.get(&id).is_some_and(is_plain) && {
        let effects = flow::analyse(&sources.uses, id, &[]);
        let private = effects.writes.iter().all(|global| sources.uses.accessors(*global).is_some());
        effects.hazard.is_none() && effects.objection.is_none() && !effects.prints && private
    }
}
