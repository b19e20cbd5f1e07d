//! Writes sizes and offsets: as numbers, or in an adapter that is to be frozen, as its `Layout` restates them.

use super::emitter::Emitter;
use crate::backend::layout::{Layout, Sketch};
use crate::backend::plan::AdapterPlan;
use crate::ir::{self, Type};
use crate::spec::{Law, Place, Root};
use std::collections::BTreeSet;

/// The members of a `facc_law`.
pub(super) fn numbers(law: Law) -> [String; 3] {
    [law.per_pair, law.per_odd, law.fixed].map(|number| number.to_string())
}

impl<'p> Emitter<'p> {
    pub fn layout(&self) -> Option<&'p Layout<'p>> {
        self.plan.layout.as_ref()
    }

    pub fn offset(&self, place: &Place) -> String {
        match self.layout() {
            Some(layout) => layout.offset(&self.spec.interface.ports, place).to_string(),
            None => place.offset.to_string(),
        }
    }

    /// The offset of a port that is a member.
    pub fn member_offset(&self, port: usize) -> String {
        let (parent, offset) = self.spec.interface.ports[port].within.unwrap_or_default();
        self.offset(&Place::of(Root::Port(parent)).plus(offset as i64))
    }

    /// The size of the struct or the number that a port points to.
    pub fn bytes_behind(&self, port: usize, bytes: usize) -> String {
        match self.layout() {
            Some(layout) => layout
                .bytes_behind(&self.spec.interface.ports, port, bytes)
                .to_string(),
            None => bytes.to_string(),
        }
    }

    /// The three numbers of each of two laws: for an offset in the block of `base`, and for a length from there.
    pub fn stretch(&self, base: &Place, offset: Law, bytes: Law) -> [[String; 3]; 2] {
        let Some(layout) = self.layout() else {
            return [offset, bytes].map(numbers);
        };
        let stretch = layout.stretch(&self.spec.interface.ports, base, offset, bytes);
        stretch.map(|law| law.map(|amount| amount.to_string()))
    }

    /// The same for how far the pointer at `holder` is from the start of the block of `target`.
    pub fn distance(&self, holder: &Place, target: &Place, law: Law) -> [String; 3] {
        let Some(layout) = self.layout() else {
            return numbers(law);
        };
        let distance = layout.distance(&self.spec.interface.ports, holder, target, law);
        distance.map(|amount| amount.to_string())
    }

    /// The bytes of a pointer, which has so many here.
    pub fn pointer_bytes(&self, bytes: usize) -> String {
        self.layout().map_or(bytes.to_string(), |layout| {
            layout.pointer_bytes().to_string()
        })
    }

    /// Expressions of which one is true on a target whose integers may make the original compute something else.
    pub fn other_widths(&self) -> Vec<String> {
        let widths = self
            .layout()
            .into_iter()
            .flat_map(|layout| &layout.checked_widths);
        widths
            .map(|(width, verified)| format!("{width} != {verified}"))
            .collect()
    }
}

/// The definitions of the structs that stand in for those that the original takes or returns by value.
pub(super) fn stand_ins(plan: &AdapterPlan) -> String {
    let mut all = BTreeSet::new();
    for slot in plan
        .signature
        .parameters
        .iter()
        .chain([&plan.signature.result])
    {
        all.insert(match (&slot.kind, &plan.layout) {
            (kind @ Type::Struct(record), Some(layout))
                if record.is_passed_in_memory() && !kind.is_vector() =>
            {
                let [bytes, alignment] = layout.extent_of(record);
                format!(
                    "{} {{ _Alignas({alignment}) char bytes[{bytes}]; }};\n",
                    kind.declare("")
                )
            }
            (kind, _) => ir::definitions([kind]),
        });
    }
    all.into_iter().collect()
}

/// The values that the macros of a layout have here. It must be written last.
pub(super) fn definitions(layout: &Layout) -> String {
    let mut text = String::new();
    for measure in layout.measures() {
        text += &measure.definition(measure.verified);
    }
    if text.is_empty() {
        return text;
    }
    format!(
        "\n/* As verified. A build from the frozen entry has its own compiler measure these. */\n#ifndef FACC_MEASURED\n{text}#endif\n\n"
    )
}

/// A `facc_sketch`, for the span with this index.
pub(super) fn sketch_row(index: usize, sketch: &Sketch) -> String {
    let [first, second] = sketch.sums;
    let members = [
        format!("{{{first:e}, {second:e}}}"),
        format!("{:e}f", sketch.tolerance),
        sketch.width.to_string(),
    ];
    format!("    [{index}] = {{{}}},\n", members.join(", "))
}
