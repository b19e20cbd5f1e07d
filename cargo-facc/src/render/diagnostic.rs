//! The evidence for one function, drawn as rustc draws a diagnostic.

use crate::project::reports::Entry;
use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use facc_build::FunctionReport;
use facc_core::text::{self, one_line};
use std::ops::Range;

const WIDTH: usize = 100;
/// The room that the margin and the punctuation of a remark take, beside its label.
const REMARK_MARGIN: usize = 9;

/// A line of the sources, and what to say about it.
struct Mark<'a> {
    file: &'a str,
    line: u32,
    /// The word to underline. If the line does not have it, all of the line is underlined.
    word: Option<&'a str>,
    kind: AnnotationKind,
    label: Option<&'a str>,
}

pub fn explanation(entry: Entry) -> String {
    let renderer = if console::colors_enabled() {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    renderer.render(&[diagnostic(entry)]) + "\n"
}

fn diagnostic(entry: Entry<'_>) -> Group<'_> {
    let function = entry.function;
    let mut subject = format!("`{}`", function.name);
    if function.is_sum {
        subject = format!("the loop at line {} of {subject}", function.line);
    } else if let Some(lines) = &function.region {
        subject = format!("lines {} to {} of {subject}", lines.start(), lines.end());
    }

    let backend = function.backend.as_deref().unwrap_or_default();
    let preposition = if function.is_sum { "as" } else { "on" };
    let (level, headline) = match &function.reason {
        None => (
            Level::NOTE.with_name("accelerated"),
            format!("{subject}, {preposition} {backend}"),
        ),
        Some(reason) => (
            Level::WARNING.with_name("kept"),
            format!("{subject}, because {reason}"),
        ),
    };

    let mut group = Group::with_title(level.primary_title(one_line(&headline)));
    for mark in marks(function) {
        group = group.element(excerpt(entry, mark));
    }
    for (label, words) in remarks(function) {
        let wrapped = text::wrap(
            one_line(&words).split(' '),
            WIDTH - REMARK_MARGIN - label.len(),
            "",
        );
        group = group.element(Level::NOTE.with_name(label).message(wrapped));
    }
    group
}

/// The line that made FACC keep the function, if one did, and the function's own.
fn marks(function: &FunctionReport) -> Vec<Mark<'_>> {
    let definition = Mark {
        file: &function.file,
        line: function.line,
        word: match function.region {
            Some(_) => None,
            None => Some(unqualified(&function.name)),
        },
        kind: AnnotationKind::Primary,
        label: None,
    };
    let Some(cause) = &function.evidence.cause else {
        return vec![definition];
    };

    let cause = Mark {
        file: &cause.file,
        line: cause.line,
        word: None,
        kind: AnnotationKind::Primary,
        label: Some("this is the cause"),
    };
    let definition = Mark {
        kind: AnnotationKind::Context,
        label: Some("in a call of this"),
        ..definition
    };
    vec![cause, definition]
}

/// Shows only the place if the file no longer has the line.
fn excerpt<'a>(entry: Entry, mark: Mark<'a>) -> Element<'a> {
    let path = one_line(mark.file);
    let mut lines = entry.library.source_lines(mark.file, mark.line..=mark.line);
    let Some((_, code)) = lines.pop() else {
        return Origin::path(path).line(mark.line as usize).into();
    };

    let annotation = mark
        .kind
        .span(underlined(&code, mark.word))
        .label(mark.label);
    let snippet = Snippet::source(code).line_start(mark.line as usize);
    snippet.path(path).annotation(annotation).into()
}

fn underlined(code: &str, word: Option<&str>) -> Range<usize> {
    if let Some(word) = word
        && !word.is_empty()
        && let Some(start) = code.find(word)
    {
        return start..start + word.len();
    }

    let start = code.len() - code.trim_start().len();
    start..start + code.trim().len()
}

/// Gives `run` for `dsp::Fft::run<float>`.
fn unqualified(name: &str) -> &str {
    let path = name.split('<').next().unwrap_or(name);
    path.rsplit("::").next().unwrap_or(path)
}

/// The lines below the source, each with its label.
fn remarks(function: &FunctionReport) -> Vec<(&'static str, String)> {
    let mut remarks = Vec::new();
    if let Some(convention) = &function.convention {
        remarks.push(("computes", convention.clone()));
    }
    if let Some(range) = &function.range {
        remarks.push((function.range_label(), range.clone()));
    }
    for calls in &function.fallbacks {
        remarks.push(("not for", format!("calls {calls}")));
    }
    if let Some(error) = function.error {
        remarks.push((
            "error",
            format!("at most {error:.1e} of the RMS, against the original"),
        ));
    }

    for limit in &function.evidence.limits {
        remarks.push(("limit", limit.clone()));
    }
    for bug in &function.evidence.bugs {
        remarks.push(("bug in the C", bug.clone()));
    }
    if let Some(counterexample) = &function.evidence.counterexample {
        remarks.push(("counterexample", counterexample.clone()));
    }
    for note in &function.notes {
        remarks.push(("note", note.clone()));
    }

    if let Some(file) = &function.adapter {
        remarks.push(("adapter", file.display().to_string()));
    }
    if let Some(call) = &function.unlock {
        remarks.push(("help", format!("add {call} to the builder in build.rs")));
    }
    remarks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::reports::tests::example;

    const SOURCE: &str =
        "void clipped(float *y) {\n\tif (y[0] > 1) y[0] = 1;\n}\nvoid fft(float *z, int n);\n";

    const ACCELERATED: &str = "\
accelerated: `fft`, on native
 --> more.c:4:6
  |
4 | void fft(float *z, int n);
  |      ^^^
  |
  = computes: a DFT
  = sizes: 2 to 64
  = error: at most 1.5e-7 of the RMS, against the original";

    const KEPT: &str = "\
kept: `clipped`, because it clips
 --> more.c:2:5
  |
2 |     if (y[0] > 1) y[0] = 1;
  |     ^^^^^^^^^^^^^^^^^^^^^^^ this is the cause
  |
 ::: more.c:1:6
  |
1 | void clipped(float *y) {
  |      ------- in a call of this
  |
  = help: add .fixed_point() to the builder in build.rs";

    const GONE: &str = "kept: `window`, because it is no DFT\n --> more.c:9";

    #[test]
    fn each_kind_of_entry_is_drawn() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("more.c"), SOURCE).unwrap();

        let library = example(folder.path());
        for (entry, wanted) in library.entries().into_iter().zip([ACCELERATED, KEPT, GONE]) {
            let drawn = Renderer::plain().render(&[diagnostic(entry)]);
            assert!(drawn == wanted, "{drawn}");
        }
    }

    #[test]
    fn a_name_is_underlined_without_its_path() {
        assert_eq!(unqualified("dsp::Fft::run<std::byte>"), "run");
        assert_eq!(underlined("  void run() ", Some("run")), 7..10);
        assert_eq!(underlined("  DEFINE_FFT ", Some("run")), 2..12);
        assert_eq!(underlined("  ", None), 2..2);
    }
}
