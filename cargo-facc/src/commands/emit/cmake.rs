//! The CMake file. Every path in it is relative to its own folder, and is quoted.

use super::check::{ADVICE, Input};
use super::copies::Replaced;
use super::{Files, paths};
use anyhow::Result;
use std::path::Path;

/// The project's language standard, arithmetic and warnings are not meant for FACC's own files.
const OWN_OPTIONS: &str = "-std=gnu11 -fno-fast-math -w";

pub fn file(
    library: &str,
    out: &Path,
    files: &Files,
    replaced: &Replaced,
    inputs: &[Input],
) -> Result<String> {
    let mut checks = String::new();
    for input in inputs {
        let path = quoted(&input.path);
        let is_required = if input.is_required { "TRUE" } else { "FALSE" };
        let digests = input.fingerprint.digest_list();
        checks += &format!("    facc_check_{library}({path} {is_required} {digests})\n");
    }

    let mut sources = String::new();
    for name in files.keys() {
        let arguments = if replaced.contains_key(name) {
            quoted(name)
        } else if name.ends_with(".c") {
            format!("{} {OWN_OPTIONS}", quoted(name))
        } else {
            continue;
        };
        sources += &format!("    facc_source_{library}(\"${{target}}\" {arguments})\n");
    }
    for source in replaced.values() {
        let path = quoted(&paths::relative(out, source.as_ref())?);
        sources += &format!("    facc_leave_out_{library}({path})\n");
    }

    Ok(format!(
        include_str!("templates/library.cmake.in"),
        library = library,
        checks = checks,
        sources = sources,
        ADVICE = ADVICE
    ))
}

/// A semicolon stays as it is. The CMake code escapes it where a path goes into a list.
fn quoted(path: &str) -> String {
    let mut quoted = String::from('"');
    for character in path.chars() {
        if matches!(character, '\\' | '"' | '$' | '@') {
            quoted.push('\\');
        }
        quoted.push(character);
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_quoted_path_names_no_variable() {
        assert_eq!(
            super::quoted(r#"a\b "${c}" @d@;"#),
            r#""a\\b \"\${c}\" \@d\@;""#
        );
    }
}
