//! Facts that the user states, because no experiment can show them. `.hint("fft", "scratch(work)")` is one.

use crate::error::{Error, Fault};
use crate::text;

/// What a hint says about its subject.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    /// Nothing reads what the function leaves in this array, plan or global.
    Scratch,
    /// No caller reads or writes the members of this plan.
    Opaque,
    /// So many of each integer's upper bits are never needed.
    Headroom(u32),
}

const KEYWORDS: [&str; 3] = ["scratch", "opaque", "headroom"];
const FORMS: &str = "the hints are scratch(NAME), opaque(NAME) and headroom(NAME, BITS)";

#[derive(Clone, Debug, PartialEq)]
pub struct Hint {
    pub function: String,
    pub claim: Claim,
    /// The parameter or global that the hint is about.
    pub subject: String,
}

impl Claim {
    /// `arguments` are those after the subject.
    fn parse(keyword: &str, arguments: &[&str]) -> Option<Claim> {
        match (keyword, arguments) {
            ("scratch", []) => Some(Claim::Scratch),
            ("opaque", []) => Some(Claim::Opaque),
            ("headroom", [bits]) => match bits.parse() {
                Ok(bits @ 0..32) => Some(Claim::Headroom(bits)),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Hint {
    pub fn new(function: &str, claim: Claim, subject: &str) -> Hint {
        Hint {
            function: function.into(),
            claim,
            subject: subject.into(),
        }
    }

    /// Reads the two arguments of `Build::hint`.
    pub fn parse(function: &str, hint: &str) -> Result<Hint, Error> {
        let unclosed = hint.trim().strip_suffix(')').unwrap_or_default();
        let (keyword, inner) = unclosed.split_once('(').unwrap_or_default();
        let keyword = keyword.trim();
        let arguments: Vec<&str> = inner.split(',').map(str::trim).collect();

        if let Some(claim) = Claim::parse(keyword, &arguments[1..]) {
            if text::is_identifier(arguments[0]) {
                return Ok(Hint::new(function, claim, arguments[0]));
            }
        }

        let problem = if keyword.is_empty() || KEYWORDS.contains(&keyword) {
            format!("cannot be read: {FORMS}")
        } else if let Some(meant) = text::most_like(keyword, KEYWORDS) {
            format!(
                "is not a known hint: did you mean `{meant}({})`?",
                inner.trim()
            )
        } else {
            format!("is not a known hint: {FORMS}")
        };
        let call = format!(".hint({function:?}, {hint:?})");
        Err(Fault::Hint { call, problem }.into())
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

    /// The error for a hint that does not fit the code. `problem` goes on from the line of build.rs.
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
            let hint = ["scratch(work)", "opaque(plan)", "headroom(z, 5)"][below(3)];
            let mut letters: Vec<char> = hint.chars().collect();
            let at = below(letters.len());
            let other = below(letters.len());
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
