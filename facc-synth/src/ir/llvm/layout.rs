//! The alignments that a unit's `target datalayout` line states, with LLVM's defaults for the rest.
//!
//! They differ between targets: a `double` in a struct is aligned to 8 bytes on x86-64, and to 4 on i686.

use std::collections::BTreeMap;

/// Maps the width of a type in bits to its alignment in bytes.
type Alignments = BTreeMap<u64, u64>;

#[derive(Default)]
pub(super) struct DataLayout {
    pub pointer_bytes: u64,
    integers: Alignments,
    floats: Alignments,
    vectors: Alignments,
}

/// The alignment of a type that is not listed: its size, rounded up to a power of two.
fn natural(bits: u64) -> u64 {
    bits.div_ceil(8).next_power_of_two()
}

impl DataLayout {
    /// The layout of the unit with this IR.
    pub fn of(ir: &str) -> DataLayout {
        let mut layout = DataLayout {
            pointer_bytes: 8,
            integers: Alignments::from([(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)]),
            ..DataLayout::default()
        };

        let stated = ir
            .lines()
            .find_map(|line| line.strip_prefix("target datalayout = "));
        for item in stated.unwrap_or_default().trim_matches('"').split('-') {
            layout.apply(item);
        }
        layout
    }

    /// Applies one item, such as `i64:64` for an alignment or `p:32:32` for the size of pointers. Returns `None` for
    /// an item that is about something else.
    fn apply(&mut self, item: &str) -> Option<()> {
        let mut fields = item.split(':');
        let name = fields.next()?;
        let bytes = fields.next()?.parse::<u64>().ok()? / 8;
        if matches!(name, "p" | "p0") {
            self.pointer_bytes = bytes;
            return Some(());
        }

        let (class, bits) = name.split_at_checked(1)?;
        let table = match class {
            "i" => &mut self.integers,
            "f" => &mut self.floats,
            "v" => &mut self.vectors,
            _ => return None,
        };
        table.insert(bits.parse().ok()?, bytes.max(1));
        Some(())
    }

    /// An integer is aligned as the next wider one that is listed, or else as the widest.
    pub fn integer_align(&self, bits: u64) -> u64 {
        let wider = self.integers.range(bits..).next();
        match wider.or(self.integers.last_key_value()) {
            Some((_, align)) => *align,
            None => 1,
        }
    }

    pub fn float_align(&self, bits: u64) -> u64 {
        self.floats.get(&bits).copied().unwrap_or(natural(bits))
    }

    pub fn vector_align(&self, bits: u64) -> u64 {
        self.vectors.get(&bits).copied().unwrap_or(natural(bits))
    }
}
