//! `cargo facc scan`: says what `.everywhere()` would do with some sources.

use super::Answer;
use super::sources::{BuildFolder, ReportJson, Sources};
use crate::render::report::{self, Listing};
use anyhow::Result;
use clap::Args;
use facc_build::standalone::Purpose;

#[derive(Args)]
pub struct Options {
    /// Also list the functions that do not look like a transform, and the loops that are kept
    #[arg(long)]
    all: bool,
    /// Print the report as JSON, with every function that was looked at
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sources: Sources,
}

pub fn run(options: &Options) -> Result<Answer> {
    let mut config = options.sources.config(Purpose::Scan);
    config.everywhere = true;
    let report = BuildFolder::new()?.build(&config, "scan")?.report;

    if options.json {
        return Answer::json(&ReportJson::new(&report));
    }
    let listing = if options.all {
        Listing::All
    } else {
        Listing::Notable
    };
    Ok(Answer::text(report::findings(&report, &config, listing)))
}
