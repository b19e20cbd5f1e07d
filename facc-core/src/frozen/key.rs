//! What a frozen entry depends on, spelled in the same way on every machine.

use super::format::Place;
use crate::env::{Environment, TargetCfg};
use crate::request::Request;
use crate::toolchain::Compilation;
use crate::{digest, text};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The starts of the flags that define macros, or change what a type or a statement means.
const KEY_FLAGS: [&str; 13] = [
    "-D",
    "-U",
    "-include",
    "-imacros",
    "-fshort-",
    "-fpack-struct",
    "-fsigned-char",
    "-funsigned-char",
    "-fno-signed-char",
    "-fno-unsigned-char",
    "-fwrapv",
    "-mms-bitfields",
    "-mlong-double-",
];

/// The folders that differ between machines. An entry has placeholders for them, such as `$OUT_DIR`.
pub struct Roots {
    /// Each folder as Cargo spells it, with its placeholder: OUT_DIR, the package, and then the two folders above that.
    placeholders: Vec<(String, String)>,
    /// The real path of OUT_DIR.
    out_dir: PathBuf,
    /// The real path of the package.
    package: PathBuf,
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

impl Roots {
    pub fn of(environment: &Environment) -> Roots {
        Roots::new(&environment.out_dir, &environment.manifest_dir)
    }

    pub fn new(out_dir: &Path, package: &Path) -> Roots {
        let mut placeholders = vec![(with_slashes(out_dir), "$OUT_DIR".to_owned())];
        for (levels, folder) in package.ancestors().take(3).enumerate() {
            // The root of the file system would match every slash.
            if folder.parent().is_some() {
                placeholders.push((
                    with_slashes(folder),
                    format!("$PACKAGE{}", "/..".repeat(levels)),
                ));
            }
        }

        Roots {
            placeholders,
            out_dir: out_dir.canonicalize().unwrap_or(out_dir.to_owned()),
            package: package.canonicalize().unwrap_or(package.to_owned()),
        }
    }

    /// Puts placeholders for this machine's folders.
    pub fn shorten(&self, text: &str) -> String {
        let mut text = text.to_owned();
        if cfg!(windows) {
            text = text.replace('\\', "/");
        }
        for (folder, placeholder) in &self.placeholders {
            text = text.replace(folder, placeholder);
        }
        text
    }

    /// Puts this machine's folders for placeholders.
    pub fn expand(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (folder, placeholder) in self.placeholders.iter().rev() {
            text = text.replace(placeholder, folder);
        }
        text
    }

    /// Shortens the string literals of C that start with OUT_DIR or the package's folder.
    pub fn shorten_strings(&self, code: &str) -> String {
        let mut code = code.to_owned();
        for (folder, placeholder) in self.placeholders.iter().take(2) {
            code = code.replace(&format!("\"{folder}"), &format!("\"{placeholder}"));
        }
        code
    }

    /// The name of the file with this real path. It serves only the reader: a file is known by its digest.
    pub fn name(&self, file: &Path) -> String {
        if let Ok(rest) = file.strip_prefix(&self.out_dir) {
            return format!("$OUT_DIR/{}", with_slashes(rest));
        }
        match file.strip_prefix(&self.package) {
            Ok(rest) if !self.is_output_of_another_crate(file) => with_slashes(rest),
            _ => format!(
                ".../{}",
                with_slashes(file.file_name().unwrap_or_default().as_ref())
            ),
        }
    }

    /// Another crate's OUT_DIR has a name that changes from build to build.
    fn is_output_of_another_crate(&self, file: &Path) -> bool {
        let Some(builds) = self.out_dir.ancestors().nth(2) else {
            return false;
        };
        builds.ends_with("build") && file.starts_with(builds)
    }

    /// The digest of the file with this real path. One that the build generates may have the build's folders in it.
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

/// The unit's defines, and its flags that change what a type or a statement means.
pub fn flags(unit: &Compilation, roots: &Roots) -> Vec<String> {
    let mut flags = Vec::new();
    for (flag, value) in unit.meaningful_flags() {
        if text::starts_with_any(&flag, &KEY_FLAGS) {
            flags.push(roots.shorten(&(flag + &value.unwrap_or_default())));
        }
    }
    flags
}

/// Whether an entry with the flags `frozen` may serve a unit with the flags `given`.
///
/// What was verified with assertions holds without them, and an `#if` on `NDEBUG` shows in the unit's meaning.
pub fn flags_fit(frozen: &[String], given: &[String]) -> bool {
    let with_assertions = given.iter().filter(|flag| *flag != "-DNDEBUG");
    frozen == given || frozen.iter().eq(with_assertions)
}

/// All the facts about the target's types that could matter. An entry keeps those that its sources depend on.
pub fn layout(environment: &Environment) -> BTreeMap<String, String> {
    let TargetCfg {
        pointer_width,
        os,
        arch,
        endian,
    } = &environment.cfg;
    let long_width = if os == "windows" { "32" } else { pointer_width };
    let is_char_signed = arch.starts_with("x86") || os == "windows" || environment.is_apple();
    let char_sign = if is_char_signed { "signed" } else { "unsigned" };

    BTreeMap::from([
        (
            "pointers".into(),
            format!("{pointer_width} bits, {endian} endian"),
        ),
        ("long".into(), format!("{long_width} bits")),
        ("char".into(), char_sign.into()),
        ("C++".into(), format!("as on {os}")),
    ])
}

/// The length of the byte-order mark, which counts towards no column.
fn mark_length(text: &[u8]) -> usize {
    text.len() - text::without_byte_order_mark(text).len()
}

/// The line, from one, and the column, from zero, of a byte of `text`.
pub fn place(text: &[u8], offset: usize) -> Place {
    let mut line = 1;
    let mut column = 0;
    for &byte in text.get(mark_length(text)..offset).unwrap_or_default() {
        if byte == b'\n' {
            line += 1;
            column = 0;
        } else {
            column += 1;
        }
    }
    [line, column]
}

/// The inverse of [`place`].
pub fn offset(text: &[u8], [line, column]: Place) -> usize {
    let lines = text::without_byte_order_mark(text).split_inclusive(|byte| *byte == b'\n');
    let earlier_bytes: usize = lines.take(line.saturating_sub(1)).map(<[u8]>::len).sum();
    mark_length(text) + earlier_bytes + column
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_the_same_however_the_file_is_saved() {
        for text in ["a\nbc X", "a\r\nbc X", "\u{FEFF}a\r\nbc X"] {
            let at = text.find('X').unwrap();
            assert_eq!(place(text.as_bytes(), at), [2, 3]);
            assert_eq!(offset(text.as_bytes(), [2, 3]), at);
        }
    }

    #[test]
    fn names_do_not_depend_on_the_machine() {
        let roots = Roots::new(Path::new("/w/p/target/build/p-1/out"), Path::new("/w/p"));
        let cases = [
            ("/w/p/vendor/fft.c", "vendor/fft.c"),
            ("/w/p/target/build/p-1/out/config.h", "$OUT_DIR/config.h"),
            ("/w/p/target/build/q-2/out/q.h", ".../q.h"),
            ("/opt/sdk/dsp.h", ".../dsp.h"),
        ];
        for (file, name) in cases {
            assert_eq!(roots.name(Path::new(file)), name);
        }

        let short = roots.shorten("-I/w/p/a -I/w/b");
        assert_eq!(short, "-I$PACKAGE/a -I$PACKAGE/../b");
        assert_eq!(roots.expand(&short), "-I/w/p/a -I/w/b");
    }
}
