//! Measures how much faster each adapter of a package is than its original, and saves that in the target folder.

use super::originals::{BackEnd, RaceResult, Racer};
use super::{loops, machine};
use crate::project::package::{Function, HarnessBuild, Package};
use crate::project::reports::{Entry, answers_to};
use crate::system::files;
use crate::system::progress::Progress;
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// What `bench --json` prints, and what is saved.
#[derive(Serialize, Deserialize)]
pub struct Record {
    version: u32,
    cpu: String,
    functions: Vec<FunctionTimes>,
}

/// The times of one function, or of one loop in it.
#[derive(Clone, Serialize, Deserialize)]
pub struct FunctionTimes {
    pub package: String,
    pub library: String,
    pub name: String,
    /// Whether it is a loop that sums. Its sizes are then numbers of terms.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_sum: bool,
    /// Its file and line, if the name alone does not tell which function it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// What the build had found the function to compute. If that changes, the times are stale.
    pub convention: String,
    /// There is at least one, and all have the same sizes.
    pub backends: Vec<BackEndTimes>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct BackEndTimes {
    pub name: String,
    pub sizes: Vec<RaceResult>,
}

impl Record {
    pub fn new(functions: Vec<FunctionTimes>) -> Record {
        Record {
            version: 1,
            cpu: machine::cpu(),
            functions,
        }
    }
}

impl FunctionTimes {
    pub fn is_of(&self, entry: Entry) -> bool {
        self.package == entry.library.package
            && self.library == entry.library.name
            && self.name == entry.function.name
            && self.place == entry.place_among_namesakes()
            && Some(&self.convention) == entry.function.convention.as_ref()
    }
}

/// What was last measured of a package. It can be measured again, so a file that cannot be read counts as none.
pub fn saved(results: &Path, package: &str) -> Vec<FunctionTimes> {
    match files::read_json::<Record>(&record_file(results, package)) {
        Some(record) => record.functions,
        None => Vec::new(),
    }
}

/// Builds the package, and times the functions in `only`, or all if that is empty.
pub fn measure(package: &Package, only: &[String]) -> Result<Vec<FunctionTimes>> {
    let build = package.build_with_harnesses()?;
    let functions = select(package, &build, only)?;

    let progress = Progress::new(functions.len());
    let mut measured = Vec::new();
    for function in functions {
        progress.begin(function.label());
        match time(package, &build, function, &progress) {
            Ok(times) => measured.push(times),
            Err(error) => {
                let name = function.label();
                progress.say(format!("warning: {name} cannot be timed: {error:#}"));
            }
        }
        progress.end("done");
    }

    ensure!(
        !measured.is_empty(),
        "no function of `{}` can be timed\nhelp: see the warnings above",
        package.name
    );
    save(package, &measured, only)?;
    Ok(measured)
}

fn select<'b>(
    package: &Package,
    build: &'b HarnessBuild,
    only: &[String],
) -> Result<Vec<&'b Function>> {
    let mut names = Vec::new();
    let mut selected = Vec::new();
    for function in build.functions.iter().chain(&build.loops) {
        names.push(function.name.clone());
        if only.is_empty() || only.iter().any(|name| answers_to(&function.name, name)) {
            selected.push(function);
        }
    }

    names.dedup();
    for name in only {
        ensure!(
            names.iter().any(|known| answers_to(known, name)),
            "`{name}` is not accelerated in `{}`\nhelp: name one of: {}",
            package.name,
            names.join(", ")
        );
    }
    Ok(selected)
}

fn time(
    package: &Package,
    build: &HarnessBuild,
    function: &Function,
    progress: &Progress,
) -> Result<FunctionTimes> {
    let mut backends = Vec::new();
    if function.is_sum {
        backends.push(BackEndTimes {
            name: "adapter".into(),
            sizes: loops::time(&function.harness)?,
        });
    } else {
        let racer = Racer::link(build, function)?;
        for (name, back_end) in back_ends(build) {
            backends.push(BackEndTimes {
                name: name.into(),
                sizes: racer.time_each_size(back_end, || progress.tick())?,
            });
        }
    }

    Ok(FunctionTimes {
        package: package.name.clone(),
        library: function.library.clone(),
        name: function.name.clone(),
        is_sum: function.is_sum,
        place: function.place.clone(),
        convention: function.convention.clone(),
        backends,
    })
}

/// The back ends to time, by name. The runtime does not use an unoptimised rustfft beside `native`.
fn back_ends(build: &HarnessBuild) -> Vec<(&'static str, BackEnd)> {
    let other = build.other_back_end();
    if !build.has_feature("native") {
        return vec![(other.unwrap_or("adapter"), BackEnd::AsBuilt)];
    }

    match other {
        Some(other) if build.is_optimised || other == "fftw" => {
            vec![("native", BackEnd::Native), (other, BackEnd::Other)]
        }
        _ => vec![("native", BackEnd::AsBuilt)],
    }
}

/// A run on only some functions keeps the earlier times of the others.
fn save(package: &Package, measured: &[FunctionTimes], only: &[String]) -> Result<()> {
    let mut functions = measured.to_vec();
    if !only.is_empty() {
        let earlier = saved(&package.results, &package.name).into_iter();
        functions.extend(earlier.filter(|times| measured.iter().all(|it| it.name != times.name)));
    }

    // As a `Value` the keys are sorted, as in all of FACC's JSON.
    let json = serde_json::to_value(Record::new(functions))?;
    files::write(
        &record_file(&package.results, &package.name),
        json.to_string(),
    )
}

fn record_file(results: &Path, package: &str) -> PathBuf {
    results.join(format!("bench-{package}.json"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_is_read_and_written_back_byte_for_byte() {
        let text = concat!(
            r#"{"cpu":"Xeon (avx2)","functions":[{"backends":[{"name":"native","sizes":"#,
            r#"[{"adapter_ns":10.5,"original_ns":42.0,"size":8}]}],"#,
            r#""convention":"a DFT","library":"dsp","name":"fft","package":"player"}],"version":1}"#
        );
        let record: Record = serde_json::from_str(text).unwrap();
        assert_eq!(record.functions[0].backends[0].sizes[0].speedup(), 4.0);
        assert_eq!(serde_json::to_value(record).unwrap().to_string(), text);
    }
}
