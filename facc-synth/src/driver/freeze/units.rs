//! Describes the units that an entry rests on: their code, their measures and their patches.

use super::Contents;
use crate::driver::Context;
use facc_core::frozen::format::{self, Entry, Measure, Usage};
use facc_core::frozen::key::{self, Roots};
use facc_core::frozen::reach::Library;
use facc_core::frozen::snapshot::Snapshot;
use facc_core::frozen::{grounds, measure};
use facc_core::patch::{Inclusion, Patch};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The macros by which code commonly tells targets and compilers apart.
const CONDITIONS: &str = "_WIN32 _WIN64 WIN32 _MSC_VER __MINGW32__ __APPLE__ __ANDROID__ __linux__ __unix__ __GLIBC__ \
    __wasm__ __wasi__ __EMSCRIPTEN__ __x86_64__ __i386__ __aarch64__ __arm__ __SSE__ __SSE2__ __ARM_NEON __LP64__ __clang__";

/// Has this target's compiler take all measures. Fails if it cannot, or disagrees with what the adapters were verified with.
pub(super) fn confirm(context: &Context, mut contents: Contents) -> Result<Contents, String> {
    for (unit, all) in &mut contents.measures {
        let mut measures: Vec<Measure> = all.iter().cloned().collect();
        let stem = context.request.work().join(format!("measure{unit}"));
        let values = measure::take(context.compilation(*unit), &measures, &stem)?;
        for (measure, value) in measures.iter_mut().zip(values) {
            if measure.usage == Usage::Number && measure.verified != value {
                return Err(format!(
                    "the compiler says that `{}` is {value}",
                    measure.expression
                ));
            }
            measure.verified = value;
        }
        *all = measures.into_iter().collect();
    }
    Ok(contents)
}

/// Gives the entry its units.
pub(super) fn describe(
    context: &Context,
    library: &Library,
    roots: &Roots,
    contents: &Contents,
    entry: &mut Entry,
) -> Result<(), String> {
    let mut units = BTreeMap::new();
    let mut conditions = BTreeSet::new();
    for (index, grounds) in grounds::of(library, &entry.seeds) {
        units.insert(
            index,
            format::Unit {
                grounds,
                ..format::Unit::default()
            },
        );
        for file in &library.snapshot(index).files {
            let names = CONDITIONS.split_ascii_whitespace();
            conditions.extend(names.filter(|name| file.source.vocabulary.contains(*name)));
        }
    }

    for (number, part) in context.parts.iter().enumerate() {
        let (patch, measures) = (
            contents.patches.get(&number),
            contents.measures.get(&number),
        );
        if patch.is_none() && measures.is_none() {
            continue;
        }
        let snapshot = library.snapshot(part.unit);
        let unit = units.get_mut(&part.unit).ok_or(format!(
            "the transforms are not found in {}",
            snapshot.name()
        ))?;
        unit.measures = measures.into_iter().flatten().cloned().collect();
        if let Some(patch) = patch {
            unit.patch = Some(portable_patch(
                patch,
                &context.sources.units[number].inclusions,
                snapshot,
                roots,
            )?);
        }
    }

    // The order of a project's objects may be the machine's.
    entry.units = units.into_values().collect();
    entry.units.sort_by(|a, b| {
        (&a.grounds.file, &a.grounds.declarations).cmp(&(&b.grounds.file, &b.grounds.declarations))
    });
    entry.conditions = conditions.into_iter().map(String::from).collect();
    Ok(())
}

/// A unit's patch, with its places given in the files that the user's compiler reads.
pub(super) fn portable_patch(
    patch: &Patch,
    inclusions: &[Inclusion],
    snapshot: &Snapshot,
    roots: &Roots,
) -> Result<format::Patch, String> {
    let real_paths: Vec<Option<PathBuf>> = snapshot
        .files
        .iter()
        .map(|it| real_path(&it.path))
        .collect();
    let mut stored = format::Patch {
        before: patch.before.clone(),
        after: patch.after.clone(),
        ..format::Patch::default()
    };

    // Only the files that are copied have places, so only those must be the very same in another build.
    let mut copied = patch.headers_to_copy(inclusions);
    copied.push(&snapshot.files[0].path);
    let copied: BTreeSet<usize> = copied
        .iter()
        .filter_map(|it| index_of(it, &real_paths))
        .collect();
    let mut number_of = |index: usize| {
        let file = &snapshot.files[index];
        let known = (
            file.name.clone(),
            copied.contains(&index).then(|| roots.digest(file)),
        );
        stored
            .files
            .iter()
            .position(|it| *it == known)
            .unwrap_or_else(|| {
                stored.files.push(known);
                stored.files.len() - 1
            })
    };
    let place =
        |index: usize, offset: usize| key::place(&snapshot.files[index].source.bytes, offset);

    // Inclusions that only clang follows are of no use.
    for inclusion in inclusions {
        let Some(to) = index_of(&inclusion.included, &real_paths) else {
            continue;
        };
        match index_of(&inclusion.from, &real_paths) {
            Some(from) if copied.contains(&from) => {
                let [start, end] =
                    [inclusion.directive.start, inclusion.directive.end].map(|at| place(from, at));
                stored
                    .inclusions
                    .push((Some(number_of(from)), number_of(to), start, end));
            }
            // The command line includes this file.
            None if inclusion.from.is_empty() => {
                stored
                    .inclusions
                    .push((None, number_of(to), [0, 0], [0, 0]))
            }
            _ => {}
        }
    }

    for insertion in &patch.insertions {
        let Some(file) = index_of(&insertion.file, &real_paths) else {
            return Err(format!(
                "a guard lies in a file that {} does not read",
                snapshot.name()
            ));
        };
        stored.insertions.push((
            number_of(file),
            place(file, insertion.at),
            insertion.text.clone(),
        ));
    }
    Ok(stored)
}

fn real_path(file: impl AsRef<Path>) -> Option<PathBuf> {
    file.as_ref().canonicalize().ok()
}

fn index_of(file: &str, real_paths: &[Option<PathBuf>]) -> Option<usize> {
    let wanted = real_path(file);
    real_paths.iter().position(|it| *it == wanted)
}
