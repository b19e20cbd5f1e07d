//! Checks that the library's sources are those that an entry was verified with.

use facc_core::frozen::format::{self, Entry, Place};
use facc_core::frozen::key::{self, Roots};
use facc_core::frozen::snapshot::{self, Digests, Snapshot};
use facc_core::parallel;
use facc_core::patch::{Inclusion, Insertion, Patch};
use facc_core::request::Request;
use std::cell::OnceCell;
use std::collections::BTreeSet;

/// A stored patch, with the paths and offsets that it has on this machine.
pub(super) struct UnitPatch {
    /// The index of the library's unit.
    pub unit: usize,
    pub inclusions: Vec<Inclusion>,
    pub patch: Patch,
}

/// The library's sources as they are now.
pub(super) struct Sources<'r> {
    request: &'r Request,
    pub roots: Roots,
    /// Preprocessing takes time, so it waits until the first entry gets that far.
    snapshots: OnceCell<Result<Vec<Snapshot>, String>>,
}

/// A unit of the library that no unit of the entry has been matched with yet.
struct Unmatched {
    index: usize,
    name: String,
    flags: Vec<String>,
}

impl<'r> Sources<'r> {
    pub fn new(request: &'r Request) -> Sources<'r> {
        Sources {
            request,
            roots: Roots::of(&request.environment),
            snapshots: OnceCell::new(),
        }
    }

    /// Fails unless the library is the one that was frozen. Gives the patches for its units.
    pub fn fit(&self, entry: &Entry) -> Result<Vec<UnitPatch>, String> {
        if entry.is_whole && !key::is_whole(self.request) {
            return Err("the library now has a part that FACC cannot read".into());
        }
        let matches = self.match_units(entry)?;
        let all = self.snapshots()?;
        check_files(entry, all)?;

        let mut patches = Vec::new();
        for (frozen, unit) in entry.units.iter().zip(matches) {
            check_unit(frozen, &all[unit])?;
            if let Some(patch) = &frozen.patch {
                let Some(patch) = localise(unit, patch, &all[unit]) else {
                    return Err(format!("its patch does not fit {}", frozen.file));
                };
                patches.push(patch);
            }
        }
        Ok(patches)
    }

    fn snapshots(&self) -> Result<&[Snapshot], String> {
        let snapshots = self
            .snapshots
            .get_or_init(|| preprocess_all(self.request, &self.roots));
        snapshots.as_deref().map_err(String::clone)
    }

    /// For each unit of the entry, the index of the library's unit with that file and those flags. No unit may be left over.
    fn match_units(&self, entry: &Entry) -> Result<Vec<usize>, String> {
        let mut unmatched = Vec::new();
        for (index, unit) in self.request.units().iter().enumerate() {
            unmatched.push(Unmatched {
                index,
                name: self
                    .roots
                    .name(&unit.file.canonicalize().unwrap_or_default()),
                flags: key::flags(unit, &self.roots),
            });
        }

        let mut matches = Vec::new();
        for frozen in &entry.units {
            let index = self.best_match(frozen, &unmatched)?;
            unmatched.retain(|unit| unit.index != index);
            matches.push(index);
        }

        match unmatched.first() {
            Some(unit) => Err(format!("{} has been added to the library", unit.name)),
            None => Ok(matches),
        }
    }

    fn best_match(&self, frozen: &format::Unit, unmatched: &[Unmatched]) -> Result<usize, String> {
        let file = &frozen.file;
        let mut candidates: Vec<&Unmatched> =
            unmatched.iter().filter(|unit| unit.name == *file).collect();
        if candidates.is_empty() {
            return Err(format!("{file} is no longer a part of the library"));
        }
        candidates.retain(|unit| key::flags_fit(&frozen.flags, &unit.flags));

        // Files outside the package may have one name. Then their contents decide, and after those the exact flags.
        if candidates.len() > 1 {
            let all = self.snapshots()?;
            candidates.sort_by_key(|unit| {
                (
                    all[unit.index].reads() != frozen.reads,
                    unit.flags != frozen.flags,
                )
            });
        }
        match candidates.first() {
            Some(unit) => Ok(unit.index),
            None => Err(format!(
                "it is for {file} with the flags {:?}",
                frozen.flags
            )),
        }
    }
}

fn preprocess_all(request: &Request, roots: &Roots) -> Result<Vec<Snapshot>, String> {
    let digests = Digests::default();
    let units = request.units().iter().collect();
    let results = parallel::map(request.environment.jobs, units, |unit| {
        Snapshot::of(unit, roots, &digests)
    });
    results.into_iter().collect()
}

/// Fails if a unit reads a file whose contents the entry does not know.
fn check_files(entry: &Entry, all: &[Snapshot]) -> Result<(), String> {
    let known: BTreeSet<&String> = entry.sources.iter().map(|(_, digest)| digest).collect();
    for unit in all {
        for file in &unit.files {
            if known.contains(&file.digest) {
                continue;
            }
            let is_listed = entry.sources.iter().any(|(name, _)| *name == file.name);
            let change = if is_listed { "has changed" } else { "is new" };
            return Err(format!("{} {change}", file.name));
        }
    }
    Ok(())
}

/// Fails unless the unit means to this compiler what it meant when it was frozen.
fn check_unit(frozen: &format::Unit, snapshot: &Snapshot) -> Result<(), String> {
    let file = &frozen.file;
    if snapshot.reads() != frozen.reads {
        return Err(format!("{file} includes other files than it did"));
    }
    if snapshot.meaning != frozen.meaning {
        return Err(format!(
            "this compiler and target take other branches of `#if` in {file}, or have other macros"
        ));
    }
    if let Some(name) = snapshot::differing_macro(&frozen.macros, &snapshot.macros) {
        return Err(format!(
            "this compiler and target give `{name}` another value in {file}"
        ));
    }
    Ok(())
}

fn path_of(snapshot: &Snapshot, file: usize) -> Option<String> {
    Some(snapshot.files.get(file)?.path.clone())
}

fn offset_of(snapshot: &Snapshot, file: usize, place: Place) -> Option<usize> {
    Some(key::offset(&snapshot.files.get(file)?.source.bytes, place))
}

/// Turns a stored patch's file numbers and places into paths and offsets. `None` if it names a file that the unit lacks.
fn localise(unit: usize, stored: &format::Patch, snapshot: &Snapshot) -> Option<UnitPatch> {
    let mut inclusions = Vec::new();
    for &(from, included, start, end) in &stored.inclusions {
        let mut inclusion = Inclusion {
            from: String::new(),
            included: path_of(snapshot, included)?,
            directive: 0..0,
        };
        if let Some(from) = from {
            inclusion.from = path_of(snapshot, from)?;
            inclusion.directive =
                offset_of(snapshot, from, start)?..offset_of(snapshot, from, end)?;
        }
        inclusions.push(inclusion);
    }

    let mut insertions = Vec::new();
    for (file, place, text) in &stored.insertions {
        insertions.push(Insertion {
            file: path_of(snapshot, *file)?,
            at: offset_of(snapshot, *file, *place)?,
            text: text.clone(),
        });
    }

    let patch = Patch {
        before: stored.before.clone(),
        insertions,
        after: stored.after.clone(),
    };
    Some(UnitPatch {
        unit,
        inclusions,
        patch,
    })
}
