//! `cargo facc explain`: the evidence for one function, or why it was kept.

use super::Answer;
use crate::project::reports::{Entry, Reports, Workspace, answers_to};
use crate::render::diagnostic;
use anyhow::{Result, bail};
use clap::Args;
use facc_core::text;
use serde::Serialize;
use serde_json::Value;

#[derive(Args)]
pub struct Options {
    /// The name of a C or C++ function
    function: String,
    /// Print its entries of the report as JSON
    #[arg(long)]
    json: bool,
    /// Explain a function of the agent that `cargo facc jvm` wrote to this folder, by its name or its FILE:LINE
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["package", "manifest_path"])]
    jvm: Option<std::path::PathBuf>,
    #[command(flatten)]
    workspace: Workspace,
}

#[derive(Serialize)]
struct Json<'r> {
    version: u32,
    functions: Vec<&'r Value>,
}

pub fn run(options: &Options) -> Result<Answer> {
    if let Some(folder) = &options.jvm {
        return super::jvm::explain(folder, &options.function, options.json);
    }

    let reports = Reports::find(&options.workspace)?;
    let wanted = &options.function;

    let mut found: Vec<Entry> = reports.entries().collect();
    found.retain(|entry| answers_to(&entry.function.name, wanted));
    if found.is_empty() {
        let names = reports.entries().map(|entry| entry.function.name.as_str());
        let help = match text::most_like(wanted, names) {
            Some(name) => format!("did you mean `{name}`?"),
            None => "`cargo facc report --all` lists them".into(),
        };
        bail!("the last build looked at no function `{wanted}`\nhelp: {help}");
    }

    let is_accelerated = found.iter().copied().any(Entry::is_accelerated);
    let answer = if options.json {
        let functions = found.iter().map(|entry| entry.json).collect();
        Answer::json(&Json {
            version: 1,
            functions,
        })?
    } else {
        let explanations: Vec<String> = found.into_iter().map(diagnostic::explanation).collect();
        Answer::text(explanations.join("\n"))
    };
    Ok(answer.yes_if(is_accelerated))
}
