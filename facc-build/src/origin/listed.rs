//! The units of a library that the builder lists: files, folders, and files of commands.

use super::tree::Tree;
use super::{commands, configured, dependencies, tree};
use facc_core::config::{Config, Purpose};
use facc_core::env::Environment;
use facc_core::error::{Error, Fault};
use facc_core::failure::Cause;
use facc_core::originals::Originals;
use facc_core::toolchain::{Compilation, Compiler, Language};
use facc_core::{cargo, config, error, parallel, toolchain};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// A unit that has yet to be compiled.
struct Wanted {
    unit: Compilation,
    /// Whether the builder names its file itself.
    is_named: bool,
}

/// Compiles them, unless they are only to be scanned. One that was not named itself is skipped if it does not compile.
pub(super) fn build(
    config: &Config,
    environment: &Environment,
    work: &Path,
) -> Result<Originals, Error> {
    std::fs::create_dir_all(work).map_err(|error| error::cannot_write(work, &error))?;
    let mut originals = Originals::default();
    let (mut wanted, mut foreign) = (Vec::new(), BTreeSet::new());
    for path in &config.files {
        if config::is_database(path) {
            cargo::watch([path.clone()], environment);
            let listed = commands::listed(path, environment)?;
            wanted.extend(listed.units.into_iter().map(|unit| Wanted {
                unit,
                is_named: false,
            }));
            originals.skipped.extend(listed.skipped);
            foreign.extend(listed.foreign);
        } else if path.is_dir() {
            // A folder is watched for new files, unless the build's own output lies in it.
            if path
                .canonicalize()
                .is_ok_and(|folder| !environment.out_dir.starts_with(folder))
            {
                cargo::watch([path.clone()], environment);
            }
            let tree = Tree::of(path)?;
            wanted.extend(
                units_of(&tree, config, environment)?
                    .into_iter()
                    .map(|unit| Wanted {
                        unit,
                        is_named: false,
                    }),
            );
            originals.skipped.extend(tree.skipped);
            foreign.extend(tree.foreign.iter().map(|file| file.display().to_string()));
        } else if tree::is_foreign(path) {
            cargo::watch([path.clone()], environment);
            originals
                .other_objects
                .extend(compile_foreign(path, config, environment, work)?);
            foreign.insert(path.display().to_string());
        } else {
            let alone = Tree {
                sources: vec![path.clone()],
                ..Tree::default()
            };
            wanted.extend(
                units_of(&alone, config, environment)?
                    .into_iter()
                    .map(|unit| Wanted {
                        unit,
                        is_named: true,
                    }),
            );
        }
    }
    originals.add_foreign(&foreign);

    // A file in a folder may be named as well.
    let named: BTreeSet<PathBuf> = wanted
        .iter()
        .filter(|it| it.is_named)
        .flat_map(|it| it.unit.file.canonicalize())
        .collect();
    wanted.retain(|it| {
        it.is_named
            || !it
                .unit
                .file
                .canonicalize()
                .is_ok_and(|file| named.contains(&file))
    });

    compile_all(wanted, config, environment, work, &mut originals)?;
    if originals.units.is_empty() && originals.other_objects.is_empty() {
        let problem = match originals.skipped.first() {
            Some(first) => format!("nothing in it compiles; {first}"),
            None => "it has no C or C++".into(),
        };
        return Err(Fault::Tree {
            path: config.files[0].clone(),
            problem,
        }
        .into());
    }
    Ok(originals)
}

/// Its C first, and then its C++.
fn units_of(
    tree: &Tree,
    config: &Config,
    environment: &Environment,
) -> Result<Vec<Compilation>, Error> {
    let mut units = Vec::new();
    for language in [Language::C, Language::Cpp] {
        let files = Vec::from_iter(
            tree.sources
                .iter()
                .filter(|it| Language::of(it).unwrap_or(Language::C) == language),
        );
        if files.is_empty() {
            continue;
        }
        let tool = toolchain::tool(&configured(
            toolchain::quiet_build(environment, language),
            config,
        ))?;
        let mut compiler = dependencies::without_listing(Compiler::from(tool));
        if config.is_layer {
            compiler.flags = facc_kernels::flags::for_own_c(&compiler.flags, compiler.is_msvc);
        }

        // After the system's folders, so that a header of the tree hides none of those.
        let flag = if compiler.is_msvc { "-I" } else { "-idirafter" };
        for folder in &tree.includes {
            compiler.flags.extend([flag.into(), folder.into()]);
        }
        for file in files {
            let (compiler, object, reads) = (compiler.clone(), PathBuf::new(), Vec::new());
            units.push(Compilation {
                file: file.clone(),
                language,
                compiler,
                object,
                reads,
            });
        }
    }
    Ok(units)
}

/// `cc` knows which tool each kind of source needs.
fn compile_foreign(
    file: &Path,
    config: &Config,
    environment: &Environment,
    work: &Path,
) -> Result<Vec<PathBuf>, Error> {
    if config.purpose.is_scan() {
        return Ok(Vec::new());
    }
    let mut build = configured(toolchain::quiet_build(environment, Language::C), config);
    let objects = build
        .file(file)
        .out_dir(work)
        .cargo_warnings(environment.is_build_script())
        .try_compile_intermediates();
    objects.map_err(|error| {
        Fault::Compile {
            path: file.into(),
            message: error.to_string(),
        }
        .into()
    })
}

fn compile_all(
    wanted: Vec<Wanted>,
    config: &Config,
    environment: &Environment,
    work: &Path,
    originals: &mut Originals,
) -> Result<(), Error> {
    let compile = |(index, mut wanted): (usize, Wanted)| {
        wanted.unit.object = work.join(format!("original{index}.o"));
        let reads = if config.purpose == Purpose::Emit {
            dependencies::find(&wanted.unit, &wanted.unit.object.with_extension("d"))
        } else if config.purpose.is_scan() {
            Ok(Vec::new())
        } else {
            dependencies::compile(&wanted.unit)
        };
        (wanted, reads)
    };

    for (Wanted { unit, is_named }, reads) in parallel::map(
        environment.jobs,
        wanted.into_iter().enumerate().collect(),
        compile,
    ) {
        let complaint = match reads {
            Ok(reads) => {
                originals.units.push(Compilation { reads, ..unit });
                continue;
            }
            Err(complaint) => complaint,
        };
        let gist = toolchain::gist(&complaint.message);
        match complaint.cause {
            // To skip the file would leave it out of the library for no fault of its own.
            Cause::Missing | Cause::Machine => {
                return Err(Error::Failure(format!(
                    "cannot compile {}: {gist}",
                    unit.file.display()
                )));
            }
            _ if is_named => {
                return Err(Fault::Compile {
                    path: unit.file,
                    message: complaint.message,
                }
                .into());
            }
            _ => {
                originals
                    .skipped
                    .push(format!("{} was skipped: {gist}", unit.file.display()));
                cargo::watch([unit.file], environment);
            }
        }
    }
    Ok(())
}
