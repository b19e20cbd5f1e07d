//! Splits a line of textual IR into tokens.

/// Tokens keep their sigil (`%`, `@`, `!`) and their quotes. Each punctuation mark is one token.
pub(super) fn tokens(line: &str) -> Vec<&str> {
    let bytes = line.as_bytes();
    let mut found = Vec::with_capacity(24);
    let mut at = 0;
    while at < bytes.len() {
        let start = at;
        match bytes[at] {
            b';' => break,
            b' ' | b'\t' | b'\r' | b'\n' => {
                at += 1;
                continue;
            }
            byte if is_mark(byte) => at += 1,
            _ => {
                let mut quoted = false;
                while at < bytes.len() && (quoted || !(bytes[at] <= b' ' || is_mark(bytes[at]))) {
                    quoted ^= bytes[at] == b'"';
                    at += 1;
                }
                at = at.max(start + 1);
            }
        }
        found.push(&line[start..at]);
    }
    found
}

fn is_mark(byte: u8) -> bool {
    matches!(byte, b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b',' | b'*' | b'=' | b':')
}

/// The text of a name or string, without sigil, quotes or escapes.
pub(super) fn unquote(token: &str) -> String {
    let text = token.trim_start_matches(['%', '@']).trim_matches('"');
    let mut pieces = text.split('\\');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => bytes.extend(b"\\".iter().chain(piece.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).trim_start_matches('\u{1}').to_owned()
}

pub(super) struct Cursor<'t, 's> {
    pub tokens: &'t [&'s str],
    pub at: usize,
}

impl<'t, 's> Cursor<'t, 's> {
    pub fn new(tokens: &'t [&'s str]) -> Self {
        Cursor { tokens, at: 0 }
    }

    /// The next token, or "" at the end.
    pub fn peek(&self) -> &'s str {
        if self.at < self.tokens.len() { self.tokens[self.at] } else { "" }
    }

    pub fn next(&mut self) -> Option<&'s str> {
        self.at += 1;
        self.tokens.get(self.at - 1).copied()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    /// Takes one token, or a whole bracketed group, and returns what was taken.
    pub fn group(&mut self) -> Option<&'t [&'s str]> {
        let start = self.at;
        let mut depth = 0;
        loop {
            match self.next()?.as_bytes()[0] {
                b'(' | b'[' | b'{' | b'<' => depth += 1,
                b')' | b']' | b'}' | b'>' => depth -= 1,
                _ => {}
            }
            if depth <= 0 {
                return Some(&self.tokens[start..self.at]);
            }
        }
    }
}
