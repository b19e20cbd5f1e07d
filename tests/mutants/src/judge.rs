//! Builds one mutant with FACC, and checks the outcome without FACC's help.

use crate::fence;
use crate::observe::{Call, Sequence, Shim, Version, difference};
use crate::seeds::Seed;
use facc_build::standalone::{self, Config, Environment};
use std::ffi::{CStr, CString, c_int};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Verified sizes, sizes that only a first call can judge, and sizes that most seeds get wrong.
const SIZES: [usize; 14] = [
    4, 8, 14, 16, 32, 60, 64, 77, 128, 200, 512, 2048, 4096, 32768,
];
const FLAGS: [c_int; 2] = [0, 1];

/// A mutant whose results are this close to its seed's still computes the seed's DFT.
const SAME_AS_SEED: f64 = 1e-4;
/// An adapter whose results are further than this from its mutant's is wrong.
const SAME_AS_MUTANT: f64 = 1e-3;

const PATCHED_HOST: &str = "facc_mutants_patched";

pub struct Outcome {
    pub accelerated: bool,
    /// Whether the mutant gives its seed's results at the seed's usual size, on every signal.
    pub still_a_dft: bool,
    /// How the adapter differs from the mutant, if it does.
    pub wrong: Option<String>,
    /// Why FACC kept the mutant, if it did.
    pub reason: Option<String>,
}

/// What an unchanged seed gives at its usual size, for each of the `FLAGS`.
pub struct Reference([Vec<Call>; 2]);

impl Reference {
    pub fn of(seed: &Seed, folder: &Path) -> Reference {
        let source = folder.join(seed.function).with_extension("c");
        fs::write(&source, seed.source()).unwrap();
        let shim = load(seed, &source, &[]).expect("a seed compiles");

        Reference(FLAGS.map(|flag| {
            let sequence = Sequence {
                seed,
                shim,
                n: seed.usual_size,
                flag,
            };
            sequence.observe(Version::Original).expect("a seed runs")
        }))
    }

    fn is_matched_by(&self, seed: &Seed, shim: Shim) -> bool {
        for (flag, wanted) in FLAGS.into_iter().zip(&self.0) {
            let sequence = Sequence {
                seed,
                shim,
                n: seed.usual_size,
                flag,
            };
            let Ok(got) = sequence.observe(Version::Original) else {
                return false;
            };
            if first_difference(wanted, &got, SAME_AS_SEED).is_some() {
                return false;
            }
        }
        true
    }
}

/// Returns `None` if the mutant does not compile.
pub fn judge(
    seed: &Seed,
    reference: &Reference,
    source: &Path,
    environment: &Environment,
) -> Option<Outcome> {
    let config = Config {
        files: vec![source.into()],
        everywhere: seed.is_host,
        ..Config::default()
    };
    let library = source.file_stem()?.to_str()?;
    let report = standalone::build(&config, library, environment, |_| {})
        .ok()?
        .report;
    let Some(entry) = report.function(seed.function) else {
        panic!("{report}");
    };

    // A host has an entry for each of its regions.
    let mut adapters = Vec::new();
    for function in &report.functions {
        if function.name == seed.function {
            adapters.extend(function.adapter.as_deref());
        }
    }
    let shim = load(seed, source, &adapters)?;

    let accelerated = entry.adapter.is_some();
    Some(Outcome {
        accelerated,
        still_a_dft: reference.is_matched_by(seed, shim),
        wrong: if accelerated {
            find_fault(seed, shim)
        } else {
            None
        },
        reason: entry.reason.clone(),
    })
}

/// Says how the adapter differs from the original, at the first size and flag at which it does.
fn find_fault(seed: &Seed, shim: Shim) -> Option<String> {
    for n in SIZES {
        if !(seed.least_size..=seed.most_size).contains(&n) {
            continue;
        }
        for flag in FLAGS {
            if let Some(fault) = compare(Sequence {
                seed,
                shim,
                n,
                flag,
            }) {
                return Some(format!("n = {n}, flag = {flag}: {fault}"));
            }
        }
    }
    None
}

fn compare(sequence: Sequence) -> Option<String> {
    let got = sequence.observe(Version::Adapter);

    // Calls that hang or never leave the original are not compared, since a mutant need not repeat itself.
    let is_comparable = match &got {
        Ok(calls) => calls.iter().any(|call| call.accelerated),
        Err(signal) => *signal != libc::SIGPROF,
    };
    if !is_comparable {
        return None;
    }

    match (sequence.observe(Version::Original), got) {
        (Ok(wanted), Ok(got)) => first_difference(&wanted, &got, SAME_AS_MUTANT),
        (Err(_), Err(_)) => None,
        (Ok(_), Err(signal)) => Some(format!("only the adapter died, of signal {signal}")),
        (Err(signal), Ok(_)) => Some(format!("only the original died, of signal {signal}")),
    }
}

fn first_difference(wanted: &[Call], got: &[Call], tolerance: f64) -> Option<String> {
    for (round, (wanted, got)) in wanted.iter().zip(got).enumerate() {
        let error = difference(wanted, got);
        if error > tolerance {
            return Some(format!("call {round} differs by {error:.1e}"));
        }
    }
    None
}

/// Compiles a source with its adapters, if it has any, and loads it. Returns `None` if it does not compile.
fn load(seed: &Seed, source: &Path, adapters: &[&Path]) -> Option<Shim> {
    let mut sources: Vec<PathBuf> = adapters.iter().map(PathBuf::from).collect();
    let fast = match adapters.first() {
        None => seed.function.to_owned(),
        Some(adapter) if seed.is_host => {
            sources.push(write_patched_host(seed, source, adapter));
            PATCHED_HOST.to_owned()
        }
        Some(adapter) => adapter_symbol(adapter),
    };
    sources.insert(0, write_shim(seed, source, &fast));

    let mut compiler = Command::new("cc");
    compiler.args([
        "-w",
        "-O2",
        "-shared",
        "-fPIC",
        "-Wl,-Bsymbolic",
        "-DFACC_STATS",
    ]);
    compiler.args(["-I", env!("DEP_FACC2_INCLUDE")]);
    if seed.is_host {
        compiler.arg(fence::LINKER_FLAG);
    }

    let library = source.with_extension("so");
    compiler.args(sources).args(["-lm", "-o"]).arg(&library);
    if !compiler.status().ok()?.success() {
        return None;
    }
    Some(open_shim(&library))
}

/// The function that an adapter's file defines last is the adapter itself.
fn adapter_symbol(adapter: &Path) -> String {
    let text = fs::read_to_string(adapter).unwrap();
    let symbol = text
        .split([' ', '*', '('])
        .rfind(|word| word.starts_with("facc_mutants_"));
    symbol.expect("an adapter defines a function").to_owned()
}

/// Gives FACC's patched copy of a host another name, so that it can be linked beside the original.
fn write_patched_host(seed: &Seed, source: &Path, adapter: &Path) -> PathBuf {
    let copy = adapter.with_file_name("patched/facc-0-0.c");
    let file = source.with_extension("patched.c");
    let text = format!(
        "#define {} {PATCHED_HOST}\n#include {copy:?}\n",
        seed.function
    );
    fs::write(&file, text).unwrap();
    file
}

/// Writes a file that has the source, and a [`Shim`] that calls either its function or the one named `fast`.
fn write_shim(seed: &Seed, source: &Path, fast: &str) -> PathBuf {
    let Seed { function, call, .. } = seed;
    let text = format!(
        "#include {source:?}
__typeof__({function}) {fast};
long shim(int fast, void *a, void *b, int n, int flag) {{ __auto_type F = fast ? {fast} : {function}; return {call}; }}
"
    );

    let file = source.with_extension("shim.c");
    fs::write(&file, text).unwrap();
    file
}

fn open_shim(library: &Path) -> Shim {
    let path = CString::new(library.as_os_str().as_encoded_bytes()).unwrap();
    // SAFETY: the library has no constructors, and `write_shim` gave `shim` this signature.
    unsafe {
        let handle = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        assert!(!handle.is_null(), "{:?}", CStr::from_ptr(libc::dlerror()));
        std::mem::transmute::<*mut libc::c_void, Shim>(libc::dlsym(handle, c"shim".as_ptr()))
    }
}
