//! The report as one page, which has no script and loads nothing.

use crate::commands::bench::Timing;
use crate::project::builds::{self, Builds, Function};
use crate::project::cargo::{items, text};
use crate::render::plot::{self, Plot, escape};
use serde_json::Value;
use std::collections::HashMap;
use std::fs;

const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>FACC's report</title>
<style>
body { font: 15px/1.45 sans-serif; color: #222; background: white; max-width: 90em; margin: 2em auto; padding: 0 1em; }
section { border-top: 1px solid #ccc; margin-top: 2em; }
th { text-align: left; vertical-align: top; padding-right: 1em; white-space: nowrap; }
td { padding-right: 1em; vertical-align: top; overflow-wrap: anywhere; }
pre { font-size: 12px; background: #f6f6f6; padding: .6em; max-height: 36em; overflow: auto; }
svg { max-width: 100%; height: auto; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(30em, 100%), 1fr)); gap: 0 1em; }
.accelerated { color: #00734f; white-space: nowrap; } .kept { color: #9a4a00; }
</style></head><body><h1>FACC's report</h1>
"#;

pub struct Page<'b> {
    builds: &'b Builds,
    /// By file name.
    adapters: HashMap<&'b str, String>,
}

fn status(function: Function) -> String {
    format!(
        "<span class=\"{0}\">{0}</span>",
        if function.is_accelerated() {
            "accelerated"
        } else {
            "kept"
        }
    )
}

fn facts(function: Function) -> String {
    let single = [
        ("Computes", "convention"),
        ("Kept because", "reason"),
        ("Add to the builder", "unlock"),
        ("Sizes", "range"),
        ("Back end", "backend"),
    ];
    let example = function.entry["evidence"]["counterexample"].as_str();
    let rows = single
        .into_iter()
        .filter_map(|(label, key)| Some((label, function.text(key)?)));
    let rows = rows.chain(
        function
            .list("/evidence/bugs")
            .into_iter()
            .map(|bug| ("Bug in the C", bug)),
    );
    let rows = rows
        .chain(example.map(|it| ("Counterexample", it)))
        .chain(function.list("/notes").into_iter().map(|it| ("Note", it)));
    let rows: String = rows
        .map(|(label, words)| format!("<tr><th>{label}</th><td>{}</td></tr>\n", escape(words)))
        .collect();
    format!("<table>\n{rows}</table>\n")
}

fn plots(function: Function, timings: &[Timing]) -> String {
    let errors = items(&function.entry["evidence"]["errors"])
        .filter_map(|pair| pair[0].as_f64().zip(pair[1].as_f64()));
    let error = Plot {
        title: "Error: the worst bin's over the RMS".into(),
        lines: vec![("against the original".into(), errors.collect())],
    };
    let speed = timings
        .iter()
        .find(|timing| timing.is_of(function))
        .map(|timing| plot::svg(&[timing.plot()]));
    let speed = speed
        .unwrap_or("<p>Its speed was not measured: run <code>cargo facc bench</code>.</p>".into());
    format!(
        "<div class=\"pair\"><div>{speed}</div><div>{}</div></div>\n",
        plot::svg(&[error])
    )
}

impl<'b> Page<'b> {
    pub fn of(builds: &'b Builds) -> Page<'b> {
        let files = builds
            .functions()
            .filter_map(|function| function.text("adapter"));
        Page {
            builds,
            adapters: files
                .filter_map(|file| Some((file, fs::read_to_string(file).ok()?)))
                .collect(),
        }
    }

    fn section(&self, function: Function, id: &str, timings: &[Timing]) -> String {
        let line = function.entry["line"].as_u64().unwrap_or(0);
        // A frozen entry has no last line.
        let last = function.entry["evidence"]["lines"][1]
            .as_u64()
            .unwrap_or(line + 60);
        let lines = function.source(function.text("file").unwrap_or_default(), line, last);
        let original: String = lines
            .iter()
            .map(|(number, code)| format!("{number:>5}  {code}\n"))
            .collect();
        let adapter = function
            .text("adapter")
            .and_then(|file| self.adapters.get(file));
        let code = |title: &str, code: &str| {
            format!(
                "<div><h4>{title}</h4><pre tabindex=\"0\">{}</pre></div>",
                escape(code)
            )
        };
        format!(
            "<section id=\"{id}\"><h3><code>{}</code>: {}</h3>\n{}{}<div class=\"pair\">{}{}</div></section>\n",
            escape(function.name()),
            status(function),
            facts(function),
            if function.is_accelerated() {
                plots(function, timings)
            } else {
                String::new()
            },
            code(
                &format!("Original, at {}", escape(&function.place())),
                &original
            ),
            adapter
                .map(|text| code("Adapter", text))
                .unwrap_or_default(),
        )
    }

    fn library(&self, number: usize, report: &Value, timings: &[Timing]) -> String {
        let (mut rows, mut others, mut sections) = (String::new(), String::new(), String::new());
        for (index, function) in builds::functions(report).into_iter().enumerate() {
            let (id, name) = (
                format!("f{number}-{index}"),
                format!("<code>{}</code>", escape(function.name())),
            );
            let why = escape(
                function
                    .text("reason")
                    .or(function.text("range"))
                    .unwrap_or_default(),
            );
            let row = |name: &str| {
                format!(
                    "<tr><th>{name}</th><td>{}</td><td>{why}</td></tr>\n",
                    status(function)
                )
            };
            if function.is_notable() {
                rows += &row(&format!("<a href=\"#{id}\">{name}</a>"));
                sections += &self.section(function, &id, timings);
            } else {
                others += &row(&name);
            }
        }
        if !others.is_empty() {
            others = format!(
                "<details><summary>Other functions</summary><table>\n{others}</table></details>\n"
            );
        }
        let notes: String = items(&report["notes"])
            .map(|note| format!("<p>{}</p>\n", escape(&text(note))))
            .collect();
        let [package, library] = ["package", "library"].map(|key| escape(&text(&report[key])));
        format!(
            "<h2>{package}, library {library}</h2>\n{notes}<table>\n{rows}</table>\n{others}{sections}"
        )
    }

    pub fn render(&self, timings: &[Timing]) -> String {
        let libraries = self
            .builds
            .libraries
            .iter()
            .enumerate()
            .map(|(number, report)| self.library(number, report, timings));
        format!("{HEAD}{}</body></html>\n", String::from_iter(libraries))
    }
}
