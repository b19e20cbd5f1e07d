//! Tests the verifier: builds seeded mutants of the corpus, and compares each adapter with its mutant.
//! The argument is how many mutants to make, of the seeds that FACC_SEEDS names or of all. See docs/promise.md.

mod fence;
mod judge;
mod mutate;
mod observe;
mod seeds;

use facc_build::standalone::{Caller, CompilerSettings, Environment, Runtime};
use seeds::SEEDS;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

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

/// Judges every `step`th mutant from `first`, and writes a line for each.
fn work(first: usize, step: usize, count: usize) {
    let folder = &worker_folder(first);
    let environment = environment(folder);
    let only = env::var("FACC_SEEDS").unwrap_or_default();
    let seeds = Vec::from_iter(
        SEEDS
            .iter()
            .filter(|seed| only.is_empty() || only.split(' ').any(|it| it == seed.function)),
    );
    let references = Vec::from_iter(seeds.iter().map(|seed| judge::reference(seed, folder)));
    let mut lines = String::new();
    for number in (first..count).step_by(step) {
        // Each worker gets every seed in turn.
        let index = (number + number / seeds.len()) % seeds.len();
        let (text, change) = mutate::mutate(seeds[index], number as u64);
        let source = folder.join(format!("mutant{number}.c"));
        fs::write(&source, text).unwrap();
        let Some(outcome) = judge::judge(seeds[index], &references[index], &source, &environment)
        else {
            continue;
        };
        let verdict = match (&outcome.wrong, outcome.accelerated, outcome.still_a_dft) {
            (Some(_), ..) => "wrong",
            (None, true, true) => "found",
            (None, true, false) => "other",
            (None, false, true) => "missed",
            (None, false, false) => "kept",
        };
        lines += &format!(
            "{verdict} {}, {change}: {}\n",
            source.display(),
            outcome.wrong.or(outcome.reason).unwrap_or_default()
        );
        fs::write(folder.join("verdicts"), &lines).unwrap();
    }
}

fn main() -> ExitCode {
    let numbers: Result<Vec<usize>, _> = env::args()
        .skip(1)
        .map(|argument| argument.parse())
        .collect();
    let count = match numbers.as_deref() {
        Ok(&[count]) if count > 0 => count,
        Ok(&[first, step, count]) => {
            work(first, step, count);
            return ExitCode::SUCCESS;
        }
        _ => {
            eprintln!("usage: facc-mutants COUNT");
            return ExitCode::FAILURE;
        }
    };
    let program = env::current_exe().unwrap();
    let workers = std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(count);
    let start = |first: usize| {
        let folder = worker_folder(first);
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        let mut worker = Command::new(&program);
        worker
            .args([first, workers, count].map(|number| number.to_string()))
            .stdout(Stdio::null())
            .stderr(fs::File::create(folder.join("log")).unwrap());
        (worker.spawn().unwrap(), folder)
    };
    let mut verdicts = String::new();
    for (mut worker, folder) in (0..workers).map(start).collect::<Vec<_>>() {
        assert!(
            worker.wait().unwrap().success(),
            "a worker failed: see {}",
            folder.join("log").display()
        );
        verdicts += &fs::read_to_string(folder.join("verdicts")).unwrap_or_default();
    }
    let having = |verdict: &'static str| {
        verdicts
            .lines()
            .filter(move |line| line.starts_with(verdict))
    };
    having("missed")
        .chain(having("wrong"))
        .for_each(|line| println!("{line}"));
    let [wrong, found, other, missed, kept] =
        ["wrong", "found", "other", "missed", "kept"].map(|verdict| having(verdict).count());
    println!(
        "{} of {count} mutants compile. Wrong replacements: {wrong}.",
        wrong + found + other + missed + kept
    );
    println!(
        "Of {} that still give their seed's DFT, {found} are accelerated.",
        found + missed
    );
    println!("Of the rest, {other} are accelerated as what they now compute, and {kept} are kept.");
    if wrong == 0 && found > 0 && found >= 9 * missed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
