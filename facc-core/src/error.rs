//! What ends a build, and what only keeps FACC from accelerating it.

use crate::failure;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

/// Why a library could not be built: a mistake in how FACC is called, a function that is required and was kept, or
/// C that cannot be built without FACC either. The message names the cause and the way out.
pub struct BuildError(Box<Fault>);

/// Why a stage did not finish.
#[derive(Debug)]
pub enum Error {
    /// The user must act, and the build ends.
    Fatal(BuildError),
    /// A tool, the machine or FACC itself has failed. The plain library stays, with this text in a note.
    Failure(String),
}

/// Each thing that can end a build.
#[derive(Debug)]
pub enum Fault {
    /// This variable of Cargo's is missing.
    NotABuildScript(&'static str),
    NoRuntime,
    /// The variable `FACC` has this unknown value.
    Switch(String),
    LibraryName(String),
    LibraryTwice(String),
    NoFiles(String),
    Size {
        size: usize,
        most: usize,
    },
    /// One of the builder's paths cannot be read.
    Source {
        path: PathBuf,
        problem: String,
    },
    /// A folder of sources, or a compilation database, cannot be used.
    Tree {
        path: PathBuf,
        problem: String,
    },
    /// The file that `.example(…)` names cannot be used.
    Example {
        path: PathBuf,
        problem: String,
    },
    Compile {
        path: PathBuf,
        message: String,
    },
    /// The user's own `cc::Build` has failed.
    Cc {
        library: String,
        message: String,
    },
    Project {
        path: PathBuf,
        problem: String,
    },
    /// The builder has compiler settings for a project that is built already.
    ProjectSettings(PathBuf),
    PrefixName(String),
    CannotFreeze(String),
    /// A tool or the machine has failed before even the plain library was finished.
    Plain(String),
    /// A tool or the machine has failed during a command of `cargo facc`, to which the plain library is of no use.
    Command(String),
    /// The finished message of a fault that the child process has found.
    FromChild(String),
    /// A tuning file or a profile cannot be used. `problem` ends with its own help.
    Stored {
        path: PathBuf,
        problem: String,
    },
    Description {
        path: PathBuf,
        problem: String,
    },
    /// `call` is the line of build.rs.
    Hint {
        call: String,
        problem: String,
    },
    UnknownFunction {
        call: String,
        name: String,
        files: Vec<PathBuf>,
        similar: Option<String>,
    },
    /// `.only(…)` names neither a function nor a source file.
    UnknownChoice {
        name: String,
        similar: Option<String>,
    },
    /// A required function was kept. `why` ends with its own help.
    Required {
        name: String,
        why: String,
    },
}

impl Fault {
    /// What is wrong.
    fn problem(&self) -> String {
        match self {
            Fault::NotABuildScript(name) => format!("{name} is not set"),
            Fault::NoRuntime => {
                "this crate does not depend on `facc`, which holds the back ends".into()
            }
            Fault::Switch(value) => format!("FACC is set to {value:?}"),
            Fault::LibraryName(name) => format!("{name:?} cannot name a library"),
            Fault::LibraryTwice(name) => format!("the library `{name}` is compiled twice"),
            Fault::NoFiles(name) => format!("the library `{name}` has no source files"),
            Fault::Size { size, .. } => format!("`.sizes(…)` lists {size}"),
            Fault::Source { path, problem } => format!("cannot read {}: {problem}", path.display()),
            Fault::Example { path, problem } => {
                format!("cannot use the example {}: {problem}", path.display())
            }
            Fault::Tree { path, problem }
            | Fault::Project { path, problem }
            | Fault::Stored { path, problem } => {
                format!("cannot use {}: {problem}", path.display())
            }
            Fault::Compile { path, message } => format!(
                "{} does not compile\n{}",
                path.display(),
                message.trim_end()
            ),
            Fault::Cc { library, message } => format!("`cc` cannot build `{library}`: {message}"),
            Fault::ProjectSettings(folder) => {
                format!("the project in {} is built already", folder.display())
            }
            Fault::PrefixName(prefix) => format!("{prefix:?} cannot start a symbol"),
            Fault::CannotFreeze(why) => format!("nothing can be frozen: {why}"),
            Fault::Plain(message) | Fault::Command(message) | Fault::FromChild(message) => {
                message.clone()
            }
            Fault::Description { path, problem } => {
                format!(
                    "cannot use the target description {}: {problem}",
                    path.display()
                )
            }
            Fault::Hint { call, problem } => format!("`{call}` {problem}"),
            Fault::UnknownFunction {
                call, name, files, ..
            } => {
                format!(
                    "`{call}`: no function {name:?} is defined in {}",
                    list_of(files)
                )
            }
            Fault::UnknownChoice { name, .. } => {
                format!(
                    "`only` names {name:?}, which is no function and no source file of the library"
                )
            }
            Fault::Required { name, why } => {
                format!("`{name}` is required, but was not accelerated\n{why}")
            }
        }
    }

    /// What the user can do, unless the problem says so itself.
    fn help(&self) -> Option<String> {
        let help = match self {
            Fault::NotABuildScript(_) => "call facc_build from build.rs",
            Fault::NoRuntime => {
                "add `facc` under [dependencies] in Cargo.toml; a build, dev or indirect dependency is not enough"
            }
            Fault::Switch(_) => "use FACC=off, FACC=on, or unset it",
            Fault::LibraryName(_) => "give `compile` letters, digits, `_` and `-` only",
            Fault::LibraryTwice(_) => "give each call of `compile` its own name",
            Fault::NoFiles(_) => "add one with `.file(…)`",
            Fault::Size { most, .. } => &format!("a size is a number of points from 1 to {most}"),
            Fault::Source { .. } => {
                "name a C file or a folder, by its path from the folder of Cargo.toml"
            }
            Fault::Tree { .. } => {
                "name the folder of a library's sources with the flags that they need, or its compile_commands.json"
            }
            Fault::Example { .. } => {
                "an example is a file of its own, whose `main` only computes, allocates, prints and calls the library"
            }
            Fault::Compile { .. } => {
                "if it needs headers or macros, use `Build` with `.include(…)` and `.define(…)`"
            }
            Fault::Cc { .. } => "correct the compiler's error above",
            Fault::Project { .. } => "name the folder in OUT_DIR where the project was built",
            Fault::ProjectSettings(_) => "give files, includes, defines and flags to its own build",
            Fault::PrefixName(_) => "give `prefix` a letter, and then letters, digits and `_`",
            Fault::CannotFreeze(_) => "remove the cause, and run `cargo facc freeze` again",
            Fault::Plain(_) => {
                "check that the disk has room, and install a C compiler or point CC and AR at working tools"
            }
            Fault::Command(_) => "remove the cause, and run the command again",
            Fault::Description { .. } => "correct the file; FACC's docs/targets.md has its format",
            Fault::Hint { .. } => "correct or remove the hint in build.rs",
            Fault::UnknownFunction {
                similar: Some(name),
                ..
            }
            | Fault::UnknownChoice {
                similar: Some(name),
                ..
            } => &format!("did you mean `{name}`?"),
            Fault::UnknownChoice { .. } => {
                "name a function that is compiled, or a file that is no mere header"
            }
            Fault::UnknownFunction { .. } => {
                "correct the name in build.rs, or add the file that defines it"
            }
            Fault::FromChild(_) | Fault::Stored { .. } | Fault::Required { .. } => return None,
        };
        Some(help.into())
    }
}

/// Names a few files, or counts many.
fn list_of(files: &[PathBuf]) -> String {
    if files.len() > 4 {
        return format!("the {} files that could hold a transform", files.len());
    }
    let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    names.join(", ")
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.problem())?;
        if let Some(help) = self.0.help() {
            write!(f, "\nhelp: {help}")?;
        }
        Ok(())
    }
}

/// The message again, so that `unwrap` and `?` in `main` read well.
impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for BuildError {}

impl BuildError {
    /// Prints the message and ends the build script.
    #[doc(hidden)]
    pub fn exit(self) -> ! {
        eprintln!("\nerror: facc: {self}\n");
        std::process::exit(1)
    }
}

impl From<Fault> for BuildError {
    fn from(fault: Fault) -> BuildError {
        BuildError(Box::new(fault))
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Error {
        Error::Fatal(fault.into())
    }
}

impl From<BuildError> for Error {
    fn from(error: BuildError) -> Error {
        Error::Fatal(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Fatal(error) => fmt::Display::fmt(error, f),
            Error::Failure(why) => f.write_str(why),
        }
    }
}

impl Error {
    /// Makes a failure fatal too. While the plain library is being made, there is nothing to fall back on.
    pub fn without_fallback(self) -> BuildError {
        match self {
            Error::Fatal(error) => error,
            Error::Failure(why) => Fault::Plain(why).into(),
        }
    }
}

/// The failure to write `path`, which is also put into the log of failures.
pub fn cannot_write(path: &Path, error: &io::Error) -> Error {
    let message = format!("cannot write {}: {error}", path.display());
    failure::record(&message);
    Error::Failure(message)
}

/// Writes a file, and makes its folder.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    write_with_folder(path, contents.as_ref()).map_err(|error| cannot_write(path, &error))
}

fn write_with_folder(path: &Path, contents: &[u8]) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, contents)
}

/// Makes a folder, and those above it.
pub fn create_folder(path: &Path) -> Result<(), Error> {
    fs::create_dir_all(path).map_err(|error| cannot_write(path, &error))
}
