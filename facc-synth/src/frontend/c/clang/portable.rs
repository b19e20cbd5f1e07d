//! Whether a unit means the same on the host as on the target, so that its experiments need no emulator.
//! In any doubt it does not.

use crate::ir::{Type, Unit};
use facc_core::toolchain;
use facc_core::toolchain::Compilation;
use std::collections::HashSet;

/// Their sizes, signs or effects differ between targets.
const DIFFERING: &str =
    "char enum asm __asm __asm__ __int128 _Alignof __alignof__ __builtin_offsetof __attribute__";
const EXACT: &str =
    "float double int short int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t";

/// Each line of code in a preprocessor's output, with its file and number, and whether it is the system's.
fn code_lines(preprocessed: &str) -> impl Iterator<Item = (&str, &str, u32, bool)> {
    let (mut name, mut number, mut is_system) = ("", 0, false);
    preprocessed.lines().filter_map(move |line| {
        let marker = line
            .strip_prefix("# ")
            .and_then(|rest| rest.split_once(" \""));
        if let Some((start, (file, flags))) =
            marker.and_then(|(start, rest)| Some((start.parse().ok()?, rest.rsplit_once('"')?)))
        {
            // gcc also marks the expansion of a system macro in the user's own file.
            is_system = flags.contains('3') && (is_system || file != name);
            (name, number) = (file, start);
            return None;
        }
        number += 1;
        (!line.trim_start().starts_with('#') && !line.trim().is_empty()).then_some((
            line,
            name,
            number - 1,
            is_system,
        ))
    })
}

/// The user's own code as words and signs, and the words in the system's headers.
fn tokens(preprocessed: &str) -> (Vec<&str>, HashSet<&str>) {
    let (mut own, mut system) = (Vec::new(), HashSet::new());
    for (mut rest, _, _, is_system) in code_lines(preprocessed) {
        while let Some(first) = rest.trim_start().chars().next() {
            rest = rest.trim_start();
            let word = rest
                .find(|c: char| !(c.is_ascii_alphanumeric() || c == '_'))
                .unwrap_or(rest.len());
            let (token, after) = rest.split_at(word.max(first.len_utf8()));
            rest = after;
            if is_system {
                system.extend([token])
            } else {
                own.push(token)
            }
        }
    }
    (own, system)
}

fn is_portable(own: &[&str], system: &HashSet<&str>) -> bool {
    let is_among = |list: &str, token: &str| list.split(' ').any(|word| word == token);
    own.iter()
        .enumerate()
        .all(|(at, token)| match (*token, &own[at + 1..]) {
            ("long", after) => after.first() == Some(&"long") || own[..at].ends_with(&["long"]),
            ("sizeof", after) => matches!(after, ["(", of, ")", ..] if is_among(EXACT, of)),
            _ if token.starts_with(|c: char| c.is_ascii_digit()) => {
                token.matches(['l', 'L']).count() != 1
            }
            _ if token.ends_with("_t") => is_among(EXACT, token) || !system.contains(token),
            _ => !is_among(DIFFERING, token),
        })
}

/// `on_host` is `compilation` by the host's compiler, and `unit` what the scan found in it.
pub(crate) fn means_the_same(
    unit: &Unit,
    compilation: &Compilation,
    on_host: &Compilation,
) -> bool {
    let is_flat = |kind: &Type| kind.pointee().is_none_or(|pointee| pointee.inner.is_none());
    let holds_pointer = |kind: &Type| match kind {
        Type::Array(pointee, _) => pointee.element.is_none(),
        _ => !kind.is_number(),
    };
    let slots = unit
        .functions
        .iter()
        .flat_map(|function| function.parameters.iter().chain([&function.result]));
    let mut members = unit.records.iter().flat_map(|record| &record.members);
    if unit.is_cpp
        || !slots.map(|slot| &slot.kind).all(is_flat)
        || members.any(|(_, slot)| holds_pointer(&slot.kind))
    {
        return false;
    }
    let [Ok(theirs), Ok(ours)] =
        [compilation, on_host].map(|it| toolchain::ask(it.command(&it.source()).arg("-E")))
    else {
        return false;
    };
    let (own, system) = tokens(&theirs);
    own == tokens(&ours).0 && is_portable(&own, &system)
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
            let (own, system) = tokens(&text);
            is_portable(&own, &system)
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
