//! How one of the user's files is compiled.

use super::run::{argument, run};
use super::unwrapped;
use crate::{os_text, text};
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
    /// The language that a file's extension names. `None` for assembly and the like.
    pub fn of(file: &Path) -> Option<Language> {
        match file.extension()?.to_str()? {
            "c" | "h" => Some(Language::C),
            "cc" | "cpp" | "cxx" | "c++" | "C" | "hh" | "hpp" | "hxx" => Some(Language::Cpp),
            _ => None,
        }
    }

    /// The name that the flag `-x` takes.
    pub fn name(self) -> &'static str {
        match self {
            Language::C => "c",
            Language::Cpp => "c++",
        }
    }
}

/// A compiler with its flags.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Compiler {
    #[serde(with = "os_text")]
    pub program: OsString,
    /// The flags, without those for the source, the output and the list of dependencies.
    #[serde(with = "os_text")]
    pub flags: Vec<OsString>,
    /// The environment variables that the compiler needs.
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
        let mut variables = Vec::new();
        for (name, value) in command.get_envs() {
            if let Some(value) = value {
                variables.push((name.into(), value.into()));
            }
        }

        Compiler {
            program: command.get_program().into(),
            flags: command.get_args().map(OsString::from).collect(),
            variables,
            is_msvc: tool.is_like_msvc(),
        }
    }
}

/// A source file, or a patched copy that stands for one.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    /// What a copy puts before the relative paths of headers, to make them absolute. `__FILE__` is to leave it out.
    pub added_prefix: Option<String>,
    /// Each header that `-include` names and that has been copied, with its copy.
    pub forced_copies: Vec<(PathBuf, PathBuf)>,
    /// A file to include before those headers.
    pub prelude: Option<PathBuf>,
}

impl Source {
    /// The file as it is.
    pub fn plain(path: &Path) -> Source {
        Source {
            path: path.to_owned(),
            added_prefix: None,
            forced_copies: Vec::new(),
            prelude: None,
        }
    }
}

/// One translation unit of the library.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compilation {
    #[serde(with = "os_text")]
    pub file: PathBuf,
    pub language: Language,
    pub compiler: Compiler,
    /// The object of the unpatched file.
    #[serde(with = "os_text")]
    pub object: PathBuf,
    /// The file, and all that it includes.
    #[serde(with = "os_text")]
    pub reads: Vec<PathBuf>,
}

/// Flags whose value is a path, which may be the next argument. None is the start of a later one.
pub const PATH_FLAGS: [&str; 9] = [
    "-I",
    "-include-pch",
    "-include",
    "-imacros",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-isysroot",
    "--sysroot",
];

/// The starts of the flags without a value that change what a source means.
const MEANINGFUL_SWITCHES: &str = "-std= -stdlib= -ansi -march= -mavx -msse -mssse -mfma -mf16c -mbmi -mno-avx -mno-sse \
    -m32 -m64 -mcpu= -mfpu= -mfloat-abi= -mthumb -marm -fno-short-enums -fsigned-char -funsigned-char -fshort-enums \
    -fpack-struct -fms-extensions -fgnu89-inline -fopenmp -fcommon -ffast-math -pthread -fno-exceptions -fno-rtti \
    -fno-signed-char -fno-unsigned-char -fshort-wchar -fwrapv -mms-bitfields -mlong-double- -trigraphs";

impl Compilation {
    /// The unit's own file, unpatched.
    pub fn source(&self) -> Source {
        Source::plain(&self.file)
    }

    /// The user's compiler with the user's flags, set to read `source`.
    pub fn command(&self, source: &Source) -> Command {
        let mut command = Command::new(&self.compiler.program);
        command.args(with_forced_copies(&self.compiler.flags, source));
        command.envs(self.compiler.variables.iter().cloned());

        // The user has seen the warnings when the original was compiled.
        if source.path != self.file {
            command.arg("-w");
        }

        if self.compiler.is_msvc {
            command.arg(match self.language {
                Language::C => "-Tc",
                Language::Cpp => "-Tp",
            });
        } else {
            if let Some(prefix) = &source.added_prefix {
                command.arg(format!("-fmacro-prefix-map={prefix}="));
            }
            command.args(["-x", self.language.name()]);
        }
        command.arg(argument(&source.path));
        command
    }

    /// As [`Compilation::command`], set to make `object`.
    pub fn compiling(&self, source: &Source, object: &Path) -> Command {
        let mut output = OsString::from(if self.compiler.is_msvc { "-Fo" } else { "-o" });
        output.push(object);

        let mut command = self.command(source);
        command.arg("-c").arg(output);
        command
    }

    pub fn compile(&self, source: &Source, object: &Path) -> Result<(), String> {
        run(&mut self.compiling(source, object)).map(drop)
    }

    /// Those of the flags that change what the source means, each with its value.
    pub fn meaningful_flags(&self) -> Vec<(String, Option<String>)> {
        let switches: Vec<&str> = MEANINGFUL_SWITCHES.split_ascii_whitespace().collect();
        let is_cpp = self.language == Language::Cpp;

        let mut found = Vec::new();
        let flags = unwrapped(&self.compiler.flags);
        let mut flags = flags.iter().map(|it| it.to_string_lossy().into_owned());
        while let Some(mut flag) = flags.next() {
            if flag.starts_with("/D") {
                flag.replace_range(..1, "-");
            }
            let is_for_other_language = flag.starts_with("-std=") && flag.contains("++") != is_cpp;

            if let Some((name, joined)) = split_value(&flag) {
                let value = match joined {
                    "" => flags.next(),
                    _ => Some(joined.trim_start_matches('=').to_owned()),
                };
                found.push((name.to_owned(), value));
            } else if !is_for_other_language && text::starts_with_any(&flag, &switches) {
                found.push((flag, None));
            }
        }
        found
    }
}

/// Splits a flag that takes a path or a macro into its name and whatever is joined to that.
fn split_value(flag: &str) -> Option<(&'static str, &str)> {
    for name in PATH_FLAGS.into_iter().chain(["-D", "-U"]) {
        if let Some(joined) = flag.strip_prefix(name) {
            return Some((name, joined));
        }
    }
    None
}

/// The flags, with each `-include` of a header that has been copied pointed at the copy.
fn with_forced_copies(flags: &[OsString], source: &Source) -> Vec<OsString> {
    if source.prelude.is_none() {
        return flags.to_vec();
    }

    let mut changed = Vec::new();
    let mut prelude = source.prelude.as_ref();
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let header = match flag.to_str().unwrap_or_default().strip_prefix("-include") {
            Some("") => flags.next().map(PathBuf::from).unwrap_or_default(),
            Some(joined) => joined.into(),
            None => {
                changed.push(flag.clone());
                continue;
            }
        };
        if let Some(prelude) = prelude.take() {
            changed.extend(["-include".into(), prelude.into()]);
        }

        let name = header.strip_prefix(".").unwrap_or(&header);
        let included = match source
            .forced_copies
            .iter()
            .find(|(original, _)| original.ends_with(name))
        {
            Some((_, copy)) => copy,
            None => &header,
        };
        changed.extend(["-include".into(), included.into()]);
    }
    changed
}

#[cfg(test)]
mod tests {
    use crate::scratch::Scratch;

    #[test]
    fn only_flags_that_change_the_meaning_are_kept() {
        let cases = [
            ("-O2 -g -Wall -fPIC", ""),
            ("-DA=1 -D B /DC -U D", "-D:A=1 -D:B -D:C -U:D"),
            ("-Wp,-DA,-Iinc -Xpreprocessor -DB", "-D:A -I:inc -D:B"),
            (
                "-isysroot /sdk -include-pch a.pch",
                "-isysroot:/sdk -include-pch:a.pch",
            ),
            ("--sysroot=/sdk -include a.h", "--sysroot:/sdk -include:a.h"),
            (
                "-std=c++17 -std=c99 -mavx2 -fwrapv",
                "-std=c99: -mavx2: -fwrapv:",
            ),
        ];
        for (flags, wanted) in cases {
            let mut found = Vec::new();
            for (name, value) in Scratch::new("flags")
                .unit("a.c", "cc", flags)
                .meaningful_flags()
            {
                found.push(format!("{name}:{}", value.unwrap_or_default()));
            }
            assert_eq!(found.join(" "), wanted);
        }
    }
}
