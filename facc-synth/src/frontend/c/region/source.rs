//! The little that must be read from C as text.

use std::ops::Range;

/// The end of the comment or the literal at `at`, or of the one byte there.
fn step(text: &[u8], at: usize) -> usize {
    let until = |from: usize, end: &[u8]| {
        text[from..]
            .windows(end.len())
            .position(|it| it == end)
            .map_or(text.len(), |found| from + found + end.len())
    };
    match text[at..] {
        [b'/', b'*', ..] => until(at + 2, b"*/"),
        [b'/', b'/', ..] => until(at, b"\n"),
        [quote @ (b'"' | b'\''), ..] => {
            let mut next = at + 1;
            while text.get(next).is_some_and(|byte| *byte != quote) {
                next += 1 + usize::from(text[next] == b'\\');
            }
            (next + 1).min(text.len())
        }
        _ => at + 1,
    }
}

/// The offset of each byte of code from `at` on. A literal counts as one.
fn code(text: &[u8], at: usize) -> impl Iterator<Item = usize> {
    let within = |at: usize| (at < text.len()).then_some(at);
    std::iter::successors(within(at), move |at| within(step(text, *at))).filter(|at| {
        !text[*at].is_ascii_whitespace() && !matches!(text[*at..], [b'/', b'*' | b'/', ..])
    })
}

/// Where a macro's use ends, whose name ends at `at`.
pub(super) fn past_arguments(text: &[u8], at: usize) -> usize {
    let mut depth = 0;
    for next in code(text, at) {
        match (text[next], depth) {
            (b'(', _) => depth += 1,
            (_, 0) => break,
            (b')', 1) => return next + 1,
            (b')', _) => depth -= 1,
            _ => {}
        }
    }
    at
}

pub(super) fn past_semicolon(text: &[u8], at: usize) -> usize {
    code(text, at)
        .next()
        .filter(|next| text[*next] == b';')
        .map_or(at, |next| next + 1)
}

/// The name of each directive.
pub(super) fn directives(text: &[u8], range: Range<usize>) -> impl Iterator<Item = &[u8]> {
    let text = &text[..range.end];
    code(text, range.start)
        .filter(|at| text[*at] == b'#')
        .map(|at| word(text[at + 1..].trim_ascii_start()))
}

pub(super) fn word(text: &[u8]) -> &[u8] {
    text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')
        .next()
        .unwrap_or_default()
}

pub(super) fn line(text: &[u8], at: usize) -> u32 {
    text[..at].split(|byte| *byte == b'\n').count() as u32
}

/// A piece as UTF-8. Only its comments may be anything else.
pub(super) fn copy(text: &[u8], range: Range<usize>) -> Option<String> {
    let text = &text[..range.end];
    let is_whole =
        code(text, range.start).all(|at| std::str::from_utf8(&text[at..step(text, at)]).is_ok());
    is_whole.then(|| String::from_utf8_lossy(&text[range]).into())
}
