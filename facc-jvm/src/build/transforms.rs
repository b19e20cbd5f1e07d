//! Takes each method that may be a transform through FACC's synthesis, the outermost first.

use super::rehearsal::{self, Question};
use super::{Adapter, Request, Synthesis, Synthesised, compile};
use crate::agent::{self, Route, Target};
use crate::class::Member;
use crate::class::descriptor::{self, Signature};
use crate::classpath::{ClassPath, MethodRef};
use crate::fft::{Candidate, Source, State};
use crate::find::{self, Methods};
use crate::report::{Entry, Kind};
use crate::translate::{self, Refusal};
use anyhow::Result;
use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::rc::Rc;

/// A round is one run of synthesis. The next tries the methods inside those that were kept.
const MOST_ROUNDS: usize = 3;
const MOST_IN_ROUND: usize = 12;
/// Objects are made for the powers of two up to this one, as far as synthesis verifies them.
const LARGEST_PLAN_BITS: u32 = 14;

/// A method for which synthesis has made an adapter.
pub struct Replaced {
    pub entry: Entry,
    pub candidate: Candidate,
    pub source: Source,
    /// Where the source lies.
    pub file: PathBuf,
    pub adapter: Adapter,
    pub library: Rc<Synthesised>,
}

struct Search<'s> {
    request: &'s Request,
    path: &'s ClassPath,
    methods: Methods,
    replaced: Vec<Replaced>,
    kept: Vec<Entry>,
}

/// Returns those that were replaced, and the entries of the others.
pub fn search(
    request: &Request,
    path: &ClassPath,
    synthesis: &dyn Synthesis,
) -> Result<(Vec<Replaced>, Vec<Entry>)> {
    let mut search = Search {
        request,
        path,
        methods: Methods::find(path, &named_methods(request, path)),
        replaced: Vec::new(),
        kept: Vec::new(),
    };
    let candidates = &mut search.methods.candidates;
    candidates.retain(|method| request.wants(method.member()));
    if !request.only.is_empty() {
        search
            .methods
            .callers
            .retain(|_, callers| callers.iter().all(|one| request.wants(one)));
    }

    for round in 0..MOST_ROUNDS {
        let candidates = search.next_candidates();
        if !candidates.is_empty() {
            search.examine(candidates, round, synthesis)?;
        }
    }

    for method in std::mem::take(&mut search.methods.candidates) {
        if search.is_exposed(method.member(), &[]) {
            let why = "it was not examined, since there are too many; name it with --only";
            search.keep(&method, why.into());
        }
    }
    Ok((search.replaced, search.kept))
}

/// The methods of libraries that `--only` names, as `package.Class.method`.
fn named_methods(request: &Request, path: &ClassPath) -> Vec<MethodRef> {
    let mut methods = Vec::new();
    for name in &request.only {
        if let Some((class, method)) = name.rsplit_once('.')
            && let Some(class) = path.class(&class.replace('.', "/"))
        {
            for index in 0..class.methods.len() {
                if &*class.methods[index].member.name == method {
                    let class = class.clone();
                    methods.push(MethodRef { class, index });
                }
            }
        }
    }
    methods
}

fn entry_of(method: &MethodRef) -> Entry {
    let member = method.member();
    let parameters = Signature::parse(&member.descriptor).map(|one| one.parameters);
    let mut types = Vec::new();
    for ty in parameters.unwrap_or_default() {
        let name = descriptor::source_name(&ty);
        types.push(name.rsplit('.').next().unwrap_or_default().to_owned());
    }
    let name = format!("{member}({})", types.join(", "));
    Entry::new(name, &find::place_of(method), Kind::Transform)
}

impl Search<'_> {
    fn keep(&mut self, method: &MethodRef, refusal: Refusal) {
        let mut entry = entry_of(method).kept(refusal.why, refusal.place.as_ref());
        entry.is_minor = !find::has_butterflies(method);
        self.kept.push(entry);
    }

    /// Whether a method has a caller that is not part of a replaced transform, or of one of the `others`.
    fn is_exposed(&self, member: &Member, others: &[&Candidate]) -> bool {
        let replaced = self.replaced.iter().map(|one| &one.candidate);
        let mut covered = BTreeSet::new();
        for outer in replaced.chain(others.iter().copied()) {
            if outer.method.member() != member {
                covered.extend(&outer.translation.methods);
            }
        }

        let callers = self.methods.callers.get(member);
        callers.is_none_or(|callers| callers.iter().any(|caller| !covered.contains(caller)))
    }

    /// Translates and judges the methods whose turn it is. The others wait.
    fn next_candidates(&mut self) -> Vec<Candidate> {
        let mut chosen: Vec<Candidate> = Vec::new();
        for method in std::mem::take(&mut self.methods.candidates) {
            let others: Vec<&Candidate> = chosen.iter().collect();
            if chosen.len() == MOST_IN_ROUND || !self.is_exposed(method.member(), &others) {
                self.methods.candidates.push(method);
                continue;
            }

            let translation = translate::transform(self.path, &method);
            match translation.and_then(|translation| Candidate::judge(&method, translation)) {
                Ok(candidate) => chosen.push(candidate),
                Err(refusal) => self.keep(&method, refusal),
            }
        }

        // One may have been chosen before the method that it is part of.
        for index in (0..chosen.len()).rev() {
            let others: Vec<&Candidate> = chosen.iter().collect();
            if !self.is_exposed(chosen[index].method.member(), &others) {
                self.methods.candidates.push(chosen.remove(index).method);
            }
        }
        chosen
    }

    /// For each candidate, what its fields and tables hold.
    fn states(&self, candidates: &[Candidate]) -> Result<Vec<Result<Vec<State>, String>>> {
        let has_state = |candidate: &Candidate| {
            let tree = &candidate.translation.tree;
            (0..tree.nodes.len()).any(|node| candidate.is_state(node) && tree.is_needed(node))
        };
        if !candidates.iter().any(has_state) {
            let none = || {
                Ok(vec![State {
                    size: 0,
                    bytes: Vec::new(),
                }])
            };
            return Ok(candidates.iter().map(|_| none()).collect());
        }

        let route = |candidate| Route {
            name: "it",
            target: Target::Transform(candidate, 0),
        };
        let routes: Vec<Route> = candidates.iter().map(route).collect();
        let numbered: Vec<_> = routes.iter().copied().enumerate().collect();
        let mut files = compile::java(self.request, self.path, &routes, false)?;
        files.extend(agent::routing_files(self.path, &numbered, false)?);

        let mut sizes: BTreeSet<usize> = (1..=LARGEST_PLAN_BITS).map(|bits| 1 << bits).collect();
        sizes.extend(&self.request.sizes);
        let sizes = Vec::from_iter(sizes);
        let agent = (&files, routes.len());
        let answers = rehearsal::ask(self.request, self.path, agent, Question::States, &sizes)?;
        Ok((0..routes.len())
            .map(|route| answers.states(route))
            .collect())
    }

    fn examine(
        &mut self,
        candidates: Vec<Candidate>,
        round: usize,
        synthesis: &dyn Synthesis,
    ) -> Result<()> {
        let folder = self.request.new_folder("transforms")?;
        let states = self.states(&candidates)?;
        let mut written = Vec::new();
        for (index, (candidate, states)) in candidates.into_iter().zip(states).enumerate() {
            let symbol = format!("transform_{round}_{index}");
            let states = states.map_err(|why| Refusal::from(&*why));
            match states.and_then(|states| Source::new(&symbol, &candidate, &states)) {
                Ok(source) => {
                    let file = folder.join(format!("{symbol}.c"));
                    fs::write(&file, &source.text)?;
                    written.push((candidate, source, file));
                }
                Err(refusal) => self.keep(&candidate.method, refusal),
            }
        }
        if written.is_empty() {
            return Ok(());
        }

        let functions = written
            .iter()
            .map(|(_, source, file)| (source.symbol.clone(), file.clone()));
        let mut flags = compile::JAVA_ARITHMETIC.map(String::from).to_vec();
        flags.push(format!("-I{}", self.request.headers().display()));
        let name = format!("jvm{round}");
        let library = Rc::new(synthesis.synthesise(&name, &Vec::from_iter(functions), &flags)?);

        for ((candidate, source, file), verdict) in written.into_iter().zip(&library.verdicts) {
            match verdict {
                Ok(adapter) => self.replaced.push(Replaced {
                    entry: entry_of(&candidate.method),
                    candidate,
                    source,
                    file,
                    adapter: adapter.clone(),
                    library: library.clone(),
                }),
                Err(why) => self.keep(&candidate.method, Refusal::from(&**why)),
            }
        }
        Ok(())
    }
}
