//! From sources to verified objects: `study` finds the specs, first of functions and then of `regions`, `assemble` builds and verifies the
//! adapters, and `account` writes down what became of each function. `stored` keeps the result.

mod account;
mod assemble;
mod audit;
mod examine;
mod frost;
mod hosts;
mod kernels;
mod libraries;
mod names;
mod offers;
mod ranges;
mod ranking;
mod record;
mod regions;
mod round_trips;
mod state;
mod stored;
mod study;

use crate::cache::Cache;
use crate::compilation::{Compilation, Language};
use crate::error::{self, Error};
use crate::failure::Mark;
use crate::flow::{self, FunctionId};
use crate::hint::Hint;
use crate::pipeline::{Job, Product};
use crate::plan::Symbols;
use crate::probe::{Server, Stage};
use crate::reason::Reason;
use crate::sources::{Sources, Unread};
use crate::survey::{self, Part};
use crate::{digest, driver, emit, frozen, parallel, scan, toolchain};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// A codec has a few hundred.
const MOST_SUSPECTS: usize = 4000;

/// What every stage may look at. Its units are those of `parts`.
struct Context<'s> {
    job: &'s Job<'s>,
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
        let applies =
            |hint: &Hint| signature.region.is_none() || signature.parameters.iter().any(|it| it.name == hint.subject);
        self.job.hints.iter().filter(|hint| hint.function == signature.name && applies(hint)).collect()
    }

    fn compilation(&self, unit: usize) -> &'s Compilation {
        &self.job.units()[self.parts[unit].unit]
    }
}

/// The units in which libclang has found an error, each with that.
type Faulty = BTreeMap<usize, String>;

pub(crate) fn run(job: &Job) -> Result<Product, Error> {
    // A tree is read again without such units. The second survey comes from the cache.
    let mut faulty = Faulty::new();
    loop {
        let known = faulty.len();
        let product = run_without(job, &mut faulty)?;
        if faulty.len() == known || !job.config.is_tree() {
            return Ok(product);
        }
    }
}

fn run_without(job: &Job, faulty: &mut Faulty) -> Result<Product, Error> {
    let start = Mark::now();
    let stages = (Stage::host(job), Stage::exact(job));
    let tools = if let (None, Err(why)) = &stages { Err(why.clone()) } else { scan::version(job) };
    let compiler = toolchain::ask(job.tools.own().arg("--version"));
    let prepared = tools.and_then(|clang| {
        let cache = Cache::new(job, &format!("{clang}{compiler:?}"));
        Ok((survey::survey(job, &cache)?, cache))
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
    let integers = job.config.fixed_point || job.lists_files();
    let is_alone = job.lists_files() && matches!(job.units(), [only] if only.language == Language::C);
    let prunes = job.config.is_tree() && !job.config.exhaustive;
    let (parts, skipped) =
        survey::choose(&survey.outlines, integers, prunes, |symbol| is_alone || names::is_named(job, symbol));
    let suspects: usize = parts.iter().map(|part| part.suspects.len()).sum();
    if suspects > MOST_SUSPECTS {
        let why = format!(
            "{suspects} functions could be a transform, and FACC tries {MOST_SUSPECTS} at most; name a part of the sources"
        );
        return Ok(Product::unexamined(why));
    }
    let has_all_c = survey.unread.is_empty() && job.originals.skipped.is_empty();
    let is_blank = |unseen: &scan::Unseen| unseen.everything.is_some() && unseen.names.is_empty();
    let unread = Unread {
        has_sources: !has_all_c || !job.originals.foreign.is_empty() || survey.unseen.iter().any(is_blank),
        names: survey.unseen.iter().flat_map(|unseen| unseen.names.iter().cloned()).collect(),
    };
    let units: Vec<usize> = parts.iter().map(|part| part.unit).collect();

    let inputs = Vec::from_iter(parts.iter().map(|part| (&cache.units[part.unit], Part { unit: 0, ..part.clone() })));
    let (config, environment) = (job.config, &job.environment);
    let modes = (config.harness, environment.freezer, &config.frozen, job.lists_files(), &config.required);
    let key = format!("{}{}{modes:?}{:?}{inputs:?}", job.symbol_prefix(), job.settings(), job.tuning);
    let key = format!("{key}{}{}{unread:?}{prunes}{}", job.target.name, model_digest(job), config.exhaustive);
    let key = format!("{key}{:?}{}", job.profile, environment.profiler);
    // A frozen entry names every unit.
    let key = if environment.freezer { format!("{key}{:?}", cache.units) } else { key };
    let mut product = match stored::get(job, &cache, &key, &units) {
        Some(product) => product,
        None => {
            let ir = units.iter().map(|unit| survey.ir[*unit].take()).collect();
            let product = synthesise(job, stages, &parts, &unread, ir, faulty)?;
            if !product.gaps.is_empty() {
                return Ok(product);
            }
            if !product.is_provisional && start.failure().is_none() {
                stored::put(job, &cache, &key, &units, &product);
            }
            product
        }
    };
    (product.unread, product.skipped) = (survey.unread, product.skipped + skipped);
    if job.lists_files() {
        account::add_others(job, &cache, &units, &mut product);
        let outlines = job.units().iter().zip(&survey.outlines).filter(|(unit, _)| unit.language == Language::Cpp);
        product.others = outlines.flat_map(|(_, outline)| survey::public_functions(outline)).collect();
    }
    // A name that is not among the functions may be in a source that was left out.
    if has_all_c {
        let known = Vec::from_iter(product.functions.iter().map(|function| function.name.as_str()));
        names::check_functions(job, &known)?;
    }
    Ok(product)
}

/// Changes with the sources and the header of the engine's model.
fn model_digest(job: &Job) -> String {
    let sources = job.target.engine.iter().flat_map(|engine| {
        let code = &engine.description.model;
        code.sources.iter().cloned().chain(code.includes.iter().map(|folder| folder.join(&engine.description.header)))
    });
    sources.map(|file| digest::of(std::fs::read(file).unwrap_or_default())).collect()
}

/// `ir` has that of each part. Each function and global that `earlier` has keeps its number.
fn link(job: &Job, parts: &[Part], ir: &[String], earlier: &flow::Program) -> flow::Program {
    // Most of a unit of C++ is the standard library's.
    let is_cpp = |part: &Part| job.units()[part.unit].language == Language::Cpp;
    let slices = Vec::from_iter(parts.iter().map(|part| is_cpp(part).then_some((&part.read, &part.exposed))));

    let mut program = flow::link(ir, &slices, earlier);
    for (index, part) in parts.iter().enumerate() {
        flow::allow_for(&mut program, index, &scan::unseen(job, &job.units()[part.unit]));
    }
    program
}

/// `stages` are the host and the exact one, where they can be had. `ir` has that of each part, if it is at hand.
fn synthesise(
    job: &Job,
    (host, exact): (Option<Stage>, Result<Stage, String>),
    parts: &[Part],
    unread: &Unread,
    ir: Vec<Option<String>>,
    faulty: &mut Faulty,
) -> Result<Product, Error> {
    let read = || {
        let lower =
            |(part, ir): (&Part, Option<String>)| ir.map_or_else(|| survey::read(job, &job.units()[part.unit]), Ok);
        let ir: Vec<String> = parallel::map(job.environment.jobs, parts.iter().zip(ir).collect(), lower)
            .into_iter()
            .collect::<Result<_, _>>()?;
        let program = || link(job, parts, &ir, &flow::Program::default());
        let parse = |(part, ir): (&Part, &String)| {
            let unit = scan::parse(job, &job.units()[part.unit], ir, &part.read);
            unit.inspect_err(|why| drop(faulty.insert(part.unit, why.clone())))
        };
        let (units, program) = parallel::both(|| parts.iter().zip(&ir).map(parse).collect::<Vec<_>>(), program);
        Ok::<_, String>((units.into_iter().collect::<Result<Vec<_>, _>>()?, program, ir))
    };
    // Where there is no choice of stage, its server is built meanwhile.
    let early = || exact.iter().filter(|_| host.is_none()).for_each(|stage| drop(Server::shared(job, stage)));
    let (units, program, ir) = match parallel::both(read, early).0 {
        Ok(read) => read,
        Err(why) => return Ok(Product::unexamined(why)),
    };
    let sources = Sources::new(&units, &program, &job.profile, unread);
    names::check_subjects(job, &sources)?;
    let is_same = |stage: &Stage| {
        let originals = parts.iter().map(|part| &job.units()[part.unit]);
        units.iter().zip(originals).all(|(unit, original)| scan::means_the_same(unit, original, &stage.unit(original)))
    };
    let on_host = host.filter(is_same).map(|stage| on_stage(job, &stage, parts, &sources, &ir)).transpose()?;
    // Only the target's own code shows how its tables lie.
    match (on_host, exact) {
        (Some(product), Ok(_)) if !product.is_provisional && product.gaps.is_empty() => Ok(product),
        (_, Ok(stage)) => on_stage(job, &stage, parts, &sources, &ir),
        (Some(product), Err(_)) => Ok(product),
        (None, Err(why)) => Ok(Product::unexamined(format!("it may mean something else on the host, and {why}"))),
    }
}

fn on_stage(job: &Job, stage: &Stage, parts: &[Part], sources: &Sources, ir: &[String]) -> Result<Product, Error> {
    let server = match Server::shared(job, stage) {
        Ok(server) => server,
        Err(message) => {
            return Ok(Product::unexamined(format!("the probe cannot be built: {}", toolchain::gist(&message))));
        }
    };
    let mut model = Vec::new();
    if let Some(engine) = &job.target.engine {
        model = driver::compile(job, &engine.description, true, &stage.tools.with("-fPIC"), &job.work().join("model"))?;
        audit::audit(job, &engine.description, &server, &model)?;
    }
    let context = Context { job, parts, sources, symbols: Symbols::new(job, sources), server, model };
    let mut findings = Findings::default();
    let mut specs = study::study(&context, &mut findings, Vec::from_iter(sources.signatures.keys().copied()));
    if let Some(Reason::Contradicts(hint, problem)) =
        findings.kept.values().find(|reason| matches!(reason, Reason::Contradicts(..)))
    {
        return Err(hint.error(problem.clone()));
    }
    ranking::export(&context, &findings)?;
    let outlined = regions::outline(&context, &mut findings, ir);
    let outlined = outlined.as_ref().map(|(units, program)| Sources::new(units, program, &job.profile, sources.unread));
    let sources = outlined.as_ref().unwrap_or(sources);
    let context = Context { sources, symbols: Symbols::new(job, sources), ..context };
    let regions = sources.signatures.keys().copied().filter(|id| sources.region(*id).is_some());
    specs.extend(study::study(&context, &mut findings, regions.collect()));
    if job.environment.profiler {
        return record::record(&context, &mut findings);
    }
    let (objects, adapters) = assemble::assemble(&context, specs, &mut findings)?;
    // Of two regions in one function, the first has the harness.
    for plan in adapters.iter().rev().map(|adapter| &adapter.plan).filter(|_| job.config.harness) {
        error::write(&job.folder.join(format!("{}.harness.c", plan.signature.name)), emit::harness(sources, plan))?;
    }
    let (functions, routes) = account::account(&context, &findings, &adapters);
    let replaced = objects.patched.into_iter().map(|(unit, object)| (parts[unit].unit, object)).collect();
    let is_provisional = findings.kept.values().any(|reason| matches!(reason, Reason::Probe(_)));
    let (added, skipped) = (objects.added, findings.skipped);
    let product = Product { replaced, added, functions, routes, is_provisional, skipped, ..Product::default() };
    if job.environment.freezer {
        frozen::freeze(job, &frost::gather(&context, &adapters), &product)?;
    }
    Ok(product)
}
