//! Tells the headers of the C library and of the compiler from the project's.
//!
//! A compiler's own mark for a system header will not do: it also puts that on what `-isystem` and `-idirafter` find.

use crate::parallel::lock;
use crate::toolchain::{Compilation, Language};
use crate::{env, text};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

/// The flags that move the compiler's own folders, and whose value may be the next argument.
const MOVING_FLAGS: [&str; 9] = [
    "--sysroot",
    "-isysroot",
    "-target",
    "--target",
    "-resource-dir",
    "-imsvc",
    "/imsvc",
    "-winsysroot",
    "/winsysroot",
];
/// The starts of those whose value is always joined to them.
const JOINED_MOVING_FLAGS: [&str; 4] = ["-stdlib=", "--gcc-toolchain=", "-specs=", "--specs="];

/// The real paths of the folders with the standard headers.
pub struct StandardFolders(pub Vec<PathBuf>);

impl StandardFolders {
    pub fn of(unit: &Compilation) -> StandardFolders {
        let mut folders = searched_by_default(unit);
        if unit.compiler.is_msvc {
            folders.extend(of_msvc(unit));
        }

        // Some toolchains are told with `-isystem` where their C library is.
        for (flag, value) in unit.meaningful_flags() {
            let Some(folder) = value else { continue };
            if flag == "-isystem" && has_c_library(Path::new(&folder)) {
                folders.push(folder.into());
            }
        }

        // A folder may hold only links to the C library's headers, as MinGW's does in Debian.
        for folder in folders.clone() {
            if let Ok(header) = folder.join("stdio.h").canonicalize() {
                folders.push(header.with_file_name(""));
            }
        }

        // A library that is installed in such a folder may itself be what is built.
        let file = unit.file.canonicalize().unwrap_or_default();
        let mut real_folders = Vec::new();
        for folder in folders {
            let Ok(folder) = folder.canonicalize() else {
                continue;
            };
            if !file.starts_with(&folder) {
                real_folders.push(folder);
            }
        }
        StandardFolders(real_folders)
    }

    /// Whether the file with this real path is a standard header.
    pub fn hold(&self, file: &Path) -> bool {
        self.0.iter().any(|folder| file.starts_with(folder))
    }
}

fn has_c_library(folder: &Path) -> bool {
    ["stdio.h", "signal.h", "locale.h"]
        .iter()
        .all(|header| folder.join(header).is_file())
}

/// Microsoft's compiler takes its folders from the variable `INCLUDE`, and lists none. clang-cl has more.
fn of_msvc(unit: &Compilation) -> Vec<PathBuf> {
    let variables = &unit.compiler.variables;
    let list = match variables
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case("INCLUDE"))
    {
        Some((_, list)) => list.clone(),
        None => env::msvc_include_path().unwrap_or_default(),
    };
    std::env::split_paths(&list).collect()
}

/// Asks each compiler once. Empty if it does not say.
fn searched_by_default(unit: &Compilation) -> Vec<PathBuf> {
    static ANSWERS: Mutex<BTreeMap<Vec<OsString>, Vec<PathBuf>>> = Mutex::new(BTreeMap::new());

    lock(&ANSWERS)
        .entry(query(unit))
        .or_insert_with_key(|words| ask(unit, words).unwrap_or_default())
        .clone()
}

/// The command that makes the unit's compiler list its own folders.
fn query(unit: &Compilation) -> Vec<OsString> {
    let mut words = vec![unit.compiler.program.clone()];
    let (leading, flags) = unit.compiler.flags.split_at(unit.compiler.leading_words());
    words.extend_from_slice(leading);

    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let name = &*flag.to_string_lossy();
        if text::starts_with_any(name, &MOVING_FLAGS)
            || text::starts_with_any(name, &JOINED_MOVING_FLAGS)
            || name == "-m32"
        {
            words.push(flag.clone());
        }
        if MOVING_FLAGS.contains(&name) {
            words.extend(flags.next().cloned());
        }
    }

    let language: &[&str] = match (unit.compiler.is_msvc, unit.language) {
        (true, Language::C) => &["-TC"],
        (true, Language::Cpp) => &["-TP"],
        (false, language) => &["-x", language.name()],
    };
    words.extend(
        [&["-E", "-v"], language, &["-"]]
            .concat()
            .iter()
            .map(OsString::from),
    );
    words
}

fn ask(unit: &Compilation, words: &[OsString]) -> Option<Vec<PathBuf>> {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stdin(Stdio::null());
    command
        .envs(unit.compiler.variables.iter().cloned())
        .env("LC_ALL", "C");
    // The folders in these variables are the user's.
    for variable in ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"] {
        command.env_remove(variable);
    }

    let log = command.output().ok()?.stderr;
    let log = String::from_utf8_lossy(&log);
    let (_, list) = log.split_once("#include <...>")?;

    let mut folders = Vec::new();
    for line in list.lines().skip(1) {
        if !line.starts_with(' ') {
            break;
        }
        folders.push(
            line.trim()
                .trim_end_matches(" (framework directory)")
                .into(),
        );
    }
    Some(folders)
}
