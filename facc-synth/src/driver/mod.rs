//! The order of the stages, from a library's sources to the verified objects that replace parts of it.
//!
//! 1. `selection` looks quickly at every unit, and chooses those that are worth reading.
//!    `sums` then deals with each unit's sums of products, which need none of the steps below.
//! 2. `cache` gives the product of an earlier build, if nothing that it depends on has changed.
//! 3. `program` reads the chosen units with clang, and links their IR.
//! 4. `platform` chooses where the experiments run, and `engine` checks the target's accelerator there.
//! 5. `inference` finds out what each function computes, and then each of the `regions` of the others.
//! 6. `assemble` writes, compiles and verifies the adapters.
//! 7. `report` says what became of each function.
//!
//! `profile`, `tuning` and `freeze` serve the commands of `cargo facc` that have those names. Only
//! `dispatch` knows which operators there are.

mod assemble;
mod cache;
mod context;
mod culprits;
mod dft;
mod dispatch;
mod engine;
mod example;
mod freeze;
mod inference;
mod linking;
mod names;
mod platform;
mod profile;
mod program;
mod regions;
mod report;
mod selection;
mod sums;
mod tuning;

use crate::analysis::sources::Sources;
use crate::cache::Cache;
use crate::frontend::c::clang;
use crate::frontend::c::example::Example;
use crate::frontend::c::probe::{Platform, Server};
use assemble::Assembly;
use cache::ProductEntry;
use context::{Context, Findings, Measurements};
use facc_core::config::Purpose;
use facc_core::error::Error;
use facc_core::failure::Mark;
use facc_core::product::Product;
use facc_core::request::Request;
use facc_core::{parallel, toolchain};
use platform::Platforms;
use program::Unparsable;
use selection::Selection;

/// Finds what can be replaced in a library, and gives the verified objects that replace it.
pub fn synthesise(request: &Request) -> Result<Product, Error> {
    let measurements = Measurements::read(request)?;

    // If libclang finds an error in some units of a tree, the tree is examined again without them.
    let mut unparsable = Unparsable::new();
    let product = loop {
        let known = unparsable.len();
        let product = examine_library(request, &measurements, &mut unparsable)?;
        if unparsable.len() == known || !request.config.is_tree() {
            break product;
        }
    };

    if request.config.purpose == Purpose::Tune {
        tuning::compile_harnesses(request, &product.functions)?;
    }
    Ok(product)
}

/// Selects the units to examine, and takes their product from the cache or makes it.
fn examine_library(
    request: &Request,
    measurements: &Measurements,
    unparsable: &mut Unparsable,
) -> Result<Product, Error> {
    let start = Mark::now();
    let platforms = Platforms::find(request);
    let cache = match open_cache(request, &platforms) {
        Ok(cache) => cache,
        Err(why) => return Ok(Product::unexamined(why)),
    };
    let example = Example::read(request)?;
    let mut selection = match selection::select(request, &cache, unparsable, example) {
        Ok(selection) => selection,
        Err(why) => return Ok(Product::unexamined(why)),
    };
    names::check_only(request, &selection.outlined.outlines)?;
    if let Some(example) = &selection.example {
        example::check_imports(request, example, &selection.outlined.outlines)?;
    }

    selection.sums = sums::find(request, &cache, measurements, &selection.outlined);

    let entry = ProductEntry::new(request, &cache, measurements, &selection);
    let mut product = match entry.get() {
        Some(product) => product,
        None => {
            let product = examine_selection(
                request,
                measurements,
                &platforms,
                &mut selection,
                unparsable,
            )?;
            if !product.gaps.is_empty() {
                return Ok(product);
            }
            // What a failing tool or machine has led to must not outlive this build.
            if !product.is_provisional && start.failure().is_none() {
                entry.put(&product);
            }
            product
        }
    };

    report::add_unexamined(request, &cache, &selection, &mut product);
    sums::add(request, &selection.sums, &mut product)?;
    // Otherwise a name that is not among the functions may be in a source that was left out.
    if selection.has_all_sources {
        names::check_functions(request, &product.functions)?;
    }
    Ok(product)
}

/// Fails, with the reason, if there is no clang or nowhere to run experiments.
fn open_cache(request: &Request, platforms: &Platforms) -> Result<Cache, String> {
    platforms.require_one()?;
    let clang = clang::version(&request.environment.clang)?;
    let compiler = toolchain::ask(request.tools.own().arg("--version"));
    Ok(Cache::new(request, (clang, &compiler)))
}

/// Reads the selected units, and examines them on the best platform.
fn examine_selection(
    request: &Request,
    measurements: &Measurements,
    platforms: &Platforms,
    selection: &mut Selection,
    unparsable: &mut Unparsable,
) -> Result<Product, Error> {
    let ir_at_hand = selection.take_ir();
    let parts = &selection.parts;
    let (code, ()) = parallel::both(
        || program::read(request, parts, ir_at_hand, unparsable),
        || platforms.prepare(request),
    );
    let code = match code {
        Ok(code) => code,
        Err(why) => return Ok(Product::unexamined(why)),
    };

    let profile = &measurements.profile;
    let sources = Sources::new(&code.units, &code.program, profile, &selection.unread);
    names::check_subjects(&request.hints, &sources)?;

    platforms.examine(request, parts, &code.units, |platform| {
        examine_on(
            platform,
            request,
            measurements,
            selection,
            &sources,
            &code.ir,
        )
    })
}

/// Runs the experiments on one platform, and builds the product from what they show.
fn examine_on(
    platform: &Platform,
    request: &Request,
    measurements: &Measurements,
    selection: &Selection,
    sources: &Sources,
    ir: &[String],
) -> Result<Product, Error> {
    let server = match Server::shared(request, platform) {
        Ok(server) => server,
        Err(message) => {
            let why = format!("the probe cannot be built: {}", toolchain::gist(&message));
            return Ok(Product::unexamined(why));
        }
    };
    let model = engine::checked_model(request, &server)?;
    let context = Context::new(request, measurements, selection, sources, &server, &model);

    let mut findings = Findings::default();
    let functions = sources.signatures.keys().copied().collect();
    let mut specs = inference::infer_library(&context, &mut findings, functions);
    findings.check_hints()?;
    inference::export_for_training(&context, &findings)?;

    // A function that is no transform may still have one among its statements.
    let outlined = regions::outline(&context, &mut findings, ir);
    let with_regions = outlined.as_ref().map(|code| {
        Sources::new(
            &code.units,
            &code.program,
            &measurements.profile,
            sources.unread,
        )
    });
    let sources = with_regions.as_ref().unwrap_or(sources);
    let context = Context::new(request, measurements, selection, sources, &server, &model);
    let regions = regions::all(sources);
    specs.extend(inference::infer_library(&context, &mut findings, regions));

    if request.config.purpose == Purpose::Profile {
        return profile::instrument(&context, &mut findings);
    }

    let assembly = assemble::assemble(&context, specs, &mut findings)?;
    if request.config.purpose.needs_harness() {
        tuning::write_harnesses(request, sources, &assembly.adapters)?;
    }
    let product = product_of(&context, &findings, &assembly);
    if request.config.purpose == Purpose::Freeze {
        freeze::freeze(&context, &findings, assembly.adapters, &product)?;
    }
    Ok(product)
}

fn product_of(context: &Context, findings: &Findings, assembly: &Assembly) -> Product {
    let mut product = report::list(context, findings, &assembly.adapters);
    for (unit, object) in &assembly.objects.patched {
        product
            .replaced
            .insert(context.parts[*unit].unit, object.clone());
    }
    product.added = assembly.objects.added.clone();
    product.is_provisional = findings.has_failed_experiments();
    product.skipped = findings.skipped;
    product
}
