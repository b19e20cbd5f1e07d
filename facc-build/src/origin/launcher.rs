//! A script that stands before the compiler of a build without `compile_commands.json`, and records its commands.

use super::commands::Invocation;
use facc_core::env::Environment;
use facc_core::error::Error;
use facc_core::toolchain::Language;
use facc_core::{error, toolchain};
use std::fs;
use std::path::{Path, PathBuf};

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

pub(crate) fn launcher(out_dir: &Path) -> Result<PathBuf, Error> {
    let path = folder(out_dir).join("launch");
    write_script(&path, SCRIPT)?;
    Ok(path)
}

/// A script that runs the target's compiler through the launcher, with the flags that select the target.
pub(crate) fn recording_compiler(
    environment: &Environment,
    language: Language,
) -> Result<PathBuf, Error> {
    let out_dir = &environment.out_dir;
    let tool = toolchain::tool(toolchain::quiet_build(environment, language).debug(false))?;
    let command = tool.to_command();

    let mut words = vec![
        launcher(out_dir)?.into_os_string(),
        command.get_program().to_owned(),
    ];
    // The project chooses its own warnings, and its checks may rely on them. Its flags come later, and so win.
    words.extend(
        command
            .get_args()
            .filter(|flag| *flag != "-w")
            .map(Into::into),
    );
    let quoted: Vec<String> = words
        .iter()
        .map(|word| format!("'{}'", word.to_string_lossy().replace('\'', r"'\''")))
        .collect();

    // Makefiles tell compilers apart by their names.
    let name = tool.path().file_stem().unwrap_or("cc".as_ref());
    let path = out_dir
        .join("facc/.compilers")
        .join(language.name().replace('+', "x"))
        .join(name);
    write_script(
        &path,
        &format!("#!/bin/sh\nexec {} \"$@\"\n", quoted.join(" ")),
    )?;
    Ok(path)
}

/// Oldest first. They are kept, since the next run of `make` compiles only what has changed.
pub(super) fn recorded(out_dir: &Path) -> Vec<Invocation> {
    let entries = folder(out_dir).read_dir().into_iter().flatten().flatten();
    let mut records: Vec<_> = entries
        .filter(|entry| entry.file_name() != "launch")
        .collect();
    records.sort_by_cached_key(|entry| {
        entry
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
    });
    let read = |entry: &fs::DirEntry| {
        let text = fs::read_to_string(entry.path()).ok()?;
        let mut words = text.strip_suffix('\0')?.split('\0');
        Some((words.next()?.into(), words.map(String::from).collect()))
    };
    records.iter().filter_map(read).collect()
}
