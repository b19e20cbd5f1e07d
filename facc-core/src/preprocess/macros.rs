//! The macros that a preprocessor met in one unit, and what they lead to.

use super::{SourceFile, lex, normal};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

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
        text.split_at(if text.starts_with('(') {
            text.find(')').map_or(0, |end| end + 1)
        } else {
            0
        })
    }

    /// The same text for all definitions that mean the same.
    pub fn normal(&self) -> Option<String> {
        let (parameters, body) = self.parts();
        self.text.map(|_| {
            format!(
                "{} {}",
                parameters.replace(' ', ""),
                normal::normalise(&lex::tokens(body)).join(" ")
            )
        })
    }
}

/// By name, every definition in its order.
#[derive(Default)]
pub struct Macros<'t>(pub HashMap<&'t str, Vec<Definition<'t>>>);

impl<'t> Macros<'t> {
    pub fn definitions(&self, name: &str) -> &[Definition<'t>] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn is_own(&self, name: &str) -> bool {
        self.definitions(name)
            .iter()
            .any(|definition| definition.origin.is_own())
    }

    /// The user's definitions of the macros that change what the standard headers mean.
    pub fn settings(&self) -> Vec<(&'t str, &Definition<'t>)> {
        let mut found = Vec::new();
        for (name, definitions) in self.0.iter().filter(|(name, _)| is_setting(name)) {
            found.extend(
                definitions
                    .iter()
                    .filter(|it| it.origin.is_own())
                    .map(|definition| (*name, definition)),
            );
        }
        found.sort_by_key(|(name, _)| *name);
        found
    }

    pub fn is_predefined(&self, name: &str) -> bool {
        self.definitions(name)
            .first()
            .is_some_and(|definition| definition.origin == Origin::Predefined)
    }

    /// Its definition before the first file is read.
    pub fn at_start(&self, name: &str) -> Option<&Definition<'t>> {
        let early = |definition: &&Definition| {
            matches!(definition.origin, Origin::Predefined | Origin::CommandLine)
        };
        self.definitions(name)
            .iter()
            .rfind(early)
            .filter(|definition| definition.text.is_some())
    }

    /// What a macro that is not the user's stands for, in words that are the same for every compiler.
    ///
    /// Of a standard header's macros, only those that come to a number have a value. The rest, such as `assert` and
    /// `isnan`, mean what the standard says, however they are written.
    pub fn value(&self, name: &str) -> Option<String> {
        let mut tokens = Vec::new();
        self.expand(name, &mut Vec::new(), &mut tokens)?;

        // Compilers print the limits of `long double` with more or fewer digits.
        if let [literal] = &mut tokens[..]
            && literal.contains('.')
        {
            *literal = literal.trim_end_matches('L');
        }

        let mut tokens = normal::normalise(&tokens);
        if self.is_predefined(name) {
            return Some(tokens.join(" "));
        }
        tokens.retain(|token| token != "(" && token != ")");
        let digits = if tokens.first()? == "-" {
            &tokens[1..]
        } else {
            &tokens[..]
        };
        matches!(digits, [number] if number.starts_with(|c: char| c.is_ascii_digit()))
            .then(|| tokens.concat())
    }

    /// `None` unless it is a macro without parameters. `active` has those that are being expanded.
    fn expand(
        &self,
        name: &str,
        active: &mut Vec<String>,
        tokens: &mut Vec<&'t str>,
    ) -> Option<()> {
        let (parameters, body) = self
            .definitions(name)
            .iter()
            .rfind(|it| it.text.is_some())?
            .parts();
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
        let (mut reached, mut waiting) = (HashSet::new(), Vec::from_iter(words));
        while let Some(word) = waiting.pop() {
            if !reached.insert(word) {
                continue;
            }
            for definition in self
                .definitions(word)
                .iter()
                .filter(|definition| follows(definition.origin))
            {
                let tokens = lex::tokens(definition.parts().1).into_iter();
                waiting.extend(tokens.filter(|token| {
                    lex::is_word(token) || *token == "##" && definition.origin.is_own()
                }));
            }
        }
        reached
    }

    /// The user's macros whose names can be joined from digits and from the words of these files and of the flags.
    pub fn pasted(&self, files: &[Arc<SourceFile>]) -> BTreeSet<&'t str> {
        let mut pieces: HashSet<&str> = files
            .iter()
            .flat_map(|file| &file.vocabulary)
            .map(String::as_str)
            .collect();
        for definition in self
            .0
            .values()
            .flatten()
            .filter(|it| it.origin == Origin::CommandLine)
        {
            pieces.extend(lex::tokens(definition.parts().1));
        }
        self.0
            .keys()
            .copied()
            .filter(|name| self.is_own(name) && is_joined_from(name, &pieces))
            .collect()
    }
}

fn is_setting(name: &str) -> bool {
    let is_for_cpp = name.starts_with("_GLIBCXX_") || name.starts_with("_LIBCPP_");
    is_for_cpp || matches!(name, "NDEBUG" | "_FILE_OFFSET_BITS" | "_TIME_BITS")
}

/// Whether the name is two or more of the pieces, or of numbers, one after another.
fn is_joined_from(name: &str, pieces: &HashSet<&str>) -> bool {
    let mut can_end = vec![false; name.len() + 1];
    can_end[0] = true;
    for start in 0..name.len() {
        if !can_end[start] {
            continue;
        }
        for (end, can_end_here) in can_end.iter_mut().enumerate().skip(start + 1) {
            let Some(piece) = name.get(start..end).filter(|piece| *piece != name) else {
                continue;
            };
            *can_end_here |= pieces.contains(piece) || piece.as_bytes()[0].is_ascii_digit();
        }
    }
    can_end[name.len()]
}
