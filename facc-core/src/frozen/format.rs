//! `frozen.json`. A place in a source is a line and a column, so that line endings do not matter.

use super::RULES_REVISION;
use crate::preprocess::BYTE_ORDER_MARK;
use crate::report::FunctionReport;
use crate::routes::Route;
use crate::{digest, json};
use facc_kernels::Precision;
use facc_kernels::special::{Call, Layout};
use serde_json::{Value, json};
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

pub const FILE: &str = "frozen.json";
const VERSION: usize = 2;
const LAYOUTS: [(&str, Layout); 3] = [
    ("pairs", Layout::Pairs),
    ("split", Layout::Split),
    ("reversed", Layout::Reversed),
];

pub type Place = [usize; 2];

/// A translation unit of the library. The fields are as in `Grounds`.
#[derive(Default)]
pub struct Unit {
    pub file: String,
    pub flags: Vec<String>,
    pub reads: String,
    pub meaning: String,
    pub macros: BTreeMap<String, String>,
    pub patch: Option<Patch>,
}

/// What is added to a unit. A file is given by its index in `files`.
#[derive(Default)]
pub struct Patch {
    /// The names of the files that the unit reads, in their order.
    pub files: Vec<String>,
    /// From, or none for `-include`; included; and the start and end of the directive.
    pub inclusions: Vec<(Option<usize>, usize, Place, Place)>,
    pub before: String,
    pub insertions: Vec<(usize, Place, String)>,
    pub after: String,
}

/// Why an entry cannot be used by this release at all.
#[derive(Debug, PartialEq)]
pub enum Unusable {
    Damaged(String),
    /// Rules that have since been found unsound have judged it.
    Withdrawn,
    Newer,
}

#[derive(Default)]
pub struct Entry {
    pub settings: String,
    pub layout: BTreeMap<String, String>,
    /// What the adapters' symbols start with.
    pub symbols: String,
    /// Whether the units were all of the library.
    pub is_whole: bool,
    pub units: Vec<Unit>,
    /// The name and the digest of each file that they read, but for the standard headers.
    pub sources: BTreeSet<(String, String)>,
    /// The digest of each adapter and header beside this file.
    pub files: BTreeMap<String, String>,
    pub kernels: Vec<Call>,
    pub functions: Vec<FunctionReport>,
    pub routes: Vec<Route>,
}

fn place(value: &Value) -> Option<Place> {
    json::list(value, json::number)?.try_into().ok()
}

fn map(value: &Value) -> Option<BTreeMap<String, String>> {
    value
        .as_object()?
        .iter()
        .map(|(key, value)| Some((key.clone(), json::text(value)?)))
        .collect()
}

/// The digest of an entry, whatever its spacing and the order of its keys.
fn sum(entry: &Value) -> String {
    let mut entry = entry.clone();
    entry.sort_all_objects();
    digest::of(entry.to_string())
}

impl Unit {
    fn json(&self) -> Value {
        let Unit {
            file,
            flags,
            reads,
            meaning,
            macros,
            patch,
        } = self;
        json!({"file": file, "flags": flags, "reads": reads, "meaning": meaning, "macros": macros,
            "patch": patch.as_ref().map(Patch::json)})
    }

    fn from_json(value: &Value) -> Option<Unit> {
        Some(Unit {
            file: json::text(&value["file"])?,
            flags: json::list(&value["flags"], json::text)?,
            reads: json::text(&value["reads"])?,
            meaning: json::text(&value["meaning"])?,
            macros: map(&value["macros"])?,
            patch: if value["patch"].is_null() {
                None
            } else {
                Some(Patch::from_json(&value["patch"])?)
            },
        })
    }
}

impl Patch {
    /// Each inclusion is a string, so that it takes one line.
    fn json(&self) -> Value {
        let Patch {
            files,
            inclusions,
            before,
            insertions,
            after,
        } = self;
        let inclusions: Vec<String> = inclusions
            .iter()
            .map(|inclusion| json!(inclusion).to_string())
            .collect();
        json!({"files": files, "inclusions": inclusions, "before": before, "insertions": insertions, "after": after})
    }

    fn from_json(value: &Value) -> Option<Patch> {
        let inclusion = |line: &Value| serde_json::from_str(line.as_str()?).ok();
        let insertion =
            |it: &Value| Some((json::number(&it[0])?, place(&it[1])?, json::text(&it[2])?));
        Some(Patch {
            files: json::list(&value["files"], json::text)?,
            inclusions: json::list(&value["inclusions"], inclusion)?,
            before: json::text(&value["before"])?,
            insertions: json::list(&value["insertions"], insertion)?,
            after: json::text(&value["after"])?,
        })
    }
}

fn call_json(call: &Call) -> Value {
    let layouts = call.layouts.map(|layout| {
        LAYOUTS
            .iter()
            .find(|known| known.1 == layout)
            .map(|known| known.0)
    });
    json!({"points": call.points, "precision": call.precision.name(), "layouts": layouts, "inverse": call.inverse, "scaled": call.scaled})
}

fn call(value: &Value) -> Option<Call> {
    let layout = |name: &Value| Some(LAYOUTS.iter().find(|known| name == known.0)?.1);
    Some(Call {
        points: json::number(&value["points"])?,
        precision: Precision::ALL
            .into_iter()
            .find(|precision| value["precision"] == precision.name())?,
        layouts: json::list(&value["layouts"], layout)?.try_into().ok()?,
        inverse: value["inverse"].as_bool()?,
        scaled: value["scaled"].as_bool()?,
    })
}

impl Entry {
    /// Changes the start of the adapters' symbols in the patches and the routes.
    pub fn rename(&mut self, old: &str, new: &str) {
        let mut texts: Vec<&mut String> = self
            .routes
            .iter_mut()
            .flat_map(|route| &mut route.symbol)
            .collect();
        for patch in self.units.iter_mut().flat_map(|unit| &mut unit.patch) {
            texts.extend(patch.insertions.iter_mut().map(|(.., text)| text));
            texts.extend([&mut patch.before, &mut patch.after]);
        }
        for text in texts {
            *text = text.replace(old, new);
        }
    }

    pub fn text(&self) -> String {
        let Entry {
            settings,
            layout,
            symbols,
            is_whole,
            units,
            sources,
            files,
            kernels,
            functions,
            routes,
        } = self;
        let entry = json!({
            "rules": RULES_REVISION,
            "settings": settings, "layout": layout, "symbols": symbols, "whole": is_whole, "files": files,
            "units": Vec::from_iter(units.iter().map(Unit::json)),
            "sources": Vec::from_iter(sources.iter().map(|(name, digest)| format!("{digest} {name}"))),
            "kernels": Vec::from_iter(kernels.iter().map(call_json)),
            "functions": Vec::from_iter(functions.iter().map(FunctionReport::json)),
            "routes": Vec::from_iter(routes.iter().map(Route::json)),
        });
        let mut whole = json!({"version": VERSION, "digest": sum(&entry), "entry": entry});
        whole.sort_all_objects();
        format!("{whole:#}\n")
    }

    pub fn parse(text: &[u8]) -> Result<Entry, Unusable> {
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let whole: Value =
            serde_json::from_slice(text).map_err(|error| Unusable::Damaged(error.to_string()))?;
        let (entry, edited) = (&whole["entry"], || {
            Unusable::Damaged(format!("{FILE} was edited"))
        });

        let version = json::number(&whole["version"])
            .filter(|version| *version > 0)
            .ok_or_else(edited)?;
        if version > VERSION {
            return Err(Unusable::Newer);
        }
        if whole["digest"] != sum(entry) {
            return Err(edited());
        }

        // Version 1 names no rules, and had the first.
        let rules = if version == 1 {
            1
        } else {
            json::number(&entry["rules"]).ok_or_else(edited)?
        };
        match rules.cmp(&RULES_REVISION) {
            Ordering::Less => Err(Unusable::Withdrawn),
            Ordering::Equal => Entry::from_json(entry).ok_or_else(edited),
            Ordering::Greater => Err(Unusable::Newer),
        }
    }

    fn from_json(entry: &Value) -> Option<Entry> {
        let source = |line: &Value| {
            line.as_str()?
                .split_once(' ')
                .map(|(digest, name)| (name.into(), digest.into()))
        };
        Some(Entry {
            settings: json::text(&entry["settings"])?,
            layout: map(&entry["layout"])?,
            symbols: json::text(&entry["symbols"])?,
            is_whole: entry["whole"].as_bool()?,
            units: json::list(&entry["units"], Unit::from_json)?,
            sources: json::list(&entry["sources"], source)?.into_iter().collect(),
            files: map(&entry["files"])?,
            kernels: json::list(&entry["kernels"], call)?,
            functions: json::list(&entry["functions"], FunctionReport::from_json)?,
            routes: json::list(&entry["routes"], Route::from_json)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn example() -> String {
        let patch = Patch {
            inclusions: vec![(Some(0), 1, [1, 0], [1, 9]), (None, 2, [1, 0], [1, 0])],
            insertions: vec![(1, [3, 1], " return;".into())],
            ..Patch::default()
        };
        let units = vec![
            Unit {
                patch: Some(patch),
                ..Unit::default()
            },
            Unit::default(),
        ];
        let sources = [("my \"a\".h".into(), "0f".into())].into();
        Entry {
            symbols: "facc_a".into(),
            units,
            sources,
            ..Entry::default()
        }
        .text()
    }

    fn again(text: &str) -> Result<String, Unusable> {
        Entry::parse(text.as_bytes()).map(|entry| entry.text())
    }

    #[test]
    fn an_entry_reads_the_same_or_names_its_fault() {
        let text = example();
        assert_eq!(
            again(&format!("\u{FEFF}{}", text.replace('\n', "\r\n"))).as_ref(),
            Ok(&text)
        );
        let (entry, version) = text
            .trim_end_matches(['}', '\n'])
            .trim_start_matches('{')
            .rsplit_once(',')
            .unwrap();
        assert_eq!(again(&format!("{{{version},{entry}}}")).as_ref(), Ok(&text));

        assert!(
            (0..text.len() - 1).all(|end| matches!(again(&text[..end]), Err(Unusable::Damaged(_))))
        );
        assert_eq!(
            again(&text.replace("facc_a", "facc_b")),
            Err(Unusable::Damaged("frozen.json was edited".into()))
        );
        assert_eq!(
            again(&text.replace("\"version\": 2", "\"version\": 3")),
            Err(Unusable::Newer)
        );
    }

    #[test]
    fn only_this_revision_of_the_rules_is_trusted() {
        for (rules, wanted) in [
            (RULES_REVISION - 1, Unusable::Withdrawn),
            (RULES_REVISION + 1, Unusable::Newer),
        ] {
            let mut whole: Value = serde_json::from_str(&example()).unwrap();
            whole["entry"]["rules"] = rules.into();
            whole["digest"] = sum(&whole["entry"]).into();
            assert_eq!(again(&whole.to_string()), Err(wanted));
        }
    }
}
