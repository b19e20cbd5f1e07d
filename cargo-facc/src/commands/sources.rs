//! Examines C and C++ that belongs to no package, for `scan` and `emit`.
//!
//! A package's build gets the runtime from the `facc` crate. These commands use the copy that this program carries.

use crate::system::{env, files, progress};
use anyhow::Result;
use clap::Args;
use facc_build::standalone::{self, Config, Environment, Outcome, Progress, Purpose, Runtime};
use facc_build::{FunctionReport, Report};
use indicatif::ProgressBar;
use serde::Serialize;
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

/// The text of the runtime's sources and headers, by file name. The build script lists them.
pub const RUNTIME_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));
const RUNTIME_ARCHIVE: &[u8] = include_bytes!(env!("FACC_ARCHIVE"));

/// What a build script would say.
#[derive(Args)]
pub struct Sources {
    /// Files, folders, or a compile_commands.json, which together are one library
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Examine only this function or source file, as a part of the library
    #[arg(long, value_name = "FUNCTION|FILE")]
    only: Vec<String>,
    /// Verify these sizes too
    #[arg(long, value_name = "POINTS,...", value_delimiter = ',')]
    sizes: Vec<usize>,
    /// As `.hint(…)` in build.rs: --hint 'fft=scratch(work)'
    #[arg(long, value_name = "FUNCTION=HINT", value_parser = parse_hint)]
    hint: Vec<(String, String)>,
    /// As `.example(…)` in build.rs: a program that sets up and calls the transforms
    #[arg(long, value_name = "FILE")]
    example: Option<PathBuf>,
    /// Look for transforms of integers too
    #[arg(long)]
    fixed_point: bool,
    /// Leave filters, products of matrices and other sums alone
    #[arg(long)]
    only_transforms: bool,
    /// Let sums of floats be taken in another order
    #[arg(long)]
    reorder_sums: bool,
    /// Also try the functions that have little arithmetic, or that the ranker gives no chance
    #[arg(long)]
    exhaustive: bool,
    /// For the compiler, except in the commands of a compile_commands.json
    #[arg(last = true, value_name = "CFLAGS")]
    flags: Vec<String>,
}

impl Sources {
    pub fn config(&self, purpose: Purpose) -> Config {
        Config {
            purpose,
            files: self.paths.clone(),
            only: self.only.clone(),
            sizes: self.sizes.clone(),
            hints: self.hint.clone(),
            example: self.example.clone(),
            fixed_point: self.fixed_point,
            only_transforms: self.only_transforms,
            reorder_sums: self.reorder_sums,
            exhaustive: self.exhaustive,
            flags: self.flags.clone(),
            ..Config::default()
        }
    }
}

fn parse_hint(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((function, hint)) => Ok((function.into(), hint.into())),
        None => Err("a hint is like 'fft=scratch(work)'".into()),
    }
}

/// A temporary folder to build in. It has the runtime that adapters are verified on.
pub struct BuildFolder {
    folder: TempDir,
    pub runtime: Runtime,
}

impl BuildFolder {
    /// Unpacks this program's own runtime.
    pub fn new() -> Result<BuildFolder> {
        let folder = files::temporary_folder()?;
        let runtime = Runtime {
            include: folder.path().into(),
            archive: folder.path().join("libfacc_runtime2.a"),
            backend: env!("FACC_BACKEND").into(),
            kernels: env!("FACC_KERNELS").into(),
            ..Runtime::default()
        };

        fs::write(&runtime.archive, RUNTIME_ARCHIVE)?;
        for (name, text) in RUNTIME_FILES {
            if !name.ends_with(".c") {
                fs::write(runtime.include.join(name), text)?;
            }
        }
        Ok(BuildFolder { folder, runtime })
    }

    /// The files that the outcome names last as long as `self`.
    pub fn build(&self, config: &Config, library: &str) -> Result<Outcome> {
        let runtime = self.runtime.clone();
        let mut environment =
            Environment::of_program(library, env!("FACC_TARGET"), self.folder.path(), runtime);
        environment.jobs = env::cores();

        let style = progress::bar_style("[{bar:24}] {pos}/{len} {prefix} {elapsed} {wide_msg}");
        let bar = ProgressBar::no_length().with_style(style);
        let outcome = standalone::build(config, library, &environment, |step| advance(&bar, step));
        bar.finish_and_clear();
        Ok(outcome?)
    }
}

/// The bar starts again for each kind of step.
fn advance(bar: &ProgressBar, step: Progress) {
    let done = if bar.prefix() == step.kind {
        bar.position() + 1
    } else {
        1
    };
    bar.set_length(done.max(step.total as u64));
    bar.set_prefix(step.kind.to_owned());
    bar.set_message(step.name.to_owned());
    bar.set_position(done);
}

/// A report as `--json` prints it. It is `report.json` without the package and the paths in the temporary folder.
#[derive(Serialize)]
pub struct ReportJson<'r> {
    version: u32,
    library: &'r str,
    functions: Vec<FunctionReport>,
    notes: &'r [String],
    skipped: usize,
}

impl ReportJson<'_> {
    pub fn new(report: &Report) -> ReportJson<'_> {
        let mut functions = report.functions.clone();
        for function in &mut functions {
            function.adapter = None;
        }

        ReportJson {
            version: 1,
            library: &report.library,
            functions,
            notes: &report.notes,
            skipped: report.skipped,
        }
    }
}
