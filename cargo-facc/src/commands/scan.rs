//! `cargo facc scan`: what `.everywhere()` would do with some sources.

use crate::commands::cli::Scan;
use crate::commands::worker::{self, Worker};
use anyhow::Result;
use facc_build::Report;

const LIBRARY: &str = "scan";

pub fn run(options: &Scan) -> Result<String> {
    if worker::is_this_process() {
        return worker::work(&worker::builder(&options.sources, true), LIBRARY, summary);
    }
    let (report, summary) = Worker::new()?.run(LIBRARY)?;
    Ok(if options.json {
        format!("{report:#}\n")
    } else {
        summary
    })
}

/// The transforms, and what a line in build.rs may show to be one.
pub fn summary(report: &Report) -> String {
    let mut found = Vec::from_iter(
        report
            .functions
            .iter()
            .filter(|it| it.convention.is_some() || it.unlock.is_some()),
    );
    found.sort_by_key(|function| function.reason.is_some());
    let transforms = found
        .iter()
        .filter(|function| function.convention.is_some())
        .count();
    let replaced = found
        .iter()
        .filter(|function| function.reason.is_none())
        .count();
    let skipped = format!(
        "{} unlikely functions were skipped; --exhaustive tries them too",
        report.skipped
    );
    let notes: String = report
        .notes
        .iter()
        .chain((report.skipped > 0).then_some(&skipped))
        .map(|note| format!("note: {note}\n"))
        .collect();
    let entries: String = found
        .iter()
        .map(|function| format!("{function}\n"))
        .collect();
    format!(
        "{entries}{notes}Transforms found: {transforms}. Of those, FACC would replace {replaced}.\n"
    )
}
