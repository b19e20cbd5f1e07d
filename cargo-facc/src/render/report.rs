//! A library's report, as text for a terminal.

use crate::project::reports::{Entry, Library, may_be_transform};
use console::style;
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
    let mut text = format!("  {status}  {name} ({})\n", one_line(&entry.location()));
    if let Some(detail) = detail {
        text += &format!("               {}\n", one_line(detail));
    }
    if let Some(call) = &function.unlock {
        text += &format!("               add {}\n", one_line(call));
    }
    text
}

/// What `scan` and `emit` show: the transforms, and the functions that a line in build.rs may show to be one.
pub fn findings(report: &Report) -> String {
    let mut found: Vec<&FunctionReport> = report.functions.iter().collect();
    found.retain(|function| may_be_transform(function));
    found.sort_by_key(|function| function.reason.is_some());

    let mut text = String::new();
    let mut transforms = 0;
    let mut replaced = 0;
    for function in found {
        text += &format!("{function}\n");
        transforms += usize::from(function.convention.is_some());
        replaced += usize::from(function.reason.is_none());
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
    text + &format!("Transforms found: {transforms}. Of those, FACC would replace {replaced}.\n")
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
