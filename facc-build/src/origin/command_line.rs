//! Takes a compiler's command line apart, so that it can be repeated from any working folder.
//!
//! In the folder `/b`, `cc -I../inc -MD -o x.o -c ../x.c` becomes the unit `/b/../x.c` with the object `/b/x.o` and the
//! flag `-I /b/../inc`.

use super::{dependencies, tree};
use facc_core::toolchain::{Compilation, Compiler, Language, PATH_FLAGS};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A command as another build has run it.
#[derive(Debug)]
pub(super) struct CommandLine {
    /// The working folder.
    pub folder: PathBuf,
    /// The program and its arguments.
    pub words: Vec<String>,
}

/// Whose syntax a command has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Gcc,
    Microsoft,
}

/// The arguments of a compiler, sorted by their kinds.
#[derive(Default)]
struct Arguments {
    flags: Vec<Flag>,
    files: Vec<PathBuf>,
    object: Option<PathBuf>,
    /// The language that `-x` names.
    language: Option<Language>,
    /// Whether it has `-c`.
    compiles: bool,
}

struct Flag {
    word: String,
    /// The flag's value, if that is a path.
    path: Option<PathBuf>,
}

/// Whether the compiler is one such as `g++`, which takes every file for C++.
pub(super) fn is_cpp_driver(program: &Path) -> bool {
    program
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .contains("++")
}

fn is_microsofts(program: &str) -> bool {
    let name = Path::new(program).file_stem().unwrap_or_default();
    name == "cl" || name == "clang-cl"
}

fn is_foreign_source(word: &str) -> bool {
    !word.starts_with('-') && tree::is_foreign(word.as_ref())
}

fn is_source(word: &str) -> bool {
    !word.starts_with('-') && Language::of(word.as_ref()).is_some() || is_foreign_source(word)
}

impl CommandLine {
    /// The words before the first flag or source: the compiler, after any wrapper such as ccache.
    fn programs(&self) -> &[String] {
        for (index, word) in self.words.iter().enumerate() {
            if word.starts_with(['-', '@']) || is_source(word) {
                return &self.words[..index];
            }
            // Microsoft's flags start with a slash, and would pass for paths.
            if is_microsofts(word) {
                return &self.words[..=index];
            }
        }
        &self.words
    }

    pub fn dialect(&self) -> Dialect {
        match self.programs().last() {
            Some(program) if is_microsofts(program) => Dialect::Microsoft,
            _ => Dialect::Gcc,
        }
    }

    /// The first source that is neither C nor C++.
    pub fn foreign_source(&self) -> Option<&String> {
        self.words.iter().find(|word| is_foreign_source(word))
    }

    /// The same command for any working folder. `None` unless it compiles one file of C or C++.
    pub fn compilation(&self) -> Option<Compilation> {
        let programs = self.programs();
        if programs.is_empty() {
            return None;
        }
        let rest: Vec<OsString> = self.words[1..].iter().map(Into::into).collect();
        let mut words = Vec::new();
        for word in dependencies::unwrapped(programs[0].as_ref(), &rest) {
            words.push(word.into_string().ok()?);
        }
        let arguments = Arguments::parse(&words[programs.len() - 1..], self.dialect())?;
        let ([file], true) = (&arguments.files[..], arguments.compiles) else {
            return None;
        };

        let mut language = Language::of(file)?;
        if programs
            .iter()
            .any(|program| is_cpp_driver(program.as_ref()))
        {
            language = Language::Cpp;
        }
        let usual_object = Path::new(file.file_name()?).with_extension("o");

        Some(Compilation {
            file: self.folder.join(file),
            language: arguments.language.unwrap_or(language),
            compiler: dependencies::without_listing(self.compiler(&arguments, file)?),
            object: self
                .folder
                .join(arguments.object.as_ref().unwrap_or(&usual_object)),
            reads: Vec::new(),
        })
    }

    /// The compiler and its flags, with every path made independent of the working folder.
    fn compiler(&self, arguments: &Arguments, file: &Path) -> Option<Compiler> {
        let mut words: Vec<OsString> = Vec::new();
        for program in self.programs() {
            // A word with `=` sets a variable, as in `env PATH=/bin cc`.
            if program.contains('/') && !program.contains('=') {
                words.push(self.folder.join(program).into());
            } else {
                words.push(program.into());
            }
        }

        let mut has_relative_path = file.is_relative();
        for Flag { word, path } in &arguments.flags {
            words.push(word.into());
            let Some(path) = path else { continue };
            has_relative_path |= path.is_relative();
            if word == "-include" || word == "-imacros" {
                words.push(self.forced_header(path, &arguments.flags)?.into());
            } else {
                words.push(self.folder.join(path).into());
            }
        }

        // This keeps `__FILE__` as it was.
        let is_msvc = self.dialect() == Dialect::Microsoft;
        if has_relative_path && !is_msvc {
            words.push(format!("-fmacro-prefix-map={}/=", self.folder.display()).into());
        }
        Some(Compiler {
            program: words.remove(0),
            flags: words,
            variables: Vec::new(),
            is_msvc,
        })
    }

    /// Finds the header of `-include` or `-imacros`. The compiler looks in its working folder, and then along the include path.
    fn forced_header(&self, name: &Path, flags: &[Flag]) -> Option<PathBuf> {
        let mut folders = vec![self.folder.clone()];
        for kind in ["-iquote", "-I", "-isystem"] {
            for flag in flags {
                match &flag.path {
                    Some(path) if flag.word == kind => folders.push(self.folder.join(path)),
                    _ => {}
                }
            }
        }

        for folder in folders {
            if folder.join(name).is_file() {
                return Some(folder.join(name));
            }
        }
        // The header is the system's. It cannot be named if FACC's own working folder has a file that would be found first.
        if name.exists() {
            None
        } else {
            Some(name.to_owned())
        }
    }
}

impl Arguments {
    /// `None` if the words name another language, or end where a value should follow.
    fn parse(words: &[String], dialect: Dialect) -> Option<Arguments> {
        let output_flags: &[&str] = match dialect {
            Dialect::Gcc => &["-o"],
            Dialect::Microsoft => &["/Fo", "-Fo"],
        };

        let mut parsed = Arguments::default();
        let mut rest = words.iter().map(String::as_str);
        while let Some(word) = rest.next() {
            if word == "-c" || word == "/c" {
                parsed.compiles = true;
            } else if let Some(path) = output_flags
                .iter()
                .find_map(|flag| value_of(flag, word, &mut rest))
            {
                parsed.object = Some(path.into());
            } else if let Some(name) = value_of("-x", word, &mut rest) {
                parsed.language = Some(language_named(name)?);
            } else if let Some(flag) = PATH_FLAGS.iter().find(|flag| word.starts_with(**flag)) {
                let path = value_of(flag, word, &mut rest)?.trim_start_matches('=');
                parsed.add_flag(flag, Some(path.into()));
            } else if takes_next_word(word, dialect) {
                parsed.add_flag(word, None);
                parsed.add_flag(rest.next()?, None);
            } else if is_source(word) {
                parsed.files.push(word.into());
            } else if word != "--" {
                parsed.add_flag(word, None);
            }
        }
        Some(parsed)
    }

    fn add_flag(&mut self, word: &str, path: Option<PathBuf>) {
        let word = word.into();
        self.flags.push(Flag { word, path });
    }
}

/// Whether the next word is this flag's value, and so no source even if it looks like one.
fn takes_next_word(word: &str, dialect: Dialect) -> bool {
    ["-D", "-U", "-MF", "-MQ", "-Xclang", "-Xpreprocessor"].contains(&word)
        || word == "-MT" && dialect == Dialect::Gcc
}

fn language_named(name: &str) -> Option<Language> {
    [Language::C, Language::Cpp]
        .into_iter()
        .find(|language| language.name() == name)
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
