//! Races a C function of the user's against its adapter, by linking its harness with `racer.rs` and running the result.

use super::Size;
use crate::project::package::{Function, HarnessBuild};
use crate::system::{env, files};
use anyhow::{Context, Result, bail};
use facc_kernels::Precision;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::env::consts::EXE_EXTENSION;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

const MAIN: &str = "extern crate facc_runtime;\nmod harness;\nmod racer;\nmod timing;\nfn main() { racer::main() }\n";
const SOURCES: [(&str, &str); 4] = [
    ("main.rs", MAIN),
    ("harness.rs", include_str!("harness.rs")),
    ("racer.rs", include_str!("racer.rs")),
    ("timing.rs", include_str!("timing.rs")),
];
/// An original that beats its adapter by less than this factor may only have been lucky.
const MIN_GAIN: f64 = 1.03;
/// How much of a linker's complaint is shown.
const MOST_LINES: usize = 6;

/// The linked program for one function.
pub struct Racer {
    program: PathBuf,
    /// The transforms that the adapter runs on, at the sizes that the build verified.
    pub kernel_sizes: BTreeSet<Size>,
    cases: Vec<Case>,
}

struct Case {
    /// The length of the transform, as the function counts it.
    size: usize,
    /// Whether the data has one row and no gaps.
    is_regular: bool,
}

/// The result of one race, in nanoseconds for a call.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct RaceResult {
    pub size: usize,
    pub original_ns: f64,
    pub adapter_ns: f64,
}

impl RaceResult {
    pub fn speedup(&self) -> f64 {
        self.original_ns / self.adapter_ns
    }
}

/// Which back end runs, in a program that has `native` and another.
#[derive(Clone, Copy)]
pub enum BackEnd {
    /// Whichever the runtime picks for the size.
    AsBuilt,
    Native,
    Other,
}

impl BackEnd {
    /// The value of the runtime's `facc2_share` that forces it.
    fn share(self) -> Option<&'static str> {
        match self {
            BackEnd::AsBuilt => None,
            BackEnd::Native => Some("2"),
            BackEnd::Other => Some("-1"),
        }
    }
}

impl Racer {
    pub fn link(build: &HarnessBuild, function: &Function) -> Result<Racer> {
        let work = function.harness.with_file_name("work");
        let folder = work.join(files::name(&function.harness) + ".racer");
        write_sources(&folder, &function.harness)
            .with_context(|| format!("cannot write in {}", folder.display()))?;

        let program = folder.join("racer").with_extension(EXE_EXTENSION);
        output(rustc(build, function, &folder).arg("-o").arg(&program))?;
        let listing = output(&mut Command::new(&program))?;

        let mut kernel_sizes = BTreeSet::new();
        for (points, scalar_bytes) in rows(&listing, "kernel") {
            let precision = if scalar_bytes == 4.0 {
                Precision::F32
            } else {
                Precision::F64
            };
            kernel_sizes.insert(Size::new(precision, points as usize));
        }

        let mut cases = Vec::new();
        for (size, is_irregular) in rows(&listing, "case") {
            cases.push(Case {
                size: size as usize,
                is_regular: is_irregular == 0.0,
            });
        }
        Ok(Racer {
            program,
            kernel_sizes,
            cases,
        })
    }

    /// Times one case of each size, and returns the results by rising size. `on_case` is called after each.
    pub fn time_each_size(&self, back_end: BackEnd, on_case: impl Fn()) -> Result<Vec<RaceResult>> {
        let mut results = Vec::new();
        for index in one_of_each_size(&self.cases) {
            results.push(self.time(index, back_end)?);
            on_case();
        }
        results.sort_by_key(|result| result.size);
        Ok(results)
    }

    /// Times every case, and returns the sizes at which the original is faster. `on_case` is called after each.
    pub fn sizes_won_by_original(&self, on_case: impl Fn()) -> Result<BTreeSet<usize>> {
        let mut results = Vec::new();
        for index in 0..self.cases.len() {
            results.push(self.time(index, BackEnd::AsBuilt)?);
            on_case();
        }
        Ok(won_by_original(&results))
    }

    /// Each case has a process of its own, since nothing closes the handles that it opens.
    fn time(&self, index: usize, back_end: BackEnd) -> Result<RaceResult> {
        let mut command = Command::new(&self.program);
        let printed = output(command.arg(index.to_string()).args(back_end.share()))?;

        let size = self.cases[index].size;
        let Some((original_ns, adapter_ns)) = rows(&printed, "times").pop() else {
            bail!("it ended the program at size {size}");
        };
        Ok(RaceResult {
            size,
            original_ns,
            adapter_ns,
        })
    }
}

fn write_sources(folder: &Path, harness: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::copy(harness, folder.join("harness.o"))?;
    for (name, text) in SOURCES {
        fs::write(folder.join(name), text)?;
    }
    Ok(())
}

fn rustc(build: &HarnessBuild, function: &Function, folder: &Path) -> Command {
    let mut rustc = env::rustc();
    rustc.args(["--edition=2024", "--cap-lints=allow", "-Copt-level=2"]);
    // A program that aborts can link crates that were built for either way to panic.
    rustc.arg("-Cpanic=abort");
    rustc.arg(folder.join("main.rs"));
    rustc.arg(format!("--extern=facc_runtime={}", build.runtime.display()));
    if build.has_feature("native") {
        rustc.arg("--cfg=native");
    }

    rustc.arg("-L").arg(folder);
    for path in &build.search_paths {
        rustc.arg(format!("-L{path}"));
    }

    // The function's own library comes first, since another may use the same names.
    let mut libraries = build.libraries.clone();
    libraries.sort_by_key(|library| !is_archive_of(library, &function.library));
    rustc.arg("-lstatic:+verbatim=harness.o");
    for library in libraries {
        rustc.arg(format!("-l{library}"));
    }
    rustc
}

/// Whether a value of `-l`, such as `static=fft`, names the archive of a library.
///
/// The builder also takes `libfft.a` for `fft`, and a project's archives need not have the library's name at all.
fn is_archive_of(linked: &str, library: &str) -> bool {
    let name = linked.rsplit('=').next().unwrap_or(linked);
    library == name || library == format!("lib{name}.a")
}

/// The lines of a complaint that say most. After a failed link, rustc shows the command, and then the linker's own.
fn gist(complaint: &str) -> String {
    let mut lines: Vec<&str> = complaint.lines().map(str::trim).collect();
    lines.retain(|line| !line.is_empty());

    let is_command =
        |line: &&str| line.contains("\"-o\"") || line.contains("some arguments are omitted");
    match lines.iter().rposition(is_command) {
        Some(command) => drop(lines.drain(..=command)),
        None => lines.truncate(1),
    }
    lines.retain(|line| !line.starts_with("error: aborting"));
    lines.truncate(MOST_LINES);

    if lines.is_empty() {
        return "no message".into();
    }
    lines.join("\n  ").replace("= note: ", "")
}

/// Returns what a command prints. If it fails, the error has the most telling lines of its complaint.
fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot run {program}"))?;

    if !output.status.success() {
        let gist = gist(&String::from_utf8_lossy(&output.stderr));
        bail!("{program} failed ({}): {gist}", output.status);
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Parses the lines that are this word and two numbers. The C may print other lines.
fn rows(printed: &str, word: &str) -> Vec<(f64, f64)> {
    let mut rows = Vec::new();
    for line in printed.lines() {
        let Some(rest) = line.strip_prefix(word) else {
            continue;
        };
        let numbers: Vec<_> = rest.split_whitespace().map(str::parse).collect();
        if let [Ok(first), Ok(second)] = numbers[..] {
            rows.push((first, second));
        }
    }
    rows
}

/// For each size, the index of its first regular case, or else of its first.
fn one_of_each_size(cases: &[Case]) -> BTreeSet<usize> {
    let mut chosen = BTreeMap::new();
    for (index, case) in cases.iter().enumerate() {
        let earlier = chosen.entry(case.size).or_insert(index);
        if case.is_regular && !cases[*earlier].is_regular {
            *earlier = index;
        }
    }
    chosen.into_values().collect()
}

/// The original must win every case of a size, since a size is kept for all shapes or for none.
fn won_by_original(results: &[RaceResult]) -> BTreeSet<usize> {
    let mut won = BTreeSet::new();
    let mut lost = BTreeSet::new();
    for result in results {
        if result.original_ns * MIN_GAIN < result.adapter_ns {
            won.insert(result.size);
        } else {
            lost.insert(result.size);
        }
    }
    &won - &lost
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_original_keeps_a_size_that_it_clearly_wins_in_every_shape() {
        let results = [
            (4, 5.0, 9.0),
            (4, 20.0, 30.0),
            (8, 9.0, 10.0),
            (8, 50.0, 40.0),
            (16, 99.0, 100.0),
            (2, 1.0, 2.0),
        ];
        let results = results.map(|(size, original_ns, adapter_ns)| RaceResult {
            size,
            original_ns,
            adapter_ns,
        });
        assert_eq!(won_by_original(&results), [2, 4].into());
    }

    #[test]
    fn a_size_is_timed_on_its_first_regular_case() {
        let cases = [(8, false), (8, true), (8, true), (4, false), (4, false)];
        let cases = cases.map(|(size, is_regular)| Case { size, is_regular });
        assert_eq!(one_of_each_size(&cases), [1, 3].into());
    }

    #[test]
    fn a_failed_link_shows_what_the_linker_said() {
        let complaint = "error: linking with `cc` failed: exit status: 1\n  |\n  = note: \"cc\" \"a.o\" \"-o\" \"racer\"\n  \
            = note: /usr/bin/ld: cannot find -lgone\n          collect2: error\n\nerror: aborting due to 1 previous error\n";
        assert_eq!(
            gist(complaint),
            "/usr/bin/ld: cannot find -lgone\n  collect2: error"
        );
        assert_eq!(gist("error: no crate\nmore"), "error: no crate");
    }

    #[test]
    fn lines_that_the_c_printed_are_skipped() {
        let printed = "times are hard\ntimes 1\ncase 8 0\ntimes 1 2 3\ntimes 2.5 4\n";
        assert_eq!(rows(printed, "times"), [(2.5, 4.0)]);
    }
}
