//! Shares the seeds out among worker processes, and prints the summary.

use anyhow::{Context, Result, ensure};
use clap::Parser;
use facc_programs::judge::{self, Judge, Verdict};
use facc_programs::recipe::Recipe;
use facc_programs::summary::{self, Outcome};
use facc_programs::trap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, thread};

/// Tests FACC on generated libraries with their callers.
#[derive(Parser)]
struct Options {
    /// How many programs to run
    #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,

    /// The first seed
    #[arg(long, default_value_t = 0)]
    first: u64,

    /// Skips the seeds that lack this trap or kind of trap; `none` runs only the libraries without any
    #[arg(long)]
    trap: Option<String>,

    /// Checks the programs themselves with AddressSanitizer and UBSan, and leaves FACC out
    #[arg(long)]
    sanitize: bool,

    /// How many programs to build at a time [default: one for each core]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    jobs: Option<u32>,

    /// Only runs a `plain.so` or `facc.so` from a program's folder, as for a debugger
    #[arg(long)]
    load: Option<PathBuf>,

    /// Makes this process the worker with this number
    #[arg(long, hide = true)]
    worker: Option<usize>,
}

impl Options {
    fn recipes(&self) -> Result<Vec<Recipe>> {
        let all = (self.first..).map(Recipe::new);
        let count = self.count as usize;
        let Some(name) = &self.trap else {
            return Ok(all.take(count).collect());
        };
        if name == "none" {
            return Ok(all
                .filter(|recipe| recipe.traps.is_empty())
                .take(count)
                .collect());
        }

        let mut known = trap::KINDS.iter().flat_map(|(_, traps)| *traps);
        ensure!(
            known.any(|trap| trap.is_called(name)),
            "there is no trap `{name}`; there are {:?}",
            trap::KINDS
        );
        Ok(all
            .filter(|recipe| recipe.traps.iter().any(|trap| trap.is_called(name)))
            .take(count)
            .collect())
    }

    fn workers(&self) -> usize {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        self.jobs
            .map_or(cores, |jobs| jobs as usize)
            .min(self.count as usize)
    }
}

fn worker_folder(root: &Path, worker: usize) -> PathBuf {
    root.join(format!("worker{worker}"))
}

/// Judges this worker's share of the programs. The verdicts go to a file in its folder.
fn work(options: &Options, root: &Path, worker: usize) -> Result<()> {
    let out_dir = worker_folder(root, worker);
    let judge = Judge::new(&out_dir, options.sanitize)?;
    let mut verdicts = File::create(out_dir.join("verdicts"))?;

    for recipe in options
        .recipes()?
        .into_iter()
        .skip(worker)
        .step_by(options.workers())
    {
        let folder = root.join(recipe.seed.to_string());
        let verdict = judge.judge(&recipe, &folder);

        let is_fine = match verdict {
            Verdict::Accelerated => true,
            Verdict::Kept(_) => options.sanitize || !recipe.traps.is_empty(),
            Verdict::Wrong(_) | Verdict::Broken(_) => false,
        };
        if is_fine && options.count > 1 {
            fs::remove_dir_all(&folder)?;
        }
        verdicts.write_all(Outcome { recipe, verdict }.to_line().as_bytes())?;
    }
    Ok(())
}

fn run_workers(options: &Options, root: &Path) -> Result<Vec<Outcome>> {
    if root.exists() {
        fs::remove_dir_all(root)?;
    }

    let mut workers = Vec::new();
    for worker in 0..options.workers() {
        let folder = worker_folder(root, worker);
        fs::create_dir_all(&folder)?;
        let mut command = Command::new(env::current_exe()?);
        command
            .args(env::args_os().skip(1))
            .arg(format!("--worker={worker}"));
        command
            .stdout(Stdio::null())
            .stderr(File::create(folder.join("log"))?);
        workers.push((command.spawn()?, folder));
    }

    let mut ended = Vec::new();
    for (mut worker, folder) in workers {
        ended.push((worker.wait()?, folder));
    }

    let mut outcomes = Vec::new();
    for (status, folder) in ended {
        ensure!(
            status.success(),
            "a worker ended with {status}: see {}",
            folder.join("log").display()
        );
        for line in fs::read_to_string(folder.join("verdicts"))?.lines() {
            outcomes.push(Outcome::from_line(line)?);
        }
    }
    outcomes.sort_by_key(|outcome| outcome.recipe.seed);
    Ok(outcomes)
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let root = env::current_exe()
        .context("cannot find this program")?
        .with_file_name("programs");
    if let Some(library) = &options.load {
        judge::load_and_run(library)?;
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(worker) = options.worker {
        work(&options, &root, worker)?;
        return Ok(ExitCode::SUCCESS);
    }

    // An unknown trap is reported here, and not in a worker's log.
    options.recipes()?;
    let outcomes = run_workers(&options, &root)?;
    let passes = if options.sanitize {
        summary::print_broken(&outcomes)
    } else {
        summary::print(&outcomes)
    };
    println!(
        "Each program that is listed, or was run alone, is in {}/SEED.",
        root.display()
    );
    Ok(if passes {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
