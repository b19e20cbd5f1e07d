//! The product of the selected units, kept from one build to the next.
//!
//! It is stored as a description in JSON, followed by the contents of each file that the description lists.

use super::context::Measurements;
use super::engine;
use super::selection::{self, Selection};
use crate::analysis::sources::Unread;
use crate::cache::{self, Cache};
use crate::frontend::c::example::Example;
use crate::frontend::c::prefilter::Part;
use crate::profile::Profile;
use facc_core::config::Purpose;
use facc_core::error;
use facc_core::patch::Patch;
use facc_core::product::Product;
use facc_core::request::Request;
use serde_json::{Value, json};
use std::mem::{Discriminant, discriminant};
use std::path::{Path, PathBuf};

const NAME: &str = "product";

/// All that a product depends on, beside the tools, which the cache adds to every key.
#[derive(Hash)]
struct Key<'k> {
    /// The key of each selected unit's command and files, with what is wanted of the unit.
    parts: Vec<(&'k str, Part)>,
    /// The keys of all units if the product is to be frozen, since a frozen entry names them all.
    all_units: Option<&'k [String]>,
    /// The hooks of loops, which go into the same copies as the guards, and the loops that the profiler is to time.
    sums: Vec<(&'k Patch, Vec<&'k String>)>,
    unread: &'k Unread,
    example: Option<&'k Example>,

    symbol_prefix: String,
    settings: String,
    purpose: Discriminant<Purpose>,
    frozen: Option<&'k Path>,
    required: &'k [String],
    lists_files: bool,
    exhaustive: bool,
    prunes: bool,

    target: &'k str,
    engine_model: Vec<Vec<u8>>,
    /// The tuning in the form of its file.
    tuning: String,
    profile: &'k Profile,
}

/// The place in the cache for one product.
pub(super) struct ProductEntry<'e> {
    cache: &'e Cache,
    key: String,
    /// The library's folder, which holds all of the product's files.
    folder: &'e Path,
    /// The selected units. They are stored by their place in this list, since other units may come and go.
    units: Vec<usize>,
}

impl<'e> ProductEntry<'e> {
    pub fn new(
        request: &'e Request,
        cache: &'e Cache,
        measurements: &Measurements,
        selection: &Selection,
    ) -> ProductEntry<'e> {
        let mut parts = Vec::new();
        for part in &selection.parts {
            let mut unnumbered = part.clone();
            unnumbered.unit = 0;
            parts.push((cache.units[part.unit].as_str(), unnumbered));
        }

        let config = &request.config;
        let key = Key {
            parts,
            all_units: match config.purpose {
                Purpose::Freeze => Some(&cache.units),
                _ => None,
            },
            sums: selection
                .sums
                .values()
                .map(|it| (&it.patch, it.timed.iter().map(|it| &it.0).collect()))
                .collect(),
            unread: &selection.unread,
            example: selection.example.as_ref(),
            symbol_prefix: request.symbol_prefix(),
            settings: request.settings(),
            purpose: discriminant(&config.purpose),
            frozen: config.frozen.as_deref(),
            required: &config.required,
            lists_files: request.lists_files(),
            exhaustive: config.exhaustive,
            prunes: selection::search(request).prunes,
            target: &request.target.name,
            engine_model: engine::model_sources(&request.target),
            tuning: measurements.tuning.to_string(),
            profile: &measurements.profile,
        };
        ProductEntry {
            cache,
            key: cache::key(key),
            folder: &request.folder,
            units: selection.units(),
        }
    }

    /// The stored product, with its files put back in their places.
    pub fn get(&self) -> Option<Product> {
        let stored = self.cache.get(NAME, &self.key)?;
        let (description, contents) = stored.split_first()?;
        let mut description: Value = serde_json::from_slice(description).ok()?;

        let names: Vec<String> = serde_json::from_value(description["files"].take()).ok()?;
        let mut paths = Vec::new();
        for (name, contents) in names.iter().zip(contents) {
            let path = self.folder.join(name);
            error::write(&path, contents).ok()?;
            paths.push(path);
        }

        let mut product = Product {
            functions: serde_json::from_value(description["functions"].take()).ok()?,
            routes: serde_json::from_value(description["routes"].take()).ok()?,
            skipped: description["skipped"].as_u64()? as usize,
            ..Product::default()
        };
        let mut objects = paths.into_iter();
        for place in description["replaced"].as_array()? {
            let unit = *self.units.get(place.as_u64()? as usize)?;
            product.replaced.insert(unit, objects.next()?);
        }
        product.added = objects
            .take(description["added"].as_u64()? as usize)
            .collect();
        Some(product)
    }

    /// Stores nothing if a file cannot be read, which only makes the next build slower.
    pub fn put(&self, product: &Product) {
        if let Some(stored) = self.encode(product) {
            self.cache.put(NAME, &self.key, &stored);
        }
    }

    fn encode(&self, product: &Product) -> Option<Vec<Vec<u8>>> {
        let paths = product_files(self.folder, product);
        let mut names = Vec::new();
        for path in &paths {
            names.push(path.strip_prefix(self.folder).ok()?.to_str()?);
        }
        let mut replaced = Vec::new();
        for unit in product.replaced.keys() {
            replaced.push(self.units.iter().position(|it| it == unit)?);
        }

        let description = json!({
            "files": names,
            "replaced": replaced,
            "added": product.added.len(),
            "skipped": product.skipped,
            "functions": product.functions,
            "routes": product.routes,
        });
        let mut stored = vec![description.to_string().into_bytes()];
        for path in &paths {
            stored.push(std::fs::read(path).ok()?);
        }
        Some(stored)
    }
}

/// The replaced objects, then the added ones, and then all else that a build leaves for others to read.
fn product_files(folder: &Path, product: &Product) -> Vec<PathBuf> {
    let objects = product.replaced.values().chain(&product.added);
    let mut files: Vec<PathBuf> = objects.clone().cloned().collect();

    // Tools for coverage, and debuggers, look for these beside an object.
    for object in objects {
        for extension in ["gcno", "dwo"] {
            let companion = object.with_extension(extension);
            if companion.exists() {
                files.push(companion);
            }
        }
    }

    add_lasting_files(folder, &mut files);
    files
}

/// Adds the files in and below a folder, but none that lie in a folder called `work`.
fn add_lasting_files(folder: &Path, files: &mut Vec<PathBuf>) {
    let Ok(entries) = folder.read_dir() else {
        return;
    };
    for entry in entries.flatten() {
        let path = entry.path();
        if path.ends_with("work") {
            continue;
        }
        if path.is_dir() {
            add_lasting_files(&path, files);
        } else {
            files.push(path);
        }
    }
}
