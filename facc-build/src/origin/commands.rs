//! Reads the commands of another build: from its `compile_commands.json`, or as the launcher recorded them.

use super::command_line::CommandLine;
use super::{archive, launcher, response};
use facc_core::env::Environment;
use facc_core::error::{Error, Fault};
use facc_core::toolchain::Compilation;
use facc_core::{cargo, text};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Path};
use std::{fs, mem};

/// The units of a project that has been built in `folder`: one for each object of C or C++ that exists.
///
/// What cannot be read is added to `problems`.
pub(super) fn of_project(
    folder: &Path,
    environment: &Environment,
    problems: &mut Vec<String>,
) -> Vec<Compilation> {
    let mut commands = launcher::recorded(&environment.out_dir);
    for path in archive::files_under(folder, &environment.out_dir) {
        if !path.ends_with("compile_commands.json") {
            continue;
        }
        match read_database(&path) {
            Ok(listed) => commands.extend(listed),
            Err(problem) => problems.push(format!("{} cannot be read: {problem}", path.display())),
        }
    }
    if commands.is_empty() && problems.is_empty() {
        problems.push(format!(
            "{} has no compile_commands.json, and no command was recorded; CMake writes that file under \
             CMAKE_EXPORT_COMPILE_COMMANDS=ON with a generator for make or Ninja, and `facc_build::c_compiler()` records any other build",
            folder.display()
        ));
    }

    // Of several commands for one object, the last counts.
    let mut units = BTreeMap::new();
    let mut unread = Vec::new();
    for mut command in commands {
        if let Err(problem) = expand_response_files(&mut command, environment) {
            unread.push(problem);
            continue;
        }
        let Some(unit) = command.compilation() else {
            continue;
        };
        if unit.object.is_file() && unit.file.is_file() {
            units.insert(unit.object.clone(), unit);
        }
    }

    // An unread command may be a linker's. If it was a compiler's, its object is noted as one without a source.
    if units.is_empty() {
        problems.append(&mut unread);
    }
    units.into_values().collect()
}

/// The commands in a `compile_commands.json`, whether they have been run or not.
#[derive(Default)]
pub(super) struct Listed {
    pub units: Vec<Compilation>,
    /// Why some commands cannot be read.
    pub skipped: Vec<String>,
    /// The sources in other languages.
    pub foreign: BTreeSet<String>,
}

/// Reads a compilation database that the builder names.
pub(super) fn listed(path: &Path, environment: &Environment) -> Result<Listed, Error> {
    let commands = read_database(path).map_err(|problem| Fault::Tree {
        path: path.into(),
        problem,
    })?;
    let home = path::absolute(path).unwrap_or_default().with_file_name("");

    let mut listed = Listed::default();
    for (number, mut command) in (1..).zip(commands) {
        let entry = format!("entry {number} of {}", path.display());
        command.folder = home.join(command.folder);

        if let Err(problem) = expand_response_files(&mut command, environment) {
            listed
                .skipped
                .push(format!("{entry} was skipped: {problem}"));
        } else if let Some(unit) = command.compilation() {
            listed.units.push(unit);
        } else {
            listed
                .foreign
                .insert(command.foreign_source().unwrap_or(&entry).clone());
        }
    }
    Ok(listed)
}

/// Puts the contents of the command's response files in their place, and has Cargo watch them.
fn expand_response_files(
    command: &mut CommandLine,
    environment: &Environment,
) -> Result<(), String> {
    let dialect = command.dialect();
    let mut files = Vec::new();
    let words = response::expand(
        mem::take(&mut command.words),
        &command.folder,
        dialect,
        &mut files,
    );
    cargo::watch(files, environment);

    command.words = words?;
    Ok(())
}

fn read_database(path: &Path) -> Result<Vec<CommandLine>, String> {
    parse_database(&fs::read(path).map_err(|error| error.to_string())?)
}

fn parse_database(text: &[u8]) -> Result<Vec<CommandLine>, String> {
    let entries: Vec<Value> = serde_json::from_slice(text::without_byte_order_mark(text))
        .map_err(|error| error.to_string())?;

    let mut commands = Vec::new();
    for (number, entry) in (1..).zip(entries) {
        let Some(command) = command_of(entry) else {
            return Err(format!(
                "entry {number} needs `directory`, and `arguments` or `command`"
            ));
        };
        commands.push(command);
    }
    Ok(commands)
}

/// Reads one entry of a compilation database. Its `command` is its `arguments` as one line for a shell.
fn command_of(mut entry: Value) -> Option<CommandLine> {
    let arguments = entry.get_mut("arguments").map(Value::take);
    let words = match serde_json::from_value(arguments.unwrap_or_default()).ok()? {
        Some(words) => words,
        None => split_line(entry["command"].as_str()?)?,
    };
    Some(CommandLine {
        folder: entry["directory"].as_str()?.into(),
        words,
    })
}

fn split_line(line: &str) -> Option<Vec<String>> {
    if !cfg!(windows) {
        return shlex::split(line);
    }
    // On Windows a backslash escapes only a quote. Every other one is a part of a path.
    shlex::split(
        &line
            .replace("\\\"", "\0")
            .replace('\\', "/")
            .replace('\0', "\\\""),
    )
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use facc_core::toolchain::Language;

    fn compilation(line: &str) -> Option<Compilation> {
        let words = shlex::split(line).unwrap();
        CommandLine {
            folder: "/b".into(),
            words,
        }
        .compilation()
    }

    #[test]
    fn a_command_is_freed_of_its_folder_and_its_outputs() {
        let text = br#"[{"directory": "/b", "command": "cc -DNAME=\"a b.c\" -I../inc -MD -MF x.d -o o/x.o -c ../x.c"},
            {"directory": "/b", "arguments": ["g++", "-c", "/s/y.c"]}, {"directory": "/b", "command": "cc x.c -o x"}]"#;
        let units: Vec<Compilation> = parse_database(text)
            .unwrap()
            .iter()
            .filter_map(CommandLine::compilation)
            .collect();
        assert_eq!(
            units[0].compiler.flags,
            ["-DNAME=a b.c", "-I", "/b/../inc", "-fmacro-prefix-map=/b/="]
        );
        assert_eq!(
            [&units[0].file, &units[0].object, &units[1].object],
            ["/b/../x.c", "/b/o/x.o", "/b/y.o"].map(Path::new)
        );
        assert_eq!((units.len(), units[1].language), (2, Language::Cpp));
        assert!(
            parse_database(br#"[{"file": "x.c"}]"#)
                .unwrap_err()
                .contains("entry 1")
        );
    }

    #[test]
    fn a_wrapper_does_not_hide_the_compiler_and_other_languages_are_no_units() {
        let cached = compilation("ccache tools/g++ -c -- /s/x.c").unwrap();
        assert_eq!(
            (cached.compiler.program.to_str(), cached.language),
            (Some("ccache"), Language::Cpp)
        );
        assert_eq!(cached.compiler.flags, ["/b/tools/g++"]);

        for other in ["cc -c x.c y.s", "g++ -c y.S", "cc -x objective-c -c x.c"] {
            assert!(compilation(other).is_none(), "{other}");
        }

        let microsoft = compilation("sccache /vc/cl.exe /nologo -MT /Fox.obj /c /s/x.c").unwrap();
        assert!(microsoft.compiler.is_msvc && microsoft.object == Path::new("/b/x.obj"));
        assert_eq!(microsoft.compiler.flags, ["/vc/cl.exe", "/nologo", "-MT"]);
    }
}
