//! FFTW's basic interface for C that calls it. The layer is plain C with a plain FFT inside, which is then
//! accelerated and verified like any other.

use crate::pipeline;
use facc_core::config::{Config, Origin};
use facc_core::env::Environment;
use facc_core::error::Error;
use facc_core::report::Report;
use facc_core::{error, text};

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

/// Builds the library, and then the layer as a library of its own.
pub(crate) fn with_layer(
    config: &Config,
    library: &str,
    environment: &Environment,
) -> Result<Report, Error> {
    let folder = environment.out_dir.join("facc/.fftw").join(library);
    // Without the package's version, which would make each new version's frozen adapters stale.
    let prefix = format!(
        "facc_{}_{}_",
        text::identifier(&environment.package.0),
        text::identifier(library)
    );
    let prefix = if environment.runtime.kernels == "fftw" {
        None
    } else {
        Some(prefix)
    };
    error::write(
        &folder.join("fftw3.h"),
        prefix.as_deref().map_or(HEADER.into(), header_with),
    )?;

    let mut own = Config {
        fftw_api: false,
        layer_prefix: prefix.clone(),
        ..config.clone()
    };
    // A project is built already, with a header of its own.
    if !matches!(config.origin, Origin::Project(_)) {
        own.includes.push(folder.clone());
    }
    let mut report = pipeline::run(&own, library)?;
    let Some(prefix) = prefix else {
        report
            .notes
            .push("FFTW's own functions serve the C, since the feature `fftw` links them".into());
        return Ok(report);
    };

    // Each library has transforms of its own too, with the sizes and kernels that it was verified with.
    let mut settings = String::from(if environment.is_bare {
        "#define FACC_BARE\n"
    } else {
        ""
    });
    for transform in ["complex", "to_bins", "to_samples"] {
        settings += &format!("#define facc_fftw_{transform} {prefix}{transform}\n");
    }
    for (name, text) in SOURCES {
        error::write(&folder.join(name), settings.clone() + text)?;
    }

    let layer = Config {
        files: SOURCES.map(|(name, _)| folder.join(name)).into(),
        is_layer: true,
        everywhere: true,
        sizes: config.sizes.clone(),
        frozen: config.frozen.clone(),
        target_file: config.target_file.clone(),
        engine_memory: config.engine_memory,
        ..Config::default()
    };
    let functions = pipeline::run(&layer, &format!("{library}_fftw"))?.functions;
    report.functions.extend(
        functions
            .into_iter()
            .filter(|function| function.convention.is_some()),
    );
    Ok(report)
}
