//! Facts that the user states, because no experiment can show them.

use crate::error::{Error, Fault};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    Scratch,
    Opaque,
    /// So many of an integer's upper bits are never needed.
    Headroom(u32),
}

const WORDS: [&str; 3] = ["scratch", "opaque", "headroom"];

#[derive(Clone, Debug, PartialEq)]
pub struct Hint {
    pub function: String,
    pub claim: Claim,
    /// A parameter or global.
    pub subject: String,
}

impl Hint {
    pub fn new(function: &str, claim: Claim, subject: &str) -> Hint {
        Hint {
            function: function.into(),
            claim,
            subject: subject.into(),
        }
    }

    pub fn parse(function: &str, hint: &str) -> Result<Hint, Error> {
        let wrong = |problem: String| Fault::Hint {
            call: format!(".hint({function:?}, {hint:?})"),
            problem,
        };
        let forms = "the hints are scratch(NAME), opaque(NAME) and headroom(NAME, BITS)";
        let (word, inner) = hint
            .trim()
            .strip_suffix(')')
            .and_then(|inner| inner.split_once('('))
            .unwrap_or_default();
        let (word, arguments) = (word.trim(), Vec::from_iter(inner.split(',').map(str::trim)));
        let claim = match (word, &arguments[1..]) {
            ("scratch", []) => Some(Claim::Scratch),
            ("opaque", []) => Some(Claim::Opaque),
            ("headroom", [bits]) => bits
                .parse()
                .ok()
                .filter(|bits| *bits < 32)
                .map(Claim::Headroom),
            _ => None,
        };
        let problem = match (claim, text::most_like(word, WORDS)) {
            (Some(claim), _) if text::is_identifier(arguments[0]) => {
                return Ok(Hint::new(function, claim, arguments[0]));
            }
            _ if word.is_empty() || WORDS.contains(&word) => format!("cannot be read: {forms}"),
            (_, Some(meant)) => format!(
                "is not a known hint: did you mean `{meant}({})`?",
                inner.trim()
            ),
            (_, None) => format!("is not a known hint: {forms}"),
        };
        Err(wrong(problem).into())
    }

    /// The line of build.rs that states it.
    pub fn call(&self) -> String {
        let claim = match self.claim {
            Claim::Scratch => format!("scratch({})", self.subject),
            Claim::Opaque => format!("opaque({})", self.subject),
            Claim::Headroom(bits) => format!("headroom({}, {bits})", self.subject),
        };
        format!(".hint({:?}, {claim:?})", self.function)
    }

    pub fn error(&self, problem: String) -> Error {
        Fault::Hint {
            call: self.call(),
            problem,
        }
        .into()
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
        assert_eq!(
            Hint::parse("f", "headroom(z,5)").unwrap().call(),
            r#".hint("f", "headroom(z, 5)")"#
        );
    }

    #[test]
    fn a_damaged_hint_is_refused_with_its_text_or_is_one_that_reads_back() {
        let mut state = 1_u64;
        let mut below = |limit: usize| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            (state >> 33) as usize % limit
        };
        for _ in 0..2000 {
            let mut letters = Vec::from_iter(
                ["scratch(work)", "opaque(plan)", "headroom(z, 5)"][below(3)].chars(),
            );
            let (at, other) = (below(letters.len()), below(letters.len()));
            match below(3) {
                0 => letters.truncate(at),
                1 => letters.swap(at, other),
                _ => letters.insert(
                    at,
                    ['\r', '\n', ' ', '(', ',', '9', 'é', '\u{FEFF}'][other % 8],
                ),
            }
            match Hint::parse("f", &String::from_iter(letters)) {
                Ok(hint) => assert_eq!(
                    Hint::parse("f", hint.call().split('"').nth(3).unwrap()).unwrap(),
                    hint
                ),
                Err(error) => {
                    assert!(
                        error.to_string().contains(".hint(\"f\"")
                            && error.to_string().contains("help: ")
                    )
                }
            }
        }
    }

    #[test]
    fn malformed_hints_say_what_is_expected() {
        for text in [
            "",
            "scratch",
            "scratch()",
            "scratch(a, b)",
            "scratch(a",
            "scratch(a)b",
            "scratch(1)",
            "headroom(a)",
            "headroom(a, 32)",
        ] {
            assert!(
                Hint::parse("f", text)
                    .unwrap_err()
                    .to_string()
                    .contains("scratch(NAME)"),
                "{text}"
            );
        }
        assert!(
            Hint::parse("f", "scrach(w)")
                .unwrap_err()
                .to_string()
                .contains("did you mean `scratch(w)`?")
        );
    }
}
