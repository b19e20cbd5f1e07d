//! `cargo facc bench`: times each original against its adapter, on each back end that the package has.

use super::Answer;
use crate::measure::machine;
use crate::measure::speedups::{self, Record};
use crate::project::package::{Package, Selection};
use crate::render;
use crate::render::plot::{self, Plot};
use crate::system::files;
use anyhow::Result;
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct Options {
    /// Only these functions
    #[arg(value_name = "FUNCTION")]
    functions: Vec<String>,
    /// Where the plot goes [default: target/facc/bench.svg]
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Print the times as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Package")]
    selection: Selection,
}

pub fn run(options: &Options) -> Result<Answer> {
    let package = Package::find(&options.selection)?;
    let measured = speedups::measure(&package, &options.functions)?;

    let default_file = package.results.join("bench.svg");
    let file = options.svg.as_ref().unwrap_or(&default_file);
    let plots: Vec<Plot> = measured.iter().map(render::speedups::plot).collect();
    files::write(file, plot::svg(&plots))?;

    if options.json {
        return Answer::json(&Record::new(measured));
    }
    let tables: String = measured.iter().map(render::speedups::table).collect();
    Ok(Answer::text(format!(
        "{tables}On {}. Each gain is from one race with the original. Wrote {}\n",
        machine::cpu(),
        file.display()
    )))
}
