//! Finds the bytes of the loops and calls that the debug information gives by line and column.

use crate::frontend::c::region::{pragmas, source};
use crate::ir::source::{Extent, FunctionSource, Position, SourceMap};
use facc_core::preprocess::lex;
use facc_core::text;
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

struct File {
    bytes: Vec<u8>,
    line_starts: Vec<usize>,
}

/// The files of one unit. Each is read when it is first needed.
pub(crate) struct Texts<'t> {
    map: &'t SourceMap,
    /// Those that can be copied, which the system's headers cannot.
    own_files: BTreeSet<PathBuf>,
    files: Vec<OnceCell<Option<File>>>,
    has_openmp: bool,
}

/// A loop in the text of its file.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    /// An index into `SourceMap::files`.
    pub file: usize,
    /// With its pragmas.
    pub bytes: Range<usize>,
    /// Where its body starts: after the brace, if it has one.
    pub body: usize,
    pub has_brace: bool,
    pub tests_first: bool,
    /// Just after the opening brace of its function.
    pub opening: usize,
}

impl<'t> Texts<'t> {
    pub fn new(map: &'t SourceMap, own_files: BTreeSet<PathBuf>, has_openmp: bool) -> Texts<'t> {
        Texts {
            map,
            own_files,
            files: map.files.iter().map(|_| OnceCell::new()).collect(),
            has_openmp,
        }
    }

    fn file(&self, number: usize) -> Option<&File> {
        let read = || {
            let path = self
                .map
                .files
                .get(number)
                .filter(|it| self.own_files.contains(*it))?;
            let bytes = std::fs::read(path).ok()?;
            // With these directives, the compiler's lines are not the file's.
            if String::from_utf8_lossy(&bytes).contains("#line ") {
                return None;
            }
            let ends = bytes
                .iter()
                .enumerate()
                .filter(|it| *it.1 == b'\n')
                .map(|it| it.0 + 1);
            Some(File {
                line_starts: [0].into_iter().chain(ends).collect(),
                bytes,
            })
        };
        self.files.get(number)?.get_or_init(read).as_ref()
    }

    fn offset(&self, position: Position) -> Option<(&[u8], usize)> {
        let file = self.file(position.file)?;
        let at = file
            .line_starts
            .get((position.line as usize).checked_sub(1)?)?
            + (position.column as usize).max(1)
            - 1;
        (at < file.bytes.len()).then_some((&file.bytes, at))
    }

    pub fn line(&self, position: Position) -> super::Line {
        let name = self.map.files[position.file]
            .file_name()
            .unwrap_or_default();
        (name.to_string_lossy().into(), position.line)
    }

    /// The text of some bytes of a file, which must have been read.
    pub fn text(&self, file: usize, bytes: Range<usize>) -> String {
        self.file(file)
            .map(|it| String::from_utf8_lossy(&it.bytes[bytes]).into())
            .unwrap_or_default()
    }

    /// `None` unless the loop is written out in a file of the project's, and a statement can go in front of it.
    pub fn of_loop(&self, function: &FunctionSource, extent: Extent) -> Option<Place> {
        let (text, start) = self.offset(extent.first)?;
        let keyword = source::word(&text[start..]);
        let after_keyword = start + keyword.len();
        let head_end = match keyword {
            b"for" | b"while" => Some(source::past_arguments(text, after_keyword))
                .filter(|it| *it > after_keyword)?,
            b"do" => after_keyword,
            _ => return None,
        };
        let first_of_body = source::code(text, head_end).next()?;
        let has_brace = text[first_of_body] == b'{';
        let head: Vec<u8> = source::code(&text[..head_end], after_keyword)
            .map(|it| text[it])
            .collect();
        let has_test = keyword != b"do"
            && !head.windows(2).any(|it| it == b";;")
            && !matches!(&head[..], b"(1)" | b"(true)");

        let opening = self
            .opening(function)
            .filter(|it| function.declared.file == extent.first.file && *it <= start)?;
        let first = pragmas::start_with(text, opening, start);
        let end = end_of_statement(text, self.offset(extent.last)?.1)?;
        if !self.is_free_to_wrap(text, opening..end, first) || keyword == b"do" && !has_brace {
            return None;
        }
        Some(Place {
            file: extent.first.file,
            bytes: first..end,
            body: if has_brace {
                first_of_body + 1
            } else {
                head_end
            },
            has_brace,
            tests_first: has_test,
            opening,
        })
    }

    /// Whether no pragma comes right before `first`, and OpenMP has no say in the function so far.
    fn is_free_to_wrap(&self, text: &[u8], so_far: Range<usize>, first: usize) -> bool {
        source::directives(text, so_far).iter().all(|group| {
            let mut pragmas = group
                .directives
                .iter()
                .filter(|it| source::word(it) == b"pragma");
            !pragmas.any(|it| {
                group.bytes.end == first
                    || self.has_openmp && String::from_utf8_lossy(it).contains("omp")
            })
        })
    }

    fn opening(&self, function: &FunctionSource) -> Option<usize> {
        let (text, line) = self.offset(function.declared)?;
        let own_line = text[line..].split(|it| *it == b'\n').next()?;
        let name = function.name.as_bytes();
        let from = line
            + own_line
                .windows(name.len().max(1))
                .position(|it| it == name)
                .unwrap_or(0);
        Some(source::code(text, from).find(|it| text[*it] == b'{')? + 1)
    }

    /// The bytes of a call that is written as the function's name and its arguments.
    pub fn of_call(&self, position: Position, name: &str) -> Option<Range<usize>> {
        let (text, start) = self.offset(position)?;
        let before = text[..start].trim_ascii_end();
        let is_member =
            before.ends_with(b".") || before.ends_with(b"->") || before.ends_with(b"::");
        let end = source::past_arguments(text, start + name.len());
        let is_plain = text::is_identifier(name) && source::word(&text[start..]) == name.as_bytes();
        (is_plain && !is_member && end > start + name.len()).then_some(start..end)
    }
}

/// The end of a statement, given the start of its last token. That may be the name of a macro.
fn end_of_statement(text: &[u8], last: usize) -> Option<usize> {
    let mut end = lex::token_end(text, last);
    if matches!(text[last], b'}' | b';') {
        return Some(if text[last] == b'}' {
            source::past_semicolon(text, end)
        } else {
            end
        });
    }
    if !source::word(&text[last..]).is_empty() {
        end = source::past_arguments(text, end);
    }
    Some(source::past_semicolon(text, end)).filter(|it| *it > end)
}
