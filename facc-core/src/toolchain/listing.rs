//! Reads the list of dependencies that a compiler writes for make.

use std::path::{Path, PathBuf};

/// Of the rule that `-MD` wrote to this file.
pub fn prerequisites(listing: &Path) -> Vec<PathBuf> {
    parse(&String::from_utf8_lossy(
        &std::fs::read(listing).unwrap_or_default(),
    ))
}

/// The files after the colon of the first rule for make.
fn parse(rules: &str) -> Vec<PathBuf> {
    let list = rules.split_once(": ").map_or("", |(_, list)| list);
    let list = list
        .replace("\\\r\n", " ")
        .replace("\\\n", " ")
        .replace("\\ ", "\0");
    let unescape = |word: &str| {
        word.replace('\0', " ")
            .replace("\\#", "#")
            .replace("$$", "$")
            .into()
    };
    list.lines()
        .take(1)
        .flat_map(str::split_ascii_whitespace)
        .map(unescape)
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_make_rule_is_unescaped() {
        let found = super::parse("unit: my\\ dir/a.c \\\n b\\#$$.h\n\nb.h:\n");
        assert_eq!(found, ["my dir/a.c", "b#$.h"].map(std::path::PathBuf::from));
    }
}
