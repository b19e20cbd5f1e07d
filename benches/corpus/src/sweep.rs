//! Races every verified size and shape of every function against its original, to show that FACC is never slower.

use crate::arrays;
use crate::libraries::Function;
use facc_bench_support::child::in_child;
use facc_bench_support::contest;
use facc_bench_support::harness::Case;

const SHORT_RACE: usize = 15;
const LONG_RACE: usize = 150;
/// A ratio of at least this is too close to call after a short race.
const CLOSE: f64 = 0.9;
const MAX_SLOWDOWN: f64 = 1.05;

struct Outcome {
    case: &'static Case,
    /// FACC's time over the original's.
    ratio: f64,
    original_ns: f64,
}

pub fn print(functions: &[&Function]) {
    println!("\nFACC's time over the original's, at each function's worst size:");
    let mut total = 0;
    let mut total_slower = 0;

    for function in functions {
        let mut outcomes: Vec<Outcome> = function.harness.cases().iter().map(measure).collect();
        outcomes.sort_by(|a, b| b.ratio.total_cmp(&a.ratio));
        let slower = outcomes
            .iter()
            .filter(|outcome| outcome.ratio > MAX_SLOWDOWN)
            .count();

        let worst: Vec<String> = outcomes[..slower.max(1)].iter().map(describe).collect();
        println!("{:<34} {}", function.label(), worst.join(", "));
        total += outcomes.len();
        total_slower += slower;
    }
    println!(
        "{total_slower} of {total} sizes and shapes are more than 5% slower than their original."
    );
}

fn measure(case: &'static Case) -> Outcome {
    let outcome = race(case, SHORT_RACE);
    if outcome.ratio < CLOSE {
        return outcome;
    }
    race(case, LONG_RACE)
}

/// Each case has a process of its own, since nothing closes the handles that it opens.
fn race(case: &'static Case, rounds: usize) -> Outcome {
    // SAFETY: the benchmark has one thread, and the child prepares only this case.
    let [idle, original, facc] = unsafe {
        in_child(|| {
            let prepared = arrays::prepare(case);
            contest::medians(rounds, arrays::contestants(&prepared))
        })
    };

    Outcome {
        case,
        ratio: (facc - idle) / (original - idle),
        original_ns: original - idle,
    }
}

fn describe(outcome: &Outcome) -> String {
    let mut shape = outcome.case.size.to_string();
    if outcome.case.is_irregular != 0 {
        shape += &format!(" by {}", outcome.case.rows);
    }
    format!(
        "{:.2} at {shape} ({:.0} ns)",
        outcome.ratio, outcome.original_ns
    )
}
