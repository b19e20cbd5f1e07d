//! Statements of a function as a function of their own, which goes at the end of a copy of the unit.

use std::collections::BTreeSet;
use std::ops::Range;

/// Needs no header.
pub(crate) const POISON: &str = "#define FACC_POISON(it) do { unsigned long facc_at; \
    for (facc_at = 0; facc_at < sizeof it; facc_at++) ((unsigned char *)&it)[facc_at] = 255; } while (0)\n";

#[derive(Clone, Debug)]
pub(crate) struct Region {
    /// Of the outlined function, which returns 0 if the statements ran to their end.
    pub symbol: String,
    /// The symbol of the function that they lie in.
    pub host: String,
    pub file: String,
    pub bytes: Range<usize>,
    /// The first and the last.
    pub lines: [u32; 2],
    /// The struct for `facc_results`, if it leaves numbers that are read afterwards.
    pub declarations: String,
    /// The outlined function to its first brace, and from there.
    pub head: String,
    pub body: String,
    /// What the host passes, and what it must do after the call.
    pub arguments: Vec<String>,
    pub sequel: String,
    /// The value of `facc_size`, if a macro has become that parameter.
    pub size: Option<usize>,
    /// The integers that it spells out.
    pub constants: BTreeSet<i64>,
    /// The variables that it is given and that other functions could name.
    pub captured: Vec<String>,
    /// For `region::confirm`: what is put into the file at each offset, the copy with the same marks, and the text of
    /// the whole host.
    pub marks: Vec<(usize, String)>,
    pub marked_copy: String,
    pub host_text: String,
}

impl Region {
    /// Their definitions, without guards.
    pub fn plain(regions: &[Region]) -> String {
        let definitions = regions
            .iter()
            .map(|it| format!("{}{}{}", it.declarations, it.head, it.body));
        regions
            .first()
            .map(|_| POISON.to_owned())
            .into_iter()
            .chain(definitions)
            .collect()
    }

    pub fn overlaps(&self, other: &Region) -> bool {
        self.host == other.host
            && self.bytes.start < other.bytes.end
            && other.bytes.start < self.bytes.end
    }
}
