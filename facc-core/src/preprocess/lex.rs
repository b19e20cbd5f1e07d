//! Splits C and C++ into tokens. A build script is not optimised, so the loops over bytes use no iterators.

fn is_word_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80..)
}

/// Whether a token is an identifier or a keyword.
pub fn is_word(token: &str) -> bool {
    matches!(token.as_bytes(), [first, ..] if is_word_byte(*first) && !first.is_ascii_digit())
        && !matches!(token.as_bytes(), [.., b'"' | b'\''])
}

/// The end of the token that starts at `start`.
pub fn token_end(text: &[u8], start: usize) -> usize {
    let first = text[start];
    let second = if start + 1 < text.len() {
        text[start + 1]
    } else {
        0
    };
    match (first, second) {
        (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => number_end(text, start),
        (b'"' | b'\'', _) => literal_end(text, start),
        _ if is_word_byte(first) => word_end(text, start),
        (b'+' | b'-' | b'&' | b'|' | b':' | b'#', _) if second == first => start + 2,
        (
            b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!',
            b'=',
        ) => start + 2,
        (b'-', b'>') => start + 2,
        _ => start + 1,
    }
}

/// The end of a word. One such as `L` or `u8R` may be the prefix of a literal, which is then one token with it.
fn word_end(text: &[u8], start: usize) -> usize {
    let mut at = start;
    while at < text.len() && is_word_byte(text[at]) {
        at += 1;
    }
    if at == text.len() || text[at] != b'"' && text[at] != b'\'' {
        return at;
    }

    match &text[start..at] {
        b"R" | b"LR" | b"uR" | b"UR" | b"u8R" => raw_string_end(text, at).unwrap_or(at),
        b"L" | b"u" | b"U" | b"u8" => literal_end(text, at),
        _ => at,
    }
}

/// The end of what the preprocessor takes for a number, with its exponent, digit separators and suffix.
fn number_end(text: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while at < text.len() {
        let is_part = match text[at] {
            b'+' | b'-' => matches!(text[at - 1], b'e' | b'E' | b'p' | b'P'),
            b'\'' => at + 1 < text.len() && text[at + 1].is_ascii_hexdigit(),
            byte => byte == b'.' || is_word_byte(byte),
        };
        if !is_part {
            break;
        }
        at += 1;
    }
    at
}

/// A literal that is left open, such as an apostrophe under `#if 0`, ends with its line.
fn literal_end(text: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while at < text.len() && text[at] != b'\n' {
        if text[at] == text[start] {
            return at + 1;
        }
        at += match text[at..] {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', _, ..] => 2,
            _ => 1,
        };
    }
    at
}

/// The end of a raw string of C++, such as `R"x(…)x"`, whose opening quote is at `quote`.
fn raw_string_end(text: &[u8], quote: usize) -> Option<usize> {
    const LONGEST_DELIMITER: usize = 16;
    let rest = &text[quote + 1..];
    let delimiter = rest
        .iter()
        .take(LONGEST_DELIMITER + 1)
        .position(|byte| *byte == b'(')?;

    let closing = [b")", &rest[..delimiter], b"\""].concat();
    let length = rest
        .windows(closing.len())
        .position(|window| window == closing)?;
    Some(quote + 1 + length + closing.len())
}

/// The tokens of a preprocessed line, which has no comments.
pub fn tokens(line: &str) -> Vec<&str> {
    let bytes = line.as_bytes();
    let mut found = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        if bytes[at] <= b' ' {
            at += 1;
        } else {
            let end = token_end(bytes, at);
            found.push(&line[at..end]);
            at = end;
        }
    }
    found
}

/// The index of the bracket that closes the one at `open`, or the last index if none does.
pub fn closing(tokens: &[impl AsRef<str>], open: usize) -> usize {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(open) {
        match token.as_ref().as_bytes() {
            [b'(' | b'[' | b'{'] => depth += 1,
            [b')' | b']' | b'}'] => depth -= 1,
            _ => continue,
        }
        if depth == 0 {
            return at;
        }
    }
    tokens.len() - 1
}

#[cfg(test)]
mod tests {
    #[test]
    fn tokens_are_as_long_as_they_can_be() {
        let cases = [
            ("a+ +b++", "a|+|+|b|++"),
            ("x=1.5e-3f-0x1'0", "x|=|1.5e-3f|-|0x1'0"),
            (r#"L"a \" b"'"'é"#, r#"L"a \" b"|'"'|é"#),
            (r#"R"x(")")x"->n::m"#, r#"R"x(")")x"|->|n|::|m"#),
            ("don't stop", "don|'t stop"),
        ];
        for (line, wanted) in cases {
            assert_eq!(super::tokens(line).join("|"), wanted);
        }
    }
}
