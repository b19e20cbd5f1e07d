//! The macros that a preprocessor met in one unit, and what they lead to.

use super::file::SourceFile;
use super::{lex, normal};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

/// Where a macro is defined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Predefined,
    CommandLine,
    StandardHeader,
    /// The index of one of the project's files, and the line.
    Project(usize, u32),
}

impl Origin {
    /// Whether the user wrote it.
    pub fn is_own(self) -> bool {
        matches!(self, Origin::CommandLine | Origin::Project(..))
    }
}

/// A `#define` or an `#undef`.
#[derive(Clone, Copy)]
pub struct Definition<'t> {
    pub origin: Origin,
    /// All that follows the name. `None` for `#undef`.
    pub text: Option<&'t str>,
}

impl<'t> Definition<'t> {
    /// The parameters with their parentheses, which are empty if it takes none, and the body.
    pub fn parts(&self) -> (&'t str, &'t str) {
        let text = self.text.unwrap_or_default();
        if !text.starts_with('(') {
            return ("", text);
        }
        match text.find(')') {
            Some(end) => text.split_at(end + 1),
            None => ("", text),
        }
    }

    fn body_tokens(&self) -> Vec<&'t str> {
        let (_, body) = self.parts();
        lex::tokens(body)
    }

    /// The same text for all definitions that mean the same. `None` for `#undef`.
    pub fn normal(&self) -> Option<String> {
        self.text?;
        let (parameters, _) = self.parts();
        let body = normal::normalise(&self.body_tokens()).join(" ");
        Some(format!("{} {body}", parameters.replace(' ', "")))
    }
}

/// For the name of each macro, all its definitions in their order.
#[derive(Default)]
pub struct Macros<'t>(pub HashMap<&'t str, Vec<Definition<'t>>>);

impl<'t> Macros<'t> {
    pub fn definitions(&self, name: &str) -> &[Definition<'t>] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether the user defines or undefines this macro anywhere.
    pub fn is_own(&self, name: &str) -> bool {
        self.definitions(name)
            .iter()
            .any(|definition| definition.origin.is_own())
    }

    pub fn is_predefined(&self, name: &str) -> bool {
        matches!(self.definitions(name), [first, ..] if first.origin == Origin::Predefined)
    }

    /// The user's definitions of the macros that change what the standard headers mean, in the order of their names.
    pub fn settings(&self) -> Vec<(&'t str, &Definition<'t>)> {
        let mut found = Vec::new();
        for (name, definitions) in &self.0 {
            if !is_setting(name) {
                continue;
            }
            for definition in definitions {
                if definition.origin.is_own() {
                    found.push((*name, definition));
                }
            }
        }
        found.sort_by_key(|(name, _)| *name);
        found
    }

    /// The macro's definition before the first file is read.
    pub fn at_start(&self, name: &str) -> Option<&Definition<'t>> {
        for definition in self.definitions(name).iter().rev() {
            if matches!(definition.origin, Origin::Predefined | Origin::CommandLine) {
                return definition.text.and(Some(definition));
            }
        }
        None
    }

    /// What a macro that is not the user's stands for, in words that are the same for every compiler.
    ///
    /// Of a standard header's macros, only those that come to a number have a value. The rest, such as `assert` and
    /// `isnan`, mean what the standard says, however they are written.
    pub fn value(&self, name: &str) -> Option<String> {
        let mut tokens = Vec::new();
        self.expand(name, &mut Vec::new(), &mut tokens)?;

        // Compilers print the limits of `long double` with more or fewer digits.
        if let [literal] = &mut tokens[..] {
            if literal.contains('.') {
                *literal = literal.trim_end_matches('L');
            }
        }

        let mut tokens = normal::normalise(&tokens);
        if self.is_predefined(name) {
            return Some(tokens.join(" "));
        }

        tokens.retain(|token| token != "(" && token != ")");
        let unsigned = if tokens.first()? == "-" {
            &tokens[1..]
        } else {
            &tokens[..]
        };
        match unsigned {
            [number] if number.starts_with(|c: char| c.is_ascii_digit()) => Some(tokens.concat()),
            _ => None,
        }
    }

    /// Adds the expansion of `name` to `tokens`. `None` unless it is a macro without parameters.
    ///
    /// `active` has the macros that are being expanded, which do not expand again.
    fn expand(
        &self,
        name: &str,
        active: &mut Vec<String>,
        tokens: &mut Vec<&'t str>,
    ) -> Option<()> {
        let last = self
            .definitions(name)
            .iter()
            .rfind(|definition| definition.text.is_some())?;
        let (parameters, body) = last.parts();
        if !parameters.is_empty() || active.iter().any(|other| other == name) {
            return None;
        }

        active.push(name.to_owned());
        for token in lex::tokens(body) {
            if self.expand(token, active, tokens).is_none() {
                tokens.push(token);
            }
        }
        active.pop();
        Some(())
    }

    /// These words, and every word that expanding them can bring in by the definitions that it `follows`.
    ///
    /// If a macro of the user's joins tokens with `##`, that includes `"##"`, and the result of `pasted` may follow.
    pub fn reach<'w>(
        &self,
        words: impl IntoIterator<Item = &'w str>,
        follows: fn(Origin) -> bool,
    ) -> HashSet<&'w str>
    where
        't: 'w,
    {
        let mut reached = HashSet::new();
        let mut waiting: Vec<&str> = words.into_iter().collect();
        while let Some(word) = waiting.pop() {
            if !reached.insert(word) {
                continue;
            }
            for definition in self.definitions(word) {
                if !follows(definition.origin) {
                    continue;
                }
                for token in definition.body_tokens() {
                    if lex::is_word(token) || token == "##" && definition.origin.is_own() {
                        waiting.push(token);
                    }
                }
            }
        }
        reached
    }

    /// The user's macros whose names can be joined from digits and from the words of these files and of the flags.
    pub fn pasted(&self, files: &[Arc<SourceFile>]) -> BTreeSet<&'t str> {
        let mut pieces = HashSet::new();
        for file in files {
            pieces.extend(file.vocabulary.iter().map(String::as_str));
        }
        for definition in self.0.values().flatten() {
            if definition.origin == Origin::CommandLine {
                pieces.extend(definition.body_tokens());
            }
        }

        let mut names = BTreeSet::new();
        for &name in self.0.keys() {
            if self.is_own(name) && is_joined_from(name, &pieces) {
                names.insert(name);
            }
        }
        names
    }
}

/// Whether the standard headers look at this macro.
fn is_setting(name: &str) -> bool {
    let is_for_cpp = name.starts_with("_GLIBCXX_") || name.starts_with("_LIBCPP_");
    is_for_cpp || matches!(name, "NDEBUG" | "_FILE_OFFSET_BITS" | "_TIME_BITS")
}

/// Whether the name is two or more of the pieces, or of numbers, one after another.
fn is_joined_from(name: &str, pieces: &HashSet<&str>) -> bool {
    // Element N says whether the first N bytes can be joined.
    let mut can_end = vec![false; name.len() + 1];
    can_end[0] = true;

    for start in 0..name.len() {
        if !can_end[start] {
            continue;
        }
        for (end, can_end_here) in can_end.iter_mut().enumerate().skip(start + 1) {
            let Some(piece) = name.get(start..end) else {
                continue;
            };
            if piece != name {
                *can_end_here |= pieces.contains(piece) || piece.as_bytes()[0].is_ascii_digit();
            }
        }
    }
    can_end[name.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_standard_macro_has_a_value_only_if_it_comes_to_a_number() {
        let definitions = [
            ("__INT_MAX__", Origin::Predefined, " 0x7fffffff"),
            ("__SIZE_TYPE__", Origin::Predefined, " long unsigned int"),
            ("INT_MAX", Origin::StandardHeader, " __INT_MAX__"),
            ("EOF", Origin::StandardHeader, " (-1)"),
            ("stdin", Origin::StandardHeader, " stdin"),
            ("isnan", Origin::StandardHeader, "(x) 0"),
        ];
        let mut macros = Macros::default();
        for (name, origin, text) in definitions {
            macros.0.insert(
                name,
                vec![Definition {
                    origin,
                    text: Some(text),
                }],
            );
        }

        let cases = [
            ("INT_MAX", Some("2147483647")),
            ("EOF", Some("-1")),
            ("__SIZE_TYPE__", Some("long unsigned int")),
            ("stdin", None),
            ("isnan", None),
            ("unknown", None),
        ];
        for (name, value) in cases {
            assert_eq!(macros.value(name).as_deref(), value, "{name}");
        }
    }

    #[test]
    fn a_pasted_name_has_at_least_two_pieces() {
        let pieces = HashSet::from(["RADIX_", "FFT", "_SIZE"]);
        for (name, is_joined) in [
            ("RADIX_4", true),
            ("FFT_SIZE", true),
            ("FFT", false),
            ("FFT_SIGN", false),
        ] {
            assert_eq!(is_joined_from(name, &pieces), is_joined, "{name}");
        }
    }
}
