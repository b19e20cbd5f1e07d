//! `cargo facc`: FACC's commands for Cargo.
//!
//! Each folder uses only those above it:
//!
//! | Folder | Job |
//! |---|---|
//! | `system` | The environment, files and the terminal. |
//! | `project` | The user's Cargo workspace: how to build a package, and what its last build reported. |
//! | `measure` | Times FFT kernels, and C functions against their adapters. |
//! | `render` | Turns results into tables, diagnostics, plots and HTML. |
//! | `tune` | Searches for the fastest plan of a size. |
//! | `commands` | One module for each command. |

#![warn(clippy::disallowed_methods)]

mod commands;
mod measure;
mod project;
mod render;
mod system;
mod tune;

use clap::Parser;
use commands::{Cargo, Verdict};
use console::style;
use std::io::{self, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    let Cargo::Facc(command) = Cargo::parse();

    match commands::run(&command) {
        Ok(answer) => {
            // The work is saved by now, so a closed pipe is no failure.
            let _ = write!(io::stdout(), "{}", answer.text);
            match answer.verdict {
                Verdict::Yes => ExitCode::SUCCESS,
                Verdict::No => ExitCode::from(3),
            }
        }
        Err(error) => {
            let label = style("error").for_stderr().red().bold();
            system::progress::say(format!("{label}: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
