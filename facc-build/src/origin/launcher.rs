//! A script that stands before the compiler of a build without `compile_commands.json`, and records its commands.

use super::command_line::CommandLine;
use facc_core::env::Environment;
use facc_core::error::{self, Error};
use facc_core::toolchain::{self, Language};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A record is the working folder and the words, each ended by NUL. Runs in parallel have files of their own.
const SCRIPT: &str = r#"#!/bin/sh
"$@" || exit
case " $* " in *" -c "* | *" @"*) printf '%s\0' "$PWD" "$@" >"$(mktemp "${0%/*}/command-XXXXXXXX")" ;; esac
"#;

fn folder(out_dir: &Path) -> PathBuf {
    out_dir.join("facc/.launcher")
}

fn write_script(path: &Path, text: &str) -> Result<(), Error> {
    error::write(path, text)?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .map_err(|error| error::cannot_write(path, &error))?;
    Ok(())
}

/// Writes the launcher, and gives its path.
pub(crate) fn launcher(out_dir: &Path) -> Result<PathBuf, Error> {
    let path = folder(out_dir).join("launch");
    write_script(&path, SCRIPT)?;
    Ok(path)
}

/// Writes a script that runs the target's compiler through the launcher, with the flags that select the target.
pub(crate) fn recording_compiler(
    environment: &Environment,
    language: Language,
) -> Result<PathBuf, Error> {
    let out_dir = &environment.out_dir;
    let tool = toolchain::tool(toolchain::quiet_build(environment, language).debug(false))?;
    let command = tool.to_command();

    let mut words = vec![
        quoted(launcher(out_dir)?.as_os_str()),
        quoted(command.get_program()),
    ];
    for flag in command.get_args() {
        // The project chooses its own warnings, and its checks may rely on them. Its flags come later, and so win.
        if flag != "-w" {
            words.push(quoted(flag));
        }
    }
    let script = format!("#!/bin/sh\nexec {} \"$@\"\n", words.join(" "));

    // Makefiles tell compilers apart by their names.
    let name = tool.path().file_stem().unwrap_or("cc".as_ref());
    let folder = language.name().replace('+', "x");
    let path = out_dir.join("facc/.compilers").join(folder).join(name);
    write_script(&path, &script)?;
    Ok(path)
}

/// Quotes a word for the shell.
fn quoted(word: &OsStr) -> String {
    format!("'{}'", word.to_string_lossy().replace('\'', r"'\''"))
}

/// The commands that the launcher has recorded, the oldest first.
///
/// The records are never removed, since the next run of `make` compiles only what has changed.
pub(super) fn recorded(out_dir: &Path) -> Vec<CommandLine> {
    let mut records = Vec::new();
    for entry in folder(out_dir).read_dir().into_iter().flatten().flatten() {
        if entry.file_name() != "launch" {
            records.push(entry);
        }
    }
    records.sort_by_cached_key(modified);
    records.iter().filter_map(read_record).collect()
}

fn modified(record: &fs::DirEntry) -> Option<SystemTime> {
    record.metadata().ok()?.modified().ok()
}

fn read_record(record: &fs::DirEntry) -> Option<CommandLine> {
    let text = fs::read_to_string(record.path()).ok()?;
    let mut words = text.strip_suffix('\0')?.split('\0');
    Some(CommandLine {
        folder: words.next()?.into(),
        words: words.map(String::from).collect(),
    })
}
