//! What a build script does around the pipeline: it reads Cargo's environment, and tells Cargo the outcome.

use crate::fftw::Layer;
use crate::{pipeline, runtime, warning, watch};
use facc_core::config::Config;
use facc_core::env::Environment;
use facc_core::error::{BuildError, Error, Fault};
use facc_core::report::Report;
use facc_core::{parallel, request, routes, text};
use std::fs;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, Once};

/// An archive with one of these names would hide a library of the system.
const SYSTEM_LIBRARIES: [&str; 9] = ["", "c", "m", "z", "dl", "rt", "util", "pthread", "fftw3"];

/// The names of the libraries that this build script has made so far.
fn built_libraries() -> MutexGuard<'static, Vec<String>> {
    static NAMES: Mutex<Vec<String>> = Mutex::new(Vec::new());
    parallel::lock(&NAMES)
}

/// A name for the library of `file` that neither the system nor this script uses yet.
pub(crate) fn unused_name(file: &Path) -> String {
    let stem = text::identifier(&file.file_stem().unwrap_or_default().to_string_lossy());

    let mut name = stem.clone();
    let mut number = 1;
    while SYSTEM_LIBRARIES.contains(&name.as_str()) || built_libraries().contains(&name) {
        number += 1;
        name = format!("{stem}_{number}");
    }
    name
}

/// Builds the library `name`, and its FFTW layer if it has one.
pub(crate) fn compile(config: &Config, name: &str) -> Result<Report, BuildError> {
    config.validate(name)?;
    if built_libraries().iter().any(|built| built == name) {
        return Err(Fault::LibraryTwice(name.into()).into());
    }
    request::hints(config).map_err(Error::without_fallback)?;

    let environment = Environment::of_build_script()?;
    forget_earlier_libraries(&environment);
    if config.fftw_api {
        compile_with_layer(config, name, &environment).map_err(Error::without_fallback)
    } else {
        compile_alone(config, name, &environment)
    }
}

/// Removes the folders of the last run's libraries, once. One that has been renamed since would stay in the report.
fn forget_earlier_libraries(environment: &Environment) {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let folders = fs::read_dir(environment.out_dir.join("facc"));
        for folder in folders.into_iter().flatten().flatten() {
            if folder.path().join("report.json").exists() {
                let _ = fs::remove_dir_all(folder.path());
            }
        }
    });
}

fn compile_with_layer(
    config: &Config,
    name: &str,
    environment: &Environment,
) -> Result<Report, Error> {
    let layer = Layer::new(name, config, environment);
    let caller = layer.caller_config()?;
    let mut report = compile(&caller, name)?;
    if caller.layer_prefix.is_none() {
        let note = "FFTW's own functions serve the C, since the feature `fftw` links them";
        report.notes.push(note.into());
    }

    let on_engine = layer.compile(|config, name| Ok(compile(config, name)?))?;
    for function in on_engine.into_iter().flat_map(|it| it.functions) {
        if function.convention.is_some() {
            report.functions.push(function);
        }
    }
    warning::note_fast_transforms();
    Ok(report)
}

fn compile_alone(
    config: &Config,
    name: &str,
    environment: &Environment,
) -> Result<Report, BuildError> {
    let built = pipeline::run(config, name, environment, &mut |_| {})?;
    let delivery = built.delivery;

    if environment.off.is_none() {
        warning::consider(&delivery, environment);
        watch::retry_after_failure(name, delivery.has_failed, environment);
    }
    runtime::link_if_needed(&delivery.report);
    routes::publish(name, delivery.routes.as_deref(), environment);
    built_libraries().push(name.into());

    // Cargo shows this under `-vv`, and keeps it otherwise.
    eprintln!(
        "{}\nFACC added {:.2} s to the build of {name}",
        delivery.report,
        built.added_time.as_secs_f64()
    );
    Ok(delivery.report)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_is_named_after_its_file_unless_that_hides_another() {
        built_libraries().extend(["taken".into(), "taken_2".into()]);
        let cases = [
            ("vendor/kiss-fft.c", "kiss_fft"),
            ("m.c", "m_2"),
            ("taken.c", "taken_3"),
        ];
        for (file, name) in cases {
            assert_eq!(unused_name(Path::new(file)), name);
        }
    }
}
