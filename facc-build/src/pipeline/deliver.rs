//! Hands a product over: the archives, the report and the routes.

use crate::origin;
use crate::origin::Library;
use facc_core::config::Purpose;
use facc_core::error::{BuildError, Error, Fault};
use facc_core::product::Product;
use facc_core::report::Report;
use facc_core::{error, routes};
use std::collections::BTreeMap;
use std::path::PathBuf;

pub(super) struct Delivery {
    pub report: Report,
    /// The file for the attribute. Without one it leaves every declaration as it is.
    pub routes: Option<PathBuf>,
    /// How many of the report's notes, from the first, deserve a warning.
    pub warnings: usize,
}

/// The new name of each symbol that got the builder's prefix.
type Renamed = BTreeMap<String, String>;

/// Puts the product in the place of the plain library. If this fails, the plain library is still there.
pub(super) fn product(
    library: &Library,
    product: &Product,
    renamed: &Renamed,
) -> Result<Delivery, Error> {
    let mut delivery = describe(library, product, renamed);
    write_report(library, &delivery.report)?;
    delivery.routes = Some(write_routes(library, product, renamed)?);

    let changes_archives = !product.replaced.is_empty() || !product.added.is_empty();
    if changes_archives && !library.config.purpose.is_scan() {
        origin::install(library, product)?;
    }
    Ok(delivery)
}

/// Says why the plain library stays, as far as anything can still be written.
pub(super) fn plain(
    library: &Library,
    why: String,
    renamed: &Renamed,
) -> Result<Delivery, BuildError> {
    let product = Product::unexamined(why);
    let mut delivery = describe(library, &product, renamed);
    let _ = write_report(library, &delivery.report);

    match write_routes(library, &product, renamed) {
        Ok(file) => delivery.routes = Some(file),
        Err(_) if renamed.is_empty() => {}
        // Declarations would look for names that the library no longer has.
        Err(error) => return Err(Fault::Plain(error.to_string()).into()),
    }
    Ok(delivery)
}

fn describe(library: &Library, product: &Product, renamed: &Renamed) -> Delivery {
    let mut links = renamed.clone();
    for route in &product.routes {
        if let Some(symbol) = &route.symbol {
            links.insert(route.name.clone(), symbol.clone());
        }
    }

    let mut notes = product.gaps.clone();
    if let Some(failure) = &product.failure {
        notes.push(format!(
            "a tool failed, so a later build may accelerate more: {failure}"
        ));
    }
    if !library.originals.units.is_empty() || library.environment.off.is_some() {
        notes.extend_from_slice(&library.originals.skipped);
    }
    notes.extend_from_slice(&product.unread);
    let warnings = notes.len();
    notes.extend_from_slice(&library.originals.foreign);

    let mut report = Report::new(library.name);
    report.functions = product.functions.clone();
    report.notes = notes;
    report.skipped = product.skipped;
    report.links = links;
    if library.config.purpose == Purpose::Emit {
        report.inputs = library.originals.inputs();
    }
    Delivery {
        report,
        routes: None,
        warnings,
    }
}

fn write_report(library: &Library, report: &Report) -> Result<(), Error> {
    let json = error::write(
        &library.folder.join("report.json"),
        report.json(library.environment),
    );
    let text = error::write(&library.folder.join("report.txt"), report.to_string());
    json.and(text)
}

fn write_routes(library: &Library, product: &Product, renamed: &Renamed) -> Result<PathBuf, Error> {
    let mut names: Renamed = product
        .others
        .iter()
        .map(|name| (name.clone(), name.clone()))
        .collect();
    names.extend(renamed.clone());
    routes::write(library.folder, &product.routes, product.complete, &names)
}
