//! Tests the verifier: builds seeded mutants of the corpus, and compares each adapter with its mutant.
//! The argument is how many mutants to make, of the seeds that FACC_SEEDS names or of all. See docs/promise.md.

mod fence;
mod judge;
mod mutate;
mod observe;
mod seeds;
mod verdict;

use facc_build::standalone::{Caller, CompilerSettings, Environment, Runtime};
use judge::Reference;
use seeds::{SEEDS, Seed};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::{env, fs};
use verdict::Verdict;

/// The folder of the worker that starts with mutant number `first`.
fn worker_folder(first: usize) -> PathBuf {
    let program = env::current_exe().unwrap();
    program.with_file_name("mutants").join(first.to_string())
}

/// Describes this program to facc-build, which then verifies adapters on the runtime that is linked here.
fn environment(out_dir: &Path) -> Environment {
    let runtime = Runtime {
        include: env!("DEP_FACC2_INCLUDE").into(),
        archive: env!("DEP_FACC2_ARCHIVE").into(),
        backend: env!("DEP_FACC2_BACKEND").into(),
        kernels: env!("DEP_FACC2_KERNELS").into(),
        stats: true,
        ..Runtime::default()
    };
    Environment {
        caller: Caller::Program(CompilerSettings {
            opt_level: 2,
            c_compiler: None,
        }),
        ..Environment::of_program("mutants", env!("TARGET"), out_dir, runtime)
    }
}

/// The seeds that `FACC_SEEDS` names, or all if it is empty.
fn chosen_seeds() -> Vec<&'static Seed> {
    let only = env::var("FACC_SEEDS").unwrap_or_default();
    let mut seeds = Vec::new();
    for seed in &SEEDS {
        if only.is_empty() || only.split(' ').any(|name| name == seed.function) {
            seeds.push(seed);
        }
    }
    seeds
}

/// Judges every `step`th mutant from `first`, and writes a line for each.
fn work(first: usize, step: usize, count: usize) {
    let folder = &worker_folder(first);
    let environment = environment(folder);
    let seeds = chosen_seeds();
    let references: Vec<Reference> = seeds
        .iter()
        .map(|seed| Reference::of(seed, folder))
        .collect();

    let mut lines = String::new();
    for number in (first..count).step_by(step) {
        // Each worker gets every seed in turn.
        let index = (number + number / seeds.len()) % seeds.len();
        let mutant = mutate::mutate(seeds[index], number as u64);
        let source = folder.join(format!("mutant{number}.c"));
        fs::write(&source, mutant.source).unwrap();
        let Some(outcome) = judge::judge(seeds[index], &references[index], &source, &environment)
        else {
            continue;
        };

        let verdict = Verdict::of(&outcome).name();
        let detail = outcome.wrong.or(outcome.reason).unwrap_or_default();
        lines += &format!(
            "{verdict} {}, {}: {detail}\n",
            source.display(),
            mutant.description
        );
        fs::write(folder.join("verdicts"), &lines).unwrap();
    }
}

/// Starts this program again to do `work`. A worker forks, so it cannot be a thread.
fn start_worker(first: usize, step: usize, count: usize) -> Child {
    let folder = worker_folder(first);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();

    Command::new(env::current_exe().unwrap())
        .args([first.to_string(), step.to_string(), count.to_string()])
        .stdout(Stdio::null())
        .stderr(fs::File::create(folder.join("log")).unwrap())
        .spawn()
        .unwrap()
}

/// Shares the mutants among a worker for each processor, and returns all their lines.
fn run_workers(count: usize) -> String {
    let processors = std::thread::available_parallelism().map_or(1, usize::from);
    let step = processors.min(count);
    let mut workers = Vec::new();
    for first in 0..step {
        workers.push(start_worker(first, step, count));
    }

    let mut verdicts = String::new();
    for (first, mut worker) in workers.into_iter().enumerate() {
        let folder = worker_folder(first);
        assert!(
            worker.wait().unwrap().success(),
            "a worker failed: see {}",
            folder.join("log").display()
        );
        verdicts += &fs::read_to_string(folder.join("verdicts")).unwrap_or_default();
    }
    verdicts
}

fn main() -> ExitCode {
    let numbers: Result<Vec<usize>, _> = env::args()
        .skip(1)
        .map(|argument| argument.parse())
        .collect();
    let passed = match numbers.as_deref() {
        Ok(&[count]) if count > 0 => verdict::summarise(&run_workers(count), count),
        Ok(&[first, step, count]) => {
            work(first, step, count);
            true
        }
        _ => {
            eprintln!("usage: facc-mutants COUNT");
            false
        }
    };
    if passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
