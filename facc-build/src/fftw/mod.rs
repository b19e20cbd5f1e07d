//! FFTW's basic interface for C that calls it. The layer is plain C with a plain FFT inside, which is then
//! accelerated and verified like any other.

pub(crate) mod offer;

use facc_core::config::{Config, Origin};
use facc_core::env::Environment;
use facc_core::error::Error;
use facc_core::{error, text};
use std::path::PathBuf;

const HEADER: &str = include_str!("fftw3.h");
const SOURCES: [(&str, &str); 2] = [
    ("plans.c", include_str!("plans.c")),
    ("transforms.c", include_str!("transforms.c")),
];

/// What the header declares, after `fftwf_`.
const FUNCTIONS: &str = "plan_dft_1d plan_dft_r2c_1d plan_dft_c2r_1d destroy_plan execute execute_dft execute_dft_r2c \
    execute_dft_c2r malloc alloc_real alloc_complex free cleanup forget_wisdom set_timelimit";

/// The header, with each function under a symbol that is not FFTW's.
fn header_with(prefix: &str) -> String {
    let mut header = String::new();
    for function in FUNCTIONS.split(' ') {
        header += &format!("#define fftwf_{function} {prefix}fftwf_{function}\n");
    }
    header + HEADER
}

/// The layer that one library calls. It is built as a second library.
pub(crate) struct Layer {
    /// Holds the header and the sources.
    folder: PathBuf,
    /// What the layer's symbols start with. `None` if the feature `fftw` links the real FFTW, which then serves.
    prefix: Option<String>,
}

impl Layer {
    /// Writes the header that `library` is to include.
    pub fn new(library: &str, environment: &Environment) -> Result<Layer, Error> {
        let folder = environment.out_dir.join("facc/.fftw").join(library);
        let header = folder.join("fftw3.h");
        if environment.runtime.kernels == "fftw" {
            error::write(&header, HEADER)?;
            return Ok(Layer {
                folder,
                prefix: None,
            });
        }

        // The prefix lacks the package's version, which would make each new version's frozen adapters stale.
        let package = text::identifier(&environment.package.name);
        let prefix = format!("facc_{package}_{}_", text::identifier(library));
        error::write(&header, header_with(&prefix))?;
        Ok(Layer {
            folder,
            prefix: Some(prefix),
        })
    }

    /// The user's settings, changed so that the library calls this layer.
    pub fn caller_config(&self, config: &Config) -> Config {
        let mut config = config.clone();
        config.fftw_api = false;
        config.layer_prefix = self.prefix.clone();

        // A project is built already, with a header of its own.
        if !matches!(config.origin, Origin::Project(_)) {
            config.includes.push(self.folder.clone());
        }
        config
    }

    /// Writes the layer's sources, and gives the settings to build them with. `None` if the real FFTW serves.
    pub fn write_sources(
        &self,
        config: &Config,
        environment: &Environment,
    ) -> Result<Option<Config>, Error> {
        let Some(prefix) = &self.prefix else {
            return Ok(None);
        };

        let mut defines = String::new();
        if environment.is_bare {
            defines += "#define FACC_BARE\n";
        }
        // Each library has transforms of its own too, with the sizes and kernels that it was verified with.
        for transform in ["complex", "to_bins", "to_samples"] {
            defines += &format!("#define facc_fftw_{transform} {prefix}{transform}\n");
        }

        let mut files = Vec::new();
        for (name, text) in SOURCES {
            let file = self.folder.join(name);
            error::write(&file, defines.clone() + text)?;
            files.push(file);
        }

        Ok(Some(Config {
            files,
            is_layer: true,
            everywhere: true,
            sizes: config.sizes.clone(),
            frozen: config.frozen.clone(),
            target_file: config.target_file.clone(),
            engine_memory: config.engine_memory,
            ..Config::default()
        }))
    }
}
