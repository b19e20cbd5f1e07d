//! Builds the library as it is, or finds how the user's own build did, and hands it to the linker.
//!
//! - `listed` compiles the files that the builder lists, and `tree` finds those in a folder.
//! - `adopted` finds the units of a library that `cc` or a project has built.
//! - `commands` reads a project's commands, which `launcher` can record, and `command_line` takes one apart.
//! - `precompiled` rids a unit of its precompiled header.
//! - `install` puts a product into the archives, with `archive` and `ar_format` for members and `symbols` for renaming.

mod adopted;
mod ar_format;
mod archive;
mod command_line;
mod commands;
mod dependencies;
mod install;
mod launcher;
mod listed;
mod precompiled;
mod response;
mod symbols;
mod tree;

pub(crate) use install::{archives, finish_plain, install};
pub(crate) use launcher::{launcher, recording_compiler};

use facc_core::config::{Config, Origin};
use facc_core::env::Environment;
use facc_core::error::Error;
use facc_core::originals::Originals;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The new name of each symbol that got the builder's prefix.
pub(crate) type Renamed = BTreeMap<String, String>;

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

/// Compiles the library as it is, or finds how it was compiled.
///
/// Fails only if the objects cannot be had without FACC either, or by the user's mistake.
pub(crate) fn build(
    config: &Config,
    library: &str,
    environment: &Environment,
    work: &Path,
) -> Result<Originals, Error> {
    let mut originals = match &config.origin {
        Origin::Files => listed::build(config, environment, work),
        Origin::Cc(build) => {
            let mut build = configured((**build).clone(), config);
            adopted::by_cc(build.files(&config.files), library, environment, work)
        }
        Origin::Project(folder) => adopted::by_project(folder, config, environment, work),
    }?;
    precompiled::replace(&mut originals, environment.jobs, work);
    Ok(originals)
}
