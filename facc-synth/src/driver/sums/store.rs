//! Keeps what has become of a unit's loops: a description in JSON, followed by the contents of the files that it lists.

use super::UnitSums;
use crate::cache::Cache;
use facc_core::patch::{Inclusion, Insertion, Patch};
use facc_core::report::FunctionReport;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

type StoredInsertion = (String, usize, String);

#[derive(Serialize, Deserialize)]
struct Description {
    entries: Vec<FunctionReport>,
    before: String,
    insertions: Vec<StoredInsertion>,
    inclusions: Vec<(String, String, usize, usize)>,
    timed: Vec<(String, [StoredInsertion; 2])>,
    hooked: Option<PathBuf>,
    adapters: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

fn name(unit: usize) -> String {
    format!("sums {unit}")
}

fn stored(insertion: &Insertion) -> StoredInsertion {
    (insertion.file.clone(), insertion.at, insertion.text.clone())
}

fn loaded((file, at, text): StoredInsertion) -> Insertion {
    Insertion { file, at, text }
}

pub(super) fn put(cache: &Cache, unit: usize, key: &str, sums: &UnitSums) {
    let inclusions = sums.inclusions.iter().map(|it| {
        (
            it.from.clone(),
            it.included.clone(),
            it.directive.start,
            it.directive.end,
        )
    });
    let description = Description {
        entries: sums.entries.clone(),
        before: sums.patch.before.clone(),
        insertions: sums.patch.insertions.iter().map(stored).collect(),
        inclusions: inclusions.collect(),
        timed: sums
            .timed
            .iter()
            .map(|(name, ends)| (name.clone(), ends.each_ref().map(stored)))
            .collect(),
        hooked: sums.hooked.clone(),
        adapters: sums.adapters.clone(),
        files: sums.files.keys().cloned().collect(),
    };
    if let Ok(json) = serde_json::to_vec(&description) {
        let parts: Vec<&Vec<u8>> = [&json].into_iter().chain(sums.files.values()).collect();
        cache.put(&name(unit), key, &parts);
    }
}

pub(super) fn get(cache: &Cache, unit: usize, key: &str) -> Option<UnitSums> {
    let mut parts = cache.get(&name(unit), key)?.into_iter();
    let description: Description = serde_json::from_slice(&parts.next()?).ok()?;
    let inclusions = description
        .inclusions
        .into_iter()
        .map(|(from, included, start, end)| Inclusion {
            from,
            included,
            directive: start..end,
        });
    Some(UnitSums {
        entries: description.entries,
        patch: Patch {
            before: description.before,
            insertions: description.insertions.into_iter().map(loaded).collect(),
            after: String::new(),
        },
        inclusions: inclusions.collect(),
        timed: description
            .timed
            .into_iter()
            .map(|(name, ends)| (name, ends.map(loaded)))
            .collect(),
        hooked: description.hooked,
        adapters: description.adapters,
        files: description.files.into_iter().zip(parts).collect(),
    })
}
