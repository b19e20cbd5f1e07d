//! Confirms that a copy preprocesses to its original's tokens, and to nothing else but what the patch adds.

use super::Patch;
use crate::preprocess::{Marker, lex};
use std::collections::{BTreeSet, VecDeque};

/// The word before an added text. That of an insertion is followed by its number.
const START: &str = "facc_added_start_";
/// The word after an added text.
const END: &str = "facc_added_end";

/// The same patch, with a word before and after each text.
pub(super) fn marked(patch: &Patch) -> Patch {
    let mut marked = Patch {
        before: format!("{START}\n{}\n{END}\n", patch.before),
        after: format!("{START}\n{}\n{END}\n", patch.after),
        insertions: Vec::new(),
    };

    for (number, insertion) in patch.insertions.iter().enumerate() {
        let mut insertion = insertion.clone();
        insertion.text = format!(" {START}{number} {} {END} ", insertion.text);
        marked.insertions.push(insertion);
    }
    marked
}

/// Compares the preprocessor's output for the original with that for the copy with the marked `patch`.
pub(super) fn compare(original: &str, copy: &str, patch: &Patch) -> Result<(), String> {
    let mut original = Reader::new(original);
    let mut copy = Reader::new(copy);
    loop {
        let original_line = original.next_line();
        let copied_line = copy.next_line();
        if original_line.is_none() && copied_line.is_none() {
            break;
        }
        // Nearly all lines are the same, and need not be split into tokens.
        if original_line == copied_line && !copy.is_in_addition {
            continue;
        }

        original.take(original_line);
        copy.take(copied_line);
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

/// Reads preprocessed text by lines or by tokens.
struct Reader<'t> {
    lines: std::str::Lines<'t>,
    /// The tokens of the lines that were taken, and are yet to be compared.
    waiting: VecDeque<&'t str>,
    is_in_addition: bool,
    /// The numbers of the insertions that were met.
    insertions: BTreeSet<&'t str>,
    file: &'t str,
    next_number: u32,
}

impl<'t> Reader<'t> {
    fn new(text: &'t str) -> Reader<'t> {
        Reader {
            lines: text.lines(),
            waiting: VecDeque::new(),
            is_in_addition: false,
            insertions: BTreeSet::new(),
            file: "",
            next_number: 1,
        }
    }

    /// Passes over line markers, empty lines and definitions of macros.
    fn next_line(&mut self) -> Option<&'t str> {
        for line in self.lines.by_ref() {
            let line = line.trim_ascii();
            if let Some(marker) = Marker::parse(line) {
                self.file = marker.name;
                self.next_number = marker.number;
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
