//! `cargo facc bench`: each original against its adapter, on each back end that the package has.

use crate::commands::answer::Answer;
use crate::commands::cli::{Bench, Selection};
use crate::measure::machine;
use crate::measure::originals::{Racer, Share};
use crate::project::builds;
use crate::project::cargo::{items, text};
use crate::project::package::{Build, Function, Package};
use crate::render::plot::{self, Plot};
use crate::render::summary;
use crate::system::files;
use crate::system::progress::Progress;
use anyhow::{Result, ensure};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The times of one function.
pub struct Timing {
    package: String,
    library: String,
    function: String,
    /// What the build had found it to compute. A measurement of something else is stale.
    convention: String,
    /// By back end and size, the nanoseconds of the original and of the adapter in one race.
    times: Vec<(String, BTreeMap<usize, [f64; 2]>)>,
}

impl Timing {
    pub fn is_of(&self, function: builds::Function) -> bool {
        let [package, library] = ["package", "library"].map(|key| &function.library[key]);
        *package == self.package
            && *library == self.library
            && (function.name(), function.text("convention"))
                == (&self.function, Some(&self.convention))
    }

    pub fn plot(&self) -> Plot {
        let gains = |times: &BTreeMap<usize, [f64; 2]>| {
            times
                .iter()
                .map(|(size, [slow, fast])| (*size as f64, slow / fast))
                .collect()
        };
        let lines = self
            .times
            .iter()
            .map(|(name, times)| (name.clone(), gains(times)))
            .collect();
        Plot {
            title: format!("{}: times as fast as the original", self.function),
            lines,
        }
    }

    fn table(&self) -> String {
        let mut head = vec!["Size".to_owned(), "Original, ns".into()];
        head.extend(
            self.times
                .iter()
                .flat_map(|(name, _)| [format!("{name}, ns"), "Gain".into()]),
        );
        let row = |(size, [original, _]): (&usize, &[f64; 2])| {
            let cells = self.times.iter().flat_map(|(_, times)| {
                [
                    format!("{:.0}", times[size][1]),
                    format!("{:.1}", times[size][0] / times[size][1]),
                ]
            });
            [size.to_string(), format!("{original:.0}")]
                .into_iter()
                .chain(cells)
                .collect()
        };
        let table = summary::markdown(
            &Vec::from_iter(head.iter().map(String::as_str)),
            self.times[0].1.iter().map(row).collect(),
        );
        format!("`{}` of library {}\n{table}\n", self.function, self.library)
    }

    fn json(&self) -> Value {
        let backend = |(name, times): &(String, BTreeMap<usize, [f64; 2]>)| {
            let sizes =
                times.iter().map(|(size, [slow, fast])| json!({"size": size, "original_ns": slow, "adapter_ns": fast}));
            json!({"name": name, "sizes": Value::from_iter(sizes)})
        };
        let Timing {
            package,
            library,
            function,
            convention,
            times,
        } = self;
        let backends = Value::from_iter(times.iter().map(backend));
        json!({"package": package, "library": library, "name": function, "convention": convention, "backends": backends})
    }

    fn from_json(value: &Value) -> Timing {
        let size = |it: &Value| {
            Some((
                it["size"].as_u64()? as usize,
                [it["original_ns"].as_f64()?, it["adapter_ns"].as_f64()?],
            ))
        };
        let times = items(&value["backends"])
            .map(|it| {
                (
                    text(&it["name"]),
                    items(&it["sizes"]).filter_map(size).collect(),
                )
            })
            .collect();
        let [package, library, function, convention] =
            ["package", "library", "name", "convention"].map(|key| text(&value[key]));
        Timing {
            package,
            library,
            function,
            convention,
            times,
        }
    }
}

fn record(folder: &Path, package: &str) -> PathBuf {
    folder.join(format!("bench-{package}.json"))
}

/// What was last measured of a package. It lies in the target folder, so a file that cannot be read counts as none.
pub fn saved(folder: &Path, package: &str) -> Vec<Timing> {
    let value: Value =
        serde_json::from_slice(&fs::read(record(folder, package)).unwrap_or_default())
            .unwrap_or_default();
    items(&value["functions"]).map(Timing::from_json).collect()
}

fn json(timings: &[Timing]) -> Value {
    json!({"version": 1, "cpu": machine::cpu(), "functions": Value::from_iter(timings.iter().map(Timing::json))})
}

/// FFTW leaves no room for rustfft in a program, and unoptimised rustfft is not used beside `native`.
fn backends(build: &Build) -> Vec<(&'static str, Share)> {
    let has = |name: &&str| build.features.iter().any(|feature| feature == name);
    match (has(&"native"), ["fftw", "rustfft"].into_iter().find(has)) {
        (true, Some(other)) if build.is_optimised || other == "fftw" => {
            vec![("native", Share::Native), (other, Share::Other)]
        }
        (true, _) => vec![("native", Share::AsBuilt)],
        (false, other) => vec![(other.unwrap_or("adapter"), Share::AsBuilt)],
    }
}

fn time(
    package: &Package,
    build: &Build,
    function: &Function,
    progress: &Progress,
) -> Result<Timing> {
    let racer = Racer::link(build, function)?;
    let race = |(name, share): (&str, Share)| {
        Ok((
            name.to_owned(),
            racer.time_plain(share, || progress.tick())?,
        ))
    };
    let report: Value =
        serde_json::from_slice(&fs::read(function.harness.with_file_name("report.json"))?)?;
    let entry = builds::functions(&report)
        .into_iter()
        .find(|it| it.name() == function.name);
    Ok(Timing {
        package: package.name.clone(),
        library: function.library.clone(),
        function: function.name.clone(),
        convention: entry
            .and_then(|it| it.text("convention"))
            .unwrap_or_default()
            .into(),
        times: backends(build)
            .into_iter()
            .map(race)
            .collect::<Result<_>>()?,
    })
}

/// Also gives the folder that the results are saved in.
pub fn measure(selection: &Selection, only: &[String]) -> Result<(Vec<Timing>, PathBuf)> {
    let package = Package::find(selection)?;
    let build = package.build()?;
    let names = Vec::from_iter(
        build
            .functions
            .iter()
            .map(|function| function.name.as_str()),
    );
    for name in only {
        ensure!(
            names.contains(&&**name),
            "`{name}` is not accelerated in `{}`\nhelp: name one of: {}",
            package.name,
            names.join(", ")
        );
    }
    let functions = Vec::from_iter(
        build
            .functions
            .iter()
            .filter(|it| only.is_empty() || only.contains(&it.name)),
    );
    let (progress, mut timings) = (Progress::new(functions.len()), Vec::new());
    for function in functions {
        progress.begin(format!(
            "`{}` of library {}",
            function.name, function.library
        ));
        match time(&package, &build, function, &progress) {
            Ok(timing) => timings.push(timing),
            Err(error) => progress.say(format!(
                "warning: `{}` cannot be timed: {error:#}",
                function.name
            )),
        }
        progress.end("done");
    }
    ensure!(
        !timings.is_empty(),
        "no function of `{}` can be timed\nhelp: see the warnings above",
        package.name
    );
    let (count, earlier) = (timings.len(), saved(&package.results, &package.name));
    timings.extend(
        earlier
            .into_iter()
            .filter(|it| !only.is_empty() && !only.contains(&it.function)),
    );
    files::write(
        &record(&package.results, &package.name),
        json(&timings).to_string(),
    )?;
    timings.truncate(count);
    Ok((timings, package.results))
}

pub fn run(options: &Bench) -> Result<Answer> {
    let (timings, folder) = measure(&options.selection, &options.functions)?;
    let file = options.svg.clone().unwrap_or(folder.join("bench.svg"));
    files::write(
        &file,
        plot::svg(&Vec::from_iter(timings.iter().map(Timing::plot))),
    )?;
    let tables: String = timings.iter().map(Timing::table).collect();
    let text = format!(
        "{tables}On {}. Each gain is from one race with the original. Wrote {}\n",
        machine::cpu(),
        file.display()
    );
    Ok(Answer::new(options.json, json(&timings), text, true))
}
