//! Splits a line of textual IR into tokens.

use std::hash::{DefaultHasher, Hash, Hasher};

/// Tokens keep their sigil (`%`, `@`, `!`) and their quotes. Each punctuation mark is one token.
pub(crate) fn tokens(line: &str) -> Vec<&str> {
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
    matches!(
        byte,
        b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b',' | b'*' | b'=' | b':'
    )
}

/// The text of a name or string, without sigil, quotes or escapes.
pub(crate) fn unquote(token: &str) -> String {
    let text = token.trim_start_matches(['%', '@']).trim_matches('"');
    let mut pieces = text.split('\\');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece
            .get(..2)
            .and_then(|hex| u8::from_str_radix(hex, 16).ok())
        {
            Some(byte) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => bytes.extend(b"\\".iter().chain(piece.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes)
        .trim_start_matches('\u{1}')
        .to_owned()
}

/// Tells different tokens apart within one run of the program.
pub(crate) fn fingerprint(tokens: &[&str]) -> u64 {
    let mut hasher = DefaultHasher::new();
    tokens.join(" ").hash(&mut hasher);
    hasher.finish()
}

pub(crate) struct Cursor<'t, 's> {
    pub tokens: &'t [&'s str],
    pub at: usize,
}

impl<'t, 's> Cursor<'t, 's> {
    pub fn new(tokens: &'t [&'s str]) -> Self {
        Cursor { tokens, at: 0 }
    }

    /// The next token, or "" at the end.
    pub fn peek(&self) -> &'s str {
        if self.at < self.tokens.len() {
            self.tokens[self.at]
        } else {
            ""
        }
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

    /// Passes over flags, attributes and calling conventions that only promise something, or say how a value travels.
    /// It stops at any other word, which the caller then refuses.
    pub fn skip_annotations(&mut self) {
        loop {
            match self.peek() {
                "noundef" | "nonnull" | "signext" | "zeroext" | "noext" | "noalias"
                | "nocapture" | "readonly" | "writeonly" | "readnone" | "returned" | "immarg"
                | "inreg" | "nofree" | "writable" | "allocalign" | "allocptr"
                | "dead_on_unwind" | "dead_on_return" | "inbounds" | "nuw" | "nsw" | "nusw"
                | "exact" | "disjoint" | "nneg" | "samesign" | "fast" | "nnan" | "ninf" | "nsz"
                | "arcp" | "contract" | "afn" | "reassoc" | "ccc" | "fastcc" | "coldcc"
                | "arm_aapcscc" | "arm_aapcs_vfpcc" | "win64cc" | "x86_vectorcallcc"
                | "aarch64_vector_pcs" => self.at += 1,
                "align" => self.at += 2,
                "byval"
                | "sret"
                | "dereferenceable"
                | "dereferenceable_or_null"
                | "elementtype"
                | "nofpclass"
                | "captures"
                | "range"
                | "initializes"
                | "alignstack"
                | "inrange" => {
                    self.at += 1;
                    if self.peek() == "(" {
                        self.group();
                    }
                }
                _ => return,
            }
        }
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
