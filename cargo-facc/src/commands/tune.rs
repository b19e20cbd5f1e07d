//! `cargo facc tune`: takes each step whose result the tuning file lacks, and saves it.

use crate::commands::answer::Answer;
use crate::commands::cli::Tune;
use crate::measure::kernel;
use crate::measure::machine;
use crate::measure::originals::Racer;
use crate::measure::size::Size;
use crate::project::package::{Build, Function, Package};
use crate::render::summary;
use crate::system::progress::{self, Progress};
use crate::tune::codelets;
use crate::tune::search::Settings;
use crate::tune::store::Store;
use crate::tune::transforms;
use anyhow::{Result, bail};
use facc_kernels::{Tuning, Unit};
use std::collections::{BTreeMap, BTreeSet};
use std::thread;

/// A library and a function.
type Name = (String, String);

/// What is to be tuned.
struct Goal {
    sizes: BTreeSet<Size>,
    /// The back end that competes with FACC's own kernels.
    rival: Option<&'static str>,
    /// The functions to race against their adapters, each with the sizes that it runs on.
    functions: BTreeMap<Name, BTreeSet<Size>>,
}

pub fn run(options: &Tune) -> Result<Answer> {
    let (path, package) = match &options.file {
        Some(path) => (path.clone(), None),
        None => Package::find(&options.selection)
            .map(|it| (it.manifest.with_file_name(Tuning::FILE), Some(it)))?,
    };
    let (mut store, named) = (
        Store::open(&path, machine::cpu(), options.force)?,
        options.sizes.named(),
    );
    let package = package.filter(|_| named.is_empty());
    let goal = match &package {
        Some(package) => survey(package)?,
        None => Goal {
            sizes: named,
            rival: kernel::back_end(),
            functions: BTreeMap::new(),
        },
    };
    let threads = thread::available_parallelism().map_or(1, usize::from);
    fill_databases(
        &mut store,
        &goal,
        &Settings {
            trials: options.trials.into(),
            threads,
            ..Settings::default()
        },
    )?;
    if let Some(package) = &package {
        race_originals(&mut store, &goal, package)?;
    }
    progress::say(format!(
        "{} is up to date. To measure anew, pass --force.",
        path.display()
    ));
    let (json, table) = (
        summary::json(&store.tuning, &goal.sizes),
        summary::table(&store.tuning, &goal.sizes),
    );
    Ok(Answer::new(options.json, json, table, true))
}

fn name(function: &Function) -> Name {
    (function.library.clone(), function.name.clone())
}

fn left_out(function: &Function, error: &anyhow::Error) -> String {
    format!(
        "warning: `{}` of library {} cannot be raced, and is left out: {error:#}",
        function.name, function.library
    )
}

/// Builds the package to learn what it uses.
fn survey(package: &Package) -> Result<Goal> {
    let build = package.build()?;
    let mut functions = BTreeMap::new();
    for function in &build.functions {
        match Racer::link(&build, function) {
            Ok(racer) => _ = functions.insert(name(function), racer.sizes),
            Err(error) => progress::say(left_out(function, &error)),
        }
    }
    if functions.is_empty() {
        bail!(
            "no function of `{}` can be raced\nhelp: name the sizes that it uses with --sizes",
            package.name
        );
    }
    if !build.features.iter().any(|feature| feature == "native") {
        progress::say("note: the feature `native` of facc is off, so there are no plans to tune");
        return Ok(Goal {
            sizes: BTreeSet::new(),
            rival: None,
            functions,
        });
    }
    Ok(Goal {
        sizes: functions.values().flatten().copied().collect(),
        rival: rival(package, &build)?,
        functions,
    })
}

/// The back end that the package links, if this program can time it.
fn rival(package: &Package, build: &Build) -> Result<Option<&'static str>> {
    let linked = ["fftw", "rustfft"]
        .into_iter()
        .find(|name| build.features.iter().any(|feature| feature == name));
    match linked {
        _ if linked == kernel::back_end() => return Ok(linked),
        // A tuned plan would take FFTW's place without having met it.
        Some("fftw") => bail!(
            "`{}` links FFTW, and this tuner was built without it\nhelp: cargo install cargo-facc --features fftw",
            package.name
        ),
        Some(name) => progress::say(format!(
            "note: {name} is not timed, since this tuner was built without it"
        )),
        None => {}
    }
    Ok(None)
}

fn fill_databases(store: &mut Store, goal: &Goal, settings: &Settings) -> Result<()> {
    let sizes: Vec<&Size> = goal
        .sizes
        .iter()
        .filter(|it| !store.tuning.transforms.contains_key(&it.key()))
        .collect();
    let isas = kernel::isas();
    let units = sizes.iter().flat_map(|size| {
        isas.iter().map(|&isa| Unit {
            isa,
            precision: size.precision,
        })
    });
    let units: BTreeSet<Unit> = units
        .filter(|unit| !codelets::are_known(*unit, &store.tuning))
        .collect();
    if sizes.len() < goal.sizes.len() {
        progress::say(format!(
            "{} of {} sizes are tuned already",
            goal.sizes.len() - sizes.len(),
            goal.sizes.len()
        ));
    }
    let progress = Progress::new(units.len() + sizes.len());
    for unit in units {
        progress.begin(format!("codelets of {}", unit.name()));
        let measured = codelets::measure(unit);
        let count = measured.len();
        store.tuning.codelets.extend(measured);
        store.save()?;
        progress.end(format!("{count} timed"));
    }
    for size in sizes {
        progress.begin(size);
        let entry = transforms::measure(*size, &store.tuning, settings, goal.rival, || {
            progress.tick()
        })?;
        let line = summary::line(&entry, kernel::default_plan(*size));
        store.tuning.transforms.insert(size.key(), entry);
        // A function that runs on this size has not met its new adapter.
        store.tuning.originals.retain(|name, _| {
            !goal
                .functions
                .get(name)
                .is_some_and(|sizes| sizes.contains(size))
        });
        store.save()?;
        progress.end(line);
    }
    Ok(())
}

/// Builds the package again, so that each original meets an adapter that has the tuned plans.
fn race_originals(store: &mut Store, goal: &Goal, package: &Package) -> Result<()> {
    let due: Vec<&Name> = goal
        .functions
        .keys()
        .filter(|name| !store.tuning.originals.contains_key(name))
        .collect();
    if due.is_empty() {
        return Ok(());
    }
    let build = package.build()?;
    let progress = Progress::new(due.len());
    for function in build
        .functions
        .iter()
        .filter(|function| due.contains(&&name(function)))
    {
        progress.begin(format!(
            "`{}` of library {}",
            function.name, function.library
        ));
        match Racer::link(&build, function).and_then(|racer| racer.race(|| progress.tick())) {
            Ok(kept) => {
                let line = summary::kept(&kept);
                store.tuning.originals.insert(name(function), kept);
                store.save()?;
                progress.end(line);
            }
            Err(error) => progress.say(left_out(function, &error)),
        }
    }
    Ok(())
}
