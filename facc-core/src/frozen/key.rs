//! What a frozen entry depends on, spelled in the same way on every machine.

use super::format::Place;
use super::snapshot::File;
use crate::env::Environment;
use crate::request::Request;
use crate::toolchain::Compilation;
use crate::{digest, text};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The starts of the flags that define macros.
const MACRO_FLAGS: [&str; 4] = ["-D", "-U", "-include", "-imacros"];

/// The starts of the flags that change what a type or a statement means.
const MEANING_FLAGS: [&str; 8] = [
    "-fshort-",
    "-fpack-struct",
    "-fsigned-char",
    "-funsigned-char",
    "-fno-signed-char",
    "-fno-unsigned-char",
    "-fwrapv",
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

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || "_-.+~".contains(letter)
}

/// Replaces `folder` where a path starts with it: not inside a longer path, and not as the start of a longer name.
fn replace_folder(text: &str, folder: &str, placeholder: &str) -> String {
    let mut replaced = String::new();
    let mut done = 0;
    for (start, _) in text.match_indices(folder) {
        let end = start + folder.len();
        // A flag such as `-I` may be joined to the path.
        let word = text[..start]
            .rsplit(|letter| !is_in_name(letter) && letter != '/')
            .next();
        let starts_path =
            word.is_none_or(|word| word.is_empty() || word.starts_with('-') && !word.contains('/'));
        if starts_path && !text[end..].starts_with(is_in_name) {
            replaced += &text[done..start];
            replaced += placeholder;
            done = end;
        }
    }
    replaced + &text[done..]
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
            text = replace_folder(&text, folder, placeholder);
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
            code = replace_folder(&code, &format!("\"{folder}"), &format!("\"{placeholder}"));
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

    /// The digest of one of a unit's files. One that the build generates may have the build's folders in it.
    pub fn digest(&self, file: &File) -> String {
        match std::str::from_utf8(&file.source.bytes) {
            Ok(text) if file.name.starts_with("$OUT_DIR") => {
                digest::of_text(self.shorten_strings(text).as_bytes())
            }
            _ => digest::of_text(&file.source.bytes),
        }
    }
}

/// Whether the units are all of the library. Assembly, or a source that was skipped, may write to anything.
pub fn is_whole(request: &Request) -> bool {
    request.originals.skipped.is_empty() && request.originals.foreign.is_empty()
}

/// The unit's defines, and its flags that change what a type or a statement means. A variant is named after them.
pub fn flags(unit: &Compilation, roots: &Roots) -> Vec<String> {
    let mut flags = Vec::new();
    for (flag, value) in unit.meaningful_flags() {
        if text::starts_with_any(&flag, &MACRO_FLAGS)
            || text::starts_with_any(&flag, &MEANING_FLAGS)
        {
            flags.push(roots.shorten(&(flag + &value.unwrap_or_default())));
        }
    }
    flags
}

/// Those of the flags whose effect shows in no token.
pub(super) fn meaning_flags(unit: &Compilation) -> Vec<String> {
    let mut flags: Vec<String> = unit.meaningful_flags().into_iter().map(|it| it.0).collect();
    flags.retain(|flag| text::starts_with_any(flag, &MEANING_FLAGS));
    flags
}

/// The name of the folder for an entry that is frozen by this build: one for each target and set of flags.
pub fn variant(request: &Request, roots: &Roots) -> String {
    let units = request.units().iter();
    let flags: BTreeSet<String> = units.flat_map(|unit| flags(unit, roots)).collect();
    // Packages have folders that are named after this very text, so it must not change.
    let digest = digest::of(format!("{flags:?}"));
    format!("{}-{}", request.environment.target, &digest[24..])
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

    #[test]
    fn a_folder_is_replaced_only_where_a_path_starts_with_it() {
        let roots = Roots::new(Path::new("/t/out"), Path::new("/p"));
        for same in [
            "vendor/plain.c",
            "vendor/p/a.c",
            "/plain.c",
            "-I/q/p",
            "../p",
        ] {
            assert_eq!(roots.shorten(same), same);
        }
        assert_eq!(
            roots.shorten("-DA=\"/p\" /p/p.c"),
            "-DA=\"$PACKAGE\" $PACKAGE/p.c"
        );
        assert_eq!(
            roots.shorten_strings("f(\"/plain\", \"/p/a\")"),
            "f(\"/plain\", \"$PACKAGE/a\")"
        );
    }
}
