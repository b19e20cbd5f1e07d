//! Reads the list of dependencies that a compiler writes for make.

use std::path::{Path, PathBuf};

/// The files that `-MD` has listed in the file `listing`. Empty if that cannot be read.
pub fn prerequisites(listing: &Path) -> Vec<PathBuf> {
    let rules = std::fs::read(listing).unwrap_or_default();
    parse(&String::from_utf8_lossy(&rules))
}

/// The files after the colon of the first rule for make.
fn parse(rules: &str) -> Vec<PathBuf> {
    let (_target, rest) = rules.split_once(": ").unwrap_or_default();

    // Continued lines are joined, and escaped spaces are hidden while the names are split.
    let rest = rest
        .replace("\\\r\n", " ")
        .replace("\\\n", " ")
        .replace("\\ ", "\0");
    let first_rule = rest.lines().next().unwrap_or_default();

    let mut files = Vec::new();
    for word in first_rule.split_ascii_whitespace() {
        let name = word
            .replace('\0', " ")
            .replace("\\#", "#")
            .replace("$$", "$");
        files.push(name.into());
    }
    files
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_make_rule_is_unescaped() {
        let found = super::parse("unit: my\\ dir/a.c \\\n b\\#$$.h\n\nb.h:\n");
        assert_eq!(found, ["my dir/a.c", "b#$.h"].map(std::path::PathBuf::from));
    }
}
