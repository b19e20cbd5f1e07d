//! Tells which common targets an entry covers, from what it requires of their types.

use facc_core::frozen::format::{Entry, Measure, Usage};
use facc_core::frozen::measure;
use serde::Serialize;
use std::collections::BTreeMap;

/// A target, and the bytes of its pointers, `long`s and `long double`s.
const TARGETS: [(&str, [u64; 3]); 12] = [
    ("x86_64-unknown-linux-gnu", [8, 8, 16]),
    ("x86_64-unknown-linux-musl", [8, 8, 16]),
    ("aarch64-unknown-linux-gnu", [8, 8, 16]),
    ("i686-unknown-linux-gnu", [4, 4, 12]),
    ("armv7-unknown-linux-gnueabihf", [4, 4, 8]),
    ("x86_64-pc-windows-gnu", [8, 4, 16]),
    ("x86_64-pc-windows-msvc", [8, 4, 8]),
    ("x86_64-apple-darwin", [8, 8, 16]),
    ("aarch64-apple-darwin", [8, 8, 8]),
    ("aarch64-apple-ios", [8, 8, 8]),
    ("aarch64-linux-android", [8, 8, 16]),
    ("wasm32-wasip1", [4, 4, 16]),
];

#[derive(Default, Serialize)]
pub struct Coverage {
    covered: Vec<String>,
    /// For each of the other targets, why it is not covered.
    not_covered: BTreeMap<String, String>,
    /// The macros that the sources test. A target is covered only if they leave the adapters' grounds as they are.
    conditions: Vec<String>,
}

/// The value that a measure has on a target with its usual compiler, if that is known without the compiler.
fn value_on(target: &str, [pointer, long, long_double]: [u64; 3], expression: &str) -> Option<u64> {
    let is = |part: &str| target.contains(part);
    Some(match expression {
        measure::POINTER => pointer,
        measure::LONG => long,
        measure::LONG_DOUBLE => long_double,
        measure::LONG_DOUBLE_DIGITS if long_double == 8 => 53,
        measure::LONG_DOUBLE_DIGITS if is("86") => 64,
        measure::LONG_DOUBLE_DIGITS => 113,
        measure::SIGNED_CHAR => (!(is("linux") && target.starts_with('a'))).into(),
        measure::BIT_FIELDS if is("windows") => 8,
        measure::BIT_FIELDS => 4,
        measure::MICROSOFT => is("msvc").into(),
        measure::APPLE => is("apple").into(),
        measure::LIBRARY if is("msvc") => 3,
        measure::LIBRARY if is("apple") || is("android") || is("wasm") => 2,
        measure::LIBRARY => 1,
        _ => return None,
    })
}

fn obstacle(entry: &Entry, target: &str, sizes: [u64; 3]) -> Option<String> {
    if let Some(why) = &entry.confined {
        return Some(why.clone());
    }
    if entry.target.contains("-none") {
        return Some("it is for a board".into());
    }
    let differs = |it: &&Measure| {
        it.usage == Usage::Same
            && value_on(target, sizes, &it.expression).is_some_and(|value| value != it.verified)
    };
    let mut measures = entry.units.iter().flat_map(|unit| &unit.measures);
    measures
        .find(differs)
        .map(|it| format!("it is for targets where {}", it.condition()))
}

impl Coverage {
    pub fn of(entry: &Entry) -> Coverage {
        let mut coverage = Coverage {
            covered: vec![entry.target.clone()],
            conditions: entry.conditions.clone(),
            ..Coverage::default()
        };
        for (target, sizes) in TARGETS
            .into_iter()
            .filter(|(target, _)| *target != entry.target)
        {
            match obstacle(entry, target, sizes) {
                Some(why) => drop(coverage.not_covered.insert(target.into(), why)),
                None => coverage.covered.push(target.into()),
            }
        }
        coverage
    }

    /// Lines to go under the entry's own.
    pub fn text(&self) -> String {
        let mut text = format!("  covers {}\n", self.covered.join(", "));
        if self.covered.len() > 1 && !self.conditions.is_empty() {
            text += &format!(
                "    unless an `#if` on {} changes code that the adapters rest on; a build for the target then says so\n",
                self.conditions.join(", ")
            );
        }

        let mut by_cause: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (target, why) in &self.not_covered {
            by_cause.entry(why).or_default().push(target);
        }
        for (why, targets) in by_cause {
            text += &format!("  does not cover {}: {why}\n", targets.join(", "));
        }
        if !self.not_covered.is_empty() {
            text += "  help: `cargo facc freeze --target TRIPLE` adds an entry for one of those\n";
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use facc_core::frozen::format::Unit;

    #[test]
    fn a_target_is_covered_unless_a_measure_that_must_be_the_same_is_not() {
        let measure = |expression: &str, usage, verified| Measure {
            expression: expression.into(),
            usage,
            verified,
            ..Measure::default()
        };
        let measures = vec![
            measure(measure::POINTER, Usage::Number, 8),
            measure(measure::SIGNED_CHAR, Usage::Same, 1),
        ];
        let entry = Entry {
            target: TARGETS[0].0.into(),
            units: vec![Unit {
                measures,
                ..Unit::default()
            }],
            ..Entry::default()
        };

        let text = Coverage::of(&entry).text();
        let (covered, others) = text.split_once("does not cover ").unwrap();
        assert!(
            covered.contains("wasm32-wasip1") && covered.contains("aarch64-apple-ios"),
            "{text}"
        );
        assert!(others.starts_with(
            "aarch64-linux-android, aarch64-unknown-linux-gnu, armv7-unknown-linux-gnueabihf: it is for targets where a `char` is signed\n"
        ), "{text}");
    }
}
