//! The units of a library that `cc`, CMake or make builds.
//!
//! That build has worked, so what FACC cannot find out about it is a note and no error.

use super::command_line::is_cpp_driver;
use super::{archive, commands, dependencies};
use facc_core::config::Config;
use facc_core::env::Environment;
use facc_core::error::{self, Error, Fault};
use facc_core::originals::Originals;
use facc_core::toolchain::{self, Compilation, Compiler, Complaint, Language};
use facc_core::{cargo, parallel};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// How the user's `cc::Build` has compiled its files.
struct CcRun {
    compiler: Compiler,
    is_cpp: bool,
    /// When it started, if it has listed each file's headers beside the object.
    listed_since: Option<SystemTime>,
}

/// Runs the user's `cc::Build`, and finds its units in the archive that it makes.
pub(super) fn by_cc(
    build: &mut cc::Build,
    library: &str,
    environment: &Environment,
    work: &Path,
) -> Result<Originals, Error> {
    let run = CcRun::compile(build, library, work).map_err(|error| Fault::Cc {
        library: library.into(),
        message: error.to_string(),
    })?;
    cargo::watch(build.get_files().map(Path::to_owned), environment);

    let mut originals = Originals::default();
    for path in archive::under(&environment.out_dir, &environment.out_dir) {
        if path.ends_with(format!("lib{library}.a")) || path.ends_with(format!("{library}.lib")) {
            originals.archives.push(path);
        }
    }
    let Some(archive) = originals.archives.first().cloned() else {
        return Ok(originals);
    };
    let members = match archive::members(&archive) {
        Ok(members) => members,
        Err(error) => {
            originals.skipped.push(error.to_string());
            return Ok(originals);
        }
    };

    // Each object lies beside the archive, and they are in the order of the files.
    let mut files = build.get_files();
    let mut units = Vec::new();
    let mut foreign = BTreeSet::new();
    for member in members {
        let Some(file) = files.next() else {
            foreign.insert(member.name);
            continue;
        };
        if let Some(unit) = run.unit(file, archive.with_file_name(member.file_name())) {
            units.push(unit);
        } else {
            foreign.insert(file.display().to_string());
        }
    }

    originals.add_foreign(&foreign);
    add_units(&mut originals, units, environment, work);
    Ok(originals)
}

impl CcRun {
    fn compile(build: &mut cc::Build, library: &str, work: &Path) -> Result<CcRun, cc::Error> {
        let tool = build.try_get_compiler()?;
        let is_cpp = is_cpp_driver(tool.path());
        let given = Compiler::from(tool);
        let compiler = dependencies::without_listing(given.clone());

        // Listing the headers while compiling saves a pass. An assembler may refuse the flag.
        let is_all_c = build.get_files().all(|file| Language::of(file).is_some());
        let mut listed_since = None;
        if !compiler.is_msvc && compiler.flags == given.flags && is_all_c {
            build.flag("-MD");
            listed_since = file_system_time(work);
        }

        build.try_compile(library)?;
        Ok(CcRun {
            compiler,
            is_cpp,
            listed_since,
        })
    }

    /// `None` unless `file` is C or C++, and `object` was made from it.
    fn unit(&self, file: &Path, object: PathBuf) -> Option<Compilation> {
        let language = Language::of(file)?;
        if !stem(&object).ends_with(&stem(file)) || !object.is_file() {
            return None;
        }

        Some(Compilation {
            file: file.into(),
            language: if self.is_cpp { Language::Cpp } else { language },
            compiler: self.compiler.clone(),
            reads: self.listed_beside(&object),
            object,
        })
    }

    /// What the compiler has listed beside the object in this run. An older list is an earlier build's.
    fn listed_beside(&self, object: &Path) -> Vec<PathBuf> {
        let listing = object.with_extension("d");
        match (self.listed_since, modified(&listing)) {
            (Some(start), Some(time)) if time >= start => toolchain::prerequisites(&listing),
            _ => Vec::new(),
        }
    }
}

fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// The present time by the clock of the file system, which may lag behind the system's.
fn file_system_time(work: &Path) -> Option<SystemTime> {
    let file = work.join("start");
    error::write(&file, "").ok()?;
    modified(&file)
}

/// Finds the archives that a project has built in `folder`, and the units whose objects are in them.
pub(super) fn by_project(
    folder: &Path,
    config: &Config,
    environment: &Environment,
    work: &Path,
) -> Result<Originals, Error> {
    if let Err(problem) = check_inside(folder, &environment.out_dir) {
        let path = folder.into();
        return Err(Fault::Project { path, problem }.into());
    }

    let mut originals = Originals::default();
    let units = commands::of_project(folder, environment, &mut originals.skipped);
    let objects: Vec<PathBuf> = units.iter().map(|unit| unit.object.clone()).collect();

    let mut archived = BTreeSet::new();
    let mut foreign = BTreeSet::new();
    for path in archive::under(folder, &environment.out_dir) {
        // A project may leave files that only look like archives.
        let Ok(members) = archive::members(&path) else {
            continue;
        };

        let owners = archive::owners(&members, &objects);
        if owners.iter().any(Option::is_some) {
            for (member, owner) in members.into_iter().zip(owners) {
                if let Some(index) = owner {
                    archived.insert(index);
                } else if !member.is_added() {
                    foreign.insert(member.name);
                }
            }
            originals.archives.push(path);
        } else if archive::was_changed(&path) || units.is_empty() && config.renames_symbols() {
            // It has no unit, but it must be restored or get the prefix.
            originals.archives.push(path);
        }
    }
    originals.add_foreign(&foreign);

    let units = archived
        .into_iter()
        .map(|index| units[index].clone())
        .collect();
    add_units(&mut originals, units, environment, work);
    Ok(originals)
}

fn check_inside(folder: &Path, out_dir: &Path) -> Result<(), String> {
    match (folder.canonicalize(), out_dir.canonicalize()) {
        (Err(error), _) | (_, Err(error)) => Err(error.to_string()),
        (Ok(folder), Ok(out_dir)) if folder.starts_with(&out_dir) => Ok(()),
        _ => Err("it is outside OUT_DIR, and FACC changes nothing there".into()),
    }
}

/// Adds those units whose headers are known, or can be found out.
fn add_units(
    originals: &mut Originals,
    units: Vec<Compilation>,
    environment: &Environment,
    work: &Path,
) {
    if let Err(error) = error::create_folder(work) {
        originals.skipped.push(error.to_string());
        return;
    }

    let numbered = units.iter().enumerate().collect();
    let lists = parallel::map(environment.jobs, numbered, |(index, unit)| {
        reads_of(unit, &work.join(format!("{index}.d")))
    });

    for (unit, reads) in units.into_iter().zip(lists) {
        match reads {
            Ok(reads) => originals.units.push(Compilation { reads, ..unit }),
            Err(complaint) => {
                let gist = toolchain::gist(&complaint.message);
                let file = unit.file.display();
                originals
                    .skipped
                    .push(format!("the command for {file} cannot be repeated: {gist}"));
                cargo::watch([unit.file], environment);
            }
        }
    }
}

/// The unit's own list of files if it has one, and otherwise the preprocessor's.
fn reads_of(unit: &Compilation, listing: &Path) -> Result<Vec<PathBuf>, Complaint> {
    if unit.reads.first() == Some(&unit.file) {
        return Ok(unit.reads.clone());
    }
    dependencies::find(unit, listing)
}
