//! Builds the shared libraries in which the probe runs the originals.
//!
//! A library holds only the units that the candidates need. A unit is copied and extended where an experiment
//! must reach something static in it.

use super::Candidates;
use crate::analysis::candidates::{self, Candidate, Setup};
use crate::analysis::sources::Sources;
use crate::driver::{Context, Findings, culprits, example, linking};
use crate::frontend::c::emit;
use crate::frontend::c::probe::Export;
use crate::harness::probe::{Entry, Library};
use crate::ir::{FunctionId, Region};
use crate::spec::Root;
use facc_core::patch::Patch;
use facc_core::reason::Reason;
use facc_core::toolchain::Source;
use facc_core::{failure, parallel, toolchain};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::OnceLock;

pub(super) struct Libraries {
    contents: Contents,
    instrumented: Library,
    /// Few functions need a traced library, so one is built when it is first asked for, with only the units that they
    /// need. This has one for each such set of units.
    traced: BTreeMap<BTreeSet<usize>, OnceLock<Result<Library, Vec<Obstacle>>>>,
    traced_objects: BTreeMap<usize, OnceLock<Result<PathBuf, Obstacle>>>,
    /// The units that each function needs.
    needs: BTreeMap<FunctionId, BTreeSet<usize>>,
}

/// What a library is built from.
struct Contents {
    /// The source of each unit, or its extended copy.
    sources: BTreeMap<usize, Source>,
    exports: Vec<Export>,
    example: example::Linked,
}

/// Why a library cannot be built or loaded.
#[derive(Clone)]
struct Obstacle {
    /// The unit that is to blame, if one is.
    unit: Option<usize>,
    reason: Reason,
}

impl Obstacle {
    fn failed_tool(unit: Option<usize>, message: &str) -> Obstacle {
        let reason = Reason::Probe(toolchain::gist(message));
        Obstacle { unit, reason }
    }
}

#[derive(Clone, Copy)]
enum Variant {
    Instrumented,
    Traced,
}

impl Variant {
    fn file_stem(self) -> &'static str {
        match self {
            Variant::Instrumented => "probed",
            Variant::Traced => "traced",
        }
    }
}

impl Libraries {
    /// The library whose steps are counted and whose accesses are checked.
    pub fn instrumented(&self) -> &Library {
        &self.instrumented
    }

    /// A library with this function that reports each of its accesses to memory.
    pub fn traced(&self, context: &Context, id: FunctionId) -> Result<&Library, Reason> {
        let units = &self.needs[&id];
        let library = self.traced[units].get_or_init(|| {
            let compiled = parallel::map(context.jobs(), units.iter().collect(), |unit| {
                let source = &self.contents.sources[unit];
                let object = &self.traced_objects[unit];
                let build = || compile(context, *unit, source, Variant::Traced);
                object.get_or_init(build).clone()
            });
            let name = format!("traced{id}-");
            link(
                context,
                &self.contents,
                units,
                compiled,
                (Variant::Traced, &name),
            )
        });
        match library {
            Ok(library) => Ok(library),
            Err(obstacles) => Err(obstacles[0].reason.clone()),
        }
    }
}

/// Drops the candidates that need a unit which cannot be in the library. Gives `None` if that leaves none.
pub(super) fn build(
    context: &Context,
    candidates: &mut Candidates,
    findings: &mut Findings,
) -> Option<Libraries> {
    while !candidates.is_empty() {
        let all: Vec<&Candidate> = candidates.values().flatten().collect();
        let obstacles = match try_build(context, &all) {
            Ok(libraries) => return Some(libraries),
            Err(obstacles) => obstacles,
        };

        let mut blamed = uncallable(context, candidates, &obstacles);
        if blamed.is_empty() {
            blamed = blame(context.sources, candidates, &obstacles);
        }
        for (id, reason) in blamed {
            candidates.remove(&id);
            findings.kept.insert(id, reason);
        }
    }
    None
}

fn try_build(context: &Context, candidates: &[&Candidate]) -> Result<Libraries, Vec<Obstacle>> {
    let contents = contents(context, candidates)?;

    // Loading the library runs its initialisers, so none may be in it that is not safe to run.
    let mut hazards = Vec::new();
    for &unit in contents.sources.keys() {
        if let Some(reason) = load_hazard(context, unit) {
            hazards.push(Obstacle {
                unit: Some(unit),
                reason,
            });
        }
    }
    if !hazards.is_empty() {
        return Err(hazards);
    }

    let variant = Variant::Instrumented;
    let units: BTreeSet<usize> = contents.sources.keys().copied().collect();
    let compiled = parallel::map(context.jobs(), units.iter().collect(), |unit| {
        compile(context, *unit, &contents.sources[unit], variant)
    });
    let instrumented = link(context, &contents, &units, compiled, (variant, "probed"))?;

    let mut needs: BTreeMap<FunctionId, BTreeSet<usize>> = BTreeMap::new();
    for candidate in candidates {
        let own = needs.entry(candidate.callee.id).or_default();
        own.extend(&units_for(context, candidate) & &units);
        own.extend(&contents.example.units);
    }
    let sets = needs.values().cloned();
    Ok(Libraries {
        instrumented,
        traced: sets.map(|it| (it, OnceLock::new())).collect(),
        traced_objects: units.iter().map(|it| (*it, OnceLock::new())).collect(),
        needs,
        contents,
    })
}

/// The units that the experiments on one candidate can get to.
fn units_for(context: &Context, candidate: &Candidate) -> BTreeSet<usize> {
    let mut functions = called_by([candidate]);
    functions.extend(&candidate.assumptions.code);
    let mut units = linking::needed_units(context.sources, functions);
    for root in roots(&[candidate]) {
        if let Some((root, address)) = context.symbols.address(root) {
            units.insert(address.unit);
            units.extend(linking::units_behind(context.sources, root));
        }
    }
    units
}

fn load_hazard(context: &Context, unit: usize) -> Option<Reason> {
    match &context.parts[unit].load_hazard {
        Some(initialiser) => Some(Reason::RunsAtLoad(initialiser.clone())),
        None => candidates::load_hazard(context.sources, |other| other == unit),
    }
}

/// The candidates that make a unit fail which compiles without them, by the calls that are added to it for them.
fn uncallable(
    context: &Context,
    candidates: &Candidates,
    obstacles: &[Obstacle],
) -> Vec<(FunctionId, Reason)> {
    let all: Vec<FunctionId> = candidates.keys().copied().collect();
    let mut found = Vec::new();
    for obstacle in obstacles {
        let (Some(unit), Reason::Probe(_)) = (obstacle.unit, &obstacle.reason) else {
            continue;
        };
        let try_source = |source: &Source| compile(context, unit, source, Variant::Instrumented);
        if try_source(&context.compilation(unit).source()).is_err() {
            continue;
        }

        let check = |some: &[FunctionId]| {
            let some: Vec<&Candidate> = some.iter().flat_map(|id| &candidates[id]).collect();
            match contents(context, &some).map(|mut it| it.sources.remove(&unit)) {
                Ok(Some(source)) => try_source(&source).map(drop),
                _ => Ok(()),
            }
        };
        for (id, obstacle) in culprits::among(&all, &check) {
            found.push(match obstacle.reason {
                // A failure of the machine says nothing about the function.
                Reason::Probe(message) if failure::blames_input(&message) => {
                    (id, Reason::Uncallable(without_place(&message).into()))
                }
                reason => (id, reason),
            });
        }
    }
    found
}

/// A compiler's error without its file and line, which lie in a copy that the user never sees.
fn without_place(message: &str) -> &str {
    message
        .split_once("error: ")
        .map_or(message, |(_, rest)| rest)
}

/// The candidates that need a unit which is to blame, each with the reason. If none does, all are blamed.
fn blame(
    sources: &Sources,
    candidates: &Candidates,
    obstacles: &[Obstacle],
) -> Vec<(FunctionId, Reason)> {
    let mut blamed = Vec::new();
    for (&id, interpretations) in candidates {
        let mut functions = called_by(interpretations);
        functions.extend(interpretations.iter().flat_map(|it| &it.assumptions.code));
        let units = linking::needed_units(sources, functions);

        let in_its_way = obstacles
            .iter()
            .find(|it| it.unit.is_some_and(|unit| units.contains(&unit)));
        if let Some(obstacle) = in_its_way {
            blamed.push((id, obstacle.reason.clone()));
        }
    }

    if blamed.is_empty() {
        for &id in candidates.keys() {
            blamed.push((id, obstacles[0].reason.clone()));
        }
    }
    blamed
}

/// The functions that the experiments on these candidates call: themselves, and the constructors of their plans.
pub(super) fn called_by<'a, 's: 'a>(
    candidates: impl IntoIterator<Item = &'a Candidate<'s>>,
) -> BTreeSet<FunctionId> {
    let mut functions = BTreeSet::new();
    for candidate in candidates {
        functions.insert(candidate.callee.id);
        for setup in &candidate.setups {
            functions.extend(setup.constructors.iter().map(|it| it.id));
        }
    }
    functions
}

/// The functions that reset the candidates' private state. The experiments on that state call them too.
fn resetters(sources: &Sources, candidates: &[&Candidate]) -> Vec<FunctionId> {
    let mut accessors = BTreeSet::new();
    for global in candidates.iter().flat_map(|it| it.private_writes()) {
        accessors.extend(sources.uses.accessors(global).into_iter().flatten());
    }
    let entries = sources.uses.entries(accessors, &[]).into_iter();
    entries
        .filter(|id| candidates::is_resetter(sources, *id))
        .collect()
}

/// All that the experiments may need the address of.
fn roots(candidates: &[&Candidate]) -> BTreeSet<Root> {
    let mut roots = BTreeSet::new();
    for candidate in candidates {
        roots.extend(candidate.guarded.iter().map(|(id, _)| Root::Global(*id)));
        roots.extend(&candidate.roots);
        let constants = candidate.setups.iter().flat_map(Setup::constants);
        roots.extend(constants.map(Root::Global));
        roots.extend(candidate.assumptions.code.iter().copied().map(Root::Code));
    }
    roots
}

fn contents(context: &Context, candidates: &[&Candidate]) -> Result<Contents, Vec<Obstacle>> {
    let sources = context.sources;
    let mut called = called_by(candidates.iter().copied());
    called.extend(resetters(sources, candidates));

    let mut linked = called.clone();
    linked.extend(candidates.iter().flat_map(|it| &it.assumptions.code));
    let mut units = linking::needed_units(sources, linked);

    let setups = candidates.iter().flat_map(|it| &it.setups);
    let shown = setups.filter_map(|setup| Some(setup.example?.callee));
    let example = example::Linked::new(context, shown.collect());
    units.extend(&example.units);

    // This is the text that is appended to each unit.
    let mut additions = Vec::new();
    for unit in 0..sources.units.len() {
        additions.push(region_definitions(sources, &called, unit));
    }

    let mut exports = Vec::from_iter(example.export());
    for id in called {
        let signature = sources.signatures[&id];
        let symbol = context.symbols.original(id);
        if signature.needs_thunk() {
            additions[sources.unit_of(id)] += &emit::thunk(&symbol, signature);
        }
        exports.push(Export::of(Entry::Function(id), symbol, signature));
    }
    define_inline_functions(sources, &mut additions);

    for root in roots(candidates) {
        if let Some((root, address)) = context.symbols.address(root)
            && let Some(entry) = Entry::address(root)
            && let Some(symbol) = address.accessor
        {
            let unit = address.unit;
            additions[unit] += &emit::accessor(&symbol, &address.name, &sources.units[unit]);
            units.insert(unit);
            units.extend(linking::units_behind(sources, root));
            exports.push(Export::accessor(entry, symbol));
        }
    }

    let copies = parallel::map(context.jobs(), units.into_iter().collect(), |unit| {
        Ok((unit, extended(context, unit, &additions[unit])?))
    });
    let sources = copies.into_iter().collect::<Result<_, Vec<Obstacle>>>()?;
    Ok(Contents {
        sources,
        exports,
        example,
    })
}

/// The outlined copies of those of the functions that are regions of this unit.
fn region_definitions(sources: &Sources, functions: &BTreeSet<FunctionId>, unit: usize) -> String {
    let mut regions = Vec::new();
    for &id in functions {
        if sources.unit_of(id) == unit {
            regions.extend(sources.region(id).cloned());
        }
    }
    Region::plain(&regions)
}

/// C's `inline` functions have no symbol unless one is asked for. The program's build inlines their calls, but
/// the probe's may not.
fn define_inline_functions(sources: &Sources, additions: &mut [String]) {
    for function in &sources.program.functions {
        if !function.inline || function.body.is_none() {
            continue;
        }
        let mut declared = sources.units[function.unit].functions.iter();
        if let Some(signature) = declared.find(|it| it.cpp.is_none() && it.symbol == function.name)
        {
            let name = &signature.name;
            additions[function.unit] += &format!("extern __typeof__({name}) {name};\n");
        }
    }
}

/// The source of a unit with some text at its end.
fn extended(context: &Context, unit: usize, addition: &str) -> Result<Source, Vec<Obstacle>> {
    let compilation = context.compilation(unit);
    if addition.is_empty() {
        return Ok(compilation.source());
    }

    let patch = Patch {
        after: addition.into(),
        ..Patch::default()
    };
    let stem = context.request.work().join(format!("probed{unit}"));
    let inclusions = &context.sources.units[unit].inclusions;
    patch.write(compilation, inclusions, &stem).map_err(|why| {
        let reason = Reason::Unpatchable(why);
        vec![Obstacle {
            unit: Some(unit),
            reason,
        }]
    })
}

fn compile(
    context: &Context,
    unit: usize,
    source: &Source,
    variant: Variant,
) -> Result<PathBuf, Obstacle> {
    let Context {
        request, server, ..
    } = context;
    let compilation = context.compilation(unit);
    let object = request
        .work()
        .join(format!("{}{unit}.o", variant.file_stem()));
    let compiled = match variant {
        Variant::Instrumented => server.instrument(request, compilation, source, &object),
        Variant::Traced => server.trace(request, compilation, source, &object),
    };
    match compiled {
        Ok(()) => Ok(object),
        Err(message) => Err(Obstacle::failed_tool(Some(unit), &message)),
    }
}

/// Links the objects that were `compiled` from these units into a library of this name.
fn link(
    context: &Context,
    contents: &Contents,
    units: &BTreeSet<usize>,
    compiled: Vec<Result<PathBuf, Obstacle>>,
    (variant, name): (Variant, &str),
) -> Result<Library, Vec<Obstacle>> {
    let mut objects = Vec::new();
    let mut obstacles = Vec::new();
    for result in compiled {
        match result {
            Ok(object) => objects.push(object),
            Err(obstacle) => obstacles.push(obstacle),
        }
    }
    if !obstacles.is_empty() {
        return Err(obstacles);
    }

    let absent = linking::absent_symbols(context.sources.program, units);
    let is_traced = matches!(variant, Variant::Traced);
    match contents.example.compile(context, name, is_traced) {
        Ok(files) => objects.extend(files),
        Err(message) => return Err(vec![Obstacle::failed_tool(None, &message)]),
    }
    let library = context
        .server
        .link(context.request, name, &objects, &contents.exports, &absent);
    library.map_err(|message| vec![Obstacle::failed_tool(None, &message)])
}
