//! What a unit is made of and what it says to the build's compiler, in words that are the same on every machine.

use super::key::{self, Roots};
use crate::preprocess::{self, Macros, Origin, Output, SourceFile, StandardFolders, lex, own};
use crate::request::Request;
use crate::toolchain::{Compilation, Language};
use crate::{parallel, text};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

/// The starts of the macros that give the version of the compiler or of the C library.
const VERSION_MACROS: [&str; 3] = ["__GNUC", "__clang", "__GLIBC_"];

/// The macros that tell which standard library of C++ there is, and how its classes are laid out and checked.
const LIBRARY_MACROS: [&str; 6] = [
    "_GLIBCXX_USE_CXX11_ABI",
    "_GLIBCXX_DEBUG",
    "_GLIBCXX_ASSERTIONS",
    "_LIBCPP_ABI_VERSION",
    "_LIBCPP_HARDENING_MODE",
    "_LIBCPP_ENABLE_ASSERTIONS",
];

/// One of the project's files.
pub struct File {
    /// Its path, as the compiler spells it.
    pub path: String,
    /// Its name in an entry.
    pub name: String,
    pub source: Arc<SourceFile>,
}

/// One unit, as this build's compiler sees it.
pub struct Snapshot {
    pub language: Language,
    /// The project's files, in the order in which the compiler first reads them. The unit's own is the first.
    pub files: Vec<File>,
    /// The flags that change what a type or a statement means.
    pub flags: Vec<String>,
    /// The code in those files. The macros of the compiler and the C library are not expanded.
    pub code: String,
    /// For each such macro in the code: the values of itself, and of the macros for versions that it leads to.
    pub macros: BTreeMap<String, BTreeMap<String, String>>,
    /// Each definition of `NDEBUG`, in order. It is empty if assertions are on throughout.
    pub assertions: String,
    /// The definition of the macro that gives the compiler's release.
    pub compiler: String,
    /// The definitions of those `LIBRARY_MACROS` that the unit has.
    pub cpp_library: Vec<String>,
}

impl Snapshot {
    /// Runs the preprocessor on each unit of the library.
    pub fn of_all(request: &Request, roots: &Roots) -> Result<Vec<Snapshot>, String> {
        let units = request.units().iter().enumerate().collect();
        let results = parallel::map(request.environment.jobs, units, |(index, unit)| {
            Snapshot::of(unit, roots, &request.work().join(format!("own{index}.c")))
        });
        results.into_iter().collect()
    }

    /// The file `scratch` is written.
    pub(super) fn of(
        unit: &Compilation,
        roots: &Roots,
        scratch: &Path,
    ) -> Result<Snapshot, String> {
        let text = preprocess::run(unit, &unit.source())?;
        let output = Output::read(&text, &StandardFolders::of(unit))?;
        let code = roots.shorten_strings(&own::code(unit, &output, scratch));

        Ok(Snapshot {
            language: unit.language,
            files: files_read(&output, roots)?,
            flags: key::meaning_flags(unit),
            macros: standard_values(&output.macros, &code),
            assertions: assertions(&output.macros),
            compiler: definition(&output.macros, "__VERSION__").unwrap_or_default(),
            cpp_library: LIBRARY_MACROS
                .iter()
                .filter_map(|name| definition(&output.macros, name))
                .collect(),
            code,
        })
    }

    pub fn name(&self) -> &str {
        &self.files[0].name
    }
}

fn files_read(output: &Output, roots: &Roots) -> Result<Vec<File>, String> {
    let mut files = Vec::new();
    for file in output.files.iter().filter(|file| file.is_read) {
        files.push(File {
            path: file.name.clone(),
            name: roots.name(&file.path),
            source: SourceFile::read(&file.path)?,
        });
    }
    Ok(files)
}

fn definition(macros: &Macros, name: &str) -> Option<String> {
    let text = macros.definitions(name).last()?.text?;
    Some(format!("{name}{text}"))
}

fn standard_values(macros: &Macros, code: &str) -> BTreeMap<String, BTreeMap<String, String>> {
    let mut names = BTreeSet::new();
    for token in lex::tokens(code) {
        // One library has a zero for it, and another a pointer.
        if macros.0.contains_key(token) && token != "NULL" {
            names.insert(token);
        }
    }

    let mut all = BTreeMap::new();
    for name in names {
        // A standard macro such as `__GNUC_PREREQ` may lead to the version of the compiler or the C library.
        let mut values = BTreeMap::new();
        for reached in macros.reach([name], |_| true) {
            if reached == name || text::starts_with_any(reached, &VERSION_MACROS) {
                values.extend(
                    macros
                        .value(reached)
                        .map(|value| (reached.to_owned(), value)),
                );
            }
        }
        all.insert(name.to_owned(), values);
    }
    all
}

fn assertions(macros: &Macros) -> String {
    let mut changes = Vec::new();
    for definition in macros.definitions("NDEBUG") {
        changes.push(match (definition.origin, definition.text) {
            (Origin::Project(_, line), Some(_)) => format!("off at line {line}"),
            (Origin::Project(_, line), None) => format!("on at line {line}"),
            (_, Some(_)) => "off".into(),
            (_, None) => "on".into(),
        });
    }
    if changes.iter().all(|change| change.starts_with("on")) {
        return String::new();
    }
    changes.dedup();
    changes.join(", ")
}
