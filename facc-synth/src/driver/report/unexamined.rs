//! Completes a product with what is known of the units that were not examined.

use super::{blank_entry, is_same_function, routes};
use crate::cache::Cache;
use crate::driver::names;
use crate::driver::selection::Selection;
use crate::frontend::c::{clang, prefilter};
use facc_core::product::Product;
use facc_core::reason::Reason;
use facc_core::report::FunctionReport;
use facc_core::request::Request;
use facc_core::routes::Route;
use facc_core::toolchain::Language;
use std::collections::BTreeSet;

/// The entry of each function of a unit, with its route if it is public.
type Listing = Vec<(FunctionReport, Option<Route>)>;

pub(in crate::driver) fn add_unexamined(
    request: &Request,
    cache: &Cache,
    selection: &Selection,
    product: &mut Product,
) {
    product.unread = selection.outlined.unread.clone();
    product.skipped += selection.skipped;
    if !request.lists_files() {
        return;
    }

    // For a list of files, the report and the routes are to have every function, so that the attribute can
    // tell a misspelt name from one that was not examined.
    product.complete = true;
    let examined = selection.units();
    for (index, unit) in request.units().iter().enumerate() {
        if unit.language == Language::Cpp {
            let outline = &selection.outlined.outlines[index];
            product.others.extend(prefilter::public_functions(outline));
        } else if unit.language == Language::C && !examined.contains(&index) {
            match listing(request, cache, index) {
                Some(listing) => add_listing(request, index, listing, product),
                None => product.complete = false,
            }
        }
    }
}

fn add_listing(request: &Request, unit: usize, listing: Listing, product: &mut Product) {
    for (mut entry, route) in listing {
        if !names::is_chosen(request, unit, &entry.name) {
            entry.keep(&Reason::NotChosen);
        }
        if !product
            .functions
            .iter()
            .any(|it| is_same_function(it, &entry))
        {
            product.functions.push(entry);
        }
        product.routes.extend(route);
    }
}

/// `None` if libclang cannot parse the unit.
fn listing(request: &Request, cache: &Cache, index: usize) -> Option<Listing> {
    let name = format!("functions {index}");
    let key = &cache.units[index];
    if let Some(stored) = cache.get(&name, key)
        && let Some(json) = stored.first()
        && let Ok(listing) = serde_json::from_slice(json)
    {
        return Some(listing);
    }

    let unit = clang::parse(request, &request.units()[index], "", &BTreeSet::new(), "").ok()?;
    let mut listing = Listing::new();
    for signature in &unit.functions {
        let mut entry = blank_entry(signature);
        entry.keep(&Reason::Unlikely);
        let mut route = None;
        if signature.public {
            route = Some(routes::route(signature, None, None));
        }
        listing.push((entry, route));
    }

    if let Ok(json) = serde_json::to_vec(&listing) {
        cache.put(&name, key, &[json]);
    }
    Some(listing)
}
