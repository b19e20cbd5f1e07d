//! Writes and compiles the adapters, and the patched copies of the user's units.

use super::{Setback, collect, verification};
use crate::backend::plan::{AdapterPlan, Scope};
use crate::driver::{Context, Findings, culprits};
use crate::frontend::c::emit;
use crate::harness::probe::Probe;
use crate::verify;
use facc_core::config::Purpose;
use facc_core::kernels::Kernels;
use facc_core::patch::Patch;
use facc_core::reason::Reason;
use facc_core::toolchain::Toolchain;
use facc_core::{error, failure, parallel, text, toolchain};
use std::collections::BTreeMap;
use std::path::PathBuf;

pub(in crate::driver) struct Objects {
    /// The object of each patched unit, which takes the place of the unit's own.
    pub patched: BTreeMap<usize, PathBuf>,
    /// The objects of the adapters and of the kernels.
    pub added: Vec<PathBuf>,
}

/// What objects are compiled for. Unless the host stands in for the target, the probe's go into the program too.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Destination {
    Probe,
    Program,
}

enum Task<'t> {
    Unit(usize),
    Adapter(&'t AdapterPlan<'t>),
}

struct Builder<'b> {
    context: &'b Context<'b>,
    kernels: Option<&'b Kernels>,
    findings: &'b Findings,
    destination: Destination,
    /// The tools for adapters. A patched unit is compiled with its source's own command.
    tools: Toolchain,
}

pub(super) fn build(
    context: &Context,
    plans: &mut [AdapterPlan],
    kernels: Option<&Kernels>,
    findings: &Findings,
    destination: Destination,
) -> Result<Objects, Setback> {
    let tools = match destination {
        Destination::Probe => context.server.platform.adapter_tools(context.request),
        Destination::Program => context.request.tools.clone(),
    };
    let builder = Builder {
        context,
        kernels,
        findings,
        destination,
        tools,
    };

    let mut objects = builder.compile_ready(plans)?;
    if let Some(kernels) = kernels {
        objects.added.push(kernels.object.clone());
    }
    if plans.iter().any(|plan| builder.needs_fingerprints(plan)) {
        let more = builder.fingerprint_and_compile(plans, &objects)?;
        objects.added.extend(more);
    }
    Ok(objects)
}

/// The path of an adapter's source, such as `fft.adapter.c`. No two functions of a library have the same.
pub(super) fn adapter_file(context: &Context, plan: &AdapterPlan) -> PathBuf {
    let name = text::distinct_identifier(&plan.signature.name);
    let mut stem = name.clone();

    // Static functions of different units may have the same name, and all regions of a host do.
    if let Some(region) = &plan.signature.region {
        stem += &format!("-{}-{}", plan.unit, region.bytes.start);
    } else if !plan.signature.public {
        stem += &format!("-{}", plan.unit);
    }

    let mut earlier_overloads = 0;
    for (_, other) in context.sources.signatures.range(..plan.id) {
        if other.cpp.is_some() && text::distinct_identifier(&other.name) == name {
            earlier_overloads += 1;
        }
    }
    if earlier_overloads > 0 {
        stem += &format!(".{earlier_overloads}");
    }
    context.request.folder.join(stem + ".adapter.c")
}

impl Builder<'_> {
    /// An adapter that compares tables must know them as the program's own objects make them. The tables of
    /// the instrumented library may differ in their last bits.
    fn needs_fingerprints(&self, plan: &AdapterPlan) -> bool {
        self.destination == Destination::Probe && plan.specs.iter().any(|it| it.states().is_some())
    }

    /// Compiles the patched units, and the adapters that need not wait for those.
    fn compile_ready(&self, plans: &[AdapterPlan]) -> Result<Objects, Setback> {
        let mut units = Vec::new();
        let mut tasks = Vec::new();
        for unit in 0..self.context.parts.len() {
            if plans.iter().any(|plan| plan.patches(unit)) {
                units.push(unit);
                tasks.push(Task::Unit(unit));
            }
        }
        for plan in plans {
            if !self.needs_fingerprints(plan) {
                tasks.push(Task::Adapter(plan));
            }
        }

        let mut compiled = collect(parallel::map(
            self.context.jobs(),
            tasks,
            |task| match task {
                Task::Unit(unit) => self.compile_unit(unit, plans),
                Task::Adapter(plan) => self.compile_adapter(plan),
            },
        ))?;
        let added = compiled.split_off(units.len());
        let patched = units.into_iter().zip(compiled).collect();
        Ok(Objects { patched, added })
    }

    /// Has the originals make their tables, records those in the plans, and compiles the remaining adapters.
    fn fingerprint_and_compile(
        &self,
        plans: &mut [AdapterPlan],
        objects: &Objects,
    ) -> Result<Vec<PathBuf>, Setback> {
        let mut linked = Objects {
            patched: objects.patched.clone(),
            added: objects.added.clone(),
        };
        linked.added.push(self.write_stand_ins(plans)?);
        let library = verification::link(self.context, "originals", plans, &linked)?;

        let waiting = plans
            .iter_mut()
            .filter(|plan| self.needs_fingerprints(plan));
        collect(parallel::map_with(
            self.context.jobs(),
            waiting.collect(),
            || Probe::new(&library),
            |probe, plan| match verify::fingerprint(probe, plan) {
                Ok(()) => self.compile_adapter(plan),
                Err(reason) => Err(Setback::keep(plan.id, reason)),
            },
        ))
    }

    /// C for the adapters that are not compiled yet, which the guards in the originals call. Each takes no call.
    fn write_stand_ins(&self, plans: &[AdapterPlan]) -> Result<PathBuf, Setback> {
        let mut text = String::new();
        for plan in plans {
            if self.needs_fingerprints(plan) && plan.scope == Scope::Everywhere {
                text += &emit::stand_in(plan);
            }
        }

        let source = self.context.request.work().join("stand_ins.c");
        error::write(&source, text)?;
        Ok(source)
    }

    fn compile_unit(&self, unit: usize, plans: &[AdapterPlan]) -> Result<PathBuf, Setback> {
        let own: Vec<&AdapterPlan> = plans.iter().filter(|plan| plan.patches(unit)).collect();
        let patch = match emit::patch(unit, &self.context.sources.units[unit], &own) {
            Ok(patch) => patch,
            Err((id, reason)) => return Err(Setback::keep(id, reason)),
        };
        self.compile_patched(unit, &patch)
            .map_err(|message| self.blame(unit, &own, &message))
    }

    /// Keeps those of a unit's functions whose guards do not compile, or all if the fault is not in some of them.
    fn blame(&self, unit: usize, own: &[&AdapterPlan], message: &str) -> Setback {
        let reason = |message: &str| Reason::Unpatchable(toolchain::gist(message));
        let check = |some: &[&AdapterPlan]| match emit::patch(
            unit,
            &self.context.sources.units[unit],
            some,
        ) {
            Ok(patch) => self.compile_patched(unit, &patch).map(drop),
            Err(_) => Ok(()),
        };

        let mut kept = Vec::new();
        if own.len() > 1 && failure::blames_input(message) {
            for (plan, message) in culprits::among(own, &check) {
                kept.push((plan.id, reason(&message)));
            }
        }
        if kept.is_empty() {
            return Setback::keep_all(own.iter().copied(), &reason(message));
        }
        Setback::Keep(kept)
    }

    fn compile_patched(&self, unit: usize, patch: &Patch) -> Result<PathBuf, String> {
        let Context {
            request,
            sources,
            server,
            ..
        } = self.context;
        let compilation = match self.destination {
            Destination::Probe => &server.platform.unit(self.context.compilation(unit)),
            Destination::Program => self.context.compilation(unit),
        };

        let mut patch = patch.clone();
        if let Some(sums) = self.context.sums.get(&self.context.parts[unit].unit) {
            patch.extend(&sums.patch);
        }

        let stem = request.folder.join(format!("patched/facc-{unit}"));
        let copy = patch.write(compilation, &sources.units[unit].inclusions, &stem)?;
        if request.config.purpose == Purpose::Emit && !copy.forced_copies.is_empty() {
            let why =
                "it is reached through `-include`, and an emitted folder cannot change that flag";
            return Err(why.into());
        }

        let object = request.work().join(format!("patched{unit}.o"));
        compilation.compile(&copy, &object)?;
        Ok(object)
    }

    fn compile_adapter(&self, plan: &AdapterPlan) -> Result<PathBuf, Setback> {
        let request = self.context.request;
        let source = adapter_file(self.context, plan);
        let header = source.with_extension("h");
        let header_name = header.file_name().unwrap_or_default().to_string_lossy();

        let text = emit::adapter(plan, &self.findings.conventions[&plan.id], &header_name);
        error::write(&source, text.source)?;
        if let Some(tables) = text.header {
            error::write(&header, tables)?;
        }

        let object = request.work().join(format!("adapter{}.o", plan.id));
        let kernels = self.kernels.map(|kernels| kernels.symbol.as_str());
        match self
            .tools
            .compile_adapter(&request.environment, &source, kernels, &object)
        {
            Ok(()) => Ok(object),
            Err(message) => {
                let reason = Reason::Verification(toolchain::gist(&message));
                Err(Setback::keep(plan.id, reason))
            }
        }
    }
}
