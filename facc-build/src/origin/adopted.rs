//! The units of a library that `cc`, CMake or make builds.
//!
//! That build has worked, so what FACC cannot find out about it is a note and no error.

use super::{archive, commands, dependencies};
use facc_core::config::Config;
use facc_core::env::Environment;
use facc_core::error::{Error, Fault};
use facc_core::originals::Originals;
use facc_core::toolchain::{Compilation, Compiler, Language};
use facc_core::{cargo, error, parallel, toolchain};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub(super) fn by_cc(
    build: &mut cc::Build,
    library: &str,
    environment: &Environment,
    work: &Path,
) -> Result<Originals, Error> {
    let fault = |error: cc::Error| Fault::Cc {
        library: library.into(),
        message: error.to_string(),
    };
    let tool = build.try_get_compiler().map_err(fault)?;
    let is_cpp = tool
        .path()
        .file_name()
        .is_some_and(|name| name.to_string_lossy().contains("++"));
    let given = Compiler::from(tool);
    let compiler = dependencies::without_listing(given.clone());

    // Listing the headers while compiling saves a pass. An assembler may refuse the flag.
    let mut listed_since = None;
    if !compiler.is_msvc
        && compiler.flags == given.flags
        && build.get_files().all(|it| Language::of(it).is_some())
    {
        build.flag("-MD");
        listed_since = file_time(work);
    }
    build.try_compile(library).map_err(fault)?;

    let names = [format!("lib{library}.a"), format!("{library}.lib")];
    let mut archives = archive::under(&environment.out_dir, &environment.out_dir);
    archives.retain(|path| names.iter().any(|name| path.ends_with(name)));
    let mut originals = Originals {
        archives,
        ..Originals::default()
    };
    cargo::watch(build.get_files().map(Path::to_owned), environment);
    let Some(first) = originals.archives.first().cloned() else {
        return Ok(originals);
    };
    let members = match archive::members(&first) {
        Ok(members) => members,
        Err(error) => {
            return Ok(Originals {
                skipped: vec![error.to_string()],
                ..originals
            });
        }
    };

    // Each object lies beside the archive, and they are in the order of the files.
    let (mut files, mut units, mut foreign) = (build.get_files(), Vec::new(), BTreeSet::new());
    for member in members {
        let (file, object) = (files.next(), first.with_file_name(&member.name));
        match file.zip(file.and_then(Language::of)) {
            Some((file, language)) if is_object_of(&object, file) => {
                let language = if is_cpp { Language::Cpp } else { language };
                let reads = listed_since
                    .map(|start| listed_beside(&object, start))
                    .unwrap_or_default();
                units.push(Compilation {
                    file: file.into(),
                    language,
                    compiler: compiler.clone(),
                    object,
                    reads,
                });
            }
            _ => {
                foreign.insert(file.map_or(member.name, |file| file.display().to_string()));
            }
        }
    }
    originals.add_foreign(&foreign);
    add_units(&mut originals, units, environment, work);
    Ok(originals)
}

/// The present time, by the clock of the file system.
fn file_time(work: &Path) -> Option<SystemTime> {
    let file = work.join("start");
    error::write(&file, "").ok()?;
    file.metadata().ok()?.modified().ok()
}

fn is_object_of(object: &Path, file: &Path) -> bool {
    let stem = |path: &Path| {
        path.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    stem(object).ends_with(&stem(file)) && object.is_file()
}

/// What the compiler has listed beside the object since `start`. An older list is an earlier build's.
fn listed_beside(object: &Path, start: SystemTime) -> Vec<PathBuf> {
    let listing = object.with_extension("d");
    match listing.metadata().and_then(|metadata| metadata.modified()) {
        Ok(modified) if modified >= start => toolchain::prerequisites(&listing),
        _ => Vec::new(),
    }
}

pub(super) fn by_project(
    folder: &Path,
    config: &Config,
    environment: &Environment,
    work: &Path,
) -> Result<Originals, Error> {
    let out_dir = &environment.out_dir;
    let fault = |problem: String| {
        Error::from(Fault::Project {
            path: folder.into(),
            problem,
        })
    };
    match folder
        .canonicalize()
        .and_then(|real| Ok(real.starts_with(out_dir.canonicalize()?)))
    {
        Err(error) => return Err(fault(error.to_string())),
        Ok(false) => {
            return Err(fault(
                "it is outside OUT_DIR, and FACC changes nothing there".into(),
            ));
        }
        Ok(true) => {}
    }

    let mut originals = Originals::default();
    let units = commands::read(folder, environment, &mut originals.skipped);
    let objects: Vec<PathBuf> = units.iter().map(|unit| unit.object.clone()).collect();
    let (mut held, mut foreign) = (BTreeSet::new(), BTreeSet::new());
    for path in archive::under(folder, out_dir) {
        if archive::is_thin(&path) {
            originals.skipped.push(format!(
                "{} is a thin archive, which FACC does not change",
                path.display()
            ));
        }
        // A project may leave files that only look like archives.
        let Ok(members) = archive::members(&path) else {
            continue;
        };
        let owners = archive::owners(&members, &objects);
        if owners.iter().any(Option::is_some) {
            held.extend(owners.iter().flatten().copied());
            for (member, owner) in members.into_iter().zip(owners) {
                if owner.is_none() && !member.is_added() {
                    foreign.insert(member.name);
                }
            }
            originals.archives.push(path);
        } else if archive::was_changed(&path) || units.is_empty() && config.renames_symbols() {
            originals.archives.push(path);
        }
    }
    originals.add_foreign(&foreign);

    let units = held.into_iter().map(|index| units[index].clone()).collect();
    add_units(&mut originals, units, environment, work);
    Ok(originals)
}

/// Adds those units whose headers are known, or can be found out.
fn add_units(
    originals: &mut Originals,
    units: Vec<Compilation>,
    environment: &Environment,
    work: &Path,
) {
    if let Err(error) = std::fs::create_dir_all(work) {
        originals
            .skipped
            .push(error::cannot_write(work, &error).to_string());
        return;
    }
    let list = |(index, unit): (usize, Compilation)| {
        let is_listed = unit.reads.first() == Some(&unit.file);
        let reads = if is_listed {
            Ok(unit.reads.clone())
        } else {
            dependencies::find(&unit, &work.join(format!("{index}.d")))
        };
        (unit, reads)
    };
    for (unit, reads) in parallel::map(
        environment.jobs,
        units.into_iter().enumerate().collect(),
        list,
    ) {
        match reads {
            Ok(reads) => originals.units.push(Compilation { reads, ..unit }),
            Err(complaint) => {
                let gist = toolchain::gist(&complaint.message);
                originals.skipped.push(format!(
                    "the command for {} cannot be repeated: {gist}",
                    unit.file.display()
                ));
                cargo::watch([unit.file], environment);
            }
        }
    }
}
