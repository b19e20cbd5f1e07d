//! Finds the directives that a region may have, above all the pragmas of a loop, such as `#pragma GCC unroll 4`.
//!
//! Nothing may come between such a pragma and its loop. So a region that starts with the loop starts before the pragma,
//! and before any `#if` that encloses only that.

use super::source;
use std::ops::Range;

/// The first word of a loop's pragma, after any `GCC` or `clang`.
const OF_LOOPS: [&str; 6] = ["unroll", "nounroll", "ivdep", "novector", "loop", "omp"];

/// Whether the text after a `#` is a pragma for a loop.
pub(super) fn is_for_loop(directive: &[u8]) -> bool {
    let text = String::from_utf8_lossy(directive);
    let mut words = text
        .split([' ', '\t', '(', '\r'])
        .filter(|it| !it.is_empty());
    if words.next() != Some("pragma") {
        return false;
    }
    let first = words.find(|word| !matches!(*word, "GCC" | "clang"));
    first.is_some_and(|word| OF_LOOPS.contains(&word))
}

/// Whether some directives are pragmas for a loop, with whole conditionals around them at most.
fn are_for_loop(directives: &[&[u8]]) -> bool {
    let mut depth = 0;
    for directive in directives {
        match source::word(directive) {
            b"if" | b"ifdef" | b"ifndef" => depth += 1,
            b"elif" | b"else" if depth > 0 => {}
            b"endif" if depth > 0 => depth -= 1,
            _ if is_for_loop(directive) => {}
            _ => return false,
        }
    }
    depth == 0
}

/// Whether a range has no directives but the pragmas of its loops, and whole conditionals such as `#ifdef DEBUG`.
///
/// Those must not ask for the value of a macro, since a copy of the range may give the size's macro another.
pub(super) fn can_be_copied(text: &[u8], range: Range<usize>) -> bool {
    let mut groups = source::directives(text, range);
    groups.retain(|group| !are_for_loop(&group.directives));

    let mut depth = 0;
    for directive in groups.iter().flat_map(|group| &group.directives) {
        match source::word(directive) {
            b"ifdef" | b"ifndef" => depth += 1,
            b"if" if matches!(directive[2..].trim_ascii(), b"0" | b"1") => depth += 1,
            b"else" if depth > 0 => {}
            b"endif" if depth > 0 => depth -= 1,
            _ if is_for_loop(directive) => {}
            _ => return false,
        }
    }
    depth == 0
}

/// Where the statement at `start` begins, with its pragmas. `outer` is the start of a statement around it.
pub(crate) fn start_with(text: &[u8], outer: usize, start: usize) -> usize {
    match source::directives(text, outer..start).last() {
        Some(group) if group.bytes.end == start && are_for_loop(&group.directives) => {
            group.bytes.start
        }
        _ => start,
    }
}
