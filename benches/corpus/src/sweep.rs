//! Every verified size and shape of every function, against its original.

use crate::arrays::Arrays;
use crate::child::in_child;
use crate::harness::{Case, Library};
use crate::timing::race;

const ROUNDS: usize = 15;
const MOST_SLOWDOWN: f64 = 1.05;

/// FACC's time over the original's, and the original's in nanoseconds. Each case has a process of its
/// own, since nothing closes the handles that it opens.
fn ratio(case: &'static Case, rounds: usize) -> (f64, f64) {
    let [idle, original, facc] = in_child(|| race(rounds, Arrays::new(case).contestants()));
    ((facc - idle) / (original - idle), original - idle)
}

pub fn never_slower(libraries: &[Library]) {
    println!("\nFACC's time over the original's, at each function's worst size:");
    let (mut count, mut slower) = (0, 0);
    for (library, (name, harness)) in libraries
        .iter()
        .flat_map(|library| library.functions.iter().map(|f| (library.name, f)))
    {
        // A close result gets a longer race.
        let timed = |case: &'static Case| {
            (
                Some(ratio(case, ROUNDS))
                    .filter(|(ratio, _)| *ratio < 0.9)
                    .unwrap_or_else(|| ratio(case, 10 * ROUNDS)),
                case,
            )
        };
        let mut all: Vec<_> = harness.cases().iter().map(timed).collect();
        all.sort_by(|a, b| b.0.0.total_cmp(&a.0.0));
        let bad = all
            .iter()
            .filter(|((ratio, _), _)| *ratio > MOST_SLOWDOWN)
            .count();
        let shown = all[..bad.max(1)]
            .iter()
            .map(|((ratio, nanoseconds), case)| {
                let rows = if case.irregular == 0 {
                    String::new()
                } else {
                    format!(" by {}", case.rows)
                };
                format!("{ratio:.2} at {}{rows} ({nanoseconds:.0} ns)", case.points)
            });
        println!(
            "{:<34} {}",
            format!("{library}: {name}"),
            shown.collect::<Vec<_>>().join(", ")
        );
        (count, slower) = (count + all.len(), slower + bad);
    }
    println!("{slower} of {count} sizes and shapes are more than 5% slower than their original.");
}
