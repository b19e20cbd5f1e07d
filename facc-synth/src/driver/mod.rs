//! From sources to verified objects: `infer_library` finds the specs, first of functions and then of `regions`, `assemble` builds and verifies the
//! adapters, and `account` writes down what became of each function. `stored` keeps the result.

mod assemble;
mod audit;
mod cache;
mod freeze;
mod hosts;
mod infer_function;
mod infer_library;
mod kernels;
mod libraries;
mod names;
mod offers;
mod profile;
mod ranges;
mod ranking;
mod regions;
mod report;
mod round_trips;
mod state;
mod tuning;

use crate::analysis::sources::{Sources, Unread};
use crate::backend::plan::Symbols;
use crate::cache::Cache;
use crate::frontend::c::prefilter::Part;
use crate::frontend::c::probe::{Server, Stage};
use crate::frontend::c::{clang, emit, prefilter};
use crate::ir::FunctionId;
use crate::{analysis, ir};
use facc_core::config::Purpose;
use facc_core::error::Error;
use facc_core::failure::Mark;
use facc_core::hint::Hint;
use facc_core::product::Product;
use facc_core::reason::Reason;
use facc_core::request::Request;
use facc_core::toolchain::{Compilation, Language};
use facc_core::{device, digest, error, parallel, toolchain};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// A codec has a few hundred.
const MOST_SUSPECTS: usize = 4000;

/// What every stage may look at. Its units are those of `parts`.
struct Context<'s> {
    request: &'s Request,
    measurements: &'s Measurements,
    parts: &'s [Part],
    sources: &'s Sources<'s>,
    symbols: Symbols<'s>,
    server: Server,
    /// The objects of the engine's model, for the server's stage.
    model: Vec<PathBuf>,
}

/// What is known so far, by function.
#[derive(Default)]
struct Findings {
    /// Of each DFT, kept or not.
    conventions: BTreeMap<FunctionId, String>,
    kept: BTreeMap<FunctionId, Reason>,
    /// A call with a wrong result, in words.
    examples: BTreeMap<FunctionId, String>,
    /// The candidates and what prepares for them, and the time that the experiments on each candidate took.
    run: BTreeSet<FunctionId>,
    seconds: BTreeMap<FunctionId, f64>,
    /// How many functions were not tried.
    skipped: usize,
}

impl<'s> Context<'s> {
    fn hints(&self, id: FunctionId) -> Vec<&Hint> {
        let signature = self.sources.signatures[&id];
        let applies = |hint: &Hint| {
            signature.region.is_none()
                || signature
                    .parameters
                    .iter()
                    .any(|it| it.name == hint.subject)
        };
        self.request
            .hints
            .iter()
            .filter(|hint| hint.function == signature.name && applies(hint))
            .collect()
    }

    fn compilation(&self, unit: usize) -> &'s Compilation {
        &self.request.units()[self.parts[unit].unit]
    }
}

/// The units in which libclang has found an error, each with that.
type Faulty = BTreeMap<usize, String>;

/// What `cargo facc tune` and `cargo facc profile` have stored in the package. Each is empty without its file.
struct Measurements {
    tuning: facc_kernels::Tuning,
    profile: crate::profile::Profile,
}

/// Finds what can be replaced in a library, and gives the verified objects that replace it.
pub fn synthesise(request: &Request) -> Result<Product, Error> {
    let measurements = Measurements {
        tuning: tuning::read(&request.config, &request.environment, &request.work())?,
        profile: crate::profile::Profile::read(request)?,
    };
    let product = run(request, &measurements)?;
    if request.config.purpose == Purpose::Tune {
        tuning::compile_harnesses(request, &product.functions)?;
    }
    Ok(product)
}

fn run(request: &Request, measurements: &Measurements) -> Result<Product, Error> {
    // A tree is read again without such units. The second survey comes from the cache.
    let mut faulty = Faulty::new();
    loop {
        let known = faulty.len();
        let product = run_without(request, measurements, &mut faulty)?;
        if faulty.len() == known || !request.config.is_tree() {
            return Ok(product);
        }
    }
}

fn run_without(
    request: &Request,
    measurements: &Measurements,
    faulty: &mut Faulty,
) -> Result<Product, Error> {
    let start = Mark::now();
    let stages = (Stage::host(request), Stage::exact(request));
    let tools = if let (None, Err(why)) = &stages {
        Err(why.clone())
    } else {
        clang::version(&request.environment.clang)
    };
    let compiler = toolchain::ask(request.tools.own().arg("--version"));
    let prepared = tools.and_then(|clang| {
        let cache = Cache::new(request, (clang, &compiler));
        Ok((prefilter::outline_units(request, &cache)?, cache))
    });
    let (mut survey, cache) = match prepared {
        Ok(prepared) => prepared,
        Err(why) => return Ok(Product::unexamined(why)),
    };
    for (unit, why) in faulty.iter() {
        survey.outlines[*unit].clear();
        survey.unread.push(why.clone());
    }
    // A short list of files gets the line that would unlock fixed point.
    let integers = request.config.fixed_point || request.lists_files();
    let is_alone =
        request.lists_files() && matches!(request.units(), [only] if only.language == Language::C);
    let prunes = request.config.is_tree() && !request.config.exhaustive;
    let search = prefilter::Search { integers, prunes };
    let (parts, skipped) = prefilter::choose(&survey.outlines, search, |symbol| {
        is_alone || names::is_named(request, symbol)
    });
    let suspects: usize = parts.iter().map(|part| part.suspects.len()).sum();
    if suspects > MOST_SUSPECTS {
        let why = format!(
            "{suspects} functions could be a transform, and FACC tries {MOST_SUSPECTS} at most; name a part of the sources"
        );
        return Ok(Product::unexamined(why));
    }
    let has_all_c = survey.unread.is_empty() && request.originals.skipped.is_empty();
    let is_blank = |unseen: &ir::Unseen| unseen.everything.is_some() && unseen.names.is_empty();
    let unread = Unread {
        has_sources: !has_all_c
            || !request.originals.foreign.is_empty()
            || survey.unseen.iter().any(is_blank),
        names: survey
            .unseen
            .iter()
            .flat_map(|unseen| unseen.names.iter().cloned())
            .collect(),
    };
    let units: Vec<usize> = parts.iter().map(|part| part.unit).collect();

    let inputs = Vec::from_iter(parts.iter().map(|part| {
        (
            &cache.units[part.unit],
            Part {
                unit: 0,
                ..part.clone()
            },
        )
    }));
    let config = &request.config;
    let modes = (
        config.purpose,
        &config.frozen,
        request.lists_files(),
        &config.required,
    );
    let key = format!(
        "{}{}{modes:?}{:?}{inputs:?}",
        request.symbol_prefix(),
        request.settings(),
        measurements.tuning
    );
    let key = format!(
        "{key}{}{}{unread:?}{prunes}{}",
        request.target.name,
        model_digest(request),
        config.exhaustive
    );
    let key = format!("{key}{:?}", measurements.profile);
    // A frozen entry names every unit.
    let key = if config.purpose == Purpose::Freeze {
        format!("{key}{:?}", cache.units)
    } else {
        key
    };
    let mut product = match cache::get(request, &cache, &key, &units) {
        Some(product) => product,
        None => {
            let ir = units.iter().map(|unit| survey.ir[*unit].take()).collect();
            let product =
                read_and_stage(request, measurements, stages, &parts, &unread, ir, faulty)?;
            if !product.gaps.is_empty() {
                return Ok(product);
            }
            if !product.is_provisional && start.failure().is_none() {
                cache::put(request, &cache, &key, &units, &product);
            }
            product
        }
    };
    (product.unread, product.skipped) = (survey.unread, product.skipped + skipped);
    if request.lists_files() {
        report::add_others(request, &cache, &units, &mut product);
        let outlines = request
            .units()
            .iter()
            .zip(&survey.outlines)
            .filter(|(unit, _)| unit.language == Language::Cpp);
        product.others = outlines
            .flat_map(|(_, outline)| prefilter::public_functions(outline))
            .collect();
    }
    // A name that is not among the functions may be in a source that was left out.
    if has_all_c {
        let known = Vec::from_iter(
            product
                .functions
                .iter()
                .map(|function| function.name.as_str()),
        );
        names::check_functions(request, &known)?;
    }
    Ok(product)
}

/// Changes with the sources and the header of the engine's model.
fn model_digest(request: &Request) -> String {
    let sources = request.target.engine.iter().flat_map(|engine| {
        let code = &engine.description.model;
        code.sources.iter().cloned().chain(
            code.includes
                .iter()
                .map(|folder| folder.join(&engine.description.header)),
        )
    });
    sources
        .map(|file| digest::of(std::fs::read(file).unwrap_or_default()))
        .collect()
}

/// `ir` has that of each part. Each function and global that `earlier` has keeps its number.
fn link(request: &Request, parts: &[Part], ir: &[String], earlier: &ir::Program) -> ir::Program {
    // Most of a unit of C++ is the standard library's.
    let is_cpp = |part: &Part| request.units()[part.unit].language == Language::Cpp;
    let slices = Vec::from_iter(
        parts
            .iter()
            .map(|part| is_cpp(part).then_some((&part.read, &part.exposed))),
    );

    let mut program = ir::link(ir, &slices, earlier);
    for (index, part) in parts.iter().enumerate() {
        analysis::allow_for(
            &mut program,
            index,
            &clang::unseen(request, &request.units()[part.unit]),
        );
    }
    program
}

/// `stages` are the host and the exact one, where they can be had. `ir` has that of each part, if it is at hand.
fn read_and_stage(
    request: &Request,
    measurements: &Measurements,
    (host, exact): (Option<Stage>, Result<Stage, String>),
    parts: &[Part],
    unread: &Unread,
    ir: Vec<Option<String>>,
    faulty: &mut Faulty,
) -> Result<Product, Error> {
    let read = || {
        let lower = |(part, ir): (&Part, Option<String>)| {
            ir.map_or_else(
                || prefilter::read_ir(request, &request.units()[part.unit]),
                Ok,
            )
        };
        let ir: Vec<String> = parallel::map(
            request.environment.jobs,
            parts.iter().zip(ir).collect(),
            lower,
        )
        .into_iter()
        .collect::<Result<_, _>>()?;
        let program = || link(request, parts, &ir, &ir::Program::default());
        let parse = |(part, ir): (&Part, &String)| {
            let unit = clang::parse(request, &request.units()[part.unit], ir, &part.read);
            unit.inspect_err(|why| drop(faulty.insert(part.unit, why.clone())))
        };
        let (units, program) = parallel::both(
            || parts.iter().zip(&ir).map(parse).collect::<Vec<_>>(),
            program,
        );
        Ok::<_, String>((
            units.into_iter().collect::<Result<Vec<_>, _>>()?,
            program,
            ir,
        ))
    };
    // Where there is no choice of stage, its server is built meanwhile.
    let early = || {
        exact
            .iter()
            .filter(|_| host.is_none())
            .for_each(|stage| drop(Server::shared(request, stage)))
    };
    let (units, program, ir) = match parallel::both(read, early).0 {
        Ok(read) => read,
        Err(why) => return Ok(Product::unexamined(why)),
    };
    let sources = Sources::new(&units, &program, &measurements.profile, unread);
    names::check_subjects(request, &sources)?;
    let is_same = |stage: &Stage| {
        let originals = parts.iter().map(|part| &request.units()[part.unit]);
        units
            .iter()
            .zip(originals)
            .all(|(unit, original)| clang::means_the_same(unit, original, &stage.unit(original)))
    };
    let on_host = host
        .filter(is_same)
        .map(|stage| on_stage(request, measurements, &stage, parts, &sources, &ir))
        .transpose()?;
    // Only the target's own code shows how its tables lie.
    match (on_host, exact) {
        (Some(product), Ok(_)) if !product.is_provisional && product.gaps.is_empty() => Ok(product),
        (_, Ok(stage)) => on_stage(request, measurements, &stage, parts, &sources, &ir),
        (Some(product), Err(_)) => Ok(product),
        (None, Err(why)) => Ok(Product::unexamined(format!(
            "it may mean something else on the host, and {why}"
        ))),
    }
}

fn on_stage(
    request: &Request,
    measurements: &Measurements,
    stage: &Stage,
    parts: &[Part],
    sources: &Sources,
    ir: &[String],
) -> Result<Product, Error> {
    let server = match Server::shared(request, stage) {
        Ok(server) => server,
        Err(message) => {
            return Ok(Product::unexamined(format!(
                "the probe cannot be built: {}",
                toolchain::gist(&message)
            )));
        }
    };
    let mut model = Vec::new();
    if let Some(engine) = &request.target.engine {
        model = device::compile(
            request,
            &engine.description,
            true,
            &stage.tools.with("-fPIC"),
            &request.work().join("model"),
        )?;
        audit::audit(request, &engine.description, &server, &model)?;
    }
    let context = Context {
        request,
        measurements,
        parts,
        sources,
        symbols: Symbols::new(request, sources),
        server,
        model,
    };
    let mut findings = Findings::default();
    let mut specs = infer_library::infer_library(
        &context,
        &mut findings,
        Vec::from_iter(sources.signatures.keys().copied()),
    );
    if let Some(Reason::Contradicts(hint, problem)) = findings
        .kept
        .values()
        .find(|reason| matches!(reason, Reason::Contradicts(..)))
    {
        return Err(hint.error(problem.clone()));
    }
    ranking::export(&context, &findings)?;
    let outlined = regions::outline(&context, &mut findings, ir);
    let outlined = outlined.as_ref().map(|(units, program)| {
        Sources::new(units, program, &measurements.profile, sources.unread)
    });
    let sources = outlined.as_ref().unwrap_or(sources);
    let context = Context {
        sources,
        symbols: Symbols::new(request, sources),
        ..context
    };
    let regions = sources
        .signatures
        .keys()
        .copied()
        .filter(|id| sources.region(*id).is_some());
    specs.extend(infer_library::infer_library(
        &context,
        &mut findings,
        regions.collect(),
    ));
    if request.config.purpose == Purpose::Profile {
        return profile::record(&context, &mut findings);
    }
    let (objects, adapters) = assemble::assemble(&context, specs, &mut findings)?;
    // Of two regions in one function, the first has the harness.
    for plan in adapters
        .iter()
        .rev()
        .map(|adapter| &adapter.plan)
        .filter(|_| request.config.purpose.needs_harness())
    {
        error::write(
            &request
                .folder
                .join(format!("{}.harness.c", plan.signature.name)),
            emit::harness(sources, plan),
        )?;
    }
    let (functions, routes) = report::account(&context, &findings, &adapters);
    let replaced = objects
        .patched
        .into_iter()
        .map(|(unit, object)| (parts[unit].unit, object))
        .collect();
    let is_provisional = findings
        .kept
        .values()
        .any(|reason| matches!(reason, Reason::Probe(_)));
    let (added, skipped) = (objects.added, findings.skipped);
    let product = Product {
        replaced,
        added,
        functions,
        routes,
        is_provisional,
        skipped,
        ..Product::default()
    };
    if request.config.purpose == Purpose::Freeze {
        freeze::entry::freeze(request, &freeze::gather(&context, &adapters), &product)?;
    }
    Ok(product)
}
