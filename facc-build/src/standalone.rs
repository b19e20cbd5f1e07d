//! Builds a library from a program that is no build script, such as `cargo facc scan`. Not a public interface.
//!
//! The caller passes plain data and gets plain data back. None of Cargo's variables is read, and nothing is printed.
//! Synthesis runs in a child process, as it does for a build script.
//!
//! ```no_run
//! use facc_build::standalone::{self, Config, Environment, Purpose, Runtime};
//!
//! # let runtime = Runtime::default();
//! let environment = Environment::of_program("demo", "x86_64-unknown-linux-gnu", "/tmp/demo".as_ref(), runtime);
//! let config = Config { files: vec!["fft.c".into()], purpose: Purpose::Scan, ..Config::default() };
//! let outcome = standalone::build(&config, "fft", &environment, |_| {})?;
//! println!("{}", outcome.report);
//! # Ok::<(), facc_build::Error>(())
//! ```

pub use facc_core::config::{Config, Purpose};
pub use facc_core::env::{Caller, CompilerSettings, Environment, Runtime};
pub use facc_core::kernels::Kernels;
pub use facc_core::patch::PatchedUnit;
pub use facc_core::request::Progress;

use crate::pipeline;
use facc_core::error::{BuildError, Error, Fault};
use facc_core::report::Report;
use facc_core::request;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// All that was made for one library.
#[derive(Debug)]
pub struct Outcome {
    pub report: Report,
    /// `<out_dir>/facc/<library>`, which holds the report's files and the generated C.
    pub folder: PathBuf,
    /// The finished library. A scan makes none.
    pub archives: Vec<PathBuf>,
    /// The sources, and all that they include. [`Purpose::Scan`] does not list them.
    pub inputs: Vec<PathBuf>,
    /// What every symbol that FACC adds to the library starts with.
    pub symbol_prefix: String,
    pub adapters: Vec<Adapter>,
    /// The library's own kernels. Its adapters are then compiled with `-DFACC_KERNELS=<symbol>`.
    pub kernels: Option<Kernels>,
    /// The copies with guards that take the place of the user's files.
    pub patched: Vec<PatchedUnit>,
}

/// The generated C for one function or region.
#[derive(Clone, Debug, PartialEq)]
pub struct Adapter {
    /// The file that the function's entry in the report names.
    pub source: PathBuf,
    /// The tables that `source` includes by their file name, if it has any.
    pub header: Option<PathBuf>,
}

/// Does what `Build::try_compile` does in a build script. During a scan `on_progress` hears of each step.
///
/// The FFTW layer is a second library, which only a build script can link.
pub fn build(
    config: &Config,
    library: &str,
    environment: &Environment,
    mut on_progress: impl FnMut(Progress),
) -> Result<Outcome, BuildError> {
    config.validate(library)?;
    request::hints(config).map_err(Error::without_fallback)?;
    if config.fftw_api {
        return Err(Fault::Command("`fftw_api` needs a build script".into()).into());
    }

    let built = pipeline::run(config, library, environment, &mut on_progress)?;
    let folder = request::folder_of(library, environment);
    Ok(Outcome {
        archives: built.archives,
        inputs: built.inputs,
        symbol_prefix: request::symbol_prefix(library, environment),
        adapters: adapters(&built.delivery.report),
        kernels: built.delivery.kernels,
        patched: PatchedUnit::all_in(&folder.join("patched")),
        report: built.delivery.report,
        folder,
    })
}

fn adapters(report: &Report) -> Vec<Adapter> {
    let mut sources = BTreeSet::new();
    for function in &report.functions {
        sources.extend(function.adapter.clone());
    }

    let mut adapters = Vec::new();
    for source in sources {
        let header = Some(source.with_extension("h")).filter(|header| header.exists());
        adapters.push(Adapter { source, header });
    }
    adapters
}
