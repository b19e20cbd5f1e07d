//! Builds from the adapters that `cargo facc freeze` has stored, with no need for clang.
//!
//! A library may have several stored entries, called variants. The first that fits the sources, the settings and the
//! target is compiled. If none fits, the library stays as it is, and a note says what is wrong with each.

mod compile;
mod loops;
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
use loops::UnitLoops;
use sources::{Fit, Sources};
use std::cmp::Reverse;
use std::collections::BTreeMap;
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
    Product::unexamined(format!("{faults}; {}", advice(request)))
}

/// Names the command that freezes an entry for this very build.
fn advice(request: &Request) -> String {
    let environment = &request.environment;
    let Package { name, features, .. } = &environment.package;
    let mut command = format!(
        "cargo facc freeze --package {name} --target {}",
        environment.target
    );
    if !features.is_empty() {
        command += &format!(" --no-default-features --features {}", features.join(","));
    }
    format!("the crate's maintainer can run `{command}` on Linux")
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
            found.push((!name.starts_with(&own), !is_for_target, entry.path()));
        }
    }
    found.sort();
    let mut variants: Vec<PathBuf> = found.into_iter().map(|(.., path)| path).collect();

    // Two profiles with the same flags have an entry each if only their loops differ. The second has a suffix.
    let is_own = |path: &&PathBuf| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .starts_with(&own)
    };
    let count = variants.iter().take_while(is_own).count();
    if count > 1 {
        variants[..count]
            .sort_by_cached_key(|path| Reverse(count_fitting_loops(request, sources, path)));
    }
    variants
}

/// For how many units a variant has loops that this build can use.
fn count_fitting_loops(request: &Request, sources: &Sources, variant: &Path) -> usize {
    let text = read(variant, format::FILE).unwrap_or_default();
    let entry = Entry::parse(&text).unwrap_or_default();
    let units = loops::fit(request, sources, &entry);
    units.iter().filter(|unit| unit.hooks.is_ok()).count()
}

/// Checks and compiles one variant. The error is a sentence that goes on from the variant's name.
fn open(request: &Request, sources: &Sources, variant: &Path) -> Result<Product, String> {
    let mut entry = Entry::parse(&read(variant, format::FILE)?).map_err(describe_unusable)?;
    check_settings(&entry, request)?;

    // Symbols are derived from the package's version, which may have changed since the freeze.
    let stored_prefix = entry.symbols.clone();
    entry.rename(&stored_prefix, &request.symbol_prefix());
    let mut files = read_adapters(&entry, &entry.files, variant, request)?;

    let fit = sources.fit(&entry)?;
    for file in files.iter_mut().filter(|file| file.is_source()) {
        file.text = fit.definitions.clone() + &measure::resize_integers(&file.text, &fit.values);
    }
    let mut loops = loops::fit(request, sources, &entry);
    let mut product = compile_all(request, (&entry, variant), (&fit, &files), &mut loops)?;
    let loop_entries = loops::entries(request, sources, &loops);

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
    product.functions.extend(loop_entries);
    product.routes = entry.routes;
    Ok(product)
}

/// Compiles the transforms, whose `files` have been read, and the loops that fit. If that fails, the loops are given up.
fn compile_all(
    request: &Request,
    (entry, variant): (&Entry, &Path),
    (fit, files): (&Fit, &[AdapterFile]),
    loops: &mut [UnitLoops],
) -> Result<Product, String> {
    let failure = |message: String| format!("does not compile: {}", toolchain::gist(&message));
    let mut listed = BTreeMap::new();
    for unit in loops.iter().filter(|unit| unit.hooks.is_ok()) {
        listed.extend(unit.frozen.files.clone());
    }

    if !listed.is_empty() {
        let all = [files, &read_adapters(entry, &listed, variant, request)?].concat();
        let patches = loops::merge(&fit.patches, loops);
        let why = match compile::compile(request, entry, &patches, &all) {
            Ok(product) => return Ok(product),
            Err(message) => format!("its frozen adapter {}", failure(message)),
        };
        for unit in loops.iter_mut().filter(|unit| unit.hooks.is_ok()) {
            unit.hooks = Err(why.clone());
        }
    }
    compile::compile(request, entry, &fit.patches, files).map_err(failure)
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

/// Reads the `listed` adapters and headers, and gives them this build's symbols.
fn read_adapters(
    entry: &Entry,
    listed: &BTreeMap<String, String>,
    variant: &Path,
    request: &Request,
) -> Result<Vec<AdapterFile>, String> {
    let prefix = request.symbol_prefix();
    let mut files = Vec::new();
    for (name, stored_digest) in listed {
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
