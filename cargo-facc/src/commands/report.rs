//! `cargo facc report`: what the last build accelerated and kept.

use super::Answer;
use crate::measure::speedups::{self, FunctionTimes};
use crate::project::package::{Package, Selection};
use crate::project::reports::{Reports, Workspace};
use crate::render::html::Page;
use crate::render::report::{self, Listing};
use crate::system::{files, progress};
use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::Value;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Options {
    /// Also write one page with each original beside its adapter, and plots [default: target/facc/report.html]
    #[arg(long, value_name = "FILE")]
    html: Option<Option<PathBuf>>,
    /// With --html: do not run `bench` for the functions that it has not measured
    #[arg(long, requires = "html")]
    no_bench: bool,
    /// Also list the functions that are no transform, and the loops that are kept
    #[arg(long)]
    all: bool,
    /// Print each library's report as JSON
    #[arg(long)]
    json: bool,
    /// Report on the agent that `cargo facc jvm` wrote to this folder
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["html", "package", "manifest_path"])]
    jvm: Option<PathBuf>,
    #[command(flatten)]
    workspace: Workspace,
}

#[derive(Serialize)]
struct Json<'r> {
    version: u32,
    libraries: Vec<&'r Value>,
}

pub fn run(options: &Options) -> Result<Answer> {
    if let Some(folder) = &options.jvm {
        return super::jvm::report(folder, options.all, options.json);
    }

    let reports = Reports::find(&options.workspace)?;
    if let Some(file) = &options.html {
        let default_file = reports.results.join("report.html");
        write_page(&reports, file.as_ref().unwrap_or(&default_file), options)?;
    }

    if options.json {
        let libraries = reports
            .libraries
            .iter()
            .map(|library| &library.json)
            .collect();
        return Answer::json(&Json {
            version: 1,
            libraries,
        });
    }

    let listing = if options.all {
        Listing::All
    } else {
        Listing::Notable
    };
    let mut text = String::new();
    for library in &reports.libraries {
        text += &report::library(library, listing);
    }
    let count = reports
        .entries()
        .filter(|entry| entry.is_accelerated())
        .count();
    text +=
        &format!("{count} accelerated. `cargo facc explain FUNCTION` has the evidence for each.\n");
    Ok(Answer::text(text))
}

fn write_page(reports: &Reports, file: &Path, options: &Options) -> Result<()> {
    // Measuring builds the package again, so the page reads the adapters first.
    let page = Page::new(reports);

    let mut times: Vec<FunctionTimes> = Vec::new();
    for (name, manifest) in &reports.members {
        if !options.no_bench && has_unmeasured_adapter(reports, name) {
            progress::say(format!(
                "Measuring `{name}` for the plots of speed; --no-bench skips that."
            ));
            if let Err(error) = measure(manifest) {
                progress::say(format!(
                    "warning: `{name}` gets no plot of speed: {error:#}"
                ));
            }
        }
        times.extend(speedups::saved(&reports.results, name));
    }

    files::write(file, page.render(&times))?;
    progress::say(format!("Wrote {}", file.display()));
    Ok(())
}

fn has_unmeasured_adapter(reports: &Reports, package: &str) -> bool {
    let saved = speedups::saved(&reports.results, package);
    for entry in reports.entries() {
        let is_measured = saved.iter().any(|times| times.is_of(entry));
        if entry.library.package == package && entry.is_accelerated() && !is_measured {
            return true;
        }
    }
    false
}

fn measure(manifest: &Path) -> Result<()> {
    let selection = Selection::of(manifest);
    speedups::measure(&Package::find(&selection)?, &[])?;
    Ok(())
}
