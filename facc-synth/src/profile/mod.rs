//! Reads `facc-profile.json`: the integers that a workload passed to each candidate. `cargo facc profile` writes it.
//!
//! Synthesis verifies those sizes and specialises kernels for them. `version-1.json` is an example of the file.

use facc_core::cargo;
use facc_core::config::Purpose;
use facc_core::error::{Error, Fault};
use facc_core::request::Request;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

pub(crate) const FILE: &str = "facc-profile.json";
/// The C that a build for the profiler links.
pub(crate) const RECORDER: &str = concat!(include_str!("recorder.c"), include_str!("loops.c"));
const VERSION: u64 = 1;
/// Each value may be a size, which takes time to verify and room for its kernel.
const MOST_VALUES: usize = 16;
/// A loop that takes less of a workload's time is left alone.
const LEAST_SHARE: f64 = 0.002;

/// The calls of one function that had the same integers.
#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Calls {
    arguments: BTreeMap<String, i64>,
    seconds: f64,
    /// How many there were. A transform inside another is not timed, so this is all that ranks its calls.
    #[serde(default)]
    calls: u64,
    /// The alignment of the least aligned pointer, up to 64 bytes.
    alignment: usize,
}

impl Hash for Calls {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (
            &self.arguments,
            self.seconds.to_bits(),
            self.calls,
            self.alignment,
        )
            .hash(state);
    }
}

/// What was seen of one library: for each function, its calls, the costliest first.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub(crate) struct Profile {
    functions: BTreeMap<String, Vec<Calls>>,
    /// For the name of each loop that was recorded, whether it may have taken a fair share of the time.
    loops: BTreeMap<String, bool>,
}

/// The name under which a loop is recorded.
pub(crate) fn loop_name(function: &str, line: u32) -> String {
    format!("{function}:{line}")
}

impl Profile {
    /// The package's profile of this library, which is empty without a file.
    pub fn read(request: &Request) -> Result<Profile, Error> {
        let environment = &request.environment;
        if environment.off.is_some() {
            return Ok(Profile::default());
        }

        let path = environment.manifest_dir.join(FILE);
        let parsed = match cargo::read_optional(&path, environment, &request.work()) {
            Ok(Some(text)) => Profile::parse(&text, &request.library),
            Ok(None) => Ok(Profile::default()),
            Err(error) => Err(error.to_string()),
        };

        match parsed {
            Ok(profile) => Ok(profile),
            // The profiler is about to replace a damaged file.
            Err(_) if request.config.purpose == Purpose::Profile => Ok(Profile::default()),
            Err(mut problem) => {
                problem += "\nhelp: run `cargo facc profile` again, or remove the file";
                Err(Fault::Stored { path, problem }.into())
            }
        }
    }

    /// The file is read in stages, so that a newer version is told from damage, and other libraries do not matter.
    fn parse(text: &str, library: &str) -> Result<Profile, String> {
        let file: Value = serde_json::from_str(text.trim_start_matches('\u{FEFF}'))
            .map_err(|error| format!("it is not whole JSON ({error})"))?;
        match file["version"].as_u64() {
            Some(VERSION) => {}
            Some(newer) if newer > VERSION => {
                return Err(format!("it has version {newer}, which needs a newer FACC"));
            }
            _ => return Err("it has no whole number as its `version`".into()),
        }

        let Value::Object(libraries) = &file["libraries"] else {
            return Err("it has no `libraries`".into());
        };
        let mut profile = Profile::default();
        if let Value::Object(loops) = &file["loops"][library] {
            let least = LEAST_SHARE * file["seconds"].as_f64().unwrap_or(0.0);
            for (name, seconds) in loops {
                let is_costly = seconds.as_f64().is_none_or(|it| it >= least);
                profile.loops.insert(name.clone(), is_costly);
            }
        }

        let functions = match libraries.get(library) {
            Some(Value::Object(functions)) => functions,
            Some(_) => return Err(format!("the entry of `{library}` is damaged")),
            None => return Ok(profile),
        };
        for (name, calls) in functions {
            let Ok(mut calls) = Vec::<Calls>::deserialize(calls) else {
                return Err(format!("the calls of `{name}` are damaged"));
            };
            calls.sort_by(|a, b| {
                let by_time = b.seconds.total_cmp(&a.seconds);
                by_time
                    .then(b.calls.cmp(&a.calls))
                    .then(a.arguments.cmp(&b.arguments))
            });
            profile.functions.insert(name.clone(), calls);
        }
        Ok(profile)
    }

    pub fn has(&self, function: &str) -> bool {
        self.functions.contains_key(function)
    }

    /// Whether a loop is worth replacing. `lines` are those of the loops that there are now. One that has moved since the
    /// profile was made could be any of its function's. One that the profile knows nothing of may matter.
    pub fn loop_matters(&self, function: &str, line: u32, lines: &[u32]) -> bool {
        let line_of = |name: &str| name.strip_prefix(function)?.strip_prefix(':')?.parse().ok();
        let mut verdicts = Vec::new();
        for (name, is_costly) in &self.loops {
            if line_of(name).is_some_and(|it: u32| it == line || !lines.contains(&it)) {
                verdicts.push(*is_costly);
            }
        }
        verdicts.is_empty() || verdicts.contains(&true)
    }

    /// The values of a parameter, those that took most time first.
    pub fn values(&self, function: &str, parameter: &str) -> Vec<i64> {
        let mut values = Vec::new();
        for calls in self.functions.get(function).into_iter().flatten() {
            if let Some(value) = calls.arguments.get(parameter)
                && values.len() < MOST_VALUES
                && !values.contains(value)
            {
                values.push(*value);
            }
        }
        values
    }

    /// The alignment that all pointers had in all calls of a function.
    pub fn alignment(&self, function: &str) -> Option<usize> {
        let all = self.functions.get(function)?;
        all.iter().map(|calls| calls.alignment).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIXTURE: &str = include_str!("version-1.json");

    fn parse(text: &str) -> Result<Profile, String> {
        Profile::parse(text, "fft")
    }

    #[test]
    fn version_1_opens() {
        let profile = parse(FIXTURE).unwrap();
        assert_eq!(profile.values("fft", "n"), [360, 64]);
        assert_eq!(profile.values("fft", "inverse"), [0, 1]);
        assert_eq!(profile.alignment("fft"), Some(4));
        assert!(!profile.has("other"));
        assert_eq!(Profile::parse(FIXTURE, "other"), Ok(Profile::default()));
    }

    #[test]
    fn a_loop_is_left_alone_only_if_it_was_seen_to_be_cheap() {
        assert!(parse(FIXTURE).unwrap().loop_matters("fir", 3, &[3]));

        let loops = r#"{"fir:3": 0.5, "fir:9": 0.0, "iir:20": 0.001, "odd:30": null}"#;
        let text = format!(
            r#"{{"version": 1, "seconds": 1.0, "libraries": {{}}, "loops": {{"fft": {loops}}}}}"#
        );
        let cases: [(&str, u32, &[u32], bool); 7] = [
            ("fir", 3, &[3, 9], true),
            ("fir", 9, &[3, 9], false),
            ("fir", 10, &[4, 10], true),
            ("iir", 21, &[21], false),
            ("iir", 25, &[20, 25], true),
            ("odd", 30, &[30], true),
            ("new", 40, &[40], true),
        ];
        for (function, line, lines, wanted) in cases {
            let matters = parse(&text).unwrap().loop_matters(function, line, lines);
            assert_eq!(matters, wanted, "{function}:{line}");
        }
    }

    #[test]
    fn line_endings_and_order_make_no_difference() {
        let from_windows = format!("\u{FEFF}{}", FIXTURE.replace('\n', "\r\n"));
        assert_eq!(parse(&from_windows), parse(FIXTURE));

        let mut reordered: Value = serde_json::from_str(FIXTURE).unwrap();
        let calls = &mut reordered["libraries"]["fft"]["fft"];
        calls.as_array_mut().unwrap().reverse();
        assert_eq!(parse(&reordered.to_string()), parse(FIXTURE));
    }

    #[test]
    fn a_damaged_file_names_the_cause() {
        for end in 0..FIXTURE.trim_end().len() {
            let problem = parse(&FIXTURE[..end]).unwrap_err();
            assert!(problem.contains("not whole JSON"));
        }

        let cases = [
            ("\"version\": 1", "\"version\": 2", "newer FACC"),
            ("\"version\": 1", "\"version\": 1.0", "whole number"),
            ("libraries", "books", "no `libraries`"),
            ("360", "\"360\"", "`fft` are damaged"),
        ];
        for (old, new, cause) in cases {
            let problem = parse(&FIXTURE.replace(old, new)).unwrap_err();
            assert!(problem.contains(cause), "{problem}");
        }
    }
}
