//! Response files: an argument `@FILE` stands for the arguments in that file.

use super::command_line::Dialect;
use std::path::{Path, PathBuf};

/// Files may name each other, and so themselves.
const MOST_DEPTH: usize = 16;

/// The command with the contents of its response files, whose paths are added to `read`. `folder` is where it ran.
pub(super) fn expand(
    words: Vec<String>,
    folder: &Path,
    dialect: Dialect,
    read: &mut Vec<PathBuf>,
) -> Result<Vec<String>, String> {
    // This is a stack: the next word is the last, each with how deeply it is nested.
    let mut pending: Vec<(String, usize)> = words.into_iter().rev().map(|word| (word, 0)).collect();
    let mut expanded = Vec::new();
    while let Some((word, depth)) = pending.pop() {
        let Some(name) = word.strip_prefix('@') else {
            expanded.push(word);
            continue;
        };

        let file = folder.join(name);
        if depth == MOST_DEPTH {
            return Err(format!("the response file {} names itself", file.display()));
        }
        let text = std::fs::read_to_string(&file).map_err(|error| {
            format!(
                "the response file {} cannot be read: {error}",
                file.display()
            )
        })?;

        let inner = split(text.trim_start_matches('\u{FEFF}'), dialect);
        pending.extend(inner.into_iter().rev().map(|word| (word, depth + 1)));
        read.push(file);
    }
    Ok(expanded)
}

/// Splits the text of a response file into words.
///
/// Unlike a shell, gcc has no comments, and lets a backslash escape any character, also between quotes.
/// Microsoft's compiler has only double quotes, and a backslash escapes only those.
fn split(text: &str, dialect: Dialect) -> Vec<String> {
    let is_msvc = dialect == Dialect::Microsoft;
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;

    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        if character.is_ascii_whitespace() && quote.is_none() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        if character == '\\' && (!is_msvc || characters.peek() == Some(&'"')) {
            word.extend(characters.next());
        } else if quote == Some(character) {
            quote = None;
        } else if quote.is_none() && (character == '"' || character == '\'' && !is_msvc) {
            quote = Some(character);
        } else {
            word.push(character);
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compiler_has_its_own_quotes() {
        let text = "-I\"C:/my dir\" -DA=\\\"b\\ c\\\"\r\n'-DB=\\'#\\'' \"\"\r\n";
        assert_eq!(
            split(text, Dialect::Gcc),
            ["-IC:/my dir", "-DA=\"b c\"", "-DB='#'", ""]
        );
        assert_eq!(
            split(r#"/I"C:\my dir" /DA=\"it's\""#, Dialect::Microsoft),
            [r"/IC:\my dir", "/DA=\"it's\""]
        );
    }
}
