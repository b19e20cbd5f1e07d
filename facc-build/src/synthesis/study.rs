//! Screens every function, and experiments on those that pass.

use super::{Context, Findings};
use crate::flow::FunctionId;
use crate::hint::Claim;
use crate::infer::{self, Lab};
use crate::probe::{Entry, Export, Library, Probe};
use crate::reason::Reason;
use crate::scan::{Pointee, Type, Views};
use crate::screen::{self, Candidate};
use crate::spec::{Argument, Spec};
use crate::toolchain::{self, Source};
use crate::{emit, error, parallel, words};
use std::collections::{BTreeMap, BTreeSet};

pub(super) type Specs = BTreeMap<FunctionId, Spec>;

/// Gives the specs that an adapter may be built on. Every other function ends up in `findings.kept`.
pub(super) fn study(context: &Context, findings: &mut Findings) -> Specs {
    let (job, sources) = (context.job, context.sources);
    let hazard = screen::load_hazard(sources);
    let mut candidates = Vec::new();
    for &id in sources.signatures.keys() {
        let screened = screen::screen(sources, id, &context.hints(id));
        match screened.and_then(|candidate| hazard.clone().map_or(Ok(candidate), Err)) {
            Ok(candidate) => candidates.push(candidate),
            Err(reason) => drop(findings.kept.insert(id, reason)),
        }
    }
    drop_unread(context, &mut candidates, findings);
    if candidates.is_empty() {
        return Specs::new();
    }
    let library = match library(context, &candidates) {
        Ok(library) => library,
        Err(message) => {
            findings.kept.extend(candidates.iter().map(|c| (c.callee.id, Reason::Probe(toolchain::gist(&message)))));
            return Specs::new();
        }
    };

    let mut specs = Specs::new();
    let examine = |probe: &mut Probe, candidate: &Candidate| (candidate.callee.id, examine(context, probe, candidate));
    // What is static may turn out to lie wholly inside something that is replaced, so it waits for its callers.
    let mut waiting: Vec<&Candidate> = candidates.iter().collect();
    while !waiting.is_empty() {
        let calls = |a: &Candidate, b: &Candidate| a.effects.calls.contains(&b.callee.id);
        let is_ready = |c: &&Candidate| {
            c.callee.signature.public || !waiting.iter().any(|other| calls(other, c) && !calls(c, other))
        };
        let (mut round, rest): (Vec<&Candidate>, Vec<&Candidate>) = waiting.iter().copied().partition(is_ready);
        // Functions that call each other in a ring go together.
        (round, waiting) = if round.is_empty() { (rest, Vec::new()) } else { (round, rest) };
        round.retain(|c| {
            outer(context, c.callee.id, &specs).map(|reason| findings.kept.insert(c.callee.id, reason)).is_none()
        });
        for (id, (convention, result)) in
            parallel::map_with(job.environment.jobs, round, || Probe::new(&library), examine)
        {
            findings.conventions.extend(convention.map(|words| (id, words)));
            match result {
                Ok(spec) => drop(specs.insert(id, spec)),
                Err(reason) => drop(findings.kept.insert(id, reason)),
            }
        }
    }
    let stateful = candidates.iter().filter(|c| specs.get(&c.callee.id).is_some_and(|spec| spec.stateful)).collect();
    let check = |probe: &mut Probe, c: &Candidate| {
        check_state(context, probe, c, &specs).err().map(|reason| (c.callee.id, reason))
    };
    findings.kept.extend(
        parallel::map_with(job.environment.jobs, stateful, || Probe::new(&library), check).into_iter().flatten(),
    );
    specs.retain(|id, _| !findings.kept.contains_key(id));
    specs
}

fn examine(context: &Context, probe: &mut Probe, candidate: &Candidate) -> (Option<String>, Result<Spec, Reason>) {
    let (signature, hints) = (candidate.callee.signature, context.hints(candidate.callee.id));
    let mut lab = Lab { probe, candidate, named: &context.job.config.sizes };
    let draft = match lab.discover() {
        Ok(draft) => draft,
        Err(reason) => return (None, Err(reason)),
    };
    let first_words = words::convention(context.sources, signature, &draft.frame, &draft.modes, draft.points);
    let is_written =
        |name: &str| candidate.effects.writes.iter().any(|id| context.sources.program.globals[*id].c_name() == name);
    let is_array = |name: &str| {
        draft.frame.arrays.iter().filter_map(|array| array.parameter).any(|i| signature.parameters[i].name == name)
    };
    let idle = hints
        .iter()
        .find(|hint| hint.claim == Claim::Scratch && !is_array(&hint.subject) && !is_written(&hint.subject));
    let idle = idle
        .map(|hint| Reason::Contradicts((*hint).clone(), "is contradicted: the function never writes to it".into()));
    let out_of_reach = (!signature.public && !context.job.config.everywhere).then_some(Reason::Static);
    match idle.or(candidate.doubt.clone()).or(out_of_reach).map_or_else(|| lab.establish(draft, &hints), Err) {
        Ok(spec) => (
            Some(words::convention(context.sources, signature, &spec.frame, &spec.modes, spec.domain.sizes[0])),
            Ok(spec),
        ),
        Err(reason) => (Some(first_words), Err(reason)),
    }
}

/// Whether every path to a function goes through one that is replaced. One with flags does not count,
/// as its other settings may still gain from what it calls.
fn outer(context: &Context, id: FunctionId, specs: &Specs) -> Option<Reason> {
    let is_flag = |argument: &Argument| matches!(argument, Argument::Integer(_) | Argument::Float(_));
    let whole = specs.iter().filter(|(_, spec)| !spec.stateful && !spec.modes[0].recipe.arguments.iter().any(is_flag));
    let whole: Vec<FunctionId> = whole.map(|(id, _)| *id).collect();
    let entries = context.sources.uses.entries(BTreeSet::from([id]), &whole);
    let first = entries.first().filter(|_| entries.iter().all(|entry| whole.contains(entry)))?;
    Some(Reason::Inner(context.sources.name(*first).into()))
}

fn check_state(context: &Context, probe: &mut Probe, candidate: &Candidate, specs: &Specs) -> Result<(), Reason> {
    let id = candidate.callee.id;
    let sharers: infer::Sharers =
        infer::sharers(context.sources, candidate, &specs.keys().copied().collect::<Vec<_>>(), &context.hints(id))?;
    let transforms: Vec<_> = sharers.transforms.iter().map(|other| (*other, &specs[other])).collect();
    match (infer::check_history(probe, (id, &specs[&id]), &transforms, &sharers.resetters), sharers.hint) {
        (Err(reason @ Reason::History(_)), Some(hint)) => {
            Err(Reason::Contradicts(hint, format!("is contradicted by the experiments: {reason}")))
        }
        (result, _) => result,
    }
}

/// Drops the candidates that the user's compiler would give other code than the screen has read.
fn drop_unread(context: &Context, candidates: &mut Vec<Candidate>, findings: &mut Findings) {
    let sources = context.sources;
    let reach = |candidate: &Candidate| {
        candidate.effects.calls.iter().copied().chain([candidate.callee.id]).collect::<Vec<_>>()
    };
    let functions: BTreeSet<FunctionId> =
        candidates.iter().flat_map(reach).filter(|id| sources.signatures.contains_key(id)).collect();
    let units: BTreeSet<usize> = functions.iter().map(|id| sources.unit_of(*id)).collect();
    let differences = parallel::map(context.job.environment.jobs, units.into_iter().collect(), |unit| {
        let views = Views::of(context.job, &context.job.config.files[unit]);
        let own = functions.iter().filter(|id| sources.unit_of(**id) == unit);
        own.filter_map(|id| Some((*id, views.first_difference(sources.signatures[id])?))).collect::<Vec<_>>()
    });
    let differences: BTreeMap<FunctionId, _> = differences.into_iter().flatten().collect();
    candidates.retain(|candidate| {
        let place = reach(candidate).iter().find_map(|id| differences.get(id));
        place.map(|place| findings.kept.insert(candidate.callee.id, Reason::CompilerSpecific(place.clone()))).is_none()
    });
}

/// The instrumented sources, with a way in to the candidates and to what their experiments need.
fn library(context: &Context, candidates: &[Candidate]) -> Result<Library, String> {
    let (job, sources) = (context.job, context.sources);
    let constructors = candidates.iter().flat_map(|c| &c.plan).flat_map(|plan| &plan.constructors);
    let mut functions: BTreeSet<FunctionId> =
        candidates.iter().map(|c| &c.callee).chain(constructors).map(|callee| callee.id).collect();
    let accessors =
        candidates.iter().flat_map(|c| &c.effects.writes).filter_map(|global| sources.uses.accessors(*global));
    let sharers = sources.uses.entries(accessors.flatten().collect(), &[]);
    functions.extend(sharers.into_iter().filter(|id| screen::is_resetter(sources, *id)));

    let mut additions = vec![String::new(); sources.units.len()];
    let mut exports = Vec::new();
    for id in functions {
        let (signature, symbol) = (sources.signatures[&id], context.symbols.original(id));
        if !signature.public {
            additions[sources.unit_of(id)] += &emit::thunk(&symbol, signature);
        }
        exports.push(Export::of(Entry::Function(id), symbol, signature));
    }
    for id in candidates.iter().flat_map(|c| &c.guarded).map(|(id, _)| *id).collect::<BTreeSet<_>>() {
        let (global, symbol) = (&sources.program.globals[id], context.symbols.accessor(id));
        additions[global.unit] += &emit::accessor(&symbol, &global.name);
        exports.push(Export {
            entry: Entry::Global(id),
            symbol,
            parameters: Vec::new(),
            result: Type::Pointer(Pointee::default()),
        });
    }
    let compile = |(unit, addition): (usize, String)| {
        let (original, file) = (&job.config.files[unit], job.work().join(format!("probed{unit}.c")));
        let mut source = Source::plain(original);
        if !addition.is_empty() {
            let text = std::fs::read(original).map_err(|error| error.to_string())?;
            let contents = emit::stand_in(&original.to_string_lossy(), "", &text, &addition);
            error::write(&file, contents).map_err(|error| error.to_string())?;
            source = Source::copy(file.clone(), [original.as_path()]);
        }
        context.server.instrument(job, &source, &file.with_extension("o")).map(|()| file.with_extension("o"))
    };
    let objects = parallel::map(job.environment.jobs, additions.into_iter().enumerate().collect(), compile);
    context.server.link(job, "probed", &objects.into_iter().collect::<Result<Vec<_>, _>>()?, &exports)
}
