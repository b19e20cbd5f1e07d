//! Builds one program with and without FACC, runs both, and gives the verdict.

use crate::compile::{self, Sources};
use crate::recipe::Recipe;
use crate::record::Record;
use crate::{compare, generate};
use anyhow::{Context, Result, bail, ensure};
use facc_build::Report;
use facc_build::standalone::Environment;
use std::ffi::{CStr, CString, c_int};
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What became of one program.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// The caller saw no difference, and some of its calls ran on the back end.
    Accelerated,
    /// The caller saw no difference, and no call ran on the back end, for this reason.
    Kept(String),
    /// With FACC the caller saw this difference, or the build failed.
    Wrong(String),
    /// The program is at fault even without FACC.
    Broken(String),
}

/// Judges programs one after another.
pub struct Judge {
    environment: Environment,
    harness: Vec<PathBuf>,
    /// Given if the plain program is to be compared with itself under the sanitizers, and FACC left out.
    sanitized_harness: Option<Vec<PathBuf>>,
}

impl Judge {
    /// FACC works in `out_dir`, which no other judge may use.
    pub fn new(out_dir: &Path, is_sanitizing: bool) -> Result<Judge> {
        let harness = compile::harness(out_dir, false)?;
        let sanitized_harness = if is_sanitizing {
            Some(compile::harness(out_dir, true)?)
        } else {
            None
        };
        Ok(Judge {
            environment: crate::environment(out_dir),
            harness,
            sanitized_harness,
        })
    }

    /// Leaves the sources, FACC's output and both records in `folder`.
    pub fn judge(&self, recipe: &Recipe, folder: &Path) -> Verdict {
        self.try_judge(recipe, folder)
            .unwrap_or_else(|error| Verdict::Broken(format!("{error:#}")))
    }

    fn try_judge(&self, recipe: &Recipe, folder: &Path) -> Result<Verdict> {
        let sources = Sources::write(recipe, generate::program(recipe), folder)?;
        let plain = run_library(&sources.link_plain(&self.harness)?)?;
        ensure!(
            plain.status.success(),
            "the plain program ended with {}",
            plain.status
        );

        if let Some(harness) = &self.sanitized_harness {
            let mut command = Command::new(sources.link_sanitized(harness)?);
            let sanitized = run(
                command.env("ASAN_OPTIONS", "detect_leaks=0"),
                &folder.join("sanitized.run"),
            )?;
            if let Some(difference) = compare::difference(&plain, &sanitized, recipe.sample) {
                bail!("under the sanitizers, {difference}");
            }
            return Ok(Verdict::Kept("FACC was not run".into()));
        }

        let verdict = self.judge_facc(recipe, &sources, &plain, folder);
        Ok(verdict.unwrap_or_else(|error| Verdict::Wrong(format!("{error:#}"))))
    }

    fn judge_facc(
        &self,
        recipe: &Recipe,
        sources: &Sources,
        plain: &Record,
        folder: &Path,
    ) -> Result<Verdict> {
        let library = format!("program{}", recipe.seed);
        let outcome = sources
            .accelerate(&library, &self.environment)
            .context("the build failed")?;
        let report = outcome.report;

        let archive = folder.join("libfacc.a");
        fs::rename(
            outcome.archives.first().context("FACC made no archive")?,
            &archive,
        )?;
        fs::rename(outcome.folder, folder.join("facc"))?;

        let with_facc = run_library(&sources.link_with_facc(&self.harness, &archive, &report)?)?;
        if let Some(difference) = compare::difference(plain, &with_facc, recipe.sample) {
            return Ok(Verdict::Wrong(difference));
        }

        let accelerated_calls: u64 =
            fs::read_to_string(folder.join("facc.run/accelerated"))?.parse()?;
        Ok(if accelerated_calls > 0 {
            Verdict::Accelerated
        } else {
            Verdict::Kept(reason(&report))
        })
    }
}

/// Why no call of the transform ran on the back end.
fn reason(report: &Report) -> String {
    let Some(transform) = report
        .function(generate::TRANSFORM)
        .or(report.function("lib_plan::run"))
    else {
        return format!("the report lacks the transform. {}", report.notes.join(" "));
    };
    transform
        .reason
        .clone()
        .unwrap_or("it is reported as accelerated, but every call fell back".into())
}

fn run_library(library: &Path) -> Result<Record> {
    let mut runner = Command::new(std::env::current_exe()?);
    run(
        runner.arg("--load").arg(library),
        &library.with_extension("run"),
    )
}

/// The harness ends a program that hangs.
fn run(command: &mut Command, folder: &Path) -> Result<Record> {
    fs::create_dir_all(folder)?;
    command.current_dir(folder);
    command
        .stdout(File::create(folder.join("stdout"))?)
        .stderr(File::create(folder.join("stderr"))?);
    Record::read(folder, command.status()?)
}

/// Runs the caller in a shared library, with this program's runtime. The working folder gets its `record`, and in
/// `accelerated` the number of calls that ran on the back end.
pub fn load_and_run(library: &Path) -> Result<()> {
    let path = CString::new(library.canonicalize()?.as_os_str().as_bytes())?;

    // SAFETY: the library is one that `compile` linked, so it has `run_program` from c/harness.c, with this signature.
    unsafe {
        let handle = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        ensure!(!handle.is_null(), "{:?}", CStr::from_ptr(libc::dlerror()));
        let symbol = libc::dlsym(handle, c"run_program".as_ptr());
        ensure!(!symbol.is_null(), "{library:?} is no generated program");
        std::mem::transmute::<*mut libc::c_void, extern "C" fn() -> c_int>(symbol)();
    }

    let accelerated: u64 = facc::stats()
        .iter()
        .map(|function| function.accelerated)
        .sum();
    Ok(fs::write("accelerated", accelerated.to_string())?)
}
