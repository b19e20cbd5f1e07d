//! The plans of passes for one size, as a space to search.
//!
//! A point has these factors: instruction set, first radix, last radix, block, padding, tile, and the middle radices.
//!
//! A radix factor states only a preference. The pass gets the nearest radix, smaller if possible, that the instruction
//! set has and that divides what is left of the size. So most points are feasible, and a change of instruction set
//! alone leads to a valid plan.

use super::search::Problem;
use crate::measure::Size;
use facc_kernels::{Cost, Isa, Passes, Plan, Precision, Role, Tuning, Unit, estimate};
use std::collections::BTreeSet;

/// Middle passes beyond this many share the last factor.
const MAX_MIDDLE_FACTORS: usize = 5;
/// The range of `Passes::block`, which is the logarithm of a number of bytes.
const MIN_BLOCK: usize = 10;
const MAX_BLOCK: usize = 20;
/// A transform of at most this many bytes fits in the nearest cache, and gains nothing from tiles.
const MAX_UNTILED_BYTES: usize = 1 << 14;

pub struct Space {
    size: Size,
    /// For each instruction set that can compute the size, narrowest first.
    units: Vec<Codelets>,
    /// For each role, the radices of any unit that divide the size, in rising order.
    first_radices: Vec<u8>,
    middle_radices: Vec<u8>,
    last_radices: Vec<u8>,
}

/// The codelets of one instruction set.
struct Codelets {
    unit: Unit,
    costs: Vec<Cost>,
    /// The plan that the estimator picks with these costs.
    estimated: Plan,
}

impl Codelets {
    fn find(&self, role: Role, radix: u8) -> Option<&Cost> {
        let mut costs = self.costs.iter();
        costs.find(|cost| cost.role == role && cost.radix == radix)
    }

    /// Picks a radix that divides `remaining`: `radices[preferred]`, or the next below it, or else the next above.
    fn pick(&self, role: Role, radices: &[u8], preferred: usize, remaining: usize) -> Option<u8> {
        let (up_to, above) = radices.split_at_checked(preferred + 1)?;
        let mut order = up_to.iter().rev().chain(above).copied();
        order.find(|&radix| {
            remaining.is_multiple_of(radix.into()) && self.find(role, radix).is_some()
        })
    }

    /// The database's time for one pass of a plan.
    fn pass_time(&self, passes: &Passes, index: usize) -> f64 {
        let is_near = stride(passes, index, self.unit.precision) < Tuning::FAR;
        match self.find(passes.role(index), passes.radices[index]) {
            Some(cost) if is_near => cost.near.into(),
            Some(cost) => cost.far.into(),
            None => f32::MAX.into(),
        }
    }

    /// How many steps a plan's block, tile and padding are from those that the estimator would pick.
    fn blocking_distance(&self, passes: &Passes) -> u8 {
        let Plan::Passes(estimated) = &self.estimated else {
            return 0;
        };
        let radices = passes.radices.clone();
        let usual = canonical(
            Passes {
                radices,
                ..*estimated
            },
            self.unit.precision,
        );

        usual.block.abs_diff(passes.block)
            + usual.tile.abs_diff(passes.tile)
            + u8::from(usual.padded != passes.padded)
    }
}

impl Space {
    /// `isas` come narrowest first. The codelet times in `tuning` give the prior.
    pub fn new(size: Size, isas: &[Isa], tuning: &Tuning) -> Space {
        let mut units = Vec::new();
        for &isa in isas {
            let unit = size.unit(isa);
            let costs = tuning.costs(unit);
            if let Some((estimated, _)) = estimate(size.points, unit, &costs) {
                units.push(Codelets {
                    unit,
                    costs,
                    estimated,
                });
            }
        }

        Space {
            size,
            first_radices: dividing_radices(&units, Role::First, size.points),
            middle_radices: dividing_radices(&units, Role::Middle, size.points),
            last_radices: dividing_radices(&units, Role::Last, size.points),
            units,
        }
    }

    /// For each instruction set that can compute the size, the plan that the codelet times make cheapest.
    pub fn estimates(&self) -> impl Iterator<Item = &Plan> {
        self.units.iter().map(|codelets| &codelets.estimated)
    }

    /// The form in which the search would give this plan.
    pub fn canonical(&self, plan: &Plan) -> Plan {
        match plan {
            Plan::Passes(passes) => Plan::Passes(canonical(passes.clone(), self.size.precision)),
            other => other.clone(),
        }
    }
}

impl Problem for Space {
    type Design = Passes;

    fn factors(&self) -> Vec<usize> {
        let bits = self.size.points.ilog2() as usize;
        let bytes = self.size.bytes();

        // A block that holds the whole transform is as good as any larger one.
        let largest_block =
            (bytes.next_power_of_two().ilog2() as usize).clamp(MIN_BLOCK, MAX_BLOCK);
        let blocks = largest_block - MIN_BLOCK + 1;
        let paddings = blocks.min(2);
        // A tile is a square of vectors.
        let tiles = if bytes <= MAX_UNTILED_BYTES {
            1
        } else {
            (bits / 2 - 2).min(7)
        };

        let mut factors = vec![
            self.units.len(),
            self.first_radices.len(),
            self.last_radices.len(),
            blocks,
            paddings,
            tiles,
        ];
        for _ in 0..(bits / 3).clamp(1, MAX_MIDDLE_FACTORS) {
            factors.push(self.middle_radices.len().max(1));
        }
        factors
    }

    fn design(&self, point: &[usize]) -> Option<Passes> {
        let (&[unit, first, last, block, padding, tile], middles) = point.split_first_chunk()?;
        let codelets = &self.units[unit];
        let mut remaining = self.size.points;

        let first = codelets.pick(Role::First, &self.first_radices, first, remaining)?;
        remaining /= usize::from(first);
        if 2 * remaining < codelets.unit.lanes() {
            return None;
        }

        let last = codelets.pick(Role::Last, &self.last_radices, last, remaining)?;
        remaining /= usize::from(last);

        let mut radices = vec![first];
        while remaining > 1 {
            let preferred = middles[middles.len().min(radices.len()) - 1];
            let middle = codelets.pick(Role::Middle, &self.middle_radices, preferred, remaining)?;
            radices.push(middle);
            remaining /= usize::from(middle);
        }
        radices.push(last);

        let passes = Passes {
            isa: codelets.unit.isa,
            radices,
            block: (MIN_BLOCK + block) as u8,
            padded: padding == 1,
            tile: tile as u8,
        };
        Some(canonical(passes, self.size.precision))
    }

    fn prior(&self, passes: &Passes) -> f64 {
        let mut units = self.units.iter();
        let Some(codelets) = units.find(|codelets| codelets.unit.isa == passes.isa) else {
            return f64::MAX;
        };

        // A first radix that does not fill its vectors leaves lanes idle in every later pass.
        let first = usize::from(passes.radices[0]);
        let waste = first.next_multiple_of(codelets.unit.lanes()) as f64 / first as f64;
        let mut time = codelets.pass_time(passes, 0);
        for index in 1..passes.radices.len() {
            time += codelets.pass_time(passes, index) * waste;
        }

        // Codelet times say nothing about blocking, so the estimator's own is slightly preferred.
        time * (1.0 + 0.001 * f64::from(codelets.blocking_distance(passes)))
    }
}

fn dividing_radices(units: &[Codelets], role: Role, points: usize) -> Vec<u8> {
    let mut radices = BTreeSet::new();
    for codelets in units {
        for cost in &codelets.costs {
            if cost.role == role && points.is_multiple_of(cost.radix.into()) {
                radices.insert(cost.radix);
            }
        }
    }
    radices.into_iter().collect()
}

/// Gives one form to all the block sizes that make the same passes run depth first, so that they share a trial.
fn canonical(passes: Passes, precision: Precision) -> Passes {
    let mut largest = 0;
    for index in 1..passes.radices.len() {
        let block = stride(&passes, index, precision).ilog2() as u8;
        if block >= passes.block {
            return Passes { block, ..passes };
        }
        largest = largest.max(block);
    }

    // No pass runs depth first, so there is nothing to pad.
    Passes {
        block: largest + 1,
        padded: false,
        ..passes
    }
}

/// The bytes between two inputs of a butterfly, in the pass with this index.
pub fn stride(passes: &Passes, index: usize, precision: Precision) -> usize {
    let others = match index {
        0 => &passes.radices[1..],
        _ => &passes.radices[..index],
    };
    let points: usize = others.iter().copied().map(usize::from).product();
    2 * precision.bytes() * points
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tune::search::{Settings, Technique, search};
    use facc_kernels::feasible;

    #[test]
    fn every_design_is_feasible_and_each_instruction_set_is_reached() {
        let isas = [Isa::Plain, Isa::Sse2, Isa::Avx2, Isa::Avx512];
        let settings = Settings {
            trials: 300,
            techniques: vec![Technique::Random],
            parts: 1,
            entropy: false,
            ..Settings::default()
        };

        for precision in Precision::ALL {
            for points in [320, 960, 4096, 1 << 22] {
                let space = Space::new(Size { precision, points }, &isas, &Tuning::default());
                let mut reached = BTreeSet::new();
                for trial in search(&space, &settings, |_| Some(1.0)) {
                    reached.insert(trial.design.isa);
                    let plan = Plan::Passes(trial.design);
                    assert_eq!(feasible(&plan, points, precision), Ok(()));
                }
                assert_eq!(reached, isas.into(), "{points}");
            }
        }
    }

    #[test]
    fn blocks_that_split_the_passes_alike_have_one_form() {
        // The passes join parts of 2^7, 2^10 and 2^13 bytes.
        let cases = [
            (10, 10, true),
            (11, 13, true),
            (13, 13, true),
            (14, 14, false),
            (20, 14, false),
        ];
        for (block, wanted_block, wanted_padding) in cases {
            let passes = Passes {
                isa: Isa::Avx2,
                radices: vec![16, 8, 8, 4],
                block,
                padded: true,
                tile: 0,
            };
            let found = canonical(passes, Precision::F32);
            assert_eq!((found.block, found.padded), (wanted_block, wanted_padding));
        }
    }
}
