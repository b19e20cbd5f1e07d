//! What ends a build, and what only keeps FACC from accelerating it.

use crate::failure;
use std::path::{Path, PathBuf};
use std::{fmt, io};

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

#[derive(Debug)]
pub enum Fault {
    NotABuildScript(&'static str),
    NoRuntime,
    Switch(String),
    LibraryName(String),
    LibraryTwice(String),
    NoFiles(String),
    Size {
        size: usize,
        most: usize,
    },
    Source {
        path: PathBuf,
        problem: String,
    },
    Tree {
        path: PathBuf,
        problem: String,
    },
    Compile {
        path: PathBuf,
        message: String,
    },
    Cc {
        library: String,
        message: String,
    },
    Project {
        path: PathBuf,
        problem: String,
    },
    ProjectSettings(PathBuf),
    PrefixName(String),
    CannotFreeze(String),
    /// A tool or the machine has failed before even the plain library was whole.
    Plain(String),
    /// The same during a command of `cargo facc`, to which the plain library is of no use.
    Command(String),
    /// The message of a fault that the child process has found.
    FromChild(String),
    /// `problem` ends with its own help.
    /// A tuning file or a profile.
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
    Required {
        name: String,
        why: String,
    },
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &*self.0 {
            Fault::NotABuildScript(name) => {
                write!(f, "{name} is not set\nhelp: call facc_build from build.rs")
            }
            Fault::NoRuntime => write!(
                f,
                "this crate does not depend on `facc`, which holds the back ends\n\
                 help: add `facc` under [dependencies] in Cargo.toml; a build, dev or indirect dependency is not enough"
            ),
            Fault::Switch(value) => write!(
                f,
                "FACC is set to {value:?}\nhelp: use FACC=off, FACC=on, or unset it"
            ),
            Fault::LibraryName(name) => {
                write!(
                    f,
                    "{name:?} cannot name a library\nhelp: give `compile` letters, digits, `_` and `-` only"
                )
            }
            Fault::LibraryTwice(name) => {
                write!(
                    f,
                    "the library `{name}` is compiled twice\nhelp: give each call of `compile` its own name"
                )
            }
            Fault::NoFiles(name) => {
                write!(
                    f,
                    "the library `{name}` has no source files\nhelp: add one with `.file(…)`"
                )
            }
            Fault::Size { size, most } => {
                write!(
                    f,
                    "`.sizes(…)` lists {size}\nhelp: a size is a number of points from 1 to {most}"
                )
            }
            Fault::Source { path, problem } => write!(
                f,
                "cannot read {}: {problem}\nhelp: name a C file or a folder, by its path from the folder of Cargo.toml",
                path.display()
            ),
            Fault::Tree { path, problem } => write!(
                f,
                "cannot use {}: {problem}\nhelp: name the folder of a library's sources with the flags that they need, or its compile_commands.json",
                path.display()
            ),
            Fault::Compile { path, message } => write!(
                f,
                "{} does not compile\n{}\nhelp: if it needs headers or macros, use `Build` with `.include(…)` and `.define(…)`",
                path.display(),
                message.trim_end()
            ),
            Fault::Cc { library, message } => {
                write!(
                    f,
                    "`cc` cannot build `{library}`: {message}\nhelp: correct the compiler's error above"
                )
            }
            Fault::Project { path, problem } => write!(
                f,
                "cannot use {}: {problem}\nhelp: name the folder in OUT_DIR where the project was built",
                path.display()
            ),
            Fault::ProjectSettings(folder) => write!(
                f,
                "the project in {} is built already\nhelp: give files, includes, defines and flags to its own build",
                folder.display()
            ),
            Fault::PrefixName(prefix) => {
                write!(
                    f,
                    "{prefix:?} cannot start a symbol\nhelp: give `prefix` a letter, and then letters, digits and `_`"
                )
            }
            Fault::CannotFreeze(why) => {
                write!(
                    f,
                    "nothing can be frozen: {why}\nhelp: remove the cause, and run `cargo facc freeze` again"
                )
            }
            Fault::Plain(message) => write!(
                f,
                "{message}\nhelp: check that the disk has room, and install a C compiler or point CC and AR at working tools"
            ),
            Fault::Command(message) => write!(
                f,
                "{message}\nhelp: remove the cause, and run the command again"
            ),
            Fault::FromChild(message) => write!(f, "{message}"),
            Fault::Stored { path, problem } => {
                write!(f, "cannot use {}: {problem}", path.display())
            }
            Fault::Description { path, problem } => write!(
                f,
                "cannot use the target description {}: {problem}\nhelp: correct the file; FACC's docs/targets.md has its format",
                path.display()
            ),
            Fault::Hint { call, problem } => {
                write!(
                    f,
                    "`{call}` {problem}\nhelp: correct or remove the hint in build.rs"
                )
            }
            Fault::UnknownFunction {
                call,
                name,
                files,
                similar,
            } => {
                let mut files: Vec<_> = files
                    .iter()
                    .map(|file| file.display().to_string())
                    .collect();
                if files.len() > 4 {
                    files = vec![format!(
                        "the {} files that could hold a transform",
                        files.len()
                    )];
                }
                writeln!(
                    f,
                    "`{call}`: no function {name:?} is defined in {}",
                    files.join(", ")
                )?;
                match similar {
                    Some(similar) => write!(f, "help: did you mean `{similar}`?"),
                    None => write!(
                        f,
                        "help: correct the name in build.rs, or add the file that defines it"
                    ),
                }
            }
            Fault::Required { name, why } => {
                write!(f, "`{name}` is required, but was not accelerated\n{why}")
            }
        }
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
    /// For the steps that make the plain library, where there is nothing to fall back on.
    pub fn without_fallback(self) -> BuildError {
        match self {
            Error::Fatal(error) => error,
            Error::Failure(why) => Fault::Plain(why).into(),
        }
    }
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Error {
    let message = format!("cannot write {}: {error}", path.display());
    failure::record(&message);
    Error::Failure(message)
}

/// Writes a file, and makes its folder.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    let written = path
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::write(path, contents));
    written.map_err(|error| cannot_write(path, &error))
}
