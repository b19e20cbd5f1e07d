//! Times contestants side by side, on a machine whose speed comes and goes.
//!
//! One call is too short for the clock, so calls are timed in batches. In a round each contestant runs one batch. A slow
//! spell of the machine lasts longer than a round, so it leaves the ratios within a round as they are.
//!
//! The racer and the benchmarks in `benches/` compile this file too, so it uses nothing but `std`.

use std::time::{Duration, Instant};

/// How the number of calls in a batch is chosen.
#[derive(Clone, Copy)]
pub struct Batching {
    /// A batch lasts at least this long.
    pub duration: Duration,
    /// The number of calls starts at one, and is multiplied by this until it does.
    pub growth: usize,
}

/// Short batches, for a tuner that has thousands of plans to time.
const QUICK: Batching = Batching {
    duration: Duration::from_micros(25),
    growth: 4,
};
const MAX_CALLS: usize = 1 << 22;

/// Returns `times[contestant][round]`, in nanoseconds for one call.
///
/// `repeat` is given the index of a contestant, and the number of calls to make of it.
pub fn rounds(
    contestants: usize,
    rounds: usize,
    batching: Batching,
    mut repeat: impl FnMut(usize, usize),
) -> Vec<Vec<f64>> {
    let mut batch_sizes = Vec::new();
    for contestant in 0..contestants {
        batch_sizes.push(batch_size(contestant, batching, &mut repeat));
    }

    let mut times = vec![Vec::new(); contestants];
    for _ in 0..rounds.max(1) {
        for (contestant, &calls) in batch_sizes.iter().enumerate() {
            let nanoseconds = time_batch(contestant, calls, &mut repeat).as_nanos() as f64;
            times[contestant].push(nanoseconds.max(1.0) / calls as f64);
        }
    }
    times
}

/// Returns the nanoseconds for one call of each contestant. `repeat` is as for [`rounds`].
///
/// The first contestant gets its least time. Each other gets that, times the median of its ratio to the first.
pub fn race(contestants: usize, count: usize, repeat: impl FnMut(usize, usize)) -> Vec<f64> {
    relative_to_first(&rounds(contestants, count, QUICK, repeat))
}

/// Rounds a time to three digits, which is all that a measurement holds.
pub fn rounded(time: f64) -> f32 {
    format!("{time:.2e}").parse().unwrap_or(f32::MAX)
}

/// Of an even number of values, this takes the higher of the middle two.
pub fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// The median, over the rounds, of one contestant's time divided by another's.
pub fn median_ratio(times: &[f64], baseline: &[f64]) -> f64 {
    let mut ratios = Vec::new();
    for (time, base) in times.iter().zip(baseline) {
        ratios.push(time / base);
    }
    median(ratios)
}

fn batch_size(
    contestant: usize,
    batching: Batching,
    repeat: &mut impl FnMut(usize, usize),
) -> usize {
    let mut calls = 1;
    while calls <= MAX_CALLS {
        // Twice, so that one interruption does not make a short batch look long enough.
        if (0..2).all(|_| time_batch(contestant, calls, repeat) >= batching.duration) {
            return calls;
        }
        calls *= batching.growth;
    }
    1
}

fn time_batch(contestant: usize, calls: usize, repeat: &mut impl FnMut(usize, usize)) -> Duration {
    // One call first, to bring its tables back into the cache.
    repeat(contestant, 1);

    let start = Instant::now();
    repeat(contestant, calls);
    start.elapsed()
}

fn relative_to_first(times: &[Vec<f64>]) -> Vec<f64> {
    let Some(first) = times.first() else {
        return Vec::new();
    };
    let least = first.iter().copied().fold(f64::INFINITY, f64::min);
    times
        .iter()
        .map(|own| least * median_ratio(own, first))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_spell_and_an_interruption_leave_the_ratio() {
        let first = vec![100.0, 200.0, 400.0, 700.0, 200.0];
        let second = vec![900.0, 150.0, 300.0, 75.0, 150.0];
        assert_eq!(relative_to_first(&[first, second]), [100.0, 75.0]);
    }

    #[test]
    fn a_time_is_rounded_to_three_digits() {
        for (time, wanted) in [(1234.5, 1230.0), (0.012_345, 0.0123), (999.9, 1000.0)] {
            assert_eq!(rounded(time), wanted);
        }
    }
}
