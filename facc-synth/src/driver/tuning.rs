//! The build's side of `cargo facc tune`: it reads the tuning file, and makes harnesses for the tuner.

use super::assemble::Adapter;
use crate::analysis::sources::Sources;
use crate::frontend::c::emit;
use facc_core::config::{Config, Purpose};
use facc_core::env::Environment;
use facc_core::error::{self, Error, Fault};
use facc_core::report::FunctionReport;
use facc_core::request::Request;
use facc_core::{cargo, text, toolchain};
use facc_kernels::Tuning;
use std::path::{Path, PathBuf};

/// The package's tuning, which is empty without a file. `work` is a folder of this build's own.
pub(super) fn read(
    config: &Config,
    environment: &Environment,
    work: &Path,
) -> Result<Tuning, Error> {
    // A tuning is for one machine, and frozen adapters are for others.
    if environment.off.is_some() || config.purpose == Purpose::Freeze || config.frozen.is_some() {
        return Ok(Tuning::default());
    }

    let path = environment.manifest_dir.join(Tuning::FILE);
    let parsed = match cargo::read_optional(&path, environment, work) {
        Ok(Some(text)) => Tuning::parse(&text).map_err(|error| error.to_string()),
        Ok(None) => Ok(Tuning::default()),
        Err(error) => Err(format!(
            "{error}\nhelp: make it a readable file, or remove it"
        )),
    };
    let mut tuning = parsed.map_err(|problem| Fault::Stored { path, problem })?;

    // The tuner times each adapter at all of its sizes, also those at which the original won before.
    if config.purpose == Purpose::Tune {
        tuning.originals.clear();
    }
    Ok(tuning)
}

/// A harness lies beside its adapter, whose name tells overloads and regions apart.
fn harness_file(adapter: &Path, extension: &str) -> PathBuf {
    let stem = adapter.with_extension("");
    stem.with_extension(format!("harness.{extension}"))
}

/// Writes a harness in C for each adapter.
pub(super) fn write_harnesses(
    request: &Request,
    sources: &Sources,
    adapters: &[Adapter],
) -> Result<(), Error> {
    // FACC's own benchmark knows a function by its name. Of two regions of one function, the first has the last word.
    for Adapter { plan, file, .. } in adapters.iter().rev() {
        let file = match request.config.purpose {
            Purpose::Benchmark => request
                .folder
                .join(format!("{}.harness.c", plan.signature.name)),
            _ => harness_file(file, "c"),
        };
        error::write(&file, emit::harness(sources, plan))?;
    }
    Ok(())
}

/// Makes an object, whose table is named `facc_harness`, of the harness of each accelerated transform.
pub(super) fn compile_harnesses(
    request: &Request,
    functions: &[FunctionReport],
) -> Result<(), Error> {
    let library = text::identifier(&request.library);
    for function in functions.iter().filter(|it| !it.is_sum) {
        let Some(adapter) = &function.adapter else {
            continue;
        };
        let name = text::identifier(&function.name);

        let mut command = request.tools.own();
        command.args(["-c", "-w"]);
        command.arg(format!("-Dfacc_harness_{library}_{name}=facc_harness"));
        command.arg("-I").arg(&request.environment.runtime.include);
        command.arg(harness_file(adapter, "c"));
        command.arg("-o").arg(harness_file(adapter, "o"));
        if let Err(message) = toolchain::run(&mut command) {
            return Err(Error::Failure(toolchain::gist(&message)));
        }
    }
    Ok(())
}
