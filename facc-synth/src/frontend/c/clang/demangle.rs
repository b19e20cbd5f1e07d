//! The names of the functions that a unit of C++ defines, as its source would spell them.
//!
//! For example, `_ZN3dsp3fftIfLm8EEEvPT_` is `dsp::fft<float, 8ul>`. Such a name appears in reports, is
//! what the user writes in a hint, and goes into generated C++. So it must compile, and it is spelled
//! as `c++filt -p` would show it.

use crate::ir::library;
use crate::ir::llvm::unquote;
use cpp_demangle::DemangleOptions;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug)]
pub(super) struct Symbol {
    /// The name, with its scopes and the arguments of its templates.
    pub name: String,
    /// The types of the parameters. They tell overloads apart.
    pub parameters: Vec<String>,
    /// Whether the unit must define it for other units. It may drop an inline function or an implicit instance.
    pub public: bool,
}

/// Functions by their mangled names.
pub(super) type Symbols = BTreeMap<String, Symbol>;

/// With these linkages, other units cannot count on finding the function in this one.
const PRIVATE_LINKAGES: [&str; 3] = ["internal ", "linkonce_odr ", "available_externally "];

/// The demangler writes a literal of one of these types as a cast. C++ has a suffix for it.
const LITERAL_SUFFIXES: [(&str, &str); 5] = [
    ("(unsigned int)", "u"),
    ("(long)", "l"),
    ("(unsigned long)", "ul"),
    ("(long long)", "ll"),
    ("(unsigned long long)", "ull"),
];

/// What the demangler writes, and what compiles in its place without any header.
const RESPELLINGS: [(&str, &str); 5] = [
    ("(anonymous namespace)::", ""),
    ("[abi:cxx11]", ""),
    ("float complex", "float _Complex"),
    ("double complex", "double _Complex"),
    ("std::nullptr_t", "decltype(nullptr)"),
];

impl Symbol {
    fn new(mangled: &str, public: bool) -> Symbol {
        let name_only = DemangleOptions::new().no_params().no_return_type();
        let name = demangle(mangled, name_only);
        let declaration = demangle(mangled, DemangleOptions::new());
        Symbol {
            // A method's `&` or `&&` is printed even without its parameters.
            name: name.trim_end_matches(" &&").trim_end_matches(" &").into(),
            parameters: split_arguments(declaration.trim_end_matches(" const")).unwrap_or_default(),
            public,
        }
    }

    /// The class, if this is a constructor.
    pub fn constructed(&self) -> Option<&str> {
        let (class, member) = self.name.rsplit_once("::")?;
        let without_arguments = class.split('<').next()?;
        let without_scopes = without_arguments.rsplit("::").next()?;
        (without_scopes == member).then_some(class)
    }
}

/// The name that the source has for the function with this symbol.
pub(crate) fn source_name(symbol: &str) -> String {
    Symbol::new(symbol, false).name
}

/// A symbol that is not mangled, or not understood, stays as it is.
fn demangle(mangled: &str, options: DemangleOptions) -> String {
    // The demangler also reads bare types, and would take a C function `f` for `float`.
    if mangled.starts_with("_Z")
        && let Ok(symbol) = cpp_demangle::Symbol::new(mangled.as_bytes())
        && let Ok(mut text) = symbol.demangle_with_options(&options)
    {
        for (written, wanted) in RESPELLINGS {
            text = text.replace(written, wanted);
        }
        for (cast, suffix) in LITERAL_SUFFIXES {
            text = with_suffixes(&text, cast, suffix);
        }
        return with_bare_addresses(&text);
    }
    mangled.into()
}

/// Turns `(long)-2` into `-2l`.
fn with_suffixes(text: &str, cast: &str, suffix: &str) -> String {
    let mut pieces = text.split(cast);
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c == '-' || c.is_ascii_digit());
        match &piece[..piece.len() - rest.len()] {
            "" => result.extend([cast, rest]),
            number => result.extend([number, suffix, rest]),
        }
    }
    result
}

/// Turns the template argument `&dsp::twiddle(int)` into `&dsp::twiddle`.
fn with_bare_addresses(text: &str) -> String {
    let mut result = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('&') {
        let past_name = after.trim_start_matches(|c: char| c.is_alphanumeric() || "_:".contains(c));
        let name = &after[..after.len() - past_name.len()];
        result.extend([before, "&", name]);

        rest = past_name;
        if !name.is_empty() && rest.starts_with('(') {
            rest = past_parentheses(rest);
        }
    }
    result + rest
}

/// What follows the parenthesis that closes the one at the start of `text`.
fn past_parentheses(text: &str) -> &str {
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' if depth == 1 => return &text[at + 1..],
            b')' => depth -= 1,
            _ => {}
        }
    }
    text
}

/// The items in the brackets that end the text, be they a template's or a function's.
pub(super) fn split_arguments(text: &str) -> Option<Vec<String>> {
    let mut items = Vec::new();
    let mut end = text.len().checked_sub(1)?;
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate().rev() {
        match byte {
            b'>' | b')' => depth += 1,
            b'<' | b'(' => depth -= 1,
            _ => {}
        }

        if depth == 0 || (depth == 1 && byte == b',') {
            let item = text.get(at + 1..end)?.trim();
            if !item.is_empty() {
                items.insert(0, item.to_owned());
            }
            end = at;
        }
        if depth == 0 {
            return Some(items);
        }
    }
    None
}

/// Those of `wanted` that the IR defines, other than the standard library's.
pub(super) fn symbols(ir: &str, wanted: &BTreeSet<String>) -> Symbols {
    let mut symbols = Symbols::new();
    for definition in ir.split("\ndefine ").skip(1) {
        if let Some((head, rest)) = definition.split_once('@')
            && let Some((spelling, _)) = rest.split_once('(')
            && let mangled = unquote(spelling)
            && wanted.contains(&mangled)
            && !library::is_standard(&mangled)
        {
            let is_private = PRIVATE_LINKAGES.iter().any(|word| head.contains(word));
            symbols.insert(mangled.clone(), Symbol::new(&mangled, !is_private));
        }
    }
    symbols
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_spelled_as_the_source_could_spell_them() {
        let cases = [
            ("f", "f"),
            ("_Zbroken", "_Zbroken"),
            ("_ZL2stPf", "st"),
            ("_ZN3dsp3fftIfLm8EEEvPT_", "dsp::fft<float, 8ul>"),
            (
                "_Z1fILin1ELb1EL3Way1ELj3ELln2ELs5ELx7ELy8EEvv",
                "f<-1, true, (Way)1, 3u, -2l, (short)5, 7ll, 8ull>",
            ),
            ("_ZNK12_GLOBAL__N_14AnonIdE2goEPd", "Anon<double>::go"),
            ("_Z3tagB5cxx11i", "tag"),
            (
                "_ZNK1KISt7complexIdEEclEPS1_",
                "K<std::complex<double> >::operator()",
            ),
            ("_ZNR1KIfE1rEPf", "K<float>::r"),
            ("_ZNKO1KIfE2rrEPf", "K<float>::rr"),
            ("_Z2itIPCfEvT_S2_", "it<float _Complex*>"),
            ("_Z2itIDnEvT_S0_", "it<decltype(nullptr)>"),
            ("_Z2itIPFvlEEvT_", "it<void (*)(long)>"),
            ("_Z3viaIXadL_ZN3dsp4turnEPfEEEvv", "via<&dsp::turn>"),
        ];
        for (mangled, name) in cases {
            assert_eq!(Symbol::new(mangled, true).name, name);
        }
    }

    #[test]
    fn a_constructor_gives_its_class_and_parameters() {
        let constructor = Symbol::new("_ZN1a1KIfEC2EmRKSt7complexIfE", true);
        assert_eq!(constructor.constructed(), Some("a::K<float>"));
        assert_eq!(
            constructor.parameters,
            ["unsigned long", "std::complex<float> const&"]
        );
        assert_eq!(Symbol::new("_ZN1a1KIfE1sEPf", true).constructed(), None);
    }

    #[test]
    fn only_wanted_definitions_of_the_user_are_listed() {
        let ir = "\ndefine void @_Z1av() {\n}\ndefine internal void @_ZL1bv() {\n}\n\
            define void @_Z1cv() {\n}\ndefine void @_ZSt1dv() {\n}\ndeclare void @_Z1ev()\n";
        let wanted = ["_Z1av", "_ZL1bv", "_ZSt1dv", "_Z1ev"].map(String::from);

        let symbols = symbols(ir, &wanted.into());
        let found: Vec<_> = symbols.values().map(|it| (&*it.name, it.public)).collect();
        assert_eq!(found, [("a", true), ("b", false)]);
    }

    #[test]
    fn only_the_last_brackets_are_split() {
        let cases = [
            (
                "a<int>::fft<std::pair<int, char>, (Way)1>",
                Some("std::pair<int, char>|(Way)1"),
            ),
            ("f()", Some("")),
            ("f", None),
        ];
        for (text, wanted) in cases {
            let items = split_arguments(text).map(|items| items.join("|"));
            assert_eq!(items.as_deref(), wanted, "{text}");
        }
    }
}
