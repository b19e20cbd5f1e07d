//! One library, from the builder's settings to the archive, the routes and the report.
//!
//! The plain library is finished first. Whatever fails after that leaves it in place, unless it is the user's mistake.

#[cfg(all(feature = "synthesis", target_os = "linux"))]
mod child;
mod deliver;
#[cfg(all(feature = "synthesis", target_os = "linux"))]
mod message;

use crate::origin::Library;
use crate::{fftw, frozen, origin, watch};
use deliver::Delivery;
use facc_core::config::{Config, Purpose};
use facc_core::env::Environment;
use facc_core::error::{BuildError, Error, Fault};
use facc_core::failure::Mark;
use facc_core::product::Product;
use facc_core::report::{Report, Status};
use facc_core::request::{self, Request};
use facc_core::{cargo, device, routes, text};
use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

/// The libraries that this build script has made, and whether it has warned.
static DONE: Mutex<(Vec<String>, bool)> = Mutex::new((Vec::new(), false));

fn done() -> std::sync::MutexGuard<'static, (Vec<String>, bool)> {
    DONE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A library name from a file name. An archive named like a system library would hide that library.
pub(crate) fn unused_name(file: &Path) -> String {
    const SYSTEM: [&str; 9] = ["", "c", "m", "z", "dl", "rt", "util", "pthread", "fftw3"];
    let stem = text::identifier(&file.file_stem().unwrap_or_default().to_string_lossy());
    let mut names =
        std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
    names
        .find(|name| !SYSTEM.contains(&name.as_str()) && !done().0.contains(name))
        .unwrap_or(stem)
}

pub(crate) fn run(config: &Config, name: &str) -> Result<Report, BuildError> {
    config.validate(name)?;
    if done().0.iter().any(|known| known == name) {
        return Err(Fault::LibraryTwice(name.into()).into());
    }
    request::hints(config).map_err(Error::without_fallback)?;
    let environment = &Environment::read()?;
    if config.fftw_api {
        return fftw::with_layer(config, name, environment).map_err(Error::without_fallback);
    }
    let config = &Config {
        purpose: environment.purpose.unwrap_or(config.purpose),
        ..config.clone()
    };

    // The plain library. What an earlier build left in the folder must not pass for this one's.
    let (start, folder) = (Mark::now(), &request::folder_of(name, environment));
    let _ = std::fs::remove_dir_all(folder);
    let originals = &origin::build(config, name, environment, &folder.join("work"))
        .map_err(Error::without_fallback)?;
    let begun = Instant::now();
    let library = Library {
        config,
        name,
        originals,
        environment,
        folder,
    };
    let mut renamed = BTreeMap::new();
    if !config.purpose.is_scan() {
        renamed = origin::finish_plain(&library).map_err(Error::without_fallback)?;
        cargo::watch(originals.inputs(), &environment.out_dir);
        watch::package(config, environment);
    }

    let (delivery, has_failed) = match catching_panics(|| accelerate(&library, &renamed, &start)) {
        Ok(outcome) => outcome,
        Err(Error::Fatal(error)) => return Err(error),
        Err(Error::Failure(why)) if config.purpose == Purpose::Freeze => {
            return Err(Fault::CannotFreeze(why).into());
        }
        Err(Error::Failure(why))
            if config.purpose == Purpose::Profile || config.purpose.is_scan() =>
        {
            return Err(Fault::Command(why).into());
        }
        Err(Error::Failure(why)) => (deliver::plain(&library, why, &renamed)?, true),
    };

    let Delivery {
        report,
        routes,
        warnings,
    } = delivery;
    if environment.off.is_none() {
        check_required(&library, &report)?;
        if warnings > 0 && !std::mem::replace(&mut done().1, true) {
            cargo::warn(&report.notes[0]);
        }
        watch::retry_after_failure(name, has_failed, &environment.out_dir);
    }
    routes::publish(name, routes.as_deref());
    done().0.push(name.into());
    // Cargo shows this under `-vv`, and keeps it otherwise.
    eprintln!(
        "{report}\nFACC added {:.2} s to the build of {name}",
        begun.elapsed().as_secs_f64()
    );
    Ok(report)
}

/// Makes the product and puts it in place. Also tells whether a tool has failed since `start`.
fn accelerate(
    library: &Library,
    renamed: &BTreeMap<String, String>,
    start: &Mark,
) -> Result<(Delivery, bool), Error> {
    let (config, environment) = (library.config, library.environment);
    let request = Request::new(
        config.clone(),
        library.name,
        library.originals.clone(),
        environment.clone(),
    )?;
    let mut product = product(&request)?;
    product.failure = product.failure.or(start.failure());

    // These commands would replace good adapters with fewer.
    if (config.purpose == Purpose::Freeze || config.purpose == Purpose::Emit)
        && let Some(failure) = product.failure
    {
        return Err(Error::Failure(format!("a tool failed: {failure}")));
    }
    if config.purpose == Purpose::Freeze && !product.gaps.is_empty() {
        return Err(Error::Failure(product.gaps.swap_remove(0)));
    }

    let has_adapters = !product.added.is_empty()
        && !config.purpose.is_scan()
        && config.purpose != Purpose::Profile;
    if has_adapters && let Some(engine) = &request.target.engine {
        let before = Mark::now();
        let objects = device::compile(
            &request,
            &engine.description,
            engine.is_model,
            &request.tools,
            &request.work(),
        );
        product
            .added
            .extend(objects.map_err(|error| before.failure().map_or(error, Error::Failure))?);
    }
    Ok((
        deliver::product(library, &product, renamed)?,
        product.failure.is_some(),
    ))
}

/// A panic is a failure of FACC's own.
fn catching_panics<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let payload = match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => return result,
        Err(payload) => payload,
    };
    let message = match payload.downcast_ref::<String>() {
        Some(message) => message.as_str(),
        None => payload
            .downcast_ref::<&str>()
            .copied()
            .unwrap_or("no message"),
    };
    Err(Error::Failure(format!(
        "FACC met a bug of its own: {message}"
    )))
}

fn check_required(library: &Library, report: &Report) -> Result<(), BuildError> {
    if library.config.purpose == Purpose::Profile {
        return Ok(());
    }
    for name in &library.config.required {
        let why = match report.function(name) {
            Some(function) if function.status == Status::Accelerated => continue,
            Some(function) => function.to_string(),
            None => report
                .notes
                .iter()
                .map(|note| format!("{note}\n"))
                .collect(),
        };
        let why = format!(
            "{why}help: remove the cause, or remove `.require({name:?})` to build the original"
        );
        return Err(Fault::Required {
            name: name.clone(),
            why,
        }
        .into());
    }
    Ok(())
}

/// Takes the product from where the settings say: nowhere, the frozen entries or synthesis.
fn product(request: &Request) -> Result<Product, Error> {
    if let Some(why) = obstacle(request) {
        return Ok(Product::unexamined(why));
    }
    match &request.config.frozen {
        Some(folder) if !matches!(request.config.purpose, Purpose::Freeze | Purpose::Profile) => {
            frozen::thaw(request, folder)
        }
        _ => synthesise(request),
    }
}

/// Why nothing can be accelerated, whatever the sources hold.
fn obstacle(request: &Request) -> Option<String> {
    if let Some(switch) = request.environment.off {
        return Some(format!("{switch} is set"));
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

// Elsewhere synthesis only says that it cannot run, and needs no process of its own for that.
#[cfg(all(feature = "synthesis", not(target_os = "linux")))]
use facc_synth::synthesise;

#[cfg(not(feature = "synthesis"))]
fn synthesise(_: &Request) -> Result<Product, Error> {
    Ok(Product::unexamined(
        "the feature `synthesis` of facc-build is off".into(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_failure_and_no_error_of_the_users() {
        let caught = catching_panics::<()>(|| panic!("index {} is out of range", 7));
        assert!(
            matches!(caught, Err(Error::Failure(why)) if why.ends_with("index 7 is out of range"))
        );
    }
}
