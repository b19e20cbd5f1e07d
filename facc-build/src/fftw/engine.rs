//! Lets the layer use an accelerator. Only an adapter can do that, so `c/engine.c` has plain FFTs to make adapters from.

use facc_core::config::Config;
use facc_core::error::{self, Error};
use facc_core::report::Report;
use std::path::Path;

/// What `engine.c` defines, after `engine_`.
const FUNCTIONS: [&str; 5] = [
    "complex",
    "to_bins",
    "to_samples",
    "to_bins_in_place",
    "to_samples_in_place",
];

/// Each library has functions of its own, with the sizes that they were verified at.
fn renames(prefix: &str) -> String {
    let lines = FUNCTIONS.map(|function| format!("#define engine_{function} {prefix}{function}\n"));
    lines.concat()
}

/// The settings with which those functions are built. `folder` has the layer's sources.
pub(super) fn config(user: &Config, prefix: &str, folder: &Path) -> Result<Config, Error> {
    let file = folder.join("engine4.c");
    error::write(
        &file,
        renames(prefix) + "#define NUMBER_BYTES 4\n#include \"engine.c\"\n",
    )?;
    Ok(Config {
        files: vec![file],
        is_layer: true,
        everywhere: true,
        sizes: user.sizes.clone(),
        frozen: user.frozen.clone(),
        target_file: user.target_file.clone(),
        engine_memory: user.engine_memory,
        ..Config::default()
    })
}

/// The macros that tell `jobs.inc` at which lengths each function uses the accelerator. There are none if none does.
pub(super) fn settings(prefix: &str, report: Option<&Report>) -> String {
    let mut macros = renames(prefix) + "#define HAS_ENGINE\n";
    let mut is_used = false;
    for function in FUNCTIONS {
        macros += &format!("#define engine_{function}_takes(n) (0");
        let entry = report.and_then(|report| report.function(&format!("{prefix}{function}")));
        for length in entry.iter().flat_map(|entry| &entry.engine_sizes) {
            macros += &format!(" || n == {length}");
            is_used = true;
        }
        macros += ")\n";
    }
    if is_used { macros } else { String::new() }
}
