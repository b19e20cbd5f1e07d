//! One of the project's files as it is written: its directives, and the words between them.
//!
//! A *stretch* is the text between one conditional directive and the next. A compiler takes all of it or none. A
//! *passage* is the code between one directive of any kind and the next.

use super::lex;
use crate::parallel::lock;
use crate::text;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, mem, str};

#[derive(Default)]
pub struct SourceFile {
    pub bytes: Vec<u8>,
    /// The name in each `#include "…"` and `__has_include("…")`, without its quotes.
    pub quoted_headers: Vec<Range<usize>>,
    /// The name in each `#include`, with quotes or angle brackets.
    pub included: BTreeSet<String>,
    /// Every word, in directives too.
    pub vocabulary: BTreeSet<String>,
    /// For each stretch, the words outside directives.
    pub stretches: Vec<BTreeSet<String>>,
    /// Whether it has `#line`, `#embed` or `pop_macro`, which make a preprocessor's output a poor guide to it.
    pub is_irregular: bool,
    /// The words before the parentheses that have a conditional directive inside.
    pub around_conditionals: BTreeSet<String>,
    /// The lines and the bytes of each passage.
    passages: Vec<(RangeInclusive<u32>, Range<usize>)>,
    /// The line of each conditional directive.
    conditionals: Vec<u32>,
    /// The words outside directives. One in parentheses counts for the line where those begin, as a macro's output does.
    words: Vec<Token>,
}

#[derive(Clone, Default)]
struct Token {
    line: u32,
    bytes: Range<usize>,
}

impl SourceFile {
    /// Reads a file. Most headers are wanted for many units, so the result is kept for as long as the bytes are the same.
    pub fn read(path: &Path) -> Result<Arc<SourceFile>, String> {
        static KNOWN: Mutex<BTreeMap<PathBuf, Arc<SourceFile>>> = Mutex::new(BTreeMap::new());

        let bytes =
            fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        if let Some(file) = lock(&KNOWN).get(path) {
            if file.bytes == bytes {
                return Ok(file.clone());
            }
        }

        let file = Arc::new(SourceFile::of(bytes));
        lock(&KNOWN).insert(path.to_owned(), file.clone());
        Ok(file)
    }

    fn of(bytes: Vec<u8>) -> SourceFile {
        let mut reader = Reader {
            text: &bytes,
            file: SourceFile::default(),
            open: Vec::new(),
            open_at_if: Vec::new(),
            previous: Token::default(),
        };
        reader.file.stretches.push(BTreeSet::new());

        let mut follows_code = false;
        for line in logical_lines(&bytes) {
            let is_code = bytes[line[0].bytes.clone()] != *b"#";
            if is_code {
                reader.code(&line);
                reader.extend_passage(&line, follows_code);
            } else {
                reader.directive(&line);
            }
            follows_code = is_code;
        }

        let mut file = reader.file;
        file.vocabulary
            .extend(file.stretches.iter().flatten().cloned());
        SourceFile { bytes, ..file }
    }

    /// The number of the stretch that a line lies in.
    pub fn stretch(&self, line: u32) -> usize {
        self.conditionals
            .partition_point(|conditional| *conditional < line)
    }

    /// The bytes of the passage that a line lies in, unless the line has a directive.
    pub fn passage(&self, line: u32) -> Option<Range<usize>> {
        let index = self
            .passages
            .partition_point(|(lines, _)| *lines.end() < line);
        let (lines, bytes) = self.passages.get(index)?;
        lines.contains(&line).then(|| bytes.clone())
    }

    /// The words outside directives that count for these lines.
    pub fn words_on(&self, lines: RangeInclusive<u32>) -> impl Iterator<Item = &str> {
        let start = self
            .words
            .partition_point(|word| word.line < *lines.start());
        self.words[start..]
            .iter()
            .take_while(move |word| word.line <= *lines.end())
            .filter_map(|word| str::from_utf8(&self.bytes[word.bytes.clone()]).ok())
    }
}

/// The tokens of each line that has any. A comment or a backslash may continue a line.
fn logical_lines(text: &[u8]) -> Vec<Vec<Token>> {
    let mut lines = Vec::new();
    let mut tokens = Vec::new();
    let mut line = 1;
    let mut at = text.len() - text::without_byte_order_mark(text).len();

    while at < text.len() {
        let end = match text[at..] {
            [b'\n', ..] => {
                if !tokens.is_empty() {
                    lines.push(mem::take(&mut tokens));
                }
                at + 1
            }
            [..=b' ', ..] => at + 1,
            [b'\\', b'\n', ..] => at + 2,
            [b'\\', b'\r', b'\n', ..] => at + 3,
            [b'/', b'*', ..] => block_comment_end(text, at),
            [b'/', b'/', ..] => line_comment_end(text, at),
            _ => {
                let end = lex::token_end(text, at);
                tokens.push(Token {
                    line,
                    bytes: at..end,
                });
                end
            }
        };
        while at < end {
            if text[at] == b'\n' {
                line += 1;
            }
            at += 1;
        }
    }

    if !tokens.is_empty() {
        lines.push(tokens);
    }
    lines
}

fn block_comment_end(text: &[u8], start: usize) -> usize {
    // The star of the opening is not that of the closing.
    let mut at = start + 3;
    while at < text.len() {
        if text[at] == b'/' && text[at - 1] == b'*' {
            return at + 1;
        }
        at += 1;
    }
    text.len()
}

/// The comment ends before the first line break that has no backslash before it.
fn line_comment_end(text: &[u8], start: usize) -> usize {
    let mut at = start + 2;
    while at < text.len() {
        if text[at] == b'\n' && !matches!(text[..at], [.., b'\\'] | [.., b'\\', b'\r']) {
            break;
        }
        at += 1;
    }
    at
}

/// Fills in a [`SourceFile`], one logical line at a time.
struct Reader<'t> {
    text: &'t [u8],
    file: SourceFile,
    /// The token before each parenthesis that is open.
    open: Vec<Token>,
    /// What `open` was at each `#if` that is open, since every branch starts from there.
    open_at_if: Vec<Vec<Token>>,
    previous: Token,
}

impl<'t> Reader<'t> {
    fn spelling(&self, token: &Token) -> &'t str {
        str::from_utf8(&self.text[token.bytes.clone()]).unwrap_or_default()
    }

    fn code(&mut self, line: &[Token]) {
        for token in line {
            let spelling = self.spelling(token);
            let counted = Token {
                line: self.open.first().unwrap_or(token).line,
                bytes: token.bytes.clone(),
            };

            match spelling.as_bytes() {
                [b'('] => self.open.push(self.previous.clone()),
                [b')'] => drop(self.open.pop()),
                _ if lex::is_word(spelling) => self.word(counted.clone()),
                _ => self.file.is_irregular |= spelling.starts_with("\"pop_macro"),
            }
            self.previous = counted;
        }
    }

    fn extend_passage(&mut self, line: &[Token], follows_code: bool) {
        let (first, last) = (&line[0], &line[line.len() - 1]);
        let passages = &mut self.file.passages;
        let (start_line, start) = match passages.last().cloned() {
            Some((lines, bytes)) if follows_code => {
                passages.pop();
                (*lines.start(), bytes.start)
            }
            _ => (first.line, first.bytes.start),
        };
        passages.push((start_line..=last.line, start..last.bytes.end));
    }

    fn word(&mut self, mut token: Token) {
        let word = self.spelling(&token);
        let stretch = &mut self.file.stretches[self.file.conditionals.len()];
        if !stretch.contains(word) {
            stretch.insert(word.to_owned());
        }

        // The list stays in order, whatever the branches of an `#if` do to the parentheses.
        if let Some(last) = self.file.words.last() {
            token.line = token.line.max(last.line);
        }
        self.file.words.push(token);
    }

    fn directive(&mut self, line: &[Token]) {
        let spellings: Vec<&str> = line.iter().map(|token| self.spelling(token)).collect();
        for spelling in &spellings {
            if lex::is_word(spelling) {
                self.file.vocabulary.insert(spelling.to_string());
            }
            self.file.is_irregular |= spelling.trim_start_matches('"').starts_with("pop_macro");
        }
        self.note_quoted_headers(line, &spellings);

        match spellings.get(1).copied().unwrap_or_default() {
            "include" | "include_next" | "import" => {
                let name = spellings[2..].concat();
                self.file
                    .included
                    .insert(name.trim_matches(['"', '<', '>']).to_owned());
            }
            "if" | "ifdef" | "ifndef" => {
                self.start_stretch(line[0].line);
                self.open_at_if.push(self.open.clone());
            }
            "elif" | "elifdef" | "elifndef" | "else" => {
                self.start_stretch(line[0].line);
                self.open = self.open_at_if.last().cloned().unwrap_or_default();
            }
            "endif" => {
                self.start_stretch(line[0].line);
                self.open_at_if.pop();
            }
            "line" | "embed" => self.file.is_irregular = true,
            // `# 12 "name"` is another form of `#line`.
            name => self.file.is_irregular |= name.starts_with(|c: char| c.is_ascii_digit()),
        }
    }

    fn note_quoted_headers(&mut self, line: &[Token], spellings: &[&str]) {
        for at in 0..line.len() {
            let (["#", "include" | "import", name, ..] | ["__has_include", "(", name, ..]) =
                spellings[at..]
            else {
                continue;
            };
            if name.len() > 2 && name.starts_with('"') {
                let quoted = &line[at + 2].bytes;
                self.file
                    .quoted_headers
                    .push(quoted.start + 1..quoted.end - 1);
            }
        }
    }

    /// Notes a conditional directive on this line.
    fn start_stretch(&mut self, line: u32) {
        self.file.conditionals.push(line);
        self.file.stretches.push(BTreeSet::new());
        for before in &self.open {
            self.file
                .around_conditionals
                .insert(self.spelling(before).to_owned());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "#include \"a.h\" // \"b.h\"\n/*\n#if 0 */ int x = F(1,\n y,\n  # if A || \\\n __has_include(\"c.h\")\n z\n#endif\n);\nint w;";

    #[test]
    fn a_file_reads_the_same_however_it_is_saved() {
        for text in [
            TEXT.to_owned(),
            format!("\u{FEFF}{}", TEXT.replace('\n', "\r\n")),
        ] {
            let file = SourceFile::of(text.clone().into_bytes());
            let headers: Vec<&str> = file
                .quoted_headers
                .iter()
                .map(|name| &text[name.clone()])
                .collect();
            let words: Vec<&str> = file.words_on(3..=3).collect();

            assert_eq!(headers, ["a.h", "c.h"]);
            assert_eq!([4, 7, 10].map(|line| file.stretch(line)), [0, 1, 2]);
            assert_eq!(words, ["int", "x", "F", "y", "z"]);
            assert_eq!(file.around_conditionals, ["F".to_owned()].into());
            assert!(!file.is_irregular);
        }
    }
}
