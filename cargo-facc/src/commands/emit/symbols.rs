//! Makes the symbols of an emitted folder its own.
//!
//! They end in a tag, which is a hash of the folder's contents, so that one program can link two folders.

use super::Files;
use std::collections::BTreeSet;

/// The header that renames the runtime's symbols. Every C file of FACC's includes it first.
pub const NAMES_HEADER: &str = "facc-names.h";

const RUNTIME_PREFIX: &[u8] = b"facc2_";
/// `facc_set_enabled` reaches all the folders of a program, so these are weak, and keep their names.
const SHARED: [&[u8]; 3] = [b"facc2_is_off", b"facc2_libraries", b"facc2_set_enabled"];

struct Renamer<'r> {
    /// What the symbols of adapters start with, and those that they add to the user's files.
    library_prefix: &'r str,
    tag: String,
}

/// `files` are all of the folder, of which `runtime` are the runtime's.
pub fn make_unique(files: &mut Files, runtime: &Files, library_prefix: &str) {
    let tag = tag_of(files);
    let renamer = Renamer {
        library_prefix,
        tag,
    };

    // The runtime's own files stay as they were verified, and get their names from the header.
    for (name, text) in files.iter_mut() {
        if !runtime.contains_key(name) {
            *text = renamer.rewrite(text);
        }
    }
    files.insert(NAMES_HEADER.into(), renamer.names_header(runtime).into());
}

pub fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Splits text into identifiers, and the runs of other bytes between them.
fn pieces(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.chunk_by(|a, b| is_identifier_byte(*a) == is_identifier_byte(*b))
}

/// FNV-1a, since the standard library's hash may change between releases.
fn tag_of(files: &Files) -> String {
    let mut hash = 0xCBF2_9CE4_8422_2325_u64;
    for byte in files.values().flatten() {
        hash = (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01B3);
    }
    format!("{hash:016x}")
}

fn is_runtime_symbol(name: &[u8]) -> bool {
    name.starts_with(RUNTIME_PREFIX) && !SHARED.contains(&name)
}

impl Renamer<'_> {
    fn is_library_symbol(&self, name: &[u8]) -> bool {
        name.starts_with(self.library_prefix.as_bytes())
    }

    fn rewrite(&self, text: &[u8]) -> Vec<u8> {
        let mut rewritten = Vec::new();
        for piece in pieces(text) {
            rewritten.extend(piece);
            if self.is_library_symbol(piece) || is_runtime_symbol(piece) {
                rewritten.push(b'_');
                rewritten.extend(self.tag.bytes());
            }
        }
        rewritten
    }

    fn names_header(&self, runtime: &Files) -> String {
        let mut names = BTreeSet::new();
        for file in runtime.values() {
            for piece in pieces(file) {
                if is_runtime_symbol(piece) {
                    names.insert(String::from_utf8_lossy(piece));
                }
            }
        }

        let mut text = format!("{}\n", include_str!("templates/names.h"));
        for name in names {
            text += &format!("#define {name} {name}_{}\n", self.tag);
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_faccs_symbols_are_tagged() {
        let renamer = Renamer {
            library_prefix: "facc_fft_0123abcd",
            tag: "T".into(),
        };
        let cases = [
            (
                "    return facc_fft_0123abcd_f(x);",
                "    return facc_fft_0123abcd_f_T(x);",
            ),
            (
                "int f(int n) { if (!facc2_held) g();",
                "int f(int n) { if (!facc2_held_T) g();",
            ),
            (
                "void facc2_set_enabled(int);",
                "void facc2_set_enabled(int);",
            ),
            (
                "int facc_fft_size(void);\r\n(",
                "int facc_fft_size(void);\r\n(",
            ),
        ];

        for (line, wanted) in cases {
            let rewritten = renamer.rewrite(line.as_bytes());
            assert_eq!(String::from_utf8(rewritten).unwrap(), wanted);
        }
    }
}
