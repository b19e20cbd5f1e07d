//! How one of the user's files is compiled.

use super::Source;
use crate::{os_text, toolchain};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Language {
    C,
    Cpp,
}

impl Language {
    /// `None` for assembly and the like.
    pub fn of(file: &Path) -> Option<Language> {
        match file.extension()?.to_str()? {
            "c" | "h" => Some(Language::C),
            "cc" | "cpp" | "cxx" | "c++" | "C" | "hh" | "hpp" | "hxx" => Some(Language::Cpp),
            _ => None,
        }
    }

    /// As `-x` takes it.
    pub fn name(self) -> &'static str {
        if self == Language::C { "c" } else { "c++" }
    }
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Compiler {
    #[serde(with = "os_text")]
    pub program: OsString,
    /// Without the source, the output and the list of dependencies.
    #[serde(with = "os_text")]
    pub flags: Vec<OsString>,
    #[serde(with = "os_text")]
    pub variables: Vec<(OsString, OsString)>,
    pub is_msvc: bool,
}

impl Compiler {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command
            .args(&self.flags)
            .envs(self.variables.iter().cloned());
        command
    }
}

impl From<cc::Tool> for Compiler {
    fn from(tool: cc::Tool) -> Compiler {
        let command = tool.to_command();
        Compiler {
            program: command.get_program().into(),
            flags: command.get_args().map(OsString::from).collect(),
            variables: command
                .get_envs()
                .filter_map(|(name, value)| Some((name.into(), value?.into())))
                .collect(),
            is_msvc: tool.is_like_msvc(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compilation {
    #[serde(with = "os_text")]
    pub file: PathBuf,
    pub language: Language,
    pub compiler: Compiler,
    /// The file as it is, compiled.
    #[serde(with = "os_text")]
    pub object: PathBuf,
    /// The file, and all that it includes.
    #[serde(with = "os_text")]
    pub reads: Vec<PathBuf>,
}

/// Flags whose value is a path, which may be the next argument.
pub const PATH_FLAGS: [&str; 7] = [
    "-I",
    "-include",
    "-imacros",
    "-isystem",
    "-iquote",
    "-idirafter",
    "--sysroot",
];

impl Compilation {
    pub fn source(&self) -> Source {
        Source::plain(&self.file)
    }

    /// The user's compiler with the user's flags, set to read `source`.
    pub fn command(&self, source: &Source) -> Command {
        let Compiler {
            program,
            flags,
            variables,
            is_msvc,
        } = &self.compiler;
        let mut command = Command::new(program);
        command
            .args(with_forced_copies(flags, source))
            .envs(variables.iter().cloned());

        // The original has had its warnings.
        if source.path != self.file {
            command.arg("-w");
        }
        if *is_msvc {
            command.arg(if self.language == Language::Cpp {
                "-Tp"
            } else {
                "-Tc"
            });
        } else {
            command.args(
                source
                    .added_prefix
                    .iter()
                    .map(|prefix| format!("-fmacro-prefix-map={prefix}=")),
            );
            command.args(["-x", self.language.name()]);
        }
        command.arg(toolchain::argument(&source.path));
        command
    }

    /// The same, set to make `object`.
    pub fn compiling(&self, source: &Source, object: &Path) -> Command {
        let mut output = OsString::from(if self.compiler.is_msvc { "-Fo" } else { "-o" });
        output.push(object);
        let mut command = self.command(source);
        command.arg("-c").arg(output);
        command
    }

    pub fn compile(&self, source: &Source, object: &Path) -> Result<(), String> {
        toolchain::run(&mut self.compiling(source, object)).map(drop)
    }

    /// The flags, with those that are passed on to the preprocessor taken out of their wrapping.
    fn plain_flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        for flag in self
            .compiler
            .flags
            .iter()
            .map(|flag| flag.to_string_lossy())
        {
            match flag.strip_prefix("-Wp,") {
                Some(passed) => flags.extend(passed.split(',').map(String::from)),
                None if flag == "-Xpreprocessor" => {}
                None => flags.push(flag.into()),
            }
        }
        flags
    }

    /// Those of the flags that change what the source means, each with its value.
    pub fn meaningful_flags(&self) -> Vec<(String, Option<String>)> {
        const WHOLE: &str = "-std= -stdlib= -ansi -march= -mavx -msse -mssse -mfma -mf16c -mbmi -mno-avx -mno-sse -m32 -m64 \
            -mcpu= -mfpu= -mfloat-abi= -mthumb -marm -fno-short-enums \
            -fsigned-char -funsigned-char -fshort-enums -fpack-struct -fms-extensions -fgnu89-inline -fopenmp -fcommon \
            -ffast-math -pthread -fno-exceptions -fno-rtti -fno-signed-char -fno-unsigned-char -fshort-wchar -fwrapv \
            -mms-bitfields -mlong-double- -trigraphs";
        let (mut given, mut found) = (self.plain_flags().into_iter(), Vec::new());
        while let Some(flag) = given.next() {
            let flag = flag
                .strip_prefix("/D")
                .map_or(flag.to_string(), |rest| format!("-D{rest}"));
            let is_foreign = flag.starts_with("-std=")
                && flag.contains("++") != (self.language == Language::Cpp);
            match PATH_FLAGS
                .into_iter()
                .chain(["-D", "-U"])
                .find_map(|name| Some((name, flag.strip_prefix(name)?)))
            {
                Some((name, "")) => found.push((name.to_owned(), given.next())),
                Some((name, value)) => found.push((
                    name.to_owned(),
                    Some(value.trim_start_matches('=').to_owned()),
                )),
                None if !is_foreign
                    && WHOLE
                        .split_ascii_whitespace()
                        .any(|start| flag.starts_with(start)) =>
                {
                    found.push((flag, None))
                }
                None => {}
            }
        }
        found
    }
}

/// The flags, with each `-include` of a header that has been copied turned to the copy.
fn with_forced_copies(flags: &[OsString], source: &Source) -> Vec<OsString> {
    let Some(prelude) = &source.prelude else {
        return flags.to_vec();
    };

    let (mut turned, mut prelude, mut flags) = (Vec::new(), Some(prelude), flags.iter());
    while let Some(flag) = flags.next() {
        let header = match flag.to_str().and_then(|flag| flag.strip_prefix("-include")) {
            Some("") => flags.next().map(PathBuf::from).unwrap_or_default(),
            Some(joined) => joined.into(),
            None => {
                turned.push(flag.clone());
                continue;
            }
        };
        if let Some(prelude) = prelude.take() {
            turned.extend(["-include".into(), prelude.into()]);
        }

        let name = header.strip_prefix(".").unwrap_or(&header);
        let copy = source
            .forced_copies
            .iter()
            .find(|(original, _)| original.ends_with(name));
        turned.extend([
            "-include".into(),
            copy.map_or(&header, |(_, copy)| copy).into(),
        ]);
    }
    turned
}
