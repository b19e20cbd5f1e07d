//! One small change to a seed's source.

use crate::seeds::Seed;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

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

/// The mutant with this number, and what was changed.
pub fn mutate(seed: &Seed, number: u64) -> (String, String) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(number);
    let source = seed.source();
    let (at, old, new) = match random.random_range(0..10) {
        0..=4 => swap(&source, &mut random),
        5 | 6 => constant(&source, &mut random),
        _ => addition(&source, seed, &mut random),
    };
    let line = source[..at].matches('\n').count() + 1;
    (
        format!("{}{new}{}", &source[..at], &source[at + old.len()..]),
        format!("line {line}: {old:?} became {new:?}"),
    )
}

type Change = (usize, String, String);

fn pick<T: Clone>(random: &mut Xoshiro256PlusPlus, options: &[T]) -> T {
    options[random.random_range(0..options.len())].clone()
}

/// Whether this byte is in a line of a function's body.
fn is_in_body(source: &str, at: usize) -> bool {
    source[..at]
        .rsplit('\n')
        .next()
        .is_some_and(|line| line.starts_with("    "))
}

fn swap(source: &str, random: &mut Xoshiro256PlusPlus) -> Change {
    let places = SWAPS.iter().flat_map(|(old, new)| {
        source
            .match_indices(old)
            .map(|(at, _)| (at, old.to_string(), new.to_string()))
    });
    pick(
        random,
        &places
            .filter(|(at, ..)| is_in_body(source, *at))
            .collect::<Vec<_>>(),
    )
}

fn constant(source: &str, random: &mut Xoshiro256PlusPlus) -> Change {
    let is_word = |at: usize| {
        source
            .as_bytes()
            .get(at)
            .is_some_and(u8::is_ascii_alphanumeric)
    };
    let digits = source.match_indices(|c: char| c.is_ascii_digit());
    let alone =
        digits.filter(|(at, _)| is_in_body(source, *at) && !is_word(at - 1) && !is_word(at + 1));
    let (at, old) = pick(random, &alone.collect::<Vec<_>>());
    (
        at,
        old.into(),
        format!("({old} {})", pick(random, &["+ 1", "- 1", "* 2 + 2"])),
    )
}

/// A clamp, a counter or a branch on the size, at the top of the function.
fn addition(source: &str, seed: &Seed, random: &mut Xoshiro256PlusPlus) -> Change {
    let (sample, size) = (
        format!("{}[{}]", seed.samples, random.random_range(1..3)),
        seed.size,
    );
    let harm = format!("{sample} *= {};", pick(random, &["-1", "0", "1.01"]));
    let statement = match random.random_range(0..4) {
        0 => format!(
            "if ({sample} > {0}) {sample} = {0};",
            pick(random, &["0.9", "100", "1e9"])
        ),
        1 => format!(
            "static int calls; if (++calls > {}) {harm}",
            pick(random, &[1, 40, 300])
        ),
        _ => {
            let test = pick(
                random,
                &[
                    "== 32", "== 200", "== 512", "== 32768", "> 2000", "% 7 == 0", "< 16",
                ],
            );
            format!("if ({size} {test} && {size} > 2) {harm}")
        }
    };
    let name = source
        .rmatch_indices(&format!("{}(", seed.function))
        .map(|(at, _)| at)
        .find(|at| !is_in_body(source, *at));
    let head = name.expect("the seed defines its function");
    (
        head + source[head..].find('{').expect("it has a body") + 1,
        String::new(),
        format!(" {statement}"),
    )
}
