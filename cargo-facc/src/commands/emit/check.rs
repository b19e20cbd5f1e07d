//! Stops the user's build once a file that the adapters were verified with has changed.
//!
//! CMake and the shell script compare digests. A compiler alone cannot read a file without putting it into the program,
//! so the check in C compares sizes, which the assembler can measure.

use super::{Files, paths};
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

pub const ADVICE: &str = "has changed since the adapters were made: run `cargo facc emit` again";
pub const PLACEHOLDER_TEXT: &str =
    "The C file of this folder's name finds the sources by a path through it.\n";
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const SYSTEM_FOLDERS: [&str; 3] = ["/usr/include", "/usr/lib", "/usr/lib64"];

/// A source or a header, as it was when the adapters were made.
pub struct Input {
    /// Relative to the emitted folder.
    pub path: String,
    /// A file from outside the project need not exist on another machine.
    pub is_required: bool,
    pub fingerprint: Fingerprint,
}

/// Version control converts line endings, and editors add or drop a byte-order mark. Neither counts as a change.
#[derive(Default)]
pub struct Fingerprint {
    /// The SHA-1 with each line ending, with and without the mark.
    digests: BTreeSet<String>,
    /// The size with each line ending.
    sizes: BTreeSet<usize>,
}

impl Fingerprint {
    fn of(text: &[u8]) -> Fingerprint {
        let mut lines = Vec::new();
        for line in text.split(|byte| *byte == b'\n') {
            lines.push(line.strip_suffix(b"\r").unwrap_or(line));
        }

        let mut fingerprint = Fingerprint::default();
        for form in [text, &lines.join(&b"\n"[..]), &lines.join(&b"\r\n"[..])] {
            fingerprint.sizes.insert(form.len());

            let unmarked = form.strip_prefix(BYTE_ORDER_MARK).unwrap_or(form);
            for bytes in [unmarked, &[BYTE_ORDER_MARK, unmarked].concat()] {
                let digest = sha1_smol::Sha1::from(bytes).digest();
                fingerprint.digests.insert(digest.to_string());
            }
        }
        fingerprint
    }

    /// The digests, separated by spaces.
    pub fn digest_list(&self) -> String {
        let digests: Vec<&str> = self.digests.iter().map(String::as_str).collect();
        digests.join(" ")
    }
}

/// Picks the files to check among all that the sources read. `own` are the names of FACC's files in `out`.
pub fn inputs(files: &[PathBuf], out: &Path, own: &BTreeSet<&String>) -> Result<Vec<Input>> {
    let project = env::current_dir()?;

    let mut inputs = BTreeMap::new();
    for file in files {
        let absolute = paths::normalise(file);
        let path = paths::relative(out, file)?;
        let is_system_file = SYSTEM_FOLDERS
            .iter()
            .any(|folder| absolute.starts_with(folder));
        if is_system_file || own.contains(&path) {
            continue;
        }

        let text = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        let input = Input {
            path: path.clone(),
            is_required: absolute.starts_with(&project),
            fingerprint: Fingerprint::of(&text),
        };
        inputs.insert(path, input);
    }
    Ok(inputs.into_values().collect())
}

pub fn files(library: &str, inputs: &[Input]) -> Files {
    Files::from([
        (format!("{library}.check.c"), in_c(library, inputs).into()),
        (format!("{library}.check.sh"), in_shell(inputs).into()),
    ])
}

/// The assembler finds a file only from its working folder, so the check in C names each as `__FILE__ ".d/../PATH"`. That
/// `.d` folder must exist. If `name` is such a check, this returns a file that keeps the folder in version control.
pub fn placeholder(name: &str) -> Option<String> {
    if name.ends_with(".check.c") {
        Some(format!("{name}.d/README"))
    } else {
        None
    }
}

/// Escapes text for a string of the assembler's, inside one of C.
fn assembler_text(text: &str) -> String {
    let mut escaped = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b" ./_-".contains(&byte) {
            escaped.push(byte.into());
        } else {
            escaped += &format!("\\\\{byte:03o}");
        }
    }
    escaped
}

fn in_c(library: &str, inputs: &[Input]) -> String {
    let mut text = format!(
        include_str!("templates/check.c.in"),
        library = library,
        ADVICE = ADVICE
    );
    for input in inputs {
        text += "\n";
        text += &size_check(input);
    }
    text + "#endif\n"
}

fn size_check(input: &Input) -> String {
    let path = assembler_text(&input.path);
    let mut conditions = Vec::new();
    for size in &input.fingerprint.sizes {
        conditions.push(format!("(2b - 1b != {size})"));
    }
    let check = format!("FACC_CHECK(\"{path}\", \"{}\");\n", conditions.join(" & "));

    // The name in `__has_include` has no escapes.
    if input.path.contains(['"', '\n', '\r']) {
        return check;
    }

    let mut text = format!("#if __has_include(\"{}\")\n{check}", input.path);
    if input.is_required {
        text += &format!("#else\n#error \"{path} is gone, and so {ADVICE}\"\n");
    }
    text + "#endif\n"
}

fn in_shell(inputs: &[Input]) -> String {
    let mut text = format!(include_str!("templates/check.sh.in"), ADVICE = ADVICE);
    text += "\n";
    for input in inputs {
        let path = input.path.replace('\'', r"'\''");
        let need = if input.is_required {
            "required"
        } else {
            "optional"
        };
        text += &format!(
            "check '{path}' {need} '{}'\n",
            input.fingerprint.digest_list()
        );
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_endings_and_a_byte_order_mark_are_no_change() {
        let unix = Fingerprint::of(b"a\nb\n");
        assert_eq!(unix.sizes, [4, 6].into());
        assert_eq!(
            unix.digests,
            Fingerprint::of(b"\xEF\xBB\xBFa\r\nb\r\n").digests
        );
        assert!(
            unix.digests
                .is_disjoint(&Fingerprint::of(b"a\nc\n").digests)
        );
    }

    #[test]
    fn a_path_cannot_end_the_assemblers_string() {
        assert_eq!(assembler_text("../my \"fft\".c"), r"../my \\042fft\\042.c");
    }
}
