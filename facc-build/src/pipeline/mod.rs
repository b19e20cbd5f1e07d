//! One library, from the builder's settings to the archive, the routes and the report.
//!
//! The plain library is finished first. Whatever fails after that leaves it in place, unless it is the user's mistake.

#[cfg(all(feature = "synthesis", target_os = "linux"))]
mod child;
mod deliver;
mod panics;

pub(crate) use deliver::Delivery;

use crate::origin::{self, Library, Renamed};
use crate::{frozen, watch};
use facc_core::config::{Config, Purpose};
use facc_core::env::Environment;
use facc_core::error::{BuildError, Error, Fault};
use facc_core::failure::Mark;
use facc_core::kernels::Kernels;
use facc_core::product::Product;
use facc_core::report::{Report, Status};
use facc_core::request::{self, Progress, Request};
use facc_core::{cargo, device};
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// What [`run`] has made.
pub(crate) struct Built {
    pub delivery: Delivery,
    /// The finished library. A scan makes none.
    pub archives: Vec<PathBuf>,
    /// The sources, and all that they include.
    pub inputs: Vec<PathBuf>,
    /// The time that was spent after the user's own sources were compiled.
    pub added_time: Duration,
}

/// Builds the library `name` from settings that have been validated.
pub(crate) fn run(
    config: &Config,
    name: &str,
    environment: &Environment,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Built, BuildError> {
    let config = &Config {
        purpose: environment.purpose.unwrap_or(config.purpose),
        ..config.clone()
    };
    let start = Mark::now();

    // What an earlier build left in the folder must not pass for this one's.
    let folder = &request::folder_of(name, environment);
    let _ = fs::remove_dir_all(folder);
    let originals = &origin::build(config, name, environment, &folder.join("work"))
        .map_err(Error::without_fallback)?;
    let compiled_at = Instant::now();
    let library = Library {
        config,
        name,
        originals,
        environment,
        folder,
    };
    let inputs = originals.inputs();

    let mut renamed = Renamed::new();
    let mut archives = Vec::new();
    if !config.purpose.is_scan() {
        renamed = origin::finish_plain(&library).map_err(Error::without_fallback)?;
        archives = origin::archives(&library);
        if environment.is_build_script() {
            cargo::watch(inputs.iter().cloned(), environment);
            cargo::watch(config.example.clone(), environment);
            watch::package(config, environment);
        }
    }

    let delivery = match panics::catch(|| accelerate(&library, &renamed, &start, on_progress)) {
        Ok(delivery) => delivery,
        Err(Error::Fatal(error)) => return Err(error),
        Err(Error::Failure(why)) => fall_back(&library, why, &renamed)?,
    };
    if environment.off.is_none() && config.purpose != Purpose::Profile {
        check_required(config, &delivery.report)?;
    }

    Ok(Built {
        delivery,
        archives,
        inputs,
        added_time: compiled_at.elapsed(),
    })
}

/// Makes the product and puts it in place. `start` is where this library began in the log of failures.
fn accelerate(
    library: &Library,
    renamed: &Renamed,
    start: &Mark,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Delivery, Error> {
    let purpose = library.config.purpose;
    let request = Request::new(
        library.config.clone(),
        library.name,
        library.originals.clone(),
        library.environment.clone(),
    )?;
    let mut product = make_product(&request, on_progress)?;
    product.failure = product.failure.or(start.failure());

    // These commands would replace good adapters with fewer.
    if let (Purpose::Freeze | Purpose::Emit, Some(failure)) = (purpose, &product.failure) {
        return Err(Error::Failure(format!("a tool failed: {failure}")));
    }
    if let (Purpose::Freeze, Some(gap)) = (purpose, product.gaps.first()) {
        return Err(Error::Failure(gap.clone()));
    }

    let has_transforms = product
        .functions
        .iter()
        .any(|it| it.is_replaced_transform());
    if has_transforms && !purpose.is_scan() {
        product.added.extend(engine_objects(&request)?);
    }

    let mut delivery = deliver::product(library, &product, renamed)?;
    delivery.kernels = Kernels::of(&product, &request);
    Ok(delivery)
}

/// Takes the product from where the settings say: nowhere, the frozen entries or synthesis.
fn make_product(
    request: &Request,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Product, Error> {
    if let Some(why) = obstacle(request) {
        return Ok(Product::unexamined(why));
    }

    let needs_synthesis = matches!(request.config.purpose, Purpose::Freeze | Purpose::Profile);
    match &request.config.frozen {
        Some(folder) if !needs_synthesis => Ok(frozen::load(request, folder)),
        _ => synthesise(request, on_progress),
    }
}

/// Why nothing can be accelerated, whatever the sources hold.
fn obstacle(request: &Request) -> Option<String> {
    if let Some(switch) = request.environment.off {
        return Some(format!("{switch} is set"));
    }
    if let Some(why) = &request.environment.runtime.failure {
        return Some(format!("FACC's runtime cannot be built: {why}"));
    }
    if request.units().is_empty() {
        let skipped = request.originals.skipped.first().cloned();
        return Some(skipped.unwrap_or("no static library in OUT_DIR holds its objects".into()));
    }
    if !request.target.has_software && request.target.engine.is_none() {
        return Some(
            "no back end is enabled: turn on the feature `native`, `rustfft` or `fftw` of facc"
                .into(),
        );
    }
    None
}

#[cfg(all(feature = "synthesis", target_os = "linux"))]
use child::synthesise;

/// Outside Linux synthesis only says that it cannot run, and needs no process of its own for that.
#[cfg(all(feature = "synthesis", not(target_os = "linux")))]
fn synthesise(request: &Request, _: &mut dyn FnMut(Progress)) -> Result<Product, Error> {
    facc_synth::synthesise(request)
}

#[cfg(not(feature = "synthesis"))]
fn synthesise(_: &Request, _: &mut dyn FnMut(Progress)) -> Result<Product, Error> {
    Ok(Product::unexamined(
        "the feature `synthesis` of facc-build is off".into(),
    ))
}

/// Compiles the driver or the model of the target's engine, if it has one.
fn engine_objects(request: &Request) -> Result<Vec<PathBuf>, Error> {
    let Some(engine) = &request.target.engine else {
        return Ok(Vec::new());
    };

    let start = Mark::now();
    let objects = device::compile(
        request,
        &engine.description,
        engine.is_model,
        &request.tools,
        &request.work(),
    );
    match (objects, start.failure()) {
        // The description is not to blame if the machine has failed.
        (Err(_), Some(failure)) => Err(Error::Failure(failure)),
        (objects, _) => objects,
    }
}

/// Keeps the plain library after a failure. It is of no use to most commands of `cargo facc`, which fail instead.
fn fall_back(library: &Library, why: String, renamed: &Renamed) -> Result<Delivery, BuildError> {
    match library.config.purpose {
        Purpose::Build | Purpose::Benchmark | Purpose::Tune => {
            deliver::plain(library, why, renamed)
        }
        Purpose::Freeze => Err(Fault::CannotFreeze(why).into()),
        Purpose::Profile | Purpose::Scan | Purpose::Emit => Err(Fault::Command(why).into()),
    }
}

/// Fails if a function that `Build::require` names was kept.
fn check_required(config: &Config, report: &Report) -> Result<(), BuildError> {
    for name in &config.required {
        let mut why = match report.function(name) {
            Some(function) if function.status == Status::Accelerated => continue,
            Some(function) => function.to_string(),
            None => report
                .notes
                .iter()
                .map(|note| format!("{note}\n"))
                .collect(),
        };
        why += &format!(
            "help: remove the cause, or remove `.require({name:?})` to build the original"
        );

        let name = name.clone();
        return Err(Fault::Required { name, why }.into());
    }
    Ok(())
}
