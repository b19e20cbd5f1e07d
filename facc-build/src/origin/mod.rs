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

pub(crate) use install::{archives, finish_plain, install};
pub(crate) use launcher::{launcher, recording_compiler};

use facc_core::config::{Config, Origin};
use facc_core::env::Environment;
use facc_core::error::Error;
use facc_core::originals::Originals;
use std::path::{Path, PathBuf};

/// The new name of each symbol that got the builder's prefix.
pub(crate) type Renamed = std::collections::BTreeMap<String, String>;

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
