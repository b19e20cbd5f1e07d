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
    /// The transforms, what looks like one, and the loops that are replaced.
    Notable,
}

/// What `cargo facc report` shows of a library that was built.
pub fn library(library: &Library, listing: Listing) -> String {
    let title = format!("{}, library {}", library.package_label(), library.name);
    let mut text = format!("{}\n", style(title).bold());
    for note in &library.notes {
        text += &format!("  note: {}\n", one_line(note));
    }

    let mut unlisted = 0;
    let mut kept_loops = Vec::new();
    for entry in library.entries() {
        if listing == Listing::All || entry.function.is_notable() {
            text += &function(entry);
        } else if entry.function.is_sum {
            kept_loops.push(entry.function);
        } else {
            unlisted += 1;
        }
    }

    if !kept_loops.is_empty() {
        text += &format!(
            "  Kept loops that sum: {}. --all lists them.",
            kept_loops.len()
        );
        match count_unlockable(&kept_loops) {
            0 => text += "\n",
            count => text += &format!(" .reorder_sums() may unlock {count}.\n"),
        }
    }
    if unlisted > 0 {
        text += &format!("  Other functions: {unlisted}. --all lists them.\n");
    }
    text + "\n"
}

/// How many of these loops are kept only so that no bit changes.
fn count_unlockable(loops: &[&FunctionReport]) -> usize {
    loops.iter().filter(|it| it.unlock.is_some()).count()
}

fn function(entry: Entry) -> String {
    let function = entry.function;
    let (status, detail) = if entry.is_accelerated() {
        (style("accelerated").green(), &function.range)
    } else {
        (style("kept       ").yellow(), &function.reason)
    };

    let name = style(one_line(&function.name)).bold();
    let part = if function.is_sum { "a loop in " } else { "" };
    let mut text = format!("  {status}  {part}{name} ({})", one_line(&entry.location()));
    if function.looks_like_transform {
        text += ", which looks like a transform";
    }
    text += "\n";

    let mut lines = Vec::new();
    if function.is_replaced_loop() {
        lines.extend(function.convention.clone());
        lines.extend(function.range.iter().map(|range| format!("calls: {range}")));
    } else {
        lines.extend(detail.clone());
    }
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

/// What `scan` and `emit` show: the entries of the listing, and those that `only` names.
pub fn findings(report: &Report, config: &Config, listing: Listing) -> String {
    let mut found: Vec<&FunctionReport> = report.functions.iter().collect();
    found.retain(|it| {
        listing == Listing::All
            || it.is_notable()
            || config.only.iter().any(|name| answers_to(&it.name, name))
    });
    found.sort_by_key(|function| (function.reason.is_some(), function.rank()));

    let loops: Vec<&FunctionReport> = report.functions.iter().filter(|it| it.is_sum).collect();
    let listed = found.iter().filter(|it| !it.is_sum).count();
    let unlisted = report.functions.len() - loops.len() - listed;

    let mut text = String::new();
    let mut transforms = 0;
    let mut replaced = 0;
    let mut alike = 0;
    for function in found {
        text += &format!("{function}\n");
        transforms += usize::from(!function.is_sum && function.convention.is_some());
        replaced += usize::from(!function.is_sum && function.reason.is_none());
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
    text + "\n" + &loop_totals(&loops, listing)
}

/// The last line of the findings, if there are loops that sum.
fn loop_totals(loops: &[&FunctionReport], listing: Listing) -> String {
    if loops.is_empty() {
        return String::new();
    }

    let replaced = loops.iter().filter(|it| it.is_replaced_loop()).count();
    let mut text = format!(
        "Loops that sum: {}. Of those, FACC would replace {replaced}.",
        loops.len()
    );
    if replaced < loops.len() && listing != Listing::All {
        text += " `scan --all` lists the others.";
    }
    match count_unlockable(loops) {
        0 => text + "\n",
        count => text + &format!(" --reorder-sums may unlock {count}.\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::reports::tests::example;

    #[test]
    fn functions_that_are_no_transform_are_only_counted() {
        let text = library(&example("/player".as_ref()), Listing::Notable);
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
