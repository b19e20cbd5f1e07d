//! Renames symbols in finished archives, with `nm` and `objcopy`.

use super::{Library, Renamed};
use crate::fftw::names;
use facc_core::error::{self, Error};
use facc_core::toolchain::{self, Toolchain};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The kinds of `nm` for a definition that is not weak. Weak symbols are meant to be shared, and keep their names.
const STRONG_DEFINITIONS: [&str; 7] = ["T", "D", "B", "R", "C", "S", "G"];
const UNDEFINED: &str = "U";

/// What the target puts before the name of each symbol of C.
fn underscore(library: &Library) -> &'static str {
    if library.environment.is_apple() {
        "_"
    } else {
        ""
    }
}

fn list_command(tools: &Toolchain, archive: &Path) -> Command {
    let mut command = tools.beside("nm");
    command.arg("-gP").arg(archive);
    command
}

/// The name and the kind of each symbol in the output of `nm -P`.
fn symbols(listing: &str) -> Vec<(&str, &str)> {
    let mut symbols = Vec::new();
    for line in listing.lines() {
        let mut words = line.split(' ');
        if let (Some(name), Some(kind)) = (words.next(), words.next()) {
            symbols.push((name, kind));
        }
    }
    symbols
}

/// Puts `prefix` before each public symbol of the archives. Gives the old and new names as C spells them.
pub(super) fn add_prefix(
    library: &Library,
    prefix: &str,
    archives: &[PathBuf],
) -> Result<Renamed, Error> {
    let tools = Toolchain::find(library.environment)?;
    let underscore = underscore(library);

    // A project may keep renamed members from the last run that FACC cannot put back, such as those of assembly.
    let list = library
        .environment
        .out_dir
        .join(format!("facc/.symbols-{}", library.name));
    let earlier = fs::read_to_string(&list).unwrap_or_default();
    let mut old_names = BTreeMap::new();
    for line in earlier.lines() {
        if let Some((old, new)) = line.split_once(' ') {
            old_names.insert(new, old);
        }
    }

    let mut renamed = Renamed::new();
    for archive in archives {
        let listing = toolchain::ask(&mut list_command(&tools, archive)).map_err(cannot_rename)?;
        for (symbol, kind) in symbols(&listing) {
            let symbol = old_names.get(symbol).unwrap_or(&symbol);
            let Some(name) = symbol.strip_prefix(underscore) else {
                continue;
            };
            if STRONG_DEFINITIONS.contains(&kind) && !name.starts_with("facc_") {
                renamed.insert(name.to_owned(), format!("{prefix}{name}"));
            }
        }
    }

    rename(&tools, &renamed, underscore, &list, archives)?;
    Ok(renamed)
}

/// Sends the archives' calls of FFTW to the library's own layer, where FACC's `fftw3.h` has not done so: the C may have
/// another header, or have been built already. A real FFTW in the same program then keeps its symbols.
///
/// Every function of single or double precision is renamed. One that the layer lacks must not be taken from a real FFTW, whose plans
/// are not the layer's.
pub(super) fn redirect_fftw_calls(
    library: &Library,
    layer_prefix: &str,
    archives: &[PathBuf],
) -> Result<(), Error> {
    let tools = Toolchain::find(library.environment)?;
    let underscore = underscore(library);

    let mut called = BTreeSet::new();
    let mut defined = BTreeSet::new();
    for archive in archives {
        // Without `nm` only the header renames, and the linker names any call that it missed.
        let Ok(listing) = toolchain::attempt(&mut list_command(&tools, archive)) else {
            return Ok(());
        };
        for (symbol, kind) in symbols(&String::from_utf8_lossy(&listing)) {
            let name = symbol.strip_prefix(underscore).unwrap_or_default();
            if !names::is_of_fftw(name) {
                continue;
            }
            if kind == UNDEFINED {
                called.insert(name.to_owned());
            } else {
                defined.insert(name.to_owned());
            }
        }
    }

    let mut renamed = Renamed::new();
    for name in called.difference(&defined) {
        renamed.insert(name.clone(), format!("{layer_prefix}{name}"));
    }
    if renamed.is_empty() {
        return Ok(());
    }
    let list = library.work().join("fftw-symbols");
    rename(&tools, &renamed, underscore, &list, archives)
}

/// Writes the old and new names to the file `list`, and has `objcopy` apply it to each archive.
fn rename(
    tools: &Toolchain,
    renamed: &Renamed,
    underscore: &str,
    list: &Path,
    archives: &[PathBuf],
) -> Result<(), Error> {
    let mut lines = String::new();
    for (old, new) in renamed {
        lines += &format!("{underscore}{old} {underscore}{new}\n");
    }
    error::write(list, lines)?;

    for archive in archives {
        let arguments = [Path::new("--redefine-syms"), list, archive];
        let Err(complaint) = toolchain::attempt(tools.beside("objcopy").args(arguments)) else {
            continue;
        };
        if toolchain::attempt(Command::new("llvm-objcopy").args(arguments)).is_err() {
            return Err(cannot_rename(complaint.message));
        }
    }
    Ok(())
}

fn cannot_rename(message: String) -> Error {
    let gist = toolchain::gist(&message);
    Error::Failure(format!(
        "cannot rename the symbols, which takes nm, and objcopy or llvm-objcopy: {gist}"
    ))
}
