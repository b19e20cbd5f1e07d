//! Writes a frozen entry, without anything that belongs to this machine or to this version of the package.

use super::{Contents, units};
use facc_core::error::{Error, Fault};
use facc_core::frozen::format::{self, Entry};
use facc_core::frozen::key::Roots;
use facc_core::product::Product;
use facc_core::report::FunctionReport;
use facc_core::request::Request;
use facc_core::{digest, error};
use serde_json::json;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const DEFAULT_FOLDER: &str = "facc-frozen";

pub(super) fn write(
    request: &Request,
    contents: &Contents,
    product: &Product,
) -> Result<(), Error> {
    let roots = Roots::of(&request.environment);
    let mut entry = units::describe(request, &roots, &contents.units).map_err(Error::Failure)?;
    let variant = variant_name(&request.environment.target, &entry);
    let folder = request.folder.join("frozen").join(&variant);

    // The usual prefix of the symbols changes with the package's version.
    let own_prefix = request.symbol_prefix();
    let frozen_prefix = format!("facc_frozen_{}", short_digest(&request.library));
    for file in &contents.files {
        let name = file.file_name().unwrap_or_default();
        let text = read_text(file)?.replace(&own_prefix, &frozen_prefix);
        entry.files.insert(
            name.to_string_lossy().into(),
            digest::of_text(text.as_bytes()),
        );
        error::write(&folder.join(name), text)?;
    }

    entry.settings = request.settings();
    entry.kernels = contents.kernels.iter().copied().collect();
    for function in &product.functions {
        if function.convention.is_some() {
            entry.functions.push(portable(function, &roots));
        }
    }
    for route in &product.routes {
        if route.symbol.is_some() {
            entry.routes.push(route.clone());
        }
    }
    entry.symbols = frozen_prefix.clone();
    entry.rename(&own_prefix, &frozen_prefix);

    error::write(&folder.join(format::FILE), entry.text())?;
    write_instructions(request, &variant)
}

/// Tells `cargo facc freeze` where in the package the entry belongs, and whether the build script uses it.
fn write_instructions(request: &Request, variant: &str) -> Result<(), Error> {
    let named = request.config.frozen.as_deref();
    let home = request
        .environment
        .manifest_dir
        .join(named.unwrap_or(Path::new(DEFAULT_FOLDER)));
    let instructions = json!({
        "folder": home.to_string_lossy(),
        "variant": variant,
        "used": named.is_some(),
    });
    error::write(
        &request.folder.join("frozen/request.json"),
        instructions.to_string(),
    )
}

/// The name of the entry's folder. A package may have one for each target and set of flags.
fn variant_name(target: &str, entry: &Entry) -> String {
    let flags: BTreeSet<&String> = entry.units.iter().flat_map(|unit| &unit.flags).collect();
    // Packages have folders that are named after this very text, so it must not change.
    format!("{target}-{}", short_digest(&format!("{flags:?}")))
}

fn short_digest(text: &str) -> String {
    digest::of(text)[24..].to_owned()
}

fn read_text(file: &Path) -> Result<String, Fault> {
    match std::fs::read(file) {
        Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into()),
        Err(error) => Err(Fault::Source {
            path: file.into(),
            problem: error.to_string(),
        }),
    }
}

/// Paths and the last digits of an error are this machine's, and the back end is the choice of whoever builds.
fn portable(function: &FunctionReport, roots: &Roots) -> FunctionReport {
    let mut portable = function.clone();
    portable.file = roots.shorten(&function.file);
    portable.reason = function.reason.as_deref().map(|it| roots.shorten(it));
    portable.adapter = function
        .adapter
        .as_deref()
        .and_then(Path::file_name)
        .map(PathBuf::from);
    portable.backend = None;
    portable.error = None;
    portable.evidence = Default::default();
    portable
}
