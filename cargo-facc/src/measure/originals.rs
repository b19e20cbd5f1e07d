//! Links `racer.rs` with a function of the user's, to learn its sizes and race it against its adapter.

use crate::measure::size::Size;
use crate::project::package::{Build, Function};
use anyhow::{Context, Result, ensure};
use facc_kernels::Precision;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

const SOURCES: [(&str, &str); 3] = [
    (
        "main.rs",
        "extern crate facc_runtime;\nmod racer;\nmod timing;\nfn main() { racer::main() }\n",
    ),
    ("racer.rs", include_str!("racer.rs")),
    ("timing.rs", include_str!("timing.rs")),
];
/// An original that gains less on its adapter may only have been lucky.
const LEAST_GAIN: f64 = 1.03;

pub struct Racer {
    program: PathBuf,
    /// The transforms that the adapter runs on, at the sizes that the build verified.
    pub sizes: BTreeSet<Size>,
    /// The size of each case, as the function counts it, and whether it has no gaps and one row.
    cases: Vec<(usize, bool)>,
}

/// Which back end runs, in a program that has `native` and another.
#[derive(Clone, Copy)]
pub enum Share {
    AsBuilt,
    Native,
    Other,
}

/// What a command prints, or else the gist of its complaint.
fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot run {program}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let gist = complaint
        .lines()
        .find(|line| line.contains("undefined"))
        .or_else(|| complaint.lines().next());
    ensure!(
        output.status.success(),
        "{program} failed ({}): {}",
        output.status,
        gist.unwrap_or("no message").trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The numbers of each line that starts with this word.
fn rows<'a, const N: usize>(printed: &'a str, word: &'a str) -> impl Iterator<Item = [f64; N]> {
    printed.lines().filter_map(move |line| {
        let numbers = line
            .strip_prefix(word)?
            .split_whitespace()
            .map(|number| number.parse().ok());
        numbers.collect::<Option<Vec<f64>>>()?.try_into().ok()
    })
}

impl Racer {
    pub fn link(build: &Build, function: &Function) -> Result<Racer> {
        let folder = function
            .harness
            .with_file_name("work")
            .join(format!("{}.racer", function.name));
        let write = || {
            fs::create_dir_all(&folder)?;
            fs::copy(&function.harness, folder.join("harness.o"))?;
            SOURCES
                .iter()
                .try_for_each(|(name, text)| fs::write(folder.join(name), text))
        };
        write().with_context(|| format!("cannot write in {}", folder.display()))?;
        let program = folder
            .join("racer")
            .with_extension(env::consts::EXE_EXTENSION);
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
        // A program that aborts can link crates that were built for either way to panic.
        rustc.args([
            "--edition=2024",
            "--cap-lints=allow",
            "-Copt-level=2",
            "-Cpanic=abort",
        ]);
        rustc
            .arg(folder.join("main.rs"))
            .arg("-o")
            .arg(&program)
            .arg("-L")
            .arg(&folder);
        rustc.arg(format!("--extern=facc_runtime={}", build.runtime.display()));
        rustc.args(
            build
                .features
                .iter()
                .any(|feature| feature == "native")
                .then_some("--cfg=native"),
        );
        rustc.args(build.search_paths.iter().map(|path| format!("-L{path}")));
        // Its own library comes first, since another may use the same names.
        let own = format!("static={}", function.library);
        let libraries = [&own]
            .into_iter()
            .chain(build.libraries.iter().filter(|library| **library != own));
        output(
            rustc
                .arg("-lstatic:+verbatim=harness.o")
                .args(libraries.map(|library| format!("-l{library}"))),
        )?;

        let listing = output(&mut Command::new(&program))?;
        let size = |[points, bytes]: [f64; 2]| Size {
            precision: if bytes == 4.0 {
                Precision::F32
            } else {
                Precision::F64
            },
            points: points as usize,
        };
        let cases = rows(&listing, "case")
            .map(|[size, is_irregular]| (size as usize, is_irregular == 0.0))
            .collect();
        Ok(Racer {
            program,
            sizes: rows(&listing, "kernel").map(size).collect(),
            cases,
        })
    }

    /// The nanoseconds of the original and of the adapter. Each case has a process of its own, since nothing closes
    /// the handles that it opens. `on_case` is called after each.
    fn time(
        &self,
        share: Share,
        is_wanted: impl Fn(usize) -> bool,
        on_case: impl Fn(),
    ) -> Result<Vec<(usize, [f64; 2])>> {
        let share = [None, Some("2"), Some("-1")][share as usize];
        let time = |number: usize| {
            let (size, printed) = (
                self.cases[number].0,
                output(
                    Command::new(&self.program)
                        .arg(number.to_string())
                        .args(share),
                )?,
            );
            on_case();
            Ok((
                size,
                rows(&printed, "times")
                    .last()
                    .with_context(|| format!("it ended the program at size {size}"))?,
            ))
        };
        (0..self.cases.len())
            .filter(|number| is_wanted(*number))
            .map(time)
            .collect()
    }

    /// One case of each size, and a plain one if there is any.
    pub fn time_plain(
        &self,
        share: Share,
        on_case: impl Fn(),
    ) -> Result<BTreeMap<usize, [f64; 2]>> {
        let first = |size: usize| {
            (0..self.cases.len())
                .filter(|it| self.cases[*it].0 == size)
                .min_by_key(|it| !self.cases[*it].1)
        };
        Ok(self
            .time(
                share,
                |number| first(self.cases[number].0) == Some(number),
                on_case,
            )?
            .into_iter()
            .collect())
    }

    /// The sizes at which the original is faster.
    pub fn race(&self, on_case: impl Fn()) -> Result<BTreeSet<usize>> {
        Ok(winning_sizes(&self.time(
            Share::AsBuilt,
            |_| true,
            on_case,
        )?))
    }
}

/// The original must win every case of a size, since a size is kept for all shapes or for none.
fn winning_sizes(cases: &[(usize, [f64; 2])]) -> BTreeSet<usize> {
    let sizes = |wins: bool| -> BTreeSet<usize> {
        let alike = cases
            .iter()
            .filter(|(_, [original, adapter])| (original * LEAST_GAIN < *adapter) == wins);
        alike.map(|(size, _)| *size).collect()
    };
    &sizes(true) - &sizes(false)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_original_keeps_a_size_that_it_clearly_wins_in_every_shape() {
        let cases = [
            (4, [5.0, 9.0]),
            (4, [20.0, 30.0]),
            (8, [9.0, 10.0]),
            (8, [50.0, 40.0]),
            (16, [99.0, 100.0]),
            (2, [1.0, 2.0]),
        ];
        assert_eq!(super::winning_sizes(&cases), [2, 4].into());
    }
}
