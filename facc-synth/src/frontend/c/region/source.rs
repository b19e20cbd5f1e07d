//! The little that must be read from C as text. Offsets are in bytes, since a file need not be UTF-8.

use std::ops::Range;

/// The offset after the first `end` from `from` on, or the end of the text.
fn past(text: &[u8], from: usize, end: &[u8]) -> usize {
    match text[from..].windows(end.len()).position(|it| it == end) {
        Some(found) => from + found + end.len(),
        None => text.len(),
    }
}

/// The end of the comment or the literal at `at`, or of the one byte there.
fn step(text: &[u8], at: usize) -> usize {
    match text[at..] {
        [b'/', b'*', ..] => past(text, at + 2, b"*/"),
        [b'/', b'/', ..] => past(text, at, b"\n"),
        [quote @ (b'"' | b'\''), ..] => {
            let mut next = at + 1;
            while next < text.len() && text[next] != quote {
                next += if text[next] == b'\\' { 2 } else { 1 };
            }
            (next + 1).min(text.len())
        }
        _ => at + 1,
    }
}

/// The offset of each byte from `next` on that is neither space nor comment. A literal counts as one byte.
fn code(text: &[u8], mut next: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        while next < text.len() {
            let at = next;
            next = step(text, at);
            let is_comment = matches!(text[at..], [b'/', b'*' | b'/', ..]);
            if !is_comment && !text[at].is_ascii_whitespace() {
                return Some(at);
            }
        }
        None
    })
}

/// The end of a macro's use, given the end of its name.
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

/// The offset after the semicolon that comes next, or `at` if something else does.
pub(super) fn past_semicolon(text: &[u8], at: usize) -> usize {
    match code(text, at).next() {
        Some(next) if text[next] == b';' => next + 1,
        _ => at,
    }
}

/// The name of each directive in a range, such as `define`.
pub(super) fn directives(text: &[u8], range: Range<usize>) -> impl Iterator<Item = &[u8]> {
    let text = &text[..range.end];
    code(text, range.start)
        .filter(|at| text[*at] == b'#')
        .map(|at| word(text[at + 1..].trim_ascii_start()))
}

/// The identifier or number at the start of the text.
pub(super) fn word(text: &[u8]) -> &[u8] {
    let mut words = text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    words.next().unwrap_or_default()
}

/// The number of the line that an offset lies in, from 1.
pub(super) fn line(text: &[u8], at: usize) -> u32 {
    text[..at].split(|byte| *byte == b'\n').count() as u32
}

/// A range as UTF-8. Only its comments may be anything else, since converting a literal would change it.
pub(super) fn copy(text: &[u8], range: Range<usize>) -> Option<String> {
    let text = &text[..range.end];
    for at in code(text, range.start) {
        std::str::from_utf8(&text[at..step(text, at)]).ok()?;
    }
    Some(String::from_utf8_lossy(&text[range]).into())
}
