//! Splits a line of textual IR into tokens, and walks over them.
//!
//! `store i8 1, ptr @"a b" ; comment` gives `store`, `i8`, `1`, `,`, `ptr` and `@"a b"`.

use std::hash::{DefaultHasher, Hash, Hasher};

/// The tokens of one line. They keep their sigil (`%`, `@`, `!`) and their quotes. Each punctuation mark is one token.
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
            // LLVM explains some numbers, as in `/* (nan) */ i32 3`.
            b'/' if line[at..].starts_with("/*") => {
                at = line[at..].find("*/").map_or(line.len(), |end| at + end + 2);
                continue;
            }
            byte if is_punctuation(byte) => at += 1,
            _ => {
                let mut quoted = false;
                while at < bytes.len()
                    && (quoted || !(bytes[at] <= b' ' || is_punctuation(bytes[at])))
                {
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

fn is_punctuation(byte: u8) -> bool {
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
        // An escape is a backslash and two hexadecimal digits.
        if let Some((digits, rest)) = piece.split_at_checked(2)
            && let Ok(byte) = u8::from_str_radix(digits, 16)
        {
            bytes.push(byte);
            bytes.extend(rest.as_bytes());
        } else {
            bytes.push(b'\\');
            bytes.extend(piece.as_bytes());
        }
    }

    // A leading byte 1 only tells LLVM to add no prefix to the symbol.
    let name = String::from_utf8_lossy(&bytes);
    name.trim_start_matches('\u{1}').to_owned()
}

/// A hash that tells different runs of tokens apart. It may change between releases of Rust, so it is never stored.
pub(super) fn fingerprint(tokens: &[&str]) -> u64 {
    let mut hasher = DefaultHasher::new();
    tokens.join(" ").hash(&mut hasher);
    hasher.finish()
}

/// A position in a line's tokens.
pub(super) struct Cursor<'t, 's> {
    pub tokens: &'t [&'s str],
    /// The index of the next token.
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

    /// The tokens that have not been taken yet.
    pub fn rest(&self) -> &'t [&'s str] {
        &self.tokens[self.at..]
    }

    pub fn next(&mut self) -> Option<&'s str> {
        self.at += 1;
        self.tokens.get(self.at - 1).copied()
    }

    /// Takes the next token if it is this one, and tells whether it was.
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        self.at += usize::from(found);
        found
    }

    /// As `eat`, for a token that must be there.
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
                | "dead_on_unwind" | "inbounds" | "nuw" | "nsw" | "nusw" | "exact" | "disjoint"
                | "nneg" | "samesign" | "fast" | "nnan" | "ninf" | "nsz" | "arcp" | "contract"
                | "afn" | "reassoc" | "ccc" | "fastcc" | "coldcc" | "arm_aapcscc"
                | "arm_aapcs_vfpcc" | "win64cc" | "x86_vectorcallcc" | "aarch64_vector_pcs" => {
                    self.at += 1
                }
                "align" => self.at += 2,
                "byval"
                | "sret"
                | "dereferenceable"
                | "dereferenceable_or_null"
                | "elementtype"
                | "nofpclass"
                | "captures"
                | "dead_on_return"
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_splits_at_spaces_and_punctuation_outside_quotes() {
        let cases = [
            ("  %a = add i32 %b, -1 ; why", "%a|=|add|i32|%b|,|-1"),
            ("[2 x <4 x float>]*", "[|2|x|<|4|x|float|>|]|*"),
            (r#"@"a, b" = c"(;\00""#, r#"@"a, b"|=|c"(;\00""#),
            ("for.end:  ; preds = %1", "for.end|:"),
            ("%x, /* (nan inf) */ i32 519", "%x|,|i32|519"),
        ];
        for (line, wanted) in cases {
            assert_eq!(tokens(line).join("|"), wanted);
        }
    }

    #[test]
    fn a_name_loses_its_sigil_quotes_and_escapes() {
        let cases = [
            ("@fft", "fft"),
            (r#"@"\01_fft""#, "_fft"),
            (r#""caf\C3\A9.c""#, "café.c"),
            (r#"%"a\zz""#, r"a\zz"),
        ];
        for (token, wanted) in cases {
            assert_eq!(unquote(token), wanted);
        }
    }

    #[test]
    fn only_known_annotations_are_skipped() {
        let line =
            tokens("dead_on_return dead_on_return(24) align 8 byval({ i32, i32 }) unheard_of %p");
        let mut cursor = Cursor::new(&line);
        cursor.skip_annotations();
        assert_eq!(cursor.rest(), ["unheard_of", "%p"]);
    }
}
