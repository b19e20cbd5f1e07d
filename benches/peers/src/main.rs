//! `make peers`: compares FACC's speed and accuracy with those of other FFT libraries. See docs/speed.md.
//!
//! `rows` lists what is timed. For each size, `race` makes a `case` with the arrays, and gets contestants for it from
//! `adapters` and from the `peers`. `speed` and `plots` show the times. `accuracy` shows what `errors` measures.

mod accuracy;
mod adapters;
mod case;
mod convert;
mod errors;
mod fftw;
mod filter;
mod library;
mod mkl;
mod peers;
mod plots;
mod processor;
mod race;
mod real;
mod reference;
mod rows;
mod rust;
mod speed;

use filter::Filter;
use peers::Peers;
use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

const NO_SIZE: &str = "no size is among those that were chosen";

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), String> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let filter = Filter::parse(&arguments.join(" "))?;

    if filter.is_held {
        facc::set_widest_vectors(256);
    }

    let processor = processor::describe(filter.is_held);
    println!("Processor: {processor}\nFACC: on {}", env!("FACC_BACKEND"));
    let folder = folder_in("FACC_PEERS").unwrap_or("target/peers".into());
    let peers = Peers::load(&folder, filter.is_held);

    if filter.accuracy {
        let samples = accuracy::measure(&peers, &filter);
        if samples.is_empty() {
            return Err(NO_SIZE.into());
        }
        accuracy::print(samples, &peers);
        return Ok(());
    }

    let all = speed::measure(&peers, &filter);
    if all.is_empty() {
        return Err(NO_SIZE.into());
    }
    speed::print_summary(&all, !filter.is_held && processor::has_avx512());

    let folder = folder_in("FACC_PLOTS").unwrap_or(folder);
    plots::draw(&all, &processor, &folder)
        .map_err(|error| format!("cannot draw into {}: {error}", folder.display()))
}

/// The Makefile sets each variable, and leaves it empty for the default.
fn folder_in(variable: &str) -> Option<PathBuf> {
    let value = env::var_os(variable)?;
    if value.is_empty() {
        None
    } else {
        Some(value.into())
    }
}
