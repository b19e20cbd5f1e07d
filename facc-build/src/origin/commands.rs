//! Reads the commands of another build: from its `compile_commands.json`, or as the launcher recorded them.

use super::{archive, dependencies, launcher, response, tree};
use facc_core::cargo;
use facc_core::env::Environment;
use facc_core::error::{Error, Fault};
use facc_core::toolchain::{Compilation, Compiler, Language, PATH_FLAGS};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A working folder, and the program with its arguments.
pub(super) type Invocation = (PathBuf, Vec<String>);

/// One for each object of C or C++ that exists. What cannot be read is added to `problems`.
pub(super) fn read(
    folder: &Path,
    environment: &Environment,
    problems: &mut Vec<String>,
) -> Vec<Compilation> {
    let out_dir = &environment.out_dir;
    let mut invocations = launcher::recorded(out_dir);
    for path in archive::files_under(folder, out_dir)
        .iter()
        .filter(|path| path.ends_with("compile_commands.json"))
    {
        match std::fs::read(path)
            .map_err(|error| error.to_string())
            .and_then(|text| database(&text))
        {
            Ok(listed) => invocations.extend(listed),
            Err(problem) => problems.push(format!("{} cannot be read: {problem}", path.display())),
        }
    }
    if invocations.is_empty() && problems.is_empty() {
        problems.push(format!(
            "{} has no compile_commands.json, and no command was recorded; CMake writes that file under \
             CMAKE_EXPORT_COMPILE_COMMANDS=ON with a generator for make or Ninja, and `facc_build::c_compiler()` records any other build",
            folder.display()
        ));
    }

    // Of several commands for one object, the last counts.
    let (mut units, mut unread) = (BTreeMap::new(), Vec::new());
    for invocation in invocations {
        match expanded(invocation, environment).map(compilation) {
            Ok(Some(unit)) if unit.object.is_file() && unit.file.is_file() => {
                units.insert(unit.object.clone(), unit);
            }
            Ok(_) => {}
            Err(problem) => unread.push(problem),
        }
    }
    // Such a command may be a linker's. If it was a compiler's, its object is noted as one without a source.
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

pub(super) fn listed(path: &Path, environment: &Environment) -> Result<Listed, Error> {
    let invocations = std::fs::read(path)
        .map_err(|error| error.to_string())
        .and_then(|text| database(&text));
    let invocations = invocations.map_err(|problem| Fault::Tree {
        path: path.into(),
        problem,
    })?;
    let home = std::path::absolute(path.with_file_name("x"))
        .unwrap_or_default()
        .with_file_name("");

    let mut listed = Listed::default();
    for (number, (folder, words)) in (1..).zip(invocations) {
        let invocation = match expanded((home.join(folder), words), environment) {
            Ok(invocation) => invocation,
            Err(problem) => {
                listed.skipped.push(format!(
                    "entry {number} of {} was skipped: {problem}",
                    path.display()
                ));
                continue;
            }
        };
        let foreign = invocation
            .1
            .iter()
            .find(|word| !word.starts_with('-') && tree::is_foreign(word.as_ref()))
            .cloned();
        match compilation(invocation) {
            Some(unit) => listed.units.push(unit),
            None => {
                listed.foreign.insert(
                    foreign.unwrap_or_else(|| format!("entry {number} of {}", path.display())),
                );
            }
        }
    }
    Ok(listed)
}

/// With the contents of its response files, which Cargo is told to watch.
fn expanded((folder, words): Invocation, environment: &Environment) -> Result<Invocation, String> {
    let (is_msvc, mut read) = (is_msvc(&words), Vec::new());
    let words = response::expand(words, &folder, is_msvc, &mut read);
    cargo::watch(read, environment);
    Ok((folder, words?))
}

fn database(text: &[u8]) -> Result<Vec<Invocation>, String> {
    let text = text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text);
    let entries: Vec<Value> = serde_json::from_slice(text).map_err(|error| error.to_string())?;
    let invocation = |entry: &Value| {
        let words = match entry["arguments"].as_array() {
            Some(words) => words
                .iter()
                .map(|word| word.as_str().map(String::from))
                .collect(),
            // On Windows a backslash escapes only a quote.
            None if cfg!(windows) => shlex::split(
                &entry["command"]
                    .as_str()?
                    .replace("\\\"", "\0")
                    .replace('\\', "/")
                    .replace('\0', "\\\""),
            ),
            None => shlex::split(entry["command"].as_str()?),
        };
        Some((entry["directory"].as_str()?.into(), words?))
    };
    let lack = |index: usize| {
        format!(
            "entry {} needs `directory`, and `arguments` or `command`",
            index + 1
        )
    };
    entries
        .iter()
        .enumerate()
        .map(|(index, entry)| invocation(entry).ok_or_else(|| lack(index)))
        .collect()
}

fn is_source(word: &str) -> bool {
    !word.starts_with('-')
        && (Language::of(word.as_ref()).is_some() || tree::is_foreign(word.as_ref()))
}

/// The words before the first flag or source: the compiler, after any wrapper such as ccache.
fn programs(words: &[String]) -> &[String] {
    let is_program = |word: &&String| !word.starts_with(['-', '@']) && !is_source(word);
    let count = words.iter().take_while(is_program).count();
    // Microsoft's flags start with a slash, and would pass for paths.
    match words[..count].iter().position(|word| is_microsofts(word)) {
        Some(at) => &words[..=at],
        None => &words[..count],
    }
}

fn is_microsofts(program: &str) -> bool {
    Path::new(program)
        .file_stem()
        .is_some_and(|name| name == "cl" || name == "clang-cl")
}

fn is_msvc(words: &[String]) -> bool {
    programs(words)
        .last()
        .is_some_and(|program| is_microsofts(program))
}

/// The parts of a compiler's command.
#[derive(Default)]
struct Arguments {
    /// Each flag, with its value if that is a path.
    flags: Vec<(String, Option<PathBuf>)>,
    files: Vec<PathBuf>,
    object: Option<PathBuf>,
    language: Option<Language>,
    compiles: bool,
}

/// The value of `flag` if `word` is that flag. It may be the next word.
fn value_of<'w>(
    flag: &str,
    word: &'w str,
    rest: &mut impl Iterator<Item = &'w str>,
) -> Option<&'w str> {
    match word.strip_prefix(flag)? {
        "" => rest.next(),
        value => Some(value),
    }
}

/// `None` if the command names another language.
fn parse(arguments: &[String], is_msvc: bool) -> Option<Arguments> {
    let output_flags: &[&str] = if is_msvc { &["/Fo", "-Fo"] } else { &["-o"] };
    let (mut parsed, mut rest) = (Arguments::default(), arguments.iter().map(String::as_str));
    while let Some(word) = rest.next() {
        if word == "-c" || word == "/c" {
            parsed.compiles = true;
        } else if let Some(path) = output_flags
            .iter()
            .find_map(|flag| value_of(flag, word, &mut rest))
        {
            parsed.object = Some(path.into());
        } else if let Some(name) = value_of("-x", word, &mut rest) {
            parsed.language = Some(
                [Language::C, Language::Cpp]
                    .into_iter()
                    .find(|language| language.name() == name)?,
            );
        } else if let Some(flag) = PATH_FLAGS.iter().find(|flag| word.starts_with(**flag)) {
            let path = value_of(flag, word, &mut rest)?.trim_start_matches('=');
            parsed.flags.push((flag.to_string(), Some(path.into())));
        } else if ["-D", "-U", "-MF", "-MQ"].contains(&word) || word == "-MT" && !is_msvc {
            parsed.flags.push((word.into(), None));
            parsed.flags.push((rest.next()?.into(), None));
        } else if is_source(word) {
            parsed.files.push(word.into());
        } else if word != "--" {
            parsed.flags.push((word.into(), None));
        }
    }
    Some(parsed)
}

/// The header of `-include` or `-imacros`. The compiler looks in its working folder, and then along the include path.
fn forced_header(
    name: &Path,
    folder: &Path,
    flags: &[(String, Option<PathBuf>)],
) -> Option<PathBuf> {
    let mut folders = vec![folder.to_owned()];
    for kind in ["-iquote", "-I", "-isystem"] {
        for (flag, path) in flags {
            if let Some(path) = path.as_ref().filter(|_| flag == kind) {
                folders.push(folder.join(path));
            }
        }
    }
    match folders
        .iter()
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
    {
        Some(path) => Some(path),
        // It is the system's, but from FACC's working folder another file would be found first.
        None if name.exists() => None,
        None => Some(name.to_owned()),
    }
}

/// The same command for any working folder. `None` unless it compiles one file of C or C++.
fn compilation((folder, words): Invocation) -> Option<Compilation> {
    let (programs, is_msvc) = (programs(&words), is_msvc(&words));
    if programs.is_empty() {
        return None;
    }
    let arguments = parse(&words[programs.len()..], is_msvc)?;
    let ([file], true) = (&arguments.files[..], arguments.compiles) else {
        return None;
    };

    let mut command: Vec<OsString> = Vec::new();
    for program in programs {
        let is_path = program.contains('/') && !program.contains('=');
        command.push(if is_path {
            folder.join(program).into()
        } else {
            program.into()
        });
    }
    let mut is_relative = file.is_relative();
    for (flag, path) in &arguments.flags {
        command.push(flag.into());
        let Some(path) = path else { continue };
        is_relative |= path.is_relative();
        if flag == "-include" || flag == "-imacros" {
            command.push(forced_header(path, &folder, &arguments.flags)?.into());
        } else {
            command.push(folder.join(path).into());
        }
    }
    // `__FILE__` stays as it was.
    if is_relative && !is_msvc {
        command.push(format!("-fmacro-prefix-map={}/=", folder.display()).into());
    }

    let is_cpp = programs.iter().any(|it| {
        Path::new(it)
            .file_name()
            .is_some_and(|it| it.to_string_lossy().contains("++"))
    });
    let by_ending = Language::of(file)?;
    let language = arguments
        .language
        .unwrap_or(if is_cpp { Language::Cpp } else { by_ending });
    let object = arguments
        .object
        .unwrap_or(Path::new(file.file_name()?).with_extension("o"));
    let compiler = Compiler {
        program: command.remove(0),
        flags: command,
        variables: Vec::new(),
        is_msvc,
    };
    Some(Compilation {
        file: folder.join(file),
        language,
        compiler: dependencies::without_listing(compiler),
        object: folder.join(object),
        reads: Vec::new(),
    })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_freed_of_its_folder_and_its_outputs() {
        let text = br#"[{"directory": "/b", "command": "cc -DNAME=\"a b.c\" -I../inc -MD -MF x.d -o o/x.o -c ../x.c"},
            {"directory": "/b", "arguments": ["g++", "-c", "/s/y.c"]}, {"directory": "/b", "command": "cc x.c -o x"}]"#;
        let units: Vec<Compilation> = database(text)
            .unwrap()
            .into_iter()
            .filter_map(compilation)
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
            database(br#"[{"file": "x.c"}]"#)
                .unwrap_err()
                .contains("entry 1")
        );
    }

    #[test]
    fn a_wrapper_does_not_hide_the_compiler_and_other_languages_are_no_units() {
        let unit =
            |command: &str| compilation(("/b".into(), shlex::split(command).unwrap())).unwrap();
        let cached = unit("ccache tools/g++ -c -- /s/x.c");
        assert_eq!(
            (cached.compiler.program.to_str(), cached.language),
            (Some("ccache"), Language::Cpp)
        );
        assert_eq!(cached.compiler.flags, ["/b/tools/g++"]);

        for other in ["cc -c x.c y.s", "g++ -c y.S", "cc -x objective-c -c x.c"] {
            assert!(
                compilation(("/b".into(), shlex::split(other).unwrap())).is_none(),
                "{other}"
            );
        }

        let microsoft = unit("sccache /vc/cl.exe /nologo -MT /Fox.obj /c /s/x.c");
        assert!(microsoft.compiler.is_msvc && microsoft.object == Path::new("/b/x.obj"));
        assert_eq!(microsoft.compiler.flags, ["/vc/cl.exe", "/nologo", "-MT"]);
    }
}
