//! Splits the project's preprocessed code into its declarations at file scope, and finds the names that each declares.
//!
//! It goes by brackets alone. In doubt a declaration is taken to be longer, and to declare more.

use super::{Output, lex};
use crate::toolchain::Language;
use std::collections::BTreeSet;
use std::sync::LazyLock;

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
    static RESERVED: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
        let keywords = KEYWORDS.split_ascii_whitespace();
        keywords
            .chain(ANNOTATIONS.split_ascii_whitespace())
            .collect()
    });
    lex::is_word(token) && !RESERVED.contains(token)
}

/// Where a token comes from. The fields are those of a line of the preprocessor's output.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Place {
    pub file: usize,
    pub line: u32,
    pub visit: u32,
}

/// The project's code in one compiler's output for a unit. A pragma is one token.
#[derive(Default)]
pub struct Code<'t> {
    pub tokens: Vec<&'t str>,
    /// The place of each token.
    places: Vec<Place>,
}

pub struct Declaration<'c> {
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

            let place = Place {
                file: line.file,
                line: line.number,
                visit: line.visit,
            };
            code.places.resize(code.tokens.len(), place);
        }
        code
    }

    /// Code without line markers, whose tokens have no places.
    pub fn of_text(text: &'t str) -> Code<'t> {
        let mut tokens = Vec::new();
        for line in text.lines() {
            if line.starts_with('#') {
                tokens.push(line);
            } else {
                tokens.append(&mut lex::tokens(line));
            }
        }
        let places = vec![Place::default(); tokens.len()];
        Code { tokens, places }
    }

    /// Assertions and lone semicolons declare nothing and do nothing, so they are left out.
    pub fn declarations(&self) -> Vec<Declaration<'_>> {
        let mut all = Vec::new();
        let mut start = 0;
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
    let (last, ending) = find_end(tokens);
    Declaration {
        tokens: &tokens[..=last],
        places: &places[..=last],
        body: match ending {
            Ending::Body { start } => Some(start),
            _ => None,
        },
        is_context: matches!(ending, Ending::Context),
    }
}

enum Ending {
    Semicolon,
    Body {
        start: usize,
    },
    /// A pragma, or a brace of a namespace.
    Context,
}

/// The index of the last token of the first declaration.
fn find_end(tokens: &[&str]) -> (usize, Ending) {
    if tokens[0] == "}" || tokens[0].starts_with('#') {
        return (0, Ending::Context);
    }

    let mut follows_parameters = false;
    let mut has_value = false;
    let mut at = 0;
    while at < tokens.len() {
        match tokens[at] {
            ";" => return (at, Ending::Semicolon),
            "{" if opens_scope(&tokens[..at]) => return (at, Ending::Context),
            // The body of a function in the old style comes after the semicolon of its last parameter.
            "{" if at == 0 || (follows_parameters && !has_value && tokens[at - 1] != ",") => {
                // It is not yet the end in a constructor's list of initialisers, or before a handler.
                let end = lex::closing(tokens, at);
                if !matches!(tokens.get(end + 1), Some(&("," | "{" | "catch"))) {
                    return (end, Ending::Body { start: at });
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
    (tokens.len() - 1, Ending::Semicolon)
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

    /// All the tokens but a function's body.
    pub fn head(&self) -> &'c [&'c str] {
        &self.tokens[..self.body.unwrap_or(self.tokens.len())]
    }

    pub fn words(&self) -> impl Iterator<Item = &'c str> {
        self.tokens
            .iter()
            .copied()
            .filter(|token| lex::is_word(token))
    }

    /// The names by which other code can depend on the declaration. `None` if there may be another way, as with an operator.
    pub fn declared(&self, language: Language) -> Option<BTreeSet<&'c str>> {
        let is_cpp = language == Language::Cpp;
        let head = self.head();
        let is_nameless = head.contains(&"operator") || head.starts_with(&["using", "namespace"]);
        if self.is_context || (is_cpp && is_nameless) {
            return None;
        }

        let mut names = declarators(head, language);
        names.extend(tags_and_enumerators(head));
        (!names.is_empty()).then_some(names)
    }
}

/// The names of the functions, variables and typedefs. In C++ their scopes count too, since a member changes its class.
fn declarators<'c>(head: &[&'c str], language: Language) -> BTreeSet<&'c str> {
    let is_cpp = language == Language::Cpp;
    let mut names = BTreeSet::new();
    let mut is_in_value = false;

    let mut at = 0;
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
                if (ends_declarator && !is_type) || may_be_specialised {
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
    let follows_keyword = open == 0 || (!is_name(head[open - 1]) && head[open - 1] != ")");
    follows_keyword
        || matches!(head.get(open + 1), Some(&("*" | "&" | "(")))
        || matches!(head.get(lex::closing(head, open) + 1), Some(&("(" | "[")))
}

/// The scopes of the name that follows these tokens, such as `A` in `int A::f`.
fn scopes<'c>(mut before: &[&'c str]) -> Vec<&'c str> {
    let mut found = Vec::new();
    while let [rest @ .., scope, "::"] | [rest @ .., scope, "::", "~"] = before {
        if is_name(scope) {
            found.push(*scope);
        }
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

        let mut tag = None;
        let mut open = at + 1;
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
            for pair in head[open..=lex::closing(head, open)].windows(2) {
                if matches!(pair[0], "{" | ",") && is_name(pair[1]) {
                    names.push(pair[1]);
                }
            }
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names of each declaration, with a bar between declarations.
    fn names(text: &str, language: Language) -> String {
        let code = Code::of_text(text);

        let mut all = Vec::new();
        for declaration in code.declarations() {
            let names = declaration.declared(language).unwrap_or(["?"].into());
            all.push(names.into_iter().collect::<Vec<_>>().join(" "));
        }
        all.join("|")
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
            assert_eq!(names(text, Language::C), wanted, "{text}");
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
            assert_eq!(names(text, Language::Cpp), wanted, "{text}");
        }
    }
}
