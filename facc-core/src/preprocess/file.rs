//! One of the project's files as it is written: its directives, and the words between them.
//!
//! A *stretch* is the text between one conditional directive and the next. A compiler takes all of it or none.

use super::lex;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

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
    /// The line of each conditional directive.
    conditionals: Vec<u32>,
    /// The words outside directives. One in parentheses counts for the line where those begin, as a macro's output does.
    words: Vec<(u32, Range<usize>)>,
}

impl SourceFile {
    /// Most headers are wanted for many units, so the result is kept for as long as the file has the same bytes.
    pub fn read(path: &Path) -> Result<Arc<SourceFile>, String> {
        static KNOWN: Mutex<BTreeMap<PathBuf, Arc<SourceFile>>> = Mutex::new(BTreeMap::new());
        let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);

        let bytes = std::fs::read(path)
            .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        if let Some(file) = known().get(path).filter(|file| file.bytes == bytes) {
            return Ok(file.clone());
        }
        let file = Arc::new(SourceFile::of(bytes));
        known().insert(path.to_owned(), file.clone());
        Ok(file)
    }

    fn of(bytes: Vec<u8>) -> SourceFile {
        let file = SourceFile {
            stretches: vec![BTreeSet::new()],
            ..SourceFile::default()
        };
        let mut reader = Reader {
            text: &bytes,
            file,
            open: Vec::new(),
            open_at_if: Vec::new(),
            previous: (0, 0..0),
        };

        for line in logical_lines(&bytes) {
            if bytes[line[0].1.clone()] == *b"#" {
                reader.directive(&line);
            } else {
                reader.code(&line);
            }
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

    pub fn words_on(&self, lines: RangeInclusive<u32>) -> impl Iterator<Item = &str> {
        let start = self.words.partition_point(|(line, _)| line < lines.start());
        let words = self.words[start..]
            .iter()
            .take_while(move |(line, _)| line <= lines.end());
        words.filter_map(|(_, word)| std::str::from_utf8(&self.bytes[word.clone()]).ok())
    }
}

/// The number of its line, and its bytes.
type Token = (u32, Range<usize>);

/// The tokens of each line that has any. A comment or a backslash may continue a line.
fn logical_lines(text: &[u8]) -> Vec<Vec<Token>> {
    let (mut lines, mut tokens, mut number) = (Vec::new(), Vec::new(), 1);
    let mut at = if text.starts_with(BYTE_ORDER_MARK) {
        BYTE_ORDER_MARK.len()
    } else {
        0
    };
    while at < text.len() {
        let end = match text[at..] {
            [b'\n', ..] => {
                if !tokens.is_empty() {
                    lines.push(std::mem::take(&mut tokens));
                }
                at + 1
            }
            [..=b' ', ..] => at + 1,
            [b'\\', b'\n', ..] => at + 2,
            [b'\\', b'\r', b'\n', ..] => at + 3,
            [b'/', b'*' | b'/', ..] => comment_end(text, at),
            _ => {
                let end = lex::token_end(text, at);
                tokens.push((number, at..end));
                end
            }
        };
        while at < end {
            number += (text[at] == b'\n') as u32;
            at += 1;
        }
    }
    lines.extend((!tokens.is_empty()).then_some(tokens));
    lines
}

fn comment_end(text: &[u8], start: usize) -> usize {
    let (is_block, mut at) = (text[start + 1] == b'*', start + 2);
    while at < text.len() {
        if is_block && text[at] == b'/' && text[at - 1] == b'*' && at > start + 2 {
            return at + 1;
        }
        if !is_block && text[at] == b'\n' && !matches!(text[..at], [.., b'\\'] | [.., b'\\', b'\r'])
        {
            break;
        }
        at += 1;
    }
    at
}

struct Reader<'t> {
    text: &'t [u8],
    file: SourceFile,
    /// The token before each parenthesis that is open.
    open: Vec<Token>,
    /// The same at each `#if` that is open, since every branch starts from there.
    open_at_if: Vec<Vec<Token>>,
    previous: Token,
}

impl<'t> Reader<'t> {
    fn spelling(&self, token: &Token) -> &'t str {
        std::str::from_utf8(&self.text[token.1.clone()]).unwrap_or_default()
    }

    fn code(&mut self, line: &[Token]) {
        for token in line {
            let counted_line = self.open.first().unwrap_or(token).0;
            let spelling = self.spelling(token);
            match spelling.as_bytes() {
                [b'('] => self.open.push(self.previous.clone()),
                [b')'] => drop(self.open.pop()),
                _ if lex::is_word(spelling) => self.word(counted_line, token),
                _ => self.file.is_irregular |= spelling.starts_with("\"pop_macro"),
            }
            self.previous = (counted_line, token.1.clone());
        }
    }

    fn word(&mut self, line: u32, token: &Token) {
        // The list stays in order, whatever the branches of an `#if` do to the parentheses.
        let line = self
            .file
            .words
            .last()
            .map_or(line, |(last, _)| line.max(*last));
        self.file.words.push((line, token.1.clone()));

        let (word, stretch) = (self.spelling(token), self.file.conditionals.len());
        if !self.file.stretches[stretch].contains(word) {
            self.file.stretches[stretch].insert(word.to_owned());
        }
    }

    fn directive(&mut self, line: &[Token]) {
        let spellings: Vec<&str> = line.iter().map(|token| self.spelling(token)).collect();
        self.file.vocabulary.extend(
            spellings
                .iter()
                .filter(|it| lex::is_word(it))
                .map(|word| word.to_string()),
        );
        self.file.is_irregular |= spellings
            .iter()
            .any(|it| it.trim_start_matches('"').starts_with("pop_macro"));

        for at in 0..line.len() {
            if let ["#", "include" | "import", name, ..] | ["__has_include", "(", name, ..] =
                spellings[at..]
                && name.len() > 2
                && name.starts_with('"')
            {
                let quoted = &line[at + 2].1;
                self.file
                    .quoted_headers
                    .push(quoted.start + 1..quoted.end - 1);
            }
        }

        match spellings.get(1).copied().unwrap_or_default() {
            "include" | "include_next" | "import" => {
                self.file.included.insert(
                    spellings[2..]
                        .concat()
                        .trim_matches(['"', '<', '>'])
                        .to_owned(),
                );
            }
            "if" | "ifdef" | "ifndef" => {
                self.conditional(line[0].0);
                self.open_at_if.push(self.open.clone());
            }
            "elif" | "elifdef" | "elifndef" | "else" => {
                self.conditional(line[0].0);
                self.open = self.open_at_if.last().cloned().unwrap_or_default();
            }
            "endif" => {
                self.conditional(line[0].0);
                self.open_at_if.pop();
            }
            name => {
                self.file.is_irregular |= name == "line"
                    || name == "embed"
                    || name.starts_with(|c: char| c.is_ascii_digit())
            }
        }
    }

    fn conditional(&mut self, line: u32) {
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

            assert_eq!(
                Vec::from_iter(file.quoted_headers.iter().map(|name| &text[name.clone()])),
                ["a.h", "c.h"]
            );
            assert_eq!([4, 7, 10].map(|line| file.stretch(line)), [0, 1, 2]);
            assert_eq!(
                Vec::from_iter(file.words_on(3..=3)),
                ["int", "x", "F", "y", "z"]
            );
            assert_eq!(Vec::from_iter(&file.around_conditionals), ["F"]);
            assert!(!file.is_irregular);
        }
    }
}
