//! The units of a library that the builder lists: files, folders, and files of commands.

use super::tree::{self, Tree};
use super::{commands, configured, dependencies};
use facc_core::config::{self, Config, Purpose};
use facc_core::env::Environment;
use facc_core::error::{self, Error, Fault};
use facc_core::failure::Cause;
use facc_core::originals::Originals;
use facc_core::toolchain::{self, Compilation, Compiler, Complaint, Language};
use facc_core::{cargo, parallel};
use std::collections::BTreeSet;
use std::mem;
use std::path::{Path, PathBuf};

/// How a unit came to be in the library.
#[derive(Clone, Copy, PartialEq)]
enum Mention {
    /// The builder names its file, so it must compile.
    Named,
    /// It was found in a folder or a compilation database, and is skipped if it does not compile.
    Found,
}

/// Gathers the library's units from the builder's paths, and then compiles them.
struct Collector<'a> {
    config: &'a Config,
    environment: &'a Environment,
    work: &'a Path,
    /// The units that have yet to be compiled.
    pending: Vec<(Compilation, Mention)>,
    /// The sources in other languages.
    foreign: BTreeSet<String>,
    originals: Originals,
}

/// Compiles the builder's sources into `work`, unless they are only to be scanned.
pub(super) fn build(
    config: &Config,
    environment: &Environment,
    work: &Path,
) -> Result<Originals, Error> {
    error::create_folder(work)?;
    let mut collector = Collector {
        config,
        environment,
        work,
        pending: Vec::new(),
        foreign: BTreeSet::new(),
        originals: Originals::default(),
    };

    for path in &config.files {
        if config::is_database(path) {
            collector.add_database(path)?;
        } else if path.is_dir() {
            collector.add_folder(path)?;
        } else if tree::is_foreign(path) {
            collector.add_foreign(path)?;
        } else {
            collector.add_sources(std::slice::from_ref(path), &[], Mention::Named)?;
        }
    }
    collector.drop_repeats();
    collector.compile_pending()?;

    let mut originals = collector.originals;
    originals.add_foreign(&collector.foreign);
    if originals.units.is_empty() && originals.other_objects.is_empty() {
        let problem = match originals.skipped.first() {
            Some(first) => format!("nothing in it compiles; {first}"),
            None => "it has no C or C++".into(),
        };
        let path = config.files[0].clone();
        return Err(Fault::Tree { path, problem }.into());
    }
    Ok(originals)
}

impl Collector<'_> {
    fn add_database(&mut self, path: &Path) -> Result<(), Error> {
        cargo::watch([path.to_owned()], self.environment);

        let listed = commands::listed(path, self.environment)?;
        for unit in listed.units {
            if !self.config.is_example(&unit.file) {
                self.pending.push((unit, Mention::Found));
            }
        }
        self.originals.skipped.extend(listed.skipped);
        self.foreign.extend(listed.foreign);
        Ok(())
    }

    fn add_folder(&mut self, path: &Path) -> Result<(), Error> {
        // A folder is watched for new files, unless the build's own output lies in it.
        let out_dir = &self.environment.out_dir;
        if path
            .canonicalize()
            .is_ok_and(|folder| !out_dir.starts_with(folder))
        {
            cargo::watch([path.to_owned()], self.environment);
        }

        let mut tree = Tree::of(path)?;
        tree.sources.retain(|file| !self.config.is_example(file));
        self.add_sources(&tree.sources, &tree.includes, Mention::Found)?;
        self.originals.skipped.extend(tree.skipped);
        for file in tree.foreign {
            self.foreign.insert(file.display().to_string());
        }
        Ok(())
    }

    /// Compiles a source that is neither C nor C++. `cc` knows which tool each kind needs.
    fn add_foreign(&mut self, file: &Path) -> Result<(), Error> {
        cargo::watch([file.to_owned()], self.environment);
        self.foreign.insert(file.display().to_string());
        if self.config.purpose.is_scan() {
            return Ok(());
        }

        let objects = self
            .cc_build(Language::C)
            .file(file)
            .out_dir(self.work)
            .cargo_warnings(self.environment.is_build_script())
            .try_compile_intermediates()
            .map_err(|error| Fault::Compile {
                path: file.into(),
                message: error.to_string(),
            })?;
        self.originals.other_objects.extend(objects);
        Ok(())
    }

    /// Adds the files of C first, and then those of C++.
    fn add_sources(
        &mut self,
        files: &[PathBuf],
        includes: &[PathBuf],
        mention: Mention,
    ) -> Result<(), Error> {
        for language in [Language::C, Language::Cpp] {
            let mut files = files.to_vec();
            files.retain(|file| Language::of(file).unwrap_or(Language::C) == language);
            if files.is_empty() {
                continue;
            }

            let compiler = self.compiler(language, includes)?;
            for file in files {
                let unit = Compilation {
                    file,
                    language,
                    compiler: compiler.clone(),
                    object: PathBuf::new(),
                    reads: Vec::new(),
                };
                self.pending.push((unit, mention));
            }
        }
        Ok(())
    }

    fn cc_build(&self, language: Language) -> cc::Build {
        configured(
            toolchain::quiet_build(self.environment, language),
            self.config,
        )
    }

    fn compiler(&self, language: Language, includes: &[PathBuf]) -> Result<Compiler, Error> {
        let tool = toolchain::tool(&self.cc_build(language))?;
        let mut compiler = dependencies::without_listing(Compiler::from(tool));
        if self.config.is_layer {
            compiler.flags = facc_kernels::flags::for_own_c(&compiler.flags, compiler.is_msvc);
        }

        // A tree's folders come after the system's, so that its headers hide none of those.
        let flag = if compiler.is_msvc { "-I" } else { "-idirafter" };
        for folder in includes {
            compiler.flags.extend([flag.into(), folder.into()]);
        }
        Ok(compiler)
    }

    /// A file that was found in a folder may be named as well, and is then compiled only as that.
    fn drop_repeats(&mut self) {
        let mut named = BTreeSet::new();
        for (unit, mention) in &self.pending {
            if *mention == Mention::Named {
                named.extend(unit.file.canonicalize());
            }
        }

        self.pending.retain(
            |(unit, mention)| match (mention, unit.file.canonicalize()) {
                (Mention::Found, Ok(file)) => !named.contains(&file),
                _ => true,
            },
        );
    }

    fn compile_pending(&mut self) -> Result<(), Error> {
        let mut pending = mem::take(&mut self.pending);
        for (index, (unit, _)) in pending.iter_mut().enumerate() {
            unit.object = self.work.join(format!("original{index}.o"));
        }

        let purpose = self.config.purpose;
        let results = parallel::map(
            self.environment.jobs,
            pending.iter().collect(),
            |(unit, _)| compile(unit, purpose),
        );

        for ((unit, mention), result) in pending.into_iter().zip(results) {
            match result {
                Ok(reads) => self.originals.units.push(Compilation { reads, ..unit }),
                Err(complaint) => self.skip(unit.file, mention, complaint)?,
            }
        }
        Ok(())
    }

    /// Leaves out a file that does not compile, if that is allowed.
    fn skip(&mut self, path: PathBuf, mention: Mention, complaint: Complaint) -> Result<(), Error> {
        let Complaint { message, cause } = complaint;
        let gist = toolchain::gist(&message);

        // The file would be left out of the library for no fault of its own.
        if matches!(cause, Cause::Missing | Cause::Machine) {
            return Err(Error::Failure(format!(
                "cannot compile {}: {gist}",
                path.display()
            )));
        }
        if mention == Mention::Named {
            return Err(Fault::Compile { path, message }.into());
        }

        self.originals
            .skipped
            .push(format!("{} was skipped: {gist}", path.display()));
        cargo::watch([path], self.environment);
        Ok(())
    }
}

/// Does as much with the unit as the purpose needs, and gives the files that it reads.
fn compile(unit: &Compilation, purpose: Purpose) -> Result<Vec<PathBuf>, Complaint> {
    match purpose {
        Purpose::Scan => Ok(Vec::new()),
        Purpose::Emit => dependencies::find(unit, &unit.object.with_extension("d")),
        _ => dependencies::compile(unit),
    }
}
