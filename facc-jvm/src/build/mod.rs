//! Builds an agent from a program's jars.
//!
//! 1. `transforms` finds FFTs, and has FACC's synthesis write their adapters.
//! 2. `functions` translates the functions of Spark's `map` and its like.
//! 3. `compile` makes the agent's classes and its library.
//! 4. `rehearsal` compares each adapter with its original on a real JVM.

mod compile;
mod functions;
mod rehearsal;
mod tools;
mod transforms;

pub use tools::{Program, Tools};

use crate::agent::{self, Files, Route, Target};
use crate::c;
use crate::class::Member;
use crate::classpath::{ClassPath, RDD};
use crate::report::{Entry, Report, Status};
use anyhow::{Result, ensure};
use functions::Translated;
use rehearsal::{Answers, Question};
use std::fs;
use std::path::PathBuf;
use transforms::Replaced;

/// The sizes at which the build compares each adapter with its original. The agent does so for each call's own.
const VERIFIED_SIZES: [usize; 2] = [256, 1024];

const NO_SPARK: &str = "the functions for Spark were not examined, since its jars are missing: add --class-path 'SPARK_HOME/jars/*'";

/// What the user has asked for.
#[derive(Clone, Debug)]
pub struct Request {
    /// The application's jars.
    pub jars: Vec<PathBuf>,
    /// Its libraries: jars, or `FOLDER/*`.
    pub class_path: Vec<PathBuf>,
    /// The only classes or methods to examine, by their full names. If there is none, all are.
    pub only: Vec<String>,
    /// More sizes for transforms.
    pub sizes: Vec<usize>,
    /// Whether kernels are built even if they cannot gain.
    pub always: bool,
    /// The programs to run.
    pub tools: Tools,
    /// An empty folder to work in, by its absolute path.
    pub scratch: PathBuf,
}

/// FACC's synthesis, which this crate does not depend on.
pub trait Synthesis {
    /// Examines C functions, each given by its name and its file, as one library that is compiled with `flags`.
    fn synthesise(
        &self,
        library: &str,
        functions: &[(String, PathBuf)],
        flags: &[String],
    ) -> Result<Synthesised>;
}

/// What synthesis has made. Its files must last until the build ends.
#[derive(Debug)]
pub struct Synthesised {
    /// For each function its adapter, or why it was kept.
    pub verdicts: Vec<Result<Adapter, String>>,
    /// The folder of `facc.h`.
    pub include: PathBuf,
    /// The runtime's archive.
    pub runtime: PathBuf,
    /// The symbol and the object of the library's own kernels.
    pub kernels: Option<(String, PathBuf)>,
}

/// The replacement of one C function.
#[derive(Clone, Debug)]
pub struct Adapter {
    /// Its own name.
    pub symbol: String,
    /// Its C.
    pub source: PathBuf,
    /// What it computes, and at which sizes.
    pub details: Vec<String>,
}

/// What a build gives.
#[derive(Debug)]
pub struct Outcome {
    /// What became of each function.
    pub report: Report,
    /// The agent's jar, unless nothing was accelerated.
    pub agent: Option<Vec<u8>>,
}

impl Request {
    fn wants(&self, member: &Member) -> bool {
        let (method, class) = (member.to_string(), member.owner.replace('/', "."));
        let names =
            |name: &String| *name == method || *name == class || format!("{name}$") == class;
        self.only.is_empty() || self.only.iter().any(names)
    }

    fn headers(&self) -> PathBuf {
        self.scratch.join("include")
    }

    fn new_folder(&self, name: &str) -> Result<PathBuf> {
        let count = fs::read_dir(&self.scratch)?.count();
        let folder = self.scratch.join(format!("{count}-{name}"));
        fs::create_dir(&folder)?;
        Ok(folder)
    }
}

/// `on_step` hears of each step as it begins.
pub fn build(
    request: &Request,
    synthesis: &dyn Synthesis,
    on_step: &dyn Fn(&str),
) -> Result<Outcome> {
    let path = ClassPath::open(&request.jars, &request.class_path)?;
    for name in &path.application {
        path.class(name);
    }
    path.check()?;

    fs::create_dir_all(request.headers())?;
    for (name, text) in c::HEADERS {
        fs::write(request.headers().join(name), text)?;
    }

    on_step("Looking for transforms");
    let (mut transforms, mut entries) = transforms::search(request, &path, synthesis)?;
    let (mut functions, kept) = functions::search(request, &path, &transforms);
    entries.extend(kept);
    path.check()?;

    let mut notes = Vec::new();
    if path.class(RDD).is_none() && !request.always && names_spark(&path) {
        notes.push(NO_SPARK.to_owned());
    }
    if path.class(RDD).is_none() && !request.always {
        functions.clear();
        entries.retain(|entry| entry.kind == crate::report::Kind::Transform);
    }

    let mut agent = None;
    if !transforms.is_empty() || !functions.is_empty() {
        on_step("Compiling the agent");
        agent = make_agent(request, &path, &mut transforms, &functions)?;
    }

    entries.extend(transforms.into_iter().map(|one| one.entry));
    entries.extend(functions.into_iter().map(|one| one.entry));
    entries.sort_by_key(|entry| entry.status != Status::Accelerated);
    ensure!(
        request.only.is_empty() || !entries.is_empty(),
        "--only names no function that could be accelerated\nhelp: give a class or a method by its full name, such as com.example.Fft.forward"
    );
    let report = Report::new(entries, notes);
    Ok(Outcome { report, agent })
}

fn names_spark(path: &ClassPath) -> bool {
    let package = b"org/apache/spark/";
    let mut classes = path.application.iter().filter_map(|name| path.class(name));
    classes.any(|class| {
        class
            .bytes
            .windows(package.len())
            .any(|part| part == package)
    })
}

/// Changes the entries of the transforms that fail on the JVM, and leaves their classes unpatched.
fn make_agent(
    request: &Request,
    path: &ClassPath,
    transforms: &mut [Replaced],
    functions: &[Translated],
) -> Result<Option<Vec<u8>>> {
    let mut routes = Vec::new();
    for one in transforms.iter() {
        let target = Target::Transform(&one.candidate, one.source.largest_plan.unwrap_or(0));
        let name = &one.entry.name;
        routes.push(Route { name, target });
    }
    for one in functions {
        let target = Target::Function(&one.function, &one.translation);
        let name = &one.entry.name;
        routes.push(Route { name, target });
    }

    let has_spark = !functions.is_empty() && path.class(RDD).is_some();
    let mut files: Files = compile::java(request, path, &routes, has_spark)?;
    files.insert(
        "libfacc.so".into(),
        compile::library(request, &routes, transforms)?,
    );

    let mut numbered: Vec<(usize, Route)> = routes.iter().copied().enumerate().collect();
    let mut entries = Vec::new();
    if !transforms.is_empty() {
        let mut all = files.clone();
        all.extend(agent::routing_files(path, &numbered, has_spark)?);
        let sizes = [&VERIFIED_SIZES[..], &request.sizes].concat();
        let answers = rehearsal::ask(
            request,
            path,
            (&all, transforms.len()),
            Question::Verify,
            &sizes,
        )?;
        for (number, transform) in transforms.iter().enumerate() {
            entries.push(verified_entry(transform, &answers, number));
        }
    }

    numbered.retain(|(number, _)| {
        entries
            .get(*number)
            .is_none_or(|one| one.status == Status::Accelerated)
    });
    files.retain(|name, _| !name.starts_with("Rehearsal"));
    files.extend(agent::routing_files(path, &numbered, has_spark)?);
    let jar = (!numbered.is_empty())
        .then(|| agent::jar(&files))
        .transpose()?;

    for (transform, entry) in transforms.iter_mut().zip(entries) {
        transform.entry = entry;
    }
    Ok(jar)
}

fn verified_entry(transform: &Replaced, answers: &Answers, number: usize) -> Entry {
    let mut entry = transform.entry.clone();
    entry.details = transform.adapter.details.clone();

    match answers.verdict(number) {
        Err(why) => entry.kept(why, None),
        Ok(verdict) if verdict.disagreed > 0 => {
            entry.kept("its adapter disagrees with it on the JVM", None)
        }
        Ok(verdict) if verdict.passed == 0 => entry.kept(
            "its adapter took none of the calls that FACC tried on the JVM",
            None,
        ),
        Ok(verdict) => {
            entry.details.push(format!(
                "On the JVM it agreed with its adapter in {} settings, to {:.0e}. The agent checks each other setting at its first call.",
                verdict.passed, verdict.error
            ));
            if let Some(gap) = &transform.candidate.translation.first_gap {
                let place = gap
                    .place
                    .as_ref()
                    .map_or(String::new(), |place| format!(" at {place}"));
                entry.details.push(format!(
                    "Some calls run the original, such as those in which {}{place}.",
                    gap.why
                ));
            }
            entry
        }
    }
}
