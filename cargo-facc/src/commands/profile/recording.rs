//! Adds up the calls that a workload's processes have recorded.
//!
//! A process's file has two kinds of line. One is a number alone: the nanoseconds that the process ran for. The other
//! has these fields, separated by tabs, for all the calls of a function with the same integer arguments:
//!
//! ```text
//! LIBRARY  FUNCTION  IS_TRANSFORM  ARGUMENT_NAMES  COUNT NANOSECONDS OUTERMOST_NANOSECONDS ALIGNMENT ARGUMENT_VALUES
//! ```

use serde::Serialize;
use std::collections::BTreeMap;

const MAX_ROWS: usize = 20;

#[derive(Default)]
pub struct Recording {
    calls: BTreeMap<Call, Totals>,
    /// The time of all the processes together.
    seconds: f64,
    /// The part of that in transforms. One that another has called counts only once.
    seconds_in_transforms: f64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Call {
    library: String,
    function: String,
    is_transform: bool,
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
}

#[derive(Serialize)]
struct ProfileEntry<'r> {
    arguments: &'r BTreeMap<String, i64>,
    calls: i64,
    seconds: f64,
    alignment: i64,
}

impl Recording {
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub fn add_process(&mut self, text: &str) {
        // Each library of the process gives the process's whole time.
        let mut nanoseconds: f64 = 0.0;
        for line in text.lines() {
            match line.parse() {
                Ok(total) => nanoseconds = nanoseconds.max(total),
                Err(_) => self.add_calls(line),
            }
        }
        self.seconds += nanoseconds * 1e-9;
    }

    /// A line that is cut short is skipped.
    fn add_calls(&mut self, line: &str) {
        let fields: Vec<&str> = line.split('\t').collect();
        let [library, function, is_transform, names, numbers] = fields[..] else {
            return;
        };
        let numbers: Vec<i64> = numbers.split(' ').flat_map(str::parse).collect();
        let [count, time, outermost, alignment, ref values @ ..] = numbers[..] else {
            return;
        };

        let names = names.split(' ').map(String::from);
        let call = Call {
            library: library.into(),
            function: function.into(),
            is_transform: is_transform == "1",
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
        self.seconds_in_transforms += outermost as f64 * 1e-9;
    }

    /// The share of the time that is spent in transforms. It stays below one, so that the gain is finite.
    fn share(&self) -> f64 {
        (self.seconds_in_transforms / self.seconds).min(0.999)
    }

    pub fn profile(&self) -> Profile<'_> {
        let mut profile = Profile {
            version: 1,
            seconds: six_decimals(self.seconds),
            share: six_decimals(self.share()),
            libraries: BTreeMap::new(),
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
        rows.sort_by(|(_, a), (_, b)| b.seconds.total_cmp(&a.seconds));

        let mut text = String::from("  time      calls alignment  transform  function\n");
        for (call, totals) in rows.into_iter().take(MAX_ROWS) {
            text += &self.row(call, totals);
        }

        text += &format!(
            "\nTransforms take {:.1}% of {:.2} s, so the run can gain {:.2}x at most.\n",
            100.0 * self.share(),
            self.seconds,
            1.0 / (1.0 - self.share())
        );
        if self.calls.keys().any(|call| !call.is_transform) {
            text +=
                "The next build tries the other functions with these values, and may find more.\n";
        }
        text
    }

    fn row(&self, call: &Call, totals: &Totals) -> String {
        let mut arguments = Vec::new();
        for (name, value) in &call.arguments {
            arguments.push(format!("{name} = {value}"));
        }

        format!(
            "{:>5.1}% {:>10} {:>9}  {:<9}  {}({})\n",
            100.0 * totals.seconds / self.seconds,
            totals.count,
            totals.alignment,
            if call.is_transform { "yes" } else { "no" },
            call.function,
            arguments.join(", ")
        )
    }
}

fn six_decimals(number: f64) -> f64 {
    (number * 1e6).round() / 1e6
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_calls_of_two_processes_add_up() {
        let mut recording = Recording::default();
        recording
            .add_process("1000000000\ndsp\tfft\t1\tn\t3 600000000 500000000 64 256\n900000000\n");
        recording
            .add_process("1000000000\ndsp\tfft\t1\tn\t2 400000000 0 16 256\ndsp\tfft\t1\tn\t7 1");

        let entry = json!({"arguments": {"n": 256}, "calls": 5, "seconds": 1.0, "alignment": 16});
        let wanted = json!({"version": 1, "seconds": 2.0, "share": 0.25, "libraries": {"dsp": {"fft": [entry]}}});
        assert_eq!(json!(recording.profile()), wanted);

        let table = "  time      calls alignment  transform  function
 50.0%          5        16  yes        fft(n = 256)

Transforms take 25.0% of 2.00 s, so the run can gain 1.33x at most.
";
        assert_eq!(recording.table(), table);
    }
}
