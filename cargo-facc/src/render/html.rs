//! The report as one page, which has no script and loads nothing.

use super::plot::{self, Line, Plot, escape};
use super::speedups;
use crate::measure::speedups::FunctionTimes;
use crate::project::reports::{Entry, Library, Reports};
use facc_build::FunctionReport;
use std::collections::HashMap;
use std::fs;
use std::path::Path;

const HEAD: &str = include_str!("head.html");
const NOT_MEASURED: &str = "<p>Its speed was not measured: run <code>cargo facc bench</code>.</p>";
/// How much of a function is shown if its last line is not known, as in a frozen entry.
const GUESSED_LINES: u32 = 60;

pub struct Page<'r> {
    reports: &'r Reports,
    /// The text of each adapter, by its file.
    adapters: HashMap<&'r Path, String>,
}

impl<'r> Page<'r> {
    /// Reads the adapters at once, since a later build may remove them.
    pub fn new(reports: &'r Reports) -> Page<'r> {
        let mut adapters = HashMap::new();
        for entry in reports.entries() {
            if let Some(file) = &entry.function.adapter
                && let Ok(text) = fs::read_to_string(file)
            {
                adapters.insert(file.as_path(), text);
            }
        }
        Page { reports, adapters }
    }

    pub fn render(&self, times: &[FunctionTimes]) -> String {
        let mut page = HEAD.to_owned();
        for (number, library) in self.reports.libraries.iter().enumerate() {
            page += &self.library(number, library, times);
        }
        page + "</body></html>\n"
    }

    /// A table of the library's functions, and then a section for each transform, each function like one, and each replaced loop.
    fn library(&self, number: usize, library: &Library, times: &[FunctionTimes]) -> String {
        let mut notable = String::new();
        let mut others = String::new();
        let mut sections = String::new();
        for (index, entry) in library.entries().into_iter().enumerate() {
            let name = title(entry.function);
            if entry.function.is_notable() {
                let id = format!("f{number}-{index}");
                notable += &overview_row(entry, &format!("<a href=\"#{id}\">{name}</a>"));
                sections += &self.section(entry, &id, times);
            } else {
                others += &overview_row(entry, &name);
            }
        }

        let mut html = format!(
            "<h2>{}, library {}</h2>\n",
            escape(&library.package_label()),
            escape(&library.name)
        );
        for note in &library.notes {
            html += &format!("<p>{}</p>\n", escape(note));
        }
        html += &format!("<table>\n{notable}</table>\n");
        if !others.is_empty() {
            html += "<details><summary>Other functions</summary>";
            html += &format!("<table>\n{others}</table></details>\n");
        }
        html + &sections
    }

    fn section(&self, entry: Entry, id: &str, times: &[FunctionTimes]) -> String {
        let name = title(entry.function);
        let status = status(entry);
        let mut html = format!("<section id=\"{id}\"><h3>{name}: {status}</h3>\n");
        html += &facts(entry.function);
        if entry.is_accelerated() {
            html += &plots(entry, times);
        }

        html += "<div class=\"pair\">";
        html += &listing(
            &format!("Original, at {}", entry.location()),
            &original(entry),
        );
        if let Some(file) = &entry.function.adapter
            && let Some(adapter) = self.adapters.get(file.as_path())
        {
            html += &listing("Adapter", adapter);
        }
        html + "</div></section>\n"
    }
}

fn title(function: &FunctionReport) -> String {
    let name = format!("<code>{}</code>", escape(&function.name));
    if function.is_sum {
        return format!("the loop at line {} in {name}", function.line);
    }
    name
}

fn overview_row(entry: Entry, name: &str) -> String {
    let function = entry.function;
    let detail = function.reason.as_deref().or(function.range.as_deref());
    let detail = escape(detail.unwrap_or_default());
    let status = status(entry);
    format!("<tr><th>{name}</th><td>{status}</td><td>{detail}</td></tr>\n")
}

fn status(entry: Entry) -> String {
    let word = if entry.is_accelerated() {
        "accelerated"
    } else {
        "kept"
    };
    format!("<span class=\"{word}\">{word}</span>")
}

fn facts(function: &FunctionReport) -> String {
    let (range, backend) = if function.is_sum {
        ("Calls", "Runs as")
    } else {
        ("Sizes", "Back end")
    };
    let rows = [
        ("Computes", function.convention.as_slice()),
        ("Kept because", function.reason.as_slice()),
        ("Add to the builder", function.unlock.as_slice()),
        (range, function.range.as_slice()),
        ("Not for calls", &function.fallbacks),
        (backend, function.backend.as_slice()),
        ("Limit", &function.evidence.limits),
        ("Bug in the C", &function.evidence.bugs),
        (
            "Counterexample",
            function.evidence.counterexample.as_slice(),
        ),
        ("Note", &function.notes),
    ];

    let mut html = String::from("<table>\n");
    for (label, values) in rows {
        for value in values {
            html += &format!("<tr><th>{label}</th><td>{}</td></tr>\n", escape(value));
        }
    }
    html + "</table>\n"
}

/// The speed, and for a transform the error beside it.
fn plots(entry: Entry, times: &[FunctionTimes]) -> String {
    let speed = match times.iter().find(|times| times.is_of(entry)) {
        Some(times) => plot::svg(&[speedups::plot(times)]),
        None => NOT_MEASURED.into(),
    };
    if entry.function.is_sum {
        return format!("<div class=\"pair\"><div>{speed}</div></div>\n");
    }

    let mut line = Line::new("against the original");
    for &(size, error) in &entry.function.evidence.errors {
        line.add(size, error);
    }
    let mut error = Plot::new("Error: the worst bin's over the RMS".into());
    error.lines.push(line);
    let error = plot::svg(&[error]);

    format!("<div class=\"pair\"><div>{speed}</div><div>{error}</div></div>\n")
}

/// The function's source, with line numbers.
fn original(entry: Entry) -> String {
    let function = entry.function;
    let last = match function.evidence.lines {
        Some([_, last]) => last,
        None => function.line.saturating_add(GUESSED_LINES),
    };

    let mut text = String::new();
    for (number, code) in entry
        .library
        .source_lines(&function.file, function.line..=last)
    {
        text += &format!("{number:>5}  {code}\n");
    }
    text
}

fn listing(title: &str, code: &str) -> String {
    let title = escape(title);
    let code = escape(code);
    format!("<div><h4>{title}</h4><pre tabindex=\"0\">{code}</pre></div>")
}
