//! Times contestants side by side.

use std::time::{Duration, Instant};

pub const ROUNDS: usize = 301;
const BATCH: Duration = Duration::from_micros(100);

pub type Contestant<'a> = Box<dyn FnMut() + 'a>;

/// For each contestant, the nanoseconds for one call in each of its batches, which take turns with the others'.
pub fn batches(rounds: usize, contestants: &mut [Contestant]) -> Vec<Vec<f64>> {
    let time = |contestant: &mut Contestant, calls: usize| {
        let begun = Instant::now();
        (0..calls).for_each(|_| contestant());
        begun.elapsed()
    };
    let enough = |contestant: &mut Contestant| {
        contestant();
        // Twice, or one interruption would leave a batch too short for the clock.
        (0..30)
            .map(|power| 1 << power)
            .find(|calls| (0..2).all(|_| time(contestant, *calls) >= BATCH))
            .unwrap_or(1)
    };
    let calls: Vec<usize> = contestants.iter_mut().map(enough).collect();
    let mut batches = vec![Vec::new(); contestants.len()];
    for _ in 0..rounds {
        for ((contestant, &calls), batches) in contestants.iter_mut().zip(&calls).zip(&mut batches)
        {
            // One call first, to bring its data back into the cache.
            contestant();
            batches.push(time(contestant, calls).as_secs_f64() * 1e9 / calls as f64);
        }
    }
    batches
}

/// Nanoseconds for one call of each: the median of its batches.
pub fn race<const N: usize>(rounds: usize, mut contestants: [Contestant; N]) -> [f64; N] {
    let mut batches = batches(rounds, &mut contestants);
    std::array::from_fn(|index| median(std::mem::take(&mut batches[index])))
}

pub fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}
