//! `make peers`: see docs/speed.md.

mod accuracy;
mod adapters;
mod case;
#[path = "../../corpus/src/child.rs"]
mod child;
mod convert;
mod errors;
mod fftw;
mod filter;
mod library;
mod mkl;
mod peers;
mod plot;
mod race;
mod real;
mod reference;
mod rows;
mod rust;
mod speed;
#[allow(dead_code)]
#[path = "../../corpus/src/timing.rs"]
mod timing;

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

/// Its name, and its model's numbers, since a virtual machine may give only the brand.
fn processor() -> String {
    let text = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let fields = || {
        text.lines()
            .filter_map(|line| line.split_once(':'))
            .map(|(key, value)| (key.trim(), value.trim()))
    };
    let field = |wanted: &str| {
        fields()
            .find(|(key, _)| *key == wanted)
            .map(|(_, value)| value)
    };
    let flags: Vec<&str> = field("flags")
        .or(field("Features"))
        .unwrap_or_default()
        .split(' ')
        .collect();
    let widths = [
        ("avx512f", "AVX-512"),
        ("avx2", "AVX2"),
        ("sse2", "SSE2"),
        ("asimd", "NEON"),
    ];
    let widest = widths
        .into_iter()
        .find(|(flag, _)| flags.contains(flag))
        .map_or("no vectors", |(_, name)| name);
    let model = field("cpu family")
        .zip(field("model"))
        .map(|(family, model)| format!("family {family}, model {model}, "));
    format!(
        "{} ({}{widest})",
        field("model name").unwrap_or(env::consts::ARCH),
        model.unwrap_or_default()
    )
}

fn run() -> Result<(), String> {
    let filter = filter::Filter::parse(&env::args().skip(1).collect::<Vec<_>>().join(" "))?;
    let path = |name: &str| {
        env::var_os(name)
            .filter(|path| !path.is_empty())
            .map(PathBuf::from)
    };
    let folder = path("FACC_PEERS").unwrap_or_else(|| "target/peers".into());
    let processor = processor();
    println!("Processor: {processor}\nFACC: on {}", env!("FACC_BACKEND"));
    let peers = peers::Peers::load(&folder);
    let nothing = || "no size is among those that were chosen".to_owned();
    if filter.accuracy {
        return accuracy::run(&peers, &filter)
            .then_some(())
            .ok_or_else(nothing);
    }
    let all = speed::run(&peers, &filter);
    all.first().ok_or_else(nothing)?;
    let plots = path("FACC_PLOTS").unwrap_or(folder);
    plot::draw(&all, &processor, &plots)
        .map_err(|error| format!("cannot draw into {}: {error}", plots.display()))
}

fn main() -> ExitCode {
    run().map_or_else(
        |message| {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
