//! `cargo facc explain`: the evidence for one function, in the manner of rustc.

use crate::commands::answer::Answer;
use crate::commands::cli::Explain;
use crate::project::builds::{Builds, Function, plain};
use crate::project::cargo::text;
use anyhow::{Result, bail};
use console::style;
use serde_json::json;

const WIDTH: usize = 100;

/// A line of the sources with a mark under it, and under `word` if it is there.
fn marked(
    function: Function,
    file: &str,
    line: u64,
    word: &str,
    label: &str,
    arrow: &str,
) -> String {
    let bar = |start: &str| style(format!("{start:>5} |")).blue().bold();
    let mut shown = format!(
        "{} {}:{line}\n",
        style(format!("  {arrow}")).blue().bold(),
        plain(file)
    );
    for (_, code) in function.source(file, line, line) {
        let whole = (code.len() - code.trim_start().len(), code.trim());
        let (at, part) = code
            .find(word)
            .filter(|_| !word.is_empty())
            .map_or(whole, |at| (at, word));
        let (gap, marks) = (
            " ".repeat(code[..at].chars().count()),
            "^".repeat(part.chars().count()),
        );
        let mark = style(format!("{marks} {label}").trim_end().to_owned())
            .yellow()
            .bold();
        shown += &format!(
            "{}\n{} {code}\n{} {gap}{mark}\n",
            bar(""),
            bar(&line.to_string()),
            bar("")
        );
    }
    shown
}

fn remark(label: &str, words: &str) -> String {
    let (mut lines, indent) = (vec![String::new()], label.len() + 10);
    for word in plain(words).split(' ') {
        match lines.last_mut() {
            Some(line) if line.is_empty() || indent + line.len() + word.len() < WIDTH => {
                *line += &format!(" {word}")
            }
            _ => lines.push(format!(" {word}")),
        }
    }
    format!(
        "      {} {}:{}\n",
        style("=").blue().bold(),
        style(label).bold(),
        lines.join(&format!("\n{}", " ".repeat(indent - 1)))
    )
}

fn explanation(function: Function) -> String {
    let (entry, name, evidence) = (
        function.entry,
        plain(function.name()),
        &function.entry["evidence"],
    );
    let region = entry["region"]
        .as_array()
        .map(|lines| format!("lines {} to {} of ", lines[0], lines[1]));
    let subject = format!("{}`{name}`", region.as_deref().unwrap_or_default());
    let (level, headline) = match function.text("reason") {
        None => (
            style("accelerated").green(),
            format!("{subject}, on {}", text(&entry["backend"])),
        ),
        Some(reason) => (
            style("kept").yellow(),
            format!("{subject}, because {}", plain(reason)),
        ),
    };
    let mut shown = format!(
        "{}{}\n",
        level.bold(),
        style(format!(": {headline}")).bold()
    );
    let (file, line) = (text(&entry["file"]), entry["line"].as_u64().unwrap_or(0));
    let own = name
        .split('<')
        .next()
        .and_then(|path| path.rsplit("::").next())
        .filter(|_| region.is_none());
    if let Some(cause) = evidence["cause"]["line"].as_u64() {
        shown += &marked(
            function,
            &text(&evidence["cause"]["file"]),
            cause,
            "",
            "this is the cause",
            " -->",
        );
        shown += &marked(
            function,
            &file,
            line,
            own.unwrap_or_default(),
            "in a call of this",
            " :::",
        );
    } else {
        shown += &marked(function, &file, line, own.unwrap_or_default(), "", " -->");
    }
    let error = entry["error"]
        .as_f64()
        .map(|error| format!("at most {error:.1e} of the RMS, against the original"));
    let facts = [
        ("computes", function.text("convention")),
        ("sizes", function.text("range")),
        ("error", error.as_deref()),
    ];
    shown.extend(
        facts
            .iter()
            .filter_map(|(label, words)| Some(remark(label, (*words)?))),
    );
    let bugs = function.list("/evidence/bugs");
    shown.extend(bugs.iter().map(|bug| remark("bug in the C", bug)));
    shown.extend(
        evidence["counterexample"]
            .as_str()
            .map(|words| remark("counterexample", words)),
    );
    shown.extend(
        function
            .list("/notes")
            .into_iter()
            .map(|note| remark("note", note)),
    );
    shown.extend(function.text("adapter").map(|file| remark("adapter", file)));
    shown.extend(
        function
            .text("unlock")
            .map(|line| remark("help", &format!("add {line} to the builder in build.rs"))),
    );
    shown
}

pub fn run(options: &Explain) -> Result<Answer> {
    let (builds, wanted) = (Builds::find(&options.workspace)?, &options.function);
    let is_meant = |function: &Function| {
        let path = function.name().split('<').next().unwrap_or_default();
        function.name() == wanted || path == wanted || path.ends_with(&format!("::{wanted}"))
    };
    let found = Vec::from_iter(builds.functions().filter(is_meant));
    if found.is_empty() {
        let distance =
            |name: &&str| strsim::damerau_levenshtein(&name.to_lowercase(), &wanted.to_lowercase());
        let similar = builds
            .functions()
            .map(Function::name)
            .min_by_key(distance)
            .filter(|name| distance(name) <= 1 + wanted.len() / 4);
        let help = similar.map_or("`cargo facc report --all` lists them".into(), |name| {
            format!("did you mean `{name}`?")
        });
        bail!("the last build looked at no function `{wanted}`\nhelp: {help}");
    }
    let entries = Vec::from_iter(found.iter().map(|function| function.entry));
    let text = Vec::from_iter(found.iter().copied().map(explanation)).join("\n");
    let is_accelerated = found.iter().any(|function| function.is_accelerated());
    Ok(Answer::new(
        options.json,
        json!({"version": 1, "functions": entries}),
        text,
        is_accelerated,
    ))
}
