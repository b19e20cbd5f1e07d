//! Runs this program again as a build script would be run, for the commands that need no package.

use crate::commands::cli::Sources;
use anyhow::{Context, Result, anyhow, bail};
use facc_build::{Build, Report};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};
use tempfile::TempDir;

/// The C of the runtime, by file name: its headers, and the sources that are compiled.
pub const RUNTIME: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));
const ARCHIVE: &[u8] = include_bytes!(env!("FACC_ARCHIVE"));
/// Set in the process that does the work.
const ROLE: &str = "FACC_WORKER";

/// A temporary OUT_DIR, with the runtime that adapters are verified on.
pub struct Worker {
    folder: TempDir,
    /// The back end, and the kernels beside FACC's own.
    backend: [&'static str; 2],
}

impl Worker {
    /// With this program's own runtime.
    pub fn new() -> Result<Worker> {
        let folder = crate::system::files::temporary()?;
        let mut headers = RUNTIME.iter().filter(|(name, _)| !name.ends_with(".c"));
        headers.try_for_each(|(name, text)| fs::write(folder.path().join(name), text))?;
        let worker = Worker {
            folder,
            backend: [env!("FACC_BACKEND"), env!("FACC_KERNELS")],
        };
        fs::write(worker.archive(), ARCHIVE)?;
        Ok(worker)
    }

    /// For a runtime that has only `native`, which the caller puts in the place of the archive.
    pub fn native(self) -> Worker {
        Worker {
            backend: ["native", "none"],
            ..self
        }
    }

    pub fn archive(&self) -> PathBuf {
        self.folder.path().join("libfacc_runtime2.a")
    }

    /// Where the adapters and the report of this library are.
    pub fn outputs(&self, library: &str) -> PathBuf {
        self.folder.path().join("facc").join(library)
    }

    /// Gives the report, and what the command's own part printed there.
    pub fn run(&self, library: &str) -> Result<(Value, String)> {
        let (folder, mut command) = (self.folder.path(), Command::new(env::current_exe()?));
        command.args(env::args_os().skip(1)).env(ROLE, "1");
        let jobs = std::thread::available_parallelism()
            .map_or(1, usize::from)
            .to_string();
        command.envs([
            ("HOST", env!("FACC_TARGET")),
            ("TARGET", env!("FACC_TARGET")),
            ("NUM_JOBS", &jobs),
        ]);
        command.envs([
            ("OPT_LEVEL", "1"),
            ("DEBUG", "false"),
            ("CARGO_PKG_NAME", library),
            ("CARGO_PKG_VERSION", "0"),
        ]);
        command.envs([
            ("DEP_FACC2_BACKEND", self.backend[0]),
            ("DEP_FACC2_KERNELS", self.backend[1]),
        ]);
        command.envs([
            ("OUT_DIR", folder),
            ("CARGO_MANIFEST_DIR", folder),
            ("DEP_FACC2_INCLUDE", folder),
        ]);
        command
            .env("DEP_FACC2_ARCHIVE", self.archive())
            .env("DEP_FACC2_STATS", "false");
        for switch in [
            "FACC",
            "DOCS_RS",
            "FACC_TUNER",
            "FACC_FREEZE",
            "FACC_PROFILE",
        ] {
            command.env_remove(switch);
        }
        let mut child = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(fs::File::create(folder.join("log"))?)
            .spawn()?;
        show_progress(BufReader::new(
            child.stdout.take().context("the worker has no output")?,
        ));
        if !child.wait()?.success() {
            let log = fs::read_to_string(folder.join("log"))?;
            bail!(
                "{}",
                log.split_once("error: ")
                    .map_or(&*log, |(_, message)| message)
                    .trim_end()
            );
        }
        let mut report: Value =
            serde_json::from_slice(&fs::read(self.outputs(library).join("report.json"))?)?;
        // The package and the adapters go with the folder.
        report
            .as_object_mut()
            .into_iter()
            .for_each(|report| report.retain(|key, _| key != "package" && key != "folder"));
        report["functions"]
            .as_array_mut()
            .into_iter()
            .flatten()
            .for_each(|function| function["adapter"] = Value::Null);
        Ok((report, fs::read_to_string(folder.join("answer"))?))
    }
}

/// Draws only on a terminal. The other lines are meant for Cargo.
fn show_progress(output: impl BufRead) {
    let style =
        ProgressStyle::with_template("[{bar:24}] {pos}/{len} {prefix} {elapsed} {wide_msg}");
    let bar = ProgressBar::no_length()
        .with_style(style.expect("the template is valid").progress_chars("=> "));
    for line in output.split(b'\n').map_while(Result::ok) {
        if let ["facc:progress", kind, total, name] = String::from_utf8_lossy(&line)
            .split('\t')
            .collect::<Vec<_>>()[..]
        {
            let done = if bar.prefix() == kind {
                bar.position() + 1
            } else {
                1
            };
            bar.set_length(total.parse().unwrap_or(0).max(done));
            bar.set_prefix(kind.to_owned());
            bar.set_message(name.to_owned());
            bar.set_position(done);
        }
    }
    bar.finish_and_clear();
}

pub fn is_this_process() -> bool {
    env::var_os(ROLE).is_some()
}

/// What a build script would say for these sources.
pub fn builder(sources: &Sources, everywhere: bool) -> Build {
    let mut build = Build::new();
    build
        .files(&sources.paths)
        .sizes(sources.sizes.iter().copied())
        .only_to_scan();
    for flag in &sources.flags {
        build.flag(flag);
    }
    for (function, hint) in &sources.hint {
        build.hint(function, hint);
    }
    if everywhere {
        build.everywhere();
    }
    if sources.fixed_point {
        build.fixed_point();
    }
    if sources.exhaustive {
        build.exhaustive();
    }
    build
}

/// The worker's side: builds the library, and hands back what `answer` makes of the report.
pub fn work(build: &Build, library: &str, answer: impl Fn(&Report) -> String) -> Result<String> {
    let report = build
        .try_compile(library)
        .map_err(|error| anyhow!("{error}"))?;
    fs::write(
        Path::new(&env::var("OUT_DIR")?).join("answer"),
        answer(&report),
    )?;
    Ok(String::new())
}
