//! Finds files and lines in a unit's debug metadata, which looks like this:
//!
//! ```text
//! !1 = !DIFile(filename: "fft.c", directory: "/src")
//! !2 = distinct !DISubprogram(name: "fft", file: !1, line: 3)
//! !3 = !DILocation(line: 7, column: 5, scope: !2)
//! ```

use super::lex::unquote;
use facc_core::reason::Location;
use std::collections::HashMap;

pub(super) struct DebugInfo<'s> {
    /// The line that defines each numbered node.
    nodes: &'s [&'s str],
    /// The file of each scope that has been looked up.
    files: HashMap<&'s str, Option<String>>,
}

/// The number of the debug location that an instruction's line ends in, as in `ret void, !dbg !3`.
pub(super) fn location_number(line: &str) -> Option<u32> {
    let (_, rest) = line.rsplit_once("!dbg !")?;
    rest.split(',').next()?.parse().ok()
}

/// The text that follows `label` in a node, without quotes.
pub(super) fn field<'s>(node: &'s str, label: &str) -> Option<&'s str> {
    let (_, rest) = node.split_once(label)?;
    match rest.strip_prefix('"') {
        Some(text) => text.split('"').next(),
        None => rest.split([',', ')']).next(),
    }
}

/// The node that a reference such as `!2` names.
pub(super) fn node<'s>(nodes: &[&'s str], reference: &str) -> Option<&'s str> {
    let number: usize = reference.strip_prefix('!')?.parse().ok()?;
    nodes.get(number).copied()
}

fn file_of(nodes: &[&str], scope: &str) -> Option<String> {
    let file = field(node(nodes, scope)?, "file: ")?;
    Some(unquote(field(node(nodes, file)?, "filename: ")?))
}

impl<'s> DebugInfo<'s> {
    /// `metadata` is the unit's lines that start with `!`. The numbered nodes come last, and in order.
    pub fn new(metadata: &'s [&'s str]) -> DebugInfo<'s> {
        let first = metadata.iter().position(|line| line.starts_with("!0 "));
        DebugInfo {
            nodes: &metadata[first.unwrap_or(0)..],
            files: HashMap::new(),
        }
    }

    pub fn location(&mut self, number: u32) -> Option<Location> {
        let location = self.nodes.get(number as usize)?;
        let scope = field(location, "scope: ")?;
        let file = self.files.entry(scope);
        let file = file.or_insert_with(|| file_of(self.nodes, scope));
        Some(Location {
            file: file.clone()?,
            line: field(location, "line: ")?.parse().ok()?,
        })
    }
}
