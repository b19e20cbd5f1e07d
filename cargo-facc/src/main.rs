//! `cargo facc`: FACC's commands for Cargo. Each has a module of its name.
//!
//! `report` and `explain` read what `builds` finds. `bench`, `tune`, `freeze` and `profile` build a `package`. `scan` and
//! `emit` need none: a `worker` stands in for its build script. For `tune`, `codelets` and `transforms` fill the two
//! databases, `store` saves each step, and `originals` races each adapter against the C that it replaces.

mod commands;
mod measure;
mod project;
mod render;
mod system;
mod tune;

use clap::Parser;
use commands::answer::Answer;
use commands::cli::{Cargo, Command};
use commands::{ablation, bench, doctor, emit, explain, freeze, profile, report, scan};
use std::io::{self, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    let Cargo::Facc(command) = Cargo::parse();
    let answer = match command {
        Command::Report(options) => report::run(&options),
        Command::Explain(options) => explain::run(&options),
        Command::Bench(options) => bench::run(&options),
        Command::Scan(options) => scan::run(&options).map(Answer::from),
        Command::Emit(options) => emit::run(&options),
        Command::Profile(options) => profile::run(&options).map(Answer::from),
        Command::Tune(options) => commands::tune::run(&options),
        Command::Freeze(options) => freeze::run(&options),
        Command::Doctor(options) => doctor::run(&options),
        Command::Ablation(options) => ablation::run(&options).map(Answer::from),
    };
    // The work is saved by now, so a closed pipe is no failure.
    match answer {
        Ok(Answer { text, is_yes }) => {
            let _ = write!(io::stdout(), "{text}");
            ExitCode::from(if is_yes { 0 } else { 3 })
        }
        Err(error) => {
            let _ = writeln!(
                io::stderr(),
                "{}: {error:#}",
                console::style("error").for_stderr().red().bold()
            );
            ExitCode::FAILURE
        }
    }
}
