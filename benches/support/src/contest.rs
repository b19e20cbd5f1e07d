//! Times closures side by side.

use crate::timing::{self, Batching};
use std::array;
use std::time::Duration;

/// The batches are longer than the tuner's, since a benchmark has fewer things to time.
const BATCHING: Batching = Batching {
    duration: Duration::from_micros(100),
    growth: 2,
};

/// One call of the thing that is timed.
pub type Contestant<'a> = Box<dyn FnMut() + 'a>;

/// Returns `times[contestant][round]`, in nanoseconds for one call.
pub fn rounds(count: usize, contestants: &mut [Contestant]) -> Vec<Vec<f64>> {
    timing::rounds(contestants.len(), count, BATCHING, |index, calls| {
        let contestant = &mut contestants[index];
        for _ in 0..calls {
            contestant();
        }
    })
}

/// Returns each contestant's median over the rounds, in nanoseconds for one call.
pub fn medians<const N: usize>(count: usize, mut contestants: [Contestant; N]) -> [f64; N] {
    let times = rounds(count, &mut contestants);
    array::from_fn(|index| timing::median(times[index].clone()))
}

/// The mean to take of ratios.
pub fn geometric_mean(values: &[f64]) -> f64 {
    let logarithms: f64 = values.iter().copied().map(f64::ln).sum();
    (logarithms / values.len() as f64).exp()
}
