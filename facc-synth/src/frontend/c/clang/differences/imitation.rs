//! Flags that make clang take the branches that the user's compiler takes.
//!
//! The project's files get that compiler's predefined macros, such as its `__GNUC__` and no `__clang__`. The standard
//! headers would not compile with those. So each that the project includes is reached through a wrapper of the same
//! name, which puts clang's own macros back for as long as the header is read.

use super::{Both, borrowed};
use facc_core::error;
use facc_core::preprocess::{Origin, Output, SourceFile, StandardFolders};
use std::collections::BTreeSet;
use std::path::Path;

/// Standard macros such as `__GNUC_PREREQ` bring these into files that do not name them.
const VERSION: [&str; 3] = ["__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"];

/// The directives that switch between the two compilers' macros.
#[derive(Default)]
struct Directives {
    /// These come before the unit, and define the macros of the user's compiler.
    at_start: String,
    /// These surround a standard header, which is to see clang's.
    before_header: String,
    after_header: String,
}

impl Directives {
    fn add(&mut self, name: &str, texts: Both<Option<&str>>) {
        self.at_start += &redefinition(name, texts.user);
        self.before_header += &format!("#pragma push_macro(\"{name}\")\n");
        self.before_header += &redefinition(name, texts.clang);
        self.after_header += &format!("#pragma pop_macro(\"{name}\")\n");
    }

    fn wrapper(&self, header: &str) -> String {
        format!(
            "{}#include_next <{header}>\n{}",
            self.before_header, self.after_header
        )
    }
}

/// `outputs` has clang's output without imitation, and `standard` its folders. The wrappers are written to `folder`.
pub(super) fn flags(
    outputs: Both<&Output>,
    standard: &StandardFolders,
    folder: &Path,
) -> Result<Vec<String>, String> {
    let mut sources = Vec::new();
    for file in &outputs.user.files {
        if file.is_read {
            sources.push(SourceFile::read(&file.path)?);
        }
    }

    // Only the macros that the project can notice are imitated.
    let mut names = BTreeSet::from(VERSION);
    let mut headers = BTreeSet::new();
    for source in &sources {
        names.extend(source.vocabulary.iter().map(String::as_str));
        headers.extend(&source.included);
    }
    for name in outputs.user.macros.0.keys() {
        if from_command_line(outputs.user, name).is_some() {
            names.insert(name);
        }
    }

    let mut flags = Vec::new();
    let mut directives = Directives::default();
    for name in names {
        let definitions = outputs.map(|output| output.macros.at_start(name));
        let meanings = definitions.map(|definition| definition?.normal());
        if meanings.clang == meanings.user {
            continue;
        }

        // A macro from a flag that FACC cannot see, as from a wrapper of the compiler, is for the standard headers too.
        if let Some((parameters, body)) = from_command_line(outputs.user, name) {
            flags.push(format!("-D{name}{parameters}={}", body.trim()));
        } else {
            directives.add(name, definitions.map(|definition| definition?.text));
        }
    }

    for header in headers {
        if borrowed::find(header, standard).is_some() {
            write(&folder.join(header), &directives.wrapper(header))?;
        }
    }
    let macros = folder.join("facc-macros.h");
    write(&macros, &directives.at_start)?;

    flags.extend(["-isystem".into(), folder.display().to_string()]);
    flags.extend(["-imacros".into(), macros.display().to_string()]);
    Ok(flags)
}

fn write(file: &Path, text: &str) -> Result<(), String> {
    error::write(file, text).map_err(|error| error.to_string())
}

/// The parameters and the body of a macro, if a flag defines it.
fn from_command_line<'o>(output: &Output<'o>, name: &str) -> Option<(&'o str, &'o str)> {
    let definition = output.macros.at_start(name)?;
    (definition.origin == Origin::CommandLine).then(|| definition.parts())
}

fn redefinition(name: &str, text: Option<&str>) -> String {
    match text {
        Some(text) => format!("#undef {name}\n#define {name}{text}\n"),
        None => format!("#undef {name}\n"),
    }
}
