//! Builds from the adapters that `cargo facc freeze` has stored, with no need for clang.
//!
//! A library may have several stored entries, called variants. The first that fits the sources, the settings and the
//! target is compiled. If none fits, the library stays as it is, and a note says what is wrong with each.

mod compile;
mod sources;

use compile::AdapterFile;
use facc_core::frozen::format::{self, Entry, Unusable};
use facc_core::frozen::key;
use facc_core::product::Product;
use facc_core::report::Status;
use facc_core::request::Request;
use facc_core::{cargo, digest, toolchain};
use sources::Sources;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Gives the product of the first variant under `folder` that fits.
pub(crate) fn load(request: &Request, folder: &Path) -> Product {
    cargo::watch_even_if_missing(folder, &request.environment);
    let sources = Sources::new(request);
    let folder = folder.join(&request.library);

    let mut faults = Vec::new();
    for variant in variants(&folder, &request.environment.target) {
        match open(request, &sources, &variant) {
            Ok(product) => return product,
            Err(fault) => faults.push(format!("{} {fault}", variant.display())),
        }
    }

    if faults.is_empty() {
        faults.push(format!("{} has no frozen adapters", folder.display()));
    }
    let faults = faults.join("; ");
    Product::unexamined(format!(
        "{faults}; the crate's maintainer can run `cargo facc freeze`"
    ))
}

/// The folders of the variants. Those that were frozen for `target` come first.
fn variants(folder: &Path, target: &str) -> Vec<PathBuf> {
    let mut for_target = BTreeSet::new();
    let mut others = BTreeSet::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        // A hidden folder is left from a `freeze` that did not finish.
        if !entry.path().is_dir() || name.starts_with('.') {
            continue;
        }
        if name.starts_with(target) {
            for_target.insert(entry.path());
        } else {
            others.insert(entry.path());
        }
    }
    for_target.into_iter().chain(others).collect()
}

/// Checks and compiles one variant. The error is a sentence that goes on from the variant's name.
fn open(request: &Request, sources: &Sources, variant: &Path) -> Result<Product, String> {
    let mut entry = Entry::parse(&read(variant, format::FILE)?).map_err(describe_unusable)?;
    check_settings(&entry, request)?;

    // Symbols are derived from the package's version, which may have changed since the freeze.
    let stored_prefix = entry.symbols.clone();
    entry.rename(&stored_prefix, &request.symbol_prefix());
    let files = read_adapters(&entry, variant, request)?;

    let patches = sources
        .fit(&entry)
        .map_err(|why| format!("is stale: {why}"))?;
    let mut product = compile::compile(request, &entry, &patches, &files)
        .map_err(|message| format!("does not compile: {}", toolchain::gist(&message)))?;

    for function in &mut entry.functions {
        function.file = sources.roots.expand(&function.file);
        if let Some(adapter) = &mut function.adapter {
            *adapter = request.folder.join(&adapter);
        }
        function.backend = match function.status {
            Status::Accelerated => Some(request.target.name.clone()),
            _ => None,
        };
    }
    product.functions = entry.functions;
    product.routes = entry.routes;
    Ok(product)
}

fn read(variant: &Path, name: &str) -> Result<Vec<u8>, String> {
    fs::read(variant.join(name)).map_err(|error| format!("is damaged: {name}: {error}"))
}

fn describe_unusable(unusable: Unusable) -> String {
    match unusable {
        Unusable::Damaged(how) => format!("is damaged: {how}"),
        Unusable::Withdrawn => {
            "is withdrawn: an earlier FACC verified it, by rules that let wrong adapters pass"
                .into()
        }
        Unusable::Newer => "needs a newer FACC".into(),
    }
}

/// Fails unless the entry is for the builder's settings, and for a target with the same types.
fn check_settings(entry: &Entry, request: &Request) -> Result<(), String> {
    if entry.settings != request.settings() {
        return Err(format!("is stale: it is for `Build{}`", entry.settings));
    }

    let layout = key::layout(&request.environment);
    for (name, value) in &entry.layout {
        if layout.get(name) != Some(value) {
            return Err(format!("is for another target, with {name} {value}"));
        }
    }
    Ok(())
}

/// Reads the adapters and their headers, and gives them this build's symbols.
fn read_adapters(
    entry: &Entry,
    variant: &Path,
    request: &Request,
) -> Result<Vec<AdapterFile>, String> {
    let prefix = request.symbol_prefix();
    let mut files = Vec::new();
    for (name, stored_digest) in &entry.files {
        let text = read(variant, name)?;
        let is_bare_name = Path::new(name).file_name() == Some(name.as_ref());
        if digest::of_text(&text) != *stored_digest || !is_bare_name {
            return Err(format!("is damaged: {name} was edited"));
        }

        files.push(AdapterFile {
            path: request.folder.join(name),
            text: String::from_utf8_lossy(&text).replace(&entry.symbols, &prefix),
        });
    }
    Ok(files)
}
