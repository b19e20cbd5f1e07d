//! Flags that make clang take the branches that the user's compiler takes.
//!
//! The project's files get that compiler's predefined macros, such as its `__GNUC__` and no `__clang__`. The standard
//! headers would not compile with those. So each that the project includes is reached through a wrapper of the same
//! name, which puts clang's own macros back for as long as the header is read.

use facc_core::error;
use facc_core::preprocess::{Macros, Origin, Output, SourceFile, StandardFolders};
use std::collections::BTreeSet;
use std::path::{Component, Path};

/// Standard macros such as `__GNUC_PREREQ` bring these into files that do not name them.
const VERSION: [&str; 3] = ["__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"];

/// `ours` is clang's view without imitation, and `standard` its folders. The wrappers are written to `folder`.
pub(super) fn flags(
    ours: &Output,
    theirs: &Output,
    standard: &StandardFolders,
    folder: &Path,
) -> Result<Vec<String>, String> {
    let mut sources = Vec::new();
    for file in theirs.files.iter().filter(|file| file.is_read) {
        sources.push(SourceFile::read(&file.path)?);
    }
    let words = sources
        .iter()
        .flat_map(|source| &source.vocabulary)
        .map(String::as_str);
    let mut named: BTreeSet<&str> = words.chain(VERSION).collect();
    named.extend(
        theirs
            .macros
            .0
            .keys()
            .filter(|name| is_from_command_line(&theirs.macros, name)),
    );

    let mut flags = Vec::new();
    let [mut imitate, mut restore, mut resume] = [const { String::new() }; 3];
    for name in named {
        let [own, wanted] = [ours, theirs].map(|view| view.macros.at_start(name));
        if own.and_then(|it| it.normal()) == wanted.and_then(|it| it.normal()) {
            continue;
        }

        // One that came by a flag that FACC cannot see, as from a wrapper of the compiler, is for the standard headers too.
        if let Some((parameters, body)) = wanted
            .filter(|it| it.origin == Origin::CommandLine)
            .map(|it| it.parts())
        {
            flags.push(format!("-D{name}{parameters}={}", body.trim()));
            continue;
        }
        imitate += &redefinition(name, wanted.and_then(|it| it.text));
        restore += &format!(
            "#pragma push_macro(\"{name}\")\n{}",
            redefinition(name, own.and_then(|it| it.text))
        );
        resume += &format!("#pragma pop_macro(\"{name}\")\n");
    }

    let write = |name: &str, text: &str| {
        error::write(&folder.join(name), text).map_err(|error| error.to_string())
    };
    let headers: BTreeSet<&String> = sources.iter().flat_map(|source| &source.included).collect();
    for header in headers
        .into_iter()
        .filter(|header| is_standard_header(header, standard))
    {
        write(
            header,
            &format!("{restore}#include_next <{header}>\n{resume}"),
        )?;
    }
    write("facc-macros.h", &imitate)?;

    let macros = folder.join("facc-macros.h");
    flags.extend([
        "-isystem".into(),
        folder.display().to_string(),
        "-imacros".into(),
        macros.display().to_string(),
    ]);
    Ok(flags)
}

fn is_from_command_line(macros: &Macros, name: &str) -> bool {
    macros
        .at_start(name)
        .is_some_and(|definition| definition.origin == Origin::CommandLine)
}

fn redefinition(name: &str, text: Option<&str>) -> String {
    match text {
        Some(text) => format!("#undef {name}\n#define {name}{text}\n"),
        None => format!("#undef {name}\n"),
    }
}

fn is_standard_header(name: &str, standard: &StandardFolders) -> bool {
    let stays_inside = Path::new(name)
        .components()
        .all(|part| matches!(part, Component::Normal(_)));
    stays_inside && standard.0.iter().any(|folder| folder.join(name).is_file())
}
