//! The report of `cargo facc jvm` as text.

use console::style;
use facc_jvm::report::{Entry, Report, Status};

/// With `all`, it also lists the functions that nobody would expect to gain.
pub fn listing(report: &Report, all: bool) -> String {
    let mut text = String::new();
    let mut hidden = 0;
    for entry in &report.functions {
        if entry.is_minor && !all {
            hidden += 1;
        } else {
            text += &summary(entry);
        }
    }

    if hidden > 0 {
        text += &format!("{hidden} more were kept; --all lists them.\n");
    }
    for note in &report.notes {
        text += &format!("{}: {note}\n", style("note").bold());
    }
    text
}

fn summary(entry: &Entry) -> String {
    let status = match entry.status {
        Status::Accelerated => style("accelerated").green(),
        Status::Kept => style("kept       ").yellow(),
    };
    let mut text = format!(
        "{status}  {} ({})\n",
        printable(&entry.name),
        printable(&entry.place)
    );

    if let Some(reason) = &entry.reason {
        let cause = entry.cause.as_ref().map(|cause| format!("{cause}: "));
        text += &indented(&(cause.unwrap_or_default() + reason));
    }
    text
}

pub fn explanation(entry: &Entry) -> String {
    let details = entry.details.iter().map(|line| indented(line));
    summary(entry) + &details.collect::<String>()
}

fn indented(line: &str) -> String {
    format!("{:13}{}\n", "", printable(line))
}

/// Names come from the user's class files, and must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "?")
}
