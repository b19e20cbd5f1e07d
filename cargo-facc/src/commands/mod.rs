//! The command line. Each command has a module of its name, with its `Options` and a function `run`.
//!
//! The comments on the variants and on the options are the text of `--help`.

mod ablation;
mod answer;
mod bench;
mod doctor;
mod emit;
mod explain;
mod freeze;
mod jvm;
mod profile;
mod report;
mod scan;
mod sizes;
mod sources;
mod tune;

pub use answer::{Answer, Verdict};

use anyhow::Result;
use clap::{Parser, Subcommand};

const EXIT_CODES: &str = "\
Exit codes:
  0  done
  1  an error
  2  a mistake in the arguments
  3  the answer is no: see the help of explain, emit, jvm, freeze and doctor

Example:
  cargo build && cargo facc report";

// Cargo passes the name of its subcommand as the first argument.
#[derive(Parser)]
#[command(name = "cargo", bin_name = "cargo")]
pub enum Cargo {
    /// FACC's commands for Cargo
    #[command(subcommand, version, display_name = "cargo-facc", after_help = EXIT_CODES)]
    Facc(Command),
}

#[derive(Subcommand)]
pub enum Command {
    /// Say what the last build accelerated and kept, in the whole workspace
    #[command(
        after_help = "Examples:\n  cargo build && cargo facc report\n  cargo facc report --html report.html"
    )]
    Report(report::Options),
    /// Show the evidence for one function, or why it was kept, and the bugs that were seen in it
    ///
    /// It reads the last build. The exit code is 3 if the function was kept.
    #[command(after_help = "Example:\n  cargo facc explain kiss_fft")]
    Explain(explain::Options),
    /// Time each original against each back end of the package, on this machine
    #[command(
        after_help = "Examples:\n  cargo facc bench\n  cargo facc bench fft --features facc/fftw --svg speed.svg"
    )]
    Bench(bench::Options),
    /// Find the FFTs, filters and products of matrices in C and C++, and say which of them FACC would replace
    ///
    /// It reports what `.everywhere()` would do on this machine, and writes nothing. Like a build, it runs the
    /// functions that only compute, under limits. A file that does not parse is reported and skipped.
    #[command(
        after_help = "Examples:\n  cargo facc scan vendor -- -DHAVE_CONFIG_H\n  cargo facc scan build/compile_commands.json --json"
    )]
    Scan(scan::Options),
    /// Write the adapters and the kernels as plain C, for a project that has no Rust
    ///
    /// They are for this machine's architecture, and gcc or clang. The exit code is 3 if there is nothing to replace.
    #[command(
        after_help = "Examples:\n  cargo facc emit fft.c --out fast && cc -O2 -Ifast main.c fft.c fast/*.c -lm\n  cargo facc emit src --everywhere -- -DFLOAT"
    )]
    Emit(emit::Options),
    /// Write a Java agent that accelerates a program's FFTs, and the functions that it hands to Spark
    ///
    /// The jars are not changed. The agent is for this machine's system and architecture. The exit code is 3 if there is
    /// nothing to accelerate.
    #[command(
        after_help = "Examples:\n  cargo facc jvm app.jar --out fast && java -javaagent:fast/facc-agent.jar -cp app.jar Main\n  cargo facc jvm job.jar --out fast --class-path 'spark/jars/*'"
    )]
    Jvm(jvm::Options),
    /// Run a workload, record its sizes, flags and times, and write facc-profile.json
    ///
    /// Later builds verify and specialise those sizes. The command runs on a build that has the original functions with
    /// a timer in each, so it also shows the most that can be gained. A command of Cargo's makes that build itself.
    #[command(
        after_help = "Examples:\n  cargo facc profile -- cargo run --release\n  cargo facc profile -- target/release/player song.ogg"
    )]
    Profile(profile::Options),
    /// Measure the fastest plan for each size that a package uses, and write facc-tuning.toml
    ///
    /// The file is saved after each step. A later run measures only what it lacks.
    #[command(
        after_help = "Examples:\n  cargo facc tune\n  cargo facc tune --sizes 64..4096,960 --precision f32"
    )]
    Tune(tune::Options),
    /// Write a package's verified adapters to a folder, for builds that need no clang
    ///
    /// Review and commit the folder, and name it with `.frozen(…)` in build.rs. Each set of defines
    /// and each target gets an entry of its own: run this once for each that the package supports.
    #[command(after_help = "Examples:\n  cargo facc freeze\n  cargo facc freeze --check")]
    Freeze(freeze::Options),
    /// Check the tools that FACC uses, and give the command that installs each that is missing
    ///
    /// The exit code is 3 if one that every build needs is missing.
    #[command(after_help = "Example:\n  cargo facc doctor")]
    Doctor(doctor::Options),
    /// Measure what each piece of the tuner's search buys
    #[command(hide = true)]
    Ablation(ablation::Options),
}

pub fn run(command: &Command) -> Result<Answer> {
    match command {
        Command::Report(options) => report::run(options),
        Command::Explain(options) => explain::run(options),
        Command::Bench(options) => bench::run(options),
        Command::Scan(options) => scan::run(options),
        Command::Emit(options) => emit::run(options),
        Command::Jvm(options) => jvm::run(options),
        Command::Profile(options) => profile::run(options),
        Command::Tune(options) => tune::run(options),
        Command::Freeze(options) => freeze::run(options),
        Command::Doctor(options) => doctor::run(options),
        Command::Ablation(options) => ablation::run(options),
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_options_are_consistent() {
        super::Cargo::command().debug_assert();
    }
}
