//! Renames the public symbols of finished archives.

use super::Library;
use facc_core::error::Error;
use facc_core::toolchain::Toolchain;
use facc_core::{error, toolchain};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Gives the new name of each, as C spells them. Weak symbols are meant to be shared, and keep theirs.
pub(super) fn apply(
    library: &Library,
    prefix: &str,
    archives: &[PathBuf],
) -> Result<BTreeMap<String, String>, Error> {
    let tools = Toolchain::find(library.environment)?;
    let lead = if library.environment.target.contains("-apple-") {
        "_"
    } else {
        ""
    };
    // A project may keep members from the last run that FACC cannot put back, such as those of assembly.
    let (list, mut names) = (
        library
            .environment
            .out_dir
            .join(format!("facc/.symbols-{}", library.name)),
        BTreeMap::new(),
    );
    let earlier = std::fs::read_to_string(&list).unwrap_or_default();
    let earlier: BTreeMap<&str, &str> = earlier
        .lines()
        .filter_map(|line| line.split_once(' '))
        .map(|(old, new)| (new, old))
        .collect();
    for archive in archives {
        let listing = toolchain::ask(tools.beside("nm").arg("-gP").arg(archive)).map_err(fault)?;
        for line in listing.lines() {
            let [name, "T" | "D" | "B" | "R" | "C" | "S" | "G", ..] =
                line.split(' ').collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let name = earlier
                .get(name)
                .unwrap_or(&name)
                .strip_prefix(lead)
                .filter(|name| !name.starts_with("facc_"));
            names.extend(name.map(|name| (name.to_owned(), format!("{prefix}{name}"))));
        }
    }
    error::write(
        &list,
        names
            .iter()
            .map(|(old, new)| format!("{lead}{old} {lead}{new}\n"))
            .collect::<String>(),
    )?;
    redefine(&tools, &list, archives)?;
    Ok(names)
}

/// Each line of the file `list` has an old name and its new one.
pub(super) fn redefine(tools: &Toolchain, list: &Path, archives: &[PathBuf]) -> Result<(), Error> {
    for archive in archives {
        let rename = |mut tool: Command| {
            toolchain::attempt(tool.arg("--redefine-syms").arg(list).arg(archive))
        };
        rename(tools.beside("objcopy"))
            .or_else(|first| rename(Command::new("llvm-objcopy")).or(Err(first.message)))
            .map_err(fault)?;
    }
    Ok(())
}

fn fault(message: String) -> Error {
    let gist = toolchain::gist(&message);
    Error::Failure(format!(
        "cannot rename the symbols, which takes nm, and objcopy or llvm-objcopy: {gist}"
    ))
}
