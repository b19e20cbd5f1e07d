//! The sources as libraries for the probe, with a way in to the candidates and to what their experiments need.

use super::Context;
use crate::analysis::candidates;
use crate::analysis::candidates::Candidate;
use crate::frontend::c::emit;
use crate::frontend::c::probe::Export;
use crate::harness::probe::{Entry, Library};
use crate::ir::{FunctionId, Region, library};
use crate::spec::Root;
use facc_core::patch::Patch;
use facc_core::reason::Reason;
use facc_core::toolchain::Source;
use facc_core::{parallel, toolchain};
use std::collections::{BTreeMap, BTreeSet};

/// Each unit with its thunks and accessors, and what they export.
pub(super) struct Exposed {
    sources: BTreeMap<usize, Source>,
    exports: Vec<Export>,
}

/// The units that a library must have to run these functions, and its initialisers.
pub(super) fn needed(context: &Context, mut functions: BTreeSet<FunctionId>) -> BTreeSet<usize> {
    let sources = context.sources;
    loop {
        let (units, count) = (sources.uses.units_below(functions.clone()), functions.len());
        functions.extend(
            sources
                .program
                .initialisers
                .iter()
                .filter(|id| units.contains(&sources.unit_of(**id))),
        );
        if functions.len() == count {
            return units;
        }
    }
}

/// The symbols that these units may name, and that neither they nor the standard libraries define.
pub(super) fn absent(context: &Context, units: &BTreeSet<usize>) -> Vec<String> {
    let program = context.sources.program;
    let functions = program
        .functions
        .iter()
        .filter(|it| it.public && (it.body.is_none() || !units.contains(&it.unit)));
    let globals = program
        .globals
        .iter()
        .filter(|it| it.public && !it.per_thread && (!it.defined || !units.contains(&it.unit)));
    let names = functions
        .map(|it| &it.name)
        .chain(globals.map(|it| &it.name));
    // The type information and the tables of a class are harmless, but only its own unit has them.
    let is_of_class = |name: &str| {
        let class = name.strip_prefix("_ZTI").or(name.strip_prefix("_ZTV"));
        class.is_some_and(|class| class.starts_with(|c: char| c == 'N' || c.is_ascii_digit()))
    };
    names
        .filter(|name| {
            (!library::is_harmless(name) || is_of_class(name))
                && !library::is_standard(name)
                && !name.starts_with("llvm.")
        })
        .cloned()
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

pub(super) fn expose(context: &Context, candidates: &[&Candidate]) -> Result<Exposed, Unbuilt> {
    let (request, sources) = (context.request, context.sources);
    let constructors = candidates
        .iter()
        .flat_map(|c| &c.setups)
        .flat_map(|setup| &setup.constructors);
    let mut functions: BTreeSet<FunctionId> = candidates
        .iter()
        .map(|c| &c.callee)
        .chain(constructors)
        .map(|callee| callee.id)
        .collect();
    let accessors = candidates
        .iter()
        .flat_map(|c| c.private_writes())
        .filter_map(|global| sources.uses.accessors(global));
    let sharers = sources.uses.entries(accessors.flatten().collect(), &[]);
    functions.extend(
        sharers
            .into_iter()
            .filter(|id| candidates::is_resetter(sources, *id)),
    );

    let (mut additions, mut exports) = (vec![String::new(); sources.units.len()], Vec::new());
    for (unit, addition) in additions.iter_mut().enumerate() {
        let own = functions.iter().filter(|id| sources.unit_of(**id) == unit);
        *addition += &Region::plain(&Vec::from_iter(
            own.filter_map(|id| sources.region(*id).cloned()),
        ));
    }
    let code = candidates.iter().flat_map(|c| &c.assumptions.code);
    let mut units = needed(context, functions.iter().chain(code).copied().collect());
    for id in functions {
        let (signature, symbol) = (sources.signatures[&id], context.symbols.original(id));
        if !signature.public {
            additions[sources.unit_of(id)] += &emit::thunk(&symbol, signature);
        }
        exports.push(Export::of(Entry::Function(id), symbol, signature));
    }
    // The program's build inlines these, and the probe's may not.
    for function in sources
        .program
        .functions
        .iter()
        .filter(|function| function.inline && function.body.is_some())
    {
        if sources.units[function.unit]
            .functions
            .iter()
            .any(|signature| signature.cpp.is_none() && signature.symbol == function.name)
        {
            additions[function.unit] += &format!("extern __typeof__({0}) {0};\n", function.name);
        }
    }
    let roots = candidates.iter().flat_map(|c| {
        let code = c.assumptions.code.iter().copied().map(Root::Code);
        c.guarded
            .iter()
            .map(|(id, _)| Root::Global(*id))
            .chain(c.roots.iter().copied())
            .chain(code)
    });
    for (root, address) in roots
        .collect::<BTreeSet<_>>()
        .into_iter()
        .filter_map(|root| context.symbols.address(root))
    {
        let Some((entry, symbol)) = Entry::address(root).zip(address.accessor) else {
            continue;
        };
        additions[address.unit] +=
            &emit::accessor(&symbol, &address.name, &sources.units[address.unit]);
        units.insert(address.unit);
        exports.push(Export::accessor(entry, symbol));
    }
    let copy = |unit: usize| {
        let (compilation, stem) = (
            context.compilation(unit),
            request.work().join(format!("probed{unit}")),
        );
        if additions[unit].is_empty() {
            return Ok((unit, compilation.source()));
        }
        let patch = Patch {
            after: additions[unit].clone(),
            ..Patch::default()
        };
        match patch.write(compilation, &sources.units[unit].inclusions, &stem) {
            Ok(source) => Ok((unit, source)),
            Err(why) => Err(vec![(Some(unit), Reason::Unpatchable(why))]),
        }
    };
    let copies = parallel::map(request.environment.jobs, units.into_iter().collect(), copy);
    Ok(Exposed {
        sources: copies.into_iter().collect::<Result<_, _>>()?,
        exports,
    })
}

/// The units that the experiments on these readings need.
pub(super) fn units_of(context: &Context, interpretations: &[Candidate]) -> BTreeSet<usize> {
    let constructors = interpretations
        .iter()
        .flat_map(|it| &it.setups)
        .flat_map(|setup| &setup.constructors);
    let code = interpretations
        .iter()
        .flat_map(|it| &it.assumptions.code)
        .copied();
    needed(
        context,
        interpretations
            .iter()
            .map(|it| &it.callee)
            .chain(constructors)
            .map(|callee| callee.id)
            .chain(code)
            .collect(),
    )
}

/// Why there is no library, and the unit that is to blame, if one is.
pub(super) type Unbuilt = Vec<(Option<usize>, Reason)>;

pub(super) fn unbuilt(unit: Option<usize>, message: &str) -> Unbuilt {
    vec![(unit, Reason::Probe(toolchain::gist(message)))]
}

impl Exposed {
    /// Its units with an initialiser that is not safe to run.
    pub fn load_hazards(&self, context: &Context) -> Unbuilt {
        let hazard = |unit: usize| {
            let in_cpp = context.parts[unit]
                .load_hazard
                .clone()
                .map(Reason::RunsAtLoad);
            Some((
                Some(unit),
                in_cpp
                    .or_else(|| candidates::load_hazard(context.sources, |other| other == unit))?,
            ))
        };
        self.sources.keys().copied().filter_map(hazard).collect()
    }

    /// With its steps counted and its accesses checked, or if `traced`, with its accesses reported.
    pub fn library(&self, context: &Context, traced: bool) -> Result<Library, Unbuilt> {
        let (request, server, name) = (
            context.request,
            &context.server,
            if traced { "traced" } else { "probed" },
        );
        let compile = |(unit, source): (&usize, &Source)| {
            let (object, unit) = (
                request.work().join(format!("{name}{unit}.o")),
                context.compilation(*unit),
            );
            if traced {
                server.trace(request, unit, source, &object)
            } else {
                server.instrument(request, unit, source, &object)
            }
            .map(|()| object)
        };
        let objects = parallel::map(
            request.environment.jobs,
            self.sources.iter().collect(),
            compile,
        );
        let failures = self
            .sources
            .keys()
            .zip(&objects)
            .filter_map(|(unit, it)| Some(unbuilt(Some(*unit), it.as_ref().err()?)));
        let failures: Unbuilt = failures.flatten().collect();
        if !failures.is_empty() {
            return Err(failures);
        }
        let absent = absent(context, &self.sources.keys().copied().collect());
        server
            .link(
                request,
                name,
                &Vec::from_iter(objects.into_iter().flatten()),
                &self.exports,
                &absent,
            )
            .map_err(|message| unbuilt(None, &message))
    }
}
