//! Builds from the adapters that `cargo facc freeze` has stored, with no need for clang.
//!
//! A library may have several stored entries, called variants. The first that fits the sources, the settings and the
//! target is compiled. If none fits, the library stays as it is, and a note says what is wrong with each.

mod compile;
mod sources;

use compile::AdapterFile;
use facc_core::env::Package;
use facc_core::frozen::format::{self, Entry, Unusable};
use facc_core::frozen::{key, measure};
use facc_core::product::Product;
use facc_core::report::Status;
use facc_core::request::Request;
use facc_core::routes::Route;
use facc_core::{cargo, digest, toolchain};
use sources::{Fit, Sources};
use std::fs;
use std::path::{Path, PathBuf};

/// Gives the product of the first variant under `folder` that fits.
pub(crate) fn load(request: &Request, folder: &Path) -> Product {
    cargo::watch_even_if_missing(folder, &request.environment);
    let sources = Sources::new(request);
    let folder = folder.join(&request.library);

    let mut faults = Vec::new();
    for variant in variants(&folder, request, &sources) {
        match open(request, &sources, &variant) {
            Ok(product) => return product,
            Err(fault) => faults.push(format!("{} {fault}", variant.display())),
        }
    }

    if faults.is_empty() {
        faults.push(format!("{} has no frozen adapters", folder.display()));
    }
    let faults = faults.join("; ");
    let command = freeze_command(request);
    Product::unexamined(format!(
        "{faults}; the crate's maintainer can run `{command}` on Linux"
    ))
}

/// The command that freezes an entry for this very build.
fn freeze_command(request: &Request) -> String {
    let environment = &request.environment;
    let Package { name, features, .. } = &environment.package;
    let mut command = format!(
        "cargo facc freeze --package {name} --target {}",
        environment.target
    );
    if !features.is_empty() {
        command += &format!(" --no-default-features --features {}", features.join(","));
    }
    command
}

/// The folders of the variants. Those that were frozen with this build's flags come first, and then those for its target.
fn variants(folder: &Path, request: &Request, sources: &Sources) -> Vec<PathBuf> {
    let own = key::variant(request, &sources.roots);
    let mut found = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        // A hidden folder is left from a `freeze` that did not finish.
        if entry.path().is_dir() && !name.starts_with('.') {
            let is_for_target = name.starts_with(&request.environment.target);
            found.push((name != own, !is_for_target, entry.path()));
        }
    }
    found.sort();
    found.into_iter().map(|(.., path)| path).collect()
}

/// Checks and compiles one variant. The error is a sentence that goes on from the variant's name.
fn open(request: &Request, sources: &Sources, variant: &Path) -> Result<Product, String> {
    let mut entry = Entry::parse(&read(variant, format::FILE)?).map_err(describe_unusable)?;
    check_settings(&entry, request)?;

    // Symbols are derived from the package's version, which may have changed since the freeze.
    let stored_prefix = entry.symbols.clone();
    entry.rename(&stored_prefix, &request.symbol_prefix());
    let mut files = read_adapters(&entry, variant, request)?;

    let fit = sources.fit(&entry)?;
    for file in files.iter_mut().filter(|file| file.is_source()) {
        file.text = fit.definitions.clone() + &measure::resize_integers(&file.text, &fit.values);
    }
    let mut product = compile::compile(request, &entry, &fit.patches, &files)
        .map_err(|message| format!("does not compile: {}", toolchain::gist(&message)))?;

    let is_abroad = entry.target != request.environment.target;
    for function in &mut entry.functions {
        function.file = sources.roots.expand(&function.file);
        if let Some(adapter) = &mut function.adapter {
            *adapter = request.folder.join(&adapter);
        }
        function.backend = match function.status {
            Status::Accelerated => Some(request.target.name.clone()),
            _ => None,
        };
        if is_abroad && function.status == Status::Accelerated {
            let note = format!(
                "it was verified for {}, where its code means the same",
                entry.target
            );
            function.notes.push(note);
        }
    }
    for route in &mut entry.routes {
        fit_types(route, &fit, is_abroad);
    }
    product.functions = entry.functions;
    product.routes = entry.routes;
    Ok(product)
}

/// Gives a route this target's sizes, against which the attribute checks Rust's declarations.
fn fit_types(route: &mut Route, fit: &Fit, is_abroad: bool) {
    for (_, shape) in &mut route.types {
        let mut words: Vec<String> = shape.split(' ').map(String::from).collect();
        for word in &mut words {
            if let Some(value) = fit.values.get(word) {
                *word = value.to_string();
            }
        }
        // Some targets align a `double` otherwise. Zeros admit a pointer to anything.
        *shape = match words[0].as_str() {
            "Pointer" if is_abroad => "Pointer 0 0".into(),
            _ => words.join(" "),
        };
    }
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

/// Fails unless the entry is for the builder's settings, and may serve this target.
fn check_settings(entry: &Entry, request: &Request) -> Result<(), String> {
    if entry.settings != request.settings() {
        return Err(format!("is stale: it is for `Build{}`", entry.settings));
    }

    if entry.endian != request.environment.cfg.endian {
        return Err(format!(
            "is for another target, which is {} endian",
            entry.endian
        ));
    }
    match &entry.confined {
        Some(why) if entry.target != request.environment.target => {
            Err(format!("is only for {}: {why}", entry.target))
        }
        _ => Ok(()),
    }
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
