//! Splits the project's preprocessed code into its declarations at file scope, and finds the names that each declares.
//!
//! It goes by brackets alone. In doubt a declaration is taken to be longer, and to declare more.

use facc_core::preprocess::{Output, lex};
use std::collections::BTreeSet;

const KEYWORDS: &str = "void char short int long float double signed unsigned _Bool bool _Complex const volatile restrict \
    __restrict __restrict__ static extern inline __inline __inline__ typedef struct union enum class typename template \
    namespace using virtual explicit friend constexpr final override public private protected auto _Atomic";
/// The parentheses after these hold neither parameters nor a declarator.
const ANNOTATIONS: &str = "__attribute__ __attribute __declspec alignas _Alignas asm __asm __asm__ typeof __typeof \
    __typeof__ decltype sizeof _Atomic";

fn is_among(list: &str, token: &str) -> bool {
    list.split_ascii_whitespace().any(|word| word == token)
}

fn is_name(token: &str) -> bool {
    lex::is_word(token) && !is_among(KEYWORDS, token) && !is_among(ANNOTATIONS, token)
}

/// As in a line of the preprocessor's output.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Place {
    pub file: usize,
    pub line: u32,
    pub visit: u32,
}

/// The project's code in one view of a unit. A pragma is one token.
#[derive(Default)]
pub(super) struct Code<'t> {
    pub tokens: Vec<&'t str>,
    /// One for each token.
    places: Vec<Place>,
}

pub(super) struct Declaration<'c> {
    pub tokens: &'c [&'c str],
    pub places: &'c [Place],
    /// Where the body starts, if it defines a function.
    body: Option<usize>,
    /// Whether it is a pragma, or the start or end of a namespace, and so bears on all that follows.
    pub is_context: bool,
}

impl<'t> Code<'t> {
    pub fn of(output: &Output<'t>) -> Code<'t> {
        let mut code = Code::default();
        for line in output.lines.iter().filter(|line| line.defines.is_none()) {
            if line.text.starts_with('#') {
                code.tokens.push(line.text);
            } else {
                code.tokens.append(&mut lex::tokens(line.text));
            }
            code.places.resize(
                code.tokens.len(),
                Place {
                    file: line.file,
                    line: line.number,
                    visit: line.visit,
                },
            );
        }
        code
    }

    /// Assertions and lone semicolons declare nothing and do nothing, so they are left out.
    pub fn declarations(&self) -> Vec<Declaration<'_>> {
        let (mut all, mut start) = (Vec::new(), 0);
        while start < self.tokens.len() {
            let declaration = first_declaration(&self.tokens[start..], &self.places[start..]);
            start += declaration.tokens.len();
            if !matches!(
                declaration.tokens[0],
                ";" | "_Static_assert" | "static_assert"
            ) {
                all.push(declaration);
            }
        }
        all
    }
}

fn first_declaration<'c>(tokens: &'c [&'c str], places: &'c [Place]) -> Declaration<'c> {
    let ending_at = |last: usize, body: Option<usize>, is_context: bool| Declaration {
        tokens: &tokens[..=last],
        places: &places[..=last],
        body,
        is_context,
    };
    if tokens[0] == "}" || tokens[0].starts_with('#') {
        return ending_at(0, None, true);
    }

    let (mut at, mut follows_parameters, mut has_value) = (0, false, false);
    while at < tokens.len() {
        match tokens[at] {
            ";" => return ending_at(at, None, false),
            "{" if opens_scope(&tokens[..at]) => return ending_at(at, None, true),
            // The body of a function in the old style comes after the semicolon of its last parameter.
            "{" if at == 0 || follows_parameters && !has_value && tokens[at - 1] != "," => {
                let end = lex::closing(tokens, at);
                if !matches!(tokens.get(end + 1), Some(&("," | "{" | "catch"))) {
                    return ending_at(end, Some(at), false);
                }
                at = end;
            }
            "(" => {
                follows_parameters |= at > 0 && !is_among(ANNOTATIONS, tokens[at - 1]);
                at = lex::closing(tokens, at);
            }
            "{" | "[" => at = lex::closing(tokens, at),
            "struct" | "union" | "enum" | "class" => follows_parameters = false,
            "=" => has_value = at > 0 && tokens[at - 1] != "operator" && tokens[0] != "template",
            _ => {}
        }
        at += 1;
    }
    ending_at(tokens.len() - 1, None, false)
}

fn opens_scope(head: &[&str]) -> bool {
    match head {
        ["namespace", ..] | ["inline", "namespace", ..] => true,
        ["extern", language] => language.starts_with('"'),
        _ => false,
    }
}

impl<'c> Declaration<'c> {
    pub fn is_function(&self) -> bool {
        self.body.is_some()
    }

    /// All but a function's body.
    pub fn head(&self) -> &'c [&'c str] {
        &self.tokens[..self.body.unwrap_or(self.tokens.len())]
    }

    pub fn words(&self) -> impl Iterator<Item = &'c str> {
        self.tokens
            .iter()
            .copied()
            .filter(|token| lex::is_word(token))
    }

    /// The names by which other code can depend on it. `None` if there may be another way, as with an operator.
    pub fn declared(&self, is_cpp: bool) -> Option<BTreeSet<&'c str>> {
        let head = self.head();
        let is_nameless = self.is_context
            || is_cpp && (head.contains(&"operator") || head.starts_with(&["using", "namespace"]));
        if is_nameless {
            return None;
        }

        let mut names = declarators(head, is_cpp);
        names.extend(tags_and_enumerators(head));
        (!names.is_empty()).then_some(names)
    }
}

/// The names of the functions, variables and typedefs. In C++ their scopes count too, since a member changes its class.
fn declarators<'c>(head: &[&'c str], is_cpp: bool) -> BTreeSet<&'c str> {
    let (mut names, mut at, mut is_in_value) = (BTreeSet::new(), 0, false);
    while at < head.len() {
        let next = head.get(at + 1).copied().unwrap_or(";");
        match head[at] {
            "(" if !is_in_value && holds_declarator(head, at) => {}
            "(" | "[" | "{" => at = lex::closing(head, at),
            // In C++ it may be the default of a template's parameter, which ends at no comma.
            "=" => is_in_value = !is_cpp,
            "," => is_in_value = false,
            name if !is_in_value && is_name(name) => {
                let ends_declarator = matches!(next, "(" | ")" | "[" | "{" | ";" | "," | "=" | ":")
                    || is_among(ANNOTATIONS, next);
                let is_type = next == "(" && head.get(at + 2) == Some(&"*") && !is_cpp;
                let may_be_specialised = next == "<" && head[0] == "template";
                if ends_declarator && !is_type || may_be_specialised {
                    names.insert(name);
                    names.extend(scopes(&head[..at]));
                }
            }
            _ => {}
        }
        at += 1;
    }
    names
}

/// Whether the parenthesis is as in `void (*name)(int)` or `int (name)(int)`.
fn holds_declarator(head: &[&str], open: usize) -> bool {
    if open > 0 && is_among(ANNOTATIONS, head[open - 1]) {
        return false;
    }
    let follows_keyword = open == 0 || !is_name(head[open - 1]) && head[open - 1] != ")";
    follows_keyword
        || matches!(head.get(open + 1), Some(&("*" | "&" | "(")))
        || matches!(head.get(lex::closing(head, open) + 1), Some(&("(" | "[")))
}

/// Those of the name that follows these tokens.
fn scopes<'c>(mut before: &[&'c str]) -> Vec<&'c str> {
    let mut found = Vec::new();
    while let [rest @ .., scope, "::"] | [rest @ .., scope, "::", "~"] = before {
        found.extend(is_name(scope).then_some(*scope));
        before = rest;
    }
    found
}

/// The structs, unions and enums that are defined at any depth, and the constants of the enums.
fn tags_and_enumerators<'c>(head: &[&'c str]) -> Vec<&'c str> {
    let mut names = Vec::new();
    for (at, keyword) in head.iter().enumerate() {
        if !matches!(*keyword, "struct" | "union" | "enum" | "class") {
            continue;
        }

        let (mut open, mut tag) = (at + 1, None);
        while open < head.len() && !matches!(head[open], "{" | ";" | "," | "=" | "*" | "&" | ")") {
            if matches!(head[open], "(" | "[") {
                open = lex::closing(head, open);
            } else if is_name(head[open]) {
                tag = tag.or(Some(head[open]));
            }
            open += 1;
        }
        if head.get(open) != Some(&"{") {
            continue;
        }

        names.extend(tag);
        if *keyword == "enum" {
            let pairs = head[open..=lex::closing(head, open)].windows(2);
            names.extend(
                pairs
                    .filter(|pair| matches!(pair[0], "{" | ",") && is_name(pair[1]))
                    .map(|pair| pair[1]),
            );
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names of each declaration, with a bar between declarations.
    fn names(text: &str, is_cpp: bool) -> String {
        let tokens = lex::tokens(text);
        let code = Code {
            places: vec![Place::default(); tokens.len()],
            tokens,
        };
        let names = |it: &Declaration| {
            it.declared(is_cpp)
                .map_or("?".into(), |names| Vec::from_iter(names).join(" "))
        };
        Vec::from_iter(code.declarations().iter().map(names)).join("|")
    }

    #[test]
    fn declarations_of_c_give_their_names() {
        let cases = [
            (
                "static real a = b * c, d[N] = {e, f}; int g(real *x) { int y; };",
                "a d|g",
            ),
            (
                "typedef struct __attribute__((packed)) s { int m; } t, *u; struct s *v;",
                "s t u|v",
            ),
            (
                "typedef real (*f)(int x); real (g)(real y); int (h);",
                "f|g real|h",
            ),
            (
                "struct s { enum e { A = X, B } m; struct t *p; };",
                "A B e s",
            ),
            (
                "struct s f(struct t *p) { } struct s x = (struct s){1}, y;",
                "f|x y",
            ),
            ("struct s { int m; } __attribute__((packed)) x;", "s x"),
            ("int f(a) int a; { return a; } int x;", "a f|?|x"),
            ("_Static_assert(1, \"\"); __asm__(\"nop\");", "?"),
        ];
        for (text, wanted) in cases {
            assert_eq!(names(text, false), wanted, "{text}");
        }
    }

    #[test]
    fn declarations_of_cpp_give_their_names() {
        let cases = [
            (
                "namespace n { std::vector<int> A::f(int x) const { } }",
                "?|A f|?",
            ),
            ("A::A() : x{1}, y(2) { } int z;", "A x y|z"),
            ("template <class T = int> T f(T x) { } int z;", "T f|z"),
            (
                "template <> struct S<int> { void f() { } }; using R = float;",
                "S|R",
            ),
            (
                "C operator*(C a, C b) { } using namespace n; extern \"C\" { }",
                "?|?|?|?",
            ),
        ];
        for (text, wanted) in cases {
            assert_eq!(names(text, true), wanted, "{text}");
        }
    }
}
