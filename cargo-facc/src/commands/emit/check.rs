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
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// A source or a header, as it was.
pub struct Input {
    /// From the emitted folder.
    pub path: String,
    /// One from outside the project need not be there on another machine.
    pub is_required: bool,
    /// Its SHA-1, also with the other line ending, and with or without a byte-order mark.
    pub digests: BTreeSet<String>,
    /// Its size, also with the other line ending.
    sizes: BTreeSet<usize>,
}

/// The text as it is, and with each line ending, since version control converts them.
fn with_each_line_ending(text: &[u8]) -> [Vec<u8>; 3] {
    let lines = Vec::from_iter(
        text.split(|byte| *byte == b'\n')
            .map(|line| line.strip_suffix(b"\r").unwrap_or(line)),
    );
    [
        text.to_vec(),
        lines.join(&b"\n"[..]),
        lines.join(&b"\r\n"[..]),
    ]
}

/// Of all the `files` that the sources read, those that are not the system's. `own` are the names of FACC's files in `out`.
pub fn inputs(files: &[PathBuf], out: &Path, own: &BTreeSet<&String>) -> Result<Vec<Input>> {
    let (project, mut inputs) = (env::current_dir()?, BTreeMap::new());
    for file in files {
        let is_required = paths::normal(file).starts_with(&project);
        let is_systems = ["/usr/include", "/usr/lib", "/usr/lib64"]
            .iter()
            .any(|it| paths::normal(file).starts_with(it));
        let path = paths::from_folder(out, file)?;
        if is_systems || own.contains(&path) {
            continue;
        }

        let text = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        let (mut digests, mut sizes) = (BTreeSet::new(), BTreeSet::new());
        for form in with_each_line_ending(&text) {
            let unmarked = form.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&form);
            for bytes in [unmarked, &[BYTE_ORDER_MARK, unmarked].concat()] {
                digests.insert(sha1_smol::Sha1::from(bytes).digest().to_string());
            }
            sizes.insert(form.len());
        }
        inputs.insert(
            path.clone(),
            Input {
                path,
                is_required,
                digests,
                sizes,
            },
        );
    }
    Ok(inputs.into_values().collect())
}

pub fn files(library: &str, inputs: &[Input]) -> Files {
    Files::from([
        (format!("{library}.check.c"), in_c(library, inputs).into()),
        (format!("{library}.check.sh"), in_shell(inputs).into()),
    ])
}

/// The assembler finds a file only from its working folder. From `__FILE__` the way leads there through a folder whose
/// name starts with that of the check. This gives a file in it, which keeps it in version control.
pub fn stepping_stone(name: &str) -> Option<String> {
    name.ends_with(".check.c")
        .then(|| format!("{name}.d/README"))
}

/// For a string of the assembler's, inside one of C.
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
        r#"/* Does not compile once a source or a header has another size than the adapters were made for. It adds nothing to
   the program. {library}.check.sh also notices edits that keep the size. */
typedef int facc_check;

#ifdef __ELF__
#define FACC_ADVICE " {ADVICE}"
#ifdef __clang__
/* Its assembler knows sizes too late for `.if`, but shows the line of an `.org` that goes backwards. */
#define FACC_STOP_IF(condition, name) ".org 2b - (" condition " & 1) /* " name FACC_ADVICE " */\n"
#else
#define FACC_STOP_IF(condition, name) ".if " condition "\n.error \"" name FACC_ADVICE "\"\n.endif\n"
#endif
#define FACC_CHECK(path, condition) __asm__(".pushsection .facc_check, \"e\"\n" \
    "1: .incbin \"" __FILE__ ".d/../" path "\"\n2:\n" FACC_STOP_IF(condition, path) ".popsection\n")
"#
    );
    for input in inputs {
        let path = assembler_text(&input.path);
        let conditions = Vec::from_iter(
            input
                .sizes
                .iter()
                .map(|size| format!("(2b - 1b != {size})")),
        );
        let check = format!("FACC_CHECK(\"{path}\", \"{}\");\n", conditions.join(" & "));

        // The name of a header has no escapes.
        if input.path.contains(['"', '\n', '\r']) {
            text += &format!("\n{check}");
            continue;
        }
        text += &format!("\n#if __has_include(\"{}\")\n{check}", input.path);
        if input.is_required {
            text += &format!("#else\n#error \"{path} is gone, and so {ADVICE}\"\n");
        }
        text += "#endif\n";
    }
    text + "#endif\n"
}

fn in_shell(inputs: &[Input]) -> String {
    let mut text = format!(
        r#"#!/bin/sh
# Fails once a source or a header differs from the one that the adapters were made for.
folder=$(dirname -- "$0")

# check PATH required|optional DIGESTS
check() {{
    [ -e "$folder/$1" ] || [ "$2" = required ] || return 0
    digest=$(sha1sum <"$folder/$1")
    case " $3 " in *" ${{digest%% *}} "*) return 0 ;; esac
    printf 'error: %s %s\n' "$folder/$1" '{ADVICE}' >&2
    exit 1
}}

"#
    );
    for input in inputs {
        let (path, digests) = (
            input.path.replace('\'', r"'\''"),
            Vec::from_iter(input.digests.iter().cloned()),
        );
        let need = if input.is_required {
            "required"
        } else {
            "optional"
        };
        text += &format!("check '{path}' {need} '{}'\n", digests.join(" "));
    }
    text
}
