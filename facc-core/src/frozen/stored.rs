//! How an entry stores a call for which the library gets a kernel of its own.
//!
//! `facc-kernels` does not depend on serde, since every clean build waits for that crate.

use crate::json::by_fields;
use facc_kernels::Precision;
use facc_kernels::special::{Call, Layout};

pub struct Kernel {
    points: usize,
    precision: String,
    layouts: [String; 2],
    inverse: bool,
    scaled: bool,
}

by_fields!(Kernel {
    points,
    precision,
    layouts,
    inverse,
    scaled
});

fn name_of(layout: Layout) -> &'static str {
    match layout {
        Layout::Pairs => "pairs",
        Layout::Split => "split",
        Layout::Reversed => "reversed",
    }
}

fn layout_named(name: &str) -> Option<Layout> {
    let layouts = [Layout::Pairs, Layout::Split, Layout::Reversed];
    layouts.into_iter().find(|layout| name_of(*layout) == name)
}

impl Kernel {
    pub fn new(call: &Call) -> Kernel {
        Kernel {
            points: call.points,
            precision: call.precision.name().into(),
            layouts: call.layouts.map(name_of).map(String::from),
            inverse: call.inverse,
            scaled: call.scaled,
        }
    }

    /// `None` if the precision or a layout is unknown.
    pub fn call(&self) -> Option<Call> {
        let [input, output] = &self.layouts;
        let mut precisions = Precision::ALL.into_iter();
        Some(Call {
            points: self.points,
            precision: precisions.find(|known| known.name() == self.precision)?,
            layouts: [layout_named(input)?, layout_named(output)?],
            inverse: self.inverse,
            scaled: self.scaled,
        })
    }
}
