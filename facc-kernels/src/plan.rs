//! How a transform is computed, as plain data.
//!
//! The estimate and the layout of the passes are C that the runtime shares, so that a size gets the same plan at build
//! time as at run time.

use crate::abi::{self, Cost, MOST_PASSES, Pass, Recipe, Role, method};
use crate::text::list;
use crate::unit::{Isa, Unit};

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

/// A plan by decimation in time. The first pass reads the input into scratch, and the last writes the output.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Passes {
    /// The instruction set, which sets the width of the vectors.
    pub isa: Isa,
    /// The radix of each pass, of which there are at least two. A first or last radix of one only converts the layout.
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

impl Recipe {
    fn new(method: u8, isa: Isa) -> Recipe {
        Recipe {
            method,
            isa: isa as u8,
            ..Recipe::default()
        }
    }

    /// Too many passes make a recipe of none, which the runtime refuses.
    fn of_passes(passes: &Passes) -> Recipe {
        let mut recipe = Recipe::new(method::PASSES, passes.isa);
        recipe.block = passes.block;
        recipe.padded = passes.padded.into();
        recipe.tile = passes.tile;

        if let Some(radices) = recipe.radix.get_mut(..passes.radices.len()) {
            radices.copy_from_slice(&passes.radices);
            recipe.count = passes.radices.len() as u8;
        }
        recipe
    }

    /// The recipe as an initialiser in C.
    pub(crate) fn initialiser(&self) -> String {
        let settings = list([
            self.method,
            self.isa,
            self.block,
            self.padded,
            self.tile,
            self.count,
        ]);
        // C allows no empty braces.
        let radices = list(&self.radix[..usize::from(self.count).max(1)]);
        format!("{{{}, {settings}, {{{radices}}}}}", self.length)
    }
}

impl From<&Plan> for Recipe {
    fn from(plan: &Plan) -> Recipe {
        match plan {
            Plan::Whole(isa) => Recipe::new(method::WHOLE, *isa),
            Plan::Passes(passes) => Recipe::of_passes(passes),
            Plan::Dense(isa) => Recipe::new(method::DENSE, *isa),
            Plan::Rader => Recipe::new(method::RADER, Isa::Plain),
            Plan::Bluestein(length) => Recipe {
                length: *length,
                ..Recipe::new(method::BLUESTEIN, Isa::Plain)
            },
        }
    }
}

impl From<&Recipe> for Plan {
    fn from(recipe: &Recipe) -> Plan {
        let isa = Isa::ALL[usize::from(recipe.isa)];
        match recipe.method {
            method::WHOLE => Plan::Whole(isa),
            method::PASSES => Plan::Passes(Passes {
                isa,
                radices: recipe.radix[..recipe.count.into()].to_vec(),
                block: recipe.block,
                padded: recipe.padded != 0,
                tile: recipe.tile,
            }),
            method::DENSE => Plan::Dense(isa),
            method::RADER => Plan::Rader,
            _ => Plan::Bluestein(recipe.length),
        }
    }
}

/// The whole kernel or the passes that `costs` make cheapest on this unit, with their nanoseconds.
pub fn estimate(points: usize, unit: Unit, costs: &[Cost]) -> Option<(Plan, f32)> {
    estimate_reversing(points, unit, false, costs)
}

/// Like [`estimate`], but only among the passes that can write bit-reversed order if `reverses` asks for that.
pub(crate) fn estimate_reversing(
    points: usize,
    unit: Unit,
    reverses: bool,
    costs: &[Cost],
) -> Option<(Plan, f32)> {
    // The C would divide by a radix of zero, and would never finish with a middle radix of one.
    let mut usable = costs.to_vec();
    usable.retain(|cost| cost.radix >= if cost.role == Role::Middle { 2 } else { 1 });

    let mut recipe = Recipe::default();
    // SAFETY: the function reads `usable`, divides only by its radices, and writes the recipe.
    let time = unsafe {
        abi::facc2_host_estimate(
            points,
            unit.precision.bytes(),
            unit.lanes(),
            reverses.into(),
            usable.as_ptr(),
            usable.len(),
            &mut recipe,
        )
    };

    recipe.isa = unit.isa as u8;
    if time > 0.0 {
        Some((Plan::from(&recipe), time))
    } else {
        None
    }
}

/// The passes of a plan as the runtime runs them.
pub(crate) struct LaidOut {
    pub passes: Vec<Pass>,
    /// The index of the last pass whose parts have no gaps between them.
    pub last_contiguous: usize,
}

/// Works out the bounds and strides of each pass. The plan must be feasible.
pub(crate) fn lay_out(plan: &Passes, unit: Unit) -> LaidOut {
    let recipe = Recipe::of_passes(plan);
    assert!(
        recipe.count >= 2 && recipe.block < 31 && !plan.radices.contains(&0),
        "{plan:?} is not feasible"
    );

    let mut passes = [Pass::EMPTY; MOST_PASSES];
    // SAFETY: the function writes one pass for each radix, and divides only by them and by the unit's sizes.
    let last_contiguous = unsafe {
        abi::facc2_host_lay_out(
            &recipe,
            unit.precision.bytes(),
            unit.lanes(),
            passes.as_mut_ptr(),
        )
    };
    LaidOut {
        passes: passes[..plan.radices.len()].to_vec(),
        last_contiguous: last_contiguous as usize,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_survives_as_a_recipe_and_is_written_as_c() {
        let passes = Passes {
            isa: Isa::Avx2,
            radices: vec![8, 4],
            block: 12,
            padded: true,
            tile: 3,
        };
        let cases = [
            (Plan::Whole(Isa::Neon), "{0, 0, 4, 0, 0, 0, 0, {0}}"),
            (Plan::Passes(passes), "{0, 1, 2, 12, 1, 3, 2, {8, 4}}"),
            (Plan::Dense(Isa::Sse2), "{0, 2, 1, 0, 0, 0, 0, {0}}"),
            (Plan::Rader, "{0, 3, 0, 0, 0, 0, 0, {0}}"),
            (Plan::Bluestein(256), "{256, 4, 0, 0, 0, 0, 0, {0}}"),
        ];
        for (plan, initialiser) in cases {
            let recipe = Recipe::from(&plan);
            assert_eq!(recipe.initialiser(), initialiser);
            assert_eq!(Plan::from(&recipe), plan);
        }
    }
}
