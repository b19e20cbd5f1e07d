//! Hands a product over: it changes the archives, and writes the report and the routes.

use crate::fftw::{self, offer};
use crate::origin::{self, Library, Renamed};
use facc_core::error::{self, BuildError, Error, Fault};
use facc_core::kernels::Kernels;
use facc_core::product::Product;
use facc_core::report::Report;
use facc_core::routes;
use std::path::PathBuf;

/// What has been handed over for one library.
pub(crate) struct Delivery {
    pub report: Report,
    /// The file for the attribute. Without one the attribute leaves every declaration as it is.
    pub routes: Option<PathBuf>,
    /// The first of the report's notes, if it deserves a warning.
    pub warning: Option<String>,
    /// Whether a tool has failed, so that another build may accelerate more.
    pub has_failed: bool,
    /// The library's own kernels, if it has any.
    pub kernels: Option<Kernels>,
}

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

/// Says why the plain library stays after a failure, as far as anything can still be written.
pub(super) fn plain(
    library: &Library,
    why: String,
    renamed: &Renamed,
) -> Result<Delivery, BuildError> {
    let product = Product::unexamined(why);
    let mut delivery = describe(library, &product, renamed);
    delivery.has_failed = true;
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
    let mut report = Report::new(library.name);
    report.functions = product.functions.clone();
    report.skipped = product.skipped;

    report.links = renamed.clone();
    for route in &product.routes {
        if let Some(symbol) = &route.symbol {
            report.links.insert(route.name.clone(), symbol.clone());
        }
    }

    // Assembly in a library is worth a note, but no warning.
    report.notes = warnings(library, product);
    let warning = report.notes.first().cloned();
    report.notes.extend_from_slice(&library.originals.foreign);
    report
        .notes
        .extend(fftw::note(library.config, library.environment));
    if may_want_fftw(library, product) {
        report.notes.extend(offer::note(library.originals));
    }

    Delivery {
        report,
        routes: None,
        warning,
        has_failed: product.failure.is_some(),
        kernels: None,
    }
}

/// Whether the library was examined, does not use the FFTW layer, and has an FFT that is kept or none that is replaced.
fn may_want_fftw(library: &Library, product: &Product) -> bool {
    let config = library.config;
    let has_fftw = config.is_layer
        || config.layer_prefix.is_some()
        || library.environment.runtime.kernels == "fftw";
    if has_fftw || !product.gaps.is_empty() {
        return false;
    }

    let functions = &product.functions;
    !functions.iter().any(|it| it.is_replaced_transform())
        || functions.iter().any(|it| it.looks_like_transform)
}

/// The reasons why less may be accelerated than the user expects.
fn warnings(library: &Library, product: &Product) -> Vec<String> {
    let mut notes = product.gaps.clone();
    if let Some(failure) = &product.failure {
        notes.push(format!(
            "a tool failed, so a later build may accelerate more: {failure}"
        ));
    }
    // Otherwise the gap already names the first of these.
    if !library.originals.units.is_empty() || library.environment.off.is_some() {
        notes.extend_from_slice(&library.originals.skipped);
    }
    notes.extend_from_slice(&product.unread);
    notes
}

/// Tries both files, even if the first cannot be written.
fn write_report(library: &Library, report: &Report) -> Result<(), Error> {
    let json = error::write(
        &library.folder.join("report.json"),
        report.json(library.environment),
    );
    let text = error::write(&library.folder.join("report.txt"), report.to_string());
    json.and(text)
}

fn write_routes(library: &Library, product: &Product, renamed: &Renamed) -> Result<PathBuf, Error> {
    let mut symbols = Renamed::new();
    for name in &product.others {
        symbols.insert(name.clone(), name.clone());
    }
    symbols.extend(renamed.clone());
    routes::write(library.folder, &product.routes, product.complete, &symbols)
}
