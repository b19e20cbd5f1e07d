//! `cargo facc tune`: takes each step whose result the tuning file lacks, and saves the file after each.

use super::Answer;
use super::sizes::Sizes;
use crate::measure::originals::Racer;
use crate::measure::{Size, kernel, machine};
use crate::project::package::{Function, HarnessBuild, Package, Selection};
use crate::render;
use crate::system::env;
use crate::system::progress::{self, Progress};
use crate::tune::search::Settings;
use crate::tune::store::{Earlier, Store};
use crate::tune::{codelets, transforms};
use anyhow::{Result, bail, ensure};
use clap::Args;
use facc_kernels::{Tuning, Unit};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

#[derive(Args)]
#[command(mut_arg("sizes", |sizes| sizes.conflicts_with_all(["features", "no_default_features", "profile"])))]
pub struct Options {
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sizes: Sizes,
    /// With --sizes: the file to write [default: facc-tuning.toml beside the package's Cargo.toml]
    #[arg(long, value_name = "PATH", requires = "sizes", conflicts_with_all = ["package", "manifest_path"])]
    file: Option<PathBuf>,
    /// Discard all that the file holds, and measure anew
    #[arg(long)]
    force: bool,
    /// The most plans that the search times for one size
    #[arg(long, value_name = "COUNT", default_value_t = Settings::default().trials as u16)]
    trials: u16,
    #[command(flatten, next_help_heading = "Package")]
    selection: Selection,
}

/// The names of a library and of a function in it, as in `Tuning::originals`.
type FunctionKey = (String, String);

/// What is to be tuned.
#[derive(Default)]
struct Goal {
    sizes: BTreeSet<Size>,
    /// The back end that competes with FACC's own kernels.
    rival: Option<&'static str>,
    /// The functions to race against their adapters, each with the sizes that it runs on.
    functions: BTreeMap<FunctionKey, BTreeSet<Size>>,
}

pub fn run(options: &Options) -> Result<Answer> {
    let (path, package) = match &options.file {
        Some(path) => (path.clone(), None),
        None => {
            let package = Package::find(&options.selection)?;
            (package.manifest.with_file_name(Tuning::FILE), Some(package))
        }
    };
    let earlier = if options.force {
        Earlier::Discard
    } else {
        Earlier::Keep
    };
    let mut store = Store::open(&path, &machine::cpu(), earlier)?;

    let named = options.sizes.named();
    let goal = match &package {
        Some(package) if named.is_empty() => goal_of(package)?,
        _ => Goal {
            sizes: named,
            rival: kernel::back_end(),
            ..Goal::default()
        },
    };
    let settings = Settings {
        trials: options.trials.into(),
        threads: env::cores(),
        ..Settings::default()
    };

    tune_sizes(&mut store, &goal, &settings)?;
    if let Some(package) = &package {
        race_originals(&mut store, &goal, package)?;
    }

    let path = path.display();
    progress::say(format!(
        "{path} is up to date. To measure anew, pass --force."
    ));
    if options.json {
        return Answer::json(&render::tuning::summary(&store.tuning, &goal.sizes));
    }
    Ok(Answer::text(render::tuning::table(
        &store.tuning,
        &goal.sizes,
    )))
}

/// Builds the package to learn which sizes it uses.
fn goal_of(package: &Package) -> Result<Goal> {
    let build = package.build_with_harnesses()?;
    ensure!(
        !build.functions.is_empty(),
        "`{}` has no accelerated transform, and loops that sum need no tuning\nhelp: `cargo facc bench` times those",
        package.name
    );

    let mut goal = Goal::default();
    for function in &build.functions {
        match Racer::link(&build, function) {
            Ok(racer) => {
                let sizes = goal.functions.entry(key(function)).or_default();
                sizes.extend(racer.kernel_sizes);
            }
            Err(error) => progress::say(left_out(function, &error)),
        }
    }
    ensure!(
        !goal.functions.is_empty(),
        "no function of `{}` can be raced\nhelp: name the sizes that it uses with --sizes",
        package.name
    );

    if build.has_feature("native") {
        goal.sizes = goal.functions.values().flatten().copied().collect();
        goal.rival = rival(package, &build)?;
    } else {
        progress::say("note: the feature `native` of facc is off, so there are no plans to tune");
    }
    Ok(goal)
}

/// The back end that the package links, if this program can time it.
fn rival(package: &Package, build: &HarnessBuild) -> Result<Option<&'static str>> {
    let linked = build.other_back_end();
    if linked == kernel::back_end() {
        return Ok(linked);
    }

    match linked {
        // A tuned plan would take FFTW's place without having raced it.
        Some("fftw") => bail!(
            "`{}` links FFTW, and this tuner was built without it\n\
             help: cargo install cargo-facc --features fftw",
            package.name
        ),
        Some(name) => progress::say(format!(
            "note: {name} is not timed, since this tuner was built without it"
        )),
        None => {}
    }
    Ok(None)
}

/// Times the codelets that the missing sizes need, and then finds a plan for each of those sizes.
fn tune_sizes(store: &mut Store, goal: &Goal, settings: &Settings) -> Result<()> {
    let mut sizes = goal.sizes.clone();
    sizes.retain(|size| !store.tuning.transforms.contains_key(&size.key()));
    let units = untimed_units(&sizes, &store.tuning);

    let total = goal.sizes.len();
    if sizes.len() < total {
        progress::say(format!(
            "{} of {total} sizes are tuned already",
            total - sizes.len()
        ));
    }

    let progress = Progress::new(units.len() + sizes.len());
    for unit in units {
        progress.begin(format!("codelets of {}", unit.name()));
        let measured = codelets::measure(unit);
        let result = format!("{} timed", measured.len());

        store.tuning.codelets.extend(measured);
        store.save()?;
        progress.end(result);
    }

    for size in sizes {
        progress.begin(size);
        let entry = transforms::measure(size, &store.tuning, settings, goal.rival, || {
            progress.tick()
        })?;
        let result = render::tuning::winner(&entry, kernel::default_plan(size));

        store.tuning.transforms.insert(size.key(), entry);
        // A function that runs on this size has a new adapter, and must be raced again.
        for (function, its_sizes) in &goal.functions {
            if its_sizes.contains(&size) {
                store.tuning.originals.remove(function);
            }
        }
        store.save()?;
        progress.end(result);
    }
    Ok(())
}

fn untimed_units(sizes: &BTreeSet<Size>, tuning: &Tuning) -> BTreeSet<Unit> {
    let mut units = BTreeSet::new();
    for isa in kernel::isas() {
        for size in sizes {
            units.insert(size.unit(isa));
        }
    }
    units.retain(|unit| !codelets::are_known(*unit, tuning));
    units
}

/// Builds the package again, so that each original races an adapter that has the tuned plans.
fn race_originals(store: &mut Store, goal: &Goal, package: &Package) -> Result<()> {
    let mut due: Vec<&FunctionKey> = goal.functions.keys().collect();
    due.retain(|function| !store.tuning.originals.contains_key(function));
    if due.is_empty() {
        return Ok(());
    }

    let build = package.build_with_harnesses()?;
    let mut functions: Vec<&Function> = build.functions.iter().collect();
    functions.retain(|function| due.contains(&&key(function)));

    let progress = Progress::new(functions.len());
    for function in functions {
        progress.begin(function.label());
        match race(&build, function, &progress) {
            Ok(kept) => {
                let result = render::tuning::kept_sizes(&kept);
                // Overloads share an entry, so a size at which one original wins is left to them all.
                let entry = store.tuning.originals.entry(key(function)).or_default();
                entry.extend(kept);
                store.save()?;
                progress.end(result);
            }
            Err(error) => progress.say(left_out(function, &error)),
        }
    }
    Ok(())
}

fn race(build: &HarnessBuild, function: &Function, progress: &Progress) -> Result<BTreeSet<usize>> {
    Racer::link(build, function)?.sizes_won_by_original(|| progress.tick())
}

fn key(function: &Function) -> FunctionKey {
    (function.library.clone(), function.name.clone())
}

fn left_out(function: &Function, error: &anyhow::Error) -> String {
    let function = function.label();
    format!("warning: {function} cannot be raced, and is left out: {error:#}")
}
