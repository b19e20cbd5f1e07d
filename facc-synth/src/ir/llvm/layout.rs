//! The alignments that a unit's `target datalayout` line states, with LLVM's defaults for the rest.

use std::collections::BTreeMap;

/// By the bits of a type, its alignment in bytes.
type Alignments = BTreeMap<u64, u64>;

#[derive(Default)]
pub(crate) struct DataLayout {
    pub pointer_bytes: u64,
    integers: Alignments,
    floats: Alignments,
    vectors: Alignments,
}

fn natural(bits: u64) -> u64 {
    bits.div_ceil(8).next_power_of_two()
}

impl DataLayout {
    pub fn of(ir: &str) -> DataLayout {
        let integers = Alignments::from([(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)]);
        let mut layout = DataLayout {
            pointer_bytes: 8,
            integers,
            ..DataLayout::default()
        };

        let stated = ir
            .lines()
            .find_map(|line| line.strip_prefix("target datalayout = "))
            .unwrap_or_default();
        for item in stated.trim_matches('"').split('-') {
            // Such as `i64:64`, or `p:32:32`.
            let Some((name, rest)) = item.split_once(':') else {
                continue;
            };
            let Some(Ok(stated_bits)) = rest.split(':').next().map(str::parse::<u64>) else {
                continue;
            };
            if matches!(name, "p" | "p0") {
                layout.pointer_bytes = stated_bits / 8;
                continue;
            }
            let Some(Ok(bits)) = name.get(1..).map(str::parse) else {
                continue;
            };
            let table = match &name[..1] {
                "i" => &mut layout.integers,
                "f" => &mut layout.floats,
                "v" => &mut layout.vectors,
                _ => continue,
            };
            table.insert(bits, (stated_bits / 8).max(1));
        }
        layout
    }

    /// That of the next wider integer that is listed, or else of the widest.
    pub fn integer_align(&self, bits: u64) -> u64 {
        let listed = self
            .integers
            .range(bits..)
            .next()
            .or(self.integers.last_key_value());
        listed.map_or(1, |(_, align)| *align)
    }

    pub fn float_align(&self, bits: u64) -> u64 {
        self.floats.get(&bits).copied().unwrap_or(natural(bits))
    }

    pub fn vector_align(&self, bits: u64) -> u64 {
        self.vectors.get(&bits).copied().unwrap_or(natural(bits))
    }
}
