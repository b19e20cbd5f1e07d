//! Small tools for text: names and paths that stay plain text wherever they land, suggestions, and wrapping.

/// Editors on Windows put this at the start of a file.
pub const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

pub fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

/// Whether `name` is an identifier of C.
pub fn is_identifier(name: &str) -> bool {
    !name.is_empty() && !name.starts_with(|c: char| c.is_ascii_digit()) && name == identifier(name)
}

/// The name with everything that C does not allow in an identifier replaced.
pub fn identifier(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

/// As [`identifier`], but a character that is not ASCII becomes its number, so that `fft_α` and `fft_β` stay apart.
pub fn distinct_identifier(name: &str) -> String {
    let mut spelled = String::new();
    for character in name.chars() {
        if character.is_ascii() {
            spelled.push(character);
        } else {
            spelled += &format!("u{:04X}", u32::from(character));
        }
    }
    identifier(&spelled)
}

/// A C string literal. A question mark is escaped because it can start a trigraph.
pub fn c_string(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text.bytes() {
        match byte {
            b'"' | b'\\' | b'?' | ..0x20 | 0x7F.. => literal += &format!("\\{byte:03o}"),
            _ => literal.push(char::from(byte)),
        }
    }
    literal + "\""
}

/// Text that cannot end a C comment, start another or join two lines.
pub fn c_comment(text: &str) -> String {
    one_line(text)
        .replace('\\', "/")
        .replace("*/", "* /")
        .replace("/*", "/ *")
        .replace("??", "? ?")
}

/// The text with a space in the place of each line break, tab or other control character.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

pub fn contains_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

/// The candidate that `name` is probably a misspelling of, for a "did you mean". Of equally near ones it is the first.
pub fn most_like<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let nearest = candidates
        .into_iter()
        .min_by_key(|candidate| distance(name, candidate))?;
    let tolerance = 1 + name.len() / 4;
    (distance(name, nearest) <= tolerance).then_some(nearest)
}

fn distance(first: &str, second: &str) -> usize {
    strsim::damerau_levenshtein(&first.to_lowercase(), &second.to_lowercase())
}

/// Joins `pieces` with spaces into lines of about `width`, with `indent` before each later line.
pub fn wrap<'a>(pieces: impl IntoIterator<Item = &'a str>, width: usize, indent: &str) -> String {
    let mut text = String::new();
    let mut column = indent.len();
    for piece in pieces {
        if text.is_empty() {
            // The first piece needs no separator.
        } else if column + 1 + piece.len() <= width {
            text.push(' ');
            column += 1;
        } else {
            text.push('\n');
            text += indent;
            column = indent.len();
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
        assert_eq!(distinct_identifier("a::fft_α"), "a__fft_u03B1");
    }

    #[test]
    fn the_indent_counts_towards_every_line() {
        assert_eq!(
            wrap("aa bb cc dddddddd e".split(' '), 7, "  "),
            "aa bb\n  cc\n  dddddddd\n  e"
        );
    }

    #[test]
    fn only_near_names_are_suggested() {
        assert_eq!(most_like("ftt", ["window", "fft"]), Some("fft"));
        assert_eq!(most_like("resample", ["window", "fft"]), None);
    }
}
