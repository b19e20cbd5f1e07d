//! The plans of passes for one size, as a space to search.

use crate::measure::size::Size;
use crate::tune::search::Problem;
use facc_kernels::{Cost, Isa, Passes, Plan, Precision, Role, Tuning, Unit, estimate};
use std::collections::BTreeSet;

/// Middle passes beyond this many repeat the last one's factor.
const MOST_MIDDLES: usize = 5;
const LEAST_BLOCK: usize = 10;
const MOST_BLOCK: usize = 20;

/// The factors are: instruction set, first radix, last radix, block, padding, tile, and the middle radices.
///
/// A radix factor is a wish for the largest radix up to its own that the instruction set has and that divides what is
/// left. So most points are feasible, and a change of instruction set alone leads somewhere.
pub struct Space {
    size: Size,
    /// Those that can make the size, narrowest first.
    units: Vec<Codelets>,
    /// By role: those of any unit that divide the size, in rising order.
    radices: [Vec<u8>; 3],
}

struct Codelets {
    unit: Unit,
    costs: Vec<Cost>,
    /// What the estimator makes of these costs.
    estimated: Plan,
}

impl Codelets {
    fn find(&self, role: Role, radix: u8) -> Option<&Cost> {
        self.costs
            .iter()
            .find(|cost| (cost.role, cost.radix) == (role, radix))
    }
}

impl Space {
    /// `isas` come narrowest first, and the prior is the codelet database of `tuning`.
    pub fn new(size: Size, isas: &[Isa], tuning: &Tuning) -> Space {
        let Size { precision, points } = size;
        let codelets = |isa: &Isa| {
            let unit = Unit {
                isa: *isa,
                precision,
            };
            let costs = tuning.costs(unit);
            estimate(points, unit, &costs).map(|(estimated, _)| Codelets {
                unit,
                costs,
                estimated,
            })
        };
        let units: Vec<Codelets> = isas.iter().filter_map(codelets).collect();
        let radices = [Role::First, Role::Middle, Role::Last].map(|role| {
            let own = units
                .iter()
                .flat_map(|unit| &unit.costs)
                .filter(|cost| cost.role == role);
            let dividing = own
                .map(|cost| cost.radix)
                .filter(|radix| points.is_multiple_of((*radix).into()));
            dividing.collect::<BTreeSet<u8>>().into_iter().collect()
        });
        Space {
            size,
            units,
            radices,
        }
    }

    /// For each instruction set that can make the size, the plan that the codelet database makes cheapest.
    pub fn estimates(&self) -> impl Iterator<Item = &Plan> {
        self.units.iter().map(|codelets| &codelets.estimated)
    }

    /// The plan as the search would spell it.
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
        let [firsts, middles, lasts] = self.radices.each_ref().map(Vec::len);
        let (bits, bytes) = (self.size.points.ilog2() as usize, self.size.bytes());
        // No part is larger than half of the transform.
        let blocks = (bytes.next_power_of_two().ilog2() as usize).clamp(LEAST_BLOCK, MOST_BLOCK)
            - LEAST_BLOCK
            + 1;
        let paddings = blocks.min(2);
        // A tile is a square of vectors, and is no use to a transform that fits in the nearest cache.
        let tiles = if bytes <= 1 << 14 {
            1
        } else {
            (bits / 2 - 2).min(7)
        };
        let slots = (bits / 3).clamp(1, MOST_MIDDLES);
        [
            vec![self.units.len(), firsts, lasts, blocks, paddings, tiles],
            vec![middles.max(1); slots],
        ]
        .concat()
    }

    fn design(&self, point: &[usize]) -> Option<Passes> {
        let (&[unit, first, last, block, padding, tile], wishes) = point.split_first_chunk()?;
        let codelets = &self.units[unit];
        let grant = |role: Role, wish: usize, rest: usize| {
            let (up_to, beyond) = self.radices[role as usize].split_at_checked(wish + 1)?;
            let fits = |radix: &&u8| {
                rest.is_multiple_of((**radix).into()) && codelets.find(role, **radix).is_some()
            };
            up_to
                .iter()
                .rev()
                .chain(beyond)
                .find(fits)
                .map(|radix| (*radix, rest / usize::from(*radix)))
        };
        let (first, columns) = grant(Role::First, first, self.size.points)?;
        if 2 * columns < codelets.unit.lanes() {
            return None;
        }
        let ((last, mut rest), mut radices) = (grant(Role::Last, last, columns)?, vec![first]);
        while rest > 1 {
            let (middle, left) = grant(
                Role::Middle,
                wishes[wishes.len().min(radices.len()) - 1],
                rest,
            )?;
            radices.push(middle);
            rest = left;
        }
        radices.push(last);
        let (block, padded, tile) = ((LEAST_BLOCK + block) as u8, padding == 1, tile as u8);
        Some(canonical(
            Passes {
                isa: codelets.unit.isa,
                radices,
                block,
                padded,
                tile,
            },
            self.size.precision,
        ))
    }

    fn prior(&self, passes: &Passes) -> f64 {
        let Some(codelets) = self
            .units
            .iter()
            .find(|codelets| codelets.unit.isa == passes.isa)
        else {
            return f64::MAX;
        };
        // A first radix that does not fill its vectors leaves lanes idle in every later pass.
        let first = usize::from(passes.radices[0]);
        let waste = first.next_multiple_of(codelets.unit.lanes()) as f64 / first as f64;
        let time = |index: usize| {
            let cost = codelets.find(passes.role(index), passes.radices[index]);
            let is_near = stride(passes, index, codelets.unit.precision) < Tuning::FAR;
            let time = cost.map_or(f32::MAX, |cost| if is_near { cost.near } else { cost.far });
            f64::from(time) * if index == 0 { 1.0 } else { waste }
        };
        // Codelet times say nothing of the blocking, so the estimator's own is preferred by a hair.
        let oddity = match &codelets.estimated {
            Plan::Passes(usual) => {
                let usual = canonical(
                    Passes {
                        radices: passes.radices.clone(),
                        ..*usual
                    },
                    self.size.precision,
                );
                usual.block.abs_diff(passes.block)
                    + usual.tile.abs_diff(passes.tile)
                    + u8::from(usual.padded != passes.padded)
            }
            _ => 0,
        };
        (0..passes.radices.len()).map(time).sum::<f64>() * (1.0 + 0.001 * f64::from(oddity))
    }
}

/// One spelling for all blocks that send the same passes depth first, so that they share a trial.
fn canonical(passes: Passes, precision: Precision) -> Passes {
    let parts =
        (1..passes.radices.len()).map(|index| stride(&passes, index, precision).ilog2() as u8);
    match parts.clone().find(|part| *part >= passes.block) {
        Some(block) => Passes { block, ..passes },
        None => Passes {
            block: parts.max().unwrap_or(0) + 1,
            padded: false,
            ..passes
        },
    }
}

/// The bytes between the inputs of a butterfly of the pass with this index.
pub fn stride(passes: &Passes, index: usize, precision: Precision) -> usize {
    let others = if index == 0 {
        &passes.radices[1..]
    } else {
        &passes.radices[..index]
    };
    2 * precision.bytes()
        * others
            .iter()
            .map(|radix| usize::from(*radix))
            .product::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tune::search::{Settings, Technique, search};

    #[test]
    fn every_design_is_feasible_and_each_instruction_set_is_reached() {
        let (techniques, isas) = (
            vec![Technique::Random],
            [Isa::Plain, Isa::Sse2, Isa::Avx2, Isa::Avx512],
        );
        let settings = Settings {
            trials: 300,
            techniques,
            parts: 1,
            entropy: false,
            ..Settings::default()
        };
        for precision in Precision::ALL {
            for points in [320, 960, 4096, 1 << 22] {
                let space = Space::new(Size { precision, points }, &isas, &Tuning::default());
                let trials = search(&space, &settings, |_| Some(1.0));
                assert!(
                    isas.iter()
                        .all(|isa| trials.iter().any(|(passes, _)| passes.isa == *isa)),
                    "{points}"
                );
                for (passes, _) in trials {
                    assert_eq!(
                        facc_kernels::feasible(&Plan::Passes(passes), points, precision),
                        Ok(())
                    );
                }
            }
        }
    }

    #[test]
    fn blocks_that_split_the_passes_alike_have_one_spelling() {
        // The passes join parts of 2^7, 2^10 and 2^13 bytes.
        let spelt = |block: u8| {
            let passes = Passes {
                isa: Isa::Avx2,
                radices: vec![16, 8, 8, 4],
                block,
                padded: true,
                tile: 0,
            };
            let Passes { block, padded, .. } = canonical(passes, Precision::F32);
            (block, padded)
        };
        assert_eq!(
            [10, 11, 13, 14, 20].map(spelt),
            [(10, true), (13, true), (13, true), (14, false), (14, false)]
        );
    }
}
