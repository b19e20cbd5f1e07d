//! A quick look at every unit, to find the few that must be read in earnest.
//!
//! `outline` reduces a unit's IR to what each function mentions, and `choice` follows that from the
//! functions that add numbers in loops.

mod choice;
mod outline;

pub(crate) use choice::{Part, Search, choose};

use super::clang;
use crate::cache::Cache;
use crate::ir::Unseen;
use facc_core::request::Request;
use facc_core::toolchain::{Compilation, Language};
use facc_core::{parallel, toolchain};
use outline::Trait;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) struct Outlined {
    pub outlines: Vec<String>,
    /// For each unit, the code that clang sees otherwise than the user's compiler.
    pub unseen: Vec<Unseen>,
    /// The IR of each unit whose outline was not in the cache.
    pub ir: Vec<Option<String>>,
    /// Why each unit of a tree that has an empty outline was not read.
    pub unread: Vec<String>,
}

/// The most IR that is kept for later. Most of a large library's is never wanted again.
const MOST_KEPT: usize = 64 << 20;

/// Fails if clang cannot read a unit, unless the library is a tree.
pub(crate) fn outline_units(request: &Request, cache: &Cache) -> Result<Outlined, String> {
    let (is_tree, kept) = (request.config.is_tree(), AtomicUsize::new(0));
    let look = |(unit, key): (&Compilation, &String)| {
        let name = format!("outline {}", unit.object.display());
        if let Some(outline) = cache
            .get(&name, key)
            .and_then(|mut parts| String::from_utf8(parts.pop()?).ok())
        {
            return Ok((outline, None));
        }
        // Line tables double the IR of C++, and few units of a tree are wanted again.
        let is_brief = is_tree && unit.language == Language::Cpp;
        let ir = if is_brief {
            lower(request, unit, &[])
        } else {
            read_ir(request, unit)
        };
        request.progress("files", request.units().len(), &unit.file.to_string_lossy());
        let ir = ir?;
        let outline = outline::of(&ir);
        cache.put(&name, key, &[&outline]);
        Ok((
            outline,
            (!is_brief && kept.fetch_add(ir.len(), Relaxed) < MOST_KEPT).then_some(ir),
        ))
    };
    let all = parallel::map(
        request.environment.jobs,
        request.units().iter().zip(&cache.units).collect(),
        look,
    );
    let unread: Vec<String> = all
        .iter()
        .filter_map(|result: &Result<_, String>| result.as_ref().err().cloned())
        .collect();
    if let Some(first) = unread.first().filter(|_| !is_tree) {
        return Err(first.clone());
    }
    let (outlines, ir) = all.into_iter().map(Result::unwrap_or_default).collect();

    let units = request.units().iter().zip(&cache.units).collect();
    let unseen = parallel::map(request.environment.jobs, units, |(unit, key)| {
        unseen(request, cache, unit, key)
    });
    Ok(Outlined {
        outlines,
        unseen,
        ir,
        unread,
    })
}

fn unseen(request: &Request, cache: &Cache, unit: &Compilation, key: &str) -> Unseen {
    let name = format!("unseen {}", unit.object.display());
    let stored = cache
        .get(&name, key)
        .and_then(|parts| serde_json::from_slice(parts.first()?).ok());
    if let Some(unseen) = stored.as_ref().and_then(Unseen::from_json) {
        return unseen;
    }

    // A preprocessor that failed may work the next time.
    let unseen = clang::unseen(request, unit);
    if unseen.everything.is_none() {
        cache.put(&name, key, &[unseen.json().to_string()]);
    }
    unseen
}

pub(crate) fn public_functions(outline: &str) -> impl Iterator<Item = String> {
    outline::items(outline)
        .filter(|item| !item.has(Trait::Local) && !item.has(Trait::Global))
        .map(|item| item.name.into())
}

pub(crate) fn read_ir(request: &Request, unit: &Compilation) -> Result<String, String> {
    lower(request, unit, &["-gline-tables-only"])
}

fn lower(request: &Request, unit: &Compilation, flags: &[&str]) -> Result<String, String> {
    clang::lower(request, unit, &unit.source(), flags).map_err(|error| {
        format!(
            "clang cannot read {}: {}",
            unit.file.display(),
            toolchain::gist(&error)
        )
    })
}
