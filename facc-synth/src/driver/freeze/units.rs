//! What a frozen entry depends on: the units that it was verified with, and the target's layout.
//!
//! An entry names every unit of the library, since "nothing else writes this" is a fact about all of them.

use super::RelevantUnit;
use facc_core::frozen::format::{self, Entry};
use facc_core::frozen::key::{self, Roots};
use facc_core::frozen::snapshot::{Digests, Snapshot};
use facc_core::parallel;
use facc_core::patch::Patch;
use facc_core::request::Request;
use facc_core::toolchain::Language;
use std::path::{Path, PathBuf};

/// An entry with the units and the layout, and nothing yet of the adapters.
pub(super) fn describe(
    request: &Request,
    roots: &Roots,
    relevant: &[RelevantUnit],
) -> Result<Entry, String> {
    let digests = Digests::default();
    let units = request.units().iter().collect();
    let snapshots = parallel::map(request.environment.jobs, units, |unit| {
        Snapshot::of(unit, roots, &digests)
    });

    let mut entry = Entry {
        is_whole: key::is_whole(request),
        ..Entry::default()
    };
    let mut layout_keys = vec!["pointers"];
    for (unit, snapshot) in request.units().iter().zip(snapshots) {
        let snapshot = snapshot?;
        let mut patch = None;
        if let Some(relevant) = relevant
            .iter()
            .find(|it| std::ptr::eq(it.compilation, unit))
        {
            layout_keys.extend(layout_keys_of(relevant, &snapshot));
            if relevant.patch != Patch::default() {
                patch = Some(portable_patch(relevant, &snapshot)?);
            }
        }

        for file in &snapshot.files {
            entry
                .sources
                .insert((file.name.clone(), file.digest.clone()));
        }
        entry.units.push(format::Unit {
            file: snapshot.files[0].name.clone(),
            flags: key::flags(unit, roots),
            reads: snapshot.reads(),
            meaning: snapshot.meaning,
            macros: snapshot.macros,
            patch,
        });
    }

    // The order of a project's objects may be the machine's.
    entry
        .units
        .sort_by(|a, b| (&a.file, &a.flags).cmp(&(&b.file, &b.flags)));
    entry.layout = key::layout(&request.environment);
    entry
        .layout
        .retain(|name, _| layout_keys.contains(&name.as_str()));
    Ok(entry)
}

/// The keys of `key::layout` that bear on this unit's adapters. An entry fits any target that agrees in those.
fn layout_keys_of(unit: &RelevantUnit, snapshot: &Snapshot) -> Vec<&'static str> {
    // The struct for a region's results spells out types that the source may know only by a typedef.
    let mut regions = unit.declarations.functions.iter().flat_map(|it| &it.region);
    let has_results = regions.any(|region| !region.declarations.is_empty());

    let mut keys = Vec::new();
    for word in ["long", "char"] {
        let is_in_source = snapshot
            .files
            .iter()
            .any(|it| it.source.vocabulary.contains(word));
        if is_in_source || has_results && unit.patch.before.contains(word) {
            keys.push(word);
        }
    }
    if unit.compilation.language == Language::Cpp {
        keys.push("C++");
    }
    keys
}

/// A unit's patch, with its places given in the files that the user's compiler reads.
fn portable_patch(unit: &RelevantUnit, snapshot: &Snapshot) -> Result<format::Patch, String> {
    let real_paths: Vec<Option<PathBuf>> = snapshot
        .files
        .iter()
        .map(|it| real_path(&it.path))
        .collect();

    // Inclusions that only clang follows are of no use.
    let mut inclusions = Vec::new();
    for inclusion in &unit.declarations.inclusions {
        let Some(to) = index_of(&inclusion.included, &real_paths) else {
            continue;
        };
        if let Some(from) = index_of(&inclusion.from, &real_paths) {
            let bytes = &snapshot.files[from].source.bytes;
            let start = key::place(bytes, inclusion.directive.start);
            let end = key::place(bytes, inclusion.directive.end);
            inclusions.push((Some(from), to, start, end));
        } else if inclusion.from.is_empty() {
            // The command line includes this file.
            inclusions.push((None, to, [0, 0], [0, 0]));
        }
    }

    let mut insertions = Vec::new();
    for insertion in &unit.patch.insertions {
        let Some(file) = index_of(&insertion.file, &real_paths) else {
            let source = unit.compilation.file.display();
            return Err(format!(
                "a guard lies in a file that {source} does not read"
            ));
        };
        let place = key::place(&snapshot.files[file].source.bytes, insertion.at);
        insertions.push((file, place, insertion.text.clone()));
    }

    Ok(format::Patch {
        files: snapshot.files.iter().map(|it| it.name.clone()).collect(),
        inclusions,
        before: unit.patch.before.clone(),
        insertions,
        after: unit.patch.after.clone(),
    })
}

fn real_path(file: impl AsRef<Path>) -> Option<PathBuf> {
    file.as_ref().canonicalize().ok()
}

fn index_of(file: &str, real_paths: &[Option<PathBuf>]) -> Option<usize> {
    let wanted = real_path(file);
    real_paths.iter().position(|it| *it == wanted)
}
