//! Builds the library as it is, or finds how the user's own build did, and hands it to the linker.

mod adopted;
mod archive;
mod commands;
mod dependencies;
mod fftw_calls;
mod install;
mod launcher;
mod listed;
mod prefix;
mod response;
mod tree;

pub(crate) use dependencies::prerequisites;
pub(crate) use install::{finish_plain, install};
pub(crate) use launcher::{launcher, recording_compiler};

use crate::compilation::Compilation;
use crate::config::{Config, Origin};
use crate::env::Environment;
use crate::error::Error;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(crate) struct Originals {
    pub units: Vec<Compilation>,
    /// Those that FACC has compiled from sources that are neither C nor C++.
    pub other_objects: Vec<PathBuf>,
    /// Those that another build has made of the units.
    pub archives: Vec<PathBuf>,
    /// For the report: what may be C or C++ of the library but is no unit, and why.
    pub skipped: Vec<String>,
    /// For the report: the parts of the library that FACC does not read, such as assembly.
    pub foreign: Vec<String>,
}

impl Originals {
    /// The units' files, and all that they include.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let all: BTreeSet<_> = self.units.iter().flat_map(|unit| &unit.reads).map(|file| file.as_os_str()).collect();
        all.into_iter().map(PathBuf::from).collect()
    }

    /// Notes these parts of the library in one line.
    fn add_foreign(&mut self, names: &BTreeSet<String>) {
        let Some(first) = names.first() else { return };
        let others = if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
        self.foreign
            .push(format!("FACC has no C or C++ to read for {first}{others}, which may use the library's state"));
    }
}

/// One library, once its objects are compiled.
pub(crate) struct Library<'a> {
    pub config: &'a Config,
    pub name: &'a str,
    pub originals: &'a Originals,
    pub environment: &'a Environment,
    /// `OUT_DIR/facc/<name>`
    pub folder: &'a Path,
}

impl Library<'_> {
    fn work(&self) -> PathBuf {
        self.folder.join("work")
    }
}

/// Adds the builder's own includes, defines and flags.
fn configured(mut build: cc::Build, config: &Config) -> cc::Build {
    build.includes(&config.includes);
    for (name, value) in &config.defines {
        build.define(name, value.as_deref());
    }
    for flag in &config.flags {
        build.flag(flag);
    }
    build
}

/// Fails only if the objects cannot be had without FACC either, or by the user's mistake.
pub(crate) fn build(
    config: &Config,
    library: &str,
    environment: &Environment,
    work: &Path,
) -> Result<Originals, Error> {
    match &config.origin {
        Origin::Files => listed::build(config, environment, work),
        Origin::Cc(build) => {
            let mut build = configured((**build).clone(), config);
            adopted::by_cc(build.files(&config.files), library, environment, work)
        }
        Origin::Project(folder) => adopted::by_project(folder, config, environment, work),
    }
}
