//! `cargo facc jvm`: writes a Java agent for a program's jars. Also answers `report --jvm` and `explain --jvm`.

use super::Answer;
use super::sources::BuildFolder;
use crate::render;
use crate::system::env::{self, Tool};
use crate::system::{files, progress};
use anyhow::{Result, bail, ensure};
use clap::Args;
use facc_build::standalone::{Config, Purpose};
use facc_build::{FunctionReport, Status};
use facc_core::text;
use facc_jvm::report::{self, Entry, Report};
use facc_jvm::{Adapter, Program, Request, Synthesis, Synthesised, Tools};
use serde_json::json;
use std::fs;
use std::path::{Path, PathBuf, absolute};
use std::process::Command;

const AGENT: &str = "facc-agent.jar";

#[derive(Args)]
pub struct Options {
    /// The application's own jars
    #[arg(required = true, value_name = "JAR")]
    jars: Vec<PathBuf>,
    /// The folder to write to
    #[arg(long, short, value_name = "FOLDER", default_value = "facc-out")]
    out: PathBuf,
    /// Its libraries, as `java` takes them: jars, or FOLDER/* for all in a folder
    #[arg(long, value_name = "JAR:...", value_delimiter = ':')]
    class_path: Vec<PathBuf>,
    /// Examine only this class or method, which may be a library's: --only com.example.Fft.forward
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Verify transforms at these sizes too
    #[arg(long, value_name = "POINTS,...", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(2..=1 << 18))]
    sizes: Vec<u32>,
    /// Also build the kernels that cannot gain, to test them
    #[arg(long)]
    always: bool,
    /// Also list the functions that nobody would expect to gain
    #[arg(long)]
    all: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> Result<Answer> {
    let is_supported = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
    ensure!(
        cfg!(target_os = "linux") && is_supported,
        "an agent can be built only on Linux, for x86-64 or AArch64\nhelp: build it on the system that will run it"
    );
    let agent_file = options.out.join(AGENT);
    ensure!(
        !options
            .jars
            .iter()
            .any(|jar| is_same_file(jar, &agent_file)),
        "{} would be overwritten\nhelp: name another folder with --out",
        agent_file.display()
    );

    let scratch = files::temporary_folder()?;
    let sizes: Vec<usize> = options.sizes.iter().map(|size| *size as usize).collect();
    let request = Request {
        jars: options.jars.clone(),
        class_path: options.class_path.clone(),
        only: options.only.clone(),
        sizes: sizes.clone(),
        always: options.always,
        tools: Tools {
            clang: program(&env::clang()),
            c_compiler: program(&Tool::CCompiler.command()),
            jdk: Tools::jdk_of(&env::javac())?,
            jobs: env::cores(),
        },
        scratch: absolute(scratch.path())?,
    };
    let folder = BuildFolder::new()?;
    let synthesis = OfC { folder, sizes };
    let outcome = facc_jvm::build(&request, &synthesis, &|step| progress::say(step))?;

    // An agent from an earlier run must not stay beside a report that says otherwise.
    match &outcome.agent {
        Some(jar) => files::write(&agent_file, jar)?,
        None => drop(fs::remove_file(&agent_file)),
    }
    let stored = Answer::json(&outcome.report)?;
    files::write(&options.out.join(report::FILE), &stored.text)?;

    let last_line = match outcome.agent {
        Some(_) => format!("Start the JVM with -javaagent:{}\n", agent_file.display()),
        None => "Nothing was accelerated, so no agent was written.\n".into(),
    };
    let listing = render::jvm::listing(&outcome.report, options.all) + &last_line;
    let answer = if options.json {
        stored
    } else {
        Answer::text(listing)
    };
    Ok(answer.yes_if(outcome.agent.is_some()))
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

fn program(command: &Command) -> Program {
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    Program(words.map(Into::into).collect())
}

pub fn report(folder: &Path, all: bool, json: bool) -> Result<Answer> {
    let report = Report::read(folder)?;
    if json {
        return Answer::json(&report);
    }
    Ok(Answer::text(render::jvm::listing(&report, all)))
}

pub fn explain(folder: &Path, wanted: &str, json: bool) -> Result<Answer> {
    let report = Report::read(folder)?;
    let found: Vec<&Entry> = (report.functions.iter())
        .filter(|entry| answers_to(entry, wanted))
        .collect();
    if found.is_empty() {
        let methods = report.functions.iter().map(method_of);
        let help = match text::most_like(wanted, methods.filter_map(|name| name.rsplit('.').next()))
        {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!(
                "`cargo facc report --jvm {} --all` lists them",
                folder.display()
            ),
        };
        bail!("`cargo facc jvm` looked at no function `{wanted}`\nhelp: {help}");
    }

    let answer = if json {
        Answer::json(&json!({"version": 1, "functions": found}))?
    } else {
        Answer::text(
            found
                .iter()
                .copied()
                .map(render::jvm::explanation)
                .collect(),
        )
    };
    Ok(answer.yes_if(
        found
            .iter()
            .any(|entry| entry.status == report::Status::Accelerated),
    ))
}

/// Its name without the types of its parameters.
fn method_of(entry: &Entry) -> &str {
    entry.name.split('(').next().unwrap_or_default()
}

fn answers_to(entry: &Entry, wanted: &str) -> bool {
    let method = method_of(entry);
    [&*entry.name, &entry.place, method].contains(&wanted)
        || method.ends_with(&format!(".{wanted}"))
}

/// The synthesis that `scan` and `emit` use, on the runtime that this program carries.
struct OfC {
    folder: BuildFolder,
    sizes: Vec<usize>,
}

impl Synthesis for OfC {
    fn synthesise(
        &self,
        library: &str,
        functions: &[(String, PathBuf)],
        flags: &[String],
    ) -> Result<Synthesised> {
        let (only, files) = functions.iter().cloned().unzip();
        let config = Config {
            purpose: Purpose::Emit,
            files,
            only,
            flags: flags.to_vec(),
            sizes: self.sizes.clone(),
            exhaustive: true,
            only_transforms: true,
            ..Config::default()
        };
        let outcome = self.folder.build(&config, library)?;

        let report = &outcome.report;
        let mut verdicts = Vec::new();
        for (name, _) in functions {
            verdicts.push(match report.function(name) {
                Some(function) => verdict(function, report.link_name(name)),
                None => Err(format!(
                    "its C was not examined: {}",
                    report.notes.join("; ")
                )),
            });
        }
        Ok(Synthesised {
            verdicts,
            include: self.folder.runtime.include.clone(),
            runtime: self.folder.runtime.archive.clone(),
            kernels: outcome
                .kernels
                .map(|kernels| (kernels.symbol, kernels.object)),
        })
    }
}

fn verdict(function: &FunctionReport, symbol: Option<&str>) -> Result<Adapter, String> {
    let (Status::Accelerated, Some(symbol), Some(source)) =
        (function.status, symbol, &function.adapter)
    else {
        return Err(function
            .reason
            .clone()
            .unwrap_or("its C has no adapter".into()));
    };

    // Only the C has a status.
    let conventions = function.convention.iter();
    let mut details = Vec::from_iter(conventions.map(|text| text.replace(", and returns 0", "")));
    details.extend(
        function
            .range
            .iter()
            .map(|range| format!("Its C was verified at {range}.")),
    );
    Ok(Adapter {
        symbol: symbol.into(),
        source: source.clone(),
        details,
    })
}
