//! FFTW's interface for C that calls it, without FFTW. The layer is the C in `c/`, which calls the runtime as an adapter does.
//!
//! `plans.c` has the planners. It includes, from the top down, `execute.inc` for a plan's life, `shapes.inc` for arrays,
//! `lines.inc` for one line, `dft.inc` for a complex one, `jobs.inc` for the back end and `plain.inc` for an FFT of last resort.

mod engine;
pub(crate) mod names;
pub(crate) mod offer;

use facc_core::config::{Config, Origin};
use facc_core::env::Environment;
use facc_core::error::Error;
use facc_core::report::Report;
use facc_core::target::{DescriptionFile, Target};
use facc_core::toolchain::{self, Compiler, Language, Toolchain};
use facc_core::{cargo, error, parallel, text};
use std::path::PathBuf;

const HEADER: &str = include_str!("c/fftw3.h");
const SOURCES: [(&str, &str); 10] = [
    ("dft.inc", include_str!("c/dft.inc")),
    ("engine.c", include_str!("c/engine.c")),
    ("execute.inc", include_str!("c/execute.inc")),
    ("jobs.inc", include_str!("c/jobs.inc")),
    ("lines.inc", include_str!("c/lines.inc")),
    ("memory.c", include_str!("c/memory.c")),
    ("plain.inc", include_str!("c/plain.inc")),
    ("plans.c", include_str!("c/plans.c")),
    ("precision.h", include_str!("c/precision.h")),
    ("shapes.inc", include_str!("c/shapes.inc")),
];

/// The layer's objects: a source, and the bytes of a number. A program links only those that it calls.
const OBJECTS: [(&str, usize); 4] = [("plans", 4), ("plans", 8), ("memory", 4), ("memory", 8)];

/// The layer that one library calls.
pub(crate) struct Layer<'a> {
    /// What the report and the counts of calls know it by.
    name: String,
    /// Holds the header and nothing else, since it goes on the library's include path.
    header_folder: PathBuf,
    /// What the layer's symbols start with. `None` if the feature `fftw` links the real FFTW, which then serves.
    prefix: Option<String>,
    config: &'a Config,
    environment: &'a Environment,
}

impl<'a> Layer<'a> {
    pub fn new(library: &str, config: &'a Config, environment: &'a Environment) -> Layer<'a> {
        // The prefix lacks the package's version, which would make each new version's frozen adapters stale.
        let package = text::identifier(&environment.package.name);
        let prefix = format!("facc_{package}_{}_", text::identifier(library));
        Layer {
            name: format!("{library}_fftw"),
            header_folder: environment.out_dir.join("facc/.fftw").join(library),
            prefix: (environment.runtime.kernels != "fftw").then_some(prefix),
            config,
            environment,
        }
    }

    /// Writes the header, and gives the user's settings, changed so that the library calls this layer.
    pub fn caller_config(&self) -> Result<Config, Error> {
        let mut config = self.config.clone();
        config.fftw_api = false;
        config.layer_prefix = self.prefix.clone();
        error::write(&self.header_folder.join("fftw3.h"), self.header())?;

        // A project is built already, with a header of its own.
        let is_built = matches!(config.origin, Origin::Project(_));
        if !is_built && (self.prefix.is_some() || !self.finds_real_header()?) {
            config.includes.push(self.header_folder.clone());
        }
        Ok(config)
    }

    /// The header, with each function under a symbol that is not FFTW's.
    fn header(&self) -> String {
        let mut header = String::new();
        if let Some(prefix) = &self.prefix {
            for function in names::provided() {
                header += &format!("#define {function} {prefix}{function}\n");
            }
        }
        header + HEADER
    }

    /// Whether the library's compiler has an `fftw3.h` on its include path. A cross build may have only FFTW's libraries.
    fn finds_real_header(&self) -> Result<bool, Error> {
        let file = self.source_folder().join("real_header.c");
        error::write(&file, "#include <fftw3.h>\n")?;

        let mut build = match &self.config.origin {
            Origin::Cc(build) => (**build).clone(),
            _ => toolchain::quiet_build(self.environment, Language::C),
        };
        let mut command =
            Compiler::from(toolchain::tool(build.includes(&self.config.includes))?).command();
        Ok(toolchain::attempt(command.args(["-w", "-E"]).arg(file)).is_ok())
    }

    fn source_folder(&self) -> PathBuf {
        self.environment
            .out_dir
            .join("facc/.fftw-layers")
            .join(&self.name)
    }

    /// Builds the layer and has Cargo link it. `accelerate` builds a library as the build script would.
    /// Returns the report on the functions that use an accelerator, if the target has one.
    pub fn compile(
        &self,
        accelerate: impl FnOnce(&Config, &str) -> Result<Report, Error>,
    ) -> Result<Option<Report>, Error> {
        let Some(prefix) = &self.prefix else {
            return Ok(None);
        };
        let folder = self.source_folder();
        for (name, text) in SOURCES {
            error::write(&folder.join(name), text)?;
        }
        error::write(&folder.join("fftw3.h"), self.header())?;

        // A linker may need each archive before those that it calls.
        let archive = format!("{}_api", self.name);
        println!("cargo:rustc-link-lib=static={archive}");

        let description = DescriptionFile::find(self.config, self.environment)?;
        let target = Target::new(self.environment, description.as_ref())?;
        let is_on = self.environment.off.is_none();
        let mut report = None;
        if is_on && target.engine.is_some() {
            report = Some(accelerate(
                &engine::config(self.config, prefix, &folder)?,
                &self.name,
            )?);
        }

        let engine_settings = engine::settings(prefix, report.as_ref());
        let mut objects = None;
        if is_on && target.has_software {
            let settings = format!(
                "#define HAS_RUNTIME\n#define LIBRARY_NAME {:?}\n",
                self.name
            );
            match self.objects(&settings, &engine_settings) {
                Ok(compiled) => objects = Some(compiled),
                Err(error) => cargo::warn(
                    &format!("calls of FFTW run on a plain FFT, because {error}"),
                    self.environment,
                ),
            }
        }
        let objects = match objects {
            Some(objects) => objects,
            None => self.objects("", &engine_settings)?,
        };

        toolchain::quiet_build(self.environment, Language::C)
            .objects(objects)
            .cargo_metadata(false)
            .try_compile(&archive)
            .map_err(|error| Error::Failure(format!("the archiver failed: {error}")))?;
        Ok(report)
    }

    /// The settings are macros. Those for the accelerator apply to single precision.
    fn objects(&self, settings: &str, engine_settings: &str) -> Result<Vec<PathBuf>, Error> {
        let tools = Toolchain::find(self.environment)?;
        let objects = parallel::map(self.environment.jobs, OBJECTS.into(), |(source, bytes)| {
            let file = self.source_folder().join(format!("{source}{bytes}.c"));
            let object = file.with_extension("o");
            let engine = if bytes == 4 { engine_settings } else { "" };
            let text = format!(
                "{settings}{engine}#define NUMBER_BYTES {bytes}\n#include \"{source}.c\"\n"
            );
            error::write(&file, text)?;

            match tools.compile_adapter(self.environment, &file, None, &object) {
                Ok(()) => Ok(object),
                Err(message) => Err(Error::Failure(format!(
                    "{} does not compile: {}",
                    file.display(),
                    toolchain::gist(&message)
                ))),
            }
        });
        objects.into_iter().collect()
    }
}

/// What the report of a library that calls the layer says of it.
pub(crate) fn note(config: &Config, environment: &Environment) -> Option<String> {
    config.layer_prefix.as_ref()?;
    let description = DescriptionFile::find(config, environment).ok()?;
    let target = Target::new(environment, description.as_ref()).ok()?;

    let has_back_end =
        environment.off.is_none() && (target.has_software || target.engine.is_some());
    let back_end = if has_back_end {
        &target.name
    } else {
        "a plain FFT, which is slow"
    };
    Some(format!("its calls of FFTW run on {back_end}"))
}
