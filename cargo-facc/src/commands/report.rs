//! `cargo facc report`: what the last build accelerated and kept.

use crate::commands::answer::Answer;
use crate::commands::bench::{self, Timing};
use crate::commands::cli::{Report, Selection};
use crate::project::builds::{self, Builds, Function, plain};
use crate::project::cargo::{items, text};
use crate::render::html;
use crate::system::files;
use crate::system::progress;
use anyhow::Result;
use console::style;
use serde_json::{Value, json};

fn library(report: &Value, all: bool) -> String {
    let functions = builds::functions(report);
    let (shown, others): (Vec<Function>, Vec<Function>) =
        functions.iter().partition(|it| all || it.is_notable());
    let mut lines = vec![
        style(format!(
            "{}, library {}",
            text(&report["package"]),
            text(&report["library"])
        ))
        .bold()
        .to_string(),
    ];
    lines.extend(items(&report["notes"]).map(|note| format!("  note: {}", plain(&text(note)))));
    for function in shown {
        let (status, why) = match function.is_accelerated() {
            true => (style("accelerated").green(), function.text("range")),
            false => (style("kept       ").yellow(), function.text("reason")),
        };
        lines.push(format!(
            "  {status}  {} ({})",
            style(plain(function.name())).bold(),
            plain(&function.place())
        ));
        let unlock = function.text("unlock").map(|line| format!("add {line}"));
        lines.extend(
            why.into_iter()
                .chain(unlock.as_deref())
                .map(|line| format!("               {}", plain(line))),
        );
    }
    lines.extend(
        (!others.is_empty())
            .then(|| format!("  Other functions: {}. --all lists them.", others.len())),
    );
    lines.join("\n") + "\n\n"
}

/// What `bench` has saved, after it has run on each member that has a new adapter.
fn timings(builds: &Builds, may_measure: bool) -> Vec<Timing> {
    for (name, manifest) in builds.members.iter().filter(|_| may_measure) {
        let saved = bench::saved(&builds.folder, name);
        let is_new = |it: Function| {
            it.is_accelerated()
                && it.library["package"] == *name
                && !saved.iter().any(|timing| timing.is_of(it))
        };
        if builds.functions().any(is_new) {
            progress::say(format!(
                "Measuring `{name}` for the plots of speed; --no-bench skips that."
            ));
            if let Err(error) = bench::measure(&Selection::of(manifest), &[]) {
                progress::say(format!(
                    "warning: `{name}` gets no plot of speed: {error:#}"
                ));
            }
        }
    }
    builds
        .members
        .keys()
        .flat_map(|name| bench::saved(&builds.folder, name))
        .collect()
}

pub fn run(options: &Report) -> Result<Answer> {
    let builds = Builds::find(&options.workspace)?;
    let mut summary: String = builds
        .libraries
        .iter()
        .map(|report| library(report, options.all))
        .collect();
    let count = builds
        .functions()
        .filter(|function| function.is_accelerated())
        .count();
    summary +=
        &format!("{count} accelerated. `cargo facc explain FUNCTION` has the evidence for each.\n");
    if let Some(file) = &options.html {
        // Measuring builds again, so the adapters are read first.
        let page = html::Page::of(&builds);
        let file = file.clone().unwrap_or(builds.folder.join("report.html"));
        files::write(&file, page.render(&timings(&builds, !options.no_bench)))?;
        progress::say(format!("Wrote {}", file.display()));
    }
    Ok(Answer::new(
        options.json,
        json!({"version": 1, "libraries": builds.libraries}),
        summary,
        true,
    ))
}
