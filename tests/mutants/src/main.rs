//! Tests the verifier: builds seeded mutants of the corpus, and compares each adapter with its mutant.
//! The argument is how many mutants to make, of the seeds that FACC_SEEDS names or of all. See docs/promise.md.

mod fence;
mod judge;
mod mutate;
mod observe;
mod seeds;

use seeds::SEEDS;
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs, path::Path};

/// Judges every `step`th mutant from `first`, and writes a line for each. Its own output is FACC's.
fn work(folder: &Path, first: usize, step: usize, count: usize) {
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
        let Some(outcome) = judge::judge(seeds[index], &references[index], &source) else {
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
            work(Path::new(&env::var("OUT_DIR").unwrap()), first, step, count);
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
        let folder = program.with_file_name("mutants").join(first.to_string());
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        let mut worker = Command::new(&program);
        worker
            .args([first, workers, count].map(|number| number.to_string()))
            .env("OUT_DIR", &folder)
            .env_remove("FACC");
        worker.envs([
            ("HOST", env!("TARGET")),
            ("TARGET", env!("TARGET")),
            ("OPT_LEVEL", "2"),
            ("DEBUG", "false"),
        ]);
        worker.envs([
            ("CARGO_PKG_NAME", "mutants"),
            ("CARGO_PKG_VERSION", "0"),
            ("NUM_JOBS", "1"),
        ]);
        worker.envs([
            ("DEP_FACC2_INCLUDE", env!("DEP_FACC2_INCLUDE")),
            ("DEP_FACC2_ARCHIVE", env!("DEP_FACC2_ARCHIVE")),
        ]);
        worker.envs([
            ("DEP_FACC2_BACKEND", env!("DEP_FACC2_BACKEND")),
            ("DEP_FACC2_KERNELS", env!("DEP_FACC2_KERNELS")),
        ]);
        worker
            .env("DEP_FACC2_STATS", "true")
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
