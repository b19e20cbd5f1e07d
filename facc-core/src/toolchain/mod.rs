//! Runs compilers and their like.

mod compilation;
mod listing;

pub use compilation::{Compilation, Compiler, Language, PATH_FLAGS};
pub use listing::prerequisites;

use crate::env::{Caller, Environment};
use crate::error::Error;
use crate::failure;
use crate::failure::Cause;
use serde::{Deserialize, Serialize};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The compiler for FACC's own C: the one that the `cc` crate finds, optimising.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Toolchain {
    pub compiler: Compiler,
    pub is_clang: bool,
}

/// A source file, or a patched copy that stands for one.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    /// The start of the whole paths by which a copy names headers that had relative ones. `__FILE__` is to leave it out.
    pub added_prefix: Option<String>,
    /// Each header that `-include` names and that has been copied, with its copy.
    pub forced_copies: Vec<(PathBuf, PathBuf)>,
    /// What is to be included before those.
    pub prelude: Option<PathBuf>,
}

impl Source {
    pub fn plain(path: &Path) -> Source {
        Source {
            path: path.to_owned(),
            added_prefix: None,
            forced_copies: Vec::new(),
            prelude: None,
        }
    }
}

/// A `cc::Build` for the target that shows no warnings.
pub fn quiet_build(environment: &Environment, language: Language) -> cc::Build {
    let mut build = cc::Build::new();
    build.warnings(false).cargo_warnings(false);
    build.cpp(language == Language::Cpp);

    // In a build script `cc` gets these settings from Cargo.
    if let Caller::Program(settings) = &environment.caller {
        build.target(&environment.target).host(&environment.target);
        build.opt_level(settings.opt_level).debug(false);
        build.out_dir(&environment.out_dir);
        build.cargo_metadata(false).emit_rerun_if_env_changed(false);
        if let (Language::C, Some(compiler)) = (language, &settings.c_compiler) {
            build.compiler(compiler);
        }
    }
    build
}

pub fn tool(build: &cc::Build) -> Result<cc::Tool, Error> {
    build
        .try_get_compiler()
        .map_err(|error| Error::Failure(error.to_string()))
}

/// What a tool that failed has printed, and why it failed.
pub struct Complaint {
    pub message: String,
    pub cause: Cause,
}

fn record(command: &Command, complaint: &Complaint) {
    failure::record(format!(
        "{}: {}",
        command.get_program().to_string_lossy(),
        gist(&complaint.message)
    ));
}

/// Runs a tool that may well refuse, for instance a flag. Only a clear failure of the machine goes into the log.
pub fn attempt(command: &mut Command) -> Result<Vec<u8>, Complaint> {
    // The cause is read from the message, which must therefore be in English.
    let complaint = match command.env("LANGUAGE", "C").stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => return Ok(output.stdout),
        Ok(output) => {
            let printed = if output.stderr.is_empty() {
                &output.stdout
            } else {
                &output.stderr
            };
            let mut message = String::from_utf8_lossy(printed).into_owned();
            let cause = failure::cause(output.status, &message);
            if message.is_empty() || output.status.code().is_none() {
                message = format!("error: it ended with {}\n{message}", output.status);
            }
            Complaint { message, cause }
        }
        Err(error) => {
            let cause = if error.kind() == std::io::ErrorKind::NotFound {
                Cause::Missing
            } else {
                Cause::Machine
            };
            Complaint {
                message: format!(
                    "cannot run {}: {error}",
                    command.get_program().to_string_lossy()
                ),
                cause,
            }
        }
    };
    if complaint.cause == Cause::Machine {
        record(command, &complaint);
    }
    Err(complaint)
}

/// Runs a tool. Gives its standard output, or on failure what it complained of. Unless that names a fault in its
/// input, the failure goes into the log, and the result of this build is then neither cached nor frozen.
pub fn run(command: &mut Command) -> Result<Vec<u8>, String> {
    let complaint = match attempt(command) {
        Ok(output) => return Ok(output),
        Err(complaint) => complaint,
    };
    if complaint.cause == Cause::Unknown {
        record(command, &complaint);
    }
    Err(complaint.message)
}

/// The same, as text.
pub fn ask(command: &mut Command) -> Result<String, String> {
    run(command).map(|bytes| {
        String::from_utf8(bytes).unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into())
    })
}

/// The line of a tool's complaint that says most.
pub fn gist(message: &str) -> String {
    if let Some(line) = failure::machine_line(message) {
        return line.trim().to_owned();
    }
    let mut lines = message.lines();
    let says_most = |line: &&str| {
        ["error", "undefined", "cannot find", "multiple def"]
            .iter()
            .any(|word| line.contains(word))
    };
    lines
        .clone()
        .find(says_most)
        .or_else(|| lines.next())
        .unwrap_or("no message")
        .trim()
        .to_owned()
}

/// The path, spelled so that no tool takes it for an option or a response file.
pub fn argument(path: &Path) -> PathBuf {
    if path.to_string_lossy().starts_with(['-', '@']) {
        Path::new(".").join(path)
    } else {
        path.to_owned()
    }
}

impl Toolchain {
    pub fn find(environment: &Environment) -> Result<Toolchain, Error> {
        tool(
            quiet_build(environment, Language::C)
                .opt_level(2)
                .debug(false),
        )
        .map(|tool| Toolchain {
            is_clang: tool.is_like_clang(),
            compiler: tool.into(),
        })
    }

    /// A compiler for another machine than the target, to which none of the build's flags apply. `None` if it is missing.
    pub fn named(program: &OsStr) -> Option<Toolchain> {
        let is_clang = ask(Command::new(program).arg("--version"))
            .ok()?
            .contains("clang");
        let flags = ["-O2", "-fPIC", "-ffunction-sections", "-fdata-sections"]
            .map(Into::into)
            .into();
        Some(Toolchain {
            compiler: Compiler {
                program: program.into(),
                flags,
                variables: Vec::new(),
                is_msvc: false,
            },
            is_clang,
        })
    }

    pub fn with(&self, flag: &str) -> Toolchain {
        let mut tools = self.clone();
        tools.compiler.flags.push(flag.into());
        tools
    }

    /// The path of a library or startup file of this compiler, if it has one.
    pub fn file(&self, name: &str) -> Option<PathBuf> {
        Path::new(
            ask(self.own().arg(format!("-print-file-name={name}")))
                .ok()?
                .trim(),
        )
        .canonicalize()
        .ok()
    }

    /// The compiler with only those of the build's flags that apply to FACC's own C.
    pub fn own(&self) -> Command {
        let flags = facc_kernels::flags::for_own_c(&self.compiler.flags, self.compiler.is_msvc);
        Compiler {
            flags,
            ..self.compiler.clone()
        }
        .command()
    }

    /// A program of the binutils that belongs to this compiler.
    pub fn beside(&self, name: &str) -> Command {
        let found = ask(self.own().arg(format!("-print-prog-name={name}")));
        Command::new(found.as_deref().map_or(name, str::trim))
    }

    /// `kernels` is the symbol of the library's own kernels.
    pub fn compile_adapter(
        &self,
        environment: &Environment,
        file: &Path,
        kernels: Option<&str>,
        object: &Path,
    ) -> Result<(), String> {
        let mut command = self.own();
        command.args(["-c", "-I"]).arg(&environment.runtime.include);
        command.args(kernels.map(|symbol| format!("-DFACC_KERNELS={symbol}")));
        command
            .args(environment.runtime.stats.then_some("-DFACC_STATS"))
            .arg(file);
        // Tables for unwinding would bring the unwinder into a board's flash.
        let surroundings = if environment.is_bare {
            "-DFACC_BARE"
        } else {
            "-fexceptions"
        };
        match self.compiler.is_msvc {
            true => command.arg(format!("-Fo{}", object.display())),
            false => command
                .args(["-fno-builtin", surroundings, "-o"])
                .arg(object),
        };
        run(&mut command).map(drop)
    }
}
