//! The sets into which the runtime's codelets are divided, so that a program links only those that it can reach.

use crate::abi::{Cost, Role};
use crate::catalogue::{column_radices, costs, is_shared, short_rows};
use crate::codelets::{self, Gains, Layout, RealPass, Side, Sides};
use crate::expression::Lanes;
use crate::text::list;
use crate::unit::{Precision, Unit};

/// A `facc_set_name`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Set {
    /// Passes for interleaved numbers whose radices are powers of two, and the whole kernels.
    Powers,
    /// Those with other radices, and what matrices and convolutions need.
    Others,
    /// First and last passes for split arrays.
    Split,
    /// First and last passes for bit-reversed order.
    Reversed,
    /// The passes to and from a real spectrum.
    Real,
    /// What batches and grids need.
    Lines,
}

impl Set {
    /// Every set, in the order of their values.
    pub const ALL: [Set; 6] = [
        Set::Powers,
        Set::Others,
        Set::Split,
        Set::Reversed,
        Set::Real,
        Set::Lines,
    ];

    /// The name in symbols.
    pub fn name(self) -> &'static str {
        match self {
            Set::Powers => "powers",
            Set::Others => "others",
            Set::Split => "split",
            Set::Reversed => "reversed",
            Set::Real => "real",
            Set::Lines => "lines",
        }
    }

    /// The name of its file in one precision, without `.c`.
    pub fn stem(self, precision: Precision) -> String {
        format!("{}_{}", self.name(), precision.name())
    }

    pub(crate) fn symbol(self, unit: Unit) -> String {
        format!("facc2_{}_{}", self.name(), unit.name())
    }

    /// The layout in which this set has the pass, if it may have it at all.
    fn layout_of(self, pass: &Cost) -> Option<Layout> {
        match self {
            Set::Powers if pass.radix.is_power_of_two() => Some(Layout::Pairs),
            Set::Others if !pass.radix.is_power_of_two() => Some(Layout::Pairs),
            Set::Split => Some(Layout::Split),
            Set::Reversed => Some(Layout::Reversed),
            _ => None,
        }
    }
}

/// The functions of a set for one unit, and its `facc_set`. The unit's preamble must come before.
pub(crate) fn definition(set: Set, unit: Unit) -> String {
    let mut writer = Writer {
        unit,
        lanes: Lanes::of(unit),
        text: String::new(),
        members: Vec::new(),
    };
    match set {
        Set::Powers => {
            writer.add_passes(set);
            writer.add_wholes();
        }
        Set::Others => {
            writer.add_hand_written("prime");
            writer.add_passes(set);
            writer.add_product_and_dense();
        }
        Set::Split | Set::Reversed => writer.add_passes(set),
        Set::Real => {
            writer.add_real_passes(RealPass::Untangle);
            writer.add_real_passes(RealPass::Tangle);
            writer.add_packed_real_passes();
        }
        Set::Lines => writer.add_lines(),
    }

    let symbol = set.symbol(unit);
    let members = list(writer.members);
    format!(
        "{}const facc_set {symbol} = {{{members}}};\n\n",
        writer.text
    )
}

struct Writer {
    unit: Unit,
    lanes: Lanes,
    /// The functions and tables so far.
    text: String,
    /// The initialisers of the members of the `facc_set`.
    members: Vec<String>,
}

impl Writer {
    /// Adds the function that `generate` makes under this name, and returns how C refers to it.
    fn define(&mut self, name: &str, generate: impl FnOnce(&str, Lanes) -> String) -> String {
        self.text += &generate(name, self.lanes);
        format!("NAME({name})")
    }

    fn add_hand_written(&mut self, name: &str) {
        self.text += &format!("#include \"facc_{name}.h\"\n\n");
    }

    /// Adds a table, and points the member of the same name at it.
    fn add_table(&mut self, element: &str, member: &str, entries: Vec<String>) {
        let entries = list(entries);
        self.text += &format!("static const {element} NAME({member})[] = {{{entries}}};\n");
        self.members.push(format!(".{member} = NAME({member})"));
    }

    fn add_passes(&mut self, set: Set) {
        let mut entries = Vec::new();
        for cost in costs(self.unit) {
            if cost.role != Role::Whole {
                entries.push(self.define_pass(set, &cost).unwrap_or("0".into()));
            }
        }
        self.add_table("facc_codelet", "passes", entries);
    }

    fn define_pass(&mut self, set: Set, cost: &Cost) -> Option<String> {
        let layout = set.layout_of(cost)?;
        let (role, radix) = (cost.role, usize::from(cost.radix));
        if !codelets::has_pass(self.lanes, role, radix, layout) {
            return None;
        }
        if is_shared(role, radix) {
            return Some("NAME(prime)".into());
        }

        let name = format!("{}{radix}_{}", role.name(), layout.name());
        Some(self.define(&name, |name, lanes| {
            codelets::pass(name, lanes, role, radix, Side::general(layout))
        }))
    }

    fn add_wholes(&mut self) {
        let (layouts, gains) = (Sides::both(Layout::Pairs), Sides::both(Gains::Given));
        let mut entries = Vec::new();
        for cost in costs(self.unit) {
            if cost.role == Role::Whole {
                let points = usize::from(cost.radix);
                entries.push(self.define(&format!("whole{points}"), |name, lanes| {
                    codelets::whole(name, lanes, points, layouts, gains, false)
                }));
            }
        }
        self.add_table("facc_fused", "kernels", entries);
    }

    /// The product with the matrix needs vectors.
    fn add_product_and_dense(&mut self) {
        self.text += &codelets::product(self.lanes);
        self.members.push(".product = NAME(product)".into());
        if self.lanes.count > 1 {
            self.add_hand_written("dense");
            self.members.push(".dense = NAME(dense)".into());
        }
    }

    fn add_real_passes(&mut self, pass: RealPass) {
        let functions = Layout::ALL.map(|layout| {
            let name = format!("{}_{}", pass.name(), layout.name());
            self.define(&name, |name, lanes| {
                codelets::real_pass(name, lanes, layout, pass)
            })
        });
        self.members
            .push(format!(".{} = {{{}}}", pass.name(), list(functions)));
    }

    fn add_packed_real_passes(&mut self) {
        if self.lanes.count == 1 {
            return;
        }
        for (member, pass, gains) in [
            ("packed_untangle", RealPass::Untangle, Gains::Given),
            ("packed_tangle", RealPass::Tangle, Gains::Given),
            ("plain_untangle", RealPass::Untangle, Gains::One),
        ] {
            let function = self.define(member, |name, lanes| {
                codelets::packed_real_pass(name, lanes, pass, gains)
            });
            self.members.push(format!(".{member} = {function}"));
        }
    }

    /// Without vectors, lines are transformed one by one.
    fn add_lines(&mut self) {
        if self.lanes.count == 1 {
            self.members.push(".across = 0".into());
            return;
        }

        self.add_hand_written("scan");
        let mut members = vec![".scan = NAME(scan)".to_owned()];
        for (member, is_inverse) in [("rows", false), ("inverse_rows", true)] {
            for points in short_rows(self.unit) {
                let function = self.define(&format!("{member}{points}"), |name, lanes| {
                    codelets::rows(name, lanes, points, is_inverse)
                });
                members.push(format!(".{member}[{points}] = {function}"));
            }
        }
        for (member, has_twiddles) in [("columns", false), ("twiddled_columns", true)] {
            for &radix in column_radices(has_twiddles) {
                let function = self.define(&format!("{member}{radix}"), |name, lanes| {
                    codelets::columns(name, lanes, radix, has_twiddles)
                });
                members.push(format!(".{member}[{radix}] = {function}"));
            }
        }

        let across = format!("{{{}}}", list(members));
        self.add_table("facc_across", "across", vec![across]);
    }
}
