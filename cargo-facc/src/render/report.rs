//! A library's report, as text for a terminal.

use crate::project::reports::{Entry, Library, answers_to};
use console::style;
use facc_build::standalone::Config;
use facc_build::{FunctionReport, Report};
use facc_core::text::one_line;

/// Which functions a report lists.
#[derive(Clone, Copy, PartialEq)]
pub enum Listing {
    All,
    Transforms,
}

/// What `cargo facc report` shows of a library that was built.
pub fn library(library: &Library, listing: Listing) -> String {
    let title = format!("{}, library {}", library.package_label(), library.name);
    let mut text = format!("{}\n", style(title).bold());
    for note in &library.notes {
        text += &format!("  note: {}\n", one_line(note));
    }

    let mut unlisted = 0;
    for entry in library.entries() {
        if listing == Listing::All || entry.may_be_transform() {
            text += &function(entry);
        } else {
            unlisted += 1;
        }
    }

    if unlisted > 0 {
        text += &format!("  Other functions: {unlisted}. --all lists them.\n");
    }
    text + "\n"
}

fn function(entry: Entry) -> String {
    let function = entry.function;
    let (status, detail) = if entry.is_accelerated() {
        (style("accelerated").green(), &function.range)
    } else {
        (style("kept       ").yellow(), &function.reason)
    };

    let name = style(one_line(&function.name)).bold();
    let mut text = format!("  {status}  {name} ({})", one_line(&entry.location()));
    if function.looks_like_transform {
        text += ", which looks like a transform";
    }
    text += "\n";

    let mut lines = Vec::new();
    lines.extend(detail.clone());
    if let Some(statement) = &function.evidence.statement {
        lines.push(format!("| {statement}"));
    }
    for calls in &function.fallbacks {
        lines.push(format!("not for calls {calls}"));
    }
    if function.looks_like_transform {
        lines.extend_from_slice(&function.notes);
    }
    if let Some(call) = &function.unlock {
        lines.push(format!("add {call}"));
    }

    for line in lines {
        text += &format!("               {}\n", one_line(&line));
    }
    text
}

/// What `scan` and `emit` show: the transforms, the functions that look like one, and those that `only` names.
pub fn findings(report: &Report, config: &Config, listing: Listing) -> String {
    let mut found: Vec<&FunctionReport> = report.functions.iter().collect();
    found.retain(|it| {
        listing == Listing::All
            || it.may_be_transform()
            || config.only.iter().any(|name| answers_to(&it.name, name))
    });
    found.sort_by_key(|function| {
        (
            function.reason.is_some(),
            function.convention.is_none(),
            !function.may_be_transform(),
        )
    });

    let unlisted = report.functions.len() - found.len();

    let mut text = String::new();
    let mut transforms = 0;
    let mut replaced = 0;
    let mut alike = 0;
    for function in found {
        text += &format!("{function}\n");
        transforms += usize::from(function.convention.is_some());
        replaced += usize::from(function.reason.is_none());
        alike += usize::from(function.looks_like_transform);
    }

    for note in &report.notes {
        text += &format!("note: {note}\n");
    }
    if report.skipped > 0 {
        let count = report.skipped;
        text += &format!(
            "note: {count} unlikely functions were skipped; --exhaustive tries them too\n"
        );
    }
    if transforms + alike == 0 && unlisted > 0 {
        text += &format!(
            "note: {unlisted} functions do not look like a transform; `scan --all` lists them\n"
        );
    }
    if transforms + alike == 0 && !config.fixed_point {
        text += "note: transforms of integers were not looked for; --fixed-point does that\n";
    }

    text += &format!("Transforms found: {transforms}. Of those, FACC would replace {replaced}.");
    if alike > 0 {
        text += &format!(" Other functions that look like one: {alike}.");
    }
    text + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::reports::tests::example;

    #[test]
    fn functions_that_are_no_transform_are_only_counted() {
        let text = library(&example("/player".as_ref()), Listing::Transforms);
        let wanted = "\
player, library dsp
  note: a note
  accelerated  fft (more.c:4)
               2 to 64
  kept         clipped (more.c:1)
               it clips
               add .fixed_point()
  Other functions: 1. --all lists them.

";
        assert_eq!(console::strip_ansi_codes(&text), wanted);
    }
}
