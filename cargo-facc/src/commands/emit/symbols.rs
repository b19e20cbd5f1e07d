//! Makes the symbols of an emitted folder its own.
//!
//! They are hidden, so that two plug-ins never bind to each other's. They also end in a tag, which is a hash of the
//! folder's contents, so that one program can link two folders.

use super::Files;
use std::collections::BTreeSet;

/// The header that renames the runtime's symbols. Every C file of FACC's includes it first.
pub const NAMES_HEADER: &str = "facc-names.h";

const RUNTIME_PREFIX: &[u8] = b"facc2_";
/// `facc_set_enabled` reaches all the folders of a program, so these are weak, and keep their names.
const SHARED: [&[u8]; 3] = [b"facc2_is_off", b"facc2_libraries", b"facc2_set_enabled"];
const HIDDEN: &str = "__attribute__((visibility(\"hidden\"))) ";

struct Renamer<'r> {
    /// What the symbols of adapters start with, and those that they add to the user's files.
    library_prefix: &'r str,
    tag: String,
    /// The symbols that the user's code calls.
    routes: BTreeSet<&'r [u8]>,
}

/// `files` are all of the folder, of which `runtime` are the runtime's. The user's code calls the symbols `routes`.
pub fn make_unique(
    files: &mut Files,
    runtime: &Files,
    library_prefix: &str,
    routes: BTreeSet<&[u8]>,
) {
    let tag = tag_of(files);
    let renamer = Renamer {
        library_prefix,
        tag,
        routes,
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
fn pieces(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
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

/// If a line declares or defines a function that is not static, this returns its name.
///
/// FACC starts each such line that it generates with the function's type, and indents every call.
fn declared_function(line: &[u8]) -> Option<&[u8]> {
    let head = &line[..line.iter().position(|byte| *byte == b'(')?];
    let name = pieces(head).next_back()?;

    let starts_with_type = name != head && (head[0].is_ascii_alphabetic() || head[0] == b'_');
    let is_type_and_name = head
        .iter()
        .all(|byte| is_identifier_byte(*byte) || b" *".contains(byte));
    let has_linkage_already = head.starts_with(b"static ") || head.starts_with(b"FACC_");
    if !starts_with_type || !is_type_and_name || has_linkage_already {
        return None;
    }
    Some(name)
}

impl Renamer<'_> {
    fn is_library_symbol(&self, name: &[u8]) -> bool {
        name.starts_with(self.library_prefix.as_bytes())
    }

    /// The attribute to put before a line. It is empty unless the line declares one of the library's functions.
    fn visibility_for(&self, line: &[u8]) -> &'static str {
        match declared_function(line) {
            Some(name) if !self.is_library_symbol(name) => "",
            Some(name) if self.routes.contains(name) => "FACC_ROUTE ",
            Some(_) => HIDDEN,
            None => "",
        }
    }

    fn rewrite(&self, text: &[u8]) -> Vec<u8> {
        let mut rewritten = Vec::new();
        for line in text.split_inclusive(|byte| *byte == b'\n') {
            rewritten.extend(self.visibility_for(line).bytes());
            for piece in pieces(line) {
                rewritten.extend(piece);
                if self.is_library_symbol(piece) || is_runtime_symbol(piece) {
                    rewritten.push(b'_');
                    rewritten.extend(self.tag.bytes());
                }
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
    fn only_faccs_symbols_are_tagged_and_only_their_declarations_hidden() {
        let renamer = Renamer {
            library_prefix: "facc_fft_0123abcd",
            tag: "T".into(),
            routes: BTreeSet::from([&b"facc_fft_0123abcd_run"[..]]),
        };
        let hidden = format!("{HIDDEN}int facc_fft_0123abcd_f_T(void *);");
        let cases = [
            ("int facc_fft_0123abcd_f(void *);", &*hidden),
            (
                "void *facc_fft_0123abcd_run(int n)",
                "FACC_ROUTE void *facc_fft_0123abcd_run_T(int n)",
            ),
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
