//! Writes the copies of a unit's files.
//!
//! A compiler looks for `#include "name"` beside the file that has the directive, and only then along its search path.
//! A copy lies elsewhere, so a header that is beside the original is named by its whole path. The search path stays as
//! it is: a folder that is added there would also serve the directives of every other file.

use super::{Inclusion, Patch};
use crate::preprocess::{BYTE_ORDER_MARK, SourceFile};
use crate::toolchain::Source;
use crate::{error, text};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// What keeps the names in `__FILE__` and `__BASE_FILE__` as they were.
#[derive(Default)]
pub(super) struct Spellings {
    /// By its real path, the compiler's name for each of the project's files.
    pub names: BTreeMap<PathBuf, String>,
    pub uses_base_file: bool,
}

impl Spellings {
    pub fn of(&self, file: &Path) -> String {
        let known = file
            .canonicalize()
            .ok()
            .and_then(|real| self.names.get(&real).cloned());
        known.unwrap_or_else(|| file.to_string_lossy().into())
    }
}

/// Bytes of a file, and what takes their place.
type Edit = (Range<usize>, String);

struct Writer<'w> {
    patch: &'w Patch,
    inclusions: &'w [Inclusion],
    spellings: &'w Spellings,
    stem: &'w Path,
    /// The files that are included as copies. The first has the number 1, since the unit itself has 0.
    headers: Vec<&'w str>,
    /// The working folder, spelled as no path of the user's is.
    prefix: String,
    uses_prefix: bool,
}

pub(super) fn write(
    patch: &Patch,
    unit: &str,
    inclusions: &[Inclusion],
    spellings: &Spellings,
    stem: &Path,
) -> Result<Source, String> {
    let folder =
        std::env::current_dir().map_err(|error| format!("there is no working folder: {error}"))?;
    let (headers, prefix) = (
        headers_to_copy(patch, inclusions),
        format!("{}/././", folder.display()),
    );
    let mut writer = Writer {
        patch,
        inclusions,
        spellings,
        stem,
        headers,
        prefix,
        uses_prefix: false,
    };
    let mut source = Source::plain(&writer.path(0));

    let mut before = patch.before.clone();
    if spellings.uses_base_file {
        before += &format!(
            "#undef __BASE_FILE__\n#define __BASE_FILE__ {}\n",
            text::c_string(unit)
        );
    }
    for (index, header) in writer.headers.clone().into_iter().enumerate() {
        writer.copy(header, index + 1, "", "")?;
        if inclusions
            .iter()
            .any(|inclusion| inclusion.included == header && inclusion.from.is_empty())
        {
            source
                .forced_copies
                .push((header.into(), writer.path(index + 1)));
        }
    }

    // What `-include` names is read before the unit's first line.
    if !source.forced_copies.is_empty() {
        let prelude = writer.path(writer.headers.len() + 1);
        error::write(&prelude, std::mem::take(&mut before)).map_err(|error| error.to_string())?;
        source.prelude = Some(prelude);
    }
    writer.copy(unit, 0, &before, &patch.after)?;

    source.added_prefix = writer.uses_prefix.then_some(writer.prefix);
    Ok(source)
}

/// The files that `write` has written for `source`. The copy of the unit itself comes first.
pub(super) fn paths(
    patch: &Patch,
    inclusions: &[Inclusion],
    stem: &Path,
    source: &Source,
) -> Vec<PathBuf> {
    let headers = headers_to_copy(patch, inclusions).len();
    let mut paths: Vec<PathBuf> = (0..=headers).map(|number| path_of(stem, number)).collect();
    paths.extend(source.prelude.clone());
    paths
}

fn path_of(stem: &Path, number: usize) -> PathBuf {
    let mut path = stem.as_os_str().to_owned();
    path.push(format!("-{number}.c"));
    path.into()
}

/// The included files that have an insertion, and all on the way to those. A unit that includes itself is among them.
fn headers_to_copy<'p>(patch: &'p Patch, inclusions: &'p [Inclusion]) -> Vec<&'p str> {
    let mut waiting: Vec<&str> = patch
        .insertions
        .iter()
        .map(|insertion| insertion.file.as_str())
        .collect();
    let mut headers = Vec::new();
    while let Some(file) = waiting.pop() {
        let includers = inclusions
            .iter()
            .filter(|it| it.included == file)
            .map(|it| it.from.as_str());
        let includers: Vec<&str> = includers.collect();
        if !includers.is_empty() && !headers.contains(&file) {
            headers.push(file);
            waiting.extend(includers);
        }
    }
    headers
}

impl Writer<'_> {
    fn name(&self, number: usize) -> String {
        format!(
            "{}-{number}.c",
            self.stem.file_name().unwrap_or_default().to_string_lossy()
        )
    }

    fn path(&self, number: usize) -> PathBuf {
        self.stem.with_file_name(self.name(number))
    }

    fn copy(&mut self, file: &str, number: usize, before: &str, after: &str) -> Result<(), String> {
        let original = SourceFile::read(Path::new(file))?;
        let mut edits = self.includes(file, &original);
        for insertion in self
            .patch
            .insertions
            .iter()
            .filter(|insertion| insertion.file == file)
        {
            edits.push((insertion.at..insertion.at, insertion.text.clone()));
        }
        let edited = apply(&original.bytes, edits).ok_or_else(|| format!("{file} has changed"))?;

        // A byte-order mark is only allowed at the very start of a file.
        let body = edited.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&edited);
        let head = format!(
            "{before}#line 1 {}\n",
            text::c_string(&self.spellings.of(Path::new(file)))
        );
        let contents = [head.as_bytes(), body, b"\n\n", after.as_bytes()].concat();
        error::write(&self.path(number), contents).map_err(|error| error.to_string())
    }

    /// What makes a copy of `file` include the right headers.
    fn includes(&mut self, file: &str, original: &SourceFile) -> Vec<Edit> {
        let (folder, mut edits) = (Path::new(file).with_file_name(""), Vec::<Edit>::new());

        // Only the preprocessor knows where a macro or `#include_next` leads.
        for inclusion in self
            .inclusions
            .iter()
            .filter(|inclusion| inclusion.from == file)
        {
            let directive = String::from_utf8_lossy(
                original
                    .bytes
                    .get(inclusion.directive.clone())
                    .unwrap_or_default(),
            );
            let is_computed = !directive.ends_with(['"', '>']);
            let is_below = Path::new(&inclusion.included).starts_with(&folder);
            let name = match self
                .headers
                .iter()
                .position(|header| *header == inclusion.included)
            {
                Some(index) => self.name(index + 1),
                None if is_computed && is_below || directive.contains("include_next") => {
                    self.whole_path(Path::new(&inclusion.included))
                }
                None => continue,
            };
            let kept_lines = "\n".repeat(directive.matches('\n').count());
            edits.push((
                inclusion.directive.clone(),
                format!("#include {}{kept_lines}", quoted(&name)),
            ));
        }

        for name in &original.quoted_headers {
            let beside = folder.join(&*String::from_utf8_lossy(&original.bytes[name.clone()]));
            if beside.is_file()
                && !edits
                    .iter()
                    .any(|(directive, _)| directive.contains(&name.start))
            {
                edits.push((
                    name.start - 1..name.end + 1,
                    quoted(&self.whole_path(&beside)),
                ));
            }
        }
        edits
    }

    fn whole_path(&mut self, header: &Path) -> String {
        let name = self.spellings.of(header);
        if Path::new(&name).is_absolute() {
            return name;
        }
        self.uses_prefix = true;
        format!("{}{name}", self.prefix)
    }
}

/// The name of a header has no escapes.
fn quoted(name: &str) -> String {
    if name.contains('"') {
        format!("<{name}>")
    } else {
        format!("\"{name}\"")
    }
}

/// `None` if an edit lies beyond the text. Of two for the same bytes, the first counts.
fn apply(text: &[u8], mut edits: Vec<Edit>) -> Option<Vec<u8>> {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    edits
        .dedup_by(|later, earlier| later == earlier || later.0 == earlier.0 && !later.0.is_empty());

    let (mut edited, mut done) = (Vec::new(), 0);
    for (range, replacement) in edits {
        edited.extend_from_slice(text.get(done..range.start)?);
        edited.extend_from_slice(replacement.as_bytes());
        done = range.end;
    }
    edited.extend_from_slice(text.get(done..)?);
    Some(edited)
}
