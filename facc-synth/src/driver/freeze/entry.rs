//! Writes a frozen entry, without anything that belongs to this machine or to this version of the package.

use super::{Contents, name_of};
use facc_core::error::Error;
use facc_core::frozen::format::{self, Entry};
use facc_core::frozen::key::{self, Roots};
use facc_core::product::Product;
use facc_core::report::FunctionReport;
use facc_core::request::Request;
use facc_core::{digest, error};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const DEFAULT_FOLDER: &str = "facc-frozen";

/// Completes the entry, and writes it beside its adapters.
pub(super) fn write(
    request: &Request,
    roots: &Roots,
    mut entry: Entry,
    (contents, loop_files): (&Contents, &BTreeMap<String, String>),
    product: &Product,
) -> Result<(), Error> {
    let variant = key::variant(request, roots);
    let folder = request.folder.join("frozen").join(&variant);

    // The usual prefix of the symbols changes with the package's version.
    let own_prefix = request.symbol_prefix();
    let frozen_prefix = format!("facc_frozen_{}", &digest::of(&request.library)[24..]);
    let store = |name: &str, text: &str| {
        let text = text.replace(&own_prefix, &frozen_prefix);
        error::write(&folder.join(name), &text).map(|()| digest::of_text(text.as_bytes()))
    };
    for (name, text) in &contents.files {
        entry.files.insert(name.clone(), store(name, text)?);
    }
    for (name, digest) in entry.loops.iter_mut().flat_map(|loops| &mut loops.files) {
        *digest = store(name, &loop_files[name])?;
    }

    for function in &product.functions {
        if function.convention.is_some() {
            entry.functions.push(portable(function, roots, contents));
        }
    }
    for route in product.routes.iter().filter(|route| route.symbol.is_some()) {
        let mut route = route.clone();
        for (index, bytes) in contents.shapes.get(&route.name).into_iter().flatten() {
            let (_, shape) = &mut route.types[*index];
            let class = shape.split(' ').next().unwrap_or_default();
            *shape = format!("{class} {bytes} 0");
        }
        entry.routes.push(route);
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

/// Paths and the last digits of an error are this machine's, and the back end is the choice of whoever builds.
fn portable(function: &FunctionReport, roots: &Roots, contents: &Contents) -> FunctionReport {
    let mut portable = function.clone();
    portable.file = roots.shorten(&function.file);
    portable.reason = function.reason.as_deref().map(|it| roots.shorten(it));
    portable.adapter = function
        .adapter
        .as_deref()
        .and_then(|file| contents.names.get(&name_of(file)))
        .map(PathBuf::from);
    portable.backend = None;
    portable.error = None;
    portable.evidence = Default::default();
    portable
}
