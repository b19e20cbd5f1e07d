//! The report as text: what `report.txt` holds, and `cargo build -vv` shows.

use super::{FunctionReport, Report, Status};
use crate::text;
use std::fmt;

const LINE_WIDTH: usize = 100;
/// Where the value of a row starts.
const INDENT: &str = "            ";

fn write_row(f: &mut fmt::Formatter, label: &str, value: &str) -> fmt::Result {
    let wrapped = text::wrap(text::one_line(value).split(' '), LINE_WIDTH, INDENT);
    writeln!(f, "  {label:<10}{wrapped}")
}

impl fmt::Display for FunctionReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let status = match self.status {
            Status::Accelerated => "accelerated",
            Status::Kept if self.looks_like_transform => "kept, though it looks like a transform",
            Status::Kept => "kept",
        };
        let file = text::one_line(&self.file);
        writeln!(f, "{} ({file}:{}): {status}", self.name, self.line)?;

        if let Some(lines) = &self.region {
            write_row(
                f,
                if self.is_sum { "loop" } else { "region" },
                &format!("lines {} to {}", lines.start(), lines.end()),
            )?;
        }
        let rows = [
            ("computes", &self.convention),
            ("because", &self.reason),
            ("cause", &self.evidence.statement),
            (self.range_label(), &self.range),
        ];
        for (label, value) in rows {
            if let Some(value) = value {
                write_row(f, label, value)?;
            }
        }
        for calls in &self.fallbacks {
            write_row(f, "not for", &format!("calls {calls}"))?;
        }
        if let Some(backend) = &self.backend {
            write_row(f, if self.is_sum { "runs as" } else { "back end" }, backend)?;
        }
        if let Some(error) = self.error {
            write_row(
                f,
                "error",
                &format!("at most {error:.1e} of the RMS, against the original"),
            )?;
        }
        for limit in &self.evidence.limits {
            write_row(f, "limit", limit)?;
        }
        for bug in &self.evidence.bugs {
            write_row(f, "bug", bug)?;
        }
        for note in &self.notes {
            write_row(f, "note", note)?;
        }

        // This line is to be pasted into build.rs, so it is never wrapped.
        if let Some(calls) = &self.unlock {
            writeln!(f, "  {:<10}{calls}", "add")?;
        }
        Ok(())
    }
}

/// Such as "1 of 4 functions and 2 of 2 loops".
fn counts(entries: &[FunctionReport]) -> String {
    let (loops, functions): (Vec<_>, Vec<_>) = entries.iter().partition(|it| it.is_sum);
    let share = |all: &[&FunctionReport], noun: &str| {
        let accelerated = all.iter().filter(|it| it.status == Status::Accelerated);
        format!("{} of {} {noun}", accelerated.count(), all.len())
    };

    match (functions.len(), loops.len()) {
        (_, 0) => share(&functions, "functions"),
        (0, _) => share(&loops, "loops"),
        _ => share(&functions, "functions") + " and " + &share(&loops, "loops"),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (mut accelerated, mut kept): (Vec<_>, Vec<_>) = self
            .functions
            .iter()
            .partition(|function| function.status == Status::Accelerated);
        writeln!(
            f,
            "library {}: {} accelerated",
            self.library,
            counts(&self.functions)
        )?;

        for note in &self.notes {
            writeln!(f, "note: {}", text::one_line(note))?;
        }
        if self.skipped > 0 {
            writeln!(
                f,
                "note: {} unlikely functions were skipped; `.exhaustive()` tries them too",
                self.skipped
            )?;
        }

        for functions in [&mut accelerated, &mut kept] {
            functions.sort_by_key(|it| it.rank());
            for function in functions {
                write!(f, "\n{function}")?;
            }
        }
        Ok(())
    }
}
