//! The command line.

use crate::measure::size::Size;
use crate::tune::search::Settings;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};
use facc_kernels::Precision;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

// Cargo passes the name of its subcommand as the first argument.
#[derive(Parser)]
#[command(name = "cargo", bin_name = "cargo")]
pub enum Cargo {
    /// FACC's commands for Cargo
    #[command(
        subcommand,
        version,
        display_name = "cargo-facc",
        after_help = "Exit codes:\n  0  done\n  1  an error\n  2  a mistake in the arguments\n  3  the answer is no: see the help of explain, emit, freeze and doctor\n\nExample:\n  cargo build && cargo facc report"
    )]
    Facc(Command),
}

#[derive(Subcommand)]
pub enum Command {
    /// Say what the last build accelerated and kept, in the whole workspace
    #[command(
        after_help = "Examples:\n  cargo build && cargo facc report\n  cargo facc report --html report.html"
    )]
    Report(Report),
    /// Show the evidence for one function, or why it was kept, and the bugs that were seen in it
    ///
    /// It reads the last build. The exit code is 3 if the function was kept.
    #[command(after_help = "Example:\n  cargo facc explain kiss_fft")]
    Explain(Explain),
    /// Time each original against each back end of the package, on this machine
    #[command(
        after_help = "Examples:\n  cargo facc bench\n  cargo facc bench fft --features facc/fftw --svg speed.svg"
    )]
    Bench(Bench),
    /// Find the FFTs in C and C++, and say which of them FACC would replace
    ///
    /// It reports what `.everywhere()` would do on this machine, and writes nothing. Like a build, it runs the
    /// functions that only compute, under limits. A file that does not parse is reported and skipped.
    #[command(
        after_help = "Examples:\n  cargo facc scan vendor -- -DHAVE_CONFIG_H\n  cargo facc scan build/compile_commands.json --json"
    )]
    Scan(Scan),
    /// Write the adapters and the kernels as plain C, for a project that has no Rust
    ///
    /// They are for this machine's architecture, and gcc or clang. The exit code is 3 if there is nothing to replace.
    #[command(
        after_help = "Examples:\n  cargo facc emit fft.c --out fast && cc -O2 -Ifast main.c fft.c fast/*.c -lm\n  cargo facc emit src --everywhere -- -DFLOAT"
    )]
    Emit(Emit),
    /// Run a workload, record its sizes, flags and times, and write facc-profile.json
    ///
    /// Later builds verify and specialise those sizes. The command runs on a build that has the original functions with
    /// a timer in each, so it also shows the most that can be gained. A command of Cargo's makes that build itself.
    #[command(
        after_help = "Examples:\n  cargo facc profile -- cargo run --release\n  cargo facc profile -- target/release/player song.ogg"
    )]
    Profile(Profile),
    /// Measure the fastest plan for each size that a package uses, and write facc-tuning.toml
    ///
    /// The file is saved after each step. A later run measures only what it lacks.
    #[command(
        after_help = "Examples:\n  cargo facc tune\n  cargo facc tune --sizes 64..4096,960 --precision f32"
    )]
    Tune(Tune),
    /// Write a package's verified adapters to a folder, for builds that need no clang
    ///
    /// Review and commit the folder, and name it with `.frozen(…)` in build.rs. Each set of defines
    /// and each target gets an entry of its own: run this once for each that the package supports.
    #[command(after_help = "Examples:\n  cargo facc freeze\n  cargo facc freeze --check")]
    Freeze(Freeze),
    /// Check the tools that FACC uses, and give the command that installs each that is missing
    ///
    /// The exit code is 3 if one that every build needs is missing.
    #[command(after_help = "Example:\n  cargo facc doctor")]
    Doctor(Doctor),
    /// Measure what each piece of the tuner's search buys
    #[command(hide = true)]
    Ablation(Ablation),
}

#[derive(Args)]
pub struct Report {
    /// Also write one page with each original beside its adapter, and plots [default: target/facc/report.html]
    #[arg(long, value_name = "FILE")]
    pub html: Option<Option<PathBuf>>,
    /// With --html: do not run `bench` for the functions that it has not measured
    #[arg(long, requires = "html")]
    pub no_bench: bool,
    /// Also list the functions that are no transform
    #[arg(long)]
    pub all: bool,
    /// Print each library's report as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub workspace: Workspace,
}

#[derive(Args)]
pub struct Explain {
    /// The name of a C or C++ function
    pub function: String,
    /// Print its entries of the report as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub workspace: Workspace,
}

#[derive(Args)]
pub struct Workspace {
    /// Only this package [default: the whole workspace, and its dependencies]
    #[arg(long, short, value_name = "NAME")]
    pub package: Option<String>,
    /// The Cargo.toml of the workspace
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
}

#[derive(Args)]
pub struct Bench {
    /// Only these functions
    #[arg(value_name = "FUNCTION")]
    pub functions: Vec<String>,
    /// Where the plot goes [default: target/facc/bench.svg]
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
    /// Print the times as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten, next_help_heading = "Package")]
    pub selection: Selection,
}

#[derive(Args)]
pub struct Doctor {
    /// Print the checks as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Scan {
    /// Print the report as JSON, with every function that was looked at
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub sources: Sources,
}

#[derive(Args)]
pub struct Emit {
    /// The folder to write to
    #[arg(long, short, value_name = "FOLDER", default_value = "facc-out")]
    pub out: PathBuf,
    /// Names the header, the CMake file and the symbols
    #[arg(long, default_value = "fft", value_parser = identifier)]
    pub name: String,
    /// Write copies of the sources with a guard in each transform, so that every caller gains and none changes
    #[arg(long)]
    pub everywhere: bool,
    /// Print the report and the list of files as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub sources: Sources,
}

/// What a build script would say.
#[derive(Args)]
pub struct Sources {
    /// Files, folders, or a compile_commands.json, which together are one library
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Verify these sizes too
    #[arg(long, value_name = "POINTS,...", value_delimiter = ',')]
    pub sizes: Vec<usize>,
    /// As `.hint(…)` in build.rs: --hint 'fft=scratch(work)'
    #[arg(long, value_name = "FUNCTION=HINT", value_parser = hint)]
    pub hint: Vec<(String, String)>,
    /// Look for transforms of integers too
    #[arg(long)]
    pub fixed_point: bool,
    /// Also try the functions that have little arithmetic, or that the ranker gives no chance
    #[arg(long)]
    pub exhaustive: bool,
    /// For the compiler, except in the commands of a compile_commands.json
    #[arg(last = true, value_name = "CFLAGS")]
    pub flags: Vec<String>,
}

#[derive(Args)]
pub struct Profile {
    /// Print the profile as JSON, and the command's own output to standard error
    #[arg(long)]
    pub json: bool,
    /// The workload
    #[arg(last = true, required = true)]
    pub command: Vec<OsString>,
    #[command(flatten, next_help_heading = "Package")]
    pub selection: Selection,
}

#[derive(Args)]
pub struct Freeze {
    /// Print the entries and what changes as JSON
    #[arg(long)]
    pub json: bool,
    /// Write nothing, and exit with 3 unless the folder has what would be written
    #[arg(long)]
    pub check: bool,
    /// The target to verify for, under QEMU [default: this machine]
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    #[command(flatten, next_help_heading = "Package")]
    pub selection: Selection,
}

#[derive(Args)]
#[command(mut_arg("sizes", |sizes| sizes.conflicts_with_all(["features", "no_default_features", "profile"])))]
pub struct Tune {
    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub sizes: Sizes,
    /// With --sizes: the file to write [default: facc-tuning.toml beside the package's Cargo.toml]
    #[arg(long, value_name = "PATH", requires = "sizes", conflicts_with_all = ["package", "manifest_path"])]
    pub file: Option<PathBuf>,
    /// Discard all that the file holds, and measure anew
    #[arg(long)]
    pub force: bool,
    /// The most plans that the search times for one size
    #[arg(long, value_name = "COUNT", default_value_t = Settings::default().trials as u16)]
    pub trials: u16,
    #[command(flatten, next_help_heading = "Package")]
    pub selection: Selection,
}

#[derive(Args)]
pub struct Ablation {
    #[command(flatten)]
    pub sizes: Sizes,
    /// How often each search is run on each size
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u64).range(2..=1000))]
    pub seeds: u64,
}

#[derive(Args)]
pub struct Sizes {
    /// Take these complex sizes, and build no package. 64..4096 stands for the powers of two in that range.
    /// A real transform of N samples has N/2 points
    #[arg(long, value_name = "POINTS,...", value_delimiter = ',', value_parser = points)]
    sizes: Vec<Points>,
    /// With --sizes: only this precision [default: both]
    #[arg(long, requires = "sizes", value_parser = precision())]
    precision: Option<Precision>,
}

/// Which package is built, and how.
#[derive(Args)]
pub struct Selection {
    /// The package whose build script calls FACC [default: that of the current folder]
    #[arg(long, short, value_name = "NAME")]
    pub package: Option<String>,
    /// The Cargo.toml of the package or its workspace
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// Features to build it with
    #[arg(long, short = 'F')]
    pub features: Vec<String>,
    /// Build it without its default features
    #[arg(long)]
    pub no_default_features: bool,
    /// The profile to build it in
    #[arg(long, value_name = "NAME", default_value = "release")]
    pub profile: String,
}

impl Selection {
    /// As a command with no options builds this package.
    pub fn of(manifest: &Path) -> Selection {
        let (manifest_path, profile) = (Some(manifest.into()), "release".into());
        Selection {
            package: None,
            manifest_path,
            features: Vec::new(),
            no_default_features: false,
            profile,
        }
    }
}

impl Sizes {
    /// Empty if none is named.
    pub fn named(&self) -> BTreeSet<Size> {
        let precisions = Precision::ALL
            .into_iter()
            .filter(|it| self.precision.is_none_or(|only| only == *it));
        let points = || self.sizes.iter().flat_map(|Points(points)| points);
        precisions
            .flat_map(|precision| points().map(move |&points| Size { precision, points }))
            .collect()
    }
}

#[derive(Clone)]
struct Points(Vec<usize>);

fn points(text: &str) -> Result<Points, String> {
    let number = |text: &str| {
        let number = text
            .trim()
            .parse()
            .ok()
            .filter(|points| (1..=Size::MOST_POINTS).contains(points));
        number.ok_or_else(|| {
            format!(
                "a size is a whole number of points from 1 to {}",
                Size::MOST_POINTS
            )
        })
    };
    let Some((least, most)) = text.split_once("..") else {
        return Ok(Points(vec![number(text)?]));
    };
    let range = number(least)?..=number(most)?;
    let powers = (0..=Size::MOST_POINTS.ilog2()).map(|power| 1 << power);
    let within: Vec<usize> = powers.filter(|points| range.contains(points)).collect();
    if within.is_empty() {
        Err("the range holds no power of two".into())
    } else {
        Ok(Points(within))
    }
}

fn precision() -> impl TypedValueParser<Value = Precision> {
    let named = |name: String| {
        if name == Precision::F32.name() {
            Precision::F32
        } else {
            Precision::F64
        }
    };
    PossibleValuesParser::new(Precision::ALL.map(Precision::name)).map(named)
}

fn hint(text: &str) -> Result<(String, String), String> {
    let (function, hint) = text
        .split_once('=')
        .ok_or("a hint is like 'fft=scratch(work)'")?;
    Ok((function.into(), hint.into()))
}

fn identifier(text: &str) -> Result<String, String> {
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_plain
        .then(|| text.into())
        .ok_or("a name has only letters, digits and underscores".into())
}
