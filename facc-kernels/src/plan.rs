//! How a transform is computed, as plain data.

use crate::catalogue::{Cost, Role};
use crate::library::list;
use crate::unit::{Isa, Unit};
use std::ffi::c_int;

const MOST_PASSES: usize = 23;

/// A way to compute a complex DFT of one size and precision.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Plan {
    /// One kernel without a loop.
    Whole(Isa),
    /// Codelets, one after another.
    Passes(Passes),
    /// A product with the matrix, for small odd sizes.
    Dense(Isa),
    /// A prime as a cyclic convolution of one point less, which gets its estimated plan.
    Rader,
    /// Any size as a cyclic convolution of this length, at least `2 * points - 1`, which gets its estimated plan.
    Bluestein(u32),
}

/// Decimation in time. The first pass reads the input into scratch, and the last writes the output.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Passes {
    /// Sets the width of the vectors.
    pub isa: Isa,
    /// From first to last: at least two. A first or last radix of one only converts.
    pub radices: Vec<u8>,
    /// Passes that join parts of `2^block` bytes or more go depth first.
    pub block: u8,
    /// Whether a cache line is left between those parts.
    pub padded: bool,
    /// The first pass writes `2^tile` neighbours before it moves on. Zero reads the input in order.
    pub tile: u8,
}

impl Passes {
    /// The role of the pass with this index.
    pub fn role(&self, index: usize) -> Role {
        match index {
            0 => Role::First,
            _ if index + 1 == self.radices.len() => Role::Last,
            _ => Role::Middle,
        }
    }
}

/// A plan as the runtime takes it: a `facc_recipe`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Recipe {
    length: u32,
    method: u8,
    isa: u8,
    block: u8,
    padded: u8,
    tile: u8,
    count: u8,
    radix: [u8; MOST_PASSES],
}

impl Recipe {
    /// As C.
    pub(crate) fn initialiser(&self) -> String {
        let Recipe {
            length,
            method,
            isa,
            block,
            padded,
            tile,
            count,
            radix,
        } = *self;
        let radices = list(&radix[..usize::from(count).max(1)]);
        format!(
            "{{{length}, {}, {{{radices}}}}}",
            list([method, isa, block, padded, tile, count])
        )
    }
}

impl From<&Plan> for Recipe {
    /// Too many passes make a recipe of none, which the runtime refuses.
    fn from(plan: &Plan) -> Recipe {
        let of = |method: u8, isa: Isa| Recipe {
            method,
            isa: isa as u8,
            ..Recipe::default()
        };
        match *plan {
            Plan::Whole(isa) => of(0, isa),
            Plan::Passes(Passes {
                isa,
                ref radices,
                block,
                padded,
                tile,
            }) => {
                let mut recipe = Recipe {
                    block,
                    padded: padded.into(),
                    tile,
                    ..of(1, isa)
                };
                if let Some(radix) = recipe.radix.get_mut(..radices.len()) {
                    radix.copy_from_slice(radices);
                    recipe.count = radices.len() as u8;
                }
                recipe
            }
            Plan::Dense(isa) => of(2, isa),
            Plan::Rader => of(3, Isa::Plain),
            Plan::Bluestein(length) => Recipe {
                length,
                ..of(4, Isa::Plain)
            },
        }
    }
}

impl From<&Recipe> for Plan {
    fn from(recipe: &Recipe) -> Plan {
        let (isa, Recipe { block, tile, .. }) = (Isa::ALL[usize::from(recipe.isa)], *recipe);
        match recipe.method {
            0 => Plan::Whole(isa),
            1 => {
                let radices = recipe.radix[..recipe.count.into()].to_vec();
                Plan::Passes(Passes {
                    isa,
                    radices,
                    block,
                    padded: recipe.padded != 0,
                    tile,
                })
            }
            2 => Plan::Dense(isa),
            3 => Plan::Rader,
            _ => Plan::Bluestein(recipe.length),
        }
    }
}

/// A `facc_pass`, of which only the numbers that shape its loops are read.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(crate) struct Pass {
    pub count: usize,
    pub groups: usize,
    pub stride: usize,
    pub gap: usize,
    pub steps: [usize; 3],
    rest: [usize; 4],
}

unsafe extern "C" {
    fn facc2_host_lay_out(
        recipe: &Recipe,
        width: usize,
        lanes: usize,
        passes: &mut [Pass; MOST_PASSES],
    ) -> u32;
    fn facc2_host_estimate(
        points: usize,
        width: usize,
        lanes: usize,
        reverses: c_int,
        costs: *const Cost,
        count: usize,
        recipe: &mut Recipe,
    ) -> f32;
}

/// The whole kernel or the passes that `costs` make cheapest on this unit, with their nanoseconds.
pub fn estimate(points: usize, unit: Unit, costs: &[Cost]) -> Option<(Plan, f32)> {
    estimate_for(points, unit, false, costs)
}

/// The same among the passes that can write bit-reversed order, if `reverses`.
pub(crate) fn estimate_for(
    points: usize,
    unit: Unit,
    reverses: bool,
    costs: &[Cost],
) -> Option<(Plan, f32)> {
    let (mut recipe, width) = (Recipe::default(), unit.precision.bytes());
    let least = |cost: &Cost| if cost.role == Role::Middle { 2 } else { 1 };
    let usable: Vec<Cost> = costs
        .iter()
        .copied()
        .filter(|cost| cost.radix >= least(cost))
        .collect();
    // SAFETY: the function reads `usable`, divides only by its radices, and writes the recipe.
    let time = unsafe {
        facc2_host_estimate(
            points,
            width,
            unit.lanes(),
            reverses.into(),
            usable.as_ptr(),
            usable.len(),
            &mut recipe,
        )
    };
    recipe.isa = unit.isa as u8;
    (time > 0.0).then(|| (Plan::from(&recipe), time))
}

/// The passes of a feasible plan as the runtime runs them, and the last whose parts have no gaps between them.
pub(crate) fn lay_out(plan: &Passes, unit: Unit) -> (Vec<Pass>, usize) {
    let (recipe, mut passes) = (
        Recipe::from(&Plan::Passes(plan.clone())),
        [Pass::default(); MOST_PASSES],
    );
    assert!(
        recipe.count >= 2 && recipe.block < 31 && !plan.radices.contains(&0),
        "{plan:?} is not feasible"
    );
    // SAFETY: the function writes one pass for each radix, and divides only by them and by the unit's sizes.
    let inner =
        unsafe { facc2_host_lay_out(&recipe, unit.precision.bytes(), unit.lanes(), &mut passes) };
    (passes[..plan.radices.len()].to_vec(), inner as usize)
}
