//! A quick look at every unit, to find the few that must be read in full.
//!
//! `outline` reduces a unit's IR to what each function mentions, `graph` joins the outlines, and `choice` follows
//! the mentions from the functions that add numbers in loops. `summing` marks those that may have sums of products.

mod choice;
mod graph;
mod outline;
mod summing;

pub(crate) use choice::{Part, Search, choose};

use super::clang;
use crate::cache::Cache;
use crate::ir::{Unseen, library};
use facc_core::parallel;
use facc_core::request::Request;
use facc_core::toolchain::{self, Compilation, Language};
use outline::Trait;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The most bytes of IR that are kept for later. Most of a large library's is never wanted again.
const MOST_KEPT_BYTES: usize = 64 << 20;

/// Of a library with no more units, most are read in full.
const FEW_UNITS: usize = 40;

const LINE_TABLES: &str = "-gline-tables-only";

/// All the units of a library, outlined.
#[derive(Default)]
pub(crate) struct Outlined {
    /// For each unit, its outline. That is empty if clang cannot read the unit.
    pub outlines: Vec<String>,
    /// For each unit, the code that clang sees otherwise than the user's compiler.
    pub unseen: Vec<Unseen>,
    /// For each unit, its IR if that was made for the outline and kept.
    pub ir: Vec<Option<String>>,
    /// A message for each unit that clang cannot read.
    pub unread: Vec<String>,
}

#[derive(Default)]
struct OutlinedUnit {
    outline: String,
    ir: Option<String>,
}

/// Fails if clang cannot read a unit, unless the library is a tree of sources.
pub(crate) fn outline_units(request: &Request, cache: &Cache) -> Result<Outlined, String> {
    let jobs = request.environment.jobs;
    let units: Vec<_> = request.units().iter().zip(&cache.units).collect();
    let kept_bytes = AtomicUsize::new(0);
    let results = parallel::map(jobs, clang::batches(request), |batch| {
        outline_batch(request, cache, &batch, &kept_bytes)
    });

    let mut all = Outlined::default();
    for result in results.into_iter().flatten() {
        let unit = match result {
            Ok(unit) => unit,
            Err(why) if !request.config.is_tree() => return Err(why),
            Err(why) => {
                all.unread.push(why);
                OutlinedUnit::default()
            }
        };
        all.outlines.push(unit.outline);
        all.ir.push(unit.ir);
    }

    all.unseen = parallel::map(jobs, units, |(unit, key)| unseen(request, cache, unit, key));
    Ok(all)
}

/// `batch` has the numbers of some units that clang can read together.
fn outline_batch(
    request: &Request,
    cache: &Cache,
    batch: &[usize],
    kept_bytes: &AtomicUsize,
) -> Vec<Result<OutlinedUnit, String>> {
    let mut cached = Vec::new();
    let mut missing = Vec::new();
    for &index in batch {
        let unit = &request.units()[index];
        let outline = cached_text(cache, &outline_name(unit), &cache.units[index]);
        if outline.is_none() {
            missing.push(unit);
        }
        cached.push(outline);
    }

    clang::compare_all(request, &missing);
    let lowered = clang::lower_all(request, &missing, &[LINE_TABLES]);
    let mut lowered = lowered.unwrap_or_default().into_iter();

    let mut results = Vec::new();
    for (&index, outline) in batch.iter().zip(cached) {
        results.push(match outline {
            Some(outline) => Ok(OutlinedUnit { outline, ir: None }),
            None => outline_unit(request, cache, index, lowered.next(), kept_bytes),
        });
    }
    results
}

fn outline_name(unit: &Compilation) -> String {
    format!("outline {}", unit.object.display())
}

fn outline_unit(
    request: &Request,
    cache: &Cache,
    index: usize,
    ir_at_hand: Option<String>,
    kept_bytes: &AtomicUsize,
) -> Result<OutlinedUnit, String> {
    let unit = &request.units()[index];

    // Line tables double the IR of C++, and few units of a large tree are wanted again.
    let is_for_outline_only = request.units().len() > FEW_UNITS && unit.language == Language::Cpp;
    let ir = match ir_at_hand {
        Some(ir) => Ok(ir),
        None if is_for_outline_only => lower(request, unit, &[]),
        None => read_ir(request, unit),
    };
    request.progress("files", request.units().len(), &unit.file.to_string_lossy());

    let ir = ir?;
    clang::check_compiler(request, unit)?;
    let outline = outline::of(&ir);
    cache.put(&outline_name(unit), &cache.units[index], &[&outline]);

    let is_kept =
        !is_for_outline_only && kept_bytes.fetch_add(ir.len(), Ordering::Relaxed) < MOST_KEPT_BYTES;
    Ok(OutlinedUnit {
        outline,
        ir: is_kept.then_some(ir),
    })
}

fn cached_text(cache: &Cache, name: &str, key: &str) -> Option<String> {
    String::from_utf8(cache.get(name, key)?.pop()?).ok()
}

fn unseen(request: &Request, cache: &Cache, unit: &Compilation, key: &str) -> Unseen {
    let name = format!("unseen {}", unit.object.display());
    if let Some(text) = cached_text(cache, &name, key)
        && let Ok(unseen) = serde_json::from_str(&text)
    {
        return unseen;
    }

    // A preprocessor that failed may work the next time, so its verdict is not kept.
    let unseen = clang::unseen(request, unit);
    if unseen.everything.is_none()
        && let Ok(text) = serde_json::to_string(&unseen)
    {
        cache.put(&name, key, &[text]);
    }
    unseen
}

/// The symbols of the functions that a unit defines for others.
pub(crate) fn public_functions(outline: &str) -> impl Iterator<Item = String> {
    outline::items(outline)
        .filter(|item| !item.has(Trait::Local) && !item.has(Trait::Global))
        .map(|item| item.name.into())
}

/// The symbols of all the functions that a unit defines.
pub(crate) fn functions(outline: &str) -> impl Iterator<Item = &str> {
    outline::items(outline)
        .filter(|item| !item.has(Trait::Global))
        .map(|item| item.name)
}

/// The functions of a unit that may have sums of products, and all that must be read to follow those.
pub(crate) struct Summing {
    pub suspects: Vec<String>,
    pub wanted: BTreeSet<String>,
}

pub(crate) fn summing(outline: &str, takes_lone_sums: bool) -> Summing {
    /// No loop that calls a longer function is followed.
    const LONGEST_CALLEE: u32 = 3000;
    const LONGEST_ACTIVATION: u32 = 200;

    let items: Vec<_> = outline::items(outline)
        .filter(|it| !it.has(Trait::Global))
        .collect();
    let mut waiting = Vec::new();
    for item in items.iter().filter(|it| !library::is_standard(it.name)) {
        if item.has(Trait::Sums) || takes_lone_sums && item.has(Trait::SumsOnce) {
            waiting.push(item);
        }
    }
    let suspects = waiting.iter().map(|it| it.name.into()).collect();
    if waiting
        .iter()
        .any(|it| it.has(Trait::CallsPointer) && !it.is_cpp())
    {
        waiting.extend(
            items
                .iter()
                .filter(|it| !it.has(Trait::Loops) && it.instructions < LONGEST_ACTIVATION),
        );
    }

    let mut wanted = BTreeSet::new();
    while let Some(item) = waiting.pop() {
        if wanted.insert(item.name.to_owned()) {
            waiting.extend(
                items.iter().filter(|it| {
                    it.instructions < LONGEST_CALLEE && item.symbols.contains(&it.name)
                }),
            );
        }
    }
    Summing { suspects, wanted }
}

/// The IR of a unit as the analysis reads it, with line numbers.
pub(crate) fn read_ir(request: &Request, unit: &Compilation) -> Result<String, String> {
    lower(request, unit, &[LINE_TABLES])
}

fn lower(request: &Request, unit: &Compilation, flags: &[&str]) -> Result<String, String> {
    clang::lower(request, unit, &unit.source(), flags).map_err(|error| {
        let cause = toolchain::gist(&error);
        format!("clang cannot read {}: {cause}", unit.file.display())
    })
}
