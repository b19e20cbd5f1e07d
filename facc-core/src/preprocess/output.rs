//! Reads what a preprocessor prints: the project's code, line by line, and all macros.

use super::macros::{Definition, Macros, Origin};
use super::{SourceFile, StandardFolders, lex, normal};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One of the project's files, or a name that `#line` gives to a part of one.
pub struct File {
    /// As the compiler first spelled it.
    pub name: String,
    /// The real path, if it has one.
    pub path: PathBuf,
    /// Whether the compiler read it.
    pub is_read: bool,
    visits: u32,
}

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

#[derive(Default)]
pub struct Output<'t> {
    /// The unit's own file is the first.
    pub files: Vec<File>,
    /// The lines of those files that have code, a definition, or a pragma that matters.
    pub lines: Vec<Line<'t>>,
    pub macros: Macros<'t>,
}

/// `# 12 "name" 1`, or in MSVC's form `#line 12 "name"`.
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
    pub fn read(text: &'t str, standard: &StandardFolders) -> Result<Output<'t>, String> {
        let (mut output, mut known) = (Output::default(), HashMap::new());
        let mut origin = Origin::Predefined;
        for line in text.lines() {
            let line = line.trim_ascii();
            if let Some(marker) = Marker::parse(line) {
                origin = *known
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
            .unwrap_or_else(|_| PathBuf::from(&name));
        if standard.hold(&path) {
            return Origin::StandardHeader;
        }
        let index = self
            .files
            .iter()
            .position(|file| file.path.as_os_str() == path.as_os_str());
        let index = index.unwrap_or(self.files.len());
        if index == self.files.len() {
            self.files.push(File {
                name,
                path,
                is_read: false,
                visits: 0,
            });
        }
        Origin::Project(index, 0)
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

fn definition(line: &str, origin: Origin) -> Option<(&str, Definition<'_>)> {
    let defined = line.strip_prefix("#define ");
    let rest = defined.or(line.strip_prefix("#undef "))?.trim_ascii_start();
    let (name, text) = rest.split_at(lex::token_end(rest.as_bytes(), 0));
    Some((
        name,
        Definition {
            origin,
            text: defined.map(|_| text),
        },
    ))
}

/// A file name in a line marker is a C string.
fn unescape(name: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), name.as_bytes());
    while let Some((&first, tail)) = rest.split_first() {
        let (byte, used) = match (first, tail) {
            (
                b'\\',
                [
                    high @ b'0'..=b'3',
                    middle @ b'0'..=b'7',
                    low @ b'0'..=b'7',
                    ..,
                ],
            ) => ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), 3),
            (b'\\', [b'n', ..]) => (b'\n', 1),
            (b'\\', [b't', ..]) => (b'\t', 1),
            (b'\\', [next, ..]) => (*next, 1),
            _ => (first, 0),
        };
        bytes.push(byte);
        rest = &tail[used..];
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
