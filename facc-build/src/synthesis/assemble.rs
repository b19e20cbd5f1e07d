//! Compiles the product and verifies it. What fails is taken out, and the rest is built again.

use super::study::Specs;
use super::{Context, Findings};
use crate::error::{self, Error, Fault};
use crate::flow::FunctionId;
use crate::plan::{self, Plan, Scope};
use crate::probe::{Entry, Export, Probe};
use crate::reason::Reason;
use crate::toolchain::{self, Source};
use crate::verify::{self, Verified};
use crate::{emit, parallel, text};
use std::collections::BTreeSet;
use std::path::PathBuf;

pub(super) struct Adapter<'s> {
    pub plan: Plan<'s>,
    pub file: PathBuf,
    pub verified: Verified,
}

type Faults = Vec<(FunctionId, Reason)>;

/// The objects that are given back hold exactly the adapters that are given back.
pub(super) fn assemble<'s>(
    context: &Context<'s>,
    specs: Specs,
    findings: &mut Findings,
) -> Result<(Vec<PathBuf>, Vec<Adapter<'s>>), Error> {
    let replaced = specs.keys().copied().collect();
    let plan = |(id, spec)| plan::plan(context.job, &context.symbols, &context.target, id, spec, &replaced);
    let mut plans: Vec<Plan> = specs.into_iter().map(plan).collect();
    loop {
        let outcome =
            build(context, &plans, findings)?.and_then(|objects| Ok((check(context, &plans, &objects)?, objects)));
        match outcome {
            Ok((proofs, objects)) => {
                let adapter = |(plan, verified): (Plan<'s>, Verified)| Adapter {
                    file: adapter_file(context, &plan),
                    plan,
                    verified,
                };
                return Ok((objects, plans.into_iter().zip(proofs).map(adapter).collect()));
            }
            Err(faults) => findings.kept.extend(faults),
        }
        for failed in plans.extract_if(.., |plan| findings.kept.contains_key(&plan.id)) {
            let _ = std::fs::remove_file(adapter_file(context, &failed));
        }
    }
}

fn adapter_file(context: &Context, plan: &Plan) -> PathBuf {
    let unit = if plan.signature.public { String::new() } else { format!("-{}", plan.unit) };
    context.job.folder.join(format!("{}{unit}.adapter.c", text::identifier(&plan.signature.name)))
}

fn build(context: &Context, plans: &[Plan], findings: &Findings) -> Result<Result<Vec<PathBuf>, Faults>, Error> {
    let (job, units) = (context.job, context.sources.units);
    let compile_unit = |index: usize| -> Result<Result<PathBuf, Faults>, Error> {
        let (object, path) = (job.work().join(format!("original{index}.o")), &job.config.files[index]);
        let has_table = |plan: &Plan| plan.tables.iter().any(|table| table.unit == index && table.accessor.is_some());
        let own: Vec<&Plan> = plans
            .iter()
            .filter(|plan| plan.unit == index && plan.scope == Scope::Everywhere || has_table(plan))
            .collect();
        let patch = |plans: &[&Plan]| emit::patched(index, &units[index], plans, &job.folder.join("patched"));
        let blame = |reason: Reason| Ok(Err(own.iter().map(|plan| (plan.id, reason.clone())).collect()));
        match patch(&own) {
            Err(reason) => {
                let alone: Faults = own.iter().filter_map(|plan| Some((plan.id, patch(&[plan]).err()?))).collect();
                if alone.is_empty() { blame(reason) } else { Ok(Err(alone)) }
            }
            Ok(Some(source)) => match job.tools.compile(&source, &object) {
                Ok(()) => Ok(Ok(object)),
                Err(message) => blame(Reason::Unpatchable(toolchain::gist(&message))),
            },
            Ok(None) => match job.tools.compile(&Source::plain(path), &object) {
                Ok(()) => Ok(Ok(object)),
                Err(message) => Err(Fault::Compile { path: path.clone(), message }.into()),
            },
        }
    };
    let compile_adapter = |plan: &Plan| -> Result<Result<PathBuf, Faults>, Error> {
        let (file, object) = (adapter_file(context, plan), job.work().join(format!("adapter{}.o", plan.id)));
        error::write(&file, emit::adapter(plan, &findings.conventions[&plan.id]))?;
        let mut command = job.tools.own();
        command.args(["-c", "-std=gnu11", "-fno-builtin", "-I"]).arg(&job.environment.runtime.include);
        command.args(job.environment.runtime.stats.then_some("-DFACC_STATS")).arg(&file).arg("-o").arg(&object);
        let failed = |message: String| vec![(plan.id, Reason::Verification(toolchain::gist(&message)))];
        Ok(toolchain::run(&mut command).map(|_| object).map_err(failed))
    };
    let compile =
        |task: usize| if task < units.len() { compile_unit(task) } else { compile_adapter(&plans[task - units.len()]) };
    let results = parallel::map(job.environment.jobs, (0..units.len() + plans.len()).collect(), compile);
    Ok(all(results.into_iter().collect::<Result<Vec<_>, _>>()?))
}

fn check(context: &Context, plans: &[Plan], objects: &[PathBuf]) -> Result<Vec<Verified>, Faults> {
    if plans.is_empty() {
        return Ok(Vec::new());
    }
    let constructors =
        plans.iter().flat_map(|plan| &plan.spec.modes).filter_map(|mode| Some(mode.recipe.constructor.as_ref()?.0));
    let functions: BTreeSet<FunctionId> = constructors.chain(plans.iter().map(|plan| plan.id)).collect();
    let original =
        |id: FunctionId| Export::of(Entry::Function(id), context.symbols.original(id), context.sources.signatures[&id]);
    let adapter = |plan: &Plan| {
        let symbol = if plan.scope == Scope::Routed { &plan.symbol } else { &plan.original };
        Export::of(Entry::Adapter(plan.id), symbol.clone(), plan.signature)
    };
    let exports: Vec<Export> = functions.into_iter().map(original).chain(plans.iter().map(adapter)).collect();
    let library = context.server.link(context.job, "product", objects, &exports).map_err(|message| {
        plans.iter().map(|plan| (plan.id, Reason::Probe(toolchain::gist(&message)))).collect::<Faults>()
    })?;
    let verify = |probe: &mut Probe, plan: &Plan| verify::verify(probe, plan).map_err(|reason| vec![(plan.id, reason)]);
    all(parallel::map_with(context.job.environment.jobs, plans.iter().collect(), || Probe::new(&library), verify))
}

/// Every value, or every fault.
fn all<T>(results: Vec<Result<T, Faults>>) -> Result<Vec<T>, Faults> {
    let faults: Faults = results.iter().filter_map(|result| result.as_ref().err()).flatten().cloned().collect();
    if faults.is_empty() { Ok(results.into_iter().flatten().collect()) } else { Err(faults) }
}
