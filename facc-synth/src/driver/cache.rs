//! A product in the cache: a description in JSON, and then each file.

use crate::cache::Cache;
use facc_core::product::Product;
use facc_core::report::FunctionReport;
use facc_core::request::Request;
use facc_core::routes::Route;
use facc_core::{error, json};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const NAME: &str = "product";

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    entries
        .filter(|path| !path.ends_with("work"))
        .flat_map(|path| {
            if path.is_dir() {
                files(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// `units` are the library's units that were examined. Those around them may come and go.
pub(super) fn put(
    request: &Request,
    cache: &Cache,
    key: &str,
    units: &[usize],
    product: &Product,
) -> Option<()> {
    let objects = product.replaced.values().chain(&product.added).cloned();
    let mut paths: Vec<PathBuf> = objects.collect();
    // Tools for coverage, and debuggers, look for these beside an object.
    for object in paths.clone() {
        paths.extend(
            ["gcno", "dwo"]
                .map(|ending| object.with_extension(ending))
                .into_iter()
                .filter(|it| it.exists()),
        );
    }
    paths.extend(files(&request.folder));
    let description = json!({
        "files": paths.iter().map(|path| path.strip_prefix(&request.folder).ok()?.to_str()).collect::<Option<Vec<_>>>()?,
        "replaced": Vec::from_iter(product.replaced.keys().map(|unit| units.iter().position(|known| known == unit))),
        "added": product.added.len(),
        "skipped": product.skipped,
        "functions": Vec::from_iter(product.functions.iter().map(FunctionReport::json)),
        "routes": Vec::from_iter(product.routes.iter().map(Route::json)),
    });
    let contents = paths.iter().map(|path| std::fs::read(path).ok());
    cache.put(
        NAME,
        key,
        &[Some(description.to_string().into_bytes())]
            .into_iter()
            .chain(contents)
            .collect::<Option<Vec<_>>>()?,
    );
    Some(())
}

pub(super) fn get(request: &Request, cache: &Cache, key: &str, units: &[usize]) -> Option<Product> {
    let parts = cache.get(NAME, key)?;
    let description: Value = serde_json::from_slice(parts.first()?).ok()?;
    let paths = json::list(&description["files"], |name| {
        Some(request.folder.join(name.as_str()?))
    })?;
    paths
        .iter()
        .zip(&parts[1..])
        .try_for_each(|(path, contents)| error::write(path, contents))
        .ok()?;
    let mut objects = paths.into_iter();
    let replaced = json::list(&description["replaced"], |at| {
        Some((*units.get(json::number(at)?)?, objects.next()?))
    })?;
    Some(Product {
        replaced: replaced.into_iter().collect(),
        added: objects.take(json::number(&description["added"])?).collect(),
        functions: json::list(&description["functions"], FunctionReport::from_json)?,
        routes: json::list(&description["routes"], Route::from_json)?,
        skipped: json::number(&description["skipped"])?,
        ..Product::default()
    })
}
