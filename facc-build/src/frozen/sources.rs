//! Checks that the library means to this build's compiler what it meant when an entry was verified.

use facc_core::frozen::format::{self, Entry, Grounds, Place, Usage};
use facc_core::frozen::key::{self, Roots};
use facc_core::frozen::reach::Library;
use facc_core::frozen::snapshot::{File, Snapshot};
use facc_core::frozen::{grounds, measure};
use facc_core::parallel;
use facc_core::patch::{Inclusion, Insertion, Patch};
use facc_core::request::Request;
use std::cell::OnceCell;
use std::collections::BTreeMap;

/// A stored patch, with the paths and offsets that it has on this machine.
#[derive(Clone)]
pub(super) struct UnitPatch {
    /// The index of the library's unit.
    pub unit: usize,
    pub inclusions: Vec<Inclusion>,
    pub patch: Patch,
}

/// How an entry applies to this build.
#[derive(Default)]
pub(super) struct Fit {
    pub patches: Vec<UnitPatch>,
    /// The value of each measure that the adapters use, by the name of its macro.
    pub values: BTreeMap<String, u64>,
    /// The directives that define those macros.
    pub definitions: String,
}

/// The library's sources as they are now.
pub(super) struct Sources<'r> {
    request: &'r Request,
    pub roots: Roots,
    /// Preprocessing takes time, so it waits until the first entry gets that far.
    snapshots: OnceCell<Result<Vec<Snapshot>, String>>,
}

impl<'r> Sources<'r> {
    pub fn new(request: &'r Request) -> Sources<'r> {
        Sources {
            request,
            roots: Roots::of(&request.environment),
            snapshots: OnceCell::new(),
        }
    }

    pub fn snapshots(&self) -> Result<&[Snapshot], String> {
        let snapshots = self
            .snapshots
            .get_or_init(|| Snapshot::of_all(self.request, &self.roots));
        snapshots.as_deref().map_err(String::clone)
    }

    /// The error is a sentence that goes on from the variant's name.
    pub fn fit(&self, entry: &Entry) -> Result<Fit, String> {
        let stale = |why| format!("is stale: {why}");
        let snapshots = self.snapshots().map_err(stale)?;
        let units = self.match_units(entry, snapshots).map_err(stale)?;
        let values = self.measure(entry, &units)?;

        let mut fit = Fit {
            definitions: "#define FACC_MEASURED\n".into(),
            ..Fit::default()
        };
        for (frozen, values) in entry.units.iter().zip(&values) {
            for (measure, &value) in frozen.measures.iter().zip(values) {
                if fit.values.insert(measure.name.clone(), value).is_none() {
                    fit.definitions += &measure.definition(value);
                }
            }
        }
        fit.values.remove("");

        for ((frozen, unit), values) in entry.units.iter().zip(units).zip(&values) {
            let Some(stored) = &frozen.patch else {
                continue;
            };
            let snapshot = &snapshots[unit];
            let mut patch = localise(unit, stored, snapshot, &self.roots).map_err(stale)?;
            let Patch {
                before,
                insertions,
                after,
            } = &mut patch.patch;
            for text in insertions
                .iter_mut()
                .map(|it| &mut it.text)
                .chain([before, after])
            {
                *text = measure::resize_integers(text, &fit.values);
            }
            patch.patch.after += &measure::assertions(snapshot.language, &frozen.measures, values);
            fit.patches.push(patch);
        }
        Ok(fit)
    }

    /// For each unit of the entry, the index of the library's unit with the same grounds. No other may have any.
    fn match_units(&self, entry: &Entry, snapshots: &[Snapshot]) -> Result<Vec<usize>, String> {
        if entry.whole && !key::is_whole(self.request) {
            return Err("the library now has a part that FACC cannot read".into());
        }
        let codes = Library::split(snapshots);
        let mut unmatched = grounds::of(&Library::new(snapshots, &codes), &entry.seeds);

        let mut matches = Vec::new();
        for frozen in &entry.units {
            let index = find_unit(&frozen.grounds, &unmatched)?;
            unmatched.remove(&index);
            matches.push(index);
        }

        match unmatched.values().next() {
            Some(Grounds { file, .. }) => Err(format!(
                "{file} now has code that the transforms use, or that can reach their state"
            )),
            None => Ok(matches),
        }
    }

    /// The values of each unit's measures. Fails if one that must be the same is not.
    fn measure(&self, entry: &Entry, units: &[usize]) -> Result<Vec<Vec<u64>>, String> {
        let request = self.request;
        let tasks = entry.units.iter().zip(units).collect();
        let results = parallel::map(request.environment.jobs, tasks, |(frozen, &unit)| {
            let stem = request.work().join(format!("measure{unit}"));
            let values = measure::take(&request.units()[unit], &frozen.measures, &stem).map_err(
                |message| format!("has types that this compiler cannot measure: {message}"),
            )?;

            for (measure, value) in frozen.measures.iter().zip(&values) {
                if measure.usage == Usage::Same && measure.verified != *value {
                    return Err(format!(
                        "is for another target, where {}",
                        measure.condition()
                    ));
                }
            }
            Ok(values)
        });
        results.into_iter().collect()
    }
}

/// Several units may have one name: a file may be compiled twice, and only its own name is known of one outside the package.
fn find_unit(frozen: &Grounds, candidates: &BTreeMap<usize, Grounds>) -> Result<usize, String> {
    let mut fault = format!(
        "{} no longer has the code that the transforms use",
        frozen.file
    );
    for (index, now) in candidates.iter().filter(|(_, now)| now.file == frozen.file) {
        match grounds::compare(frozen, now) {
            Ok(()) => return Ok(*index),
            Err(difference) => fault = difference,
        }
    }
    Err(fault)
}

/// The files of a patch, as this build reads them. It need not read one that is only included.
fn find_files<'s>(
    stored: &format::Patch,
    snapshot: &'s Snapshot,
    roots: &Roots,
) -> Result<Vec<Option<&'s File>>, String> {
    let mut found = Vec::new();
    for (name, digest) in &stored.files {
        let mut namesakes = snapshot.files.iter().filter(|file| file.name == *name);
        found.push(match digest {
            Some(digest) => {
                let same = namesakes.find(|file| roots.digest(file) == *digest);
                Some(same.ok_or(format!("{name} has changed"))?)
            }
            None => namesakes.next(),
        });
    }
    Ok(found)
}

/// Turns a stored patch's file numbers and places into paths and offsets.
pub(super) fn localise(
    unit: usize,
    stored: &format::Patch,
    snapshot: &Snapshot,
    roots: &Roots,
) -> Result<UnitPatch, String> {
    let files = find_files(stored, snapshot, roots)?;
    let file = |index: usize| files.get(index).copied().flatten();
    let offset = |file: &File, place: Place| key::offset(&file.source.bytes, place);

    let mut inclusions = Vec::new();
    for &(from, included, start, end) in &stored.inclusions {
        let Some(included) = file(included) else {
            continue;
        };
        let from = from.and_then(file);
        inclusions.push(Inclusion {
            from: from.map(|from| from.path.clone()).unwrap_or_default(),
            included: included.path.clone(),
            directive: from.map_or(0..0, |from| offset(from, start)..offset(from, end)),
        });
    }

    let mut insertions = Vec::new();
    for (index, place, text) in &stored.insertions {
        let file = file(*index).ok_or(format!("its patch does not fit {}", snapshot.name()))?;
        insertions.push(Insertion {
            file: file.path.clone(),
            at: offset(file, *place),
            text: text.clone(),
        });
    }

    let patch = Patch {
        before: stored.before.clone(),
        insertions,
        after: stored.after.clone(),
    };
    Ok(UnitPatch {
        unit,
        inclusions,
        patch,
    })
}
