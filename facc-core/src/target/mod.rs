//! What the program can run a transform on: an accelerator, software, both or neither.

mod description;
#[cfg(feature = "descriptions")]
mod fields;
#[cfg(feature = "descriptions")]
mod read;
#[cfg(all(test, feature = "descriptions"))]
mod tests;

pub use description::{Aliasing, Call, Code, Description, Element, Scaling, Spectrum};

use crate::config::Config;
use crate::env::{Environment, Runtime};
use crate::error::{Error, Fault};
use crate::{cargo, digest};
use std::fs;
use std::path::PathBuf;

/// An accelerator that the program can use.
pub struct Engine {
    pub description: Description,
    /// Whether the program gets the engine's model in place of the device.
    pub is_model: bool,
    /// The digest of the description's text.
    digest: String,
}

/// The back ends of one build, and the kind of processor that they run on.
pub struct Target {
    /// What the report calls the back end.
    pub name: String,
    pub engine: Option<Engine>,
    pub has_software: bool,
    /// Whether the target has no operating system.
    pub is_bare: bool,
    /// Whether the processor is too small for the kernels to use vectors.
    pub is_small: bool,
    /// Whether the processor has instructions for `float`.
    pub has_floats: bool,
}

/// A target description that has been read from the disk, but not yet parsed.
#[derive(Clone)]
#[cfg_attr(feature = "synthesis", derive(serde::Serialize, serde::Deserialize))]
pub struct DescriptionFile {
    #[cfg_attr(feature = "synthesis", serde(with = "crate::os_text"))]
    path: PathBuf,
    text: String,
}

impl DescriptionFile {
    /// Reads the description that the builder names, or else the one that a feature of `facc` selects.
    pub fn find(
        config: &Config,
        environment: &Environment,
    ) -> Result<Option<DescriptionFile>, Error> {
        let board = environment.runtime.board.as_ref();
        let Some(path) = config.target_file.as_ref().or(board).cloned() else {
            return Ok(None);
        };

        cargo::watch([path.clone()], environment);
        match fs::read_to_string(&path) {
            Ok(text) => Ok(Some(DescriptionFile { path, text })),
            Err(error) => Err(Fault::Description {
                path,
                problem: error.to_string(),
            }
            .into()),
        }
    }

    #[cfg(not(feature = "descriptions"))]
    fn parse(&self) -> Result<Description, Error> {
        let path = self.path.display();
        Err(Error::Failure(format!(
            "{path} cannot be read without the feature `descriptions` of facc-build"
        )))
    }

    #[cfg(feature = "descriptions")]
    fn parse(&self) -> Result<Description, Fault> {
        let text = self.text.trim_start_matches('\u{FEFF}');
        read::description(text, &self.path).map_err(|problem| Fault::Description {
            path: self.path.clone(),
            problem,
        })
    }
}

impl Description {
    /// The error for a mistake in this description. `problem` starts with the name of the field.
    pub fn error(&self, problem: String) -> Error {
        let path = self.path.clone();
        Fault::Description { path, problem }.into()
    }
}

/// What the report calls the runtime's software back end, if it has one.
fn software_name(runtime: &Runtime) -> Option<String> {
    let name = match (runtime.backend.as_str(), runtime.kernels.as_str()) {
        ("none", _) => return None,
        (backend, "portable") => {
            format!("{backend} (portable C stands in for it while it is unoptimised)")
        }
        ("native+rustfft", _) => "native (rustfft at the sizes where it is faster)".into(),
        ("fftw+native", _) => "fftw".into(),
        (backend, _) => backend.into(),
    };
    Some(name)
}

impl Target {
    /// Combines the runtime's software with the accelerator that `file` describes.
    pub fn new(environment: &Environment, file: Option<&DescriptionFile>) -> Result<Target, Error> {
        let triple = &environment.target;
        let software = software_name(&environment.runtime);
        let is_arm32 = triple.starts_with("thumb")
            || triple.starts_with("arm") && !triple.starts_with("arm64");

        let mut target = Target {
            has_software: software.is_some(),
            name: software.unwrap_or_default(),
            engine: None,
            is_bare: environment.is_bare,
            is_small: environment.is_bare || is_arm32,
            has_floats: !environment.is_bare || triple.ends_with("hf"),
        };
        if let Some(file) = file {
            let engine = Engine {
                description: file.parse()?,
                is_model: environment.runtime.model,
                digest: digest::of_text(file.text.as_bytes()),
            };
            target.add_engine(engine, triple);
        }
        Ok(target)
    }

    /// Where `triple` lacks the device, software takes its place, or failing that the engine's model.
    fn add_engine(&mut self, mut engine: Engine, triple: &str) {
        let Description { name, devices, .. } = &engine.description;
        let has_device =
            devices.is_empty() || devices.iter().any(|start| triple.starts_with(start));
        let then_software = if self.has_software {
            format!(", then {}", self.name)
        } else {
            String::new()
        };

        if engine.is_model {
            self.name = format!("a model of {name}{then_software}");
        } else if has_device {
            self.name = format!("{name}{then_software}");
        } else if self.has_software {
            self.name = format!("{}, in software, since {triple} has no {name}", self.name);
            return;
        } else {
            self.name = format!("a model of {name}, since {triple} has none");
            engine.is_model = true;
        }
        self.engine = Some(engine);
    }

    /// A board admits only the sizes that the build verified.
    pub fn is_board(&self) -> bool {
        self.is_small || self.engine.is_some()
    }

    /// The properties that shape an adapter, as a frozen entry stores them. Empty for software under an operating system.
    pub fn settings(&self) -> String {
        let mut settings = String::new();
        if let Some(engine) = &self.engine {
            let name = &engine.description.name;
            let alone = if self.has_software { "" } else { " alone" };
            settings += &format!(" on {name}{alone} ({})", &engine.digest[..8]);
        }
        if self.is_bare {
            settings += " with no operating system";
        }
        settings
    }
}
