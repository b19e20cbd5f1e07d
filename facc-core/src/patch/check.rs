//! Confirms that a copy preprocesses to its original's tokens, and to nothing else but what the patch adds.

use super::Patch;
use crate::preprocess::{Marker, lex};
use std::collections::{BTreeSet, VecDeque};

/// The first is followed by the number of the insertion, if the text is one.
const START: &str = "facc_added_start_";
const END: &str = "facc_added_end";

/// The same patch, with a word before and after each text.
pub(super) fn marked(patch: &Patch) -> Patch {
    let on_own_lines = |text: &str| format!("{START}\n{text}\n{END}\n");
    let mut marked = Patch {
        before: on_own_lines(&patch.before),
        after: on_own_lines(&patch.after),
        insertions: Vec::new(),
    };

    for (number, insertion) in patch.insertions.iter().enumerate() {
        let mut insertion = insertion.clone();
        insertion.text = format!(" {START}{number} {} {END} ", insertion.text);
        marked.insertions.push(insertion);
    }
    marked
}

/// Takes the preprocessor's output for the original, and for the copy with the marked `patch`.
pub(super) fn compare(original: &str, copy: &str, patch: &Patch) -> Result<(), String> {
    let (mut original, mut copy) = (Reader::new(original), Reader::new(copy));
    loop {
        // Nearly all lines are the same, and need not be split into tokens.
        let lines = [original.next_line(), copy.next_line()];
        if lines == [None, None] {
            break;
        }
        if lines[0] == lines[1] && !copy.is_in_addition {
            continue;
        }

        original.take(lines[0]);
        copy.take(lines[1]);
        while !original.waiting.is_empty() || !copy.waiting.is_empty() {
            if original.next_token() != copy.next_token() {
                return Err(format!(
                    "a patched copy would be other code, near {}",
                    original.place()
                ));
            }
        }
    }

    for (number, insertion) in patch.insertions.iter().enumerate() {
        if !copy.insertions.contains(number.to_string().as_str()) {
            return Err(format!(
                "the compiler would not see what is added to {}",
                insertion.file
            ));
        }
    }
    Ok(())
}

struct Reader<'t> {
    lines: std::str::Lines<'t>,
    /// The tokens of the lines that were taken, and are yet to be compared.
    waiting: VecDeque<&'t str>,
    is_in_addition: bool,
    /// The numbers of those that were met.
    insertions: BTreeSet<&'t str>,
    file: &'t str,
    next_number: u32,
}

impl<'t> Reader<'t> {
    fn new(text: &'t str) -> Reader<'t> {
        let (waiting, insertions) = Default::default();
        Reader {
            lines: text.lines(),
            waiting,
            is_in_addition: false,
            insertions,
            file: "",
            next_number: 1,
        }
    }

    /// Passes over line markers, empty lines and definitions of macros.
    fn next_line(&mut self) -> Option<&'t str> {
        for line in self.lines.by_ref() {
            let line = line.trim_ascii();
            if let Some(marker) = Marker::parse(line) {
                (self.file, self.next_number) = (marker.name, marker.number);
                continue;
            }

            self.next_number += 1;
            if !(line.is_empty() || line.starts_with("#define ") || line.starts_with("#undef ")) {
                return Some(line);
            }
        }
        None
    }

    /// Adds the line's tokens to those that wait, but for what the patch has added.
    fn take(&mut self, line: Option<&'t str>) {
        for token in lex::tokens(line.unwrap_or_default()) {
            if let Some(number) = token.strip_prefix(START) {
                self.is_in_addition = true;
                self.insertions.insert(number);
            } else if token == END {
                self.is_in_addition = false;
            } else if !self.is_in_addition {
                self.waiting.push_back(token);
            }
        }
    }

    fn next_token(&mut self) -> Option<&'t str> {
        while self.waiting.is_empty() {
            let line = self.next_line()?;
            self.take(Some(line));
        }
        self.waiting.pop_front()
    }

    fn place(&self) -> String {
        format!("{}:{}", self.file, self.next_number.saturating_sub(1))
    }
}
