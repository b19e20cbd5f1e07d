//! Keeps names and paths as plain text wherever they land.

pub fn is_identifier(name: &str) -> bool {
    !name.is_empty() && !name.starts_with(|c: char| c.is_ascii_digit()) && name == identifier(name)
}

/// The name with everything that C does not allow in an identifier replaced.
pub fn identifier(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

/// A C string literal. A question mark is escaped because it can start a trigraph.
pub fn c_string(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' | ..0x20 | 0x7F.. => format!("\\{byte:03o}"),
        _ => char::from(byte).to_string(),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

/// Text that cannot end a C comment, start another or join two lines.
pub fn c_comment(text: &str) -> String {
    one_line(text)
        .replace('\\', "/")
        .replace("*/", "* /")
        .replace("/*", "/ *")
        .replace("??", "? ?")
}

pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// The candidate that `name` is probably a misspelling of.
pub fn most_like<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |candidate: &str| {
        strsim::damerau_levenshtein(&name.to_lowercase(), &candidate.to_lowercase())
    };
    candidates
        .into_iter()
        .min_by_key(|c| distance(c))
        .filter(|c| distance(c) <= 1 + name.len() / 4)
}

/// Joins `pieces` with spaces into lines of about `width`, with `indent` before each later line.
pub fn wrap<'a>(pieces: impl IntoIterator<Item = &'a str>, width: usize, indent: &str) -> String {
    let mut text = String::new();
    let mut column = indent.len();
    for piece in pieces {
        if !text.is_empty() {
            let fits = column + 1 + piece.len() <= width;
            text += &if fits {
                " ".to_owned()
            } else {
                format!("\n{indent}")
            };
            column = if fits { column + 1 } else { indent.len() };
        }
        text += piece;
        column += piece.len();
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hostile_paths_stay_text() {
        assert_eq!(
            c_string("a\"b\\c\n??/é"),
            r#""a\042b\134c\012\077\077/\303\251""#
        );
        assert_eq!(c_comment("x*/int y;/*\n*\\"), "x* /int y;/ * * /");
        assert_eq!(identifier("my fft-2.c"), "my_fft_2_c");
    }

    #[test]
    fn only_near_names_are_suggested() {
        assert_eq!(most_like("ftt", ["window", "fft"]), Some("fft"));
        assert_eq!(most_like("resample", ["window", "fft"]), None);
    }
}
