//! A region is a run of statements, such as a loop nest, that may be a transform inside a larger function, its *host*.
//!
//! To be analysed and tested, a region is *outlined*: it becomes a function of its own at the end of a copy of the unit.

use std::collections::BTreeSet;
use std::ops::Range;

/// A macro that fills a variable with 0xff bytes, so that a read before the first write shows. It needs no header.
pub(crate) const POISON: &str = "#define FACC_POISON(it) do { unsigned long facc_at; \
    for (facc_at = 0; facc_at < sizeof it; facc_at++) ((unsigned char *)&it)[facc_at] = 255; } while (0)\n";

#[derive(Clone, Debug)]
pub(crate) struct Region {
    /// The symbol of the outlined function, which returns 0 if the statements ran to their end.
    pub symbol: String,
    /// The symbol of the function that they lie in.
    pub host: String,
    pub file: String,
    /// Where the statements are in that file.
    pub bytes: Range<usize>,
    /// The first line and the last.
    pub lines: [u32; 2],
    /// The struct for `facc_results`, if it leaves numbers that are read afterwards.
    pub declarations: String,
    /// In C++, the starts of the host's namespaces and of `extern "C"`, in which the outlined function lies.
    pub opening: String,
    /// Their ends.
    pub closing: String,
    /// The outlined function up to its first brace.
    pub head: String,
    /// The rest of the outlined function.
    pub body: String,
    /// The expressions that the host passes to it.
    pub arguments: Vec<String>,
    /// If the host is an instance of a template, expressions that are true in no other.
    pub conditions: Vec<String>,
    /// The statements that the host must run after the call.
    pub sequel: String,
    /// The value of `facc_size`, if a macro has become that parameter.
    pub size: Option<usize>,
    /// The integer literals in the statements.
    pub constants: BTreeSet<i64>,
    /// The variables that it is given and that other functions could name.
    pub captured: Vec<String>,
    /// The text to insert at each offset of the file, so that `analysis::confirm` can find the region in the IR.
    pub marks: Vec<(usize, String)>,
    /// The outlined function with the same marks.
    pub marked_copy: String,
    /// The source of the whole host.
    pub host_text: String,
}

impl Region {
    /// The definitions of the outlined functions, without guards.
    pub fn plain(regions: &[Region]) -> String {
        if regions.is_empty() {
            return String::new();
        }
        let mut text = POISON.to_owned();
        for region in regions {
            text += &region.declarations;
            text += &region.opening;
            text += &region.head;
            text += &region.body;
            text += &region.closing;
        }
        text
    }

    /// Whether the two have some of their text in common, but not all. Instances of one template may have such regions.
    pub fn straddles(&self, other: &Region) -> bool {
        self.file == other.file
            && self.bytes != other.bytes
            && self.bytes.start < other.bytes.end
            && other.bytes.start < self.bytes.end
    }

    pub fn overlaps(&self, other: &Region) -> bool {
        self.host == other.host
            && self.bytes.start < other.bytes.end
            && other.bytes.start < self.bytes.end
    }
}
