//! Writes the copies of a unit's files.
//!
//! A compiler looks for `#include "name"` beside the file that has the directive, and only then along its search path.
//! A copy lies elsewhere, so a header that is beside the original is named by its absolute path. The search path stays as
//! it is: a folder that is added there would also serve the directives of every other file.

use super::{Inclusion, Patch};
use crate::preprocess::SourceFile;
use crate::toolchain::Source;
use crate::{error, text};
use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// What keeps the names in `__FILE__` and `__BASE_FILE__` as they were.
#[derive(Default)]
pub(super) struct Spellings {
    /// The compiler's name for each of the project's files, by its real path.
    pub names: BTreeMap<PathBuf, String>,
    pub uses_base_file: bool,
}

impl Spellings {
    /// The compiler's name for `file`.
    pub fn of(&self, file: &Path) -> String {
        match file
            .canonicalize()
            .ok()
            .and_then(|real| self.names.get(&real))
        {
            Some(name) => name.clone(),
            None => file.to_string_lossy().into(),
        }
    }
}

/// What has been written for one unit.
pub(super) struct Copies {
    /// What the compiler is to be given.
    pub source: Source,
    /// All the files. The copy of the unit itself comes first.
    pub files: Vec<PathBuf>,
}

/// Bytes of a file, and what takes their place.
#[derive(PartialEq)]
struct Edit {
    bytes: Range<usize>,
    text: String,
}

struct Writer<'w> {
    patch: &'w Patch,
    inclusions: &'w [Inclusion],
    spellings: &'w Spellings,
    stem: &'w Path,
    /// The files that are included as copies. The first has the number 1, since the unit itself has 0.
    headers: &'w [&'w str],
    /// The working folder, spelled as no path of the user's is.
    prefix: String,
    uses_prefix: bool,
}

/// Writes the copies for the file `unit`, as `<stem>-0.c`, `<stem>-1.c` and so on.
pub(super) fn write(
    patch: &Patch,
    unit: &str,
    inclusions: &[Inclusion],
    spellings: &Spellings,
    stem: &Path,
) -> Result<Copies, String> {
    let folder =
        std::env::current_dir().map_err(|error| format!("there is no working folder: {error}"))?;
    let headers = &headers_to_copy(patch, inclusions);
    let mut writer = Writer {
        patch,
        inclusions,
        spellings,
        stem,
        headers,
        prefix: format!("{}/././", folder.display()),
        uses_prefix: false,
    };
    let mut source = Source::plain(&writer.path(0));
    let mut files = vec![writer.path(0)];

    let mut before = patch.before.clone();
    if spellings.uses_base_file {
        let name = text::c_string(unit);
        before += &format!("#undef __BASE_FILE__\n#define __BASE_FILE__ {name}\n");
    }

    for (number, &header) in (1..).zip(headers) {
        writer.copy(header, number, "", "")?;
        files.push(writer.path(number));
        if is_forced(header, inclusions) {
            source
                .forced_copies
                .push((header.into(), writer.path(number)));
        }
    }

    // What `-include` names is read before the unit's first line, so the text for that place needs a file of its own.
    if !source.forced_copies.is_empty() {
        let prelude = writer.path(headers.len() + 1);
        error::write(&prelude, mem::take(&mut before)).map_err(|error| error.to_string())?;
        files.push(prelude.clone());
        source.prelude = Some(prelude);
    }
    writer.copy(unit, 0, &before, &patch.after)?;

    if writer.uses_prefix {
        source.added_prefix = Some(writer.prefix);
    }
    Ok(Copies { source, files })
}

/// Whether the flag `-include` names the header.
fn is_forced(header: &str, inclusions: &[Inclusion]) -> bool {
    inclusions
        .iter()
        .any(|inclusion| inclusion.included == header && inclusion.from.is_empty())
}

/// The included files that have an insertion, and all on the way to those. A unit that includes itself is among them.
pub(super) fn headers_to_copy<'p>(patch: &'p Patch, inclusions: &'p [Inclusion]) -> Vec<&'p str> {
    let mut waiting: Vec<&str> = patch
        .insertions
        .iter()
        .map(|insertion| insertion.file.as_str())
        .collect();
    let mut headers = Vec::new();
    while let Some(file) = waiting.pop() {
        let mut includers = Vec::new();
        for inclusion in inclusions {
            if inclusion.included == file {
                includers.push(inclusion.from.as_str());
            }
        }

        if !includers.is_empty() && !headers.contains(&file) {
            headers.push(file);
            waiting.extend(includers);
        }
    }
    headers
}

impl Writer<'_> {
    fn name(&self, number: usize) -> String {
        let stem = self.stem.file_name().unwrap_or_default();
        format!("{}-{number}.c", stem.to_string_lossy())
    }

    fn path(&self, number: usize) -> PathBuf {
        self.stem.with_file_name(self.name(number))
    }

    /// Writes copy number `number`, with the texts `before` and `after` around that of `file`.
    fn copy(&mut self, file: &str, number: usize, before: &str, after: &str) -> Result<(), String> {
        let original = SourceFile::read(Path::new(file))?;

        let mut edits = self.redirect_directives(file, &original);
        self.redirect_neighbours(file, &original, &mut edits);
        for insertion in &self.patch.insertions {
            if insertion.file == file {
                edits.push(Edit {
                    bytes: insertion.at..insertion.at,
                    text: insertion.text.clone(),
                });
            }
        }
        let edited = apply(&original.bytes, edits).ok_or(format!("{file} has changed"))?;

        let name = text::c_string(&self.spellings.of(Path::new(file)));
        let head = format!("{before}#line 1 {name}\n");
        // A byte-order mark is only allowed at the very start of a file.
        let body = text::without_byte_order_mark(&edited);
        let contents = [head.as_bytes(), body, b"\n\n", after.as_bytes()].concat();
        error::write(&self.path(number), contents).map_err(|error| error.to_string())
    }

    /// Rewrites the directives of `file` that lead to a copied header, or that only the preprocessor can follow: those
    /// with a macro for a name, and `#include_next`.
    fn redirect_directives(&mut self, file: &str, original: &SourceFile) -> Vec<Edit> {
        let folder = Path::new(file).with_file_name("");
        let mut edits = Vec::new();
        for inclusion in self.inclusions {
            if inclusion.from != file {
                continue;
            }
            let bytes = inclusion.directive.clone();
            let directive =
                String::from_utf8_lossy(original.bytes.get(bytes.clone()).unwrap_or_default());
            let included = Path::new(&inclusion.included);
            let is_computed = !directive.ends_with(['"', '>']);

            let name = if let Some(index) = self
                .headers
                .iter()
                .position(|header| *header == inclusion.included)
            {
                self.name(index + 1)
            } else if is_computed && included.starts_with(&folder)
                || directive.contains("include_next")
            {
                self.absolute_path(included)
            } else {
                continue;
            };

            let line_breaks = "\n".repeat(directive.matches('\n').count());
            let text = format!("#include {}{line_breaks}", quoted(&name));
            edits.push(Edit { bytes, text });
        }
        edits
    }

    /// Adds edits that name the headers beside `file` by their absolute paths, unless a directive is rewritten already.
    fn redirect_neighbours(&mut self, file: &str, original: &SourceFile, edits: &mut Vec<Edit>) {
        let folder = Path::new(file).with_file_name("");
        for name in &original.quoted_headers {
            let neighbour = folder.join(&*String::from_utf8_lossy(&original.bytes[name.clone()]));
            if neighbour.is_file() && !edits.iter().any(|edit| edit.bytes.contains(&name.start)) {
                edits.push(Edit {
                    bytes: name.start - 1..name.end + 1,
                    text: quoted(&self.absolute_path(&neighbour)),
                });
            }
        }
    }

    fn absolute_path(&mut self, header: &Path) -> String {
        let name = self.spellings.of(header);
        if Path::new(&name).is_absolute() {
            return name;
        }
        self.uses_prefix = true;
        format!("{}{name}", self.prefix)
    }
}

/// Delimits the name of a header, in which nothing can be escaped.
fn quoted(name: &str) -> String {
    if name.contains('"') {
        format!("<{name}>")
    } else {
        format!("\"{name}\"")
    }
}

/// Gives `None` if an edit lies beyond the text. Of two that replace the same bytes, the first counts.
fn apply(text: &[u8], mut edits: Vec<Edit>) -> Option<Vec<u8>> {
    edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
    edits.dedup_by(|later, earlier| {
        later == earlier || later.bytes == earlier.bytes && !later.bytes.is_empty()
    });

    let mut edited = Vec::new();
    let mut done = 0;
    for edit in edits {
        edited.extend_from_slice(text.get(done..edit.bytes.start)?);
        edited.extend_from_slice(edit.text.as_bytes());
        done = edit.bytes.end;
    }
    edited.extend_from_slice(text.get(done..)?);
    Some(edited)
}
