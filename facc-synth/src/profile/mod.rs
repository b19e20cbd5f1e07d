//! `facc-profile.json`: the integers that a workload passed to each candidate. `cargo facc profile` writes it.

use facc_core::config::Purpose;
use facc_core::error::{Error, Fault};
use facc_core::request::Request;
use facc_core::{cargo, json};
use serde_json::Value;
use std::collections::BTreeMap;

pub(crate) const FILE: &str = "facc-profile.json";
/// The C that a build for the profiler links.
pub(crate) const RECORDER: &str = include_str!("recorder.c");
const VERSION: u64 = 1;
/// Each value may be a size, which takes time to verify and room for its kernel.
const MOST_VALUES: usize = 16;

/// The calls of one function that had the same integers.
#[derive(Clone, Debug, PartialEq)]
struct Calls {
    arguments: BTreeMap<String, i64>,
    seconds: f64,
    /// Of the least aligned pointer, up to 64.
    alignment: usize,
}

impl std::hash::Hash for Calls {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (&self.arguments, self.seconds.to_bits(), self.alignment).hash(state);
    }
}

/// What was seen of one library, by function.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub(crate) struct Profile(BTreeMap<String, Vec<Calls>>);

fn calls(value: &Value) -> Option<Calls> {
    let arguments = value["arguments"]
        .as_object()?
        .iter()
        .map(|(name, value)| Some((name.clone(), value.as_i64()?)));
    let (seconds, alignment) = (
        value["seconds"].as_f64()?,
        json::number(&value["alignment"])?,
    );
    Some(Calls {
        arguments: arguments.collect::<Option<_>>()?,
        seconds,
        alignment,
    })
}

impl Profile {
    fn parse(text: &str, library: &str) -> Result<Profile, String> {
        let whole: Value = serde_json::from_str(text.trim_start_matches('\u{FEFF}'))
            .map_err(|error| format!("it is not whole JSON ({error})"))?;
        match whole["version"].as_u64() {
            Some(VERSION) => {}
            Some(newer) if newer > VERSION => {
                return Err(format!("it has version {newer}, which needs a newer FACC"));
            }
            _ => return Err("it has no whole number as its `version`".into()),
        }
        let libraries = whole["libraries"]
            .as_object()
            .ok_or("it has no `libraries`")?;
        let Some(functions) = libraries.get(library) else {
            return Ok(Profile::default());
        };
        let function = |(name, all): (&String, &Value)| {
            let mut all = json::list(all, calls)
                .ok_or_else(|| format!("the calls of `{name}` are damaged"))?;
            all.sort_by(|a, b| {
                b.seconds
                    .total_cmp(&a.seconds)
                    .then_with(|| a.arguments.cmp(&b.arguments))
            });
            Ok((name.clone(), all))
        };
        let functions = functions
            .as_object()
            .ok_or_else(|| format!("the entry of `{library}` is damaged"))?;
        functions
            .iter()
            .map(function)
            .collect::<Result<_, String>>()
            .map(Profile)
    }

    /// The package's, which is empty without a file.
    pub fn read(request: &Request) -> Result<Profile, Error> {
        let (environment, library, work) =
            (&request.environment, &request.library, &request.work());
        if environment.off.is_some() {
            return Ok(Profile::default());
        }
        let path = environment.manifest_dir.join(FILE);
        let text =
            cargo::read_optional(&path, environment, work).map_err(|error| error.to_string());
        let profile = text.and_then(|text| {
            text.map_or(Ok(Profile::default()), |text| {
                Profile::parse(&text, library)
            })
        });
        // The profiler is about to replace a damaged file.
        profile
            .or_else(|problem| {
                if request.config.purpose == Purpose::Profile {
                    Ok(Profile::default())
                } else {
                    Err(problem)
                }
            })
            .map_err(|problem| {
                Fault::Stored {
                    path,
                    problem: format!(
                        "{problem}\nhelp: run `cargo facc profile` again, or remove the file"
                    ),
                }
                .into()
            })
    }

    pub fn has(&self, function: &str) -> bool {
        self.0.contains_key(function)
    }

    /// The values of a parameter, those that took most time first.
    pub fn values(&self, function: &str, parameter: &str) -> Vec<i64> {
        let mut values = Vec::new();
        for value in self
            .0
            .get(function)
            .into_iter()
            .flatten()
            .filter_map(|calls| calls.arguments.get(parameter))
        {
            values
                .extend((values.len() < MOST_VALUES && !values.contains(value)).then_some(*value));
        }
        values
    }

    pub fn alignment(&self, function: &str) -> Option<usize> {
        self.0
            .get(function)?
            .iter()
            .map(|calls| calls.alignment)
            .min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIXTURE: &str = include_str!("version-1.json");

    #[test]
    fn version_1_opens() {
        let profile = Profile::parse(FIXTURE, "fft").unwrap();
        assert_eq!(
            (profile.values("fft", "n"), profile.values("fft", "inverse")),
            (vec![360, 64], vec![0, 1])
        );
        assert_eq!(
            (profile.alignment("fft"), profile.has("other")),
            (Some(4), false)
        );
        assert_eq!(Profile::parse(FIXTURE, "other"), Ok(Profile::default()));
    }

    #[test]
    fn a_changed_file_gives_the_same_or_names_the_cause() {
        let parse = |text: &str| Profile::parse(text, "fft");
        let mut reordered: Value = serde_json::from_str(FIXTURE).unwrap();
        reordered["libraries"]["fft"]["fft"]
            .as_array_mut()
            .unwrap()
            .reverse();
        for same in [
            format!("\u{FEFF}{}", FIXTURE.replace('\n', "\r\n")),
            reordered.to_string(),
        ] {
            assert_eq!(parse(&same), parse(FIXTURE));
        }
        for end in 0..FIXTURE.trim_end().len() {
            assert!(
                parse(&FIXTURE[..end])
                    .unwrap_err()
                    .contains("not whole JSON")
            );
        }
        assert!(
            parse(&FIXTURE.replace("\"version\": 1", "\"version\": 2"))
                .unwrap_err()
                .contains("newer FACC")
        );
        assert!(
            parse(&FIXTURE.replace("\"version\": 1", "\"version\": 1.0"))
                .unwrap_err()
                .contains("whole number")
        );
        assert!(
            parse(&FIXTURE.replace("360", "\"360\""))
                .unwrap_err()
                .contains("`fft` are damaged")
        );
    }
}
