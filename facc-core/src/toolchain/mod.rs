//! Finds compilers, and runs them and their like.

mod compilation;
mod listing;
mod run;
mod wrapped;

pub use compilation::{Compilation, Compiler, Language, PATH_FLAGS, Source};
pub use listing::prerequisites;
pub use run::{Complaint, argument, ask, attempt, gist, run};
pub use wrapped::unwrapped;

use crate::env::{Caller, Environment};
use crate::error::Error;
use facc_kernels::{Dialect, Family};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The compiler for FACC's own C, which is always optimised.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "synthesis", derive(serde::Serialize, serde::Deserialize))]
pub struct Toolchain {
    pub compiler: Compiler,
    pub is_clang: bool,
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

/// The compiler that `build` would run.
pub fn tool(build: &cc::Build) -> Result<cc::Tool, Error> {
    build
        .try_get_compiler()
        .map_err(|error| Error::Failure(error.to_string()))
}

impl Toolchain {
    /// The compiler that the `cc` crate finds for the target.
    pub fn find(environment: &Environment) -> Result<Toolchain, Error> {
        let tool = tool(
            quiet_build(environment, Language::C)
                .opt_level(2)
                .debug(false),
        )?;
        Ok(Toolchain {
            is_clang: tool.is_like_clang() || tool.is_like_clang_cl(),
            compiler: tool.into(),
        })
    }

    /// A compiler for another machine than the target, to which none of the build's flags apply. `None` if it is missing.
    pub fn named(program: &OsStr) -> Option<Toolchain> {
        let version = ask(Command::new(program).arg("--version")).ok()?;
        let flags = ["-O2", "-fPIC", "-ffunction-sections", "-fdata-sections"];
        let compiler = Compiler {
            program: program.into(),
            flags: flags.map(OsString::from).into(),
            variables: Vec::new(),
            is_msvc: false,
        };
        Some(Toolchain {
            compiler,
            is_clang: version.contains("clang"),
        })
    }

    /// What FACC's kernels are compiled for.
    pub fn dialect(&self, environment: &Environment) -> Dialect {
        let family = Family::of(self.is_clang, self.compiler.is_msvc);
        Dialect::new(&environment.target, &environment.cfg.features, family)
    }

    /// The flags with which the command compiles a file of C to `object`.
    pub fn source_and_object(&self, source: &Path, object: &Path) -> [OsString; 3] {
        let (language, output) = if self.compiler.is_msvc {
            ("-Tc", "-Fo")
        } else {
            ("-xc", "-o")
        };
        let mut output = OsString::from(output);
        output.push(object);
        [language.into(), source.into(), output]
    }

    /// The same compiler with one more flag.
    pub fn with(&self, flag: &str) -> Toolchain {
        let mut tools = self.clone();
        tools.compiler.flags.push(flag.into());
        tools
    }

    /// The path of a library or startup file of this compiler, if it has one.
    pub fn file(&self, name: &str) -> Option<PathBuf> {
        let path = ask(self.own().arg(format!("-print-file-name={name}"))).ok()?;
        Path::new(path.trim()).canonicalize().ok()
    }

    /// The compiler with only those of the build's flags that apply to FACC's own C.
    pub fn own(&self) -> Command {
        let mut compiler = self.compiler.clone();
        compiler.flags = facc_kernels::flags::for_own_c(&compiler.flags, compiler.is_msvc);
        compiler.command()
    }

    /// A program of the binutils that belongs to this compiler, such as `nm`.
    pub fn beside(&self, name: &str) -> Command {
        match ask(self.own().arg(format!("-print-prog-name={name}"))) {
            Ok(path) => Command::new(path.trim()),
            Err(_) => Command::new(name),
        }
    }

    /// Compiles the adapter in `file`. `kernels` is the symbol of the library's own kernels.
    pub fn compile_adapter(
        &self,
        environment: &Environment,
        file: &Path,
        kernels: Option<&str>,
        object: &Path,
    ) -> Result<(), String> {
        let mut command = self.own();
        command.args(["-c", "-I"]).arg(&environment.runtime.include);
        if let Some(symbol) = kernels {
            command.arg(format!("-DFACC_KERNELS={symbol}"));
        }
        if environment.runtime.stats {
            command.arg("-DFACC_STATS");
        }
        if !self.compiler.is_msvc {
            // Tables for unwinding would bring the unwinder into a board's flash.
            let platform = if environment.is_bare {
                "-DFACC_BARE"
            } else {
                "-fexceptions"
            };
            command.args(["-fno-builtin", platform]);
        }
        command.args(self.source_and_object(file, object));
        run(&mut command).map(drop)
    }
}
