//! Reads what a preprocessor prints: the project's code, line by line, and all macros.

use super::file::SourceFile;
use super::macros::{Definition, Macros, Origin};
use super::standard::StandardFolders;
use super::{lex, normal};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One of the project's files, or a name that `#line` gives to a part of one.
pub struct File {
    /// The name as the compiler first spelled it.
    pub name: String,
    /// The real path, if it has one.
    pub path: PathBuf,
    /// Whether the compiler read it.
    pub is_read: bool,
    /// How often the compiler has started on it so far.
    visits: u32,
}

/// A line of the preprocessed text that comes from one of the project's files.
pub struct Line<'t> {
    /// An index into the files.
    pub file: usize,
    pub number: u32,
    /// How often the compiler has started on that file so far.
    pub visit: u32,
    pub text: &'t str,
    /// If the line is a `#define` or an `#undef`: the macro's name, and the definition.
    pub defines: Option<(&'t str, Definition<'t>)>,
}

/// The preprocessed text of one unit.
#[derive(Default)]
pub struct Output<'t> {
    /// The unit's own file is the first.
    pub files: Vec<File>,
    /// The lines of those files that have code, a definition, or a pragma that matters.
    pub lines: Vec<Line<'t>>,
    pub macros: Macros<'t>,
}

/// A line marker: `# 12 "name" 1`, or in MSVC's form `#line 12 "name"`.
pub struct Marker<'t> {
    pub number: u32,
    pub name: &'t str,
    /// False if the file is returned to or renamed.
    may_enter: bool,
}

impl Marker<'_> {
    pub fn parse(line: &str) -> Option<Marker<'_>> {
        let by_msvc = line.strip_prefix("#line ");
        let (number, rest) = by_msvc.or(line.strip_prefix("# "))?.split_once(" \"")?;
        let (name, flags) = rest.rsplit_once('"')?;
        Some(Marker {
            number: number.parse().ok()?,
            name,
            may_enter: by_msvc.is_some() || flags.contains('1'),
        })
    }
}

impl<'t> Output<'t> {
    /// Reads what `preprocess::run` gives.
    pub fn read(text: &'t str, standard: &StandardFolders) -> Result<Output<'t>, String> {
        let mut output = Output::default();
        let mut origins = HashMap::new();
        let mut origin = Origin::Predefined;
        for line in text.lines() {
            let line = line.trim_ascii();
            if let Some(marker) = Marker::parse(line) {
                origin = *origins
                    .entry(marker.name)
                    .or_insert_with(|| output.origin_of(marker.name, standard));
                if let Origin::Project(file, number) = &mut origin {
                    *number = marker.number;
                    output.files[*file].is_read |= marker.may_enter || *file == 0;
                    output.files[*file].visits += u32::from(marker.may_enter && marker.number == 1);
                }
                continue;
            }

            if !line.is_empty() {
                output.add(line, origin);
            }
            if let Origin::Project(_, number) = &mut origin {
                *number += 1;
            }
        }

        if output.files.is_empty() {
            Err("the preprocessor does not say which files it reads".into())
        } else {
            Ok(output)
        }
    }

    /// Where the lines after a marker with this name come from. A new file of the project's is added to `files`.
    fn origin_of(&mut self, escaped: &str, standard: &StandardFolders) -> Origin {
        if escaped.starts_with("<command") {
            return Origin::CommandLine;
        }
        // With `-g`, gcc also names its working folder, and ends that with two slashes.
        if escaped == "<built-in>" || escaped.ends_with("//") {
            return Origin::Predefined;
        }

        let name = unescape(escaped);
        let path = Path::new(&name)
            .canonicalize()
            .unwrap_or(PathBuf::from(&name));
        if standard.hold(&path) {
            return Origin::StandardHeader;
        }

        if let Some(index) = self
            .files
            .iter()
            .position(|file| file.path.as_os_str() == path.as_os_str())
        {
            return Origin::Project(index, 0);
        }
        self.files.push(File {
            name,
            path,
            is_read: false,
            visits: 0,
        });
        Origin::Project(self.files.len() - 1, 0)
    }

    fn add(&mut self, text: &'t str, origin: Origin) {
        let is_directive = text.as_bytes()[0] == b'#';
        let defines = if is_directive {
            definition(text, origin)
        } else {
            None
        };
        if let Some((name, definition)) = defines {
            self.macros.0.entry(name).or_default().push(definition);
        }

        let Origin::Project(file, number) = origin else {
            return;
        };
        if !is_directive || defines.is_some() || !normal::is_advice(text) {
            self.lines.push(Line {
                file,
                number,
                visit: self.files[file].visits,
                text,
                defines,
            });
        }
    }

    /// The lines that are no definitions of macros.
    pub fn code(&self) -> impl Iterator<Item = &Line<'t>> {
        self.lines.iter().filter(|line| line.defines.is_none())
    }

    /// The project's files as they are written, in the order of `files`.
    ///
    /// `None` if the lines do not show for certain which stretches the compiler took and what its macros were.
    pub fn sources(&self) -> Option<Vec<Arc<SourceFile>>> {
        let mut sources = Vec::new();
        for file in &self.files {
            let source = SourceFile::read(&file.path).ok()?;
            // All of a macro's output is put on the line of its name, whichever arguments an `#if` chose.
            let hides_branch = source
                .around_conditionals
                .iter()
                .any(|word| self.macros.0.contains_key(word.as_str()));
            if source.is_irregular || hides_branch {
                return None;
            }
            sources.push(source);
        }
        Some(sources)
    }
}

/// Reads a `#define` or an `#undef`, and gives the macro's name with it.
fn definition(line: &str, origin: Origin) -> Option<(&str, Definition<'_>)> {
    let defined = line.strip_prefix("#define ");
    let rest = defined.or(line.strip_prefix("#undef "))?.trim_ascii_start();
    let (name, text) = rest.split_at(lex::token_end(rest.as_bytes(), 0));
    let text = defined.and(Some(text));
    Some((name, Definition { origin, text }))
}

/// Undoes the escapes of a file name in a line marker, which is a C string.
fn unescape(name: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = name.as_bytes();
    while !rest.is_empty() {
        let (byte, length) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'), 4)
            }
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', escaped, ..] => (escaped, 2),
            _ => (rest[0], 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_projects_lines_are_kept_but_all_macros() {
        let text = r#"# 0 "<built-in>"
#define __GNUC__ 12
# 1 "caf\303\251.c"
# 1 "/sdk/math.h" 1
#define M_PI 3.14
double cos(double);
# 2 "caf\303\251.c" 2
#define N 8
#pragma GCC diagnostic push

int x[8];
"#;
        let output = Output::read(text, &StandardFolders(vec!["/sdk".into()])).unwrap();
        let lines: Vec<(u32, &str)> = output
            .lines
            .iter()
            .map(|line| (line.number, line.text))
            .collect();

        assert_eq!(output.files[0].name, "café.c");
        assert_eq!(lines, [(2, "#define N 8"), (5, "int x[8];")]);
        assert_eq!(
            ["__GNUC__", "M_PI", "N"].map(|name| output.macros.definitions(name)[0].origin),
            [
                Origin::Predefined,
                Origin::StandardHeader,
                Origin::Project(0, 2)
            ]
        );
    }
}
