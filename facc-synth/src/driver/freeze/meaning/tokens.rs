//! What the source shows of its dependence on the target. A compiler folds much of that away before there is any IR.

use facc_core::preprocess::lex;
use std::collections::{BTreeMap, BTreeSet};

/// These are as wide as a pointer on every target that Rust has.
const LIKE_POINTERS: &str = "size_t ssize_t ptrdiff_t intptr_t uintptr_t size_type difference_type";
/// The standard types whose names do not tell their width.
const VARYING: [&str; 7] = [
    "int_fast",
    "uint_fast",
    "wchar_t",
    "wint_t",
    "time_t",
    "off_t",
    "clock_t",
];
/// These have one size everywhere.
const FIXED: &str = "float double int short char signed unsigned const int8_t int16_t int32_t int64_t uint8_t uint16_t \
    uint32_t uint64_t";
const INTEGERS: &str = "int long short signed unsigned int64_t uint64_t";
const ASKING_FOR_TYPES: &str =
    "_Generic typeid is_same is_same_v same_as numeric_limits __builtin_types_compatible_p";
const MEASURING: &str = "sizeof alignof _Alignof __alignof __alignof__ offsetof __builtin_offsetof";

fn is_among(list: &str, token: &str) -> bool {
    list.split_ascii_whitespace().any(|word| word == token)
}

fn before<'t>(tokens: &[&'t str], at: usize, distance: usize) -> &'t str {
    at.checked_sub(distance).map_or("", |index| tokens[index])
}

fn after<'t>(tokens: &[&'t str], at: usize) -> &'t str {
    tokens.get(at + 1).copied().unwrap_or_default()
}

/// The type of varying width that the token names or has, if it is one.
fn width_of<'t>(tokens: &[&'t str], at: usize) -> Option<&'t str> {
    let token = tokens[at];
    let neighbours = [before(tokens, at, 1), after(tokens, at)];
    match token {
        "long" if neighbours.contains(&"double") => Some("long double"),
        "long" if !neighbours.contains(&"long") => Some("long"),
        "LONG_MAX" | "LONG_MIN" | "ULONG_MAX" | "ulong" | "u_long" | "lrint" | "lrintf"
        | "lround" | "lroundf" => Some("long"),
        "SIZE_MAX" | "SSIZE_MAX" | "PTRDIFF_MAX" | "INTPTR_MAX" | "UINTPTR_MAX" => Some("void *"),
        _ if is_among(LIKE_POINTERS, token) => Some("void *"),
        _ if token.ends_with("_t") && VARYING.iter().any(|start| token.starts_with(start)) => {
            Some(token)
        }
        _ if is_number(token) && token.matches(['l', 'L']).count() == 1 => {
            match token.contains('.') {
                true => Some("long double"),
                false => Some("long"),
            }
        }
        _ => None,
    }
}

fn is_number(token: &str) -> bool {
    matches!(
        token.as_bytes(),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]
    )
}

fn integer_value(token: &str) -> Option<u64> {
    let digits = token
        .trim_end_matches(['u', 'U', 'l', 'L'])
        .replace('\'', "");
    match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => digits.parse().ok(),
    }
}

/// The types of varying width that the code uses. `void *` stands for all that are as wide as a pointer.
pub(super) fn widths(
    tokens: &[&str],
    has_pointers: bool,
    is_declared: impl Fn(&str) -> bool,
) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for at in (0..tokens.len()).filter(|at| !is_declared(tokens[*at])) {
        found.extend(width_of(tokens, at).map(String::from));
    }
    if has_pointers {
        found.insert("void *".into());
    }
    found
}

/// The tokens of the operand of the `sizeof` at `at`, and the index of its last.
fn operand<'o, 't>(tokens: &'o [&'t str], at: usize) -> (&'o [&'t str], usize) {
    let mut end = at + 1;
    while tokens.get(end) == Some(&"*") {
        end += 1;
    }
    end = end.min(tokens.len() - 1);
    if tokens[end] == "(" {
        end = lex::closing(tokens, end);
    }
    (&tokens[(at + 1).min(end)..=end], end)
}

/// The token before each parenthesis or bracket that is open at `at`, the innermost first.
fn enclosing<'t>(tokens: &[&'t str], at: usize) -> Vec<&'t str> {
    let mut found = Vec::new();
    let mut depth = 0;
    for index in (0..at).rev() {
        match tokens[index] {
            ")" | "]" => depth += 1,
            "(" | "[" if depth > 0 => depth -= 1,
            "(" | "[" => found.push(before(tokens, index, 1)),
            "{" | "}" => break,
            _ => {}
        }
    }
    found
}

fn is_call(word: &str) -> bool {
    lex::is_word(word) && !is_among("if while for switch return constexpr", word)
}

/// Whether a size that may vary is tested, so that the compiler may have dropped a branch.
pub(super) fn tests_size(tokens: &[&str]) -> bool {
    (0..tokens.len())
        .filter(|at| is_among(MEASURING, tokens[*at]))
        .any(|at| {
            let (operand, end) = operand(tokens, at);
            let is_fixed = operand
                .iter()
                .all(|token| is_among(FIXED, token) || matches!(*token, "(" | ")"));
            let enclosing = enclosing(tokens, at);
            let is_argument = enclosing.iter().any(|word| is_call(word));
            let is_compared = [before(tokens, at, 1), after(tokens, end)]
                .iter()
                .any(|sign| matches!(*sign, "==" | "!=" | "<" | ">" | "<=" | ">=" | "?"));
            let is_in_condition = enclosing
                .iter()
                .any(|word| is_among("if while switch constexpr", word));
            let is_assertion = enclosing.iter().any(|word| word.ends_with("assert"));
            !is_fixed && !is_assertion && (is_compared || is_in_condition && !is_argument)
        })
}

/// Whether the code has a constant whose value shows how wide an integer is, or reads memory as such integers.
pub(super) fn shows_widths(tokens: &[&str]) -> bool {
    let has_widths = (0..tokens.len()).any(|at| width_of(tokens, at).is_some());
    (0..tokens.len()).any(|at| {
        let token = tokens[at];
        if is_among(MEASURING, token) {
            let (operand, _) = operand(tokens, at);
            let names_width = operand.ends_with(&["*", ")"]) || (0..operand.len()).any(|at| width_of(operand, at).is_some());
            return names_width && !enclosing(tokens, at).iter().any(|word| is_call(word));
        }

        let is_width = width_of(tokens, at).is_some_and(|it| it != "long double");
        if let Some(value) = integer_value(token) {
            let is_shift = matches!([before(tokens, at, 2), before(tokens, at, 1)], ["<", "<" | "<="] | [">", ">" | ">="]);
            let is_flipped = matches!(before(tokens, at, 1), "~" | "-");
            return has_widths && (value > u32::MAX.into() || is_shift && value >= 31) || is_width && is_flipped;
        }

        let rest = &tokens[at + 1..];
        let is_all_ones = matches!(rest, [")" | "(", "-" | "~", number, ..] | [")", "(", "-" | "~", number, ..] if is_number(number))
            || matches!(rest, [_, "=", "-" | "~", number, ..] if is_number(number) && token != "long")
            || [before(tokens, at, 2), before(tokens, at, 1)] == ["~", "("];
        let is_cast_of_memory = rest.starts_with(&["*", ")"]) && !rest.get(2).is_some_and(|it| it.contains("alloc"));
        is_width && (token.ends_with("_MAX") || token.ends_with("_MIN") || is_all_ones || is_cast_of_memory)
    })
}

/// Whether the code may choose an overload, a specialisation or a branch by which integer a `size_t` or an `int64_t` is.
pub(super) fn chooses_by_type(tokens: &[&str]) -> bool {
    let is_integer = |token: &&str| is_among(INTEGERS, token) || is_among(LIKE_POINTERS, token);
    let mut overloads: BTreeMap<Vec<&str>, BTreeSet<Vec<&str>>> = BTreeMap::new();
    for (at, token) in tokens.iter().enumerate() {
        let rest = &tokens[at + 1..];
        let statement = rest
            .split(|it| matches!(*it, ";" | "{"))
            .next()
            .unwrap_or_default();
        if is_among(ASKING_FOR_TYPES, token)
            || *token == "template" && rest.starts_with(&["<", ">"])
        {
            let first = statement
                .split(|it| *it == "(" && *token == "template")
                .next()
                .unwrap_or_default();
            if first.iter().any(|it| is_integer(it) && *it != "int") {
                return true;
            }
        }

        // Definitions of one name whose parameters differ only in the kind of integer.
        if is_call(token) && rest.first() == Some(&"(") {
            let parameters = &rest[..=lex::closing(rest, 0)];
            if matches!(
                rest.get(parameters.len()),
                Some(&("{" | "const" | "noexcept"))
            ) {
                let mut outline = vec![*token];
                outline.extend(
                    parameters
                        .iter()
                        .filter(|it| !lex::is_word(it) || matches!(**it, "float" | "double")),
                );
                let integers: Vec<&str> = parameters.iter().copied().filter(is_integer).collect();
                if !integers.is_empty() {
                    overloads.entry(outline).or_default().insert(integers);
                }
            }
        }
    }
    overloads.values().any(|kinds| {
        kinds.len() > 1
            && kinds
                .iter()
                .flatten()
                .any(|it| *it == "long" || *it == "unsigned")
    })
}

fn is_plain_char(tokens: &[&str], at: usize) -> bool {
    tokens[at] == "char" && !matches!(before(tokens, at, 1), "signed" | "unsigned")
}

pub(super) fn has_plain_char(tokens: &[&str]) -> bool {
    (0..tokens.len()).any(|at| is_plain_char(tokens, at))
}

/// Whether it has a constant whose value depends on the sign of `char`.
pub(super) fn folds_char(tokens: &[&str]) -> bool {
    (0..tokens.len()).any(|at| {
        let token = tokens[at];
        let is_high_letter = token.starts_with('\'') && (!token.is_ascii() || ["'\\x", "'\\2", "'\\3"].iter().any(|it| token.starts_with(it)));
        let is_cast = matches!(&tokens[at + 1..], [")" | "(" | ">", next, ..] if is_number(next) || matches!(*next, "-" | "~" | "(" | "::"));
        let is_constant = before(tokens, at, 1).starts_with("const") && tokens.get(at + 2) == Some(&"=");
        is_high_letter || matches!(token, "CHAR_MIN" | "CHAR_MAX") || is_plain_char(tokens, at) && (is_cast || is_constant)
    })
}

/// Looks for a width after a member's name, which a `?` or a `case` does not explain.
pub(super) fn has_bit_field(tokens: &[&str]) -> bool {
    tokens
        .split(|token| matches!(*token, ";" | "{" | "}"))
        .any(|statement| {
            let has_width =
                matches!(statement, [_, _, .., ":", width] if integer_value(width).is_some());
            has_width && !statement.contains(&"?") && !statement.contains(&"case")
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(test: fn(&[&str]) -> bool, yes: &[&str], no: &[&str]) {
        for (texts, wanted) in [(yes, true), (no, false)] {
            for text in texts {
                assert_eq!(test(&lex::tokens(text)), wanted, "{text}");
            }
        }
    }

    #[test]
    fn only_types_of_varying_width_count() {
        let code = "long long a = 1LL; unsigned long b; std::size_t c; 1.5L; int_fast16_t d; int32_t e; off_t own;";
        let found = widths(&lex::tokens(code), false, |name| name == "off_t");
        assert_eq!(
            Vec::from_iter(found),
            ["int_fast16_t", "long", "long double", "void *"]
        );
    }

    #[test]
    fn a_size_that_is_tested_is_told_from_one_that_is_allocated() {
        check(
            tests_size,
            &[
                "if (sizeof(long) == 4) f();",
                "x = sizeof *p > 4 ? a : b;",
                "switch (sizeof(word) / 4) {",
                "f(8 == sizeof(void *));",
            ],
            &[
                "if (sizeof(float) == 4) f();",
                "if (!(p = malloc(n * sizeof *p))) {",
                "n = sizeof(struct s) + 4;",
                "assert(sizeof(x) == 4);",
            ],
        );
    }

    #[test]
    fn constants_that_show_a_width_are_found() {
        check(
            shows_widths,
            &[
                "bits = 8 * sizeof(long);",
                "m = ~0UL;",
                "size_t m = -1;",
                "m = (size_t)-1;",
                "long x = n; x <<= 31;",
                "x = LONG_MAX;",
                "size_t h = n * 0x0202020202;",
                "t = (long *)w;",
                "m = ~(size_t)0;",
            ],
            &[
                "p = malloc(n * sizeof(long));",
                "size_t m = n >> 1;",
                "long k = -1;",
                "int s = x >> 31;",
                "t = (size_t *)malloc(n);",
                "m = 1L << bits;",
            ],
        );
    }

    #[test]
    fn a_choice_by_the_kind_of_integer_is_found() {
        check(
            chooses_by_type,
            &[
                "int f(unsigned long a) { } int f(unsigned long long b) { }",
                "template <> struct S<unsigned> {",
                "x = _Generic(n, long: 1);",
            ],
            &[
                "int f(float a, int n) { } int f(double a, int n) { }",
                "template <> void f<float>(size_t n) {",
                "std::is_same<T, float>::value;",
            ],
        );
    }

    #[test]
    fn constants_of_plain_char_and_bit_fields_are_found() {
        check(
            folds_char,
            &["(char)200 < 0", "'\\xff'", "const char c = -1;", "CHAR_MIN"],
            &["(char *)p", "'a'", "(signed char)200", "char c;"],
        );
        check(
            has_bit_field,
            &["struct s { unsigned inverse : 1; };"],
            &["x = a ? b : 1;", "switch (n) { case 1: 2; }"],
        );
    }
}
