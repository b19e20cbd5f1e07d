//! Holds what the experiments find in a region against the function around it. A whole function passes every test here.

use super::Context;
use crate::analysis;
use crate::analysis::candidates::Candidate;
use crate::analysis::{Confirmed, Leftover, Objection, Owner, PlanScratch, candidates};
use crate::frontend::c::region;
use crate::ir::{FunctionId, Region};
use crate::spec::{Interface, Role, Spec};
use facc_core::hint::{Claim, Hint};
use facc_core::reason::{Location, Reason};
use std::cell::OnceCell;

pub(super) struct Host<'c> {
    context: &'c Context<'c>,
    id: FunctionId,
    /// It takes several runs of the compilers, so it waits until the region has turned out to be a transform.
    confirmed: OnceCell<Result<Confirmed, Objection>>,
}

/// Whether an adapter may leave an array as it was.
enum Scratch {
    Spare,
    /// Only the user can tell, since it is the caller's.
    NeedsHint,
    Needed(String, Option<Location>),
}

impl From<&Objection> for Scratch {
    fn from(objection: &Objection) -> Scratch {
        Scratch::Needed(objection.what.into(), objection.at.clone())
    }
}

impl<'c> Host<'c> {
    pub fn new(context: &'c Context<'c>, id: FunctionId) -> Host<'c> {
        Host {
            context,
            id,
            confirmed: OnceCell::new(),
        }
    }

    /// `None` for a whole function.
    fn confirmed(&self) -> Result<Option<(&Region, &Confirmed)>, Reason> {
        let (context, sources) = (self.context, self.context.sources);
        let (Some(region), unit) = (sources.region(self.id), sources.unit_of(self.id)) else {
            return Ok(None);
        };
        let confirm = || {
            region::confirm(
                context.request,
                context.compilation(unit),
                &sources.units[unit],
                region,
                sources.program,
            )
        };
        match self.confirmed.get_or_init(confirm) {
            Ok(confirmed) => Ok(Some((region, confirmed))),
            Err(Objection { what, at }) => Err(Reason::Host {
                what,
                at: at.clone(),
            }),
        }
    }

    /// The ports of the arrays that may be scratch without a hint. Fails if the region must be kept, whatever hints are given.
    pub fn spare_ports(
        &self,
        candidate: &Candidate,
        interface: &Interface,
    ) -> Result<Vec<usize>, Reason> {
        let Some((region, confirmed)) = self.confirmed()? else {
            return Ok(Vec::new());
        };
        let mut spare = Vec::new();
        for (index, array) in interface.passed() {
            let verdict = match self.leftover(region, confirmed, candidate, array.port) {
                Some(leftover) => self.judge(region, leftover, interface.inputs[0].uses(index)),
                None => Scratch::Needed("FACC cannot tell what else reads that".into(), None),
            };
            match verdict {
                Scratch::Spare => spare.push(array.port),
                Scratch::Needed(why, at) if array.scratch => {
                    return Err(Reason::Leftover {
                        name: interface.port(index).subject().into(),
                        why,
                        at,
                    });
                }
                _ => {}
            }
        }
        Ok(spare)
    }

    /// The last word on a region's specs, whose frames may have changed since the first look.
    pub fn check(
        &self,
        candidate: &Candidate,
        specs: &[Spec],
        hints: &[&Hint],
    ) -> Result<(), Reason> {
        let Some((_, confirmed)) = self.confirmed()? else {
            return Ok(());
        };
        for spec in specs {
            let (interface, spare) = (
                &spec.interface,
                self.spare_ports(candidate, &spec.interface)?,
            );
            for (index, _) in interface
                .passed()
                .filter(|(_, array)| array.scratch && !spare.contains(&array.port))
            {
                let hint = Hint::new(
                    &candidate.signature.name,
                    Claim::Scratch,
                    interface.port(index).subject(),
                );
                if !hints.contains(&&hint) {
                    return Err(Reason::SecondResult(hint.subject));
                }
            }

            if smallest_written(candidate, spec)
                .is_some_and(|bytes| bytes as u64 <= confirmed.variable_bytes)
            {
                let what =
                    "it may write through a pointer to a variable that it also reads by name";
                return Err(Reason::Host { what, at: None });
            }
        }
        Ok(())
    }

    fn leftover<'l>(
        &self,
        region: &Region,
        confirmed: &'l Confirmed,
        candidate: &Candidate,
        port: usize,
    ) -> Option<&'l Leftover> {
        // A value that is passed in two parts would shift the others.
        let added =
            usize::from(region.size.is_some()) + usize::from(!region.declarations.is_empty());
        if confirmed.arguments.len() + added != region.arguments.len() {
            return None;
        }
        match (&candidate.ports[port].role, candidate.ports[port].within) {
            (Role::Samples(_), None) => confirmed.arguments.get(port),
            (Role::Samples(_), Some((parent, offset))) => {
                let record = candidate.record(self.context.sources, parent)?;
                confirmed.members.get(&(record.name.clone(), offset as u64))
            }
            (Role::Inline(_), Some((parent, _))) => confirmed.arguments.get(parent),
            _ => None,
        }
    }

    fn judge(&self, region: &Region, leftover: &Leftover, is_input: bool) -> Scratch {
        match (&leftover.is_found_again, &leftover.owner) {
            (Err(objection), _) => objection.into(),
            (Ok(true), _) if is_input => {
                Scratch::Needed("the next pass may take that for its input".into(), None)
            }
            (_, Owner::Host) => Scratch::Spare,
            (_, Owner::Plan(plan)) => self
                .judge_plan(region, plan, is_input)
                .unwrap_or(Scratch::NeedsHint),
            (_, Owner::Caller) => Scratch::NeedsHint,
        }
    }

    /// `None` if callers may be able to read it.
    fn judge_plan(&self, region: &Region, plan: &PlanScratch, is_input: bool) -> Option<Scratch> {
        let sources = self.context.sources;
        let host = sources
            .program
            .definition(sources.unit_of(self.id), &region.host)?;
        let (signature, record) = (
            sources.signatures[&host],
            sources.record(host, &plan.record)?,
        );
        let slot = signature
            .parameters
            .get(plan.parameter)
            .filter(|_| self.has_plain_parameters(host))?;

        let is_given = |claim: Claim| {
            self.context
                .request
                .hints
                .contains(&Hint::new(&signature.name, claim, &slot.name))
        };
        if is_given(Claim::Scratch) {
            return Some(Scratch::Spare);
        }
        if is_input || !candidates::is_hidden(sources, host, record, is_given(Claim::Opaque)) {
            return None;
        }
        let steering = match &plan.steering {
            Ok(steering) => steering,
            Err(objection) => return Some(objection.into()),
        };

        let takers = self.takers(&plan.record)?;
        let is_copy = |id: FunctionId| sources.region(id).is_some();
        Some(
            match analysis::intruder(&sources.uses, host, plan, steering, &takers, &is_copy) {
                None => Scratch::Spare,
                Some(id) => Scratch::Needed(
                    format!(
                        "FACC cannot rule out that `{}` lets that be read",
                        sources.name(id)
                    ),
                    None,
                ),
            },
        )
    }

    /// Whether the IR numbers a function's parameters as the source does.
    fn has_plain_parameters(&self, id: FunctionId) -> bool {
        let sources = self.context.sources;
        let count = sources.program.functions[id]
            .body
            .as_ref()
            .map(|body| body.parameters);
        count == Some(sources.signatures[&id].parameters.len())
    }

    /// The parameters that may be given a plan of this name: as such, or as `void *` if some public function takes it so.
    fn takers(&self, name: &str) -> Option<Vec<(FunctionId, usize)>> {
        let sources = self.context.sources;
        let (mut takers, mut untyped, mut is_passed_untyped) = (Vec::new(), Vec::new(), false);
        for (&id, signature) in &sources.signatures {
            for (index, slot) in signature.parameters.iter().enumerate() {
                let is_untyped =
                    signature.public && slot.kind.pointee().is_some_and(|pointee| pointee.void);
                if sources
                    .record_of(id, index)
                    .is_some_and(|record| record.name == name)
                {
                    takers.push((id, index));
                    is_passed_untyped |= is_untyped;
                } else if is_untyped {
                    untyped.push((id, index));
                }
            }
        }

        if is_passed_untyped {
            takers.extend(untyped);
        }
        takers
            .iter()
            .all(|(id, _)| self.has_plain_parameters(*id))
            .then_some(takers)
    }
}

/// The bytes of the smallest array or struct that a call may write to. A variable that is smaller cannot hold one.
fn smallest_written(candidate: &Candidate, spec: &Spec) -> Option<usize> {
    let interface = &spec.interface;
    let mut sizes = Vec::new();
    for (index, array) in interface.passed() {
        if array.scratch || interface.output.uses(index) {
            sizes.push(array.extent.at(spec.domain.sizes[0]) * array.scalar.bytes());
        }
    }
    for (index, port) in interface.ports.iter().enumerate() {
        match port.role {
            _ if port.slot.name == "facc_results" => {}
            Role::Record(bytes) if candidate.effects.inputs[index].written => sizes.push(bytes),
            Role::Outlet { .. } => sizes.push(port.slot.kind.bytes()),
            _ => {}
        }
    }
    sizes.into_iter().min()
}
