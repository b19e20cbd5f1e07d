//! Whether a unit means the same on the host as on the target, so that its experiments need no emulator.
//!
//! It does if both compilers preprocess the user's code to the same tokens, none of those has a size
//! that depends on the target, and no struct or array holds a pointer. In any doubt it does not.

use crate::ir::{Type, Unit};
use facc_core::toolchain::{self, Compilation};
use std::collections::HashSet;

/// The sizes, signs or effects of these differ between targets.
const DIFFERING: &str =
    "char enum asm __asm __asm__ __int128 _Alignof __alignof__ __builtin_offsetof __attribute__";
/// These types have one width on every target that FACC supports.
const FIXED_WIDTH: &str =
    "float double int short int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t";

/// A preprocessed unit as words and single signs.
#[derive(Default)]
struct Tokens<'t> {
    /// The user's own code, in order.
    own: Vec<&'t str>,
    /// What occurs in the system's headers.
    system: HashSet<&'t str>,
}

/// The file and the flags of a line marker such as `# 12 "a.h" 1 3`.
fn line_marker(line: &str) -> Option<(&str, &str)> {
    let (number, rest) = line.strip_prefix("# ")?.split_once(" \"")?;
    number.parse::<u32>().ok()?;
    rest.rsplit_once('"')
}

fn split_tokens(line: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = line.trim_start();
    while let Some(first) = rest.chars().next() {
        let past_word = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let word_length = rest.len() - past_word.len();
        let (token, after) = rest.split_at(word_length.max(first.len_utf8()));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

impl Tokens<'_> {
    fn of(preprocessed: &str) -> Tokens<'_> {
        let mut tokens = Tokens::default();
        let mut current_file = "";
        let mut is_system = false;
        for line in preprocessed.lines() {
            if let Some((file, flags)) = line_marker(line) {
                // Flag 3 marks a system header, but gcc also sets it on the expansion of a system
                // macro in the user's own file.
                is_system = flags.contains('3') && (is_system || file != current_file);
                current_file = file;
            } else if line.trim_start().starts_with('#') {
                continue;
            } else if is_system {
                tokens.system.extend(split_tokens(line));
            } else {
                tokens.own.extend(split_tokens(line));
            }
        }
        tokens
    }

    fn are_portable(&self) -> bool {
        (0..self.own.len()).all(|at| self.is_portable(at))
    }

    fn is_portable(&self, at: usize) -> bool {
        let token = self.own[at];
        let before = &self.own[..at];
        let after = &self.own[at + 1..];
        match token {
            // Only `long long` has one width.
            "long" => after.starts_with(&["long"]) || before.ends_with(&["long"]),
            "sizeof" => matches!(after, ["(", of, ")", ..] if is_among(FIXED_WIDTH, of)),
            // A number with a single L is a `long` or a `long double`.
            _ if token.starts_with(|c: char| c.is_ascii_digit()) => {
                token.matches(['l', 'L']).count() != 1
            }
            // The user's own typedefs are judged where they are defined.
            _ if token.ends_with("_t") => {
                is_among(FIXED_WIDTH, token) || !self.system.contains(token)
            }
            _ => !is_among(DIFFERING, token),
        }
    }
}

fn is_among(list: &str, token: &str) -> bool {
    list.split(' ').any(|word| word == token)
}

/// Whether a struct or an array may hold a pointer, so that its layout depends on a pointer's width.
fn has_pointers_in_memory(unit: &Unit) -> bool {
    for function in &unit.functions {
        for slot in function.parameters.iter().chain([&function.result]) {
            if slot.kind.pointee().is_some_and(|it| it.inner.is_some()) {
                return true;
            }
        }
    }

    let mut members = unit.records.iter().flat_map(|record| &record.members);
    members.any(|(_, slot)| match &slot.kind {
        Type::Array(pointee, _) => pointee.element.is_none(),
        kind => !kind.is_number(),
    })
}

fn preprocess(compilation: &Compilation) -> Result<String, String> {
    toolchain::ask(compilation.command(&compilation.source()).arg("-E"))
}

/// `on_target` and `on_host` compile the same file, and `unit` is what libclang found in it.
pub(crate) fn means_the_same(unit: &Unit, on_target: &Compilation, on_host: &Compilation) -> bool {
    if unit.is_cpp || has_pointers_in_memory(unit) {
        return false;
    }
    let (Ok(for_target), Ok(for_host)) = (preprocess(on_target), preprocess(on_host)) else {
        return false;
    };

    let tokens = Tokens::of(&for_target);
    tokens.own == Tokens::of(&for_host).own && tokens.are_portable()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_types_of_one_width_everywhere_are_portable() {
        let check = |code: &str| {
            let text = format!(
                "# 1 \"stddef.h\" 1 3\ntypedef unsigned size_t, int32_t;\n# 2 \"a.c\" 2\n{code}"
            );
            Tokens::of(&text).are_portable()
        };
        for code in [
            "long long a = 1LL;",
            "int32_t a; own_t b;",
            "n * sizeof (float)",
            "1.5e-3f",
        ] {
            assert!(check(code), "{code}");
        }
        for code in [
            "long a;",
            "long double a;",
            "size_t n;",
            "1UL << 31",
            "sizeof p",
            "sizeof(float *)",
            "char c;",
        ] {
            assert!(!check(code), "{code}");
        }
    }
}
