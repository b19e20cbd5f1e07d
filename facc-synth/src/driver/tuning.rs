//! The build's side of `cargo facc tune`: it reads the tuning file, and compiles harnesses for the tuner.

use facc_core::config::{Config, Purpose};
use facc_core::env::Environment;
use facc_core::error::{Error, Fault};
use facc_core::report::{FunctionReport, Status};
use facc_core::request::Request;
use facc_core::{cargo, text, toolchain};
use facc_kernels::Tuning;
use std::path::Path;

/// The package's tuning, which is empty without a file. `work` is a folder of this build's own.
pub(super) fn read(
    config: &Config,
    environment: &Environment,
    work: &Path,
) -> Result<Tuning, Error> {
    // Frozen adapters are for other machines.
    if environment.off.is_some() || config.purpose == Purpose::Freeze || config.frozen.is_some() {
        return Ok(Tuning::default());
    }
    let path = environment.manifest_dir.join(Tuning::FILE);
    let fault = |problem: String| Fault::Stored {
        path: path.clone(),
        problem,
    };
    let text = cargo::read_optional(&path, environment, work);
    let Some(text) = text.map_err(|error| {
        fault(format!(
            "{error}\nhelp: make it a readable file, or remove it"
        ))
    })?
    else {
        return Ok(Tuning::default());
    };
    let mut tuning = Tuning::parse(&text).map_err(|error| fault(error.to_string()))?;
    if config.purpose == Purpose::Tune {
        // Each adapter is to be raced at all of its sizes.
        tuning.originals.clear();
    }
    Ok(tuning)
}

/// Makes `<function>.harness.o`, whose table is named `facc_harness`, for each accelerated function.
pub(super) fn compile_harnesses(
    request: &Request,
    functions: &[FunctionReport],
) -> Result<(), Error> {
    for function in functions
        .iter()
        .filter(|it| it.status == Status::Accelerated)
    {
        let (library, name) = (
            text::identifier(&request.library),
            text::identifier(&function.name),
        );
        let file = |ending: &str| {
            request
                .folder
                .join(format!("{}.harness.{ending}", function.name))
        };
        let mut command = request.tools.own();
        command.args([
            "-c",
            "-w",
            &format!("-Dfacc_harness_{library}_{name}=facc_harness"),
            "-I",
        ]);
        command
            .arg(&request.environment.runtime.include)
            .arg(file("c"))
            .arg("-o")
            .arg(file("o"));
        toolchain::run(&mut command)
            .map_err(|message| Error::Failure(toolchain::gist(&message)))?;
    }
    Ok(())
}
