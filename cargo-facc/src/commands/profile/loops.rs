//! Adds up the time that a workload's processes have spent in loops that sum.
//!
//! A process's file has one line for each loop, with these fields, separated by tabs:
//!
//! ```text
//! LIBRARY  FUNCTION:LINE  KIND  RUNS NANOSECONDS NANOSECONDS_ALONE
//! ```
//!
//! The kind is `loop`, or `untimed loop` if its file did not compile with a timer. The last number leaves out the time
//! in which a transform or another loop was under way.

use std::collections::BTreeMap;

const MAX_ROWS: usize = 20;

/// The seconds of each loop, by library and then by name. A loop that was not timed has none.
pub type Seconds<'l> = BTreeMap<&'l str, BTreeMap<&'l str, Option<f64>>>;

/// By library and name.
#[derive(Default)]
pub struct Loops(BTreeMap<(String, String), Totals>);

#[derive(Default)]
struct Totals {
    runs: i64,
    seconds: f64,
    alone: f64,
    is_untimed: bool,
}

impl Loops {
    /// Any other line is skipped, and so is one that is cut short.
    pub fn add_line(&mut self, line: &str) {
        let fields: Vec<&str> = line.split('\t').collect();
        let [library, name, kind, numbers] = fields[..] else {
            return;
        };
        let numbers: Vec<i64> = numbers.split(' ').flat_map(str::parse).collect();
        let ("loop" | "untimed loop", &[runs, time, alone]) = (kind, &numbers[..]) else {
            return;
        };

        let totals = self.0.entry((library.into(), name.into())).or_default();
        totals.runs += runs;
        totals.seconds += time as f64 * 1e-9;
        totals.alone += alone as f64 * 1e-9;
        totals.is_untimed |= kind != "loop";
    }

    pub fn have_run(&self) -> bool {
        self.0.values().any(|totals| totals.runs > 0)
    }

    /// The time of all loops together, without what counts towards a transform.
    pub fn total_seconds(&self) -> f64 {
        self.0.values().map(|totals| totals.alone).sum()
    }

    pub fn seconds(&self) -> Seconds<'_> {
        let mut all = Seconds::new();
        for ((library, name), totals) in &self.0 {
            let seconds =
                (!totals.is_untimed).then(|| super::recording::six_decimals(totals.seconds));
            all.entry(library).or_default().insert(name, seconds);
        }
        all
    }

    /// The loops that took the most of a run of so many seconds.
    pub fn table(&self, whole: f64) -> String {
        let mut rows: Vec<_> = self.0.iter().filter(|it| it.1.runs > 0).collect();
        rows.sort_by(|(_, a), (_, b)| b.seconds.total_cmp(&a.seconds));

        let mut text = String::from("  time       runs  loop that sums, as function:line\n");
        for ((_, name), totals) in rows.into_iter().take(MAX_ROWS) {
            let share = 100.0 * totals.seconds / whole;
            text += &format!("{share:>5.1}% {:>10}  {name}\n", totals.runs);
        }
        text
    }
}
