//! Judges each library of loops in a process of its own, and prints the summary.

use anyhow::{Result, anyhow};
use clap::Parser;
use facc_programs::loops::{self, Library, Outcome, Shapes, summary};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, fs, thread};

/// Tests FACC on generated loops that sum products.
#[derive(Parser)]
struct Options {
    /// How many libraries to run, of 12 functions each
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,

    /// The first seed
    #[arg(long, default_value_t = 0)]
    first: u64,

    /// Takes only the shapes whose name contains this
    #[arg(long, default_value = "")]
    shape: String,

    /// Makes one small change to each function
    #[arg(long)]
    mutate: bool,

    /// Builds with `.reorder_sums()`, and calls with small whole numbers, whose sums are exact in any order
    #[arg(long, conflicts_with = "mutate")]
    reorder: bool,

    /// How many libraries to build at a time [default: one for each core]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    jobs: Option<u32>,

    /// Makes this process the one that judges this seed
    #[arg(long, hide = true)]
    seed: Option<u64>,
}

fn judge_here(options: &Options, shapes: &Shapes, root: &Path, seed: u64) -> Result<()> {
    let mut library = Library::new(shapes, seed, options.reorder)?;
    if options.mutate {
        library.mutate()?;
    }

    let folder = root.join(seed.to_string());
    fs::create_dir_all(&folder)?;
    let outcomes = loops::judge(&library, &folder)?;
    for outcome in &outcomes {
        println!("{}", outcome.to_line());
    }
    if options.count > 1 && !outcomes.iter().any(Outcome::is_listed) {
        fs::remove_dir_all(&folder)?;
    }
    Ok(())
}

fn judge_in_child(seed: u64) -> Result<Vec<Outcome>> {
    let output = Command::new(env::current_exe()?)
        .args(env::args_os().skip(1))
        .arg(format!("--seed={seed}"))
        .output()?;
    if !output.status.success() {
        let message = format!(
            "{}: {}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        );
        return Ok(vec![Outcome::failure(seed, message)]);
    }

    let lines = String::from_utf8(output.stdout)?;
    lines
        .lines()
        .map(|line| Outcome::from_line(seed, line))
        .collect()
}

/// Takes seeds from `next` until none is left.
fn work(options: &Options, next: &AtomicU64) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    loop {
        let seed = next.fetch_add(1, Ordering::Relaxed);
        if seed >= options.first + options.count {
            return Ok(outcomes);
        }
        for outcome in judge_in_child(seed)? {
            if outcome.is_listed() {
                summary::print_one(&outcome);
            }
            outcomes.push(outcome);
        }
    }
}

fn judge_all(options: &Options) -> Result<Vec<Outcome>> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let jobs = options.jobs.map_or(cores, |jobs| jobs as usize);
    let next = AtomicU64::new(options.first);

    thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs)
            .map(|_| scope.spawn(|| work(options, &next)))
            .collect();
        let mut outcomes = Vec::new();
        for worker in workers {
            outcomes.extend(worker.join().map_err(|_| anyhow!("a worker panicked"))??);
        }
        Ok(outcomes)
    })
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let shapes = Shapes::read(&options.shape)?;
    let root = env::current_exe()?.with_file_name(if options.mutate {
        "loop-mutants"
    } else {
        "loops"
    });
    if let Some(seed) = options.seed {
        judge_here(&options, &shapes, &root, seed)?;
        return Ok(ExitCode::SUCCESS);
    }

    if root.exists() {
        fs::remove_dir_all(&root)?;
    }
    fs::create_dir_all(&root)?;
    loops::harness(&root)?;

    let passes = summary::print(&judge_all(&options)?);
    println!(
        "Each library that is listed, or was run alone, is in {}/SEED.",
        root.display()
    );
    Ok(if passes {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
