//! Times the plans of one size against its default plan.

use crate::measure::arrays::Arrays;
use crate::measure::kernel::{self, Kernel};
use crate::measure::size::Size;
use crate::measure::timing;
use anyhow::{Context, Result};
use facc_kernels::{Plan, Precision};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};
use std::iter;
use std::sync::{PoisonError, RwLock};

/// A larger transform takes so long that it gets fewer rounds.
const SMALL_BYTES: usize = 1 << 20;

/// Many threads may make plans at once, but while one times a plan the others do neither.
pub struct Stopwatch {
    pub size: Size,
    pub default: Plan,
    reference: Kernel,
    arrays: RwLock<Arrays>,
}

impl Stopwatch {
    pub fn new(size: Size) -> Result<Stopwatch> {
        let planned =
            kernel::default_plan(size).and_then(|plan| Some((Kernel::native(size, &plan)?, plan)));
        let (reference, default) = planned.with_context(|| {
            format!("there is no memory to plan {size}\nhelp: tune smaller sizes")
        })?;
        Ok(Stopwatch {
            size,
            default,
            reference,
            arrays: RwLock::new(Arrays::noisy(size)),
        })
    }

    /// A plan's time over the default plan's, well enough to steer a search. `None` if it cannot run.
    pub fn trial(&self, plan: &Plan) -> Option<f64> {
        let planning = self.arrays.read().unwrap_or_else(PoisonError::into_inner);
        let kernel = Kernel::native(self.size, plan)?;
        drop(planning);
        let times = self.race(
            &[&self.reference, &kernel],
            if self.size.bytes() <= SMALL_BYTES {
                7
            } else {
                3
            },
        );
        Some(times[1] / times[0])
    }

    /// Nanoseconds for the default plan, for each of `plans` and for the rival, well enough to choose a winner.
    /// `None` if a plan cannot run.
    ///
    /// Where its tables lie, and what ran before it, can move a plan's time. So each is made several
    /// times over, its copies run in different places of the order, and it gets their median.
    pub fn finals(&self, plans: &[Plan], rival: Option<&Kernel>) -> Option<Vec<f64>> {
        let (copies, rounds) = if self.size.bytes() <= SMALL_BYTES {
            (5, 21)
        } else {
            (3, 5)
        };
        let plans: Vec<&Plan> = iter::once(&self.default).chain(plans).collect();
        let count = plans.len() + usize::from(rival.is_some());
        let mut order: Vec<usize> = (0..copies * count).map(|place| place % count).collect();
        order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
        let make = |entrant: &usize| {
            plans
                .get(*entrant)
                .and_then(|plan| Kernel::native(self.size, plan))
        };
        let made: Vec<Option<Kernel>> = order.iter().map(make).collect();
        let entered = order.iter().zip(&made);
        let kernels = entered.map(|(entrant, made)| {
            if *entrant < plans.len() {
                made.as_ref()
            } else {
                rival
            }
        });
        let times = self.race(&kernels.collect::<Option<Vec<_>>>()?, rounds);
        let of = |entrant: usize| {
            (0..order.len())
                .filter(|at| order[*at] == entrant)
                .map(|at| times[at])
                .collect()
        };
        Some((0..count).map(of).map(timing::median).collect())
    }

    fn race(&self, kernels: &[&Kernel], rounds: usize) -> Vec<f64> {
        let mut arrays = self.arrays.write().unwrap_or_else(PoisonError::into_inner);
        timing::race(kernels.len(), rounds, |index, calls| {
            kernels[index].run(&mut arrays, calls)
        })
    }

    /// Whether a kernel turns noise into what the default plan does, but for rounding.
    pub fn agrees(&self, kernel: &Kernel) -> bool {
        let mut arrays = self.arrays.write().unwrap_or_else(PoisonError::into_inner);
        let [expected, found] = [&self.reference, kernel].map(|kernel| {
            arrays.output.bytes().fill(0);
            kernel.run(&mut arrays, 1);
            arrays.output.numbers(self.size.precision)
        });
        let epsilon = if self.size.precision == Precision::F32 {
            f32::EPSILON.into()
        } else {
            f64::EPSILON
        };
        let error: f64 = expected
            .iter()
            .zip(found)
            .map(|(expected, found)| (expected - found).powi(2))
            .sum();
        let energy: f64 = expected.iter().map(|number| number * number).sum();
        error.sqrt() <= 4.0 * epsilon * (self.size.points as f64 + 1.0).log2() * energy.sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_that_computes_something_else_does_not_agree() {
        for precision in Precision::ALL {
            let watch = Stopwatch::new(Size {
                precision,
                points: 64,
            })
            .unwrap();
            let convolution =
                |points| Kernel::native(Size { precision, points }, &Plan::Bluestein(128)).unwrap();
            assert!(watch.agrees(&convolution(64)));
            assert!(!watch.agrees(&convolution(63)));
            assert_eq!(
                (
                    watch.trial(&Plan::Rader),
                    watch.finals(&[Plan::Rader], Some(&convolution(64)))
                ),
                (None, None)
            );
        }
    }
}
