//! Facts that the user states, because no experiment can show them.

use crate::error::{Error, Fault};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Claim {
    Scratch,
    Opaque,
}

const CLAIMS: [(&str, Claim); 2] = [("scratch", Claim::Scratch), ("opaque", Claim::Opaque)];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Hint {
    pub function: String,
    pub claim: Claim,
    /// A parameter or global.
    pub subject: String,
}

impl Hint {
    pub fn new(function: &str, claim: Claim, subject: &str) -> Hint {
        Hint { function: function.into(), claim, subject: subject.into() }
    }

    pub fn parse(function: &str, hint: &str) -> Result<Hint, Error> {
        let wrong = |problem: String| Fault::Hint { call: format!(".hint({function:?}, {hint:?})"), problem };
        let forms = "the hints are scratch(NAME) and opaque(NAME)";
        let parts = hint.trim().strip_suffix(')').and_then(|inner| inner.split_once('('));
        let parts = parts.map(|(word, subject)| (word.trim(), subject.trim()));
        let Some((word, subject)) = parts.filter(|(_, subject)| text::is_identifier(subject)) else {
            return Err(wrong(format!("cannot be read: {forms}, with one name each")).into());
        };
        match CLAIMS.iter().find(|(known, _)| *known == word) {
            Some((_, claim)) => Ok(Hint::new(function, *claim, subject)),
            None => Err(wrong(match text::most_like(word, CLAIMS.map(|(known, _)| known)) {
                Some(meant) => format!("is not a known hint: did you mean `{meant}({subject})`?"),
                None => format!("is not a known hint: {forms}"),
            })
            .into()),
        }
    }

    /// The line of build.rs that states it.
    pub fn call(&self) -> String {
        let word = CLAIMS.iter().find(|(_, claim)| *claim == self.claim).map_or("", |(word, _)| word);
        format!(".hint({:?}, \"{word}({})\")", self.function, self.subject)
    }

    pub fn error(&self, problem: String) -> Error {
        Fault::Hint { call: self.call(), problem }.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spaces_do_not_matter_and_the_printed_line_is_canonical() {
        let hint = Hint::parse("fft", " scratch ( work ) ").unwrap();
        assert_eq!(hint, Hint::new("fft", Claim::Scratch, "work"));
        assert_eq!(hint.call(), r#".hint("fft", "scratch(work)")"#);
    }

    #[test]
    fn malformed_hints_say_what_is_expected() {
        for text in ["", "scratch", "scratch()", "scratch(a, b)", "scratch(a", "scratch(a)b", "scratch(1)"] {
            assert!(Hint::parse("f", text).unwrap_err().to_string().contains("scratch(NAME)"), "{text}");
        }
        assert!(Hint::parse("f", "scrach(w)").unwrap_err().to_string().contains("did you mean `scratch(w)`?"));
    }
}
