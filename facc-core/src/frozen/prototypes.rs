//! In C++, `Plan shared(size);` may define a variable or declare a function. Only a compiler can always tell which.

use crate::preprocess::lex;
use std::collections::HashSet;

const TYPE_KEYWORDS: [&str; 16] = [
    "void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned",
    "const", "volatile", "struct", "class", "enum", "typename",
];

/// The words that may stand beside another in an expression.
const OPERATORS: [&str; 9] = [
    "new", "sizeof", "not", "and", "or", "xor", "compl", "bitand", "bitor",
];

/// Whether the last parentheses of a declaration surely hold parameters, and not the arguments of a constructor.
///
/// `declared` has the names that an expression in its place could use.
pub(super) fn has_parameters(head: &[&str], declared: &HashSet<&str>) -> bool {
    let mut list: &[&str] = &[];
    let mut at = 0;
    while at < head.len() {
        if head[at] == "(" {
            let end = lex::closing(head, at).min(head.len());
            if at > 0 && !matches!(head[at - 1], "__attribute__" | "__declspec") {
                list = &head[at + 1..end];
            }
            at = end;
        }
        at += 1;
    }

    // What lies in further brackets could be a cast.
    let plain = list.split(|it| matches!(*it, "(" | "[" | "{" | "=")).next();
    let plain = plain.unwrap_or_default();
    let is_whole = plain.len() == list.len();
    match plain {
        [] => list.is_empty(),
        [first, ..] if TYPE_KEYWORDS.contains(first) && (is_whole || plain.len() > 1) => true,
        [.., "*" | "&" | "&&" | ">"] if is_whole => true,
        _ => plain
            .windows(2)
            .any(|it| names_parameter(it[0], it[1], declared)),
    }
}

/// Whether no expression has these two tokens in a row.
fn names_parameter(before: &str, word: &str, declared: &HashSet<&str>) -> bool {
    let is_name = |it: &str| lex::is_word(it) && !OPERATORS.contains(&it);
    match before {
        "*" | "&" => word == "," || is_name(word) && word != "std" && !declared.contains(word),
        _ => is_name(before) && is_name(word),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_holds_parameters_only_if_it_can_be_no_expression() {
        let cases = [
            ("Plan make();", true),
            ("Plan make(int);", true),
            ("Plan make(size_t size);", true),
            ("Plan make(Options *options);", true),
            ("Plan make(std::vector<float> &);", true),
            (
                "Plan make(const float table[8]) __attribute__((cold));",
                true,
            ),
            ("Plan shared(64);", false),
            ("Plan shared(size);", false),
            ("Plan shared(size * factor);", false),
            ("Plan shared(&size);", false),
            ("Plan shared(int(size));", false),
            ("Plan shared((unsigned long)size);", false),
            ("Plan shared(new Options);", false),
            ("Plan shared(Options::size, \"fast\");", false),
        ];
        let declared = HashSet::from(["size", "factor"]);
        for (text, wanted) in cases {
            let head: Vec<&str> = lex::tokens(text).into_iter().collect();
            assert_eq!(has_parameters(&head, &declared), wanted, "{text}");
        }
    }
}
