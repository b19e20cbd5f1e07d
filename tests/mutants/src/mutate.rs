//! Makes one small, random change to a seed's source.

use crate::seeds::Seed;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Random};

/// Pieces of C, each with a slip that could take its place.
const SWAPS: [(&str, &str); 16] = [
    (" + ", " - "),
    (" - ", " + "),
    (" += ", " -= "),
    (" * ", " * -"),
    (" < ", " <= "),
    (" < ", " + 1 < "),
    (" < ", " != "),
    (" > ", " >= "),
    (" == ", " != "),
    (" / ", " % "),
    ("]", " + 1]"),
    ("]", " ^ 1]"),
    ("cos(", "sin("),
    ("M_PI", "3.14159"),
    ("M_PI", "3.1415926f"),
    ("M_PI", "3.14"),
];

/// Conditions under which a mutant spoils its result. Most hold only at sizes that a build is unlikely to try.
const SIZE_TESTS: [&str; 7] = [
    "== 32", "== 200", "== 512", "== 32768", "> 2000", "% 7 == 0", "< 16",
];

pub struct Mutant {
    pub source: String,
    /// Says what was changed.
    pub description: String,
}

/// Replaces the text `old`, which starts at byte `at` of the source.
struct Change<'a> {
    at: usize,
    old: &'a str,
    new: String,
}

/// Makes the mutant with this number. The same number always gives the same mutant.
pub fn mutate(seed: &Seed, number: u64) -> Mutant {
    let mut random = Random::seed_from_u64(number);
    let source = seed.source();
    let Change { at, old, new } = match random.random_range(0..10) {
        0..=4 => swap(&source, &mut random),
        5 | 6 => change_digit(&source, &mut random),
        _ => insert_statement(&source, seed, &mut random),
    };

    let line = source[..at].matches('\n').count() + 1;
    Mutant {
        source: format!("{}{new}{}", &source[..at], &source[at + old.len()..]),
        description: format!("line {line}: {old:?} became {new:?}"),
    }
}

fn pick<T: Copy>(random: &mut Random, options: &[T]) -> T {
    options[random.random_range(0..options.len())]
}

/// Whether this byte is in a line of a function's body.
fn is_in_body(source: &str, at: usize) -> bool {
    let start_of_line = source[..at].rsplit('\n').next().unwrap_or_default();
    start_of_line.starts_with("    ")
}

fn is_alphanumeric(source: &str, at: usize) -> bool {
    source
        .as_bytes()
        .get(at)
        .is_some_and(u8::is_ascii_alphanumeric)
}

fn swap<'a>(source: &str, random: &mut Random) -> Change<'a> {
    let mut places = Vec::new();
    for (old, new) in SWAPS {
        for (at, _) in source.match_indices(old) {
            if is_in_body(source, at) {
                places.push((at, old, new));
            }
        }
    }

    let (at, old, new) = pick(random, &places);
    Change {
        at,
        old,
        new: new.into(),
    }
}

/// Changes a digit that is no part of a longer number or of a name.
fn change_digit<'a>(source: &'a str, random: &mut Random) -> Change<'a> {
    let mut digits = Vec::new();
    for (at, digit) in source.match_indices(|c: char| c.is_ascii_digit()) {
        if is_in_body(source, at)
            && !is_alphanumeric(source, at - 1)
            && !is_alphanumeric(source, at + 1)
        {
            digits.push((at, digit));
        }
    }

    let (at, old) = pick(random, &digits);
    let operation = pick(random, &["+ 1", "- 1", "* 2 + 2"]);
    Change {
        at,
        old,
        new: format!("({old} {operation})"),
    }
}

/// Inserts a clamp, a counter or a branch on the size, at the top of the function.
fn insert_statement<'a>(source: &str, seed: &Seed, random: &mut Random) -> Change<'a> {
    let sample = format!("{}[{}]", seed.samples, random.random_range(1..3));
    let harm = format!("{sample} *= {};", pick(random, &["-1", "0", "1.01"]));
    let statement = match random.random_range(0..4) {
        0 => {
            let limit = pick(random, &["0.9", "100", "1e9"]);
            format!("if ({sample} > {limit}) {sample} = {limit};")
        }
        1 => {
            let calls = pick(random, &[1, 40, 300]);
            format!("static int calls; if (++calls > {calls}) {harm}")
        }
        _ => {
            let size = seed.size;
            let test = pick(random, &SIZE_TESTS);
            format!("if ({size} {test} && {size} > 2) {harm}")
        }
    };

    Change {
        at: start_of_body(source, seed.function),
        old: "",
        new: format!(" {statement}"),
    }
}

/// The byte after the opening brace of a function's definition.
fn start_of_body(source: &str, function: &str) -> usize {
    let head = format!("{function}(");
    let (name, _) = source
        .rmatch_indices(&head)
        .find(|(at, _)| !is_in_body(source, *at))
        .expect("the seed defines its function");
    name + source[name..].find('{').expect("it has a body") + 1
}
