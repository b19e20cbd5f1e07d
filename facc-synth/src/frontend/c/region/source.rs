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
pub(crate) fn code(text: &[u8], mut next: usize) -> impl Iterator<Item = usize> {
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
pub(crate) fn past_arguments(text: &[u8], at: usize) -> usize {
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
pub(crate) fn past_semicolon(text: &[u8], at: usize) -> usize {
    match code(text, at).next() {
        Some(next) if text[next] == b';' => next + 1,
        _ => at,
    }
}

/// Directives with no code between them.
pub(crate) struct Group<'t> {
    /// From the end of the code before them to the start of the code after them.
    pub bytes: Range<usize>,
    /// The text of each after its `#`, such as `define N 8`.
    pub directives: Vec<&'t [u8]>,
}

/// The directives in a range.
pub(crate) fn directives(text: &[u8], range: Range<usize>) -> Vec<Group<'_>> {
    let text = &text[..range.end];
    let mut groups = Vec::new();
    let mut code_end = range.start;
    while let Some(mut at) = code(text, code_end).next() {
        let mut directives = Vec::new();
        while text.get(at) == Some(&b'#') {
            let end = directive_end(text, at);
            directives.push(text[at + 1..end].trim_ascii_start());
            at = code(text, end).next().unwrap_or(text.len());
        }
        if !directives.is_empty() {
            let bytes = code_end..at;
            groups.push(Group { bytes, directives });
        }
        if at == text.len() {
            break;
        }
        code_end = step(text, at);
    }
    groups
}

/// The end of the line that `at` lies in, with the lines that a backslash or a comment joins to it.
fn directive_end(text: &[u8], mut at: usize) -> usize {
    loop {
        at = match text[at..] {
            [] | [b'\n', ..] => return at,
            [b'/', b'/', ..] => return step(text, at),
            [b'/', b'*', ..] => step(text, at),
            [b'\\', b'\n', ..] => at + 2,
            [b'\\', b'\r', b'\n', ..] => at + 3,
            _ => at + 1,
        };
    }
}

/// The identifier or number at the start of the text.
pub(crate) fn word(text: &[u8]) -> &[u8] {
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
