//! Tells the headers of the C library and of the compiler from the project's.
//!
//! A compiler's own mark for a system header will not do: it also puts that on what `-isystem` and `-idirafter` find.

use crate::toolchain::Compilation;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

/// The starts of the flags that move the compiler's own folders, with whether a value may follow as the next argument.
const MOVING_FLAGS: [(&str, bool); 9] = [
    ("--sysroot", true),
    ("-isysroot", true),
    ("-target", true),
    ("--target", true),
    ("-resource-dir", true),
    ("-stdlib=", false),
    ("--gcc-toolchain=", false),
    ("-specs=", false),
    ("--specs=", false),
];

/// Real paths, without links.
pub struct StandardFolders(pub Vec<PathBuf>);

impl StandardFolders {
    pub fn of(unit: &Compilation) -> StandardFolders {
        let mut folders = if unit.compiler.is_msvc {
            of_msvc(unit)
        } else {
            searched_by_default(unit)
        };

        // Some toolchains are told with `-isystem` where their C library is.
        for (flag, value) in unit.meaningful_flags() {
            let Some(folder) = value.filter(|_| flag == "-isystem").map(PathBuf::from) else {
                continue;
            };
            if ["stdio.h", "signal.h", "locale.h"]
                .iter()
                .all(|header| folder.join(header).is_file())
            {
                folders.push(folder);
            }
        }

        // A library that is installed there may itself be what is built.
        let file = unit.file.canonicalize().unwrap_or_default();
        let real = folders
            .iter()
            .filter_map(|folder| folder.canonicalize().ok());
        StandardFolders(real.filter(|folder| !file.starts_with(folder)).collect())
    }

    /// `file` is a real path.
    pub fn hold(&self, file: &Path) -> bool {
        self.0.iter().any(|folder| file.starts_with(folder))
    }
}

fn of_msvc(unit: &Compilation) -> Vec<PathBuf> {
    let own = unit
        .compiler
        .variables
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case("INCLUDE"));
    let list = own
        .map(|(_, list)| list.clone())
        .or_else(crate::env::msvc_include_path);
    std::env::split_paths(&list.unwrap_or_default()).collect()
}

/// Asks each compiler once. Empty if it does not say.
fn searched_by_default(unit: &Compilation) -> Vec<PathBuf> {
    static ANSWERS: Mutex<BTreeMap<Vec<OsString>, Vec<PathBuf>>> = Mutex::new(BTreeMap::new());

    // Words before the first flag belong to the program, as in `ccache cc` and `zig cc`.
    let mut flags = unit.compiler.flags.iter().peekable();
    let mut words = vec![unit.compiler.program.clone()];
    while let Some(word) = flags.next_if(|word| !word.to_string_lossy().starts_with(['-', '@'])) {
        words.push(word.clone());
    }
    while let Some(flag) = flags.next() {
        let text = flag.to_string_lossy();
        if MOVING_FLAGS
            .iter()
            .any(|(start, _)| text.starts_with(start))
            || text == "-m32"
        {
            words.push(flag.clone());
        }
        if MOVING_FLAGS.contains(&(&text, true)) {
            words.extend(flags.next().cloned());
        }
    }
    words.extend(["-E", "-v", "-x", unit.language.name(), "-"].map(OsString::from));

    let mut answers = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
    answers
        .entry(words)
        .or_insert_with_key(|words| ask(unit, words).unwrap_or_default())
        .clone()
}

fn ask(unit: &Compilation, words: &[OsString]) -> Option<Vec<PathBuf>> {
    let mut command = Command::new(&words[0]);
    command
        .args(&words[1..])
        .envs(unit.compiler.variables.iter().cloned())
        .env("LC_ALL", "C");
    for users_own in ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"] {
        command.env_remove(users_own);
    }

    let log = command.stdin(Stdio::null()).output().ok()?.stderr;
    let log = String::from_utf8_lossy(&log);
    let list = log
        .split_once("#include <...>")?
        .1
        .lines()
        .skip(1)
        .take_while(|line| line.starts_with(' '));
    Some(
        list.map(|line| {
            line.trim()
                .trim_end_matches(" (framework directory)")
                .into()
        })
        .collect(),
    )
}
