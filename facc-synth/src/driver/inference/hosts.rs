//! Checks what the experiments find in a region against its host, the function around it.
//!
//! The experiments run an outlined copy of the region. They cannot see whether the rest of the host reads an
//! array that the adapter leaves unwritten, or whether the copy is the same code at all. A whole function
//! passes every check here.

use crate::analysis::candidates::{self, Candidate};
use crate::analysis::sources::Sources;
use crate::analysis::{self, Confirmed, Leftover, Objection, Owner, PlanScratch};
use crate::driver::Context;
use crate::frontend::c::region;
use crate::ir::{FunctionId, Region};
use crate::spec::{Interface, Role, Spec};
use facc_core::hint::{Claim, Hint};
use facc_core::reason::{Location, Reason};
use std::cell::OnceCell;

pub(super) struct Host<'c> {
    context: &'c Context<'c>,
    /// The region, or the whole function.
    id: FunctionId,
    /// This takes several runs of the compilers, so it waits until the region has turned out to be a transform.
    confirmed: OnceCell<Result<Confirmed, Objection>>,
}

/// Whether an adapter may skip the writes that leave intermediate results in an array.
enum Scratch {
    /// Nothing reads them.
    Spare,
    /// Only the user can tell, since the array is the caller's.
    NeedsHint,
    /// They may be read, for this reason and at this place.
    Needed(String, Option<Location>),
}

impl From<&Objection> for Scratch {
    fn from(objection: &Objection) -> Scratch {
        Scratch::Needed(objection.what.into(), objection.at.clone())
    }
}

/// What an array is to the region.
#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Input,
    Other,
}

impl<'c> Host<'c> {
    pub fn new(context: &'c Context<'c>, id: FunctionId) -> Host<'c> {
        Host {
            context,
            id,
            confirmed: OnceCell::new(),
        }
    }

    /// The ports of the arrays that may be scratch without a hint. Fails if the region must be kept, whatever
    /// hints are given.
    pub fn spare_ports(
        &self,
        candidate: &Candidate,
        interface: &Interface,
    ) -> Result<Vec<usize>, Reason> {
        let Some(region) = self.context.sources.region(self.id) else {
            return Ok(Vec::new());
        };
        let confirmed = self.confirm(region)?;

        let mut spare = Vec::new();
        for (index, array) in interface.passed() {
            let usage = if interface.inputs.iter().any(|input| input.uses(index)) {
                Usage::Input
            } else {
                Usage::Other
            };
            let verdict = match leftover(
                self.context.sources,
                region,
                confirmed,
                candidate,
                array.port,
            ) {
                Some(leftover) => self.judge(region, leftover, usage),
                None => Scratch::Needed("FACC cannot tell what else reads that".into(), None),
            };
            match verdict {
                Scratch::Spare => spare.push(array.port),
                Scratch::Needed(why, at) if array.scratch => {
                    let name = interface.port(index).subject().into();
                    return Err(Reason::Leftover { name, why, at });
                }
                Scratch::Needed(..) | Scratch::NeedsHint => {}
            }
        }
        Ok(spare)
    }

    /// Checks a region's finished specs. Their interfaces may have more scratch than the first hypothesis had.
    pub fn check(
        &self,
        candidate: &Candidate,
        specs: &[Spec],
        hints: &[&Hint],
    ) -> Result<(), Reason> {
        let Some(region) = self.context.sources.region(self.id) else {
            return Ok(());
        };
        let confirmed = self.confirm(region)?;

        for spec in specs {
            let interface = &spec.interface;
            let spare = self.spare_ports(candidate, interface)?;
            for (index, array) in interface.passed() {
                if !array.scratch || spare.contains(&array.port) {
                    continue;
                }
                let subject = interface.port(index).subject();
                let hint = Hint::new(&candidate.signature.name, Claim::Scratch, subject);
                if !hints.contains(&&hint) {
                    return Err(Reason::SecondResult(hint.subject));
                }
            }

            // The copy is given the host's variables by value, so it would not see a write to one through a
            // pointer. That cannot happen if all that it writes to is larger than any of those variables.
            let structs = written_structs(candidate, spec);
            let mut written = written_arrays(spec).chain(structs.iter().copied());
            let writes_only_floats =
                structs.is_empty() && interface.passed().all(|(_, it)| it.scalar.is_float());
            if written.any(|bytes| bytes as u64 <= confirmed.variable_bytes)
                || confirmed.has_indirect_variable && !writes_only_floats
            {
                let what =
                    "it may write through a pointer to a variable that it also reads by name";
                return Err(Reason::Host { what, at: None });
            }
        }
        Ok(())
    }

    /// What analysis of the host has shown. Fails if the region and its copy may not be the same code.
    fn confirm(&self, region: &Region) -> Result<&Confirmed, Reason> {
        let Context {
            request, sources, ..
        } = self.context;
        let unit = sources.unit_of(self.id);
        let compilation = self.context.compilation(unit);
        let confirmed = self.confirmed.get_or_init(|| {
            region::confirm(
                request,
                compilation,
                &sources.units[unit],
                region,
                sources.program,
            )
        });
        confirmed.as_ref().map_err(|objection| Reason::Host {
            what: objection.what,
            at: objection.at.clone(),
        })
    }

    fn judge(&self, region: &Region, leftover: &Leftover, usage: Usage) -> Scratch {
        match &leftover.is_found_again {
            Err(objection) => return objection.into(),
            Ok(true) if usage == Usage::Input => {
                return Scratch::Needed("the next pass may take that for its input".into(), None);
            }
            Ok(_) => {}
        }
        match &leftover.owner {
            Owner::Host => Scratch::Spare,
            Owner::Plan(plan) => self
                .judge_plan(region, plan, usage)
                .unwrap_or(Scratch::NeedsHint),
            Owner::Caller => Scratch::NeedsHint,
        }
    }

    /// Judges an array in a plan that the host is given. `None` if the host's callers may be able to read it.
    fn judge_plan(&self, region: &Region, plan: &PlanScratch, usage: Usage) -> Option<Scratch> {
        let sources = self.context.sources;
        let host = self.context.host_of(self.id, region)?;
        let signature = sources.signatures[&host];
        let record = sources.record(host, &plan.record)?;
        let parameter = signature.parameters.get(plan.parameter)?;
        if !has_plain_parameters(sources, host) {
            return None;
        }

        let hints = &self.context.request.hints;
        if hints.contains(&Hint::new(&signature.name, Claim::Scratch, &parameter.name)) {
            return Some(Scratch::Spare);
        }

        // Without that hint, the plan must be hidden from callers, and no other function may let it be read.
        let is_opaque = hints.contains(&Hint::new(&signature.name, Claim::Opaque, &parameter.name));
        if usage == Usage::Input || !candidates::is_hidden(sources, host, record, is_opaque) {
            return None;
        }
        let steering = match &plan.steering {
            Ok(steering) => steering,
            Err(objection) => return Some(objection.into()),
        };

        let takers = plan_parameters(sources, &plan.record)?;
        let is_copy = |id| sources.region(id).is_some();
        let Some(intruder) =
            analysis::intruder(&sources.uses, host, plan, steering, &takers, &is_copy)
        else {
            return Some(Scratch::Spare);
        };
        let name = sources.name(intruder);
        let why = format!("FACC cannot rule out that `{name}` lets that be read");
        Some(Scratch::Needed(why, None))
    }
}

/// What the analysis of the host knows of the array behind a port of the region.
fn leftover<'l>(
    sources: &Sources,
    region: &Region,
    confirmed: &'l Confirmed,
    candidate: &Candidate,
    port: usize,
) -> Option<&'l Leftover> {
    // The analysis numbers arguments as the IR does. One that is passed in two parts would shift the others.
    let added = usize::from(region.size.is_some()) + usize::from(!region.declarations.is_empty());
    if confirmed.arguments.len() + added != region.arguments.len() {
        return None;
    }

    match (&candidate.ports[port].role, candidate.ports[port].within) {
        (Role::Samples(_), None) => confirmed.arguments.get(port),
        (Role::Samples(_), Some((parent, offset))) => {
            let record = candidate.record(sources, parent)?;
            confirmed.members.get(&(record.name.clone(), offset as u64))
        }
        (Role::Inline(_), Some((parent, _))) => confirmed.arguments.get(parent),
        _ => None,
    }
}

/// Whether the IR numbers a function's parameters as the source does.
fn has_plain_parameters(sources: &Sources, id: FunctionId) -> bool {
    match &sources.program.functions[id].body {
        Some(body) => body.parameters == sources.signatures[&id].parameters.len(),
        None => false,
    }
}

/// The parameters that may be given a plan of this type. If a public function takes the plan as `void *`, any
/// public `void *` may be one. `None` if one of them cannot be found in the IR.
fn plan_parameters(sources: &Sources, record: &str) -> Option<Vec<(FunctionId, usize)>> {
    let mut parameters = Vec::new();
    let mut other_untyped = Vec::new();
    let mut is_passed_untyped = false;
    for (&id, signature) in &sources.signatures {
        for (index, slot) in signature.parameters.iter().enumerate() {
            let is_untyped = signature.public && slot.kind.pointee().is_some_and(|it| it.void);
            if sources
                .record_of(id, index)
                .is_some_and(|it| it.name == record)
            {
                parameters.push((id, index));
                is_passed_untyped |= is_untyped;
            } else if is_untyped {
                other_untyped.push((id, index));
            }
        }
    }
    if is_passed_untyped {
        parameters.extend(other_untyped);
    }

    if parameters
        .iter()
        .any(|(id, _)| !has_plain_parameters(sources, *id))
    {
        return None;
    }
    Some(parameters)
}

/// The least bytes of each array that a call may write to.
fn written_arrays(spec: &Spec) -> impl Iterator<Item = usize> {
    let interface = &spec.interface;
    let mut sizes = Vec::new();
    for (index, array) in interface.passed() {
        if array.scratch || interface.output.uses(index) {
            sizes.push(array.extent.at(spec.domain.sizes[0]) * array.scalar.bytes());
        }
    }
    sizes.into_iter()
}

/// The bytes of each struct or pointer that a call may write to.
fn written_structs(candidate: &Candidate, spec: &Spec) -> Vec<usize> {
    let mut sizes = Vec::new();
    for (index, port) in spec.interface.ports.iter().enumerate() {
        match port.role {
            // This struct is FACC's own, and so is none of the host's variables.
            _ if port.slot.name == "facc_results" => {}
            Role::Record(bytes) if candidate.effects.inputs[index].written => sizes.push(bytes),
            Role::Outlet { .. } => sizes.push(port.slot.kind.bytes()),
            _ => {}
        }
    }
    sizes
}
