//! Makes the symbols of an emitted folder its own. They are hidden, so that two plug-ins never bind to each other's.
//! They also end in a tag of the folder's contents, so that one program can link two folders.

use super::Files;
use std::collections::BTreeSet;

/// Every C file of the runtime starts by including this.
pub const NAMES: &str = "facc-names.h";

const RUNTIME_PREFIX: &str = "facc2_";
/// `facc_set_enabled` reaches all the folders of a program, so these are weak, and keep their names.
const SHARED: [&str; 3] = ["facc2_is_off", "facc2_libraries", "facc2_set_enabled"];
const HIDDEN: &str = "__attribute__((visibility(\"hidden\"))) ";
const NAMES_START: &str = r#"/* Gives the runtime's symbols names that only this folder has, and hides them. */
#define FACC_EMITTED

/* A shared library defines FACC_EXPORT_ROUTES if code outside it includes the folder's header. */
#ifdef FACC_EXPORT_ROUTES
#define FACC_ROUTE __attribute__((visibility("default")))
#else
#define FACC_ROUTE __attribute__((visibility("hidden")))
#endif

/* Every folder's switch has this name, so a library's own calls must not bind to another library's. */
#if defined FACC_EXPORT_ROUTES && defined __ELF__
__attribute__((visibility("protected"))) void facc2_set_enabled(int enabled);
#else
FACC_ROUTE void facc2_set_enabled(int enabled);
#endif

"#;

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Names, and what lies between them.
fn pieces(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.chunk_by(|a, b| is_in_name(a) == is_in_name(b))
}

/// FNV-1a, since the standard library's hash may change between releases.
fn tag_of(files: &Files) -> String {
    let mut hash = 0xCBF2_9CE4_8422_2325_u64;
    for byte in files.values().flatten() {
        hash = (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01B3);
    }
    format!("{hash:016x}")
}

struct Renamer {
    /// What the symbols of adapters, and of what they add to the user's files, start with. Eight hex digits follow.
    library_prefix: String,
    tag: String,
    /// The symbols that the user's code calls.
    routes: BTreeSet<Vec<u8>>,
}

impl Renamer {
    fn is_of_library(&self, name: &[u8]) -> bool {
        let digits = name
            .strip_prefix(self.library_prefix.as_bytes())
            .and_then(|rest| rest.get(..8));
        digits.is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
    }

    fn is_of_runtime(&self, name: &[u8]) -> bool {
        name.starts_with(RUNTIME_PREFIX.as_bytes())
            && !SHARED.iter().any(|shared| shared.as_bytes() == name)
    }

    /// The attribute for a line that declares or defines one of the library's functions. FACC starts each such
    /// line with the function's type.
    fn visibility_for(&self, line: &[u8]) -> Option<&'static str> {
        let head = &line[..line.iter().position(|byte| *byte == b'(')?];
        let name = pieces(head).next_back()?;
        let is_type = |byte: &u8| is_in_name(byte) || b" *".contains(byte);
        let starts_with_type = head[0].is_ascii_alphabetic() || head[0] == b'_';
        let is_external = !head.starts_with(b"static ") && !head.starts_with(b"FACC_");
        if !self.is_of_library(name)
            || name == head
            || !starts_with_type
            || !is_external
            || !head.iter().all(is_type)
        {
            return None;
        }
        Some(if self.routes.contains(name) {
            "FACC_ROUTE "
        } else {
            HIDDEN
        })
    }

    fn rewrite(&self, text: &[u8]) -> Vec<u8> {
        let mut new = Vec::new();
        for line in text.split_inclusive(|byte| *byte == b'\n') {
            new.extend(self.visibility_for(line).unwrap_or_default().bytes());
            for piece in pieces(line) {
                new.extend(piece);
                if self.is_of_library(piece) || self.is_of_runtime(piece) {
                    new.extend(format!("_{}", self.tag).bytes());
                }
            }
        }
        new
    }

    /// The runtime's own files stay as they were verified, and get their names from this header.
    fn names_header(&self, runtime: &Files) -> String {
        let mut text = String::from(NAMES_START);
        let names = runtime
            .values()
            .flat_map(|file| pieces(file))
            .filter(|piece| self.is_of_runtime(piece));
        for name in BTreeSet::from_iter(names.map(String::from_utf8_lossy)) {
            text += &format!("#define {name} {name}_{}\n", self.tag);
        }
        text
    }
}

/// `files` are all of the folder, of which `runtime` are the runtime's. The user's code calls the symbols `routes`.
pub fn make_own(files: &mut Files, runtime: &Files, library: &str, routes: &[&str]) {
    let routes = routes
        .iter()
        .map(|symbol| symbol.as_bytes().to_vec())
        .collect();
    let renamer = Renamer {
        library_prefix: format!("facc_{library}_"),
        tag: tag_of(files),
        routes,
    };
    for (name, text) in files.iter_mut() {
        if !runtime.contains_key(name) {
            *text = renamer.rewrite(text);
        }
    }
    files.insert(NAMES.into(), renamer.names_header(runtime).into());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_faccs_symbols_are_tagged_and_only_their_declarations_hidden() {
        let routes = BTreeSet::from([b"facc_fft_0123abcd_run".to_vec()]);
        let renamer = Renamer {
            library_prefix: "facc_fft_".into(),
            tag: "T".into(),
            routes,
        };
        let cases = [
            (
                "int facc_fft_0123abcd_f(void *);",
                format!("{HIDDEN}int facc_fft_0123abcd_f_T(void *);"),
            ),
            (
                "void *facc_fft_0123abcd_run(int n)",
                "FACC_ROUTE void *facc_fft_0123abcd_run_T(int n)".into(),
            ),
            (
                "    return facc_fft_0123abcd_f(x);",
                "    return facc_fft_0123abcd_f_T(x);".into(),
            ),
            (
                "int f(int n) { if (!facc2_held) g();",
                "int f(int n) { if (!facc2_held_T) g();".into(),
            ),
            (
                "void facc2_set_enabled(int);",
                "void facc2_set_enabled(int);".into(),
            ),
            (
                "int facc_fft_size(void);\r\n(",
                "int facc_fft_size(void);\r\n(".into(),
            ),
        ];
        for (line, wanted) in cases {
            assert_eq!(
                String::from_utf8(renamer.rewrite(line.as_bytes())).unwrap(),
                wanted
            );
        }
    }
}
