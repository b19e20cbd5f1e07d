//! Adds up the calls that a workload's processes have recorded.
//!
//! A process's file has two kinds of line beside those for `loops`. One is a number alone: the nanoseconds that the process ran for. The other
//! has these fields, separated by tabs, for all the calls of a function with the same integer arguments:
//!
//! ```text
//! LIBRARY  FUNCTION  KIND  ARGUMENT_NAMES  COUNT NANOSECONDS ALIGNMENT ARGUMENT_VALUES
//! ```
//!
//! No time counts in two lines. That of a transform has all that it calls, and that of another function all but the
//! functions that have lines of their own.

use super::loops::{self, Loops};
use serde::Serialize;
use std::collections::BTreeMap;

const MAX_ROWS: usize = 20;

#[derive(Default)]
pub struct Recording {
    calls: BTreeMap<Call, Totals>,
    loops: Loops,
    /// The time of all the processes together.
    seconds: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Transform,
    /// It looks like a transform, and is kept.
    Alike,
    Other,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Call {
    library: String,
    function: String,
    kind: Kind,
    arguments: BTreeMap<String, i64>,
}

struct Totals {
    count: i64,
    seconds: f64,
    /// The least alignment of the arrays.
    alignment: i64,
}

/// The contents of facc-profile.json.
#[derive(Serialize)]
pub struct Profile<'r> {
    version: u32,
    seconds: f64,
    share: f64,
    /// By library, and then by function.
    libraries: BTreeMap<&'r str, BTreeMap<&'r str, Vec<ProfileEntry<'r>>>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    loops: loops::Seconds<'r>,
}

#[derive(Serialize)]
struct ProfileEntry<'r> {
    arguments: &'r BTreeMap<String, i64>,
    calls: i64,
    seconds: f64,
    alignment: i64,
}

impl Recording {
    /// Whether no process has run with the recorder in it.
    pub fn is_empty(&self) -> bool {
        self.seconds == 0.0
    }

    pub fn add_process(&mut self, text: &str) {
        // Each library of the process gives the process's whole time.
        let mut nanoseconds: f64 = 0.0;
        for line in text.lines() {
            match line.parse() {
                Ok(total) => nanoseconds = nanoseconds.max(total),
                Err(_) => {
                    self.add_calls(line);
                    self.loops.add_line(line);
                }
            }
        }
        self.seconds += nanoseconds * 1e-9;
    }

    /// A line that is cut short is skipped.
    fn add_calls(&mut self, line: &str) {
        let fields: Vec<&str> = line.split('\t').collect();
        let [library, function, kind, names, numbers] = fields[..] else {
            return;
        };
        let numbers: Vec<i64> = numbers.split(' ').flat_map(str::parse).collect();
        let [count, time, alignment, ref values @ ..] = numbers[..] else {
            return;
        };

        let names = names.split(' ').map(String::from);
        let call = Call {
            library: library.into(),
            function: function.into(),
            kind: match kind {
                "1" => Kind::Transform,
                "2" => Kind::Alike,
                _ => Kind::Other,
            },
            arguments: names.zip(values.iter().copied()).collect(),
        };
        let totals = self.calls.entry(call).or_insert(Totals {
            count: 0,
            seconds: 0.0,
            alignment,
        });

        totals.count += count;
        totals.seconds += time as f64 * 1e-9;
        totals.alignment = totals.alignment.min(alignment);
    }

    /// The share of the time that is spent in functions of one kind. It stays below one, so that the gain is finite.
    fn share(&self, kind: Kind) -> f64 {
        let mut seconds = 0.0;
        for (call, totals) in &self.calls {
            if call.kind == kind {
                seconds += totals.seconds;
            }
        }
        (seconds / self.seconds).min(0.999)
    }

    pub fn profile(&self) -> Profile<'_> {
        let mut profile = Profile {
            version: 1,
            seconds: six_decimals(self.seconds),
            share: six_decimals(self.share(Kind::Transform)),
            libraries: BTreeMap::new(),
            loops: self.loops.seconds(),
        };

        for (call, totals) in &self.calls {
            let library = profile.libraries.entry(&call.library).or_default();
            let function = library.entry(&call.function).or_default();
            function.push(ProfileEntry {
                arguments: &call.arguments,
                calls: totals.count,
                seconds: six_decimals(totals.seconds),
                alignment: totals.alignment,
            });
        }
        profile
    }

    /// The calls that took the most time, and what can be gained.
    pub fn table(&self) -> String {
        let mut rows: Vec<(&Call, &Totals)> = self.calls.iter().collect();
        rows.sort_by(|(_, a), (_, b)| b.seconds.total_cmp(&a.seconds).then(b.count.cmp(&a.count)));

        let mut text = String::new();
        if !rows.is_empty() {
            text += "  time      calls alignment  transform  function\n";
            for (call, totals) in rows.into_iter().take(MAX_ROWS) {
                text += &self.row(call, totals);
            }
            text += "\n";
        }
        if self.loops.have_run() {
            text += &(self.loops.table(self.seconds) + "\n");
        }

        text += &self.best_gain();
        if self.calls.keys().any(|call| call.kind == Kind::Alike) {
            text += &format!(
                "Kept functions that look like one take another {:.1}%. `cargo facc report` says what keeps them.\n",
                100.0 * self.share(Kind::Alike)
            );
        }
        if self.calls.keys().any(|call| call.kind != Kind::Transform) {
            text +=
                "The next build tries the other functions with these values, and may find more.\n";
        }
        text
    }

    fn best_gain(&self) -> String {
        let mut share = self.share(Kind::Transform);
        let mut text = format!("Transforms take {:.1}%", 100.0 * share);
        if self.loops.have_run() {
            let in_loops = self.loops.total_seconds() / self.seconds;
            text += &format!(" and loops that sum {:.1}%", 100.0 * in_loops);
            share = (share + in_loops).min(0.999);
        }

        let gain = 1.0 / (1.0 - share);
        text + &format!(
            " of {:.2} s, so the run can gain {gain:.2}x at most.\n",
            self.seconds
        )
    }

    fn row(&self, call: &Call, totals: &Totals) -> String {
        let mut arguments = Vec::new();
        for (name, value) in &call.arguments {
            arguments.push(format!("{name} = {value}"));
        }

        // A transform that only another has called was not timed.
        let mut time = String::from("inner");
        if totals.seconds > 0.0 {
            time = format!("{:.1}%", 100.0 * totals.seconds / self.seconds);
        }
        let kind = match call.kind {
            Kind::Transform => "yes",
            Kind::Alike => "likely",
            Kind::Other => "no",
        };

        format!(
            "{time:>6} {:>10} {:>9}  {kind:<9}  {}({})\n",
            totals.count,
            totals.alignment,
            call.function,
            arguments.join(", ")
        )
    }
}

pub(super) fn six_decimals(number: f64) -> f64 {
    (number * 1e6).round() / 1e6
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_calls_of_two_processes_add_up() {
        let mut recording = Recording::default();
        recording.add_process("1000000000\ndsp\tfft\t1\tn\t3 300000000 64 256\n900000000\n");
        recording
            .add_process("1000000000\ndsp\tfft\t1\tn\t2 200000000 16 256\ndsp\tfft\t1\tn\t7 1");

        let entry = json!({"arguments": {"n": 256}, "calls": 5, "seconds": 0.5, "alignment": 16});
        let wanted = json!({"version": 1, "seconds": 2.0, "share": 0.25, "libraries": {"dsp": {"fft": [entry]}}});
        assert_eq!(json!(recording.profile()), wanted);

        let table = "  time      calls alignment  transform  function
 25.0%          5        16  yes        fft(n = 256)

Transforms take 25.0% of 2.00 s, so the run can gain 1.33x at most.
";
        assert_eq!(recording.table(), table);
    }

    #[test]
    fn a_loop_inside_another_counts_once_towards_the_gain() {
        let mut recording = Recording::default();
        recording.add_process(
            "1000000000\ndsp\tfir:3\tloop\t2 500000000 500000000\ndsp\tdot:9\tloop\t40 400000000 0\n\
             dsp\tidle:20\tloop\t0 0 0\ndsp\todd:30\tuntimed loop\t0 0 0\n",
        );

        let loops = json!({"dsp": {"fir:3": 0.5, "dot:9": 0.4, "idle:20": 0.0, "odd:30": null}});
        assert_eq!(json!(recording.profile())["loops"], loops);

        let table = "  time       runs  loop that sums, as function:line
 50.0%          2  fir:3
 40.0%         40  dot:9

Transforms take 0.0% and loops that sum 50.0% of 1.00 s, so the run can gain 2.00x at most.
";
        assert_eq!(recording.table(), table);
    }
}
