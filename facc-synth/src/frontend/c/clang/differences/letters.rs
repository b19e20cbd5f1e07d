//! Gives names that are not ASCII one spelling. gcc's preprocessor prints `é` as `\U000000e9`, and clang's as it is.

/// The text with each such escape replaced by its character.
pub(super) fn unescaped(text: String) -> String {
    if !text.contains("\\U") {
        return text;
    }

    let mut pieces = text.split("\\U");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match leading_character(piece) {
            Some((character, rest)) if !plain.ends_with('\\') => {
                plain.push(character);
                plain += rest;
            }
            _ => plain.extend(["\\U", piece]),
        }
    }
    plain
}

/// The character that the first eight digits give, and the text after them.
fn leading_character(text: &str) -> Option<(char, &str)> {
    let (digits, rest) = text.split_at_checked(8)?;
    let character = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
    (!character.is_ascii()).then_some((character, rest))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_escapes_of_letters_are_replaced() {
        let text = r#"caf\U000000e9("C:\\Users", "\\U000000e9", "\U00000022")"#;
        let wanted = r#"café("C:\\Users", "\\U000000e9", "\U00000022")"#;
        assert_eq!(super::unescaped(text.into()), wanted);
    }
}
