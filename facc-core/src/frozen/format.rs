//! Reads and writes `frozen.json`.
//!
//! The file is `{"version": …, "digest": …, "entry": {…}}`, where the digest is that of the entry and shows an edit.

pub use super::stored::Kernel;

use super::RULES_REVISION;
use crate::json::{by_fields, by_names};
use crate::report::FunctionReport;
use crate::routes::Route;
use crate::{digest, text};
use serde_core::Deserialize;
use serde_json::{Value, json};
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

pub const FILE: &str = "frozen.json";
const VERSION: u64 = 3;

/// A place in a source, as a line and a column, so that line endings do not matter.
pub type Place = [usize; 2];

/// An `#include`: the file that has it, or none for the flag `-include`; the included file; and its start and end.
pub type Inclusion = (Option<usize>, usize, Place, Place);

/// The frozen adapters of one library, for one set of settings.
#[derive(Default)]
pub struct Entry {
    /// See `Request::settings`.
    pub settings: String,
    /// The triple that the adapters were verified for.
    pub target: String,
    /// Each set of flags that a unit had then. They decide nothing, and tell which older entry this one succeeds.
    pub flags: BTreeSet<Vec<String>>,
    /// That target's byte order.
    pub endian: String,
    /// Why they serve no other, if that is so.
    pub confined: Option<String>,
    /// The macros that tell targets or compilers apart, and that the units with grounds test.
    pub conditions: Vec<String>,
    /// What the adapters' symbols start with.
    pub symbols: String,
    /// Whether FACC could read all of the library.
    pub whole: bool,
    pub seeds: Seeds,
    /// The units with code that the adapters rest on.
    pub units: Vec<Unit>,
    /// The digest of each adapter and header beside this file.
    pub files: BTreeMap<String, String>,
    /// The transforms for which the library gets kernels of its own.
    pub kernels: Vec<Kernel>,
    pub functions: Vec<FunctionReport>,
    pub routes: Vec<Route>,
    /// The loops that sum, for each unit that has any. Nothing above is about them, so a release that knows no loops can use the rest.
    pub loops: Vec<Loops>,
}

/// The replaced loops of one unit.
#[derive(Default)]
pub struct Loops {
    pub basis: Basis,
    /// Their hooks.
    pub patch: Patch,
    /// The digest of each of their adapters and headers.
    pub files: BTreeMap<String, String>,
    pub functions: Vec<FunctionReport>,
}

/// What the loops of one unit rest on.
#[derive(Default)]
pub struct Basis {
    /// Those of all the unit's code, without `declarations`.
    pub grounds: Grounds,
    /// One digest for all those declarations.
    pub code: String,
    /// What must be the same of the compiler, its flags and its standard library.
    pub compiler: Vec<String>,
}

/// Where `reach` starts.
#[derive(Default, PartialEq)]
pub struct Seeds {
    /// The names of the transforms, of their constructors and of the globals that guards read, each after its unit's file.
    /// An empty name stands for all of the unit.
    pub names: Vec<(String, String)>,
    /// The structs whose other users the verdicts depend on.
    pub records: Vec<String>,
}

/// A translation unit of the library.
#[derive(Default)]
pub struct Unit {
    pub grounds: Grounds,
    pub measures: Vec<Measure>,
    pub patch: Option<Patch>,
}

/// The code of one unit that the adapters rest on. `flags`, `macros` and `assertions` are as in `Snapshot`.
#[derive(Default)]
pub struct Grounds {
    pub file: String,
    pub flags: Vec<String>,
    /// For each declaration, a digest of its tokens and then the names that it declares.
    pub declarations: Vec<String>,
    pub macros: BTreeMap<String, String>,
    pub assertions: String,
}

/// A number that only the target's compiler knows, such as the offset of a member.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Measure {
    /// A constant expression, for the end of the unit.
    pub expression: String,
    pub usage: Usage,
    /// The macro by which the adapters know it, if they do.
    pub name: String,
    /// Its value where the adapters were verified.
    pub verified: u64,
}

/// What becomes of a measure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// The entry is stale unless it has the verified value.
    #[default]
    Same,
    /// Its macro has its value. It may also be the size of integers that are marked with the macro's name.
    Number,
}

/// What is added to a unit. A file is given by its index in `files`.
#[derive(Default)]
pub struct Patch {
    /// The name of each file that the patch knows of, and its digest if it has places in it.
    pub files: Vec<(String, Option<String>)>,
    pub inclusions: Vec<Inclusion>,
    /// The text before the unit's first line.
    pub before: String,
    /// A file, a place in it, and the text to put there.
    pub insertions: Vec<(usize, Place, String)>,
    /// The text after the unit's last line.
    pub after: String,
}

by_fields!(Entry {
    settings,
    target,
    flags,
    endian,
    confined,
    conditions,
    symbols,
    whole,
    seeds,
    units,
    files,
    kernels,
    functions,
    routes,
    loops if Vec::is_empty
});
by_fields!(Loops {
    basis,
    patch,
    files,
    functions
});
by_fields!(Basis {
    grounds,
    code,
    compiler
});
by_fields!(Seeds { names, records });
by_fields!(Unit {
    grounds,
    measures,
    patch
});
by_fields!(Grounds {
    file,
    flags,
    declarations,
    macros,
    assertions
});
by_fields!(Measure { expression, usage, name if String::is_empty, verified });
by_fields!(Patch {
    files,
    inclusions,
    before,
    insertions,
    after
});
by_names!(Usage { Same = "same", Number = "number" });

/// Why an entry cannot be used by this release at all.
#[derive(Debug, PartialEq)]
pub enum Unusable {
    Damaged(String),
    /// It was verified by rules that have since been found unsound.
    Withdrawn,
    Newer,
}

fn edited() -> Unusable {
    Unusable::Damaged(format!("{FILE} was edited"))
}

/// The digest of an entry, whatever its spacing and the order of its keys.
fn checksum(entry: &Value) -> String {
    let mut entry = entry.clone();
    entry.sort_all_objects();
    digest::of(entry.to_string())
}

impl Entry {
    /// Changes the start of the adapters' symbols in the patches and the routes.
    pub fn rename(&mut self, old: &str, new: &str) {
        let mut texts: Vec<&mut String> = Vec::new();
        for route in &mut self.routes {
            texts.extend(&mut route.symbol);
        }
        let guards = self.units.iter_mut().flat_map(|unit| &mut unit.patch);
        let hooks = self.loops.iter_mut().map(|loops| &mut loops.patch);
        for patch in guards.chain(hooks) {
            texts.extend([&mut patch.before, &mut patch.after]);
            for (_, _, text) in &mut patch.insertions {
                texts.push(text);
            }
        }

        for text in texts {
            *text = text.replace(old, new);
        }
    }

    /// The contents of the file.
    pub fn text(&self) -> String {
        let mut entry = json!(self);
        entry["rules"] = json!(RULES_REVISION);

        // Another crate of the user's build may have turned on serde_json's `preserve_order`.
        let mut file = json!({"version": VERSION, "digest": checksum(&entry), "entry": entry});
        file.sort_all_objects();
        format!("{file:#}\n")
    }

    /// Reads the contents of the file. The entry's fields are looked at last, since other versions have other ones.
    pub fn parse(text: &[u8]) -> Result<Entry, Unusable> {
        let file: Value = serde_json::from_slice(text::without_byte_order_mark(text))
            .map_err(|error| Unusable::Damaged(error.to_string()))?;
        let entry = &file["entry"];

        let version = match file["version"].as_u64() {
            None | Some(0) => return Err(edited()),
            Some(version) if version > VERSION => return Err(Unusable::Newer),
            Some(version) => version,
        };
        if file["digest"] != checksum(entry) {
            return Err(edited());
        }

        // Version 1 does not name its rules, which were the first.
        let rules = match version {
            1 => 1,
            _ => entry["rules"].as_u64().ok_or_else(edited)?,
        };
        match rules.cmp(&RULES_REVISION) {
            Ordering::Less => Err(Unusable::Withdrawn),
            Ordering::Equal => Entry::deserialize(entry).map_err(|_| edited()),
            Ordering::Greater => Err(Unusable::Newer),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use facc_kernels::Precision;
    use facc_kernels::special::{Call, Layout};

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
        Entry {
            symbols: "facc_a".into(),
            units,
            kernels: vec![Kernel::new(&Call {
                points: 64,
                precision: Precision::ALL[0],
                layouts: [Layout::Pairs, Layout::Reversed],
                inverse: true,
                scaled: false,
            })],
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
            again(&text.replace("\"version\": 3", "\"version\": 4")),
            Err(Unusable::Newer)
        );
    }

    #[test]
    fn the_stored_form_is_that_of_version_3() {
        let file: Value = serde_json::from_str(&example()).unwrap();
        let entry = &file["entry"];

        assert_eq!(entry["whole"], false);
        assert_eq!(
            entry["kernels"],
            json!([{"points": 64, "precision": "f32", "layouts": ["pairs", "reversed"], "inverse": true, "scaled": false}])
        );
        assert_eq!(
            entry["units"][0]["patch"]["inclusions"],
            json!([[0, 1, [1, 0], [1, 9]], [null, 2, [1, 0], [1, 0]]])
        );
        assert_eq!(
            entry["units"][0]["patch"]["insertions"],
            json!([[1, [3, 1], " return;"]])
        );
        assert_eq!(entry["units"][1].get("patch"), Some(&Value::Null));
    }

    #[test]
    fn only_this_revision_of_the_rules_is_trusted() {
        for (rules, wanted) in [
            (RULES_REVISION - 1, Unusable::Withdrawn),
            (RULES_REVISION + 1, Unusable::Newer),
        ] {
            let mut whole: Value = serde_json::from_str(&example()).unwrap();
            whole["entry"]["rules"] = rules.into();
            whole["digest"] = checksum(&whole["entry"]).into();
            assert_eq!(again(&whole.to_string()), Err(wanted));
        }
    }
}
