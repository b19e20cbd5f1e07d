//! What an entry depends on, in words that are the same on every machine.

use super::format::Place;
use crate::digest;
use crate::env::{Environment, TargetCfg};
use crate::preprocess::BYTE_ORDER_MARK;
use crate::request::Request;
use crate::toolchain::Compilation;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The folders that differ between machines.
pub struct Roots {
    /// Each as Cargo spells it, with its name. OUT_DIR and the package come first, and then the folders above that.
    named: Vec<(String, String)>,
    /// Real paths.
    out_dir: PathBuf,
    package: PathBuf,
}

impl Roots {
    pub fn of(environment: &Environment) -> Roots {
        Roots::new(&environment.out_dir, &environment.manifest_dir)
    }

    pub fn new(out_dir: &Path, package: &Path) -> Roots {
        let spelled = |folder: &Path| folder.to_string_lossy().replace('\\', "/");
        let mut named = vec![(spelled(out_dir), "$OUT_DIR".to_owned())];
        for (up, folder) in package
            .ancestors()
            .filter(|folder| folder.parent().is_some())
            .take(3)
            .enumerate()
        {
            named.push((spelled(folder), format!("$PACKAGE{}", "/..".repeat(up))));
        }

        let real = |folder: &Path| folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        Roots {
            named,
            out_dir: real(out_dir),
            package: real(package),
        }
    }

    pub fn shorten(&self, text: &str) -> String {
        let text = if cfg!(windows) {
            text.replace('\\', "/")
        } else {
            text.to_owned()
        };
        self.named
            .iter()
            .fold(text, |text, (folder, name)| text.replace(folder, name))
    }

    pub fn expand(&self, text: &str) -> String {
        self.named
            .iter()
            .rev()
            .fold(text.to_owned(), |text, (folder, name)| {
                text.replace(name, folder)
            })
    }

    /// Shortens the strings of C that start with OUT_DIR or the package's folder.
    pub fn shorten_strings(&self, code: &str) -> String {
        let mut code = code.to_owned();
        for (folder, name) in self.named.iter().take(2) {
            code = code.replace(&format!("\"{folder}"), &format!("\"{name}"));
        }
        code
    }

    /// The name of a file, from its real path. It serves only the reader: a file is known by its digest.
    pub fn name(&self, file: &Path) -> String {
        let spelled =
            |start: &str, rest: &Path| format!("{start}{}", rest.display()).replace('\\', "/");
        if let Ok(rest) = file.strip_prefix(&self.out_dir) {
            return spelled("$OUT_DIR/", rest);
        }

        // Another crate's OUT_DIR has a name that changes from build to build.
        let is_built = self
            .out_dir
            .ancestors()
            .nth(2)
            .is_some_and(|builds| builds.ends_with("build") && file.starts_with(builds));
        match file.strip_prefix(&self.package) {
            Ok(rest) if !is_built => spelled("", rest),
            _ => spelled(".../", file.file_name().unwrap_or_default().as_ref()),
        }
    }

    /// That of the file with this real path. One that the build generates may have the build's folders in it.
    pub fn digest(&self, file: &Path, bytes: &[u8]) -> String {
        match std::str::from_utf8(bytes) {
            Ok(text) if file.starts_with(&self.out_dir) => {
                digest::of_text(self.shorten_strings(text).as_bytes())
            }
            _ => digest::of_text(bytes),
        }
    }
}

/// Whether the units are all of the library. Assembly, or a source that was skipped, may write to anything.
pub fn is_whole(request: &Request) -> bool {
    request.originals.skipped.is_empty() && request.originals.foreign.is_empty()
}

/// The defines, and the flags that change what a type or a statement means.
pub fn flags(unit: &Compilation, roots: &Roots) -> Vec<String> {
    let matters = |flag: &str| {
        const STARTS: &str = "-D -U -include -imacros -fshort- -fpack-struct -fsigned-char -funsigned-char -fno-signed-char \
            -fno-unsigned-char -fwrapv -mms-bitfields -mlong-double-";
        STARTS
            .split_ascii_whitespace()
            .any(|start| flag.starts_with(start))
    };
    let flags = unit
        .meaningful_flags()
        .into_iter()
        .filter(|(flag, _)| matters(flag));
    flags
        .map(|(flag, value)| roots.shorten(&(flag + &value.unwrap_or_default())))
        .collect()
}

/// What was verified with assertions holds without them, and an `#if` on `NDEBUG` shows in the unit's meaning.
pub fn allow(frozen: &[String], given: &[String]) -> bool {
    frozen == given
        || frozen
            .iter()
            .eq(given.iter().filter(|flag| *flag != "-DNDEBUG"))
}

/// All that could matter of the target's types. An entry keeps those that its sources name.
pub fn layout(environment: &Environment) -> BTreeMap<String, String> {
    let TargetCfg {
        pointer_width: bits,
        os,
        arch,
        endian,
    } = &environment.cfg;
    let is_signed =
        arch.starts_with("x86") || os == "windows" || environment.target.contains("-apple-");
    let facts = [
        ("pointers", format!("{bits} bits, {endian} endian")),
        (
            "long",
            format!("{} bits", if os == "windows" { "32" } else { bits }),
        ),
        ("char", if is_signed { "signed" } else { "unsigned" }.into()),
        ("C++", format!("as on {os}")),
    ];
    facts
        .into_iter()
        .map(|(name, value)| (name.into(), value))
        .collect()
}

fn mark_length(text: &[u8]) -> usize {
    if text.starts_with(BYTE_ORDER_MARK) {
        BYTE_ORDER_MARK.len()
    } else {
        0
    }
}

pub fn place(text: &[u8], offset: usize) -> Place {
    let before = text.get(mark_length(text)..offset).unwrap_or_default();
    [
        before.split(|byte| *byte == b'\n').count(),
        before
            .rsplit(|byte| *byte == b'\n')
            .next()
            .map_or(0, <[u8]>::len),
    ]
}

pub fn offset(text: &[u8], [line, column]: Place) -> usize {
    let earlier_lines = text[mark_length(text)..]
        .split_inclusive(|byte| *byte == b'\n')
        .take(line.saturating_sub(1));
    mark_length(text) + earlier_lines.map(<[u8]>::len).sum::<usize>() + column
}
