//! Turns specs into verified objects.
//!
//! All adapters are built and verified together, as they will be linked. Those that fail are taken out, and
//! the rest are built and verified again, until all that are left pass.

mod kernels;
mod objects;
mod ranges;
mod round_trips;
mod verification;

pub(super) use kernels::kernel_calls;
pub(super) use objects::Objects;

use super::inference::Specs;
use super::{Context, Findings};
use crate::backend::plan::{self, AdapterPlan};
use crate::ir::FunctionId;
use crate::verify::Verified;
use facc_core::error::Error;
use facc_core::kernels::Kernels;
use facc_core::reason::Reason;
use objects::Destination;
use std::fs;
use std::path::PathBuf;

pub(super) struct Adapter<'s> {
    pub plan: AdapterPlan<'s>,
    /// Its source.
    pub file: PathBuf,
    pub verified: Verified,
}

/// The objects hold exactly these adapters.
pub(super) struct Assembly<'s> {
    pub adapters: Vec<Adapter<'s>>,
    pub objects: Objects,
}

/// Why an attempt at the whole product has failed.
enum Setback {
    /// These functions must be kept, but the others can be tried again.
    Keep(Vec<(FunctionId, Reason)>),
    Fatal(Error),
}

impl Setback {
    fn keep(id: FunctionId, reason: Reason) -> Setback {
        Setback::Keep(vec![(id, reason)])
    }

    fn keep_all<'a, 's: 'a>(
        plans: impl IntoIterator<Item = &'a AdapterPlan<'s>>,
        reason: &Reason,
    ) -> Setback {
        Setback::Keep(
            plans
                .into_iter()
                .map(|plan| (plan.id, reason.clone()))
                .collect(),
        )
    }
}

impl From<Error> for Setback {
    fn from(error: Error) -> Setback {
        Setback::Fatal(error)
    }
}

/// All the values, or else the first fatal error, or else all the functions that must be kept.
fn collect<T>(results: Vec<Result<T, Setback>>) -> Result<Vec<T>, Setback> {
    let mut values = Vec::new();
    let mut kept = Vec::new();
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(Setback::Keep(more)) => kept.extend(more),
            Err(fatal) => return Err(fatal),
        }
    }
    if kept.is_empty() {
        Ok(values)
    } else {
        Err(Setback::Keep(kept))
    }
}

/// How fixed-point samples go to an engine that takes integers.
#[derive(Clone, Copy, PartialEq)]
enum Integers {
    AsTheyAre,
    /// This is slower, but may round better.
    Converted,
}

pub(super) fn assemble<'s>(
    context: &Context<'s>,
    mut specs: Specs,
    findings: &mut Findings,
) -> Result<Assembly<'s>, Error> {
    for (id, specs) in &mut specs {
        ranges::narrow(context, *id, specs);
    }

    let mut plans = Vec::new();
    for &id in specs.keys() {
        plans.extend(make_plan(
            context,
            &specs,
            id,
            Integers::AsTheyAre,
            findings,
        ));
    }
    let kernels = kernels::compile(context, &plans)?;

    loop {
        match attempt(context, &mut plans, kernels.as_ref(), findings) {
            Ok((objects, proofs)) => {
                let mut adapters = Vec::new();
                for (plan, verified) in plans.into_iter().zip(proofs) {
                    let file = objects::adapter_file(context, &plan);
                    adapters.push(Adapter {
                        plan,
                        file,
                        verified,
                    });
                }
                return Ok(Assembly { adapters, objects });
            }
            Err(Setback::Keep(kept)) => findings.kept.extend(kept),
            Err(Setback::Fatal(error)) => return Err(error),
        }

        let (failed, rest) = plans
            .into_iter()
            .partition::<Vec<_>, _>(|plan| findings.kept.contains_key(&plan.id));
        plans = rest;
        for plan in failed {
            // The engine's last bits are worse than the original's, but there is another way to use it.
            if plan.gives_engine_integers() && findings.kept[&plan.id] == Reason::Coarser {
                findings.kept.remove(&plan.id);
                plans.extend(make_plan(
                    context,
                    &specs,
                    plan.id,
                    Integers::Converted,
                    findings,
                ));
            }

            let file = objects::adapter_file(context, &plan);
            let _ = fs::remove_file(file.with_extension("h"));
            let _ = fs::remove_file(file);
        }
    }
}

/// The plan for a function's adapter. If no back end would gain, the function is kept instead.
fn make_plan<'s>(
    context: &Context<'s>,
    specs: &Specs,
    id: FunctionId,
    integers: Integers,
    findings: &mut Findings,
) -> Option<AdapterPlan<'s>> {
    let replaced = specs.keys().copied().collect();
    let plan = plan::plan(
        context.request,
        &context.measurements.tuning,
        &context.symbols,
        id,
        specs[&id].clone(),
        &replaced,
        integers == Integers::AsTheyAre,
    );
    match plan {
        Ok(plan) => Some(plan),
        Err(reason) => {
            findings.kept.insert(id, reason);
            None
        }
    }
}

/// Builds and verifies plans again that have been changed. Gives the source of each adapter, or why one has failed.
pub(super) fn verify_again(
    context: &Context,
    plans: &mut [AdapterPlan],
    kernels: Option<&Kernels>,
    findings: &Findings,
) -> Result<Result<Vec<PathBuf>, String>, Error> {
    match attempt(context, plans, kernels, findings) {
        Ok(_) => Ok(Ok(plans
            .iter()
            .map(|plan| objects::adapter_file(context, plan))
            .collect())),
        Err(Setback::Keep(kept)) => {
            let (id, reason) = &kept[0];
            Ok(Err(format!("`{}`: {reason}", context.sources.name(*id))))
        }
        Err(Setback::Fatal(error)) => Err(error),
    }
}

/// Builds all the plans and verifies them. Gives the objects for the program, and a proof for each plan.
fn attempt(
    context: &Context,
    plans: &mut [AdapterPlan],
    kernels: Option<&Kernels>,
    findings: &Findings,
) -> Result<(Objects, Vec<Verified>), Setback> {
    // An earlier attempt may have left copies with guards that are no longer wanted.
    let _ = fs::remove_dir_all(context.request.folder.join("patched"));

    let lone_halves = round_trips::lone_halves(context, findings, plans);
    if !lone_halves.is_empty() {
        return Err(Setback::Keep(lone_halves));
    }

    let mut objects = objects::build(context, plans, kernels, findings, Destination::Probe)?;
    let proofs = verification::verify_all(context, plans, &objects)?;
    if context.server.platform.uses_host_objects() {
        objects = objects::build(context, plans, kernels, findings, Destination::Program)?;
    }
    Ok((objects, proofs))
}
