//! Lays out generated C.

/// Indents each line by the braces around it, and drops blank lines inside braces.
pub fn indent(code: &str) -> String {
    let mut text = String::new();
    let mut depth = 0;
    for line in code.lines().map(str::trim) {
        if line.is_empty() && (depth > 0 || text.is_empty() || text.ends_with("\n\n")) {
            continue;
        }

        let outdent = usize::from(line.starts_with('}') || line.ends_with(':'));
        if !line.starts_with('#') {
            text += &"    ".repeat(depth - outdent);
        }
        text += line;
        text += "\n";
        depth = depth + line.matches('{').count() - line.matches('}').count();
    }
    text
}

/// `head { body }` on several lines, as for an `if` or a loop.
pub fn block(head: &str, body: &str) -> String {
    format!("{head} {{\n{body}\n}}")
}

/// Joins the items that are not empty with commas.
pub fn list<S: AsRef<str>>(items: &[S]) -> String {
    let given: Vec<&str> = items
        .iter()
        .map(S::as_ref)
        .filter(|item| !item.is_empty())
        .collect();
    given.join(", ")
}
