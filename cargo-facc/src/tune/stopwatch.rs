//! Times the plans of one size against its default plan.

use crate::measure::arrays::Arrays;
use crate::measure::kernel::{self, Kernel};
use crate::measure::{Size, timing};
use anyhow::{Result, bail};
use facc_kernels::{Plan, Precision};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};
use std::sync::{PoisonError, RwLock};

/// A transform of more bytes than this takes so long that it gets fewer rounds.
const LARGE_BYTES: usize = 1 << 20;

/// How long a size is timed for.
struct Effort {
    trial_rounds: usize,
    final_rounds: usize,
    /// How often each plan is made for the finals.
    copies: usize,
}

const SMALL_EFFORT: Effort = Effort {
    trial_rounds: 7,
    final_rounds: 21,
    copies: 5,
};
const LARGE_EFFORT: Effort = Effort {
    trial_rounds: 3,
    final_rounds: 5,
    copies: 3,
};

pub struct Stopwatch {
    size: Size,
    /// The plan that the size has without tuning.
    pub default_plan: Plan,
    default_kernel: Kernel,
    effort: Effort,
    /// Planning holds the lock for reading, and timing for writing. So many threads may make plans at once, but while
    /// one times a plan the others do nothing.
    arrays: RwLock<Arrays>,
}

/// Nanoseconds for one call.
#[derive(Debug)]
pub struct FinalTimes {
    pub default: f64,
    pub plans: Vec<f64>,
    pub rival: Option<f64>,
}

impl Stopwatch {
    pub fn new(size: Size) -> Result<Stopwatch> {
        if let Some(default_plan) = kernel::default_plan(size)
            && let Some(default_kernel) = Kernel::native(size, &default_plan)
        {
            let is_large = size.bytes() > LARGE_BYTES;
            return Ok(Stopwatch {
                size,
                default_plan,
                default_kernel,
                effort: if is_large { LARGE_EFFORT } else { SMALL_EFFORT },
                arrays: RwLock::new(Arrays::with_noise(size)),
            });
        }
        bail!("there is no memory to plan {size}\nhelp: tune smaller sizes")
    }

    /// Measures a plan's time over the default plan's, well enough to steer a search. Returns `None` if it cannot run.
    pub fn trial(&self, plan: &Plan) -> Option<f64> {
        let planning = self.arrays.read().unwrap_or_else(PoisonError::into_inner);
        let kernel = Kernel::native(self.size, plan)?;
        drop(planning);

        let times = self.race(&[&self.default_kernel, &kernel], self.effort.trial_rounds);
        Some(times[1] / times[0])
    }

    /// Times the default plan, `plans` and the rival, well enough to choose a winner. Returns `None` if a plan cannot run.
    ///
    /// Where a plan's tables lie, and what ran before it, can move its time. So each is made several times over, its
    /// copies run at different places in the order, and it gets their median.
    pub fn finals(&self, plans: &[Plan], rival: Option<&Kernel>) -> Option<FinalTimes> {
        let mut native = vec![&self.default_plan];
        native.extend(plans);

        // The contestants are numbered as in `native`, and the rival comes after them.
        let count = native.len() + usize::from(rival.is_some());
        let mut order: Vec<usize> = (0..count)
            .cycle()
            .take(self.effort.copies * count)
            .collect();
        order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));

        let mut copies = Vec::new();
        for &contestant in &order {
            copies.push(match native.get(contestant) {
                Some(plan) => Some(Kernel::native(self.size, plan)?),
                None => None,
            });
        }
        let mut kernels = Vec::new();
        for copy in &copies {
            kernels.push(copy.as_ref().or(rival)?);
        }

        let mut times = vec![Vec::new(); count];
        for (&contestant, time) in order
            .iter()
            .zip(self.race(&kernels, self.effort.final_rounds))
        {
            times[contestant].push(time);
        }

        let medians: Vec<f64> = times.into_iter().map(timing::median).collect();
        Some(FinalTimes {
            default: medians[0],
            plans: medians[1..native.len()].to_vec(),
            rival: medians.get(native.len()).copied(),
        })
    }

    /// Whether a kernel turns noise into what the default plan does, but for rounding.
    pub fn agrees(&self, kernel: &Kernel) -> bool {
        let expected = self.output_of(&self.default_kernel);
        let found = self.output_of(kernel);

        let mut error = 0.0;
        let mut energy = 0.0;
        for (expected, found) in expected.iter().zip(found) {
            error += (expected - found).powi(2);
            energy += expected * expected;
        }

        let epsilon = match self.size.precision {
            Precision::F32 => f32::EPSILON.into(),
            Precision::F64 => f64::EPSILON,
        };
        error.sqrt() <= 4.0 * epsilon * (self.size.points as f64 + 1.0).log2() * energy.sqrt()
    }

    fn output_of(&self, kernel: &Kernel) -> Vec<f64> {
        let mut arrays = self.arrays.write().unwrap_or_else(PoisonError::into_inner);
        arrays.output.bytes().fill(0);
        kernel.run(&mut arrays, 1);
        arrays.output.numbers(self.size.precision)
    }

    fn race(&self, kernels: &[&Kernel], rounds: usize) -> Vec<f64> {
        let mut arrays = self.arrays.write().unwrap_or_else(PoisonError::into_inner);
        timing::race(kernels.len(), rounds, |index, calls| {
            kernels[index].run(&mut arrays, calls)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn convolution(precision: Precision, points: usize) -> Kernel {
        Kernel::native(Size { precision, points }, &Plan::Bluestein(128)).unwrap()
    }

    #[test]
    fn a_kernel_that_computes_something_else_does_not_agree() {
        for precision in Precision::ALL {
            let stopwatch = Stopwatch::new(Size::new(precision, 64)).unwrap();
            assert!(stopwatch.agrees(&convolution(precision, 64)));
            assert!(!stopwatch.agrees(&convolution(precision, 63)));
        }
    }

    #[test]
    fn a_plan_that_cannot_run_has_no_time() {
        let stopwatch = Stopwatch::new(Size::new(Precision::F32, 64)).unwrap();
        let rival = convolution(Precision::F32, 64);
        assert_eq!(stopwatch.trial(&Plan::Rader), None);
        assert!(stopwatch.finals(&[Plan::Rader], Some(&rival)).is_none());
    }
}
