//! What the program can run a transform on: an accelerator, software, both or neither.

mod description;
mod fields;
mod read;
#[cfg(test)]
mod tests;

pub use description::{Aliasing, Call, Description, Element, Scaling, Spectrum};

use crate::config::Config;
use crate::env::{Environment, Runtime};
use crate::error::{Error, Fault};
use crate::{cargo, digest};
use std::path::Path;

pub struct Engine {
    pub description: Description,
    /// Whether the program gets its model in place of the device.
    pub is_model: bool,
    /// Of the description's text.
    digest: String,
}

pub struct Target {
    /// As the report names it.
    pub name: String,
    pub engine: Option<Engine>,
    pub has_software: bool,
    /// Whether it has no operating system.
    pub is_bare: bool,
    /// Whether its core is too small for the kernels to have vectors, and whether it has instructions for `float`.
    pub is_small: bool,
    pub has_floats: bool,
}

impl Description {
    /// `problem` starts with the field.
    pub fn error(&self, problem: String) -> Error {
        Fault::Description {
            path: self.path.clone(),
            problem,
        }
        .into()
    }
}

fn software(runtime: &Runtime) -> Option<String> {
    Some(match (runtime.backend.as_str(), runtime.kernels.as_str()) {
        ("none", _) => return None,
        (backend, "portable") => {
            format!("{backend} (portable C stands in for it while it is unoptimised)")
        }
        ("native+rustfft", _) => "native (rustfft at the sizes where it is faster)".into(),
        ("fftw+native", _) => "fftw".into(),
        (backend, _) => backend.into(),
    })
}

fn engine(path: &Path, environment: &Environment) -> Result<Engine, Error> {
    let fault = |problem: String| Fault::Description {
        path: path.to_owned(),
        problem,
    };
    cargo::watch([path.to_owned()], &environment.out_dir);
    let text = std::fs::read_to_string(path).map_err(|error| fault(error.to_string()))?;
    let description =
        read::description(text.trim_start_matches('\u{FEFF}'), path).map_err(fault)?;
    Ok(Engine {
        description,
        is_model: environment.runtime.model,
        digest: digest::of_text(text.as_bytes()),
    })
}

impl Target {
    pub fn of(config: &Config, environment: &Environment) -> Result<Target, Error> {
        let (software, triple) = (software(&environment.runtime), &environment.target);
        let path = config
            .target_file
            .as_ref()
            .or(environment.runtime.board.as_ref());
        let mut engine = path.map(|path| engine(path, environment)).transpose()?;
        let mut name = software.clone().unwrap_or_default();
        if let Some(Engine {
            description: Description {
                name: own, devices, ..
            },
            is_model,
            ..
        }) = &mut engine
        {
            let is_absent =
                !devices.is_empty() && !devices.iter().any(|start| triple.starts_with(start));
            let then = software
                .as_ref()
                .map_or(String::new(), |software| format!(", then {software}"));
            name = match (is_absent, *is_model, &software) {
                (false, false, _) => format!("{own}{then}"),
                (_, true, _) => format!("a model of {own}{then}"),
                (true, _, Some(software)) => {
                    format!("{software}, in software, since {triple} has no {own}")
                }
                (true, _, None) => format!("a model of {own}, since {triple} has none"),
            };
            *is_model |= is_absent && software.is_none();
            if is_absent && !*is_model {
                engine = None;
            }
        }
        let is_small = environment.is_bare
            || ["arm", "thumb"]
                .iter()
                .any(|start| triple.starts_with(start))
                && !triple.starts_with("arm64");
        let has_floats = !environment.is_bare || triple.ends_with("hf");
        Ok(Target {
            name,
            engine,
            has_software: software.is_some(),
            is_bare: environment.is_bare,
            is_small,
            has_floats,
        })
    }

    /// A board admits only the sizes that the build verified.
    pub fn is_board(&self) -> bool {
        self.is_small || self.engine.is_some()
    }

    /// What of it shapes an adapter. Nothing does for software under an operating system.
    pub fn settings(&self) -> String {
        let engine = self.engine.as_ref().map(|engine| {
            let alone = if self.has_software { "" } else { " alone" };
            format!(
                " on {}{alone} ({})",
                engine.description.name,
                &engine.digest[..8]
            )
        });
        engine.unwrap_or_default()
            + if self.is_bare {
                " with no operating system"
            } else {
                ""
            }
    }
}
