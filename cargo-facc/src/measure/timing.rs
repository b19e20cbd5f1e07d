//! Times contestants side by side on a machine whose speed comes and goes. The racer compiles this file too.

use std::time::{Duration, Instant};

const BATCH: Duration = Duration::from_micros(25);

/// Nanoseconds for one call of each contestant. `repeat` is given a contestant and a number of calls to make.
///
/// The first is given its least time. Each other is given that, times the median of its ratio to the first
/// within a round, since a slow spell lasts longer than a round.
pub fn race(contestants: usize, rounds: usize, mut repeat: impl FnMut(usize, usize)) -> Vec<f64> {
    let mut time = |contestant: usize, calls: usize| {
        // One call first, to bring its tables back into the cache.
        repeat(contestant, 1);
        let begun = Instant::now();
        repeat(contestant, calls);
        begun.elapsed()
    };
    let mut enough = |contestant: usize| {
        // Twice, so that one interruption does not leave the batches too short to time.
        let mut lasts =
            |calls: usize| time(contestant, calls) >= BATCH && time(contestant, calls) >= BATCH;
        (0..12)
            .map(|power| 1 << (2 * power))
            .find(|calls| lasts(*calls))
            .unwrap_or(1)
    };
    let calls: Vec<usize> = (0..contestants).map(&mut enough).collect();
    let round = |_| -> Vec<f64> {
        let each = calls.iter().enumerate();
        each.map(|(contestant, calls)| {
            (time(contestant, *calls).as_nanos() as f64).max(1.0) / *calls as f64
        })
        .collect()
    };
    summary(&(0..rounds.max(1)).map(round).collect::<Vec<_>>())
}

/// To three digits, which is all that a timing holds.
pub fn rounded(time: f64) -> f32 {
    format!("{time:.2e}").parse().unwrap_or(f32::MAX)
}

pub fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

fn summary(rounds: &[Vec<f64>]) -> Vec<f64> {
    let time = |contestant: usize| {
        let least = rounds
            .iter()
            .map(|round| round[0])
            .fold(f64::INFINITY, f64::min);
        least
            * median(
                rounds
                    .iter()
                    .map(|round| round[contestant] / round[0])
                    .collect(),
            )
    };
    (0..rounds[0].len()).map(time).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_slow_spell_and_an_interruption_leave_the_ratio() {
        let rounds = [
            [100.0, 900.0],
            [200.0, 150.0],
            [400.0, 300.0],
            [700.0, 75.0],
            [200.0, 150.0],
        ];
        assert_eq!(super::summary(&rounds.map(Vec::from)), [100.0, 75.0]);
    }
}
