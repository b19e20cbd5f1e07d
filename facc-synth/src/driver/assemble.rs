//! Compiles the product and verifies it. What fails is taken out, and the rest is built again.

use super::infer_library::Specs;
use super::{Context, Findings};
use crate::backend::plan;
use crate::backend::plan::{AdapterPlan, Scope};
use crate::frontend::c::emit;
use crate::frontend::c::probe::Export;
use crate::harness::probe::{Entry, Library, Probe};
use crate::ir::FunctionId;
use crate::verify;
use crate::verify::Verified;
use facc_core::config::Purpose;
use facc_core::error::Error;
use facc_core::kernels::Kernels;
use facc_core::reason::Reason;
use facc_core::toolchain::Toolchain;
use facc_core::{error, kernels, parallel, text, toolchain};
use std::collections::BTreeMap;
use std::path::PathBuf;

pub(super) struct Adapter<'s> {
    pub plan: AdapterPlan<'s>,
    pub file: PathBuf,
    pub verified: Verified,
}

pub(super) struct Objects {
    /// By unit.
    pub patched: BTreeMap<usize, PathBuf>,
    pub added: Vec<PathBuf>,
}

/// What objects are compiled for. On most stages the probe's are the program's too.
#[derive(Clone, Copy, PartialEq)]
enum Destination {
    Probe,
    Program,
}

type Faults = Vec<(FunctionId, Reason)>;

/// The objects that are given back hold exactly the adapters that are given back.
pub(super) fn assemble<'s>(
    context: &Context<'s>,
    mut specs: Specs,
    findings: &mut Findings,
) -> Result<(Objects, Vec<Adapter<'s>>), Error> {
    specs
        .iter_mut()
        .for_each(|(id, specs)| super::ranges::narrow(context, *id, specs));
    let replaced = specs.keys().copied().collect();
    let plan = |id: FunctionId, whole: bool, findings: &mut Findings| {
        let plan = plan::plan(
            context.request,
            &context.measurements.tuning,
            &context.symbols,
            id,
            specs[&id].clone(),
            &replaced,
            whole,
        );
        plan.map_err(|reason| findings.kept.insert(id, reason)).ok()
    };
    let mut plans: Vec<AdapterPlan> = specs
        .keys()
        .filter_map(|id| plan(*id, true, findings))
        .collect();
    let (calls, tuned) = (
        super::kernels::calls(context, &plans),
        super::kernels::tuned(context),
    );
    let kernels = if plans.is_empty() {
        None
    } else {
        kernels::compile(context.request, &calls, &tuned)?
    };
    loop {
        let _ = std::fs::remove_dir_all(context.request.folder.join("patched"));
        let lone_halves = super::round_trips::lone_halves(context, findings, &plans);
        let built = match lone_halves.is_empty() {
            true => build(
                context,
                &mut plans,
                kernels.as_ref(),
                findings,
                Destination::Probe,
            )?,
            false => Err(lone_halves),
        };
        let mut outcome =
            built.and_then(|objects| Ok((check(context, &plans, &objects)?, objects)));
        if let Some((proofs, _)) = outcome
            .as_mut()
            .ok()
            .filter(|_| context.server.stage.uses_host_objects())
        {
            let proofs = std::mem::take(proofs);
            outcome = build(
                context,
                &mut plans,
                kernels.as_ref(),
                findings,
                Destination::Program,
            )?
            .map(|objects| (proofs, objects));
        }
        match outcome {
            Ok((proofs, objects)) => {
                let adapter = |(plan, verified): (AdapterPlan<'s>, Verified)| Adapter {
                    file: adapter_file(context, &plan),
                    plan,
                    verified,
                };
                return Ok((
                    objects,
                    plans.into_iter().zip(proofs).map(adapter).collect(),
                ));
            }
            Err(faults) => findings.kept.extend(faults),
        }
        for failed in
            Vec::from_iter(plans.extract_if(.., |plan| findings.kept.contains_key(&plan.id)))
        {
            if failed.gives_engine_integers() && findings.kept[&failed.id] == Reason::Coarser {
                findings.kept.remove(&failed.id);
                plans.extend(plan(failed.id, false, findings));
            }
            let file = adapter_file(context, &failed);
            let _ = [file.with_extension("h"), file].map(std::fs::remove_file);
        }
    }
}

fn adapter_file(context: &Context, plan: &AdapterPlan) -> PathBuf {
    let name = text::identifier(&plan.signature.name);
    // Overloads have the same name, and so may the static functions of different units.
    let alike = context.sources.signatures.iter().filter(|(id, it)| {
        **id < plan.id && it.cpp.is_some() && text::identifier(&it.name) == name
    });
    let overload = Some(alike.count())
        .filter(|count| *count > 0)
        .map_or(String::new(), |count| format!(".{count}"));
    let unit = if plan.signature.public {
        String::new()
    } else {
        format!("-{}", plan.unit)
    };
    let unit = plan.signature.region.as_ref().map_or(unit, |region| {
        format!("-{}-{}", plan.unit, region.bytes.start)
    });
    context
        .request
        .folder
        .join(format!("{name}{unit}{overload}.adapter.c"))
}

fn build(
    context: &Context,
    plans: &mut [AdapterPlan],
    kernels: Option<&Kernels>,
    findings: &Findings,
    destination: Destination,
) -> Result<Result<Objects, Faults>, Error> {
    let tools = &if destination == Destination::Probe {
        context.server.stage.adapter_tools(context.request)
    } else {
        context.request.tools.clone()
    };
    // An adapter that compares tables waits for the objects that will make them.
    let waits = |plan: &AdapterPlan| {
        destination == Destination::Probe && plan.specs.iter().any(|spec| spec.states().is_some())
    };
    let units: Vec<usize> = (0..context.parts.len())
        .filter(|unit| plans.iter().any(|plan| plan.patches(*unit)))
        .collect();
    let early: Vec<&AdapterPlan> = plans.iter().filter(|plan| !waits(plan)).collect();
    let compile = |task: usize| match task.checked_sub(units.len()) {
        None => Ok(compile_unit(context, plans, units[task], destination)),
        Some(plan) => compile_adapter(context, tools, early[plan], kernels, findings),
    };
    let results = parallel::map(
        context.request.environment.jobs,
        (0..units.len() + early.len()).collect(),
        compile,
    );
    let mut objects = match all(results.into_iter().collect::<Result<Vec<_>, _>>()?) {
        Ok(mut added) => Objects {
            patched: units
                .iter()
                .copied()
                .zip(added.drain(..units.len()))
                .collect(),
            added,
        },
        Err(faults) => return Ok(Err(faults)),
    };
    objects
        .added
        .extend(kernels.map(|kernels| kernels.object.clone()));
    if !plans.iter().any(waits) {
        return Ok(Ok(objects));
    }
    let library = match link(context, "originals", plans, &objects) {
        Ok(library) => library,
        Err(faults) => return Ok(Err(faults)),
    };
    let finish = |probe: &mut Probe, plan: &mut AdapterPlan| match verify::fingerprint(probe, plan)
    {
        Ok(()) => compile_adapter(context, tools, plan, kernels, findings),
        Err(reason) => Ok(Err(vec![(plan.id, reason)])),
    };
    let late = plans.iter_mut().filter(|plan| waits(plan)).collect();
    let results = parallel::map_with(
        context.request.environment.jobs,
        late,
        || Probe::new(&library),
        finish,
    );
    Ok(
        all(results.into_iter().collect::<Result<Vec<_>, _>>()?).map(|more| {
            objects.added.extend(more);
            objects
        }),
    )
}

fn compile_unit(
    context: &Context,
    plans: &[AdapterPlan],
    index: usize,
    destination: Destination,
) -> Result<PathBuf, Faults> {
    let (request, unit) = (context.request, &context.sources.units[index]);
    let own: Vec<&AdapterPlan> = plans.iter().filter(|plan| plan.patches(index)).collect();
    let blame = |plan: &AdapterPlan, reason: Reason| (plan.id, reason);
    let patch = emit::patch(index, unit, &own).map_err(|fault| vec![fault])?;
    let object = request.work().join(format!("patched{index}.o"));
    let own_way = context.compilation(index);
    let compilation = if destination == Destination::Probe {
        &context.server.stage.unit(own_way)
    } else {
        own_way
    };
    let copy = patch.write(
        compilation,
        &unit.inclusions,
        &request.folder.join(format!("patched/facc-{index}")),
    );
    let compile = |copy: toolchain::Source| {
        if request.config.purpose == Purpose::Emit && !copy.forced_copies.is_empty() {
            return Err(
                "it is reached through `-include`, and an emitted folder cannot change that flag"
                    .into(),
            );
        }
        compilation.compile(&copy, &object)
    };
    match copy.and_then(compile) {
        Ok(()) => Ok(object),
        Err(message) => Err(own
            .iter()
            .map(|plan| blame(plan, Reason::Unpatchable(toolchain::gist(&message))))
            .collect()),
    }
}

fn compile_adapter(
    context: &Context,
    tools: &Toolchain,
    plan: &AdapterPlan,
    kernels: Option<&Kernels>,
    findings: &Findings,
) -> Result<Result<PathBuf, Faults>, Error> {
    let request = context.request;
    let (file, object) = (
        adapter_file(context, plan),
        request.work().join(format!("adapter{}.o", plan.id)),
    );
    let header = file.with_extension("h");
    let emitted = emit::adapter(
        plan,
        &findings.conventions[&plan.id],
        &header.file_name().unwrap_or_default().to_string_lossy(),
    );
    error::write(&file, emitted.source)?;
    emitted
        .header
        .map(|data| error::write(&header, data))
        .transpose()?;
    let compiled = tools.compile_adapter(
        &request.environment,
        &file,
        kernels.map(|it| it.symbol.as_str()),
        &object,
    );
    let failed = |message: String| vec![(plan.id, Reason::Verification(toolchain::gist(&message)))];
    Ok(compiled.map(|()| object).map_err(failed))
}

/// The product as a library for the probe. Nothing may call an adapter that is not among the objects.
fn link(
    context: &Context,
    name: &str,
    plans: &[AdapterPlan],
    objects: &Objects,
) -> Result<Library, Faults> {
    let mut exports = BTreeMap::new();
    for plan in plans {
        let adapter = if plan.scope == Scope::Routed {
            &plan.symbol
        } else {
            &plan.original
        };
        let constructors = plan.constructors.iter().map(|(id, constructor)| {
            Export::of(
                Entry::Function(*id),
                constructor.symbol.clone(),
                constructor.signature,
            )
        });
        let addresses = plan.addresses.iter().filter_map(|(root, address)| {
            Some(Export::accessor(
                Entry::address(*root)?,
                address.accessor.clone()?,
            ))
        });
        let own = [
            (Entry::Function(plan.id), &plan.original),
            (Entry::Adapter(plan.id), adapter),
        ];
        let own = own.map(|(entry, symbol)| Export::of(entry, symbol.clone(), plan.signature));
        exports.extend(
            constructors
                .chain(addresses)
                .chain(own)
                .map(|export| (export.entry, export)),
        );
    }
    let exports: Vec<Export> = exports.into_values().collect();
    let functions = plans
        .iter()
        .flat_map(|plan| plan.constructors.keys().chain([&plan.id]))
        .copied()
        .collect();
    let mut units = super::libraries::needed(context, functions);
    units.extend(objects.patched.keys());
    let object = |unit: usize| match (objects.patched.get(&unit), context.compilation(unit)) {
        (Some(patched), _) => Ok(patched.clone()),
        (_, original)
            if !context.server.stage.uses_host_objects()
                && !context.request.config.purpose.is_scan() =>
        {
            Ok(original.object.clone())
        }
        (_, original) => {
            let host_object = context.request.work().join(format!("twin{unit}.o"));
            context
                .server
                .stage
                .unit(original)
                .compile(&original.source(), &host_object)
                .map(|()| host_object)
        }
    };
    let own = parallel::map(
        context.request.environment.jobs,
        units.iter().copied().collect(),
        object,
    );
    let library = own
        .into_iter()
        .collect::<Result<Vec<PathBuf>, String>>()
        .and_then(|own| {
            let all = [&own[..], &objects.added, &context.model].concat();
            context.server.link(
                context.request,
                name,
                &all,
                &exports,
                &super::libraries::absent(context, &units),
            )
        });
    library.map_err(|message| {
        plans
            .iter()
            .map(|plan| (plan.id, Reason::Probe(toolchain::gist(&message))))
            .collect()
    })
}

fn check(
    context: &Context,
    plans: &[AdapterPlan],
    objects: &Objects,
) -> Result<Vec<Verified>, Faults> {
    if plans.is_empty() {
        return Ok(Vec::new());
    }
    let library = link(context, "product", plans, objects)?;
    let verify = |probe: &mut Probe, plan: &AdapterPlan| {
        verify::verify(probe, plan).map_err(|reason| vec![(plan.id, reason)])
    };
    all(parallel::map_with(
        context.request.environment.jobs,
        plans.iter().collect(),
        || Probe::new(&library),
        verify,
    ))
}

/// Every value, or every fault.
fn all<T>(results: Vec<Result<T, Faults>>) -> Result<Vec<T>, Faults> {
    let faults: Faults = results
        .iter()
        .filter_map(|result| result.as_ref().err())
        .flatten()
        .cloned()
        .collect();
    if faults.is_empty() {
        Ok(results.into_iter().flatten().collect())
    } else {
        Err(faults)
    }
}
