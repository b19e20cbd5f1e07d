//! One spelling for code that means the same: numbers go by their values, and mere advice to the compiler is left out.

use super::lex;
use std::borrow::Cow;

/// Attributes that change warnings, optimisation or export, and never what a valid program computes.
const ADVICE: &str = "always_inline noinline noclone flatten artificial hot cold likely unlikely unused maybe_unused \
    deprecated fallthrough format format_arg warn_unused_result nodiscard visibility no_sanitize no_sanitize_address \
    dllexport dllimport";

/// The pragmas that are as harmless, by their first word after `GCC` or `clang`.
const ADVISING_PRAGMAS: &str = "diagnostic warning message once system_header poison push_macro pop_macro mark region \
    endregion visibility unroll nounroll ivdep loop comment";

fn is_among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == word)
}

/// Whether a line that starts with `#` says nothing about the program's meaning.
pub fn is_advice(directive: &str) -> bool {
    match lex::tokens(directive)[..] {
        ["#", "ident", ..] => true,
        ["#", "pragma", "GCC" | "clang", word, ..] | ["#", "pragma", word, ..] => {
            is_among(ADVISING_PRAGMAS, word)
        }
        _ => false,
    }
}

/// The tokens in their normal form.
pub fn normalise<'t>(tokens: &[&'t str]) -> Vec<Cow<'t, str>> {
    let mut normal = Vec::new();
    let mut follows_static = false;
    let mut at = 0;
    while at < tokens.len() {
        match tokens[at..] {
            ["__attribute__" | "__attribute", "(", "(", ..] => {
                let end = lex::closing(tokens, at + 1);
                if !are_advice(&tokens[at + 1..=end]) {
                    normal.extend(tokens[at..=end].iter().map(|token| Cow::from(*token)));
                }
                at = end;
            }
            ["__declspec", "(", word, ")", ..] if is_among(ADVICE, word) => at += 3,
            ["[", "[", ..] if are_advice(&tokens[at..=lex::closing(tokens, at)]) => {
                at = lex::closing(tokens, at)
            }
            // This is how gcc spells the limits of `double`.
            ["(", "(", "double", ")", literal, ")", ..]
                if literal.ends_with('L') && literal.contains('.') =>
            {
                normal.push(number(&literal[..literal.len() - 1]));
                at += 5;
            }
            [
                "__extension__" | "register" | "restrict" | "__restrict" | "__restrict__"
                | "__cdecl",
                ..,
            ] => {}
            // Only on a function with external linkage does `inline` decide which definition is linked.
            ["inline" | "__inline" | "__inline__" | "__forceinline", ..] if follows_static => {}
            ["__inline" | "__inline__" | "__forceinline", ..] => normal.push("inline".into()),
            _ => {
                follows_static = tokens[at] == "static";
                normal.push(number(tokens[at]));
            }
        }
        at += 1;
    }
    normal
}

/// Whether all the attributes in `list`, which includes its two pairs of brackets, are mere advice.
fn are_advice(list: &[&str]) -> bool {
    let mut at = 2;
    while at + 2 < list.len() {
        match list[at..] {
            ["(", ..] => at = lex::closing(list, at),
            [",", ..] => {}
            [_namespace, "::", ..] => at += 1,
            _ if is_among(ADVICE, list[at].trim_matches('_')) => {}
            _ => return false,
        }
        at += 1;
    }
    list.len() >= 4
}

/// Spells a number by its value. Any other token stays as it is, and so does a number whose type depends on its spelling.
fn number(token: &str) -> Cow<'_, str> {
    if !matches!(
        token.as_bytes(),
        [b'0'..=b'9', _, ..] | [b'.', b'0'..=b'9', ..]
    ) {
        return token.into();
    }

    let lower = token.to_ascii_lowercase();
    let respelled = match lower.strip_prefix("0x") {
        Some(digits) => hexadecimal(digits),
        None if lower.contains(['.', 'e']) => floating(&lower),
        None => Some(lower),
    };
    respelled.map_or(token.into(), Cow::from)
}

fn hexadecimal(text: &str) -> Option<String> {
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    let value = u64::from_str_radix(digits, 16).ok()?;

    // In hexadecimal, a number that needs the top bit of a word is unsigned.
    let needs_top_bit = value >> 31 == 1 || value >> 63 == 1;
    if needs_top_bit && !suffix.contains('u') {
        return None;
    }
    Some(format!("{value}{suffix}"))
}

fn floating(text: &str) -> Option<String> {
    match text.strip_suffix('f') {
        Some(digits) => Some(format!("{:e}f", digits.parse::<f32>().ok()?)),
        None => Some(format!("{:e}", text.parse::<f64>().ok()?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_means_the_same_is_spelled_the_same() {
        let cases = [
            ("0x7fffffff", "2147483647", true),
            ("0x80000000", "2147483648", false),
            (
                "1.19209289550781250000000000000000000e-7F",
                "1.19209290e-7F",
                true,
            ),
            (
                "((double)2.22044604925031308084726333618164062e-16L)",
                "2.2204460492503131e-16",
                true,
            ),
            ("1.0f", "1.0", false),
            ("1.0", "1", false),
            ("010", "10", false),
            (
                "static __inline__ __attribute__((__always_inline__, unused)) int f",
                "static int f",
                true,
            ),
            ("inline int f", "int f", false),
            (
                "[[gnu::cold]] void f(float *__restrict x)",
                "void f(float *x)",
                true,
            ),
            ("__attribute__((unused, weak)) int x", "int x", false),
            (
                "__attribute__((aligned(16))) int x",
                "__attribute__((aligned(32))) int x",
                false,
            ),
        ];
        for (first, second, is_same) in cases {
            assert_eq!(
                normalise(&lex::tokens(first)) == normalise(&lex::tokens(second)),
                is_same,
                "{first}"
            );
        }
    }
}
